"""Runs a student's code for at most a number of lines. Unlike a clock, that ends it at the same place every time."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import FrameType
from typing import Any, TypeVar

from grader.sandbox.importer import PACKAGE

T = TypeVar("T")
Observer = Callable[[FrameType, str, Any], None]

_MOST_BYTES = 1 << 22  # in one function's own variables: a list that doubles would fill memory in a few lines


class OutOfSteps(BaseException):
    pass


class Stepper:
    """`taken` counts the steps of the latest run."""

    def __init__(self, package: str = PACKAGE) -> None:
        self.package, self.taken = package, 0

    def run(self, work: Callable[[], T], limit: int, observe: Observer | None = None) -> T:
        taken = 0
        lines: dict[FrameType, int] = {}

        def on_line(frame: FrameType, event: str, arg: Any) -> Any:
            nonlocal taken
            taken += 1
            if observe:
                observe(frame, event, arg)
            if taken > limit:
                # At the head of a loop, where a bare `except:` inside that loop cannot catch it.
                has_gone_back = event == "line" and frame.f_lineno <= lines.get(frame, 0)
                if event == "call" or has_gone_back or taken > limit + 200:
                    raise OutOfSteps
                lines[frame] = frame.f_lineno
            if not taken & 15 and _is_too_large(frame):
                raise OutOfSteps
            return on_line

        def on_call(frame: FrameType, event: str, arg: Any) -> Any:
            is_own = (frame.f_globals.get("__package__") or "").startswith(self.package)
            return on_line(frame, event, arg) if is_own else None

        sys.settrace(on_call)
        try:
            result = work()
            if taken > limit:
                raise OutOfSteps
            return result
        finally:
            sys.settrace(None)
            self.taken = taken


def _is_too_large(frame: FrameType) -> bool:
    for value in frame.f_locals.values():
        kind = type(value)
        if kind is int:
            if value.bit_length() > 1 << 16:
                return True
        elif (kind is list or kind is str or kind is tuple) and sys.getsizeof(value) > _MOST_BYTES:
            return True
    return False


class _Nowhere(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), redirect_stdout(_Nowhere()), redirect_stderr(_Nowhere()):
        warnings.simplefilter("ignore")
        yield
