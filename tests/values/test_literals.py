import datetime
from collections import Counter, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.values.literals import Literals, NoLiteralError
from grader.values.table import identical

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | st.dates()
VALUES = st.recursive(
    SCALARS
    | arrays.arrays(
        st.sampled_from(["f8", "f4", "i8", "i1", "?"]),
        arrays.array_shapes(max_side=3, min_side=0),
        elements={"allow_nan": False},
    ),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def again(value):
    literals, namespace = Literals(), {}
    text = literals.of(value)
    exec("\n".join(literals.imports), namespace)
    return eval(text, namespace)


@given(VALUES)
def test_a_literal_makes_the_same_value(value):
    assert identical(again(value), value)


@pytest.mark.parametrize(
    "value",
    [
        set(),
        {1},
        frozenset("a"),
        deque([1], 3),
        Counter("aab"),
        Decimal("1.10"),
        Fraction(1, 3),
        range(2),
        1j,
        np.float32(0.5),
        datetime.timedelta(2),
    ],
    ids=repr,
)
def test_other_kinds(value):
    assert (again(value), type(again(value))) == (value, type(value))


def test_tables_and_tensors():
    pd, torch = pytest.importorskip("pandas"), pytest.importorskip("torch")
    table = pd.DataFrame(
        {"day": pd.to_datetime(["2030-01-01", None]), "n": pd.array([1, None], dtype="Int64"), "x": [0.5, np.nan]}
    )
    for one in (table, table.set_index("x")):
        pd.testing.assert_frame_equal(again(one), one)
    pd.testing.assert_series_equal(again(table["x"]), table["x"])
    torch.testing.assert_close(again(tensor := torch.tensor([[0.1, 2.7]])), tensor, rtol=0, atol=0)


def test_an_object_has_none():
    with pytest.raises(NoLiteralError):
        Literals().of([object()])
