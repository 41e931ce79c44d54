"""Why a function that the student wrote may not be the one that the checks get."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise

from grader.intake.definitions import Definition, definitions_in
from grader.model.submission import Doubt
from grader.model.text import listed

_LEAST_LIKENESS = 0.75
_EXPORTED_CELL = re.compile(r"^# %%[a-z].*(?:\n#.*)+|^get_ipython\(\)\.run_cell_magic\(.*", re.M)


def hidden_by_stub(code: str, stub: str) -> Iterator[str]:
    """Work that was pasted in above the stub, which then replaces it."""
    given, own = definitions_in(stub), definitions_in(code)
    blank = {name for name, last in {one.name: one for one in own}.items() if last in given or not last.has_body}
    if hidden := [*dict.fromkeys(one.name for one in own if one.name in blank and one.has_body and one not in given)]:
        yield f"The work on {listed(hidden, 10)} is replaced by the stub further down. Remove the stub."


def replaced_further_down(code: str, names: Collection[str], modules: Mapping[str, str]) -> Iterator[str]:
    """As by `from numpy import trapezoid`, in a last cell that compares the two. `modules` are the student's."""
    for name in sorted(names):
        lacking = (module for module, text in modules.items() if not re.search(rf"{name}|import \*", text))
        *above, below = re.split(rf"(?m)^(?:def|class) +{name}\b", code)
        imported = rf"from (?!(?:{'|'.join(lacking)}) )[\w.]+ import (?: *\*|(?:[\w ]+,)* *{name} *(?:,|$))"
        if above and (line := re.search(rf"(?m)^(?:{imported}|{name} *= *[^\W\d]\w*\.[\w.]+ *$)", below)):
            yield f"{name} is written, but `{line[0].strip(' ,')}` further down may replace it. Take out that line."


def shared_by_name(code: str, asked_for: Collection[str]) -> Iterator[str]:
    """In one file for several exercises, each may have a helper of its own, of which only the last is left."""
    versions: dict[str, Definition] = {}
    for one in definitions_in(code):
        if versions.setdefault(one.name, one) != one and one.name not in asked_for:
            yield f"{one.name} is defined twice in one file for several exercises, so all get the second. Rename one."


def disabled_by_export(code: str, names: Collection[str]) -> Iterator[str]:
    """Saving a notebook as .py turns a cell under a magic into comments in Colab, or a string in Jupyter."""
    for cell in _EXPORTED_CELL.findall(code):
        for name in re.findall(r"(?:def|class) +(\w+)", cell):
            if name in names:
                yield f"{name} is in a cell that was turned off by saving it as .py. Hand in the notebook."


def renamed(code: str, stub: str, reference: str, others: Collection[str]) -> Iterator[Doubt]:
    """A function, class or method that is not written, beside one that may be it. `others` are the course's names."""
    given, own = definitions_in(stub, nested=True), definitions_in(code, nested=True)
    known = {*others, *(one.name for one in given)}
    spare = [one for one in own if one.name not in known and one.has_body]
    if not spare:
        return
    helpers = {word for one in own for word in {*re.findall(r"\w+", " ".join(one.lines))} - {one.name}}
    for wanted in given:
        written = [one for one in own if one.name == wanted.name]
        is_finished_by_course = bool(written) and wanted in definitions_in(reference, nested=True)
        if is_finished_by_course or any(one != wanted for one in written):
            continue
        for one in sorted(spare, key=lambda one: -_likeness(wanted.name, one.name)):
            may_be_it = not written or not (one.is_method or one.name in helpers)
            has_its_parameters = may_be_it and _parameters(one) == _parameters(wanted) != ""
            if has_its_parameters or _likeness(wanted.name, one.name) >= _LEAST_LIKENESS:
                reason = f"{wanted.name} is not written, but {one.name} is. If that is it, give it that name."
                yield Doubt(reason, is_rival=one.is_method)  # a missing method fails, and is no blank
                break


def below_the_raise(code: str, stub: str) -> Iterator[Doubt]:
    """Work that the stub's own line keeps from running."""
    for one in definitions_in(code, nested=True) if "NotImplementedError" in code else ():
        for line, following in pairwise(one.lines):
            margin, is_raise, _ = line.partition("raise NotImplementedError")
            is_below = is_raise and not margin.strip() and re.match(rf"{margin}\S", following)
            if is_below and following.strip() not in stub and one.lines[0].startswith(("def", "async")):
                yield Doubt(f"{one.name} has code below `raise NotImplementedError`. Take out that line.", False)


def nested_too_deep(code: str, stub: str) -> Iterator[Doubt]:
    """What the stub has at the margin, written inside a class or another function."""
    outer, given = {*definitions_in(code)}, definitions_in(stub)
    unwritten = {one.name for one in given} - {one.name for one in outer if one not in given}
    inner = definitions_in(stub, nested=True)
    methods = {one.name for one in inner if one.is_method}
    for one in definitions_in(code, nested=True) if unwritten else ():
        is_in_place = one in outer or one in inner or (one.is_method and one.name in methods)
        if one.name in unwritten and one.has_body and not is_in_place:
            yield Doubt(f"{one.name} is inside another block, where the checks cannot reach it. Move it out.", False)


def _likeness(one: str, other: str) -> float:
    matcher = SequenceMatcher(None, one.replace("_", "").lower(), other.replace("_", "").lower())
    return matcher.ratio() if matcher.real_quick_ratio() >= _LEAST_LIKENESS else 0.0


def _parameters(definition: Definition) -> str:
    """Without annotations. Empty for `self` alone, which says nothing."""
    listed = definition.lines[0].partition("(")[2].rpartition(")")[0]
    return ",".join(name for name in re.findall(r"(?:^|,) *(\w+)", listed) if name != "self")
