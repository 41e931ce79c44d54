"""What the known mistakes share: tests of a result that replay could not match exactly, and small slips."""

import numpy as np

from grader import expect, mistake


def matches(result, want, tolerance, dtype=False):
    try:
        expect(result, want, rtol=tolerance, atol=tolerance, dtype=dtype)
    except AssertionError:
        return False
    return True


def symptom(function, shows, name=""):
    """A mistake that is known by what all the wrong results have in common, even if that is only their inputs."""

    def wrong_and_shows(reference, result, *args, **options):
        right = getattr(reference, function)(*args, **options)
        # Right values, with only an argument changed, are no sign of rounding or of anything else.
        return not matches(result, right, 1e-13, dtype=True) and shows(reference, result, *args, **options)

    return mistake(function, name=name, shows=wrong_and_shows)


def mistake_except_where(function, excused):
    """A mistake that is still recognised beside a second one, which shows only on the `excused` inputs.

    List the symptoms of that second one first, or it would be taken for this one when it is alone.
    """

    def declare(body):
        def shows(reference, result, *args, **options):
            return excused(reference, *args, **options) or matches(result, body(reference, *args, **options), 1e-7)

        return symptom(function, shows)(body)

    return declare


def only_wrong_in(function, index):
    """Of the members of a result, all but this one are right."""

    def shows(reference, result, *args, **options):
        members = zip(result, getattr(reference, function)(*args, **options), strict=True)
        return all(matches(got, want, 1e-7) for place, (got, want) in enumerate(members) if place != index)

    return shows


def numbers(result, shape=None):
    """`result` as an array of real numbers, of that shape if one is given, or else None."""
    try:
        array = np.asarray(result)
    except (TypeError, ValueError):
        return None
    return array if array.dtype.kind in "iuf" and shape in (None, array.shape) else None


def within(result, want, error):
    got = numbers(result, np.shape(want))
    return got is not None and bool(np.all(np.abs(got - want) <= error))


def is_rounded(result, want):
    return any(within(result, np.round(want, decimals), 1e-12) for decimals in range(1, 7))


def is_single_precision(result, want, positions, *vectors):
    """No further off than float32 would leave it: some 1e-7 of the angle, times the lengths of the vectors."""
    size = np.prod([np.linalg.norm(vector, axis=-1).max() for vector in vectors])
    return within(result, want, 4e-7 * (1 + np.max(np.abs(positions))) * size)


def overflowed(result):
    if isinstance(result, tuple | list):
        return any(overflowed(part) for part in result)
    array = numbers(result)
    return isinstance(result, ArithmeticError) or (array is not None and not np.isfinite(array).all())


def has_integers(*arrays):
    return any(array.dtype.kind == "i" for array in arrays)


def single(values):
    return np.asarray(values, dtype=np.float32)


def in_place(target, result):
    """Write a result over a float argument. `np.asarray(x, dtype=float)` copies only the others."""
    if target.dtype == float:
        target[...] = result
    return result


def to_halves(x):
    return np.concatenate([x[..., 0::2], x[..., 1::2]], axis=-1)


def to_neighbours(x):
    return np.stack(np.split(x, 2, axis=-1), axis=-1).reshape(x.shape)


def softmax(scores, axis=-1):
    weights = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)
