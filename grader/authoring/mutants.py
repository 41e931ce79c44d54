"""A module's source with one slip made in it, and the comments that declare a slip harmless."""

import ast
import io
import tokenize
from dataclasses import dataclass

from grader.edits.slips import slips
from grader.edits.source import ParsedSource

PREFIX = "# equivalent:"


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


@dataclass(frozen=True)
class EquivalenceComment:
    """An author's word that one mutant cannot alter behaviour: `# equivalent: OLD -> NEW; the reason`.

    It is on the mutant's line, or on a line of its own above it. It excuses one mutant and needs a reason, and
    `verify` objects once that mutant is gone or a check notices it.
    """

    line: int
    about: int  # the line of code
    text: str

    def excuses(self, mutant: Mutant) -> bool:
        opening = f"{mutant.change};"
        return mutant.line == self.about and self.text.startswith(opening) and self.text != opening


def _equivalence_comments(source: str) -> list[EquivalenceComment]:
    lines = source.split("\n")
    found = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and PREFIX in token.string:
            line = about = token.start[0]
            while about < len(lines) and lines[about - 1].lstrip().startswith("#"):
                about += 1
            found.append(EquivalenceComment(line, about, token.string.partition(PREFIX)[2].strip()))
    return found


def unexcused(survivors: list[Mutant], source: str) -> tuple[list[Mutant], list[EquivalenceComment]]:
    """The survivors that no comment excuses, and the comments that excuse no survivor."""
    left, unused = list(survivors), []
    for comment in _equivalence_comments(source):
        if excused := next(filter(comment.excuses, left), None):
            left.remove(excused)
        else:
            unused.append(comment)
    return left, unused
