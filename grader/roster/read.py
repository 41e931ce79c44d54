"""The class list: who is missing, what people are called, and when their work came."""

import re
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from grader.intake.source import Discovered, Source
from grader.intake.student_ids import safe_id
from grader.model.classroom import Person
from grader.model.errors import FileError
from grader.model.text import listed, visible
from grader.roster.csv_table import CsvRow, CsvTable, read_table
from grader.roster.match import Roster, RosterEntry, is_groups_name, is_persons_name, match, namesakes
from grader.roster.times import read_times

# Titles are matched as `csv_table.plain_title` gives them.
_ID = re.compile(
    r"(?:student|user|sisuser|sislogin|login|canvas|canvasuser|net|github|orgdefined|roster|integration)?id(?:number|no)?|sid|uid"
    r"|identifier|student(?:number|no)|(?:github)?(?:user(?:name)?|login)|github|(?:student)?repo(?:sitory)?(?:name)?"
)
_EMAIL = re.compile(r"(?:student)?e?mail(?:address)?")
_NAME = re.compile(r"(?:full|student|display|sortable)?name|student")
_FIRST, _LAST = re.compile(r"(?:first|given|fore)names?|first"), re.compile(r"(?:last|family|sur)name|last")
_GROUP, _STATUS = re.compile("group(?:name)?"), re.compile("status")
_TIME = re.compile(
    r"(?:date|time)?submitted(?:at|on|date|time)?|submission(?:time|date)|handedin(?:at)?|timestamp"
    r"|lastmodifiedsubmission"
)
_KNOWN = re.compile("|".join(title.pattern for title in (_ID, _EMAIL, _NAME, _FIRST, _LAST, _TIME)))
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_PARTICIPANT = re.compile(r"\D{3,}(\d+)")
_WORKSHEET_COLUMNS = 7  # at least
_NOT_PEOPLE = ("points possible", "student, test", "test student")  # rows of Canvas's gradebook


def read_roster(path: Path, times: bool = True) -> Roster:
    table = read_table(path, _KNOWN.fullmatch)
    ids, emails = table.columns(_ID), table.columns(_EMAIL)
    names = table.columns(_NAME)[:1] or table.columns(_FIRST)[:1] + table.columns(_LAST)[:1]
    worksheet = _is_worksheet(table)
    if worksheet:  # whose titles may be in another language
        ids, names = sorted({0, *ids}), names or ([1] if table.column(_STATUS) != 1 and len(table.header) > 1 else [])
    elif not (ids or emails or names):
        if any(cell.strip() for cell in table.header[1:]):
            raise FileError(path, None, "has no column titled id, username, email or name. Add a row of titles.")
        table.rows.insert(0, CsvRow(1, table.header))  # a bare list of ids
        ids = [0]
    rows = [row for row in table.rows if any(re.search(r"\w", row.get(at)) for at in ids + emails + names)]
    rows = [row for row in rows if row.get(0).lower() not in _NOT_PEOPLE and not row.get(0).startswith("#")]
    if not rows:
        raise FileError(path, None, "lists nobody. Add a row for each student.")
    time = table.column(_TIME) if times else None
    group = table.column(_GROUP)
    stamps = [None] * len(rows) if time is None else read_times(table, rows, time)
    entries: dict[tuple[str, ...], RosterEntry] = {}
    for row, stamp in zip(rows, stamps, strict=True):
        own = [row.get(column) for column in ids]
        if worksheet:
            own.insert(0, _PARTICIPANT.sub(r"\1", own[0]))
        own += [text for column in emails for text in (row.get(column), row.get(column).partition("@")[0])]
        name = " ".join(" ".join(map(row.get, names)).split())
        email = next((text for text in (*map(row.get, emails), *row.cells) if _ADDRESS.fullmatch(text.strip())), "")
        entry = RosterEntry(
            row, tuple(own), name, row.get(group), stamp, email.strip() * _is_own(email, own, worksheet)
        )
        first = entries.setdefault(entry.ids if any(own) else (str(row.line),), entry)
        if first[1:] != entry[1:]:
            cause = f"'{next(filter(None, own))}' is on line {first.row.line} too, with other details. Keep one."
            raise FileError(path, row.line, cause)
    return Roster(table, [*entries.values()], worksheet)


def _is_own(email: str, ids: list[str], is_worksheet: bool) -> bool:
    """An address in some other column may be a tutor's. A worksheet has only one, under a title in any language."""
    return is_worksheet or email in ids


def _is_worksheet(table: CsvTable) -> bool:
    """Moodle translates every title, but its first column is always one word and a number, as "Participant 7"."""
    prefixes = {row.get(0).rstrip("0123456789") for row in table.rows}
    if len(prefixes) != 1 or not all(_PARTICIPANT.fullmatch(row.get(0)) for row in table.rows):
        return False
    translated = len(table.header) >= _WORKSHEET_COLUMNS and any(title.endswith(")") for title in table.header)
    return translated or prefixes == {"Participant "}


def apply_roster(
    roster: Roster, found: Discovered, earlier: Collection[str] = ()
) -> tuple[Discovered, tuple[Person, ...]]:
    """Sources with their names and hand-in times, and who handed nothing in, either now or to an `earlier` run."""
    students = {source.student: source.name for source in found.sources}
    matches, best = match(
        roster, [*students.items(), *((student, "") for student in earlier if student not in students)]
    )
    present = {entry.row.line for entries in matches for entry in entries}
    claimed: dict[int, list[str]] = {}
    spare = [entry for entry in roster.entries if entry.row.line not in present]
    has_spare_time = any(entry.submitted_at for entry in spare)
    sources, unmatched = [], []
    for source, entries in zip(found.sources, matches, strict=False):
        for entry in entries:
            claimed.setdefault(entry.row.line, []).append(source.student)
        if entries:
            sources.append(_described(source, entries[0]))
        else:
            unmatched.append((source.student, source.name))
            # That time may be theirs. Canvas and Blackboard say for themselves who was late.
            may_be_late = has_spare_time and source.lms in ("", "moodle")
            sources.append(replace(source, flagged_late=True) if may_be_late else source)
    file = roster.table.path.name
    notes = [f"{listed(ids)} each match line {line} of {file}." for line, ids in claimed.items() if len(ids) > 1]
    if unmatched:
        notes.append(f"Graded, but matching no one row of {file}: {listed([student for student, _ in unmatched])}.")
    guesses = zip(unmatched, namesakes(spare, unmatched), strict=True)
    if likely := [f"{student} may be {row}" for (student, _), row in guesses if row]:
        notes.append(f"By name, {listed(likely)}. A name alone is no match: put the id in {file}.")
    named = [
        (one.name, own[0].name)
        for one, own in zip(found.sources, matches, strict=False)
        if one.lms == "canvas" and len(own) == 1 and own[0].name
    ]
    if spare and 2 * sum(not is_persons_name(*pair) for pair in named) > len(named):
        notes.append(
            f"Most names in the download are not those in {file}. If they are groups, only one member has each mark: "
            "give Canvas's list of the groups as --roster."
        )
    if roster.is_worksheet and roster.table.column(_TIME) is None:
        notes.append(f"No hand-in times were read from {file}. For lateness, title their column 'submitted'.")

    def person(entry: RosterEntry) -> Person:
        id = safe_id(next(filter(None, (*entry.ids[best:], *entry.ids, entry.name))))
        return Person(id=id, name=entry.name, email=entry.email)

    everyone = [*students, *(student for student in earlier if student not in students)]
    people = {student: (*map(person, entries),) for student, entries in zip(everyone, matches, strict=True) if entries}
    notes = [*found.notes, *map(visible, notes)]
    return Discovered(sources=sources, notes=notes, people=people), (*map(person, spare),)


def _described(source: Source, entry: RosterEntry) -> Source:
    name = entry.group if is_groups_name(source.name, entry.group) else entry.name or source.name
    return replace(source, name=name, submitted_at=entry.submitted_at or source.submitted_at)
