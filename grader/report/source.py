"""A student's source as numbered lines of HTML."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from grader.model.result import CodeComment, Item, Result
from grader.model.text import visible
from grader.report import wording
from grader.sandbox.notebook_cells import cell_started_by, is_notebook, place_in

LONGEST_HIGHLIGHTED = 100_000  # characters
CONTEXT = 3  # lines on each side of a comment


class SourceLine(NamedTuple):
    number: int  # in the text that was graded
    label: str  # as its author counts it: in a notebook, within the cell. Empty for the heading of a cell
    html: Markup


class Excerpt(NamedTuple):
    file: str
    general: list[CodeComment]  # on no line
    lines: list[tuple[SourceLine, list[CodeComment]] | None]  # None where lines are left out


def source_lines(source: str, highlight: bool = True) -> list[SourceLine]:
    texts = [visible(line.rstrip()) for line in source.rstrip().split("\n")]
    marked_up = _highlighted(texts) if highlight and len(source) <= LONGEST_HIGHLIGHTED else map(escape, texts)
    lines, start, has_cells = [], 0, is_notebook(source)
    for number, (text, html) in enumerate(zip(texts, marked_up, strict=False), 1):
        if has_cells and (cell := cell_started_by(text)):
            start = number
            lines.append(SourceLine(number, "", Markup("<b>Cell {}</b>").format(cell)))
        else:
            lines.append(SourceLine(number, str(number - start), html))
    return lines


def excerpts(result: Result, item: Item) -> Iterator[Excerpt]:
    """The lines that a marker commented on, with a few around each."""
    files = result.files(item.id)
    for file in dict.fromkeys(comment.file for comment in item.comments):
        lines = source_lines(files[file]) if file in files else []
        at: dict[int, list[CodeComment]] = {}
        for comment in (comment for comment in item.comments if comment.file == file):
            at.setdefault(comment.line if comment.line <= len(lines) else 0, []).append(comment)
        general = at.pop(0, [])
        near = {number + step for number in at for step in range(-CONTEXT, CONTEXT + 1)}
        shown = [line for line in lines if line.number in near or line.number - 1 in near]
        yield Excerpt(
            file, general, [(line, at.get(line.number, [])) if line.number in near else None for line in shown]
        )


def _place_of(result: Result, comment: CodeComment) -> str:
    """Such as "line 7 of work.py", or "line 2 of cell 5"."""
    source = result.work.code.get(comment.file.removesuffix(".py").replace("/", "."), "") if result.work else ""
    return place_in(source, comment.file, comment.line) if comment.line else comment.file


def comment_lines(result: Result, item: Item) -> list[str]:
    """A marker's comments as plain text."""
    said = ((_place_of(result, one), [wording.adjustment(one), one.comment]) for one in item.comments)
    return [f"Your marker, on {place}: {'. '.join(filter(None, parts))}" for place, parts in said]


def _highlighted(texts: Sequence[str]) -> list[Markup]:
    from pygments.lexers.python import PythonLexer
    from pygments.token import Comment, Keyword, Name, Number, Operator, String

    classes = {
        Keyword: "k",
        Operator.Word: "k",
        String: "s",
        Number: "s",
        Comment: "c",
        Name.Function: "d",
        Name.Class: "d",
    }
    lines: list[list[str]] = [[]]
    tokens: Iterable[tuple[int, Any, str]] = PythonLexer().get_tokens_unprocessed("\n".join(texts) + "\n")
    for _, kind, text in tokens:
        name = next((name for family, name in classes.items() if kind in family), "")
        for at, part in enumerate(text.split("\n")):
            lines += [[]] * bool(at)
            lines[-1].append(f'<i class="{name}">{escape(part)}</i>' if name and part else escape(part))
    return [Markup("".join(parts)) for parts in lines]
