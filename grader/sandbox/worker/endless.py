"""Prove that a `while` loop will never end, so that nobody waits for the time limit.

The proof is that the loop is back at its first line with all that it can see as it was before, except perhaps
for a counter that is moving away from its bound. Where it might see anything else, such as a clock, a file or a random
number, there is no proof, and the time limit decides.
"""

import _thread
import ast
import builtins
import linecache
import math
import signal
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.worker.inspecting import names_in
from grader.sandbox.worker.loop_variables import LoopCounter, loops_in, variables_of
from grader.values.table import adapter_for

_MOST_LINES = 3000
_MOST_VALUES = 100_000
_SIGHTINGS = 3  # the time between looks doubles, so three cover at least half of it
_PURE = """abs all any bool chr dict divmod enumerate filter float frozenset int isinstance len list map max min ord pow
print range repr reversed round set sorted str sum tuple type zip IndexError KeyError TypeError ValueError Exception"""
_PURE_IDS = {id(getattr(builtins, name)) for name in _PURE.split()} | {id(value) for value in vars(math).values()}
_IMPURE_NUMPY = {"random", "load", "loadtxt", "genfromtxt", "fromfile", "empty", "empty_like", "datetime64", "memmap"}
_NUMPY = np.__name__
_NUMBERS = (int, float, np.float64)
_TALLIES = (*_NUMBERS, str, list, np.int64)


class _NoProofError(Exception):
    pass


def lasting_stack(frame: FrameType | None, files: Collection[str]) -> str:
    """As `faulthandler` writes it, but only the calls that earlier looks saw too. So it names a loop, not its helper.

    The count rides on the frame's tracer, since holding the frame would keep its variables alive after it returns.
    """
    stack = [one for one, _ in walk_stack(frame) if one.f_code.co_filename in files]
    for one in stack:
        one.f_trace = tracer = one.f_trace or (lambda *_: None)
        with suppress(AttributeError):  # a tracer of the student's own
            tracer.sightings = _sightings(one) + 1  # type: ignore[union-attr]
    enough = min(max(map(_sightings, stack), default=0), _SIGHTINGS)
    lasting = [(one.f_code, _line_of(one)) for one in stack if _sightings(one) >= enough][:100]
    lines = (f'  File "{code.co_filename}", line {line} in {code.co_name}\n' for code, line in lasting)
    return f"Stack (most recent call first):\n{''.join(lines)}"


def _sightings(frame: FrameType) -> int:
    return getattr(frame.f_trace, "sightings", 0)


class LoopProver:
    def __init__(self, files: Callable[[], Collection[str]], report: Callable[[FrameType], None]) -> None:
        self._files, self._report = files, report

    def watch(self, frame: FrameType | None) -> None:
        """Follow each loop on this stack for a while. A signal handler calls this."""
        if sys.gettrace() or _thread._count() or signal.getitimer(signal.ITIMER_REAL)[0]:  # an alarm may end the loop
            return
        self._lines_left, self._values_left = _MOST_LINES, _MOST_VALUES
        while frame:
            file = frame.f_code.co_filename
            if file in self._files() and (loops := _loops_at(frame)):
                tracer = self._tracer(loops)
                tracer.sightings, frame.f_trace = _sightings(frame), tracer
                sys.settrace(self._count)
            frame = frame.f_back

    def _count(self, *_: Any) -> None:
        self._lines_left -= 1
        if self._lines_left < 0:
            sys.settrace(None)

    def _tracer(self, loops: list[ast.While]) -> Any:
        seen: dict[ast.While, set[Any]] = {loop: set() for loop in loops}
        latest: dict[ast.While, tuple[Any, Any]] = {}  # the state without the counter, and the counter

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            self._count()
            for loop in [*seen]:
                if event == "return" or not _is_in(loop, frame):
                    del seen[loop]
                elif event == "line" and frame.f_lineno == loop.lineno:
                    try:
                        others, count = state = self._state(frame, loop)
                        others_before, count_before = latest.get(loop, (None, None))
                        is_endless = state in seen[loop] or (
                            others == others_before and _runs_away(frame, loop, count_before, count)
                        )
                    except Exception:  # whatever is raised here would be raised in the student's code
                        del seen[loop]
                        continue
                    if is_endless:
                        sys.settrace(None)
                        self._report(frame)
                    seen[loop].add(state)
                    latest[loop] = state
            return trace

        return trace

    def _state(self, frame: FrameType, loop: ast.While) -> tuple[Any, Any]:
        """All that can steer the loop: the rest, and then its counter if it has one."""
        names, attributes, counter = variables_of(loop)
        self._places: dict[int, int] = {}
        self._attributes, self._has_set, self._pops = attributes, False, "pop" in attributes
        scope = {**frame.f_builtins, **frame.f_globals, **frame.f_locals}
        count = scope.pop(counter.name) if counter and _is_counting(counter, scope) else None
        # A variable that the loop only adds to cannot steer it. Its type counts, since a class could define `+=`.
        others = tuple(
            type(scope[name]) if not is_read and type(scope[name]) in _TALLIES else self._of(scope[name])
            for name, is_read in names.items()
            if name in scope
        )
        if self._has_set and self._pops:  # a set goes on from where it last popped, which nothing shows
            raise _NoProofError
        return (frame.f_lasti, type(count), others), count

    def _of(self, value: Any) -> Any:
        self._values_left -= 1
        kind, adapter = type(value), adapter_for(value)
        if self._values_left < 0:
            raise _NoProofError
        if kind in (int, float, str, bytes, bool, range, type(None)) or issubclass(kind, np.number | np.bool_):
            self._values_left -= sys.getsizeof(value) // 64
            return kind, value.hex() if kind is float else value
        if id(value) in _PURE_IDS or value is sys.modules["math"]:
            return id(value)
        if id(value) in self._places:
            return "again", self._places[id(value)]
        self._places[id(value)] = len(self._places)
        if kind in adapter.kinds and adapter.is_container:
            self._has_set |= kind is set
            return kind, *map(self._of, adapter.parts(value))
        if kind is np.ndarray and not value.dtype.hasobject:
            self._values_left -= value.nbytes // 64
            return value.dtype, value.shape, value.tobytes()
        if kind is ModuleType and value.__name__ == _NUMPY and not _IMPURE_NUMPY & self._attributes:
            return id(value)
        if kind is FunctionType and value.__code__.co_filename in self._files():
            return self._function(value)
        if kind is type and value.__module__ in sys.modules and self._is_own(value):
            members = [member for name, member in vars(value).items() if name not in ("__dict__", "__weakref__")]
            return id(value), *map(self._of, (*members, *(base for base in value.__bases__ if base is not object)))
        if type(kind) is type and self._is_own(kind) and hasattr(value, "__dict__"):
            return self._of(kind), self._of(vars(value))
        raise _NoProofError

    def _is_own(self, kind: type) -> bool:
        """With all its bases, since an instance of `list` holds more than its attributes."""
        return all(one.__module__.replace(".", "/") + ".py" in self._files() for one in kind.__mro__[:-1])

    def _function(self, function: FunctionType) -> Any:
        names = names_in(function.__code__)
        if _IMPURE_NUMPY & names or _imports(function.__code__):
            raise _NoProofError
        self._pops |= "pop" in names
        scope = {**vars(builtins), **function.__globals__}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        used = [scope[name] for name in sorted(names) if name in scope]
        parts = (function.__defaults__, function.__kwdefaults__, vars(function), *cells, *used)
        return id(function.__code__), *map(self._of, parts)


def _is_counting(counter: LoopCounter, scope: dict[str, Any]) -> bool:
    sinks = [scope.get(name) for name in counter.sinks]
    return type(scope.get(counter.name)) in _NUMBERS and all(type(one) in _TALLIES or one is print for one in sinks)


def _runs_away(frame: FrameType, loop: ast.While, before: Any, now: Any) -> bool:
    if now is None or not (counter := variables_of(loop).counter):
        return False
    scope = {**frame.f_globals, **frame.f_locals}
    # To work out the bound must run none of the student's code.
    if any(type(scope[name]) not in (*_TALLIES, tuple, dict) for name in counter.bound.co_names if name in scope):
        return False
    bound = eval(counter.bound, scope)
    return type(bound) in _NUMBERS and counter.runs_away(before, now, bound)


def _imports(code: CodeType) -> bool:
    import dis

    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return dis.opmap["IMPORT_NAME"] in code.co_code[::2] or any(map(_imports, inner))


def _loops_at(frame: FrameType) -> list[ast.While]:
    loops = loops_in("".join(linecache.getlines(frame.f_code.co_filename)))
    return [loop for loop in loops if _is_in(loop, frame)]


def _is_in(loop: ast.While, frame: FrameType) -> bool:
    return loop.lineno <= _line_of(frame) <= (loop.end_lineno or 0)


def _line_of(frame: FrameType) -> int:
    """A jump back to the top of a loop may belong to no line, and that is just where signals are handled."""
    earlier = (line for start, _, line in frame.f_code.co_lines() if line and start <= frame.f_lasti)
    return frame.f_lineno or [0, *earlier][-1]
