"""A module's source with one slip made in it."""

import ast
from dataclasses import dataclass

from grader.edits.slips import slips
from grader.edits.source import ParsedSource


@dataclass(frozen=True)
class Mutant:
    line: int
    change: str  # "old -> new"
    source: str


def mutants(source: str) -> list[Mutant]:
    code = ParsedSource(source)
    found: dict[str, Mutant] = {}
    for old, new in slips(code.tree):
        text = ast.unparse(new)
        changed = code.replacing(old, f"({text})" if isinstance(new, ast.expr) else text).applied_to(source)
        found.setdefault(changed, Mutant(old.lineno, f"{ast.unparse(old)} -> {text}", changed))
    return sorted(found.values(), key=lambda mutant: mutant.line)
