"""Only plain pytest gets this. The grader has a `run` of its own."""

import subprocess
import sys

import pytest


@pytest.fixture
def run():
    def run(*args, stdin):
        command = [sys.executable, "summary.py", *map(str, args)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=5, check=False)

    return run
