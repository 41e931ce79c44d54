"""A CSV for the Import button of Canvas's gradebook."""

import re
from pathlib import Path

from grader.export.gradebooks.sheet import mark, maximum_in, place, sheet_text
from grader.export.run import Export
from grader.model.errors import FileError, UserError
from grader.report.wording import number
from grader.roster.csv_table import CsvRow, CsvTable
from grader.roster.match import Roster
from grader.roster.read import read_roster

HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
MAXIMA = "Points Possible"
IGNORED_TITLE = re.compile(r"(?:Current|Final) (?:Score|Points|Grade)|Override (?:Score|Grade)")
_WITH_ID = re.compile(r"(.*) \((\d+)\)")


def write(export: Export) -> None:
    """Students with no mark get no row, since Canvas takes a blank cell as an order to clear the grade."""
    title = export.assignment or export.example.course
    if IGNORED_TITLE.search(title):
        raise UserError(f"Canvas ignores a column titled '{title}'. Give another with --assignment.")
    if any(at.lms == "canvas-anonymous" for at in export.classroom.whence.values()):
        raise UserError(
            "This work was downloaded under anonymous grading, and Canvas cannot import marks by anonymous id. "
            "Turn that off, download again, and grade into another --out with the same --marks."
        )
    rows = _from_gradebook(export, export.sheet, title) if export.sheet else _from_ids(export, title)
    export.write(export.dest, sheet_text(rows))


def _from_ids(export: Export, title: str) -> list[list[str]]:
    rows = [
        [*identity(*member), number(result.score)]
        for result in export.final_results()
        for member in export.members(result)
    ]
    maximum = number(export.example.max_score)
    return [[*HEADER, title], [MAXIMA, "", "", "", "", maximum], *rows]


def _from_gradebook(export: Export, path: Path, title: str) -> list[list[str]]:
    sheet = read_gradebook(path)
    table = sheet.table
    column, maxima = assignment_column(table, title, "Give --assignment"), maxima_row(table)
    maximum = maximum_in(table, maxima, column) if maxima and maxima.get(column) else None
    rows = [
        [row_name(entry.name), entry.row.get(table.header.index("ID")), "", "", "", mark(export, result, maximum)]
        for entry, result in place(export, sheet)
    ]
    stated = [[MAXIMA, "", "", "", "", number(export.example.max_score)]] if maximum is None else []
    return [[*HEADER, table.header[column]], *stated, *rows]


def identity(student: str, name: str) -> list[str]:
    """The cells under HEADER. Canvas reads the ID "3b" as user 3, so anything but a number is offered as a login."""
    ids = [student, "", ""] if student.isascii() and student.isdigit() else ["", "", student]
    return [row_name(name or student), *ids, ""]


def read_gradebook(path: Path) -> Roster:
    sheet = read_roster(path, times=False)
    if not {"ID", "Section"} <= {*sheet.table.header}:
        raise FileError(path, None, "has no ID and Section columns. Export it from Canvas's gradebook.")
    return sheet


def maxima_row(table: CsvTable) -> CsvRow | None:
    return next((row for row in table.rows if row.get(0) == MAXIMA), None)


def assignment_column(table: CsvTable, title: str, remedy: str) -> int:
    assignments = {at: found for at, text in enumerate(table.header) if (found := _WITH_ID.fullmatch(text))}
    fitting = [at for at, found in assignments.items() if title.casefold() in map(str.casefold, found.group(0, 1, 2))]
    if len(fitting) != 1:
        titles = ", ".join(f"'{found[0]}'" for found in assignments.values()) or "none"
        raise FileError(table.path, None, f"has no one assignment '{title}'. {remedy}. It has: {titles}.")
    return fitting[0]


def row_name(name: str) -> str:
    """Canvas takes any row whose first cell holds these words as the assignment's maximum."""
    return name.replace(MAXIMA, MAXIMA.lower())
