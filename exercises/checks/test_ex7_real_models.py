import numpy as np
from advice import BASE, FLOATS, PRECISION, QUARTER, call, check, parts

HALF = np.sqrt(0.5)


def test_layout(student):
    """to_half_layout puts the even columns first"""
    before, after = np.array([10, 11, 20, 21, 30, 31]), np.array([10, 20, 30, 11, 21, 31])
    slips = [([10, 21, 11, 30, 20, 31], "That converts the other way, from halves to neighbours.")]
    check(call(student.to_half_layout, before), after, "Columns 0, 2, 4 come first, and then 1, 3, 5.", slips=slips)
    for shape in [(2, 1), (2, 3, 1)]:
        rule = "Only the last axis is reordered, however many come before it: see x[..., ] and axis=-1."
        check(call(student.to_half_layout, np.tile(before, shape)), np.tile(after, shape), rule)


def test_rope_half(student):
    """rope_half pairs by halves, and keeps float32"""
    x, freq = np.tile([1.0, 2.0, 3.0, 4.0], (3, 1)), [QUARTER, 2 * QUARTER]
    rows = np.array([[1, 2, 3, 4], [-3, -2, 1, -4], [-1, 2, -3, 4]])
    rule = (
        "Column i and column i + d/2 turn counter-clockwise by positions[j] * freq[i], from their old values, and "
        "stay where they are. These frequencies make a quarter and a half turn for each position."
    )
    check(call(student.rope_half, x, [0, 1, 2], freq), rows, rule, atol=1e-4)
    rule = "Row j goes to positions[j], which need not be j, or a whole number."
    check(call(student.rope_half, x, [4, 2, 0], [QUARTER / 2, QUARTER]), rows[::-1], rule, atol=1e-4)
    check(call(student.rope_half, x, [0, 0.5, 1], [2 * QUARTER, 4 * QUARTER]), rows, rule, atol=1e-4)
    rule = "x may have leading axes. Count from the end: rows are the second last axis, and columns the last."
    check(
        call(student.rope_half, np.tile(x, (2, 2, 1, 1)), [0, 1, 2], freq), np.tile(rows, (2, 2, 1, 1)), rule, atol=1e-4
    )
    for dtype, position, rule in [
        (np.float64, 100_001, "Work out the angles in float64. A float64 x gives float64."),
        (np.float32, 1, "A float32 x gives float32. Mixing it with float64 gives float64, so convert at the end."),
        (np.float32, 100_001, "Work out the angles in float64 even for a float32 x, and convert only at the end."),
        (np.int64, 1, f"An integer x gives float64. {FLOATS}"),
    ]:
        turned = call(student.rope_half, np.array([[1, 0]], dtype=dtype), [position], [QUARTER / 2])
        want = np.full((1, 2), HALF, dtype=np.float32 if dtype is np.float32 else float)
        check(turned, want, rule, atol=1e-4, dtype=True)
    rule = "Keep the positions in float64 too: float32 cannot hold a large fractional one."
    check(call(student.rope_half, [[1.0, 0.0]], [60_001 * QUARTER], [1.0]), np.array([[0, 1]]), rule)


def test_llama3(student):
    """llama3_freqs keeps, blends and slows"""
    rule = (
        "Here the pairs make 300, 30, 3 and 0.3 turns, by original_length * f / (2 * pi). The first two are kept, the "
        "last is divided by factor, and the third has s = 2/3 of the kept frequency and 1/3 of the divided one."
    )
    settings = {"base": 10000.0, "original_length": 600 * np.pi}
    check(student.llama3_freqs(8, **settings), [1, 0.1, 0.01 * 17 / 24, 0.000125], rule)
    settings |= {"factor": 2.0, "low_freq_factor": 20.0, "high_freq_factor": 60.0}
    rule = "Use the factor, low_freq_factor and high_freq_factor that are given, and not their defaults."
    check(student.llama3_freqs(8, **settings), [1, 0.0625, 0.005, 0.0005], rule)
    check(student.llama3_freqs(4), [1, 0.000525], "Keep the defaults that the stub gave.", atol=1e-6)
    check(student.llama3_freqs(4, base=9.0), [1, 1 / 3], PRECISION, atol=0, rtol=1e-12)


def decode(student, q, k, v, keys, values, **options):
    n, d, dv = len(keys) + 1, len(k), len(v)
    result = call(student.decode_step, q, k, v, keys, values, **options)
    return parts(result, ("output", "keys", "values"), [(dv,), (n, d), (n, dv)])


def test_decode(student):
    """decode_step adds a token to the cache, and attends over all of it"""
    east, cached = [1.0, 0.0], np.array([[0.0, 1.0], [0.0, 2.0]])
    output, keys, values = decode(student, [0.0, 0.0], east, [60.0, 6.0], cached, [[10.0, 1.0], [20.0, 2.0]])
    check(keys[:2], cached, "The cached keys are already rotated, and stay first.", what="The old part of keys")
    rule = "The new key is cached rotated to position T, the cache's length before it grows. Here that is 2."
    check(keys[2], [np.cos(2), np.sin(2)], rule, what="The new key")
    check(values, np.array([[10, 1], [20, 2], [60, 6]]), "v is added as it is, as the last row.", what="values")
    rule = "With all scores 0, the output is the mean of all the values, the new one included."
    check(output, [30, 3], rule, what="The output")
    rule = "The query turns to position T too, and its scores against all the new keys are divided by sqrt(d)."
    check(decode(student, east, east, [20.0], [east], [[10.0]])[0], [15.8056], rule, atol=1e-3, what="The output")
    check(decode(student, [1, 0], [1, 0], [20], [[1, 0]], [[10]])[0], [15.8056], FLOATS, atol=1e-3, what="The output")
    slow = [0.0, 0.0, 1.0, 0.0]
    output, keys, _ = decode(student, slow, slow, [1.0], [slow], [[0.0]], base=4.0)
    check((output, keys[1]), ([0.5153], [0, 0, 0.8776, 0.4794]), BASE, atol=1e-4, what="(output, new key)")
    output = decode(student, east, east, [20.0], np.empty((0, 2)), np.empty((0, 1)))[0]
    check(output, [20], "With an empty cache the token attends to itself alone.", what="The output")
    for size, want in [(70.0, 20), (-70.0, 10)]:
        output = decode(student, [70.0, 0.0], [size, 0.0], [20.0], [[size, 0.0]], [[10.0]])[0]
        check(output, [want], "For scores in the thousands, subtract their maximum before exp.", what="The output")
    output, keys, _ = decode(student, [0.0, 0.0], east, [2050.0], np.ones((2049, 2)), np.arange(1.0, 2050)[:, None])
    rule = "A long cache is used whole, and the position is kept exactly."
    check((output, keys[-1]), ([1025.5], [np.cos(2049), np.sin(2049)]), rule, atol=1e-6, what="(output, new key)")
