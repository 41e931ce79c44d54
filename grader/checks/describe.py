"""Values and calls in a few words, without running any of a student's code."""

from itertools import islice
from typing import Any

import numpy as np

from grader.model.text import shorten
from grader.remote.calls import Call
from grader.remote.handles import Handle

_SHOWN = 6


def kind_of(value: Any) -> str:
    if value is None:
        return "None"
    if type(value) is Handle:
        return f"an object of type {value.handle_kind}"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, bool | np.bool_):
        return f"the truth value {bool(value)}"
    if isinstance(value, int | float | complex | np.number | np.ndarray):
        return f"the number {brief(value)}"
    if isinstance(value, str):
        return f"the text {brief(value)}"
    for kind in (tuple, list, dict, set, frozenset):
        if isinstance(value, kind):
            return f"a {kind.__name__} of {len(value)}"
    return f"an object of type {type(value).__name__}"


def brief(value: Any, digits: int = 4, depth: int = 0) -> str:
    if type(value) is Handle:
        return f"<{value.handle_kind}>"
    if isinstance(value, np.ndarray | np.generic):
        if value.ndim > 1 or value.size > _SHOWN or value.dtype.kind == "O":
            return f"<array of shape {value.shape}>"
        value = value.tolist()
    if isinstance(value, float):
        text = f"{value:.{digits}g}"
        return f"{text}.0" if text.lstrip("-").isdigit() else text
    if isinstance(value, int) and value.bit_length() > 200:
        return f"<an integer of {value.bit_length()} bits>"
    if isinstance(value, str | bytes):
        return shorten(repr(value[:100]), 80)
    if isinstance(value, tuple | list | set | frozenset | dict):
        opening, closing = "()" if isinstance(value, tuple) else "[]" if isinstance(value, list) else "{}"
        parts = []
        for member in islice(value, _SHOWN if depth < 2 else 0):
            entry = f": {brief(value[member], digits, depth + 1)}" if isinstance(value, dict) else ""
            parts.append(brief(member, digits, depth + 1) + entry)
        return opening + ", ".join(parts + ["…"] * (len(value) > len(parts))) + closing
    if value is None or isinstance(value, int | complex):
        return repr(value)
    return "<function>" if callable(value) else f"<{type(value).__name__}>"


def call_text(call: Call) -> str:
    if call.operation == "getattr":
        return call.label
    if call.operation != "call" and not call.label.endswith(f"__{call.operation}__") and len(call.args) == 1:
        return f"{call.operation}({call.label}(…))"
    args = [*map(brief, call.args[1:]), *(f"{name}={brief(value)}" for name, value in call.kwargs.items())]
    return shorten(f"{call.label}({', '.join(args)})", 300)
