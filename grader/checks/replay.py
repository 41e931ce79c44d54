"""Make a check's recorded calls again on the reference, in this process, and compare the outcomes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

from grader.remote.calls import MOST_CALLBACKS_KEPT, Call, Callback
from grader.sandbox.importer import REFERENCES
from grader.sandbox.proxy import Proxy
from grader.values.agreement import pairs, same_value
from grader.values.handles import OPERATIONS, Handle
from grader.values.table import identical, snapshot

T = TypeVar("T")
CallPairs = list[tuple[Call, Call]]  # a student's calls, each beside the reference's


def watched(proxy: Proxy, work: Callable[[], T], otherwise: T) -> T:
    """Feedback runs the course's code on a student's values. However that goes, the grade stands."""
    proxy.guard.watch(proxy)
    proxy.guard.serving += 1
    try:
        return proxy.setup.watchdog.limit(work)
    except BaseException:
        return otherwise
    finally:
        proxy.guard.serving -= 1
        proxy.guard.is_on = False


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


def _unchanged(now: Any, before: Any) -> bool:
    return all(identical(new, old) for new, old in pairs(now, before))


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
