"""Exercise 4: RoPE inside attention.

Attention by itself is blind to order. RoPE gives it order in every layer, by turning the queries and keys just
before they are compared. The values, which carry the content, are left alone.

You may build on your earlier work: `from ex1_relative_distance import rope_apply, rope_freqs`.

Rules for every function:
- Leave the arguments untouched, and accept integer arrays without truncating the result.
- Work for every even d, from 2 up, unless the function says otherwise. Positions may be negative, fractional
  or as large as 100,000.
- Shapes must be exact and values right to 1e-7. Keep the parameters' names and defaults.
- Import only NumPy, the standard library and your own files.

Later exercises may build on rope. So take slices of arrays and NumPy's own numbers, and return a new, unrounded
float64 array each time: not a list, a cached array or the argument itself.

Check your work with `grader check ex4_attention`.
"""

import numpy as np


def rope(vec: np.ndarray, pos: float, base: float = 10000.0) -> np.ndarray:
    """Rotate vec, of shape (d,), to position pos with the standard frequencies for base. Returns shape (d,).

    Pair (2i, 2i + 1) turns counter-clockwise by pos * base ** (-2i / d).

    >>> rope(np.array([1, 0, 1, 0]), 2, base=100.0).round(4).tolist()
    [-0.4161, 0.9093, 0.9801, 0.1987]
    """
    raise NotImplementedError


def rope_attention(Q: np.ndarray, K: np.ndarray, V: np.ndarray, base: float = 10000.0) -> tuple:
    """One head of causal attention. Returns (output, weights), of shapes (N, dv) and (N, N).

    Q and K have shape (N, d), and V has shape (N, dv). N is 1 or more, and may be over 100; dv may be odd, and
    need not equal d.

    1. Rotate row p of Q and of K to position p, counting from 0, with the frequencies for base. V is untouched.
    2. scores[m, n] = (rotated Q[m]) @ (rotated K[n]) / sqrt(d)
    3. Token m sees tokens 0 to m, itself included. Row m of the weights is the softmax of those scores,
       exp(s) / sum(exp(s)), and 0 for every later token.
    4. output = weights @ V

    The softmax must stay right for scores in the thousands, of either sign, where exp overflows or gives 0.
    It helps that a softmax is unchanged when one number is subtracted from all its scores.

    >>> same = np.array([[1.0, 0.0], [1.0, 0.0]])
    >>> output, weights = rope_attention(same, same, np.array([[10.0], [20.0]]))
    >>> weights.round(4).tolist()
    [[1.0, 0.0], [0.4194, 0.5806]]
    >>> output.round(2).tolist()
    [[10.0], [15.81]]
    """
    raise NotImplementedError
