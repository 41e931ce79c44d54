"""Values to tokens."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np
from msgspec.msgpack import Ext
from numpy import ndarray

from grader.remote.channel import MAX_MESSAGE_BYTES
from grader.remote.codec.memory import address, in_new_block
from grader.remote.codec.short import is_only_view, numpy_token
from grader.remote.codec.tokens import (
    CONSTANT_INDEXES,
    MARK,
    MAX_DEPTH,
    MAX_TOKENS,
    SCALAR_TAGS,
    ObjectTable,
    Tag,
)
from grader.values.handles import HANDLE_TYPES
from grader.values.table import PLAIN, Adapter, Array, UnsendableError, adapter_for

_DATA, _YOURS, _ARGUMENT, _REPEAT, _SHARED = (
    MARK[tag] for tag in (Tag.DATA, Tag.YOURS, Tag.ARGUMENT, Tag.REPEAT, Tag.SHARED)
)
_encode = msgspec.msgpack.Encoder().encode


class Writer(msgspec.Struct, gc=False):
    """Builds one message. `mutables` lists the values put in that can change, in the order that Reader meets them."""

    objects: ObjectTable
    tokens: list[Any]
    arguments: Sequence[Any] = ()  # in a reply: the request's mutables, which cross back as themselves
    mutables: list[Any] = []
    known: dict[int, tuple[Ext, int]] = {}  # by id(): the two tokens for each of `arguments` and `mutables`
    blocks: dict[int, list[Any]] | None = None  # by address, the values that the receiver has in that block of memory
    is_detached: bool = False  # while it writes parts that exist only for this message

    def __post_init__(self) -> None:
        for index, argument in enumerate(self.arguments):
            self.known[id(argument)] = _ARGUMENT, index

    def finish(self) -> bytes:
        try:
            message = _encode(self.tokens)
        except UnicodeEncodeError:
            raise UnsendableError("holds text that is not valid Unicode") from None
        if len(message) > MAX_MESSAGE_BYTES or len(self.tokens) > MAX_TOKENS:
            raise _too_large()
        self.tokens.clear()  # they hold views of arrays, which would count as keeping those
        self.blocks = None
        return message

    def put_all(self, values: Iterable[Any], depth: int = 0) -> None:
        """The values that nearly every call is made of are handled here, without a further call."""
        tokens, known, shared = self.tokens, self.known, self.objects.shared_keys
        for value in values:
            kind = type(value)
            if kind in PLAIN and (kind is not int or -(1 << 63) <= value < 1 << 63):
                tokens.append(value)
            elif kind in HANDLE_TYPES:
                tokens += _YOURS, value.handle_id
            elif kind in SCALAR_TAGS:
                tokens.append(numpy_token(value))
            elif kind is bytes:
                tokens.append(Ext(Tag.BYTES, value))
            elif self.is_detached:
                self.put_content(value, depth)
            elif (key := id(value)) in known:
                tokens += known[key]
            elif key in shared:
                tokens += _SHARED, shared[key]
            elif (
                kind is ndarray
                and not self.blocks
                and (value.base is None or is_only_view(value))  # placing a view is slow
                and (token := numpy_token(value))
            ):
                tokens.append(token)
                known[key] = _REPEAT, len(self.mutables)
                self.mutables.append(value)
            elif (adapter := self._put(value, depth, is_whole=True)) and adapter.is_mutable:
                known[key] = _REPEAT, len(self.mutables)
                self.mutables.append(value)
                if adapter.has_memory and self.blocks is not None:
                    self.blocks.setdefault(address(adapter.block(value)), []).append(value)

    def put_content(self, value: Any, depth: int = 0) -> None:
        """What the value holds now, without its identity."""
        self._put(value, depth, is_whole=False)

    def _put(self, value: Any, depth: int, *, is_whole: bool) -> Adapter | None:
        if depth > MAX_DEPTH:
            raise UnsendableError(f"contains itself, or is nested more than {MAX_DEPTH} deep")
        adapter = adapter_for(value)
        if not adapter.name or type(value) in self.objects.object_types or not adapter.accepts(value):
            if id(value) in CONSTANT_INDEXES:
                self.tokens += MARK[Tag.CONSTANT], CONSTANT_INDEXES[id(value)]
            else:
                self.tokens.append(MARK[Tag.REFERENCE])
                self._put_group(self.objects.refer(value), depth)
            return None
        if adapter.library and adapter.library not in self.objects.libraries:
            raise UnsendableError(f"needs {adapter.library}, which is not among the `packages` in course.yaml")
        self.tokens += _DATA, adapter.name
        if adapter.has_memory:
            self._put_memory(value, adapter, depth, is_placed=is_whole)
        was_detached = self.is_detached
        self.is_detached = was_detached or not adapter.is_container
        self._put_group(adapter.parts(value), depth)
        self.is_detached = was_detached
        self._put_group(adapter.links(value) if is_whole else (), depth)
        return adapter

    def _put_group(self, values: Sequence[Any], depth: int) -> None:
        if len(self.tokens) + len(values) > MAX_TOKENS:
            raise _too_large()
        self.tokens.append(len(values))
        if values:
            self.put_all(values, depth + 1)

    def _put_memory(self, value: Any, adapter: Adapter, depth: int, *, is_placed: bool) -> None:
        memory = adapter.memory(value)
        if memory.nbytes > MAX_MESSAGE_BYTES:
            raise _too_large()
        self.tokens += memory.dtype.str, memory.ndim, *memory.shape
        if memory.dtype.hasobject:
            self._put_group(memory.ravel().tolist(), depth)
            return
        small = memory.nbytes < 10_000
        content = memory.tobytes() if small else np.ascontiguousarray(memory).reshape(-1).view(np.uint8).data
        self.tokens.append(Ext(Tag.BYTES, content))
        self._put_group(self._place(memory, adapter.block(value)) if is_placed and memory.size else (), depth)

    def _place(self, memory: Array, block: Array) -> tuple[Any, ...]:
        """The arguments of `Mirrors.view_beside` or `Mirrors.view_of_new`, or none for a plain copy."""
        if memory is block and self.blocks is None:  # it owns its memory, and no view has been met
            return in_new_block(memory, block)
        if self.blocks is None:
            self.blocks = {}
            for other in (*self.objects.shared.values(), *self.arguments, *self.mutables):
                if (adapter := adapter_for(other)).has_memory:
                    self.blocks.setdefault(address(adapter.block(other)), []).append(other)
        if not (neighbours := self.blocks.get(address(block))):
            return in_new_block(memory, block)
        known = neighbours[0]
        if len(neighbours) > 1 and self.objects.mirrors.holding(memory) is not None:  # the receiver has the real block
            known = next((one for one in neighbours if np.shares_memory(adapter_for(one).memory(one), memory)), known)
        return known, address(memory) - address(adapter_for(known).memory(known)), *memory.strides


def _too_large() -> UnsendableError:
    return UnsendableError(f"is larger than {MAX_MESSAGE_BYTES >> 20} MB or {MAX_TOKENS:,} separate values")
