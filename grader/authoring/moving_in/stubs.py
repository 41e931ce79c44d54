"""A stub, made from a solution's signatures and docstrings."""

import ast
import re
from collections.abc import Collection, Iterator
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_TO_DO = "raise NotImplementedError"
_START = re.compile(
    r"if __name__ == '__main__':\s+(?:(?:sys\.exit|exit|raise SystemExit)\()?"
    r"(?P<main>\w+)\((?:sys\.argv(?:\[1:\])?)?\)\)?"
)


def stub_of(source: str, tested: Collection[str], modules: Collection[str] = ()) -> str:
    """`tested` has every word in the tests. A private name or a constant stays only if it is among them.

    So does an import from `modules`, the other modules and packages that students get, to show its spelling.
    """
    tree = ast.parse(source)
    parts = {node: text for node in tree.body if (text := _outline(node, tested))}
    parts |= {node: ast.unparse(node).replace("'", '"', 2) for node in tree.body if _starts_program(node, parts)}
    # The imports, constants and private classes that the signatures rely on.
    needed = _names_in(parts.values())
    for node in reversed(tree.body):
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            parts[node] = ast.unparse(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            if isinstance(node, ast.ImportFrom) and any(f".{one}".endswith(f".{node.module}") for one in modules):
                needed.update(alias.asname or alias.name for alias in node.names if alias.name in tested)
            elif isinstance(node, ast.Import):
                needed.update(alias.asname or alias.name for alias in node.names if alias.name in modules)
            node.names = [alias for alias in node.names if (alias.asname or alias.name).partition(".")[0] in needed]
            parts |= {node: ast.unparse(node)} if node.names else {}
        elif needed & _defined_by(node):
            is_definition = isinstance(node, (ast.ClassDef, *_FUNCTIONS))
            parts[node] = _outline(node, {*tested, *needed}) if is_definition else ast.unparse(node)
            needed |= _names_in([parts[node]])
    text = _docstring(tree, "") or '"""To do."""'
    before: Any = None
    for node in (node for node in tree.body if node in parts):
        is_spaced = any(isinstance(one, (ast.ClassDef, ast.If, *_FUNCTIONS)) for one in (before, node))
        text += "\n" * (3 if is_spaced else 1 if type(before) is type(node) else 2) + parts[node]
        before = node
    return f"{text}\n" if parts else f"{text}\n\n{_TO_DO}\n"


def _starts_program(node: ast.stmt, outlined: Collection[ast.stmt]) -> bool:
    """A script's last lines, if they only call its main function. Anything more may be a part of the answer."""
    found = _START.fullmatch(ast.unparse(node)) if isinstance(node, ast.If) else None
    return bool(found and any(getattr(one, "name", "") == found["main"] for one in outlined))


def _outline(node: Any, tested: Collection[str], indent: str = "", *, keeps_fields: bool = False) -> str:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        names = [name for name in sorted(_defined_by(node)) if name in tested]
        return indent + ast.unparse(node) if keeps_fields else "\n".join(f"{indent}{name} = ..." for name in names)
    if not isinstance(node, (ast.ClassDef, *_FUNCTIONS)):
        return ""
    if node.name.startswith("_") and not node.name.endswith("__") and node.name not in tested:
        return ""
    body, node.body = node.body, [ast.Pass()]
    header = ast.unparse(node).removesuffix("pass").strip()
    node.body, inner = body, indent + "    "
    lines = [indent + header.replace("\n", f"\n{indent}"), _docstring(node, inner)]
    if isinstance(node, ast.ClassDef):
        # The fields of a dataclass, a NamedTuple or an Enum are its signature.
        has_fields = bool(node.decorator_list) or any("Enum" in text or "NamedTuple" in text for text in _bases(node))
        for member in body:
            text = _outline(member, tested, inner, keeps_fields=has_fields)
            lines.append("\n" * bool(text and isinstance(member, _FUNCTIONS) and any(lines[1:])) + text)
        lines.append("" if any(lines[1:]) else f"{inner}pass")
    else:
        lines.append(inner + _TO_DO)
    return "\n".join(filter(None, lines))


def _bases(node: ast.ClassDef) -> Iterator[str]:
    return map(ast.unparse, node.bases)


def _docstring(node: Any, indent: str) -> str:
    if not (text := ast.get_docstring(node)):
        return ""
    text = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    first, *rest = text.split("\n")
    if not rest and not first.endswith('"'):
        return f'{indent}"""{first}"""'
    return "\n".join([f'{indent}"""{first}', *(indent + line if line else "" for line in rest), f'{indent}"""'])


def _defined_by(node: Any) -> set[str]:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = getattr(node, "targets", None) or [node.target]  # type: ignore[union-attr]
        names = (name for target in targets for name in ast.walk(target) if isinstance(name, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return {node.name} if isinstance(node, (ast.ClassDef, *_FUNCTIONS)) else set()


def _names_in(texts: Collection[str]) -> set[str]:
    nodes = (node for text in texts for node in ast.walk(ast.parse(text)))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
