"""The marks file: everything that the instructor decided, which no regrade may lose."""

import hashlib
import unicodedata
from functools import cached_property
from typing import Annotated, ClassVar, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.model.course import Points
from grader.model.result import Criterion, Item, Response
from grader.model.times import parse_time

FORMAT = 2
LONGEST_ANSWER = 2000  # characters; a longer one is kept as its opening and a digest

# How the message on an answer with two readings ends, before and after a person has settled it.
UNDECIDED = " Until it is corrected, a person must decide."
DECIDED = " A person has now decided."
NEARLY_ACCEPTED = "needs a person to read it, since"  # begins the only doubts that tell something of the key

T = TypeVar("T")
EntryKey = tuple[str, ...]  # the section, then what the entry is about


def plain(text: str) -> str:
    """Spacing, line breaks and the way that an accent is encoded do not make two texts differ."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def answer_key(text: str) -> str:
    """An answer as the marks file holds it. Answers with one key are identical, and share a mark."""
    text = plain(text)
    if len(text) <= LONGEST_ANSWER:
        return text
    return f"{text[:200].rstrip()}… sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def rubric_of(response: Response) -> tuple[Criterion, ...]:
    return response.rubric or (Criterion(text="The answer is right"),)


def open_notes(item: Item) -> tuple[str, ...]:
    """The item's notes, without those on an answer that a person has since settled."""
    if not item.notes or item.kind != "quiz":
        return item.notes
    settled = {check.id: check.message.removesuffix(DECIDED) for check in item.checks if DECIDED in check.message}
    shared = {*settled.values()} - {c.message.partition(UNDECIDED)[0] for c in item.checks if UNDECIDED in c.message}
    endings = (*(f": {cause}" for cause in shared), *(f": for '{id}', {cause}" for id, cause in settled.items()))
    return tuple(note for note in item.notes if not note.endswith(endings))


def mark_key(quiz: str, question: str, text: str) -> EntryKey:
    return "marks", quiz, question, answer_key(text)


class Mark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Rubric lines are named by their words, so that editing the rubric cannot move a tick to another line."""

    SUBJECT: ClassVar = ("quiz", "question", "answer")

    quiz: str
    question: str
    answer: str
    met: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()  # in place of ticks: the choices that an ambiguous answer meant
    comment: str = ""
    by: str = ""

    @property
    def key(self) -> EntryKey:
        return mark_key(self.quiz, self.question, self.answer)

    def ticks(self, rubric: tuple[Criterion, ...]) -> tuple[int, ...] | None:
        """The indexes of the lines met, or None if the rubric has a line that this mark does not judge just once."""
        lines = [plain(criterion.text) for criterion in rubric]
        met = [plain(line) for line in self.met]
        judged = met + [plain(line) for line in self.missed]
        if any(judged.count(line) != lines.count(line) for line in lines):
            return None
        return tuple(index for index, line in enumerate(lines) if lines[:index].count(line) < met.count(line))


class LineNote(Struct, frozen=True, kw_only=True, omit_defaults=True):
    file: str = ""  # the exercise's own, unless it is named
    line: Annotated[int, Meta(ge=0)] = 0  # 0 for the whole file
    code: str = ""  # the line's text, by which review finds it again in a later version
    comment: str = ""
    reason: str = ""  # one of `adjustments`


class CodeMark(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """With no notes, it says that the code was read."""

    SUBJECT: ClassVar = ("student", "item", "version")

    student: str
    item: str
    version: str = ""  # of the code that was read; without one, it is for any
    notes: tuple[LineNote, ...] = ()
    by: str = ""

    @property
    def key(self) -> EntryKey:
        return "code", self.student, self.item, self.version


class Adjustment(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A deduction or bonus, which any number of notes on code may give."""

    SUBJECT: ClassVar = ("reason",)

    reason: str
    points: Annotated[float, Meta(ge=-1e6, le=1e6)]
    by: str = ""

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("a deduction or bonus needs a reason, which the student will read. Add one.")

    @property
    def key(self) -> EntryKey:
        return "adjustments", plain(self.reason)


# What `grader review` writes, by the section that lists it. Each has a `key`, made of its SUBJECT fields, and a `by`.
Entry = Mark | CodeMark | Adjustment
SECTIONS: dict[str, type[Entry]] = {"marks": Mark, "code": CodeMark, "adjustments": Adjustment}


def distinct(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """One of each that says something else, whoever said it."""
    unsigned = [replace(entry, by="") for entry in entries] if len(entries) > 1 else entries
    return tuple(entry for at, entry in enumerate(entries) if unsigned.index(unsigned[at]) == at)


class ScoreOverride(Struct, frozen=True, kw_only=True):
    score: Points
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ValueError("an override needs a reason, which the student will read. Add one.")


class Extension(Struct, frozen=True, kw_only=True):
    until: str = ""
    waived: bool = False  # no penalty, whenever the work came
    reason: str = ""  # for the instructor's own records; no report shows it

    def __post_init__(self) -> None:
        if bool(self.until) == self.waived:
            raise ValueError("an extension needs either `until: 2030-01-31 23:59` or `waived: true`. Give one.")
        if self.until:
            parse_time(self.until)


class Marks(Struct, frozen=True, kw_only=True, dict=True):
    format: int = FORMAT
    overrides: dict[str, dict[str, ScoreOverride]] = {}  # by student, then item
    extensions: dict[str, Extension] = {}  # by student
    submitted: dict[str, str] = {}  # by student: when the work came, on the instructor's word
    dropped: dict[str, tuple[str, ...]] = {}  # by item: its checks or questions that no longer count
    keep: dict[str, Annotated[int, Meta(ge=1)]] = {}  # by student: the attempt that counts, whatever the course says
    hints: dict[str, str] = {}  # by group: what to tell the students whose code fails in that way
    marks: tuple[Mark, ...] = ()
    code: tuple[CodeMark, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()

    @cached_property
    def entries(self) -> dict[EntryKey, tuple[Entry, ...]]:
        """Two under one key disagree, as after a merge of two markers' files. Neither is then applied."""
        found: dict[EntryKey, tuple[Entry, ...]] = {}
        for section in SECTIONS:
            for entry in getattr(self, section):
                key = entry.key
                found[key] = (*found.get(key, ()), entry)
        return {key: distinct(entries) for key, entries in found.items()}

    @cached_property
    def code_marks(self) -> dict[tuple[str, str], list[CodeMark]]:
        """By student and exercise, for every version of their code."""
        found: dict[tuple[str, str], list[CodeMark]] = {}
        for mark in self.code:
            found.setdefault((mark.student, mark.item), []).append(mark)
        return found

    def agreed(self, key: EntryKey, kind: type[T]) -> T | None:
        entries = self.entries.get(key, ())
        return entries[0] if len(entries) == 1 and isinstance(entries[0], kind) else None
