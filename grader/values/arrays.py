"""NumPy's arrays, scalars and dtypes."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from sys import getrefcount
from typing import Any

import numpy as np

from grader.values.compare import Comparison, as_numbers
from grader.values.describe import MOST_SHOWN, brief, kind_of
from grader.values.scalars import Number
from grader.values.table import Adapter, Array, UnsendableError, identical, register

_DTYPE = re.compile(r"[<>|][biufcSUmM]\d{1,6}(\[\w{1,12}\])?|\|O")


@lru_cache(maxsize=100)
def dtype_named(name: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(name):
        raise ValueError("not a plain dtype")
    return np.dtype(name)


@lru_cache(maxsize=100)
def is_plain(dtype: np.dtype[Any]) -> bool:
    return bool(_DTYPE.fullmatch(dtype.str))


@register
class NumpyArray(Adapter):
    kinds = (np.ndarray,)
    is_mutable = has_memory = True

    def accepts(self, value: Array) -> bool:
        return is_plain(value.dtype)

    def parts(self, value: Array) -> Sequence[Any]:
        return [value.flags.writeable]

    def build(self, *parts: Any) -> Array:
        memory: Array = parts[0]
        memory.flags.writeable &= parts[1] is True
        return memory

    def members(self, value: Array) -> Sequence[Any]:
        return [*value.flat] if value.dtype.kind == "O" else ()

    def size(self, value: Array) -> int:
        return 1 + value.nbytes // 64

    def copy(self, value: Array, copy_member: Callable[[Any], Any]) -> Array:
        return value.copy()

    def state(self, value: Array) -> Any:
        return value.copy() if value.dtype.kind == "O" else (value.shape, value.tobytes())

    def has_changed(self, value: Array, state: Any) -> bool:
        return (value.shape, value.tobytes()) != state if type(state) is tuple else not identical(value.copy(), state)

    def overwrite(self, target: Array, content: Array) -> None:
        if content.size != target.size:
            raise UnsendableError("is an array argument with its size changed in place")
        if content.shape != target.shape:
            target.resize(content.shape, refcheck=False)  # the size is the same, so nothing moves
        target[...] = content

    def memory(self, value: Array) -> Array:
        return np.asarray(value)

    def block(self, value: Array) -> Array:
        owner, base = value, value.base
        while base is not None:
            owner, base = base if isinstance(base, np.ndarray) else owner, getattr(base, "base", None)
        return owner

    def block_users(self, value: Array) -> tuple[int, int]:
        if value.base is None:
            return id(value), 1
        return id(value.base), getrefcount(value.base) - 1

    def kind_of(self, value: Array) -> str:
        return f"an array of shape {value.shape}" if value.ndim else f"the number {brief(value)}"

    def brief(self, value: Array, digits: int, depth: int) -> str:
        if value.ndim > 1 or value.size > MOST_SHOWN or value.dtype.kind == "O":
            return f"<array of shape {value.shape}>"
        return brief(value.tolist(), digits, depth)

    def difference(self, got: Any, want: Array, comparison: Comparison) -> str | None:
        if (wanted := as_numbers(want)) is not None:
            return comparison.by_numbers(got, wanted)
        return comparison.by_parts(got, want) if want.ndim else comparison.difference(got, want.item())


@register
class NumpyScalar(Number):
    kinds = (np.generic, np.str_, np.bytes_)

    def accepts(self, value: np.generic) -> bool:
        return is_plain(value.dtype)

    def parts(self, value: np.generic) -> Sequence[Any]:
        array = np.asarray(value)
        return array.dtype.str, array.tobytes()

    def build(self, *parts: Any) -> Any:
        [scalar] = np.frombuffer(parts[1], dtype_named(parts[0]))
        return scalar

    def kind_of(self, value: np.generic) -> str:
        return super().kind_of(value) if isinstance(value, np.number) else kind_of(value.item())

    def brief(self, value: np.generic, digits: int, depth: int) -> str:
        return str(value) if isinstance(item := value.item(), np.generic) else brief(item, digits, depth)


@register
class NumpyDtype(Adapter):
    kinds = (np.dtype,)

    def accepts(self, value: np.dtype[Any]) -> bool:
        return is_plain(value)

    def parts(self, value: np.dtype[Any]) -> Sequence[Any]:
        return [value.str]

    def build(self, *parts: Any) -> np.dtype[Any]:
        return dtype_named(parts[0])

    def brief(self, value: np.dtype[Any], digits: int, depth: int) -> str:
        return str(value)
