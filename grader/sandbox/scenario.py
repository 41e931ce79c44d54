"""A few calls, as plain data, that either process can make again: on a student's module, or on the reference."""

from collections.abc import Iterator, Sequence
from itertools import chain
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from grader.values.agreement import pairs, same_value
from grader.values.handles import OPERATIONS
from grader.values.table import is_data, members_of, snapshot, within

Object = int | str  # the number of one that an earlier step made, or a name in the module. "" is the module itself
MOST_STEPS = 20_000  # lines that one call may run
ENDLESS = "(out of steps)"  # in place of an exception's name
EXACT, ALIKE, ROUGHLY = 1.0, 0.9, 0.85  # see `Ending.closeness`


class Step(NamedTuple):
    operation: str
    args: tuple[Any, ...]  # None in the place of each object
    kwargs: dict[str, Any]
    objects: dict[int | str, Object]  # by position or keyword
    makes: int | None = None  # the number that later steps know its result by


Scenario = tuple[Step, ...]


class Ending(NamedTuple):
    """How a step ended."""

    value: Any = None
    errors: tuple[str, ...] = ()  # the name of its exception's class, then those of the bases
    after: Any = None  # its arguments afterwards. In a wanted ending, None where they do not matter

    def closeness(self, want: "Ending", is_plain: bool = False) -> float:
        """EXACT. ALIKE if only a container's class differs, ROUGHLY if only some digits. Less guides a search."""
        if self.errors or want.errors:
            return EXACT if want.errors and want.errors[0] in self.errors else 0.1 * bool(want.errors)
        try:
            score = _closeness(self.value, want.value, is_plain)
            return score / 2 if want.after is not None and not same_value(self.after, want.after) else score
        except Exception:
            return 0.0


def by_place(args: Sequence[Any], kwargs: dict[str, Any]) -> dict[int | str, Any]:
    return dict(chain(enumerate(args), kwargs.items()))


def play(steps: Sequence[Step], module: ModuleType) -> Iterator[Ending]:
    """A value is the real one, which a later step may change. Raises KeyError for an object that does not exist."""
    made: dict[Object, Any] = {"": module}
    for operation, given, keywords, objects, makes in steps:
        args, kwargs = snapshot([*given]), snapshot(keywords) if keywords else {}
        after = [*args, *kwargs.values()]
        for place, name in objects.items():
            found = vars(module)[name] if name and isinstance(name, str) else made[name]
            if isinstance(place, int):
                args[place] = found
            else:
                kwargs[place] = found
        try:
            value = OPERATIONS[operation](*args, **kwargs)
        except (Exception, SystemExit) as error:
            yield Ending(None, tuple(kind.__name__ for kind in type(error).__mro__))
        else:
            if makes is not None:
                made[makes], value = value, None
            yield Ending(value, (), after)


def is_all_data(value: Any) -> bool:
    return all(map(is_data, within(value)))


def is_plain(value: Any) -> bool:
    """Whether `==` can judge it."""
    return all(type(one) in (int, str, bool, type(None), list, tuple, dict, set) for one in within(value))


def _closeness(got: Any, want: Any, is_plain: bool) -> float:
    if isinstance(want, np.ndarray | float) and (near := _nearness(got, want)) < ROUGHLY:
        return near
    if isinstance(got, tuple) and isinstance(want, tuple) and 0 < len(got) == len(want) < 5 and not is_plain:
        scores = [_closeness(*parts, False) for parts in zip(got, want, strict=True)]
        return min(scores) if min(scores) >= ROUGHLY else min(sum(scores) / len(want), 0.8)
    if (is_plain or want is None) and type(got) is type(want):
        if got == want:
            return EXACT
    elif got is not None and is_all_data(got) and same_value(got, want):
        return EXACT if all(_is_same_class(*pair) for pair in ((got, want), *pairs(got, want))) else ALIKE
    if isinstance(want, np.ndarray | float) and near == ROUGHLY:
        return near
    if type(got) is not type(want):
        return 0.05 if got is None else 0.1
    if isinstance(want, int):
        return 0.3 + 0.1 * bool(abs(got - want) == 1)
    if isinstance(want, list | tuple | str) and is_plain:
        shared = sum(member in want for member in got[:50]) / max(len(got[:50]), len(want[:50]))
        in_place = sum(mine == theirs for mine, theirs in zip(got, want, strict=False)) / max(len(got), len(want))
        return 0.25 + 0.1 * (len(got) == len(want)) + 0.15 * shared + 0.15 * in_place
    return 0.3


def _nearness(got: Any, want: Any) -> float:
    """By how many entries are right, and how nearly: at most ROUGHLY. EXACT means that this cannot tell."""
    if (
        not isinstance(got, np.ndarray | float)
        or np.shape(got) != np.shape(want)
        or np.result_type(got, want).kind not in "fc"
    ):
        return EXACT
    errors, scale = np.abs(got - want), np.abs(want).max(initial=0)
    if not scale < np.inf:
        return EXACT
    if (worst := errors.max(initial=0)) <= 1e-3 * (1e-3 + scale):
        return ROUGHLY
    return round(
        float(0.35 + 0.25 * np.count_nonzero(errors < 1e-6) / errors.size + 0.15 / (1 + 10 * min(1e9, worst))), 3
    )


def _is_same_class(got: Any, want: Any) -> bool:
    return isinstance(got, type(want)) or not (members_of(got) or members_of(want))
