"""Runs scenarios on a student's module: to see how they end, or to follow the variables line by line."""

import sys
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any

from grader.model.text import shorten
from grader.sandbox.importer import file_name
from grader.sandbox.scenario import ENDLESS, MOST_STEPS, Ending, play
from grader.sandbox.worker.stepping import OutOfSteps, Stepper, quietly
from grader.values.describe import brief
from grader.values.table import adapter_for, is_data, snapshot

_MOST_ROWS = 200
_MOST_ENTRIES = 8  # of an array that is shown whole


def endings(module: ModuleType, *scenarios: Any) -> tuple[tuple[Any, ...], ...]:
    with quietly():
        return tuple((*_ended(play(steps, module), len(steps)),) for steps in scenarios)


def _ended(playing: Iterator[Ending], count: int, observe: Any = None) -> Iterator[tuple[Any, ...]]:
    for _ in range(count):
        try:
            yield snapshot((*Stepper().run(lambda: next(playing), MOST_STEPS, observe),))
        except OutOfSteps:
            yield (*Ending(errors=(ENDLESS,)),)
            return
        except KeyError:  # the step needs an object which was never made
            return


def trace(module: ModuleType, steps: Any) -> tuple[tuple[Any, ...], tuple[tuple[int, str], ...]]:
    """The endings. Then each line that ran with what it changed."""
    tracer = _Tracer(file_name(module.__name__))
    with quietly():
        ended = (*_ended(play(steps, module), len(steps), tracer.observe),)
    return ended, tuple((line, ", ".join(changes)) for line, changes in tracer.rows)


class _Tracer:
    def __init__(self, file: str) -> None:
        self.file = file
        self.rows: list[tuple[int, list[str]]] = []
        self.frames: dict[FrameType, tuple[dict[str, str], int, list[str]]] = {}  # its variables, line and row
        self.is_raising = False

    def observe(self, frame: FrameType, event: str, arg: Any) -> None:
        code = frame.f_code
        if code.co_filename != self.file or code.co_name.startswith("<") or len(self.rows) >= _MOST_ROWS:
            return
        if event == "call":
            self.frames[frame] = {}, frame.f_lineno, self._row(frame.f_lineno)
        before, line, row = self.frames.get(frame, ({}, frame.f_lineno, []))
        now = dict(_variables(frame))
        changes = [f"{name} = {text}" for name, text in now.items() if before.get(name) != text]
        if changes and self.rows and row is not self.rows[-1][1]:  # after the lines of the function that it called
            row = self._row(line)
        row += changes
        if event == "exception" and not issubclass(arg[0], StopIteration | GeneratorExit):
            row += [f"raises {arg[0].__name__}"] * (not self.is_raising)
            self.is_raising = True
        elif event == "return" and not self.is_raising:
            is_latest = row is self.rows[-1][1]
            (row if is_latest else self._row(frame.f_lineno)).append(f"returns {_shown(arg)}")
        elif event == "line":
            row, self.is_raising = self._row(line := frame.f_lineno), False
        self.frames[frame] = now, line, row

    def _row(self, line: int) -> list[str]:
        self.rows.append((line, []))
        return self.rows[-1][1]


def _variables(frame: FrameType) -> Iterator[tuple[str, str]]:
    for name, value in frame.f_locals.items():
        if name == "self" and not is_data(value):
            yield from ((f"self.{field}", _shown(held)) for field, held in getattr(value, "__dict__", {}).items())
        elif not callable(value) and not isinstance(value, type(sys)):
            yield name, _shown(value)


def _shown(value: Any) -> str:
    adapter = adapter_for(value)
    if adapter.has_memory and (entries := adapter.memory(value)).size <= _MOST_ENTRIES:
        value = entries.tolist()
    is_short = type(value) in (list, tuple) and len(value) <= 12
    if is_short and all(type(one) is int and abs(one) < 10**6 for one in value):
        return repr(value)
    return shorten(brief(value), 80)
