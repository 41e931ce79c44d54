"""`grader pack`: a zip of just what will be graded, and what the grader finds on reading it back."""

import ast
import io
import re
import sys
import tokenize
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.files import atomic
from grader.intake.archives import PACKED, is_packed
from grader.intake.discovery import discover
from grader.intake.file_names import catalogue_of, defined_in
from grader.intake.select_files import read, read_workspace
from grader.model.course import Course
from grader.model.errors import GraderError, UserError
from grader.model.submission import Submission
from grader.model.text import listed
from grader.report.terminal.console import echo, say
from grader.sandbox.notebook_cells import place_in

DEFAULT_NAME = "hand-in.zip"


def pack_work(course: Course, folder: Path, output: Path | None) -> None:
    output = output or Path(DEFAULT_NAME if folder == Path.cwd().resolve() else folder / DEFAULT_NAME)
    if output.suffix.lower() != ".zip" or (output.exists() and not is_packed(output)):
        raise UserError(f"{output} is not a zip that `grader pack` made. Give --output a new name that ends in .zip.")
    work = read_workspace(folder, course)
    if choices := [reason for item, reason in work.held.items() if item in work.code]:  # only its author can choose
        raise UserError(f"Nothing was packed. {' '.join(dict.fromkeys(choices))}")
    code = _used(course, work.code)
    if not (code or work.answers):
        raise UserError(f"None of this course's files is in {folder}. Run `grader pack` in the folder of your work.")
    files = {f"exercises/{module.replace('.', '/')}.py": _encoded(source) for module, source in code.items()}
    files |= {course.answer_file(quiz): text.encode() for quiz, text in work.answers.items()}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = PACKED
        for name, content in files.items():
            archive.writestr(name, content)
    atomic.write(output, data.getvalue())

    packed = read_hand_in(course, output)
    if not packed.held and (packed.code, packed.answers) != (code, work.answers):
        output.unlink()
        raise GraderError(f"{output} did not read back as your work, so it was removed. Tell your instructor.")
    echo(f"Wrote {output}. The grader reads this from it:\n", bold=True)
    is_whole = show_contents(course, packed)
    for note in (*work.notes, *work.held.values(), *(doubt.reason for doubt in work.doubts.values())):
        say(note, colour="yellow")
    if unused := sorted(
        f"{module.replace('.', '/')}.py" for module in work.code.keys() - code.keys() if work.code[module]
    ):
        say(f"Left out, since no exercise imports it: {listed(unused, 10)}.")
    echo()
    advice = "Hand it in as it is." if is_whole else "Finish what is marked ✗ and pack again, or hand it in as it is."
    say(f"{advice} `grader check {output}` runs the checks on it.")


def read_hand_in(course: Course, path: Path) -> Submission:
    """As `grade` would."""
    (source,) = discover([path], course, layout="one").sources
    return replace(read(source, course), in_place=course.is_learners_copy)


def show_contents(course: Course, work: Submission) -> bool:
    """A line for each file. True if nothing is missing or blank."""
    catalogue = catalogue_of(course)
    gaps = {catalogue.path_of(item): [*_gaps(course, work, item)] for item in catalogue.items}
    for module in sorted(work.code.keys() - catalogue.exercises.keys()):
        if work.code[module]:
            gaps[f"exercises/{module.replace('.', '/')}.py"] = [*_code_gaps(course, work, module)]
    for file, found in gaps.items():
        say(f"✗ {file}: {' '.join(found)}" if found else f"✓ {file}", 2, "red" if found else "green", hang=4)
    return not any(gaps.values())


def _used(course: Course, code: dict[str, str]) -> dict[str, str]:
    """The exercises, the modules that they name at any remove, and the whole of each package among those."""
    tops = {exercise.partition(".")[0] for exercise in course.settings.exercises}
    used: dict[str, str] = {}
    while reached := {name: text for name, text in code.items() if name.partition(".")[0] in tops and name not in used}:
        used |= reached
        tops.update(word for text in reached.values() for word in _imports_named(text))
    return {name: text for name, text in code.items() if name in used}


def _imports_named(source: str) -> set[str]:
    """Every word, where the code does not compile or imports by a name that it works out."""
    tree = _parsed(source)
    if not isinstance(tree, ast.Module) or re.search(r"import_module|__import__|\bexec\b|\beval\b", source):
        return {*re.findall(r"\w+", source)}
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    return {word for node in imports for word in re.findall(r"\w+", ast.unparse(node))}


def _encoded(source: str) -> bytes:
    """As its `coding:` line says, if it has one that fits."""
    with suppress(SyntaxError, LookupError, ValueError):
        return source.encode(tokenize.detect_encoding(io.BytesIO(source.encode()).readline)[0])
    return source.encode("utf-8-sig")


def _parsed(source: str) -> ast.Module | Exception:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return error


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
    """Nothing here says whether an answer is right."""
    from grader.course.quizzes import load_quiz
    from grader.quiz.marking import mark_quiz

    catalogue, text = catalogue_of(course), work.answers[quiz]
    item = mark_quiz(course, load_quiz(course, quiz), text, work.in_place)
    is_untouched = quiz in catalogue.documents and _knows_stubs(course) and not catalogue.is_work(quiz, text)
    if blank := [check.id for check in item.checks if check.status == "not_attempted" or is_untouched]:
        yield "Blank." if len(blank) == len(item.checks) else f"Not answered: {listed(blank, 20)}."
    yield from (note.partition(": ")[2] for note in item.notes)


def _code_gaps(course: Course, work: Submission, module: str) -> Iterator[str]:
    catalogue, source = catalogue_of(course), work.code[module]
    is_exercise = module in catalogue.exercises and _knows_stubs(course)
    if is_exercise and not catalogue.is_work(module, source):
        yield "Not started."
        return
    if isinstance(tree := _parsed(source), Exception):
        place = place_in(source, "it", getattr(tree, "lineno", 0) or 1)
        yield f"Python cannot read {place}: {getattr(tree, 'msg', tree)}."
        return
    wanted = defined_in(catalogue.starters[module]) if is_exercise else frozenset()
    if absent := sorted(name for name in wanted if not re.search(rf"\b{name}\b", source)):
        yield f"It has no {listed(absent, 10)}."
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    if unwritten := [node.name for node in functions if module in catalogue.exercises and _is_unwritten(node)]:
        yield f"Not written yet: {listed(unwritten, 10)}."
    known = {*work.code, *catalogue.exercises, *catalogue.provided, *course.settings.packages, "numpy", "exercises"}
    allowed = {name.partition(".")[0] for name in known} | sys.stdlib_module_names
    if unknown := sorted({*_imported_at_top(tree)} - allowed):
        yield f"It imports {listed(unknown)}, which is neither in the zip nor allowed by the course."


def _is_unwritten(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    *before, last = function.body
    raises = isinstance(last, ast.Raise) and "NotImplementedError" in ast.unparse(last)
    return raises and not any(isinstance(node, ast.Return) for statement in before for node in ast.walk(statement))


def _imported_at_top(tree: ast.Module) -> Iterator[str]:
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0]


def _knows_stubs(course: Course) -> bool:
    """In a copy that 0.1.0 made, the learner has written over the only ones."""
    return course.keeps_stubs or not course.is_learners_copy
