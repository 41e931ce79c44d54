import numpy as np
import pytest
from building_on import can_be_built_on, for_later, strided
from common import agree, agree_untouched, any_freq, each_d, far, grid, ladder, whole_numbers

from grader import expect

TURN = 2 * np.pi


@pytest.mark.weight(2)
def test_rotate_at(student, reference, rng):
    """rotate_at gives one rotated copy for each position"""
    picture = grid("The vector at each position", "column", "position")
    agree(student, reference, "rotate_at", rng.normal(size=6), np.arange(8), ladder(6), picture=picture)
    for d, count in [(2, 3), (4, 4), (4, 2), (16, 1), (64, 3), (2, 260)]:
        agree(student, reference, "rotate_at", rng.normal(size=d), np.arange(count), ladder(d))


@each_d(4, 16, 64)
def test_rotate_at_distinct(student, reference, rng, d):
    """rotate_at gives different vectors at different positions, in the order given"""
    agree(student, reference, "rotate_at", rng.normal(size=d), np.array([20, 3, 7, 3]), ladder(d))


def test_rotate_at_positions(student, reference, rng):
    """rotate_at takes negative, fractional and large positions, and any frequencies"""
    for positions in ([-4.0, 0.5, 2.75], [100_000.0, far(rng)]):
        agree(student, reference, "rotate_at", rng.normal(size=8), np.array(positions), any_freq(rng, 8))


def test_rotate_at_integers_untouched(student, reference, rng):
    """rotate_at takes integer arrays, and leaves its arguments untouched"""
    agree_untouched(student, reference, "rotate_at", rng.normal(size=6), np.array([5.0, 1.0]), ladder(6))
    agree_untouched(student, reference, "rotate_at", whole_numbers(rng, 6), np.array([5, 1]), ladder(6))


def clear_of_zero(rng, d):
    return rng.uniform(0.5, 2.0, size=d) * rng.choice([-1, 1], size=d)


def judge(student, *cases):
    for vec, pos_a, pos_b, freq, differ, situation in cases:
        expect(student.vectors_differ(vec.copy(), pos_a, pos_b, freq.copy()), differ, f"Your answer {situation}")


@pytest.mark.weight(2)
def test_vectors_differ(student, rng):
    """vectors_differ is true at positions 3 and 20, and false at equal positions"""
    for d in (2, 4, 6, 16, 64):
        vec = clear_of_zero(rng, d)
        judge(
            student,
            (vec, 3, 20, ladder(d), True, "at positions 3 and 20"),
            (vec, 7, 7, ladder(d), False, "at 7 and 7"),
        )


def test_vectors_differ_zeros(student, rng):
    """vectors_differ is false for a zero vector, and true if even one pair moves"""
    first, last = np.zeros((2, 6))
    first[:2], last[-2:] = clear_of_zero(rng, 2), clear_of_zero(rng, 2)
    freq = any_freq(rng, 6)
    judge(
        student,
        (np.zeros(6), 3, 20, freq, False, "for a zero vector"),
        (first, 3, 5, freq, True, "when only the first pair is non-zero"),
        (last, 3, 5, freq, True, "when only the last pair is non-zero"),
        (last, 3, 5, freq * [1, 1, 0], False, "when the only non-zero pair has frequency 0"),
    )


def test_vectors_differ_whole_turns(student, rng):
    """vectors_differ is false after a whole turn of every non-zero pair, and only then"""
    vec, even = clear_of_zero(rng, 4), np.array([TURN / 4, TURN / 8])
    fast_only = vec * [1, 1, 0, 0]
    judge(
        student,
        (vec, 3, 11, even, False, "when both pairs make whole turns"),
        (vec, 3, 7, even, True, "when one pair makes a whole turn and the other half a turn"),
        (fast_only, 1, 1 + TURN, ladder(4), False, "when the only non-zero pair makes a whole turn"),
        (vec, 1, 1 + TURN, ladder(4), True, "when only the first pair makes a whole turn"),
        (np.array([1.0, 0, 0, 0]), 0, 1, even, True, "when (1, 0) turns to (0, 1)"),
        (vec, -5, 99_995, even, False, "after thousands of whole turns"),
    )


def test_vectors_differ_closeness(student, rng):
    """vectors_differ draws the line where np.allclose does"""
    vec, freq, ones = clear_of_zero(rng, 4), ladder(4), np.ones(4)
    judge(
        student,
        (vec, 2.25, 2.251, freq, True, "at positions 2.25 and 2.251"),
        (vec, 2.25, 2.25 + 1e-12, freq, False, "at positions 1e-12 apart"),
        (vec * 1e-12, 3, 20, freq, False, "for a vector of size 1e-12"),
        (vec * 1e-4, -3, 3, freq, True, "for a vector of size 1e-4 at positions -3 and 3"),
        (ones * 2e-7, 3, 20, freq, True, "for a vector of size 2e-7 at positions 3 and 20"),
        (ones * 1e4, 3, 3 + 1e-7, freq, False, "for a vector of size 1e4 at positions 1e-7 apart"),
        (vec, 99_999.5, 100_000, freq, True, "at positions 99,999.5 and 100,000"),
    )


def test_vectors_differ_integers_untouched(student, reference, rng):
    """vectors_differ takes integer arrays, and leaves its arguments untouched"""
    agree_untouched(student, reference, "vectors_differ", clear_of_zero(rng, 4), 3, 20, ladder(4))
    agree_untouched(student, reference, "vectors_differ", clear_of_zero(rng, 4), 4, 4, ladder(4))
    agree_untouched(student, reference, "vectors_differ", np.array([1, 0, 1, 0]), 0.5, 0.75, ladder(4))


@for_later
def test_rotate_at_for_later(student, reference, rng):
    """rotate_at can be built on: it takes slices and NumPy's numbers, and gives a new float64 array"""
    turned = strided(rng.normal(size=6)), strided([4, 1]), ladder(6)
    unturned = whole_numbers(rng, 4), np.arange(1), ladder(4)
    can_be_built_on(student, reference, "rotate_at", turned, unturned)
