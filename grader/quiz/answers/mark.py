"""Mark one typed answer to one drawn question."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

from grader.model.classroom import choice_credit
from grader.model.marks import NEARLY_ACCEPTED, UNDECIDED
from grader.model.quiz import (
    Arranged,
    Lettered,
    MatchQuestion,
    NumberQuestion,
    OrderQuestion,
    Question,
    ShortQuestion,
    TrueFalseQuestion,
    WrittenQuestion,
)
from grader.model.result import Check, Criterion, Response, Status
from grader.model.text import shorten
from grader.quiz.answers.choices import read_letters
from grader.quiz.answers.errors import AmbiguousError, IncompleteMatchError, InvalidAnswerError
from grader.quiz.answers.numbers import read_number, without_thousands_point, working_in
from grader.quiz.answers.truth import read_truth
from grader.quiz.text import comparable, one_line

MAX_TYPED = 2_000  # characters in an answer that is not a written one
MAX_WRITTEN = 50_000

Reading = tuple[str, ...] | bool | float | str

_NO_ARTICLE = re.compile(r"\b[aA]\b(?! [\w$`*<'\"(])|\b[aA] (?:and|or|by|to|of|in|is|be|with|times) |[a-z,] A\b")
_SYMBOLS = re.compile(r"\[\]|\{\}|[∀-⋿]")  # which say something without a word
_PLACEHOLDER = re.compile(r"|todo|tbd|your answer|((write|type|put|enter) )?(your )?answer( goes)? here")
_CODE_LETTER = re.compile(r"[%\\][A-Za-z]")  # in a format, a regular expression or LaTeX
_FILLER = re.compile(r"[-?._ ]+")  # which may mean something only as a short answer
_GIVING_UP = re.compile(
    r"(?:sorry )?(?:idk|dunno|(?:i )?(?:dont|do not) know|(?:i have )?no (?:idea|clue)|(?:im )?(?:not sure|unsure)"
    r"|skip|skipped|todo|tbd|no answer|ran out of time)(?: sorry)?"
)


def is_blank(question: Question, typed: str) -> bool:
    if isinstance(question, WrittenQuestion):
        return not _SYMBOLS.search(typed) and bool(
            _PLACEHOLDER.fullmatch(" ".join(re.findall(r"[^\W_]+", typed.lower())))
        )
    return not comparable(typed)


def gives_up(typed: str) -> bool:
    """Such as "no idea" or "???", which no reader could take for an answer."""
    if re.fullmatch(r"\?{2,}", comparable(typed)):
        return True
    return bool(_GIVING_UP.fullmatch(" ".join(re.findall(r"[^\W_]+", comparable(typed).replace("'", "")))))


def read_answer(question: Question, typed: str) -> Reading:
    """What `typed` means. Needs no key. Raises InvalidAnswerError, or its subclass AmbiguousError."""
    if isinstance(question, WrittenQuestion):
        return comparable(typed)
    if len(typed) > MAX_TYPED:
        raise AmbiguousError(f"is longer than {MAX_TYPED:,} characters")
    if isinstance(question, Lettered):
        return read_letters(question, typed)
    if isinstance(question, TrueFalseQuestion):
        return read_truth(typed)
    if isinstance(question, NumberQuestion):
        return read_number(typed, question.unit, one_line(question.ask))
    return _phrase(typed)


def reading_problem(question: Question, typed: str) -> str:
    """Why `typed` cannot be marked, for someone who can type it again. Empty if it can."""
    try:
        read_answer(question, typed)
    except InvalidAnswerError as error:
        return _complaint(typed, error)
    return ""


def mark_answer(question: Question, typed: str) -> Check:
    """The message never gives away the key: `quiz.keys.explain` does that."""
    return mark_with_note(question, typed)[0]


def mark_with_note(question: Question, typed: str) -> tuple[Check, str]:
    """The note says what could not be read, if anything."""
    if is_blank(question, typed):
        return _check(question, "not_attempted", "Not answered.", None), ""
    if _is_lost_on_saving(question, typed):
        complaint = _complaint(typed, AmbiguousError("may have lost its letters when it was saved, so use UTF-8"))
        return undecided(question, typed, complaint), complaint
    try:
        reading = read_answer(question, typed)
    except InvalidAnswerError as error:
        complaint = _complaint(typed, error)
        if isinstance(error, AmbiguousError) and not (gives_up(typed) or _FILLER.fullmatch(comparable(typed))):
            return undecided(question, typed, complaint, isinstance(error, IncompleteMatchError)), complaint
        return _check(question, "failed", complaint, Response(text=shorten(typed, MAX_TYPED))), complaint
    if isinstance(question, WrittenQuestion):
        return _written(question, typed)
    response = Response(text=typed, chosen=_chosen(question, reading), choices=_spelled_out(question, reading))
    if not question.has_key:
        return _check(question, "pending", "Answered. This copy of the quiz has no keys.", response), ""
    if isinstance(question, ShortQuestion):
        credit = float(_is_among(question.answer, typed, _names_a(question.ask)) and not _miscased(question, typed))
    else:
        credit = _credit(question, reading)
    if not credit and not gives_up(typed) and (doubt := _doubt_about(question, typed)):
        complaint = _complaint(typed, AmbiguousError(f"{NEARLY_ACCEPTED} {doubt}"))
        return undecided(question, typed, complaint), complaint
    if credit == 1:
        return _check(question, "passed", "", response, credit), ""
    message = " ".join(["Partly right." if credit else "Not right.", *_reasons(question, response.chosen)])
    return _check(question, "partial" if credit else "failed", message, response, credit), ""


def self_mark(rubric: tuple[Criterion, ...], met: Collection[int]) -> float:
    """The credit that a learner gives their own written answer. It is never stored where `grade` would look."""
    return sum(line.points for index, line in enumerate(rubric) if index in met) / sum(line.points for line in rubric)


def undecided(question: Question, typed: str, cause: str, by_prompt: bool = False) -> Check:
    """An answer that could be read in more than one way is neither a guess nor a zero: a person marks it."""
    rubric = question.rubric if isinstance(question, WrittenQuestion) else (Criterion(text="Gives the right answer"),)
    if by_prompt and isinstance(question, MatchQuestion):  # so that a person can give part of the credit
        rubric = tuple(Criterion(text=f"Matches {at}. {one_line(one)}") for at, one in enumerate(question.prompts, 1))
    unclear = not isinstance(question, WrittenQuestion)
    response = Response(text=shorten(typed, MAX_WRITTEN), written=True, unclear=unclear, rubric=rubric)
    return _check(question, "pending", cause + UNDECIDED, response)


def _check(question: Question, status: Status, message: str, response: Response | None, credit: float = 0.0) -> Check:
    return Check(
        id=question.id,
        title=question.ask.strip(),
        status=status,
        message=message,
        weight=question.weight,
        credit=credit,
        response=response,
    )


def _complaint(typed: str, error: InvalidAnswerError) -> str:
    return f"'{shorten(' '.join(typed.split()), 60)}' {error}."


def _written(question: WrittenQuestion, typed: str) -> tuple[Check, str]:
    if question.answer and comparable(typed) in (comparable(question.answer), comparable(one_line(question.answer))):
        return _check(question, "passed", "", Response(text=typed), 1.0), ""
    response = Response(text=shorten(typed, MAX_WRITTEN), written=True, rubric=question.rubric)
    note = f"Only the first {MAX_WRITTEN:,} characters are shown." if len(typed) > MAX_WRITTEN else ""
    return _check(question, "pending", "A person marks this answer.", response), note


def _phrase(text: str, a_is_a_name: bool = True) -> str:
    """A short answer, without a leading article or spaces round symbols. In "a mod b", a is no article."""
    text = comparable(text)
    is_words = all(len(word) > 1 and word.replace("-", "").replace("'", "").isalpha() for word in text.split()[1:])
    text = re.sub(r"^(?:the|an?) (?=\w)" if is_words and not a_is_a_name else r"^(?:the|an) (?=\w)", "", text)
    return re.sub(r" ?([^\w ]) ?", r"\1", text)


def _is_among(wordings: tuple[str, ...], typed: str, a_is_a_name: bool) -> bool:
    def spellings(text: str) -> set[str]:
        unhyphenated = re.sub(r"(?<=[^\W\d]{2})-(?=[^\W\d]{2})", " ", comparable(text))
        return {_phrase(text, a_is_a_name), _phrase(unhyphenated, a_is_a_name)}

    given = spellings(typed) | spellings(one_line(typed))
    return any(given & spellings(key) for wording in wordings for key in (wording, one_line(wording)))


def _miscased(question: ShortQuestion, typed: str) -> bool:
    """Whether it is a key in another case, where case has a meaning: `wrong` says so, or it is a code such as %Y."""
    keys = [key for key in question.answer if _is_among((key,), typed, _names_a(question.ask))]
    if not keys or _as_typed(typed) in map(_as_typed, keys):
        return False
    if any(_is_among(question.wrong, key, a_is_a_name=True) for key in keys):
        return True
    if all(_spelt(key) != _spelt(typed) and _spelt(key).casefold() == _spelt(typed).casefold() for key in keys):
        return True  # as σ for a last ς, or ss for ß
    codes = _CODE_LETTER.findall(typed)
    return all(codes != (own := _CODE_LETTER.findall(key)) and len(codes) == len(own) for key in keys)


def _as_typed(text: str) -> str:
    return "".join(text.split()).strip("`'\".“”‘’«»")


def _spelt(text: str) -> str:
    return unicodedata.normalize("NFKC", _as_typed(text)).lower()


def _is_lost_on_saving(question: Question, typed: str) -> bool:
    """An encoding that lacks a letter puts ? in its place."""
    keys = question.answer if isinstance(question, ShortQuestion) else ()
    keys = (*(choice.text for choice in question.choices),) if isinstance(question, Lettered) else keys
    damaged = (key.lower().encode(name, "replace").decode(name) for key in keys for name in ("ascii", "cp1252"))
    return "?" in typed and typed.lower() not in map(str.lower, keys) and typed.lower() in damaged


def _doubt_about(question: Question, typed: str) -> str:
    """Why an answer that earns nothing as it was read may yet be right."""
    if isinstance(question, ShortQuestion):
        if _miscased(question, typed):
            return "" if _as_typed(typed) in map(_as_typed, question.wrong) else "its letter case may matter"
        is_wrong = question.exact and not any(_may_be_typed_as(one_line(key), typed) for key in question.answer)
        is_wrong |= _is_among(question.wrong, typed, _names_a(question.ask))
        is_wrong |= all(_are_different_integers(one_line(key), typed) for key in question.answer)
        return "" if is_wrong else "its wording is none of those expected"
    if isinstance(question, NumberQuestion) and (whole := without_thousands_point(typed)) != typed:
        with suppress(InvalidAnswerError):
            return "its point may separate thousands" if _credit(question, read_answer(question, whole)) else ""
    if isinstance(question, NumberQuestion) and (working := working_in(typed)):
        with suppress(InvalidAnswerError):
            return "its working is right, but not its result" if _credit(question, read_number(working)) else ""
    if isinstance(question, OrderQuestion) and re.search(r"(?<![-=])>|<", typed):
        return "its signs may give the order backwards" if read_letters(question, typed)[::-1] == question.key else ""
    return ""


def _may_be_typed_as(key: str, typed: str) -> bool:
    """With a remark after it, in letters of another alphabet that look the same, or saved in a misread encoding."""
    if re.search("[^\0-\xff]", key) and re.search("[\x80-\xffƒ‚\ufffd]", typed):
        return True
    key, typed = comparable(key), comparable(typed)
    if re.match(rf"{re.escape(key)}(?: \(|,? (?:because|since)\b| - |, ).*[^\W\d]{{2}} [^\W\d]", typed):
        return True
    return len(key) == len(typed) and all(a == b or a.isascii() != b.isascii() for a, b in zip(key, typed, strict=True))


def _are_different_integers(one: str, other: str) -> bool:
    """Words have synonyms, code has other spellings and a fraction may be rounded, but 3 is never 2."""
    texts = comparable(one), comparable(other)
    return all(re.fullmatch(r"[-+]?\d+", text) for text in texts) and float(texts[0]) != float(texts[1])


def _names_a(ask: str) -> bool:
    """Whether the question has something called a or A: in code or maths, or where no article can stand."""
    marked = re.findall(r"`[^`]+`|\$[^$]+\$", ask)
    if any(re.search(r"(?<![A-Za-z\\])[aA](?![A-Za-z])", part) for part in marked):
        return True
    return bool(_NO_ARTICLE.search(" ".join(ask.split())))


def _chosen(question: Question, reading: Reading) -> tuple[str, ...]:
    if isinstance(reading, bool):
        return (str(reading).lower(),)
    return reading if isinstance(reading, tuple) and not isinstance(question, Arranged) else ()


def _spelled_out(question: Question, reading: Reading) -> tuple[str, ...]:
    if not (isinstance(question, Lettered) and isinstance(reading, tuple)):
        return ()
    choices = question.lettered
    named = [f"{letter}) {one_line(choices[letter].text)}" if letter else "nothing" for letter in reading]
    if isinstance(question, MatchQuestion):
        return tuple(f"{one_line(prompt)} → {name}" for prompt, name in zip(question.prompts, named, strict=True))
    return tuple(named)


def _credit(question: Question, reading: Reading) -> float:
    if isinstance(question, TrueFalseQuestion):
        return float(reading == question.answer)
    if isinstance(question, NumberQuestion):
        assert isinstance(reading, float | int)
        key = float(question.answer)
        rounding = 1e-13 * max(abs(key), question.margin)  # so that the very edge of the tolerance is inside it
        return float(abs(reading - key) <= question.margin + rounding)
    assert isinstance(question, Lettered) and isinstance(reading, tuple)
    key_letters = question.key
    if isinstance(question, OrderQuestion):
        return float(reading == key_letters)
    if isinstance(question, MatchQuestion):
        if len(set(reading)) == 1 < len(set(key_letters)):  # one letter everywhere is like ticking every choice
            return 0.0
        return sum(given == right for given, right in zip(reading, key_letters, strict=True)) / len(key_letters)
    return choice_credit(reading, key_letters, len(question.choices))


def _reasons(question: Question, chosen: tuple[str, ...]) -> list[str]:
    if not isinstance(question, Lettered):
        return []
    if len(chosen) == len(question.choices):  # naming each wrong one would leave only the key
        return ["Ticking every choice earns nothing."]
    picked = [question.lettered[letter] for letter in chosen]
    return [one_line(choice.why) for choice in picked if choice.why and not choice.right]
