"""QTI 1.2, in the shape that Canvas exports and imports."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from grader.course.variants import number_text
from grader.export.quizzes.parts import ExportedQuestion, ExportedQuiz, add, html, identifier, marking_guide, xml
from grader.files.zips import zipped
from grader.model.quiz import (
    Choice,
    Lettered,
    MatchQuestion,
    MultiQuestion,
    NumberQuestion,
    OrderQuestion,
    Question,
    ShortQuestion,
    TrueFalseQuestion,
    WrittenQuestion,
)
from grader.quiz.keys import explain
from grader.quiz.text import one_line

_TYPES = {
    "choice": "multiple_choice_question",
    "multi": "multiple_answers_question",
    "truefalse": "true_false_question",
    "number": "numerical_question",
    "short": "short_answer_question",
    "match": "matching_question",
    "written": "essay_question",
}
_RESPONSE = "response1"
_META_RESOURCE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def why_unsupported(question: Question) -> str:
    if isinstance(question, OrderQuestion):
        return "Canvas's QTI has no ordering question"
    if isinstance(question, NumberQuestion) and 0 < abs(float(question.answer)) < 1e-4:
        return "Canvas may round an answer under 0.0001 to zero"
    return ""


def render(course_title: str, quizzes: Sequence[ExportedQuiz]) -> bytes:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    manifest = Element("manifest", identifier=identifier(course_title), xmlns=namespace)
    metadata = add(manifest, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(manifest, "organizations")
    resources = add(manifest, "resources")
    files = {"imsmanifest.xml": manifest}
    for quiz in quizzes:
        questions, meta = f"{quiz.ident}/{quiz.ident}.xml", f"{quiz.ident}/assessment_meta.xml"
        files |= {questions: _assessment(quiz), meta: _meta(quiz)}
        resource = add(resources, "resource", identifier=quiz.ident, type="imsqti_xmlv1p2")
        add(resource, "file", href=questions)
        add(resource, "dependency", identifierref=f"{quiz.ident}_meta")
        resource = add(resources, "resource", identifier=f"{quiz.ident}_meta", type=_META_RESOURCE, href=meta)
        add(resource, "file", href=meta)
    return zipped([*((name, xml(root)) for name, root in files.items()), ("non_cc_assessments/", b"")])


def _meta(quiz: ExportedQuiz) -> Element:
    root = Element("quiz", identifier=quiz.ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(root, "title", quiz.title)
    add(root, "description", "")
    add(root, "shuffle_answers", "false")
    add(root, "quiz_type", "assignment")
    add(root, "points_possible", number_text(sum(item.points for item in quiz.questions)))
    add(root, "show_correct_answers", "false")
    add(root, "allowed_attempts", 1)
    return root


def _assessment(quiz: ExportedQuiz) -> Element:
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    section = add(add(root, "assessment", ident=quiz.ident, title=quiz.title), "section", ident="root_section")
    for item in quiz.questions:
        _item(add(section, "item", ident=item.ident, title=item.question.id), item)
    return root


def _item(node: Element, item: ExportedQuestion) -> None:
    question = item.question
    metadata = add(node, "itemmetadata/qtimetadata")
    for label, entry in ("question_type", _TYPES[question.type]), ("points_possible", number_text(item.points)):
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    shown = add(node, "presentation")
    _material(shown, html(question.ask))
    rules = add(node, "resprocessing")
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    guide = marking_guide(question) if isinstance(question, WrittenQuestion) else ""
    if general := guide + html(explain(question).reason):
        add(_feedback(node, rules, "general_fb", general), "other")
    if isinstance(question, MatchQuestion):
        _matching(shown, rules, question)
    elif isinstance(question, Lettered):
        _choices(node, shown, rules, question.choices, several=isinstance(question, MultiQuestion))
    elif isinstance(question, TrueFalseQuestion):
        pair = [Choice(text=str(truth), right=truth == question.answer) for truth in (True, False)]
        _choices(node, shown, rules, pair, several=False)
    else:
        _typed(shown, rules, question)


def _material(parent: Element, markup: str) -> None:
    add(parent, "material/mattext", markup, texttype="text/html")


def _feedback(node: Element, rules: Element, name: str, markup: str) -> Element:
    """Returns the condition under which it is shown, to be filled in."""
    _material(add(add(node, "itemfeedback", ident=name), "flow_mat"), markup)
    rule = add(rules, "respcondition", continue_="Yes")
    condition = add(rule, "conditionvar")
    add(rule, "displayfeedback", feedbacktype="Response", linkrefid=name)
    return condition


def _full_marks(rules: Element) -> Element:
    rule = add(rules, "respcondition", continue_="No")
    condition = add(rule, "conditionvar")
    add(rule, "setvar", 100, action="Set", varname="SCORE")
    return condition


def _choices(node: Element, shown: Element, rules: Element, choices: Sequence[Choice], several: bool) -> None:
    response = add(shown, "response_lid", ident=_RESPONSE, rcardinality="Multiple" if several else "Single")
    labels = add(response, "render_choice")
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    for ident, choice in numbered.items():
        _material(add(labels, "response_label", ident=ident), html(choice.text))
        if choice.why and not choice.right:
            add(_feedback(node, rules, f"{ident}_fb", html(choice.why)), "varequal", ident, respident=_RESPONSE)
    condition = add(_full_marks(rules), "and") if several else _full_marks(rules)
    for ident, choice in numbered.items():
        if choice.right or several:
            add(condition, "varequal" if choice.right else "not/varequal", ident, respident=_RESPONSE)


def _matching(shown: Element, rules: Element, question: MatchQuestion) -> None:
    idents = {letter: str(number) for number, letter in enumerate(question.lettered, 101)}
    for number, (prompt, letter) in enumerate(zip(question.prompts, question.key, strict=True), 1):
        response = add(shown, "response_lid", ident=f"response_{number}")
        add(response, "material/mattext", one_line(prompt), texttype="text/plain")
        labels = add(response, "render_choice")
        for other, choice in question.lettered.items():  # a drop-down list, which cannot hold HTML
            add(add(labels, "response_label", ident=idents[other]), "material/mattext", one_line(choice.text))
        rule = add(rules, "respcondition")
        add(rule, "conditionvar/varequal", idents[letter], respident=f"response_{number}")
        add(rule, "setvar", f"{100 / len(question.prompts):.2f}", varname="SCORE", action="Add")


def _typed(shown: Element, rules: Element, question: Question) -> None:
    box = add(add(shown, "response_str", ident=_RESPONSE, rcardinality="Single"), "render_fib")
    add(box, "response_label", ident="answer1")
    if isinstance(question, NumberQuestion):
        box.set("fibtype", "Decimal")
        key, condition = float(question.answer), _full_marks(rules)
        add(condition, "vargte", number_text(key - question.margin), respident=_RESPONSE)
        add(condition, "varlte", number_text(key + question.margin), respident=_RESPONSE)
    elif isinstance(question, ShortQuestion):
        condition = _full_marks(rules)
        for answer in question.answer:
            add(condition, "varequal", one_line(answer), respident=_RESPONSE)
    else:
        add(add(rules, "respcondition", continue_="No"), "conditionvar/other")
