"""Tokens to values. On the trusted side, every byte of the input may be hostile."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext
from numpy import frombuffer, ndarray

from grader.remote.channel import MAX_MESSAGE_BYTES, GarbledError
from grader.remote.codec.tokens import CONSTANTS, DTYPES, MAX_DEPTH, MAX_TOKENS, SCALAR, ObjectTable, Tag
from grader.values.arrays import dtype_named
from grader.values.handles import Handle
from grader.values.table import BY_NAME, Array, adapter_for, load

_Token = None | bool | int | float | str | Ext
decode = msgspec.msgpack.Decoder(Annotated[list[_Token], msgspec.Meta(max_length=MAX_TOKENS)]).decode


class Reader(msgspec.Struct, gc=False):
    """Takes one message apart. Callers turn any exception from it into GarbledError."""

    objects: ObjectTable
    token: Callable[[], Any]  # gives the next one of `decode(message)`
    arguments: Sequence[Any] = ()
    states: list[Any] | None = None  # in a request: for each of `mutables`, what `changed` compares it with
    mutables: list[Any] = []
    is_detached: bool = False
    repeated: int = 0  # how many values the message's repeats stand for

    def take(self, count: int, depth: int = 0) -> list[Any]:
        values = []
        next_token = self.token
        for _ in range(count):
            token = next_token()
            if type(token) is not Ext:
                values.append(token)
            elif (tag := token.code) == Tag.YOURS:
                values.append(self.objects.own(next_token()))
            elif 0 <= tag < SCALAR:
                content: Any = token.data
                array = frombuffer(content, DTYPES[tag]).copy()
                self.mutables.append(array)
                if self.states is not None:
                    self.states.append((array.shape, content))
                values.append(array)
            else:
                values.append(self._take_tagged(token, depth + 1, is_whole=not self.is_detached))
        return values

    def take_content(self) -> Any:
        return self._take_tagged(self.token(), 1, is_whole=False)

    def changed(self) -> list[int]:
        """Which of `mutables` are no longer as they arrived. Ask once."""
        states, self.states = self.states or [], None
        return [
            index for index, value in enumerate(self.mutables) if adapter_for(value).has_changed(value, states[index])
        ]

    def _take_tagged(self, token: Any, depth: int, *, is_whole: bool) -> Any:
        if depth > MAX_DEPTH + 2:
            raise GarbledError
        match token.code:
            case Tag.DATA:
                return self._take_data(depth, is_whole=is_whole)
            case Tag.REFERENCE:
                return self.objects.resolve(*self.take(self.token(), depth))
            case Tag.BYTES:
                return token.data
            case Tag.ARGUMENT:
                return self.arguments[self.token()]
            case Tag.REPEAT:
                return self._repeat(self.mutables[self.token()], depth)
            case Tag.SHARED:
                shared = self.objects.shared[self.token()]
                return self._repeat(shared, depth) if self.objects.rejects_huge_values else shared
            case Tag.CONSTANT:
                return CONSTANTS[self.token()]
            case tag if tag >= SCALAR:
                [scalar] = frombuffer(token.data, DTYPES[tag - SCALAR])
                return scalar
        raise GarbledError

    def _take_data(self, depth: int, *, is_whole: bool) -> Any:
        if (name := self.token()) not in BY_NAME and (library := name.partition(".")[0]) in self.objects.libraries:
            load([library])
        adapter = BY_NAME[name]
        if adapter.library and adapter.library not in self.objects.libraries:
            raise GarbledError
        memory = [self._take_memory(depth)] if adapter.has_memory else []
        was_detached = self.is_detached
        self.is_detached = was_detached or not adapter.is_container
        parts = self.take(self.token(), depth)
        self.is_detached = was_detached
        if not adapter.is_container and Handle in map(type, parts):  # using one would call into the other process
            raise GarbledError
        value = adapter.build(*memory, *parts)
        if self.objects.rejects_huge_values and adapter.is_huge(value):
            raise GarbledError
        if count := self.token():
            value = adapter.linked(value, *self.take(count, depth))
        if is_whole and adapter.is_mutable:
            self.mutables.append(value)
            if self.states is not None:
                self.states.append(adapter.state(value))
        return value

    def _take_memory(self, depth: int) -> Array:
        dtype, shape = dtype_named(self.token()), [self.token() for _ in range(self.token())]
        # An empty array with a vast shape costs nothing to send, and everything to loop over.
        if len(shape) > 32 or prod(max(1, int(length)) for length in shape) > MAX_MESSAGE_BYTES:
            raise GarbledError
        if dtype.hasobject:
            entries = self.take(self.token(), depth)
            return np.fromiter(entries, object, len(entries)).reshape(shape).copy()
        content: ndarray[Any, Any] = frombuffer(self.token().data, dtype).reshape(shape)
        if not (place := self.take(self.token(), depth)):
            return content.copy()
        if not all(type(number) is int for number in place[1:]):
            raise GarbledError
        mirrors = self.objects.mirrors
        return (mirrors.view_of_new if type(place[0]) is int else mirrors.view_beside)(content, *place)

    def _repeat(self, value: Any, depth: int) -> Any:
        """The limits hold for the value written out in full, which is how it will be copied and compared."""
        adapter = adapter_for(value)
        self.repeated += 1 if adapter.is_container else adapter.size(value)
        if self.repeated > MAX_TOKENS or depth > MAX_DEPTH + 2:
            raise GarbledError
        for member in adapter.members(value):
            self._repeat(member, depth + 1)
        return value
