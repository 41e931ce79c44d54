"""What can cross, the code that marks each kind of value, and the limits."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
from msgspec.msgpack import Ext
from numpy import ndarray

MAX_TOKENS = 2_000_000
MAX_DEPTH = 100
MAX_INTEGER_BYTES = 1 << 16

# The code of a one-dimensional array is its place in this list, and a NumPy scalar's is that plus SCALAR.
DTYPES = [np.dtype(code) for code in "f8 i8 f4 ? i4 i2 i1 u8 u4 u2 u1 f2 c16 c8".split()]  # noqa: SIM905
DTYPE_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}
SCALAR = 20
SCALAR_CODES = {dtype.type: SCALAR + code for dtype, code in DTYPE_CODES.items()}
CONSTANTS = [..., bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset]
CONSTANTS += [dtype.type for dtype in DTYPES]
CONSTANT_INDEXES = {id(constant): index for index, constant in enumerate(CONSTANTS)}


class Tag:
    """Plain integers, as an Enum's members cost several times more to look up and to hash."""

    LIST, TUPLE, DICT, SET, FROZENSET, DEQUE, NAMEDTUPLE, ARRAY, BYTES, BYTEARRAY = range(40, 50)
    INTEGER, SIMPLE, CONSTANT, DTYPE, ARGUMENT, REFERENCE, YOURS, REPEAT, VIEW = range(50, 59)


MARK = {code: Ext(code, b"") for code in range(Tag.LIST, Tag.VIEW + 1)}
COLLECTIONS: dict[type, int] = {
    list: Tag.LIST,
    tuple: Tag.TUPLE,
    set: Tag.SET,
    frozenset: Tag.FROZENSET,
}
COLLECTION_TYPES = {code: kind for kind, code in COLLECTIONS.items()}
MAPPINGS: tuple[type, ...] = (dict, Counter, OrderedDict, defaultdict)

# Small immutable types: how to take one apart into plain values, and how to put it together.
SIMPLE: dict[type, tuple[Callable[[Any], tuple[Any, ...]], Callable[..., Any]]] = {
    complex: (lambda z: (z.real, z.imag), complex),
    range: (lambda r: (r.start, r.stop, r.step), range),
    slice: (lambda s: (s.start, s.stop, s.step), slice),
    Fraction: (lambda f: (f.numerator, f.denominator), lambda top, bottom: Fraction(top, int(bottom))),
    Decimal: (lambda d: (str(d),), Decimal),
    datetime: (lambda d: (d.isoformat(),), datetime.fromisoformat),
    date: (lambda d: (d.isoformat(),), date.fromisoformat),
    time: (lambda t: (t.isoformat(),), time.fromisoformat),
    timedelta: (lambda t: (t.days, t.seconds, t.microseconds), timedelta),
}
SIMPLE_BY_NAME = {kind.__name__: build for kind, (_, build) in SIMPLE.items()}
BASES: tuple[type, ...] = (int, float, str, bytes, list, tuple, set, frozenset)
VIEWS: tuple[type[Collection[Any]], ...] = (type({}.keys()), type({}.values()), type({}.items()))
CONTAINERS: tuple[type, ...] = (list, tuple, dict, set, frozenset, deque, *VIEWS)
_DATA = (*BASES, *SIMPLE, *CONTAINERS, type(None), bytearray, ndarray, np.generic, np.dtype)


class UnsendableError(Exception):
    """A value past the limits. The message completes "a value that ..."."""


class ObjectTable(Protocol):
    rejects_huge_values: bool  # of values that are small to send, but would keep compiled code busy for ever
    object_types: set[type]  # these could be copied, but cross as objects
    classes: dict[Any, Any]  # by description, the named tuples and exception classes that come back as themselves

    def remember(self, description: Any, kind: type) -> None: ...

    def refer(self, value: Any) -> tuple[Any, ...]:
        """Plain values that stand for an object which is not data."""

    def resolve(self, *reference: Any) -> Any: ...

    def own(self, id: Any) -> Any:
        """The object behind one of the other side's handles."""


def is_data(value: object) -> bool:
    """Whether `value` crosses as a copy."""
    return _is_data_type(type(value))  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _is_data_type(kind: type) -> bool:
    return issubclass(kind, _DATA) and not issubclass(kind, Enum)
