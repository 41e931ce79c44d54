"""Moodle's grading worksheet, filled in, and a zip of reports for its feedback files."""

import html
import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone

from msgspec.structs import replace

from grader.export.gradebooks.sheet import Placed, mark, maximum_in, number_in, place, sheet_text
from grader.export.run import Export
from grader.export.text import out_of, result_notes, who
from grader.files.results import read_report
from grader.files.zips import zipped
from grader.model.errors import FileError, UserError
from grader.roster.csv_table import CsvTable
from grader.roster.read import read_roster

_SIGNATURE = "Autograder:"  # a comment that starts otherwise is a marker's, and is kept
_GRADE, _COMMENTS, _SCALE = re.compile("grade"), re.compile("feedbackcomments"), re.compile("scale")
_MODIFIED = re.compile("lastmodifiedgrade")
# Moodle skips a row that is dated before its own record, which an earlier upload or the feedback zip has renewed.
_GOOD_FOR = timedelta(days=1)


def write(export: Export) -> None:
    """Moodle finds columns by their translated titles, so its own sheet is filled in and the rest left as it is."""
    if export.sheet is None:
        raise UserError("Moodle needs its own worksheet back. Choose 'Download grading worksheet', and give --sheet.")
    sheet = read_roster(export.sheet, times=False)
    table = sheet.table
    if not sheet.is_worksheet:
        raise FileError(
            export.sheet, None, "is not a grading worksheet. In Moodle, choose 'Download grading worksheet'."
        )
    grade, comments = _grade_column(table), table.column(_COMMENTS)
    placed = place(export, sheet)
    modified = _modified_column(table, grade)
    for entry, result in placed:
        if result.score > result.max_score:
            export.notes.append(f"{who(result)} has {out_of(result)} with a bonus. Moodle takes only the maximum.")
        capped = replace(result, score=min(result.score, result.max_score))
        entry.row.cells[grade] = mark(export, capped, maximum_in(table, entry.row, grade + 1))
        if modified is not None:
            entry.row.cells[modified] = f"{datetime.now(timezone.utc) + _GOOD_FOR:%Y-%m-%dT%H:%M:%S}+00:00"
        if comments is not None and entry.row.get(comments)[: len(_SIGNATURE)] in ("", _SIGNATURE):
            entry.row.cells[comments] = html.escape(
                " ".join([f"{_SIGNATURE} {out_of(result)}.", *result_notes(result)])
            )
    export.write(export.dest, "\ufeff" + sheet_text([table.header, *(row.cells for row in table.rows)]))
    export.write(export.dest.with_name(f"{export.dest.stem}-feedback.zip"), zipped(_reports(export, placed)))
    export.notes.append(
        "Upload the worksheet within a day, or export again. It replaces these students' marks in Moodle."
        if modified is not None
        else "When you upload it, allow updating records that were modified more recently, or Moodle may skip marks."
    )


def _modified_column(table: CsvTable, grade: int) -> int | None:
    """In any language it is the last title with a word in brackets."""
    if table.column(_GRADE) is not None and (column := table.column(_MODIFIED)) is not None:
        return column
    bracketed = [at for at, title in enumerate(table.header) if at > grade + 1 and title.endswith((")", "）"))]
    return next((at for at in bracketed[-1:] if "submission" not in table.header[at]), None)


def _grade_column(table: CsvTable) -> int:
    """In any language it comes just before the maximum, which is one number all the way down."""
    if table.column(_SCALE) is not None:
        raise FileError(table.path, None, "grades on a scale. Set the assignment's grade type to Point.")
    column = table.column(_GRADE)
    if column is not None and column + 1 < len(table.header):
        return column
    for column in reversed(range(2, len(table.header) - 2)):
        values = {row.get(column) for row in table.rows}
        if len(values) == 1 and number_in(values.pop()):
            return column - 1
    raise FileError(table.path, None, "has no grade and maximum grade columns. Download the worksheet again.")


def _reports(export: Export, placed: list[Placed]) -> Iterator[tuple[str, bytes]]:
    for entry, result in placed:
        # Moodle splits the name at underscores, and takes the second part as the participant.
        name = " ".join(re.findall(r"[^\W_]+", entry.name))[:80] or "Participant"
        yield f"{name}_{entry.ids[0]}_assignsubmission_file_/report.html", read_report(export.out, result.student)
