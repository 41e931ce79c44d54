"""A fault in one exercise costs no points in the later ones that import it.

When an exercise fails, and imports an earlier one that failed too, it is tried again with the reference standing in
for the functions and classes of that earlier stub. A copy of one of those counts as an import. A check
counts if it passes in either attempt. Three things stop this from giving credit for nothing:

- Only earlier exercises are stood in for, so none is ever graded against its own reference.
- A class that the student extends stays their own, since the reference's lives in another process.
- A function that only passes its arguments to a stand-in gains nothing, unless its reference imports that exercise too.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.loading.references import References
from grader.checks.outcome import Outcome, all_passed
from grader.files.syntax import parsed
from grader.remote.calls import Call, UndecidedError
from grader.sandbox.student_code import StandIns
from grader.values.table import identical

_ATTRIBUTE = re.compile(r"has no attribute '(\w+)'")


@dataclass
class BestAttempt:
    attempt: Attempt  # the one that counts
    outcomes: list[Outcome]
    # The one with stand-ins, even if it does not count: it shows whose fault a failure is.
    helped: Attempt | None = None

    @property
    def followed(self) -> tuple[str, ...]:
        return tuple(name for name in self.attempt.stand_ins if name in self.attempt.imports)


class FollowThrough:
    def __init__(
        self,
        references: References,
        code: Mapping[str, str],
        attempt: Callable[[str, StandIns], Attempt],
        has_passed: Callable[[str], bool],  # grades that exercise, unless that is done
    ) -> None:
        self.references, self.code, self.attempt, self.has_passed = references, code, attempt, has_passed
        self.settings = references.course.settings

    def choose(self, exercise: str) -> tuple[BestAttempt, set[str]]:
        """The attempt that counts, and every module of the student's that any attempt asked for."""
        own = latest = self.attempt(exercise, {})
        imports: set[str] = set()
        while not latest.passes_all:
            imports |= latest.imports
            if self._failed(exercise, imports) == [*latest.stand_ins]:
                _ = latest.outcomes  # the later checks may reach an import that the first did not
                imports |= latest.imports
                if self._failed(exercise, imports) == [*latest.stand_ins]:
                    break
            # With a broken import out of the way, the code may reach another.
            latest = self.attempt(exercise, {name: self.stand_ins(name) for name in self._failed(exercise, imports)})
        choice = BestAttempt(own, own.outcomes) if latest is own else self._better(own, latest)
        return choice, imports | own.imports | latest.imports

    def _better(self, own: Attempt, helped: Attempt) -> BestAttempt:
        if self.settings.follow_through:
            outcomes = self._without_borrowed(own, helped)
            if all_passed(outcomes):
                return BestAttempt(helped, outcomes, helped)
            alone = {outcome.check: outcome for outcome in own.outcomes}
            return BestAttempt(helped, [self._of_both(one, alone[one.check], helped) for one in outcomes], helped)
        return BestAttempt(own, own.outcomes, helped)

    def _of_both(self, outcome: Outcome, alone: Outcome, helped: Attempt) -> Outcome:
        """A stand-in lacks what the student added to their own class, so it may break a check that passes without."""
        if outcome.passed or alone.passed:
            return outcome if outcome.passed else alone
        if outcome.raising_call and (name := self._unlike_their_own(outcome.error, alone.error, helped.stand_ins)):
            cause = f"This needs the student's own {name}, so the fault may be an earlier exercise's."
            return replace(alone, error=UndecidedError(f"{cause} Mark it by hand."))
        return outcome

    def _unlike_their_own(self, error: BaseException | None, own: BaseException | None, stand_ins: StandIns) -> str:
        """The member that a stand-in lacks, or the exception that it raised and their `except` may have missed."""
        if isinstance(error, AttributeError) and (found := _ATTRIBUTE.search(str(error))):
            added = rf"\bdef {found[1]}\(|\bself\.{found[1]} *="
            return found[1] * any(re.search(added, self.code.get(name, "")) for name in stand_ins)
        kind = type(error).__name__
        return kind * (kind != type(own).__name__ and any(kind in members for members in stand_ins.values()))

    def _failed(self, exercise: str, imports: set[str]) -> list[str]:
        order = [*self.settings.exercises]
        earlier = [name for name in order[: order.index(exercise)] if name in imports]
        return [name for name in earlier if name in self.references.modules and not self.has_passed(name)]

    def stand_ins(self, exercise: str) -> dict[str, Any]:
        return {name: value for name, value in self.references.public(exercise).items() if name not in self._extended}

    @cached_property
    def _extended(self) -> set[str]:
        """The names in the base lists of the student's classes, and what those were imported as."""
        trees = (parsed(source) for source in self.code.values() if "class" in source)
        nodes = [node for tree in trees if tree for node in ast.walk(tree)]
        bases = [
            part for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases for part in ast.walk(base)
        ]
        names = {getattr(base, "id", None) or getattr(base, "attr", "") for base in bases}
        return names | {node.name for node in nodes if isinstance(node, ast.alias) and node.asname in names}

    def _without_borrowed(self, own: Attempt, helped: Attempt) -> list[Outcome]:
        unrelated = [name for name in helped.stand_ins if not self.references.mentions(own.exercise, name)]
        stand_ins = {id(value) for name in unrelated for value in helped.stand_ins[name].values()}
        calls = [call for outcome in helped.outcomes for call in outcome.calls if call.operation == "call"]
        borrowed = {call.label for call in calls} - {
            call.label for call in calls if not _only_passes_on(call, stand_ins)
        }
        if not borrowed:
            return helped.outcomes
        alone = {outcome.check: outcome for outcome in own.outcomes}
        return [
            alone[outcome.check] if any(call.label in borrowed for call in outcome.calls) else outcome
            for outcome in helped.outcomes
        ]


def _only_passes_on(call: Call, stand_ins: set[int]) -> bool:
    for (function, *args), kwargs, value, error in call.callbacks:
        if id(function) not in stand_ins:
            continue
        given = [*args, *kwargs.values()]
        same_ending = identical(value, call.value) and (error is None) == (call.error is None)
        same_question = all(
            any(identical(mine, theirs) for theirs in given) for mine in (*call.args[1:], *call.kwargs.values())
        )
        if same_ending and same_question:
            return True
    return False
