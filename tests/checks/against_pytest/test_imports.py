"""Every way of importing an exercise gives the student's module, and Python's own questions get true answers."""

import pytest

from tests.oracle import Oracle

WORK = '''
import abc, asyncio, collections, dataclasses, enum, functools, math
from typing import NamedTuple

RATE = 3
SIZES = [1, 2]
CONFIG = {"step": 1}

class LowError(ValueError):
    """Too low."""
    def __init__(self, amount):
        super().__init__(f"{amount} is too low")
        self.amount = amount
    def shortfall(self):
        return 10 - self.amount

class Colour(enum.Enum):
    RED = 1
    BLUE = 2

class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

class Square(Shape):
    made = 0
    def __init__(self, side=1):
        self.side = side
        Square.made += 1
    def area(self):
        return self.side**2
    def __repr__(self):
        return f"Square({self.side})"
    def __eq__(self, other):
        return isinstance(other, Square) and self.side == other.side
    @staticmethod
    def unit():
        return Square(1)

@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    y: int = 0
    def norm(self):
        return abs(self.x) + abs(self.y)

def middle(a, b):
    return Point((a.x + b.x) // 2, (a.y + b.y) // 2)

Pair = collections.namedtuple("Pair", "left right")

def split(text):
    return Pair(text[0], text[1:])

def scale(x: int, by=RATE, *, exact=True) -> int:
    """Multiply."""
    return x * by * CONFIG["step"]

def withdraw(amount):
    if amount < 10:
        raise LowError(amount)
    return amount

def evens(n):
    yield from range(0, n, 2)

async def later(x):
    await asyncio.sleep(0)
    return x + 1

def test_of_the_student():
    assert False
'''

CHECKS = """
import asyncio, collections.abc, dataclasses, enum, importlib, inspect, math, types, unittest
import pytest
import work
import work as alias
from work import RATE, SIZES, CONFIG, Colour, LowError, Point, Square, scale
from helper import twice

BIG = Square(4)
SIX = scale(2)

def test_module(): assert work.scale(1) == 3 and alias is work
def test_function(): assert scale(2) == 6
def test_constant(): assert RATE == 3
def test_made_at_import(): assert BIG.area() == 16 and SIX == 6
def test_helper(): assert twice(1) == 9
def test_fixture(square): assert square.area() == 4
def test_fixture_parameters(colour): assert colour.name in ("RED", "BLUE") and isinstance(colour, Colour)
def test_late_import():
    from work import withdraw
    assert withdraw(10) == 10
def test_import_module(): assert importlib.import_module("work").scale(3) == 9
def test_star():
    from star import area_of_two
    assert area_of_two() == 4
def test_constant_is_shared(monkeypatch):
    monkeypatch.setitem(CONFIG, "step", 2)
    assert scale(1, 1) == 2
def test_constant_is_put_back(): assert scale(1, 1) == 1

@pytest.mark.parametrize("size", SIZES)
def test_parameters_from_the_module(size): assert scale(size, 5) == 5 * size
@pytest.mark.parametrize(("make", "area"), [(Square, 1), (Square.unit, 1)], ids=["class", "static"])
def test_functions_as_parameters(make, area): assert make().area() == area
@pytest.mark.parametrize("square", [Square(2)])
def test_objects_as_parameters(square): assert square.side == 2

def test_exception():
    with pytest.raises(LowError, match="3 is too low") as raised:
        work.withdraw(3)
    assert type(raised.value) is LowError and issubclass(LowError, ValueError)
def test_exception_method():
    try:
        work.withdraw(3)
    except LowError as error:
        assert error.shortfall() == 7
def test_exception_built_here(): assert str(LowError(2)) == "2 is too low"
def test_exception_docstring(): assert LowError.__doc__

def test_type(): assert type(Square()) is Square and type(Square()).__name__ == "Square" and BIG.__class__ is Square
def test_type_of_a_generator(): assert type(work.evens(4)) is types.GeneratorType
def test_map_type(): assert set(map(type, [Square(), Square(2)])) == {Square}
def test_record_type(): assert type(work.split("ab")) is work.Pair and isinstance(work.split("ab"), work.Pair)
def test_abstract_base(): assert not isinstance(Square(), collections.abc.Iterable) and not callable(Square())
def test_iterator(): assert isinstance(work.evens(2), collections.abc.Iterator)
def test_hasattr(): assert hasattr(Square, "area") and not hasattr(Square(), "__len__")
def test_own_repr(): assert Square.__repr__ is not object.__repr__ and "__eq__" in vars(Square)
def test_bases(): assert Square.__bases__ == (work.Shape,) and Square.__mro__[-1] is object
def test_dir(): assert {"area", "side"} <= set(dir(Square())) and "scale" in dir(work)
def test_vars(): assert vars(Square(2)) == {"side": 2}
def test_module_name(): assert scale.__module__ == "work" == work.__name__
def test_enum():
    assert issubclass(Colour, enum.Enum) and Colour(1) is Colour.RED and [c.value for c in Colour] == [1, 2]
def test_kinds():
    assert inspect.isfunction(scale) and inspect.isclass(Square) and inspect.isabstract(work.Shape)
    assert inspect.ismodule(work) and inspect.iscoroutinefunction(work.later)
def test_generator_function(): assert inspect.isgeneratorfunction(work.evens)
def test_signature():
    parameters = inspect.signature(scale).parameters
    assert list(parameters) == ["x", "by", "exact"] and parameters["x"].default is inspect.Parameter.empty
    assert parameters["exact"].kind is inspect.Parameter.KEYWORD_ONLY and parameters["x"].annotation is int
def test_source(): assert "for " not in inspect.getsource(scale) and inspect.getdoc(scale) == "Multiply."
def test_source_file():
    with open(work.__file__) as file:
        assert "while" not in file.read()
def test_dataclass():
    assert dataclasses.is_dataclass(Point) and [field.name for field in dataclasses.fields(Point)] == ["x", "y"]
    assert dataclasses.asdict(Point(1)) == {"x": 1, "y": 0}
def test_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        Point(1).x = 2
def test_method_of_a_result(): assert work.middle(Point(0, 0), Point(2, 4)).norm() == 3
def test_eval_of_repr(): assert eval(repr(Square(3))).side == 3
def test_coroutine(): assert asyncio.run(work.later(1)) == 2
def test_await():
    async def both():
        return await work.later(await work.later(0))
    assert asyncio.run(both()) == 2

class TestCase(unittest.TestCase):
    square = Square(3)
    @classmethod
    def setUpClass(cls):
        cls.shared = Square(5)
    def test_attribute(self): self.assertEqual(self.square.area(), 9)
    def test_class_setup(self): self.assertEqual(self.shared, Square(5))
    def test_instance(self): self.assertIsInstance(work.evens(1), collections.abc.Generator)
    def test_raises(self):
        with self.assertRaises(LowError) as caught:
            work.withdraw(1)
        self.assertEqual(caught.exception.args, ("1 is too low",))
    def test_subtests(self):
        for x in (0, 1, 2):
            with self.subTest(x=x):
                self.assertEqual(scale(x, 4), 4 * x)
"""

BESIDE = {
    "helper.py": "from work import scale\ndef twice(x):\n    return scale(scale(x))",
    "star.py": "from work import *\ndef area_of_two():\n    return Square(math.floor(2.5)).area()",
    "conftest.py": """
        import pytest
        from work import Colour, Square
        @pytest.fixture
        def square():
            return Square(2)
        @pytest.fixture(params=list(Colour), ids=lambda colour: colour.name)
        def colour(request):
            return request.param
    """,
}

VARIANTS = {
    "style": (
        "self.side = side\n",
        "self.side = +side\n",
        "yield from range(0, n, 2)",
        "for i in range(0, n, 2): yield i",
    ),
    "constant": ("RATE = 3", "RATE = 4"),
    "ignores the shared constant": (' * CONFIG["step"]', ""),
    "only one subtest": ("return x * by", "return (x == 1 and by == 4) + x * by"),
    "method": ("self.side**2", "self.side * 2"),
    "exception's base": ("LowError(ValueError)", "LowError(Exception)"),
    "exception's text": ("is too low", "is low"),
    "exception's method": ("10 - self.amount", "self.amount"),
    "exception's docstring": ('"""Too low."""', "pass"),
    "another exception": ("raise LowError(amount)", "raise ValueError(f'{amount} is too low')"),
    "no generator": ("yield from range(0, n, 2)", "return iter(range(0, n, 2))"),
    "iterable": ("    made = 0\n", "    made = 0\n    __iter__ = __len__ = __call__ = lambda self: 1\n"),
    "no repr": ("def __repr__", "def text"),
    "not abstract": ("@abc.abstractmethod\n", "\n"),
    "another base": ("class Square(Shape)", "class Square"),
    "signature": ("*, exact=True", "exact=True"),
    "annotation": ("x: int, by", "x, by"),
    "source": ('"""Multiply."""', '"""Multiply."""\n    for _ in []:\n        while 0: pass'),
    "not frozen": ("(frozen=True)", ""),
    "named tuple with a method": ("@dataclasses.dataclass(frozen=True)\nclass Point:", "class Point(NamedTuple):"),
    "plain tuple": ("Pair(text[0], text[1:])", "text[0], text[1:]"),
    "enum": ("BLUE = 2", "BLUE = 3"),
    "coroutine": ("x + 1", "x + 2"),
    "extra attribute": ("self.side = side", "self.side = self.extra = side"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("imports"), WORK, CHECKS, VARIANTS, beside=BESIDE) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)
