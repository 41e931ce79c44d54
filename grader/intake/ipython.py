"""A notebook's code cells as the Python that IPython runs for them."""

import ast
import re
import warnings
from collections.abc import Iterator
from textwrap import dedent

import msgspec

from grader.files.syntax import parsed
from grader.intake.file_names import defined_in
from grader.intake.newer_syntax import NEWER_CELL, is_newer_syntax

_RUNS_ITS_BODY = re.compile(r"%%(?:time|capture|prun|debug|(?:writefile|file)\b(?!.*\btest_).*\.py)\b")
_NUMBERED_PROMPT = re.compile(r"^(?:In \[\d+\]: | *\.{3,}: ?)", re.M)
_CLASSIC_PROMPT = re.compile(r"^[ \t]*(?:>>>|\.\.\.)(?: |$)", re.M)
# A cell of one line may leave out the % of these.
_AUTOMAGIC = re.compile(
    r"(cat|cd|clear|conda|config|cp|dirs|env|hist|history|less|ll|load|load_ext|ls|lsmagic|mamba|man|matplotlib|mkdir"
    r"|more|mv|pdb|pinfo|pip|popd|precision|prun|pushd|pwd|pycat|pylab|reload_ext|reset|rm|rmdir|run|set_env|time"
    r"|timeit|uv|who|whos|xmode)(?: +[^ =,].*)? *"
)
_ESCAPED = re.compile(r"[%!?,;/]|(?:pip3?|conda) install\b|get_ipython\(\)\..*\)\s*$")
_ASSIGNED = re.compile(r"""((?:[^=#'"]|'[^']*'|"[^"]*")+= *)(%[A-Za-z].*|!.*)""")
_RUNS_ITS_LINE = re.compile(r"%(?:time|prun)(?: +--?[a-z-]+(?= ))* +(\S.*)")
_RUN = re.compile(r"""%run +(?:-[in] +)*(["']?)(?:[\w./ -]*/)?([^\W\d][\w -]*?)(?:\.py|\.ipynb)?\1 *(?:#.*)?""")
_BOILERPLATE = re.compile(
    r"import otter|grader = otter\.Notebook\([^()]*\)|grader\.(?:check|check_all|export|to_pdf)\([^()]*\)"
    r"|from google\.colab import drive|drive\.mount\([^()]*\)"
)
_CALLED_MAGIC = re.compile(
    r"^(?P<margin> *)(?P<target>(?:\w[\w, ]*= )?)get_ipython\(\)\.run_line_magic"
    r"""\('(?P<name>\w+)', (?P<rest>['"].*['"])\)$""",
    re.M,
)
_COMMENTED_MAGICS = re.compile(r"^# Commented out IPython magic.*(?:\n.+)+", re.M)
_BUILT_IN = {"display": "display = lambda *shown, **how: print(*shown)", "get_ipython": "get_ipython = lambda: None"}
_TOKEN = re.compile(r"\\.|\"\"\"|'''|[\"'#()\[\]{}]")


def as_python(cells: dict[int, str]) -> dict[int, str]:
    """By the cell's number. Each compiles."""
    python: dict[int, str] = {}
    apart: dict[int, str] = {}  # under a magic such as %%timeit or %%bash, which keeps no name that they define
    names: set[str] = set()
    for number, source in cells.items():
        body, is_run = _without_cell_magics(source)
        if not is_run:
            apart[number] = body
            continue
        if (automagic := _AUTOMAGIC.fullmatch(body.strip())) and automagic[1] not in names:
            body = f"%{automagic[0]}"
        code = _compiling(body)
        words = {*re.findall(r"(?<![\w.])\w+", code)}
        python[number] = "".join(f"{line}\n" for name, line in _BUILT_IN.items() if name in words - names) + code
        names |= words
    defined = defined_in("\n".join(python.values()))
    for number, body in apart.items():
        python[number] = _compiling(body) if defined_in(body) - defined else ""  # the only copy of some work
    return python


def without_magics(code: str) -> str:
    """For a Python file with a notebook's lines left in it. Every other line stays where it is."""
    return "\n".join(_python_lines(code))


def with_magics_restored(code: str) -> str:
    """Saving a notebook as .py turns a line such as `%run helper.py` into a call in Jupyter, or a comment in Colab."""

    def called(found: re.Match[str]) -> str:
        tree = parsed(found["rest"])  # a string, with its escapes
        rest = ast.get_docstring(tree, clean=False) if tree else None
        if rest is None or "\n" in rest:
            return found[0]
        return _as_python_or(found[0], found["margin"], f"{found['target']}%{found['name']} {rest}")

    def commented(cell: re.Match[str]) -> str:
        return re.sub(r"(?m)^# (%[a-z].*)", lambda found: _as_python_or(found[0], "", found[1]), cell[0])

    return _COMMENTED_MAGICS.sub(commented, _CALLED_MAGIC.sub(called, code))


def _as_python_or(line: str, margin: str, magic: str) -> str:
    python = _translated(magic, is_indented=bool(margin))
    return margin + python if python and parsed(python) else line


def _without_cell_magics(source: str) -> tuple[str, bool]:
    """The body, with its lines where they were, and whether IPython runs it as it would any other cell."""
    lines = source.split("\n")
    is_run = True
    for at, line in enumerate(map(str.strip, lines)):
        if line.startswith("%%") and not re.match(r"%%\w+\?", line):
            lines[at], is_run = "", is_run and bool(_RUNS_ITS_BODY.match(line))
        elif line:
            break
    return "\n".join(lines), is_run


def _compiling(cell: str) -> str:
    """What IPython runs for the cell, or a statement that raises its SyntaxError."""
    if _NUMBERED_PROMPT.match(cell.lstrip("\n")):
        cell = _NUMBERED_PROMPT.sub("", cell)
    faults = []
    for spelling in _spellings(cell):
        code = "\n".join(_python_lines(spelling)).rstrip()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return _until_misplaced(code)
        except SyntaxError as error:
            faults.append(NEWER_CELL if not parsed(code) and is_newer_syntax(code) else error.msg)
        except (ValueError, RecursionError, MemoryError) as error:
            faults.append(str(error) or "too deeply nested")
    return _raising(faults[0])


def _until_misplaced(code: str) -> str:
    """A cell runs as far as a statement that parses but does not compile, such as `return` outside a function."""
    for node in ast.parse(f"{code}\n").body:
        try:
            compile(ast.Module([node], []), "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        except SyntaxError as error:
            start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            code = "\n".join([*code.split("\n")[: start - 1], _raising(error.msg)])
            ast.parse(code)  # in case that statement shares its line with the one before
            break
    return code


def _raising(message: str) -> str:
    return f"raise SyntaxError({msgspec.json.encode(message).decode()})"


def _spellings(cell: str) -> Iterator[str]:
    """Without its margin as IPython 9 finds that, then as earlier ones do, and then without pasted prompts."""
    yield dedent(cell)
    first = next((line for line in cell.split("\n") if line.strip()), "")
    if margin := first[: len(first) - len(first.lstrip(" \t"))]:
        yield "\n".join(line.removeprefix(margin) for line in cell.split("\n"))
    if ">>>" in cell:
        yield dedent(_CLASSIC_PROMPT.sub("", cell))


def _python_lines(cell: str) -> Iterator[str]:
    statement = _Statement()
    in_magic = False
    for line in cell.split("\n"):
        if in_magic:
            in_magic = line.endswith("\\")
            yield ""
            continue
        if statement.finished:
            text = line.lstrip(" \t")
            margin = line[: len(line) - len(text)]
            if (python := _translated(text, is_indented=bool(margin))) is not None:
                in_magic = text.endswith("\\") and not python.endswith("\\")
                line = margin + (python or "pass" * bool(margin))
        statement.feed(line)
        yield line


def _translated(text: str, is_indented: bool) -> str | None:
    """The Python for the first line of a statement, or None if it is Python already."""
    if text.startswith("# %% [cell"):
        return "#"
    if found := _RUNS_ITS_LINE.fullmatch(text):
        return "" if _ESCAPED.match(found[1]) else found[1]
    if not is_indented and (found := _RUN.fullmatch(text)):
        return f"from {re.sub('[ -]', '_', found[2])} import *"
    if not is_indented and text.startswith("%pylab"):
        return "import numpy, numpy as np; from numpy import *"
    if _ESCAPED.match(text) or _BOILERPLATE.fullmatch(text.rstrip()):
        return ""
    if ("%" in text or "!" in text) and (found := _ASSIGNED.fullmatch(text)):
        timed = _RUNS_ITS_LINE.fullmatch(found[2])
        return found[1] + (timed[1] if timed else "[]" if found[2][0] == "!" else "None")
    if text.rstrip().endswith("?"):  # a call for help, unless it ends a comment or lies in a string
        statement = _Statement()
        if not statement.feed(text) and statement.finished:
            return ""
    return None


class _Statement:
    """Tracks brackets and strings, since a line within them may start with % or != and still be Python."""

    def __init__(self) -> None:
        self.depth, self.quote, self.finished = 0, "", True

    def feed(self, line: str) -> bool:
        """Whether the line ends in a comment."""
        has_comment = False
        for token in _TOKEN.findall(line):
            if self.quote:
                if token.startswith(self.quote):
                    self.quote = ""
            elif token == "#":
                has_comment = True
                break
            elif token[0] in "\"'":
                self.quote = token
            elif token in "([{":
                self.depth += 1
            elif token in ")]}":
                self.depth = max(0, self.depth - 1)
        continued = line.endswith("\\") and not has_comment
        if len(self.quote) == 1 and not continued:
            self.quote = ""
        self.finished = not (self.depth or self.quote or continued)
        return has_comment
