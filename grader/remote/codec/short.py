"""The same tokens as `Writer` gives, at a fraction of its cost, for values that are numbers and at most one vector.

Most callbacks and most answers are no more than that, and a check's function may be called thousands of times.
"""

from collections.abc import Sequence
from sys import getrefcount
from typing import Any

import msgspec
from msgspec.msgpack import Ext
from numpy import ndarray

from grader.remote.codec.tokens import SCALAR_TAGS, VECTOR_TAGS
from grader.values.table import Array

_KINDS = {int, float, bool, type(None), ndarray, *SCALAR_TAGS}


def numpy_token(value: Any) -> Ext | None:
    """For a NumPy scalar, or a small vector."""
    if type(value) is not ndarray:
        return Ext(SCALAR_TAGS[type(value)], value.tobytes())
    if value.ndim == 1 and len(value) < 1000 and value.flags.carray and value.dtype in VECTOR_TAGS:
        return Ext(VECTOR_TAGS[value.dtype], value.tobytes())
    return None


def is_only_view(view: Array) -> bool:
    """Whether nothing else shows its base's memory, so that a copy of it will do."""
    return type(view.base) is ndarray and getrefcount(view.base) == 2 and view.base.base is None


def _token_or_refusal(value: Any) -> Ext:
    if token := numpy_token(value):
        return token
    raise OverflowError  # as msgspec does for a large integer


_encode = msgspec.msgpack.Encoder(enc_hook=_token_or_refusal).encode


def short_message(header: list[Any], values: Sequence[Any]) -> tuple[bytes, list[Array]] | None:
    """The message, and the vector in it. That goes as a copy, so the receiver must hold nothing of its memory."""
    kinds = [*map(type, values)]
    if not _KINDS.issuperset(kinds) or (count := kinds.count(ndarray)) > 1:
        return None
    try:
        return _encode([*header, *values]), [values[kinds.index(ndarray)]] if count else []
    except OverflowError:
        return None
