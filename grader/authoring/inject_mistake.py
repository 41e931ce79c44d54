"""The references with one known mistake in them, as a submission."""

import ast
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

import grader
from grader.edits.source import first_line
from grader.files.decoding import decode_python
from grader.model.course import Course
from grader.model.submission import Submission
from grader.sandbox.importer import REFERENCES

_DECORATOR = Path(grader.__file__).parent / "checks" / "mistakes.py"  # needs only the standard library
# A module that the checks share with the mistakes may import pytest for its marks. A worker has none.
_INERT_PYTEST = "from unittest.mock import MagicMock\n__getattr__ = lambda name: MagicMock()"
_INJECTION = """
import sys as _sys, grader as _grader, _decorator
vars(_grader).update(mistake=_decorator.mistake, expect=None, draw=None)
import _known_mistakes
_mistake = _decorator.declared[{index}]
globals()[_mistake.unit] = _mistake.altered(_sys.modules[__name__])
"""


def with_mistake(
    course: Course, reference: Submission, exercise: str, index: int, lines: Sequence[int] = ()
) -> Submission:
    """The mistake runs in the worker, so the objects that it makes are watched as a student's would be.

    Given the line on which each mistake starts, the others are left out, since compiling them is slow.
    """
    files = {path.stem: path for path in course.checks_folder.glob("*.py") if not path.name.startswith("test_")}
    files |= {"_decorator": _DECORATOR, "_known_mistakes": course.mistakes(exercise)}
    code = {name: decode_python(path.read_bytes()) for name, path in files.items()} | reference.code
    code |= {f"{REFERENCES}.{name}": source for name, source in reference.code.items()}
    code["pytest"] = _INERT_PYTEST
    if lines:
        source = code["_known_mistakes"]
        last_lines = _unused_functions(source)
        others = last_lines.keys() & {*lines} - {lines[index]}
        gone = {line for first in others for line in range(first, last_lines[first] + 1)}
        code["_known_mistakes"] = "\n".join(text * (at not in gone) for at, text in enumerate(source.split("\n"), 1))
        index = sum(line not in others for line in lines[:index])
    code[exercise] += _INJECTION.format(index=index)
    return replace(reference, code=code)


@lru_cache(maxsize=4)
def _unused_functions(source: str) -> dict[int, int]:
    """By its first line, the last line of each that nothing in the file names."""
    tree = ast.parse(source)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    functions = (node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name not in used)
    return {first_line(node): node.end_lineno or 0 for node in functions}
