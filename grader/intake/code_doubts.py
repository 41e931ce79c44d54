"""Why the code that was read may not run here as it did for the student."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher

from grader.intake.definitions import Definition, definitions_in
from grader.intake.file_names import files_named_in, imported_by
from grader.intake.ipython import without_magics
from grader.intake.newer_syntax import parsed
from grader.intake.notebooks import has_cells
from grader.model.submission import Doubt

_LEAST_LIKENESS = 0.75
_SHELL_PROMPT = re.compile(r"^(?:>>>(?: |$)|=+ RESTART: )", re.M)
_LEFT_OF_STUB = re.compile(r"^(?:def main\(.*\n(?:(?:[ \t].*)?\n)+?[ \t]+)?raise NotImplementedError", re.M)
_PLAIN_EXIT = re.compile(r"(?:\.py|\bmain) raised SystemExit(?: at line \d+ of [^:\n]+?)?(?:: 0|: None)?\. Remove")
_PYTHONS_NAMES = {*keyword.kwlist, *dir(builtins), "self"}
_NOT_CODE = re.compile(r"""#.*|\"\"\"(?s:.*?)\"\"\"|"[^"\n]*"|'[^'\n]*'""")
_CLASS = re.compile(r"^class +(\w+)", re.M)
_EXPORTED_CELL = re.compile(r"^# %%[a-z].*(?:\n#.*)+|^get_ipython\(\)\.run_cell_magic\(.*", re.M)
_PAUSE = re.compile(r"^[ \t]*input\(.*\b(?:enter|key|return)\b|^input\(\)\s*\Z", re.M | re.I)
_OWN_FOLDER = r"""['"](?:[A-Za-z]:[/\\]|/(?:Users|home|content|Volumes|mnt)/|~/)"""
_ABSENT_OWN_FOLDER = re.compile(rf"(?:No such file or directory|cannot find the \w+ specified): ({_OWN_FOLDER}.*)")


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


def absent_folder(code: str, failure: str) -> str:
    """Empty unless the failure came of a path that the student's own machine has."""
    found = _ABSENT_OWN_FOLDER.search(failure)
    if found and re.search(_OWN_FOLDER, code):
        return "This uses a folder of the student's own machine. Take out that path, or mark it by hand."
    return ""


def plain_exit(failure: str) -> str:
    """Empty unless a program ended well, in a way that a check which runs it as a function takes for an error."""
    if _PLAIN_EXIT.search(failure):
        return "This ends with exit(), which the checks do not expect. Take that out, or mark it by hand."
    return ""


def notebook_lines(file: str, code: str) -> str:
    """Empty unless they, or a pasted shell session, may be all that keeps the file from being Python."""
    if _SHELL_PROMPT.search(code) and not parsed(code):
        return f"{file} has lines from Python's shell, such as >>>. Take those out, or mark it by hand."
    if re.search("[!%]", code) and not parsed(code) and parsed(without_magics(code)):
        return f"{file} has a line that runs only in a notebook. Take that out, or mark it by hand."
    return ""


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


def hidden_by_stub(code: str, stub: str) -> Iterator[str]:
    """Work that was pasted in above the stub, which then replaces it."""
    given = {one.name: one for one in definitions_in(stub)}
    for name, untouched in given.items():
        versions = [one for one in definitions_in(code) if one.name == name]
        if versions and versions[0] != versions[-1] == untouched:
            yield f"{name} is written, but its stub further down replaces it. Remove the stub."


def renamed(code: str, stub: str, others: Collection[str]) -> Iterator[Doubt]:
    """A function, class or method that is not written, beside one that may be it. `others` are the course's names."""
    given, own = definitions_in(stub, nested=True), definitions_in(code, nested=True)
    known = {*others, *(one.name for one in given)}
    spare = [one for one in own if one.name not in known and one.has_body]
    for wanted in given if spare else ():
        written = [one for one in own if one.name == wanted.name]
        if any(one != wanted for one in written):
            continue
        for one in spare:
            if _are_alike(wanted.name, one.name) or (not written and _parameters(one) == _parameters(wanted) != ""):
                reason = f"{wanted.name} is not written, but {one.name} is. If that is it, give it that name."
                yield Doubt(reason, is_rival="(self" in one.lines[0])  # a missing method fails, and is no blank


def _are_alike(one: str, other: str) -> bool:
    one, other = (name.replace("_", "").lower() for name in (one, other))
    return SequenceMatcher(None, one, other).ratio() >= _LEAST_LIKENESS


def _parameters(definition: Definition) -> str:
    """Without annotations. Empty for `self` alone, which says nothing."""
    listed = definition.lines[0].partition("(")[2].rpartition(")")[0]
    return ",".join(name for name in re.findall(r"(?:^|,) *(\w+)", listed) if name != "self")


def disabled_by_export(code: str, names: Collection[str]) -> Iterator[str]:
    """Saving a notebook as .py turns a cell under a magic into comments in Colab, or a string in Jupyter."""
    for cell in _EXPORTED_CELL.findall(code):
        for name in re.findall(r"(?:def|class) +(\w+)", cell):
            if name in names:
                yield f"{name} is in a cell that was turned off by saving it as .py. Hand in the notebook."


def apart_from_provided(code: str, copies: dict[str, str], provided: str) -> Iterator[str]:
    """`copies` has the student's text of the course's modules, by path, and `provided` is all of the course's."""
    for path, text in copies.items():
        added = _names_in(text) - _names_in(provided) - _PYTHONS_NAMES
        for name in sorted(added & _names_in(code)) if added else ():
            yield f"This uses {name}, which was added to {path}. The course's copy of that runs, so do without it."
    for name in sorted({*_CLASS.findall(code)}.intersection(_CLASS.findall(provided))):
        yield f"This defines {name} again, and the checks know only the course's. Import that one."


def _names_in(code: str) -> set[str]:
    return {*re.findall(r"[^\W\d]\w*", _NOT_CODE.sub(" ", code))}
