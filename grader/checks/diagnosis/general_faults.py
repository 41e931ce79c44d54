"""Faults that any function can have, told from its results alone: a missing return, a sign, a shape and the like."""

import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.checks.replay import CallPairs
from grader.remote.calls import Call
from grader.values.agreement import pairs, same_value
from grader.values.compare import as_numbers
from grader.values.describe import kind_of


def general_faults(wrong: CallPairs) -> Iterator[tuple[str, str]]:
    returned = [(call, expected) for call, expected in wrong if call.error is None and expected.error is None]
    if not returned:
        if wrong and wrong[0][1].error is not None:
            yield "missing_exception", f"should raise {type(wrong[0][1].error).__name__} for some of its inputs."
        return
    if all(call.value is None and expected.value is not None for call, expected in returned):
        yield "missing_return", "returns None. Is a `return` missing?"
    # If its results are wrong as well, the change may be one that no check minds.
    if all(same_value(call.value, expected.value) for call, expected in returned):
        for call, expected in returned:
            if call.after and not expected.after:
                yield "changed_argument", f"changes its argument{_changed_name(call, expected)}. Work on a copy."
    parts = [part for call, expected in returned for part in pairs(call.value, expected.value) if not same_value(*part)]
    numbers = []
    for mine, theirs in parts:
        got, want = as_numbers(mine), as_numbers(theirs)
        if want is None or want.dtype.kind == "b":
            return
        if got is None or got.shape != want.shape:
            yield "shape", f"returns {kind_of(mine)} where {kind_of(theirs)} is expected."
            return
        numbers.append((got.ravel(), want.ravel()))
    if numbers:
        yield from _numeric_faults(*(np.concatenate(side).astype(complex) for side in zip(*numbers, strict=True)))


def _numeric_faults(got: np.ndarray[Any, Any], want: np.ndarray[Any, Any]) -> Iterator[tuple[str, str]]:
    if not np.isfinite(want).all() or not want.any() or same_value(got, want):
        return
    if not np.isfinite(got).all():
        yield "not_finite", "returns nan or inf. Look for an overflow, or a division by zero."
    if got.imag.any() and not want.imag.any():
        yield "complex", "returns complex numbers where real ones are expected."
    if same_value(got, -want):
        yield "sign", "returns the right values with the wrong sign."
    factor = (np.vdot(want, got) / np.vdot(want, want)).real
    # One value is always some multiple of another.
    if factor and len(np.unique(want[want != 0])) > 1 and same_value(got / factor, want):
        yield "factor", f"returns {factor:.6g} times the right values. Look for a missing or extra constant."
    if got.any() and any(same_value(got, cut(want.real)) for cut in (np.trunc, np.floor)):
        yield "truncation", "cuts its results down to integers. Look for an integer array, int() or //."


def _changed_name(call: Call, expected: Call) -> str:
    assert call.after
    try:
        bind = inspect.signature(expected.args[0]).bind
        before, after = (bind(*args[1:], **kwargs).arguments for args, kwargs in ((call.args, call.kwargs), call.after))
    except (TypeError, ValueError):
        return ""
    return next((f" `{name}`" for name in before if not same_value(after[name], before[name])), "")
