"""Why a file that fails here may have run as the student ran it: in their own folders, or in a notebook or a shell."""

import re
import sys
from collections.abc import Iterator

from grader.files.syntax import parsed
from grader.intake.definitions import without_remarks
from grader.intake.file_names import Catalogue, files_named_in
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
    r"|no (display) name|unsupported (locale) setting|name '(runfile)' is not defined"
)
_CALLED = {"": "a GPU", "google": "Colab", "display": "a screen", "locale": "a locale", "runfile": "Spyder"}
# The last prompt of a script that ran out of input.
_UNANSWERED = re.compile(r"^(\S.{0,200}?)Traceback \(most recent call last\):\n(?: .*\n)*EOFError", re.M)
_UNDEFINED_ON_LOADING = re.compile(r"skipped: it raised NameError: name '(\w+)' is not defined\.$", re.M)
_FROM_IMPORT = re.compile(r"^[ \t]*from (\w+) import (.*)", re.M)
_UNDEFINED = re.compile(r"NameError.*name '(\w+)' is not defined")


def machine_doubts(file: str, code: str, failures: str, catalogue: Catalogue) -> Iterator[str]:
    """`failures` has what the failed checks say, and what was printed in them."""
    yield from _absent_files(file, code, failures, catalogue)
    for prompt in _UNANSWERED.findall(failures):
        if failures.count(prompt + "Traceback") == len(re.findall(f"(?m)^{re.escape(prompt)}", failures)):
            yield f"{file} ends with a question that the checks do not answer. Take that out, or mark it by hand."
    for module in sorted(sys.stdlib_module_names.intersection(re.findall(r"No module named '(\w+)", failures))):
        yield f"This needs {module}, a part of Python that this machine lacks. Mark it by hand."
    for module, names in _FROM_IMPORT.findall(code) if "No module named" in failures else ():
        if f"No module named '{module}'" in failures and catalogue.function_names & {*re.findall(r"\w+", names)}:
            yield f"{file} imports part of this work from {module}, which may be its old name. Use the new one."
    if _PLAIN_EXIT.search(failures):  # a check that runs a program as a function takes that for an error
        yield f"{file} ends with exit(), which the checks do not expect. Take that out, or mark it by hand."
    if lacking := _LACKING.search(failures):
        needed = _CALLED.get(name := lacking[lacking.lastindex] if lacking.lastindex else "", name)
        yield f"This needs {needed}, which is not here. Mark it by hand."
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


def _absent_files(file: str, code: str, failures: str, catalogue: Catalogue) -> Iterator[str]:
    """A file that a check or a reference names may be absent on purpose."""
    if not (absent := "\n".join(re.findall(r"FileNotFoundError.*", failures))):
        return
    if _OWN_FOLDER.search(code) and _OWN_FOLDER.search(absent):
        yield f"{file} uses a folder of the student's own machine. Take out that path, or mark it by hand."
    for path in (path for path in catalogue.course.settings.data if path.rpartition("/")[2] in absent):
        yield f"{file} looks for the course's data in another place than {path}. Use that, or mark it by hand."
    own = {*files_named_in(without_remarks(code))} - catalogue.files_named
    if "skipped: it raised FileNotFoundError" in failures or any(name in absent for name in own):
        yield f"{file} needs a file or folder that is not here. Do without that, or mark it by hand."
