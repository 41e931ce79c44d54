"""How to drive each peer in its fastest local mode. Standard library only."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from measuring import NUMPY, install

HERE = Path(__file__).resolve().parent
ASSIGNMENT = HERE / "assignment"


class Peer:
    """Builds the assignment under `root`. grade() gives {student: points out of 40, or None}."""

    name = ""
    requirements = ()
    batches = False  # True: one process can grade many students, which saves its start-up

    def __init__(self, root):
        course = shutil.copytree(ASSIGNMENT / self.name, root / "assignment")
        shutil.copy(ASSIGNMENT / "rope_checks.py", course)
        self.settle(root, install(self.name, NUMPY, *self.requirements), course)

    def settle(self, root, bin, course):
        self.root, self.bin, self.course = root, bin, course
        for folder in ("tmp", "home"):
            (root / folder).mkdir()
        self.env = {
            "PATH": f"{self.bin}{os.pathsep}{os.defpath}",
            "LANG": "C.UTF-8",
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }
        self.build()

    def build(self):
        pass

    def run(self, cwd, *argv, check=False, **env):
        with (cwd / "console.txt").open("ab") as log:
            subprocess.run(
                [str(a) for a in argv],
                cwd=cwd,
                env={**self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                check=check,
            )

    def grade(self, submissions):
        job = Path(tempfile.mkdtemp(prefix="job", dir=self.root))
        self.execute(job, submissions)
        scores = {}
        for sub in submissions:
            try:
                scores[sub.name] = self.score(job, sub.name)
            except (OSError, ValueError, LookupError, TypeError, ElementTree.ParseError):
                scores[sub.name] = None
        return scores

    def grade_class(self, submissions, workers):
        chunks = [submissions[i::workers] for i in range(workers)] if self.batches else [[one] for one in submissions]
        with ThreadPoolExecutor(workers) as pool:
            return {name: score for scores in pool.map(self.grade, chunks) for name, score in scores.items()}

    def execute(self, job, submissions):
        for sub in submissions:
            shutil.copytree(sub / "exercises", job / sub.name / "exercises")
            self.one(job / sub.name)


class Pytest(Peer):
    name = "pytest"
    requirements = ("pytest==9.2.0",)
    tests = "test_rope.py"

    def one(self, cwd):
        self.run(
            cwd,
            "pytest",
            "-q",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            "--junitxml=results.xml",
            self.course / self.tests,
            PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
            PYTHONPATH=str(cwd / "exercises"),
        )

    def score(self, job, student):
        return sum(len(case) == 0 for case in ElementTree.parse(job / student / "results.xml").iter("testcase"))


class Gradescope(Peer):
    name = "gradescope"
    requirements = ("gradescope-utils==0.5.0",)

    def one(self, cwd):
        self.run(cwd, "python", self.course / "run_tests.py", "results.json", PYTHONPATH=str(cwd / "exercises"))

    def score(self, job, student):
        return round(json.loads((job / student / "results.json").read_text())["score"])


class Okpy(Peer):
    name = "okpy"
    requirements = ("okpy==1.18.1",)

    def one(self, cwd):
        shutil.copytree(self.course / "ok_tests", cwd / "ok_tests")  # ok rewrites its test files
        shutil.copy(self.course / "rope.ok", cwd)
        self.run(
            cwd,
            "ok",
            "--local",
            "--no-update",
            "--nointeract",
            "--timeout=5",
            "--score",
            "--score-out=score.txt",
            PYTHONPATH=os.pathsep.join(map(str, (cwd, cwd / "exercises", self.course))),
        )

    def score(self, job, student):
        return round(float(re.findall(r"Total: (\S+)", (job / student / "score.txt").read_text())[0]))


class Check50(Peer):
    name = "check50"
    requirements = ("check50==3.5.0",)

    def one(self, cwd):
        self.run(
            cwd,
            "check50",
            "--dev",
            self.course,
            "-o",
            "json",
            "--output-file",
            "results.json",
            PYTHONPATH=str(self.course),
            CHECK50_WORKERS="1",
        )

    def score(self, job, student):
        return sum(r["passed"] is True for r in json.loads((job / student / "results.json").read_text())["results"])


class Otter(Peer):
    name = "otter"
    requirements = ("otter-grader==7.0.0", "ipykernel==7.4.0")
    batches = True
    LOOP = """import sys, traceback, otter.run
for s in sys.argv[2:]:
    try:
        otter.run.main(s + "/submission.zip", autograder=sys.argv[1], output_dir=s, no_logo=True)
    except Exception:
        traceback.print_exc()
"""

    def build(self):
        (self.course / "support").mkdir()  # a second top-level .py file is refused
        shutil.copy(self.course / "rope_checks.py", self.course / "support")
        self.run(self.course, "otter", "generate", "support", check=True, PYTHONPATH=str(self.course))

    def execute(self, job, submissions):
        for sub in submissions:
            (job / sub.name).mkdir()
            with zipfile.ZipFile(job / sub.name / "submission.zip", "w") as archive:
                archive.write(self.course / "main.py", "main.py")
                for path in (sub / "exercises").glob("*.py"):
                    archive.write(path, f"exercises/{path.name}")
        grader = self.course / "autograder.zip"
        if len(submissions) == 1:
            self.run(job / submissions[0].name, "otter", "run", "--no-logo", "-a", grader, "submission.zip")
        else:
            self.run(job, "python", "-c", self.LOOP, grader, *(sub.name for sub in submissions))

    def score(self, job, student):
        return round(sum(t.get("score", 0) for t in json.loads((job / student / "results.json").read_text())["tests"]))


class Nbgrader(Peer):
    name = "nbgrader"
    requirements = ("nbgrader==0.9.6", "ipykernel==7.4.0")
    batches = True

    def build(self):
        self.run(self.course, "python", "make_notebook.py", check=True)
        self.run(self.course, "nbgrader", "generate_assignment", "rope", check=True)

    def execute(self, job, submissions):
        shutil.copytree(self.course, job, dirs_exist_ok=True)  # one gradebook per worker
        for sub in submissions:
            handed_in = job / "submitted" / sub.name / "rope"
            shutil.copytree(job / "release" / "rope", handed_in)
            shutil.copytree(sub / "exercises", handed_in / "exercises")
        self.run(job, "nbgrader", "autograde", "rope")

    def score(self, job, student):
        with closing(sqlite3.connect(job / "gradebook.db")) as db:
            return round(
                db.execute(
                    "select sum(coalesce(g.manual_score, g.auto_score)) from grade g"
                    " join submitted_notebook n on g.notebook_id = n.id"
                    " join submitted_assignment a on n.assignment_id = a.id where a.student_id = ?",
                    [student],
                ).fetchone()[0]
            )


PEERS = {peer.name: peer for peer in (Gradescope, Pytest, Okpy, Check50, Otter, Nbgrader)}
