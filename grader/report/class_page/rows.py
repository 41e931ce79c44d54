"""The little that the class page and grades.csv keep of each result."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from typing import Any, Literal, TypeVar

from msgspec import Struct

from grader.model.classroom import Person
from grader.model.marks import open_notes, plain
from grader.model.result import Check, Diagnosis, Item, Result, Status
from grader.model.text import shorten
from grader.report import wording

T = TypeVar("T", bound=Hashable)

SHORT_LINES = 10

RowStatus = Literal["final", "pending", "ungraded", "public_only", "early", "outdated", "missing"]


class ItemOutline(Struct, frozen=True, cache_hash=True):
    """What an item asks, which is nearly always the same for the whole class."""

    id: str
    title: str
    quiz: bool
    max_score: float
    checks: tuple[tuple[str, str, float, bool], ...]  # id, title, weight, dropped


class DiagnosisOutline(Struct, frozen=True):
    function: str
    name: str  # of the known mistake or general fault
    hint: str
    group: str  # its id, once the search has given it one
    example: str
    advice: str


class ItemOutcome(Struct, frozen=True):
    """How one student did on one item."""

    outline: ItemOutline
    score: float | None  # None where a number would pass for a mark that nobody gave
    pending: bool
    statuses: tuple[Status, ...]
    answers: tuple[tuple[float, tuple[str, ...], str], ...]  # by question: credit, chosen letters, any wrong words
    mistakes: tuple[DiagnosisOutline, ...]


class StudentRow(Struct, frozen=True, kw_only=True):
    student: str
    name: str
    status: RowStatus
    score: float | None = None
    max_score: float | None = None
    pending: float | None = None
    outcomes: tuple[ItemOutcome, ...] = ()
    digest: str = ""  # empty where little or no code was written
    notes: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    late: str = ""
    unconfined: bool = False
    attempt: str = ""  # which of several

    @property
    def label(self) -> str:
        name = " ".join(self.name.split())
        return f"{name} ({self.student})" if name and name != self.student else self.student


def missing_row(person: Person) -> StudentRow:
    return StudentRow(student=person.id, name=person.name, status="missing")


class RowMaker:
    """Makes rows that share whatever they have in common, so that a large class takes little memory."""

    def __init__(self, stubs: Iterable[str]) -> None:
        self._given = {"", *(line.strip() for stub in stubs for line in stub.split("\n"))}
        self._shared: dict[Any, Any] = {}

    def row(self, result: Result) -> StudentRow:
        outcomes = tuple([self._outcome(item, result.public_only) for item in result.items])
        wrote_code = any(set(done.statuses) - {"not_attempted"} for done in outcomes if not done.outline.quiz)
        ran_code = any({*done.statuses} - {"error", "pending"} for done in outcomes if not done.outline.quiz)
        ran_code &= wrote_code or bool(result.digest)
        errors = [
            f"{item.id}: {check.message}"
            for item, done in zip(result.items, outcomes, strict=True)
            if "error" in done.statuses and not item.override
            for check in item.checks
            if check.status == "error" and not check.dropped
        ]
        notes = [*result.notes, *[f"{item.id}: {note}" for item in result.items for note in _costly_notes(item)]]
        return StudentRow(
            student=result.student,
            name=result.name,
            status=_status(result),
            score=_score(result, result.public_only),
            max_score=None if result.public_only else result.max_score,
            pending=None if result.public_only else result.pending,
            outcomes=outcomes,
            digest=result.digest if wrote_code and not self._is_short(result) else "",
            notes=self._share(tuple(notes)),
            errors=self._share(tuple(dict.fromkeys(errors))),
            late=wording.lateness(result),
            attempt=f"attempt {result.attempt} of {len(result.attempts)}" if result.attempts else "",
            unconfined=result.confinement == "none" and ran_code,
        )

    def _is_short(self, result: Result) -> bool:
        """Then two students may well write the very same."""
        if not result.work:
            return False
        lines = (line.strip() for source in result.work.code.values() for line in source.split("\n"))
        return next(islice((line for line in lines if line not in self._given), SHORT_LINES, None), None) is None

    def _outcome(self, item: Item, public_only: bool) -> ItemOutcome:
        quiz = item.kind == "quiz"
        asked = tuple([(check.id, check.title, check.weight, check.dropped) for check in item.checks])
        answers = [
            self._share((check.credit, check.response.chosen if check.response else (), _wrong_words(check)))
            for check in (item.checks if quiz else ())
        ]
        mistakes = [self._share(_outline(found)) for found in item.diagnoses if found.fault != "not_attempted"]
        return ItemOutcome(
            self._share(ItemOutline(item.id, item.title, quiz, item.max_score, asked)),
            _score(item, public_only),
            bool(item.pending) and not public_only,
            self._share(tuple([check.status for check in item.checks])),
            tuple(answers),
            tuple(mistakes),
        )

    def _share(self, value: T) -> T:
        shared: T = self._shared.setdefault(value, value)
        return shared


def _outline(found: Diagnosis) -> DiagnosisOutline:
    group = found.groups[0] if found.searched and found.groups else ""
    return DiagnosisOutline(
        found.function, found.mistake or found.fault, found.hint, group, found.example or "", found.advice
    )


def _costly_notes(item: Item) -> Sequence[str]:
    """Those that may have cost points. The student's report has them all."""
    if not item.notes or (not item.pending and (item.all_passed or item.override)):
        return ()
    is_skip_blamed = any("was skipped" in check.message for check in item.checks)
    return [note for note in open_notes(item) if is_skip_blamed or not note.startswith("Skipped ")]


def _wrong_words(check: Check) -> str:
    """Of an answer that is typed out, and is neither an essay nor a pick of the choices."""
    response = check.response
    if not response or check.status not in ("failed", "partial") or (response.written and not response.unclear):
        return ""
    return "" if response.chosen else shorten(plain("; ".join(response.choices) or response.text), 200)


def _status(result: Result) -> RowStatus:
    if result.public_only:
        return "public_only"
    return "ungraded" if result.ungraded else "early" if result.early else "pending" if result.pending else "final"


def _score(graded: Item | Result, public_only: bool) -> float | None:
    return None if public_only or graded.ungraded or wording.undecided(graded) else graded.score
