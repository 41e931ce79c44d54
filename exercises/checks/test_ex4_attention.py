import numpy as np
from advice import BASE, FLOATS, PRECISION, QUARTER, call, check, check_new_array, parts


def test_rope(student):
    """rope rotates with the frequencies for its base"""
    vec = [1.0, 0.0, 1.0, 0.0]
    rule = "Pair (2i, 2i + 1) turns counter-clockwise by pos * base ** (-2i / d), where d is the length of vec."
    check(call(student.rope, vec, 2), [-0.4161, 0.9093, 0.9998, 0.02], rule, atol=1e-4)
    check(call(student.rope, vec, 2, base=100.0), [-0.4161, 0.9093, 0.9801, 0.1987], BASE, atol=1e-4)
    check(call(student.rope, vec, -100 * QUARTER), [1, 0, 0, -1], f"Any number may be a position. {PRECISION}")
    check(call(student.rope, [1, 0], 2), [-0.4161, 0.9093], FLOATS, atol=1e-4)
    check_new_array(student.rope, np.ones(2), 0)


def attend(student, Q, K, V, **options):
    n, dv = np.shape(V)
    return parts(call(student.rope_attention, Q, K, V, **options), ("output", "weights"), [(n, dv), (n, n)])


def check_rows(weights):
    assert np.isfinite(weights).all(), (
        "The weights hold nan. Every row needs a visible token, so the diagonal is never hidden. And 0 * inf is nan, "
        "so put -inf in the hidden places by indexing or with np.where."
    )
    assert np.abs(np.triu(weights, 1)).max() < 1e-7, (
        "A token gives weight to a later one. Before the softmax, set the scores above the diagonal to -inf: "
        "a score of 0 still gets weight."
    )
    rule = (
        "Each row adds up to 1. Mask first, then divide each row by its own sum, with nothing added to it. "
        "A sum over an axis needs keepdims=True to line up with its row."
    )
    check(weights.sum(axis=1), np.ones(len(weights)), rule, what="The list of row sums of the weights")


def second_row(student, q, k, **options):
    """How much higher the second of three tokens scores itself than it scores the first."""
    _, weights = attend(student, [q] * 3, k, np.ones((3, 1)), **options)
    return np.log(weights[1, 1] / weights[1, 0])


def test_small_scores(student):
    """rope_attention masks, takes the softmax, scales, rotates, and mixes the values"""
    Q, K, V = np.random.RandomState(0).randn(3, 3, 4)
    output, weights = attend(student, Q, K, V)
    check_rows(weights)
    check(output, weights @ V, "The output is weights @ V, with V as given: it is not rotated.", what="The output")
    for n in (3, 130):
        _, weights = attend(student, np.zeros((n, 2)), np.ones((n, 2)), np.ones((n, 2)))
        rule = "With all scores 0, token m shares its weight equally among tokens 0 to m. "
        rule += "Mask by position, not by value, and with no window."
        check(weights, np.tri(n) / np.arange(1, n + 1)[:, None], rule, what="The table of weights")
    first = np.eye(16)[0]
    rule = "Scores are divided by sqrt(d), once, where d is the width of Q. Here a dot product is 4, and d is 16."
    lead = second_row(student, 4 * first, [0 * first, first, first])
    check(lead, 1.0, f"{rule} The softmax subtracts one number from a whole row.", what="The score behind the weights")
    rule = "Rows are queries and columns are keys. Row p of both Q and K turns counter-clockwise to position p."
    lead = second_row(student, [1.0, 0.0], [[0.0, 2**0.5], [0.0, 0.0], [0.0, 0.0]])
    check(-lead, np.sin(1), rule, what="The score at (1, 0), behind the weights,")
    lead = second_row(student, [0.0, 0.0, 2.0, 0.0], [[0.0, 0.0, 0.0, 1.0]] * 3, base=4.0)
    check(-lead, np.sin(0.5), BASE, what="The score at (1, 0), behind the weights,")
    output, _ = attend(student, [[1, 0]] * 2, [[1, 0]] * 2, [[10], [20]])
    check(output, np.array([[10], [15.8056]]), FLOATS, atol=1e-3, what="The output")


def test_large_scores(student):
    """rope_attention stays right for scores in the thousands"""
    rule = "Mask with -inf. Then subtract each row's own maximum before exp, and do not clip."
    Q, V = [[70.0, 0.0]] * 2, [[10.0], [20.0]]
    for K in (Q, [[-70.0, 0.0], [70.0, -70.0]]):
        check(attend(student, Q, K, V)[1], np.eye(2), rule, what="The table of weights")
