"""Entries in the marks file that change nothing. Most are typos, and each could leave a grade wrong."""

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from msgspec.structs import replace

from grader.marks.apply import drops, for_a_person
from grader.marks.late import handed_in_at
from grader.model.classroom import Classroom
from grader.model.course import LatePolicy
from grader.model.marks import MarkKey, Marks, answer_key
from grader.model.result import Result
from grader.model.text import shorten


class MarksValidator:
    """Give it every result of the class, with the marks applied, then ask for its notes."""

    def __init__(self, marks: Marks, late: LatePolicy | None) -> None:
        self.marks, self.late = marks, late
        self.students: set[str] = set()
        self.points: dict[str, float] = {}
        self.checks: dict[str, set[str]] = {}
        self.answers: set[MarkKey] = set()
        self.outdated: Counter[str] = Counter()
        self.emptied: set[str] = set()
        self.untimed = 0

    def add(self, result: Result) -> None:
        self.students.add(result.student)
        if self.late and not result.flagged_late and not handed_in_at(result, self.marks):
            self.untimed += 1
        for item in result.items:
            self.points[item.id] = item.max_score
            if item.kind == "quiz" or item.id in self.marks.dropped:
                self.checks.setdefault(item.id, set()).update(check.id for check in item.checks)
            if item.id in self.marks.dropped and item.pending and all(check.dropped for check in item.checks):
                self.emptied.add(item.id)
            for check in item.checks if self.marks.marks and item.kind == "quiz" else ():
                if response := for_a_person(check):
                    key = (item.id, check.id, answer_key(response.text))
                    if key in self.marks.by_answer and key not in self.answers:
                        self.answers.add(key)
                        self.outdated[f"{item.id} {check.id}"] += check.status == "pending"

    def faults(self) -> list[str]:
        faults = dict.fromkeys([*self._students(), *self._overrides(), *self._dropped(), *self._marks()])
        return [f"Marks file: {fault}" for fault in faults]

    def noted_in(self, classroom: Classroom) -> Classroom:
        notes = [] if classroom.shard else self.faults()  # most entries are for other shards, and `merge` will say
        if self.untimed:
            notes.append(
                f"Late policy: {self.untimed} of {len(self.students)} came with no hand-in time and no late flag, "
                "and count as on time. To state a time, use `submitted:` in the marks file."
            )
        return replace(classroom, notes=(*notes, *classroom.notes))

    def _students(self) -> Iterator[str]:
        marks = self.marks
        timed: dict[str, Collection[str]] = {"extensions": marks.extensions, "submitted": marks.submitted}
        for section, students in {"overrides": marks.overrides, **timed}.items():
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

    def _dropped(self) -> Iterator[str]:
        for item, names in self.marks.dropped.items():
            if item not in self.points:
                yield _unknown("dropped", "item", item, self.points)
                continue
            for name in names:
                if not any(drops(name, check) for check in self.checks[item]):
                    yield _unknown("dropped", f"check of {item}", name, self.checks[item])
            if item in self.emptied:
                yield f"all of {item} is dropped, so its points are pending. Give it `points: 0` in course.yaml."

    def _marks(self) -> Iterator[str]:
        unmatched: dict[str, list[str]] = {}
        for key in self.marks.by_answer:
            quiz, question, answer = key
            if quiz not in self.checks:
                yield _unknown("marks", "quiz", quiz, self.checks)
            elif question not in self.checks[quiz]:
                yield _unknown("marks", f"question of {quiz}", question, self.checks[quiz])
            elif key not in self.answers:
                unmatched.setdefault(f"{quiz} {question}", []).append(answer)
        for question, answers in unmatched.items():
            yield (
                f"no answer that needs marking matches {len(answers)} of the marks for {question}, such as "
                f"'{shorten(answers[0], 60)}'. That is expected once a student has changed an answer."
            )
        for question, count in (+self.outdated).items():
            yield f"{count} of the marks for {question} do not fit its present rubric, so those answers are pending."


def _unknown(section: str, kind: str, name: str, known: Collection[str]) -> str:
    close = get_close_matches(name, known, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else "Correct it or remove it."
    return f"'{name}' under `{section}` is no {kind} in this class, so it was not applied. {advice}"
