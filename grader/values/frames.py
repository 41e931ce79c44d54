"""pandas: DataFrames, Series and indexes, with their dtypes, and the scalars in them."""

import re
from collections.abc import Callable, Sequence
from datetime import timezone
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from grader.values.compare import Comparison, wrong_kind
from grader.values.describe import MOST_SHOWN, brief
from grader.values.scalars import Small
from grader.values.table import Adapter, add, register, snapshot

_PLAIN_DTYPE = re.compile(r"U?Int\d\d?|Float\d\d|boolean|period\[[\w-]+\]|\w+(\[\w+\])?\[pyarrow\]")
_LONGEST_INDEX = 1 << 27


class PandasAdapter(Adapter):
    library = "pandas"


def _values(column: Any) -> Any:
    """Of a Series or an Index, without a copy."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _columns(table: Any) -> list[Any]:
    """The public ways make a Series of each, which costs more than the rest of sending a small table."""
    return [np.asarray(one) if isinstance(one.dtype, np.dtype) else one for one in table._iter_column_arrays()]


def _kept(part: Any) -> Any:
    """A copy that no change to the table reaches, be it to an index's name or to a list in a cell."""
    if isinstance(part, pd.Index):
        return part.copy(deep=True)
    if type(part) is not np.ndarray:
        return part.copy() if isinstance(part, ExtensionArray) else snapshot(part)
    copy = np.fromiter(map(snapshot, part), object, len(part)) if part.dtype.hasobject else part.copy()
    copy.flags.writeable = part.flags.writeable
    return copy


def _require_array(values: Any) -> Any:
    if not isinstance(values, np.ndarray | ExtensionArray) or values.ndim != 1:
        raise TypeError("not a column")
    return values


@register
class ColumnType(PandasAdapter):
    name, kinds = "pandas.dtype", (ExtensionDtype,)

    def accepts(self, value: Any) -> bool:
        return bool(self.parts(value))

    def parts(self, value: Any) -> Sequence[Any]:
        match value:
            case pd.CategoricalDtype():
                return "category", value.categories, value.ordered
            case pd.StringDtype():
                return "string", value.storage, value.na_value is pd.NA
            case pd.DatetimeTZDtype():
                return "zoned", value.unit, _zone(value.tz)
            case pd.IntervalDtype():
                return "interval", value.subtype, value.closed
            case pd.SparseDtype():
                return "sparse", value.subtype, value.fill_value
        return (value.name,) if _PLAIN_DTYPE.fullmatch(value.name) else ()

    def build(self, *parts: Any) -> Any:
        match parts:
            case "category", categories, ordered:
                return pd.CategoricalDtype(categories, ordered)
            case "string", storage, uses_na:
                return pd.StringDtype(storage) if uses_na else pd.StringDtype(storage, np.nan)
            case "zoned", unit, zone:
                return pd.DatetimeTZDtype(unit, _require_zone(zone))
            case "interval", subtype, closed if type(subtype) is not str:
                return pd.IntervalDtype(subtype, closed)
            case "sparse", subtype, fill if type(subtype) is not str:
                return pd.SparseDtype(subtype, fill)
            case [str(name)] if _PLAIN_DTYPE.fullmatch(name):
                return pd.api.types.pandas_dtype(name)
        raise ValueError("not a dtype")

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return str(value)


def _zone(zone: Any) -> Any:
    """pytz's zones cross by name."""
    return getattr(zone, "zone", None) or (timezone.utc if str(zone) == "tzutc()" else zone)


def _require_zone(zone: Any) -> Any:
    if type(zone) is str and zone.startswith("dateutil"):  # which may name any file
        raise ValueError("not a zone")
    return zone


@register
class Column(PandasAdapter):
    name, kinds = "pandas.array", (ExtensionArray,)

    def accepts(self, value: Any) -> bool:
        return ColumnType().accepts(value.dtype)

    def parts(self, value: Any) -> Sequence[Any]:
        if isinstance(value, pd.Categorical):
            return value.dtype, np.array(value.codes)
        if isinstance(value.dtype, pd.DatetimeTZDtype):
            return value.dtype, np.array(value.tz_convert(None))
        return value.dtype, np.array(value.astype(object), object)

    def build(self, *parts: Any) -> Any:
        dtype, entries = parts[0], _require_array(parts[1])
        if isinstance(dtype, pd.CategoricalDtype):
            return pd.Categorical.from_codes(entries, dtype=dtype)
        if isinstance(dtype, pd.DatetimeTZDtype):
            return pd.array(entries).tz_localize("UTC").tz_convert(dtype.tz)
        if not isinstance(dtype, ExtensionDtype):
            raise TypeError("not a dtype")
        return pd.array(entries, dtype=dtype)

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        return value.copy()

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, ExtensionArray | np.ndarray | list):
            return wrong_kind(got, want)
        return comparison.difference(pd.Series(got), pd.Series(want))


@register
class Index(PandasAdapter):
    name, kinds = "pandas.Index", (pd.Index,)

    def accepts(self, value: Any) -> bool:
        return not isinstance(value.dtype, ExtensionDtype) or ColumnType().accepts(value.dtype)

    def parts(self, value: Any) -> Sequence[Any]:
        if isinstance(value, pd.RangeIndex):
            return "range", value.name, range(value.start, value.stop, value.step)
        if isinstance(value, pd.MultiIndex):
            return "levels", tuple(value.names), tuple(value.levels), tuple(map(np.array, value.codes))
        has_step = isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex)
        return "values", value.name, _values(value), value.freqstr if has_step else None

    def build(self, *parts: Any) -> Any:
        match parts:
            case "range", name, range() as numbers if len(numbers) <= _LONGEST_INDEX:
                return pd.RangeIndex.from_range(numbers, name=name)
            case "levels", names, levels, codes:
                return pd.MultiIndex(levels, codes, names=names)
            case "values", name, values, step:
                index = pd.Index(_require_array(values), values.dtype, name=name, tupleize_cols=False)
                return index if step is None else _with_step(index, step)
        raise ValueError("not an index")

    def size(self, value: Any) -> int:
        return 50 + len(value) // 8

    def kind_of(self, value: Any) -> str:
        return f"an index of {len(value)}"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return brief([*value[: MOST_SHOWN + 1]], digits, depth)

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, pd.Index | list):
            return wrong_kind(got, want)
        return _labels_differ("labels", pd.Index(got), want)


def _with_step(index: Any, step: str) -> Any:
    try:
        return type(index)(index, freq=step)
    except ValueError:  # a custom calendar has no name
        return index


class Table(PandasAdapter):
    is_mutable = True

    def accepts(self, value: Any) -> bool:
        dtypes = [column.dtype for column in (_columns(value) if value.ndim == 2 else [value])]
        return all(isinstance(dtype, np.dtype) or ColumnType().accepts(dtype) for dtype in dtypes)

    def size(self, value: Any) -> int:
        return 2000 + int(value.size)

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        return value.copy()

    def state(self, value: Any) -> Any:
        return tuple(map(_kept, self.parts(value)))

    def overwrite(self, target: Any, content: Any) -> None:
        self.kinds[0].__init__(target, content.copy())  # type: ignore[misc]
        target.attrs = content.attrs


@register
class Series(Table):
    name, kinds = "pandas.Series", (pd.Series,)

    def parts(self, value: Any) -> Sequence[Any]:
        return value.attrs or None, value.name, value.index, _values(value)

    def build(self, *parts: Any) -> Any:
        attrs, name, index, values = parts
        series = pd.Series(_require_array(values), index, values.dtype, name, copy=False)
        series.attrs = attrs or {}
        return series

    def kind_of(self, value: Any) -> str:
        return f"a Series of {len(value)}"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return f"<Series of {len(value)}>"

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, pd.Series):
            return wrong_kind(got, want)
        return _rows_differ(got, want) or _entries_differ(got, want, comparison)


@register
class DataFrame(Table):
    name, kinds = "pandas.DataFrame", (pd.DataFrame,)

    def parts(self, value: Any) -> Sequence[Any]:
        return value.attrs or None, value.columns, value.index, *_columns(value)

    def build(self, *parts: Any) -> Any:
        attrs, columns, index, *arrays = parts
        # A Series keeps pandas from reading an object column as text or dates.
        kept = [pd.Series(one, dtype=object) if _require_array(one).dtype == object else one for one in arrays]
        table = pd.DataFrame(dict(enumerate(kept)), index=None if kept else pd.RangeIndex(len(index)))
        table.index, table.columns, table.attrs = index, columns, attrs or {}
        return table

    def kind_of(self, value: Any) -> str:
        return f"a table of {len(value)} rows and {value.shape[1]} columns"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return f"<table of {len(value)} rows, columns {brief(value.columns)}>"

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, pd.DataFrame):
            return wrong_kind(got, want)
        if problem := _labels_differ("columns", got.columns, want.columns) or _rows_differ(got, want):
            return problem
        for (name, mine), (_, theirs) in zip(got.items(), want.items(), strict=True):
            if problem := _entries_differ(mine, theirs, comparison):
                return f"is wrong in the column {brief(name)}, which {problem}"
        return None


def _labels_differ(noun: str, got: Any, want: Any) -> str | None:
    if got.equals(want):
        return None
    lacking, extra = want[~want.isin(got)], got[~got.isin(want)]
    if len(got) == len(want) and not len(lacking) and not len(extra):
        return f"has the right {noun} in the wrong order: {brief(got)}; expected {brief(want)}."
    details = [
        f" It {verb} {brief(part)}." for verb, part in (("lacks", lacking), ("should not have", extra)) if len(part)
    ]
    return f"has the {noun} {brief(got)}; expected {brief(want)}.{''.join(details)}"


def _rows_differ(got: Any, want: Any) -> str | None:
    if len(got) != len(want):
        return f"has {len(got)} rows; expected {len(want)}."
    return _labels_differ("row labels", got.index, want.index)


def _entries_differ(got: Any, want: Any, comparison: Comparison) -> str | None:
    if comparison.dtype and got.dtype != want.dtype:
        return f"has dtype {got.dtype}; expected {want.dtype}."
    absent, right = got.isna().to_numpy(), want.isna().to_numpy().copy()
    both = ~absent & ~right
    right &= absent
    mine, theirs = got[both].to_numpy(), want[both].to_numpy()
    if mine.dtype.kind in "biufc" and theirs.dtype.kind in "biufc":
        right[both] = comparison.close(mine, theirs)
    else:
        right[both] = [not comparison.difference(*pair) for pair in zip(got[both], want[both], strict=True)]
    if right.all():
        return None
    at = int(right.argmin())
    first = f"The first, at {brief(want.index[at])}, is {brief(got.iloc[at], 10)}; expected {brief(want.iloc[at], 10)}."
    return f"differs in {(~right).sum()} of {len(want)} rows. {first}"


def _timestamp(instant: Any, zone: Any) -> Any:
    moment = pd.Timestamp(np.datetime64(instant))
    return moment if zone is None else moment.tz_localize("UTC").tz_convert(_require_zone(zone))


for _name, _adapter in {
    "NA": Small(type(pd.NA), lambda _: (), lambda: pd.NA),
    "NaT": Small(type(pd.NaT), lambda _: (), lambda: pd.NaT),
    "Timestamp": Small(pd.Timestamp, lambda moment: (moment.asm8, _zone(moment.tz)), _timestamp),
    "Timedelta": Small(pd.Timedelta, lambda span: (span.asm8,), pd.Timedelta),
    "Period": Small(pd.Period, lambda one: (one.ordinal, one.freqstr), lambda n, step: pd.Period(ordinal=n, freq=step)),
    "Interval": Small(pd.Interval, lambda span: (span.left, span.right, span.closed), pd.Interval),
}.items():
    _adapter.name, _adapter.library = f"pandas.{_name}", "pandas"
    add(_adapter)
