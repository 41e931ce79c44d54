"""A remark on a sheet may be a correction, so the points that it could change wait for a person."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.marks import NEARLY_ACCEPTED
from grader.model.quiz import NumberQuestion, Question, WrittenQuestion
from grader.model.result import Check
from grader.model.text import shorten
from grader.quiz.answers.mark import MAX_TYPED, mark_with_note, undecided
from grader.quiz.sheets.remarks import Remark

_LAST_CHOICES = re.compile(r"(?<!\S)(?<!not )((?:[a-z], ?)*[a-z]|true|false)\W{0,5}$", re.I)
_LAST_NUMBER = re.compile(r"(?:^|[,:] )(-?[\d.,]+)$")


def with_remarks(
    question: Question, typed: str, check: Check, note: str, remarks: Sequence[Remark]
) -> tuple[Check, str]:
    """`check` and `note` are what `typed` earns by itself."""
    if not check.response:
        if not (found := [remark for remark in remarks if question.id in remark.may_answer]):
            return check, note
        cause = f"Line {found[0].line} was not read, and may answer a blank. Type answers after the colon, with no #."
        return undecided(question, _with("", found), cause, by_prompt=True), cause
    is_written = isinstance(question, WrittenQuestion)
    found = [remark for remark in remarks if question.id in (remark.beside if is_written else remark.may_correct)]
    if not found:
        return check, note
    text = _with(typed, found)
    is_retracted = any(question.id in remark.beside and _ends_in_wrong_answer(question, remark) for remark in found)
    if check.status == "pending" or (check.status == "passed" and not is_retracted):
        # The same response as if it were held, so that early feedback does not show which it is.
        return replace(check, response=replace(check.response, text=text, choices=())), note
    cause = f"The answer to '{question.id}' {NEARLY_ACCEPTED} line {found[0].line} has a remark that may correct it."
    return undecided(question, text, cause, by_prompt=True), cause


def _with(typed: str, remarks: list[Remark]) -> str:
    return f"{typed}\n{shorten(' '.join(f'# {remark.text}' for remark in remarks), MAX_TYPED)}".strip()


def _ends_in_wrong_answer(question: Question, remark: Remark) -> bool:
    """As "no wait, c" does. Otherwise a right answer with a wrong one beside it would be a safe bet."""
    last = (_LAST_NUMBER if isinstance(question, NumberQuestion) else _LAST_CHOICES).search(remark.text[-80:])
    if not last or question.type in ("short", "written"):
        return False
    check, complaint = mark_with_note(question, last[1])
    return check.status in ("failed", "partial") and not complaint
