"""Run checks against the code behind a proxy. A pass counts only once it is known to be earned."""

import traceback
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from grader.checks.confirm_pass import (
    compared_injected_object,
    could_mislead,
    object_in_place_of_data,
    uses_earlier_objects,
)
from grader.checks.figures import draw
from grader.checks.pytest_plugin import CheckSpec, ChecksPlugin
from grader.checks.replay import replay
from grader.model.result import Figure
from grader.remote.calls import Call, Fault
from grader.remote.codec.reader import overwrite
from grader.sandbox.processes import peak_memory_mb
from grader.sandbox.proxy import Proxy
from grader.sandbox.watchdog import Watchdog

_MOST_MEMORY_MB = 512  # past this, diagnosis goes without its evidence, so that the remaining checks can run


@dataclass(slots=True)
class Outcome:
    check: CheckSpec
    error: BaseException | None = None
    calls: list[Call] = field(default_factory=list)
    output: str = ""
    figures: tuple[Figure, ...] = ()

    @property
    def passed(self) -> bool:
        return self.error is None

    @property
    def raising_call(self) -> Call | None:
        """The student's call that the error came out of, unless the check itself raised it."""
        return next((call for call in reversed(self.calls) if call.error is self.error is not None), None)

    @property
    def failed_to_load(self) -> bool:
        return bool(self.calls) and self.calls[0].operation == "load"

    @property
    def unwritten(self) -> bool:
        return isinstance(self.error, NotImplementedError) and self.raising_call is not None

    def lighten(self) -> None:
        """Let go of every value, keeping only the call that raised."""
        call = self.raising_call
        self.calls = [replace(call, args=call.args[:1], kwargs={}, after=None, callbacks=())] if call else []
        if self.error is not None:
            traceback.clear_frames(self.error.__traceback__)


class CheckRunner:
    def __init__(self, plugin: ChecksPlugin, watchdog: Watchdog, seed: str) -> None:
        self.plugin, self.watchdog, self.seed = plugin, watchdog, seed
        self._changes: list[tuple[Any, Any]] = []  # to be undone, since a check's inputs may be used again

    def run(self, proxy: Proxy, checks: Sequence[CheckSpec], *, until_failure: bool = False) -> list[Outcome]:
        outcomes: list[Outcome] = []
        history: list[Call] = []  # since the fixtures that checks may share were made
        try:
            for check, following in _in_turn(checks):
                if failure := proxy.load():
                    output = proxy.output()
                    proxy.close_worker()
                    return outcomes + [Outcome(c, failure.error, [failure], output) for c in checks[len(outcomes) :]]
                outcome = self._audited(proxy, self._once(proxy, check, following), following, history)
                outcomes.append(outcome)
                if until_failure and not (outcome.passed or outcome.unwritten):
                    break
                if proxy.fault or not proxy.is_loaded:  # what the fixtures hold may have gone with the worker
                    self._close_fixtures(proxy)
                    history.clear()
                elif self.plugin.made_shared_fixture or (history and uses_earlier_objects(outcome.calls)):
                    history += outcome.calls
                if peak_memory_mb() > _MOST_MEMORY_MB:
                    outcome.lighten()
            return outcomes
        finally:
            self._close_fixtures(proxy)

    def run_on_reference(self, checks: Sequence[CheckSpec]) -> list[Outcome]:
        """Without a worker. The reference is trusted."""
        outcomes = []
        for check, following in _in_turn(checks):
            outcomes.append(Outcome(check))
            try:
                reference = self.plugin.references.modules[check.exercise]
                self.watchdog.limit(partial(self.plugin.run, check, reference, self.seed, following))
            except BaseException as error:
                outcomes[-1].error = error
        return outcomes

    def _close_fixtures(self, proxy: Proxy) -> None:
        self.plugin.close_fixtures()
        proxy.access.restore()
        _undo(self._changes)

    def _once(
        self, proxy: Proxy, check: CheckSpec, following: CheckSpec | None, withheld: Collection[str] = ()
    ) -> Outcome:
        outcome = Outcome(check)
        draw.pending.clear()
        proxy.withheld = withheld
        proxy.begin()
        try:
            try:
                self.plugin.run(check, proxy.module, self.seed, following)
            finally:
                proxy.end()
        except BaseException as error:
            outcome.error = error
        outcome.error, outcome.calls = proxy.fault or outcome.error, proxy.calls
        if outcome.passed and self.plugin.made_shared_fixture:  # later checks need it as it is now
            self._changes += proxy.changes
        else:
            _undo(proxy.changes)
        if outcome.error is not None:
            outcome.output, outcome.figures = proxy.output(), draw.finish()
        return outcome

    def _audited(self, proxy: Proxy, outcome: Outcome, following: CheckSpec | None, history: list[Call]) -> Outcome:
        """Three things can fool an ordinary check, so each is held against what the reference does."""
        reference, own = self.plugin.references.modules.get(outcome.check.exercise), outcome.calls
        earlier = history if history and outcome.passed and uses_earlier_objects(own) else []
        if not outcome.passed or not reference or not (earlier or any(map(could_mislead, own))):
            return outcome
        try:
            replayed = self.watchdog.limit(lambda: list(replay(earlier + own, reference)))
        except BaseException:
            return outcome  # the check passed, and the reference cannot be asked
        if compared_injected_object(replayed, own):
            outcome.error = AssertionError("The check was given an object of yours where it expects plain data.")
            return outcome
        is_own = set(map(id, own))
        unasked = []
        for call, expected in replayed:
            # An object where data belongs, which can answer "equal" or "close" to anything.
            if expected.error is None and (problem := object_in_place_of_data(call, expected, earlier, own)):
                if id(call) not in is_own:
                    own.append(call := replace(call))
                outcome.error = call.error = Fault("misuse", problem)
                return outcome
            if id(call) not in is_own:
                continue
            # A stub's exception, caught by pytest.raises.
            if isinstance(call.error, NotImplementedError) and not isinstance(expected.error, NotImplementedError):
                outcome.error = call.error
                return outcome
            # Changed arguments, from which the check may have gone on to compute the answer that it expects.
            if (
                (call.after or call.changed_later)
                and not (expected.after or expected.changed_later)
                and expected.error is None
            ):
                unasked.append(call.label)
        if unasked and (self.plugin.made_shared_fixture or not proxy.is_loaded):
            self._close_fixtures(proxy)
        if unasked and (proxy.load() or not self._once(proxy, outcome.check, following, unasked).passed):
            outcome.error = AssertionError(f"The result of {unasked[0]} is wrong for the arguments as they were given.")
        return outcome


def _undo(changes: list[tuple[Any, Any]]) -> None:
    while changes:
        overwrite(*changes.pop())


def _in_turn(checks: Sequence[CheckSpec]) -> Iterator[tuple[CheckSpec, CheckSpec | None]]:
    """Each check, and the next that pytest itself will run, for which it keeps the fixtures that they share."""
    through_pytest = iter([check for check in checks if check.parameters is None][1:])
    for check in checks:
        yield check, next(through_pytest, None) if check.parameters is None else None
