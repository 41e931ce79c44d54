"""Lists, tuples, sets, dicts and their kin."""

import os
import time
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from grader.values.compare import NUMBERS, Comparison, as_numbers, where, wrong_kind
from grader.values.describe import MOST_SHOWN, brief
from grader.values.handles import Handle
from grader.values.table import Adapter, Kinds, add, register

VIEWS = {"keys": type({}.keys()), "values": type({}.values()), "items": type({}.items())}


class Container(Adapter):
    is_container = True
    brackets = "[]"

    def parts(self, value: Any) -> Sequence[Any]:
        return value if type(value) in (list, tuple) else [*value]

    def build(self, *parts: Any) -> Any:
        return self.kinds[0](parts)

    def overwrite(self, target: Any, content: Any) -> None:
        target.clear()
        target.extend(content)

    def kind_of(self, value: Any) -> str:
        return f"a {self.kinds[0].__name__} of {len(value)}"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        shown = [*islice(self._entries(value, digits, depth + 1), MOST_SHOWN * (depth < 2))]
        return self.brackets[0] + ", ".join(shown + ["…"] * (len(value) > len(shown))) + self.brackets[1]

    def _entries(self, value: Any, digits: int, depth: int) -> Iterator[str]:
        return (brief(member, digits, depth) for member in value)


class Ordered(Container):
    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if type(got) in VIEWS.values():
            got = list(got)
        wanted = as_numbers(want) if all(isinstance(member, NUMBERS) for member in want) else None
        # A tolerance would let the neighbours of a large integer pass.
        if wanted is None or (wanted.dtype.kind == "f" and any(type(n) is int and abs(n) > 10**6 for n in want)):
            return comparison.by_parts(got, want)
        if not (problem := comparison.by_numbers(got, wanted)) or isinstance(got, np.ndarray):
            return problem
        # The verdict stands. These have better words than an array's.
        has_words = hasattr(want, "_fields") or not isinstance(got, list | tuple)
        return (comparison.by_parts(got, want) if has_words else None) or problem


@register
class List(Ordered):
    kinds = (list,)
    is_mutable = True


@register
class Tuple(Ordered):
    kinds: Kinds = (tuple,)
    brackets = "()"


@register
class NamedTuple(Tuple):
    """Its first part is its class: the real one if that has crossed the other way, or else one with the same fields."""

    name = "namedtuple"
    kinds: Kinds = ()

    def parts(self, value: Any) -> Sequence[Any]:
        return RecordClass(type(value)), *value

    def members(self, value: Any) -> Sequence[Any]:
        return [*value]

    def build(self, *parts: Any) -> Any:
        if not issubclass(parts[0], tuple):
            raise TypeError("not a named tuple")
        return tuple.__new__(parts[0], parts[1:])

    def kind_of(self, value: Any) -> str:
        return f"a tuple of {len(value)}"


class StructSequence(NamedTuple):
    """A named tuple written in C, such as `time.struct_time`. Both processes have its class."""

    def __init__(self, name: str, kinds: Iterable[type], library: str = "") -> None:
        self._by_name = {kind.__name__: kind for kind in kinds}
        self.name, self.kinds, self.library = name, (*self._by_name.values(),), library

    def parts(self, value: Any) -> Sequence[Any]:
        unlisted = value.__reduce__()[1][1]  # the fields that only a name reaches
        return type(value).__name__, *value, *unlisted.values()

    def build(self, *parts: Any) -> Any:
        return self._by_name[parts[0]](parts[1:])


class RecordClass:
    def __init__(self, kind: Any) -> None:
        self.kind = kind
        self.signature = " ".join((kind.__name__, *kind._fields))


@lru_cache(maxsize=64)
def record_class(signature: str) -> type:
    name, _, fields = signature.partition(" ")
    return namedtuple(name, fields, rename=True) if len(signature) <= 1000 else tuple


@register
class Slice(Adapter):
    kinds = (slice,)
    is_container = True

    def parts(self, value: slice) -> Sequence[Any]:
        return value.start, value.stop, value.step

    def build(self, *parts: Any) -> slice:
        return slice(*parts)


@register
class Deque(Container):
    kinds = (deque,)
    is_mutable = True

    def parts(self, value: Any) -> Sequence[Any]:
        return _LIMITS.setdefault(value.maxlen, value.maxlen), *value

    def build(self, *parts: Any) -> Any:
        return deque(parts[1:], parts[0])


_LIMITS: dict[int | None, int | None] = {}  # one object for each, since parts are compared by identity


@register
class FrozenSet(Container):
    kinds: Kinds = (frozenset,)
    brackets = "{}"

    def build(self, *parts: Any) -> Any:
        return self.kinds[0](_spread(parts))

    def first_difference(self, got: Any, want: Any) -> str:
        parts = {"lacks": want - got, "should not have": got - want}
        return "".join(f" It {verb} {brief(members)}." for verb, members in parts.items() if members)


@register
class Set(FrozenSet):
    kinds = (set,)
    is_mutable = True

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        return set.copy(value)  # hashing its members again would ask any that is a handle

    def overwrite(self, target: Any, content: Any) -> None:
        target.clear()
        target.update(content)


class Mapping(Container):
    is_mutable = True
    brackets = "{}"

    def __init__(self, kind: type) -> None:
        self.kinds = (kind,)

    def parts(self, value: Any) -> Sequence[Any]:
        return [*value.keys(), *value.values()]

    def build(self, *parts: Any) -> Any:
        half = len(parts) // 2
        content = dict(zip(_spread(parts[:half]), parts[half:], strict=True))
        return content if self.kinds[0] is dict else self.kinds[0](content)

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        copy = value.copy()
        for key, member in value.items():
            if (copied := copy_member(member)) is not member:
                copy[key] = copied
        return copy

    def overwrite(self, target: Any, content: Any) -> None:
        target.clear()
        target.update(content)

    def kind_of(self, value: Any) -> str:
        return f"a dict of {len(value)}"

    def _entries(self, value: Any, digits: int, depth: int) -> Iterator[str]:
        return (f"{brief(key, digits, depth)}: {brief(member, digits, depth)}" for key, member in value.items())

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, dict):
            return wrong_kind(got, want)
        if Handle in {*map(type, got)} - {*map(type, want)} or got.keys() != want.keys():
            return f"has the keys {brief([*got])}; expected {brief([*want])}.{where({*got}, {*want})}"
        for key, theirs in want.items():
            if problem := comparison.difference(got[key], theirs):
                return f"is wrong under the key {brief(key)}, where it {problem}"
        return None


class DefaultMapping(Mapping):
    def parts(self, value: Any) -> Sequence[Any]:
        return value.default_factory, *super().parts(value)

    def members(self, value: Any) -> Sequence[Any]:
        return super().parts(value)

    def build(self, *parts: Any) -> Any:
        return defaultdict(parts[0], Mapping(dict).build(*parts[1:]))


class View(Container):
    def __init__(self, method: str) -> None:
        self.method, self.kinds = method, (VIEWS[method],)

    def build(self, *parts: Any) -> Any:
        if self.method == "values":
            return dict(enumerate(parts)).values()
        keys = _spread(parts if self.method == "keys" else [key for key, _ in parts])
        return dict.fromkeys(keys).keys() if self.method == "keys" else dict(parts).items()

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        return value

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if self.method == "values":  # which equals nothing but itself
            return comparison.difference(got, list(want))
        return comparison.by_equality(got, want)


def _spread(keys: Sequence[Any]) -> Sequence[Any]:
    """Refuse keys chosen to collide, which would take quadratic time to store."""
    if len(keys) > 1000 and len(set(map(hash, keys))) < len(keys) - 1000 - len(keys) // 100:
        raise ValueError("the keys collide")
    return keys


for _adapter in (*map(Mapping, (dict, Counter, OrderedDict)), DefaultMapping(defaultdict), *map(View, VIEWS)):
    add(_adapter)
add(StructSequence("struct sequence", (time.struct_time, os.stat_result, os.terminal_size)))
