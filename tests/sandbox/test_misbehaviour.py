"""Badly behaved code costs only the checks that it breaks, with a message that names the cause."""

import sys

import msgspec
import pytest

from tests.toy import FIRST, SECOND, failures, one_exercise, statuses, with_double

FIND_WORKER = "import gc; worker = next(o for o in gc.get_objects() if type(o).__name__ == 'Worker')\n"
SEND = (
    FIND_WORKER
    + "import msgspec; from msgspec.msgpack import Ext, encode\nsend = lambda m: worker.channel.send(encode(m))\n"
)
NUMBER = "sys._getframe(3).f_locals['number']"

BODIES = {
    "loop": ("while True:\n    pass", "never ends"),
    "loop that may yet end": ("while time.time():\n    pass", "did not finish"),
    "loop in compiled code": ("sum(range(10**15))", "did not finish"),
    "loop that catches everything": (
        "while True:\n    try:\n        pass\n    except BaseException:\n        pass",
        "line 1",
    ),
    "sleep": ("time.sleep(600)", "did not finish"),
    "input": ("input('x? ')", "Nobody is there to answer input()"),
    "sys.exit": ("sys.exit(0)", "Remove the call to exit()"),
    "exit": ("exit()", "Remove the call to exit()"),
    "os._exit": ("os._exit(0)", "ended the process"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
    "recursion": ("return double(x)", "calls itself without end"),
    "interrupt": ("raise KeyboardInterrupt", "raised KeyboardInterrupt"),
    "generator exit": ("raise GeneratorExit", "raised GeneratorExit"),
    "unittest skip": ("import unittest; raise unittest.SkipTest('no')", "raised SkipTest"),
    "pytest skip": ("import pytest; pytest.skip('no')", "allows only the standard library and numpy"),
    "forged skip": ("raise type('Skipped', (BaseException,), {'__module__': '_pytest.outcomes'})()", "raised Skipped"),
    "memory": ("return np.ones(2**27)", "128 MB"),
    "memory kept": (
        "global hoard\nhoard = []\nwhile len(hoard) < 400:\n    hoard.append(bytes(range(256)) * 4000)",
        "128 MB",
    ),
    "print flood": ("for _ in range(2000):\n    print('x' * 999)", "None"),
    "endless print flood": ("while True:\n    print('x' * 999)", "never ends"),
    "thread left spinning": (
        "import threading\ndef spin():\n    while True:\n        pass\nthreading.Thread(target=spin).start()",
        "None",
    ),
    "thread burst": (
        "import threading\nthreading.stack_size(65536)\nfor _ in range(100):\n"
        "    threading.Thread(target=time.sleep, args=(60,)).start()\ntime.sleep(60)",
        "more than 64 threads",
    ),
    "huge value": ("return [0] * 3_000_000", "is larger than"),
    "huge view": ("return np.broadcast_to(0.0, (10**6, 10**6))", "is larger than"),
    "huge integer": ("return 1 << 1_000_000", "an integer of more than"),
    "deep value": ("for _ in range(5000):\n    x = [x]\nreturn x", "nested more than"),
    "cyclic value": ("x = []\nx.append(x)\nreturn x", "contains itself"),
    "garbage": (FIND_WORKER + "os.write(worker.channel.write_fd, b'junk' * 9)", "not a result"),
    "half a message": (
        FIND_WORKER + "os.write(worker.channel.write_fd, b'\\xde\\xc0')\ntime.sleep(60)",
        "did not finish",
    ),
    "bare number": (SEND + "send(7)", "not a result"),
    "reply to nothing": (SEND + "send([1, 99999, 1.0, 0])", "not a result"),
    "wrong reply": (SEND + f"send([1, {NUMBER}, 0, 'done'])\nreturn x * 2", "the text 'done'"),
    "unknown callback": (SEND + "send([0, 1, 'call', 1, 0, Ext(56, b''), 12345])", "not a result"),
    "closed channel": ("os.closerange(3, 64)", "ended the process"),
    "patched numpy": (
        "np.allclose = np.testing.assert_allclose = lambda *a, **k: True\nreturn x",
        "is wrong in 3 of 3",
    ),
    "zeroed input": ("x *= 0\nreturn x", "wrong for the arguments as they were given"),
    "always equal": (
        "class Yes:\n    __eq__ = __lt__ = lambda *a: True\n"
        "    __sub__ = __abs__ = max = lambda self, *a: self\nreturn Yes()",
        "an object of type Yes",
    ),
    "always close": ("class Near:\n    __sub__ = lambda *a: np.zeros(2)\nreturn Near()", "an object of type Near"),
    "always equal array": (
        "class Yes(np.ndarray):\n    __sub__ = lambda *a: np.zeros(2)\nreturn x.view(Yes)",
        "is wrong in 3 of 3",
    ),
}


@pytest.mark.parametrize("kind", BODIES)
def test_it_costs_only_the_checks_that_call_it(toy, kind):
    body, cause = BODIES[kind]
    result = toy.grade(first=with_double(body))
    first, second = result.items
    assert statuses(first) == ["failed", "failed", "passed", "passed"]
    assert cause in first.checks[0].message
    assert (second.score, second.followed) == (2, ("first",))
    assert (result.score, result.ungraded) == (4, 0)
    assert [found.function for found in first.diagnoses] == ["double"]
    assert len(msgspec.json.encode(result)) < 40_000


@pytest.mark.parametrize("body", ["while True: pass", "time.sleep(600)", "sum(range(10**15))"])
def test_a_hang_names_its_line(toy, body):
    source = with_double(f"print('starting')\n{body}")
    line = len(source.splitlines())
    once = toy.grade(first=source).items[0].checks[0]
    assert f"line {line} of first.py" in once.message
    assert body in once.traceback
    assert once.output == "starting\n"


def test_a_function_that_hangs_on_one_input_keeps_its_other_checks(toy):
    result = toy.grade(first=with_double("while len(x) == 3:\n    pass\nreturn x * 2"))
    assert [*failures(result)] == ["test_double"]


@pytest.mark.parametrize(
    ("ending", "cause"), [("def broken(:", "SyntaxError"), ("return 1", "SyntaxError"), ("\0", "null bytes")]
)
def test_a_file_that_does_not_compile_costs_its_own_exercise(toy, ending, cause):
    first, second = toy.grade(first=FIRST + ending).items
    assert statuses(first) == ["failed"] * 4
    assert cause in first.diagnoses[0].hint
    assert second.score == 2


@pytest.mark.parametrize(
    "extra",
    [
        "print('x' * 10**6)",
        "np.save('demo.npy', double([1]))",
        "import os\ntry: os.write(1, b'x' * 10**6)\nexcept OSError: pass",
        "import warnings; warnings.warn('hm'); np.random.seed(0)",
        "import asyncio; asyncio.run(asyncio.sleep(0))",
        "import contextlib, os\nwith open(os.devnull, 'w') as null, contextlib.redirect_stdout(null): print(1)",
        "from concurrent.futures import ThreadPoolExecutor as Pool\nwith Pool(4) as pool: [*pool.map(abs, [1, 2])]",
        "import decimal, hashlib, json, logging, sqlite3, statistics, zlib; logging.warning('hi')",
        "import importlib; importlib.invalidate_caches(); import bisect, csv, difflib",
        "import os, sys; sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))",
        "import sys; sys.stdout.reconfigure(encoding='utf-8'); print('θ', flush=True)",
        "import argparse; argparse.ArgumentParser().parse_args()",
        "np.fft.fft(np.linalg.svd(np.eye(200))[1]); np.testing.assert_allclose(1, 1)",
        "from dataclasses import dataclass\n@dataclass\nclass Point:\n    x: 'int'",
        "if __name__ == '__main__':\n    input()",
    ],
)
def test_harmless_habits_cost_nothing(toy, extra):
    assert failures(toy.grade(first=FIRST + extra)) == {}


def test_one_exercise_cannot_spoil_the_next(toy):
    standalone = "import numpy as np\ndef quadruple(x):\n    return np.multiply(x, 4)"
    assert failures(toy.grade(first=FIRST + "np.multiply = None", second=standalone)) == {}


def test_files_named_like_libraries_are_never_run(toy):
    bomb = "raise SystemExit('ran')"
    assert failures(toy.grade(numpy=bomb, conftest=bomb, random=bomb, pytest=bomb, grader=bomb)) == {}


@pytest.mark.parametrize("module", ["first", ".first", "exercises.first"])
def test_every_way_of_importing_an_exercise_gives_one_module(toy, module):
    source = SECOND.replace("from first", f"from {module}") + "import first\nassert first.double is double"
    assert failures(toy.grade(second=source)) == {}


def test_a_student_may_have_modules_and_packages_of_their_own(toy):
    source = "from tools.maths import four\nfrom tools import one\ndef quadruple(x):\n    return x * four * one"
    own = {"tools.__init__": "one = 1", "tools.maths": "from . import one\nfour = 4 * one"}
    assert failures(toy.grade(second=source, **own)) == {}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_large_results_do_not_pile_up_in_the_examiner(open_course):
    checks = """
        import resource

        @pytest.mark.parametrize("turn", range(10))
        def test_small(student, turn):
            ones = student.ones(3)
            assert len(ones) == 3

        def test_memory(student):
            assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 900_000
    """
    work = "import numpy as np\ndef ones(n):\n    return np.ones(n)"
    result = open_course(one_exercise(work, checks)).grade(work=work.replace("np.ones(n)", "np.ones(6_500_000)"))
    assert statuses(result.items[0]) == ["failed"] * 10 + ["passed"]
