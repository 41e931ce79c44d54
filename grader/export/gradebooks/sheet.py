"""Putting marks into a sheet that an LMS exported."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from grader.export.run import Export
from grader.export.text import left_out, why_no_mark
from grader.model.result import Result
from grader.report.spreadsheet import cell
from grader.report.wording import number
from grader.roster.match import Roster, RosterEntry, match

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


class Placed(NamedTuple):
    entry: RosterEntry
    result: Result  # without its items


def place(export: Export, sheet: Roster) -> list[Placed]:
    """The final results, each on its row. One with no row, or which shares its row with another, is left out."""
    results = [replace(result, items=()) for result in export.results()]
    matches, _ = match(sheet, [(result.student, result.name) for result in results])
    uses = Counter(entry.row.line for entries in matches for entry in entries)
    placed = []
    for result, entries in zip(results, matches, strict=True):
        if why_no_mark(result):
            continue
        if not entries:
            export.left_out.append(left_out(result, f"matches no one row of {sheet.table.path.name}"))
        elif shared := [entry.row.line for entry in entries if uses[entry.row.line] > 1]:
            export.left_out.append(left_out(result, f"another submission also matches line {shared[0]} of the sheet"))
        else:
            placed += [Placed(entry, result) for entry in entries]
    return placed


def maximum_in(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def mark(export: Export, result: Result, maximum: float | None) -> str:
    """On the LMS's own scale, where that differs from the course's."""
    if not maximum or not result.max_score or maximum == result.max_score:
        return number(result.score)
    note = f"Marks were scaled from {number(result.max_score)} points to the sheet's {number(maximum)}."
    if note not in export.notes:
        export.notes.append(note)
    return number(result.score * maximum / result.max_score)


def inert(text: str) -> str:
    """An LMS's own numbers and dashes go back as they came. Names and typed text must not become formulas."""
    return text if re.fullmatch(r"-?[\d.,]*", text) else cell(text)
