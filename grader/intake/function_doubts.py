"""Why a function that the student wrote may not be the one that the checks get."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from grader.intake.definitions import Definition, definitions_in
from grader.model.submission import Doubt

_LEAST_LIKENESS = 0.75
_EXPORTED_CELL = re.compile(r"^# %%[a-z].*(?:\n#.*)+|^get_ipython\(\)\.run_cell_magic\(.*", re.M)


def hidden_by_stub(code: str, stub: str) -> Iterator[str]:
    """Work that was pasted in above the stub, which then replaces it."""
    given = {one.name: one for one in definitions_in(stub)}
    for name, untouched in given.items():
        versions = [one for one in definitions_in(code) if one.name == name]
        if versions and versions[0] != versions[-1] == untouched:
            yield f"{name} is written, but its stub further down replaces it. Remove the stub."


def replaced_further_down(code: str, names: Collection[str]) -> Iterator[str]:
    """As by `from numpy import trapezoid`, in a last cell that compares the two, or by a demo's `random = 4`."""
    for name in sorted(names):
        *above, below = re.split(rf"(?m)^(?:def|class) +{name}\b", code)
        imported = rf"from [\w.]+ import +(?:\*|(?:[\w ]+, *)*{name} *(?:[,#]|$))"
        if above and (line := re.search(rf"(?m)^(?:{imported}|{name} *= *[^\W\d]\w*\.[\w.]+ *(?:#|$))", below)):
            yield f"{name} is written, but `{line[0].strip(' ,#')}` further down may replace it. Take out that line."
    for module in sorted(
        {*re.findall(r"(?m)^import +(?:[\w.]+ +as +)?(\w+) *(?:#.*)?$", code)}.intersection(
            re.findall(r"(?m)^(\w+) *=[^=]", code)
        )
    ):
        yield f"The module {module} is replaced by a variable of that name. Rename the variable."


def disabled_by_export(code: str, names: Collection[str]) -> Iterator[str]:
    """Saving a notebook as .py turns a cell under a magic into comments in Colab, or a string in Jupyter."""
    for cell in _EXPORTED_CELL.findall(code):
        for name in re.findall(r"(?:def|class) +(\w+)", cell):
            if name in names:
                yield f"{name} is in a cell that was turned off by saving it as .py. Hand in the notebook."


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
