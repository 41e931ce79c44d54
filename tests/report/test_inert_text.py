import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.report.spreadsheet import cell
from grader.report.terminal.console import inert


@given(st.lists(st.sampled_from([*":#[ \t\n\r\x1b\x85\xa0\u2028a", "::", "##", "vso", "error"])).map("".join))
def test_no_line_is_a_workflow_command(text):
    safe = inert(text)
    assert not any(line.lstrip().startswith("::") for line in safe.splitlines())
    assert not re.search(r"##(vso)?\[|[\x1b\r]", safe)
    assert inert(safe) == safe


def test_ordinary_text_is_left_alone():
    text = "x[::2] and test.py::test_a\n## Answer [1]\n\tθ = −1"
    assert inert(text) == text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\n=1", '"=1', "＝1"])
def test_a_formula_is_quoted(text):
    assert cell(text).startswith("'")
    assert cell(text).replace("'", "") == text


@pytest.mark.parametrize("text", ["", "Ada Quill", "O'Neil-Day", "ada@example.org", "李", "Good; - but why?"])
def test_other_cells_are_unchanged(text):
    assert cell(text) == text


@given(st.text('=+-@;,"\t\ra', max_size=8), st.sampled_from(",;\t"))
def test_no_separator_uncovers_a_formula(text, separator):
    saved = io.StringIO()
    csv.writer(saved).writerow(["ada", cell(text)])
    (fields,) = csv.reader(io.StringIO(saved.getvalue()), delimiter=separator)
    assert not any(field.startswith(tuple("=+-@")) for field in fields)
