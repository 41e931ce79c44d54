"""A pass counts only once it is known to be earned.

Four things can fool an ordinary check, so each is held against what the reference does in the same check:

- an object where the reference gives data, since it can answer "equal" or "close" to anything;
- a changed argument or input file, from which the check may go on to compute the answer that it expects;
- a stub's NotImplementedError, caught by `pytest.raises`;
- an `__eq__` that takes different objects for equal, which `equality` looks into.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.equality import confirm_equalities
from grader.checks.outcome import Outcome
from grader.checks.reference_run import ReferenceRun
from grader.checks.replay import asked, same_outcome
from grader.remote.calls import Call, Fault
from grader.values.agreement import pairs
from grader.values.describe import kind_of
from grader.values.handles import OPERATORS, Handle
from grader.values.table import handles_in, is_data, within

# These tell the object nothing of the answer that is expected, and ask it for no verdict.
_READING = {"iter", "next", "reversed", "len", "getitem", "getattr", "bool", "int", "float", "str", "repr", "format"}
_READING |= {"index", "library", "dir"}


def confirm_passes(outcomes: list[Outcome], attempt: Attempt, reference: ReferenceRun) -> None:
    """Gives an error to each outcome whose pass does not stand."""
    if not reference.exists_for(attempt.exercise) or not any(outcome.passed for outcome in outcomes):
        return
    if any(_is_unlike_reference(outcome, reference) for outcome in outcomes):
        expected = _counterparts(outcomes, reference.outcomes([outcome.check for outcome in outcomes]))
        origins = {id(handle): call for call in reversed(_calls_in(outcomes)) for handle in _given_by(call)}
        for outcome in outcomes:
            if outcome.passed and not _find_trick(outcome, expected, origins):
                _withhold_changes(outcome, expected, attempt)
    confirm_equalities(outcomes, attempt, reference)


def summary(outcome: Outcome) -> str:
    """Equal for two runs of a check that are alike in all that could mislead it. Empty if nothing could."""
    marks = [
        (call.operation, call.label, _changes(call), type(call.error) is NotImplementedError, _shape(call))
        for call in (*outcome.import_calls, *outcome.calls)
        if _could_mislead(call)
    ]
    return hashlib.sha256(repr(marks).encode()).hexdigest()[:24] if marks else ""


def _is_unlike_reference(outcome: Outcome, reference: ReferenceRun) -> bool:
    """A check that failed matters only for the objects that it may have left to others."""
    if not outcome.passed and not any(call.has_objects for call in outcome.calls):
        return False
    own = summary(outcome)
    return bool(own) and ("rng" in outcome.check.fixtures or own != reference.known.get(outcome.check.key))


def _could_mislead(call: Call) -> bool:
    return call.has_objects or _changes(call) or isinstance(call.error, NotImplementedError)


def _changes(call: Call) -> bool:
    return bool(call.after) or call.changed_later


def _shape(call: Call) -> list[Any]:
    """Where the objects are in all that the call gave."""
    parts = within((call.value, call.after, asked(call))) if call.has_objects else ()
    return [len(call.injected_handles), *(index for index, part in enumerate(parts) if type(part) is Handle)]


def _calls_in(outcomes: Iterable[Outcome]) -> list[Call]:
    return [*dict.fromkeys(call for outcome in outcomes for call in (*outcome.import_calls, *outcome.calls))]


def _given_by(call: Call) -> list[Handle]:
    given = handles_in((call.value, call.after, asked(call))) if call.has_objects else []
    return [handle for handle in given if type(handle.handle_id) is int or handle is call.value]


def _counterparts(mine: list[Outcome], theirs: list[Outcome]) -> dict[Call, Call]:
    """For each call, the reference's: the one in the same check with the same label, and as many like it before."""
    found: dict[Call, Call] = {}
    for own, other in zip(mine, theirs, strict=True):
        for own_calls, other_calls in ((own.import_calls, other.import_calls), (own.calls, other.calls)):
            numbered = dict(_numbered(other_calls))
            found |= {call: numbered[key] for key, call in _numbered(own_calls) if key in numbered}
    return found


def _numbered(calls: Sequence[Call]) -> Iterator[tuple[tuple[str, str, int], Call]]:
    seen: Counter[tuple[str, str]] = Counter()
    for call in calls:
        seen[call.operation, call.label] += 1
        yield (call.operation, call.label, seen[call.operation, call.label]), call


def _find_trick(outcome: Outcome, expected: dict[Call, Call], origins: dict[int, Call]) -> bool:
    calls = outcome.calls
    if _compared_injected_object(calls, expected):
        outcome.error = AssertionError("The check was given an object of yours where it expects plain data.")
        return True
    used = (origins.get(id(handle)) for call in calls for handle in handles_in(call.args))
    for call in dict.fromkeys([*calls, *filter(None, used)]):
        if not (theirs := expected.get(call)):
            continue
        if theirs.error is None and (problem := _object_in_place_of_data(call, theirs, calls, origins)):
            if call not in calls:
                calls.append(call := replace(call))
            outcome.error = call.error = Fault("misuse", problem)
            return True
        if isinstance(call.error, NotImplementedError) and not isinstance(theirs.error, NotImplementedError):
            outcome.error = call.error
            return True
    return False


def _withhold_changes(outcome: Outcome, expected: dict[Call, Call], attempt: Attempt) -> None:
    unasked = [
        call.label
        for call in outcome.calls
        if _changes(call) and (theirs := expected.get(call)) and not _changes(theirs) and theirs.error is None
    ]
    if unasked:
        attempt.proxy.withheld = unasked
        try:
            [again] = attempt.rerun_for_points([outcome.check])
            if not again.passed:  # it may build on the checks before it
                checks = attempt.runner.plugin.checks[attempt.exercise]
                again = attempt.rerun_for_points(checks[: checks.index(outcome.check) + 1])[-1]
        finally:
            attempt.proxy.withheld = ()
        if not again.passed:
            outcome.error = AssertionError(f"The result of {unasked[0]} is wrong for the arguments as they were given.")


def _compared_injected_object(calls: list[Call], expected: dict[Call, Call]) -> bool:
    """Whether an object that no call returned was compared with data, and answered as the reference's did not."""
    suspects = {id(handle) for call in calls for handle in call.injected_handles}
    return any(
        any(map(is_data, use.args))
        and use.value is not (use.operation == "ne")
        and not (use in expected and same_outcome(use, expected[use]))
        for use in calls
        if suspects and use.operation in OPERATORS and not suspects.isdisjoint(map(id, use.args))
    )


def _object_in_place_of_data(call: Call, expected: Call, uses: list[Call], origins: dict[int, Call]) -> str | None:
    """What is wrong with the result of `call`, given the use that the check made of it."""
    if not call.has_objects:
        return None
    (args, kwargs), (their_args, their_kwargs) = (one.after or (one.args, one.kwargs) for one in (call, expected))
    parts = [*pairs((call.value, args[1:], kwargs), (expected.value, their_args[1:], their_kwargs))]
    parts += [part for both in zip(asked(call), asked(expected), strict=False) for part in pairs(*both)]
    for mine, theirs in parts:
        if theirs is None or not handles_in(mine) or not all(map(is_data, within(theirs))):
            continue
        if type(mine) is Handle and origins.get(id(mine)) is not call:  # the check had it already: `return self`
            harmless = not any(use.operation in OPERATORS and id(mine) in map(id, use.args) for use in uses)
        else:
            harmless = _only_read(handles_in(mine), uses, origins)
        if not harmless:
            return f"gave {kind_of(mine)} that is not plain data; expected {kind_of(theirs)}."
    return None


def _only_read(handles: list[Handle], uses: list[Call], origins: dict[int, Call]) -> bool:
    """As with a generator in place of a list. It goes for all the objects that they give, too."""
    suspects = set(map(id, handles))
    for use in dict.fromkeys([*reversed(origins.values()), *uses]):
        if not suspects.isdisjoint(map(id, use.args[:1] if use.operation == "call" else use.args)):
            suspects.update(map(id, handles_in(use.value)))
    return all(
        use.operation in _READING or suspects.isdisjoint(map(id, use.args[:1] if use.operation == "call" else use.args))
        for use in uses
    )
