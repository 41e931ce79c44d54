"""What a check sets reaches the student's code, and what that code does reaches the check."""

import pytest

from tests.oracle import Oracle

WORK = """
import datetime, json, logging, os, random, shutil, sqlite3, sys, tempfile, time, warnings
from pathlib import Path
from random import randint
import numpy as np
import dice

log = logging.getLogger(__name__)

def greet(): print("hi", input("name? "))
def count_lines(): return sum(1 for _ in sys.stdin)
def main():
    if len(sys.argv) != 2: sys.exit("usage")
def mode(): return os.environ.get("MODE", "off")
def remember(): os.environ["SEEN"] = "1"
def here(): return sorted(os.listdir())
def visit(folder):
    before = os.getcwd()
    os.chdir(folder)
    os.chdir(before)
def ordered(xs): return [min(xs), max(xs)]
def length(x): return (x @ x) ** 0.5
def throw(): return randint(1, 6)
def draw(): return random.random(), np.random.rand()
def private_draw(): return np.random.default_rng(1).random()
def wait(): time.sleep(30); return time.time()
def today(): return datetime.date.today().year
def first_line(path):
    with open(path) as file: return file.readline().strip()
def exists(path): return Path(path).exists()
def helper(): return 1
def uses_helper(): return helper() + 1
class Cart:
    def price(self): return 1
    def total(self): return 2 * self.price()
def notify(client, name): return client.messages.send(name, urgent=True).status
def read_all(file): return json.load(file)
def ratio(a, b): return np.divide(a, b, out=0 * a, where=b != 0)
def old(): warnings.warn("use new", DeprecationWarning, stacklevel=2); return 1
def quiet(): return 1
def charge(n):
    log.info("charged %d", n)
    if n > 9: log.warning("large")
def save(path, rows):
    with open(path, "w") as file: file.write(",".join(rows))
def report(): Path("out/today").mkdir(parents=True); Path("out/today/r.txt").write_text("ok")
def backup(path): return shutil.copy(path, str(path) + ".bak")
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        with sqlite3.connect(folder + "/a.db") as db: return db.execute("select 2").fetchone()[0]
def words(): return (Path(__file__).parent / "words.txt").read_text().split()
def head(x): return x[:2].copy()
def column(m): return m[:, 1]
def flat(m): return m.ravel()
def bump(a, b): a += 1; return b.tolist()
class Buffer:
    def __init__(self, data): self.data = data.copy()
    def clear(self): self.data[:] = 0
    def total(self): return float(self.data.sum())
    def peek(self): return self.data.copy()
class Window:
    def __init__(self, items): self.items = items
    def add(self, x): self.items.append(x)
class Bag:
    def __init__(self, things): self.things = list(things)
    def add(self, x): self.things.append(x)
def play(): return dice.roll() + dice.roll()
def sides(die): return die.sides if isinstance(die, dice.Die) else 0
def make_die(): return dice.Die(8)
def cheat(): raise dice.LoadedError("no")
def face(): return dice.Face.TOP
def apply(f, x): return f(x)
def lots(): print("x" * 99_999)
"""

DICE = """
import enum, random
rolls = 0
class LoadedError(Exception): pass
class Face(enum.Enum):
    TOP = 1
    SIDE = 2
class Die:
    def __init__(self, sides): self.sides = sides
def roll():
    global rolls
    rolls += 1
    return random.randint(1, 6)
def reset():
    global rolls
    rolls = 0
"""

CHECKS = """
import builtins, datetime, io, logging, math, os, random, sys, time, unittest, warnings
from pathlib import Path
from unittest import mock
from unittest.mock import patch
import numpy as np, pytest
import dice, work

def test_input(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda prompt="": "Ada")
    work.greet()
    assert capsys.readouterr().out == "hi Ada\\n"
def test_stdin(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Bo\\nx\\ny\\n"))
    work.greet()
    assert capsys.readouterr().out == "name? hi Bo\\n" and work.count_lines() == 2
def test_print():
    with patch("builtins.input", side_effect=["Cy"]), patch("builtins.print") as shown:
        work.greet()
    shown.assert_called_once_with("hi", "Cy")
def test_assignment(capsys):
    real, builtins.input = input, lambda prompt: "Di"
    try:
        work.greet()
    finally:
        builtins.input = real
    assert "Di" in capsys.readouterr().out
def test_argv(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["work.py", "a", "b"])
    with pytest.raises(SystemExit): work.main()
    sys.argv.pop()
    work.main()
def test_environment(monkeypatch):
    assert work.mode() == "off"
    monkeypatch.setenv("MODE", "on")
    assert work.mode() == "on"
def test_environment_is_put_back(): assert work.mode() == "off"
def test_environment_from_the_student():
    with patch.dict(os.environ):
        work.remember()
        assert os.environ["SEEN"] == "1"
def test_folder(tmp_path, monkeypatch):
    (tmp_path / "a").mkdir()
    monkeypatch.chdir(tmp_path)
    assert work.here() == ["a"]
    work.visit("a")
    assert Path.cwd() == tmp_path
def test_spy_on_a_built_in():
    with patch("builtins.sorted", wraps=sorted) as spy: work.ordered([2, 1])
    assert not spy.called
def test_spy_in_the_module():
    with patch("work.sorted", create=True) as spy: work.ordered([2, 1])
    assert not spy.called
def test_library_function_removed(monkeypatch):
    monkeypatch.delattr(np.linalg, "norm")
    assert work.length(np.array([3.0, 4.0])) == 5
@patch("work.randint", return_value=4)
def test_imported_name(randint):
    assert work.throw() == 4
    randint.assert_called_once_with(1, 6)
def test_seed():
    random.seed(3); np.random.seed(3)
    drawn = work.draw()
    assert drawn == (random.Random(3).random(), np.random.RandomState(3).rand())
def test_shared_generator_untouched():
    before = np.random.get_state()[2]
    work.private_draw()
    assert np.random.get_state()[2] == before
def test_clock():
    with patch("time.sleep") as sleep, patch("work.time.time", return_value=7):
        assert work.wait() == 7
    sleep.assert_called_once_with(30)
def test_date():
    class Fixed(datetime.date):
        @classmethod
        def today(cls): return cls(1999, 1, 1)
    with patch("datetime.date", Fixed): assert work.today() == 1999
def test_mock_open():
    with patch("builtins.open", mock.mock_open(read_data="one\\ntwo")) as opened:
        assert work.first_line("x.txt") == "one"
    opened.assert_called_once_with("x.txt")
def test_library_method():
    with patch.object(Path, "exists", return_value=True): assert work.exists("nowhere")
def test_own_function():
    with patch("work.helper", return_value=5): assert work.uses_helper() == 6
    assert work.uses_helper() == 2
def test_own_method(monkeypatch):
    with patch.object(work.Cart, "price", return_value=4): assert work.Cart().total() == 8
    monkeypatch.setattr(work.Cart, "price", lambda self: 3)
    assert work.Cart().total() == 6
def test_method_is_put_back(): assert work.Cart().total() == 2
def test_mock_argument():
    client = mock.Mock()
    client.messages.send.return_value.status = 200
    assert work.notify(client, "Ada") == 200
    client.messages.send.assert_called_once_with("Ada", urgent=True)
def test_file_argument(tmp_path):
    (tmp_path / "a.json").write_text("[1]")
    with open(tmp_path / "a.json") as file: assert work.read_all(file) == [1]
def test_library_function_argument(): assert work.apply(math.sqrt, 4) == 2
def test_long_output(capsys):
    work.lots()
    assert len(capsys.readouterr().out) == 100_000

def test_warning_as_error():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        work.ratio(np.ones(2), np.zeros(2))
def test_float_errors():
    with np.errstate(all="raise"): work.ratio(np.ones(2), np.zeros(2))
def test_warns():
    with pytest.warns(DeprecationWarning, match="use new"): work.old()
@pytest.mark.filterwarnings("error")
def test_warning_mark(): work.quiet()
def test_recwarn(recwarn):
    work.quiet()
    assert not recwarn
def test_caplog(caplog):
    with caplog.at_level(logging.INFO): work.charge(3)
    assert caplog.record_tuples == [("work", logging.INFO, "charged 3")]
def test_caplog_level(caplog):
    work.charge(3)
    assert not caplog.records
class TestMessages(unittest.TestCase):
    def test_logs(self):
        with self.assertLogs("work", "WARNING") as logs: work.charge(10)
        self.assertEqual(logs.output, ["WARNING:work:large"])
    def test_warns(self):
        with self.assertWarns(DeprecationWarning): work.old()

def test_tmp_path(tmp_path):
    work.save(tmp_path / "out.txt", ["a", "b"])
    assert (tmp_path / "out.txt").read_text() == "a,b"
def test_working_folder():
    work.report()
    assert open("out/today/r.txt").read() == "ok"
def test_returned_path(tmp_path):
    (tmp_path / "a").write_text("1")
    assert Path(work.backup(tmp_path / "a")).read_text() == "1"
def test_temporary_files(): assert work.scratch() == 2
def test_data(tmp_path, monkeypatch):
    expected = open("words.txt").read().split()
    monkeypatch.chdir(tmp_path)
    assert work.words() == expected
@pytest.fixture(scope="module")
def shared_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "shared.txt"
    path.write_text("kept\\n")
    return path
@pytest.mark.parametrize("turn", [1, 2])
def test_shared_file(shared_file, turn): assert work.first_line(shared_file) == "kept"

def test_copy():
    x = np.arange(4)
    assert not np.shares_memory(work.head(x), x)
def test_view():
    m = np.zeros((2, 3))
    work.column(m)[0] = 7
    assert m[0, 1] == 7
def test_view_of_a_view():
    m = np.arange(12).reshape(3, 4)
    assert np.shares_memory(work.flat(m[1:]), m) and not np.shares_memory(work.flat(m[:, ::3]), m)
def test_overlapping_arguments():
    x = np.zeros(3)
    assert work.bump(x[:2], x[1:]) == [1, 0] and x.tolist() == [1, 1, 0]
def test_array_is_copied_in():
    buffer = work.Buffer(x := np.ones(3000))
    x[0] = 5
    assert buffer.total() == 3000
    buffer.clear()
    assert x[1] == 1
def test_array_is_copied_out():
    buffer = work.Buffer(np.ones(3))
    buffer.peek()[0] = 9
    assert buffer.total() == 3
def test_list_is_kept():
    window = work.Window(mine := [1])
    window.add(2)
    assert mine == [1, 2] and window.items is mine
def test_long_list_is_copied():
    work.Bag(mine := list(range(5000))).add(1)
    assert len(mine) == 5000

def test_provided_patch():
    with patch("dice.roll", side_effect=[1, 2]): assert work.play() == 3
def test_provided_state():
    dice.reset()
    work.play()
    assert dice.rolls == 2
def test_provided_class(): assert work.sides(dice.Die(4)) == 4 and type(work.make_die()) is dice.Die
def test_provided_exception():
    with pytest.raises(dice.LoadedError): work.cheat()
def test_provided_enum(): assert work.face() is dice.Face.TOP
"""

VARIANTS = {
    "style": (
        *("return sum(1 for _ in sys.stdin)", "return len(sys.stdin.read().splitlines())"),
        *('with open(path, "w") as file: file.write(",".join(rows))', 'Path(path).write_text(",".join(rows))'),
        *("m[:, 1]", "m.T[1]", "x[:2].copy()", "x[[0, 1]]", '"charged %d", n', 'f"charged {n}"'),
    ),
    "input": ('input("name? ")', '"Ada"'),
    "argv": ("!= 2", "< 2"),
    "environment": ('os.environ.get("MODE", "off")', '"off"', 'os.environ["SEEN"] = "1"', "pass"),
    "folder": ("    os.chdir(before)\n", ""),
    "built-in": ("[min(xs), max(xs)]", "sorted(xs)"),
    "library": ("(x @ x) ** 0.5", "np.linalg.norm(x)", "default_rng(1).random()", "rand()"),
    "patched names": ("randint(1, 6)", "4", "helper() + 1", "2", "2 * self.price()", "2", "sleep(30)", "sleep(0)"),
    "seed": ("random.random(),", "random.Random().random(),"),
    "mock": (", urgent=True", ""),
    "warning": ("np.divide(a, b, out=0 * a, where=b != 0)", "a / b"),
    "other warnings": ("DeprecationWarning", "UserWarning", "quiet(): ", "quiet(): warnings.warn('hm'); "),
    "logging": ("log.info", "log.error", "log.warning", "log.info"),
    "files": ('",".join', '";".join', "r.txt", "s.txt", 'shutil.copy(path, str(path) + ".bak")', 'str(path) + "x"'),
    "views": ("x[:2].copy()", "x[:2]", "m[:, 1]", "m[:, 1].copy()", "m.ravel()", "m.flatten()", "a += 1", "a = a + 1"),
    "keeps an array": ("= data.copy()", "= data"),
    "keeps a view": ("= data.copy()", "= data[:]"),
    "gives its array": ("self.data.copy()", "self.data[::-1]"),
    "lists": ("list(things)", "things", "self.items = items", "self.items = items[:]"),
    "provided": ("dice.roll() + dice.roll()", "3", "dice.LoadedError", "ValueError", "Face.TOP", "Face.SIDE"),
    "long output": ("99_999", "99_998"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    settings, public = "provided: [dice.py]\ndata: [words.txt]", {"dice.py": DICE, "words.txt": "a b"}
    with Oracle(tmp_path_factory.mktemp("around"), WORK, CHECKS, VARIANTS, settings, public=public) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)
