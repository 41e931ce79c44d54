"""`grader quiz` and `grader practice`, as a learner runs them."""

import re

import pytest

from grader.quiz.handout import handout_quiz
from tests.quiz.samples import ESSAY_STUB, Sample
from tests.support import ROOT, run_grader, write_files


def run(*args, lines=(), **options):
    done = run_grader(*args, input="".join(f"{line}\n" for line in lines), **options)
    assert (done.returncode, done.stderr) == (0, "")
    return " ".join(done.stdout.split())


def sheet(folder):
    return (folder / "quizzes/sample.answers.yaml").read_text(encoding="utf-8")


def test_a_quiz_explains_each_answer_and_fills_in_the_sheet(tmp_path):
    sample = Sample(tmp_path)
    lines = ["a", "a c", "maybe", "no", "1,234", "1/2", "", "cab", "1c 2a", "It is: so", "very #1", "", "y", "y", "284"]
    said = run("quiz", lines=lines, cwd=tmp_path)
    assert "Try turning (1, 0). Answer: b) The vector's length SECRET-WHY SECRET-EXPLANATION" in said
    assert "'maybe' is not true or false. Try again." in said and "could mean 1234 or 1.234" in said
    assert "Model answer: SECRET-MODEL" in said and "answered 8 of 9 this time, and had 7 wholly right" in said
    passed = dict.fromkeys(["q2", "q3", "q4", "q6", "q7", "q9"], "passed")
    # The learner gave q8 full marks, and it still waits for a person.
    assert sample.statuses(sheet(tmp_path)) == passed | {"q1": "failed", "q8": "pending"}


def test_what_was_typed_on_the_sheet_is_shown_and_kept(tmp_path):
    sample = Sample(tmp_path)
    write_files(tmp_path, {"quizzes/sample.answers.yaml": "# café\r\nq1: b\r\nq2: d\r\n".encode("utf-16")})
    assert "Enter keeps what is on your sheet: b" in run("quiz", "sample", lines=["", "a, c"], cwd=tmp_path)
    assert sheet(tmp_path) == "# café\nq1: b\n# was: q2: d\nq2: a, c\n"
    run("quiz", "--no-save", lines=["a"], cwd=tmp_path)
    assert sample.statuses(sheet(tmp_path)) == {"q1": "passed", "q2": "passed"}


def test_a_handout_saves_answers_and_gives_no_verdict(sample, tmp_path):
    Sample(tmp_path, quiz=handout_quiz(sample.course, sample.quiz), solutions=False)
    said = run("quiz", lines=["b"], cwd=tmp_path)
    assert "has no keys" in said and "Right" not in said
    assert sample.statuses(sheet(tmp_path)) == {"q1": "passed"}
    done = run_grader("practice", "sample", cwd=tmp_path)
    assert done.returncode == 2 and "keys" in done.stderr


@pytest.mark.parametrize("is_workspace", [True, False])
def test_a_markdown_answer_is_saved_for_a_learner_and_never_over_an_authors_stub(tmp_path, is_workspace):
    Sample(tmp_path)
    write_files(tmp_path, {".grader/workspace.json": "{}"} if is_workspace else {})
    said = run("quiz", "essay", lines=["It spins.", "", "n"], cwd=tmp_path)
    text = (tmp_path / "exercises/essay.md").read_text(encoding="utf-8")
    assert ("## Answer\n\nIt spins.\n" in text) == (text != ESSAY_STUB) == ("not saved" not in said) == is_workspace


def test_a_self_mark_in_a_graded_quiz_brings_that_question_into_practice(workspace):
    assert "Essay" not in run_grader("practice", "--count", 0, cwd=workspace).stdout
    run_grader("quiz", "essay", cwd=workspace, input="More.\n\ny\nn\n")
    assert re.search(r"Essay .* 1 of 1 seen", run_grader("practice", "--count", 0, cwd=workspace).stdout)


def test_the_bundled_course_is_never_written_to(tmp_path):
    home = {name: str(tmp_path / "home") for name in ("XDG_CONFIG_HOME", "HOME", "APPDATA")}
    before = sorted(ROOT.glob("quizzes/*"))
    assert "not saved" in run("quiz", lines=["b"], cwd=ROOT, env=home)
    run("quiz", lines=["b"], cwd=tmp_path, env=home)
    run("practice", lines=["a"], cwd=tmp_path, env=home)
    assert "what_turns: b\n" in (tmp_path / "checkpoint.answers.yaml").read_text(encoding="utf-8")
    assert list((tmp_path / "home").rglob("practice.sqlite3"))
    assert sorted(ROOT.glob("quizzes/*")) == before and not (ROOT / ".grader").exists()


def test_practice_saves_each_answer_and_shows_mastery(tmp_path):
    Sample(tmp_path)
    said = run("practice", "--topic", "turning", lines=["The vector's length"], cwd=tmp_path)
    assert re.search(r"✓ Right\..* Turning \S+ \d+% 1 of 2 seen There is more to do", said)
    said = run("practice", "--topic", "turning", lines=[""], cwd=tmp_path)
    assert (
        "rotation keep" not in said and "2 of 2 seen Nothing is due. The next question comes back in 2 minutes" in said
    )


def test_text_stays_text_on_any_terminal(tmp_path):
    Sample(tmp_path, quiz='questions: [{id: q, type: truefalse, ask: "\\e[2J$\\\\pi$?", answer: true}]')
    assert r"\x1b[2J??" in run("quiz", lines=["y"], cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})


@pytest.mark.parametrize("command", ["quiz", "practice"])
def test_the_first_question_waits_for_no_heavy_import(tmp_path, command):
    Sample(tmp_path, quiz="questions: [{id: q, type: number, ask: 'Halve << n >>', answer: n / 2, vary: {n: [8]}}]")
    done = run_grader(command, "sample", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "Halve 8" in done.stdout and "click" in imported
    assert not imported & {"jinja2", "numpy", "rich", "markdown_it", "bs4"}
