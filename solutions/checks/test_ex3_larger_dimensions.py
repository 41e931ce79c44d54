import encoders
import pytest
from common import SIZES, agree, agree_untouched, any_freq, each_d, far, grid, ladder, whole_numbers

from grader import expect


@pytest.mark.weight(2)
def test_pair_scores(student, reference, rng):
    """pair_scores gives each pair of neighbours its share of the score"""
    for d in SIZES:
        agree(student, reference, "pair_scores", *rng.normal(size=(2, d)), 5, 2, ladder(d))


def test_pair_scores_positions(student, reference, rng):
    """pair_scores takes positions in either order, negative or fractional, and any frequencies"""
    for m, n in [(2, 9), (4, 4), (-3, 1.5), (0.25, -2)]:
        agree(student, reference, "pair_scores", *rng.normal(size=(2, 8)), m, n, any_freq(rng, 8))


def test_pair_scores_far(student, reference, rng):
    """pair_scores stays precise at position 100,000"""
    for d, m, n in [(4, 100_000, 99_997), (16, far(rng), 3), (64, 100_000, far(rng))]:
        agree(student, reference, "pair_scores", *rng.normal(size=(2, d)), m, n, ladder(d))


def test_pair_scores_integers_untouched(student, reference, rng):
    """pair_scores takes integer arrays, and leaves its arguments untouched"""
    agree_untouched(student, reference, "pair_scores", *rng.normal(size=(2, 6)), 5, 2, ladder(6))
    agree_untouched(student, reference, "pair_scores", *whole_numbers(rng, 2, 6), 5, 2, ladder(6))


@each_d(4, 16, 64)
def test_score_grid(student, reference, rng, d):
    """score_grid holds the score of query position m and key position n at [m, n]"""
    q, k = rng.normal(size=(2, d))
    n_positions = {4: 10, 16: 6, 64: 3}[d]
    agree(student, reference, "score_grid", q, k, n_positions, ladder(d), picture=grid("The score grid"))


def test_score_grid_sizes(student, reference, rng):
    """score_grid works at any size, and with any frequencies"""
    for d, n_positions in [(2, 5), (6, 6), (6, 3), (4, 1), (2, 70)]:
        agree(student, reference, "score_grid", *rng.normal(size=(2, d)), n_positions, any_freq(rng, d))


def test_score_grid_integers_untouched(student, reference, rng):
    """score_grid takes integer arrays, and leaves its arguments untouched"""
    agree_untouched(student, reference, "score_grid", *rng.normal(size=(2, 4)), 3, ladder(4))
    agree_untouched(student, reference, "score_grid", *whole_numbers(rng, 2, 4), 3, ladder(4))


def tell_apart(student, rng, d, sound, broken):
    """Ask about both before judging either, since a weak experiment shows only in the whole pattern."""
    kinds = [sound, broken] if rng.random() < 0.5 else [broken, sound]
    handed = {kind: encoders.encoder(kind, d) for kind in kinds}
    verdicts = [student.is_offset_invariant(handed[kind], d) for kind in kinds]
    about = {sound: f"a sound one that {encoders.SOUND[sound]}", broken: f"a broken one that {encoders.BROKEN[broken]}"}
    for turn, kind, verdict in zip(("first", "second"), kinds, verdicts, strict=True):
        expect(verdict, kind is sound, f"Your verdict on the {turn} of two encoders, {about[kind]},")
    # An experiment that tries a random pair or two can be right by luck. A thorough one is not asked again.
    for _ in range(8):
        if handed[broken].calls < 60:
            expect(
                student.is_offset_invariant(handed[broken], d),
                False,
                f"Asked again, your verdict on the encoder that {encoders.BROKEN[broken]}",
            )


@pytest.mark.weight(0.7)
def test_invariant_rope(student, rng):
    """is_offset_invariant tells RoPE from an encoder that adds a position vector"""
    tell_apart(student, rng, 4, encoders.standard, encoders.added)


@pytest.mark.weight(0.7)
def test_invariant_other_layout(student, rng):
    """is_offset_invariant accepts another layout of the pairs, and rejects growing vectors"""
    tell_apart(student, rng, 64, encoders.by_halves, encoders.growing)


@pytest.mark.weight(0.7)
def test_invariant_other_lengths(student, rng):
    """is_offset_invariant lets lengths change, and moves both the query and the key"""
    tell_apart(student, rng, 2, encoders.doubled, encoders.both_late)


@pytest.mark.weight(0.7)
def test_invariant_offset_zero(student, rng):
    """is_offset_invariant rejects an encoder that is right only at offset 0"""
    tell_apart(student, rng, 16, encoders.still, encoders.squared)


@pytest.mark.weight(0.7)
def test_invariant_late(student, rng):
    """is_offset_invariant rejects an encoder that goes wrong after position 20"""
    tell_apart(student, rng, 6, encoders.clockwise, encoders.clamped)


@pytest.mark.weight(0.7)
def test_invariant_slight(student, rng):
    """is_offset_invariant rejects an encoder that errs only slightly"""
    tell_apart(student, rng, 16, encoders.even_in_offset, encoders.slight)


@pytest.mark.weight(0.7)
def test_invariant_any_vectors(student, rng):
    """is_offset_invariant allows for rounding, and tries vectors whose entries all differ"""
    tell_apart(student, rng, 16, encoders.rough, encoders.shuffling)


@pytest.mark.weight(0.7)
def test_invariant_even_offsets(student, rng):
    """is_offset_invariant rejects an encoder that is right only at odd offsets"""
    tell_apart(student, rng, 4, encoders.clockwise, encoders.alternating)


@pytest.mark.weight(0.7)
def test_invariant_odd_offsets(student, rng):
    """is_offset_invariant rejects an encoder that is right only at even offsets"""
    tell_apart(student, rng, 6, encoders.standard, encoders.odd_ahead)


@pytest.mark.weight(0.7)
def test_invariant_far_offsets(student, rng):
    """is_offset_invariant rejects an encoder that is right only at small offsets"""
    tell_apart(student, rng, 32, encoders.by_halves, encoders.short_range)
