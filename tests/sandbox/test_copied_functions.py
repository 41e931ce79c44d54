"""A copy is stood in for only where it would behave as the original does."""

import pytest

from grader.sandbox.source_names import defined_in_both

FIRST = """
import math
SCALE = 1
def add(xs): return math.fsum(xs) * SCALE
def mean(xs): return add(xs) / len(xs)
"""


@pytest.mark.parametrize(
    ("second", "is_copy"),
    [
        (FIRST.replace("import math", "import os, math") + "xs = [1]\nprint(mean(xs))\ndef more(): pass", True),
        (FIRST + FIRST, True),
        (FIRST.replace("fsum", "prod"), False),
        (FIRST.replace("SCALE = 1", "SCALE = 2"), False),
        (FIRST.replace("import math", ""), False),
        (FIRST + "from statistics import mode as mean", False),
        (FIRST + "from numpy import *", False),
        (FIRST + "return 5", False),
    ],
)
def test_all_that_it_uses_must_be_copied_too(second, is_copy):
    assert ("mean" in defined_in_both(second, FIRST)) == is_copy
