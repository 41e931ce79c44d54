"""A fault in one exercise costs no points in the later ones that import it.

When an exercise fails, and imports an earlier one that failed too, it is tried again with the reference standing in
for the functions, classes and constants of that earlier stub. A copy of one of those counts as an import. A check
counts if it passes in either attempt. Three things stop this from giving credit for nothing:

- Only earlier exercises are stood in for, so none is ever graded against its own reference.
- A class that the student extends stays their own, since the reference's lives in another process.
- A function that only passes its arguments to a stand-in gains nothing, unless its reference imports that exercise too.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.loading.references import References
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome, all_passed
from grader.checks.unsure_failures import UnsureFailures
from grader.remote.calls import Call
from grader.sandbox.source_names import acts_on_import, defined_in_both
from grader.sandbox.student_code import StandIns
from grader.values.table import identical


@dataclass
class BestAttempt:
    attempt: Attempt  # the one whose failures are shown
    outcomes: list[Outcome]
    # The one with stand-ins, even if it does not count: it shows whose fault a failure is.
    helped: Attempt | None = None
    followed: tuple[str, ...] = ()  # the exercises that had stand-ins
    unsure: dict[CheckSpec, str] = field(default_factory=dict)  # failures that may be an earlier exercise's, with why
    muted: tuple[str, ...] = ()  # the exercises that a script imported without their demos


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
        self._unsure = UnsureFailures(references, code, self._outcomes_if_failed)

    def choose(self, exercise: str) -> tuple[BestAttempt, set[str]]:
        """The attempt that counts, and every module of the student's that any attempt asked for."""
        own = latest = self.attempt(exercise, {})
        imports: set[str] = set()
        while not latest.passes_all:
            imports |= latest.imports
            if self._to_help(own, imports) == [*latest.stand_ins]:
                _ = latest.outcomes  # the later checks may reach an import that the first did not
                imports |= latest.imports
                if self._to_help(own, imports) == [*latest.stand_ins]:
                    break
            # With a broken import out of the way, the code may reach another.
            names = self._to_help(own, imports)
            stand_ins = {name: self.stand_ins(name, exercise) if self._has_failed(name) else {} for name in names}
            latest = self.attempt(exercise, stand_ins)
            if _runs_whole(own):
                latest.find_fatal_lines()
        choice = BestAttempt(own, own.outcomes) if latest is own else self._better(own, latest)
        return choice, imports | own.imports | latest.imports

    def _to_help(self, own: Attempt, imports: set[str]) -> list[str]:
        """Even with no stand-ins, a script imports one of these without its demo, and copied classes are its own."""
        order, copied = [*self.settings.exercises], own.proxy.code.with_copied_classes(own.exercise)
        earlier = (name for name in order[: order.index(own.exercise)] if name in imports)
        return [name for name in earlier if self._has_failed(name) or self._has_demo_for(own, name) or name in copied]

    def _has_failed(self, earlier: str) -> bool:
        """And has a reference that can stand in."""
        return earlier in self.references.modules and not self.has_passed(earlier)

    def _has_demo_for(self, attempt: Attempt, imported: str) -> bool:
        return _runs_whole(attempt) and acts_on_import(self.code.get(imported, ""))

    def stand_ins(self, earlier: str, exercise: str) -> dict[str, Any]:
        """A constant may be the very answer, unless the reference takes it from there too."""
        constants = self.references.constants(earlier) if self.references.mentions(exercise, earlier) else {}
        public = constants | self.references.public(earlier)
        return {name: value for name, value in public.items() if name not in self._unsure.extended}

    def _better(self, own: Attempt, helped: Attempt) -> BestAttempt:
        is_secret = any(self._has_answers(name, found) for name, found in helped.stand_ins.items())
        explaining = None if is_secret else helped
        if not self.settings.follow_through:
            return BestAttempt(own, own.outcomes, explaining)
        outcomes = self._without_borrowed(own, helped)
        followed = tuple(name for name, found in helped.stand_ins.items() if found and name in helped.imports)
        muted = tuple(name for name in helped.stand_ins if self._has_demo_for(own, name))
        if all_passed(outcomes):
            return BestAttempt(helped, outcomes, helped, followed, muted=muted)
        alone = {outcome.check: outcome for outcome in own.outcomes}
        # A stand-in lacks what the student added to their own class, so it may break a check that passes without.
        outcomes = [alone[one.check] if alone[one.check].passed and not one.passed else one for one in outcomes]
        unsure = self._unsure.among(outcomes, own, helped)
        for at, one in enumerate(outcomes):
            if not one.passed and (one.check in unsure if one.undecided else is_secret):
                outcomes[at] = alone[one.check]
        return BestAttempt(explaining or own, outcomes, explaining, followed, unsure, muted)

    def _has_answers(self, earlier: str, stand_ins: Collection[str]) -> bool:
        """Whether a value stood in that its stub does not give. A report of the failure could show it."""
        constants = self.references.variables(earlier).intersection(stand_ins)
        if not constants or self.references.course.is_learners_copy:
            return False
        return not constants <= defined_in_both(self.references.stub(earlier) or "", self.references.sources[earlier])

    def _outcomes_if_failed(self, exercise: str) -> list[Outcome]:
        """Run again, since its result may have been kept from an earlier run."""
        return [] if self.has_passed(exercise) else self.attempt(exercise, {}).outcomes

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
