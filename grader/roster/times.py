"""A roster's column of hand-in times, as LMSs write them and spreadsheets write them again."""

import re
from datetime import datetime

from grader.model.errors import FileError
from grader.model.times import parse_time
from grader.roster.csv_table import CsvRow, CsvTable

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NONE = ("", "-", "–", "—", "n/a", "na", "#n/a", "none", "null", "nan")
_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<date>.{6,24}?)(?:,? (?:at )?|t)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?P<second>:\d\d)?(?:[.,]\d+)? ?(?P<half>[ap])?(?:\.?m\.?)? ?(?P<utc>z|utc|gmt)? ?"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
)
_YEAR_FIRST = re.compile(r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)")
_NAMED = (
    re.compile(r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[ -](?P<m>[a-z]{3})[a-z]*[.,]?[ -](?P<y>\d{4}|\d\d)"),
    re.compile(r"(?P<m>[a-z]{3})[a-z]*\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{4})"),
)
_DOTTED = re.compile(r"(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4}|\d\d)")
_DAY_FIRST = re.compile(r"(?P<d>\d\d?)[-/](?P<m>\d\d?)[-/](?P<y>\d{4}|\d\d)")
_MONTH_FIRST = re.compile(r"(?P<m>\d\d?)[-/](?P<d>\d\d?)[-/](?P<y>\d{4}|\d\d)")
_ADVICE = "Write it like 2030-01-31 23:59."


def read_times(table: CsvTable, rows: list[CsvRow], column: int) -> list[datetime | None]:
    """Whether 01/02 starts with its day is decided by the rest of the column, or not at all."""
    texts = [" ".join(row.get(column).lower().split()) for row in rows]
    readings = [[_parse(text, order) for text in texts] for order in (_DAY_FIRST, _MONTH_FIRST)]
    unread = [[at for at, time in enumerate(times) if time is None and texts[at] not in _NONE] for times in readings]
    if all(unread):
        row = rows[max(places[0] for places in unread)]
        raise FileError(table.path, row.line, f"'{row.get(column)}' is not a date with a time of day. {_ADVICE}")
    first, *others = (times for times, places in zip(readings, unread, strict=True) if not places)
    for other in others:
        for row, one, another in zip(rows, first, other, strict=True):
            if one != another:
                raise FileError(table.path, row.line, f"'{row.get(column)}' could be day or month first. {_ADVICE}")
    return first


def _parse(text: str, order: re.Pattern[str]) -> datetime | None:
    if not (time := _TIME.fullmatch(text)):
        return None
    dates = (pattern.fullmatch(time["date"]) for pattern in (_YEAR_FIRST, *_NAMED, _DOTTED, order))
    if not (date := next(filter(None, dates), None)):
        return None
    month = str(_MONTHS.index(date["m"]) + 1) if date["m"] in _MONTHS else date["m"]
    year = date["y"] if len(date["y"]) == 4 else f"20{date['y']}"
    hour = int(time["hour"]) % 12 + 12 * (time["half"] == "p") if time["half"] else int(time["hour"])
    zone = f"{time['sign']}{time['hours']:0>2}:{time['minutes'] or '00'}" if time["sign"] else "Z" * bool(time["utc"])
    try:
        return parse_time(f"{year}-{month:0>2}-{date['d']:0>2} {hour}:{time['minute']}{time['second'] or ''}{zone}")
    except ValueError:
        return None
