"""Why a variable may not end with the value that the student meant."""

import ast
import builtins
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.files.syntax import essence, is_main_guard, parsed
from grader.model.text import listed

_BUILT_IN_TYPES = {name for name, value in vars(builtins).items() if isinstance(value, type)}
_ASSIGNED = re.compile(r"^(\w+) *(?::[^=\n]*)?=[^=]", re.M)


def answers_not_kept(code: str, stub: str, reference: str) -> Iterator[str]:
    """Set only under `if __name__` or in a function, or replaced by the stub's own line or by a later trial."""
    names = {*_ASSIGNED.findall(reference)}.intersection(re.findall(r"\w+", stub))
    if not names:  # as for most exercises, whose stubs and references then need no parsing
        return
    given = {(one.name, one.text) for one in _bindings(stub)}
    names -= {one.name for one in _bindings(reference) if (one.name, one.text) in given}
    bindings = [one for one in _bindings(code) if one.name in names] if names else []
    last = {one.name: one.text for one in bindings if one.is_run}
    own = {one.name for one in bindings if (one.name, one.text) not in given}
    if lost := sorted(name for name in own if name not in last or (name, last[name]) in given):
        cause = "it is under `if __name__`, in a function, or above the stub's own line"
        yield f"The checks do not get the value given to {listed(lost, 10)}: {cause}. Set it last, at the margin."
    versions: dict[str, str] = {}
    for one in bindings:
        is_fresh = one.is_at_margin and not one.builds_on_itself and (one.name, one.text) not in given
        if is_fresh and versions.setdefault(one.name, one.text) != one.text:
            yield f"{one.name} is set again further down, which may be a trial and not the answer. Rename that one."


def replaced_by_demo(code: str) -> Iterator[str]:
    """As by `for date in dates`, `list = [1]` or a new `RATE`, below a function that needs the first meaning."""
    first: dict[str, Binding] = {}
    for one in (one for one in _bindings(code) if one.is_run):
        before = first.setdefault(one.name, one)
        if before.text == one.text and one.name not in _BUILT_IN_TYPES:
            continue
        for line, is_called in _globals_used(code).get(one.name, ()) if not one.builds_on_itself else ():
            # Grading itself puts back a built-in that is only called.
            is_needed = not is_called if before is one else (before.is_import or before.line < line < one.line)
            if is_needed:
                yield f"{one.name} is given a new meaning at the margin, and a function needs the first. Rename one."
                return


class Binding(NamedTuple):
    name: str
    text: str  # what it is given, in a form to compare
    line: int
    is_run: bool  # by importing the file, as far as can be told
    is_at_margin: bool
    is_import: bool
    builds_on_itself: bool


@lru_cache(maxsize=64)
def _bindings(code: str) -> tuple[Binding, ...]:
    """In order."""
    found = []
    due: list[tuple[ast.AST, bool]] = [(tree, True)] if (tree := parsed(code)) else []
    while due:
        node, is_run = due.pop()
        place = getattr(node, "lineno", 0), is_run, not getattr(node, "col_offset", 0)
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                text = f"{getattr(node, 'module', '')} {alias.name if alias.asname else name}"
                found.append(Binding(name, text, *place, is_import=True, builds_on_itself=False))
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.For):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            value = node.iter if isinstance(node, ast.For) else node.value
            text, used = essence(value or node), _names(value, ast.Load)
            for name in sorted(name for target in targets for name in _names(target, ast.Store)) if value else ():
                found.append(Binding(name, text, *place, is_import=False, builds_on_itself=name in used))
        inner = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]
        due += ((child, is_run and not _is_not_run(node)) for child in reversed(inner))
    return (*found,)


@lru_cache(maxsize=4)
def _globals_used(code: str) -> dict[str, set[tuple[int, bool]]]:
    """By name, the line of each function that uses it and does not make it, with whether that use is a call."""
    found: dict[str, set[tuple[int, bool]]] = {}
    for function in ast.walk(parsed(code) or ast.Pass()):
        if isinstance(function, ast.FunctionDef):
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            own = _names(function, ast.Store) | {one.arg for one in ast.walk(function) if isinstance(one, ast.arg)}
            called = {node.func for node in nodes if isinstance(node, ast.Call)}
            for node in nodes:
                if isinstance(node, ast.Name) and node.id not in own:
                    found.setdefault(node.id, set()).add((function.lineno, node in called))
    return found


def _names(tree: ast.AST | None, context: type) -> set[str]:
    names = (node for node in ast.walk(tree or ast.Pass()) if isinstance(node, ast.Name))
    return {node.id for node in names if type(node.ctx) is context}


def _is_not_run(node: ast.AST) -> bool:
    blocks = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler
    return isinstance(node, blocks) or is_main_guard(node)
