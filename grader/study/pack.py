"""`grader pack`: a zip of just what will be graded, and what the grader finds on reading it back."""

import ast
import io
import re
import tokenize
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.files import atomic
from grader.files.syntax import parsed
from grader.files.zips import zipped
from grader.intake.archives import PACKED, is_packed
from grader.intake.discovery import discover
from grader.intake.select_files import read, read_workspace
from grader.model.course import Course
from grader.model.errors import GraderError, UserError
from grader.model.submission import Submission
from grader.model.text import listed
from grader.report.terminal.console import echo, say
from grader.sandbox.importer import file_name
from grader.study.pack_gaps import gaps_by_file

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
    files = {f"exercises/{file_name(module)}": _encoded(source) for module, source in code.items()}
    files |= {course.answer_file(quiz): text.encode() for quiz, text in work.answers.items()}
    atomic.write(output, zipped(files.items(), comment=PACKED))

    packed = read_hand_in(course, output)
    if not packed.held and (packed.code, packed.answers) != (code, work.answers):
        output.unlink()
        raise GraderError(f"{output} did not read back as your work, so it was removed. Tell your instructor.")
    echo(f"Wrote {output}. The grader reads this from it:\n", bold=True)
    is_whole = show_contents(course, packed)
    for note in (*work.notes, *work.held.values(), *(doubt.reason for doubt in work.doubts.values())):
        say(note, colour="yellow")
    if unused := sorted(file_name(module) for module in work.code.keys() - code.keys() if work.code[module]):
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
    gaps = gaps_by_file(course, work)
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
    tree = parsed(source)
    if tree is None or re.search(r"import_module|__import__|\bexec\b|\beval\b", source):
        return {*re.findall(r"\w+", source)}
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    return {word for node in imports for word in re.findall(r"\w+", ast.unparse(node))}


def _encoded(source: str) -> bytes:
    """As its `coding:` line says, if it has one that fits."""
    with suppress(SyntaxError, LookupError, ValueError):
        return source.encode(tokenize.detect_encoding(io.BytesIO(source.encode()).readline)[0])
    return source.encode("utf-8-sig")
