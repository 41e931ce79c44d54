"""Whether text that was not graded, such as a README or a notebook's Markdown, may hold an item."""

import re
from itertools import takewhile

from grader.intake.file_names import Catalogue, question_ids

_DEFINITION = re.compile(r"\b(?:def|class) +(\w+) *[(:]")
_STATEMENT = re.compile(r"\b(?:print|input)\(|^[ \t]*(?:import \w+ *$|from [\w.]+ import )|\bsys\.\w", re.M)
_ELSEWHERE = re.compile(r"^(?!\[!\[).*?(?:https?://|www\.|\]\(attachment:|\]\(data:image)", re.M)  # but not a badge
_NUMBERED = re.compile(r"^[# \t]*(?:q(?:uestion)? ?)?\d+[.):] +\S", re.M | re.I)
_ABOUT_A_QUESTION = re.compile(r"\b(?:question|quiz)\b", re.I)
_BY_NUMBER = re.compile(r"\bquiz\b.{0,80}\bq(?:uestion)? ?\d|\bq(?:uestion)? ?\d.{0,80}\bquiz\b", re.I)
_LABEL = re.compile(r"^[^\w\n]*(\w[\w.-]*)[*`]* *[:=]", re.M)
_LABELLED = re.compile(rf"{_LABEL.pattern} *\S.*", re.M)


def may_hold(catalogue: Catalogue, item: str, text: str) -> bool:
    """Code can be told by its look, or be behind a link. An answer to a quiz can be any words."""
    if "grader check" in text and may_hold(catalogue, item, _after_instructions(text)):
        return True
    text = "\n".join(line for line in text.split("\n") if line not in catalogue.readme_lines)
    is_instructions = "grader check" in text  # as a handout's README is
    if item in catalogue.exercises:
        if not catalogue.functions[item].isdisjoint(_DEFINITION.findall(text)):
            return True
        is_program = catalogue.is_program(item) and _STATEMENT.search(text)
        return not is_instructions and bool(is_program or _ELSEWHERE.search(text))
    if is_instructions:
        return _names_a_question(catalogue, item, text)
    return catalogue.is_work(item, text)


def _after_instructions(text: str) -> str:
    """What has been added below the last paragraph that names a command, or the file to hand in."""
    paragraphs = re.split(r"\n[ \t]*\n", text)[::-1]
    return "\n\n".join([*takewhile(lambda one: not re.search(r"grader \w|hand-in\.zip", one), paragraphs)][::-1])


def code_may_hold(catalogue: Catalogue, item: str, code: str) -> bool:
    """For a script or a quiz, in code that was read as some other exercise."""
    if item in catalogue.exercises:
        return bool(_STATEMENT.search(code))
    return bool(_NUMBERED.search(code)) or _names_a_question(catalogue, item, code)


def answer_lines(catalogue: Catalogue, quiz: str, text: str) -> set[str]:
    """Those that begin with the id of one of its questions and say something after it, or speak of that question."""
    ids = question_ids(catalogue.quiz_texts[quiz])
    about = (line for line in text.split("\n") if _ABOUT_A_QUESTION.search(line))
    remarks = {line.strip() for line in about if ids & {*re.findall(r"[\w-]+", line)} or _BY_NUMBER.search(line)}
    return remarks | {found[0].strip() for found in _LABELLED.finditer(text) if found[1] in ids}


def statement_lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if _STATEMENT.search(line) and "`" not in line}


def is_quiz_file(text: str) -> bool:
    return bool(re.search(r"^questions:", text, re.M))


def reads_input(code: str) -> bool:
    """As a whole program does, and a demo under a function seldom."""
    return bool(re.search(r"\binput\(|\bsys\.(?:stdin|argv)\b|\bargparse\b", code))


def _names_a_question(catalogue: Catalogue, quiz: str, text: str) -> bool:
    return not {*question_ids(catalogue.quiz_texts[quiz]), quiz}.isdisjoint(_LABEL.findall(text))
