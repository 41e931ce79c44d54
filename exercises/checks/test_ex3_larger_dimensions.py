import numpy as np
from advice import FLOATS, PRECISION, QUARTER, call, check

HALF = np.sqrt(0.5)


def test_shares(student):
    """pair_scores gives each pair's share"""
    q, k, freq = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], [2.0, 1.0, 1.0, 3.0, 1.0, 2.0], [QUARTER, 2 * QUARTER, 3 * QUARTER]
    rule = "At position 0 nothing turns, and share i is the products in columns 2i and 2i + 1 added together."
    check(call(student.pair_scores, q, k, 0, 0, freq), [4, 15, 17], rule)
    rule = "Pair i of q turns by m * freq[i], and pair i of k turns the same way by n * freq[i]."
    slips = [([3, -15, 4], f"Those are the shares at the opposite offset. {rule}")]
    check(call(student.pair_scores, q, k, 2, 1, freq), [-3, -15, -4], rule, slips=slips)
    check(call(student.pair_scores, q, k, 1, 2, freq), [3, -15, 4], "The offset has a sign: 1 and -1 differ.")
    check(call(student.pair_scores, [1, 0], [1, 0], 1, 0, [QUARTER / 2]), [HALF], FLOATS)
    rule = "Either position may be fractional, or negative."
    check(call(student.pair_scores, [1.0, 0.0], [0.0, 1.0], 0.25, -0.75, [QUARTER]), [1], rule)
    check(call(student.pair_scores, [1.0, 0.0], [1.0, 0.0], 100_001, 0, [QUARTER / 2]), [HALF], PRECISION)


def test_grid(student):
    """score_grid has queries in its rows and keys in its columns"""
    grid = np.array([[1, -2, -1], [2, 1, -2], [-1, 2, 1]])
    rule = "Entry [m, n] is the score of q at m and k at n, for all m and n from 0 to N - 1, with no mask or scale."
    slips = [
        (grid.T, "That is the transpose. Rows are the query's positions, and columns the key's."),
        (np.tril(grid) + np.tril(grid, -1).T, "That is symmetric, but offsets 1 and -1 score differently."),
    ]
    check(call(student.score_grid, [1.0, 0.0], [1.0, 2.0], 3, [QUARTER]), grid, rule, slips=slips)
    check(call(student.score_grid, [1, 0], [1, 0], 2, [QUARTER / 2]), np.array([[1, HALF], [HALF, 1]]), FLOATS)
    rule = "The grid has N rows and N columns, all filled in, whatever d is."
    check(call(student.score_grid, [1.0, 0.0], [2.0, 0.0], 9, [0.0]), np.full((9, 9), 2), rule)


def circling(vec, pos):
    """A sound encoder that is not RoPE."""
    angles = np.array([pos, pos + 1])
    return np.array([vec[:2] @ np.cos(angles), vec[:2] @ np.sin(angles), 0, 0])


def erring(error, first=0):
    return lambda vec, pos: circling(vec, pos) + np.array([0, 0, 0, error**0.5 * (pos >= first and pos * pos % 7 < 2)])


def far_apart(vec, pos):
    """Positions less than 5 apart never share a direction, and the others only sometimes do."""
    return np.eye(10)[int(pos) % 5 + 5 * (pos * pos % 7 < 2)] * vec[0]


def judge(student, encode, is_sound, rule, d=4):
    def given(vec, pos):
        if np.shape(vec) != (d,):
            raise ValueError(f"encode takes one vector of shape (d,), here ({d},), and was given shape {np.shape(vec)}")
        return encode(np.asarray(vec), pos)

    verdict = student.is_offset_invariant(given, d)
    check(verdict, is_sound, rule, what=f"Your verdict on a {'sound' if is_sound else 'broken'} encoder")


def test_experiment(student):
    """is_offset_invariant tells sound encoders from broken ones"""
    rule = "It gives 2 * vec at every position. Keep q and k fixed while positions move, and let lengths change."
    judge(student, lambda vec, pos: 2 * vec, True, rule, d=6)
    rule = "It gives vec + pos. Compare scores that share an offset, and say True only after trying all of them."
    judge(student, lambda vec, pos: vec + pos, False, rule)
    rule = "Its score changes with the offset and its sign. Compare only scores with one m - n, allowing for rounding."
    judge(student, circling, True, rule)
    judge(student, erring(4e-10), True, "It has rounding errors. Scores at one offset need only agree to 1e-9.")
    judge(student, lambda vec, pos: circling(vec, pos * pos), False, "It is right at offset 0 only. Try every offset.")
    rule = "It is right up to position 20 only. Try positions all the way to 32."
    judge(student, lambda vec, pos: circling(vec, min(pos, 20)), False, rule)
    rule = "It is wrong only where both positions are past 4. Move both, and say True only after every loop has ended."
    judge(student, erring(1.0, first=5), False, rule)
    rule = "It is right at odd offsets only. Try every offset, at every position."
    judge(student, lambda vec, pos: vec * (2 if pos % 2 else 0.5), False, rule)
    rule = "It is right at even offsets only. Try every offset, at every position."
    judge(student, lambda vec, pos: circling(vec, pos + pos % 2), False, rule)
    judge(student, far_apart, False, "It is right at offsets from -4 to 4 only. Try the large ones too.", d=10)
    judge(student, erring(1.9e-3), False, "It is off by less than 0.002. Draw the line between 1e-9 and 1e-3.")
    rule = "It reverses the entries at some positions, which vectors of ones cannot show. Try random vectors."
    judge(student, lambda vec, pos: vec[::-1] if pos * pos % 7 < 2 else vec, False, rule)
