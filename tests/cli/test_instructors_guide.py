"""docs/instructors.md, step by step, on a Canvas download of 30."""

import csv
import io
import zipfile

import pytest

from tests.authoring.courses import STOCKROOM, stockroom
from tests.marks.results import mark_answers, reviewing
from tests.support import result_of, run_grader

LATE = "late: {deadline: 2030-01-31 23:59, timezone: Europe/Paris, percent_per_day: 10}\nlimits: {cpu_seconds: 1}\n"
STOCK, RETRY = ((STOCKROOM / "solutions" / name).read_text(encoding="utf-8") for name in ("stock.py", "retry.py"))
STUDENTS = range(1000, 1030)
HANGS, TWO_FILES, RESUBMITS = 1001, 1011, 1021
# By the last digit of the id: the files, and their points out of 18 under the first checks.
KINDS = {
    4: ({"stock.py": STOCK}, 12),
    5: ({"stock.py": STOCK, "retry.py": RETRY.replace("ConnectionError", "Exception")}, 12 + 6 * 6 / 7),
    6: ({"stock.py": STOCK + "def broken(:\n", "retry.py": RETRY}, 6),
    7: ({"Stock-2.py": STOCK.replace("\n", "\r\n"), "retry-1.py": RETRY}, 18),
    8: ({"stock.py": STOCK.replace("ValueError", "TypeError"), "retry.py": RETRY}, 16),
}
RIGHT = ({"stock.py": STOCK, "retry.py": RETRY}, 18)


def is_late(student):
    return student % 20 == 9


def written(student):
    return "" if student % 13 == 0 else f"{'Nothing changes' if student % 2 else 'It is faster'} ({student % 6})"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def download(path, changed=()):
    files = {}
    for student in STUDENTS:
        work = {name: f"{code}\n# {student}\n" for name, code in KINDS.get(student % 10, RIGHT)[0].items()}
        why = "On second thoughts" if student in changed else written(student)
        work["errors.answers.yaml"] = f"caught: {'b' if student % 3 else 'a'}\nwhy: {why}\n"
        if student == HANGS:
            work["retry.py"] = "while True:\n    pass\n"
        if student == TWO_FILES:
            work = {"a/retry.py": work.pop("retry.py"), "b/retry.py": "def retry(action): ...", **work}
        if student % 10 == 2 or student == TWO_FILES:
            work = {"work.zip": zipped(work)}
        for number, (name, content) in enumerate(work.items()):
            files[f"quillada{'_LATE' * is_late(student)}_{student}_{student}{number}_{name}"] = content
    path.write_bytes(zipped(files))


def final_score(student):
    code = {HANGS: 12, TWO_FILES: 12 + 5}.get(student) or KINDS.get(student % 10, RIGHT)[1] + 2 * (student % 10 == 8)
    quiz = bool(student % 3) + written(student).startswith("Nothing")
    return code + quiz - 4 * (is_late(student) and student != 1009)


def mark_everything(address):
    return mark_answers(address, lambda text: text.startswith("Nothing"))


def test_no_mark_is_lost_from_the_download_to_the_gradebook(tmp_path):
    course = stockroom(tmp_path, ("exercises/course.yaml", "", LATE))
    out, marks, submissions = tmp_path / "grades", course / "marks.yaml", tmp_path / "submissions.zip"

    def grade():
        done = run_grader("grade", submissions, "--out", out, "--marks", "marks.yaml", "--unconfined", cwd=course)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def export():
        done = run_grader("export", out, "--to", "canvas")
        with (out / "exports/canvas.csv").open(encoding="utf-8", newline="") as file:
            return {int(row[1]): float(row[-1]) for row in list(csv.reader(file))[2:]}, done.stdout

    download(submissions)
    grade()
    assert export()[0].keys() == {student for student in STUDENTS if not written(student) and not is_late(student)}

    with reviewing(out) as address:
        assert mark_everything(address) == 6
    times = "".join(f"  {student}: 2030-02-02 12:00\n" for student in filter(is_late, STUDENTS))
    with marks.open("a", encoding="utf-8") as file:
        file.write(f"submitted:\n{times}extensions:\n  1009: {{until: 2030-02-03 09:00}}  # by hand\n")
        file.write(f"overrides:\n  {TWO_FILES}:\n    retry: {{score: 5, reason: The first file was meant}}\n")
    decided = marks.read_bytes()
    before = export()[0]
    assert before == pytest.approx({one: final_score(one) - 2 * (one % 10 == 8) for one in STUDENTS}, abs=0.006)

    check = course / "solutions/checks/test_stock.py"
    check.write_text(check.read_text("utf-8").replace("(ValueError)", "((ValueError, TypeError))"), encoding="utf-8")
    download(submissions, changed={RESUBMITS})
    assert "1008" in grade()
    assert marks.read_bytes() == decided
    grades, said = export()
    assert grades == pytest.approx({one: final_score(one) for one in STUDENTS if one != RESUBMITS}, abs=0.006)
    assert str(RESUBMITS) in said.partition("Left out (1)")[2]
    assert result_of(out, str(RESUBMITS))["pending"] == 1

    with reviewing(out) as address:
        assert mark_everything(address) == 1
    assert export()[0] == pytest.approx({**grades, RESUBMITS: final_score(RESUBMITS) - 1})
    assert "# by hand" in marks.read_text(encoding="utf-8")
