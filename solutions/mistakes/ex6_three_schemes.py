import numpy as np
from symptoms import is_single_precision, single, symptom, to_halves

from grader import mistake


@mistake("sinusoidal_encoding")
def sin_cos_swapped(reference, n_positions, d, base=10000.0):
    """{function} has the cosines in the even columns. The sine comes first: position 0 is 0, 1, 0, 1 and so on."""
    return reference.sinusoidal_encoding(n_positions, d, base)[:, np.arange(d) ^ 1]


@mistake("sinusoidal_encoding")
def sines_then_cosines(reference, n_positions, d, base=10000.0):
    """{function} puts all the sines before all the cosines. They alternate, column by column."""
    return to_halves(reference.sinusoidal_encoding(n_positions, d, base))


def _by_column(n_positions, freq):
    angles = np.outer(np.arange(n_positions), freq)
    return np.where(np.arange(len(freq)) % 2, np.cos(angles), np.sin(angles))


@mistake("sinusoidal_encoding")
def cosine_at_own_frequency(reference, n_positions, d, base=10000.0):
    """{function} gives each cosine a slower frequency than the sine beside it. Columns 2i and 2i + 1 share freq[i]."""
    return _by_column(n_positions, base ** (-np.arange(d) / d))


@mistake("sinusoidal_encoding")
def column_as_pair_index(reference, n_positions, d, base=10000.0):
    """{function} uses the column's number as i in -2i/d. i counts pairs: columns 2i and 2i + 1 share freq[i]."""
    return _by_column(n_positions, base ** (-2 * np.arange(d) / d))


def _encoding_is_single(reference, result, n_positions, d, base=10000.0):
    return is_single_precision(result, reference.sinusoidal_encoding(n_positions, d, base), n_positions)


@symptom("sinusoidal_encoding", _encoding_is_single)
def float32_angles(reference, n_positions, d, base=10000.0):
    """{function} is only as precise as float32. Keep frequencies, angles and results in float64."""
    return _by_column(n_positions, np.repeat(single(reference.rope_freqs(d, base)), 2))


@mistake("sinusoidal_shift")
def shift_transposed(reference, k, d, base=10000.0):
    """{function} shifts by -k: its blocks are transposed. PE holds the sine first, so the block is not exercise 1's
    rotation matrix. Work it out from sin(a + b) and cos(a + b)."""
    return reference.sinusoidal_shift(-k, d, base)


@mistake("sinusoidal_shift")
def shift_half_split(reference, k, d, base=10000.0):
    """{function} pairs column i with i + d/2. In PE each sine sits beside its cosine."""
    return to_halves(to_halves(reference.sinusoidal_shift(k, d, base)).T).T


@mistake("sinusoidal_shift")
def shift_missing_minus(reference, k, d, base=10000.0):
    """{function} has the same sine on both sides of the diagonal. cos(a + b) subtracts its sine term."""
    upper = np.triu(reference.sinusoidal_shift(k, d, base))
    return upper + np.triu(upper, 1).T


@mistake("sinusoidal_shift")
def shift_ignores_k(reference, k, d, base=10000.0):
    """{function} always shifts by one position. Each block's angle is k times its frequency."""
    return reference.sinusoidal_shift(1, d, base)


def _shift_is_single(reference, result, k, d, base=10000.0):
    return is_single_precision(result, reference.sinusoidal_shift(k, d, base), k)


@symptom("sinusoidal_shift", _shift_is_single, name="float32_angles")
def shift_in_float32(reference, k, d, base=10000.0):
    """{function} is only as precise as float32. Keep frequencies, angles and results in float64."""
    return reference.sinusoidal_shift(float(single(k)), d, base)


@mistake("alibi_slopes")
def slopes_start_at_zero(reference, n_heads):
    """{function} counts heads from 0, so the first slope is 1. h runs from 1 to H."""
    return 2.0 ** (-8 * np.arange(n_heads) / n_heads)


@mistake("alibi_slopes")
def slopes_for_eight_heads(reference, n_heads):
    """{function} halves the slope from head to head, which is right only for 8 heads. The exponent is -8h/H."""
    return 0.5 ** np.arange(1, n_heads + 1)


@mistake("alibi_slopes")
def slopes_missing_eight(reference, n_heads):
    """{function} leaves the 8 out of the slopes' exponent. The last head's slope is always 2 ** -8."""
    return reference.alibi_slopes(n_heads) ** (1 / 8)


@symptom("alibi_slopes", lambda ref, got, n_heads: n_heads > 8 and not isinstance(got, Exception))
def slopes_wrong_past_eight(reference, n_heads):
    """{function} is right up to 8 heads only. Beyond that 8/H is a fraction, and needs true division."""
    return 2.0 ** (-8 // n_heads * np.arange(1, n_heads + 1))


def _signed(reference, n_positions, n_heads):
    bias = reference.alibi_bias(n_positions, n_heads)
    return np.tril(bias) - np.triu(bias)


@mistake("alibi_bias")
def signed_distance(reference, n_positions, n_heads):
    """{function} uses the signed offset, so entries above the diagonal are positive. ALiBi uses the distance."""
    return _signed(reference, n_positions, n_heads)


@mistake("alibi_bias")
def signed_distance_reversed(reference, n_positions, n_heads):
    """{function} uses the signed offset, so entries below the diagonal are positive. ALiBi uses the distance."""
    return -_signed(reference, n_positions, n_heads)


@mistake("alibi_bias")
def bias_masked(reference, n_positions, n_heads):
    """{function} masks the entries above the diagonal. Fill in both sides: the causal mask is a separate step."""
    return np.where(np.tri(n_positions, dtype=bool), reference.alibi_bias(n_positions, n_heads), -np.inf)
