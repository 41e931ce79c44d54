import re
from collections import namedtuple

import numpy as np
import pytest

from grader import expect

GRID = np.arange(6.0).reshape(2, 3)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (GRID.tolist(), GRID),
        (tuple(GRID), GRID),
        (GRID.astype(object), GRID),
        (GRID + 1e-9, GRID),
        (np.array(2.0), 2.0),
        (np.float32(0.5), 0.5),
        (2, 2.0),
        (2.0, 2),
        (np.True_, True),
        (1, True),
        ([np.nan, np.inf], np.array([np.nan, np.inf])),
        ([], np.zeros((0, 4))),
        ([GRID, GRID[0]], (GRID, GRID[0])),
        ({np.int64(2): (np.array(1.0),)}, {2: [1.0]}),
        (["a", None], ("a", None)),
        (10**40, 10**40),
    ],
)
def test_equivalent_forms_match(got, want):
    assert expect(got, want) is None


@pytest.mark.parametrize(
    ("got", "want", "message"),
    [
        (None, GRID, "is None; expected an array of shape (2, 3)."),
        ("6", 6.0, "is the text '6'; expected the number 6.0"),
        (0.0, np.zeros(3), "is the number 0.0; expected an array of shape (3,)"),
        (np.zeros(1), 0.0, "is an array of shape (1,); expected the number 0.0"),
        (np.zeros((1, 3)), np.zeros((2, 3)), "has shape (1, 3); expected (2, 3)"),
        ([[1], [1, 2]], GRID, "not a regular array"),
        (GRID * [1, 1, 2], GRID, "wrong in 2 of 6 entries. The worst, [1, 2], is 10.0; expected 5.0 (off by 5)"),
        (1.000001, 1.0, "is 1.000001; expected 1.0"),
        ([1.0, np.nan], [1.0, 2.0], "The worst, [1], is nan"),
        (5.0, np.inf, "expected inf"),
        (10**9 + 1, 10**9, "is 1000000001"),
        (1e9 + 1, 10**9, "off by 1"),
        ([10**40 + 1], [10**40], "part [0]"),
        (np.uint8([0]), np.float32([256]), "off by 2.6e+02"),
        (True, 1.0, "is the truth value True"),
        (0.5, True, "is 0.5; expected True"),
        (1j, 0.0, "expected 0.0"),
        ((GRID,), (GRID, GRID), "has 1 parts; expected 2"),
        ((GRID, GRID.T), (GRID, GRID), "part [1], which has shape (3, 2)"),
        ({2: [1.0]}, {-2: [1.0]}, "has the keys [2]; expected [-2]"),
        ({2: [1.0]}, {2: [3.0]}, "under the key 2"),
        (np.array(["a", "a"]), "a", "is an array of shape (2,)"),
        (0, None, "expected None"),
    ],
)
def test_a_difference_is_named(got, want, message):
    with pytest.raises(AssertionError, match=re.escape(message)):
        expect(got, want)


def test_dtype_is_judged_only_when_asked():
    expect(GRID, GRID.astype("f4"))
    with pytest.raises(AssertionError, match="The table has dtype float64; expected float32"):
        expect(GRID, GRID.astype("f4"), "The table", dtype=True)


@pytest.mark.parametrize(
    ("got", "want", "words"),
    [
        ("a" * 90 + "b", "a" * 90 + "c", "From [90] on it is 'b'; expected 'c'."),
        ({*range(9), 20}, {*range(10)}, "It lacks {9}. It should not have {20}."),
        (dict.fromkeys(range(9)), dict.fromkeys(range(10)), "It lacks {9}."),
        ((10**9 + 1, 0.5), (10**9, 0.5), "is 1000000001; expected 1000000000."),
    ],
)
def test_a_small_difference_in_a_large_value_is_shown(got, want, words):
    with pytest.raises(AssertionError) as raised:
        expect(got, want)
    assert words in str(raised.value)


def test_a_list_and_a_named_tuple_are_described_as_such():
    point = namedtuple("Point", "x y")
    for got, want, said in [
        (None, [1, 2], "is None; expected a list of 2."),
        ([1], [1, 2], "is a list of 1, [1]; expected 2 entries, [1, 2]."),
        ((1, 3), point(1, 2), "is wrong in part `y`, which is 3; expected 2"),
    ]:
        with pytest.raises(AssertionError) as caught:
            expect(got, want)
        assert said in str(caught.value)
