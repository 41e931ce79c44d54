"""A student's `__eq__` decides a check only if it can tell objects apart that the reference's can.

A check that has passed with `a == b` is run again. Just before each comparison, one side is compared with near misses
of the other, such as `Vector(5)` for `Vector(4)`. If the student's `__eq__` accepts one that the reference's refuses,
it is not believed, and the two objects must hold the same state instead.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from grader.checks.attempt import Attempt
from grader.checks.outcome import Outcome
from grader.checks.reference_run import ReferenceRun
from grader.remote.calls import Call, Fault
from grader.sandbox.proxy import Proxy
from grader.values.agreement import same_value
from grader.values.handles import Handle
from grader.values.table import snapshot

_MOST_COMPARISONS = 8  # in one check
_MOST_NEAR_MISSES = 6  # of one side


@dataclass
class Trial:
    """Of one comparison."""

    call: Call
    same_state: bool
    # By its place among the near misses: each that `__eq__` accepted, and whether its state gives it away.
    accepted: dict[int, bool] = field(default_factory=dict)
    refused: set[int] = field(default_factory=set)


def confirm_equalities(outcomes: list[Outcome], attempt: Attempt, reference: ReferenceRun) -> None:
    relying = {one.check: one for one in outcomes if one.passed and any(map(_said_equal, one.calls))}
    if not relying:
        return
    mine = _trials(attempt.proxy, lambda: attempt.rerun_for_points(relying))
    doubtful = [check for check in relying if any(trial.accepted for trial in mine.get(check.key, ()))]
    if not doubtful:
        return
    reference.open(attempt.exercise)
    theirs = _trials(reference.proxy, lambda: [*reference.runner.run(reference.proxy, doubtful)])
    for check in doubtful:
        for own, right in zip(mine[check.key], theirs.get(check.key, ()), strict=False):
            wrongly_accepted = [differs for place, differs in own.accepted.items() if place in right.refused]
            # A stateful `__eq__` may answer otherwise after the near misses, so the reference's answer counts too.
            is_relied_on = _said_equal(own.call) or _said_equal(right.call)
            if wrongly_accepted and is_relied_on and not (own.same_state and all(wrongly_accepted)):
                problem = "says that objects are equal which are not, so the check cannot rely on it."
                relying[check].error = own.call.error = Fault("misuse", problem)
                relying[check].calls.append(own.call)
                break


def _said_equal(call: Call) -> bool:
    return call.operation in ("eq", "ne") and call.error is None and _means_equal(call.operation, call.value)


def _means_equal(operation: str, answer: Any) -> bool:
    return type(answer) is Handle or (type(answer) in (bool, int, np.bool_) and bool(answer) == (operation == "eq"))


def _trials(proxy: Proxy, run: Any) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = {}

    def before_comparing(call: Call) -> None:
        if len(found := trials.setdefault(proxy.key, [])) < _MOST_COMPARISONS:
            earlier = [*proxy.calls]
            found.append(_trial(proxy, call, earlier))
            proxy.calls[:] = earlier

    proxy.before_comparing = before_comparing
    try:
        run()
    finally:
        proxy.before_comparing = None
    return trials


def _trial(proxy: Proxy, call: Call, earlier: Sequence[Call]) -> Trial:
    def state(value: Any) -> Any:
        return proxy.ask("inspect", call.label, "state", value)

    first, second = call.args
    states = [state(first), state(second)]
    trial = Trial(call, same_value(states[0], states[1]))
    for side, value in enumerate(call.args):
        for index, recipe in enumerate(islice(_near_misses(value, earlier), _MOST_NEAR_MISSES)):
            with suppress(Exception):  # the class may well refuse such arguments
                near = recipe[0](*recipe[1], **recipe[2])
                answer = proxy.ask(call.operation, call.label, *((near, second) if side == 0 else (first, near)))
                if _means_equal(call.operation, answer):
                    trial.accepted[2 * index + side] = not same_value(state(near), states[side])
                else:
                    trial.refused.add(2 * index + side)
    return trial


def _near_misses(value: Any, earlier: Sequence[Call]) -> Iterator[tuple[Any, Sequence[Any], dict[str, Any]]]:
    """Each as a function and its arguments."""
    if type(value) is not Handle:
        yield from ((snapshot, [other], {}) for other in _altered(value))
        return
    made = [call for call in earlier if call.operation == "call" and type(call.value) is Handle]
    makers = [call for call in made if type(call.args[0]) is Handle and type(call.args[0].handle_id) is str]
    own = [call for call in made if call.value is value][:1]
    # An object that came from other objects, as a sum does, is stood in for by new ones of its class.
    for call in own if own and own[0] in makers else makers[:2]:
        for args in _altered(call.args[1:]):
            yield call.args[0], args, call.kwargs
        for kwargs in _altered(call.kwargs):
            yield call.args[0], call.args[1:], kwargs


def _altered(value: Any) -> Iterator[Any]:
    """Copies, each with one part changed."""
    kind = type(value)
    if kind is bool:
        yield not value
    elif isinstance(value, int | float | complex | np.number) or (kind is np.ndarray and value.dtype.kind in "iufc"):
        yield value + 1
    elif kind is str:
        yield value[:-1] + ("1" if value[-1:] in "023456789" else "2" if value[-1:] == "1" else chr(ord(value[-1]) ^ 1))
    elif kind in (list, tuple):
        for index, member in enumerate(value):
            yield from (kind([*value[:index], other, *value[index + 1 :]]) for other in islice(_altered(member), 2))
    elif kind is dict:
        for key, member in value.items():
            yield from ({**value, key: other} for other in islice(_altered(member), 2))
