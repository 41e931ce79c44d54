"""What a result keeps of the work itself: enough to show the code, and to grade an earlier attempt again."""

import re
from collections.abc import Collection, Mapping
from hashlib import sha256

from msgspec import Struct

from grader.model.submission import Doubt

_WORD = re.compile(r"\w+")


class HandIn(Struct, frozen=True, kw_only=True):
    """The fields are as in `Submission`."""

    code: dict[str, str] = {}
    answers: dict[str, str] = {}
    held: dict[str, str] = {}
    doubts: dict[str, Doubt] = {}
    upload: str = ""  # what the LMS calls this attempt, if it says


def files_behind(exercise: str, code: Mapping[str, str], exercises: Collection[str]) -> dict[str, str]:
    """Source by file name: the exercise's, then the student's own modules that it names, at any remove."""
    found = [exercise] if exercise in code else []
    own = [module for module in code if module not in exercises and code[module].strip()]
    for module in found:
        words = {*_WORD.findall(code[module]), *module.split(".")[:-1]} if own else ()
        named = [other for other in own if other.removesuffix(".__init__").rpartition(".")[2] in words]
        found += named
        own = [other for other in own if other not in named]
    return {f"{module.replace('.', '/')}.py": code[module] for module in found}


def version_of(files: Mapping[str, str]) -> str:
    """Equal for the same lines, so that a comment on one of them still points at it."""
    lines = [line.rstrip() for name, source in files.items() for line in (name, *source.rstrip().split("\n"))]
    return sha256("\n".join(lines).encode(errors="surrogatepass")).hexdigest()[:12]
