"""How close a result is to the wanted one, from 0 to 1. Below ROUGHLY it is only a guide, to rank edits by."""

from typing import Any

import numpy as np

from grader.values.agreement import pairs, same_value
from grader.values.table import is_data, members_of, within

EXACT = 1.0
ALIKE = 0.9  # only a container's class differs, as a list does from a tuple
ROUGHLY = 0.85  # right to three digits
MOST_FOR_PARTS = 0.8  # where some parts are right and some are not
NOTHING, OTHER_TYPE, SAME_TYPE = 0.05, 0.1, 0.3  # up to 0.45 is added to the last, for what the two have in common


def is_all_data(value: Any) -> bool:
    return all(map(is_data, within(value)))


def needs_no_tolerance(value: Any) -> bool:
    return all(type(one) in (int, str, bool, type(None), list, tuple, dict, set) for one in within(value))


def closeness(got: Any, want: Any, by_equality: bool = False) -> float:
    """`by_equality` is quicker, for a wanted value that needs no tolerance."""
    if (near := _of_floats(got, want)) and near < ROUGHLY:
        return near
    if not by_equality and isinstance(got, tuple) and isinstance(want, tuple) and 0 < len(got) == len(want) < 5:
        return of_all([*map(closeness, got, want)])
    if (by_equality or want is None) and type(got) is type(want):
        if got == want:
            return EXACT
    elif got is not None and is_all_data(got) and same_value(got, want):
        return EXACT if all(_is_same_class(*pair) for pair in ((got, want), *pairs(got, want))) else ALIKE
    if near or type(got) is not type(want):
        return near or (NOTHING if got is None else OTHER_TYPE)
    if isinstance(want, int):
        return SAME_TYPE + 0.1 * bool(abs(got - want) == 1)
    return SAME_TYPE + (_in_common(got[:50], want[:50]) if by_equality and isinstance(want, list | tuple | str) else 0)


def of_all(scores: list[float]) -> float:
    return min(scores) if min(scores) >= ROUGHLY else min(sum(scores) / len(scores), MOST_FOR_PARTS)


def _in_common(got: Any, want: Any) -> float:
    """Their length, their members, and the places of those."""
    members, places = sum(one in want for one in got), sum(a == b for a, b in zip(got, want, strict=False))
    return float(0.1 * (len(got) == len(want)) + 0.15 * (members + places) / max(len(got), len(want)))


def _of_floats(got: Any, want: Any) -> float:
    """By the share of entries that are right, and by the worst. Zero unless both are floats of one shape."""
    if not (isinstance(want, np.ndarray | float) and isinstance(got, np.ndarray | float)):
        return 0
    if np.shape(got) != np.shape(want) or np.result_type(got, want).kind not in "fc" or not np.isfinite(want).all():
        return 0
    errors = np.abs(got - want)
    if (worst := errors.max(initial=0)) <= 1e-3 * (1e-3 + np.abs(want).max(initial=0)):
        return ROUGHLY
    right = np.count_nonzero(errors < 1e-6) / errors.size
    return round(float(SAME_TYPE + 0.3 * right + 0.15 / (1 + 10 * min(1e9, worst))), 3)


def _is_same_class(got: Any, want: Any) -> bool:
    return isinstance(got, type(want)) or not (members_of(got) or members_of(want))
