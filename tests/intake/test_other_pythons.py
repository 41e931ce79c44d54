"""What depends on the version of Python or NumPy is told from a mistake."""

import sys

import numpy as np
import pytest

from grader.files.syntax import parsed
from grader.intake.newer_syntax import is_newer_syntax
from grader.intake.notebooks import read_notebook
from grader.intake.other_pythons import failure_doubt, version_doubt
from tests.intake.support import notebook

NEWER = [
    *['f"{d["a"]}"', 'f"{"\\n".join(a)}"', 'f"{a +\n b}"', 'f"{a # why\n}"', "f'{f'{a}'}'", 'f"{a:{w["x"]}}"'],
    *['f"{a!r:>{w}} {d["k"]=}"', 'f"\\N{DEGREE SIGN}{{{d["a"]}}}"', 'rf"\\{d["a"]}"', 't"{a}"'],
    *["type X = int", "type X[T] = list[T]", "def f[T, *Ts](x: T) -> T: ...", "class A[T: (int, str) = int]: ..."],
    *["try: a\nexcept* A: b", "try: a\nexcept A, B: b", "grid[*place]", "lazy import json", "[*a for a in b]"],
]
MISTAKEN = [
    *['f"{d["a"]"', 'f"{}"', 'f"{a b}"', 'f"a}"', 'f"{a!z}"', 'print "a"', "def f(x)\n  pass", "def f():\npass"],
    *["if a = 1: b", 'x = "C:\\Users"', "x = (1", "x = “a”", "x = 'a", "def f[x]: ..."],
    *['def f(a=1, b): return f"{d["a"]}"', "type X[:T] = int", "x = " + "1 + " * 5000 + "1 1", 'f"{' * 5000],
    *["try: a\nexcept A, e: b"] * (sys.version_info < (3, 14)),  # as Python 2 named an error
]


@pytest.mark.parametrize("code", NEWER)
def test_newer_syntax(code):
    assert is_newer_syntax(code)
    for text in (code, read_notebook(notebook(code)).module):
        assert ("too new" in version_doubt("a.py", text)) == (parsed(code) is None)


@pytest.mark.parametrize("code", MISTAKEN, ids=lambda code: code[:30])
def test_a_syntax_error_is_one_in_every_version(code):
    assert not is_newer_syntax(code)


@pytest.mark.parametrize(
    ("code", "name", "is_here"),
    [
        ("from itertools import batched\nbatched(a, 2)", "itertools.batched", sys.version_info >= (3, 12)),
        ("from math import *\nfma(1, 2, 3)", "math.fma", sys.version_info >= (3, 13)),
        ("import heapq as h\nh.heapify_max(a)", "heapq.heapify_max", sys.version_info >= (3, 14)),
        ("import numpy as np\nnp.NaN", "numpy.NaN", hasattr(np, "NaN")),
        ("import numpy as np\nnp.trapz(a)", "numpy.trapz", "trapz" in dir(np)),
        ("import numpy\nnumpy.linalg.vecdot(a, a)", "numpy.linalg.vecdot", hasattr(np.linalg, "vecdot")),
        ("class Node:\n    def add(self, other: Node): ...", "Node in an annotation", sys.version_info >= (3, 14)),
    ],
)
def test_a_name_that_only_other_versions_have(code, name, is_here):
    doubt = version_doubt("a.py", code)
    assert doubt == "" if is_here else name in doubt


@pytest.mark.parametrize(
    "code",
    [
        "import itertools\nitertools.bached(a, 2)",
        "import numpy as np\nnp.trapezium(a)",
        "from itertools import batched",
        "from itertools import *\ndef batched(a): ...\nbatched(a)",
        "import compression\ncompression.pack(a)",
        "from __future__ import annotations\nclass Node:\n    def add(self, other: Node): ...",
        "class Node: ...\ndef add(one: Node, two: 'Tree') -> list[int]: ...",
    ],
)
def test_a_typo_or_an_unused_import_is_no_matter_of_version(code):
    assert version_doubt("a.py", code) == ""


@pytest.mark.parametrize(
    ("message", "is_doubted"),
    [
        ("No module named 'tomllib'", True),
        ("'int' object has no attribute 'is_integer'", True),
        ("'numpy.ndarray' object has no attribute 'ptp'", True),
        ("No module named 'pandas'", False),
        ("'Diary' object has no attribute 'add_note'", False),
        ("'Path' object has no attribute 'move'", False),
    ],
)
def test_an_error_that_another_version_would_not_raise(message, is_doubted):
    assert bool(failure_doubt(message)) == is_doubted


@pytest.mark.parametrize(
    ("code", "is_doubted"),
    [
        ("table.applymap(str)", True),
        ("table.a.fillna(method='ffill')", True),
        ("table.groupby('a').fillna(0)", True),
        ("pd.to_datetime(['2020'], infer_datetime_format=True)", True),
        ("pd.date_range('2020', periods=2, freq='2M')", True),
        ("pd.date_range('2020', periods=2, freq='Monthly')", False),
        ("table.aplymap(str)", False),
        ("table.fillna(metod='ffill')", False),
    ],
)
def test_a_call_that_pandas_3_removed(code, is_doubted):
    pd = pytest.importorskip("pandas", "3")
    with pytest.raises((AttributeError, TypeError, ValueError)) as raised:
        eval(code, {"pd": pd, "table": pd.DataFrame({"a": [1, None]})})
    assert bool(failure_doubt(str(raised.value))) == is_doubted
