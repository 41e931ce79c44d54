"""Makes a scenario's calls on the student's module, in a worker, or on the reference, in this process."""

from collections.abc import Sequence
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.replay import watched
from grader.sandbox.importer import REFERENCES
from grader.sandbox.scenario import MOST_STEPS, Ending, Scenario, play
from grader.sandbox.worker.stepping import Stepper
from grader.values.closeness import is_all_data
from grader.values.table import snapshot


class Players:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.proxy = attempt, attempt.proxy
        self.reference = attempt.runner.plugin.references.modules.get(attempt.exercise)

    def ask(self, question: str, *args: Any, afresh: bool = False) -> Any:
        """About the student's module. None if that fails. `afresh` imports it again first."""
        if afresh:
            self.attempt.open()
        module = self.proxy.member(f"{self.attempt.exercise}:", "module")
        return self.proxy.ask_aside(question, module, *snapshot(args))

    def use(self, source: str) -> None:
        """As the student's file, from when it is next imported."""
        self.proxy.code.sources[self.attempt.exercise] = source

    def student(self, *scenarios: Scenario, afresh: bool = False) -> list[Sequence[Ending]]:
        """A scenario has fewer endings than steps if it could not go on."""
        answer = scenarios and self.ask("endings", *map(plain_steps, scenarios), afresh=afresh)
        found = answer if type(answer) is tuple and len(answer) == len(scenarios) else [()] * len(scenarios)
        return [read_endings(ended)[: len(steps)] for ended, steps in zip(found, scenarios, strict=True)]

    def wanted(self, steps: Scenario, like: Sequence[Ending]) -> list[Ending]:
        """The reference's endings. Empty unless each raises, or returns, as its fellow in `like` does."""

        def endings() -> list[Ending]:
            assert self.reference
            return [Ending(*snapshot((*ending,))) for ending in play(steps, self.reference)]

        found: list[Ending] = watched(self.proxy, lambda: Stepper(REFERENCES).run(endings, MOST_STEPS), [])
        ends_alike = [one.errors[:1] for one in found] == [one.errors[:1] for one in like]
        if not ends_alike or not is_all_data([*map(tuple, found)]):
            return []
        return [
            Ending(one.value, one.errors[:1], None if other.after is None else one.after)
            for one, other in zip(found, like, strict=True)
        ]


def plain_steps(steps: Scenario) -> tuple[tuple[Any, ...], ...]:
    return tuple(map(tuple, steps))


def read_endings(answer: Any) -> list[Ending]:
    """What a worker says may be anything."""
    if type(answer) is not tuple or not all(map(_is_ending, answer)):
        return []
    return [Ending(*one) for one in answer]


def _is_ending(answer: Any) -> bool:
    if type(answer) is not tuple or len(answer) != len(Ending._fields):
        return False
    errors = Ending(*answer).errors
    return type(errors) is tuple and all(type(name) is str for name in errors)
