"""Read an answer of true or false."""

import re

from grader.quiz.answers.errors import AmbiguousError, InvalidAnswerError
from grader.quiz.text import REASON, comparable

_TRUTH = {
    **dict.fromkeys(("true", "t", "yes", "y", "yep", "yeah", "right", "correct", "1", *"✓✔✅"), True),
    **dict.fromkeys(("false", "f", "no", "n", "nope", "wrong", "incorrect", "not true", "untrue", "0", *"✗✘❌"), False),
}
_REMARKED = re.compile(r"(true|false)(?:[,;:.] | - | \()[^?>→]*$")
_TAKING_BACK = {*_TRUTH, "not", "or", "but", "wait", "actually", "unless", "if", "only", "except", "opposite"}


def truth_of(text: str) -> bool | None:
    return _TRUTH.get(comparable(text).strip("!()[],; "))


def read_truth(typed: str) -> bool:
    text = REASON.sub("", comparable(typed))
    if (truth := truth_of(text)) is not None:
        return truth
    words = re.findall(r"[a-z]+", text)
    said = {_TRUTH[word] for word in words if word in _TRUTH}
    if (remarked := _REMARKED.match(text)) and _TAKING_BACK.isdisjoint(words[1:]):
        return _TRUTH[remarked[1]]
    if len(said) == 2 and set(words) <= {*_TRUTH, "or", "and"} and not re.search("[>→]", text):
        raise InvalidAnswerError("is not true or false")
    raise AmbiguousError("is not just true or false" if said else "is not true or false")
