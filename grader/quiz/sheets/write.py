"""Write answer sheets: blank, with the keys, or with one more answer."""

import json
import re
from collections.abc import Mapping, Sequence

from grader.course.quizzes import answers_in_markdown
from grader.course.variants import sheet_questions
from grader.model.course import Course
from grader.model.quiz import Question, Quiz, WrittenQuestion
from grader.model.text import visible
from grader.quiz.keys import typed_key
from grader.quiz.sheets.entries import split_sheet
from grader.quiz.sheets.markdown import DRAFT, HEADING, answer_sections
from grader.quiz.sheets.printed import above_entry, heading
from grader.quiz.sheets.read import from_sheet, untouched_markdown


def blank_sheet(course: Course, quiz: Quiz) -> str:
    """For a quiz answered in Markdown, that file as it is handed out."""
    if answers_in_markdown(course, quiz.id):
        return untouched_markdown(course, quiz)
    return _sheet(quiz, sheet_questions(course, quiz), {})


def key_sheet(course: Course, quiz: Quiz) -> str:
    """An answer file that earns full marks."""
    questions = sheet_questions(course, quiz)
    if answers_in_markdown(course, quiz.id):
        return _markdown_with(untouched_markdown(course, quiz), typed_key(questions[0]))
    return _sheet(quiz, questions, {question.id: typed_key(question) for question in questions})


def with_answer(course: Course, quiz: Quiz, text: str, question_id: str, typed: str) -> str:
    """`text` with one answer set. Whatever that replaces stays behind as a comment."""
    typed = visible(typed.replace("\r\n", "\n")).strip()
    if answers_in_markdown(course, quiz.id):
        return _markdown_with(text, typed)
    questions = sheet_questions(course, quiz)
    before = from_sheet(questions, text)
    if before.typed.get(question_id, "") == typed and question_id not in before.doubts:
        return text
    question = next(question for question in questions if question.id == question_id)
    alone = from_sheet(questions, "\n".join(_entry(question, typed))).typed
    wanted = {other: answer for other, answer in before.typed.items() if other != question_id} | alone
    edited = _edited(questions, text, question, typed)
    if from_sheet(questions, edited).typed == wanted:
        return edited
    # Such as a sheet written as JSON, where an answer has no lines of its own.
    return "\n".join([_sheet(quiz, questions, wanted), *_as_comments(text.split("\n")), ""])


def _sheet(quiz: Quiz, questions: Sequence[Question], answers: Mapping[str, str]) -> str:
    lines = _comments(heading(quiz.title))
    for question in questions:
        lines += ["", *_comments(above_entry(question))]
        lines += _entry(question, answers.get(question.id, ""))
    return "\n".join([*lines, ""])


def _comments(lines: list[str]) -> list[str]:
    return [f"# {line}".rstrip() for line in lines]


def _as_comments(lines: list[str]) -> list[str]:
    return [f"# was: {line}" for line in lines if line.strip()]


def _entry(question: Question, typed: str) -> list[str]:
    """Valid YAML, whatever was typed."""
    if not typed:
        return [f"{question.id}: "]
    if "\n" in typed or isinstance(question, WrittenQuestion):
        if all(line == line.strip() for line in typed.split("\n")):
            return [f"{question.id}: |", *(f"  {line}".rstrip() for line in typed.split("\n"))]
    elif re.fullmatch(r"-?\w[\w ,.()/+^-]*", typed) and typed != "null":
        return [f"{question.id}: {typed}"]
    return [f"{question.id}: {json.dumps(typed, ensure_ascii=False)}"]


def _edited(questions: Sequence[Question], text: str, question: Question, typed: str) -> str:
    lines = text.removesuffix("\n").split("\n")
    entries = [entry for entry in split_sheet(questions, text)[0] if entry.question is question and entry.last_line]
    if not entries:
        return "\n".join([*lines, *_entry(question, typed), ""])
    for entry in reversed(entries):
        old = lines[entry.line - 1 : entry.last_line]
        kept = _as_comments(old) if any(entry.parts) else []
        new = _entry(question, typed) if entry is entries[-1] else []
        lines[entry.line - 1 : entry.last_line] = [*kept, *(" " * entry.indent + line for line in new)]
    return "\n".join([*lines, ""])


def _markdown_with(text: str, typed: str) -> str:
    # A heading or a comment inside the answer would end it or hide part of it.
    typed = re.sub(r"(?m)^( {0,3})(?=#)", r"\1\\", typed).replace("<!--", "<\\!--")
    lines = text.removesuffix("\n").split("\n")
    sections = answer_sections(text)
    if [section.text for section in sections] == [typed]:
        return text
    if not sections:
        return "\n".join([*lines, "", HEADING, "", typed, ""])
    for section in reversed(sections):
        start = section.heading + (lines[section.heading].strip() == HEADING)
        old = "\n".join(lines[start : section.end]).strip()
        kept = [f"{DRAFT}{old.replace(DRAFT, '').replace('-->', '')} -->", ""] if old else []
        lines[section.heading : section.end] = [HEADING, "", typed, "", *kept] if section is sections[0] else kept
    return "\n".join(lines).rstrip("\n") + "\n"
