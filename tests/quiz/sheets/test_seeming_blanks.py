"""Answers that a YAML parser would take for blanks."""

import pytest

from grader.model.quiz import Choice, ChoiceQuestion, ShortQuestion, WrittenQuestion
from grader.quiz.sheets.read import from_sheet

FROZEN = ChoiceQuestion(id="frozen", ask="Which?", choices=(Choice(text="A list"), Choice(text="A tuple", right=True)))
KIND = ShortQuestion(id="kind", ask="Name it.", answer=("dict",))
SHEET = "# Which?\n#   a) A list\n#   b) A tuple\n# (One letter.)\nfrozen: \n\n# Name it.\n# (A word.)\nkind: \n"


@pytest.mark.parametrize("typed", ["{}", "[]"])
def test_empty_brackets_are_a_short_answer(typed):
    assert from_sheet([KIND], f"kind: {typed}\n").typed == {"kind": typed}
    assert from_sheet([WrittenQuestion(id="why", ask="Why?")], f"why: {typed}\n").typed == {"why": typed}


@pytest.mark.parametrize(
    ("old", "new"),
    [("A tuple", "A tuple  <-- this one"), ("  b)", "x b)"), ("letter.)", "letter.) b"), ("frozen: ", "frozen:\n# b")],
)
def test_a_blank_whose_comments_were_added_to_goes_to_a_person(old, new):
    assert list(from_sheet([FROZEN, KIND], SHEET.replace(old, new)).unread) == ["frozen"]


@pytest.mark.parametrize("sheet", [SHEET, SHEET.replace("\n\n", "\n"), "# my sheet\nfrozen:\n"])
def test_a_plain_blank_does_not(sheet):
    assert from_sheet([FROZEN, KIND], sheet).unread == {}
