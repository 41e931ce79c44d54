"""What is missing or blank in a student's work. Nothing here runs it, or says whether it is right."""

import ast
import re
import sys
from collections.abc import Iterator

from grader.files.syntax import INVALID_SOURCE, parse
from grader.intake.file_names import catalogue_of, defined_in
from grader.model.course import Course
from grader.model.submission import Submission
from grader.model.text import listed
from grader.sandbox.importer import file_name
from grader.sandbox.notebook_cells import place_in


def gaps_by_file(course: Course, work: Submission) -> dict[str, list[str]]:
    """Each file that the course asks for, then the student's own modules."""
    catalogue = catalogue_of(course)
    gaps = {catalogue.path_of(item): [*_gaps(course, work, item)] for item in catalogue.items}
    for module in sorted(work.code.keys() - catalogue.exercises.keys()):
        if work.code[module]:
            gaps[f"exercises/{file_name(module)}"] = [*_code_gaps(course, work, module)]
    return gaps


def _gaps(course: Course, work: Submission, item: str) -> Iterator[str]:
    if item in work.held:
        yield f"It cannot be graded as it is. {work.held[item]}"
    elif item not in work.code | work.answers:
        yield "Missing."
    elif item in work.code:
        yield from _code_gaps(course, work, item)
    else:
        yield from _answer_gaps(course, work, item)
    if item in work.doubts:
        yield work.doubts[item].reason


def _answer_gaps(course: Course, work: Submission, quiz: str) -> Iterator[str]:
    from grader.course.quizzes import load_quiz
    from grader.quiz.marking import mark_quiz

    catalogue, text = catalogue_of(course), work.answers[quiz]
    item = mark_quiz(course, load_quiz(course, quiz), text, work.in_place)
    is_untouched = quiz in catalogue.documents and _knows_stubs(course) and not catalogue.is_work(quiz, text)
    if blank := [check.id for check in item.checks if check.status == "not_attempted" or is_untouched]:
        yield "Blank." if len(blank) == len(item.checks) else f"Not answered: {listed(blank, 20)}."
    yield from (cause[:1].upper() + cause[1:] for note in item.notes if (cause := note.partition(": ")[2]))


def _code_gaps(course: Course, work: Submission, module: str) -> Iterator[str]:
    catalogue, source = catalogue_of(course), work.code[module]
    is_exercise = module in catalogue.exercises and _knows_stubs(course)
    if is_exercise and not catalogue.is_work(module, source):
        yield "Not started."
        return
    try:
        tree = parse(source)
    except INVALID_SOURCE as error:
        place = place_in(source, "it", getattr(error, "lineno", 0) or 1)
        yield f"Python cannot read {place}: {getattr(error, 'msg', error)}."
        return
    wanted = defined_in(catalogue.starters[module]) if is_exercise else frozenset()
    if absent := sorted(name for name in wanted if not re.search(rf"\b{name}\b", source)):
        yield f"It has no {listed(absent, 10)}."
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    blank = (node for node in functions if _is_unwritten(node) or (node.name in wanted and _does_nothing(node)))
    if module in catalogue.exercises and (unwritten := [node.name for node in blank]):
        yield f"Not written yet: {listed(unwritten, 10)}."
    known = {*work.code, *catalogue.exercises, *catalogue.provided, *course.settings.packages, "numpy", "exercises"}
    allowed = {name.partition(".")[0] for name in known} | sys.stdlib_module_names
    if unknown := sorted({*_imported_at_top(tree)} - allowed):
        yield f"It imports {listed(unknown)}, which is neither in the zip nor allowed by the course."


def _is_unwritten(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    *before, last = function.body
    raises = isinstance(last, ast.Raise) and "NotImplementedError" in ast.unparse(last)
    return raises and not any(isinstance(node, ast.Return) for statement in before for node in ast.walk(statement))


def _does_nothing(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """It has only `pass`, `...` or a docstring."""
    values = (node.value if isinstance(node, ast.Expr) else node for node in function.body)
    return all(isinstance(value, ast.Pass | ast.Constant) for value in values)


def _imported_at_top(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _knows_stubs(course: Course) -> bool:
    """In a copy that 0.1.0 made, the learner has written over the only ones."""
    return course.keeps_stubs or not course.is_learners_copy
