"""Python as statements, without names, comments or layout. It need not compile."""

import builtins
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

# The standard library's tokenizer is several times slower, and gives up on a file with one fault.
_TOKEN = re.compile(
    r"""[^\W\d]\w*\b(?!["'])|[rRbBfFuU]{0,2}(?:"""
    r'''"""(?:[^"\\]+|\\.|"(?!""))*(?:""")?|"(?:[^"\\\n]+|\\.)*"?|'''
    r"""'''(?:[^'\\]+|\\.|'(?!''))*(?:''')?|'(?:[^'\\\n]+|\\.)*'?)"""
    r"""|\w+(?:\.\d+)?|\n[ \t]*|\#[^\n]*|\\\n|(?:\*\*|//|<<|>>|[-+*/%@&|^<>=!:])=?|\S""",
    re.S,
)
_MOST_NAMES = 20  # followed from one statement to another, so that a huge one costs no more than its size
_MOST_REWRITTEN = 200  # tokens in a statement, for the same reason
_KEYWORDS = frozenset(keyword.kwlist)
_BUILTINS = frozenset(dir(builtins))
_BLOCKS = frozenset(("if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async"))
_SAY_NOTHING = frozenset(("import", "from", "pass", "S"))
_ONLY_START_A_STATEMENT = frozenset(("def", "class", "return", "while", "elif", "import"))
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_AROUND_AN_OPERAND = _KEYWORDS - {"True", "False", "None"} | {",", ":", "=", *_MIRRORED}
_AUGMENTED = frozenset(f"{sign}=" for sign in (*"+-*/%@&|^", "**", "//", "<<", ">>"))


class Statement(NamedTuple):
    shape: str  # its tokens, with each of the author's names as a number: 0 for the first in it, and so on
    names: tuple[str, ...]  # by that number
    assigned: int  # how many of those it gives a value, or may change
    depth: int  # of indentation
    first_line: int
    last_line: int


def statements_in(source: str) -> Iterator[Statement]:
    tokens: list[str] = []
    line = first = depth = brackets = 0
    for token in _TOKEN.findall(f"\n{source}\n"):
        start = token[0]
        if start == "#":
            continue
        if start == "\\":
            line += token[-1] == "\n"
            continue
        if token in _ONLY_START_A_STATEMENT:
            brackets = 0  # one that was left open
        is_header_end = token == ":" and not brackets and bool(tokens) and tokens[0] in _BLOCKS
        if (start in "\n;" and not brackets) or is_header_end:
            if tokens and (tokens[0] not in _SAY_NOTHING or (tokens[0] == "S" and len(tokens) > 1)):
                yield _statement(tokens, depth, first, line)
            tokens = []
            depth = len(token.expandtabs(4)) if start == "\n" else depth + is_header_end
        elif start != "\n":
            if not tokens:
                first = line
            if token[-1] in "\"'":
                line += token.count("\n")
                token = "S"
            brackets = max(0, brackets + (start in "([{") - (start in ")]}"))
            tokens.append(token)
        line += start == "\n"


def _statement(tokens: list[str], depth: int, first: int, last: int) -> Statement:
    if tokens[0] in ("def", "class"):  # its parameters are the stub's, and may have gained annotations
        return Statement(tokens[0], (), 0, depth, first, last)
    if len(tokens) <= _MOST_REWRITTEN:
        tokens = _comparisons_one_way(_plain_assignment(tokens))
    names: dict[str, str] = {}
    shape, assigned, before, brackets = [], None, "", 0
    for token, after in zip(tokens, [*tokens[1:], ""], strict=True):
        brackets += (token in "([{") - (token in ")]}")
        if _is_authors_name(before, token, after):
            shape.append(names.setdefault(token, f"${len(names)}"))
        elif token not in "(),":  # brackets and trailing commas are mostly layout
            shape.append(token)
            is_assignment = token[-1] == "=" and token not in _MIRRORED
            if assigned is None and not brackets and (is_assignment or (token == "in" and tokens[0] == "for")):
                assigned = len(names)
        before = token
    if assigned is None:
        assigned = int(tokens[1:2] == ["."] and bool(names))  # as in found.append(x)
    return Statement(" ".join(shape), (*names,)[:_MOST_NAMES], assigned, depth, first, last)


def _is_authors_name(before: str, token: str, after: str) -> bool:
    if not token.isidentifier() or token in _KEYWORDS or token == "S":
        return False
    return after != "(" or (before != "." and token not in _BUILTINS)


def _plain_assignment(tokens: list[str]) -> list[str]:
    """`x: int = 1` as `x = 1`, and `x += 1` as `x = x + 1`."""
    if tokens[1:2] == [":"] and "=" in tokens:
        return [tokens[0], *tokens[tokens.index("=") :]]
    if _AUGMENTED.isdisjoint(tokens):
        return tokens
    at = next(at for at, token in enumerate(tokens) if token in _AUGMENTED)
    return [*tokens[:at], "=", *tokens[:at], tokens[at][:-1], *tokens[at + 1 :]]


def _comparisons_one_way(tokens: list[str]) -> list[str]:
    """`a > b` as `b < a`. The sides of `==` and `!=` go in an order that owes nothing to names."""
    for at in [at for at, token in enumerate(tokens) if token in _MIRRORED]:
        if (sign := tokens[at]) not in _MIRRORED or sign[0] == "<":
            continue
        start = at - _operand_length(tokens[:at][::-1], ")]}", "([{")
        end = at + 1 + _operand_length(tokens[at + 1 :], "([{", ")]}")
        left, right = tokens[start:at], tokens[at + 1 : end]
        if sign[0] == ">" or _nameless(left) > _nameless(right):
            tokens = [*tokens[:start], *right, _MIRRORED[sign], *left, *tokens[end:]]
    return tokens


def _operand_length(tokens: list[str], opening: str, closing: str) -> int:
    depth = 0
    for count, token in enumerate(tokens):
        depth += (token in opening) - (token in closing)
        if depth < 0 or (not depth and token in _AROUND_AN_OPERAND):
            return count
    return len(tokens)


def _nameless(tokens: list[str]) -> list[str]:
    return ["$" if token.isidentifier() and token not in _KEYWORDS else token for token in tokens if token not in "()"]
