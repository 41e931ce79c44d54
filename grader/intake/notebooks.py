"""A Jupyter notebook as a Python module that compiles, and what else its cells hold."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from grader.intake import limits
from grader.intake.definitions import Definition, definitions_in
from grader.intake.ipython import as_python
from grader.intake.limits import UnreadableFileError

_WRITES = re.compile(r"""\s*%%(?:writefile|file) +(-a +|--append +)?["']?(?:\S*/)?([^\s"']+)["']? *\n""")
_METHOD = re.compile(r"(?:async +)?def \w+ *\( *(?:self|cls)\b")


class Notebook(NamedTuple):
    module: str  # with `# %% [cell N]` before each code cell
    source: str  # the start of all cells, as they were typed
    prose: str  # the start of the cells that are not code, or have only words
    written: dict[str, str]  # the files that %%writefile makes, by name
    misplaced: list[tuple[str, str]]  # functions and classes that may not end up as the student meant, each with why


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""
    execution_count: object = None


class _NotebookFile(msgspec.Struct):
    cells: list[_Cell]


def read_notebook(text: str) -> Notebook:
    try:
        cells = dict(enumerate(msgspec.json.decode(text, type=_NotebookFile).cells, 1))
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise UnreadableFileError("is not a notebook that Jupyter 4 or later saved") from error
    sources = {number: re.sub(r"\r\n?", "\n", "".join(cell.source)) for number, cell in cells.items()}
    code = {number: source for number, source in sources.items() if cells[number].cell_type == "code"}
    if sum(map(len, code.values())) > limits.FILE_BYTES:
        raise UnreadableFileError(f"has more than {limits.megabytes(limits.FILE_BYTES)} of code")
    python = as_python(code)
    module = "".join(f"# %% [cell {number}]\n{python[number].rstrip()}\n" for number in code)
    defined = [(number, one) for number in code for one in definitions_in(python[number])]
    worded = {n for n in code if python[n].startswith("raise SyntaxError") and not re.search(r"\w\(|=|\bdef ", code[n])}
    prose = (source for number, source in sources.items() if number not in code or number in worded)
    runs = {number: cell.execution_count for number, cell in cells.items() if isinstance(cell.execution_count, int)}
    return Notebook(
        module=module,
        source="\n".join(sources.values())[: limits.FILE_BYTES],
        prose="\n".join(prose)[: limits.FILE_BYTES],
        written=_written(code),
        misplaced=[*_parted_from_their_class(defined, module), *_run_out_of_order(defined, runs)],
    )


def _written(code: dict[int, str]) -> dict[str, str]:
    written: dict[str, str] = {}
    for source in code.values():
        if found := _WRITES.match(source):
            before = written.get(found[2], "") if found[1] else ""
            written[found[2]] = f"{before}{source[found.end() :].rstrip()}\n"
    return written


def _parted_from_their_class(defined: list[tuple[int, Definition]], module: str) -> Iterator[tuple[str, str]]:
    """IPython takes away a cell's margin, so a method in a cell of its own is only a function."""
    attached = {*re.findall(r"\.(\w+) *=[^=]", module)}  # as in Cart.total = total
    owner = ""
    for number, one in defined:
        if one.lines[0].startswith("class"):
            owner = one.name
        elif owner and _METHOD.match(one.lines[0]) and one.name not in attached:
            yield owner, f"The method {one.name} in cell {number} is outside the class {owner}. Move it into the class."


def _run_out_of_order(defined: list[tuple[int, Definition]], runs: dict[int, int]) -> Iterator[tuple[str, str]]:
    """The lowest definition counts here, but the student saw the one that they ran last."""
    lowest = {one.name: (number, one) for number, one in defined}
    for number, one in defined:
        last, counted = lowest[one.name]
        if one != counted and runs.get(number, 0) > runs.get(last, 0):
            reason = f"{one.name} in cell {last} replaces the one in cell {number}, which was run more recently."
            yield one.name, f"{reason} Keep one of them."
