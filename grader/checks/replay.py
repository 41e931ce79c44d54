"""Make a check's recorded calls again on the reference, in this process, and compare the outcomes."""

import sys
from collections.abc import Iterator, Sequence
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from grader.remote.calls import MOST_CALLBACKS_KEPT, Call, Callback
from grader.sandbox.importer import REFERENCES
from grader.values.compare import Comparison
from grader.values.handles import OPERATIONS, Handle
from grader.values.table import adapter_for, handles_in, identical, is_data, snapshot

CallPairs = list[tuple[Call, Call]]  # a student's calls, each beside the reference's

_DOUBLE = Comparison(rtol=1e-7, atol=1e-8)
_SINGLE = Comparison(rtol=1e-4, atol=1e-4)


def replay(calls: Sequence[Call]) -> Iterator[tuple[Call, Call]]:
    """Each call beside its expected. Calls on an object that has no counterpart there are left out."""
    replayed: dict[int | str, Any] = {}

    def counterpart(handle: Handle) -> Any:
        name = handle.handle_id
        if isinstance(name, int):
            return replayed[name]
        home, _, member = name.partition(":")
        space = sys.modules[f"{REFERENCES}.{home}"]
        return vars(space)[member] if member else space

    playback = Playback(calls)
    kept = []
    for call in calls:
        if call.operation not in OPERATIONS:
            continue
        try:
            args, kwargs = snapshot((call.args, call.kwargs), counterpart)
        except KeyError:
            continue
        if call.operation in ("setattr", "delattr") and isinstance(args[0], ModuleType):
            break
        if playback.tapes:
            args, kwargs = (*map(playback.wrap, args),), {name: playback.wrap(value) for name, value in kwargs.items()}
        expected = Call(call.operation, call.label, *snapshot((args, kwargs)))
        expected.callbacks = playback.heard = []
        try:
            value = OPERATIONS[call.operation](*args, **kwargs)
        except (Exception, SystemExit) as error:
            expected.error = error
        else:
            expected.value = snapshot(value)
            for theirs, ours in pairs(call.value, value):
                if type(theirs) is Handle:
                    replayed.setdefault(theirs.handle_id, ours)
        if not _unchanged((args, kwargs), (expected.args, expected.kwargs)):
            expected.after = args, kwargs
        if call.changed_later:
            kept.append((expected, (args, kwargs)))
        yield call, expected
    for expected, arguments in kept:
        expected.changed_later = not _unchanged(arguments, (expected.args, expected.kwargs))


class Playback:
    """A callback that keeps state has moved on since the check. So it first repeats what it told the student."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self.tapes: dict[int, list[Callback]] = {}
        self.heard: list[Callback] = []
        self._wrappers: dict[int, Any] = {}
        for call in calls:
            for callback in call.callbacks:
                self.tapes.setdefault(id(callback[0][0]), []).append(callback)

    def wrap(self, function: Any) -> Any:
        if id(function) not in self.tapes or not isinstance(function, FunctionType | MethodType | BuiltinMethodType):
            return function
        tape = self.tapes[id(function)]

        def play(*args: Any, **kwargs: Any) -> Any:
            question = snapshot((function, *args))
            if tape and _unchanged((question, kwargs), tape[0][:2]):
                _, _, value, error = tape.pop(0)
            else:
                try:
                    value, error = function(*args, **kwargs), None
                except Exception as raised:
                    value, error = None, raised
            self.heard.append((question, kwargs, value, error))
            if error:
                raise error
            return value

        return self._wrappers.setdefault(id(function), play)


def pairs(first: Any, second: Any) -> Iterator[tuple[Any, Any]]:
    """Corresponding parts of two values, as far down as their containers agree."""
    if isinstance(first, list | tuple) and isinstance(second, list | tuple) and len(first) == len(second):
        for members in zip(first, second, strict=True):
            yield from pairs(*members)
    elif isinstance(first, dict) and isinstance(second, dict) and _same_keys(first, second):
        for key in first:
            yield from pairs(first[key], second[key])
    else:
        yield first, second


def _same_keys(first: dict[Any, Any], second: dict[Any, Any]) -> bool:
    return not handles_in([*first]) and first.keys() == second.keys()


def _unchanged(now: Any, before: Any) -> bool:
    return all(identical(new, old) for new, old in pairs(now, before))


def same_value(got: Any, want: Any) -> bool:
    for mine, theirs in pairs(got, want):
        if type(mine) is Handle or not is_data(theirs) or handles_in(mine):
            continue  # objects are judged by what later calls on them give
        if isinstance(theirs, list | tuple | dict) and not isinstance(mine, np.ndarray):
            return False
        arrays = [adapter.memory(value) for value in (mine, theirs) if (adapter := adapter_for(value)).has_memory]
        widths = {array.itemsize for array in arrays if array.dtype.kind == "f"}
        if len(widths) > 1 or (_SINGLE if widths == {4} else _DOUBLE).difference(mine, theirs):
            return False
    return True


def same_outcome(call: Call, expected: Call) -> bool:
    if call.error is not None or expected.error is not None:
        return type(expected.error).__name__ in [kind.__name__ for kind in type(call.error).__mro__]
    if call.value is None and expected.callbacks and not same_value(asked(call), asked(expected)):
        return False  # it exists only for the calls that it makes
    if call.after and expected.after:
        return same_value(call.value, expected.value) and same_value(call.after, expected.after)
    return not call.after and not expected.after and same_value(call.value, expected.value)


def asked(call: Call) -> list[Any]:
    return [[*args[1:], *kwargs.values()] for args, kwargs, _, _ in call.callbacks[:MOST_CALLBACKS_KEPT]]
