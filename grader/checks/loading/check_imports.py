"""Tells from its text whether a file of checks must be loaded again.

Most import an exercise at the top, define tests, and keep no state. For those, repeating the imports is enough.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from grader.sandbox.importer import PACKAGE

# What may be called or used as a decorator meanwhile. None has an effect, or calls what it is given.
_HARMLESS = re.compile(
    r"pytest\.(fixture|param|approx|mark\.\w+)|(unittest\.)?(skip(If|Unless)?|(mock\.)?patch(\.\w+)?)|(np|numpy)\.(array|arange)"
    r"|range|slice|list|tuple|dict|set|zip|len|float|int|str|staticmethod|classmethod"
)
_CONSTANT = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load)
_REBINDING = ("setattr", "delattr", "globals")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def repeatable_imports(tree: ast.Module, exercises: Collection[str]) -> list[ast.stmt]:
    """Those of the exercises, if the rest of the file would load in the same way whatever they bound."""
    modules = {*exercises, *(f"{PACKAGE}.{name}" for name in exercises)}
    imports = [node for node in tree.body if _imports_only(node, modules)]
    nodes = _run_on_loading(node for node in tree.body if node not in imports)
    bound = {alias.asname or alias.name for node in imports for alias in getattr(node, "names", ())}
    own = {node.name for node in nodes if isinstance(node, _FUNCTIONS)}
    spelled = {word for node in nodes for word in _words_of(node)}
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    is_inert = (
        all(map(_only_defines, nodes))
        and _calls_are_harmless(nodes)
        and not any(name.startswith(("__", "pytest_")) for name in own)  # pytest would call it as it collects
        and own.isdisjoint(used)
    )
    is_imported_otherwise = not spelled.isdisjoint(part for name in modules for part in name.split("."))
    return imports if is_inert and not is_imported_otherwise and not ({"*", *bound} & spelled or "*" in bound) else []


def may_keep_state(tree: ast.Module, *, is_helper: bool = False) -> bool:
    """Whether one run of the checks could leave something in it for the next."""
    outside = _run_on_loading(tree.body)
    if not _calls_are_harmless(outside) or any(_is_iterator(node) or _patches_in_object(node) for node in outside):
        return True
    inside = {*ast.walk(tree)}.difference(outside)
    used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in inside}
    members = {member for node in outside if isinstance(node, ast.ClassDef) for member in node.body}
    for node in outside:
        if isinstance(node, ast.Assign | ast.AnnAssign) and not _is_constant(node.value):
            names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name) and type(part.ctx) is ast.Store)
            if is_helper or node in members or not used.isdisjoint(names):  # other files may use the first two
                return True
        if isinstance(node, ast.arguments) and not all(map(_is_constant, (*node.defaults, *node.kw_defaults))):
            return True
    changed = (node for node in inside if isinstance(node, ast.Attribute) and type(node.ctx) is not ast.Load)
    rebinds = any(isinstance(node, ast.Global) or getattr(node, "id", "") in _REBINDING for node in inside)
    return rebinds or any(ast.unparse(node.value) != "self" for node in changed)


def imported_names(tree: ast.Module) -> set[str]:
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom | ast.alias))
    return {word for node in imports for word in _words_of(node)}


def _run_on_loading(statements: Iterable[ast.stmt]) -> list[Any]:
    return [part for node in statements if not _is_main_guard(node) for part in _outside_functions(node)]


def _calls_are_harmless(nodes: list[Any]) -> bool:
    marks = {ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign) and _is_call(node.value)}
    called = [node.func for node in nodes if _is_call(node)]
    called += [one for node in nodes for one in getattr(node, "decorator_list", ()) if not _is_call(one)]
    return all(_HARMLESS.fullmatch(text) or text in marks for text in map(ast.unparse, called))


def _is_iterator(node: Any) -> bool:
    return isinstance(node, ast.GeneratorExp) or (_is_call(node) and getattr(node.func, "id", "") == "zip")


def _patches_in_object(node: Any) -> bool:
    """As `@patch("work.LOG", [])` does: every run gets that same list. A mock reads a `side_effect` from its start."""
    if not _is_call(node) or "patch" not in ast.unparse(node.func):
        return False
    named = (one.value for one in node.keywords if one.arg not in ("side_effect", "new_callable"))
    return not all(map(_is_constant, (*node.args[1:], *named)))


def _imports_only(node: ast.stmt, modules: Collection[str]) -> bool:
    if isinstance(node, ast.ImportFrom):
        return not node.level and node.module in modules
    return isinstance(node, ast.Import) and all(one.name in modules and "." not in one.name for one in node.names)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'"


def _is_constant(node: ast.expr | None) -> bool:
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("float", "range", "slice"):
        return all(map(_is_constant, node.args))
    return node is None or all(isinstance(one, _CONSTANT) for one in ast.walk(node))


def _is_call(node: Any) -> bool:
    return isinstance(node, ast.Call)


def _only_defines(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute | ast.Subscript):
        return isinstance(node.ctx, ast.Load)
    plain = (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.Expr, ast.Pass, *_FUNCTIONS)
    return not isinstance(node, ast.stmt) or isinstance(node, plain)


def _outside_functions(node: Any) -> Iterator[Any]:
    yield node
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, _FUNCTIONS) and isinstance(child, ast.stmt)):
            yield from _outside_functions(child)


def _words_of(node: ast.AST) -> list[str]:
    """The names that it uses, binds or imports."""
    found = (getattr(node, field, None) for field in ("id", "name", "asname", "module"))
    return [word for text in found if type(text) is str for word in text.split(".")]
