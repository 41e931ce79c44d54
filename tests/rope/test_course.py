"""The course as a whole: what earns everything, what earns nothing, and what its pages promise."""

import ast
import doctest
import importlib
import sys
from textwrap import dedent

import numpy as np
import pytest
from msgspec.structs import replace

from grader.grading.samples import reference_submission, stub_submission, write_sample_class
from grader.intake.discovery import discover
from grader.intake.select_files import read
from tests.support import ROOT

EXERCISES = sorted(path.stem for path in (ROOT / "solutions").glob("*.py"))


def stub_functions(exercise):
    tree = ast.parse((ROOT / "exercises" / f"{exercise}.py").read_text(encoding="utf-8"))
    return [node for node in tree.body if isinstance(node, ast.FunctionDef)]


def exercises_of(result):
    return [item for item in result.items if item.kind == "exercise"]


@pytest.fixture
def load(monkeypatch):
    """Import a reference, or a module beside the checks."""
    monkeypatch.syspath_prepend(ROOT / "solutions")
    monkeypatch.syspath_prepend(ROOT / "solutions" / "checks")
    yield importlib.import_module
    for name in (*EXERCISES, "common", "encoders", "evidence"):
        sys.modules.pop(name, None)


def test_reference_earns_100(course, grader):
    result = grader.grade(reference_submission(course))
    assert (result.score, result.max_score, result.final) == (100, 100, True)
    assert not any(item.diagnoses for item in result.items)


def test_stubs_earn_nothing(course, grader):
    result = grader.grade(stub_submission(course))
    assert (result.score, result.final) == (0, True)
    assert {check.status for item in exercises_of(result) for check in item.checks} == {"not_attempted"}


@pytest.mark.parametrize(
    "constant",
    [
        "None",
        "True",
        "False",
        "-1.2283",
        "'text'",
        "{}",
        "np.array([1, 0.1, 0.01, 0.001])",
        "np.full((4, 4), np.nan)",
        "np.ones(4), np.ones(4), (3, 1), (20, 18)",
        "np.zeros((4, 4)), np.zeros((4, 4)), np.eye(4, 1) * np.ones(4)",
    ],
)
def test_a_constant_passes_no_check(course, grader, constant):
    body = f"(*args, **options):\n    return {constant}\n"
    code = {
        exercise: "import numpy as np\n" + "".join(f"def {node.name}{body}" for node in stub_functions(exercise))
        for exercise in EXERCISES
    }
    result = grader.grade(replace(stub_submission(course), code=code))
    assert {check.status for item in exercises_of(result) for check in item.checks} == {"failed"}


@pytest.mark.parametrize("exercise", EXERCISES)
def test_each_function_earns_credit_by_itself(grade_item, exercise):
    solution = (ROOT / "solutions" / f"{exercise}.py").read_text(encoding="utf-8")
    names = [node.name for node in stub_functions(exercise)]
    items = [
        grade_item(exercise, {exercise: f"space = {{}}\nexec({solution!r}, space)\n{name} = space[{name!r}]\n"})
        for name in names
    ]
    assert all(item.score > 0 for item in items)
    assert sum(item.score for item in items) == pytest.approx(items[0].max_score, abs=0.03)


@pytest.mark.parametrize("exercise", [name for name in EXERCISES if name != "challenge"])
def test_every_stub_has_a_true_worked_example(load, exercise):
    for node in stub_functions(exercise):
        names = dict(vars(load(exercise)))
        examples = doctest.DocTestParser().get_doctest(ast.get_docstring(node), names, node.name, exercise, 0)
        outcome = doctest.DocTestRunner().run(examples)
        assert outcome.attempted and not outcome.failed, node.name


def test_the_challenges_example_fails_only_as_its_stub_says(load):
    x = np.array([1.0, 0.0])
    assert load("ex1_relative_distance").score(x, x, 4, 3, np.ones(1)) == pytest.approx(0.5403, abs=5e-5)
    assert load("evidence").example_flaw((x, x, (4, 3), (4, 5)), 2).kind == "same_position"


def test_a_probe_cannot_hide_position_in_rounding(load):
    V = 1e6 + np.arange(8)[:, None] * np.full((8, 4), 1e-8)
    assert load("evidence").probe_flaw((np.zeros((8, 4)), np.zeros((8, 4)), V), 8, 4)


def drifts(encode, d, rng):
    """How far each score is from the one a step further down its diagonal."""
    queries, keys = (np.array([encode(vec, pos) for pos in range(33)]) for vec in rng.normal(size=(2, d)))
    grid = queries @ keys.T
    return np.abs(grid[1:, 1:] - grid[:-1, :-1])


@pytest.mark.parametrize("d", [2, 4, 6, 16, 64])
def test_encoders_keep_the_stubs_promises(load, d):
    encoders, rng = load("encoders"), np.random.default_rng(d)
    for _ in range(20):
        for kind in encoders.SOUND:
            assert drifts(encoders.encoder(kind, d), d, rng).max() < 5e-10, kind
        kinds = [kind for kind in encoders.BROKEN if kind is not encoders.short_range or d % 8 == 0]
        found = {kind: drifts(encoders.encoder(kind, d), d, rng) for kind in kinds}
        if d == 2:  # it has no later entries to reorder, and no check asks about it
            del found[encoders.shuffling]
        assert all(np.mean(drift > 1e-3) > 0.25 for drift in found.values())
        assert found[encoders.slight].max() < 0.002
        assert found[encoders.squared].diagonal().max() < 1e-11
        assert found[encoders.clamped][:20, :20].max() < 1e-11
        offsets = np.abs(np.subtract.outer(range(32), range(32)))
        assert found[encoders.alternating][offsets % 2 == 1].max() < 1e-11
        assert found[encoders.odd_ahead][offsets % 2 == 0].max() < 1e-11
        assert d % 8 or found[encoders.short_range][offsets <= 3].max() < 1e-11


def test_an_experiment_with_one_random_trial_does_not_pass_by_luck(course, grade_item):
    exercise = "ex3_larger_dimensions"
    source = course.reference(exercise).read_text(encoding="utf-8") + dedent("""
        def is_offset_invariant(encode, d):
            q, k = np.random.normal(size=(2, d))
            m, n = np.random.randint(1, 33, size=2)
            return np.isclose(encode(q, m) @ encode(k, n), encode(q, m - 1) @ encode(k, n - 1))
    """)
    for attempt in range(5):
        item = grade_item(exercise, {exercise: f"{source}# attempt {attempt}\n"})
        assert [found.function for found in item.diagnoses] == ["is_offset_invariant"]


def test_sample_students_show_what_they_are_there_for(course, grader, tmp_path):
    write_sample_class(course, tmp_path)
    results = {source.student: grader.grade(read(source, course)) for source in discover([tmp_path], course).sources}
    found = {
        student: [diagnosis.mistake or diagnosis.fault for item in result.items for diagnosis in item.diagnoses]
        for student, result in results.items()
    }
    assert results["ada-allright"].score == 100
    assert found["hal-halves"] == ["half_split_pairing"]
    assert [item.id for item in results["hal-halves"].items if item.score < item.max_score] == ["ex1_relative_distance"]
    assert set(found["penny-partway"]) == {"not_attempted"}
    assert (found["eric-exception"], results["eric-exception"].pending) == (["exception"], 5)
    assert found["mia-mask"] == ["transposed_grid", "verifier_range_too_short", "mask_off_by_one"]


@pytest.mark.parametrize(
    ("exercise", "right", "wrong", "mistake"),
    [
        ("ex2_distinct_vectors", "not np.allclose(first, second)", "abs(first - second).max() > 1e-6", "too_loose"),
        ("ex2_distinct_vectors", "(first, second)", "(first, second, rtol=0)", "tolerance_too_tight"),
        ("ex2_distinct_vectors", "(first, second)", "(first.sum(), second.sum())", "misses_differences"),
        ("ex3_larger_dimensions", "np.random.default_rng(0).normal(size=(2, d))", "np.eye(d)[[0, 0]]", "vectors"),
        ("ex3_larger_dimensions", "grid[:-1, :-1])", "grid[:-1, :-1], rtol=0, atol=1e-12)", "tolerance_too_tight"),
        ("ex3_larger_dimensions", "grid[:-1, :-1])", "grid[:-1, :-1], rtol=0, atol=1e-10)", "tolerance_too_tight"),
        ("ex3_larger_dimensions", "grid[:-1, :-1])", "grid[:-1, :-1], atol=2e-3)", "tolerance_too_loose"),
        ("ex3_larger_dimensions", "range(33)]", "range(0, 33, 2)]", "too_lenient"),
        ("ex3_larger_dimensions", "grid[1:, 1:], grid[:-1, :-1]", "np.ptp(grid.diagonal(7)), 0", "too_lenient"),
        (
            "ex3_larger_dimensions",
            "grid[1:, 1:], grid[:-1, :-1]",
            "np.diag(grid, 1).std() + np.diag(grid).std(), 0",
            "lenient",
        ),
        ("ex3_larger_dimensions", "grid[1:, 1:], grid[:-1, :-1]", "grid[1, 1:], grid[0, :-1]", "too_lenient"),
        ("ex4_attention", "np.tri(n, dtype=bool)", "np.tri(n) > np.tri(n, k=-128)", "long_sequences"),
        ("ex7_real_models", "pos = len(keys)", "pos = len(keys) % 8192", "long_cache"),
        ("ex7_real_models", "rope_freqs(d, base)", "rope_freqs(d)", "ignores_base"),
    ],
)
def test_a_near_miss_loses_points_and_gets_a_true_hint(course, grade_item, exercise, right, wrong, mistake):
    source = course.reference(exercise).read_text(encoding="utf-8")
    item = grade_item(exercise, {exercise: source.replace(right, wrong)})
    (found,) = item.diagnoses
    assert item.score < item.max_score and found.mistake.endswith(mistake)


def test_float32_sines_are_blamed_on_rope_apply_and_not_on_score(course, grade_item):
    exercise = "ex1_relative_distance"
    matrix = "pair @ np.float32([rotate_pair(axis, pos * rate) for axis in np.eye(2)])"
    source = course.reference(exercise).read_text(encoding="utf-8").replace("rotate_pair(pair, pos * rate)", matrix)
    item = grade_item(exercise, {exercise: source})
    assert [(found.function, found.mistake) for found in item.diagnoses] == [("rope_apply", "float32_angles")]


def test_right_values_with_a_changed_argument_are_not_taken_for_float32(course, grade_item):
    exercise = "ex1_relative_distance"
    source = course.reference(exercise).read_text(encoding="utf-8") + dedent("""
        def rope_apply(vec, pos, freq):
            turned = np.array(vec, dtype=float).view(complex) * np.exp(1j * pos * freq)
            freq[:] = 0
            return turned.view(float)
    """)
    found = grade_item(exercise, {exercise: source}).diagnoses[0]
    assert (found.function, found.mistake, found.fault) == ("rope_apply", None, "changed_argument")
