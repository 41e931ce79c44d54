import ast
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.notebooks import read_notebook
from tests.intake.support import FLAT, TURN, notebook


def as_module(text):
    return read_notebook(text).module


@pytest.mark.parametrize(
    "cell",
    [
        "%load_ext autoreload\n!pip install numpy\nx = 1",
        "%%time\nx = 1",
        "%%writefile ex1_turn.py\nx = 1",
        "%time x = 1",
        "x = 1\nfiles = !ls\nnp.sin?\n?np.cos",
        "if True:\n    !echo it's (\nx = 1",
        "!pip install \\\n  numpy\nx = 1",
        "pip install numpy\nx = 1",
        "x = (7\n  % 3)",
        "x = int(7\n!= 3)",
        "x = 7 \\\n  % 3",
        "x = len('''\n% a\n!b''') - 6",
        "y = '(' # it's [\n!ls\nx = 1",
        "y = 'it\\'s'\n!ls\nx = 1",
        "x = 1\ndisplay(x)",
        "    x = 0\n    if not x:\n        x = 1",
        "  y = 0\nx = 1",
        ">>> def f():\n...     return 1\n...\n>>> x = f()\n>>> x\n1",
        "In [1]: def f():\n   ...:     return 1\n\nIn [2]: x = f()",
        "x = %time 2 - 1",
        "y, x = %time divmod(7, 2)",
        "d = {}\nd['a=b'] = %time 1\nx = d['a=b']",
        "def f():\n    y = %time 1\n    return y\nx = f()",
        "%time x = (\n  1)",
        "time x = 1",
        "x = 1\n%timeit x = 2",
        "x = 1  # is it?",
        "\n\n%%capture out\n%%time\nx = 1",
        "import otter\ngrader = otter.Notebook('hw.ipynb')\nx = 1\ngrader.check('q1')",
        "from google.colab import drive\ndrive.mount('/content/drive')\nx = 1",
        "x = 2 if 'google.colab' in str(get_ipython()) else 1",
    ],
)
def test_magics_go_and_python_stays(cell):
    names = {}
    exec(as_module(notebook("%%bash\nrm nothing", cell, "%%html\n<b>")), names)
    assert names["x"] == 1


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cells": [1]}', '{"x":' + "[" * 100_000], ids=len)
def test_a_broken_notebook_is_held(hand_in, text):
    submission = hand_in({name: FLAT[name] for name in FLAT if "ex1" not in name} | {"ex1_turn.ipynb": text})
    assert list(submission.held) == ["ex1_turn"]
    assert "ex1_turn.ipynb is not a notebook" in submission.held["ex1_turn"]


@pytest.mark.parametrize(
    "cell",
    [
        *("cd ..", "ls", "ls -la /content", "pwd", "mkdir out", "matplotlib inline", "pip list", "is this right?"),
        *("%%timeit\nx = 2", "%%script false\ndef f(): return 2", "%%python\nx = 2", "%%writefile notes.txt\nx = 2"),
    ],
)
def test_a_cell_that_changes_no_name_in_ipython_changes_none_here(cell):
    names = {}
    exec(as_module(notebook("x = 1\ndef f(): return 1", cell)), names)
    assert (names["x"], names["f"]()) == (1, 1)


def test_a_students_own_name_wins_over_a_magic():
    names = {}
    exec(as_module(notebook("time = 1", "time += 1", "ls = [time]", "ls .append(3)")), names)
    assert names["ls"] == [2, 3]


def test_the_only_copy_of_a_function_is_read_under_any_magic():
    assert "def f(): ..." in as_module(notebook("%%timeit\ndef f(): ..."))


def test_cells_keep_their_numbers_and_their_lines():
    cells = (
        "check this: later on",
        "%%time\n!ls\nawait f()",
        "# %% [cell 9]\nx = 1\nfrom __future__ import annotations",
    )
    assert as_module(notebook(*cells)).split("\n") == [
        *("# %% [cell 2]", 'raise SyntaxError("invalid syntax")'),
        *("# %% [cell 3]", "", "", "await f()"),
        *("# %% [cell 4]", "#", "x = 1", "from __future__ import annotations", ""),
    ]


def test_a_notebook_is_read_whatever_its_ending(hand_in):
    for name in ("ex1_turn.ipynb", "ex1_turn.py"):
        assert hand_in({name: notebook(TURN)}).code == {"ex1_turn": f"# %% [cell 2]\n{TURN}"}


@pytest.mark.parametrize("stray", ["    return 2", "break", "@d\ndef g(a, a): ...", "y = (\n1); yield"])
def test_a_statement_that_does_not_compile_costs_only_the_rest_of_its_cell(stray):
    code = as_module(notebook("x = 1", stray, "def f(): ...\nreturn 3"))
    compile(code, "", "exec")
    assert "x = 1" in code and "def f" in code and code.count("raise SyntaxError") == 2


PIECES = ["x = 1", "if x:", "\n", "\n", "  ", "\t", "%time ", "%%time", "%%bash", "!", "?", "(", ")", "'''", '"', "\\"]
PIECES += [">>> ", "In [1]: ", "#", "y = ", "def f():", "else:", "\f", "\r", "\0", "é", "ls", "@d", "display", "\u2028"]
PIECES += ["return"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=1, max_size=8))
def test_any_cells_make_a_module_that_compiles(cells):
    text = as_module(notebook(*cells))
    compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    assert text.startswith("# %% [cell 2]\n")
    assert re.findall(r"^# %% \[cell (\d+)\]$", text, re.M) == [str(at + 2) for at in range(len(cells))]
