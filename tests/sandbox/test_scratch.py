"""The scratch folder is bounded, starts afresh for each check, and outlives no student."""

from pathlib import Path

import pytest

from grader.model.course import Limits
from grader.sandbox.scratch import Scratch
from tests.toy import failures, one_exercise

WORK = "import os, mmap, time\ndef act(): pass\ndef look(): return sorted(os.listdir()), open('data/a.txt').read()\n"
CHECKS = "def test_act(student): student.act()\ndef test_look(student): assert student.look() == (['data'], 'a')"
LIMITS = "data: [data/a.txt]\nlimits: {scratch_mb: 1, scratch_files: 200, cpu_seconds: 2}"


@pytest.fixture(scope="module")
def course(open_course, confined_toy):
    return open_course(one_exercise(WORK, CHECKS, LIMITS, **{"exercises/data/a.txt": "a"}))


def acting(body):
    return WORK + "def act():\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("open('a', 'w').write('x' * 2**21)", "more than 1 MB"),
        ("for n in range(40): open(str(n), 'w').write('x' * 2**16)", "more than 1 MB"),
        ("for n in range(300): open(str(n), 'w')", "more than 200 files"),
        ("for n in range(3000): os.mkdir('d'); os.chdir('d')", "nested more than"),
        ("kept = open('a', 'w'); os.remove('a'); kept.write('x' * 2**21); time.sleep(1)", "more than 1 MB"),
        (
            "maps = []\nfor _ in range(3):\n  with open('a', 'w+b', 0) as f:\n"
            "    f.write(b'x'); maps.append(__import__('ctypes').CDLL(None).mmap(0, 1, 1, 1, f.fileno(), 0))\n"
            "  os.remove('a')\ntime.sleep(1)",
            "more than 1 MB",
        ),
    ],
)
def test_a_limit_costs_the_check_that_passes_it(course, body, words):
    found = failures(course.grade(work=acting(body)))
    assert ([*found], words in found["test_act"]) == (["test_act"], True)


@pytest.mark.parametrize(
    "body",
    [
        "open('left', 'w').write('x')",
        "os.mkdir('locked', 0)",
        "os.remove('data/a.txt'); os.mkdir('data/a.txt')",
        "os.rename('data', 'other'); open('data', 'w')",
        "open('data/a.txt', 'w').write('b')",
        "os.mkdir('away'); os.chdir('away')",
    ],
)
def test_the_next_check_finds_only_the_data(course, body):
    assert failures(course.grade(work=acting(body))) == {}


def test_nothing_outlives_the_student_and_no_path_reaches_the_report(course):
    source = acting("open('left', 'w'); raise ValueError(os.getcwd()[::-1] + '|' + os.path.abspath('left'))")
    reversed_folder, _, shown = failures(course.grade(work=source))["test_act"].split(": ")[1].partition("|")
    assert (Path(reversed_folder[::-1]).parent.is_dir(), Path(reversed_folder[::-1]).exists()) == (True, False)
    assert shown.startswith("left.")


def test_what_an_import_makes_is_kept(course):
    source = WORK.replace("def act(): pass", "os.mkdir('logs')\ndef act(): open('logs/a', 'w')")
    assert [*failures(course.grade(work=source))] == ["test_look"]


def test_a_link_that_a_check_made_is_removed_and_not_followed(tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/file").touch()
    scratch = Scratch(str(tmp_path), None, {}, Limits())
    Path(scratch.path, "link").symlink_to(tmp_path / "kept")
    scratch.remove()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "kept"]
