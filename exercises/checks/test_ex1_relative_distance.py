import numpy as np
from advice import BASE, FLOATS, GIVEN, PRECISION, QUARTER, call, check, check_new_array

CLOCKWISE = "That is clockwise. Counter-clockwise, the minus sign goes with the sine in the first entry."
OVERWRITTEN = "Both new entries come from the old ones. Is the first overwritten before the second is worked out?"
HALF = np.sqrt(0.5)


def test_quarter_turn(student):
    """rotate_pair turns counter-clockwise"""
    rule = "An angle of 0 leaves a point where it is. Check where sine and cosine stand, and their signs."
    check(call(student.rotate_pair, [3.0, 4.0], 0.0), [3, 4], rule)
    rule = "A quarter turn is pi / 2 radians, and takes (a, b) to (-b, a)."
    check(
        call(student.rotate_pair, [3.0, 4.0], QUARTER),
        [-4, 3],
        rule,
        slips=[([4, -3], CLOCKWISE), ([-4, -4], OVERWRITTEN)],
    )
    check(call(student.rotate_pair, [-3.0, -4.0], -QUARTER), [-4, 3], "A point or an angle may be negative.")
    check(call(student.rotate_pair, [1000.0, 0.0], QUARTER / 2), [1000 * HALF] * 2, PRECISION)
    check(call(student.rotate_pair, [1, 0], QUARTER / 2), [HALF, HALF], FLOATS)
    check_new_array(student.rotate_pair, np.ones(2), 0)


def test_ladder(student):
    """rope_freqs gives the ladder"""
    ladder = np.array([1, 0.1, 0.01, 0.001])
    slips = [
        (ladder**0.5, "These fall half as fast as they should. The exponent is -2i / d, not -i / d."),
        (ladder**2, "These fall twice as fast as they should. i counts pairs, not columns."),
        (1 / ladder, "These rise. The exponent is negative."),
        (ladder / 10, "These start one step down. i counts from 0."),
    ]
    rule = "There are d / 2 frequencies, base ** (-2i / d) for i from 0. Check the brackets, and use / and not //."
    check(student.rope_freqs(8, 10000.0), ladder, rule, slips=slips)
    check(student.rope_freqs(8), ladder, "The default base is 10000.")
    check(student.rope_freqs(4, base=100), [1, 0.1], BASE)
    check(student.rope_freqs(6, 27.0), [1, 1 / 3, 1 / 9], PRECISION, atol=0, rtol=1e-12)
    rule = "Count the pairs in whole numbers. A range in fractional steps can run one step over."
    check(len(student.rope_freqs(196)), 98, rule, what="The number of frequencies")
    check_new_array(student.rope_freqs, 4)


def test_neighbours(student):
    """rope_apply turns each pair of neighbours by its own angle"""
    vec, freq = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [QUARTER, 2 * QUARTER, 3 * QUARTER]
    rule = "At position 0 nothing turns, and every entry stays in its own column."
    check(call(student.rope_apply, vec, 0, freq), vec, rule)
    rule = (
        "Pair i is columns 2i and 2i + 1, and turns by pos * freq[i]. These frequencies make a quarter, a half and "
        "three quarters of a turn for each position."
    )
    slips = [
        ([2, -1, -3, -4, -6, 5], CLOCKWISE),
        ([-2, -2, -3, -4, 6, -6], OVERWRITTEN),
        ([-4, -2, 6, 1, -5, -3], "That pairs column i with i + d/2. Here a pair is two neighbours, 2i and 2i + 1."),
        ([-2, 1, -4, 3, -6, 5], "That turns the whole vector by one angle. Each pair has a frequency of its own."),
    ]
    check(call(student.rope_apply, vec, 1, freq), [-2, 1, -3, -4, 6, -5], rule, slips=slips)
    check(call(student.rope_apply, vec, 2, freq), [-1, -2, 3, 4, -5, -6], rule)
    check(call(student.rope_apply, vec, -1, freq), [2, -1, -3, -4, -6, 5], "A negative position turns the other way.")
    check(call(student.rope_apply, [1.0, 0.0], 0.5, [2 * QUARTER]), [0, 1], "A position may be fractional.")
    check(call(student.rope_apply, [1.0, 0.0], 100_001, [QUARTER / 2]), [HALF, HALF], PRECISION)
    check(call(student.rope_apply, [1, 0], 1, [QUARTER / 2]), [HALF, HALF], FLOATS)
    check_new_array(student.rope_apply, np.ones(2), 0, np.ones(1))


def test_worked_figures(student):
    """score gives the lesson's figures"""
    (q, k), freq = np.random.RandomState(5).randn(2, 4), [1.0, 0.01]
    rule = "At position 0 the score is the plain q @ k: one number, with nothing scaled or rounded."
    check(call(student.score, q, k, 0, 0, freq), q @ k, rule)
    rule = "q turns to position m, and k turns the same way to position n."
    for m, n, figure in [(5, 5, -2.5362), (3, 1, -1.2283), (20, 18, -1.2283)]:
        slips = [(-2.4973, f"That is the score at the opposite offset. {rule}")]
        check(call(student.score, q, k, m, n, freq), figure, rule, atol=1e-4, slips=slips)
    check(call(student.score, q, k, 1, 3, freq), -2.4973, "The offset has a sign: 2 and -2 differ.", atol=1e-4)
    rule = "Use the frequencies that are given, and keep the fractions in integer input and in positions."
    check(call(student.score, [1, 0], [0, 1], 1, 0.5, [QUARTER]), HALF, rule)


def test_groups(student):
    """scores_by_offset groups by the signed offset"""

    def groups(*pairs):
        return student.scores_by_offset(np.array([1.0, 0.0]), np.array([0.0, 1.0]), [*pairs], np.array([QUARTER]))

    rule = "Each key is the number m - n, and its value is a list of the scores at (m, n)."
    check(groups((3, 2)), {1: [1]}, rule, slips=[({1: [np.sin(1)]}, GIVEN)])
    rule = "Offsets 1 and -1 are different keys. Start a new dict in each call, with a list of its own for each key."
    check(groups((3, 2), (2, 3)), {1: [1], -1: [-1]}, rule)
    rule = "Every (m, n) adds a score to the list for its offset, even if it is a repeat."
    check(groups((3, 2), (4, 4), (7, 6), (3, 2)), {1: [1, 1, 1], 0: [0]}, rule)
    check(groups((1, 0.5)), {0.5: [HALF]}, "Nothing is rounded: an offset may be fractional, like its score.")
