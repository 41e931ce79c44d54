"""A zip of the students' reports: for Canvas's "Re-Upload Submissions", or named for each with a mail-merge table."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from grader.export.run import Export
from grader.export.text import item_text, left_out, who, why_no_mark
from grader.files.results import read_report
from grader.files.zips import zipped
from grader.intake.student_ids import safe_id
from grader.model.classroom import Person
from grader.model.result import Item, Result
from grader.model.text import visible
from grader.report import findings, wording
from grader.report.source import comment_lines
from grader.report.spreadsheet import cell, csv_text

_TABLE = "mail-merge.csv"
_LONGEST_ITEM = 100_000  # characters


def write(export: Export) -> None:
    if export.classroom.canvas_files:
        export.write(export.dest, zipped(_for_canvas(export, export.classroom.canvas_files)))
        export.notes.append(
            "On the assignment's page in Canvas, choose Re-Upload Submissions. Each upload adds a comment."
        )
    else:
        export.write(export.dest, zipped(_for_mail(export)))
        export.notes.append(f"It holds each report, and {_TABLE} with a row for each.")


def _ready(export: Export) -> Iterator[Result]:
    """Early feedback is meant to go out before it is final."""
    return (result for result in export.results(takes_early=True) if result.early or not why_no_mark(result))


def _for_canvas(export: Export, files: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    """Canvas takes the first two numbers in a name for the user and one of their own files, and ignores any other.

    It then shows the feedback under that file's name, so each report is made in the form that the name promises.
    """
    for result in _ready(export):
        if result.student not in files:
            export.left_out.append(left_out(result, "Canvas attaches feedback only to a file that was uploaded there"))
            continue
        *owner, name = files[result.student].split("_", 3)
        kind = PurePosixPath(name).suffix.lower()
        if kind in (".zip", ".html"):
            report = read_report(export.out, result.student)
            content = zipped([("report.html", report)]) if kind == ".zip" else report
        elif kind == ".ipynb":
            only_cell = {"cell_type": "raw", "metadata": {}, "source": _as_text(result)}
            content = json.dumps({"cells": [only_cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
        elif kind in (".py", ".yaml", ".yml"):
            content = "".join(f"# {line}".rstrip() + "\n" for line in _as_text(result).splitlines()).encode()
        else:
            content, kind = _as_text(result).encode(), ".txt"
        yield "_".join([*owner, f"feedback{kind}"]), content


def _for_mail(export: Export) -> Iterator[tuple[str, bytes]]:
    rows = [["email", "name", "student", "score", "max_score", "attachment"]]
    for result in _ready(export):
        name = " ".join(re.findall(r"[^\W_]+", result.name))[:40]
        file = safe_id(f"{name} ({result.student})" if name and name != result.student else result.student) + ".html"
        yield file, read_report(export.out, result.student)
        scores = ["", ""] if result.early else [wording.number(result.score), wording.number(result.max_score)]
        for person in export.classroom.people.get(result.student) or [Person(id=result.student, name=result.name)]:
            rows.append([*map(cell, (person.email, person.name, result.student)), *scores, cell(file)])
    if without := sum(not row[0] for row in rows):
        export.notes.append(
            f"No email address is known for {wording.count(without, 'student')}. A --roster can give them."
        )
    yield _TABLE, ("\ufeff" + csv_text(rows)).encode()  # without the mark, Word and Excel misread accents


def _as_text(result: Result) -> str:
    parts = [f"{result.course}: feedback for {who(result)}\nScore: {wording.score(result)}"]
    parts += [*(sentence for _, sentence in wording.caveats(result)), *result.notes, *wording.follow_through(result)]
    for section in findings.sections(result):
        item = section.item
        parts.append(f"== {item.title}: {wording.score(item)}, {section.tally}")
        parts += [item_text(item, _LONGEST_ITEM), *_rubric_lines(item), *comment_lines(result, item)]
    return visible("\n\n".join(filter(None, parts))) + "\n"


def _rubric_lines(item: Item) -> Iterator[str]:
    for check in item.checks:
        if (given := check.response) and given.rubric and not given.unclear and check.status != "pending":
            lines = (f"{'Met' if at in given.met else 'Missed'}: {line.text}" for at, line in enumerate(given.rubric))
            yield "\n".join([f"How {check.id} was marked:", *lines])
