"""Whether a short answer that is not accepted needs a person to look at it."""

import re
import unicodedata
from difflib import SequenceMatcher

_SHORTEST_WORD = 3  # letters; anything shorter is a name or a symbol
_LEAST_LIKENESS = 0.75  # one wrong letter in four


def resembles(key: str, typed: str) -> bool:
    """It has one of the key's words, or all of its letters, however spelt. Or it has the whole key among words."""
    wanted, given = _words(key), _words(typed)
    pairs = [("".join(wanted), "".join(given)), *((one, other) for one in wanted for other in given)]
    rest, found = re.subn(rf"(?<![\w-]){re.escape(key)}(?![\w-])", " ", typed, count=1)
    if not any(map(str.isalnum, key)):  # such as //
        return key in typed
    return any(_is_close(*pair) for pair in pairs) or bool(found and re.search(r"[^\W\d]{2}", rest))


def is_phrase(typed: str) -> bool:
    """One term can be looked up among the author's. Several words may describe the key without using it."""
    return sum(any(len(word) >= _SHORTEST_WORD for word in _words(part)) for part in typed.split()) > 1


def _words(text: str) -> list[str]:
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+", bare)


def _is_close(wanted: str, given: str) -> bool:
    if len(wanted) < _SHORTEST_WORD or len(given) > 2 * len(wanted):
        return False
    return sorted(wanted) == sorted(given) or SequenceMatcher(None, wanted, given).ratio() >= _LEAST_LIKENESS
