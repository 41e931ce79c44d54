"""What the hidden checks share: comparing one call with the reference's, and the inputs that recur."""

from copy import deepcopy
from inspect import signature

import numpy as np
import pytest

from grader import draw, expect

SIZES = (2, 4, 6, 16, 64)
FREQUENCY_RTOL = 1e-12
# For where a position of 100,000 or a score in the thousands magnifies an error that an earlier exercise allows.
MAGNIFIED = 1e-5


def each_d(*sizes):
    return pytest.mark.parametrize("d", sizes, ids=lambda d: f"d={d}")


def agree(student, reference, function, *args, picture=None, atol=1e-7, **options):
    """The student gets copies, so that changing an argument costs only the check that is about that."""
    want = getattr(reference, function)(*args, **options)
    got = getattr(student, function)(*(arg.copy() if hasattr(arg, "copy") else arg for arg in args), **options)
    if picture:
        picture(got, want)
    expect(got, want, atol=atol)
    return got, want


def agree_in_frequencies(student, reference, function, *args, judged=slice(None), **options):
    """A position multiplies a frequency's error, so a slip that 1e-7 would allow costs points in a later exercise."""
    got, want = agree(student, reference, function, *args, **options)
    error = np.abs(np.asarray(got, dtype=float) / want - 1)[judged].max(initial=0)
    assert error <= FREQUENCY_RTOL, (
        f"{function} is off by a relative {error:.1e}, and frequencies must be right to a relative 1e-12: a position "
        "of 100,000 magnifies their error. Look for float32, or for rounding."
    )


def agree_untouched(student, reference, function, *args):
    """The answer must be right too, or doing nothing would pass."""
    right = getattr(reference, function)
    handed = deepcopy(args)
    want = right(*args)
    got = getattr(student, function)(*handed)
    for name, before, after in zip(signature(right).parameters, args, handed, strict=False):
        assert np.array_equal(before, after), f"{function} changed its argument {name}."
    expect(got, want)


def ladder(d, base=10000.0):
    """The standard frequencies."""
    return base ** (-np.arange(0, d, 2) / d)


def any_freq(rng, d):
    """Frequencies in no order, none so slow that a mistake in its pair could hide."""
    return rng.uniform(0.1, 1.0, size=d // 2)


def whole_numbers(rng, *shape):
    return rng.integers(1, 6, size=shape) * rng.choice([-1, 1], size=shape)


def far(rng):
    """A position near 100,000 that float32 cannot hold."""
    return float(rng.uniform(99_000, 100_000))


def worked_vectors():
    """The lesson's q and k."""
    return np.random.RandomState(5).randn(2, 4)


def loud(rng, levels, d):
    """Queries and keys whose scaled scores against key n are all within a few units of levels[n].

    The bulk sits in the slowest pair, which barely turns, so the weights are not just zeros and ones.
    """
    Q, K = rng.normal(size=(2, len(levels), d))
    Q[:, -2:] = [100.0, 0.0]
    K[:, -2] = np.array(levels) * np.sqrt(d) / 100.0
    K[:, -1] = 0.0
    return Q, K


def arrows(vec):
    def picture(got, want):
        try:
            yours = np.reshape(got, (-1, 2))
        except (TypeError, ValueError):
            return  # `expect` says what is wrong with it
        draw.arrows("Each pair, before and after turning", vec.reshape(-1, 2), yours, want.reshape(-1, 2))

    return picture


def grid(title, x_label="key position n", y_label="query position m"):
    return lambda got, want: draw.grid(title, got, want, x_label=x_label, y_label=y_label)


def ladder_picture(got, want):
    draw.curves("The frequency ladder", got, want, x_label="pair", y_label="radians per position", log=True)


def member(index, picture):
    """Draw one member of a result, if the student's has it."""

    def draw_member(got, want):
        try:
            yours = got[index]
        except (TypeError, LookupError):
            return  # `expect` says what is wrong with it
        picture(yours, want[index])

    return draw_member
