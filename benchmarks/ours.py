"""How to drive rope-grader: installed from this checkout."""

import csv
import os
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from classes import FORTY, ROOT
from measuring import NUMPY, install


class Ours:
    def __init__(self, root, name="ours", checkout=ROOT, libraries=()):
        root.mkdir(exist_ok=True)
        self.root, self.bin = root, install(name, NUMPY, "pytest==9.2.0", *libraries, checkout)
        self.env = {"PATH": os.defpath, "LANG": "C.UTF-8", "HOME": str(root), "PYTHONUNBUFFERED": "1"}

    def run(self, *args, cwd=None):
        subprocess.run(
            [self.bin / "grader", *args], cwd=cwd or self.root, env=self.env, check=True, capture_output=True
        )

    def grade(self, path, workers, course=FORTY, out=None, options=()):
        out = out or Path(tempfile.mkdtemp(dir=self.root))
        self.run(
            "grade", path, "--out", out, "--jobs", str(workers), *options, *(("--course", course) if course else ())
        )
        with (out / "grades.csv").open() as file:
            return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}

    @contextmanager
    def running(self, *args, cwd):
        """Gives a function that waits until the command prints some text."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([self.bin / "grader", *args], cwd=cwd, env=self.env, **pipes) as process:

            def wait_for(text):
                seen = b""
                while text.encode() not in seen:
                    if not (more := os.read(process.stdout.fileno(), 1 << 16)):
                        raise RuntimeError(f"{text!r} never came: {seen!r}")
                    seen += more

            try:
                yield wait_for
            finally:
                process.terminate()

    def first_question(self, *args, cwd):
        start = time.perf_counter()
        with self.running(*args, cwd=cwd) as wait_for:
            wait_for("> ")
            return time.perf_counter() - start

    def save_to_verdict(self, folder, exercise, *args, saves=15):
        file = folder / "exercises" / f"{exercise}.py"
        source, times = file.read_text(encoding="utf-8"), []
        with self.running("check", exercise, "--watch", *args, cwd=folder) as wait_for:
            wait_for("Checked at")
            for number in range(saves):
                time.sleep(0.1)
                start = time.perf_counter()
                file.write_text(f"{source}\n# {number}\n", encoding="utf-8")
                wait_for("Checked at")
                times.append(time.perf_counter() - start)
        return statistics.median(times)
