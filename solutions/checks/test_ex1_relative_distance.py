from itertools import combinations

import numpy as np
import pytest
from building_on import can_be_built_on, for_later, strided
from common import (
    SIZES,
    agree,
    agree_in_frequencies,
    agree_untouched,
    any_freq,
    arrows,
    each_d,
    far,
    ladder,
    ladder_picture,
    whole_numbers,
    worked_vectors,
)

from grader import expect


@pytest.mark.weight(2)
def test_rotate_pair(student, reference, rng):
    """rotate_pair turns a point counter-clockwise"""
    for x, theta in [(np.array([1.0, 0.0]), np.pi / 2), (rng.normal(size=2), rng.uniform(0.3, 1.2))]:
        agree(student, reference, "rotate_pair", x, theta, picture=arrows(x))


def test_rotate_pair_any_input(student, reference, rng):
    """rotate_pair takes integer points, and zero, negative and large angles"""
    for theta in (1, np.int64(2), 0.0, -rng.uniform(0.3, 3), far(rng)):
        agree(student, reference, "rotate_pair", rng.normal(size=2), theta)
        agree(student, reference, "rotate_pair", whole_numbers(rng, 2), theta)
    for x in ([0.0, 0.0], [0.0, -2.0], [-3.0, 0.0]):
        agree(student, reference, "rotate_pair", np.array(x), 0.5)
    agree(student, reference, "rotate_pair", np.float32([1, -2]), np.float64(far(rng)), atol=1e-4)


def test_rotate_pair_untouched(student, reference, rng):
    """rotate_pair leaves its argument untouched"""
    agree_untouched(student, reference, "rotate_pair", rng.normal(size=2), 0.7)


@pytest.mark.weight(2)
def test_rope_freqs(student, reference):
    """rope_freqs gives the standard ladder for every even d"""
    for d in (8, *SIZES, 10):
        agree_in_frequencies(student, reference, "rope_freqs", d, picture=ladder_picture)
    for d in (12, 32, 80, 96, 98, 128, 256):  # at 98, counting in steps of 2 / d gives one step too many
        agree_in_frequencies(student, reference, "rope_freqs", d)


def test_rope_freqs_base(student, reference, rng):
    """rope_freqs follows its base"""
    agree_in_frequencies(student, reference, "rope_freqs", 16, 100, picture=ladder_picture)
    agree_in_frequencies(student, reference, "rope_freqs", 16, base=500000.0)
    agree_in_frequencies(student, reference, "rope_freqs", 6, base=rng.uniform(2, 50))


@pytest.mark.weight(2)
def test_rope_apply(student, reference, rng):
    """rope_apply turns each pair of neighbours by its own angle"""
    for d in (6, *SIZES):
        vec = rng.normal(size=d)
        agree(student, reference, "rope_apply", vec, 3, ladder(d), picture=arrows(vec) if d == 6 else None)


def test_rope_apply_any_freq(student, reference, rng):
    """rope_apply uses the frequencies that it is given"""
    for d in (4, 10):
        agree(student, reference, "rope_apply", rng.normal(size=d), 7, any_freq(rng, d))
    agree(student, reference, "rope_apply", rng.normal(size=4), 7, np.array([0.5, 0.0]))


def test_rope_apply_positions(student, reference, rng):
    """rope_apply takes zero, negative and fractional positions, and pairs of zeros"""
    for pos in (0, -5, 2.75, -0.4, 0.001, np.int64(4), np.float64(1.5)):
        agree(student, reference, "rope_apply", rng.normal(size=8), pos, ladder(8))
    for vec in (np.array([0.0, 0.0, 0.0, -2.0]), np.zeros(4), np.full(4, 5e-7)):
        agree(student, reference, "rope_apply", vec, 1, ladder(4))


def test_rope_apply_far(student, reference, rng):
    """rope_apply stays precise at position 100,000, and for large entries"""
    for d, pos in [(4, 100_000), (16, far(rng)), (128, -far(rng))]:
        agree(student, reference, "rope_apply", rng.normal(size=d), pos, ladder(d))
    # Sines in float32 are just within 1e-7 for small entries, and would first show in score, which is not at fault.
    agree(student, reference, "rope_apply", 100 * rng.normal(size=64), 777, ladder(64))
    # Exercise 7 may hand this its float32 rows.
    agree(student, reference, "rope_apply", np.float32(rng.normal(size=8)), far(rng), ladder(8), atol=1e-4)


def test_rope_apply_integers(student, reference, rng):
    """rope_apply takes integer arrays without truncating"""
    agree(student, reference, "rope_apply", whole_numbers(rng, 8), 3, ladder(8))
    agree(student, reference, "rope_apply", whole_numbers(rng, 4), 2, np.array([2, 1]))


def test_rope_apply_untouched(student, reference, rng):
    """rope_apply leaves its arguments untouched"""
    agree_untouched(student, reference, "rope_apply", rng.normal(size=8), 5, ladder(8))


def test_score_worked_figures(student):
    """score gives the lesson's figures: -2.5362 at offset 0, -1.2283 at 2 and -2.4973 at -2"""
    figures = {0: -2.5362, 2: -1.2283, -2: -2.4973}
    for m, n in [(0, 0), (5, 5), (10, 10), (3, 1), (7, 5), (20, 18), (2, 0), (1, 3)]:
        expect(student.score(*worked_vectors(), m, n, ladder(4)), figures[m - n], atol=5e-5)


@pytest.mark.weight(2)
def test_score(student, reference, rng):
    """score is the dot product of the two rotated vectors"""
    for d, (m, n) in zip(SIZES, [(4, 1), (2, 9), (-3, 2.5), (6, 6), (far(rng), 17)], strict=True):
        agree(student, reference, "score", *rng.normal(size=(2, d)), m, n, ladder(d))
    agree(student, reference, "score", *rng.normal(size=(2, 8)), 0.25, -4, any_freq(rng, 8))


@each_d(4, 16, 64)
def test_score_offset_alone(student, reference, rng, d):
    """score changes with the signed offset, and with nothing else up to position 100,000"""
    q, k = rng.normal(size=(2, d))

    def score_at(m, n):
        return student.score(q.copy(), k.copy(), m, n, ladder(d))

    expect(score_at(9, 9), q @ k, "The score at offset 0, which is the plain q @ k,")
    near, right = {}, {}
    for offset in (2, -2, 7):
        near[offset], right[offset] = score_at(10 + offset, 10), reference.score(q, k, offset, 0, ladder(d))
        assert np.ndim(near[offset]) == 0 and np.asarray(near[offset]).dtype.kind in "fi", "score must be a number."
        for n in (1000, 99_990):
            what = f"The score at ({n + offset}, {n}), which should equal your own at ({10 + offset}, 10),"
            expect(score_at(n + offset, n), near[offset], what)
    for a, b in combinations(near, 2):
        if abs(right[a] - right[b]) > 1e-6:
            assert abs(near[a] - near[b]) > 1e-7, f"Offsets {a} and {b} got the same score. They should differ."


def test_score_integers_untouched(student, reference, rng):
    """score takes integer arrays, and leaves its arguments untouched"""
    agree_untouched(student, reference, "score", *rng.normal(size=(2, 6)), 5, 2, ladder(6))
    agree_untouched(student, reference, "score", *whole_numbers(rng, 2, 6), 5, 2, ladder(6))


@pytest.mark.weight(2)
def test_scores_by_offset(student, reference, rng):
    """scores_by_offset keeps a list of scores for each offset"""
    pairs = [(3, 1), (5, 5), (7, 5), (9, 2), (20, 18), (0, 0)]
    for d in (4, 16):
        agree(student, reference, "scores_by_offset", *rng.normal(size=(2, d)), pairs, ladder(d))
    agree(student, reference, "scores_by_offset", *rng.normal(size=(2, 64)), [(8, 3)], ladder(64))


def test_scores_by_offset_signed(student, reference, rng):
    """scores_by_offset keeps offsets of opposite sign apart"""
    pairs = [(3, 1), (1, 3), (0, 6), (7, 5), (4, 6)]
    agree(student, reference, "scores_by_offset", *rng.normal(size=(2, 6)), pairs, any_freq(rng, 6))


def test_scores_by_offset_any_pairs(student, reference, rng):
    """scores_by_offset takes repeated pairs, and negative, fractional and large positions"""
    pairs = [(4, 1), (2.5, 1.0), (4, 1), (-2, -5), (100_000, 99_997), (0.25, -1.25), (2, 1)]
    agree(student, reference, "scores_by_offset", *rng.normal(size=(2, 2)), pairs, any_freq(rng, 2))


def test_scores_by_offset_integers_untouched(student, reference, rng):
    """scores_by_offset takes integer arrays, and leaves its arguments untouched"""
    pairs = [(9, 2), (3, 1), (7, 5)]
    agree_untouched(student, reference, "scores_by_offset", *rng.normal(size=(2, 4)), pairs, ladder(4))
    agree_untouched(student, reference, "scores_by_offset", *whole_numbers(rng, 2, 4), pairs, ladder(4))


@for_later
def test_rotate_pair_for_later(student, reference, rng):
    """rotate_pair can be built on: it takes slices and NumPy's numbers, and gives a new float64 array"""
    calls = (strided(rng.normal(size=2)), np.float64(0.7)), (whole_numbers(rng, 2).astype(np.int32), 0)
    can_be_built_on(student, reference, "rotate_pair", *calls)


@for_later
def test_rope_freqs_for_later(student, reference):
    """rope_freqs can be built on: it takes NumPy's numbers, and gives a new float64 array"""
    can_be_built_on(student, reference, "rope_freqs", (np.int64(6), np.float64(50)), (2,))


@for_later
def test_rope_apply_for_later(student, reference, rng):
    """rope_apply can be built on: it takes slices and NumPy's numbers, and gives a new float64 array"""
    turned = rng.normal(size=6), np.int64(3), strided(ladder(6))
    # A slice stays at 0, since only some ways of turning in place would change it, and they share one known mistake.
    unturned = [(vec, 0, ladder(4)) for vec in (strided(rng.normal(size=4)), whole_numbers(rng, 4).astype(np.int32))]
    can_be_built_on(student, reference, "rope_apply", turned, *unturned)


@for_later
def test_score_for_later(student, reference, rng):
    """score can be built on: it takes slices and NumPy's numbers, and keeps every digit"""
    q, k = map(strided, rng.normal(size=(2, 6)))
    can_be_built_on(student, reference, "score", (q, k, np.int64(1), np.int64(4), ladder(6)))
