"""Small results to score, mark and review."""

import json
import re
import signal
import subprocess
from contextlib import contextmanager
from urllib.request import urlopen

from msgspec.structs import replace

from grader.classroom.output_folder import save_result
from grader.files.results import write_classroom
from grader.marks.apply import apply_marks
from grader.marks.file import load_marks
from grader.model.classroom import Classroom
from grader.model.marks import Marks
from grader.model.result import FORMAT, Check, Criterion, Response, Result, unscored_item
from tests.support import command, environment, write_files

RUBRIC = (Criterion(text="Names queries", points=2), Criterion(text="Names keys"), Criterion(text="Not values"))


def check(id, status="passed", **fields):
    return Check(id=id, title=id, status=status, message="", **fields)


def written(id, text, rubric=RUBRIC):
    return check(id, "pending", response=Response(text=text, written=True, rubric=rubric))


def item(id, points, *checks):
    kind = "quiz" if any(one.response for one in checks) else "exercise"
    return replace(unscored_item(id, kind, id, checks), max_score=points)


def result(*items, student="ada", **fields):
    totals = {"score": 0.0, "max_score": 0.0, "pending": 0.0}
    about = {"course": "Turning", "confinement": "none", "grader": "0"}
    return Result(format=FORMAT, student=student, items=items, **totals, **about, **fields)


def marks_of(folder, text):
    return load_marks(write_files(folder, {"marks.yaml": text}) / "marks.yaml")


def publish(out, *results, keys=None):
    """An output folder as `grade` leaves one."""
    write_classroom(out, Classroom(format=1, course="Turning", marks_file="marks.yaml", keys=keys or {}))
    for one in results:
        save_result(out, apply_marks(one, Marks(), None))
    return out


@contextmanager
def reviewing(out, *options):
    """Run the real command, give its address, and stop it as Ctrl-C does."""
    arguments = command("review", out, "--no-browser", *options)
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=environment(), encoding="utf-8") as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
            process.send_signal(signal.SIGINT)
            assert "Class page" in process.communicate(timeout=60)[0]
            assert process.returncode == 0
        finally:
            process.kill()


def sync(address, **fields):
    """Send what the page would."""
    with urlopen(f"{address}sync", json.dumps({"tab": "1", **fields}).encode()) as reply:
        return json.load(reply)


def mark_answers(address, is_right, by=""):
    """Give full marks or none to each answer that waits. Returns how many did."""
    state, count = sync(address), 0
    for group in state["groups"]:
        for piece in () if group["is_code"] else group["pieces"]:
            if not state["verdicts"].get(piece["id"]):
                verdict = {"met" if is_right(piece["text"]) else "missed": [line["text"] for line in group["rubric"]]}
                change = {"id": piece["id"], "seen": [], "wanted": [{**verdict, "by": by}]}
                count += sync(address, change=change, since=state["serial"])["outcome"] == "saved"
    return count


MARKUP = "<img src=x onerror=\"document.title='run'\"></div> & {{ 1 + 1 }}"
MARK = {"quiz": "essay", "question": "q1", "answer": "queries", "met": ["Names queries"]}
MARK["missed"] = ["Names keys", "Not values"]


def essay_class(out):
    answers = {"ada-quill": "queries", "bo-marsh": " queries\n", "cy-thorn": MARKUP, "di-vale": "queries and keys"}
    results = [
        result(item("essay", 8, written("q1", text), written("q2", "same")), student=student, name=student.upper())
        for student, text in answers.items()
    ]
    return publish(out, *results)
