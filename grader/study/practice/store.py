"""Practice progress, in SQLite: each answer is one transaction, safe from a kill or a second process."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from grader.model.errors import FileError, GraderError

FORMAT = 1

_TABLES = (
    """cards (quiz TEXT, question TEXT, asks TEXT, answers TEXT, due REAL, reviewed REAL, stability REAL,
              credit REAL, schedule TEXT, PRIMARY KEY (quiz, question))""",
    "reviews (quiz TEXT, question TEXT, seed TEXT, reviewed REAL, credit REAL, PRIMARY KEY (quiz, question, seed))",
)


class Card(NamedTuple):
    """The progress on one question. Times are seconds since 1970."""

    quiz: str
    question: str
    asks: str  # a digest of the question's text, by which a renamed question is recognised
    answers: str  # a digest of its key: when that changes, what was learnt is out of date
    due: float
    reviewed: float
    stability: float  # days
    credit: float  # of the last answer
    schedule: str  # fsrs's own record


def read_cards(path: Path) -> list[Card]:
    if not path.exists():
        return []
    with _connected(path) as database:
        return list(map(Card._make, database.execute("SELECT * FROM cards"))) if _format(database, path) else []


def questions_seen(path: Path, quizzes: list[str]) -> dict[str, set[str]]:
    """By quiz, for those of `quizzes` that have any."""
    seen: dict[str, set[str]] = {}
    if path.exists():
        query = f"SELECT quiz, question FROM cards WHERE quiz IN ({', '.join('?' * len(quizzes))})"
        with _connected(path) as database:
            for quiz, question in database.execute(query, quizzes) if _format(database, path) else ():
                seen.setdefault(quiz, set()).add(question)
    return seen


class Transaction:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def cards_like(self, quiz: str, question: str, asks: str) -> list[Card]:
        query = "SELECT * FROM cards WHERE (quiz = ? AND question = ?) OR asks = ?"
        return list(map(Card._make, self._database.execute(query, (quiz, question, asks))))

    def save(self, card: Card, seed: str) -> None:
        """A draw counts once, however often its answer is sent."""
        review = (card.quiz, card.question, seed, card.reviewed, card.credit)
        if self._database.execute("INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?, ?)", review).rowcount:
            self._database.execute("REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", card)


@contextmanager
def transaction(path: Path) -> Iterator[Transaction]:
    """Other writers wait until this ends."""
    with _connected(path) as database:
        database.execute("BEGIN IMMEDIATE")
        if not _format(database, path):
            for table in _TABLES:
                database.execute(f"CREATE TABLE {table}")
            database.execute(f"PRAGMA user_version = {FORMAT}")
        yield Transaction(database)
        database.execute("COMMIT")


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            yield database
    except (OSError, sqlite3.OperationalError) as error:
        raise GraderError(
            f"Could not use {path}: {error}. Earlier progress is kept; fix that and try again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise FileError(path, None, f"is damaged ({error}). Move it away to start afresh.") from error


def _format(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise FileError(path, None, "was written by a newer rope-grader. Upgrade to carry on with it.")
    return version
