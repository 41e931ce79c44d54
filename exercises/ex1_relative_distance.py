"""Exercise 1: the score depends on the offset alone.

RoPE cuts a vector of length d into d/2 pairs of neighbours, and turns each pair by an angle that grows with
the token's position. Turning the query by a and the key by b leaves only the difference in their dot product,
because R(a).T @ R(b) == R(b - a). Here you build that from one pair up, and watch it happen.

Rules for every function:
- Leave the arguments untouched, and accept integer arrays without truncating the result.
- Work for every even d, from 2 up, unless the function says otherwise. Positions may be negative, fractional
  or as large as 100,000.
- Shapes must be exact and values right to 1e-7. Keep the parameters' names and defaults.
- Import only NumPy, the standard library and your own files.

Later exercises build on these functions. So take slices of arrays and NumPy's own numbers, and return a new, unrounded
float64 array each time: not a list, a cached array or the argument itself. Work out angles in float64 even when a
vector is float32. The result for such a vector need only be right to 1e-4, in either dtype.

Check your work with `grader check ex1_relative_distance`.
"""

import numpy as np


def rotate_pair(x: np.ndarray, theta: float) -> np.ndarray:
    """Turn the point x, of shape (2,), counter-clockwise by theta radians. Returns shape (2,).

        R(theta) = | cos(theta)  -sin(theta) |        result = R(theta) @ x
                   | sin(theta)   cos(theta) |

    A twelfth of a turn lifts (1, 0) above the axis:

    >>> rotate_pair(np.array([1.0, 0.0]), np.pi / 6).round(4).tolist()
    [0.866, 0.5]
    """
    raise NotImplementedError


def rope_freqs(d: int, base: float = 10000.0) -> np.ndarray:
    """The standard frequencies, in radians per position: one for each pair. Returns shape (d/2,).

        freq[i] = base ** (-2i / d)        for i = 0, 1, ..., d/2 - 1

    A large position magnifies their error, so each must be right to a relative 1e-12: no float32, no rounding.
    They form a ladder, from fast pairs that tell neighbours apart to slow ones that measure long distances:

    >>> rope_freqs(8).round(6).tolist()
    [1.0, 0.1, 0.01, 0.001]
    """
    raise NotImplementedError


def rope_apply(vec: np.ndarray, pos: float, freq: np.ndarray) -> np.ndarray:
    """Rotate vec, of shape (d,), to position pos. Returns shape (d,).

    Pair i is the neighbours (vec[2i], vec[2i + 1]). It turns counter-clockwise by pos * freq[i] and stays in
    its two columns. freq has shape (d/2,), and need not be the standard frequencies.

    At position 2 the first pair here turns by 2 radians and the second by 0.02:

    >>> rope_apply(np.array([1, 0, 1, 0]), 2, np.array([1.0, 0.01])).round(4).tolist()
    [-0.4161, 0.9093, 0.9998, 0.02]
    """
    raise NotImplementedError


def score(q: np.ndarray, k: np.ndarray, m: float, n: float, freq: np.ndarray) -> float:
    """The dot product of q rotated to position m with k rotated to position n. Returns a number.

    q and k have shape (d,). Nothing is scaled or rounded. The score depends on the signed offset m - n alone:
    offset 0 gives the plain q @ k, and offsets 2 and -2 differ.

    >>> np.random.seed(5)
    >>> q, k, freq = np.random.randn(4), np.random.randn(4), np.array([1.0, 0.01])
    >>> [round(score(q, k, m, n, freq), 4) for m, n in [(0, 0), (5, 5), (10, 10)]]
    [-2.5362, -2.5362, -2.5362]
    >>> [round(score(q, k, m, n, freq), 4) for m, n in [(3, 1), (7, 5), (20, 18), (2, 0)]]
    [-1.2283, -1.2283, -1.2283, -1.2283]
    >>> round(score(q, k, 1, 3, freq), 4)
    -2.4973
    """
    raise NotImplementedError


def scores_by_offset(q: np.ndarray, k: np.ndarray, pairs: list, freq: np.ndarray) -> dict:
    """Score every (m, n) in the list `pairs`, and group the scores by the signed offset m - n.

    Returns a dict from each offset to a list with one score for every (m, n) that has it, repeats included, in
    the order given. The keys may come in any order.

    >>> q, k = np.array([1.0, 0.0]), np.array([0.0, 1.0])
    >>> groups = scores_by_offset(q, k, [(3, 1), (1, 3), (7, 5)], np.array([1.0]))
    >>> np.round(groups[2], 4).tolist(), np.round(groups[-2], 4).tolist()
    ([0.9093, 0.9093], [-0.9093])
    """
    raise NotImplementedError
