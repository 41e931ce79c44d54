"""A Jupyter notebook as a Python module."""

import re
from collections.abc import Iterator

import msgspec

from grader.intake.limits import UnreadableFileError

_PYTHON_CELL_MAGIC = re.compile(r"%%(?:time|timeit|capture|prun|python3?|(?:writefile|file)\b.*\.py)\b")
_TIMED = re.compile(r"(\s*)%time\s+(\S.*)")
_ASSIGNED_MAGIC = re.compile(r"(\s*[\w.]+\s*=\s*)[%!][^=].*")
_MAGIC = re.compile(r"(\s*)(?:[%!?].*|[\w.]+\?\??\s*|(?:pip3?|conda) install\b.*|get_ipython\(\)\..*\)\s*)")
_TOKEN = re.compile(r"\\.|\"\"\"|'''|[\"'#()\[\]{}]")


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def as_module(text: str) -> str:
    try:
        notebook = msgspec.json.decode(text, type=_Notebook)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise UnreadableFileError("is not a notebook that Jupyter 4 or later saved") from error
    sources = ("".join(cell.source) for cell in notebook.cells if cell.cell_type == "code")
    cells = ["\n".join(_python_lines(source)).strip("\n") for source in sources]
    module = "\n\n\n".join(cell for cell in cells if cell.strip()) + "\n"
    if re.search(r"(?<![\w.])display\(", module) and "__future__" not in module:
        return f"display = print\n{module}"  # a notebook has it without an import
    return module


def _python_lines(source: str) -> Iterator[str]:
    lines = re.split(r"\r\n?|\n", source.lstrip("\r\n"))
    if lines[0].startswith("%%") and not _PYTHON_CELL_MAGIC.match(lines[0]):
        return
    statement = _Statement()
    in_magic = False
    for line in lines:
        if in_magic:
            in_magic = line.endswith("\\")
            continue
        if statement.finished:
            if timed := _TIMED.fullmatch(line):
                line = timed[1] + timed[2]
            elif assigned := _ASSIGNED_MAGIC.fullmatch(line):
                in_magic, line = line.endswith("\\"), f"{assigned[1]}None"
            elif magic := _MAGIC.fullmatch(line):
                in_magic, line = line.endswith("\\"), f"{magic[1]}pass"
                if not magic[1]:
                    continue
        statement.feed(line)
        yield line


class _Statement:
    """Tracks brackets and strings, since a line within them may start with % or != and still be Python."""

    def __init__(self) -> None:
        self.depth, self.quote, self.finished = 0, "", True

    def feed(self, line: str) -> None:
        continued = line.endswith("\\")
        for token in _TOKEN.findall(line):
            if self.quote:
                if token.startswith(self.quote):
                    self.quote = ""
            elif token == "#":
                continued = False
                break
            elif token[0] in "\"'":
                self.quote = token
            elif token in "([{":
                self.depth += 1
            elif token in ")]}":
                self.depth = max(0, self.depth - 1)
        if len(self.quote) == 1 and not continued:
            self.quote = ""
        self.finished = not (self.depth or self.quote or continued)
