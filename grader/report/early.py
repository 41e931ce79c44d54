"""A result as someone who may still resubmit can see it.

Each record is built from a list of the fields that give nothing away, so a field that is added later stays hidden.
"""

import builtins
import re
from collections import Counter
from math import fsum
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.model.marks import NEARLY_ACCEPTED
from grader.model.result import Check, Diagnosis, Item, Response, Result

S = TypeVar("S", bound=Struct)

WITHHELD = "This check always uses the same inputs, so its details are shown after the deadline."
MAY_BE_LATE = "This work is late, or may be. Any penalty is shown with your mark."

# Faults whose hint is a fixed sentence, or is about what happened before any input was given.
_PLAIN_FAULTS = (
    "not_attempted",
    "import",
    "forbidden",
    "missing_return",
    "changed_argument",
    "not_finite",
    "complex",
    "sign",
)
_RAISED = re.compile(r"\S+ raised (\w+)( at line \d+ of (?:cell \d+|[\w/]+\.py))?")
_MESSAGES = {
    "passed": "",
    "not_attempted": "Not attempted.",
    "pending": "A person must decide this.",
    "error": "The grader could not decide this. That is not your fault, and it is not a zero.",
}


def early_view(result: Result) -> Result:
    """`result` is scored. No late penalty is shown, since its size can follow from the quizzes' points."""
    if result.early:
        return result
    secrets = [text for item in result.items if item.kind == "exercise" for text in _about_fixed_inputs(item)]
    items = tuple(_quiz(item) if item.kind == "quiz" else _exercise(item, secrets) for item in result.items)
    return _only(
        result,
        "format student name course confinement grader max_score ungraded public_only digest submitted_at work attempt",
        items=items,
        score=round(fsum(item.score for item in items), 6),
        pending=round(fsum(item.pending for item in items), 6),
        notes=(*result.notes, *[MAY_BE_LATE] * bool(result.late or result.flagged_late)),
        attempts=tuple(_only(attempt, "number submitted_at", score=None) for attempt in result.attempts),
        early=True,
    )


def _only(record: S, kept: str, **fields: object) -> S:
    return type(record)(**{name: getattr(record, name) for name in kept.split()}, **fields)


def _quiz(item: Item) -> Item:
    checks = []
    for check in item.checks:
        if check.status == "not_attempted":
            checks.append(_only(check, "id title status message weight max_score dropped"))
            continue
        given = check.response
        response = given and Response(text=given.text, choices=() if given.written else given.choices)
        checks.append(
            _only(check, "id title weight max_score dropped", status="pending", message="", response=response)
        )
    notes = tuple(note for note in item.notes if NEARLY_ACCEPTED not in note)
    return _only(
        item, "id kind title max_score", score=0.0, pending=item.max_score, checks=(*checks,), diagnoses=(), notes=notes
    )


def _exercise(item: Item, secrets: list[str]) -> Item:
    cases: Counter[str] = Counter()
    diagnoses = tuple(
        found if _is_fresh(item, index) and not _repeats(found.hint, secrets) else _without_values(found)
        for index, found in enumerate(item.diagnoses)
    )
    checks = tuple(check if check.fresh else _fixed_check(check, cases) for check in item.checks)
    kept = "id kind title score max_score pending ungraded notes followed override comments adjustment"
    return _only(item, kept, checks=checks, diagnoses=diagnoses)


def _is_fresh(item: Item, diagnosis: int) -> bool:
    behind = [check.fresh for check in item.checks if check.cause == diagnosis]
    return bool(behind) and all(behind)


def _about_fixed_inputs(item: Item) -> list[str]:
    """A hint may quote these: it can draw on any check of the function, or repeat an earlier exercise's hint."""
    hints = [found.hint for index, found in enumerate(item.diagnoses) if not _is_fresh(item, index)]
    messages = [check.message.partition("\n")[0] for check in item.checks if not check.fresh]
    return [text[:200] for text in (*hints, *messages) if text]


def _repeats(hint: str, secrets: list[str]) -> bool:
    return any(secret in hint for secret in secrets)


def _without_values(found: Diagnosis) -> Diagnosis:
    """A known mistake's hint is the teacher's own words."""
    hint = f"{found.function or 'This file'} does not do what the checks ask."
    if found.mistake or found.fault in _PLAIN_FAULTS:
        hint = found.hint
    elif found.fault in ("hang", "import_hang"):
        hint = f"{found.function or 'Importing this file'} did not finish in time."
    elif (raised := _RAISED.match(found.hint)) and hasattr(builtins, raised[1]):  # without the exception's own text
        hint = f"{found.function} raised {raised[1]}{raised[2] or ''}."
    return _only(found, "function mistake fault", hint=hint)


def _fixed_check(check: Check, cases: Counter[str]) -> Check:
    """A case of a parametrised check has its inputs in its id and title."""
    message = _MESSAGES.get(check.status, WITHHELD)
    shown = _only(check, "id title status weight credit score max_score dropped cause follows", message=message)
    family, is_case, _ = check.id.partition("[")
    if not is_case:
        return shown
    cases[family] += 1
    return replace(
        shown, id=f"{family}[{cases[family]}]", title=f"{check.title.partition(' (')[0]} (case {cases[family]})"
    )
