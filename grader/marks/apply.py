"""Apply the instructor's decisions to a result."""

from math import fsum

from msgspec.structs import replace

from grader.grading.scoring import score, tidy
from grader.marks.late import penalise
from grader.model.course import LatePolicy
from grader.model.marks import Mark, Marks, answer_key, rubric_of
from grader.model.result import Check, Item, Override, Response, Result, Status

# Added to the message that says why a person is needed, so that taking a mark back can restore it.
MARKED = " It has now been marked."
RUBRIC_CHANGED = " The rubric has changed since it was marked, so it is pending again."
UNCLEAR_OVERRIDE = "An override in the marks file could not be applied, so these points wait until it is corrected."


def apply_marks(result: Result, marks: Marks, late: LatePolicy | None) -> Result:
    """Clear what an earlier call applied, apply `marks` and the late policy, and score. Equal if nothing changed."""
    overrides = marks.overrides.get(result.student, {})
    is_misnamed = bool(overrides.keys() - {item.id for item in result.items})
    items, unclear = [], set()
    for item in result.items:
        stated, override = overrides.get(item.id), None
        notes = tuple(note for note in item.notes if note != UNCLEAR_OVERRIDE)
        if stated and stated.score <= item.max_score:
            override = Override(score=stated.score, reason=stated.reason)
        elif stated or is_misnamed:  # more than the item is worth may be a slip or a bonus. `validate` reports both
            unclear.add(item.id)
            notes += (UNCLEAR_OVERRIDE,)
        items.append(replace(item, checks=_checks(item, marks), override=override, notes=notes))
    scored = score(replace(result, items=tuple(items)))
    if unclear:
        scored = _with_pending(scored, unclear)
    marked = penalise(scored, marks, late) if late else scored
    return result if marked == result else marked


def _with_pending(scored: Result, ids: set[str]) -> Result:
    items = tuple(
        replace(item, score=0.0, pending=tidy(item.max_score - item.ungraded)) if item.id in ids else item
        for item in scored.items
    )
    earned, pending = fsum(item.score for item in items), fsum(item.pending for item in items)
    return replace(scored, items=items, score=tidy(earned), pending=tidy(pending))


def drops(name: str, check_id: str) -> bool:
    """A test's bare name stands for all of its parametrized cases."""
    return check_id == name or check_id.startswith(f"{name}[")


def for_a_person(check: Check) -> Response | None:
    """The answer that a person has marked or must mark. One whose text could not be read needs an override."""
    response = check.response
    return response if response and response.written and response.text.strip() else None


def _checks(item: Item, marks: Marks) -> tuple[Check, ...]:
    names = marks.dropped.get(item.id)
    checks = []
    for check in item.checks:
        dropped = any(drops(name, check.id) for name in names) if names else False
        if dropped != check.dropped:
            check = replace(check, dropped=dropped)
        if check.response and (response := for_a_person(check)):
            check = _marked(check, response, marks.by_answer.get((item.id, check.id, answer_key(response.text))))
        checks.append(check)
    return tuple(checks)


def _marked(check: Check, response: Response, mark: Mark | None) -> Check:
    rubric = rubric_of(response)
    met = mark.ticks(rubric) if mark else None
    message = check.message.removesuffix(MARKED).removesuffix(RUBRIC_CHANGED)
    if mark is None or met is None:
        message += RUBRIC_CHANGED if mark else ""
        unmarked = replace(response, met=(), comment="")
        return replace(check, status="pending", credit=0.0, message=message, response=unmarked)
    possible = fsum(line.points for line in rubric)
    credit = fsum(rubric[index].points for index in met) / possible if possible else len(met) / len(rubric)
    status: Status = "passed" if credit >= 1 else "partial" if credit > 0 else "failed"
    marked = replace(response, met=met, comment=mark.comment)
    return replace(check, status=status, credit=round(credit, 12), message=message + MARKED, response=marked)
