"""The message of a failed `np.testing` comparison, which can fill a screen, as a sentence or two."""

import re

_COMPARISON = re.compile(
    r"\s*(?:Not equal to tolerance|Arrays are not (?:almost )?equal)[^\n]*\n(?P<remark>.*?)\s*"
    r"(?:Mismatched elements: (?P<wrong>\d+) / (?P<size>\d+)"
    r"|\(shapes (?P<shape>\([\d, ]*\)), (?P<other_shape>\([\d, ]*\)) mismatch\)"
    r"|(?:x and y )?(?P<special>nan|[+-]?inf) location mismatch)",
    re.DOTALL,
)
_ENTRY = re.compile(r"^ (\[[\d, ]+\]): (.*) \(ACTUAL\), (.*) \(DESIRED\)$", re.MULTILINE)  # from NumPy 2.4
_WHOLE = re.compile(r"^ (?:ACTUAL|x): (.{,80})\n (?:DESIRED|y): (.{,80})\Z", re.MULTILINE)
_LARGEST = re.compile(r"^Max absolute difference[a-z ]*: (\S+?)\.?$", re.MULTILINE)


def numpy_difference(message: str) -> str:
    """Empty for any other message. Authors pass the two values in either order, so neither is called the student's."""
    if not (found := _COMPARISON.match(message)):
        return ""
    if found["shape"]:
        said = f"The shapes {found['shape']} and {found['other_shape']} should be the same."
    elif found["special"]:
        said = f"Of two entries that should be equal, only one is {found['special']}."
    else:
        said = _wrong_entries(message, found["wrong"], found["size"])
    return f"{said}\n{found['remark'].strip()}".strip()


def _wrong_entries(message: str, wrong: str, size: str) -> str:
    by = f", by up to {largest[1]}" if (largest := _LARGEST.search(message)) else ""
    said = f"It is off in {wrong} of {size} {'entry' if size == '1' else 'entries'}{by}."
    if entry := _ENTRY.search(message):
        return f"{said} At {entry[1]}, {entry[2]} should equal {entry[3]}."
    if whole := _WHOLE.search(message):
        return f"{said} {whole[1]} should equal {whole[2]}."
    return said
