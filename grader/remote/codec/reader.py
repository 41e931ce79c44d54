"""Tokens to values. On the trusted side, every byte of the input may be hostile."""

import re
from collections import defaultdict, deque, namedtuple
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from math import prod
from operator import is_not
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext
from numpy import frombuffer, ndarray

from grader.remote.channel import MAX_MESSAGE_BYTES, GarbledError
from grader.remote.codec.tokens import (
    COLLECTION_TYPES,
    CONSTANTS,
    CONTAINERS,
    DTYPES,
    MAPPINGS,
    MAX_DEPTH,
    MAX_INTEGER_BYTES,
    MAX_TOKENS,
    SCALAR,
    SIMPLE_BY_NAME,
    ObjectTable,
    Tag,
    UnsendableError,
)
from grader.remote.handles import Handle

_OTHER_DTYPE = re.compile(r"[<>|][biufcSUmM]\d{1,6}(\[\w{1,12}\])?")
_Token = None | bool | int | float | str | Ext
decode = msgspec.msgpack.Decoder(Annotated[list[_Token], msgspec.Meta(max_length=MAX_TOKENS)]).decode


class Reader(msgspec.Struct, gc=False):
    """Takes one message apart. Callers turn any exception from it into GarbledError."""

    objects: ObjectTable
    token: Callable[[], Any]  # gives the next one of `decode(message)`
    arguments: list[Any] | dict[int, Any]
    mutables: list[Any] = []
    originals: list[Any] = []  # for each of `mutables`, what `changed` compares it with
    has_containers: bool = False
    repeated: int = 0  # how many values the message's repeats stand for

    def take(self, count: int, depth: int = 0) -> list[Any]:
        values = []
        next_token = self.token
        for _ in range(count):
            token = next_token()
            if type(token) is not Ext:
                values.append(token)
            elif (code := token.code) == Tag.YOURS:
                values.append(self.objects.own(next_token()))
            elif 0 <= code < SCALAR:
                content: Any = token.data
                array = frombuffer(content, DTYPES[code]).copy()
                self.mutables.append(array)
                self.originals.append((array.shape, content))
                values.append(array)
            else:
                values.append(self._take_marked(token, depth + 1))
        return values

    def changed(self) -> list[int]:
        """Which of `mutables` are no longer as they arrived."""
        changed = []
        for index, value in enumerate(self.mutables):
            original = self.originals[index]
            if type(original) is tuple:
                if (value.shape, value.tobytes()) != original:
                    changed.append(index)
            elif has_changed(value, original):
                changed.append(index)
        return changed

    def _take_marked(self, token: Any, depth: int) -> Any:
        if depth > MAX_DEPTH + 2:
            raise GarbledError
        if SCALAR <= token.code < Tag.LIST:
            [scalar] = frombuffer(token.data, DTYPES[token.code - SCALAR])
            return scalar
        if token.code in COLLECTION_TYPES:
            kind, members = COLLECTION_TYPES[token.code], self.take(self.token(), depth)
            value = kind(_spread(members) if kind is set or kind is frozenset else members)
            return value if kind is tuple or kind is frozenset else self._mutable(value)
        match token.code:
            case Tag.REFERENCE:
                return self.objects.resolve(*self.take(self.token(), depth))
            case Tag.ARRAY:
                return self._take_array(depth)
            case Tag.DICT:
                members = self.take(self.token(), depth)
                half = len(members) // 2
                content = dict(zip(_spread(members[:half]), members[half:], strict=True))
                kind, factory = MAPPINGS[self.token()], self.token()
                if kind is defaultdict:
                    return self._mutable(kind(None if factory is None else CONSTANTS[factory], content))
                return self._mutable(content if kind is dict else kind(content))
            case Tag.DEQUE:
                limit, *members = self.take(self.token(), depth)
                return self._mutable(deque(members, limit))
            case Tag.VIEW:
                name, content = self.take(self.token(), depth)
                return {"keys": dict.keys, "values": dict.values, "items": dict.items}[name](content)
            case Tag.REPEAT:
                return self._repeat(self.mutables[self.token()], depth)
            case Tag.ARGUMENT:
                return self.arguments[self.token()]
            case Tag.BYTES:
                return token.data
            case Tag.BYTEARRAY:
                return self._mutable(bytearray(token.data))
            case Tag.INTEGER if len(token.data) <= MAX_INTEGER_BYTES:
                return int.from_bytes(token.data, "little", signed=True)
            case Tag.SIMPLE:
                name, *parts = self.take(self.token(), depth)
                if all(type(part) in (int, float, type(None)) or len(part) < 10_000 for part in parts):
                    simple = SIMPLE_BY_NAME[name](*parts)
                    if not (self.objects.rejects_huge_values and _is_vast(simple)):
                        return simple
            case Tag.CONSTANT:
                return CONSTANTS[self.token()]
            case Tag.DTYPE:
                return _dtype(self.token())
            case Tag.NAMEDTUPLE:
                signature, *members = self.take(self.token(), depth)
                if len(signature) > 1000:
                    return tuple(members)
                return (self.objects.classes.get(signature) or _record_type(signature))._make(members)
        raise GarbledError

    def _take_array(self, depth: int) -> Any:
        dtype, is_scalar, *shape = self.take(self.token(), depth)
        [content] = self.take(1, depth)
        # An empty array with a vast shape costs nothing to send, and everything to loop over.
        if len(shape) > 32 or prod(max(1, int(length)) for length in shape) > MAX_MESSAGE_BYTES:
            raise GarbledError
        if dtype == "|O":
            return self._mutable(np.fromiter(content, object, len(content)).reshape(shape))
        if type(content) is not bytes:
            raise GarbledError
        array = frombuffer(content, _dtype(dtype)).reshape(shape).copy()
        if is_scalar:
            return array[()]
        self.mutables.append(array)
        self.originals.append((array.shape, content))
        return array

    def _repeat(self, value: Any, depth: int) -> Any:
        """The limits hold for the value written out in full, which is how it will be copied and compared."""
        self.repeated += 1 + (len(value) // 64 if isinstance(value, str | bytes | bytearray) else 0)
        self.repeated += value.nbytes // 64 if type(value) is ndarray else 0
        if self.repeated > MAX_TOKENS or depth > MAX_DEPTH + 2:
            raise GarbledError
        if isinstance(value, CONTAINERS) or (type(value) is ndarray and value.dtype.hasobject):
            for member in members_of(value):
                self._repeat(member, depth + 1)
        return value

    def _mutable(self, value: Any) -> Any:
        self.has_containers = True
        self.mutables.append(value)
        self.originals.append(members_of(value))
        return value


def members_of(container: Any) -> list[Any]:
    if isinstance(container, dict):
        return [*container, *container.values()]
    return [*(container.flat if isinstance(container, ndarray) else container)]


def has_changed(container: Any, members: list[Any]) -> bool:
    now = container if type(container) is list else members_of(container)
    return len(now) != len(members) or any(map(is_not, now, members))


def _is_vast(value: Any) -> bool:
    if type(value) is range:
        return bool(value[MAX_MESSAGE_BYTES:])
    return type(value) is Decimal and abs(value.adjusted()) > MAX_INTEGER_BYTES


def _spread(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to collide, which would take quadratic time to store."""
    if len(keys) > 1000 and len(set(map(hash, keys))) < len(keys) - 1000 - len(keys) // 100:
        raise GarbledError
    return keys


def _dtype(name: str) -> np.dtype[Any]:
    if not _OTHER_DTYPE.fullmatch(name):
        raise GarbledError
    return np.dtype(name)


@lru_cache(maxsize=64)
def _record_type(signature: str) -> Any:
    name, _, fields = signature.partition(" ")
    return namedtuple(name, fields, rename=True)


def overwrite(target: Any, content: Any) -> None:
    """Give a mutable argument the content that the other side left in its copy."""
    if isinstance(target, ndarray):
        if type(content) is not ndarray or content.size != target.size:
            raise UnsendableError("is an array argument with its size changed in place")
        if content.shape != target.shape:
            target.resize(content.shape, refcheck=False)  # the size is the same, so nothing moves
        target[...] = content
    else:
        if type(content) is Handle:  # reading it would call into the other process
            raise GarbledError
        target.clear()
        (target.update if isinstance(target, dict | set) else target.extend)(content)
