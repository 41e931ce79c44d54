"""The variables of a provided module that its own functions change, such as a count of calls.

Each process has its own copy of the module, so that a student cannot alter what a check relies on.
"""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any, ClassVar

from grader.sandbox.surroundings.setting import Setting
from grader.values.table import adapter_for, identical, is_data, overwrite, snapshot, within

_CHANGING_METHODS = "add append appendleft clear discard extend insert pop popitem popleft remove setdefault update"


def changing_names(module: str, source: str) -> tuple[tuple[str, ...], ...]:
    """Each is the module, then a variable or a class and its attribute."""
    tree = ast.parse(source)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    classes = {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
    found = {name for function in functions for node in ast.walk(function) for name in _changed_by(node, classes)}
    return tuple(sorted((module, *name) for name in found))


def _changed_by(node: Any, classes: set[str]) -> Iterator[tuple[str, ...]]:
    if isinstance(node, ast.Global):
        yield from ((name,) for name in node.names)
    is_store = isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    if is_store or (isinstance(node, ast.Attribute) and node.attr in _CHANGING_METHODS.split()):
        attribute = ""
        while isinstance(node, ast.Attribute | ast.Subscript):
            node, attribute = node.value, getattr(node, "attr", "")
        if isinstance(node, ast.Name) and node.id in (*classes, "cls"):
            yield from ((kind, attribute) for kind in classes if node.id in (kind, "cls"))
        elif isinstance(node, ast.Name):
            yield (node.id,)


class ProvidedState(Setting):
    name, is_two_way = "provided", True
    names: ClassVar[tuple[tuple[str, ...], ...]] = ()

    def read(self) -> Any:
        found = []
        for module, *path in self.names:
            with suppress(KeyError, AttributeError):
                value = reduce(getattr, path, sys.modules[module])
                if all(map(is_data, within(value))):
                    found.append(((module, *path), snapshot(value)))
        return tuple(found) or None

    def write(self, value: Any) -> None:
        for name, content in value or ():
            if name in self.names and all(map(is_data, within(content))):
                module, *path, last = name
                owner = reduce(getattr, path, __import__(module, fromlist=["*"]))
                if adapter_for(old := getattr(owner, last, None)).is_container and type(old) is type(content):
                    if adapter_for(old).is_mutable and not identical(old, content):
                        overwrite(old, snapshot(content))  # `from module import name` holds the same object
                        continue
                    if identical(old, content):
                        continue
                setattr(owner, last, snapshot(content))
