"""A few calls, as plain data, that either process can make again: on a student's module, or on the reference."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from types import ModuleType
from typing import Any, NamedTuple

from grader.values.agreement import same_value
from grader.values.closeness import EXACT, OTHER_TYPE, closeness
from grader.values.handles import OPERATIONS
from grader.values.table import snapshot

Object = int | str  # the number of one that an earlier step made, or a name in the module. "" is the module itself
MOST_STEPS = 20_000  # lines that one call may run
ENDLESS = "(out of steps)"  # in place of an exception's name
_MOST_LISTED = 2000
_ACTIONS = OPERATIONS | {"list": lambda iterable: [*islice(iterable, _MOST_LISTED)]}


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

    def closeness(self, want: "Ending", by_equality: bool = False) -> float:
        if self.errors or want.errors:
            return EXACT if want.errors and want.errors[0] in self.errors else OTHER_TYPE * bool(want.errors)
        try:
            score = closeness(self.value, want.value, by_equality)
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
            value = _ACTIONS[operation](*args, **kwargs)
        except (Exception, SystemExit) as error:
            yield Ending(None, tuple(kind.__name__ for kind in type(error).__mro__))
        else:
            if makes is not None:
                made[makes], value = value, None
            yield Ending(value, (), after)
