"""Gather what was typed for each question, from an answer sheet or a Markdown answer file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.course.quizzes import answers_in_markdown
from grader.files.decoding import decode
from grader.files.yaml_records import suggestion
from grader.model.course import Course
from grader.model.quiz import Question, Quiz
from grader.model.text import shorten
from grader.quiz.answers.errors import InvalidAnswerError
from grader.quiz.answers.mark import is_blank, read_answer
from grader.quiz.sheets.entries import SheetEntry, require_small, split_sheet
from grader.quiz.sheets.markdown import HEADING, added_text, answer_sections
from grader.quiz.sheets.other_version import asked_otherwise
from grader.quiz.sheets.remarks import Remark, remarks_on
from grader.quiz.text import comparable

_MOST_UNKNOWN = 20


@dataclass
class Collected:
    typed: dict[str, str] = field(default_factory=dict)  # by question id
    doubts: dict[str, str] = field(default_factory=dict)  # why a person must decide, by question id
    remarks: list[Remark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def answer_file(course: Course, quiz: Quiz) -> str:
    """Like `Course.answer_file`, and for quizzes that course.yaml does not list too."""
    return course.answer_file(quiz.id) if quiz.id in course.settings.quizzes else f"quizzes/{quiz.id}.answers.yaml"


def untouched_markdown(course: Course, quiz: Quiz) -> str:
    try:
        return decode((course.root / answer_file(course, quiz)).read_bytes())
    except FileNotFoundError:
        return f"# {quiz.title}\n\n{HEADING}\n"


def collect(course: Course, quiz: Quiz, questions: Sequence[Question], text: str, in_place: bool = False) -> Collected:
    """Raises FileError if the file is too large to read."""
    if not answers_in_markdown(course, quiz.id):
        collected = from_sheet(questions, text, quiz.title)
        for id in filter(collected.typed.__contains__, asked_otherwise(questions, text)):
            collected.doubts[id] = f"The sheet asks '{id}' with other numbers or choices than the quiz now has."
        return collected
    require_small(text)
    return _from_markdown(questions[0], text, untouched_markdown(course, quiz), in_place or course.is_learners_copy)


def from_sheet(questions: Sequence[Question], text: str, title: str = "") -> Collected:
    entries, notes = split_sheet(questions, text)
    collected = Collected(notes=notes)
    given: dict[str, list[SheetEntry]] = {}
    for entry in entries:
        if entry.question and (entry.problem or not is_blank(entry.question, entry.text)):
            given.setdefault(entry.question.id, []).append(entry)
    for question in questions:
        if question.id in given:
            _reconcile(collected, question, given[question.id])
    unanswered = {question.id: question for question in questions if question.id not in given}
    strays = [entry for entry in entries if not entry.question]
    for entry in strays[:_MOST_UNKNOWN]:
        advice = suggestion(entry.key, [*unanswered]) if unanswered and entry.key else ""
        advice = f" {advice}" if advice.startswith("Did") else ""
        notes.append(
            f"line {entry.line}: there is no question '{shorten(entry.key, 60)}', so it was not read.{advice}"
            if entry.key
            else f"line {entry.line}, '{shorten(entry.text, 60)}', was not read. Write `id: answer`."
        )
    collected.remarks = [*remarks_on(questions, title, text, entries)]
    return collected


def _reconcile(collected: Collected, question: Question, entries: list[SheetEntry]) -> None:
    texts = list(dict.fromkeys(entry.text for entry in entries))
    lines = shorten(", ".join(str(entry.line) for entry in entries), 40)
    collected.typed[question.id] = texts[0]
    if len(entries) > 1:
        if len(texts) > 5 or len({_meaning(question, text) for text in texts}) > 1:
            collected.typed[question.id] = "\n\n".join(texts)
            collected.doubts[question.id] = f"'{question.id}' is repeated, on lines {lines}, with different answers."
        else:
            collected.notes.append(f"'{question.id}' is repeated, on lines {lines}, with the same answer.")
    elif entries[0].problem:
        collected.doubts[question.id] = f"The answer to '{question.id}' on line {lines} {entries[0].problem}."


def _meaning(question: Question, text: str) -> object:
    try:
        return read_answer(question, text)
    except InvalidAnswerError:
        return comparable(text)


def _from_markdown(question: Question, text: str, untouched: str, in_place: bool) -> Collected:
    # Where the learner works inside the course's folder, the course's own file is their answer.
    prompts = [] if in_place else [section.text for section in answer_sections(untouched)]
    answers = []
    for section in answer_sections(text, None if in_place else untouched):
        answer = section.text
        for prompt in prompts:
            answer = "" if comparable(answer) == comparable(prompt) else answer.removeprefix(prompt).strip()
        if not is_blank(question, answer):
            answers.append(answer)
    answers = list(dict.fromkeys(answers))
    if len(answers) > 1:
        return Collected({question.id: "\n\n".join(answers)}, notes=[f"'{HEADING}' is repeated, so all are shown."])
    if answers:
        return Collected({question.id: answers[0]})
    if not is_blank(question, elsewhere := added_text(text, untouched)):
        note = f"nothing stands under '{HEADING}', so the text added elsewhere was taken as the answer."
        return Collected({question.id: elsewhere}, notes=[note])
    return Collected()
