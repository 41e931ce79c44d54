"""Where an array lies in its block of memory, so that a view arrives as a view.

A view of a block that the receiver lacks gets a mirror: a block of zeros with only the view's entries filled in.
So the strides and overlaps are right, and nothing crosses that the view does not show.
"""

from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from grader.remote.channel import MAX_MESSAGE_BYTES
from grader.values.table import Array, adapter_for, same_bytes


def address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def bounds(array: Array) -> tuple[int, int]:
    low = high = address(array)
    for length, stride in zip(array.shape, array.strides, strict=True):
        if stride < 0:
            low += (length - 1) * stride
        else:
            high += (length - 1) * stride
    return low, high + array.itemsize


def in_new_block(memory: Array, block: Array) -> tuple[int, ...]:
    """Its mirror's size, its offset there and its strides. Nothing if a plain copy is as good, or all that fits."""
    if memory.flags.c_contiguous and memory.nbytes == block.nbytes:
        return ()
    for extent in (block, memory):
        low, high = bounds(extent)
        if high - low <= MAX_MESSAGE_BYTES:
            return high - low, address(memory) - low, *memory.strides
    return ()


class Mirrors:
    def __init__(self) -> None:
        self._blocks: WeakValueDictionary[int, Array] = WeakValueDictionary()

    def view_of_new(self, content: Array, size: int, offset: int, *strides: int) -> Array:
        if size > MAX_MESSAGE_BYTES:
            raise ValueError("too large")
        block = np.zeros(size, np.uint8)
        self._blocks[address(block)] = block
        view: Array = np.ndarray(content.shape, content.dtype, block, offset, strides)
        view[...] = content
        return view

    def view_beside(self, content: Array, known: Any, distance: int, *strides: int) -> Array:
        """A view of the block that `known` is in. Outside a mirror it may show only what `known` does, or is a copy."""
        adapter = adapter_for(known)
        memory = adapter.memory(known)
        mirror = self.holding(memory)
        block = adapter.block(known) if mirror is None else mirror
        try:
            offset = address(memory) + distance - address(block)
            view: Array = np.ndarray(content.shape, content.dtype, block.ravel("K"), offset, strides)
        except ValueError:
            return content.copy()
        if mirror is not None:
            view[...] = content
        elif block.dtype.hasobject or not _is_inside(view, memory) or not same_bytes(view, content):
            return content.copy()
        return view

    def holding(self, memory: Array) -> Array | None:
        start = address(memory)
        owner = memory.base
        if type(owner) is np.ndarray and owner.base is None:
            return self._blocks.get(address(owner))
        return next((block for at, block in self._blocks.items() if at <= start < at + len(block)), None)


def _is_inside(view: Array, whole: Array) -> bool:
    (low, high), (start, end) = bounds(whole), bounds(view)
    if start < low or end > high or whole.flags.forc:
        return low <= start and end <= high
    covered = np.zeros(high - low, bool)

    def bytes_of(array: Array) -> Array:
        return np.ndarray((*array.shape, array.itemsize), bool, covered, address(array) - low, (*array.strides, 1))

    bytes_of(whole)[...] = True
    return bool(bytes_of(view).all())
