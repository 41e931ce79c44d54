"""Folders, reruns and slips as instructors really make them, through the commands."""

import shutil
from pathlib import Path

import pytest

from tests.classroom.commands import (
    BAD,
    CHECK,
    FULL,
    GOOD,
    HELD,
    QUIZ,
    STUB,
    ZERO,
    answer,
    code_course,
    grade,
    quiz_course,
    refused,
    rows,
    run,
    write,
)
from tests.support import run_grader

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.fixture
def decided():
    quiz_course()
    answer(ada=4, bo=4)
    write({"roster.csv": "id,submitted\nada,2030-01-30 10:00\nbo,2030-02-03 10:00\ncy,\n"})
    write({"marks.yaml": "overrides:\n  ada:\n    q: {score: 3, reason: Agreed}\n"})
    grade("submissions --roster roster.csv --marks marks.yaml")
    assert rows() == {"ada": (3.0, "final"), "bo": (7.0, "final"), "cy": (None, "missing")}
    return rows()


def test_ids_that_look_like_versions():
    quiz_course()
    answer("hw1", V00123=4, V00456="", V00789=4)
    grade("hw1")
    assert rows() == {"V00123": FULL, "V00456": ZERO, "V00789": FULL}


def test_sections():
    quiz_course()
    answer("submissions/a", ada=4, bo="")
    answer("submissions/b", cy=4, di="")
    assert "submissions/*" in refused()
    grade("submissions/a submissions/b --class")
    assert rows() == {"ada": FULL, "bo": ZERO, "cy": FULL, "di": ZERO}


def test_one_student_in_another_language():
    code_course(settings="quizzes:\n  q: {points: 2}\n")
    write({"course/quizzes/q.yaml": QUIZ, "ada/aufgabe1/work.py": GOOD, "ada/aufgabe2/q.answers.yaml": "a: 4\n"})
    assert "--one or with --class" in refused("ada")
    assert "not both" in refused("ada --one --class")
    grade("ada --one")
    assert rows() == {"ada": (12.0, "final")}


def test_canvas_group_names():
    quiz_course()
    write({"team_101_103_9003_q.answers.yaml": "a: 4", "team_102_104_9004_q.answers.yaml": "a: 5"}, "submissions")
    grade()
    assert rows() == {"103": FULL, "104": ZERO}


def test_a_name_alone_is_no_match():
    quiz_course()
    answer(**{"li-wei": 5, "ada": 4})
    sheet = "Student,ID,SIS User ID,SIS Login ID,Section,Lab (9)\nPoints Possible,,,,,10\n"
    write({"book.csv": f"{sheet}Wei Li,11,,wli2,A,\nAda Quill,12,,ada,A,\n"})
    grade()
    assert "By name it may be line 3 (Wei Li)" in run("export out --to canvas --sheet book.csv --output canvas.csv")
    assert Path("canvas.csv").read_text().splitlines()[1:] == ["Ada Quill,12,,,,10"]


@pytest.mark.parametrize("damage", [lambda path: path.write_text('{"form'), Path.unlink])
def test_a_damaged_class_file(decided, damage):
    damage(Path("out/class.json"))
    assert "class.json is" in refused()
    assert "class.json" in run("export out --to canvas", 2)
    grade("submissions --roster roster.csv --marks marks.yaml --replace")
    assert rows() == decided


@pytest.mark.parametrize("content", ['{"form', None, "bo's"])
def test_a_damaged_result_keeps_its_row_until_it_is_graded_again(decided, content):
    path = Path("out/students/ada/result.json")
    path.unlink()
    if content:
        path.write_text(Path("out/students/bo/result.json").read_text() if content == "bo's" else content)
    grade("submissions/bo")
    assert rows() == decided | {"ada": (None, "outdated")}
    grade()
    assert rows() == decided


@pytest.mark.parametrize("name", ["marks.yml", "elsewhere/marks.yaml", "other.yaml"])
def test_a_mistyped_marks_path(decided, name):
    write({"other.yaml": "extensions: {bo: {waived: true}}"})
    assert "marks.yaml. Correct --marks" in refused(f"submissions --marks {name}")
    grade()
    assert rows() == decided


def test_a_mistyped_marks_path_on_the_first_run(decided):
    shutil.rmtree("out")
    assert "Did you mean marks.yaml?" in refused("submissions --marks mraks.yaml")
    assert "none yet" in grade("submissions --marks marks-2.yaml")


def test_a_moved_roster(decided):
    Path("roster.csv").rename("list.csv")
    write({"names.csv": "id\nada\nbo\n"})
    assert "is gone" in refused()
    assert "said when ada and bo handed in" in refused("submissions --roster names.csv")
    grade("submissions --roster list.csv")
    assert rows() == decided


def test_an_extension_cannot_end_before_the_deadline(decided):
    write({"marks.yaml": "extensions:\n  ada: {until: 2029-02-03 17:00}\n"})
    assert "marks.yaml:2: this extension ends before the deadline" in refused()
    assert "ends before the deadline" in run("export out --to canvas", 2)


@pytest.mark.parametrize("entry", ["q: {score: 30, reason: R}", "quiz: {score: 3, reason: R}"])
def test_an_override_that_cannot_be_applied_leaves_no_final_grade(decided, entry):
    before = Path("marks.yaml").read_text()
    write({"marks.yaml": f"overrides:\n  ada:\n    {entry}\n"})
    grade()
    assert rows() == decided | {"ada": HELD}
    write({"marks.yaml": before})
    assert "could not be applied" not in grade() + Path("out/students/ada/result.json").read_text()
    assert rows() == decided


@pytest.mark.parametrize(
    "entry", ["overrides: {Bo: {q: {score: 9, reason: R}}}", "keep: {Bo: 1}", "submitted: {Bo: 2030-01-30 10:00}"]
)
def test_an_entry_for_nobody_stops_the_run(decided, entry):
    write({"marks.yaml": entry})
    assert "Did you mean 'bo'?" in refused()
    assert "Did you mean 'bo'?" in run("export out --to canvas", 2)


@pytest.mark.parametrize("entry", ["extensions: {Bo: {waived: true}}", "dropped: {q: [b]}", "dropped: {quiz: [a]}"])
def test_so_does_a_mistyped_extension_or_drop(decided, entry):
    write({"marks.yaml": entry})
    grade(code=2)
    run("export out --to canvas", 2)
    write({"marks.yaml": "extensions: {bo: {waived: true}, cy: {waived: true}, later: {waived: true}}"})
    grade()
    assert rows()["bo"] == FULL


def test_an_extension_under_a_padded_id_names_the_student(decided):
    write({"marks.yaml": "extensions: {000bo: {waived: true}}"})
    assert "Did you mean 'bo'?" in grade(code=2)


def test_a_missing_student_can_be_given_a_mark_and_have_it_taken_back(decided):
    before = Path("marks.yaml").read_text()
    for update in (grade, lambda: run("export out --to canvas")):
        write({"marks.yaml": f"{before}  cy:\n    q: {{score: 6, reason: Shown in person}}\n"})
        for _ in range(2):
            update()
            assert rows() == decided | {"cy": (6.0, "final")}
        write({"marks.yaml": before})
        update()
        assert (rows(), Path("out/students/cy").exists()) == (decided, False)


def test_work_that_comes_after_such_a_mark_is_kept(decided):
    write({"marks.yaml": "overrides: {cy: {q: {score: 6, reason: Shown in person}}}"})
    grade()
    answer(cy=4)
    write({"marks.yaml": ""})
    grade("submissions/cy")
    assert rows()["cy"] == FULL


def test_two_sections_with_one_name():
    quiz_course()
    answer("section-a", lee=4, bo=4)
    answer("section-b", lee=5, cy=4)
    assert "with --class or with --one" in refused("section-a")
    grade("section-a --class")
    assert "already has results for lee" in refused("section-b")
    assert "already has results for lee" in refused("section-b/lee")
    grade("section-a section-b")
    before = rows()
    assert (before["lee"], sorted(before.values())) == (FULL, [ZERO, FULL, FULL, FULL])
    grade("section-b")
    assert rows() == before


def test_another_section_in_the_same_folder(decided):
    shutil.rmtree("submissions")
    answer(ada=5, di=4)
    assert "already has results for ada" in refused()


def test_a_newer_download_and_a_resubmission_are_the_same_students(decided):
    answer("newer", ada=4, bo=5, di=4)
    grade("newer")
    answer("newer", bo=4)
    grade("newer/bo")
    answer("emailed", bo=5)
    assert rows()["bo"] == (7.0, "final")
    grade("emailed/bo --replace")
    assert rows()["bo"] == ZERO


def test_another_assignment_with_the_same_title(decided):
    quiz_course("second", quiz=QUIZ.replace("4", "5"))
    assert "which differs from this one" in refused("submissions --course second")
    quiz_course(name="other")
    assert "an assignment with q" in refused()


def test_another_exercise_under_the_same_name():
    code_course()
    write({"submissions/ada/work.py": GOOD})
    grade()
    code_course(*(text.replace("double", "twice") for text in (GOOD, CHECK, "", STUB)))
    assert "an assignment with work.double" in refused()


def test_a_course_that_has_moved_and_been_corrected_is_the_same(decided):
    shutil.rmtree("course")
    quiz_course("moved", quiz=QUIZ.replace("4", "5"))
    grade("submissions --course moved")
    assert rows()["bo"] == ZERO


@pytest.mark.parametrize(("args", "code"), [(("start", "课程"), 0), (("new", "课程"), 0), (("grade", "课程"), 2)])
def test_output_in_a_windows_code_page(tmp_path, args, code):
    done = run_grader(*args, cwd=tmp_path, env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, "\\u8bfe" in done.stdout + done.stderr) == (code, True), done.stderr


def test_a_regrade_after_the_checks_data_changed():
    checks = """
        import json, pathlib
        def test_a(student):
            for x, y in json.loads((pathlib.Path(__file__).parents[2] / "testdata/cases.json").read_text()):
                assert student.double(x) == y
    """
    code_course(checks=checks)
    write({"ada/work.py": GOOD, "bo/work.py": BAD}, "submissions")
    for cases in ("[[0, 0]]", "[[0, 0], [1, 2]]"):
        write({"course/testdata/cases.json": cases})
        grade()
    assert rows() == {"ada": FULL, "bo": ZERO}
