"""Read an answer that is one number."""

import math
import re

from grader.quiz.answers.errors import AmbiguousError, InvalidAnswerError
from grader.quiz.text import REASON, comparable

_DIGITS = r"(?:\d(?:[\d.,_']|(?<=\d) (?=\d{3}(?!\d|/)))*|[.,]\d+)"
_POWER = r"(?:\^|\*\*) ?[({]?(?P<%s>[-+]?\d+(?:\.\d+)?)[)}]?"
_TERM = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<digits>{_DIGITS})"
    rf"(?: ?e ?(?P<tens>[-+]?\d+)| ?[x×*·] ?10 ?{_POWER % 'times_ten'}| ?{_POWER % 'power'})?)?"
    r"(?: ?[×*·]? ?(?P<pi>\\?pi|π))?"
)
_MULTIPLIERS = re.compile(r"hundred|thousand|[mb]illion|half|halves|third|quarter|squared|cubed|percent|not|or")
_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def read_number(typed: str, ask: str = "") -> float:
    """A unit may follow the number if the question, `ask`, uses that word."""
    text = REASON.sub("", comparable(typed)).replace("⁄", "/").rstrip(",;")
    text = re.sub(r"^(?:np\.)?(?:float\d\d|int\d\d|array)\((.*)\)$", r"\1", text)  # as NumPy prints a number
    text = re.sub(r"^(?:(?:[a-zα-ω_]+ ?)?[=≈]|~|about|approx(?:imately|\.)?|roughly) ?", "", text)
    if text in _SMALL_NUMBERS:
        return _SMALL_NUMBERS.index(text)
    if (number := _quantity(text)) is not None:
        return number
    if (with_unit := re.fullmatch(r"(.*?(?:\d|π|pi)) ?\(?([a-z°][a-z ]*)\)?", text)) and (
        number := _quantity(with_unit[1])
    ) is not None:
        asked = re.findall(r"[a-z]+", ask.lower())
        if all(_is_unit(word, asked) for word in with_unit[2].split()):
            return number
        raise AmbiguousError("has words after the number that may change its meaning")
    kind = AmbiguousError if re.search(r"\d", text) else InvalidAnswerError  # such as sqrt(2), which may well be right
    raise kind("is not one plain number such as 12, -0.5, 1/3 or 1e-4")


def _is_unit(word: str, asked: list[str]) -> bool:
    stem = word.removesuffix("s")
    return len(stem) > 2 and not _MULTIPLIERS.fullmatch(stem) and any(other.startswith(stem) for other in asked)


def _quantity(text: str) -> float | None:
    if text.endswith("%"):
        raise AmbiguousError("is a percentage, which could mean the number itself or a hundredth of it")
    if mixed := re.fullmatch(r"([-+]?)(\d+) (\d+)/(\d+)", text):
        text = f"{mixed[1]}{int(mixed[2]) * int(mixed[4]) + int(mixed[3])}/{mixed[4]}"
    top, slash, bottom = text.partition("/")
    if re.fullmatch(r" ?\d[^()]*(pi|π)", bottom):
        raise AmbiguousError("needs brackets to show whether π is above or below the line")
    try:
        number = _term(top) / _term(bottom) if slash else _term(top)
    except (ValueError, ArithmeticError):
        return None
    return number if math.isfinite(number) else None


def _term(text: str) -> float:
    text = text.strip()
    found = _TERM.fullmatch(text[1:-1].strip() if text[:1] + text[-1:] in ("()", "[]") else text)
    if not found or not (found["digits"] or found["pi"]):
        raise ValueError(text)
    number = float(f"{_decimal(found['digits'] or '1', found['sign'])}e{found['tens'] or found['times_ten'] or 0}")
    if found["power"]:
        number = math.pow(number, float(found["power"]))
    return number * (math.pi if found["pi"] else 1) * (-1 if found["sign"] == "-" else 1)


def _decimal(digits: str, sign: str) -> str:
    """With a point for its decimal mark, and no marks between thousands."""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise AmbiguousError(f"could mean {sign}{digits.replace(',', '')} or {sign}{digits.replace(',', '.')}")
    if re.fullmatch(r"\d*[.,]?\d*", digits):
        return digits.replace(",", ".")
    if grouped := re.fullmatch(r"([1-9]\d{0,2}([ ,._'])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?", digits):
        return f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    raise ValueError(digits)
