"""Numbers, text, and the standard library's other small values."""

import inspect
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from difflib import unified_diff
from fractions import Fraction
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np

from grader.model.text import shorten
from grader.values.compare import Comparison, as_numbers
from grader.values.describe import brief
from grader.values.table import Adapter, Kinds, UnsendableError, add, register

MAX_INTEGER_BYTES = 1 << 16
_LONGEST_RANGE = 1 << 27
_MOST_DIFF_LINES = 12


class Small(Adapter):
    def __init__(self, kind: type, parts: Callable[[Any], tuple[Any, ...]], build: Callable[..., Any]) -> None:
        self.kinds, self._parts, self._build = (kind,), parts, build

    def parts(self, value: Any) -> Sequence[Any]:
        return self._parts(value)

    def build(self, *parts: Any) -> Any:
        if any(type(part) is str and len(part) > 10_000 for part in parts):
            raise ValueError("too long to parse")
        return self._build(*parts)

    def is_huge(self, value: Any) -> bool:
        if type(value) is range:
            return bool(value[_LONGEST_RANGE:])
        return type(value) is Decimal and abs(value.adjusted()) > MAX_INTEGER_BYTES

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return shorten(repr(value), 80) if type(value) is not Fraction or abs(value) < 1e50 else "<Fraction>"


class Number(Adapter):
    def kind_of(self, value: Any) -> str:
        return f"the number {brief(value)}"

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        integers = all(isinstance(value, int | np.integer) and type(value) is not bool for value in (got, want))
        if integers:
            return None if int(got) == int(want) else f"is {brief(got)}; expected {brief(want)}."
        wanted = as_numbers(want)
        return comparison.by_equality(got, want) if wanted is None else comparison.by_numbers(got, wanted)


@register
class Integer(Number):
    kinds: Kinds = (int,)

    def parts(self, value: int) -> Sequence[Any]:
        if (bits := int.bit_length(value)) >= 8 * MAX_INTEGER_BYTES:
            raise UnsendableError(f"holds an integer of more than {8 * MAX_INTEGER_BYTES:,} bits")
        return [int.to_bytes(value, bits // 8 + 1, "little", signed=True)]

    def build(self, *parts: Any) -> int:
        if type(parts[0]) is not bytes or len(parts[0]) > MAX_INTEGER_BYTES:
            raise ValueError("too long")
        return int.from_bytes(parts[0], "little", signed=True)

    def brief(self, value: int, digits: int, depth: int) -> str:
        return f"<an integer of {value.bit_length()} bits>" if value.bit_length() > 200 else repr(value)


@register
class Truth(Integer):
    kinds = (bool,)

    def kind_of(self, value: Any) -> str:
        return f"the truth value {value}"


@register
class Float(Number):
    kinds = (float,)

    def parts(self, value: float) -> Sequence[Any]:
        return [float.__float__(value)]

    def build(self, *parts: Any) -> float:
        return float(*parts)

    def brief(self, value: float, digits: int, depth: int) -> str:
        text = f"{value:.{digits}g}"
        return f"{text}.0" if text.lstrip("-").isdigit() else text


@register
class Complex(Number):
    kinds = (complex,)

    def parts(self, value: complex) -> Sequence[Any]:
        return value.real, value.imag

    def build(self, *parts: Any) -> complex:
        return complex(*parts)

    def brief(self, value: complex, digits: int, depth: int) -> str:
        return repr(value)


@register
class Nothing(Adapter):
    kinds = (type(None),)

    def kind_of(self, value: None) -> str:
        return "None"

    def brief(self, value: None, digits: int, depth: int) -> str:
        return "None"


class Characters(Adapter):
    def build(self, *parts: Any) -> Any:
        if type(parts[0]) not in (str, bytes):
            raise TypeError("not text")
        return parts[0]

    def size(self, value: Any) -> int:
        return 1 + len(value) // 64

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return shorten(repr(value[:100]), 80)

    def first_difference(self, got: Any, want: Any) -> str:
        same = next((at for at, pair in enumerate(zip(got, want, strict=False)) if pair[0] != pair[1]), None)
        same = min(len(got), len(want)) if same is None else same
        return f" From [{same}] on it is {brief(got[same:])}; expected {brief(want[same:])}."


@register
class Text(Characters):
    kinds = (str,)

    def parts(self, value: str) -> Sequence[Any]:
        return [str.__str__(value)]

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if isinstance(got, str) and got != want and ("\n" in want or "\n" in got):
            return (
                f"is not the expected text. Lines with - are expected, and those with + are yours:\n{_diff(got, want)}"
            )
        return comparison.by_equality(got, want)

    def kind_of(self, value: str) -> str:
        return f"the text {brief(value)}"


def _diff(got: str, want: str) -> str:
    """From just before the first difference. Spaces at a line's end, and a missing line break, are made visible."""
    mine, theirs = got.splitlines(keepends=True), want.splitlines(keepends=True)
    same = next((at for at, (one, other) in enumerate(zip(mine, theirs, strict=False)) if one != other), None)
    start = max((min(len(mine), len(theirs)) if same is None else same) - 1, 0)
    lines = [*unified_diff(theirs[start : start + 200], mine[start : start + 200], n=1)][3:]
    shown = [f"(from line {start + 1})"] * bool(start)
    for line in lines[:_MOST_DIFF_LINES]:
        text = line[1:].removesuffix("\n")
        ending = "·" * (len(text) - len(text.rstrip(" "))) + "  (no line break)" * (not line.endswith("\n"))
        shown.append("…" if line.startswith("@@") else shorten(f"{line[0]} {text.rstrip(' ')}{ending}", 120))
    return "\n".join(shown + ["…"] * (len(lines) > _MOST_DIFF_LINES))


@register
class Bytes(Characters):
    kinds: Kinds = (bytes,)

    def parts(self, value: bytes) -> Sequence[Any]:
        return [bytes(memoryview(value))]


@register
class ByteArray(Bytes):
    kinds = (bytearray,)
    is_mutable = True

    def build(self, *parts: Any) -> bytearray:
        return bytearray(super().build(*parts))

    def overwrite(self, target: bytearray, content: bytearray) -> None:
        target[:] = content


@register
class Signature(Adapter):
    kinds = (inspect.Signature,)
    is_container = True

    def parts(self, value: inspect.Signature) -> Sequence[Any]:
        return value.return_annotation, *value.parameters.values()

    def build(self, *parts: Any) -> inspect.Signature:
        if not all(type(part) is inspect.Parameter for part in parts[1:]):
            raise TypeError("not parameters")
        return inspect.Signature(parts[1:], return_annotation=parts[0])


@register
class Parameter(Adapter):
    kinds = (inspect.Parameter,)
    is_container = True

    def parts(self, value: inspect.Parameter) -> Sequence[Any]:
        return value.name, int(value.kind), value.default, value.annotation

    def build(self, *parts: Any) -> inspect.Parameter:
        name, kind, default, annotation = parts
        return inspect.Parameter(name, kind, default=default, annotation=annotation)


class Moment(Small):
    """A zone other than Python's own two kinds has rules that only its own code knows."""

    def accepts(self, value: Any) -> bool:
        return value.tzinfo is None or isinstance(value.tzinfo, timezone | ZoneInfo)

    def parts(self, value: Any) -> Sequence[Any]:
        return self.kinds[0].isoformat(value.replace(tzinfo=None)), value.tzinfo, value.fold  # type: ignore[attr-defined]


def _moment(kind: Any) -> Moment:
    return Moment(kind, tuple, lambda text, zone, fold: kind.fromisoformat(text).replace(tzinfo=zone, fold=fold))


for _adapter in (
    Small(range, lambda r: (r.start, r.stop, r.step), range),
    Small(Fraction, lambda f: (f.numerator, f.denominator), lambda top, bottom: Fraction(top, int(bottom))),
    Small(Decimal, lambda d: (Decimal.__str__(d),), Decimal),
    Small(UUID, lambda u: (u.hex,), UUID),
    _moment(datetime),
    _moment(time),
    Small(date, lambda d: (date.isoformat(d),), date.fromisoformat),
    Small(timedelta, lambda t: (t.days, t.seconds, t.microseconds), timedelta),
    Small(timezone, lambda z: z.__getinitargs__(), timezone),
    Small(ZoneInfo, lambda z: (z.key,), ZoneInfo),
    *(Small(kind, lambda p: (PurePath.__str__(p),), kind) for kind in (type(Path()), PurePosixPath, PureWindowsPath)),
):
    add(_adapter)
