"""Which of a student's attempts counts."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.marks.apply import apply_marks, waiting, with_items
from grader.marks.late import penalise
from grader.model.classroom import Classroom
from grader.model.marks import Marks
from grader.model.result import ListedAttempt, Result

NO_SUCH_ATTEMPT = "The marks file names an attempt that does not exist, so these points wait until it is corrected."


def mark_attempts(attempts: Sequence[Result], marks: Marks, classroom: Classroom) -> tuple[Result, ...]:
    """A time under `submitted:` is that of the attempt named under `keep:`, or else of the latest."""
    timed, marked = marks.keep.get(attempts[-1].student, attempts[-1].attempt), []
    for attempt in attempts:
        attempt = replace(attempt, notes=tuple(note for note in attempt.notes if note != NO_SUCH_ATTEMPT))
        result = apply_marks(attempt, marks, classroom.late if attempt.attempt == timed else None, classroom.keys)
        if classroom.late and attempt.attempt != timed:
            result = penalise(result, Marks(extensions=marks.extensions), classroom.late)
        marked.append(result)
    return tuple(marked)


def counted(marked: Sequence[Result], marks: Marks, classroom: Classroom) -> Result:
    """With a list of them all, if there are several.

    The best is the one that could still score most. So it is final only once no other can pass it, and review is
    asked for no mark that cannot matter. Early feedback is on the latest, as which is best would tell of the quizzes.
    """
    chosen = marked[-1]
    if classroom.early:
        pass
    elif named := marks.keep.get(chosen.student):
        unknown = replace(with_items(chosen, [*map(waiting, chosen.items)]), notes=(*chosen.notes, NO_SUCH_ATTEMPT))
        chosen = next((result for result in marked if result.attempt == named), unknown)
    elif classroom.keep == "best":
        chosen = max(reversed(marked), key=lambda one: (round(one.score + one.pending + one.ungraded, 6), one.final))
    if len(marked) == 1:
        return chosen
    listed = (
        ListedAttempt(number=one.attempt, submitted_at=one.submitted_at, score=one.score if one.final else None)
        for one in marked
    )
    return replace(chosen, attempts=tuple(listed))
