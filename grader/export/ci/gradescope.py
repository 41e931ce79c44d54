"""Gradescope's results.json."""

import json
from itertools import chain, islice

from grader.export.run import Export
from grader.export.text import is_final, item_text, one_line, result_notes, why_no_mark
from grader.model.result import Item, Result
from grader.model.text import visible


def write(export: Export) -> None:
    """One result goes to the file itself, and each of a class to a folder of its own beside it."""
    results = export.results()
    first = [*islice(results, 2)]
    for result in chain(first, results):
        path = export.dest if len(first) == 1 else export.dest.parent / result.student / export.dest.name
        export.write(path, results_json(result))
    if len(first) > 1:
        export.written = [export.dest.parent]


def results_json(result: Result) -> str:
    """Gradescope adds its own manual questions to the autograder's score, so written answers are left to those.

    Anything else that is undecided leaves the file with no score at all.
    """
    notes = result_notes(result)
    document: dict[str, object] = {}
    if result.public_only or result.ungraded or _awaits_more_than_writing(result):
        undecided = [f"{item.title}\n{item_text(item)}" for item in result.items if not is_final(item)]
        notes = [f"There is no mark yet: {why_no_mark(result)}.", *notes, *undecided]
    else:
        tests = [_test(item) for item in result.items if not item.pending or item.pending < item.max_score]
        if result.late and result.late.penalty:
            tests.append({"name": "Late penalty", "score": -result.late.penalty, "max_score": 0, "status": "failed"})
        notes += [
            f"{item.title}: written answers worth {item.pending:g} await marking, and are not counted here."
            for item in result.items
            if item.pending
        ]
        document["tests"] = tests
        if result.final:
            document["score"] = result.score
    # The top-level output is HTML unless told otherwise.
    formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
    return json.dumps({**document, "output": visible("\n\n".join(notes)), **formats}, indent=1) + "\n"


def _awaits_more_than_writing(result: Result) -> bool:
    written = sum(
        check.max_score
        for item in result.items
        for check in item.checks
        if item.pending and check.status == "pending" and check.response and check.response.written
        if not check.response.unclear
    )
    return result.pending > written + 1e-4 or 0 < result.max_score <= result.pending


def _test(item: Item) -> dict[str, object]:
    maximum = round(item.max_score - item.pending, 6)
    return {
        "name": one_line(item.title),
        "score": item.score,
        "max_score": maximum,
        "status": "passed" if item.score >= maximum else "failed",
        "output": item_text(item),
    }
