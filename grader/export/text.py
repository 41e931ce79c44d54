"""Results in plain words, for the formats that carry text."""

from grader.model.result import Check, Diagnosis, Item, Result
from grader.model.text import shorten, visible
from grader.report.findings import distinct_failures, is_wrong_or_blank
from grader.report.wording import count, example, number, remarks, repair

LONGEST_FEEDBACK = 4000


def out_of(scored: Result | Item | Check) -> str:
    return f"{number(scored.score)} / {number(scored.max_score)}"


def who(result: Result) -> str:
    return f"{result.student} ({result.name})" if result.name and result.name != result.student else result.student


def why_no_mark(result: Result) -> str:
    """Empty if the score may go into a gradebook."""
    if result.public_only:
        return "only the public checks were run, and they carry no points"
    if result.ungraded:
        return f"the grader failed on {count(result.ungraded, 'point')}"
    if result.early:
        return "it has early feedback only"
    return "" if result.final else f"{count(result.pending, 'point')} awaiting review"


def left_out(result: Result, reason: str = "") -> str:
    return f"{who(result)}: {reason or why_no_mark(result)}."


def is_final(item: Item) -> bool:
    return not item.pending and not item.ungraded


def check_text(item: Item, check: Check) -> str:
    hint = _explained(item.diagnoses[check.cause]) if check.cause is not None else ""
    comment = check.response.comment if check.response else ""
    output = f"Printed:\n{check.output}" if check.output else ""
    return _paragraphs([hint, check.message, comment, check.traceback, output])


def item_text(item: Item, limit: int = LONGEST_FEEDBACK) -> str:
    """The faults first. A failure that a diagnosis explains is not repeated."""
    parts = [*remarks(item, public_only=False), *map(_explained, item.diagnoses)]
    shown = {id(check) for check in distinct_failures(item)}
    for check in item.checks:
        if id(check) in shown:
            parts.append(f"{check.title}\n{check.message}\n{check.traceback}")
        if check.response and check.response.comment:
            parts.append(f"Comment: {check.response.comment}")
    return _paragraphs(parts, limit if item.kind == "exercise" else limit * len(item.checks))


def _explained(found: Diagnosis) -> str:
    lines = [
        found.hint,
        found.advice and f"From your instructor: {found.advice}",
        repair(found.repair) if found.repair else "",
    ]
    is_short = found.example and len(found.example) < LONGEST_FEEDBACK // 4
    return "\n".join(filter(None, [*lines, f"{example(found)}:\n{found.example}" if is_short else ""]))


def first_fault(item: Item) -> str:
    faults = [diagnosis.hint for diagnosis in item.diagnoses] or [*map(_fault, filter(is_wrong_or_blank, item.checks))]
    return faults[0] if faults and item.score < item.max_score else ""


def _fault(check: Check) -> str:
    """A marked answer's own message says only that a person marks it."""
    if not (answer := check.response) or not answer.written:
        return check.message
    missed = (f"Missed: {line.text}" for index, line in enumerate(answer.rubric) if index not in answer.met)
    return answer.comment or next(missed, check.message)


def result_notes(result: Result) -> list[str]:
    return [*([result.late.reason] if result.late else []), *result.notes]


def one_line(text: str, limit: int = 300) -> str:
    return shorten(visible(" ".join(text.split())), limit)


def _paragraphs(parts: list[str], limit: int = LONGEST_FEEDBACK) -> str:
    return shorten(visible("\n\n".join(dict.fromkeys(part.strip() for part in parts if part.strip()))), limit)
