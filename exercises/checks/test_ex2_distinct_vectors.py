import numpy as np
from advice import FLOATS, PRECISION, QUARTER, call, check, check_new_array

HALF = np.sqrt(0.5)


def test_rows(student):
    """rotate_at gives a row for each position"""
    vec, freq = [1.0, 2.0, 3.0, 4.0], [QUARTER, 2 * QUARTER]
    rows = np.array([vec, [-2, 1, -3, -4], [-1, -2, 3, 4], [2, -1, -3, -4]])
    rule = (
        "Row j is the original vec, with pair (2i, 2i + 1) turned counter-clockwise by positions[j] * freq[i]. "
        "These frequencies make a quarter and a half turn for each position."
    )
    check(call(student.rotate_at, vec, [0, 1, 2], freq), rows[:3], rule)
    rule = "Row j is at positions[j], not at j. Positions keep their order, and may repeat or be negative."
    check(call(student.rotate_at, vec, [2, -1, 2], freq), rows[[2, 3, 2]], rule)
    check(call(student.rotate_at, vec, [1], freq), rows[1:2], "One position still gives a table, of one row.")
    check(
        call(student.rotate_at, [1.0, 0.0], [0.5], [2 * QUARTER]), np.array([[0, 1]]), "A position may be fractional."
    )
    check(call(student.rotate_at, [1.0, 0.0], [100_001], [QUARTER / 2]), np.full((1, 2), HALF), PRECISION)
    check(call(student.rotate_at, [1, 0], [1], [QUARTER / 2]), np.full((1, 2), HALF), FLOATS)
    check_new_array(student.rotate_at, np.ones(2), np.arange(2), np.ones(1))


def test_differ(student):
    """vectors_differ is true unless the two rotated vectors are np.allclose"""
    vec, freq = np.array([1.0, 2.0, 3.0, 4.0]), [QUARTER, QUARTER / 2]
    for given, pos_a, pos_b, differ, rule in [
        (vec, 3, 20, True, "True means that they differ. Compare the rotated vectors entry by entry, not by length."),
        (vec, 7, 7, False, "At equal positions they are the same. Turn the original vec each time."),
        (0 * vec, 3, 20, False, "A zero vector is the same everywhere. Compare the vectors, not the positions."),
        (vec, 3, 11, False, "Here both pairs make whole turns, up to rounding error. np.allclose allows for that."),
        (vec, 3, 7, True, "Here one pair comes back and the other does not. One entry that differs is enough."),
        (vec, 2.25, 2.251, True, "These differ slightly. Keep np.allclose's own tolerances, and fractional positions."),
        (1e-7 * vec, 0, 2, True, "These are tiny, but point different ways. Keep np.allclose's own tolerances."),
        (1e4 * vec, 0, 1e-7, False, "np.allclose allows more for large entries. Keep its own tolerances."),
    ]:
        check(call(student.vectors_differ, given, pos_a, pos_b, freq), differ, rule)
