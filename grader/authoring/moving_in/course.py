"""Lay the surveyed files out as a course, and try it to find what only running it shows."""

import ast
import re
import secrets
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from grader.authoring.folders import write_folder
from grader.authoring.moving_in.stubs import stub_of
from grader.authoring.moving_in.survey import SourceFile, Survey
from grader.course.load import MANIFEST, load_course
from grader.grading.grader import Grader
from grader.grading.samples import reference_submission, stub_submission
from grader.model.errors import FileError, UserError
from grader.model.text import listed
from grader.sandbox.importer import file_name

POINTS = 10
_CHECKS = "solutions/checks"
_FOR_A_WHOLE_FILE = {
    *("pytestmark", "pytest_generate_tests", "setup_function", "teardown_function"),
    *("setup_module", "teardown_module", "setUpModule", "tearDownModule"),
}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def course_from(source: Path, dest: Path) -> list[str]:
    """Returns what the author should know."""
    survey = Survey(source)
    files = {name: text.encode() for name, text in _code(survey)}
    tests = [test for own in survey.tests.values() for test in own]
    beside = _mentioned(survey, [*tests, *survey.conftests, *survey.helpers], source)
    data = _mentioned(survey, [*survey.exercises, *survey.provided, *survey.secret], source)
    files |= {f"{_CHECKS}/{name}": path.read_bytes() for name, path in beside.items()}
    settings: dict[str, Any] = {
        "title": source.resolve().name,
        "seed": secrets.token_hex(16),
        "exercises": {one.name: {"points": POINTS} for one in survey.exercises},
        "packages": survey.packages(),
        "provided": [file_name(one.name) for one in survey.provided],
    }

    def whole() -> dict[str, bytes]:
        stated = {key: value for key, value in (settings | {"data": [*data]}).items() if value}
        manifest = yaml.safe_dump(stated, sort_keys=False, allow_unicode=True, width=120).encode()
        return (
            files
            | {f"exercises/{name}": path.read_bytes() for name, path in data.items()}
            | {MANIFEST.as_posix(): manifest}
        )

    # A file that the tests hand to the solution is data too. One that only they read stays secret.
    while beside and (needed := _unreadable(whole(), beside.keys() - data.keys())):
        data |= {name: beside[name] for name in needed}
    free = _passed_by_stubs(whole())
    for exercise, checks in free.items():
        settings["exercises"][exercise]["weights"] = dict.fromkeys(checks, 0)
    write_folder(dest, whole())
    lines = [f"Exercises, at {POINTS} points each: {listed([one.name for one in survey.exercises], 30)}."]
    if handed_out := [*settings["provided"], *data]:
        lines.append(f"Students get these as they are, so see that they hold no answer: {listed(handed_out, 30)}.")
    if checks := [check for own in free.values() for check in own]:
        lines.append(f"These pass on the stubs, so they have a weight of 0: {listed(checks, 10)}.")
    return lines


def _code(survey: Survey) -> Iterator[tuple[str, str]]:
    checks = [*(test for own in survey.tests.values() for test in own), *survey.conftests, *survey.helpers]
    words = {word for file in (*checks, *survey.provided) for word in re.findall(r"\w+", file.source)}
    handed_out = ["numpy", *survey.packages(), *(one.name for one in (*survey.exercises, *survey.provided))]
    for exercise in survey.exercises:
        yield f"solutions/{file_name(exercise.name)}", exercise.source
        yield f"exercises/{file_name(exercise.name)}", stub_of(exercise.source, words, handed_out)
        yield from _checks(f"test_{exercise.name.replace('.', '_')}", survey.tests[exercise])
    for folder, modules in {"solutions": survey.secret, "exercises": survey.provided, _CHECKS: survey.helpers}.items():
        yield from ((f"{folder}/{file_name(one.name)}", one.source) for one in modules)
    yield from ((f"{_CHECKS}/conftest.py", one.source) for one in survey.conftests)


def _checks(name: str, tests: list[SourceFile]) -> Iterator[tuple[str, str]]:
    """An exercise has one file of checks. Where it had several, that one gathers them."""
    if len(tests) == 1:
        yield f"{_CHECKS}/{name}.py", tests[0].source
        return
    lines: list[str] = []
    seen: Counter[str] = Counter()
    for number, test in enumerate(tests, 1):
        part = f"{name}_part{number}"
        yield f"{_CHECKS}/{part}.py", test.source
        for defined, is_fixture in dict(_collected(test)).items():
            seen[defined] += 1
            if defined in _FOR_A_WHOLE_FILE or (is_fixture and seen[defined] > 1):
                cause = f"shares its module with other test files, and its `{defined}` would reach theirs."
                raise FileError(test.path, None, f"{cause} Join them into one file.")
            lines.append(f"from {part} import {defined}" + f" as {defined}_{number}" * (seen[defined] > 1))
    yield f"{_CHECKS}/{name}.py", "\n".join([*lines, ""])


def _collected(test: SourceFile) -> Iterator[tuple[str, bool]]:
    """The names that pytest looks at, each with whether it is a fixture."""
    for node in test.tree.body:
        if isinstance(node, ast.ImportFrom):
            imported = (alias.asname or alias.name for alias in node.names)
            yield from ((name, False) for name in imported if name.startswith(("test", "Test")))
        inner = () if isinstance(node, _DEFINITIONS) else ast.walk(node)
        if any(isinstance(one, _DEFINITIONS) and one.name.startswith("test") for one in inner):
            cause = "defines a test inside this block, and shares its module. Join its test files."
            raise FileError(test.path, node.lineno, cause)
        name = getattr(node, "name", None) or next((getattr(one, "id", "") for one in getattr(node, "targets", ())), "")
        marks = " ".join(map(ast.unparse, getattr(node, "decorator_list", ())))
        if "autouse" in marks and "fixture" in marks:
            raise FileError(
                test.path, node.lineno, "has an autouse fixture, and shares its module. Join its test files."
            )
        if "fixture" in marks or name.startswith("test") or name in _FOR_A_WHOLE_FILE or isinstance(node, ast.ClassDef):
            yield name, "fixture" in marks


def _mentioned(survey: Survey, files: list[SourceFile], top: Path) -> dict[str, Path]:
    """The other files whose name, or whose folder's, is a text in one of `files`. By their path from that one."""
    by_name: dict[str, set[Path]] = defaultdict(set)
    for path in survey.other_files:
        by_name[path.name].add(path)
        by_name[path.parent.name].add(path)
    found = {}
    for file in files:
        texts = (node.value for node in ast.walk(file.tree) if isinstance(node, ast.Constant))
        named = {part for text in texts if isinstance(text, str) for part in text.split("/")}
        for path in sorted({path for name in named for path in by_name.get(name, ())}):
            relative = path.relative_to(file.path.parent if path.is_relative_to(file.path.parent) else top)
            if path.name in named or (len(relative.parts) > 1 and named.issuperset(relative.parts[:-1])):
                found[relative.as_posix()] = path
    return found


def _unreadable(files: dict[str, bytes], names: set[str]) -> set[str]:
    with tempfile.TemporaryDirectory(prefix="grader-") as folder, _grader_for(files, Path(folder)) as grader:
        grader.run_checks(reference_submission(grader.course), explain=False)
    refusals = [problem for problem in grader.problems if re.search("No such file|Permission denied|sandbox", problem)]
    return {name for name in names if any(f"{name}'" in problem for problem in refusals)}


def _passed_by_stubs(files: dict[str, bytes]) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory(prefix="grader-") as folder, _grader_for(files, Path(folder)) as grader:
        items = grader.run_checks(stub_submission(grader.course), explain=False).items
    passed = {
        item.id: [check.id for check in item.checks if check.status == "passed" and check.weight] for item in items
    }
    return {exercise: checks for exercise, checks in passed.items() if checks}


def _grader_for(files: dict[str, bytes], folder: Path) -> Grader:
    write_folder(folder, files)
    try:
        return Grader(load_course(folder), unconfined_ok=True)  # only the author's own code runs
    except FileError as error:
        raise UserError(f"These files do not make a course: {error.cause}") from error
