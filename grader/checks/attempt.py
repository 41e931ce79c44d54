"""One go at an exercise's checks, and the rule for sharing a worker.

Correct work needs a single worker for all of its exercises. But a failure counts only once it has happened in a
worker of its own, where no other exercise can have caused it.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

from grader.checks.check_run import CheckRunner
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome, all_passed
from grader.checks.time_sharing import run_in_time, slow_share
from grader.sandbox.proxy import Proxy
from grader.sandbox.student_code import StandIns
from grader.sandbox.worker.bans import Breach


@dataclass
class Attempt:
    """Nothing runs until it is asked about, and `passes_all` costs less than `outcomes`."""

    runner: CheckRunner
    proxy: Proxy
    exercise: str
    breaches: Sequence[Breach]
    stand_ins: StandIns
    confirm_passes: "Callable[[list[Outcome], Attempt], None]"
    imports: set[str] = field(default_factory=set)  # the student's modules that have been asked for so far

    @property
    def passes_all(self) -> bool:
        return all_passed(self.first_outcomes)

    @property
    def first_outcomes(self) -> list[Outcome]:
        """At least as far as the first failure."""
        return self._first_try[0]

    def find_fatal_lines(self) -> None:
        """Import what has stand-ins, to learn which lines hang or crash. A script's own import cannot tell."""
        self.open()
        for module in self.stand_ins:
            self.runner.try_importing(self.proxy, self._checks()[0], module)
        self.proxy.close_worker()

    @cached_property
    def outcomes(self) -> list[Outcome]:
        first, is_final = self._first_try
        if is_final:
            return first
        self.proxy.close_worker()
        self._start_over()
        again = run_in_time(self.runner, self.proxy, self._checks(), afresh=first[-1].ran_out_of_time)
        passes = {outcome.check: outcome for outcome in first if outcome.passed}  # a check may not bear repeating
        return self._confirmed([passes.get(outcome.check, outcome) for outcome in again])

    def until_failure(self) -> list[Outcome]:
        """The outcomes, as far as the first that costs points."""
        self.proxy.close_worker()
        self._start_over()
        return self._confirmed(self._run_until(lambda outcome: outcome.check.weight > 0 and not outcome.passed, 1.0))

    def open(self, stand_ins: StandIns | None = None) -> None:
        self.runner.plugin.references.restore(self.stand_ins)
        self.proxy.open(self.exercise, {**self.stand_ins, **(stand_ins or {})})
        self.proxy.code.imports, self.proxy.code.breaches = self.imports, self.breaches

    def rerun(
        self, checks: Collection[CheckSpec], share: float = 1.0, stand_ins: StandIns | None = None
    ) -> list[Outcome]:
        """For a question about outcomes that are already in hand."""
        self.open(stand_ins)
        return [*self.runner.run(self.proxy, [check for check in self._checks() if check in checks], lambda: share)]

    def rerun_for_points(self, checks: Collection[CheckSpec]) -> list[Outcome]:
        """Slower, since the checks must find nothing that they left before."""
        self.runner.plugin.start_over(self.exercise)
        return self.rerun(checks)

    @cached_property
    def _first_try(self) -> tuple[list[Outcome], bool]:
        """The outcomes so far, and whether they are final."""
        has_own_worker = not self.proxy.has_run and not self.proxy.has_hung
        self._start_over()
        if has_own_worker:
            return self._confirmed(run_in_time(self.runner, self.proxy, self._checks())), True
        # Only a pass counts here, so stop at the first failure, and do not wait long for one.
        share = min(4 * slow_share(self.runner.settings.limits), 1.0)
        outcomes = self._run_until(_has_failed, share)
        return outcomes, not (any(map(_has_failed, outcomes)) or any(map(_has_failed, self._confirmed(outcomes))))

    def _start_over(self) -> None:
        self.open()
        self.runner.plugin.start_over(self.exercise)

    def _run_until(self, is_last: Callable[[Outcome], bool], share: float) -> list[Outcome]:
        outcomes = []
        with closing(self.runner.run(self.proxy, self._checks(), lambda: share)) as running:
            for outcome in running:
                outcomes.append(outcome)
                if is_last(outcome):
                    break
        return outcomes

    def _confirmed(self, outcomes: list[Outcome]) -> list[Outcome]:
        self.confirm_passes(outcomes, self)
        return outcomes

    def _checks(self) -> list[CheckSpec]:
        return self.runner.plugin.checks[self.exercise]


def _has_failed(outcome: Outcome) -> bool:
    return not (outcome.passed or outcome.unwritten)
