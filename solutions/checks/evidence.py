"""Judge an answer to the challenge by its properties. The checks and the known mistakes both use this."""

from typing import NamedTuple

import numpy as np

from solutions.ex1_relative_distance import rope_apply, rope_freqs, score
from solutions.ex4_attention import rope_attention


class Flaw(NamedTuple):
    kind: str
    message: str


def as_arrays(result, count):
    """The members of `result` as finite real arrays, or None if it is not `count` of those."""
    if not isinstance(result, tuple | list | np.ndarray):
        return None
    try:
        arrays = [np.asarray(part) for part in result]
    except (TypeError, ValueError):
        return None
    if len(arrays) == count and all(array.dtype.kind in "biuf" and np.isfinite(array).all() for array in arrays):
        return [array.astype(float) for array in arrays]
    return None


def example_flaw(result, d):
    arrays = as_arrays(result, 4)
    if arrays is None or any(pair.shape != (2,) for pair in arrays[2:]):
        return Flaw("form", "The result must be (q, k, (m1, n1), (m2, n2)), all of finite real numbers.")
    q, k, (m1, n1), (m2, n2) = arrays
    if q.shape != (d,) or k.shape != (d,):
        kind = "size" if q.ndim == k.ndim == 1 else "form"
        return Flaw(kind, f"q and k have shapes {q.shape} and {k.shape}. Both must be ({d},).")
    freq = rope_freqs(d)
    first, second = score(q, k, m1, n1, freq), score(q, k, m2, n2, freq)
    scores = f"The scores are {first:.8g} at ({m1:g}, {n1:g}) and {second:.8g} at ({m2:g}, {n2:g})."
    if not np.isclose(first, second, rtol=1e-7, atol=1e-7):
        return Flaw("unequal", f"{scores} They must be equal.")
    if not min(abs(first), abs(second)) > 1e-6:
        return Flaw("zero", f"{scores} Each must be larger than 1e-6 in size.")
    if np.allclose(rope_apply(q, m1, freq), rope_apply(q, m2, freq)):
        kind = "same_position" if m1 == m2 else "same_vector"
        return Flaw(kind, f"q rotated to {m1:g} and q rotated to {m2:g} are the same vector. They must differ.")
    return None


def probe_flaw(result, n_positions, d):
    arrays = as_arrays(result, 3)
    if arrays is None:
        return Flaw("form", "The result must be (Q, K, V): three arrays of finite real numbers.")
    for name, rows in zip("QKV", arrays, strict=True):
        if rows.shape != (n_positions, d):
            return Flaw("size", f"{name} has shape {rows.shape}. It must be ({n_positions}, {d}).")
        if not np.allclose(rows[2:], rows[1], rtol=1e-12, atol=1e-15):
            return Flaw("rows", f"The rows of {name} after the first are not identical.")
        rows[2:] = rows[1]  # rounding is forgiven, but may not carry the position
    column = rope_attention(*arrays)[0][:, 0]
    steps = np.diff(column)
    onward = steps * np.sign(steps[0]) > 1e-12
    if onward.all():
        return None
    row = int(np.argmin(onward))
    message = (
        f"Column 0 of the output goes from {column[row]:.12g} at row {row} to {column[row + 1]:.12g} at row "
        f"{row + 1}. It must rise at every row, or fall at every row, by more than 1e-12."
    )
    V = arrays[2]
    if V[0, 0] == V[1, 0]:
        return Flaw("constant", message)
    return Flaw("wavers" if steps.min() < -1e-12 and steps.max() > 1e-12 else "stalls", message)
