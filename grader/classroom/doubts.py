"""Points that were lost by a file which may not be the student's real work, or by running it on another machine."""

import re
from itertools import chain

from msgspec.structs import replace

from grader.intake.code_doubts import modules_used
from grader.intake.file_names import Catalogue, catalogue_of
from grader.intake.other_machines import machine_doubts
from grader.intake.other_pythons import failure_doubt, version_doubt
from grader.intake.variable_doubts import replaced_by_demo
from grader.model.course import Course
from grader.model.result import Check, Item, Result
from grader.model.submission import Doubt, Submission
from grader.sandbox.importer import file_name


def hold_doubtful(result: Result, submission: Submission) -> Result:
    """They wait for a person. Work that earns full marks needs nobody to choose between its files."""
    if not submission.doubts:
        return result
    sound = {item.id for item in result.items if item.all_passed}
    doubts = {item: doubt for item, doubt in submission.doubts.items() if doubt.through not in sound}
    return replace(result, items=tuple(_held(item, doubts.get(item.id)) for item in result.items))


def hold_machine_differences(result: Result, submission: Submission, course: Course) -> Result:
    """Only for work that was written elsewhere: on a student's own machine, such a failure is real."""
    items = (_held(item, _machine_doubt(item, submission.code, catalogue_of(course))) for item in result.items)
    return replace(result, items=(*items,))


def _machine_doubt(item: Item, code: dict[str, str], catalogue: Catalogue) -> Doubt | None:
    lost = [check for check in item.checks if check.status in ("failed", "partial", "not_attempted")]
    if item.kind != "exercise" or item.id not in code or not lost:
        return None
    # What is merely unwritten was not lost through another module.
    has_failed = any(check.status != "not_attempted" for check in lost)
    used = sorted(modules_used(item.id, code[item.id], code, code)) if has_failed else []
    files = {file_name(module): code[module] for module in (item.id, *used)}
    failures = "\n".join(f"{check.message}\n{check.output}" for check in lost)
    is_circular = item.id in used and re.search("cannot import name|partially initialized", failures)
    reasons = chain(
        [f"{file_name(item.id)} and a file that it imports import each other. Take out one."] if is_circular else (),
        () if item.id in catalogue.run_whole else replaced_by_demo(code[item.id]),
        (version_doubt(file, text) for file, text in files.items()),
        (failure_doubt(check.message) for check in lost),
        *(machine_doubts(file, text, failures, catalogue) for file, text in files.items()),
    )
    return next((Doubt(reason, is_rival=True) for reason in reasons if reason), None)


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
