from inspect import signature

import numpy as np
import pytest
from common import (
    MAGNIFIED,
    SIZES,
    agree,
    agree_in_frequencies,
    agree_untouched,
    any_freq,
    far,
    ladder,
    ladder_picture,
    loud,
    whole_numbers,
)

from grader import expect
from solutions.ex4_attention import rope_attention


@pytest.mark.weight(2)
def test_half_layout(student, reference, rng):
    """to_half_layout puts the even columns first, then the odd ones"""
    for d in (8, *SIZES):
        agree(student, reference, "to_half_layout", rng.normal(size=d))


def test_half_layout_batches(student, reference, rng):
    """to_half_layout reorders the last axis only"""
    for shape in [(4, 6), (6, 6), (2, 3, 8), (2, 1, 3, 6)]:
        agree(student, reference, "to_half_layout", rng.normal(size=shape))


def test_half_layout_integers_untouched(student, reference, rng):
    """to_half_layout takes integer arrays, and leaves its argument untouched"""
    agree_untouched(student, reference, "to_half_layout", rng.normal(size=(2, 6)))
    agree_untouched(student, reference, "to_half_layout", rng.permutation(12).reshape(2, 6))


@pytest.mark.weight(2)
def test_rope_half(student, reference, rng):
    """rope_half turns column i with column i + d/2"""
    for n, d in [(5, 6), (3, 2), (4, 4), (2, 4), (1, 16), (3, 64), (2051, 2)]:
        agree(student, reference, "rope_half", rng.normal(size=(n, d)), np.arange(n), ladder(d))


def test_rope_half_positions(student, reference, rng):
    """rope_half uses the positions and frequencies that it is given"""
    for positions in ([9, 2, 9], [-4.0, 0.5, 2.75], [100_000.0, far(rng), 1.0]):
        agree(student, reference, "rope_half", rng.normal(size=(3, 8)), np.array(positions), any_freq(rng, 8))


def test_rope_half_batches(student, reference, rng):
    """rope_half takes leading axes for batches and heads"""
    for shape in [(3, 3, 8), (2, 5, 6), (2, 3, 4, 8), (1, 1, 2, 4)]:
        agree(student, reference, "rope_half", rng.normal(size=shape), np.arange(shape[-2]), ladder(shape[-1]))


def agree_in_dtype(student, reference, x, positions, freq):
    want = reference.rope_half(x, positions, freq)
    tolerance = 1e-4 if np.float32 in (x.dtype, freq.dtype) else 1e-7
    expect(student.rope_half(x.copy(), positions.copy(), freq.copy()), want, atol=tolerance, dtype=True)


def test_rope_half_float32(student, reference, rng):
    """rope_half keeps float32 as float32, and float64 as float64"""
    for x_dtype in (np.float32, np.float64):
        for freq_dtype in (np.float64, np.float32):
            x, freq = rng.normal(size=(3, 8)).astype(x_dtype), ladder(8).astype(freq_dtype)
            agree_in_dtype(student, reference, x, np.arange(3), freq)


def test_rope_half_float32_far(student, reference, rng):
    """rope_half is right to 1e-4 in float32 at position 100,000"""
    for positions in ([100_000, 99_999, 65_537], [far(rng), far(rng), -far(rng)]):
        x = rng.normal(size=(3, 64)).astype(np.float32)
        agree_in_dtype(student, reference, x, np.array(positions), ladder(64))


def test_rope_half_integers(student, reference, rng):
    """rope_half gives float64 for integer arrays"""
    for dtype in (np.int64, np.int32):
        agree_in_dtype(student, reference, whole_numbers(rng, 3, 8).astype(dtype), np.arange(3), ladder(8))


def test_rope_half_untouched(student, reference, rng):
    """rope_half leaves its arguments untouched"""
    agree_untouched(student, reference, "rope_half", rng.normal(size=(3, 8)), np.arange(3.0), ladder(8))


def agree_in_schedule(student, reference, *args, picture=None, **options):
    """The blend is held only to 1e-7, since it may be built on exercise 5's wavelengths, which are held to that."""
    given = signature(reference.llama3_freqs).bind(*args, **options)
    given.apply_defaults()
    d, base, factor = given.args[:3]
    slowed = ladder(d, base) / reference.llama3_freqs(*given.args)
    unblended = np.isclose(slowed, 1) | np.isclose(slowed, factor)
    agree_in_frequencies(student, reference, "llama3_freqs", *args, judged=unblended, picture=picture, **options)


@pytest.mark.weight(3)
def test_llama3(student, reference):
    """llama3_freqs keeps the fast pairs, slows the slow ones and blends those between"""
    for d in (64, 128, 2, 4, 6, 16):
        agree_in_schedule(student, reference, d, picture=ladder_picture)


def test_llama3_base_and_factor(student, reference):
    """llama3_freqs follows base and factor"""
    # A check stops at its first failure, and only this call tells an ignored base from a wrong default.
    agree_in_schedule(student, reference, 32, 50000, 2)
    agree_in_schedule(student, reference, 64, base=10000.0)
    agree_in_schedule(student, reference, 64, factor=32.0)


def test_llama3_bands(student, reference):
    """llama3_freqs follows low_freq_factor, high_freq_factor and original_length"""
    agree_in_schedule(student, reference, 64, low_freq_factor=2.0)
    agree_in_schedule(student, reference, 64, high_freq_factor=16.0)
    agree_in_schedule(student, reference, 64, original_length=2048)
    agree_in_schedule(student, reference, 32, 1000.0, 2.5, 0.5, 6.0, 128)


def step(rng, cached, d, dv):
    return *rng.normal(size=(2, d)), rng.normal(size=dv), rng.normal(size=(cached, d)), rng.normal(size=(cached, dv))


@pytest.mark.weight(2)
def test_decode(student, reference, rng):
    """decode_step attends over the cache and the new token, and returns the longer cache"""
    for cached, d in [(3, 4), (4, 4), (1, 16), (5, 64), (150, 2)]:
        agree(student, reference, "decode_step", *step(rng, cached, d, d))


def test_decode_long(student, reference, rng):
    """decode_step stays right with thousands of tokens in the cache"""
    agree(student, reference, "decode_step", *step(rng, 8195, 2, 2))


def test_decode_from_empty(student, reference, rng):
    """decode_step, token by token from an empty cache, equals rope_attention"""
    Q, K, V = *rng.normal(size=(2, 5, 6)), rng.normal(size=(5, 3))
    outputs, _ = rope_attention(Q, K, V)
    cache = np.empty((0, 6)), np.empty((0, 3))
    for q, k, v, output in zip(Q, K, V, outputs, strict=True):
        _, *longer = reference.decode_step(q, k, v, *cache)
        expect(student.decode_step(q, k, v, *cache), (output, *longer))
        cache = [rows.copy() for rows in longer]


def test_decode_base(student, reference, rng):
    """decode_step follows its base"""
    agree(student, reference, "decode_step", *step(rng, 4, 8, 8), 100)
    agree(student, reference, "decode_step", *step(rng, 4, 8, 8), base=500000.0)


def test_decode_large_scores(student, reference, rng):
    """decode_step stays right for scores in the thousands, of either sign"""
    for levels in ([3000] * 4, [-3000] * 4, [-2000, 4000, 4000, 1000]):
        (Q, K), V = loud(rng, levels, 16), rng.normal(size=(4, 16))
        agree(student, reference, "decode_step", Q[-1], K[-1], V[-1], K[:-1], V[:-1], atol=MAGNIFIED)


def test_decode_integers_untouched(student, reference, rng):
    """decode_step takes integer arrays, and leaves its arguments untouched"""
    floats = step(rng, 3, 4, 4)
    integers = [rng.choice([-2, -1, 1, 2], size=array.shape) for array in floats]
    for arguments in (floats, integers, (*floats[:3], *integers[3:])):
        agree_untouched(student, reference, "decode_step", *arguments)
