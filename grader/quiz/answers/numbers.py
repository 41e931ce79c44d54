"""Read an answer that is one number."""

import math
import re
import unicodedata
from collections.abc import Sequence

from grader.quiz.answers.errors import AmbiguousError
from grader.quiz.text import REASON, comparable

_DIGITS = r"(?:\d(?:[\d.,_']|(?<=\d) (?=\d{3}(?!\d|/)))*|[.,]\d+)"
_POWER = r"(?:\^|\*\*) ?[({]?(?P<%s>[-+]?\d+(?:\.\d+)?)[)}]?"
_TERM = re.compile(
    rf"(?P<sign>[-+]?) ?(?:(?P<digits>{_DIGITS})"
    rf"(?: ?e ?(?P<tens>[-+]?\d+)| ?[x×*·] ?10 ?{_POWER % 'times_ten'}| ?{_POWER % 'power'})?)?"
    r"(?: ?[×*·]? ?(?P<pi>\\?pi|π))?"
)
_WORKING = re.compile(r"^(?:[\d.() ]+(?:[-+*/^x×·÷]+[\d.() ]+)+[=≈])+ ?")  # as in 12 * 26 = 312
_LONGEST_SYMBOL = 3  # letters; a longer unit is a word
_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905


def read_number(typed: str, units: Sequence[str] = (), ask: str = "") -> float:
    """Only one of `units` may follow the number. `ask` is the question, as plain text."""
    text = REASON.sub("", comparable(typed)).replace("⁄", "/").rstrip(",;")
    text = _WORKING.sub("", _without_unit(text, typed, units or _counted_in(ask)))
    text = re.sub(r"^(?:np\.)?(?:float\d\d|int\d\d|array)\((.*)\)$", r"\1", text)  # as NumPy prints a number
    text = re.sub(r"^(?:(?:[a-zα-ω_]+ ?)?[=≈]|~|about|approx(?:imately|\.)?|roughly) ?", "", text)
    if text in _SMALL_NUMBERS:
        return _SMALL_NUMBERS.index(text)
    if (number := _quantity(text)) is not None:
        if _repeats(text, ask):
            raise AmbiguousError("repeats the question's own expression, without working it out")
        return number
    if (worded := re.fullmatch(r"(.*?(?:\d|π|pi)) ?\(?[^\W\d].*", text)) and _quantity(worded[1]) is not None:
        raise AmbiguousError(f"is not just a number{f' in {units[0]}' if units else ', and the rest may change it'}")
    if text.partition(" ")[0] in _SMALL_NUMBERS:
        raise AmbiguousError("is not just a number")
    raise AmbiguousError("is not one plain number such as 12, -0.5, 1/3 or 1e-4")


def working_in(typed: str) -> str | None:
    """What comes before the result, as 1/3 does in `1/3 = 0.33`."""
    return re.split("[=≈]", found[0])[-2] if (found := _WORKING.match(comparable(typed))) else None


def without_thousands_point(typed: str) -> str:
    """3.600 is 3600 in much of the world."""
    return re.sub(r"(?<![\d.,])([1-9]\d{0,2})\.(\d{3})(?![.,]?\d)", r"\1\2", typed)


def _counted_in(ask: str) -> list[str]:
    """In "How many cards are left?" the unit is cards."""
    counted = re.findall(r"\bhow many ([^\W\d]{3,}s)\b", ask, re.IGNORECASE)
    return counted if len(counted) == 1 else []


def _without_unit(text: str, typed: str, units: Sequence[str]) -> str:
    """A word may be singular or plural, in any case. A symbol must be exact: ms is not m, and mW is not MW."""
    for unit in units:
        name = comparable(unit)
        if name.isalpha() and len(name) > _LONGEST_SYMBOL:
            pattern = f"{re.escape(name.removesuffix('s'))}s?"
        elif _symbols(unit) in _symbols(typed):
            pattern = re.escape(name)
        else:
            continue
        if found := re.fullmatch(rf"(.*?(?:[\d)π]|pi|[a-z](?= ))) ?(?:{pattern}|\({pattern}\))", text):
            return found[1]
        if not name[0].isalpha() and text.startswith(name):  # as in $5
            return text.removeprefix(name).lstrip()
    return text


def _symbols(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _repeats(text: str, ask: str) -> bool:
    """2**10 is no answer to "What is 2^10?"."""

    def squeezed(expression: str) -> str:
        return re.sub(r"[(){}]| (?=[\^/])|(?<=[\^/]) ", "", expression.replace("**", "^").replace("//", "/"))

    if not re.search(r"\d ?(?:\^|\*\*|/) ?[-({]*\d", text):
        return False
    return bool(re.search(rf"(?<![\d.]){re.escape(squeezed(text))}(?!\.?\d)", squeezed(comparable(ask))))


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
