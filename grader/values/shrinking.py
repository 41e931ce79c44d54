"""Smaller arguments for a call, which are still like those that the checks pass.

No function says what it accepts. So whatever is true of every call that the checks make is taken to be required:
the range of each size and number, how those compare with each other, and traits such as being sorted.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, pairwise
from random import Random
from typing import Any

import numpy as np

from grader.values.compare import as_numbers
from grader.values.table import adapter_for, members_of, within

Arguments = Mapping[int | str, Any]  # by position or keyword
Measure = tuple[int | str, str]

_WORD = re.compile(r"\S+\s*")
_MOST_SINGLES = 12  # members that are each tried without


def size_of(value: Any) -> int:
    """Roughly how many numbers and characters there are to read."""
    parts = within(value)
    return sum(int(np.prod(_shape(one))) if _shape(one) else len(one) if type(one) is str else 1 for one in parts)


class Domain:
    def __init__(self, calls: Sequence[Arguments]) -> None:
        self.calls = calls
        self.values: dict[Measure, set[float]] = {}
        self.orders: dict[tuple[Measure, Measure], set[int]] = {}
        self.lacked: set[Any] = set()  # traits that some call does without
        for call in calls:
            measures = _measures(call)
            for name, number in measures.items():
                self.values.setdefault(name, set()).add(number)
            for pair, order in _orders(measures):
                self.orders.setdefault(pair, set()).add(order)
            self.lacked.update(trait for trait, holds in _traits(call) if not holds)
        for (first, second), seen in self.orders.items():
            if seen >= {-1, 1} and {first[1], second[1]} != {"value"}:  # two numbers alone may have to differ
                seen.add(0)

    def allows(self, call: Arguments) -> bool:
        measures = _measures(call)
        return (
            all(self._in_range(name, number) for name, number in measures.items())
            and all(order in self.orders.get(pair, ()) for pair, order in _orders(measures))
            and all(holds or trait in self.lacked for trait, holds in _traits(call))
        )

    def _in_range(self, name: Measure, number: float) -> bool:
        seen = self.values.get(name)
        if not seen or name[1].startswith("axis"):  # an axis may have to be even, or a square
            return number in (seen or ())
        return (name[1] == "most" or number >= min(seen)) and (name[1] == "least" or number <= max(seen))

    def smaller(self, call: Arguments) -> Iterator[Arguments]:
        """The greatest reductions first. Some of them are not allowed."""
        sizes = {name: _sizes(value) for name, value in call.items()}
        for size in sorted({size for found in sizes.values() for size in found}, reverse=True):
            having = [name for name in call if size in sizes[name]]
            seen = self._sizes_below(size, having)
            for kept in _selections(size, seen):
                # Arguments of one size may have to stay so, and a number may be that size.
                together = {name: _cut(call[name], size, kept) for name in having}
                counts = {name: len(kept) for name, value in call.items() if type(value) is int and value == size}
                yield from ({**call, **together, **more} for more in ([{}, counts] if counts else [{}]))
                yield from ({**call, name: together[name]} for name in having if len(having) > 1)
        for name, value in call.items():
            if len(_shape(value)) > 1 and not hasattr(value, "iloc") and len(value):
                yield {**call, name: _copy(value[0])}
            if type(value) is int:
                nearer = (0, 1, 2, int(min(self.values.get((name, "value"), [0]), key=abs)), value // 2, value - 1)
                yield from ({**call, name: one} for one in dict.fromkeys(nearer) if abs(one) < abs(value))

    def _sizes_below(self, size: int, names: Sequence[int | str]) -> list[int]:
        """That these arguments have in some call."""
        measures = [(name, what) for name, what in self.values if name in names and what.startswith(("axis", "length"))]
        return sorted({int(one) for measure in measures for one in self.values[measure] if one < size})

    def varied(self, like: Arguments) -> Iterator[Arguments]:
        """Without end, and the same each time: the checks' calls, each with one or two arguments changed."""
        chance = Random(0)
        small = [call for call in self.calls if call.keys() == like.keys() and size_of([*call.values()]) < 200]
        calls = small or [like]
        while like:
            call = dict(chance.choice(calls))
            for name in chance.choices([*call], k=2):
                call[name] = _varied(call[name], [other[name] for other in calls], chance)
            yield call

    def rounded(self, call: Arguments) -> Iterator[Arguments]:
        """With fewer digits: all of the arguments, then each alone."""
        for digits in (1, 2, 4):
            short = {name: _rounded(value, digits) for name, value in call.items()}
            yield short
            yield from ({**call, name: short[name]} for name in call if len(call) > 1)


def _varied(value: Any, fellows: Sequence[Any], chance: Random) -> Any:
    """Another call's, a number between theirs, or a list with its members in another order or from theirs."""
    if all(type(one) is int for one in fellows) and chance.random() < 0.9:
        return value + chance.choice([-1, 1]) if chance.random() < 0.25 else chance.randint(min(fellows), max(fellows))
    members = [member for one in fellows if type(one) is type(value) in (list, tuple) for member in one]
    if not members or len({*map(type, members)}) > 1 or chance.random() < 0.3:
        return chance.choice(fellows)
    picked = chance.sample(value if chance.random() < 0.5 else members, len(value))
    with suppress(TypeError, ValueError):
        picked = sorted(picked) if [*value] == sorted(value) else picked
    return type(value)(picked)


def _shape(value: Any) -> tuple[int, ...]:
    adapter = adapter_for(value)
    return tuple(getattr(value, "shape", ())) if adapter.has_memory or adapter.library == "pandas" else ()


def _pieces(value: Any) -> Sequence[Any] | None:
    """What can be left out of it. A text keeps its words whole, and one of several lines its lines."""
    if type(value) is str:
        return value.splitlines(keepends=True) if "\n" in value.strip() else _WORD.findall(value)
    return value if type(value) in (list, tuple) else [*value.items()] if type(value) is dict else None


def _sizes(value: Any) -> Sequence[int]:
    pieces = _pieces(value)
    return [len(pieces)] if pieces is not None else _shape(value)[: 1 if hasattr(value, "iloc") else None]


def _selections(size: int, seen: Sequence[int]) -> Iterator[Sequence[int]]:
    """Which of `size` places to keep."""
    for count in dict.fromkeys(count for count in (*seen[:3], 1, 2, size // 2, size - 2) if 0 <= count < size):
        yield from dict.fromkeys((range(count), range(size - count, size)))
    yield from ([*range(gone), *range(gone + 1, size)] for gone in range(size if size <= _MOST_SINGLES else 0))


def _cut(value: Any, size: int, kept: Sequence[int]) -> Any:
    if (pieces := _pieces(value)) is not None:
        left = [pieces[at] for at in kept]
        if type(value) is str:
            return "".join(left).rstrip() + value[len(value.rstrip()) :]
        return type(value)(left)
    if hasattr(value, "iloc"):
        is_numbered = [*value.index] == [*range(size)]
        return value.iloc[[*kept]].reset_index(drop=True) if is_numbered else value.iloc[[*kept]]
    for axis in (axis for axis, length in enumerate(value.shape) if length == size):
        value = value[(*[slice(None)] * axis, [*kept])]
    return _copy(value)


def _copy(array: Any) -> Any:
    return array.detach().clone().requires_grad_(array.requires_grad) if hasattr(array, "detach") else array.copy()


def _rounded(value: Any, digits: int) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_rounded(member, digits) for member in value)
    if isinstance(value, float) or (type(value) is np.ndarray and value.dtype.kind in "fc"):
        return round(value, digits) + 0 if isinstance(value, float) else np.array(value.round(digits) + 0)
    return _copy(value.round(decimals=digits)) if hasattr(value, "detach") and value.is_floating_point() else value


def _numbers(value: Any) -> Any:
    adapter = adapter_for(value)
    with suppress(Exception):
        numbers = as_numbers(adapter.memory(value) if adapter.has_memory else value)
        if numbers is not None and numbers.size and numbers.dtype.kind in "iuf":
            return numbers
    return None


def _measures(call: Arguments) -> dict[Measure, float]:
    found: dict[Measure, float] = {}
    for name, value in call.items():
        if (pieces := _pieces(value)) is not None:
            found[name, "length"] = len(pieces)
            if inner := [len(member) for member in members_of(value) if type(member) in (list, tuple)]:
                found[name, "inner length"] = min(inner)
        if shape := _shape(value):
            found[name, "axes"] = len(shape)
            found |= {(name, f"axis {axis}"): length for axis, length in enumerate(reversed(shape))}
        if (numbers := _numbers(value)) is not None and not np.isnan(numbers).any():
            ends = {"least": numbers.min(), "most": numbers.max()} if numbers.ndim else {"value": numbers}
            found |= {(name, what): number.item() for what, number in ends.items()}
    return found


def _orders(measures: Mapping[Measure, float]) -> Iterator[tuple[tuple[Measure, Measure], int]]:
    """Of whole numbers only: one may be a count, or an index into another."""
    whole = [(name, number) for name, number in measures.items() if type(number) is int and name[1] != "axes"]
    for (first, one), (second, other) in combinations(whole, 2):
        if {first[1], second[1]} != {"least", "most"} or first[0] != second[0]:
            yield (first, second), (one > other) - (one < other)


def _traits(call: Arguments) -> Iterator[tuple[Any, bool]]:
    for name, value in call.items():
        traits: dict[str, Any] = {}
        if (pieces := _pieces(value)) is not None:
            traits |= {"even": len(pieces) % 2 == 0, "odd": len(pieces) % 2 == 1}
            with suppress(TypeError, ValueError):
                traits |= {
                    "rising": all(a <= b for a, b in pairwise(pieces)),
                    "falling": all(a >= b for a, b in pairwise(pieces)),
                }
                traits |= {"distinct": len({*pieces}) == len(pieces)}
                alone = (other for other in call if other != name and type(call[other]) in (int, str))
                traits |= {
                    f"holds {other}": call[other] in (value if type(value) is dict else pieces) for other in alone
                }
        if type(value) is int:
            traits |= {"even": value % 2 == 0, "odd": value % 2 == 1}
        if (numbers := _numbers(value)) is not None:
            traits |= _number_traits(numbers)
        yield from (((name, trait), bool(holds)) for trait, holds in traits.items())


def _number_traits(numbers: Any) -> dict[str, Any]:
    traits = {"has no zero": numbers.all()}
    if numbers.ndim:
        steps, is_square = np.diff(numbers), numbers.ndim == 2 and numbers.shape[0] == numbers.shape[1]
        traits |= {"ascends": (steps >= 0).all(), "has no repeat": len(np.unique(numbers)) == numbers.size}
        traits |= {"sums to 1": abs(numbers.sum(-1) - 1).max() < 1e-6}
        traits |= {"has length 1": abs((numbers**2).sum(-1) - 1).max() < 1e-6}
        traits |= {"has no gap": numbers.max() - numbers.min() == numbers.size - 1}
        traits |= {"is symmetric": is_square and (numbers == numbers.T).all()}
    return traits
