"""Answers that a YAML parser would take for blanks."""

import pytest

from grader.model.quiz import ShortQuestion, WrittenQuestion
from grader.quiz.sheets.read import from_sheet

KIND = ShortQuestion(id="kind", ask="Name it.", answer=("dict",))


@pytest.mark.parametrize("typed", ["{}", "[]"])
def test_empty_brackets_are_a_short_answer(typed):
    assert from_sheet([KIND], f"kind: {typed}\n").typed == {"kind": typed}
    assert from_sheet([WrittenQuestion(id="why", ask="Why?")], f"why: {typed}\n").typed == {"why": typed}
