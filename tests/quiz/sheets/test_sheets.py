"""Whole answer files: reading messy ones, and filling them in."""

import json

import pytest
import yaml

from grader.quiz.sheets.write import blank_sheet, key_sheet, with_answer
from tests.quiz.samples import ESSAY_STUB, Sample
from tests.support import write_files

BLANKS_WAIT = dict.fromkeys(("q2", "q5", "q6", "q7", "q8", "q9"), "pending")
THREE_RIGHT = {"q1": "passed", "q3": "passed", "q4": "passed"}


def test_the_blank_sheet_is_yaml_that_shows_each_question_and_earns_nothing(sample):
    sheet = blank_sheet(sample.course, sample.quiz)
    assert yaml.safe_load(sheet) == {f"q{number}": None for number in range(1, 10)}
    assert "#   b) The vector's length\n" in sheet and "#   2. Dog\n" in sheet and "SECRET" not in sheet
    assert sample.statuses(sheet) == sample.statuses(None) == {}


def test_the_key_sheet_earns_everything(sample, essay):
    for one in sample, essay:
        item = one.mark(key_sheet(one.course, one.quiz))
        assert {(check.status, check.credit) for check in item.checks} == {("passed", 1)}
        assert item.notes == ()


@pytest.mark.parametrize(
    "sheet",
    [
        "q1:b\nq3:no\nq4:0.5",
        "q1:\tb\n\tq3:\tno\nq4\t:\t0.5\t",
        "\ufeffQ1 : b\r\nQ3: no\r\nQ 4: 0.5\r\n",
        "q1: b\rq3: no\rq4: 0.5",
        "  q1: b\n    q3: no\nq4: 0.5",
        "q1 = b\nq3：no\nq4:\u00a00.5",
        "1. q1: b\n2) q3: no\n3. Q 4: 0.5",
        '"q1": "b",\n"q3": false,\n"q4": 0.5',
        "q1 b\nq3) no\nq4. 0.5",
        "- q1: b\n- q3: no\n- q4: 0.5",
        "---\nanswers:\n  q1: b\n  'q3': no\n  \"q4\": 0.5\n...",
        "```yaml\nq1: b\nq3: no\n---\nq4: 0.5\n```",
        json.dumps({"q1": "b", "q3": False, "q4": 0.5, "q5": None}),
        json.dumps({"q1": "b", "q3": False, "q4": 0.5}, indent="\t"),
        json.dumps({"answers": {"q1": "b", "q3": False, "q4": 0.5}}),
        "q1: &first b\nq3: no\nq4: 0.5",
        "q1:\nq3: # think\nq4:\nq5: ~\nq1: b\nq3: no\nq4: 0.5",
    ],
)
def test_a_messy_sheet_scores_as_a_clean_one(sample, sheet):
    assert (sample.statuses(sheet), sample.mark(sheet).notes) == (THREE_RIGHT, ())


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("RoPE: inside attention. See #2", "RoPE: inside attention. See #2"),
        ("First line\nSinusoidal: added once\nand so on", "First line\nSinusoidal: added once\nand so on"),
        ("\n  one\n\n  two: three", "one\n\ntwo: three"),
        ("|\n  q1: a\n  # kept", "q1: a\n# kept"),
        ('"Position" is a word', '"Position" is a word'),
        ("'Tis so", "'Tis so"),
        ('"one\n  two"', "one two"),
        ("[1] says so", "[1] says so"),
        ("*Really* so & more", "*Really* so & more"),
        ("\n- one\n- two: three", "- one\n- two: three"),
        ("As I said in\nq1 it is kept", "As I said in\nq1 it is kept"),
        ("\n  As in exercise\n  #2, it is", "As in exercise\n#2, it is"),
    ],
)
def test_prose_is_kept_whole(sample, typed, text):
    checks = sample.checks(f"q1: b\nq8: {typed}\n\n# Next question\nq3: no")
    assert checks["q8"].response.text == text
    assert checks["q1"].status == checks["q3"].status == "passed"


@pytest.mark.parametrize(
    ("extra", "named", "changed"),
    [
        ("q1: a", "'q1' is repeated, on lines 1, 4, with different", {"q1": "pending"}),
        ("Q1: the vector's length", "'q1' is repeated, on lines 1, 4, with the same", {}),
        ("q55: b", "line 4: there is no question 'q55', so it was not read. Did you mean 'q5'?", BLANKS_WAIT),
        ("q8: SECRET-MODEL: it's so.\nbogus: b", "no question 'bogus'", BLANKS_WAIT | {"q8": "passed"}),
        ("q2:\n\n# The next question\na\nq6:", "line 7, 'a', was not read", BLANKS_WAIT),
        ("}{ what", "line 4, '}{ what', was not read", BLANKS_WAIT),
        ("name: Ada Quill", "no question 'name'", {}),
        ("q5: # Toeplitz matrix", "Line 4 was not read", {"q5": "pending"}),
        ("q2: [a, c\n  q5: Toeplitz matrix", "'q2' on line 4 is not valid YAML", {"q2": "pending", "q5": "passed"}),
        ("# q5: Toeplitz matrix", "with no #", {"q5": "pending"}),
    ],
)
def test_a_fault_is_named_and_the_rest_is_graded(sample, extra, named, changed):
    sheet = f"q1: b\nq3: no\nq4: 0.5\n{extra}"
    assert sample.statuses(sheet) == THREE_RIGHT | changed
    note = sample.mark(sheet).notes[-1]
    assert note.startswith("sample.answers.yaml: ") and named in note


def test_an_alias_bomb_is_refused_and_never_expanded(sample):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 40)]
    item = sample.mark("\n".join(["q1: b", "k0: &k0 [x]", *levels, "q2: *k39"]))
    assert item.checks[0].status == "passed" and item.checks[1].credit == 0
    assert any("has aliases for more than" in note for note in item.notes)
    assert len(item.notes) <= 21


@pytest.mark.parametrize("sheet", ["#" * 2_000_001, "\n" * 50_001], ids=["characters", "lines"])
def test_a_huge_sheet_is_refused_and_is_not_a_zero(sample, sheet):
    assert set(sample.statuses(sheet).values()) == {"pending"}
    assert "over the limit" in sample.mark(sheet).notes[0]


@pytest.mark.parametrize(
    "heading",
    [
        *[
            "## Answer\n\n",
            "##Answer\n",
            "## answer:\n",
            "### My Answer ###\n",
            "# ANSWER\n",
            "**Answer**\n",
            "Answer:\n",
        ],
        *["Answer\n------\n", "## Answer: ", "**Answer:** ", "## Answer ", "  ##\u00a0Answer  \r\n", "\\## Answer\n"],
        *["## **Answer**\n", "## Answer (two sentences)\n", "## Answer\n<!-- Write\nhere. -->\n"],
        *["## Answer\nReplace this line.\n", "## Answer\n\n## Answer\n"],
    ],
)
def test_the_answer_heading_however_it_is_typed(essay, heading):
    text = f"# Essay\n\nSay why it is so, in\na sentence.\n\n{heading}Because it\nturns.\n\n## Notes\n\nBe brief.\n"
    assert (essay.statuses(text), essay.mark(text).notes) == ({"verdict": "passed"}, ())


@pytest.mark.parametrize(
    "text", [ESSAY_STUB, ESSAY_STUB.replace("\n", "\r\n"), ESSAY_STUB.replace("in\na", "in a"), "", "## Answer\n", None]
)
def test_an_untouched_markdown_answer_is_not_attempted(essay, text):
    assert essay.statuses(text) == {}


@pytest.mark.parametrize(
    "text",
    [
        "It spins.",
        ESSAY_STUB.replace("## Answer", "It spins.\n## Answer"),
        ESSAY_STUB.replace("Replace this line.", "<!-- It spins. -->"),
        ESSAY_STUB.replace("## Answer", "## It spins.\n## Answer"),
    ],
)
def test_an_answer_in_the_wrong_place_still_reaches_a_person(essay, text):
    check = essay.checks(text)["verdict"]
    assert check.status == "pending" and check.response.text.strip("# ") == "It spins."
    assert "## Answer" in essay.mark(text).notes[0]


def test_code_and_subheadings_belong_to_the_answer(essay):
    answer = "See:\n```python\n# Answer\nx = 1\n```\n### Why\nIt spins."
    assert essay.checks(f"## Answer\n{answer}\n## Notes\nMine")["verdict"].response.text == answer


def test_in_a_workspace_the_courses_own_file_is_the_answer(tmp_path):
    essay = Sample(tmp_path, "essay")
    write_files(tmp_path, {".grader/workspace.json": "{}", "exercises/essay.md": "## Answer\nIt spins.\n"})
    assert essay.statuses("## Answer\nIt spins.\n") == {"verdict": "pending"}


def test_filling_in_changes_one_entry_and_keeps_what_it_replaces(sample):
    sheet = "# my notes\nq1: a  # unsure\nq8: one\n  two\nstray line!\nq1: c\nq99: x\n"
    filled = with_answer(sample.course, sample.quiz, sheet, "q1", "b")
    assert filled == "# my notes\n# was: q1: a  # unsure\nq8: one\n  two\nstray line!\n# was: q1: c\nq1: b\nq99: x\n"
    assert with_answer(sample.course, sample.quiz, filled, "q1", "b") == filled


def test_filling_in_a_json_sheet_keeps_its_other_answers(sample):
    filled = with_answer(sample.course, sample.quiz, '{"q1": "a", "q3": "no", "other": 1}', "q1", "b")
    assert sample.statuses(filled) == {"q1": "passed", "q3": "passed"}
    assert '"other": 1' in filled


def test_filling_in_markdown_keeps_each_earlier_draft(essay):
    text = ESSAY_STUB
    for draft in ("First --> draft", "## Second", "Because it turns."):
        text = with_answer(essay.course, essay.quiz, text, "verdict", draft)
    assert essay.statuses(text) == {"verdict": "passed"}
    assert all(part in text for part in ("First", "draft", "Second", "## Notes\n\nBe brief."))
    assert essay.statuses(with_answer(essay.course, essay.quiz, text, "verdict", "")) == {}
