"""A value as the Python that makes it, for an example that a student can paste."""

import math
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

import numpy as np

from grader.values.table import adapter_for

_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd", "torch": "import torch"}
_IMPORTS |= {"datetime": "import datetime", "Decimal": "from decimal import Decimal"}
_IMPORTS |= {"Fraction": "from fractions import Fraction"}
_IMPORTS |= {name: f"from collections import {name}" for name in ("Counter", "OrderedDict", "deque")}
_BY_REPR = ("NoneType", "bool", "int", "str", "bytes", "bytearray", "range", "Decimal", "Fraction")


class NoLiteralError(Exception):
    pass


class Literals:
    """Writes values, and keeps the imports that they need."""

    def __init__(self) -> None:
        self.imports: set[str] = set()

    def of(self, value: Any) -> str:
        kind = type(value)
        if kind.__name__ in _BY_REPR and adapter_for(value).name:
            return self._using(repr(value))
        if kind is float:
            return repr(value) if math.isfinite(value) else f'float("{value}")'
        if kind is complex:
            return f"complex({self.of(value.real)}, {self.of(value.imag)})"
        if kind.__module__ == "datetime" and not getattr(value, "tzinfo", None):
            return self._using(repr(value))
        if kind is dict:
            return "{" + ", ".join(f"{self.of(key)}: {self.of(member)}" for key, member in value.items()) + "}"
        if kind in (Counter, OrderedDict):
            return self._using(f"{kind.__name__}({self.of(dict(value))})")
        if kind in (list, tuple, set, frozenset, deque):
            return self._collection(value)
        if kind is defaultdict or not adapter_for(value).name:
            raise NoLiteralError
        return self._using(self._of_library(value))

    def _collection(self, value: Any) -> str:
        kind, members = type(value), [*map(self.of, value)]
        inner = ", ".join(sorted(members) if kind in (set, frozenset) else members)
        if kind is list:
            return f"[{inner}]"
        if kind is tuple:
            return f"({inner}{',' * (len(members) == 1)})"
        if kind is set and members:
            return f"{{{inner}}}"
        limit = f", {value.maxlen}" if getattr(value, "maxlen", None) is not None else ""
        return self._using(f"{kind.__name__}([{inner}]{limit})")

    def _of_library(self, value: Any) -> str:
        kind, torch, pandas = type(value), sys.modules.get("torch"), sys.modules.get("pandas")
        if isinstance(value, np.generic) and value.dtype.kind in "biufc":
            return f"np.{value.dtype.name.replace('bool', 'bool_')}({self.of(value.item())})"
        if kind is np.ndarray and value.dtype.kind in "biufcU":
            is_usual = value.dtype.name in ("float64", "int64", "bool", "complex128") or value.dtype.kind == "U"
            if not value.size:
                return f"np.zeros({value.shape}, dtype='{value.dtype}')"
            return f"np.array({self.of(_shortest(value))}{'' if is_usual else f', dtype={value.dtype.name!r}'})"
        if torch and kind is torch.Tensor and value.numel() and value.layout is torch.strided:
            options = f", dtype={value.dtype}" * (value.dtype not in (torch.float32, torch.int64, torch.bool))
            options += ", requires_grad=True" * value.requires_grad
            entries = _shortest(value.detach().numpy()) if value.dtype is torch.float32 else value.tolist()
            return f"torch.tensor({self.of(entries)}{options})"
        if pandas and kind is pandas.Timestamp and not value.tzinfo:
            return f"pd.Timestamp({str(value)!r})"
        if pandas and kind in (pandas.Series, pandas.DataFrame):
            return self._table(value, pandas)
        raise NoLiteralError

    def _table(self, table: Any, pandas: Any) -> str:
        if table.index.nlevels > 1 or (table.ndim == 2 and not table.columns.is_unique):
            raise NoLiteralError
        index = f"pd.Index({self.of(table.index.tolist())}, name={self.of(table.index.name)})"
        index = "" if table.index.equals(pandas.RangeIndex(len(table))) and not table.index.name else f", index={index}"
        if table.ndim == 1:
            name = "" if table.name is None else f", name={self.of(table.name)}"
            return f"pd.Series({self._column(table, pandas)}{index}{name})"
        columns = ", ".join(f"{self.of(name)}: {self._column(table[name], pandas)}" for name in table.columns)
        return f"pd.DataFrame({{{columns}}}{index})"

    def _column(self, column: Any, pandas: Any) -> str:
        entries = [None if entry is pandas.NA or entry is pandas.NaT else entry for entry in column.tolist()]
        is_inferred = pandas.Series(entries).dtype == column.dtype
        return self.of(entries) if is_inferred else f"pd.array({self.of(entries)}, dtype={str(column.dtype)!r})"

    def _using(self, text: str) -> str:
        if (name := re.match(r"\w+(?=[.(])", text)) and name[0] in _IMPORTS:
            self.imports.add(_IMPORTS[name[0]])
        return text


def _shortest(array: Any) -> Any:
    """Its entries, in the fewest digits that give the same ones again."""
    return (array.astype(str).astype(float) if array.dtype.name in ("float16", "float32") else array).tolist()
