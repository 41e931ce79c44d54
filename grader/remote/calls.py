"""The record of what a check asked of a student's code, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from grader.remote.peer import Frame
from grader.values.handles import Handle

MOST_CALLBACKS_KEPT = 20  # for each call

FaultKind = Literal["hang", "crash", "misuse", "forbidden", "absent"]


class UndecidedError(BaseException):
    """The check cannot mean here what it would under plain pytest. The message gives the cause and the way round."""


class Fault(BaseException):
    """The student's code did something that no check may accept. Not an Exception, so `pytest.raises` misses it."""

    def __init__(
        self, kind: FaultKind, problem: str, frames: tuple[Frame, ...] = (), *, is_proven: bool = False
    ) -> None:
        super().__init__(problem)
        self.kind = kind
        self.problem = problem  # completes a sentence that starts with the function's name
        self.frames = frames
        self.is_proven = is_proven  # of a hang: no more time would help


# A trusted function that the student's code called: its arguments, starting with itself, its keywords, and its outcome.
Callback = tuple[Sequence[Any], dict[str, Any], Any, Exception | None]


@dataclass(slots=True, eq=False)
class Call:
    operation: str
    label: str
    args: tuple[Any, ...]  # as they were before the call; the first is the object called
    kwargs: dict[str, Any]
    module: str = ""  # which it loads, runs or takes a name from
    value: Any = None
    error: BaseException | None = None
    frames: tuple[Frame, ...] = ()
    after: tuple[tuple[Any, ...], dict[str, Any]] | None = None  # the arguments afterwards, if the call changed them
    callbacks: Sequence[Callback] = ()
    has_objects: bool = False  # whether the answer held any handles
    changed_later: bool = False  # whether it kept a value of the check's, or changed one of its files
    injected_handles: Sequence[Handle] = ()  # objects that reached the check's own data, or came with an exception
    had_surroundings: bool = False  # patches, files or the like were in force, without which it cannot be repeated

    @property
    def unit(self) -> str:
        """The function or class of the student's module that this call belongs to."""
        return self.label.partition(".")[0]
