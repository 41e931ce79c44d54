import json

import pytest
from msgspec.structs import replace

from grader.files.decoding import decode
from grader.grading.samples import reference_submission
from tests.support import ROOT

CASES = sorted(path.parent for path in (ROOT / "tests/data/cases").glob("*/case.json"))
SUBTLE = ROOT / "tests/data/cases/subtle"
# What each is told. One that is not listed need only have its function named.
SUBTLE_MISTAKES = {
    "append-flattens-values": "append_flattens",
    "attention-window-32": "long_sequences",
    "cs336-exponent": "wrong_start",
    "decode-float16-position": "long_cache",
    "float32-freqs": "float32_freqs",
    "float32-table-lookup": "float32_angles",
    "floor-divided-exponent": "exponent_floor_division",
    "hf-llama-rope-half": "float32_angles",
    "invariance-one-offset": "verifier_one_offset",
    "mask-times-minus-inf": "mask_times_infinity",
    "tolerance-5e-3": "verifier_tolerance_too_loose",
    "two-slips-attention": "rows_not_normalised",
}


def label_and_code(case):
    code = {file.stem: decode(file.read_bytes()) for file in case.glob("*.py")}
    return json.loads((case / "case.json").read_text(encoding="utf-8")), code


def test_all_cases_are_present():
    assert len(CASES) == 70


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_gets_its_labels(grade_item, case):
    label, code = label_and_code(case)
    item = grade_item(label["item"], code)
    assert not item.ungraded
    if label["expect"] == "pass":
        assert [check.message for check in item.checks if check.status != "passed"] == []
        assert (item.score, item.diagnoses) == (item.max_score, ())
        return
    assert 0 < item.score < item.max_score
    mistake = label["mistake"].replace("-", "_")
    expected = (label["function"], "not_attempted" if mistake == "not_implemented" else mistake)
    assert [(found.function, found.mistake or found.fault) for found in item.diagnoses] == [expected]


@pytest.mark.parametrize("case", sorted(SUBTLE.iterdir()), ids=lambda case: case.name)
def test_a_subtle_case_loses_points_only_in_the_exercise_at_fault(course, grader, case):
    (label, code), perfect = label_and_code(case), reference_submission(course)
    result = grader.grade(replace(perfect, code=perfect.code | code))
    (item,) = (item for item in result.items if item.score < item.max_score)
    (found,) = item.diagnoses
    assert (item.id, found.function, found.mistake) == (
        label["item"],
        label["function"],
        SUBTLE_MISTAKES.get(case.name),
    )


def test_the_public_checks_agree_with_the_labels(course, grader):
    perfect, disagreeing = reference_submission(course), []
    for case in [*CASES, *SUBTLE.iterdir()]:
        label, code = label_and_code(case)
        work = replace(perfect, code=perfect.code | code)
        (item,) = grader.run_checks(work, only={label["item"]}, public=True, explain=False).items
        if item.all_passed != (label["expect"] == "pass"):
            disagreeing.append(case.name)
    assert disagreeing == ["challenge-06"]  # telling that its scores differ would take a solution to exercise 1


@pytest.mark.parametrize(
    ("exercise", "right", "wrong", "said"),
    [
        ("ex1_relative_distance", "base: float = 10000.0", "base: float = 1000.0", "default base"),
        ("ex1_relative_distance", "np.arange(0, d, 2) / d", "np.arange(0, 1, 2 / d)", "one step over"),
        ("ex1_relative_distance", "def rope_freqs", "import functools\n@functools.cache\ndef rope_freqs", "cached"),
        ("ex2_distinct_vectors", "(first, second)", "(first, second, atol=1e-5)", "These are tiny"),
        ("ex3_larger_dimensions", "(q, m, freq)", "(q, int(m), freq)", "fractional"),
        (
            "ex3_larger_dimensions",
            "grid[1:, 1:], grid[:-1, :-1]",
            "np.triu(np.tril(grid[1:, 1:] - grid[:-1, :-1], 4), -4), 0",
            "-4 to 4",
        ),
        ("ex7_real_models", "dtype=np.float64", "dtype=np.float32", "positions in float64"),
    ],
)
def test_a_public_check_says_what_a_quiet_slip_broke(course, grader, exercise, right, wrong, said):
    perfect = reference_submission(course)
    work = replace(perfect, code=perfect.code | {exercise: perfect.code[exercise].replace(right, wrong)})
    (item,) = grader.run_checks(work, only={exercise}, public=True, explain=False).items
    assert said in next(check.message for check in item.checks if check.status == "failed")
