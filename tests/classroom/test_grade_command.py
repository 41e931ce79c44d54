"""`grade` and `merge` as an instructor runs them: regrading, faults, shards and a cluster."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest

from tests.support import command, environment, result_of, run_grader, write_files
from tests.toy import FIRST, SECOND, TOY, with_double

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at Linux processes")
GRADE = ("grade", "class", "--course", "course", "--unconfined")


def add(site, name, first=FIRST):
    write_files(site / "class" / name, {"first.py": f"{first}# {name}", "second.py": SECOND})


@pytest.fixture
def site(tmp_path):
    write_files(tmp_path / "course", TOY)
    for number in range(6):
        add(tmp_path, f"s{number}", with_double("return x * 3") if number % 2 else FIRST)
    return tmp_path


def grade(site, *args):
    return run_grader(*GRADE, *args, cwd=site)


def score(site, *args):
    return grade(site, "--no-explain", *args)


def contents(out):
    files = [*out.glob("students/*/*"), out / "grades.csv", out / "index.html"]
    return {file.relative_to(out): file.read_bytes() for file in files}


def test_a_regrade_redoes_only_what_changed(site):
    log = site / "log"
    for name in ("first", "second"):
        with (site / f"course/solutions/checks/test_{name}.py").open("a") as file:
            file.write(f"\ndef test_logs(student):\n    print({name!r}, file=open({str(log)!r}, 'a'))\n")

    def regrade():
        log.write_text("")
        done = grade(site)
        assert done.returncode == 0, done.stderr
        return set(log.read_text().split()), done.stdout

    assert regrade()[0] == {"first", "second"}
    before = contents(site / "grades")
    assert regrade()[0] == set()
    assert contents(site / "grades") == before

    with (site / "course/solutions/checks/test_second.py").open("a") as file:
        file.write("# edited")
    assert regrade()[0] == {"second"}

    manifest = site / "course/exercises/course.yaml"
    manifest.write_text(manifest.read_text().replace("points: 2", "points: 3"))
    ran, said = regrade()
    assert (ran, "s0: 6 -> 7" in said) == (set(), True)

    add(site, "s1")
    _, said = regrade()
    assert "5 unchanged. 1 score moved." in said
    assert grade(site, "--out", "fresh").returncode == 0
    regraded, fresh = contents(site / "grades"), contents(site / "fresh")
    listing_attempts = {"students/s1/result.json", "students/s1/report.html", "index.html"}
    assert {path.as_posix() for path, _ in regraded.items() ^ fresh.items()} == listing_attempts
    assert result_of(site / "grades", "s1")["items"] == result_of(site / "fresh", "s1")["items"]


def test_grading_one_student_keeps_the_rest_of_the_class(site):
    score(site)
    with (site / "course/solutions/checks/test_second.py").open("a") as file:
        file.write("# edited")
    done = run_grader("grade", "class/s0", *GRADE[2:], "--no-explain", cwd=site)
    assert len((site / "grades/grades.csv").read_text().splitlines()) == 7
    assert "earlier version of the course" in done.stdout


def test_exit_codes(site):
    assert score(site, "--fail-under", "4").returncode == 0
    assert score(site, "--fail-under", "70%").returncode == 1
    assert score(site, "--shard", "3/2").returncode == 2
    checks = site / "course/solutions/checks/test_second.py"
    good = checks.read_text()
    checks.write_text(good + "\ndef test_typo(student):\n    nmupy\n")
    broken = score(site)
    assert (broken.returncode, "nmupy" in broken.stdout) == (3, True)
    assert "s0,,,6" in (site / "grades/grades.csv").read_text()
    checks.write_text(good)
    assert score(site).returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points: 4", "pionts: 4", "course.yaml:3: unknown key 'pionts'. Did you mean 'points'?"),
        ("second:", "first:", "course.yaml:4: 'first' is repeated from line 3"),
        ("points: 4", "points: four", "course.yaml:3: 'points' cannot be 'four'"),
        ("points: 4", "points: .nan", "course.yaml:3: 'points' cannot be '.nan'"),
        ("second:", "third:", "course.yaml:4: exercises/third.py is missing"),
        ("{points: 2}", "{points: 2", "course.yaml:4: is not valid YAML"),
        ("title: Toy", "title: Toy\npackages: [absent]", "'absent', but it is not installed"),
    ],
)
def test_a_bad_course_is_named_by_file_and_line(site, old, new, message):
    manifest = site / "course/exercises/course.yaml"
    manifest.write_text(manifest.read_text().replace(old, new))
    done = grade(site)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_a_result_from_a_later_release_is_never_overwritten(site):
    write_files(site / "grades/students/s0", {"result.json": '{"format": 99}'})
    assert grade(site).returncode == 2
    assert result_of(site / "grades", "s0") == {"format": 99}


def descendants(pid):
    found = []
    with suppress(OSError):
        for thread in os.scandir(f"/proc/{pid}/task"):
            with open(f"{thread.path}/children") as file:  # noqa: PTH123
                found += [int(child) for child in file.read().split()]
    return found + [grandchild for child in found for grandchild in descendants(child)]


def is_running(pid):
    with suppress(OSError), open(f"/proc/{pid}/stat") as file:  # noqa: PTH123
        return file.read().rpartition(")")[2].split()[0] != "Z"
    return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@linux_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_nothing_behind_and_can_be_finished(site, stop):
    manifest = site / "course/exercises/course.yaml"
    manifest.write_text(manifest.read_text().replace("0.5, wall_seconds: 1", "100"))
    add(site, "s9", with_double("while True: __import__('time').time()"))
    (site / "tmp").mkdir()
    with subprocess.Popen(command(*GRADE), cwd=site, env=environment(TMPDIR=str(site / "tmp"))) as run:
        try:
            wait_for(lambda: len([*site.glob("grades/students/*/result.json")]) == 6)
            second = grade(site)
            helpers = descendants(run.pid)
        finally:
            run.send_signal(getattr(signal, stop))
    assert (second.returncode, "Another grader" in second.stderr) == (2, True)
    assert len(helpers) >= 4
    wait_for(lambda: not any(map(is_running, helpers)))
    assert not [*site.glob("tmp/grader-*")]
    assert [json.loads(file.read_text())["max_score"] for file in site.glob("grades/students/*/result.json")] == [6] * 6
    add(site, "s9")
    assert "6 unchanged" in grade(site).stdout
    assert result_of(site / "grades", "s9")["score"] == 6


@linux_only
def test_a_full_disk_leaves_no_half_written_file(site):
    score(site)
    before = contents(site / "grades")
    add(site, "s1")
    full = subprocess.run(
        ["prlimit", "--fsize=4000", *command(*GRADE, "--no-explain")],
        cwd=site,
        env=environment(),
        capture_output=True,
        text=True,
    )
    assert (full.returncode, "Could not write" in full.stderr) == (3, True), full.stderr
    assert contents(site / "grades") == before
    assert score(site).returncode == 0
    assert result_of(site / "grades", "s1")["score"] == 6


def test_merged_shards_equal_one_machine(site):
    grade(site)
    for index in (1, 2, 3):
        assert grade(site, "--shard", f"{index}/3", "--out", f"part{index}").returncode == 0
    partial = run_grader("merge", "part1", "part2", "--out", "merged", cwd=site)
    assert (partial.returncode, "Shard 3/3 is missing" in partial.stdout) == (3, True)
    assert run_grader("merge", "part1", "part2", "part3", "--out", "merged", cwd=site).returncode == 0
    assert contents(site / "merged") == contents(site / "grades")
    assert run_grader("merge", "part1", "grades", "--out", "other", cwd=site).returncode == 2


def test_a_cluster_that_loses_a_worker_equals_one_machine(site):
    from distributed import LocalCluster

    for number in range(6, 24):
        add(site, f"s{number}", FIRST + "import time; time.sleep(0.05)\n")
    grade(site)
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=site / "dask", **options) as cluster:
        done_at_loss = []

        def lose_a_worker():
            wait_for(lambda: len([*site.glob("spread/students/*")]) >= 3)
            cluster.workers[0].process.process._process.kill()
            done_at_loss.append(len([*site.glob("spread/students/*")]))

        saboteur = threading.Thread(target=lose_a_worker)
        saboteur.start()
        done = grade(site, "--scheduler", cluster.scheduler_address, "--out", "spread")
        saboteur.join()
    assert done.returncode == 0, done.stdout + done.stderr
    assert done_at_loss[0] < 24
    assert contents(site / "spread") == contents(site / "grades")
