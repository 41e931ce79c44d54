"""Moodle XML, for a question bank."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from grader.course.variants import number_text
from grader.export.quizzes.parts import ExportedQuestion, ExportedQuiz, add, html, marking_guide, xml
from grader.model.quiz import (
    Lettered,
    MatchQuestion,
    MultiQuestion,
    NumberQuestion,
    OrderQuestion,
    Question,
    ShortQuestion,
    TrueFalseQuestion,
)
from grader.quiz.keys import explain
from grader.quiz.text import one_line

_TYPES = {
    "choice": "multichoice",
    "multi": "multichoice",
    "truefalse": "truefalse",
    "number": "numerical",
    "short": "shortanswer",
    "order": "ordering",
    "match": "matching",
    "written": "essay",
}
_SHARES = {*range(1, 11), 20}  # Moodle takes a grade of 1/n only for these n


def why_unsupported(question: Question) -> str:
    if isinstance(question, MultiQuestion):
        for count in (len(question.key), len(question.choices) - len(question.key)):
            if count not in _SHARES:
                return f"Moodle has no grade of 1/{count} to share among that many choices"
    return ""


def render(course_title: str, quizzes: Sequence[ExportedQuiz]) -> bytes:
    root = Element("quiz")
    for quiz in quizzes:
        # A slash divides the levels of a category's path unless it is doubled.
        path = "/".join(name.strip("/").replace("/", "//") for name in (course_title, quiz.title))
        add(add(root, "question", type="category"), "category/text", f"$course$/{path}")
        for item in quiz.questions:
            _question(add(root, "question", type=_TYPES[item.question.type]), item)
    return xml(root)


def _rich(parent: Element, tag: str, markup: str) -> Element:
    node = add(parent, tag, format="html")
    add(node, "text", markup)
    return node


def _answer(parent: Element, text: str, percent: float) -> Element:
    node = add(parent, "answer", fraction=number_text(round(percent, 5)))
    add(node, "text", text)
    return node


def _question(node: Element, item: ExportedQuestion) -> None:
    question = item.question
    add(node, "name/text", question.id)
    _rich(node, "questiontext", html(question.ask))
    _rich(node, "generalfeedback", html(explain(question).reason))
    add(node, "defaultgrade", number_text(round(item.points, 7)))
    if question.topic:
        add(node, "tags/tag/text", question.topic)
    if isinstance(question, OrderQuestion):
        _ordering(node, question)
    elif isinstance(question, MatchQuestion):
        _matching(node, question)
    elif isinstance(question, Lettered):
        _choices(node, question)
    elif isinstance(question, TrueFalseQuestion):
        for truth in (True, False):
            _answer(node, str(truth).lower(), 100 * (truth == question.answer))
    elif isinstance(question, NumberQuestion):
        add(_answer(node, question.answer.removesuffix(".0"), 100), "tolerance", number_text(question.margin))
    elif isinstance(question, ShortQuestion):
        add(node, "usecase", 0)
        for answer in question.answer:
            _answer(node, one_line(answer).replace("*", r"\*"), 100)  # a bare * matches anything
    else:
        add(node, "responseformat", "editor")
        _rich(node, "graderinfo", marking_guide(question))


def _choices(node: Element, question: Lettered) -> None:
    several = isinstance(question, MultiQuestion)
    add(node, "single", str(not several).lower())
    add(node, "shuffleanswers", str(question.shuffle).lower())
    add(node, "answernumbering", "abc")
    penalty = -100 / (len(question.choices) - len(question.key)) if several else 0
    for choice in question.choices:
        answer = _answer(node, html(choice.text), 100 / len(question.key) if choice.right else penalty)
        answer.set("format", "html")
        _rich(answer, "feedback", "" if choice.right else html(choice.why))


def _ordering(node: Element, question: OrderQuestion) -> None:
    add(node, "layouttype", "VERTICAL")
    add(node, "selecttype", "ALL")
    add(node, "selectcount", len(question.choices))
    add(node, "gradingtype", "ALL_OR_NOTHING")
    add(node, "numberingstyle", "none")
    for place, letter in enumerate(question.key, 1):
        _answer(node, html(question.lettered[letter].text), place).set("format", "html")


def _matching(node: Element, question: MatchQuestion) -> None:
    add(node, "shuffleanswers", str(question.shuffle).lower())
    spare = [("", letter) for letter in question.lettered if letter not in question.key]  # no prompt: a distractor
    for prompt, letter in [*zip(question.prompts, question.key, strict=True), *spare]:
        add(_rich(node, "subquestion", html(prompt)), "answer/text", one_line(question.lettered[letter].text))
