from unittest import mock

import numpy as np
import pytest
from building_on import can_be_built_on, for_later, strided
from common import MAGNIFIED, SIZES, agree, agree_untouched, arrows, each_d, far, grid, loud, member, whole_numbers

from solutions import ex1_relative_distance

WEIGHTS = member(1, grid("The attention weights"))


def tokens(rng, n, d, dv):
    return rng.normal(size=(n, d)), rng.normal(size=(n, d)), rng.normal(size=(n, dv))


@pytest.mark.weight(2)
def test_rope(student, reference, rng):
    """rope rotates with the standard frequencies"""
    for d in (6, *SIZES):
        vec = rng.normal(size=d)
        agree(student, reference, "rope", vec, 7, picture=arrows(vec) if d == 6 else None)


def test_rope_base(student, reference, rng):
    """rope follows its base"""
    agree(student, reference, "rope", rng.normal(size=8), 5, 100)
    agree(student, reference, "rope", rng.normal(size=8), 5, base=500000.0)


def test_rope_positions(student, reference, rng):
    """rope takes zero, negative, fractional and large positions"""
    for pos in (0, 2.75, -6, np.int64(9)):
        agree(student, reference, "rope", rng.normal(size=16), pos)
    for d, pos in [(16, 100_000), (128, far(rng))]:
        agree(student, reference, "rope", rng.normal(size=d), pos, atol=MAGNIFIED)


def test_rope_integers_untouched(student, reference, rng):
    """rope takes integer arrays, and leaves its argument untouched"""
    agree_untouched(student, reference, "rope", rng.normal(size=6), 3)
    agree_untouched(student, reference, "rope", whole_numbers(rng, 6), 3)


@pytest.mark.weight(2)
@each_d(4, 16, 64)
def test_attention(student, reference, rng, d):
    """rope_attention gives the output and weights of causal attention"""
    n = {4: 7, 16: 5, 64: 3}[d]
    agree(student, reference, "rope_attention", *tokens(rng, n, d, d), picture=WEIGHTS)


def test_attention_value_width(student, reference, rng):
    """rope_attention takes values of another width than the keys"""
    for d, dv in [(4, 10), (6, 3), (2, 1)]:
        agree(student, reference, "rope_attention", *tokens(rng, 5, d, dv))


def test_attention_lengths(student, reference, rng):
    """rope_attention takes any number of tokens, from one up"""
    for n in (1, 2, 4, 20):
        agree(student, reference, "rope_attention", *tokens(rng, n, 4, 4))


def test_attention_long(student, reference, rng):
    """rope_attention lets each token see all the earlier ones in a long sequence"""
    # Right work may rotate afresh for every score. That takes 0.6 s for 135 tokens, and over ten times as long where
    # the reference stands in for exercise 1, since each call then crosses to this process.
    with mock.patch.object(ex1_relative_distance, "np", wraps=np) as stand_in:
        student.rope_attention(*tokens(rng, 2, 2, 2))
    agree(student, reference, "rope_attention", *tokens(rng, 70 if stand_in.method_calls else 135, 2, 2))


def test_attention_zero_scores(student, reference, rng):
    """rope_attention shares its weight equally among the visible tokens when their scores are all 0"""
    _, K, V = tokens(rng, 5, 4, 4)
    agree(student, reference, "rope_attention", np.zeros((5, 4)), K, V, picture=WEIGHTS)


def test_attention_base(student, reference, rng):
    """rope_attention follows its base"""
    agree(student, reference, "rope_attention", *tokens(rng, 5, 8, 8), 100)
    agree(student, reference, "rope_attention", *tokens(rng, 5, 8, 8), base=500000.0)


def test_attention_large_scores(student, reference, rng):
    """rope_attention stays right for scores in the thousands, of either sign"""
    for level in (3000, -3000):
        agree(
            student, reference, "rope_attention", *loud(rng, [level] * 4, 16), rng.normal(size=(4, 16)), atol=MAGNIFIED
        )


def test_attention_large_future_scores(student, reference, rng):
    """rope_attention ignores later tokens, even when their scores are thousands higher"""
    Q, K = loud(rng, [-6000, -6000, 1000, 6000, 6000], 16)
    agree(student, reference, "rope_attention", Q, K, rng.normal(size=(5, 16)), picture=WEIGHTS, atol=MAGNIFIED)


def test_attention_integers(student, reference, rng):
    """rope_attention takes integer arrays without truncating"""
    agree(student, reference, "rope_attention", *rng.choice([-2, -1, 1, 2], size=(3, 5, 4)))


def test_attention_untouched(student, reference, rng):
    """rope_attention leaves its arguments untouched"""
    agree_untouched(student, reference, "rope_attention", *tokens(rng, 3, 4, 4))


@for_later
def test_rope_for_later(student, reference, rng):
    """rope can be built on: it takes slices and NumPy's numbers, and gives a new float64 array"""
    turned = strided(rng.normal(size=6)), np.int64(3), np.float64(50)
    can_be_built_on(student, reference, "rope", turned, (whole_numbers(rng, 4), 0))
