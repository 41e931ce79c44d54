"""Which pieces the open pages are on. It is kept in files, so that each marker may run a `review` of their own."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.files import atomic

SILENT_SECONDS = 90  # a browser lets a tab in the background ask once a minute


class Place(msgspec.Struct, frozen=True):
    """A page's claim on a piece. Of two, the lesser holds."""

    is_next: bool  # only set aside, so that moving on needs no answer from the server
    since: float
    marker: str


class Whereabouts(msgspec.Struct, frozen=True):
    """What a page last said. One that has closed is on nothing."""

    turn: int = 0  # the page numbers its requests, since they may arrive out of order
    places: dict[str, Place] = {}


def own_folder(out: Path) -> Path:
    folder = out / ".review"
    if not (ignore := folder / ".gitignore").exists():
        atomic.write(ignore, "*\n")
    return folder


def claim(out: Path, tab: str, turn: int, marker: str, at: str, following: str) -> dict[str, Place]:
    """Record where one page is. Returns, by piece, the claims of other pages that hold."""
    own = own_folder(out) / f"{tab}.tab"
    earlier, now = _read(own), time.time()
    places = {}
    for piece, is_next in ((following, True), (at, False)):
        kept = earlier.places.get(piece)
        places[piece] = Place(is_next, kept.since if kept else now, marker)
    places.pop("", None)
    if turn >= earlier.turn:
        atomic.write(own, msgspec.json.encode(Whereabouts(turn, places)))
    others: dict[str, Place] = {}
    for path in own.parent.glob("*.tab"):
        for piece, place in _read(path).places.items() if path != own else ():
            if all(_rank(place) < _rank(rivals[piece]) for rivals in (places, others) if piece in rivals):
                others[piece] = place
    return others


def _rank(place: Place) -> tuple[bool, float]:
    return place.is_next, place.since


def _read(path: Path) -> Whereabouts:
    with suppress(OSError, msgspec.DecodeError):
        if time.time() - path.stat().st_mtime < SILENT_SECONDS:
            return msgspec.json.decode(path.read_bytes(), type=Whereabouts)
        path.unlink()
    return Whereabouts()
