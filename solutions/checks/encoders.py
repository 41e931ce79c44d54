"""Sound and broken encoders for is_offset_invariant. Each is called thousands of times, so each is kept quick."""

from functools import cache

import numpy as np
from common import ladder


def turning(angles):
    """Turn adjacent pairs by angles(pos)."""
    phases = cache(lambda pos: np.exp(1j * angles(pos)))
    return lambda vec, pos: (vec.view(complex) * phases(pos)).view(float)


def standard(d):
    freq = ladder(d)
    return turning(lambda pos: pos * freq)


def clockwise(d):
    freq = np.linspace(0.9, 0.2, d // 2)
    return turning(lambda pos: -pos * freq)


def by_halves(d):
    turn, order = standard(d), np.arange(d).reshape(2, -1).T.ravel()
    back = np.argsort(order)
    return lambda vec, pos: turn(vec[order], pos)[back]


def still(d):
    return lambda vec, pos: vec


def doubled(d):
    return lambda vec, pos: 2 * vec


def even_in_offset(d):
    turn, firsts = standard(d), np.tile([1.0, 0.0], d // 2)
    return lambda vec, pos: turn(vec * firsts, pos)


def rough(d):
    """Scores at one offset differ by 4e-10, whatever q and k are."""
    return _with_error(d, 4e-10)


def added(d):
    turn, unit = standard(d), np.tile([0.0, 1.0], d // 2)
    return lambda vec, pos: vec + turn(unit, pos)


def growing(d):
    turn = standard(d)
    return lambda vec, pos: turn(vec, pos) * (1 + pos / 16)


def squared(d):
    freq = np.linspace(0.37, 0.11, d // 2)
    return turning(lambda pos: pos * pos * freq)


def clamped(d):
    freq = np.linspace(1.0, 0.3, d // 2)
    return turning(lambda pos: min(pos, 20) * freq)


def slight(d):
    """The error is 0.0019, whatever q and k are."""
    return _with_error(d, 1.9e-3)


def both_late(d):
    """Right wherever the query or the key is at one of the first five positions."""
    return _with_error(d, 1.0, first=5)


def alternating(d):
    """At an odd offset, the two factors cancel."""
    turn = standard(d)
    return lambda vec, pos: turn(vec, pos) * (2 if pos % 2 else 0.5)


def odd_ahead(d):
    """At an even offset, the query and key are equally far ahead."""
    freq = ladder(d)
    return turning(lambda pos: pos * freq + pos % 2)


def short_range(d):
    """Each position has a direction at right angles to those of the three before it, and otherwise arbitrary."""
    directions = _directions()
    return lambda vec, pos: np.outer(directions[int(pos) % len(directions)], vec[: d // 8]).ravel()


@cache
def _directions():
    directions = np.random.default_rng(0).normal(size=(128, 8))
    for pos, direction in enumerate(directions):
        earlier = directions[max(0, pos - 3) : pos]
        direction -= earlier.T @ (earlier @ direction)
        direction /= np.linalg.norm(direction)
    return directions


def shuffling(d):
    """A vector of equal entries, or one that lies in the first pair, shows nothing."""
    turn, order = standard(d), np.r_[0, 1, d - 1 : 1 : -1]
    return lambda vec, pos: turn(vec[order] if _scatter(pos) > 0.5 else vec, pos)


def _scatter(pos):
    """From 0 to 1, in no pattern that a choice of positions could fall in with."""
    return pos * pos * 0.6180339887 % 1


def _with_error(d, error, first=-np.inf):
    """The last pair's whole share is `error` at some pairs of positions, and 0 at the others."""
    turn = standard(d)

    def encode(vec, pos):
        out = turn(vec, pos)
        out[-2], out[-1] = error**0.5 * (pos >= first and _scatter(pos) < 0.5), 0.0
        return out

    return encode


SOUND = {
    standard: "is this course's RoPE",
    clockwise: "turns clockwise, at other frequencies",
    by_halves: "pairs by halves",
    still: "does not turn at all",
    doubled: "only doubles the vector",
    even_in_offset: "drops half of the entries and turns the rest",
    rough: "has rounding errors of less than 1e-9",
}
BROKEN = {
    added: "adds a vector for each position",
    growing: "stretches vectors more at later positions",
    squared: "is right at offset 0 only",
    clamped: "is right up to position 20 only",
    slight: "errs by less than 0.002",
    both_late: "is wrong only where both positions are past 4",
    alternating: "is right at odd offsets only",
    odd_ahead: "is right at even offsets only",
    short_range: "is right at offsets from -3 to 3 only",
    shuffling: "reorders the later entries at some positions",
}


def encoder(kind, d):
    inner = kind(d)

    def encode(vec, pos):
        vec = np.array(vec, dtype=float)
        if vec.shape != (d,):
            raise ValueError(f"encode takes one vector of shape ({d},), and was given shape {vec.shape}")
        encode.calls += 1
        return inner(vec, float(pos))

    encode.calls = 0
    return encode
