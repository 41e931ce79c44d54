"""The record of what a check asked of a student's code, and what came of it."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from grader.remote.codec.reader import members_of
from grader.remote.codec.tokens import CONTAINERS, MAPPINGS
from grader.remote.handles import Handle
from grader.remote.peer import Frame

MOST_CALLBACKS_KEPT = 20  # for each call


class Fault(BaseException):
    """The student's code did something that no check may accept. Not an Exception, so `pytest.raises` misses it."""

    def __init__(self, kind: Literal["hang", "crash", "misuse"], problem: str, frames: tuple[Frame, ...] = ()) -> None:
        super().__init__(problem)
        self.kind = kind
        self.problem = problem  # completes a sentence that starts with the function's name
        self.frames = frames


# A trusted function that the student's code called: its arguments, starting with itself, its keywords, and its outcome.
Callback = tuple[Sequence[Any], dict[str, Any], Any, Exception | None]


@dataclass(slots=True)
class Call:
    operation: str
    label: str
    args: tuple[Any, ...]  # as they were before the call; the first is the object called
    kwargs: dict[str, Any]
    value: Any = None
    error: BaseException | None = None
    frames: tuple[Frame, ...] = ()
    after: tuple[tuple[Any, ...], dict[str, Any]] | None = None  # the arguments afterwards, if the call changed them
    callbacks: Sequence[Callback] = ()
    has_objects: bool = False  # whether the answer held any handles
    changed_later: bool = False  # whether it kept an argument, which a later call changed
    injected_handles: Sequence[Handle] = ()  # objects that reached the check's own data, or came with an exception

    @property
    def unit(self) -> str:
        """The function or class of the student's module that this call belongs to."""
        return self.label.partition(".")[0]


def handles_in(value: Any) -> list[Handle]:
    if isinstance(value, np.ndarray):
        value = [*value.flat] if value.dtype.kind == "O" else ()
    elif isinstance(value, slice):
        value = value.start, value.stop, value.step
    if isinstance(value, CONTAINERS):
        return [handle for member in members_of(value) for handle in handles_in(member)]
    return [value] if type(value) is Handle else []


def snapshot(value: Any, translate: Callable[[Handle], Any] | None = None) -> Any:
    """A copy that later changes do not reach. Objects that are not data are shared."""
    kind = type(value)
    if kind is np.ndarray or kind is set or kind is bytearray:
        return value.copy()
    if kind is tuple or kind is list:
        return kind([snapshot(member, translate) for member in value])
    if kind is Handle:
        return translate(value) if translate else value
    if kind is float or kind is int or kind is str:
        return value
    if kind in MAPPINGS:
        copy = value.copy()
        for key, member in value.items():
            copy[key] = snapshot(member, translate)
        return copy
    return deque([snapshot(member, translate) for member in value], value.maxlen) if kind is deque else value
