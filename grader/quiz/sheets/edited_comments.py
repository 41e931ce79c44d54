"""A sheet shows each question as comments, and some people answer by writing in those."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from grader.model.quiz import Question
from grader.quiz.text import plain_question, question_lines

WIDTH = 98  # of a sheet's comments

# The comments above an empty entry, and those that hang under it.
_BLANK_ENTRY = re.compile(
    r"(?P<above>(?:^#.*\n)*)^(?P<id>[\w.-]+):[ \t]*$(?P<below>(?:\n[ \t]*#.*$)+(?=\n\n|\n?\Z))?|(?:^#.*\n)+", re.M
)
_OURS = re.compile(r"\(.*\.\)|was: .*")  # how to answer, and an answer that `grader quiz` replaced


def edited_comments(unanswered: Mapping[str, Question], text: str) -> Iterator[tuple[str, str]]:
    """The id and comments of each question that the sheet shows with something added."""
    for found in _BLANK_ENTRY.finditer(text):
        if question := unanswered.get(found["id"]):
            lines = (line.strip()[1:].strip() for line in (found["above"] + (found["below"] or "")).split("\n"))
            shown = "\n".join(line for line in lines if line and not _OURS.fullmatch(line))
            is_added_to = Counter(shown.split()) - Counter(plain_question(question).split())
            if is_added_to and any(line.strip() in shown for line in question_lines(question, WIDTH) if line.strip()):
                yield question.id, shown
