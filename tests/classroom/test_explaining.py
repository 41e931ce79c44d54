"""The search in a class's run, and the instructor's hint for a group."""

import pytest

from tests.support import result_of, run_grader, write_files
from tests.toy import one_exercise

CHECKS = "def test_two(student):\n    assert student.square(3) == 9\n    assert student.square(4) == 16\n"
WORK = {"ada": "x * 2", "bo": "x + x", "cy": "-x * x", "di": "x * x"}


@pytest.fixture
def site(tmp_path):
    write_files(tmp_path / "course", one_exercise("def square(x):\n    return x * x\n", CHECKS))
    files = {f"class/{name}/work.py": f"def square(x):\n    return {code}\n" for name, code in WORK.items()}
    return write_files(tmp_path, files)


def grade(site, *args):
    done = run_grader("grade", "class", "--course", "course", "--unconfined", *args, cwd=site)
    assert done.returncode == 0, done.stderr
    return {name: result_of(site / "grades", name)["items"][0] for name in WORK}, done.stdout


def test_no_explain_gives_the_same_scores_and_a_later_run_adds_the_rest(site):
    plain, _ = grade(site, "--no-explain")
    assert plain["ada"]["diagnoses"] == [] and "is 6; expected 9" in plain["ada"]["checks"][0]["message"]
    full, _ = grade(site)
    assert [item["score"] for item in full.values()] == [item["score"] for item in plain.values()] == [0, 0, 0, 10]
    assert full["ada"]["diagnoses"][0]["repair"]["line"] == 2
    assert "A small change at line 2" in (site / "grades/students/ada/report.html").read_text("utf-8")
    assert "4 unchanged" in grade(site)[1]


def test_one_hint_reaches_a_group_and_outlasts_a_change_to_the_checks(site):
    (group,) = grade(site)[0]["ada"]["diagnoses"][0]["groups"]
    page = (site / "grades/index.html").read_text("utf-8")
    assert f"<code>{group}</code>" in page and "print(square(3))" in page
    write_files(site, {"grades/marks.yaml": f"hints:\n  {group}: Twice is <not> squared.\n  square-000000: Lost.\n"})
    with (site / "course/solutions/checks/test_work.py").open("a") as file:
        file.write("\ndef test_five(student):\n    assert student.square(5) == 25\n")
    items, said = grade(site)
    assert [name for name, item in items.items() if any(found["advice"] for found in item["diagnoses"])] == [
        "ada",
        "bo",
    ]
    assert items["bo"]["diagnoses"][0]["groups"][0] != group
    assert "Twice is &lt;not&gt; squared." in (site / "grades/students/bo/report.html").read_text("utf-8")
    assert "'square-000000' under `hints` is no group" in said
