"""The names that a part of a student's file makes or uses, to tell what a skipped line has broken."""

import ast
from collections.abc import Collection
from functools import lru_cache
from itertools import groupby

from grader.files.syntax import INVALID_SOURCE, essence, is_main_guard, parsed
from grader.sandbox.notebook_cells import is_notebook

_CHANGING = ("add", "append", "extend", "insert", "set", "update")


def _statements(source: str) -> list[ast.stmt]:
    return tree.body if (tree := parsed(source)) else []


def names_made_at(line: int, source: str) -> set[str]:
    """By that statement, or by the file's functions that it calls."""
    statements = _statements(source)
    own = [statement for statement in statements if statement.lineno == line]
    called = {getattr(node.func, "id", "") for one in own for node in ast.walk(one) if isinstance(node, ast.Call)}
    functions = [one for one in statements if isinstance(one, ast.FunctionDef) and one.name in called]
    return set().union(*map(_made_in, own), *(_made_in(one) - _locals_of(one) - {one.name} for one in functions))


def names_used_by(unit: str | None, source: str) -> set[str]:
    """By one function or class, or with None by any."""
    definitions = [one for one in _statements(source) if hasattr(one, "name") and unit in (one.name, None)]
    return set().union(*(_names_in(one) - _locals_of(one) for one in definitions))


def names_needed_by(names: Collection[str], sources: tuple[str, ...], but_not_by: Collection[str] = ()) -> set[str]:
    """Those names, and all that their definitions name at any remove, in any of the files."""
    uses, needed, pending = _uses_in(sources), {*names}, [*names]
    while pending:
        if (name := pending.pop()) not in but_not_by:
            pending += (found := uses.get(name, set()) - needed)
            needed |= found
    return needed


def made_on_import(source: str) -> set[str]:
    """Its variables and classes."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.Import | ast.ImportFrom
    return {name for name, makers in _definitions(_statements(source)).items() if not isinstance(makers[0], kinds)}


@lru_cache(maxsize=8)
def _uses_in(sources: tuple[str, ...]) -> dict[str, set[str]]:
    uses: dict[str, set[str]] = {}
    for source in sources:
        for name, makers in _definitions(_statements(source)).items():
            nodes = (node for maker in makers for node in ast.walk(maker))
            words = (getattr(node, field, "") for node in nodes for field in ("id", "attr", "name"))
            uses.setdefault(name, set()).update(words)
    return uses


def acts_on_import(source: str) -> bool:
    """Whether it calls anything outside its functions, its classes and `if __name__ == "__main__"`."""
    loose = (one for one in _statements(source) if not (hasattr(one, "name") or is_main_guard(one)))
    return any(isinstance(node, ast.Call) for one in loose for node in ast.walk(one))


def is_same_code(source: str, other: str) -> bool:
    """But for comments and layout."""
    return [*map(ast.dump, _statements(source))] == [*map(ast.dump, _statements(other))]


@lru_cache(maxsize=64)
def defined_in_both(source: str, other: str) -> frozenset[str]:
    """What the two files define alike, with all that it uses, but for comments, layout and annotations."""
    statements = _statements(source)
    mine, theirs = _definitions(statements), _definitions(_statements(other))
    unlike = {name for name in mine.keys() | theirs.keys() if _dumps(mine, name) != _dumps(theirs, name)}
    if "*" in unlike or not compiles(source):
        return frozenset()
    users: dict[str, set[str]] = {}
    for name, makers in mine.items():
        for one in makers:
            for used in _names_outside_annotations(one) - (_locals_of(one) if hasattr(one, "name") else set()):
                users.setdefault(used, set()).add(name)
    pending = [*unlike]
    while pending:
        pending += (found := users.pop(pending.pop(), set()))
        unlike |= found
    definitions = {one.name for one in statements if isinstance(one, ast.FunctionDef | ast.ClassDef)}
    assigned = {name for name, makers in mine.items() if isinstance(makers[-1], ast.Assign | ast.AnnAssign)}
    assigned -= set().union(*(_made_in(one) - _locals_of(one) for one in statements if hasattr(one, "name")))
    return frozenset(definitions | {name for name in assigned if len(_dumps(mine, name)) == 1}) - unlike


def _definitions(statements: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """By global name, the statements that make or change it."""
    found: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        parts = [statement]
        if isinstance(statement, ast.Import):
            parts = [ast.Import([alias]) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            parts = [ast.ImportFrom(statement.module, [alias], statement.level) for alias in statement.names]
        for part in parts:
            for name in [part.name] if hasattr(part, "name") else _made_in(part):
                found.setdefault(name, []).append(part)
    return found


def _dumps(definitions: dict[str, list[ast.stmt]], name: str) -> list[str]:
    """One file for several exercises may well repeat a statement."""
    return [text for text, _ in groupby(map(essence, definitions.get(name, ())))]


def compiles(source: str) -> bool:
    """As a worker would compile it."""
    try:
        compile(source, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT * is_notebook(source), dont_inherit=True)
    except INVALID_SOURCE:
        return False
    return True


def is_only_called(name: str, source: str) -> bool:
    """Whether the file's functions call that global name, and do nothing else with it."""
    parts: list[ast.AST] = []
    pending: list[ast.AST] = [*_statements(source)]
    while pending:
        node = pending.pop()
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)
        elif name not in _locals_of(node):
            parts += ast.walk(node)
    uses = sum(isinstance(part, ast.Name) and part.id == name for part in parts)
    calls = sum(isinstance(part, ast.Call) and getattr(part.func, "id", "") == name for part in parts)
    return 0 < calls == uses


def _made_in(statement: ast.stmt) -> set[str]:
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("exec", "runfile"):
            names.add("*")  # as `from file import *` does
        elif isinstance(getattr(node, "ctx", None), ast.Store) or (
            isinstance(node, ast.Attribute) and node.attr.startswith(_CHANGING)
        ):
            names |= _names_in(node)
    return names


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _names_outside_annotations(tree: ast.AST) -> set[str]:
    found = (getattr(node, "returns" if hasattr(node, "returns") else "annotation", None) for node in ast.walk(tree))
    inside = {node for one in found if one for node in ast.walk(one)}
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in inside}


def _locals_of(definition: ast.AST) -> set[str]:
    nodes = [*ast.walk(definition)]
    names = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return names.difference(*(node.names for node in nodes if isinstance(node, ast.Global)))
