"""Find where a student's code uses what an exercise forbids. It reads the source, and runs nothing."""

import ast
import builtins
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from grader.course.bans import SYNTAX
from grader.course.files import offered, public_names
from grader.files.syntax import INVALID_SOURCE, parse
from grader.model.course import Course
from grader.sandbox.importer import PACKAGE, file_name
from grader.sandbox.notebook_cells import place_in
from grader.sandbox.worker.bans import Breach

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MOST_STEPS = 20  # from alias to alias


@dataclass
class Scope:
    parent: "Scope | None"
    is_class: bool = False
    # What each name may be: a dotted path that was imported, an expression that was assigned, or None for the rest.
    names: dict[str, list[Any]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)


@dataclass
class Use:
    node: Any
    scope: Scope
    owner: Any  # the function that it is in, or else its statement


def find_breaches(code: Mapping[str, str | None], course: Course, exercise: str) -> list[Breach]:
    """In all of the student's modules, since the exercise may import any of them."""
    bans = [ban.removeprefix("builtins.") for ban in course.settings.exercises[exercise].forbid]
    if not bans:
        return []
    modules = {}
    for name, source in code.items():
        with suppress(*INVALID_SOURCE):  # then it will not load either
            modules[name] = _Module(name, parse(source or ""))
    finder = _Finder({name.removesuffix(".__init__"): module for name, module in modules.items()}, bans)
    breaches: list[Breach] = []
    asked_for = [*offered(course, exercise), *public_names(course.reference(exercise))]
    for name, module in modules.items():
        for ban, use, kind in finder.uses_in(module, asked_for if name == exercise else ()):
            place = place_in(code[name] or "", file_name(name), getattr(use.node, "lineno", use.owner.lineno))
            problem = f"uses `{ban}` at {place}, which this exercise forbids."
            for owner in (use.owner, *module.wrapped_by(use.owner)):
                at = (use.node.end_lineno, use.node.end_col_offset) if kind else (owner.lineno, owner.col_offset)
                breaches.append(Breach(name, (len(breaches), *at, kind), problem))
    return breaches


class _Module:
    """Every node of one module, each with its scope."""

    def __init__(self, name: str, tree: ast.Module) -> None:
        self.package = name.rpartition(".")[0]
        self.scope = Scope(None)
        self.uses: list[Use] = []
        pending: list[tuple[Any, Scope, Any]] = [(node, self.scope, node) for node in reversed(tree.body)]
        outer: list[tuple[Scope, str]] = []
        while pending:
            node, scope, owner = pending.pop()
            if isinstance(node, ast.stmt) and (not isinstance(owner, _FUNCTIONS) or owner is node):
                owner = node
            self.uses.append(Use(node, scope, owner))
            self._bind(node, scope)
            outer += [(scope, name) for name in node.names] if isinstance(node, ast.Global | ast.Nonlocal) else []
            pending += reversed([*self._children(node, scope, owner)])
        for scope, name in outer:
            if scope.parent:
                self.scope.names.setdefault(name, []).extend(scope.names.pop(name, []))
        self._functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        self._forget_replaced_imports(tree)

    def _forget_replaced_imports(self, tree: ast.Module) -> None:
        """As by one's own `def permutations`, unless a line above that has taken hold of the import."""
        first_uses: dict[str, int] = {}
        for use in self.uses:
            if isinstance(use.node, ast.Name) and (use.scope is self.scope or not isinstance(use.owner, _FUNCTIONS)):
                first_uses.setdefault(use.node.id, use.owner.lineno)
        for node in (node for node in tree.body if isinstance(node, ast.ImportFrom)):
            for alias in node.names:
                own = self._functions.get(name := alias.asname or alias.name)
                if own and node.lineno < own.lineno < first_uses.get(name, own.lineno + 1):
                    with suppress(ValueError):
                        self.scope.names[name].remove(f"{node.module}.{alias.name}")

    def wrapped_by(self, statement: Any) -> list[ast.FunctionDef]:
        """`f = cache(f)` is as much a part of `f` as `@cache` is."""
        if not (isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)):
            return []
        given = {getattr(argument, "id", "") for argument in statement.value.args}
        names = given.intersection(getattr(target, "id", "") for target in statement.targets)
        return [self._functions[name] for name in sorted(names & self._functions.keys())]

    def _children(self, node: Any, scope: Scope, owner: Any) -> Iterator[tuple[Any, Scope, Any]]:
        is_function = isinstance(node, _FUNCTIONS)
        opens = is_function or isinstance(node, (ast.ClassDef, *_COMPREHENSIONS))
        inner = Scope(scope, isinstance(node, ast.ClassDef)) if opens else scope
        for argument in ast.walk(node.args) if is_function else ():
            if isinstance(argument, ast.arg):
                inner.names[argument.arg] = [None]
        for name, value in ast.iter_fields(node):
            is_inside = name == "body" or isinstance(node, _COMPREHENSIONS)
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and name not in ("annotation", "returns"):
                    yield child, inner if is_inside else scope, node if is_function else owner

    def _bind(self, node: Any, scope: Scope) -> None:
        def bind(name: str, meaning: Any = None) -> None:
            scope.names.setdefault(name, []).append(meaning)

        if isinstance(node, ast.Import):
            for alias in node.names:
                bind(
                    alias.asname or alias.name.partition(".")[0],
                    alias.name if alias.asname else alias.name.partition(".")[0],
                )
        elif isinstance(node, ast.ImportFrom):
            home = ".".join(filter(None, [self.package if node.level else "", node.module]))
            for alias in node.names:
                if alias.name == "*":
                    scope.stars.append(home)
                else:
                    bind(alias.asname or alias.name, f"{home}.{alias.name}".lstrip("."))
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            for target in getattr(node, "targets", None) or [node.target]:  # type: ignore[union-attr]
                if isinstance(target, ast.Name):
                    bind(target.id, node.value)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bind(node.id)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            bind(node.name)


class _Finder:
    def __init__(self, modules: dict[str, _Module], bans: Sequence[str]) -> None:
        self.modules, self.bans = modules, bans

    def uses_in(self, module: _Module, asked_for: Sequence[str]) -> Iterator[tuple[str, Use, str]]:
        """Each with its ban. With a class's name, it is a breach only if it turns out to be that class's method."""
        for use in module.uses:
            node = use.node
            paths = self._paths(node, use.scope) if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) else set()
            if isinstance(node, ast.alias) and use.scope is module.scope and (node.asname or node.name) in asked_for:
                paths = self._named(node.asname or node.name, use.scope, 0)  # the import is itself the answer
            for ban in self.bans:
                kind, _, method = ban.rpartition(".")
                if isinstance(node, SYNTAX.get(ban, ())) or any(f"{path}.".startswith(f"{ban}.") for path in paths):
                    yield ban, use, ""
                elif kind and isinstance(node, ast.Attribute) and node.attr == method:
                    yield ban, use, kind

    def _paths(self, node: Any, scope: Scope, steps: int = 0) -> set[str]:
        """The library objects that an expression may be, such as `numpy.linalg.norm`."""
        if steps > _MOST_STEPS:
            return set()
        if isinstance(node, ast.Name):
            return self._named(node.id, scope, steps)
        if isinstance(node, ast.Attribute):
            return self._members(self._paths(node.value, scope, steps + 1), node.attr, steps)
        if isinstance(node, ast.Subscript) and (key := _text(node.slice)):
            return self._members(self._paths(node.value, scope, steps + 1) & {"__builtins__"}, key, steps)
        if isinstance(node, ast.Call) and node.args and (text := _text(node.args[-1])):
            functions = self._paths(node.func, scope, steps + 1)
            if "getattr" in functions:
                return self._members(self._paths(node.args[0], scope, steps + 1), text, steps)
            if functions & {"importlib.import_module", "__import__"}:
                return {text if "__import__" not in functions else text.partition(".")[0]}
        return set()

    def _named(self, name: str, scope: Scope, steps: int) -> set[str]:
        home: Scope | None = scope
        while home and (not home.names.get(name) or (home.is_class and home is not scope)):
            top, home = home, home.parent
        if not home:
            found = {path for star in top.stars if self._has(star, name) for path in self._members({star}, name, steps)}
            return found or ({name} if hasattr(builtins, name) or name == "__builtins__" else set())
        paths: set[str] = set()
        meanings, home.names[name] = home.names[name], []  # so that `sorted = sorted` finds the one outside
        for meaning in meanings:
            if isinstance(meaning, str):
                module, _, last = meaning.rpartition(".")
                paths |= self._members({module}, last, steps + 1) if module else {meaning}
            elif meaning is not None:
                paths |= self._paths(meaning, home, steps + 1)
        home.names[name] = meanings
        return paths

    def _members(self, owners: set[str], name: str, steps: int) -> set[str]:
        paths = set()
        for owner in (owner.removeprefix(f"{PACKAGE}.") for owner in owners):
            if owner in self.modules and f"{owner}.{name}" not in self.modules and owner not in sys.stdlib_module_names:
                scope = self.modules[owner].scope
                is_bound = scope.names.get(name) or scope.stars
                paths |= self._named(name, scope, steps + 1) if is_bound and steps < _MOST_STEPS else set()
            else:
                paths.add(name if owner in ("builtins", "__builtins__", PACKAGE) else f"{owner}.{name}")
        return paths

    def _has(self, module: str, name: str) -> bool:
        if own := self.modules.get(module.removeprefix(f"{PACKAGE}.")):
            return bool(own.scope.names.get(name) or own.scope.stars)
        return hasattr(sys.modules[module], name) if module in sys.modules else not hasattr(builtins, name)


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
