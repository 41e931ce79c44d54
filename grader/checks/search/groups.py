"""An id that is the same for all students whose function misbehaves in the same way."""

import re
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

import numpy as np

from grader.checks.search.cases import Case
from grader.model.result import Check, Diagnosis
from grader.values.describe import brief, kind_of
from grader.values.literals import Literals, NoLiteralError
from grader.values.table import adapter_for, within


def group_id(exercise: str, found: Diagnosis, wrong: Sequence[Case], failing: Sequence[Check]) -> str:
    """By the known mistake, or else by the wrong results, or else by what the failed checks said."""
    said = [(check.id, "" if check.fresh else re.sub(r"line \d+", "", check.message)) for check in failing]
    text = repr((exercise, found.function, found.mistake or sorted(map(_behaviour, wrong)) or said))
    return f"{found.function}-{sha256(text.encode(errors='replace')).hexdigest()[:6]}"


def _behaviour(case: Case) -> str:
    got, after = case.got[-1], None if case.wanted[-1].after is None else case.got[-1].after
    return repr((case.check, len(case.steps), got.errors[:1], [*map(_outline, within([got.value, after]))]))


def _outline(value: Any) -> str:
    """Without its members, and equal for numbers that differ only by rounding."""
    adapter = adapter_for(value)
    entries = adapter.memory(value) if adapter.has_memory else np.array(value) if type(value) is float else None
    if entries is not None and entries.dtype.kind in "fc":
        return f"{entries.shape}{(entries.round(5) + 0).ravel()[:200].tolist()}"
    with suppress(NoLiteralError):
        return kind_of(value) if adapter.is_container else Literals().of(value)
    return brief(value)
