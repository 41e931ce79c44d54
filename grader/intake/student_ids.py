"""Student ids that are safe as folder names on every system, and never collide."""

import re
import unicodedata
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from msgspec.structs import replace

from grader.intake.source import Source
from grader.model.text import listed

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[. ]|[. ]$')
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(?:\..*)?", re.I)
_MAX_BYTES = 120


class IdRequest(NamedTuple):
    source: Source
    origin: str  # where it was found, as "folder/name"
    named: bool = False  # its own path was given on the command line


def _tagged(name: str, origin: str) -> str:
    return f"{name}-{sha256(origin.encode(errors='backslashreplace')).hexdigest()[:6]}"


def safe_id(name: str) -> str:
    """The name itself where it can be. Otherwise it is made safe, with a tag that depends on that name alone."""
    name = unicodedata.normalize("NFC", name)
    safe = _UNSAFE.sub("_", "".join(char if char.isprintable() else "_" for char in name))
    safe = safe.encode()[:_MAX_BYTES].decode(errors="ignore")
    if _RESERVED.fullmatch(safe):
        safe = f"_{safe}"
    return name if name and safe == name else _tagged(safe or "_", name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).upper().casefold()


def _priority(request: IdRequest, earlier: Mapping[str, str]) -> tuple[bool, ...]:
    source = request.source
    had_it = earlier.get(safe_id(source.student)) == source.place
    return had_it, bool(source.lms), request.named, source.root.kind == "folder"


def assign_ids(requests: list[IdRequest], earlier: Mapping[str, str]) -> tuple[list[Source], list[str]]:
    """Of those who want one id, a clearly best request keeps it. The others are tagged by where they were found.

    `earlier` has the place of each id that was given before, so that nobody's id changes between runs.
    """
    by_id: dict[str, list[IdRequest]] = {}
    for request in requests:
        by_id.setdefault(_folded(safe_id(request.source.student)), []).append(request)
    taken = set(by_id)
    sources, notes = [], []
    for group in by_id.values():
        group.sort(key=lambda request: request.origin)
        priorities = [_priority(request, earlier) for request in group]
        best = max(priorities)
        first = group[priorities.index(best)] if priorities.count(best) == 1 else None
        given = []
        for request in group:
            student = wanted = safe_id(request.source.student)
            if request is not first or _tagged(wanted, request.origin) in earlier:
                student = _tagged(wanted, request.origin)
                while _folded(student) in taken:
                    student = _tagged(wanted, f"{student}{len(taken)}")
                taken.add(_folded(student))
            sources.append(replace(request.source, student=student))
            given.append(f"{request.origin} as {student}")
        if len(group) > 1:
            notes.append(f"{len(group)} submissions have one name, and were graded apart: {listed(given)}.")
    return sorted(sources, key=lambda source: source.student), notes
