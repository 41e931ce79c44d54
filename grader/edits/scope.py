"""What is known of one function's names, so that an edit is tried only where it could make sense."""

import ast
import builtins
from collections.abc import Collection, Mapping

# What a name was seen to hold. "x[]" stands for the members of x. A name that was never seen may hold anything.
Seen = Mapping[str, Collection[str]]

NUMBER, TEXT, ARRAY = frozenset({"number"}), frozenset({"text"}), frozenset({"array"})
SEQUENCE = frozenset({"list", "tuple", "text"})
SIZED = SEQUENCE | {"dict", "set", "array"}
ANYTHING = SIZED | {"number", "truth", "other"}

_MADE_BY: dict[type, str] = {ast.List: "list", ast.ListComp: "list", ast.Tuple: "tuple", ast.JoinedStr: "text"}
_MADE_BY |= {ast.Dict: "dict", ast.DictComp: "dict", ast.Set: "set", ast.Compare: "truth", ast.Lambda: "other"}
_SORTS: dict[type, str] = {int: "number", float: "number", complex: "number", bool: "truth", str: "text"}
_SORTS |= {list: "list", tuple: "tuple", dict: "dict", set: "set"}
_RETURNS = {kind.__name__: sort for kind, sort in _SORTS.items()} | {"sorted": "list", "range": "tuple"}
_RETURNS |= dict.fromkeys(("len", "count", "index", "find", "round", "ord"), "number")


def sort_of(value: object) -> str:
    return _SORTS.get(type(value)) or ("array" if hasattr(type(value), "shape") else "other")


class FunctionScope:
    def __init__(self, node: ast.AST, seen: Seen, module_names: Collection[str]) -> None:
        self.seen, self.module_names = seen, module_names
        nodes = [*ast.walk(node)]
        own = node.args.args if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else []
        self.parameters = [one.arg for one in own if one.arg not in ("self", "cls")]
        names = [one for one in nodes if isinstance(one, ast.Name)]
        stored = [one.id for one in names if not isinstance(one.ctx, ast.Load)]
        self.variables = [
            *dict.fromkeys([*self.parameters, *(one.arg for one in nodes if isinstance(one, ast.arg)), *stored])
        ]
        self.uses: dict[str, list[ast.Name]] = {}
        for name in names:
            self.uses.setdefault(name.id, []).append(name)
        read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        self.unused = [name for name in self.variables if name not in read and name != "_"]
        inner = {getattr(one, "asname", None) or getattr(one, "name", None) for one in nodes}
        known = {*self.variables, *inner, *module_names, *vars(builtins)}
        self.undefined = [name for name in self.uses if name not in known]
        own_attributes = (
            one for one in nodes if isinstance(one, ast.Attribute) and getattr(one.value, "id", "") == "self"
        )
        self.attributes = [*dict.fromkeys(one.attr for one in own_attributes)]

    def holding(self, sorts: Collection[str]) -> list[str]:
        """The variables that may hold one of these."""
        return [name for name in self.variables if not self.held_by(name).isdisjoint(sorts)]

    def held_by(self, name: str) -> frozenset[str]:
        return frozenset(self.seen.get(name) or ANYTHING)

    def sorts(self, node: ast.AST) -> frozenset[str]:
        """What an expression may give."""
        match node:
            case ast.Name():
                return self.held_by(node.id)
            case ast.Constant():
                return frozenset({sort_of(node.value)})
            case ast.UnaryOp():
                return frozenset({"truth"}) if isinstance(node.op, ast.Not) else self.sorts(node.operand)
            case ast.BinOp():
                left, right = self.sorts(node.left), self.sorts(node.right)
                return right if left == ANYTHING else left if right == ANYTHING else left | right
            case ast.BoolOp():
                return self.sorts(node.values[-1])
            case ast.Subscript() if isinstance(node.slice, ast.Slice) or self.sorts(node.value) == ARRAY:
                return self.sorts(node.value)
            case ast.Subscript(value=ast.Name(id=name)):
                return self.held_by(f"{name}[]")
            case ast.Call(func=ast.Name(id="max" | "min"), args=[ast.Name(id=name)]):
                return self.held_by(f"{name}[]")
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _RETURNS:
                return frozenset({_RETURNS[name]})
        return frozenset({_MADE_BY[type(node)]}) if type(node) in _MADE_BY else ANYTHING
