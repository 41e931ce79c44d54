"""Help with one fault, a step at a time. `grader hint` and the Report tab share how far it has gone."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import unified_diff
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from grader.edits.source import ParsedSource
from grader.files import versioned
from grader.model.course import Course
from grader.model.errors import FileError
from grader.model.result import CHANGE_KINDS, Diagnosis, Repair, Result
from grader.report import wording
from grader.report.findings import Finding, first_to_fix, sections
from grader.study.folder import study_folder

FORMAT = 1


class HintsGiven(Struct, frozen=True):
    format: int
    exercises: dict[str, tuple[str, int]]  # the fault that each was last asked about, and the steps given for it


class HintStep(NamedTuple):
    name: str
    text: str = ""
    code: str = ""
    example: Diagnosis | None = None  # whose example and trace to show


def first_in_code(result: Result) -> Finding | None:
    return first_to_fix(section for section in sections(result) if section.item.kind == "exercise")


class Hints:
    """They begin again once the code goes wrong in another way."""

    def __init__(self, course: Course, finding: Finding, code: Mapping[str, str]) -> None:
        self.course, self.finding, self.source = course, finding, code.get(finding.item.id, "")
        self.found = finding.diagnosis or Diagnosis(function="", mistake=None, hint="")
        self.is_ready = self.found.searched or not self.found.can_be_searched
        self._path = study_folder(course) / "hints.json"
        self._fault = " ".join([self.found.function, self.found.fault, *self.found.groups[:1]])
        self._stored: dict[str, tuple[str, int]] = {}
        with suppress(FileError):  # the learner only sees the first hint again
            self._stored = versioned.read(self._path, HintsGiven, FORMAT).exercises
        fault, given = self._stored.get(finding.item.id, ("", 0))
        self.given = min(given, len(self.steps)) if fault == self._fault else 0

    @property
    def following(self) -> str:
        """The name of the next step, if there is one."""
        return self.steps[self.given].name if self.given < len(self.steps) else ""

    def advance(self) -> None:
        if self.following and self.is_ready:
            self.given += 1
            stored = self._stored | {self.finding.item.id: (self._fault, self.given)}
            versioned.write(self._path, HintsGiven(FORMAT, stored))

    @cached_property
    def steps(self) -> list[HintStep]:
        found, has_solutions = self.found, self.course.is_learners_copy and self.course.has_hidden_checks
        steps = [HintStep("the example", example=found) if found.example else self._where_to_start()]
        if found.repair:
            steps += [*self._about(found.repair)][: 3 if has_solutions else 2]
        elif found.can_be_searched:
            advice = " `grader debug` steps through the example." if found.example else ""
            steps[0] = steps[0]._replace(
                text=f"{steps[0].text} No small change was found that fixes this.{advice}".strip()
            )
        return [*steps, *(self._solution() if has_solutions else ())]

    def _where_to_start(self) -> HintStep:
        """What the stub asks for, or else what the first failed check said."""
        node = _definition(_parsed(self.course.stub(self.finding.item.id)), self.found.function)
        if self.finding.unattempted and node and (asked := ast.get_docstring(node)):
            return HintStep("what it should do", f"{self.found.hint} Its docstring says:", asked)
        message = next((check.message for check in self.finding.example), "")
        return HintStep("what is wrong", self.finding.hint, message)

    def _about(self, repair: Repair) -> Iterator[HintStep]:
        lines = self.source.split("\n")
        shown = dict.fromkeys(lines[change.line - 1].strip() for change in repair.changes if change.line <= len(lines))
        yield HintStep("the line", wording.repair(repair), "\n".join(shown))
        kinds = (f"At {change.place}, look for {CHANGE_KINDS[change.kind]}." for change in repair.changes)
        yield HintStep("the kind of change", " ".join(dict.fromkeys(kinds)))
        changed = [*unified_diff(self.source.splitlines(), repair.source.splitlines(), n=1, lineterm="")][3:]
        diff = "\n".join("…" if line.startswith("@@") else line for line in changed).rstrip()
        yield HintStep(
            "the edit", "With this edit the checks pass. Take out the - lines, and put in the + lines.", diff
        )

    def _solution(self) -> Iterator[HintStep]:
        exercise = self.finding.item.id
        source = _parsed(self.course.reference(exercise))
        if node := _definition(source, self.found.function.partition(".")[0]):
            lines = source.text[slice(*source.span(node))].rstrip().split("\n")
            code = "\n".join(line for line in lines if not line.lstrip().startswith("# equivalent:"))
            place = self.course.reference(exercise).relative_to(self.course.root).as_posix()
            yield HintStep("the solution", f"This is from {place}. Read it, then write it again without looking.", code)


def _parsed(file: Path) -> ParsedSource:
    """Empty unless it is there, and is Python."""
    try:
        return ParsedSource(decode_source(file.read_bytes()))
    except (OSError, SyntaxError, ValueError):
        return ParsedSource("")


def _definition(source: ParsedSource, name: str) -> ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | None:
    """`name` is such as "turn" or "Stack.pop"."""
    body, found = source.tree.body, None
    for part in name.split("."):
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        found = next((node for node in reversed(body) if isinstance(node, kinds) and node.name == part), found)
        body = found.body if found else []
    return found
