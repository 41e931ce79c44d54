"""Why the code that was read may not run here as it did for the student."""

import re
from collections.abc import Collection, Iterator, Sequence

from grader.intake.definitions import Definition, definitions_in
from grader.intake.file_names import files_named_in, imported_by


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


def hidden_by_stub(code: str, stub: str) -> Iterator[str]:
    """Work that was pasted in above the stub, which then replaces it."""
    first: dict[str, Definition] = {}
    last: dict[str, Definition] = {}
    given = {*definitions_in(stub)}
    for one in definitions_in(code):
        first.setdefault(one.name, one)
        last[one.name] = one
    for name, one in last.items():
        if one in given and first[name] != one:
            yield f"{name} is written, but its stub further down replaces it. Remove the stub."
