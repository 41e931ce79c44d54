"""What a stub or reference offers, read from its source: nothing is run."""

import ast
from collections.abc import Collection, Iterator
from pathlib import Path

from grader.files.decoding import decode_python
from grader.model.errors import FileError


class Interface:
    def __init__(self, tree: ast.Module) -> None:
        # Each public function, class and method (as Class.method): its parameters, if not a class, and its line.
        self.defined: dict[str, tuple[str, int]] = {}
        # Names that are imported or assigned, and classes that may inherit methods. Their signatures are unknown.
        self.opaque: set[str] = set()
        self.subclasses: set[str] = set()
        self._read(tree.body, "")

    @classmethod
    def of(cls, path: Path) -> "Interface":
        try:
            return cls(ast.parse(decode_python(path.read_bytes())))
        except (SyntaxError, ValueError) as error:
            cause = f"is not valid Python ({error.args[0]}). Correct it."
            raise FileError(path, getattr(error, "lineno", None), cause) from error

    def disagreements(self, reference: "Interface", called: Collection[str]) -> Iterator[str]:
        """Each continues a line that starts with this stub's file name."""
        for name, (parameters, line) in self.defined.items():
            if reference._lacks(name):
                yield f":{line}: the reference has no {name}."
            elif (theirs := reference.defined.get(name, (parameters,))[0]) != parameters:
                yield f":{line}: {name}{parameters} is {name}{theirs} in the reference."
        for name in reference.defined:
            if name in called and self._lacks(name):
                yield f" has no {name}, which the checks call."

    def uncalled(self, called: Collection[str]) -> Iterator[tuple[str, int]]:
        """Special methods are left out, and those of a subclass: Python or the base calls them under other names."""
        for name, (parameters, line) in self.defined.items():
            if (
                parameters
                and ".__" not in name
                and name not in called
                and name.partition(".")[0] not in self.subclasses
            ):
                yield name, line

    def _lacks(self, name: str) -> bool:
        return name not in self.defined and self.opaque.isdisjoint((name, name.partition(".")[0], "*"))

    def _read(self, body: list[ast.stmt], prefix: str) -> None:
        for node in body:
            if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                self.opaque.update(prefix + name for name in _names_bound_in(node))
            elif node.name.startswith("_") and not (prefix and node.name.endswith("__")):
                continue
            elif isinstance(node, ast.ClassDef):
                self.defined[prefix + node.name] = "", node.lineno
                self.opaque.update([prefix + node.name] if node.bases or node.decorator_list else [])
                self.subclasses.update([node.name] if node.bases else [])
                self._read(node.body, f"{prefix}{node.name}.")
            else:
                for argument in ast.walk(node.args):
                    if isinstance(argument, ast.arg):
                        argument.annotation = None  # it changes nothing about a call
                self.defined[prefix + node.name] = f"({ast.unparse(node.args)})", node.lineno


def _names_bound_in(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
