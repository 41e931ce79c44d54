"""Why a variable that is an answer may not end with the value that the student gave it."""

import ast
import re
from collections.abc import Iterator

from grader.files.syntax import parsed
from grader.model.text import listed

_ASSIGNED = re.compile(r"^(\w+) *(?::[^=\n]*)?=[^=]", re.M)


def answers_not_kept(code: str, stub: str, reference: str) -> Iterator[str]:
    """Set only under `if __name__` or in a function, or above the stub's own line, which then replaces it."""
    names = {*_ASSIGNED.findall(reference)}.intersection(re.findall(r"\w+", stub))
    if not names or not (tree := parsed(code)):
        return
    given = {(name, ast.dump(node)) for name, node in _assignments(parsed(stub), names)}
    finished = {(name, ast.dump(node)) for name, node in _assignments(parsed(reference), names)} & given
    names -= {name for name, _ in finished}
    last = dict(_assignments(tree, names, on_import=True))
    own = {name for name, node in _assignments(tree, names) if (name, ast.dump(node)) not in given}
    if lost := sorted(name for name in own if name not in last or (name, ast.dump(last[name])) in given):
        cause = "it is under `if __name__`, in a function, or above the stub's own line"
        yield f"The checks do not get the value given to {listed(lost, 10)}: {cause}. Set it last, at the margin."


def _assignments(tree: ast.Module | None, names: set[str], on_import: bool = False) -> Iterator[tuple[str, ast.stmt]]:
    """In order. With `on_import`, only those that importing the file may run."""
    due: list[ast.AST] = [tree] if tree else []
    while due:
        node = due.pop()
        if isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (one.id for one in ast.walk(node) if isinstance(one, ast.Name) and type(one.ctx) is ast.Store)
            yield from ((name, node) for name in stored if name in names)
        elif not isinstance(node, ast.expr) and not (on_import and _is_not_run(node)):
            due += reversed([*ast.iter_child_nodes(node)])


def _is_not_run(node: ast.AST) -> bool:
    is_guard = isinstance(node, ast.If) and any(getattr(one, "id", "") == "__name__" for one in ast.walk(node.test))
    return is_guard or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
