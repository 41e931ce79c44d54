"""The questions to practise: which one is due, what an answer changes, and how well each topic is known."""

import os
import time
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.course.quizzes import quiz_ids
from grader.course.variants import draw
from grader.files.yaml_records import suggestion
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.quiz import Lettered, Question, Quiz, WrittenQuestion
from grader.study.folder import load_for_study, study_folder
from grader.study.practice import scheduling, store
from grader.study.practice.store import Card

Address = tuple[str, str]  # a quiz's id and a question's id


class Turn(Struct, frozen=True):
    """One asking of a question. The three texts are enough to draw it again, so a web address can carry them."""

    quiz: str
    question: str
    seed: str


class Mastery(Struct, frozen=True):
    topic: str
    questions: int
    seen: int
    due: int  # of those seen
    level: float  # from 0 to 1


class Deck:
    """Holds no progress itself, so any number of threads and processes may share one file."""

    def __init__(self, quizzes: Iterable[Quiz], path: Path, topic: str = "") -> None:
        self.path = path
        self._quizzes = {quiz.id: quiz for quiz in quizzes}
        self._all = {
            (quiz.id, question.id): question
            for quiz in self._quizzes.values()
            for question in quiz.questions
            if can_be_practised(question)
        }
        self._questions = {at: one for at, one in self._all.items() if topic.casefold() in self._topic(at).casefold()}
        if not self._all:
            raise UserError("Practice needs a quiz with its keys, and there is none here. Try `grader quiz`.")
        if not self._questions:
            topics = list(dict.fromkeys(map(self._topic, self._all)))
            raise UserError(f"There is no topic called '{topic}'. {suggestion(topic, topics)}")

    def next_turn(self, now: float | None = None) -> Turn | None:
        """The question that has been due for longest, else a new one, else None."""
        cards = self._cards()
        due = [at for at, card in cards.items() if card.due <= (now or time.time())]
        new = [at for at in self._questions if at not in cards]
        if due:
            address = min(due, key=lambda at: cards[at].due)
        elif new:  # in the order written, with the slow, written ones last
            address = min(new, key=lambda at: isinstance(self._questions[at], WrittenQuestion))
        else:
            return None
        return Turn(*address, seed=new_seed())

    def next_due(self) -> float | None:
        """When the next of the questions seen so far falls due, in seconds since 1970."""
        return min((card.due for card in self._cards().values()), default=None)

    def source(self, turn: Turn) -> tuple[Quiz, Question]:
        if (turn.quiz, turn.question) not in self._all:
            raise UserError(f"'{turn.question}' is no longer a question of '{turn.quiz}'. Go on to the next one.")
        return self._quizzes[turn.quiz], self._all[turn.quiz, turn.question]

    def question(self, turn: Turn) -> Question:
        """With its numbers drawn and its choices shuffled."""
        return draw(*self.source(turn), turn.seed, shuffle=True)

    def record(self, turn: Turn, credit: float, now: float | None = None) -> None:
        """Saved before this returns. `credit` is a Check's, or the learner's own mark for a written answer."""
        question = self.source(turn)[1]
        asks, answers = _asks(question), _answers(question)
        with store.transaction(self.path) as progress:
            earlier = self._find([(turn.quiz, turn.question)], progress.cards_like(turn.quiz, turn.question, asks))
            card = Card(turn.quiz, turn.question, asks, answers, 0, 0, 0, 0, "")
            for old in earlier.values():
                card = card._replace(reviewed=old.reviewed, schedule=old.schedule)
            progress.save(scheduling.reviewed(card, credit, now or time.time()), turn.seed)

    def mastery(self, now: float | None = None) -> list[Mastery]:
        now = now or time.time()
        cards = self._cards()
        topics: dict[str, list[Address]] = {}
        for address in self._questions:
            topics.setdefault(self._topic(address), []).append(address)
        rows = []
        for topic, addresses in topics.items():
            seen = [cards[at] for at in addresses if at in cards]
            level = sum(scheduling.mastery(card, now) for card in seen) / len(addresses)
            rows.append(Mastery(topic, len(addresses), len(seen), sum(card.due <= now for card in seen), level))
        return rows

    def _topic(self, address: Address) -> str:
        return self._all[address].topic or self._quizzes[address[0]].title

    def _cards(self) -> dict[Address, Card]:
        cards = self._find(list(self._questions), store.read_cards(self.path))
        return {
            at: card if card.answers == _answers(self._all[at]) else card._replace(due=0, credit=0)
            for at, card in cards.items()
        }

    def _find(self, addresses: Sequence[Address], cards: list[Card]) -> dict[Address, Card]:
        """A question's own card, else the one that it left behind when it was renamed or moved."""
        stored = {(card.quiz, card.question): card for card in sorted(cards, key=lambda card: card.reviewed)}
        found = {at: stored[at] for at in addresses if at in stored}
        if left := {card.asks: card for at, card in stored.items() if at not in self._all}:
            renamed = {at: _asks(self._all[at]) for at in addresses if at not in found}
            found |= {at: left[asks] for at, asks in renamed.items() if asks in left}
        return found


def open_deck(course: Course, names: Sequence[str] = (), topic: str = "") -> Deck:
    """Without `names`, the quizzes that carry no points; failing those, all.

    So that no graded question is given away, one joins them only once it has been practised or self-marked.
    """
    ids, path = quiz_ids(course), progress_file(course)
    chosen = names or [quiz_id for quiz_id in ids if quiz_id not in course.settings.quizzes] or ids
    quizzes = [load_for_study(course, quiz_id) for quiz_id in chosen]
    if others := [quiz_id for quiz_id in ids if not names and quiz_id not in chosen]:
        for quiz_id, seen in store.questions_seen(path, others).items():
            quiz = load_for_study(course, quiz_id)
            quizzes.append(replace(quiz, questions=tuple(one for one in quiz.questions if one.id in seen)))
    return Deck(quizzes, path, topic)


def why_no_practice(course: Course) -> str:
    """Empty if the course may have something to practise."""
    if not (ids := quiz_ids(course)):
        return "This course has no quizzes, so there is nothing to practise."
    if course.settings.handout and all(quiz_id in course.settings.quizzes for quiz_id in ids):
        return (
            "Your instructor keeps this handout's answer keys, so it has no practice questions. "
            "Its quizzes, in `grader quiz` or the Quizzes tab, are marked when you hand them in."
        )
    return ""


def can_be_practised(question: Question) -> bool:
    return question.has_key or (isinstance(question, WrittenQuestion) and bool(question.rubric))


def progress_file(course: Course) -> Path:
    return study_folder(course) / "practice.sqlite3"


def new_seed() -> str:
    return os.urandom(8).hex()


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:16]


def _asks(question: Question) -> str:
    choices = sorted(choice.text for choice in question.choices) if isinstance(question, Lettered) else []
    return _digest([question.ask.split(), choices])


def _answers(question: Question) -> str:
    if not isinstance(question, Lettered):
        return _digest(question.answer)
    choices = question.lettered
    texts = [choices[letter].text for letter in question.key]
    return _digest(sorted(texts) if question.type == "multi" else texts)
