"""Whether code that does not parse here is written in the syntax of a newer Python.

That syntax is rewritten in an older form. If the result parses, nothing else was wrong. No library is used: parso
lacks the f-strings of 3.12, and libcst can crash the process on a long expression.
"""

import re

from grader.files.syntax import parsed

NEWER_CELL = "this is written for a newer Python"  # what a notebook's cell raises in place of its own SyntaxError

_TOKEN = re.compile(r"""#.*|(?:(?<!\w)([A-Za-z]{1,2}))?(\"\"\"|'''|["'])|!=|[][(){}:!]""")
_GENERIC = re.compile(r"\b((?:def|class|type) +\w+) *\[((?:[^][]|\[(?:[^][]|\[[^][]*\])*\])+)\]")  # 3.12
_OLDER_FORMS = (
    (r"\bexcept *\*", "except "),  # 3.11
    (r"(\*\w+ *: *)\*", r"\1"),  # 3.11: *args: *Ts
    (r"(?<=[\w\]]\[)\*(?=\w)", ""),  # 3.11: grid[*place]
    (r"^([ \t]*)type +(?=\w+ *=)", r"\1"),  # 3.12
    (r"\bexcept +((?:[\w.]+ *, *)+(?:[A-Z]|\w+\.)[\w.]*) *:", r"except (\1):"),  # 3.14, and not Python 2's `, e`
    (r"^lazy +(?=import |from )", ""),  # 3.15
    (r"(?<=[\[({])\*(?=[\w.]+ for )", ""),  # 3.15: [*row for row in rows]
)


def is_newer_syntax(code: str) -> bool:
    """For code that does not parse."""
    try:
        older = _without_strings(code, 0, is_field=False)[0]
    except (SyntaxError, RecursionError):
        return False
    older = _GENERIC.sub(lambda found: found[1 if parsed(f"def f({found[2]}): ...") else 0], older)
    for pattern, form in _OLDER_FORMS:
        older = re.sub(pattern, form, older, flags=re.M)
    return parsed(older) is not None


def _without_strings(code: str, at: int, is_field: bool) -> tuple[str, int]:
    """With each f-string and t-string emptied, and where it ends: a field's expression stops at its own ! : or }."""
    parts, depth = [], 0
    while token := _TOKEN.search(code, at):
        parts.append(code[at : token.start()])
        at = token.end()
        if token[2]:
            prefix = (token[1] or "").lower()
            has_fields = prefix.replace("r", "", 1) in ("f", "t")
            at = _text_end(code, at, token[2], has_fields, is_raw="r" in prefix)
            parts.append('""' if has_fields else code[token.start() : at])
        elif is_field and not depth and token[0] in ("!", ":", "}"):
            return "".join(parts), token.start()
        elif token[0][0] != "#":
            depth += (token[0] in "([{") - (token[0] in ")]}")
            parts.append(token[0])
    if is_field:
        raise SyntaxError
    return "".join(parts) + code[at:], len(code)


def _text_end(code: str, at: int, closer: str, has_fields: bool, is_raw: bool) -> int:
    """Just past the end of a string, or of a field's format if `closer` is }."""
    while not code.startswith(closer, at):
        pair = code[at : at + 2]
        if not pair or (pair[0] == "\n" and len(closer) == 1):
            raise SyntaxError
        if pair == "\\N" and has_fields and not is_raw:
            at = max(at, code.find("}", at, at + 100)) + 1
        elif pair[0] == "\\":
            at += 1 if pair in ("\\{", "\\}") else 2
        elif not has_fields or pair[0] not in "{}":
            at += 1
        elif pair in ("{{", "}}"):
            at += 2
        elif pair[0] == "{":
            at = _field_end(code, at + 1)
        else:
            raise SyntaxError
    return at + len(closer)


def _field_end(code: str, at: int) -> int:
    expression, at = _without_strings(code, at, is_field=True)
    expression = expression.strip().removesuffix("=")
    at += 2 * code.startswith(("!r", "!s", "!a"), at)
    if not (expression and parsed(f"({expression})") and code.startswith((":", "}"), at)):
        raise SyntaxError
    return _text_end(code, at + (code[at] == ":"), "}", has_fields=True, is_raw=False)
