"""Whether a short answer may be its key, misspelt. Only a person can tell a slip from another word."""

import re
import unicodedata
from difflib import SequenceMatcher

_SHORTEST_WORD = 3  # letters; anything shorter is a name or a symbol, which must be exact
_LEAST_LIKENESS = 0.75  # one wrong letter in four


def has_misspelling_of(key: str, typed: str) -> bool:
    """Alone, or among other words. Numbers and symbols must be as in the key."""
    wanted, given = _pieces(key), _pieces(typed)
    if not any(map(_is_word, wanted)):
        return False
    if _is_word(joined := "".join(wanted)) and len(wanted) != len(given) and all(map(_is_word, wanted)):
        other = "".join(given)  # a space too many, or too few
        if abs(len(other) - len(joined)) <= 1 and _is_close(joined, other):
            return True
    runs = (given[start : start + len(wanted)] for start in range(len(given) - len(wanted) + 1))
    return any((run != wanted or given == wanted) and all(map(_is_close, wanted, run)) for run in runs)


def _pieces(text: str) -> list[str]:
    """Words without their accents, numbers and symbols."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+|\S", re.sub(r"(?<=[^\W\d]{2})[-_'](?=[^\W\d]{2})", " ", bare))


def _is_word(piece: str) -> bool:
    return piece.isalpha() and len(piece) >= _SHORTEST_WORD


def _is_close(wanted: str, given: str) -> bool:
    if not (_is_word(wanted) and given.isalpha()):
        return wanted == given
    return sorted(wanted) == sorted(given) or SequenceMatcher(None, wanted, given).ratio() >= _LEAST_LIKENESS
