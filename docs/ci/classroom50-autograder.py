"""Copy to CLASSROOM/autograders/ASSIGNMENT/autograder.py, with the course in course/ and the grader's wheel beside it.

Classroom 50 serves that folder from GitHub Pages, so the course's solutions can be read by anyone with the address.
"""

import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

bundle = Path(__file__).resolve().parent

with tempfile.TemporaryDirectory() as scratch:
    shutil.copytree(".", Path(scratch, "student"), symlinks=True, ignore=shutil.ignore_patterns(".git"))
    venv.create(Path(scratch, "venv"), with_pip=True)
    tools, out = Path(scratch, "venv", "bin"), Path(scratch, "grades")
    for command in (
        [tools / "pip", "install", "--quiet", *bundle.glob("*.whl")],
        [tools / "grader", "grade", "student", "--one", "--course", bundle / "course", "--out", out],
        [tools / "grader", "export", out, "--to", "classroom50", "--output", Path.cwd() / "result.json"],
    ):
        subprocess.run(command, cwd=scratch, check=True)

sys.exit(0 if Path("result.json").exists() else "There is no final mark yet.")
