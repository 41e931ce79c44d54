"""Small changes to a check's syntax tree, where a handle would answer for itself and not for the student's object.

Each new name starts with @, so it can clash with none of the author's. `introspection.HELPERS` defines them.
"""

import ast
from collections.abc import Collection
from types import CodeType
from typing import Any

_BUILT_INS = {
    "type",
    "isinstance",
    "issubclass",
    "callable",
    "hasattr",
    "getattr",
    "setattr",
    "delattr",
    "eval",
    "exec",
}
_SIGNS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def compile_check(tree: ast.Module, file: str, exercises: Collection[str], without: Collection[ast.stmt]) -> CodeType:
    _Rewriter(tree, exercises).rewrite_below(tree, in_function=False)
    return compile(ast.Module([one for one in tree.body if one not in without], []), file, "exec", dont_inherit=True)


class _Rewriter:
    def __init__(self, tree: ast.Module, exercises: Collection[str]) -> None:
        self.exercises = exercises
        self.built_ins = set(_BUILT_INS)
        self.held: set[str] = set()  # global names that may stand for something that the student has not written
        self.holds_any = False
        imports_exercise = False
        for node in ast.walk(tree):
            kind = type(node)
            if kind is ast.Name and type(node.ctx) is not ast.Load:  # type: ignore[attr-defined]
                self.built_ins.discard(node.id)  # type: ignore[attr-defined]
            elif isinstance(node, ast.arg | ast.FunctionDef):
                self.built_ins.discard(node.arg if isinstance(node, ast.arg) else node.name)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                names = {alias.asname or alias.name for alias in node.names}
                self.built_ins -= names
                sources = [getattr(node, "module", ""), *(alias.name for alias in node.names)]
                if any(self._may_be_exercise(source) for source in sources):
                    imports_exercise = True
                    self.held |= names
                    self.holds_any |= "*" in names
        for node in tree.body if imports_exercise else ():
            self.held.update(target.id for target in getattr(node, "targets", ()) if isinstance(target, ast.Name))

    def _may_be_exercise(self, name: str | None) -> bool:
        return bool(name) and any(str(name).rpartition(".")[2] in one.split(".") for one in self.exercises)

    def rewrite_below(self, node: Any, *, in_function: bool) -> None:
        for field in node._fields:
            value = getattr(node, field, None)
            inside = in_function or (field == "body" and isinstance(node, _SCOPES))
            if field in ("annotation", "returns", "pattern"):
                continue
            if type(value) is list:
                value[:] = [new for old in value for new in self._rewrite(old, inside)]
            elif isinstance(value, ast.AST):
                setattr(node, field, self._rewrite(value, inside)[0])

    def _rewrite(self, node: Any, in_function: bool) -> list[Any]:
        kind = type(node)
        if kind is ast.Name:
            is_held = in_function and type(node.ctx) is ast.Load and (self.holds_any or node.id in self.held)
            return [_call("needed", node, node) if is_held and node.id[0] != "@" and node.id != "super" else node]
        if kind is ast.Constant or not isinstance(node, ast.AST):
            return [node]
        if isinstance(node, ast.Call):
            self._redirect(node)
        self.rewrite_below(node, in_function=in_function)
        if isinstance(node, ast.Attribute):
            if type(node.ctx) is not ast.Load:
                node.value = _call("patching", node, node.value, node.attr)
            elif node.attr.startswith("__") and node.attr.endswith("__"):
                return [_call("getattr", node, node.value, node.attr)]
        elif isinstance(node, ast.Assert) and node.msg is None:
            return _explained(node)
        elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            name = str(node.module).removeprefix("exercises.")
            if name in self.exercises:
                return [ast.copy_location(ast.Expr(_call("import_all", node, name)), node)]
        return [node]

    def _redirect(self, call: ast.Call) -> None:
        """Only where it is called. Passed as a value, a built-in must stay itself, so that it crosses by name."""
        name = getattr(call.func, "id", "")
        if name != "type" or len(call.args) == 1:
            for function in (call.func, *call.args[: name in ("map", "filter")]):
                if isinstance(function, ast.Name) and function.id in self.built_ins:
                    function.id = f"@{function.id}"


def _explained(node: ast.Assert) -> list[ast.stmt]:
    """`assert a == b` keeps both values, for the report."""
    test = node.test
    if not isinstance(test, ast.Compare) or len(test.ops) > 1:
        return [node]

    def name(side: str, context: Any = ast.Load) -> Any:
        return ast.copy_location(ast.Name(f"@{side}", context()), node)

    sides = {"left": test.left, "right": test.comparators[0]}
    test.left, test.comparators = name("left"), [name("right")]
    node.msg = _call("compared", node, name("left"), _SIGNS[type(test.ops[0])], name("right"))
    kept = [ast.Assign([name(side, ast.Store)], value) for side, value in sides.items()]
    dropped = ast.Delete([name(side, ast.Del) for side in sides])
    return [ast.copy_location(statement, node) for statement in (*kept, node, dropped)]


def _call(helper: str, at: ast.AST, *args: ast.expr | str) -> ast.Call:
    values = [ast.copy_location(ast.Constant(arg), at) if isinstance(arg, str) else arg for arg in args]
    return ast.copy_location(ast.Call(ast.copy_location(ast.Name(f"@{helper}", ast.Load()), at), values, []), at)
