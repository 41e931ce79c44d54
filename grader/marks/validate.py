"""Entries in the marks file that change nothing. Most are typos, and each could leave a grade wrong."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from grader.marks.apply import RUBRIC_CHANGED, drops, for_a_person
from grader.marks.late import handed_in_at
from grader.marks.unknown_students import require_known_students
from grader.model.classroom import Classroom
from grader.model.course import LatePolicy
from grader.model.errors import UserError
from grader.model.marks import EntryKey, Marks, mark_key, plain
from grader.model.result import Result
from grader.model.text import listed, shorten


class MarksValidator:
    """Give it every result of the class, with the marks applied, then ask for its notes."""

    def __init__(self, marks: Marks, late: LatePolicy | None) -> None:
        self.marks, self.late = marks, late
        self.students: set[str] = set()
        self.points: dict[str, float] = {}
        self.checks: dict[str, set[str]] = {}
        self.answers: set[EntryKey] = set()
        self.earlier_answers: set[EntryKey] = set()
        self.attempts: dict[str, set[int]] = {}
        self.exercises: set[str] = set()
        self.outdated: Counter[str] = Counter()
        self.emptied: set[str] = set()
        self.groups: set[str] = set()
        self.awaits_search = False
        self.untimed = 0
        self.has_late_flags = self.is_any_late = False

    def add(self, result: Result, attempts: Sequence[Result] = ()) -> None:
        """`result` is the one that counts, among the student's `attempts`."""
        for attempt in attempts if self.marks.marks and len(attempts) > 1 else ():
            answers = ((item, check, for_a_person(check)) for item in attempt.items for check in item.checks)
            self.earlier_answers.update(
                mark_key(item.id, check.id, given.text) for item, check, given in answers if given
            )
        self.students.add(result.student)
        if result.student in self.marks.keep:
            self.attempts[result.student] = {result.attempt, *(attempt.number for attempt in result.attempts)}
        self.has_late_flags |= result.flagged_late
        self.is_any_late |= any(one.late and one.late.penalty for one in (result, *attempts))
        if self.late and not result.flagged_late and not handed_in_at(result, self.marks):
            self.untimed += 1
        for item in result.items:
            self.points[item.id] = item.max_score
            self.groups.update(group for found in item.diagnoses for group in found.groups)
            self.awaits_search |= item.awaits_search or not item.diagnosed
            if item.kind == "exercise":
                self.exercises.add(item.id)
            if item.kind == "quiz" or item.id in self.marks.dropped:
                self.checks.setdefault(item.id, set()).update(check.id for check in item.checks)
            if item.id in self.marks.dropped and item.pending and all(check.dropped for check in item.checks):
                self.emptied.add(item.id)
            for check in item.checks if self.marks.marks and item.kind == "quiz" else ():
                if response := for_a_person(check):
                    key = mark_key(item.id, check.id, response.text)
                    if key in self.marks.entries and key not in self.answers:
                        self.answers.add(key)
                        self.outdated[f"{item.id} {check.id}"] += check.message.endswith(RUBRIC_CHANGED)

    def faults(self) -> list[str]:
        typed = (*self._students(), *self._overrides(), *self._dropped(), *self._keep(), *self._hints())
        faults = dict.fromkeys([*typed, *self._marks(), *self._code(), *self._disputes()])
        return [f"Marks file: {fault}" for fault in faults]

    def noted_in(self, classroom: Classroom) -> Classroom:
        """Raises UserError for a mistyped entry that leaves nothing pending, since some final grade may be wrong."""
        if not classroom.shard:
            require_known_students(
                self.marks, classroom, {*self.students, *classroom.stale}, is_any_late=self.is_any_late
            )
            if fault := next(self._unknown_drops(), None):
                raise UserError(f"Marks file: {fault}")
        notes = [] if classroom.shard else self.faults()  # most entries are for other shards, and `merge` will say
        is_told_by_canvas = self.has_late_flags and {at.lms for at in classroom.whence.values()} == {"canvas"}
        if self.untimed and not is_told_by_canvas:
            notes.append(
                f"Late policy: {self.untimed} of {len(self.students)} came with no hand-in time and no late flag, "
                "and count as on time. To state a time, use `submitted:` in the marks file."
            )
        return replace(classroom, notes=(*notes, *classroom.notes))

    def _students(self) -> Iterator[str]:
        marks = self.marks
        timed: dict[str, Collection[str]] = {"extensions": marks.extensions, "submitted": marks.submitted}
        sections: dict[str, Collection[str]] = {"overrides": marks.overrides, "keep": marks.keep, **timed}
        for section, students in sections.items():
            for student in students:
                if student not in self.students:
                    absent = " If they handed in nothing, list them in a roster." * (section == "overrides")
                    yield _unknown(section, "student", student, self.students) + absent
            if students and section in timed and not self.late:
                yield f"`{section}` has no effect, because course.yaml has no `late:` policy."

    def _overrides(self) -> Iterator[str]:
        for student, overrides in self.marks.overrides.items():
            for item, override in overrides.items():
                if item not in self.points:
                    yield _unknown("overrides", "item", item, self.points)
                elif override.score > self.points[item]:
                    yield (
                        f"the override of {item} for {student} was not applied: "
                        f"{override.score:g} is more than the item's {self.points[item]:g} points."
                    )

    def _unknown_drops(self) -> Iterator[str]:
        for item, names in self.marks.dropped.items() if self.points else ():
            if item not in self.points:
                yield _unknown("dropped", "item", item, self.points)
            elif self.checks[item] - {item}:  # an item that nobody's checks ran for has one check, of its own name
                for name in names:
                    if not any(drops(name, check) for check in self.checks[item]):
                        yield _unknown("dropped", f"check of {item}", name, self.checks[item])

    def _dropped(self) -> Iterator[str]:
        yield from self._unknown_drops()
        for item in self.marks.dropped:
            if item in self.emptied:
                yield f"all of {item} is dropped, so its points are pending. Give it `points: 0` in course.yaml."

    def _marks(self) -> Iterator[str]:
        unmatched: dict[str, list[str]] = {}
        for key in dict.fromkeys(mark.key for mark in self.marks.marks):
            _, quiz, question, answer = key
            if quiz not in self.checks:
                yield _unknown("marks", "quiz", quiz, self.checks)
            elif question not in self.checks[quiz]:
                yield _unknown("marks", f"question of {quiz}", question, self.checks[quiz])
            elif key not in self.answers and key not in self.earlier_answers:
                unmatched.setdefault(f"{quiz} {question}", []).append(answer)
        for question, answers in unmatched.items():
            yield (
                f"no answer that needs marking matches {len(answers)} of the marks for {question}, such as "
                f"'{shorten(answers[0], 60)}'. That is expected once a student has changed an answer."
            )
        for question, count in (+self.outdated).items():
            yield f"{count} of the marks for {question} do not fit its present rubric, so those answers are pending."

    def _code(self) -> Iterator[str]:
        reasons = [plain(adjustment.reason) for adjustment in self.marks.adjustments]
        for mark in self.marks.code:
            if mark.student not in self.students:
                yield _unknown("code", "student", mark.student, self.students)
            if mark.item not in self.exercises:
                yield _unknown("code", "exercise", mark.item, self.exercises)
            for note in mark.notes:
                if note.reason and plain(note.reason) not in reasons:
                    yield _unknown("code", "reason under `adjustments`", note.reason, reasons)

    def _keep(self) -> Iterator[str]:
        for student, numbers in self.attempts.items():
            if (number := self.marks.keep[student]) not in numbers:
                yield f"{student} has no attempt {number}, so their points are pending. Correct it under `keep`."

    def _hints(self) -> Iterator[str]:
        for group in () if self.awaits_search else self.marks.hints:
            if group not in self.groups:
                yield f"{_unknown('hints', 'group', group, self.groups)} A group goes once nobody fails in that way."

    def _disputes(self) -> Iterator[str]:
        for key, entries in self.marks.entries.items():
            if len(entries) > 1 and (key[0] != "marks" or key in self.answers):
                markers = listed([*dict.fromkeys(entry.by or "someone" for entry in entries)])
                about = f"an answer to {key[1]} {key[2]}" if key[0] == "marks" else " ".join(key[1:3])
                yield f"the marks by {markers} for {about} disagree, so it is pending. Settle it in `grader review`."


def _unknown(section: str, kind: str, name: str, known: Collection[str]) -> str:
    close = get_close_matches(name, known, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else "Correct it or remove it."
    return f"'{name}' under `{section}` is no {kind} in this class, so it was not applied. {advice}"
