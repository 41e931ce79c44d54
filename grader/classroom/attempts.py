"""Fitting what a run finds into a student's earlier attempts."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from grader.classroom.doubts import hold_doubtful, hold_machine_differences
from grader.model.course import Course
from grader.model.hand_in import HandIn
from grader.model.result import Item, Result, grader_fault
from grader.model.submission import Submission

T = TypeVar("T")


class ToGrade(NamedTuple):
    submission: Submission
    upload: str
    number: int
    previous: Result | None  # what may be reused

    def finished(self, result: Result, course: Course) -> Result:
        if self.previous and self.previous.digest == result.digest:
            result = _with_former_groups(result, self.previous)
        work = _work(self.submission, self.upload)
        result = hold_machine_differences(hold_doubtful(result, self.submission), self.submission, course)
        return replace(result, work=work, attempt=self.number)


def _with_former_groups(result: Result, previous: Result) -> Result:
    """A change to the checks gives a group a new id. The hint for its old one must still reach the same code."""
    former = {(item.id, one.function): one.groups for item in previous.items for one in item.diagnoses if one.groups}

    def regrouped(item: Item) -> Item:
        found = (replace(one, groups=former.get((item.id, one.function), ())) for one in item.diagnoses)
        return replace(item, diagnoses=(*found,)) if item.awaits_search else item

    return replace(result, items=(*map(regrouped, result.items),)) if former else result


def attempts_to_grade(stored: Sequence[Result], found: Sequence[tuple[Submission, str]]) -> list[ToGrade]:
    """`found` has each attempt in the download with its upload, the latest last. So has the answer, after the others.

    The others are graded again too, so that a corrected check reaches them all.
    """
    kept, numbered = _fitted(stored, [_work(*attempt) for attempt in found])
    name, latest = found[-1][0].name, stored[-1] if stored else None
    attempts = [
        *(ToGrade(_submission(result, work, name), work.upload, result.attempt, result) for result, work in kept),
        *(ToGrade(*attempt, number, same or latest) for attempt, (number, same) in zip(found, numbered, strict=True)),
    ]
    return _latest_last(attempts, [attempt.upload for attempt in attempts])


def joined(stored: Sequence[Result], graded: Sequence[Result], is_same_course: bool) -> list[Result]:
    """For `merge`, which cannot grade. An attempt that an earlier version of the course graded is left undecided."""
    kept, numbered = _fitted(stored, [result.work or HandIn() for result in graded])
    results = [
        *(result if is_same_course else _undecided(result, graded[-1]) for result, _ in kept),
        *(replace(result, attempt=number) for result, (number, _) in zip(graded, numbered, strict=True)),
    ]
    return _latest_last(results, [result.work.upload if result.work else "" for result in results])


def _latest_last(attempts: list[T], uploads: Sequence[str]) -> list[T]:
    """An older download may be graded after a newer. The numbers or times by which an LMS names uploads tell which."""
    if not all(uploads):
        return attempts
    ages = [max(int(re.sub(r"\D", "", part) or 0) for part in upload.split()) for upload in uploads]
    return [attempts[at] for at in sorted(range(len(attempts)), key=ages.__getitem__)]


def _fitted(
    stored: Sequence[Result], found: Sequence[HandIn]
) -> tuple[list[tuple[Result, HandIn]], list[tuple[int, Result | None]]]:
    """The stored attempts that were not found again. Then each found one's number, with its stored result."""
    kept = [(result, result.work) for result in stored if result.work]  # 0.1.0 kept no work, so its result is replaced
    numbers = count(max((result.attempt for result, _ in kept), default=0) + 1)
    numbered: list[tuple[int, Result | None]] = []
    for work in found:
        same = next((pair for pair in kept if _is_same(pair[1], work, is_latest=pair[0] is stored[-1])), None)
        kept = [pair for pair in kept if pair is not same]
        numbered.append((same[0].attempt, same[0]) if same else (next(numbers), None))
    return kept, numbered


def _is_same(before: HandIn, now: HandIn, is_latest: bool) -> bool:
    """Where the LMS names the upload, a change to its files is the instructor's repair, and no new attempt."""
    if before.upload and now.upload:
        return before.upload == now.upload
    return is_latest and (before.code, before.answers) == (now.code, now.answers)


def _work(submission: Submission, upload: str) -> HandIn:
    held, doubts = submission.held, submission.doubts
    return HandIn(code=submission.code, answers=submission.answers, held=held, doubts=doubts, upload=upload)


def _submission(result: Result, work: HandIn, name: str) -> Submission:
    return Submission(
        student=result.student,
        name=name,
        code=work.code,
        answers=work.answers,
        held=work.held,
        doubts=work.doubts,
        notes=result.notes,
        submitted_at=result.submitted_at,
        flagged_late=result.flagged_late,
    )


def _undecided(result: Result, current: Result) -> Result:
    cause = "the course has changed, and `merge` cannot grade an earlier attempt again"
    items = (
        replace(item, checks=(grader_fault(item.id, item.title, cause),), diagnoses=(), notes=(), key="")
        for item in current.items
    )
    return replace(result, items=tuple(items))
