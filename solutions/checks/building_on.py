"""What a later exercise may count on in a function that it imports, beyond the right values.

These checks carry no points. But a file that fails one has not passed, so follow-through grades the later exercises
with the reference in its place, and they lose nothing by it.
"""

import numpy as np
import pytest

from grader import expect

for_later = pytest.mark.weight(0)
COST = "This costs no points, but it can break the later exercises that build on it."


def strided(array):
    """The same numbers, as every other entry of a longer array."""
    return np.repeat(array, 2)[::2]


def can_be_built_on(student, reference, function, *calls):
    for args in calls:
        want = getattr(reference, function)(*args)
        got = getattr(student, function)(*args)
        expect(got, want)
        if isinstance(want, np.ndarray):
            _is_own_array(function, got, args)
        assert np.allclose(got, want, rtol=1e-11, atol=1e-11), (
            f"{function} loses its last digits, to rounding or to float32. Keep them all. {COST}"
        )
        if isinstance(want, np.ndarray):
            again = getattr(student, function)(*args)
            assert not np.shares_memory(got, again), (
                f"{function} returns the same array twice, as a cache does, so a change to one result shows in the "
                f"next. Return a new array, or a copy. {COST}"
            )


def _is_own_array(function, got, args):
    assert type(got) is np.ndarray, (
        f"{function} returns a {type(got).__name__}, on which * and / do not work as on an array. "
        f"Return np.array(...) of it. {COST}"
    )
    assert not any(np.shares_memory(got, arg) for arg in args), (
        f"{function} returns its own argument, so a change to the result changes that too. Return a new array. {COST}"
    )
    assert got.dtype == np.float64, f"{function} returns an array of {got.dtype}. Return float64. {COST}"
    assert got.flags.writeable, f"{function} returns a read-only array. Return a new one, or a copy. {COST}"
