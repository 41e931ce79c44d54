import pytest

from tests.support import ROOT, result_of, run_grader


@pytest.mark.parametrize(
    ("course", "package", "wrong", "scores", "words"),
    [
        ("word_count", "csv", "keeps_case", [10, 7.5], "+ THE 1"),
        ("sales_notebook", "pandas", "plots_units", [12, 8], "The plot that your code drew"),
        ("rope_module", "torch", "detaches", [10, 8], "The gradient of freqs is None"),
    ],
)
def test_the_sample_students(tmp_path, course, package, wrong, scores, words):
    pytest.importorskip(package)
    done = run_grader("grade", "submissions", "--out", tmp_path, "--unconfined", cwd=ROOT / "examples" / course)
    assert done.returncode == 0, done.stderr
    assert [result_of(tmp_path, student)["score"] for student in ("right", wrong)] == scores
    assert words in (tmp_path / "students" / wrong / "report.html").read_text(encoding="utf-8")
