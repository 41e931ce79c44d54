"""What a student adds to the handed-out sheet holds the points that it could change, and no others."""

import pytest

from grader.model.marks import NEARLY_ACCEPTED
from grader.quiz.sheets.write import blank_sheet
from tests.quiz.samples import EVERY_TYPE, Sample

WRONG = {"q1": "a", "q3": "true", "q4": "7"}
RIGHT = {"q1": "b", "q3": "false", "q4": "0.5"}
REST = {"q2": "a, c", "q5": "Toeplitz matrix", "q6": "cab", "q7": "c, a", "q8": "SECRET-MODEL: it's so.", "q9": "1"}


def filled(sample, answers):
    sheet = blank_sheet(sample.course, sample.quiz)
    for id, typed in (REST | answers).items():
        sheet = sheet.replace(f"\n{id}: \n", f"\n{id}: {typed}\n")
    return sheet


def held(sample, sheet):
    return " ".join(id for id, status in sample.statuses(sheet).items() if status == "pending")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "ids"),
    [
        ("q1: a", "q1: a", ""),
        ("q1: a", "q1: a  # no wait, b", "q1"),
        ("q1: a", "q1: a\nsorry I changed my mind, it is b", "q1"),
        ("q1: a", "q1: a\n#   b) The vector's length", "q1"),
        ("q1: a", "# really b\nq1: a", "q1"),
        ("q4: 7", "q4: 7\n# correction: 0.5", "q4"),
        ("q4: 7", "q4: 7\ncorrection: 0.5", "q4"),
        ("q4: 7", "q4: 7  # and q1 should be b", "q1 q4"),
        ("vector's length", "vector's length  <-- this one", "q1"),
        ("vector's length", "vector's length ✓", "q1"),
        ("q1: a", "q1: a\n\n# I meant the length\n", "q1 q3 q4 q9"),
        ("q9: 1", "q9: 1\n# the first one should be b", "q1 q3 q4 q9"),
        ("# Every type", "# In question 3 I meant false\n# Every type", "q3"),
        ("# Every type", "# Ada Quill, 4101\nAda\n# Every type", ""),
        ("q9: 1", "q9: 1\n\n# Name: Ada\n# -----", ""),
        ("q1: a", "# was: q1: b\nq1: a  # not sure", ""),
    ],
)
def test_a_remark_holds_the_lost_points_that_it_may_be_about(sample, old, new, ids, newline):
    assert held(sample, filled(sample, WRONG).replace(old, new).replace("\n", newline)) == ids


@pytest.mark.parametrize(
    ("id", "remark", "status"),
    [
        *(("q1", remark, "passed") for remark in (" # easy", " # not a", " # so b", "\nI hope so", " # as I")),
        *(("q4", remark, "passed") for remark in (" # 1 / 2", " # see slide 12", " # that is, 0.50")),
        ("q3", " # hope this is right", "passed"),
        ("q1", " # no wait, c", "pending"),
        ("q1", "\nsorry, it is c", "pending"),
        ("q3", " # or true?", "pending"),
        ("q4", "\n# correction: 2", "pending"),
    ],
)
def test_a_right_answer_stands_unless_the_remark_gives_another(sample, id, remark, status):
    assert sample.statuses(filled(sample, RIGHT | {id: RIGHT[id] + remark}))[id] == status


@pytest.mark.parametrize(
    ("old", "new"),
    [("  b) The", "x b) The"), ("(One letter.)", "(One letter.) b"), ("q1: ", "q1:\n# b"), ("q1: ", "# q1: b")],
)
def test_a_blank_beside_a_remark_goes_to_a_person(sample, old, new):
    assert held(sample, blank_sheet(sample.course, sample.quiz).replace(old, new)) == "q1"


def test_a_postscript_under_a_written_answer_holds_what_it_names(sample):
    assert held(sample, "q1: a\nq3: true\nq8: As in q3,\nit turns.\n\nPS: q1 should be b") == "q1 q8"


def test_a_sheet_without_its_gaps_has_no_remarks(sample):
    assert held(sample, filled(sample, WRONG).replace("\n\n", "\n")) == ""


def test_the_marker_sees_the_remark_and_can_give_part_of_a_match(sample):
    checks = sample.checks(filled(sample, {"q7": "c, b  # unsure of the dog", "q8": "It turns\n# and keeps lengths"}))
    assert checks["q7"].response.text == "c, b\n# unsure of the dog"
    assert len(checks["q7"].response.rubric) == 2
    assert "keeps lengths" in checks["q8"].response.text


def test_early_feedback_cannot_tell_whether_the_answer_was_right(sample):
    right, wrong = (sample.mark(filled(sample, {"q1": f"{letter} # hmm"})) for letter in "ba")
    assert [one.checks[0].response.text[1:] for one in (right, wrong)] == ["\n# hmm"] * 2
    assert right.checks[0].response.choices == wrong.checks[0].response.choices
    assert [note for note in wrong.notes if NEARLY_ACCEPTED not in note] == [*right.notes]


@pytest.mark.parametrize(
    "change",
    [
        ("What does a rotation keep?", "Which is kept by a rotation?"),
        ("  - {id: q3, type: truefalse, ask: A rotation adds a vector., answer: false}\n", ""),
        ("Every type", "All types"),
    ],
)
def test_what_the_instructor_has_since_changed_is_no_remark(sample, tmp_path, change):
    assert held(Sample(tmp_path, quiz=EVERY_TYPE.replace(*change)), filled(sample, WRONG)) == ""


def test_a_heading_of_the_students_own_does_not_end_their_answer(essay):
    text = "## Answer\nFirst.\n\n## Second part\nMore.\n\n## Notes\n\nBe brief.\n"
    assert essay.checks(text)["verdict"].response.text == "First.\n\n## Second part\nMore."


@pytest.mark.parametrize("id", ["q1", "q3", "q4", "q5"])
@pytest.mark.parametrize("typed", ["idk", "I don’t know", "No idea, sorry"])
def test_giving_up_has_one_reading(sample, id, typed):
    assert sample.statuses(f"{id}: {typed}") == {id: "failed"}


@pytest.mark.parametrize(
    ("line", "status"),
    [("q5: constant along bands", "pending"), ("q5: no idea", "failed"), ("q7: c, ?", "pending")],
)
def test_a_description_or_part_of_a_match_goes_to_a_person(sample, line, status):
    assert sample.statuses(line) == {line[:2]: status}
