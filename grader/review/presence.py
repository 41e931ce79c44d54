"""Which pieces the open pages are on. It is kept in files, so that each marker may run a `review` of their own."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.files import atomic

SILENT_SECONDS = 90  # a browser lets a tab in the background ask once a minute
_OVERTAKEN_SECONDS = 5  # a closing page's last request may arrive after its goodbye

_left: dict[str, float] = {}  # by tab, when it said so


class Place(msgspec.Struct, frozen=True):
    """A page's claim on a piece. Of two, the lesser holds."""

    is_next: bool  # only set aside, so that moving on needs no answer from the server
    since: float
    marker: str


def own_folder(out: Path) -> Path:
    folder = out / ".review"
    if not (ignore := folder / ".gitignore").exists():
        atomic.write(ignore, "*\n")
    return folder


def claim(out: Path, tab: str, marker: str, at: str, following: str) -> dict[str, Place]:
    """Record where one page is. Returns, by piece, the claims of other pages that hold."""
    own = own_folder(out) / f"{tab}.tab"
    earlier, now = _read(own), time.time()
    places = {}
    for piece, is_next in ((following, True), (at, False)):
        kept = earlier.get(piece)
        places[piece] = Place(is_next, kept.since if kept else now, marker)
    places.pop("", None)
    atomic.write(own, msgspec.json.encode(places))
    others: dict[str, Place] = {}
    if time.monotonic() < _left.get(tab, -_OVERTAKEN_SECONDS) + _OVERTAKEN_SECONDS:
        own.unlink(missing_ok=True)
    for path in own.parent.glob("*.tab"):
        for piece, place in _read(path).items() if path != own else ():
            if all(_rank(place) < _rank(rivals[piece]) for rivals in (places, others) if piece in rivals):
                others[piece] = place
    return others


def leave(out: Path, tab: str) -> None:
    _left[tab] = time.monotonic()
    (out / ".review" / f"{tab}.tab").unlink(missing_ok=True)


def _rank(place: Place) -> tuple[bool, float]:
    return place.is_next, place.since


def _read(path: Path) -> dict[str, Place]:
    with suppress(OSError, msgspec.DecodeError):
        if time.time() - path.stat().st_mtime < SILENT_SECONDS:
            return msgspec.json.decode(path.read_bytes(), type=dict[str, Place])
        path.unlink()
    return {}
