"""What the quiz exports share: drawn questions with their points, HTML with TeX in it, and XML elements."""

from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from html import escape
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.model.quiz import Question, WrittenQuestion
from grader.model.text import visible
from grader.quiz.keys import explain


class ExportedQuestion(NamedTuple):
    question: Question  # drawn
    points: float
    ident: str


class ExportedQuiz(NamedTuple):
    """A quiz that is ready to write."""

    title: str
    ident: str
    questions: Sequence[ExportedQuestion]


def identifier(*names: str) -> str:
    """The same in every export, so that importing again can update what is there. Also a valid XML name."""
    return "g" + sha256("\0".join(names).encode()).hexdigest()[:32]


def html(markdown: str) -> str:
    """Maths becomes \\(...\\) and \\[...\\], which each of these systems draws with MathJax."""
    text: str = _markdown().render(visible(markdown)).strip()
    return text[3:-4] if text.startswith("<p>") and text.endswith("</p>") and text.count("<p>") == 1 else text


def marking_guide(question: WrittenQuestion) -> str:
    explanation = explain(question)
    lines = "".join(f"<li>{html(line.text)} ({line.points:g})</li>" for line in explanation.rubric)
    return f"<div>{html(explanation.answer)}</div><ul>{lines}</ul>"


def add(parent: Element, path: str, text: object = None, **attributes: str) -> Element:
    """Add a chain of new elements such as "a/b", and return the last, which gets the text and attributes."""
    for tag in path.split("/"):
        parent = ElementTree.SubElement(parent, tag)
    parent.attrib.update({name.rstrip("_"): visible(value) for name, value in attributes.items()})
    parent.text = None if text is None else visible(str(text))
    return parent


def xml(root: Element) -> bytes:
    ElementTree.indent(root)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode").encode() + b"\n"


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    for rule in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(rule, _maths)
    return parser


def _maths(renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    tex = escape(tokens[index].content.strip(), quote=False)
    return rf"\({tex}\)" if tokens[index].type == "math_inline" else rf"\[{tex}\]"
