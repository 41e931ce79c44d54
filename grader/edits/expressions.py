"""Edits within one expression. Each has a rank, from 1 for the commonest slips to about 6."""

import ast
import builtins
import re
from collections.abc import Iterator
from difflib import get_close_matches

from grader.edits.additions import additions
from grader.edits.scope import ANYTHING, ARRAY, NUMBER, SIZED, FunctionScope
from grader.edits.signs import SIGNS, other_signs
from grader.edits.source import Edit, ParsedSource, Rewrite

_ALIKE = (
    "append extend add,pop remove,index count find,keys values items,lower upper,sum len,sort reverse,int round float,"
    "list tuple set,list sorted,sum mean,stack concatenate,hstack vstack,startswith endswith,strip split,"
    "range len,log log2 log10,var std"
)
_GROUPS = [group.split() for group in _ALIKE.split(",")]
_METHODS = sorted({name for kind in (list, dict, set, str) for name in dir(kind) if name[0] != "_"})
_BUILTINS = [name for name in vars(builtins) if name.islower() and name[0] != "_"]
_EMPTY = re.compile(r"\(\s*\)|\[\s*\]|\{\s*\}|''|\"\"|None|False|0")


class ExpressionEdits:
    def __init__(self, source: ParsedSource, scope: FunctionScope) -> None:
        self.source, self.scope = source, scope

    def of(self, node: ast.expr, parent: ast.AST) -> Iterator[Edit]:
        source = self.source
        changes = [*self._own(node, parent)]
        is_read = isinstance(getattr(node, "ctx", None), ast.Load | None)
        is_value = not isinstance(node, ast.Slice | ast.Starred) and node is not getattr(parent, "func", None)
        if is_read and is_value and not isinstance(parent, ast.Expr):
            changes += additions(source, self.scope, node, parent)
        start, end = source.start(node), source.end(node)
        for rank, text, kind in changes:
            yield Edit(rank, start, end, text, kind, node.lineno)
        if isinstance(node, ast.BinOp):
            yield from other_signs(source, self.scope, node.left, node.op, node.right)
        elif isinstance(node, ast.Compare):
            for left, op, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
                yield from other_signs(source, self.scope, left, op, right)

    def _own(self, node: ast.expr, parent: ast.AST) -> Iterator[Rewrite]:
        """Changes to the node itself."""
        text, operand = self.source.of, self.source.operand
        match node:
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=1)):
                yield 2, "0", "constant"
            case ast.Name():
                yield from self._other_names(node, parent)
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                for rank, other in ((1.5, number - 1), (1.5, number + 1), (3.5, 0), (4, 1), (4.5, -number)):
                    if not (isinstance(parent, ast.UnaryOp | ast.BinOp) and other <= 0):  # other edits say it better
                        yield rank, str(other), "constant"
                yield from ((4.5, f"len({name})", "constant") for name in self.scope.holding(SIZED))
                yield from ((5, name, "name") for name in self.scope.holding(NUMBER))
            case ast.Constant(value=str() as words) if len(words) < 80:
                if re.search(r"\{\w.*\}", words) and text(node)[0] in "'\"":
                    yield 1, f"f{text(node)}", "constant"
                cases = words.lower(), words.upper(), words.capitalize()
                spellings = *cases, words.strip(), f"{words} ", f" {words}", ""
                yield from ((3.5, repr(other), "constant") for other in spellings if other != words)
            case ast.List() | ast.Tuple() if text(node)[0] + text(node)[-1] in ("[]", "()"):
                inner = text(node)[1:-1].strip().removesuffix(",")
                comma = "," * (len(node.elts) == 1)
                yield 2.5, f"({inner}{comma})" if isinstance(node, ast.List) else f"[{inner}]", "type"
                if len(node.elts) == 1:
                    yield from ((3, "[]", "constant"), (3.5, inner, "type"))
                elif len(node.elts) == 2:
                    yield 3.5, f"{text(node)[0]}{text(node.elts[1])}, {text(node.elts[0])}{text(node)[-1]}", "order"
            case ast.BinOp():
                yield (1.5, text(node.left), "bound") if text(node.right) == "1" else (2.5, text(node.left), "extra")
                yield 3.5, text(node.right), "extra"
                if sign := SIGNS.get(type(node.op)):
                    is_symmetric = sign == "**" or (sign in "+*" and self.scope.sorts(node) <= NUMBER)
                    if not is_symmetric:
                        yield 3.5, f"{operand(node.right)} {sign} {operand(node.left)}", "order"
                    yield from self._regrouped(node, sign)
            case ast.BoolOp():
                word = " and " if isinstance(node.op, ast.And) else " or "
                parts = [operand(one) if isinstance(one, ast.BoolOp) else text(one) for one in node.values]
                yield from ((3, word.join(parts[:at] + parts[at + 1 :]), "condition") for at in range(len(parts)))
                yield 3.5, word.join(reversed(parts)), "order"
                if isinstance(test := node.values[0], ast.Compare) and isinstance(node.values[1], ast.Constant):
                    options = ", ".join(map(text, (test.comparators[0], *node.values[1:])))  # x == 1 or 2
                    sign = "in" if isinstance(test.ops[0], ast.Eq) else "not in"
                    yield 1, f"{text(test.left)} {sign} ({options})", "condition"
            case ast.Compare():
                yield from self._other_tests(node)
            case ast.Subscript():
                yield 3, text(node.value), "index"
                yield 4.5, f"{text(node.value)}({text(node.slice)})", "brackets"
                if not isinstance(node.slice, ast.Slice | ast.Tuple):
                    yield 2.5, text(node.slice), "index"
                    yield from ((4.5, name, "name") for name in self.scope.holding(self.scope.sorts(node)))
            case ast.Slice():
                lower, upper, step = (text(part) if part else "" for part in (node.lower, node.upper, node.step))
                step = f":{step}" if step else ""
                yield 3, f"{upper}:{lower}{step}", "index"
                yield 3.5, f":{upper}{step}", "index"
                yield 3.5, f"{lower}:{step}", "index"
                yield 4.5, f"{lower or 1}:{upper}{step}", "index"
                yield 4.5, lower or upper or "0", "index"
            case ast.Attribute():
                yield from self._other_attributes(node, parent)
            case ast.Call():
                yield from self._other_calls(node)

    def _regrouped(self, node: ast.BinOp, sign: str) -> Iterator[Rewrite]:
        """With the brackets that would make the other operator come first."""
        text, operand = self.source.of, self.source.operand
        left, right = node.left, node.right
        if isinstance(right, ast.BinOp) and (inner := SIGNS.get(type(right.op))):
            yield 3.5, f"({text(left)} {sign} {operand(right.left)}) {inner} {operand(right.right)}", "brackets"
        if isinstance(left, ast.BinOp) and (inner := SIGNS.get(type(left.op))):
            yield 3.5, f"{operand(left.left)} {inner} ({operand(left.right)} {sign} {operand(right)})", "brackets"

    def _other_names(self, node: ast.Name, parent: ast.AST) -> Iterator[Rewrite]:
        scope = self.scope
        # Never given a value, or a built-in such as `list` where a variable was meant.
        is_lost = node.id not in (*scope.seen, *scope.module_names) and not isinstance(parent, ast.Attribute | ast.Call)
        is_lost |= node.id in scope.undefined
        if node.id in scope.undefined:
            known = [*scope.variables, *scope.module_names, *_BUILTINS]
            yield from ((0.5, name, "name") for name in get_close_matches(node.id, known, 3, 0.5))
        if "self" in scope.variables and node.id != "self" and (is_lost or node.id in scope.unused):
            yield 1, f"self.{node.id}", "name"
        if node is getattr(parent, "func", None):
            yield from ((3, name, "call") for name in _alike(node.id))
        elif node.id in scope.variables or is_lost:
            own = scope.held_by(node.id)
            alike = scope.holding(own)
            for name in scope.variables:
                rank = 1.5 if is_lost or name in scope.unused else min(2 + len(alike) / 4, 4.5)
                rank = rank if name in alike else 5.5
                yield rank + (not isinstance(node.ctx, ast.Load)), name, "name"
            yield from ((4.7, number, "constant") for number in "01" if own & NUMBER and isinstance(node.ctx, ast.Load))

    def _other_attributes(self, node: ast.Attribute, parent: ast.AST) -> Iterator[Rewrite]:
        owner = self.source.operand(node.value)
        is_called = node is getattr(parent, "func", None)
        names = self.scope.attributes if owner == "self" else _alike(node.attr)
        if is_called and node.attr not in _METHODS and self.scope.sorts(node.value) - ARRAY != ANYTHING - ARRAY:
            names = [*names, *get_close_matches(node.attr, _METHODS, 2)]
        yield from ((2.5, f"{owner}.{name}", "call" if is_called else "name") for name in names)
        if not is_called and isinstance(node.ctx, ast.Load):
            yield 2 if node.attr in _METHODS else 5, f"{owner}.{node.attr}()", "brackets"

    def _other_tests(self, node: ast.Compare) -> Iterator[Rewrite]:
        text, last = self.source.of, node.comparators[-1]
        if len(node.ops) > 1:
            head = self.source.text[self.source.start(node) : self.source.end(node.comparators[-2])]
            tail = self.source.text[self.source.start(node.comparators[0]) : self.source.end(node)]
            yield from ((2, part, "condition") for part in (head, tail, f"not {head}"))
            return
        if isinstance(node.ops[0], ast.In | ast.NotIn):
            yield 4, f"{text(last)} {SIGNS[type(node.ops[0])]} {text(node.left)}", "order"
        if _EMPTY.fullmatch(text(last)) and self.scope.sorts(node.left) & SIZED:
            is_equal = isinstance(node.ops[0], ast.Eq | ast.Is)
            yield 1.2, f"len({text(node.left)}) {'==' if is_equal else '>'} 0", "empty"

    def _other_calls(self, node: ast.Call) -> Iterator[Rewrite]:
        text = self.source.of
        function, args = text(node.func), [text(one) for one in (*node.args, *node.keywords)]

        def call(parts: list[str]) -> str:
            return f"{function}({', '.join(parts)})"

        if len(node.args) == len(args) == 1:
            yield 3, args[0], "extra"
            yield 2 if function in self.scope.variables else 4, f"{function}[{args[0]}]", "brackets"
            if isinstance(inner := node.args[0], ast.Call) and len(inner.args) == 1:
                yield 3, f"{text(inner.func)}({function}({text(inner.args[0])}))", "order"
        if isinstance(node.func, ast.Attribute):
            yield 4, text(node.func.value), "extra"
        for at in range(len(args)):
            yield 3.5, call(args[:at] + args[at + 1 :]), "argument"
            if 0 < at < len(node.args):
                yield 3, call([*args[: at - 1], args[at], args[at - 1], *args[at + 1 :]]), "order"
        name = function.rpartition(".")[2]
        if name == "range" and len(args) == 1:
            yield from ((3, call(["1", *args]), "bound"), (4.5, f"reversed({call(args)})", "order"))
        elif name in ("sort", "sorted"):
            yield 2, call([*args, "reverse=True"]), "order"
        elif name in ("pop", "enumerate", "round") or function in self.scope.module_names:
            yield from ((4.5, call([*args, more]), "argument") for more in ("0", "1", *self.scope.variables))
        elif name in ("sum", "mean", "max", "min", "norm", "std", "concatenate", "stack") and name != function:
            others = ["keepdims=True"] if "axis" in text(node) else ["axis=-1", "axis=0"]
            yield from ((2, call([*args, more]), "argument") for more in others if more not in args)


def _alike(name: str) -> list[str]:
    return [other for group in _GROUPS if name in group for other in group if other != name]
