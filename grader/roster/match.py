"""Which row of a roster each submission belongs to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from grader.roster.csv_table import CsvRow, CsvTable

_NUMBER_IN_NAME = re.compile(r"(?<![^\W_])\d{4,}(?![^\W_])")  # as in Ada_Quill_4101


class RosterEntry(NamedTuple):
    row: CsvRow
    ids: tuple[str, ...]  # one for each way that the roster identifies people; some may be empty
    name: str
    group: str  # where work is handed in by teams
    submitted_at: datetime | None
    email: str = ""


class Roster(NamedTuple):
    table: CsvTable
    entries: list[RosterEntry]
    is_worksheet: bool  # Moodle's

    @property
    def ids(self) -> set[str]:
        return {text for entry in self.entries for text in entry.ids if text}


def _key(text: str) -> str:
    """Spreadsheets drop an id's leading zeros, and may add a decimal point."""
    text = unicodedata.normalize("NFC", text).casefold().lstrip("'@")
    number = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", text)
    return number[1] if number else text


def words_of(name: str) -> list[str]:
    letters = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", letters.casefold())


def _name_keys(name: str) -> set[str]:
    """The words in any order, and run together from any of them, as Canvas writes "Ada Quill" as quillada."""
    words = words_of(name)
    return {" ".join(sorted(words)), *("".join(words[at:] + words[:at]) for at in range(len(words)))} - {""}


def is_persons_name(name: str, person: str) -> bool:
    return any(word in "".join(words_of(name)) for word in words_of(person))


def is_groups_name(name: str, group: str) -> bool:
    """Canvas runs a name's words together, and may take a number out of it."""
    given, whole = ("".join(words_of(text)) for text in (name, group))
    return bool(given) and (given == whole or re.sub(r"\d", "", given) == re.sub(r"\d", "", whole) != "")


def match(roster: Roster, students: Sequence[tuple[str, str]]) -> tuple[list[list[RosterEntry]], int]:
    """The entries of each (id, name): one, none, or a whole team. Also which of their `ids` fits the class best.

    A name is never enough, since a namesake may not be on the roster. `namesakes` offers it as a suggestion.
    """
    columns: list[dict[str, list[RosterEntry]]] = [{} for _ in roster.entries[0].ids]
    teams: dict[str, list[RosterEntry]] = {}
    for entry in roster.entries:
        for column, text in zip(columns, entry.ids, strict=True):
            column.setdefault(_key(text), []).append(entry)
        teams.setdefault(" ".join(words_of(entry.group)), []).append(entry)
    keys = [*_spellings([student for student, _ in students])]
    for (student, _), own in zip(students, keys, strict=True):
        for number in map(_key, _NUMBER_IN_NAME.findall(student)):  # a number alone might be a year or an upload's
            numbered = (entry for column in columns for entry in column.get(number, ()))
            own += [number] * any(is_persons_name(student, entry.name) for entry in numbered)
    hits = [[key for own in keys for key in own if key in column] for column in columns]
    order = sorted(range(len(columns)), key=lambda at: -len(hits[at]))
    # One person's number in one system can be another's in the next, so a class is taken to use one numbering.
    numbers = [sum(map(str.isdecimal, found)) for found in hits]
    matches = []
    for (_, name), own in zip(students, keys, strict=True):
        found: list[RosterEntry] = []
        for key in own:
            fit = numbers if key.isdecimal() else [len(found) for found in hits]
            having = [at for at in order if key in columns[at]]
            best = max(numbers if key.isdecimal() else (fit[at] for at in having), default=0)
            rows = {entry.row.line: entry for at in having if fit[at] == best for entry in columns[at][key]}
            if found := [*rows.values()]:
                break
        if roster.is_worksheet and (words := words_of(name)):
            if team := teams.get(" ".join(words)):
                matches.append(team)
                continue
            # A team's number may be some other student's too.
            found = [entry for entry in found if _could_be_called(entry, words)]
        if len(found) == 1 and is_groups_name(name, found[0].group):  # Canvas gives a group's work one member's id
            matches.append(teams[" ".join(words_of(found[0].group))])
        else:
            matches.append(found if len(found) == 1 else [])
    return matches, order[0] if order else 0


def namesakes(entries: Sequence[RosterEntry], students: Sequence[tuple[str, str]]) -> list[str]:
    """For each (id, name), the line that has such a name, as "line 4 (Ada Quill)", or else nothing."""
    named: dict[str, list[RosterEntry]] = {}
    for entry in entries if students else ():
        for key in _name_keys(entry.name):
            named.setdefault(key, []).append(entry)
    found = ([entry for text in own for entry in named.get(" ".join(sorted(words_of(text))), ())] for own in students)
    return [f"line {entries[0].row.line} ({entries[0].name})" if entries else "" for entries in found]


def _could_be_called(entry: RosterEntry, words: list[str]) -> bool:
    """Under blind marking, everyone is called by the word that their identifier starts with."""
    identifier = "".join(words_of(entry.row.get(0)))
    return bool({*words} & {*words_of(entry.name)}) or identifier.startswith("".join(words))


def _spellings(students: list[str]) -> Iterator[list[str]]:
    """Each id, and then without the "lab2-" that cloned repositories share."""
    prefixes = [[student[: cut.end()] for cut in re.finditer(r"[-_]", student)] for student in students]
    uses = Counter(prefix for own in prefixes for prefix in own)
    for student, own in zip(students, prefixes, strict=True):
        # A few people may share a first name, but not one with a number in it.
        few = {prefix: 2 if re.search(r"[^\W\d_]\d", prefix) else len(students) for prefix in own}
        shared = [prefix for prefix in own if uses[prefix] > max(1, min(len(students) / 2, few[prefix]))]
        yield [key for prefix in ("", *shared) if (key := _key(student.removeprefix(prefix)))]
