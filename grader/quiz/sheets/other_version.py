"""A sheet shows each question as comments, so one from another draw or order of choices can be told."""

import re
from collections.abc import Iterator, Sequence

from grader.model.quiz import Question
from grader.quiz.sheets.printed import above_entry

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_KEY = re.compile(r"([\w.-]+):")


def asked_otherwise(questions: Sequence[Question], text: str) -> Iterator[str]:
    """The ids of the questions that the sheet puts in the same words, but with other numbers or in another order."""
    by_id = {question.id: question for question in questions}
    comments: list[str] = []
    for line in text.split("\n"):
        if line.startswith("#"):
            comments.append(line[1:])
            continue
        if len(comments) > 1 and (key := _KEY.match(line)) and key[1] in by_id:
            versions = comments, above_entry(by_id[key[1]])
            shown, asked = (" ".join(lines[:-1]).split() for lines in versions)  # the last is a hint
            if shown != asked and _in_any_version(shown) == _in_any_version(asked):
                yield key[1]
        comments = []


def _in_any_version(words: list[str]) -> list[str]:
    return sorted(_NUMBER.sub("0", word) for word in words)
