"""Putting marks into a sheet that an LMS exported."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from grader.export.run import Export
from grader.export.text import left_out, why_no_mark
from grader.model.errors import FileError
from grader.model.result import Result
from grader.report.spreadsheet import cell, csv_text
from grader.report.wording import number
from grader.roster.csv_table import CsvRow, CsvTable
from grader.roster.match import Roster, RosterEntry, match, namesakes

# As any language writes one: 1,000.00, 1.000,00 or 1 000,00. 1,000 alone has two readings.
_NUMBER = re.compile(r"(?![1-9]\d{0,2}[.,]\d{3}$)(\d+|\d{1,3}(?:([.,'’\s])\d{3})+)(?:(?!\2)[.,](\d+))?")


class Placed(NamedTuple):
    entry: RosterEntry
    result: Result  # without its items


def place(export: Export, sheet: Roster) -> list[Placed]:
    """The final results, each on its row. One with no row, or which shares its row with another, is left out."""
    results = [replace(result, items=()) for result in export.results()]
    if not sheet.is_worksheet:  # which lists the groups itself
        results = [replace(one, student=id, name=name) for one in results for id, name in export.members(one)]
    matches, _ = match(sheet, [(result.student, result.name) for result in results])
    uses = Counter(entry.row.line for entries in matches for entry in entries)
    unmatched = [(result.student, result.name) for result, entries in zip(results, matches, strict=True) if not entries]
    likely = dict(zip(unmatched, namesakes(sheet.entries, unmatched), strict=True))
    placed = []
    for result, entries in zip(results, matches, strict=True):
        if why_no_mark(result):
            continue
        if not entries:
            row = likely[result.student, result.name]
            advice = f". By name it may be {row}: if so, give the work that id, and grade again" if row else ""
            export.left_out.append(left_out(result, f"matches no one row of {sheet.table.path.name}{advice}"))
        elif shared := [entry.row.line for entry in entries if uses[entry.row.line] > 1]:
            export.left_out.append(left_out(result, f"another submission also matches line {shared[0]} of the sheet"))
        else:
            placed += [Placed(entry, result) for entry in entries]
    return placed


def number_in(text: str) -> float | None:
    found = _NUMBER.fullmatch(text)
    return float(f"{''.join(filter(str.isdecimal, found[1]))}.{found[3] or 0}") if found else None


def maximum_in(table: CsvTable, row: CsvRow, column: int) -> float:
    if (maximum := number_in(row.get(column))) is None:
        cause = f"the assignment's maximum, '{row.get(column)}', is not one clear number. Write it like 1000.00."
        raise FileError(table.path, row.line, cause)
    return maximum


def mark(export: Export, result: Result, maximum: float | None) -> str:
    """On the LMS's own scale, where that differs from the course's."""
    if not maximum or not result.max_score or maximum == result.max_score:
        return number(result.score)
    note = f"Marks were scaled from {number(result.max_score)} points to the sheet's {number(maximum)}."
    if note not in export.notes:
        export.notes.append(note)
    return number(result.score * maximum / result.max_score)


def sheet_text(rows: Iterable[Iterable[str]]) -> str:
    """An LMS's own numbers and dashes go back as they came. Names and typed text must not become formulas."""
    return csv_text([text if re.fullmatch(r"-?[\d.,]*", text) else cell(text) for text in row] for row in rows)
