"""Handing in again, and feedback before the deadline."""

import json
import shutil

import pytest

from tests.classroom.quiz_class import QUIZ, course, run, sheet
from tests.support import result_of, write_files

LATE = "late: {deadline: 2030-01-31 23:59, timezone: UTC, percent_per_day: 60}\n"


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def hand_in(site, text, options=""):
    write_files(site, {"class/ada/quiz.answers.yaml": text, "class/bo/quiz.answers.yaml": sheet(1)})
    return run(f"grade class --class {options}")


def standing(site, student="ada"):
    result = result_of(site / "grades", student)
    return result["score"], result["pending"], result["attempt"], [one["score"] for one in result["attempts"]]


@pytest.mark.parametrize(("keep", "counted"), [("latest", (5, 0, 3)), ("best", (10, 0, 2))])
def test_attempts_are_listed_and_keep_says_which_counts(site, keep, counted):
    write_files(site, course(more=f"keep: {keep}"))
    for right in (0, 2, 2, 1, 1):
        hand_in(site, sheet(right))
    assert (standing(site), standing(site, "bo")) == ((*counted, [0, 10, 5]), (5, 0, 1, []))
    assert "Attempt 2: 10 points" in (site / "grades/students/ada/report.html").read_text(encoding="utf-8")
    for named, expected in ((1, (0, 0, 1)), (7, (0, 10, 3))):
        write_files(site, {"grades/marks.yaml": f"keep: {{ada: {named}}}"})
        said = run("export grades --to canvas")
        assert (standing(site)[:3], "has no attempt 7" in said) == (expected, named == 7)


def test_the_note_about_a_mistyped_attempt_is_said_once_and_goes_with_it(site):
    write_files(site, course())
    hand_in(site, sheet(2))
    for named, expected in ((2, (0, 1)), (2, (0, 1)), (1, (10, 0))):
        write_files(site, {"grades/marks.yaml": f"keep: {{ada: {named}}}"})
        run("export grades --to canvas")
        result = result_of(site / "grades", "ada")
        assert (result["score"], len(result["notes"])) == expected


def test_a_corrected_key_reaches_earlier_attempts(site):
    write_files(site, course(more="keep: best"))
    for right in (0, 2):
        hand_in(site, sheet(right))
    write_files(site, {"quizzes/quiz.yaml": QUIZ.replace("answer: 1", "answer: 0")})
    run("grade class")
    assert standing(site) == (10, 0, 1, [10, 0])


def test_the_best_waits_only_for_an_attempt_that_could_win(site):
    write_files(
        site, course(more="keep: best", quiz=QUIZ + "- {id: why, type: written, ask: Why, weight: 2, answer: So}\n")
    )
    hand_in(site, sheet(1) + "why: Because")
    hand_in(site, sheet(2))
    assert standing(site) == (2.5, 5, 1, [None, 5])
    write_files(
        site,
        {"grades/marks.yaml": "marks: [{quiz: quiz, question: why, answer: Because, missed: [The answer is right]}]"},
    )
    assert "Marks file" not in run("export grades --to canvas")
    assert standing(site) == (5, 0, 2, [2.5, 5])


def test_a_settled_answer_needs_no_more_attention(site):
    write_files(site, course())
    assert "Problems with the files" in hand_in(site, "a: 1 or 2\nb: 1")
    write_files(
        site,
        {"grades/marks.yaml": "marks: [{quiz: quiz, question: a, answer: 1 or 2, missed: [Gives the right answer]}]"},
    )
    assert "Needs attention" not in run("grade class")


def test_each_of_blackboards_attempts_has_its_own_lateness(site):
    name = "download/Lab_{}_attempt_2030-{}-09-00-00_quiz.answers.yaml"
    files = {
        name.format("ada", "01-30"): sheet(1),
        name.format("ada", "02-01"): sheet(2),
        name.format("bo", "01-30"): "",
    }
    write_files(site, course(more=f"{LATE}keep: best") | files)
    for _ in range(2):
        run("grade download")
        assert standing(site) == (5, 0, 1, [5, 4])


def test_a_repair_to_one_canvas_upload_is_no_new_attempt(site):
    write_files(site, course(more="keep: best") | {"d/bo_8_90_quiz.answers.yaml": ""})
    for upload, right, expected in ((91, 2, (10, 0, 1, [])), (91, 1, (5, 0, 1, [])), (95, 0, (5, 0, 1, [5, 0]))):
        (site / "d/ada_7_91_quiz.answers.yaml").unlink(missing_ok=True)
        write_files(site, {f"d/ada_7_{upload}_quiz.answers.yaml": sheet(right)})
        run("grade d")
        assert standing(site, "7") == expected


def test_merge_keeps_attempts_but_does_not_trust_those_of_an_earlier_course(site):
    def merged(right, points, code=0):
        write_files(site, course(points=points, more="keep: best"))
        shutil.rmtree(site / "shard", ignore_errors=True)
        hand_in(site, sheet(right), "--shard 1/1 --out shard")
        run("merge shard", code)
        return standing(site)

    merged(2, 10)
    assert merged(1, 10) == (10, 0, 1, [10, 5])
    assert merged(1, 20, code=3) == (0, 0, 1, [None, 10])
    run("grade class")
    assert standing(site) == (20, 0, 1, [20, 10])


def test_damaged_attempts_are_not_written_over(site):
    write_files(site, course())
    hand_in(site, sheet(0))
    hand_in(site, sheet(1))
    write_files(site, {"grades/attempts/ada.json": "{"})
    assert "loses the earlier attempts" in run("grade class", code=2)


def test_early_feedback_has_no_quiz_marks_until_a_run_without_it(site):
    write_files(site, course(more="keep: best"))
    hand_in(site, sheet(2), "--early")
    said = hand_in(site, sheet(1), "--early")
    assert standing(site) == (0, 10, 2, [None, None]) and "moved" in said and "->" not in said
    assert "passed" not in json.dumps(result_of(site / "grades", "ada"))
    assert "ada: it has early feedback only" in run("export grades --to canvas")
    run("grade class/bo --one")
    assert standing(site) == (10, 0, 1, [10, 5])


@pytest.mark.parametrize(
    ("deadline", "options", "maximum"), [("2999", "", 0), ("", "", 0), ("2001", "", 10), ("2999", "--no-early", 10)]
)
def test_classroom50_is_early_until_the_deadline(site, deadline, options, maximum):
    runner = dict.fromkeys(["CLASSROOM", "ASSIGNMENT", "SUBMISSION_TAG", "COMMIT_URL", "RELEASE_URL"], "x")
    write_files(site, course(more=deadline and LATE.replace("2030", deadline)) | {"ada/quiz.answers.yaml": sheet(1)})
    said = run(f"grade ada --one {options}", env=runner)
    run("export grades --to classroom50 --output result.json", env=runner)
    document = json.loads((site / "result.json").read_text(encoding="utf-8"))
    assert (document["score"], document["max-score"]) == (maximum / 2, maximum)
    assert ("Not right" in said + (site / "release-body.md").read_text(encoding="utf-8")) == bool(maximum)


def test_an_older_canvas_download_does_not_become_the_latest(site):
    write_files(site, course())
    for download, upload, right in (("new", 502, 2), ("old", 501, 0), ("new", 502, 2), ("old", 501, 0)):
        names = (f"{download}/{who}_{upload + at}_quiz.answers.yaml" for who, at in (("ada_41", 0), ("bo_42", 10)))
        write_files(site, dict.fromkeys(names, sheet(right)))
        run(f"grade {download}")
        assert standing(site, "41")[0] == 10


def test_a_blank_answer_waits_if_an_unread_file_could_have_it(site):
    write_files(site, course(quiz=QUIZ + "- {id: why, type: written, ask: Why, weight: 2, answer: So}\n"))
    write_files(site, {"class/ada/why question.docx": b"PK\0"})
    hand_in(site, sheet(1))
    assert (standing(site)[:2], standing(site, "bo")[:2]) == ((2.5, 5), (2.5, 0))
