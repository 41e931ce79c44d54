"""Only the form of the evidence: judging its properties would take a solution to the earlier exercises."""

import numpy as np


def shapes(result):
    return [np.shape(part) for part in result] if np.iterable(result) else None


def test_example_form(student):
    """same_score_different_vectors gives two vectors, and two pairs with different query positions"""
    for d in (4, 16):
        result = student.same_score_different_vectors(d)
        assert shapes(result) == [(d,), (d,), (2,), (2,)], (
            f"Return (q, k, (m1, n1), (m2, n2)), with {d} entries in q and k."
        )
        assert result[2][0] != result[3][0], "m1 equals m2, so the two rotated queries are the same."
        assert np.any(result[0]) and np.any(result[1]), "q or k is all zeros, so both scores are 0."


def test_probe_form(student):
    """position_probe gives three arrays whose rows after the first are identical"""
    for n_positions, d in [(4, 4), (9, 16)]:
        result = student.position_probe(n_positions, d)
        assert shapes(result) == [(n_positions, d)] * 3, f"Return (Q, K, V), each of shape ({n_positions}, {d})."
        for name, rows in zip("QKV", result, strict=True):
            assert np.allclose(rows[2:], rows[1]), f"The rows of {name} after the first are not identical."
        assert result[2][0][0] != result[2][1][0], (
            "Column 0 of V is the same in every row, so every average of it is the same too, whatever the weights."
        )
