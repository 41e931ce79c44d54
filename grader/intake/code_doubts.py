"""Why the code that was read may not run here as it did for the student."""

import ast
import re
from collections.abc import Collection, Iterator

from grader.files.syntax import classes_in, parsed
from grader.intake.definitions import definitions_in, without_strings
from grader.intake.file_names import imported_by

_PAUSE = re.compile(
    r"^[ \t]*input\(.*\b(?:press|hit|any key|to (?:exit|quit|close|continue|end|finish))\b"
    r"|^[ \t]*input\(\W*(?:enter|return)\W*$|^input\(\)\s*\Z",
    re.M | re.I,
)
_FOR_THE_PROCESS = re.compile(r"\b(set_default_(?:dtype|tensor_type)\b|getcontext\(\)\.\w+(?= *=[^=])).*")
_OUTPUT = re.compile(r"\b(?:print|write)\(")
_LEFT_OF_STUB = re.compile(r"^(?:def main\(.*\n(?:(?:[ \t].*)?\n)+?[ \t]+)?raise NotImplementedError", re.M)


def modules_used(exercise: str, text: str, modules: dict[str, str], among: Collection[str]) -> set[str]:
    """Those that the exercise may import, itself or through the student's other modules."""
    unread: dict[str, list[str]] = {}
    for module, code in modules.items():
        unread.setdefault(_imported_as(module), []).append(code)
    words = imported_by(text) | {*exercise.split(".")[:-1]}
    due = [*words]
    while due:
        reached = {word for code in unread.pop(due.pop(), ()) for word in imported_by(code)}
        due += reached - words
        words |= reached
    return {module for module in among if _imported_as(module) in words}


def _imported_as(module: str) -> str:
    return module.removesuffix(".__init__").rpartition(".")[2]


def odd_ending(path: str, code: str, stub: str, reference: str) -> Iterator[str]:
    """Of a script that may have done all its work by then."""
    if _PAUSE.search(code) and not _PAUSE.search(reference):
        yield f"{path} waits for Enter, as if to keep its window open. Take out that input()."
    if _LEFT_OF_STUB.search(code) and _outputs(code) > _outputs(stub):
        yield f"{path} has a program, but still raises NotImplementedError. Take out that line."


def shared_default(code: str, reference: str) -> Iterator[str]:
    """Under pytest it would reach the checks too. One that the reference sets is known to pass without that."""
    own = _defaults_set_in(code)
    given = _defaults_set_in(reference) if own else {}
    for line, setting in own.items():
        if line not in given:
            yield f"This changes a default with {setting}, which the checks do not share. Do without that."


def _defaults_set_in(code: str) -> dict[str, str]:
    """By the rest of its line, what each is called."""
    return {found[0].strip(): found[1] for found in _FOR_THE_PROCESS.finditer(without_strings(code))}


def unmerged(code: str) -> Iterator[str]:
    if "\n>>>>>>> " in code and re.search("^<<<<<<< ", code, re.M):
        yield "This has both sides of a merge conflict, between <<<<<<< and >>>>>>>. Keep one of them."


def added_to_provided(code: str, copies: dict[str, str], provided: str) -> Iterator[str]:
    """`copies` has the student's text of the course's modules, by path, and `provided` is all of the course's."""
    for path, text in copies.items():
        if text in provided:
            continue
        given = {(one.name, one.essence) for one in definitions_in(provided)}
        changed = {one.name for one in definitions_in(text) if (one.name, one.essence) not in given}
        for name in sorted((changed | (_names_offered(text) - _names_in(provided))) & _names_in(code)):
            yield f"This uses {name}, which was changed in {path}. The course's copy of that runs, so do without it."


def defined_again(code: str, classes: frozenset[str]) -> Iterator[str]:
    """However alike two classes are, `isinstance` and `except` tell them apart."""
    for name in sorted(classes & classes_in(code)):
        yield f"This defines {name} again, so the checks may take it for another class. Import it instead."


def _outputs(code: str) -> int:
    return len(_OUTPUT.findall(without_strings(code)))


def _names_in(code: str) -> set[str]:
    return {*re.findall(r"[^\W\d]\w*", without_strings(code))}


def _names_offered(code: str) -> set[str]:
    """What other code could use of a module. That leaves out its functions' own variables."""
    tree, names = parsed(code), set[str]()
    due: list[tuple[ast.AST, bool]] = [(tree, False)] if tree else []
    while due:
        node, is_local = due.pop()
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.arguments):
            names.update(one.arg for one in (*node.args[len(node.args) - len(node.defaults) :], *node.kwonlyargs))
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and not is_local:
            names.add(node.id)
        elif isinstance(node, ast.alias) and not is_local:
            names.add(node.asname or node.name)
        due += ((child, is_local or is_function) for child in ast.iter_child_nodes(node))
    return names if tree else _names_in(code)
