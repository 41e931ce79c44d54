"""Exercise 2: equal scores, different vectors.

Two pairs of positions with the same offset get the same score. That does not make the rotated vectors the
same: each one still depends on its own position. Here you lay them side by side.

You may build on your earlier work: `from ex1_relative_distance import rope_apply`.

Rules for every function:
- Leave the arguments untouched, and accept integer arrays without truncating the result.
- Work for every even d, from 2 up, unless the function says otherwise. Positions may be negative, fractional
  or as large as 100,000.
- Shapes must be exact and values right to 1e-7. Keep the parameters' names and defaults.
- Import only NumPy, the standard library and your own files.

Later exercises may build on rotate_at. So take slices of arrays and NumPy's own numbers, and return a new,
unrounded float64 array each time: not a list, a cached array or the argument itself.

Check your work with `grader check ex2_distinct_vectors`.
"""

import numpy as np


def rotate_at(vec: np.ndarray, positions: np.ndarray, freq: np.ndarray) -> np.ndarray:
    """Rotate one vector, of shape (d,), to each of several positions. Returns shape (len(positions), d).

    Row j is vec with each pair (2i, 2i + 1) turned counter-clockwise by positions[j] * freq[i], as in
    exercise 1. There is at least one position; they may come in any order, and may repeat.

    >>> rotate_at(np.array([1, 0]), np.array([3, 0, 0.5]), np.array([1.0])).round(4).tolist()
    [[-0.99, 0.1411], [1.0, 0.0], [0.8776, 0.4794]]
    """
    raise NotImplementedError


def vectors_differ(vec: np.ndarray, pos_a: float, pos_b: float, freq: np.ndarray) -> bool:
    """True when vec rotated to pos_a and vec rotated to pos_b are not `np.allclose`, at its default tolerances.

    Different positions usually give different vectors, but not always. The answer is False for equal positions,
    for a zero vector, and when every non-zero pair makes a whole number of turns between the two positions.

    >>> vec = np.array([1.0, 2.0, 3.0, 4.0])
    >>> vectors_differ(vec, 3, 20, np.array([1.0, 0.01]))
    True
    >>> vectors_differ(vec, 3, 11, np.array([np.pi / 2, np.pi / 4]))  # two whole turns, and one
    False
    """
    raise NotImplementedError
