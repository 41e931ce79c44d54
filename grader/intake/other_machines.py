"""Why a file that fails here may have run as the student ran it: in their own folders, or in a notebook or a shell."""

import re
from collections.abc import Iterator, Sequence

from grader.files.syntax import parsed
from grader.intake.definitions import without_remarks
from grader.intake.ipython import without_magics
from grader.intake.notebooks import has_cells

_SHELL_PROMPT = re.compile(r"^(?:>>>(?: |$)|=+ RESTART: )", re.M)
_NOTEBOOK_LINE = re.compile(r"^[ \t]*(?:[!%]+[A-Za-z]|(?:pip3?|conda) install)|= *%[a-z]", re.M)  # not `x = !y`
_OWN_FOLDER = re.compile(r"""['" ](?:[A-Za-z]:[/\\]|/(?:Users|home|content|Volumes|mnt)/|~/)""")
_PLAIN_EXIT = re.compile(r"(?:\.py|\bmain) raised SystemExit(?: at line \d+ of [^:\n]+?)?(?:: 0|: None)?\. Remove")
_TYPOGRAPHY = str.maketrans("\xa0\u2003\u3000“”‘’–−", "   \"\"''--", "\u200b\ufeff")
# These only fetch data, show a result, or reach it sooner.
_LACKING = re.compile(
    r"No module named '(tqdm|matplotlib|pylab|seaborn|numba|google)\b"
    r"|not compiled with CUDA|no NVIDIA driver|No CUDA GPUs|support for mps"
)
_UNDEFINED_ON_LOADING = re.compile(r"skipped: it raised NameError: name '(\w+)' is not defined\.$", re.M)
_UNDEFINED = re.compile(r"NameError.*name '(\w+)' is not defined")


def machine_doubts(file: str, code: str, failures: str, data: Sequence[str] = ()) -> Iterator[str]:
    """`failures` has what the failed checks say, and what was printed in them. `data` are the course's files."""
    if absent := "\n".join(re.findall(r"FileNotFoundError.*", failures)):
        if _OWN_FOLDER.search(code) and _OWN_FOLDER.search(absent):
            yield f"{file} uses a folder of the student's own machine. Take out that path, or mark it by hand."
        for name in (name for name in data if name.rpartition("/")[2] in absent):
            yield f"{file} looks for the course's data in another place than {name}. Use that, or mark it by hand."
        if "skipped: it raised FileNotFoundError" in failures:
            yield f"{file} opens a file that is not here as it loads. Do without that, or mark it by hand."
    if _PLAIN_EXIT.search(failures):  # a check that runs a program as a function takes that for an error
        yield f"{file} ends with exit(), which the checks do not expect. Take that out, or mark it by hand."
    if lacking := _LACKING.search(failures):
        yield f"This needs {lacking[1] or 'a GPU'}, which is not here. Mark it by hand."
    guarded = "\n".join(re.findall(r"(?m)^[ \t]+(?:from \S+ )?import .*", code.partition("\nif __name__")[2]))
    for name in sorted({*_UNDEFINED.findall(failures)}.intersection(re.findall(r"\w+", guarded))):
        yield f"{file} imports {name} only when it is run as a script. Move that to the top, or mark it by hand."
    for name in _UNDEFINED_ON_LOADING.findall(failures) if has_cells(code) else ():
        if re.search(rf"(?m)^(?:(?:def|class|(?:from \S+ )?import(?: .*)?) {name}\b|{name} *=)", code):
            yield f"{file} uses {name} above the cell that makes it. Put the cells in order, or mark it by hand."
    if re.search("[!%]|>>>|RESTART|```|[^\0-\x7f]", code) and not parsed(code):
        if _SHELL_PROMPT.search(without_remarks(code)):
            yield f"{file} has lines from Python's shell, such as >>>. Take those out, or mark it by hand."
        elif parsed(python := without_magics(code) if _NOTEBOOK_LINE.search(code) else code):
            yield f"{file} has a line that runs only in a notebook. Take that out, or mark it by hand."
        elif parsed(re.sub(r"(?m)^```.*", "", python.translate(_TYPOGRAPHY))):
            yield f"{file} has curly quotes, odd spaces or ``` from being pasted. Retype those, or mark it by hand."
