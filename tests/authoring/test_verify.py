import re

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader.authoring import verify
from grader.cli.main import main
from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.grading.samples import reference_submission
from tests.authoring.courses import STOCKROOM, files_in, stockroom
from tests.support import ROOT, run_grader, write_files

CHECKS, MISTAKES = "solutions/checks/test_retry.py", "solutions/mistakes/retry.py"
SECOND_MISTAKE = """
@mistake("retry")
def {}(reference, action, attempts=3):
    "A hint."
    return reference.retry(action, {})
"""


def verified(root, with_mutants=False):
    done = CliRunner().invoke(
        main, ["verify", "--course", str(root), *["--mutate"] * with_mutants], catch_exceptions=False
    )
    assert done.exit_code in (0, 1), done.output
    return done.exit_code == 0, done.output


def test_the_stockroom_course_is_sound():
    sound, said = verified(STOCKROOM, with_mutants=True)
    assert (sound, said.count("✓"), "(5 mistakes)" in said) == (True, 9, True), said


def test_a_class_its_exceptions_and_callbacks_are_graded_and_diagnosed():
    course = load_course(STOCKROOM)
    right = reference_submission(course)
    slips = [
        ("stock", "self._held.get(name, 0) + count", "count", 10, "Shelf.add", "replaces_the_count"),
        (
            "stock",
            "if left < 0:",
            "self._held[name] = left\n        if left < 0:",
            10,
            "Shelf.take",
            "subtracts_before_checking",
        ),
        ("stock", "left == 0 and ", "", 10, None, None),
        ("retry", "except ConnectionError", "except Exception", 6 * 6 / 7, "retry", "catches_everything"),
    ]
    with Grader(course, unconfined_ok=True) as grader:
        assert grader.grade(right).score == 20
        for name, old, new, points, function, mistake in slips:
            work = replace(right, code={**right.code, name: right.code[name].replace(old, new)})
            (item,) = grader.grade(work, only=[name]).items
            assert (item.score, item.diagnoses[0].mistake) == (pytest.approx(points), mistake)
            assert function in (None, item.diagnoses[0].function)


def test_each_kind_of_fault_is_named(tmp_path):
    root = stockroom(
        tmp_path,
        ("exercises/retry.py", "attempts=3", "attempts=2"),
        ("exercises/retry.py", "", "\ndef spare(x):\n    raise NotImplementedError\n"),
        ("exercises/stock.py", "def counts", "def _counts"),
        ("exercises/stock.py", "class OutOfStock", "import not_installed\nclass OutOfStock"),
        (CHECKS, "", "\ndef test_exists(student):\n    assert student.retry\n"),
        ("exercises/checks/test_retry.py", "== 7", "== 8"),
        (
            MISTAKES,
            "",
            SECOND_MISTAKE.format("harmless", "attempts") + SECOND_MISTAKE.format("same_again", "attempts + 1"),
        ),
        (MISTAKES, "from grader", "import pytest\nfrom grader"),  # which a student may not import
        ("quizzes/errors.yaml", "`except ValueError`", "`except LookupError`"),
    )
    sound, said = verified(root)
    assert not sound
    for problem in (
        "exercises/retry.py:4: retry(action, attempts=2) is retry(action, attempts=3) in the reference",
        "the reference has no spare",
        "no check calls spare",
        "exercises/stock.py has no Shelf.counts, which the checks call",
        "No module named 'not_installed'",
        "exercises/retry.py passes test_exists with no work done",
        "exercises/checks/test_retry.py: test_first_time fails with 3 of 3 seeds",
        "harmless, in retry, scores full marks",
        "same_again, in retry, is taken for one_too_many",
        "quizzes/errors.yaml:3: 'caught' has the choice",
    ):
        assert problem in said
    assert "catches_everything" not in said


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (
            (CHECKS, "", "\ndef test_luck(student, rng):\n    assert rng.random() < 0.7, 'unlucky'\n"),
            r"test_luck fails with 1?\d of 20 seeds.*unlucky",
        ),
        ((CHECKS, "import pytest", "import pytset"), r"ModuleNotFoundError at solutions/checks/test_retry.py:1"),
        ((MISTAKES, '@mistake("retry")', '@mistake("rerty")'), "rerty"),
    ],
)
def test_a_fault_that_the_rest_depends_on_stops_verify(tmp_path, edit, problem):
    sound, said = verified(stockroom(tmp_path, edit))
    assert (sound, "stubs" in said) == (False, False)
    assert re.search(problem, said), said


def test_mutate_lists_what_no_check_notices_and_outlasts_a_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(verify, "SEEDS", 2)
    reference = """
        def steps(n, limit=100):
            count = 0
            while n > 0:  # equivalent: n > 0 -> n >= 0; untrue
                n = n - 1
                count = count + 1
            # equivalent: count > limit -> count >= limit; either gives the limit
            return limit if count > limit else count
    """
    files = {
        "exercises/course.yaml": "title: T\nexercises: {walk: {points: 1}}\nlimits: {cpu_seconds: 600}",
        "exercises/walk.py": "def steps(n, limit=100): ...\ndef spare(): ...",
        "solutions/walk.py": reference + "\n        def spare(): ...",
        "solutions/checks/test_walk.py": "def test_it(student):\n    assert [*map(student.steps, (0, 3))] == [0, 3]",
    }
    sound, said = verified(write_files(tmp_path, files), with_mutants=True)
    assert (sound, "1 declared equivalent" in said) == (False, True)
    assert re.findall("solutions/walk.py:(.*)", said) == [
        "1: 100 -> 101",
        "3: this comment names no unnoticed change, or gives no reason.",
    ]
    assert verified(tmp_path)[0], "a function that no check calls is only reported"


def test_a_new_course_verifies_and_has_its_own_seed(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    assert [run_grader("new", folder).returncode for folder in (first, second)] == [0, 0]
    assert load_course(first).settings.seed != load_course(second).settings.seed
    made = files_in(first)
    assert (run_grader("new", first).returncode, files_in(first)) == (2, made)
    done = run_grader("verify", "--mutate", cwd=first)
    assert (done.returncode, "✗" in done.stdout or "!" in done.stdout) == (0, False), done.stdout


def test_the_guide_example_verifies(tmp_path):
    guide = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"```\w+\n# (\S+/\S+)\n(.*?)```", guide, re.DOTALL))
    assert len(files) == 6
    done = run_grader("verify", "--mutate", cwd=write_files(tmp_path, files))
    assert done.returncode == 0, done.stdout + done.stderr

    write_files(tmp_path, {"exercises/limits.py": files["solutions/limits.py"]})
    assert run_grader("verify", cwd=tmp_path).returncode == 1


def test_full_marks_must_cost_nothing_later(tmp_path):
    files = {
        "exercises/course.yaml": "title: Two\nexercises:\n  first: {points: 1}\n  second: {points: 1}\n",
        "exercises/first.py": "def size(x):\n    raise NotImplementedError\n",
        "exercises/second.py": "def gap(a, b):\n    raise NotImplementedError\n",
        "solutions/first.py": "def size(x):\n    return abs(x)  # equivalent: abs(x) -> x; sizes are positive\n",
        "solutions/second.py": "from first import size\ndef gap(a, b):\n    return size(a - b)\n",
        "solutions/checks/test_first.py": "def test_size(student):\n    assert student.size(2) == 2\n",
        "solutions/checks/test_second.py": "def test_gap(student):\n    assert student.gap(1, 3) == 2\n",
    }
    sound, said = verified(write_files(tmp_path, files), with_mutants=True)
    assert not sound and "first.py:2: abs(x) -> x gets full marks, but costs points in second." in said


def test_a_scripts_functions_are_not_said_to_be_uncalled(tmp_path):
    files = {
        "exercises/course.yaml": "title: T\nexercises: {greet: {points: 1}}",
        "exercises/greet.py": "def main(): ...",
        "solutions/greet.py": "def main(): print('hi')\nif __name__ == '__main__': main()",
        "solutions/checks/test_greet.py": "def test_it(run):\n    assert run().stdout == 'hi\\n'",
    }
    sound, said = verified(write_files(tmp_path, files))
    assert (sound, "no check calls" in said) == (True, False)
