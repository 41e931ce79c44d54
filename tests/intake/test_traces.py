"""A missing or blank item is final only if everything that was handed in is accounted for."""

import pytest

from grader.course.load import load_course
from grader.intake.discovery import discover
from grader.intake.select_files import read
from tests.intake.support import HANDOUT, SCALE, SOLUTIONS, TURN, notebook, under
from tests.support import write_files

QUIZ = """title: Basics
questions:
  - {id: kept, type: short, ask: What is kept, answer: length}
  - {id: turns, type: number, ask: How many turns, answer: 2}
"""
BLANK, ANSWERS = "# What is kept\nkept: \n\n# How many turns\nturns: \n", "kept: length\nturns: 2\n"
STUB, SHEET = HANDOUT["exercises/ex1_turn.py"], "quizzes/basics.answers.yaml"
GIVEN = HANDOUT | {"quizzes/basics.yaml": QUIZ, SHEET: BLANK}
STUBS = {
    name.removeprefix("exercises/"): GIVEN[name] for name in GIVEN if name.endswith(("turn.py", "scale.py", ".md"))
}
INSTRUCTIONS = "# Turning\n\nRun `grader check`.\n\nHand in `hand-in.zip`.\nPack again after each change.\n"
COMMIT, OTHER = "a" * 40, "b" * 40
CLONE = {".git/HEAD": "ref: refs/heads/main\n", ".git/refs/heads/main": f"{COMMIT}\n"}
HALF_DONE = GIVEN | under(".grader/stubs/", STUBS) | {"exercises/ex2_scale.py": SCALE}


@pytest.fixture
def beside_half(tmp_path, packed):
    """One exercise is done, and the rest is as it was handed out. A file given as None is left out."""
    course = load_course(write_files(tmp_path / "course", GIVEN | SOLUTIONS))

    def beside_half(files):
        path = packed("ada", {name: text for name, text in (HALF_DONE | files).items() if text is not None})
        return read(discover([path], course).sources[0], course)

    return beside_half


def as_notebook(*cells):
    return {"exercises/ex2_scale.py": None, "exercises/ex2_scale.ipynb": notebook(*cells).replace("# Notes", "")}


@pytest.mark.parametrize("sheet", [BLANK, None])
def test_a_sheet_that_a_notebook_writes_is_read(beside_half, sheet):
    work = beside_half(as_notebook(SCALE, f"%%writefile {SHEET}\n{ANSWERS}") | {SHEET: sheet})
    assert (work.answers["basics"].strip(), work.held) == (ANSWERS.strip(), {})


@pytest.mark.parametrize("sheet", [BLANK, None])
@pytest.mark.parametrize(
    "cell",
    [
        ANSWERS,
        "kept: length",
        "# kept: length",
        "kept = 'length'\nturns = 2",
        "answers = {\n    'kept': 'length',\n    'turns': 2,\n}",
        "answers = {'kept': 'length', 'turns': 2}",
        "# 1. b\n# 2. c",
        "The length is kept, and it takes two turns",
        f"open('{SHEET}', 'w').write(text)",
        f"%%writefile mine.txt\n{ANSWERS}",
    ],
)
def test_answers_in_a_code_cell_hold_the_quiz(beside_half, cell, sheet):
    assert "ex2_scale.ipynb" in beside_half(as_notebook(SCALE, cell) | {SHEET: sheet}).held["basics"]


@pytest.mark.parametrize(
    ("path", "text", "item"),
    [
        (".grader/stubs/ex1_turn.py", TURN, "ex1_turn"),
        ("quizzes/basics.yaml", f"{QUIZ}# 1 length, 2 two\n", "basics"),
        ("quizzes/basics.yaml", QUIZ.replace("What is kept", "What is kept <-- its length"), "basics"),
        (".grader/stubs/essay.md", "# Why\n\n## Answer\nIt turns.\n", "why"),
        ("exercises/.ipynb_checkpoints/ex1_turn-checkpoint.py", TURN, "ex1_turn"),
        (".ipynb_checkpoints/Untitled-checkpoint.ipynb", notebook(TURN), "ex1_turn"),
        ("quizzes/.ipynb_checkpoints/basics.answers-checkpoint.yaml", ANSWERS, "basics"),
        (".venv/Scripts/mine.py", TURN, "ex1_turn"),
        ("exercises/.ex1_turn.py.icloud", b"bplist00\0", "ex1_turn"),
        ("exercises/checks/test_ex1_turn.py", TURN, "ex1_turn"),
        ("exercises/ex2_scale.py", f"{SCALE}# def turn(x):\n#     return -x\n", "ex1_turn"),
        ("exercises/ex2_scale.py", f"{SCALE}turn = lambda x: -x\n", "ex1_turn"),
        ("exercises/ex2_scale.py", f"{SCALE}# Answer: a turn keeps the length\n# of all that it turns.\n", "why"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_work_in_a_place_that_is_not_graded_holds_its_item(beside_half, path, text, item):
    held = beside_half({path: text}).held
    assert [*held] == [item] and path in held[item]


def test_an_answer_elsewhere_puts_the_blanks_of_a_begun_sheet_in_doubt(beside_half):
    work = beside_half({SHEET: "kept: length\nturns:\n", "exercises/ex2_scale.py": f"{SCALE}# turns: 2\n"})
    assert (work.held, [*work.doubts], work.doubts["basics"].is_rival) == ({}, ["basics"], False)


def test_a_cell_that_an_export_turned_off_is_in_doubt(beside_half):
    work = beside_half({"exercises/ex1_turn.py": "import math\n# %%time\n# def turn(x):\n#     return -x\n"})
    assert "turned off" in work.doubts["ex1_turn"].reason


@pytest.mark.parametrize(
    "files",
    [
        {},
        {".git/HEAD": "ref: main", ".git/ex1_turn.py": TURN, ".gitignore": ".venv", ".vscode/settings.json": "{}"},
        {".venv/pyvenv.cfg": "", ".venv/bin/tool.py": "def main():\n    run()\n"}
        | {".venv/lib/python3.12/site-packages/wheels.py": TURN, ".venv/Lib/site-packages/ex1_turn.py": TURN},
        {"exercises/.ipynb_checkpoints/ex1_turn-checkpoint.py": STUB},
        {"quizzes/.ipynb_checkpoints/basics.answers-checkpoint.yaml": BLANK},
        {"exercises/.ipynb_checkpoints/ex2_scale-checkpoint.py": "def scale(x):\n    return x\n"},
        as_notebook(SCALE) | {"exercises/.ipynb_checkpoints/ex2_scale-checkpoint.ipynb": notebook(SCALE)},
        {"exercises/ex1_turn.py": None, "exercises/ex1_turn.ipynb": notebook(STUB).replace("# Notes", "")}
        | {"exercises/.ipynb_checkpoints/ex1_turn-checkpoint.ipynb": notebook(STUB)},
        {"exercises/ex1_turn.py": None, "exercises/ex1_turn.ipynb": notebook(STUB, "turn(1)").replace("# Notes", "")}
        | {"exercises/.ipynb_checkpoints/ex1_turn-checkpoint.ipynb": notebook(STUB, "turn(1)")},
        {"exercises/ex2_scale.py": f"{SCALE}turns = 3\nprint(scale(turns))\n"},
        {"exercises/ex2_scale.py": f"# This doubles the length of all that it is given.\n{SCALE}"},
        {"README.md": INSTRUCTIONS},
        CLONE | {".git/packed-refs": f"{OTHER} refs/remotes/origin/main\n{OTHER} refs/remotes/origin/feedback\n"},
        CLONE | {".git/refs/heads/merged": COMMIT, ".git/refs/tags/first": OTHER},
        CLONE | {".git/HEAD": COMMIT, ".git/refs/heads/later": OTHER},
    ],
    ids=lambda files: [*files, "plain"][0],
)
def test_ordinary_unfinished_work_is_not_held(beside_half, files):
    work = beside_half(files)
    assert (work.held, work.doubts, work.notes) == ({}, {}, ())


def test_words_added_below_the_instructions_hold_a_blank_answer(beside_half):
    held = beside_half({"README.md": f"{INSTRUCTIONS}\n## Why\n\nLengths are kept.\n"}).held
    assert held.keys() == {"why", "basics"}


@pytest.mark.parametrize(
    "branch", [{".git/refs/heads/my/work": OTHER}, {".git/packed-refs": f"# x\n{OTHER} refs/remotes/origin/my/work\n"}]
)
def test_another_branch_holds_what_is_blank(beside_half, branch):
    work = beside_half(CLONE | branch)
    assert work.held.keys() == {"ex1_turn", "why", "basics"} and "branch my/work" in work.held["why"]
    assert not work.doubts["ex2_scale"].is_rival


@pytest.mark.parametrize(("title", "is_read"), [("Basics", True), ("Last week", False)])
def test_the_sheet_is_known_by_its_title_and_ids(beside_half, title, is_read):
    work = beside_half({"risposte.txt": f"# {title}\n{ANSWERS}"})
    assert (ANSWERS in work.answers.get("basics", ""), "basics" in work.held) == (is_read, not is_read)


@pytest.mark.parametrize(("answer", "encoding", "notes"), [("长度不变", "gbk", 1), ("même côté", "cp1252", 0)])
def test_a_sheet_whose_letters_were_misread_has_a_note(beside_half, answer, encoding, notes):
    work = beside_half({SHEET: f"kept: {answer}\n".encode(encoding)})
    assert ["is not UTF-8" in note for note in work.notes] == [True] * notes


@pytest.mark.parametrize("text", ["turns: 1\nangle: 2\nspeed: 3\n", f"# Week 3\n# Type each answer here.\n{ANSWERS}"])
def test_another_quizs_sheet_is_not_read_as_this_one(beside_half, text):
    work = beside_half({SHEET: None, "quiz3.answers.yaml": text})
    assert ("basics" in work.answers, "basics" in work.held) == (False, True)


@pytest.mark.parametrize(("body", "is_rival"), [("return x + x", True), ("return 2 * x", False)])
def test_another_version_in_the_text_box_is_in_doubt(beside_half, body, is_rival):
    work = beside_half({"onlinetext.html": f"<p>Use this:</p><p>def scale(x):<br>{'&nbsp; ' * 2}{body}</p>"})
    assert work.doubts["ex2_scale"].is_rival == is_rival
