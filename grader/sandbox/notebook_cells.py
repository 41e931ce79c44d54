"""Intake turns a notebook into a module with a comment before each cell. This reads those comments."""

import re

_MARKER = re.compile(r"# %% \[cell (\d{1,6})\]")


def is_notebook(source: str) -> bool:
    return bool(_MARKER.match(source))


def cell_started_by(line: str) -> str | None:
    return found[1] if (found := _MARKER.fullmatch(line)) else None


def place_in(source: str, file: str, line: int) -> str:
    """Such as "line 7 of work.py", or "line 2 of cell 5"."""
    number, cell = line_in_cell(source, line)
    return f"line {number} of {f'cell {cell}' if cell else file}"


def line_in_cell(source: str, line: int) -> tuple[int, str]:
    """Outside a notebook, the line as it is and no cell."""
    lines = source.split("\n")[:line] if is_notebook(source) else []
    for distance, text in enumerate(reversed(lines)):
        if cell := cell_started_by(text):
            return distance, cell
    return line, ""
