"""Read which choices an answer means: by letter, by text, or by both."""

import re
from contextlib import suppress
from functools import lru_cache

from grader.model.quiz import Arranged, ChoiceQuestion, Lettered, MatchQuestion, OrderQuestion
from grader.quiz.answers.errors import AmbiguousError, IncompleteMatchError, InvalidAnswerError
from grader.quiz.answers.numbers import read_number, working_in
from grader.quiz.answers.truth import truth_of
from grader.quiz.text import REASON, comparable, plain

_LETTER = re.compile(r"(?:(?:option|choice|answer|letter):? )?[(\[]?([a-z])[)\].:!,;]*")
_LETTER_AND_TEXT = re.compile(r"[(\[]?([a-z])(?:[)\].:]+ ?| [-=] | )(.+)")
_SEPARATOR = re.compile(r"(\s*(?:[,、;&+/<>→]|[-=]>|\band\b|\bor\b|\bthen\b)[\s,]*(?:(?:and|then)\b\s*)?)")
_BULLET = re.compile(r"^\s*[-*•]\s+")
_PLACE = re.compile(r"(?:^|[\s,;]+)(\d+)(?:[.):]\s+|[-.):=]?(?=[a-z]\b))", re.IGNORECASE)
_MOST_PIECES = 80


def read_letters(question: Lettered, typed: str) -> tuple[str, ...]:
    """The letters in the order typed. For a match, one for each prompt, with "" for a prompt left out."""
    if isinstance(question, MatchQuestion):
        return _matches(question, typed)
    letters = _several(question, typed)
    if isinstance(question, OrderQuestion):
        if sorted(letters) != list(question.lettered):
            is_implied = len(set(letters)) >= len(question.choices) - 1  # the one that is left out may go last
            kind = AmbiguousError if is_implied else InvalidAnswerError
            raise kind(f"does not have each of {', '.join(question.lettered)} once")
        return letters
    letters = tuple(sorted(set(letters)))
    if isinstance(question, ChoiceQuestion) and len(letters) > 1:
        kind = AmbiguousError if re.search(r"[>→]|\bthen\b", typed) else InvalidAnswerError  # a change of mind
        raise kind("picks more than one choice, where the question takes one")
    if len(letters) > 1 and re.search(r"\b[a-z]\)?,? or \(?[a-z]\b", typed, re.IGNORECASE):
        raise AmbiguousError("could mean either choice or both")
    return letters


def letters_text(question: Lettered, letters: tuple[str, ...]) -> str:
    """An answer that can only be read as these letters, even where a choice's text is itself a letter."""
    if isinstance(question, MatchQuestion) and not all(letters):
        return ", ".join(f"{number}: {letter})" for number, letter in enumerate(letters, 1) if letter)
    text = ", ".join(letters)
    wordings = {wording for choice in question.choices for wording in _wordings(choice.text)}
    return text if wordings.isdisjoint([text, *letters]) else ", ".join(f"{letter})" for letter in letters)


@lru_cache(maxsize=4096)
def _wordings(markdown: str) -> frozenset[str]:
    shown = comparable(plain(markdown))
    return frozenset({comparable(markdown), shown, re.sub(r"(?<=\d),(?=\d{3}\b)", "", shown)})


def _only(letters: list[str]) -> str:
    if len(letters := sorted(set(letters))) > 1:
        raise AmbiguousError(f"could mean choice {' or '.join(f'{letter})' for letter in letters)}")
    return letters[0] if letters else ""


def _by_text(question: Lettered, typed: str) -> list[str]:
    text = comparable(typed)
    choices = question.lettered
    found = [letter for letter, choice in choices.items() if text in _wordings(choice.text)]
    exact = [letter for letter in found if typed.strip() in (choices[letter].text, plain(choices[letter].text))]
    return exact or found


def _by_some_words(question: Lettered, typed: str) -> list[str]:
    """The one choice that has these words, as "The median value" has "median". Alone, that says too little."""
    words = re.compile(rf"(?<!\S){re.escape(typed.strip('()'))}(?![^\s,.;:'])")
    found = [letter for letter, one in question.lettered.items() if any(map(words.search, _wordings(one.text)))]
    return found if len(found) == 1 and re.search(r"[^\W\d]{4}", typed) else []


def _by_meaning(question: Lettered, typed: str) -> list[str]:
    """Such as 1/2 for the choice 0.5, y for the choice Yes, and m-n for the choice m - n."""
    meaning = _meaning(comparable(typed))
    return [letter for letter, one in question.lettered.items() if meaning in map(_meaning, _wordings(one.text))]


@lru_cache(maxsize=4096)
def _meaning(text: str) -> str:
    if working_in(text) is None:  # two sums are not one choice for having the same result
        with suppress(InvalidAnswerError):
            return repr(float(read_number(text)))
    truth = truth_of(text)
    return re.sub(r"(?<!\d) | (?!\d)", "", text) if truth is None else str(truth)


def _one(question: Lettered, typed: str) -> str:
    """The letter that `typed` names, or "" if it names none."""
    text = comparable(typed)
    found = _by_text(question, typed)
    if (bare := _LETTER.fullmatch(REASON.sub("", text))) and bare[1] in question.lettered:
        found.append(bare[1])
    if not found and (both := _LETTER_AND_TEXT.fullmatch(text)) and both[1] in question.lettered:
        rest = both[2]
        named = _by_text(question, rest) or _by_text(question, rest.removeprefix("(").removesuffix(")"))
        if not named and not re.match(r"a \w", text):  # that may be an article
            named = _by_some_words(question, rest)
        found = [both[1]] if both[1] in named else [both[1], *named] if named else []
    return _only(found or _by_meaning(question, typed))


def _several(question: Lettered, typed: str) -> tuple[str, ...]:
    if whole := _one(question, typed):
        return (whole,)
    lines = [_BULLET.sub("", line) for line in typed.splitlines() if line.strip()]
    numbered = _by_place("\n".join(lines), len(question.choices)) if isinstance(question, OrderQuestion) else []
    for entries in (lines, numbered):
        if entries and all(rows := [_row(question, entry) for entry in entries]):
            return tuple(letter for row in rows for letter in row)
    if len(lines) > 1 and (row := _row(question, ", ".join(lines))):  # YAML's [x, y] splits a text at its commas
        return tuple(row)
    if re.fullmatch(r"[a-z]\W*", comparable(typed)) and not _is_in_a_choice(question, comparable(typed)[0]):
        raise InvalidAnswerError(f"is not among the choices, {', '.join(question.lettered)}")
    if len(letter := comparable(typed)) == 1 and letter.isalpha() and not letter.isascii():
        raise AmbiguousError(f"is a letter of another alphabet than the choices, {', '.join(question.lettered)}")
    raise AmbiguousError(f"is not just the letter or the text of a choice ({', '.join(question.lettered)})")


def _is_in_a_choice(question: Lettered, letter: str) -> bool:
    """As n is in O(n), and as t begins tuple."""
    wordings = (wording for choice in question.choices for wording in _wordings(choice.text))
    return letter in question.lettered or any(re.search(rf"\b{letter}", wording) for wording in wordings)


def _by_place(text: str, count: int) -> list[str]:
    """The entries of a numbered list, in the order of their numbers. Markdown lets every number be 1."""
    before, *parts = _PLACE.split(text)
    places = [int(place) for place in parts[::2]]
    if before or len(places) != count:
        return []
    return [entry for _, entry in sorted(zip(places, parts[1::2], strict=True), key=lambda pair: pair[0])]


def _row(question: Lettered, line: str) -> list[str]:
    """The choices along one line, or none if any of it cannot be read."""
    if whole := _one(question, line):
        return [whole]
    line = re.sub(r"^\s*\[(.*)\]\s*$", r"\1", line).strip(" ,;")
    return (
        _pieces(question, _SEPARATOR.split(line))
        or (_pieces(question, re.split(r"(\s+)", line)) if isinstance(question, Arranged) else [])
        or _run_of_letters(question, comparable(line))
    )


def _pieces(question: Lettered, parts: list[str]) -> list[str]:
    """Every second part is a separator. A choice's own text may hold some, so the longest reading is tried first."""
    found: list[str] = []
    start = 0
    while start < len(parts) < _MOST_PIECES:
        for end in range(len(parts), start, -2):
            if letter := _one(question, "".join(parts[start:end])):
                found.append(letter)
                start = end + 1
                break
        else:
            return []
    return found


def _run_of_letters(question: Lettered, text: str) -> list[str]:
    """Such as "ac", "a c" and "c-a-b"."""
    letters = re.findall(r"""[^-\s,;.?&/|<>()\[\]{}"']""", re.sub(r"\b(and|then)\b", "", text))
    if not set(letters) <= set(question.lettered) or len(set(letters)) < len(letters):
        return []
    if re.search(r"\w ?(-|\.\.+) ?\w", text) and not isinstance(question, Arranged):
        raise AmbiguousError("could be a range of choices or a list of them")
    return letters


def _matches(question: MatchQuestion, typed: str) -> tuple[str, ...]:
    labels = {wording: index for index, prompt in enumerate(question.prompts) for wording in _wordings(prompt)}
    labels |= {str(index + 1): index for index in range(len(question.prompts))}
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    text = "\n".join(comparable(_BULLET.sub("", line)) for line in typed.strip("{}[] \n").splitlines())
    # A label is a prompt's number or text, and then a mark or a lone letter: "1: b", "1-b", "1b", "RoPE = b".
    label = rf"(?:^|[\s,;]+)\"?({names})\"?(?: ?(?:->|=>|[-:=→)]|\.(?!\d)) ?| ?(?=[a-z]\b))"
    before, *parts = re.split(label, text)
    if before.strip() or not parts:
        letters = _several(question, typed)
        if len(letters) != len(question.prompts):
            kind = IncompleteMatchError if len(letters) < len(question.prompts) else AmbiguousError
            raise kind(f"does not have one letter for each of the {len(question.prompts)} prompts")
        return letters
    matched = [""] * len(question.prompts)
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        letter = _one(question, value.strip(" ,;\n"))
        if value.strip(" ,;\n") and not letter:
            raise AmbiguousError(f"does not give one choice for prompt {labels[name] + 1}")
        matched[labels[name]] = _only([one for one in (matched[labels[name]], letter) if one])
    return tuple(matched)
