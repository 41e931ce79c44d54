"""Text that stays text in a terminal or a CI log."""

import re
import shutil
import sys
import textwrap

import click

from grader.model.text import visible

# GitHub obeys "::" after any indentation and "##[" anywhere; Azure and TeamCity put a word before the bracket.
# GitLab's commands need an escape character, which `visible` has spelled out already.
_COMMAND = re.compile(r"^[^\S\n]*(?=::)|##\w*(?=\[)", re.MULTILINE)
_CODE = re.compile("`[^`]{1,60}`")
_ASCII = str.maketrans({"✓": "+", "✗": "x", "◐": "~", "○": "o", "…": "...", "·": "-", "−": "-", "│": "|", "×": "x"})


def inert(text: str) -> str:
    """`text` without terminal escapes or workflow commands. Apply it last, to whole lines."""
    return _COMMAND.sub(r"\g<0>\\", visible(text))


def echo(text: str = "", colour: str | None = None, *, bold: bool = False, dim: bool = False) -> None:
    """Print whole lines safely, in characters that standard output can encode."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    text = visible(text)
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        text = text.translate(_ASCII).encode(encoding, "backslashreplace").decode(encoding)
    click.echo(click.style(inert(text), fg=colour, bold=bold or None, dim=dim or None))


def say(
    text: str, indent: int = 0, colour: str | None = None, *, hang: int = 0, bold: bool = False, dim: bool = False
) -> None:
    """Wrapped for a person at a terminal, and left whole for a log, where it may be searched."""
    width = min(max(shutil.get_terminal_size().columns, 40), 110) - 1 if sys.stdout.isatty() else sys.maxsize
    margin = " " * indent
    wrapper = textwrap.TextWrapper(width, margin, margin + " " * hang, break_long_words=False, break_on_hyphens=False)
    for line in visible(text).split("\n"):
        if line.strip():
            joined = _CODE.sub(lambda code: code[0].replace(" ", "\0"), line)  # a command stays on one line
            echo(wrapper.fill(joined).replace("\0", " "), colour, bold=bold, dim=dim)
