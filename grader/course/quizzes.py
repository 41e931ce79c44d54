"""Read quizzes/NAME.yaml."""

from pathlib import Path

from grader.course.variants import sheet_questions
from grader.files import yaml_records, yaml_tree
from grader.files.yaml_tree import YamlNode
from grader.model.course import Course
from grader.model.errors import FileError, UserError
from grader.model.quiz import ChoiceQuestion, MultiQuestion, Question, Quiz, QuizFile, WrittenQuestion


def quiz_ids(course: Course) -> list[str]:
    """Every quiz file: those that course.yaml lists, in its order, and then the rest."""
    # A second dot marks an answer sheet or a hidden file.
    found = sorted(path.stem for path in (course.root / "quizzes").glob("*.yaml") if "." not in path.stem)
    return list(dict.fromkeys([*course.settings.quizzes, *found]))


def load_quizzes(course: Course) -> dict[str, Quiz]:
    """The quizzes that course.yaml lists."""
    quizzes = {quiz_id: load_quiz(course, quiz_id) for quiz_id in course.settings.quizzes}
    for quiz in quizzes.values():
        sheet_questions(course, quiz)  # a bad formula should stop a run before it starts
    return quizzes


def load_quiz(course: Course, quiz_id: str) -> Quiz:
    if quiz_id not in course.settings.quizzes and quiz_id not in (known := quiz_ids(course)):
        advice = yaml_records.suggestion(quiz_id, known) if known else "This course has none."
        raise UserError(f"There is no quiz called '{quiz_id}'. {advice}")
    path = course.quiz(quiz_id)
    tree = yaml_tree.read(path)
    nodes = _entries(tree).get("questions", YamlNode(0)).items or []
    for node in nodes:
        _expand_shorthand(node)
    content = yaml_records.convert(tree, QuizFile, path)
    if not content.questions:
        raise FileError(path, yaml_records.find(tree, "questions").line, "the quiz has no questions. Add one.")
    quiz = Quiz(
        id=quiz_id,
        title=content.title or quiz_id,
        questions=content.questions,
        has_keys=course.has_hidden_checks or any(question.has_key for question in content.questions),
        file=str(path),
        lines=_lines(content.questions, nodes, path),
    )
    _require_keys(quiz)
    if answers_in_markdown(course, quiz.id) and [question.type for question in quiz.questions] != ["written"]:
        cause = "a quiz with an 'answer_file' in course.yaml must have one question, of `type: written`."
        raise FileError(path, nodes[-1].line, cause)
    return quiz


def answers_in_markdown(course: Course, quiz_id: str) -> bool:
    entry = course.settings.quizzes.get(quiz_id)
    return bool(entry and entry.answer_file)


def _entries(node: YamlNode) -> dict[str | None, YamlNode]:
    return {key.text: value for key, value in node.pairs or ()}


def _expand_shorthand(question: YamlNode) -> None:
    """A choice or rubric line may be just its text, and one short answer or unit need not be in a list."""
    entries = _entries(question)
    for name in ("choices", "rubric"):
        if name in entries and (items := entries[name].items):
            items[:] = [
                item if item.text is None else YamlNode(item.line, pairs=[(YamlNode(item.line, "text"), item)])
                for item in items
            ]
    listed = ("answer", "wrong") if entries.get("type", YamlNode(0)).text == "short" else ("unit",)
    if question.pairs:
        question.pairs = [
            (key, YamlNode(value.line, items=[value]) if key.text in listed and value.text else value)
            for key, value in question.pairs
        ]


def _lines(questions: tuple[Question, ...], nodes: list[YamlNode], path: Path) -> dict[str, int]:
    first_seen: dict[str, int] = {}
    for question, node in zip(questions, nodes, strict=True):
        if first := first_seen.get(question.id.casefold()):  # answer sheets ignore letter case
            raise FileError(path, node.line, f"the id '{question.id}' is repeated from line {first}. Rename one.")
        first_seen[question.id.casefold()] = node.line
    return {question.id: first_seen[question.id.casefold()] for question in questions}


def _require_keys(quiz: Quiz) -> None:
    for question in quiz.questions:
        if quiz.has_keys and not question.has_key and not isinstance(question, WrittenQuestion):
            ticked = isinstance(question, ChoiceQuestion | MultiQuestion)
            advice = "Add `right: true` to a choice." if ticked else "Add its 'answer'."
            raise FileError(quiz.file, quiz.lines[question.id], f"'{question.id}' has no right answer. {advice}")
