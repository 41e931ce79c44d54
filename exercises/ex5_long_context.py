"""Exercise 5: stretching the context.

Past its training length, plain RoPE breaks: the slow pairs reach angles that the model has never seen. Position
interpolation (Chen et al. 2023, arXiv 2306.15595) and NTK-aware scaling both slow those pairs down. They change
only the frequencies, so scores still depend on the offset alone.

The standard frequencies are base ** (-2i / d) for i = 0, ..., d/2 - 1. You may build on your earlier work:
`from ex1_relative_distance import rope_freqs`.

Rules for every function:
- Leave the arguments untouched, and accept integer arrays without truncating the result.
- Work for every even d, from 2 up, unless the function says otherwise. Positions may be negative, fractional
  or as large as 100,000.
- Shapes must be exact and values right to 1e-7, and frequencies to a relative 1e-12, which float32 cannot do.
- Keep the parameters' names and defaults.
- Import only NumPy, the standard library and your own files.

Later exercises may build on wavelengths and interpolated_freqs. So take slices of arrays and NumPy's own numbers,
and return a new, unrounded float64 array each time: not a list, a cached array or the argument itself.

Check your work with `grader check ex5_long_context`.
"""

import numpy as np


def wavelengths(freq: np.ndarray) -> np.ndarray:
    """The number of positions in which each pair makes one whole turn: 2 * pi / freq. Returns freq's shape.

    >>> wavelengths(np.array([1.0, 0.1, 0.01, 0.001])).round(2).tolist()
    [6.28, 62.83, 628.32, 6283.19]
    """
    raise NotImplementedError


def interpolated_freqs(d: int, scale: float, base: float = 10000.0) -> np.ndarray:
    """Position interpolation. Returns shape (d/2,).

    These are the frequencies under which position p gets the angles that position p / scale had under the
    standard frequencies for base. scale is any positive number.

        p * result[i] == (p / scale) * base ** (-2i / d)

    >>> interpolated_freqs(8, 4).round(6).tolist()
    [0.25, 0.025, 0.0025, 0.00025]
    """
    raise NotImplementedError


def ntk_freqs(d: int, scale: float, base: float = 10000.0) -> np.ndarray:
    """NTK-aware scaling, for d of 4 or more and any positive scale. Returns shape (d/2,).

    These are the standard frequencies for a raised base:

        raised base = base * scale ** (d / (d - 2))

    The fastest pair keeps its speed, so neighbours stay distinct, while the slowest is slowed by exactly scale:

    >>> ntk_freqs(8, 8).round(6).tolist()
    [1.0, 0.05, 0.0025, 0.000125]
    """
    raise NotImplementedError
