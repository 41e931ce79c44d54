import numpy as np
from advice import BASE, PRECISION, QUARTER, check

WHOLE = "Every entry is 0. Is the array one of integers, which loses the fractions written into it?"


def test_encoding(student):
    """sinusoidal_encoding gives the first positions"""
    rule = "There is a row for each position from 0. Sines go in the even columns, and cosines in the odd ones."
    check(student.sinusoidal_encoding(1, 4), np.array([[0, 1, 0, 1]]), rule)
    table = np.array([[0, 1, 0, 1], [0.8415, 0.5403, 0.01, 1], [0.9093, -0.4161, 0.02, 0.9998]])
    rule = "Columns 2i and 2i + 1 share one angle, pos * base ** (-2i / d). There i counts pairs, not columns."
    check(student.sinusoidal_encoding(3, 4), table, rule, atol=1e-4)
    check(student.sinusoidal_encoding(2, 4, base=4)[1][2], np.sin(0.5), BASE, atol=1e-4, what="Entry [1, 2]")
    check(student.sinusoidal_encoding(3001, 4)[3000][2], np.sin(30), PRECISION, what="Entry [3000, 2]")


def test_shift(student):
    """sinusoidal_shift gives the identity for no shift, and a block for each pair"""
    check(student.sinusoidal_shift(0, 4), np.eye(4), "A shift of 0 changes nothing, so its matrix is the identity.")
    block = np.array([[0.5403, 0.8415], [-0.8415, 0.5403]])
    rule = "The block's first row makes the new sine, and its second the new cosine. See the docstring's two formulas."
    slips = [
        (block.T, "That shifts by -k. PE holds the sine first, so the block is not exercise 1's R."),
        (0 * block, WHOLE),
    ]
    check(student.sinusoidal_shift(1, 2), block, rule, atol=1e-4, slips=slips)
    slow_quarter = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, -1, 0]])
    rule = "The block in rows and columns 2i and 2i + 1 has the angle k * freq[i], and k may be fractional."
    check(student.sinusoidal_shift(100 * QUARTER, 4), slow_quarter, rule, atol=1e-4)
    check(student.sinusoidal_shift(-100 * QUARTER, 4), slow_quarter.T, f"k may be negative. {PRECISION}")
    check(student.sinusoidal_shift(4 * QUARTER, 4, base=16), slow_quarter, BASE)


def test_slopes(student):
    """alibi_slopes runs down to 1/256 for any number of heads"""
    rule = "The slope is 2 ** (-8h / H), and h counts from 1 to H. Use / and not //."
    check(student.alibi_slopes(4), [1 / 4, 1 / 16, 1 / 64, 1 / 256], rule)
    check(student.alibi_slopes(16), np.cumprod([0.5**0.5] * 16), rule)


def test_bias(student):
    """alibi_bias gives the bias of two heads"""
    distances = np.array([[0, 1, 2], [1, 0, 1], [2, 1, 0]])
    bias = np.array([-distances / 16, -distances / 256])
    rule = "Heads come first, each with its own slope. The bias is -slope * abs(m - n) on both sides of the diagonal."
    slips = [(-bias, "The sign is wrong. The bias lowers the scores of distant tokens."), (0 * bias, WHOLE)]
    check(student.alibi_bias(3, 2), bias, rule, slips=slips)
    check(student.alibi_bias(3, 1), bias[1:], "One head still has an axis of its own, and the slope 1/256.")
