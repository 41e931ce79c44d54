"""A fault in one exercise costs no points in the later ones that import it.

When an exercise fails, and imports an earlier one that failed too, it is tried again with the reference standing in
for the functions, classes and constants of that earlier stub. A copy of one of those counts as an import. A check
counts if it passes in either attempt. Three things stop this from giving credit for nothing:

- Only earlier exercises are stood in for, so none is ever graded against its own reference.
- A class that the student extends stays their own. If it is faulty, what fails with it waits for a person.
- A function that only passes its arguments to a stand-in gains nothing, unless its reference imports that exercise too.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.extended_classes import ExtendedClasses
from grader.checks.loading.references import References
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome, all_passed
from grader.files.decoding import decode_python
from grader.remote.calls import Call
from grader.sandbox.importer import file_name
from grader.sandbox.source_names import acts_on_import, is_same_code
from grader.sandbox.student_code import StandIns
from grader.values.table import identical

_ATTRIBUTE = re.compile(r"has no attribute '(\w+)'")
_UNSURE = "This needs the student's own {}, so the fault may be an earlier exercise's. Mend that, or mark this by hand."


@dataclass
class BestAttempt:
    attempt: Attempt  # the one that counts
    outcomes: list[Outcome]
    # The one with stand-ins, even if it does not count: it shows whose fault a failure is.
    helped: Attempt | None = None
    unsure: dict[CheckSpec, str] = field(default_factory=dict)  # failures that may be an earlier exercise's, with why
    muted: tuple[str, ...] = ()  # the exercises that a script imported without their demos

    @property
    def followed(self) -> tuple[str, ...]:
        return tuple(name for name, found in self.attempt.stand_ins.items() if found and name in self.attempt.imports)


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
        self._extended = ExtendedClasses(code)

    def choose(self, exercise: str) -> tuple[BestAttempt, set[str]]:
        """The attempt that counts, and every module of the student's that any attempt asked for."""
        own = latest = self.attempt(exercise, {})
        imports: set[str] = set()
        while not latest.passes_all:
            imports |= latest.imports
            if self._help_for(own, imports).keys() == latest.stand_ins.keys():
                _ = latest.outcomes  # the later checks may reach an import that the first did not
                imports |= latest.imports
                if self._help_for(own, imports).keys() == latest.stand_ins.keys():
                    break
            # With a broken import out of the way, the code may reach another.
            latest = self.attempt(exercise, self._help_for(own, imports))
            if _runs_whole(own):
                latest.find_fatal_lines()
        choice = BestAttempt(own, own.outcomes) if latest is own else self._better(own, latest)
        return choice, imports | own.imports | latest.imports

    def _help_for(self, own: Attempt, imports: set[str]) -> StandIns:
        """A script imports any of these without its demo, even one that has no stand-ins."""
        order = [*self.settings.exercises]
        found: dict[str, dict[str, Any]] = {}
        for name in order[: order.index(own.exercise)]:
            if name in imports and name in self.references.modules and not self.has_passed(name):
                found[name] = self.stand_ins(name)
            elif name in imports and self._has_demo_for(own, name):
                found[name] = {}
        return found

    def _has_demo_for(self, attempt: Attempt, imported: str) -> bool:
        return _runs_whole(attempt) and acts_on_import(self.code.get(imported, ""))

    def stand_ins(self, exercise: str) -> dict[str, Any]:
        public = self.references.constants(exercise) | self.references.public(exercise)
        return {name: value for name, value in public.items() if name not in self._extended.names}

    def _better(self, own: Attempt, helped: Attempt) -> BestAttempt:
        if not self.settings.follow_through:
            return BestAttempt(own, own.outcomes, helped)
        outcomes = self._without_borrowed(own, helped)
        muted = tuple(name for name in helped.stand_ins if self._has_demo_for(own, name))
        if all_passed(outcomes):
            return BestAttempt(helped, outcomes, helped, muted=muted)
        alone = {outcome.check: outcome for outcome in own.outcomes}
        # A stand-in lacks what the student added to their own class, so it may break a check that passes without.
        outcomes = [alone[one.check] if alone[one.check].passed and not one.passed else one for one in outcomes]
        failed = [one for one in outcomes if not (one.passed or one.undecided)]
        faulty = self._faulty_bases(helped) if failed and self._is_started(own.exercise) else set()
        needs = {
            one.check: _unlike_their_own(one, alone[one.check], helped.stand_ins, self.code)
            or min(faulty & self._extended.used_in([one]) if faulty and not _is_blank(one) else (), default="")
            for one in failed
        }
        unsure = {check: _UNSURE.format(name) for check, name in needs.items() if name}
        return BestAttempt(helped, outcomes, helped, unsure, muted)

    def _faulty_bases(self, helped: Attempt) -> set[str]:
        """The extended classes that have a part in an earlier exercise's failures."""
        faulty: set[str] = set()
        for name in helped.stand_ins:
            if (bases := self._extended.names.intersection(self.references.public(name))) and not self.has_passed(name):
                failed = (one for one in self.attempt(name, {}).outcomes if not one.passed)
                faulty |= bases & self._extended.used_in(failed)
        return faulty

    def _is_started(self, exercise: str) -> bool:
        stub = self.references.course.stub(exercise)
        return not (stub.is_file() and is_same_code(self.code[exercise], decode_python(stub.read_bytes())))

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


def _runs_whole(attempt: Attempt) -> bool:
    """As a script. Only the outcomes so far are looked at, since the rest cost time."""
    return any(call.operation in ("script", "main") for one in attempt.first_outcomes for call in one.calls)


def _is_blank(outcome: Outcome) -> bool:
    """In this exercise's own file."""
    frames = call.frames if outcome.unwritten and (call := outcome.raising_call) else ()
    return bool(frames) and frames[-1][0] == file_name(outcome.check.exercise)


def _unlike_their_own(helped: Outcome, alone: Outcome, stand_ins: StandIns, code: Mapping[str, str]) -> str:
    """The member that a stand-in lacks, or the exception that it raised and their `except` may have missed."""
    if not helped.raising_call:
        return ""
    if isinstance(helped.error, AttributeError) and (found := _ATTRIBUTE.search(str(helped.error))):
        added = rf"\bdef {found[1]}\(|\bself\.{found[1]} *="
        return found[1] * any(re.search(added, code.get(name, "")) for name in stand_ins if stand_ins[name])
    kind = type(helped.error).__name__
    return kind * (kind != type(alone.error).__name__ and any(kind in members for members in stand_ins.values()))
