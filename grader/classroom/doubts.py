"""Points that were lost by a file which may not be the student's real work."""

from msgspec.structs import replace

from grader.model.result import Check, Item, Result
from grader.model.submission import Doubt, Submission


def hold_doubtful(result: Result, submission: Submission) -> Result:
    """They wait for a person. Work that earns full marks needs nobody to choose between its files."""
    if not submission.doubts:
        return result
    return replace(result, items=tuple(_held(item, submission.doubts.get(item.id)) for item in result.items))


def _held(item: Item, doubt: Doubt | None) -> Item:
    if not doubt:
        return item
    # Another version may mend what is wrong. Any other file may only hold what is missing.
    unsure = ("failed", "partial", "pending", "not_attempted") if doubt.is_rival else ("not_attempted",)
    checks = tuple(_waiting(check, doubt) if check.status in unsure else check for check in item.checks)
    if checks == item.checks:
        return item
    # With no key it is graded again on each run, so it is settled as soon as the other file has gone.
    diagnoses = item.diagnoses if any(check.cause is not None for check in checks) else ()
    return replace(item, checks=checks, diagnoses=diagnoses, notes=(*item.notes, doubt.reason), key="")


def _waiting(check: Check, doubt: Doubt) -> Check:
    """Without its response, since marking this file's answer would not settle which file counts."""
    message = f"{doubt.reason}\n{check.message}".strip()
    return replace(check, status="pending", credit=0.0, cause=None, response=None, message=message)
