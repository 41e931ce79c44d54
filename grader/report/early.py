"""A result as someone who may still resubmit can see it.

Each record is built from a list of the fields that give nothing away, so a field that is added later stays hidden.

Code that has been given a fixed input can remember it, and put it in whatever it later prints, raises, returns or
names. So text that the code had a hand in is shown only if it was made before any such input.
"""

import builtins
import re
from collections import Counter
from itertools import takewhile
from math import fsum
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.model.marks import NEARLY_ACCEPTED
from grader.model.result import Check, Diagnosis, Item, Response, Result

S = TypeVar("S", bound=Struct)

WITHHELD = "This check always uses the same inputs, so its details are shown after the deadline."
RAN_AFTER_FIXED = "This check may have run after one with secret inputs, so its details are shown after the deadline."
MAY_BE_LATE = "This work is late, or may be. Any penalty is shown with your mark."

# Faults whose hint is a fixed sentence about the function.
_PLAIN_FAULTS = (
    "not_attempted",
    "forbidden",
    "missing_return",
    "missing_exception",
    "changed_argument",
    "not_finite",
    "complex",
    "sign",
    "truncation",
)
_RAISED = re.compile(r"(\S+) raised (\w+)( at line \d{1,4} of (?:cell \d{1,4}|[\w/]+\.py))?")
# A skipped line is run again at each import, so its error may be from any time.
_SKIPPED = re.compile(r"((?:^Skipped [^:]*|was skipped): it) (?:raised (\w+))?.*", re.S)
_VERDICT = "id title status weight credit score max_score dropped cause follows fresh"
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
    has_secrets = any(not check.fresh for item in result.items if item.kind == "exercise" for check in item.checks)
    items = tuple(_quiz(item) if item.kind == "quiz" else _exercise(item, result, has_secrets) for item in result.items)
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


def _exercise(item: Item, result: Result, has_secrets: bool) -> Item:
    """Notes and diagnoses are made last, by a process that may have run any of the course's checks."""
    cases: Counter[str] = Counter()
    shown = {check.id for check in _before_fixed_inputs(item)} if has_secrets else {check.id for check in item.checks}
    shown |= {check.id for check in item.checks if check.apart}
    checks = [_in_full(one, has_secrets) if one.id in shown else _verdict(one, cases) for one in item.checks]
    diagnoses = (
        _without_values(found, result, _never_loaded(item, index))
        if has_secrets
        else _only(found, "function mistake fault hint")
        for index, found in enumerate(item.diagnoses)
    )
    notes = (*map(_without_skipped_errors, item.notes),) if has_secrets else item.notes
    kept = "id kind title score max_score pending ungraded followed override comments adjustment"
    return _only(item, kept, checks=(*checks,), diagnoses=(*diagnoses,), notes=notes)


def _before_fixed_inputs(item: Item) -> list[Check]:
    """A failure comes from a process that has run only its own exercise's checks, in order. There are two exceptions.

    An unwritten function is found in any process. And after one check runs out of time, the slow ones are run again.
    """
    if not all(check.fresh for check in item.checks) and any(
        "did not finish" in check.message for check in item.checks
    ):
        return []
    leading = takewhile(lambda check: check.fresh, item.checks)
    return [check for check in leading if check.status != "not_attempted" and "not written yet" not in check.message]


def _never_loaded(item: Item, diagnosis: int) -> bool:
    return item.diagnoses[diagnosis].fault == "import" and all(check.cause == diagnosis for check in item.checks)


def _without_skipped_errors(text: str) -> str:
    def plainly(found: re.Match[str]) -> str:
        return f"{found[1]} raised {found[2]}." if hasattr(builtins, found[2] or "") else f"{found[1]} failed."

    return _SKIPPED.sub(plainly, text)


def _without_values(found: Diagnosis, result: Result, had_no_input: bool) -> Diagnosis:
    """A known mistake's hint is the teacher's own words."""
    function, is_missing = found.function, found.hint.partition(" ")[2].startswith(f"has no {found.function}.")
    if function and not is_missing and not _is_in_source(function.partition(".")[0], result):  # named as it ran
        return _only(found, "mistake fault", function="", hint="This file does not do what the checks ask.")
    hint = f"{function or 'This file'} does not do what the checks ask."
    if had_no_input or found.mistake or found.fault in _PLAIN_FAULTS:
        hint = _without_skipped_errors(found.hint)
    elif found.fault in ("hang", "import_hang"):
        hint = f"{function or 'Importing this file'} did not finish in time."
    elif (raised := _RAISED.match(found.hint)) and raised[1] == function and hasattr(builtins, raised[2]):
        hint = f"{raised[0]}."  # without the exception's own text
    return _only(found, "function mistake fault", hint=hint)


def _is_in_source(name: str, result: Result) -> bool:
    return any(name in source for source in (result.work.code.values() if result.work else ()))


def _in_full(check: Check, has_secrets: bool) -> Check:
    message = _without_skipped_errors(check.message) if has_secrets else check.message
    return _only(check, f"{_VERDICT} traceback output figures", message=message)


def _verdict(check: Check, cases: Counter[str]) -> Check:
    """A case of a parametrised check has its inputs in its id and title."""
    shown = _only(check, _VERDICT, message=_MESSAGES.get(check.status, RAN_AFTER_FIXED if check.fresh else WITHHELD))
    family, is_case, _ = check.id.partition("[")
    if check.fresh or not is_case:
        return shown
    cases[family] += 1
    return replace(
        shown, id=f"{family}[{cases[family]}]", title=f"{check.title.partition(' (')[0]} (case {cases[family]})"
    )
