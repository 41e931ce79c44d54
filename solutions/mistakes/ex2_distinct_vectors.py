import numpy as np
from symptoms import is_single_precision, single, symptom

from grader import mistake


@mistake("rotate_at")
def index_as_position(reference, vec, positions, freq):
    """{function} turns row j to position j. It must go to positions[j], which need not be 0, 1, 2 and so on."""
    return reference.rotate_at(vec, np.arange(len(positions)), freq)


@mistake("rotate_at")
def truncated_positions(reference, vec, positions, freq):
    """{function} cuts positions to whole numbers. A position may be fractional."""
    return reference.rotate_at(vec, positions.astype(int), freq)


@mistake("rotate_at")
def rotations_accumulate(reference, vec, positions, freq):
    """{function} turns each row on from the one before, so the positions add up. Every row starts from the
    unturned vector."""
    return reference.rotate_at(vec, np.cumsum(positions), freq)


@mistake("rotate_at")
def one_row_shared(reference, vec, positions, freq):
    """{function} gives the last position's vector in every row. Are the rows all one array, written over and over?"""
    return reference.rotate_at(vec, np.full(len(positions), positions[-1]), freq)


def _is_single(reference, result, vec, positions, freq):
    return is_single_precision(result, reference.rotate_at(vec, positions, freq), positions, vec)


@symptom("rotate_at", _is_single)
def float32_angles(reference, vec, positions, freq):
    """{function} is only as precise as float32. Keep positions, angles and results in float64."""
    return reference.rotate_at(vec, single(positions).astype(float), freq)


def _both(reference, vec, pos_a, pos_b, freq):
    return reference.rotate_at(vec, np.array([pos_a, pos_b]), freq)


@mistake("vectors_differ")
def exact_equality(reference, vec, pos_a, pos_b, freq):
    """{function} compares exactly, so rounding error makes a whole turn look like a change. Use np.allclose."""
    return not np.array_equal(*_both(reference, vec, pos_a, pos_b, freq))


@mistake("vectors_differ")
def compares_positions(reference, vec, pos_a, pos_b, freq):
    """{function} compares the positions, not the vectors. A zero vector, or a whole turn, is the same at both."""
    return pos_a != pos_b


@mistake("vectors_differ")
def misses_whole_turns(reference, vec, pos_a, pos_b, freq):
    """{function} takes any non-zero vector to differ at different positions. After a whole turn it is back where it
    began: compare the rotated vectors themselves."""
    return pos_a != pos_b and vec.any()


@mistake("vectors_differ")
def answer_inverted(reference, vec, pos_a, pos_b, freq):
    """{function} answers whether the vectors are the same. It is asked whether they differ."""
    return not reference.vectors_differ(vec, pos_a, pos_b, freq)


@mistake("vectors_differ")
def every_entry_must_differ(reference, vec, pos_a, pos_b, freq):
    """{function} wants every entry to differ. One is enough."""
    return not np.isclose(*_both(reference, vec, pos_a, pos_b, freq)).any()


@mistake("vectors_differ")
def compares_angles(reference, vec, pos_a, pos_b, freq):
    """{function} compares the angles and ignores the vector. A pair of zeros is the same at every angle."""
    return reference.vectors_differ(np.ones(len(vec)), pos_a, pos_b, freq)


@mistake("vectors_differ")
def bitwise_not(reference, vec, pos_a, pos_b, freq):
    """{function} returns -1 or -2, which is what ~ makes of Python's False and True. Use `not`."""
    return ~int(not reference.vectors_differ(vec, pos_a, pos_b, freq))


@mistake("vectors_differ")
def never_differs(reference, vec, pos_a, pos_b, freq):
    """{function} never finds a difference. Turning keeps lengths, so compare the entries of two vectors, each
    rotated to its own position."""
    return False


def _misses_small_gap(reference, result, vec, pos_a, pos_b, freq):
    first, second = _both(reference, vec, pos_a, pos_b, freq)
    return isinstance(result, bool | np.bool_) and not result and np.abs(first - second).max() < 0.01


@symptom("vectors_differ", _misses_small_gap)
def tolerance_too_loose(reference, vec, pos_a, pos_b, freq):
    """{function} overlooks small but real differences. Use np.allclose with its default tolerances."""
    return not np.allclose(*_both(reference, vec, pos_a, pos_b, freq), atol=0.01)


def _sees_rounding(reference, result, vec, pos_a, pos_b, freq):
    return isinstance(result, bool | np.bool_) and bool(result) and pos_a != pos_b and vec.any()


@symptom("vectors_differ", _sees_rounding)
def tolerance_too_tight(reference, vec, pos_a, pos_b, freq):
    """{function} finds a difference between vectors that np.allclose counts as the same. Compare the rotated
    vectors with it, at its default tolerances."""
    return not np.allclose(*_both(reference, vec, pos_a, pos_b, freq), rtol=0, atol=1e-13)


@symptom("vectors_differ", lambda ref, got, *args: isinstance(got, bool | np.bool_) and not got)
def misses_differences(reference, vec, pos_a, pos_b, freq):
    """{function} calls some clearly different vectors the same. Rotate to both positions exactly as given, and count
    a gap of either sign in any entry."""
    first, second = _both(reference, vec, pos_a, pos_b, freq)
    return abs(pos_a - pos_b) > 3 and not np.allclose(first, second)
