"""What the public checks share. Each goes one idea at a time, and a step that fails says which idea it was about."""

from copy import deepcopy

import numpy as np

from grader import expect

QUARTER = np.pi / 2
FLOATS = "Integer input must give fractions too. A copy of an integer array, or zeros_like of one, holds only integers."
PRECISION = "Keep every digit: no rounding, no float32, and no small number added for safety."
GIVEN = "Use the frequencies that are given, which need not be the standard ones."
BASE = "Use the base that is given, and pass it on to every helper."


def call(function, *args, **options):
    """Lists become arrays, and none of those may be changed."""
    args = [np.array(arg) if isinstance(arg, list) else arg for arg in args]
    before = deepcopy(args)
    result = function(*args, **options)
    assert all(map(np.array_equal, args, before)), (
        "An argument was changed. Build the result in a new array: slices, reshape and np.asarray share memory with "
        "the original, and *= and /= work in place."
    )
    return result


def check(got, want, rule, *, atol=1e-7, rtol=0, what="", dtype=False, slips=()):
    """Say `rule` unless `got` is `want`. Each of `slips` is a wrong value, and what to say instead for that one."""
    try:
        expect(got, want, what, atol=atol, rtol=rtol, dtype=dtype)
    except AssertionError as mismatch:
        known = [*slips] if dtype else [*slips, (want, PRECISION)]
        said = next((advice for wrong, advice in known if _is_nearly(got, wrong)), rule)
        raise AssertionError(f"{mismatch}\n{said}" if got is not None else str(mismatch)) from None


def check_new_array(function, *args):
    """For a function that later exercises build on."""
    first, second = (function(*args) for _ in range(2))
    is_new = not any(np.shares_memory(first, other) for other in (second, *args))
    assert isinstance(first, np.ndarray) and first.dtype == float and first.flags.writeable and is_new, (
        "Later exercises build on this, so return a new float64 array each time: not a list, a cached array or the "
        "argument itself. It costs no points, but your later code may go wrong on it."
    )


def parts(result, names, shapes):
    """The members of a result as arrays, once each has its shape."""
    form = f"Return ({', '.join(names)})"
    assert isinstance(result, tuple | list) and len(result) == len(names), f"{form}."
    for name, part, shape in zip(names, result, shapes, strict=True):
        assert np.shape(part) == shape, f"{form}. Here {name} has shape {np.shape(part)}; expected {shape}."
    return [np.asarray(part) for part in result]


def _is_nearly(got, wrong):
    try:
        expect(got, wrong, atol=1e-6, rtol=1e-4)
    except AssertionError:
        return False
    return True
