"""CSV files as spreadsheets and LMSs save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.files.decoding import decode, read_capped
from grader.intake import limits
from grader.model.errors import FileError

MAX_BYTES = 50 * limits.MB
_TITLE_ROWS = 30
_SURE_TITLES = 3
_EXCEL_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class CsvRow(NamedTuple):
    line: int
    cells: list[str]

    def get(self, column: int | None) -> str:
        return "" if column is None else self.cells[column].strip()


class CsvTable(NamedTuple):
    path: Path
    header: list[str]
    rows: list[CsvRow]  # none is blank, and none is shorter than the header

    def columns(self, pattern: re.Pattern[str]) -> list[int]:
        return [index for index, title in enumerate(self.header) if pattern.fullmatch(plain_title(title))]

    def column(self, pattern: re.Pattern[str]) -> int | None:
        return next(iter(self.columns(pattern)), None)


def plain_title(title: str) -> str:
    """ "SIS User ID" and "sis_user_id" are both "sisuserid"."""
    return re.sub(r"[\W_]+", "", title.lower())


def read_table(path: Path, known: Callable[[str], object]) -> CsvTable:
    """The header is the row with the most `known` plain titles, which also decides the separator.

    With no known title anywhere, it is the first row.
    """
    text = re.sub(r'\A"?sep=.?"?[,;\t]*\n', "\n", _text(path))
    choices = []
    for separator in ",;\t|":
        for index, row in enumerate(islice(_rows(path, text, separator, strict=False), _TITLE_ROWS)):
            titles = sum(bool(known(plain_title(cell))) for cell in row.cells)
            if len(row.cells) == 1 and re.search(r"[,;\t|]", row.cells[0]):
                titles = 0  # "student,id" is not the one title "student id"
            width = sum(map(bool, row.cells))
            # Once a row is surely the header, nothing that a student typed into a later one can outdo it.
            rank = (
                (_SURE_TITLES, -row.line, titles)
                if titles >= _SURE_TITLES
                else (titles, width if titles or not index else 0, -index)
            )
            choices.append((rank, separator, index))
    if not choices:
        raise FileError(path, None, "is empty. Save the sheet as CSV, with a row of column titles.")
    _, separator, start = max(choices, key=lambda choice: choice[0])
    header, *rows = islice(_rows(path, text, separator, strict=True), start, None)
    for row in rows:
        if any(cell.strip() for cell in row.cells[len(header.cells) :]):
            raise FileError(
                path, row.line, f"has more cells than titles. Put quotes round text that holds '{separator}'."
            )
        row.cells.extend([""] * (len(header.cells) - len(row.cells)))
    return CsvTable(path, header.cells, [row for row in rows if row.cells != header.cells])


def _text(path: Path) -> str:
    data = read_capped(path, MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise FileError(path, None, f"is larger than {limits.megabytes(MAX_BYTES)}. Remove the columns not needed.")
    if data.startswith(_EXCEL_SIGNATURES):
        raise FileError(path, None, "is a workbook or a zip. Save it as CSV.")
    text = decode(data).rstrip("\x1a")
    if "\0" in text:
        raise FileError(path, None, "is not plain text. Save it as CSV UTF-8.")
    return text


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[CsvRow]:
    csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet holds whatever a student typed as online text
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield CsvRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise FileError(path, line, f"is not valid CSV ({error}). Look for a stray quotation mark.") from error
