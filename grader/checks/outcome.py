"""What came of running one check."""

import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from grader.checks.loading.specs import CheckSpec
from grader.model.result import Figure
from grader.remote.calls import Call, Fault, UndecidedError


@dataclass(slots=True)
class Outcome:
    check: CheckSpec
    error: BaseException | None = None
    calls: list[Call] = field(default_factory=list)
    calls_before_error: int | None = None
    import_calls: Sequence[Call] = ()  # made as the checks were imported, and so shared with other outcomes
    output: str = ""
    figures: tuple[Figure, ...] = ()
    time_used: float = 0.0  # as a share of the limits

    @property
    def passed(self) -> bool:
        return self.error is None

    @property
    def raising_call(self) -> Call | None:
        """The student's call that the error came out of, unless the check itself raised it."""
        return next((call for call in reversed(self.calls) if call.error is self.error is not None), None)

    @property
    def failed_to_load(self) -> bool:
        return (call := self.raising_call) is not None and call.operation == "load"

    @property
    def unwritten(self) -> bool:
        return isinstance(self.error, NotImplementedError) and self.raising_call is not None

    @property
    def undecided(self) -> bool:
        return isinstance(self.error, UndecidedError)

    @property
    def ran_out_of_time(self) -> bool:
        return isinstance(self.error, Fault) and self.error.kind == "hang" and not self.error.is_proven

    def forget_frames(self) -> None:
        """They hold the check's values, which the worker would go on being told about."""
        if self.error is not None:
            traceback.clear_frames(self.error.__traceback__)

    def lighten(self) -> None:
        """Let go of every value, keeping only the call that raised."""
        call = self.raising_call
        self.calls = [replace(call, args=call.args[:1], kwargs={}, after=None, callbacks=())] if call else []


def all_passed(outcomes: Iterable[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)
