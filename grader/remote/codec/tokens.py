"""The tags, the limits, and what the codec needs of the peer that uses it."""

import inspect
from collections.abc import Collection
from typing import Any, Protocol

import numpy as np
from msgspec.msgpack import Ext

from grader.remote.codec.memory import Mirrors

MAX_TOKENS = 2_000_000
MAX_DEPTH = 100

# Most calls carry nothing but vectors and scalars, so each of those is a single token.
# The tag of a vector is its dtype's place in this list, and a NumPy scalar's is that plus SCALAR.
DTYPES = [np.dtype(code) for code in "f8 i8 f4 ? i4 i2 i1 u8 u4 u2 u1 f2 c16 c8".split()]  # noqa: SIM905
VECTOR_TAGS = {dtype: tag for tag, dtype in enumerate(DTYPES)}
SCALAR = 20
SCALAR_TAGS = {dtype.type: SCALAR + tag for dtype, tag in VECTOR_TAGS.items()}

CONSTANTS = [..., NotImplemented, inspect.Parameter.empty, type(None)]
CONSTANTS += [bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset]
CONSTANTS += [dtype.type for dtype in DTYPES]
CONSTANT_INDEXES = {id(constant): index for index, constant in enumerate(CONSTANTS)}


class Tag:
    """Plain integers, as an Enum's members cost several times more to look up and to hash."""

    DATA = 40  # an adapter's name, then its memory, parts and links
    BYTES = 41
    CONSTANT = 42
    REFERENCE = 43  # to an object of the sender's
    YOURS = 44  # an object of the receiver's
    ARGUMENT = 45  # a value of the request that this answers
    REPEAT = 46  # a value met earlier in this message
    SHARED = 47  # a value that both sides have kept


MARK = {tag: Ext(tag, b"") for tag in range(Tag.DATA, Tag.SHARED + 1)}


class ObjectTable(Protocol):
    rejects_huge_values: bool
    libraries: Collection[str]  # whose values may cross
    object_types: set[type]  # these could be copied, but cross as references
    shared: dict[int, Any]  # by key
    shared_keys: dict[int, int]  # by id()
    mirrors: Mirrors

    def refer(self, value: Any) -> tuple[Any, ...]:
        """Plain values that stand for an object which is not data."""

    def resolve(self, *reference: Any) -> Any: ...

    def own(self, id: Any) -> Any:
        """The object behind one of the other side's handles."""
