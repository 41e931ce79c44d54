"""A question as plain text for terminals and answer sheets, and text as it is compared."""

import re
import unicodedata
from functools import lru_cache
from textwrap import wrap

from grader.model.quiz import Lettered, MatchQuestion, NumberQuestion, Question
from grader.model.text import visible

HOW_TO_ANSWER = {
    "choice": "One letter",
    "multi": "Every letter that applies, with commas between",
    "truefalse": "True or false",
    "number": "A number",
    "short": "A word or short phrase",
    "order": "All the letters, in order, with commas between",
    "match": "A letter for each number, in turn, with commas between",
    "written": "In your own words",
}
REASON = re.compile(r"[ ,;:(-]+(?:because|since)\b.*")  # what some people add after their answer

_CODE_OR_MATHS = re.compile(
    r"^```[^\n]*\n(?P<block>.*?)\n```|`(?P<code>[^`\n]+)`"
    r"|\$\$(?P<display>[^$]+)\$\$|(?<![\\\d])\$(?P<inline>[^\s$](?:[^$]*[^\s$])?)\$(?!\d)"
    r"|(?<![\w*])(?P<stars>\*\*?)(?P<stressed>\w(?:[^*\n]*[^\s*])?)(?P=stars)(?![\w*])|\\(?P<escaped>[$*_`])",
    re.DOTALL | re.MULTILINE,
)
_SYMBOLS = {
    "cdot": "·",
    "times": "×",
    "approx": "≈",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "ne": "≠",
    "neq": "≠",
    "to": "→",
    "infty": "∞",
    "pm": "±",
    "top": "T",
    "sum": "Σ",
    "sqrt": "√",
    "dots": "…",
    "ldots": "…",
    "lvert": "|",
    "rvert": "|",
    "lVert": "‖",
    "rVert": "‖",
    "|": "‖",
    "langle": "⟨",
    "rangle": "⟩",
    "lambda": "λ",
    ",": " ",
    ";": " ",
    " ": " ",
    "quad": " ",
    "!": "",
    "left": "",
    "right": "",
    "%": "%",
    **{name: name for name in ("sin", "cos", "tan", "log", "ln", "exp", "min", "max")},
}
_TYPOGRAPHY = str.maketrans(
    {**dict.fromkeys("‘’‚′", "'"), **dict.fromkeys("“”„«»", '"'), **dict.fromkeys("−–—‐‑‒", "-")}
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff\u00ad", "")
)
_LONGEST_NORMALISED = 2_000  # a long run of combining marks takes quadratic time
_POWERS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+")


@lru_cache(maxsize=4096)
def plain(markdown: str) -> str:
    """Common LaTeX becomes Unicode, and the rest is left as written."""
    return _CODE_OR_MATHS.sub(_unmarked, markdown).strip()


def one_line(markdown: str) -> str:
    return " ".join(plain(markdown).split())


def comparable(text: str) -> str:
    """Without the differences that nobody means: case, spacing, typography, outer quotes and a last full stop."""
    # Normalising alone would turn 10² into 102 and 1½ into 11/2.
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", _POWERS.sub(r"^\g<0>", text))
    if len(text) <= _LONGEST_NORMALISED:
        text = unicodedata.normalize("NFKC", text)
    text = " ".join(text.translate(_TYPOGRAPHY).casefold().split())
    text = text.removesuffix(".") or text
    for mark in ('"', "'", "`", "**", "*", "$"):
        if len(text) > 2 * len(mark) and text.startswith(mark) and text.endswith(mark) and text.count(mark) == 2:
            text = text[len(mark) : -len(mark)].strip().removesuffix(".")
    return text.rstrip()


def _unmarked(found: re.Match[str]) -> str:
    if latex := found["display"] or found["inline"]:
        return _maths(latex)
    return plain(found["stressed"]) if found["stressed"] else found["block"] or found["code"] or found["escaped"] or ""


def _maths(latex: str) -> str:
    text = re.sub(r"\\([A-Za-z]+|.)", _symbol, latex.strip())
    while True:  # innermost groups first
        simpler = re.sub(r"\\(?:text|math[a-z]+|operatorname)\{([^{}]*)\}", r"\1", text)
        simpler = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", lambda m: f"{_group(m[1])}/{_group(m[2])}", simpler)
        simpler = re.sub(r"([_^√])\{([^{}]*)\}", lambda m: m[1] + _group(m[2]), simpler)
        if simpler == text:
            return text
        text = simpler


def _symbol(command: re.Match[str]) -> str:
    name = command[1]
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
    except KeyError:
        return command[0]


def _group(text: str) -> str:
    return text if re.fullmatch(r"\w|[\d.]+|√\w", text) else f"({text})"


def how_to_answer(question: Question) -> str:
    units = isinstance(question, NumberQuestion) and question.unit
    return HOW_TO_ANSWER[question.type] + (f", in {units[0]}" if units else "")


def question_lines(question: Question, width: int) -> list[str]:
    lines = wrapped(plain(question.ask), width)
    if isinstance(question, MatchQuestion):
        for number, prompt in enumerate(question.prompts, 1):
            lines += wrapped(one_line(prompt), width, f"  {number}. ")
        lines.append("")
    if isinstance(question, Lettered):
        for letter, choice in question.lettered.items():
            lines += wrapped(one_line(choice.text), width, f"  {letter}) ")
    return lines


def wrapped(text: str, width: int, label: str = "") -> list[str]:
    """`label` starts the first line, and the others hang under it."""
    rows = _rows(text, max(20, width - len(label)))
    return [((" " * len(label) if index else label) + row).rstrip() for index, row in enumerate(rows)]


@lru_cache(maxsize=4096)
def _rows(text: str, room: int) -> tuple[str, ...]:
    return tuple(
        row
        for line in visible(text).split("\n")
        for row in wrap(line, room, break_on_hyphens=False, break_long_words=False) or [""]
    )
