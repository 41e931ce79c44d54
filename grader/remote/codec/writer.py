"""Values to tokens."""

from collections import deque
from collections.abc import ItemsView, Iterable, KeysView
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext
from numpy import ndarray

from grader.remote.channel import MAX_MESSAGE_BYTES
from grader.remote.codec.tokens import (
    BASES,
    COLLECTIONS,
    CONSTANT_INDEXES,
    DTYPE_CODES,
    MAPPINGS,
    MARK,
    MAX_DEPTH,
    MAX_INTEGER_BYTES,
    MAX_TOKENS,
    SCALAR_CODES,
    SIMPLE,
    VIEWS,
    ObjectTable,
    Tag,
    UnsendableError,
    is_data,
)
from grader.remote.handles import Handle

_YOURS = MARK[Tag.YOURS]
_encode = msgspec.msgpack.Encoder().encode


class Writer(msgspec.Struct, gc=False):
    """Builds one message. `mutables` lists the arrays and containers put in, in the order that Reader meets them."""

    objects: ObjectTable
    tokens: list[Any]
    arguments: dict[int, int] | None = None  # in a reply: the request's mutables, by id(), which cross back as such
    mutables: list[Any] = []
    places: dict[int, int] | None = None  # of the containers in `mutables`, by id()

    def finish(self) -> bytes:
        try:
            message = _encode(self.tokens)
        except UnicodeEncodeError:
            raise UnsendableError("holds text that is not valid Unicode") from None
        if len(message) > MAX_MESSAGE_BYTES or len(self.tokens) > MAX_TOKENS:
            raise _too_large()
        return message

    def put_all(self, values: Iterable[Any], depth: int = 0) -> None:
        """The values that nearly every call is made of are handled here, without a further call."""
        tokens, arguments = self.tokens, self.arguments
        for value in values:
            kind = type(value)
            if kind is float or (kind is int and -(1 << 63) <= value < 1 << 63) or kind is str or kind is bool:
                tokens.append(value)
            elif kind is Handle:
                tokens += _YOURS, value.handle_id
            elif arguments and id(value) in arguments:
                tokens += MARK[Tag.ARGUMENT], arguments[id(value)]
            elif kind is ndarray and value.ndim == 1 and len(value) < 1000 and value.dtype in DTYPE_CODES:
                self.mutables.append(value)
                tokens.append(Ext(DTYPE_CODES[value.dtype], value.tobytes()))
            elif self.places and id(value) in self.places:
                tokens += MARK[Tag.REPEAT], self.places[id(value)]
            else:
                self.put_content(value, depth)

    def put_content(self, value: Any, depth: int = 0) -> None:
        tokens, kind = self.tokens, type(value)
        if depth > MAX_DEPTH:
            raise UnsendableError(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        if value is None:
            tokens.append(None)
        elif kind in COLLECTIONS:
            self._put_group(COLLECTIONS[kind], value, depth)
            if kind is not tuple and kind is not frozenset:
                self._mutable(value)
        elif kind in SCALAR_CODES:
            tokens.append(Ext(SCALAR_CODES[kind], value.tobytes()))
        elif kind is ndarray:
            self._put_array(value, depth)
        elif not is_data(value) or kind in self.objects.object_types:
            if id(value) in CONSTANT_INDEXES:
                tokens += MARK[Tag.CONSTANT], CONSTANT_INDEXES[id(value)]
            else:
                self.put_reference(value, depth)
        elif isinstance(value, ndarray | np.generic):
            self._put_array(value, depth)
        elif isinstance(value, dict):
            self._put_group(Tag.DICT, [*value.keys(), *value.values()], depth)
            factory = CONSTANT_INDEXES.get(id(getattr(value, "default_factory", None)))
            tokens += MAPPINGS.index(kind) if kind in MAPPINGS else 0, factory
            self._mutable(value)
        elif isinstance(value, deque):
            self._put_group(Tag.DEQUE, (value.maxlen, *value), depth)
            self._mutable(value)
        elif kind is int:
            if value.bit_length() >= 8 * MAX_INTEGER_BYTES:
                raise UnsendableError(f"holds an integer of more than {8 * MAX_INTEGER_BYTES:,} bits")
            tokens.append(Ext(Tag.INTEGER, value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True)))
        elif kind is bytes:
            tokens.append(Ext(Tag.BYTES, value))
        elif kind is bytearray:
            tokens.append(Ext(Tag.BYTEARRAY, bytes(value)))
            self.mutables.append(value)
        elif kind in SIMPLE:
            self._put_group(Tag.SIMPLE, (kind.__name__, *SIMPLE[kind][0](value)), depth)
        elif isinstance(value, np.dtype):
            tokens += MARK[Tag.DTYPE], value.str
        elif isinstance(value, tuple) and hasattr(value, "_fields"):
            signature = " ".join((kind.__name__, *value._fields))
            self.objects.remember(signature, kind)
            self._put_group(Tag.NAMEDTUPLE, (signature, *value), depth)
        elif isinstance(value, KeysView):
            self._put_group(Tag.VIEW, ("keys", dict.fromkeys(value)), depth)
        elif isinstance(value, VIEWS):
            view = ("items", dict(value)) if isinstance(value, ItemsView) else ("values", dict(enumerate(value)))
            self._put_group(Tag.VIEW, view, depth)
        elif base := next((base for base in BASES if isinstance(value, base)), None):
            self.put_all([base(value)], depth + 1)  # a subclass's own __eq__ and the like stay behind
        else:
            self.put_reference(value, depth)

    def put_reference(self, value: Any, depth: int = 0) -> None:
        self._put_group(Tag.REFERENCE, self.objects.refer(value), depth)

    def _mutable(self, container: Any) -> None:
        self.places = self.places or {}
        self.places[id(container)] = len(self.mutables)
        self.mutables.append(container)

    def _put_group(self, code: int, values: Any, depth: int) -> None:
        if len(self.tokens) + len(values) > MAX_TOKENS:
            raise _too_large()
        self.tokens += MARK[code], len(values)
        self.put_all(values, depth + 1)

    def _put_array(self, value: Any, depth: int) -> None:
        array = np.asarray(value)
        if array.nbytes > MAX_MESSAGE_BYTES:
            raise _too_large()
        if array.dtype.kind == "V":
            self.put_reference(value, depth)
            return
        is_scalar = isinstance(value, np.generic)
        self._put_group(Tag.ARRAY, (array.dtype.str, is_scalar, *array.shape), depth)
        if array.dtype.kind == "O":
            self._put_group(Tag.TUPLE, array.ravel().tolist(), depth)
        else:
            self.tokens.append(Ext(Tag.BYTES, np.ascontiguousarray(array).reshape(-1).view(np.uint8).data))
        if not is_scalar:
            self.mutables.append(value)


def _too_large() -> UnsendableError:
    return UnsendableError(f"is larger than {MAX_MESSAGE_BYTES >> 20} MB or {MAX_TOKENS:,} separate values")
