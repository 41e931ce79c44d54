"""Text that is safe and short enough to show."""

import re
from collections.abc import Sequence

# Control characters, the bidirectional overrides, lone surrogates, and the two code points that XML forbids.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spell out the characters that could steer a terminal or break a file. Tabs and new lines stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def listed(names: Sequence[str], limit: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 more"."""
    if len(names) > limit:
        names = [*names[: limit - 1], f"{len(names) - limit + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def folded(text: str) -> str:
    """A line, or a run of up to four, that comes again and again is shown once, with a count."""
    lines, kept, at = text.split("\n"), [], 0
    while at < len(lines):
        for width in range(1, 5):
            run, times = lines[at : at + width], 1
            while lines[at + times * width : at + (times + 1) * width] == run:
                times += 1
            if times > 3:
                kept += [*run, f"[{'that line' if width == 1 else f'those {width} lines'}, {times - 1:,} more times]"]
                at += times * width
                break
        else:
            kept.append(lines[at])
            at += 1
    return "\n".join(kept)
