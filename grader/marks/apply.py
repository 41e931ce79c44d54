"""Apply the instructor's decisions to a result."""

from collections.abc import Mapping, Sequence
from math import fsum

from msgspec.structs import replace

from grader.grading.scoring import score, tidy
from grader.marks.code_comments import HOLDS, comments_on
from grader.marks.late import penalise
from grader.model.classroom import QuestionKey, choice_credit
from grader.model.course import LatePolicy
from grader.model.marks import DECIDED, UNDECIDED, Mark, Marks, mark_key, rubric_of
from grader.model.result import Check, Criterion, Diagnosis, Item, Override, Response, Result, Status

QuizKeys = Mapping[str, Mapping[str, QuestionKey]]  # by quiz, then question

# Added to the message that says why a person is needed, so that taking a mark back can restore it.
MARKED = " It has now been marked."
RUBRIC_CHANGED = " The rubric has changed since it was marked, so it is pending again."
UNCLEAR_OVERRIDE = "An override in the marks file could not be applied, so these points wait until it is corrected."
_OWN_NOTES = (UNCLEAR_OVERRIDE, *HOLDS)


def apply_marks(result: Result, marks: Marks, late: LatePolicy | None, keys: QuizKeys | None = None) -> Result:
    """Clear what an earlier call applied, apply `marks` and the late policy, and score. Equal if nothing changed."""
    overrides = marks.overrides.get(result.student, {})
    is_misnamed = bool(overrides.keys() - {item.id for item in result.items})
    items, unclear = [], set()
    for item in result.items:
        stated, override = overrides.get(item.id), None
        notes = tuple(note for note in item.notes if note not in _OWN_NOTES)
        comments, hold = comments_on(result, item, marks)
        if stated and stated.score <= item.max_score:
            override, hold = Override(score=stated.score, reason=stated.reason), ""
        elif stated or is_misnamed:  # more than the item is worth may be a slip or a bonus. `validate` reports both
            hold = UNCLEAR_OVERRIDE
        if hold:
            unclear.add(item.id)
            notes += (hold,)
        checks = _checks(item, marks, (keys or {}).get(item.id, {}))
        if any(found.groups for found in item.diagnoses):
            item = replace(item, diagnoses=tuple(_advised(found, marks.hints) for found in item.diagnoses))
        items.append(replace(item, checks=checks, override=override, notes=notes, comments=comments, adjustment=0.0))
    scored = score(replace(result, items=tuple(items)))
    if unclear or any(item.comments for item in items):
        scored = with_items(scored, [waiting(item) if item.id in unclear else _adjusted(item) for item in scored.items])
    marked = penalise(scored, marks, late) if late else scored
    return result if marked == result else marked


def with_items(result: Result, items: Sequence[Item]) -> Result:
    """With the totals of these items, which are scored."""
    earned, pending = fsum(item.score for item in items), fsum(item.pending for item in items)
    return replace(result, items=tuple(items), score=tidy(earned), pending=tidy(pending))


def waiting(item: Item) -> Item:
    return replace(item, score=0.0, pending=tidy(item.max_score - item.ungraded))


def _advised(found: Diagnosis, hints: Mapping[str, str]) -> Diagnosis:
    groups = tuple(group for at, group in enumerate(found.groups) if group in hints or (found.searched and not at))
    return replace(found, groups=groups, advice=next((hints[group] for group in groups if group in hints), ""))


def _adjusted(item: Item) -> Item:
    """A bonus may pass the item's points, but deductions stop at zero."""
    if item.override or not item.comments:
        return item
    adjusted = tidy(max(0.0, item.score + fsum(comment.points for comment in item.comments)))
    return replace(item, score=adjusted, adjustment=tidy(adjusted - item.score))


def drops(name: str, check_id: str) -> bool:
    """A test's bare name stands for all of its parametrized cases."""
    return check_id == name or check_id.startswith(f"{name}[")


def for_a_person(check: Check) -> Response | None:
    """The answer that a person has marked or must mark. One whose text could not be read needs an override."""
    response = check.response
    return response if response and response.written and response.text.strip() else None


def _checks(item: Item, marks: Marks, keys: Mapping[str, QuestionKey]) -> tuple[Check, ...]:
    names = marks.dropped.get(item.id)
    checks = []
    for check in item.checks:
        dropped = any(drops(name, check.id) for name in names) if names else False
        if dropped != check.dropped:
            check = replace(check, dropped=dropped)
        if check.response and (response := for_a_person(check)):
            mark = marks.agreed(mark_key(item.id, check.id, response.text), Mark)
            check = _marked(check, response, mark, keys.get(check.id, QuestionKey()))
        checks.append(check)
    return tuple(checks)


def credit_for(mark: Mark, rubric: tuple[Criterion, ...], key: QuestionKey) -> float | None:
    """None if the mark does not fit the question as it now is."""
    if mark.chosen:
        picked = [option.letter for option in key.options if option.letter in mark.chosen]
        fits = len(picked) == len(mark.chosen) and key.right and (key.several or len(picked) == 1)
        return choice_credit(picked, key.right, len(key.options)) if fits else None
    if (met := mark.ticks(rubric)) is None:
        return None
    possible = fsum(line.points for line in rubric)
    return fsum(rubric[index].points for index in met) / possible if possible else len(met) / len(rubric)


def unmarked_message(check: Check) -> str:
    return check.message.removesuffix(MARKED).removesuffix(RUBRIC_CHANGED).replace(DECIDED, UNDECIDED)


def _marked(check: Check, response: Response, mark: Mark | None, key: QuestionKey) -> Check:
    rubric, message = rubric_of(response), unmarked_message(check)
    credit = credit_for(mark, rubric, key) if mark else None
    if mark is None or credit is None:
        message += RUBRIC_CHANGED if mark else ""
        unmarked = replace(response, met=(), comment="", chosen=(), choices=())
        return replace(check, status="pending", credit=0.0, message=message, response=unmarked)
    status: Status = "passed" if credit >= 1 else "partial" if credit > 0 else "failed"
    chosen = mark.chosen or (key.right if response.unclear and credit >= 1 else ())
    marked = replace(
        response,
        met=(0,) * (credit >= 1) if mark.chosen else mark.ticks(rubric) or (),
        comment=mark.comment,
        chosen=chosen,
        choices=tuple(f"{option.letter}) {option.text}" for option in key.options if option.letter in chosen),
    )
    message = message.removesuffix(UNDECIDED) + (DECIDED if message.endswith(UNDECIDED) else MARKED)
    return replace(check, status=status, credit=round(credit, 12), message=message, response=marked)
