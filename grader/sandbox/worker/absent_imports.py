"""Takes out imports of packages that are not there, where nothing in the file needs them."""

import ast
import re
from collections.abc import Callable, Collection, Iterator

_IMPORTED = re.compile(r"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([^#;\n]+))", re.MULTILINE)
_FIRST_WORDS = re.compile(r"(?:^|,)\s*(\w+)")
_BINDING = (ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Return)


def absent_packages(source: str, is_present: Callable[[str], bool]) -> frozenset[str]:
    """By a quick look at the text, since most files have none."""
    named = (_FIRST_WORDS.findall(several) or [one] for one, several in _IMPORTED.findall(source))
    return frozenset(name for names in named for name in names if not is_present(name))


def drop_unused(tree: ast.Module, absent: Collection[str]) -> bool:
    """Those in a block: the loader skips the rest. True if annotations name one, and so must not be evaluated."""
    notes = [getattr(node, field, None) for node in ast.walk(tree) for field in ("annotation", "returns")]
    in_notes = {name for note in notes if note for name in ast.walk(note) if isinstance(name, ast.Name)}
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in in_notes}
    bound = set()
    for block, node in _imports(tree):
        for alias in [*node.names]:
            package = alias.name if isinstance(node, ast.Import) else "" if node.level else node.module or ""
            if package.partition(".")[0] in absent:
                bound.add(name := alias.asname or alias.name.partition(".")[0])
                if block is not tree.body and name not in read and name != "*":
                    node.names.remove(alias)
        if not node.names:
            block[block.index(node)] = ast.copy_location(ast.Pass(), node)
    return any(name.id in bound for name in in_notes)


def _imports(node: ast.AST) -> Iterator[tuple[list[ast.stmt], ast.Import | ast.ImportFrom]]:
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        block = getattr(node, field, [])
        for child in block:
            if not isinstance(child, ast.Import | ast.ImportFrom):
                yield from _imports(child)
            elif not (field == "body" and isinstance(node, ast.Try) and _has_fallback(node)):
                yield block, child


def _has_fallback(node: ast.Try) -> bool:
    """Then the import is how the code finds out whether the package is there."""
    is_only_imports = all(isinstance(one, ast.Import | ast.ImportFrom) for one in node.body) and not node.orelse
    return not is_only_imports or any(
        isinstance(one, _BINDING) for handler in node.handlers for one in ast.walk(handler)
    )
