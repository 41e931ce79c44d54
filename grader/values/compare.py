"""`expect`: compare in teaching order (kind, shape, then values), and say where and by how much."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from grader.values.describe import brief, kind_of
from grader.values.handles import Handle
from grader.values.table import Array, adapter_for

NUMBERS = (int, float, complex, np.number, np.bool_)


class MismatchError(AssertionError):
    def __init__(self, what: str, problem: str, got: Any = None) -> None:
        super().__init__(f"{what or 'The result'} {problem}")
        self.what, self.problem, self.got = what, problem, got


def expect(got: Any, want: Any, what: str = "", *, rtol: float = 1e-7, atol: float = 1e-7, dtype: bool = False) -> None:
    """Fail the check unless `got` matches `want`. Nothing is broadcast, and integers must be exact.

    `what` names the value in the message. With `dtype`, arrays, tensors and columns must have the same dtype too.
    """
    if problem := Comparison(rtol, atol, dtype).difference(got, want):
        raise MismatchError(what, problem, got)


def as_numbers(value: Any) -> Array | None:
    """`value` as an array of numbers, if it is one or a list, tuple or scalar that counts as one."""
    if isinstance(value, np.ndarray) and value.dtype.kind != "O":
        return value if value.dtype.kind in "biufc" else None
    if not _holds_only_numbers(value):
        return None
    try:
        array = np.array(value.tolist() if isinstance(value, np.ndarray) else value)
        return array if array.dtype.kind != "O" else array.astype(float)
    except (ValueError, TypeError, OverflowError):  # ragged, or past a float's range
        return None


def _holds_only_numbers(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biufc" or (value.dtype.kind == "O" and all(map(_holds_only_numbers, value.flat)))
    if isinstance(value, list | tuple):
        return all(map(_holds_only_numbers, value))
    return isinstance(value, (*NUMBERS, Fraction, Decimal))


@dataclass(frozen=True, slots=True)
class Comparison:
    """The tolerances, and the ways of comparing that adapters share."""

    rtol: float
    atol: float
    dtype: bool = False

    def difference(self, got: Any, want: Any) -> str | None:
        """None if they match. Otherwise the rest of a sentence that starts with the value's name."""
        return adapter_for(want).difference(got, want, self)

    def by_equality(self, got: Any, want: Any) -> str | None:
        adapter = adapter_for(got)
        cannot_say = type(got) is Handle or adapter.has_memory or adapter.library  # its == gives no plain answer
        if cannot_say and type(want) is not Handle and adapter is not adapter_for(want):
            return wrong_kind(got, want)
        if (got == want) is True or (isinstance(got, np.generic) and got == want):
            return None
        if type(got) is not type(want):
            return wrong_kind(got, want)
        return f"is {brief(got)}; expected {brief(want)}.{where(got, want)}"

    def by_parts(self, got: Any, want: Any) -> str | None:
        if not isinstance(got, list | tuple) and not (isinstance(got, np.ndarray) and got.ndim):
            return wrong_kind(got, want)
        if len(got) != len(want):
            return f"has {len(got)} parts; expected {len(want)}."
        for index, (mine, theirs) in enumerate(zip(got, want, strict=True)):
            if problem := self.difference(mine, theirs):
                names = getattr(want, "_fields", None) or getattr(got, "_fields", None)
                return f"is wrong in part {f'`{names[index]}`' if names else [index]}, which {problem}"
        return None

    def by_numbers(self, got: Any, want: Array) -> str | None:
        mine = as_numbers(got)
        if mine is None and isinstance(got, list | tuple) and want.ndim:
            return f"is {brief(got)}, which is not a regular array of numbers; expected {brief(want)}."
        if mine is None or (not want.ndim and (mine.ndim or (mine.dtype.kind == "b" and want.dtype.kind != "b"))):
            return wrong_kind(got, want if want.ndim else want[()])
        if mine.shape != want.shape and (mine.shape != (0,) or want.shape[:1] != (0,) or isinstance(got, np.ndarray)):
            if isinstance(got, list | tuple) and mine.ndim == want.ndim == 1:
                return f"is {kind_of(got)}, {brief(got)}; expected {len(want)} entries, {brief(want.tolist())}."
            return f"has shape {mine.shape}; expected {want.shape}." if mine.ndim else wrong_kind(got, want)
        if self.dtype and mine.dtype != want.dtype:
            return f"has dtype {mine.dtype}; expected {want.dtype}."
        if not want.size:
            return None
        right = self.close(mine, want)
        return None if right.all() else _wrong_values(mine, want, right)

    def close(self, got: Array, want: Array) -> Any:
        if want.dtype.kind == "b" or (want.dtype.kind in "iu" and got.dtype.kind in "biu"):
            return got == want
        # A float may stand for an integer, but not for the integer next to it.
        rtol = min(self.rtol, 1e-12) if want.dtype.kind in "iu" else self.rtol
        want = want.astype(np.result_type(want, float), copy=False)
        with np.errstate(all="ignore"):
            right = abs(got - want) <= self.atol + rtol * abs(want)
            if not np.isfinite(want).all():
                return np.where(np.isfinite(want), right, (got == want) | (np.isnan(got) & np.isnan(want)))
        return right


def where(got: Any, want: Any) -> str:
    return adapter_for(want).first_difference(got, want) if "…" in brief(got) + brief(want) else ""


def wrong_kind(got: Any, want: Any) -> str:
    return f"is {kind_of(got)}; expected {kind_of(want)}."


def _wrong_values(got: Array, want: Array, right: Any) -> str:
    if want.dtype.kind == "b" and not want.ndim:
        return f"is {brief(got)}; expected {brief(want)}."
    with np.errstate(all="ignore"):
        errors = np.where(right, -1.0, abs(got.astype(complex) - want))
    worst = np.unravel_index(np.argmax(errors), want.shape)  # a nan counts as the largest
    mine, theirs = got[worst], want[worst]
    digits = next((digits for digits in (6, 10) if brief(mine, digits) != brief(theirs, digits)), 17)
    gap = f" (off by {errors[worst]:.2g})" if np.isfinite(errors[worst]) else ""
    values = f"is {brief(mine, digits)}; expected {brief(theirs, digits)}{gap}."
    if not want.ndim:
        return values
    place = ", ".join(map(str, worst))
    return f"is wrong in {want.size - right.sum()} of {want.size} entries. The worst, [{place}], {values}"
