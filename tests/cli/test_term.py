"""A term: two assignments from `pack` to the gradebook, with early feedback, a resubmission and two markers."""

import shutil
import zipfile

from tests.authoring.courses import STOCKROOM, stockroom
from tests.classroom.quiz_class import course, rows, run, sheet
from tests.marks.results import mark_answers, reviewing, sync
from tests.support import result_of, run_grader, write_files

STOCK, RETRY = ((STOCKROOM / "solutions" / name).read_text(encoding="utf-8") for name in ("stock.py", "retry.py"))
ROSTER = "id,name\n41,Ada Quill\n42,Bo Marsh\n43,Cy Fenn\n"


def test_two_assignments_from_pack_to_the_gradebook(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"roster.csv": ROSTER}))
    stockroom(tmp_path / "lab")
    write_files(tmp_path / "exam/course", course("Exam", 30))
    for name in ("lab", "exam"):
        run(f"release {name}/handout --course {name}/course")

    def hand_in(name, student, upload, files):
        """As Canvas's download would have it."""
        mine = write_files(shutil.copytree(tmp_path / name / "handout", tmp_path / f"home/{upload}"), files)
        for earlier in tmp_path.glob(f"{name}/download/*_{student}_*"):
            earlier.unlink()
        run(f"pack --course {mine} --output {name}/download/someone_{student}_{upload}_hand-in.zip")
        return mine

    def grade(name, *options):
        folders = ("--course", f"{name}/course", "--out", f"{name}/grades", "--roster", "roster.csv")
        done = run_grader("grade", f"{name}/download", *folders, "--unconfined", *options)
        assert done.returncode == 0, done.stdout + done.stderr

    def lab(stock, caught, why):
        files = {
            "exercises/stock.py": stock,
            "exercises/retry.py": "from mine import retry\n",
            "exercises/mine.py": RETRY,
        }
        return files | {"quizzes/errors.answers.yaml": f"caught: {caught}\nwhy: {why}\n"}

    mine = hand_in("lab", 41, 900, lab(STOCK, "b", "Nothing changes"))
    checked = run_grader("check", tmp_path / "lab/download/someone_41_900_hand-in.zip", cwd=mine)
    assert (checked.returncode, "✓ exercises/mine.py" in checked.stdout) == (0, True), checked.stdout + checked.stderr
    hand_in("lab", 42, 901, lab(STOCK.replace("ValueError", "TypeError"), "a", "It is faster"))
    grade("lab", "--early")
    run("export lab/grades --to feedback")
    with (
        zipfile.ZipFile("lab/grades/exports/feedback.zip") as uploads,
        zipfile.ZipFile(uploads.open("student_42_901_feedback.zip")) as own,
    ):
        report = own.read("report.html").decode()
    assert "10 / 12" in report and not any(secret in report for secret in ("Not right", "inherits", "Says that"))

    hand_in("lab", 42, 902, lab(STOCK, "a", "It is faster"))
    grade("lab")
    out = tmp_path / "lab/grades"
    with reviewing(out) as first, reviewing(out) as second:
        assert mark_answers(first, lambda text: "Nothing" in text, by="Al") == 2
        assert mark_answers(second, lambda text: True, by="Di") == 0
        (retry,) = [group for group in sync(second)["groups"] if group["name"] == "Code: retry"]
        changes = {"reason:No docstring": {"points": -0.5}}
        changes |= {
            piece["id"]: {"notes": [{"file": "mine.py", "line": 1, "reason": "No docstring"}]}
            for piece in retry["pieces"]
        }
        for id, verdict in changes.items():
            assert sync(second, change={"id": id, "seen": [], "wanted": [verdict | {"by": "Di"}]})["outcome"] == "saved"
    assert [attempt["score"] for attempt in result_of(out, "42")["attempts"]] == [15.5, 17.5]
    assert all(f"by: {marker}" in (out / "marks.yaml").read_text(encoding="utf-8") for marker in ("Al", "Di"))

    for student, right in ((41, 1), (42, 2), (43, 2)):
        hand_in("exam", student, 950 + student, {"quizzes/quiz.answers.yaml": sheet(right)})
    grade("exam")
    run("gradebook lab/grades exam/grades --weight lab=40 --weight exam=60")
    assert [row[:6] for row in rows(tmp_path / "gradebook.csv")] == [
        ["student", "The stockroom", "Exam", "total", "out_of", "status"],
        ["41", "19.5", "15", "69", "100", "final"],
        ["42", "17.5", "30", "95", "100", "final"],
        ["43", "", "30", "", "100", "missing"],
    ]
