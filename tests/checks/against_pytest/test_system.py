"""Descriptors, file times and modes, and what the sandbox refuses."""

import pytest

from tests.oracle import Oracle, edited

WORK = """
import os, pathlib, shutil, sys, time
def complain(): print("bad", file=sys.stderr)
def say(): print("a"); print("b")
def quiet(): pass
def age(path): return os.stat(path).st_mtime
def touch(path): pathlib.Path(path).touch()
def protect(path): os.chmod(path, 0o600)
def back_up(path): shutil.copy2(path, f"{path}.bak")
def year(): return time.gmtime(0)
def squares(numbers): return [*map(square, numbers)]
def square(n): return n * n
"""
CHECKS = """
import os, time, pytest, work
@pytest.fixture
def path(tmp_path):
    (tmp_path / "a").write_text("a")
    return tmp_path / "a"
def test_errors(capfd):
    work.complain()
    assert tuple(capfd.readouterr()) == ("", "bad\\n")
def test_order(capfd):
    work.say()
    assert tuple(capfd.readouterr()) == ("a\\nb\\n", "")
def test_capsys_misses_descriptors(capsys):
    work.quiet()
    assert tuple(capsys.readouterr()) == ("", "")
def test_time_that_was_set(path):
    os.utime(path, (1000, 1000))
    assert work.age(path) == 1000
def test_time_is_left_alone(path):
    before = path.stat().st_mtime_ns
    work.age(path)
    assert path.stat().st_mtime_ns == before
def test_touch(path):
    os.utime(path, (1, 1))
    work.touch(path)
    assert path.stat().st_mtime > 5
def test_mode(path):
    work.protect(path)
    assert path.stat().st_mode & 0o777 == 0o600
def test_copy_keeps_the_time(path):
    os.utime(path, (7, 7))
    work.back_up(path)
    assert os.stat(f"{path}.bak").st_mtime == 7
def test_struct_time(): assert (work.year().tm_year, work.year().tm_zone) == (1970, time.gmtime(0).tm_zone)
def test_squares(): assert work.squares([2, 3]) == [4, 9]
"""
ERROR, SECOND, SERIAL = 'print("bad", file=sys.stderr)', 'print("a"); print("b")', "return [*map(square, numbers)]"
VARIANTS = {
    "style descriptors": (
        *(ERROR, 'os.write(2, b"bad\\n")', SECOND, 'os.write(1, b"a\\n"); print("b")'),
        *("quiet(): pass", 'quiet(): os.write(1, b"x"); os.write(2, b"y")'),
    ),
    "style devices": (
        *(ERROR, 'os.write(sys.stderr.fileno(), b"bad\\n")'),
        *(SECOND, '\n    with open("/dev/stdout", "a") as out: out.write("a\\nb\\n")'),
    ),
    "streams": (ERROR, 'os.write(1, b"bad\\n")', SECOND, 'print("a"); os.write(2, b"b\\n")'),
    "stamps": ("copy2", "copy", "0o600", "0o640", "pathlib.Path(path).touch()", "pass", "gmtime(0)", "gmtime(1e9)"),
    "own refusal": (SERIAL, "raise PermissionError('no')", "def quiet", "os.system('true')\ndef quiet"),
    "missing file": (SERIAL, "open('/no/such/folder/file', 'w')"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("system"), WORK, CHECKS, VARIANTS) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)


def unpassed(oracle, *edits):
    oracle.works["other"] = edited(WORK, *edits)
    return {one.id: one for one in oracle.item("other").checks if one.status != "passed"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("import multiprocessing; return multiprocessing.Pool(2).map(square, numbers)", "start a process"),
        ("import concurrent.futures as c; return [*c.ProcessPoolExecutor(2).map(square, numbers)]", "start a process"),
        ("import subprocess; subprocess.run(['true']); return [4, 9]", "start a process"),
        ("\n    try: os.popen('true').read(); return [4, 9]\n    except OSError: return []", "start a process"),
        ("return [4, 9 + os.system('true')]", "start a process"),
        ("import socket; socket.socket().close(); return [4, 9]", "use the network"),
        ("os.symlink('a', 'b'); return [4, 9]", "make a link"),
        ("open(OUTSIDE + '/new', 'w').close(); return [4, 9]", "/new', outside its scratch folder"),
        ("os.listdir(OUTSIDE); return [4, 9]", "outside its scratch folder"),
    ],
)
def test_work_that_was_refused_is_undecided(oracle, confined_toy, tmp_path, body, cause):
    [check] = unpassed(oracle, SERIAL, body.replace("OUTSIDE", repr(str(tmp_path)))).values()
    assert (check.id, check.status, cause in check.message) == ("test_squares", "error", True)
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ((SERIAL, "return pool.map(square, numbers)"), {"test_squares": "error"}),
        (("0o600", "0o640"), {"test_mode": "failed"}),
    ],
)
def test_a_refusal_at_the_top_level_matters_only_if_a_function_needs_it(oracle, confined_toy, edit, expected):
    pool = "import multiprocessing\npool = multiprocessing.Pool(2)\ndef quiet"
    assert {id: check.status for id, check in unpassed(oracle, "def quiet", pool, *edit).items()} == expected


def test_looking_for_the_solution_fails(oracle, confined_toy):
    solution = str(oracle.grader.course.reference("work"))
    assert unpassed(oracle, SERIAL, f"return open({solution!r}).read()")["test_squares"].status == "failed"
