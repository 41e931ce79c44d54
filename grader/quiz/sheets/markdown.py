"""Find the answer in a Markdown file: what stands under its "## Answer" heading."""

import re
from dataclasses import dataclass

from grader.quiz.text import comparable

HEADING = "## Answer"
DRAFT = "<!-- was: "  # opens the comment in which a replaced answer is kept

# "## Answer", "##answer:", "### My answer", "**Answer:** it is..." and a bare "Answer" line.
_ANSWER = re.compile(
    r"\s{0,8}(?P<hashes>(?:\\?#){0,6})\s{0,8}[*_]{0,3}(?:\d[.)] )?(?:(?:my|your|the|final) )?answers?"
    r"(?: ?\([^()]{0,80}\))?(?:[*_]{0,3}\s{0,8}(?:[:：]|[-–—]\s)(?:[*_]{1,3}(?!\w))?(?P<rest>.*)|[*_\s#.]{0,80})",
    re.IGNORECASE,
)
_RUN_ON = re.compile(r"\s{0,8}(?P<hashes>#{1,6})\s{0,8}answer\s(?P<rest>.*)", re.IGNORECASE)
_ANY_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_RULE = re.compile(r"\s*(-{3,}|={3,})\s*")


@dataclass(frozen=True)
class AnswerSection:
    heading: int  # indexes of lines
    end: int
    text: str


def answer_sections(markdown: str, untouched: str | None = None) -> list[AnswerSection]:
    """Given the file as it was handed out, a heading of the student's own does not end their answer."""
    given = None if untouched is None else {*map(_words, untouched.split("\n"))}
    lines = without_comments(markdown).split("\n")
    in_code = _code_lines(lines)
    prose = [(index, line) for index, line in enumerate(lines) if index not in in_code]
    named = {index: heading for index, line in prose if (heading := _ANSWER.fullmatch(line))}
    # Beside a real heading, "Answer: ..." is only a way to begin a sentence.
    found = (
        {index: heading for index, heading in named.items() if heading["hashes"]}
        or {index: heading for index, line in prose if (heading := _RUN_ON.fullmatch(line))}
        or named
    )
    sections = []
    for start, heading in found.items():
        level = max(2, heading["hashes"].count("#"))
        end = start + 1
        while end < len(lines) and end not in found:
            other = None if end in in_code else _ANY_HEADING.match(lines[end])
            if other and len(other[1]) <= level and (given is None or _words(lines[end]) in given):
                break
            end += 1
        body = lines[start + 1 : end]
        body = body[1:] if body and _RULE.fullmatch(body[0]) else body
        sections.append(AnswerSection(start, end, "\n".join([heading["rest"] or "", *body]).strip()))
    return sections


def added_text(markdown: str, untouched: str) -> str:
    """The lines of `markdown` that are not in the file as it was handed out, however they have been wrapped."""
    given = f" {_words(untouched)} "
    current, *drafts = markdown.split(DRAFT)
    current += "".join(draft.partition("-->")[2] for draft in drafts)
    lines = re.sub("<!--|-->", "", current).split("\n")
    added = [line for line in lines if _words(line) and f" {_words(line)} " not in given]
    return "\n".join(line for line in added if not (heading := _ANSWER.fullmatch(line)) or heading["rest"]).strip()


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", comparable(text)))


def without_comments(markdown: str) -> str:
    """Every line keeps its number. A comment that is never closed stays, because it may hold the answer."""
    *closed, tail = markdown.replace("\ufeff", "").replace("\r\n", "\n").split("-->")
    kept = []
    for piece in closed:
        before, opener, comment = piece.partition("<!--")
        kept.append(before + ("\n" * comment.count("\n") if opener else "-->"))
    return "".join([*kept, tail])


def _code_lines(lines: list[str]) -> set[int]:
    fences = [index for index, line in enumerate(lines) if line.lstrip().startswith(("```", "~~~"))]
    return {index for start, end in zip(fences[::2], fences[1::2], strict=False) for index in range(start, end)}
