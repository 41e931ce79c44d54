"""Exercise 3: larger dimensions, and an experiment of your own.

A score is a sum over pairs, and each pair's share depends on the offset alone. So the property holds at
d = 64 for the same reason as at d = 2. Here you split a score into its shares, lay out all the scores in a
grid, and design a test that tells encoders with the property from those without.

You may build on your earlier work: `from ex1_relative_distance import rope_apply`.

Rules for every function:
- Leave the arguments untouched, and accept integer arrays without truncating the result.
- Work for every even d, from 2 up, unless the function says otherwise. Positions may be negative, fractional
  or as large as 100,000.
- Shapes must be exact and values right to 1e-7. Keep the parameters' names and defaults.
- Import only NumPy, the standard library and your own files.

Check your work with `grader check ex3_larger_dimensions`.
"""

from collections.abc import Callable

import numpy as np


def pair_scores(q: np.ndarray, k: np.ndarray, m: float, n: float, freq: np.ndarray) -> np.ndarray:
    """Each pair's share of the score of q at position m and k at position n. Returns shape (d/2,).

    With q' and k' the two vectors rotated as in exercise 1,

        share[i] = q'[2i] * k'[2i] + q'[2i + 1] * k'[2i + 1]

    so the shares add up to the score. At offset 2 the fast pair has turned far, and the slow one hardly at all:

    >>> v = np.array([1, 0, 1, 0])
    >>> pair_scores(v, v, 3, 1, np.array([1.0, 0.01])).round(4).tolist()
    [-0.4161, 0.9998]
    """
    raise NotImplementedError


def score_grid(q: np.ndarray, k: np.ndarray, n_positions: int, freq: np.ndarray) -> np.ndarray:
    """The scores at all positions from 0 to N - 1, where N = n_positions is 1 or more. Returns shape (N, N).

    Entry [m, n] is the score of q at position m and k at position n: rows are queries, columns are keys. Each
    diagonal is constant (the grid is Toeplitz), but the grid is not symmetric, since the offset has a sign.

    >>> score_grid(np.array([1, 0]), np.array([1, 1]), 3, np.array([1.0])).round(2).tolist()
    [[1.0, -0.3, -1.33], [1.38, 1.0, -0.3], [0.49, 1.38, 1.0]]
    """
    raise NotImplementedError


def is_offset_invariant(encode: Callable, d: int) -> bool:
    """True when, for fixed q and k, encode(q, m) @ encode(k, n) depends on the signed offset m - n alone.

    This is your own experiment. encode(vec, pos) takes one vector of shape (d,) and one position, and returns
    shape (d,). You are handed sound and broken encoders, and must tell them apart by trying them.

    - A sound encoder need not be this course's RoPE, nor keep lengths. Its dot products at one offset agree
      to 1e-9.
    - For typical random vectors, a broken one is off by more than 1e-3 at many pairs of positions from 0 to 32.
      But some err by little more than that. Some are right up to position 20, or wherever one of the two
      positions is small. Some are right at offset 0, or at all the odd, all the even or all the small offsets.

    Your verdict must not rest on luck: you may be asked about one encoder several times. There is time for some
    20,000 calls of encode, and far fewer will do.

    >>> is_offset_invariant(lambda vec, pos: 2 * vec, 4)
    True
    >>> is_offset_invariant(lambda vec, pos: vec + pos, 4)
    False
    """
    raise NotImplementedError
