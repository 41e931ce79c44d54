"""An import that worked on the student's machine finds the same file here, or puts lost points in doubt."""

import pytest

from tests.intake.support import SCALE, TURN, notebook

UTIL = "k = 2\n"


@pytest.mark.parametrize(
    ("path", "typed", "read"),
    [
        ("Ex1_Turn.py", "from Ex1_Turn import turn", "from ex1_turn import turn"),
        ("Ex1_Turn.py", "import os, Ex1_Turn", "import os; import ex1_turn as Ex1_Turn"),
        ("src/ex1_turn.py", "from src.ex1_turn import *", "from ex1_turn import *"),
        ("src/ex1_turn.py", "from src import (\n  ex1_turn as t)", "import ex1_turn as t\n"),
        ("ex1_turn.py", "from exercises.ex1_turn import turn", "from exercises.ex1_turn import turn"),
    ],
)
def test_an_exercise_is_imported_by_its_right_name(hand_in, path, typed, read):
    work = hand_in({path: TURN, "ex2_scale.py": f"{typed}\n{SCALE}"})
    assert (work.code, work.doubts) == ({"ex1_turn": TURN, "ex2_scale": f"{read}\n{SCALE}"}, {})


@pytest.mark.parametrize(("path", "module"), [("lib/util.py", "util"), ("lib/util/__init__.py", "util.__init__")])
def test_a_helper_is_found_in_any_folder(hand_in, path, module):
    assert hand_in({"ex1_turn.py": f"from util import k\n{TURN}", path: UTIL}).code[module] == UTIL


def test_a_helper_is_found_in_any_case(hand_in):
    code = hand_in({"ex1_turn.py": f"import util\n{TURN}", "Util.py": UTIL}).code
    assert code == {"ex1_turn": f"import Util as util\n{TURN}", "Util": UTIL}


@pytest.mark.parametrize("line", ["%run my_util.ipynb", '%run -i "./My util.ipynb"'])
def test_a_notebook_may_run_another(hand_in, line):
    code = hand_in({"ex1_turn.ipynb": notebook(line, TURN), "My util.ipynb": notebook(UTIL)}).code
    assert UTIL in code[code["ex1_turn"].split("from ")[1].split()[0]]


@pytest.mark.parametrize(
    ("typed", "files"),
    [
        ("import util", {"a/util.py": UTIL, "b/util.py": "k = 3\n"}),
        ("from elsewhere.ex2_scale import scale", {"ex2_scale.py": SCALE}),
        ("import src.ex2_scale", {"src/ex2_scale.py": SCALE}),
    ],
)
def test_an_import_that_cannot_be_followed_is_in_doubt(hand_in, typed, files):
    assert list(hand_in({"ex1_turn.py": f"{typed}\n{TURN}"} | files).doubts) == ["ex1_turn"]
