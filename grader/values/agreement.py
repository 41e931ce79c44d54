"""Whether two results are the same answer, as far as feedback is concerned. Only checks decide points."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.values.compare import Comparison
from grader.values.handles import Handle
from grader.values.table import adapter_for, handles_in, is_data

_DOUBLE = Comparison(rtol=1e-7, atol=1e-8)
_SINGLE = Comparison(rtol=1e-4, atol=1e-4)


def pairs(first: Any, second: Any) -> Iterator[tuple[Any, Any]]:
    """Corresponding parts of two values, as far down as their containers agree."""
    if isinstance(first, list | tuple) and isinstance(second, list | tuple) and len(first) == len(second):
        for members in zip(first, second, strict=True):
            yield from pairs(*members)
    elif isinstance(first, dict) and isinstance(second, dict) and _same_keys(first, second):
        for key in first:
            yield from pairs(first[key], second[key])
    else:
        yield first, second


def _same_keys(first: dict[Any, Any], second: dict[Any, Any]) -> bool:
    return not handles_in([*first]) and first.keys() == second.keys()


def same_value(got: Any, want: Any) -> bool:
    for mine, theirs in pairs(got, want):
        if type(mine) is Handle or not is_data(theirs) or handles_in(mine):
            continue  # objects are judged by what later calls on them give
        if isinstance(theirs, list | tuple | dict) and not isinstance(mine, np.ndarray):
            return False
        arrays = [adapter.memory(value) for value in (mine, theirs) if (adapter := adapter_for(value)).has_memory]
        widths = {array.itemsize for array in arrays if array.dtype.kind == "f"}
        if len(widths) > 1 or (_SINGLE if widths == {4} else _DOUBLE).difference(mine, theirs):
            return False
    return True
