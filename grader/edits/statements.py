"""Edits that add, remove, move or rewrite a whole statement. Ranks are as for expressions."""

import ast
import math
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from grader.edits.scope import NUMBER, SIZED, FunctionScope
from grader.edits.signs import SIGNS, other_signs
from grader.edits.source import Edit, ParsedSource, Rewrite

_LOOPS = (ast.For, ast.While)
_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Raise)
_BLANK = {"number": ("0", "1", "-1"), "truth": ("False", "True"), "text": ('""',), "list": ("[]",), "tuple": ("()",)}
_BLANK |= {"dict": ("{}",), "set": ("set()",), "other": ("None",)}
_USUAL_IMPORTS = {"np": "import numpy as np", "pd": "import pandas as pd", "torch": "import torch"}


class StatementEdits:
    """`scope.seen["return"]` has the sorts of value that the function ought to give."""

    def __init__(self, source: ParsedSource, scope: FunctionScope) -> None:
        self.source, self.scope = source, scope
        wanted = scope.held_by("return")
        self.blanks = [blank for sort in sorted(wanted) for blank in _BLANK.get(sort, ())]
        lengths = [f"len({name})" for name in scope.holding(SIZED)] if wanted & NUMBER else []
        self.results = [*scope.holding(wanted), *lengths, *self.blanks]

    def of_function(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[Edit]:
        scope, body = self.scope, function.body[bool(ast.get_docstring(function)) :] or function.body
        if not self.source.has_own_lines(first := body[0]):
            return
        indent = self.source.indent(first)
        step = indent[function.col_offset :]
        lines: list[Rewrite] = []
        for name in (name for name in scope.parameters if scope.held_by(name) & SIZED):
            guard = f"if len({name}) == 0:\n{indent}{step}return"
            lines += [(1.5 + at / 2, f"{guard} {blank}", "empty") for at, blank in enumerate([*self.blanks[:3], name])]
            lines += [(3.5, f"{name} = {form.format(name)}", "copy") for form in ("list({})", "{}.copy()")]
        for name in (name for name in scope.parameters if scope.held_by(name) & NUMBER):
            lines += [(4, f"if {name} == 0:\n{indent}{step}return {blank}", "empty") for blank in self.blanks[:2]]
        for name in [*scope.undefined, *scope.variables[len(scope.parameters) :]]:
            rank = 2 if name not in scope.seen else 5
            lines += [(rank, f"{name} = {start}", "start") for start in ("0", "[]", "False")]
        lines += [(0.5, statement, "import") for name in scope.undefined for statement in _imports_of(name)]
        at = self.source.span(first)[0]
        yield from (Edit(rank, at, at, f"{indent}{text}\n", kind, function.lineno) for rank, text, kind in lines)
        last = next((one for one in reversed(body) if not _is_idle(one)), first)
        if not isinstance(last, ast.Return):
            yield from (
                self._after(last, f"return {result}", "return", 1.5, function.lineno) for result in self.results
            )

    def of_block(self, block: Sequence[ast.stmt], owner: Any, loops: Sequence[ast.stmt]) -> Iterator[Edit]:
        """`owner` is the statement that the block belongs to, and `loops` are those around it."""
        source = self.source
        for at, node in enumerate(block):
            if _is_idle(node) or not source.has_own_lines(node):
                continue
            start, end = source.span(node)
            is_elif = source.of(node).startswith("elif")
            yield from (source.replacing(node, text, kind, rank) for rank, text, kind in self._rewritten(node))
            yield from self._reworded(node, block[at - 1] if at else None)
            if len(block) > 1 or is_elif:
                yield Edit(3 + (node.end_lineno != node.lineno), start, end, "", "extra", node.lineno)
            else:
                yield source.replacing(node, "pass", "extra", 3.5)
            if is_elif:
                continue
            if at and not _is_idle(before := block[at - 1]) and source.has_own_lines(before):
                first, middle = source.span(before)
                text = source.text[start:end] + source.text[middle:start] + source.text[first:middle]
                yield Edit(4.5, first, end, text, "order", before.lineno)
                yield from (self._indented(node, inner, 3, before.lineno) for inner in _last_blocks(before))
            if all(map(_is_idle, block[at + 1 :])):
                yield from self._at_the_end(node, block, owner, loops)
            if not at and isinstance(owner, _LOOPS) and isinstance(node, ast.Assign) and len(block) > 1:
                first = source.span(owner)[0]  # what should be done once, before the loop
                text = self._moved(node, source.indent(owner)) + source.text[first:start]
                yield Edit(3, first, end, text, "move", owner.lineno)

    def _at_the_end(
        self, node: ast.stmt, block: Sequence[ast.stmt], owner: Any, loops: Sequence[ast.stmt]
    ) -> Iterator[Edit]:
        source, scope = self.source, self.scope
        if isinstance(owner, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            return
        for outer in dict.fromkeys((owner, *loops[-1:])):
            if len(block) > 1 and outer.end_lineno == block[-1].end_lineno:
                yield self._indented(node, outer, 2, outer.lineno)
                if len(block) > 2 and node is block[-1]:
                    both = self._indented(block[-2], outer, 3.5, outer.lineno)
                    text = both.text + self._moved(node, source.indent(outer))
                    yield both._replace(end=source.span(node)[1], text=text)
            elif len(block) == 1 and block is getattr(owner, "orelse", None) and outer.end_lineno == node.end_lineno:
                # `else: return` inside a loop, which belongs after it.
                above = range(1, node.lineno)
                else_line = max(line for line in above if source.lines[line].lstrip().startswith("else"))
                text = self._moved(node, source.indent(outer))
                yield Edit(2, source.starts[else_line], source.span(node)[1], text, "move", outer.lineno)
        if isinstance(node, _JUMPS):
            return
        if loops and isinstance(owner, ast.If):
            yield self._after(node, "break", "loop", 3, node.lineno)
        if isinstance(owner, ast.If):
            yield from (self._after(node, f"return {result}", "return", 5, node.lineno) for result in self.results)
        for loop in (loop for loop in loops[-1:] if isinstance(loop, ast.While)):
            tested = dict.fromkeys(one.id for one in ast.walk(loop.test) if isinstance(one, ast.Name))
            for name in (name for name in scope.holding(NUMBER) if name in tested):
                yield from (self._after(node, f"{name} {sign}= 1", "loop", 2.5, node.lineno) for sign in "+-")

    def _rewritten(self, node: ast.stmt) -> Iterator[Rewrite]:
        text = self.source.of
        match node:
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=[shown])):
                yield 1.5, f"return {text(shown)}", "return"
            case ast.Expr(value=ast.Compare(ops=[ast.Eq()]) as test):
                yield 1, f"{text(test.left)} = {text(test.comparators[0])}", "assignment"
            case ast.Expr(value=ast.BinOp() as step) if sign := SIGNS.get(type(step.op)):
                yield 1, f"{text(step.left)} {sign}= {text(step.right)}", "assignment"
                yield 2, f"return {text(step)}", "return"
            case ast.Raise(exc=ast.Call(func=kind) | (ast.Name() as kind)):
                others = (text(node).replace(text(kind), name, 1) for name in sorted(self.scope.seen.get("raise", ())))
                yield from ((1, other, "name") for other in others)
            case ast.Expr(value=value):
                yield 2.5, f"return {text(value)}", "return"
                names = dict.fromkeys(one.id for one in ast.walk(value) if isinstance(one, ast.Name))
                rank = 3.5 if isinstance(value, ast.Call) else 1
                yield from (
                    (rank, f"{name} = {text(value)}", "assignment") for name in self.scope.variables if name in names
                )
            case ast.Assign(targets=[target], value=value):
                yield 4, f"{text(target)} += {text(value)}", "assignment"
                yield 5, f"{text(value)} = {text(target)}", "order"
                if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):  # it works in place
                    owner = text(value.func.value)
                    storing = "" if owner == text(target) else self._then(node, f"{text(target)} = {owner}")
                    yield 1.5, text(value) + storing, "assignment"
            case ast.AugAssign() if sign := SIGNS.get(type(node.op)):
                name, operand = text(node.target), self.source.operand(node.value)
                yield 3, f"{name} = {text(node.value)}", "assignment"
                yield 4, f"{operand} {sign}= {name}", "order"
                if isinstance(entry := node.target, ast.Subscript) and "dict" in self.scope.sorts(entry.value):
                    before = f"{text(entry.value)}.get({text(entry.slice)}, {'[]' if operand[0] == '[' else 0})"
                    yield 1.5, f"{name} = {before} {sign} {operand}", "start"
                yield 4, f"{name} = {operand} {sign} {name}", "order"
                yield 4, f"{name} = {name} {sign} {operand}", "copy"
            case ast.Return(value=value):
                is_blank = value is None or isinstance(value, ast.Constant | ast.List | ast.Tuple)
                yield from ((2 if is_blank else 3.5, f"return {result}", "result") for result in self.results)
                yield from ((4.5, jump, "loop") for jump in ("continue", "break"))
                if value and re.match(r"\w*(Error|Exception)\b", text(value)):
                    yield 1, f"raise {text(value)}", "keyword"
                elif value:
                    yield 4.5, f"yield {text(value)}", "keyword"
                if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                    yield 2, text(value) + self._then(node, f"return {text(value.func.value)}"), "result"

    def _reworded(self, node: ast.stmt, before: ast.stmt | None) -> Iterator[Edit]:
        """Changes to a keyword or sign, which leave the rest of the statement where it is."""
        if isinstance(node, ast.AugAssign):
            yield from other_signs(self.source, self.scope, node.target, node.op, node.value)
        if not isinstance(node, ast.If | ast.While):
            return
        start = self.source.start(node)
        word = re.split(r"\W", self.source.of(node), maxsplit=1)[0]
        others = {"if": ["while", *["elif"] * isinstance(before, ast.If)], "elif": ["if"], "while": ["if"]}[word]
        yield from (Edit(4, start, start + len(word), other, "keyword", node.lineno) for other in others)
        if isinstance(node, ast.If) and word == "elif" and not node.orelse:
            colon = self.source.text.index(":", self.source.end(node.test))
            yield Edit(3, start, colon, "else", "condition", node.lineno)

    def _then(self, node: ast.stmt, text: str) -> str:
        return f"\n{self.source.indent(node)}{text}"

    def _after(self, node: ast.stmt, text: str, kind: str, rank: float, line: int) -> Edit:
        at = self.source.span(node)[1]
        return Edit(rank, at, at, f"{self.source.indent(node)}{text}\n", kind, line)

    def _indented(self, node: ast.stmt, like: ast.stmt, rank: float, line: int) -> Edit:
        return Edit(rank, *self.source.span(node), self._moved(node, self.source.indent(like)), "indent", line)

    def _moved(self, node: ast.stmt, indent: str) -> str:
        start, end = self.source.span(node)
        return re.sub(f"(?m)^{self.source.indent(node)}(?=.)", indent, self.source.text[start:end])


def _last_blocks(node: Any) -> Iterator[ast.stmt]:
    """The statements that something written straight after `node` could be lined up with."""
    while isinstance(node, (ast.If, *_LOOPS)):
        yield (node := (node.orelse or node.body)[-1])


def _is_idle(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _imports_of(name: str) -> list[str]:
    if name in sys.stdlib_module_names:
        return [f"import {name}"]
    if hasattr(math, name):
        return [f"from math import {name}"]
    return [_USUAL_IMPORTS[name]] if name in _USUAL_IMPORTS else []
