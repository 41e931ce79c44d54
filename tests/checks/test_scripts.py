"""The `run` fixture gives what `python FILE` would."""

import json
import subprocess
import sys

import pytest

from tests.support import write_files
from tests.toy import failures, one_exercise, statuses

GREETER = """
import sys
name = input("Name? ")
with open(sys.argv[1]) as file:
    others = file.read().split()
print("Hello", name)
print("and", *others)
open("out.txt", "w").write(name)
if not others:
    sys.exit("nobody else")
"""

CHECKS = """
def test_greets(run):
    done = run("names.txt", stdin="Ada\\n", files={"names.txt": "Bo\\n"})
    assert done.stdout == "Name? Hello Ada\\nand Bo\\n"
def test_saves(run):
    expect(run("names.txt", stdin="Cy", files={"names.txt": "Bo"}).files["out.txt"], "Cy")
def test_exit_code(run):
    done = run("names.txt", stdin="Cy", files={"names.txt": ""})
    assert (done.exit_code, done.stderr) == (1, "nobody else\\n")
def test_each_check_has_its_own_folder(run):
    assert "FileNotFoundError" in run("names.txt", stdin="Cy").stderr
"""


@pytest.fixture(scope="module")
def greeter(open_both_ways):
    return open_both_ways(one_exercise(GREETER, CHECKS, "limits: {cpu_seconds: 0.5}"))


def test_the_reference_passes_and_a_stub_is_not_attempted(greeter):
    assert (failures(greeter.grade()), greeter.grader.problems) == ({}, {})
    assert statuses(greeter.grade(work="raise NotImplementedError").items[0]) == ["not_attempted"] * 4


def test_the_report_has_the_dialogue_and_a_diff(greeter):
    [check, *others] = greeter.grade(work=GREETER.replace('"and", *others', '"and", *others, ""')).items[0].checks
    assert check.output == "Name? Ada\nHello Ada\nand Bo \n"
    assert "\n- and Bo\n+ and Bo·\n" in check.message
    assert "python work.py names.txt, given 'Ada\\n'" in check.message
    assert [other.status for other in others] == ["passed"] * 3


@pytest.mark.parametrize(
    ("old", "new", "check", "words"),
    [
        ('"out.txt"', '"Out.txt"', "test_saves", "made no file called out.txt"),
        ('    sys.exit("nobody else")', "    while not others: pass", "test_exit_code", "line 10 of work.py"),
        ('sys.exit("nobody else")', "while name: print('x' * 10**6); name += 'x'", "test_exit_code", "did not finish"),
    ],
)
def test_a_fault_costs_its_own_check(greeter, old, new, check, words):
    result = greeter.grade(work=GREETER.replace(old, new))
    [failed] = [one for one in result.items[0].checks if one.status != "passed"]
    assert (failed.id, failed.status, words in failed.message + failed.output) == (check, "failed", True)


PROGRAMS = [
    "import sys; print(sys.argv[1:], __name__); sys.exit(3)",
    "import sys; print(sum(map(int, sys.stdin)), file=sys.stderr)",
    "print(open(0).read().split())",
    "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())",
    "import os; print('a', flush=True); os._exit(4)",
    "import atexit; atexit.register(print, 'bye'); kept = open('out.txt', 'w'); kept.write('unclosed')",
    "import threading, time; threading.Thread(target=lambda: (time.sleep(0.05), print('late'))).start()",
    "import argparse; parser = argparse.ArgumentParser(); parser.add_argument('n', type=int); parser.parse_args()",
    "import fileinput; print([*fileinput.input([])])",
    "from dataclasses import dataclass\n@dataclass\nclass P: x: 'int'\nprint(P(1), P)",
    "import math; print(getattr(math, 'seen', 0), 'é\\x0e'); math.seen = 1; exit(True)",
    "class A:\n    def __del__(self): print('gone', self.n)\na, b = A(), A()\na.n, b.n = 1, 2",
    "print(('Hi'" + " + '!'" * 400 + ").lower())",
]


def test_no_run_shows_in_the_next_check(open_course):
    checks = """
        @pytest.mark.parametrize("word", "abc")
        def test_it(run, word):
            done = run(word, stdin=f"{word}\\nunread\\n")
            assert (done.stdout, done.stderr, done.exit_code) == (f"{word} {word} 26\\n", "", 0)
    """
    script = "import string, sys\nprint(sys.argv.pop(), input(), len(string.ascii_lowercase))\n"
    course = open_course(one_exercise(script, checks))
    for ending in (
        "sys.stdout.close(); sys.stdin.close()",
        "sys.stdout.reconfigure(newline='\\r\\n')",
        "string.ascii_lowercase += ' '",
        "letters = string; letters.ascii_lowercase += ' '",
        "input = len = None",
        "open(1, 'w').close()",
        "import builtins; builtins.len = str",
        "import os; os.close(1)",
        "sys.setrecursionlimit(60)",
    ):
        assert failures(course.grade(work=script + ending)) == {}, ending
    late = "def late():\n    try: yield\n    finally: print('late')\nnext(kept := late())"
    for noisy in (late, "sys.argv is 1"):
        assert statuses(course.grade(work=script + noisy).items[0]) == ["failed"] * 3, noisy


@pytest.mark.parametrize(
    ("work", "reading"),
    [
        ("import argparse\nprint(argparse.FileType()('a.txt').read(), end='')", "get('run')().stdout"),
        ("def read(): return open('a.txt').read()", "get('student').read()"),
        ("import random\ndef read(): return open('a.txt').read()", "get('student').read()"),
    ],
)
def test_each_check_may_work_in_a_new_folder_of_the_same_name(open_course, work, reading):
    checks = f"""
        import os, pathlib
        @pytest.mark.parametrize("word", "abc")
        def test_it(request, monkeypatch, word):
            get = request.getfixturevalue
            os.mkdir("sub")
            monkeypatch.chdir("sub")
            pathlib.Path("a.txt").write_text(word)
            assert {reading} == word
    """
    assert failures(open_course(one_exercise(work, checks)).grade()) == {}


def test_only_files_link_two_runs_in_one_check(open_course):
    checks = "def test_counts(run): assert [run().stdout for _ in 'ab'] == ['1', '2']"
    counts = "open('n', 'a').write('x'); print(len(open('n').read()), end='')"
    course = open_course(one_exercise(counts, checks))
    hides = "import math\nm = math\nm.n = m.__dict__.get('n', 0) + 1\nprint(m.n, end='')"
    assert [statuses(course.grade(**work).items[0]) for work in ({}, {"work": hides})] == [["passed"], ["failed"]]


def test_programs_behave_as_under_python(open_course, tmp_path):
    cases = []
    for source in PROGRAMS:
        folder = write_files(tmp_path / str(len(cases)), {"work.py": source})
        command = [sys.executable, "-X", "utf8", "work.py", "a b"]
        done = subprocess.run(command, cwd=folder, input="1\n2\n", capture_output=True, encoding="utf-8")
        written = {path.name: path.read_text() for path in folder.glob("*.txt")}
        cases.append([done.stdout, done.stderr, done.returncode, written])
    checks = """
        import json
        def test_it(run):
            done = [run("a b", stdin="1\\n2\\n") for _ in range(2)][-1]
            seen = json.dumps([done.stdout, done.stderr, done.exit_code, dict(done.files)])
            assert not (done.exit_code or done.stdout or done.stderr), seen
    """
    course = open_course(one_exercise("", checks))
    for source, expected in zip(PROGRAMS, cases, strict=True):
        assert json.loads(failures(course.grade(work=source))["test_it"].partition("\n")[0]) == expected


@pytest.mark.parametrize(
    "body",
    [
        "sys.modules.pop('work', None); import work",
        "import runpy; runpy.run_module('work', run_name='__main__')",
        "import work; capsys.readouterr(); importlib.reload(work)",
    ],
)
def test_pytest_ways_of_running_a_script_work(open_course, body):
    checks = f"""
        import importlib, sys
        @pytest.mark.parametrize("name", ["Ada", "Bo"])
        def test_it(monkeypatch, capsys, name):
            monkeypatch.setattr("builtins.input", lambda: name)
            {body}
            assert capsys.readouterr().out == f"hi {{name}}\\n"
    """
    course = open_course(one_exercise("print('hi', input())", checks))
    assert [statuses(course.grade(**work).items[0]) for work in ({}, {"work": "print('hi Ada')"})] == [
        ["passed", "passed"],
        ["passed", "failed"],
    ]


def test_a_script_shows_its_own_log_and_warnings_whatever_the_checks_mention(open_course):
    script = """
        import logging, sys, warnings
        logging.basicConfig(stream=sys.stdout, format="%(message)s")
        logging.warning("hello")
        warnings.warn("careful")
    """
    checks = """
        # Neither caplog, logging nor pytest.warns is used here.
        def test_it(run): assert (done := run()).stdout == "hello\\n" and "careful" in done.stderr
    """
    assert open_course(one_exercise(script, checks)).grade().score == 10


@pytest.mark.parametrize(
    "line",
    [
        "import matplotlib.pyplot as plt",
        "from google.colab import files",
        "import io, sys; sys.stdin = io.TextIOWrapper(sys.stdin.buffer, encoding='utf-8')",
        "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
    ],
)
def test_common_opening_lines_cost_a_script_nothing(greeter, line):
    assert failures(greeter.grade(work=line + GREETER)) == {}
