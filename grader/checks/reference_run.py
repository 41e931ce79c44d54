"""The reference, graded as a student is: in a worker, with the same checks and the same random numbers."""

from collections.abc import Callable, Sequence
from functools import cached_property

from grader.checks.check_run import CheckRunner
from grader.checks.forbid import find_breaches
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.checks.time_sharing import run_in_time
from grader.sandbox.proxy import Proxy
from grader.sandbox.proxy_setup import ProxySetup


class ReferenceRun:
    def __init__(
        self, runner: CheckRunner, setup: ProxySetup, known: dict[str, str], summarise: Callable[[Outcome], str]
    ) -> None:
        """`known` has each check that the reference has passed for an earlier student, with a summary of its calls."""
        self.runner, self.setup, self.known, self._summarise = runner, setup, known, summarise
        self.references = runner.plugin.references
        self.learned: dict[str, str] = {}
        self._outcomes: dict[CheckSpec, Outcome] = {}

    def exists_for(self, exercise: str) -> bool:
        return exercise in self.references.files

    @cached_property
    def proxy(self) -> Proxy:
        return Proxy(self.references.sources | self.references.borrowed, self.setup, is_trusted=True)

    def outcomes(self, checks: Sequence[CheckSpec], *, afresh: bool = False) -> list[Outcome]:
        if afresh or any(check not in self._outcomes for check in checks):
            if afresh:
                self.proxy.close_worker()
            self.open(checks[0].exercise)
            for outcome in run_in_time(self.runner, self.proxy, checks, afresh=afresh):
                self._outcomes[outcome.check] = outcome
                if outcome.passed:
                    self.learned[outcome.check.key] = self._summarise(outcome)
        return [self._outcomes[check] for check in checks]

    def open(self, exercise: str) -> None:
        self.proxy.open(exercise, {})
        self.proxy.code.breaches = find_breaches(self.references.sources, self.references.course, exercise)

    def close(self) -> None:
        if "proxy" in vars(self):
            self.proxy.close()
