"""Why the code that was read may not run here as it did for the student."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator, Sequence

from grader.intake.file_names import classes_in, files_named_in, imported_by
from grader.intake.notebooks import has_cells

_PYTHONS_NAMES = {*keyword.kwlist, *dir(builtins), "self"}
_NOT_CODE = re.compile(r"""#.*|\"\"\"(?s:.*?)\"\"\"|"[^"\n]*"|'[^'\n]*'""")
_PAUSE = re.compile(r"^[ \t]*input\(.*\b(?:enter|key|return)\b|^input\(\)\s*\Z", re.M | re.I)
_LEFT_OF_STUB = re.compile(r"^(?:def main\(.*\n(?:(?:[ \t].*)?\n)+?[ \t]+)?raise NotImplementedError", re.M)


def modules_used(exercise: str, text: str, modules: dict[str, str], among: Collection[str]) -> set[str]:
    """Those that the exercise may import, itself or through the student's other modules."""
    words = imported_by(text) | {*exercise.split(".")[:-1]}

    def is_named(module: str) -> bool:
        return module.removesuffix(".__init__").rpartition(".")[2] in words

    unread = dict(modules)
    while reached := [*filter(is_named, unread)]:
        words.update(*(imported_by(unread.pop(module)) for module in reached))
    return {*filter(is_named, among)}


def absent_data(code: str, data: Sequence[str], own: set[str]) -> Iterator[str]:
    """Only the course's `data` reaches a worker: not the student's `own` files, nor a path that is spelt otherwise."""
    for name in data:
        pattern = rf"""['"]([^'"{{}}\n]+[/\\]|){re.escape(name.rpartition("/")[2])}['"]"""
        for found in re.finditer(pattern, code, re.IGNORECASE):
            if (path := found[0][1:-1]).removeprefix("./") != name and not name.endswith(f"/{path}"):
                yield f"This names {path}, but the course's data is at {name} when code runs."
    for name in sorted(own.intersection(files_named_in(code))) if own else ():
        yield f"This names {name}, which was handed in. Only the course's own data is there when code runs."


def not_the_script_alone(path: str, code: str, reference: str, is_for_more: bool) -> Iterator[str]:
    """A script is run from its first line to its last, which the student may never have meant."""
    if is_for_more or has_cells(code):
        yield f"All of {path} was run as this script, with any trials in it. Hand in the script as a file of its own."
    if _PAUSE.search(code) and not _PAUSE.search(reference):
        yield f"{path} waits for Enter, as if to keep its window open. Take out that input()."
    if _LEFT_OF_STUB.search(code) and re.search(r"\b(?:print|write)\(", _NOT_CODE.sub("", code)):
        yield f"{path} has a program, but still raises NotImplementedError. Take out that line."


def unmerged(code: str) -> Iterator[str]:
    if "\n>>>>>>> " in code and re.search("^<<<<<<< ", code, re.M):
        yield "This has both sides of a merge conflict, between <<<<<<< and >>>>>>>. Keep one of them."


def added_to_provided(code: str, copies: dict[str, str], provided: str) -> Iterator[str]:
    """`copies` has the student's text of the course's modules, by path, and `provided` is all of the course's."""
    for path, text in copies.items():
        added = _names_in(text) - _names_in(provided) - _PYTHONS_NAMES
        for name in sorted(added & _names_in(code)) if added else ():
            yield f"This uses {name}, which was added to {path}. The course's copy of that runs, so do without it."


def defined_again(code: str, classes: frozenset[str]) -> Iterator[str]:
    """However alike two classes are, `isinstance` and `except` tell them apart."""
    for name in sorted(classes & classes_in(code)):
        yield f"This defines {name} again, so the checks may take it for another class. Import it instead."


def _names_in(code: str) -> set[str]:
    return {*re.findall(r"[^\W\d]\w*", _NOT_CODE.sub(" ", code))}
