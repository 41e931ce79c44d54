"""Runs a student's file one statement at a time, so that a stray line costs only the work that needs it."""

import __future__

import ast
import builtins
import copy
import inspect
import io
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from grader.sandbox.importer import PACKAGE, Importer, file_name, remember_source
from grader.sandbox.notebook_cells import is_notebook
from grader.sandbox.worker.absent_imports import absent_packages, drop_unused
from grader.sandbox.worker.bans import Mark, with_bans

_FUTURE_FLAGS = __future__.annotations.compiler_flag
_UNPATCHED = builtins.input, builtins.print
Step = tuple[int, CodeType, bool, bool]  # a statement's line and code, whether it can take any time, and is an import


class Plan(NamedTuple):
    """How to load one module."""

    source: str | None
    stand_ins: Mapping[str, Any] = {}
    skipped: Collection[int] = ()  # lines that hang or crash
    marks: tuple[Mark, ...] = ()
    copies: Mapping[str, str] = {}  # by name, the exercise from which to import what this has a copy of
    is_helped: bool = False  # by follow-through, so that a script imports it without its demo


@lru_cache(maxsize=200)
def _steps(source: str, file: str, marks: tuple[Mark, ...], absent: frozenset[str]) -> list[Step]:
    """All are compiled before any runs, so a file that does not compile fails whole."""
    remember_source(file, source)
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if is_notebook(source) else 0
    tree: Any = compile(source, file, "exec", flags | ast.PyCF_ONLY_AST, dont_inherit=True)
    tree = with_bans(tree, marks) if marks else tree
    if not flags and "__future__" in source:
        compile(tree, file, "exec", dont_inherit=True)  # which alone can tell that one comes too late
    if absent and drop_unused(tree, absent):
        flags |= _FUTURE_FLAGS
    steps = []
    for index, node in enumerate(tree.body):
        if index and isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue  # alone, a string would become the module's docstring
        parts = [node]
        if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
            parts = [_importing_only(name, node) for name in node.names]
        for part in parts:
            code = compile(ast.Module([_with_fallback(part)], []), file, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & _FUTURE_FLAGS
            may_hang = not isinstance(node, ast.FunctionDef) or bool(node.decorator_list)
            steps.append((node.lineno, code, may_hang, isinstance(node, ast.Import | ast.ImportFrom)))
    return steps


forget_compiled = _steps.cache_clear


def _with_fallback(node: ast.stmt) -> ast.stmt:
    """A function whose decorator is not written yet is defined without it, so that it can earn its own points."""
    if not (isinstance(node, ast.FunctionDef) and node.decorator_list):
        return node
    plain = copy.copy(node)
    plain.decorator_list = []
    handler = ast.ExceptHandler(ast.Name("NotImplementedError", ast.Load()), None, [plain])
    return ast.fix_missing_locations(ast.copy_location(ast.Try([node], [handler], [], []), node))


def _importing_only(name: ast.alias, node: ast.Import | ast.ImportFrom) -> ast.stmt:
    part = copy.copy(node)
    part.names = [name]
    return part


class _Switched:
    """A stream that the module may keep, as in `def show(out=sys.stdout)`."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __getattr__(self, name: str) -> Any:
        return getattr(self.target, name)

    def __iter__(self) -> Any:
        return iter(self.target)


class Loader(Importer):
    """The only finder in a worker, so a package that the course does not allow is simply not found."""

    def __init__(self, packages: Collection[str], scratch: str, tell: Callable[..., Any]) -> None:
        super().__init__((), packages, PACKAGE)
        self.scratch, self.tell = scratch, tell
        self.is_strict = False  # a statement that raises ends the import, as in Python, unless a package is absent
        self.depth = 0  # of the imports in progress
        self._finders, sys.meta_path[:] = sys.meta_path[:], [self]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if not self.is_foreign(top) and not (path and top in sys.modules):
            return super().find_spec(name, path)
        return next(filter(None, (finder.find_spec(name, path, target) for finder in self._finders)), None)

    def find_distributions(self, *args: Any, **kwargs: Any) -> list[Any]:
        searches = (getattr(finder, "find_distributions", None) for finder in self._finders)
        return [found for search in searches if search for found in search(*args, **kwargs)]

    def execute(self, module: ModuleType, name: str) -> None:
        plain_name = name.removesuffix(".__init__")
        module.__name__ = plain_name  # as under pytest, for loggers, `repr` and `__module__`
        is_new_name = sys.modules.setdefault(plain_name, module) is module
        self._loaded += [plain_name] * is_new_name
        self.depth += 1
        try:
            self.run(vars(module), name)
        except BaseException:
            if is_new_name:
                sys.modules.pop(plain_name, None)
            raise
        finally:
            self.depth -= 1

    def run(self, namespace: dict[str, Any], name: str) -> None:
        plan = Plan(*self.tell("source", name))
        is_imported_by_script = self.is_strict and self.depth > 0
        with self._muted() if plan.is_helped and is_imported_by_script else nullcontext():
            self._run_steps(namespace, name, plan)

    @contextmanager
    def _muted(self) -> Iterator[None]:
        """So that a demo can neither stop the script, take its input nor add to its output."""
        before = sys.stdin, sys.stdout, sys.stderr, builtins.input, builtins.print
        sys.stdin, sys.stdout, sys.stderr = streams = [_Switched(io.StringIO()) for _ in range(3)]
        builtins.input, builtins.print = _UNPATCHED
        self.is_strict = False
        try:
            yield
        finally:
            sys.stdin, sys.stdout, sys.stderr, builtins.input, builtins.print = before
            self.is_strict = True
            for stream, real in zip(streams, before, strict=False):
                stream.target = real

    def _run_steps(self, namespace: dict[str, Any], name: str, plan: Plan) -> None:
        source, stand_ins, skipped, marks, copies, _ = plan
        if source is None and not stand_ins:
            raise ModuleNotFoundError(f"{file_name(name)} was not handed in", name=name)
        namespace["__file__"] = os.path.join(self.scratch, file_name(name))
        try:
            steps = _steps(source or "", file_name(name), marks, absent_packages(source or "", self._is_present))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            if not stand_ins:
                raise
            steps = []
        replaced: dict[str, tuple[int, Any]] = {}  # as by a demo's `count = count("a b")`, or `sum = 0`
        for line, code, may_hang, is_import in steps:
            if not self.is_strict and line in skipped:
                continue
            functions = {}
            if may_hang and not self.is_strict:
                self.tell("at", name, line)
                functions = _functions_among(code.co_names, namespace)
            try:
                _run(code, namespace)
                for one in copies.keys() & code.co_names & namespace.keys() if copies else ():
                    namespace[one] = getattr(import_module(f"{PACKAGE}.{copies[one]}"), one, namespace[one])
            except BaseException as error:
                if self.is_strict and not (is_import and isinstance(error, ModuleNotFoundError)):
                    raise
                self.tell("skipped", name, line, type(error).__name__, _message(error))
            for one in functions.keys() - _functions_among(functions, namespace).keys():
                replaced[one] = line, functions[one]
        for one, (line, function) in sorted(replaced.items()):
            if not callable(namespace.get(one)) and self.tell("replaced", name, line, one):
                namespace[one] = function
                if function is vars(builtins).get(one):  # so that a check can still patch it
                    del namespace[one]
        namespace.update(stand_ins)

    def _is_present(self, top: str) -> bool:
        is_own = top == PACKAGE or any(name.partition(".")[0] == top for name in self.names)
        return is_own or self.is_foreign(top) or top in sys.modules


def _functions_among(names: Iterable[str], namespace: dict[str, Any]) -> dict[str, Any]:
    found = ((name, namespace.get(name, vars(builtins).get(name))) for name in names)
    return {name: value for name, value in found if callable(value)}


def _run(code: CodeType, namespace: dict[str, Any]) -> None:
    result = eval(code, namespace)
    if code.co_flags & inspect.CO_COROUTINE:
        import asyncio

        asyncio.run(result)


def _message(error: BaseException) -> str:
    try:
        return str(error)[:400].encode(errors="replace").decode()
    except Exception:
        return ""
