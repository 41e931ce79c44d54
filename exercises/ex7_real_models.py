"""Exercise 7: RoPE as real models use it.

Four things stand between exercise 4 and a working Llama: another layout of the pairs, batches in float32, a
schedule of frequencies for long contexts, and a cache for writing one token at a time.

The standard frequencies are base ** (-2i / d) for i = 0, ..., d/2 - 1. You may build on your earlier work:
`from ex4_attention import rope`.

Rules for every function:
- Leave the arguments untouched, and accept integer arrays without truncating the result.
- Work for every even d, from 2 up, unless the function says otherwise. Positions may be negative, fractional
  or as large as 100,000.
- Shapes must be exact and values right to 1e-7. Keep the parameters' names and defaults.
- Import only NumPy, the standard library and your own files.

Check your work with `grader check ex7_real_models`.
"""

import numpy as np


def to_half_layout(x: np.ndarray) -> np.ndarray:
    """Reorder the last axis from adjacent pairs to the half-split layout: the even columns, then the odd ones.

    x has shape (..., d), with any number of leading axes or none. Returns the same shape. The pair that was in
    columns (2i, 2i + 1) ends up in columns (i, i + d/2).

    >>> to_half_layout(np.array([10, 11, 20, 21, 30, 31])).tolist()
    [10, 20, 30, 11, 21, 31]
    """
    raise NotImplementedError


def rope_half(x: np.ndarray, positions: np.ndarray, freq: np.ndarray) -> np.ndarray:
    """RoPE in the half-split layout, which Hugging Face's Llama uses. Returns the shape of x.

    x has shape (..., N, d), with any number of leading axes or none; positions has shape (N,) and freq (d/2,).
    In row j, the pair (column i, column i + d/2) turns counter-clockwise by positions[j] * freq[i].

    This is the one function that is judged on dtype. A float32 x gives float32, and a float64 or integer x gives
    float64; other dtypes are not tried.
    Wherever x or freq is float32, values need only be right to 1e-4. For entries of about 1 and a float64 freq,
    that must still hold at position 100,000, where an angle held in float32 is off by far more.

    >>> x = np.array([[1, 1, 0, 0]])
    >>> rope_half(x, np.array([2]), np.array([1.0, 0.01])).round(4).tolist()
    [[-0.4161, 0.9998, 0.9093, 0.02]]
    """
    raise NotImplementedError


def llama3_freqs(
    d: int,
    base: float = 500000.0,
    factor: float = 8.0,
    low_freq_factor: float = 1.0,
    high_freq_factor: float = 4.0,
    original_length: int = 8192,
) -> np.ndarray:
    """Llama 3.1's frequencies: fast pairs are kept, slow ones interpolated, the rest blended. Returns shape (d/2,).

    Start from the standard frequencies for base. A pair of frequency f makes t = original_length * f / (2 * pi)
    turns in the original context, and its new frequency is

        f                                 where t is above high_freq_factor
        f / factor                        where t is below low_freq_factor
        s * f + (1 - s) * f / factor      between, with s = (t - low_freq_factor) / (high_freq_factor - low_freq_factor)

    As in exercise 1, frequencies must be right to a relative 1e-12. For the blended ones, 1e-7 will do.
    Here the four pairs make 318, 31.8, 3.18 and 0.318 turns:

    >>> llama3_freqs(8, base=10000.0, original_length=2000).round(6).tolist()
    [1.0, 0.1, 0.007617, 0.000125]
    """
    raise NotImplementedError


def decode_step(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, keys: np.ndarray, values: np.ndarray, base: float = 10000.0
) -> tuple:
    """Attend from one new token, using a cache. Returns (output, keys, values).

    q and k have shape (d,), and v has shape (dv,). The cache holds the T earlier tokens: keys, of shape (T, d),
    are already rotated, and values have shape (T, dv). T may be 0, or in the thousands. The new token is at
    position T.

    1. Rotate q and k to position T, in adjacent pairs as in exercise 4, with the frequencies for base.
    2. The new cache has the rotated k and the plain v as its last rows: shapes (T + 1, d) and (T + 1, dv).
    3. output, of shape (dv,), is softmax(new keys @ rotated q / sqrt(d)) @ new values.

    Token by token this gives the rows of rope_attention's output, so the softmax must again stay right for scores
    in the thousands, of either sign.

    >>> x = np.array([1.0, 0.0])
    >>> output, keys, values = decode_step(x, x, np.array([20.0]), np.array([x]), np.array([[10.0]]))
    >>> output.round(2).tolist(), keys.round(4).tolist(), values.tolist()
    ([15.81], [[1.0, 0.0], [0.5403, 0.8415]], [[10.0], [20.0]])
    """
    raise NotImplementedError
