"""Whatever an earlier exercise holds, a right later one that imports it keeps its points."""

import pytest
from msgspec.structs import replace

from grader.authoring.inject_mistake import with_mistake
from grader.grading.samples import reference_submission

FIRST = "ex1_relative_distance"
# Mistakes that small, ordinary inputs hide. `verify` shows that every mistake costs points in its own exercise.
QUIET_MISTAKES = [
    (FIRST, "rope_freqs", "float32_freqs"),
    (FIRST, "rope_freqs", "ignores_base"),
    (FIRST, "rotate_pair", "integer_truncation"),
    (FIRST, "rope_apply", "float32_angles"),
    (FIRST, "rope_apply", "mutates_input"),
    (FIRST, "rope_apply", "truncated_positions"),
    ("ex2_distinct_vectors", "rotate_at", "float32_angles"),
    ("ex4_attention", "rope", "position_table"),
    ("ex5_long_context", "wavelengths", "rough_pi"),
]


def short_of_full_marks(grader, submission):
    result = grader.run_checks(submission, only=grader.course.settings.exercises, explain=False)
    return [item.id for item in result.items if not item.all_passed]


@pytest.mark.parametrize(("exercise", "function", "name"), QUIET_MISTAKES)
def test_a_known_mistake_costs_points_only_where_it_is(course, grader, exercise, function, name):
    index = grader.survey()[exercise].mistakes.index((function, name))
    assert short_of_full_marks(grader, with_mistake(course, reference_submission(course), exercise, index)) == [
        exercise
    ]


@pytest.mark.parametrize(
    ("exercise", "function", "result", "passes"),
    [
        (FIRST, "rope_freqs", "right(*a, **k) * (1 + 9e-13 * np.sign(right(*a, **k) - 1))", True),
        (FIRST, "rope_freqs", "right(*a, **k).round(10)", False),
        (FIRST, "rope_freqs", "right(*a, **k).astype('float32').astype(float)", False),
        (FIRST, "rope_freqs", "right(*a, **k)[:32]", False),
        (FIRST, "rope_apply", "right(*a).round(8)", True),
        (FIRST, "rope_apply", "np.where(abs(right(*a)) < 1e-6, 0, right(*a))", False),
        (FIRST, "rope_apply", "right(*a) if isinstance(a[1], int | float) else None", False),
        (FIRST, "rope_apply", "right(a[0], 1, (a[1] * a[2]).astype(np.result_type(a[0], 'float32')))", False),
        ("ex4_attention", "rope", "right(*a, **k).round(8)", True),
        ("ex5_long_context", "wavelengths", "right(*a).astype('float32')", True),
    ],
)
def test_a_borderline_function_passes_everywhere_or_fails_at_home(course, grader, exercise, function, result, passes):
    perfect = reference_submission(course)
    source = f"{perfect.code[exercise]}\nright = {function}\n{function} = lambda *a, **k: {result}\n"
    failing = short_of_full_marks(grader, replace(perfect, code=perfect.code | {exercise: source}))
    assert failing == ([] if passes else [exercise])
