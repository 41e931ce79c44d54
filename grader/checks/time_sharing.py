"""How long each check may take, by a rule that the order of the checks cannot change.

Every check has the course's limit. But if any runs out of time, the exercise's slow checks share `exercise_seconds`
equally, so that one slow function cannot hold up the class. A loop that is proved endless takes no share.
"""

from collections.abc import Sequence

from grader.checks.check_run import CheckRunner
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.model.course import Limits
from grader.remote.calls import Fault
from grader.sandbox.proxy import Proxy
from grader.sandbox.watchdog import LOOP_ADVICE

SLOW_SECONDS = 0.1


def slow_share(limits: Limits) -> float:
    """The part of the limits past which a check counts as slow."""
    return min(SLOW_SECONDS / limits.cpu_seconds, 1.0)


def run_in_time(
    runner: CheckRunner, proxy: Proxy, checks: Sequence[CheckSpec], *, afresh: bool = False
) -> list[Outcome]:
    limits = runner.settings.limits
    whole_limits = limits.exercise_seconds / limits.cpu_seconds
    if len(checks) <= whole_limits:
        return [*runner.run(proxy, checks, afresh=afresh)]
    quick = slow_share(limits)
    outcomes: dict[CheckSpec, Outcome] = {}
    hangs: list[CheckSpec] = []
    # After the first hang, the others get just long enough to show whether they are slow.
    for outcome in runner.run(proxy, checks, lambda: quick if hangs else 1.0, afresh=afresh):
        outcomes[outcome.check] = outcome
        hangs.extend([outcome.check] if outcome.ran_out_of_time and not outcome.failed_to_load else [])
    slow = [outcome for outcome in outcomes.values() if outcome.ran_out_of_time or outcome.time_used > quick]
    if not hangs:
        return [*outcomes.values()]
    first_hang = hangs[0]
    share = min(max(whole_limits / len(slow), quick), 1.0)
    unfinished = [outcome.check for outcome in slow if outcome.ran_out_of_time and outcome.check is not first_hang]
    if unfinished and share > quick:
        runner.plugin.start_over(proxy.exercise)
        outcomes |= {outcome.check: outcome for outcome in runner.run(proxy, unfinished, lambda: share)}
    for outcome in (outcomes[one.check] for one in slow if one.check is not first_hang and share < 1):
        if outcome.ran_out_of_time or (outcome.passed and outcome.time_used > share):
            _fail_for_time(outcome, share * limits.cpu_seconds)
    return [*outcomes.values()]


def _fail_for_time(outcome: Outcome, seconds: float) -> None:
    problem = f"did not finish within {seconds:.2g} s: once a check runs out of time, the slow ones share what is left."
    call = outcome.raising_call or next(reversed(outcome.calls), None)
    outcome.error = Fault("hang", f"{problem} {LOOP_ADVICE}", call.frames if call else ())
    if call:
        call.error = outcome.error
