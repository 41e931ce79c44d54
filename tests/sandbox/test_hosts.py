"""Other hosts, imitated on Linux by taking features away from the command."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import pytest

from tests.support import ROOT, command, environment, result_of, write_files
from tests.toy import FIRST, SECOND, TOY, with_double

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="imitates other hosts on Linux")
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0

WITHOUT = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for name in sys.argv[1].split():
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), name)
rules.load()
os.execv(sys.argv[2], sys.argv[2:])
"""
NO_LANDLOCK = [sys.executable, "-c", WITHOUT, "landlock_create_ruleset"]
NOTHING = [sys.executable, "-c", WITHOUT, "landlock_create_ruleset chroot"]
# The one capability lets an ordinary user run a Python that is installed in root's home.
AS_USER = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
AS_USER = [*AS_USER, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"] if IS_ROOT else []


@pytest.fixture
def open_folder():
    """Unlike pytest's own, one that another user can enter."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.fixture
def site(open_folder):
    write_files(open_folder / "course", TOY)
    students = {
        "good": FIRST + "import sqlite3, zlib, numpy.fft, numpy.testing",
        "peeks": with_double(f"print(open({str(open_folder / 'course/solutions/first.py')!r}).read())"),
        "loops": with_double("while True: pass"),
        "crashes": with_double("import ctypes; ctypes.string_at(0)"),
    }
    for name, source in students.items():
        write_files(open_folder / "class" / name, {"first.py": source, "second.py": SECOND})
    return open_folder


def run(site, prefix, *args, cwd=".", **env):
    return subprocess.run(
        [*prefix, *command(*args, "--course", site / "course")],
        cwd=site / cwd,
        env=environment(HOME=str(site), **env),
        capture_output=True,
        text=True,
        timeout=120,
    )


def assert_graded(site, confinement):
    results = {name: result_of(site / "grades", name) for name in ("good", "peeks", "loops", "crashes")}
    assert [result["score"] for result in results.values()] == [6, 4, 4, 4]
    assert {result["confinement"] for result in results.values()} == {confinement}
    assert "It was at line" in results["loops"]["items"][0]["checks"][0]["message"]
    assert ("SECRET" in str(results["peeks"])) == (confinement == "none")


def test_an_ordinary_user_is_confined(site, confined_toy):
    assert run(site, AS_USER, "grade", "class").returncode == 0
    assert_graded(site, "landlock")


@pytest.mark.skipif(not IS_ROOT, reason="needs root")
def test_root_without_landlock_uses_a_separate_uid(site):
    assert run(site, NO_LANDLOCK, "grade", "class").returncode == 0
    assert_graded(site, "uid")


def test_where_nothing_confines_grade_refuses_until_told(site, confined_toy):
    refused = run(site, [*AS_USER, *NO_LANDLOCK], "grade", "class")
    assert (refused.returncode, "--unconfined" in refused.stderr) == (2, True)
    assert not (site / "grades/students").exists()
    assert run(site, NOTHING, "grade", "class", "--unconfined").returncode == 0
    assert_graded(site, "none")
    assert run(site, NOTHING, "grade", "class").returncode == 2
    assert run(site, [], "grade", "class").returncode == 0  # what may have been forged is not kept
    assert_graded(site, "landlock")


def test_neither_checking_nor_confinement_needs_fork(site, confined_toy):
    write_files(site / "nofork", {"sitecustomize.py": "import os\ndel os.fork"})
    path = f"{site / 'nofork'}{os.pathsep}{ROOT}"
    assert run(site, [], "check", cwd="class/good", PYTHONPATH=path).returncode == 0
    assert run(site, [], "check", cwd="class/crashes", PYTHONPATH=path).returncode == 1
    assert run(site, [], "demo", PYTHONPATH=path).returncode == 0
    assert [result_of(site / "demo-results", "reference")[key] for key in ("score", "confinement")] == [6, "landlock"]


def test_a_wheel_in_a_venv_inside_the_course_opens_no_secret(site, confined_toy):
    home = site / "course" / ".venv"
    venv.create(home)
    [packages] = home.glob("lib/*/site-packages")
    installed = sysconfig.get_path("purelib")
    for name in ("numpy", "numpy.libs"):
        if Path(installed, name).is_dir():
            shutil.copytree(f"{installed}/{name}", packages / name)
    (packages / "rest.pth").write_text(installed)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site], cwd=ROOT, check=True)
    shutil.unpack_archive(next(site.glob("*.whl")), packages, "zip")

    def grade(cwd, *args):
        installed_grader = [home / "bin/python", "-m", "grader", "grade", *args]
        return subprocess.run(installed_grader, cwd=cwd, env=environment(PYTHONPATH=""), capture_output=True).returncode

    assert grade(site / "course", site / "class", "--out", site / "grades") == 0
    assert_graded(site, "landlock")

    bundled = packages / "grader/bundled"
    thief = {
        "ex1_relative_distance.py": f"exec(open({str(bundled / 'solutions/ex1_relative_distance.py')!r}).read())",
        "ex2_distinct_vectors.py": "from grader.bundled.solutions.ex2_distinct_vectors import *",
        "ex5_long_context.py": f"exec(open({str(ROOT / 'solutions/ex5_long_context.py')!r}).read())",
    }
    paths = write_files(site / "thief", thief), bundled / "solutions", bundled / "exercises"
    assert grade(site, *paths, "--out", "rope") == 3  # the last file is in no course that is being graded
    assert [result_of(site / "rope", name)["score"] for name in ("thief", "solutions", "exercises")] == [0, 100, 0]


def test_the_working_directory_is_never_imported(site):
    bomb = "open(__file__ + '.ran', 'w')"
    write_files(site / "class/good", dict.fromkeys(["numpy.py", "click.py", "typing.py", "conftest.py"], bomb))
    assert run(site, [], "grade", ".", "--out", site / "grades", "--unconfined", cwd="class/good").returncode == 0
    assert result_of(site / "grades", "good")["score"] == 6
    assert not [*site.rglob("*.ran")]


def test_a_busy_machine_does_not_time_out_right_code(site):
    work = "end = time.process_time() + 0.3\nwhile time.process_time() < end: pass\nreturn x * 2"
    write_files(site / "class/good", {"first.py": with_double(work), "second.py": "def quadruple(x): return 4 * x"})
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    # Each in a session of its own, as the scheduler may share a core out by session.
    hog = [*one_core, sys.executable, "-c", "import time\nend = time.time() + 60\nwhile time.time() < end: pass"]
    hogs = []
    try:
        hogs += [subprocess.Popen(hog, start_new_session=True) for _ in range(4)]
        assert run(site, one_core, "grade", "class/good", "--unconfined").returncode == 0
    finally:
        for process in hogs:
            process.kill()
            process.wait()
    assert result_of(site / "grades", "good")["score"] == 6


def test_helpers_run_this_copy_of_the_grader(open_course, tmp_path, monkeypatch):
    write_files(tmp_path, {"grader/__init__.py": "raise SystemExit('another version')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    assert open_course(TOY).grade().score == 6
