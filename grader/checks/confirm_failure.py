"""Before a failure costs points, the reference must pass the same check with the same random numbers."""

from collections.abc import Callable

from grader.checks.check_run import CheckRunner, Outcome
from grader.checks.messages import Job
from grader.checks.pytest_plugin import CheckSpec
from grader.sandbox.proxy import Proxy


class Control:
    def __init__(self, runner: CheckRunner, proxy_for: Callable[[dict[str, str]], Proxy], job: Job) -> None:
        self.runner, self.proxy_for = runner, proxy_for
        self.inherited, self.cleared = job.proven, job.cleared
        self.proven: set[str] = set()
        self.doubted: set[str] = set()

    def trial(self, checks: list[CheckSpec]) -> None:
        self.proven.update(outcome.check.key for outcome in self._through_worker(checks) if outcome.passed)

    def unsound(self, outcomes: list[Outcome]) -> dict[CheckSpec, BaseException]:
        """The failed checks that the reference fails too."""
        references = self.runner.plugin.references
        failed = [
            o.check
            for o in outcomes
            if not (o.passed or o.unwritten or o.failed_to_load or o.check.key in self.cleared)
        ]
        if not failed or failed[0].exercise not in references.modules:
            return {}
        # A check's first proof goes through a worker, as it may ask for what cannot cross or fit the limits.
        fresh = [check for check in failed if check.key not in self.inherited]
        reseeded = [check for check in failed if check.key in self.inherited and "rng" in check.fixtures]
        if not all(outcome.passed for outcome in self._through_worker(fresh) + self.runner.run_on_reference(reseeded)):
            # Checks may build on those before them, so the last word comes from running them all.
            errors = {o.check: o.error for o in self._through_worker([outcome.check for outcome in outcomes])}
            unsound = {check: error for check in failed if (error := errors[check]) is not None}
        else:
            unsound = {}
        self.proven.update(check.key for check in fresh if check not in unsound)
        self.doubted.update(check.key for check in unsound)
        return unsound

    def _through_worker(self, checks: list[CheckSpec]) -> list[Outcome]:
        if not checks:
            return []
        references = self.runner.plugin.references
        proxy = self.proxy_for({name: references.source(name) for name in references.files})
        proxy.open(checks[0].exercise, {})
        try:
            with self.runner.watchdog.fresh_limits():
                outcomes = self.runner.run(proxy, checks)
        finally:
            proxy.close_worker()
        # A reference may use packages or files that students do not get.
        if any(outcome.failed_to_load or _was_refused(outcome) for outcome in outcomes):
            return self.runner.run_on_reference(checks)
        return outcomes


def _was_refused(outcome: Outcome) -> bool:
    return outcome.raising_call is not None and isinstance(outcome.error, ModuleNotFoundError)
