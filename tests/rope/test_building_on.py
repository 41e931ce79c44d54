"""Whatever an earlier exercise holds, a right later one that imports it keeps its points."""

import pytest
from msgspec.structs import replace

from grader.authoring.inject_mistake import with_mistake
from grader.grading.samples import reference_submission

FIRST, SECOND, FOURTH, FIFTH = "ex1_relative_distance", "ex2_distinct_vectors", "ex4_attention", "ex5_long_context"
# Mistakes that small, ordinary inputs hide. `verify` shows that every mistake costs points in its own exercise.
QUIET_MISTAKES = [
    (FIRST, "rope_freqs", "float32_freqs"),
    (FIRST, "rope_freqs", "ignores_base"),
    (FIRST, "rope_apply", "integer_truncation"),
    (FIRST, "rope_apply", "float32_angles"),
    (FIRST, "rope_apply", "mutates_input"),
    (FIRST, "rope_apply", "truncated_positions"),
    (SECOND, "rotate_at", "float32_angles"),
    (FOURTH, "rope", "position_table"),
    (FIFTH, "wavelengths", "rough_pi"),
]


def short_of_full_marks(grader, submission):
    result = grader.run_checks(submission, only=grader.course.settings.exercises, explain=False)
    return [item.id for item in result.items if any(one.weight and one.status != "passed" for one in item.checks)]


@pytest.mark.parametrize(("exercise", "function", "name"), QUIET_MISTAKES)
def test_a_known_mistake_costs_points_only_where_it_is(course, grader, exercise, function, name):
    index = grader.survey()[exercise].mistakes.index((function, name))
    assert short_of_full_marks(grader, with_mistake(course, reference_submission(course), exercise, index)) == [
        exercise
    ]


def altered(work, exercise, function, result):
    source = f"""{work.code[exercise]}
import functools
right = {function}
cached = functools.cache(right)
def frozen(array):
    array.flags.writeable = False
    return array
{function} = lambda *a, **k: {result}
"""
    return replace(work, code=work.code | {exercise: source})


@pytest.mark.parametrize(
    ("function", "result", "passes"),
    [
        ("rope_freqs", "right(*a, **k) * (1 + 9e-13 * np.sign(right(*a, **k) - 1))", True),
        ("rope_freqs", "right(*a, **k).round(10)", False),
        ("rope_freqs", "right(*a, **k).astype('float32').astype(float)", False),
        ("rope_freqs", "right(*a, **k)[:32]", False),
        ("rope_apply", "np.where(abs(right(*a)) < 1e-6, 0, right(*a))", False),
        ("rope_apply", "right(*a) if isinstance(a[1], int | float) else None", False),
        ("rope_apply", "right(a[0], 1, (a[1] * a[2]).astype(np.result_type(a[0], 'float32')))", False),
    ],
)
def test_a_borderline_function_passes_everywhere_or_fails_at_home(course, grader, function, result, passes):
    failing = short_of_full_marks(grader, altered(reference_submission(course), FIRST, function, result))
    assert failing == ([] if passes else [FIRST])


# Right functions that count on more than the references do. Each replaces the reference's of that name.
DEMANDING = {
    FIRST: """
def score(q, k, m, n, freq, turn=rope_apply):
    return float(turn(q, m, freq) @ turn(k, n, freq))
""",
    SECOND: """
from ex1_relative_distance import rotate_pair
def rotate_at(vec, positions, freq):
    columns = np.array([vec[0::2], vec[1::2]])
    return np.array([np.hstack([1.0 * rotate_pair(x, p * f) for x, f in zip(columns.T, freq)]) for p in positions])
""",
    "ex3_larger_dimensions": """
from ex1_relative_distance import score
def score_grid(q, k, n_positions, freq):
    positions = np.arange(n_positions)
    grid = (rotate_at(q, positions, freq)[:, None] * rotate_at(k, positions, freq)).sum(axis=-1)
    grid[0] = [score(q, k, positions[0], n, freq) for n in positions]
    return grid
""",
    FOURTH: """
def rope_attention(Q, K, V, base=10000.0, attend=rope_attention):
    Q = np.array(Q)
    first = rope_apply(Q[0], 0, rope_freqs(np.int64(len(Q[0])), base))
    first /= 2
    return attend(Q, K, V, base)
""",
    FIFTH: """
def interpolated_freqs(d, scale, base=10000.0):
    freq = rope_freqs(d, base)
    freq /= scale
    return freq
""",
    "ex7_real_models": """
from ex5_long_context import interpolated_freqs
def llama3_freqs(d, base=500000.0, factor=8.0, low_freq_factor=1.0, high_freq_factor=4.0, original_length=8192):
    freq, slowed = rope_freqs(d, base), interpolated_freqs(d, factor, base)
    kept = np.interp(original_length / wavelengths(freq), [low_freq_factor, high_freq_factor], [0, 1])
    slowed *= 1 + kept * (factor - 1)
    return slowed
def decode_step(q, k, v, keys, values, base=10000.0):
    keys, values = np.vstack([keys, rope(k, len(keys), base)]), np.vstack([values, v])
    query = rope(q, len(keys) - 1, base)
    query /= np.sqrt(len(q))
    weights = np.exp(keys @ query - max(keys @ query))
    return weights @ values / weights.sum(), keys, values
""",
}


@pytest.mark.parametrize(
    ("exercise", "function", "result", "advice"),
    [
        (FIRST, "rotate_pair", "tuple(right(*a))", "returns a tuple"),
        (FIRST, "rotate_pair", "right(np.asarray(a[0], float).view(complex).view(float), a[1])", "contiguous"),
        (FIRST, "rope_freqs", "right(*a, **k).tolist()", "returns a list"),
        (FIRST, "rope_freqs", "cached(*a, **k)", "the same array twice"),
        (FIRST, "rope_freqs", "frozen(right(*a, **k))", "read-only"),
        (FIRST, "rope_freqs", "right(*a, **k) if isinstance(a[0], int) else None", "None"),
        (FIRST, "rope_apply", "right(np.asarray(a[0], float).view(complex).view(float), *a[1:])", "contiguous"),
        (FIRST, "rope_apply", "right(*a).tolist()", "returns a list"),
        (FIRST, "rope_apply", "right(*a) if a[1] else a[0]", "its own argument"),
        (FIRST, "rope_apply", "right(*a) if a[1] else a[0].copy()", "an array of int32"),
        (FIRST, "rope_apply", "right(*a).round(7)", "its last digits"),
        (FIRST, "score", "right(*a) if isinstance(a[2], int | float) else None", "None"),
        (SECOND, "rotate_at", "list(right(*a))", "returns a list"),
        (FOURTH, "rope", "right(*a, **k).tolist()", "returns a list"),
        (FOURTH, "rope", "right(*a, **k) if a[1] else a[0]", "its own argument"),
        (FIFTH, "wavelengths", "right(*a).tolist()", "returns a list"),
        (FIFTH, "wavelengths", "right(*a).astype('float32')", "an array of float32"),
        (FIFTH, "interpolated_freqs", "cached(*a, **k)", "the same array twice"),
    ],
)
def test_right_values_in_an_awkward_form_cost_nothing(course, grader, exercise, function, result, advice):
    perfect = reference_submission(course)
    work = replace(perfect, code={name: code + DEMANDING.get(name, "") for name, code in perfect.code.items()})
    graded = grader.run_checks(altered(work, exercise, function, result), only=DEMANDING, explain=False)
    failed = [(item.id, check) for item in graded.items for check in item.checks if check.status != "passed"]
    assert {(item, check.weight) for item, check in failed} == {(exercise, 0)}
    assert advice in next(check.message for _, check in failed if check.id == f"test_{function}_for_later")


def test_attention_that_rotates_afresh_for_each_score_is_not_timed_out_by_follow_through(course, grader):
    perfect = reference_submission(course)
    slow = perfect.code[FOURTH].replace(
        "queries @ keys.T",
        "np.array([[rope(Q[m], m, base) @ rope(K[j], j, base) for j in range(n)] for m in range(n)])",
    )
    work = altered(replace(perfect, code=perfect.code | {FOURTH: slow}), FIRST, "rope_apply", "2 * right(*a)")
    (item,) = grader.run_checks(work, only={FOURTH}, explain=False).items
    assert item.all_passed and item.followed == (FIRST,)
