"""A class that the student extends can have no stand-in, since the reference's lives in another process.

If it is faulty, running the checks cannot tell whether the work that builds on it is faulty too.
"""

import ast
from collections.abc import Iterable, Mapping
from functools import cached_property

from grader.checks.outcome import Outcome
from grader.files.syntax import parsed
from grader.sandbox.source_names import names_needed_by


class ExtendedClasses:
    def __init__(self, code: Mapping[str, str]) -> None:
        self.code = code

    @cached_property
    def names(self) -> set[str]:
        """Those in the base lists of the student's classes, and what they were imported as."""
        trees = (parsed(source) for source in self.code.values() if "class" in source)
        nodes = [node for tree in trees if tree for node in ast.walk(tree)]
        bases = (base for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases)
        names = {getattr(part, "id", None) or getattr(part, "attr", "") for base in bases for part in ast.walk(base)}
        return names | {node.name for node in nodes if isinstance(node, ast.alias) and node.asname in names}

    def used_in(self, outcomes: Iterable[Outcome]) -> set[str]:
        """Those that these checks may have run, or needed and not found."""
        calls = [call for outcome in outcomes for call in outcome.calls]
        if any(call.operation in ("load", "script", "main") for call in calls):
            return self.names
        return self.names & names_needed_by(frozenset(call.unit for call in calls), (*self.code.values(),))
