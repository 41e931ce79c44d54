"""Gradescope's results.json. Students resubmit there at will, so until the due date they see only the early view."""

import json
from itertools import chain, islice

from grader.export.ci.gradescope_metadata import EarlierSubmission
from grader.export.run import Export
from grader.export.text import is_final, item_text, one_line, result_notes, why_no_mark
from grader.model.marks import NEARLY_ACCEPTED
from grader.model.result import Check, Item, Result
from grader.model.text import visible
from grader.report.early import early_view
from grader.report.wording import number

NOT_MARKED = "Nobody has marked this answer, so its 0 is not a mark. If your grade has it, tell the staff."


def write(export: Export) -> None:
    """One result goes to the file itself, and each of a class to a folder of its own beside it."""
    results = export.results()
    first = [*islice(results, 2)]
    for result in chain(first, results):
        path = export.dest if len(first) == 1 else export.dest.parent / result.student / export.dest.name
        export.write(path, results_json(result))
    if len(first) > 1:
        export.written = [export.dest.parent]


def results_json(result: Result, is_closed: bool = False, best_earlier: EarlierSubmission | None = None) -> str:
    """Gradescope adds its own manual questions to the autograder's score, so written answers are left to those.

    Anything else that is undecided leaves the file with no score at all. Gradescope shows no total while a test waits
    for the due date, but it always shows the top-level output.
    """
    early = early_view(result)
    notes = [*result_notes(early)]
    document: dict[str, object] = {}
    if reason := _why_no_score(result, is_closed):
        notes = [
            f"There is no mark yet: {reason}.",
            *notes,
            *(f"{item.title}\n{_early_text(item)}" for item in early.items),
        ]
    else:
        tests = [test for pair in zip(result.items, early.items, strict=True) for test in _tests(*pair)]
        if result.late and result.late.penalty:
            tests.append(_test("Late penalty", -result.late.penalty, 0, result.late.reason, "after_due_date"))
        if gain := _gain(result, best_earlier):
            tests.append(_test("Your best submission counts", gain, 0, _kept(best_earlier), "after_due_date"))
        document["tests"] = [*_by_hand(result), *tests]
        if result.final:
            document["score"] = round(result.score + gain, 6)
    # The top-level output is HTML unless told otherwise.
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return json.dumps({**document, "output": visible("\n\n".join(notes)), **formats}, indent=1) + "\n"


def _why_no_score(result: Result, is_closed: bool) -> str:
    """While a student may resubmit, a file with no score would tell them that an answer is close to the key."""
    if result.public_only or result.early or result.ungraded:
        return why_no_mark(result)
    waiting = [check for item in result.items if item.pending for check in item.checks if check.status == "pending"]
    written = sum(
        one.max_score for one in waiting if one.response and one.response.written and not one.response.unclear
    )
    close = 0 if is_closed else sum(check.max_score for check in waiting if _is_close(check))
    awaits_more = result.pending > written + close + 1e-4 or 0 < result.max_score <= written
    return "some of this work awaits a person" * awaits_more


def _gain(result: Result, best: EarlierSubmission | None) -> float:
    """What an earlier submission scored above this one."""
    return max(0.0, round(min(best.score or 0, result.max_score) - result.score, 6)) if best else 0.0


def _kept(best: EarlierSubmission | None) -> str:
    assert best and best.score
    when = f" of {best.submission_time:%Y-%m-%d at %H:%M}" if best.submission_time else ""
    return f"Your submission{when} scored {number(best.score)}. These points make up the difference."


def _by_hand(result: Result) -> list[dict[str, object]]:
    """Gradescope requires a score of each test, so these come first, and say that their 0 is no mark."""
    return [
        _test(
            f"TO MARK BY HAND: {item.title}, {check.id}",
            0,
            check.max_score,
            f"{NOT_MARKED}\n\n{check.message}",
            "after_due_date",
        )
        for item in result.items
        for check in item.checks
        if item.pending and _is_close(check) and not check.dropped
    ]


def _is_close(check: Check) -> bool:
    return (
        check.status == "pending"
        and check.response is not None
        and check.response.unclear
        and NEARLY_ACCEPTED in check.message
    )


def _tests(item: Item, early: Item) -> list[dict[str, object]]:
    """One with the item's points, and one of no points with what is shown at the other time."""
    maximum, in_full, at_once = round(item.max_score - item.pending, 6), item_text(item), _early_text(early)
    if item.kind == "exercise":
        details = _test(f"{item.title}: in full", 0, 0, in_full, "after_due_date") | {
            "status": _status(item.score, maximum)
        }
        return [_test(item.title, item.score, maximum, at_once, "visible"), *[details] * (in_full != at_once)]
    if not is_final(item):
        in_full = f"Answers worth {item.pending:g} await marking, and are not counted here.\n\n{in_full}"
    receipt = _test(f"{item.title}: received", 0, 0, at_once, "visible")
    return [receipt, _test(item.title, item.score, maximum, in_full, "after_due_date")]


def _early_text(early: Item) -> str:
    if early.kind == "exercise":
        return item_text(early)
    blank = [check.id for check in early.checks if check.status == "not_attempted"]
    said = f"Answered: {len(early.checks) - len(blank)} of {len(early.checks)}. Marks are shown after the due date."
    return visible("\n\n".join([said, *[f"Not answered: {', '.join(blank)}."] * bool(blank), *early.notes]))


def _test(name: str, score: float, maximum: float, output: str, visibility: str) -> dict[str, object]:
    shown = {"output": output.strip(), "visibility": visibility}
    return {"name": one_line(name), "score": score, "max_score": maximum, "status": _status(score, maximum), **shown}


def _status(score: float, maximum: float) -> str:
    return "passed" if score >= maximum else "failed"
