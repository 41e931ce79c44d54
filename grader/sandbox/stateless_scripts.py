"""Tells the scripts that leave Python as they found it. One worker can run such a script for many checks."""

import ast
from functools import lru_cache

from grader.files.syntax import parsed

_MODULES = """argparse bisect cmath collections copy dataclasses datetime enum fractions functools heapq itertools json
math operator random re statistics string sys textwrap time typing"""  # `random` is seeded again for each run
_OF_SYS = ("argv", "exit", "maxsize", "stderr", "stdin", "stdout")
_BUILT_INS = "__builtins__ __import__ breakpoint delattr eval exec getattr globals help locals open setattr vars"


@lru_cache(maxsize=4)
def is_stateless(source: str) -> bool:
    """It only reads its input and arguments, and prints. This is no guard against a script that means to cheat."""
    if not (tree := parsed(source)):
        return False
    nodes = [*ast.walk(tree)]
    imported: dict[str, str] = {}  # full names, by what the script calls them
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if not _is_harmless(full := home + alias.name):
                    return False
                imported[(alias.asname or alias.name).partition(".")[0]] = full
    owners = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in _BUILT_INS.split():
            return False
        if isinstance(node, ast.Name) and imported.get(node.id) in _MODULES.split() and node not in owners:
            return False  # the module may be changed under another name
        if isinstance(node, ast.Attribute):
            root, *path = _dotted(node)
            is_read = isinstance(node.ctx, ast.Load)
            if root in imported and not (is_read and _is_harmless(".".join([imported[root], *path]))):
                return False
    return True


def _dotted(node: ast.expr) -> list[str]:
    """The names in `a.b[0].c`."""
    names = []
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        names += [node.attr] if isinstance(node, ast.Attribute) else []
        node = node.func if isinstance(node, ast.Call) else node.value
    return [getattr(node, "id", ""), *reversed(names)]


def _is_harmless(full_name: str) -> bool:
    top, *rest = full_name.split(".")
    return top in _MODULES.split() and (top != "sys" or not rest or rest[0] in _OF_SYS)
