"""Split an answer sheet into its entries, line by line, so that one broken line costs no other answer.

The sheet is YAML, but people type `q1:b`, tabs, and prose with ': ' in it. So a plain value is taken as it stands, and
the YAML parser sees only a value that uses its syntax.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.files import yaml_tree
from grader.files.yaml_tree import YamlNode
from grader.model.errors import FileError
from grader.model.quiz import Lettered, MatchQuestion, Question, ShortQuestion, WrittenQuestion
from grader.quiz.text import comparable, one_line, plain

MAX_SHEET = 2_000_000  # characters
MAX_LINES = 50_000
MAX_LIST = 5_000  # characters in a list or map, with its aliases expanded

_KEY = re.compile(r"""(?:[-*] +)?[*"'“‘]{0,2}(\w[\w.-]{0,200}(?: \d+)?)[*"'”’]{0,2}\s{0,80}[:：=](.*)""")
_KEY_IN_WORDS = re.compile(r"(?:\d+[.)] *)?(\w[\w -]{0,200}):(.*)")
_KEY_WITHOUT_COLON = re.compile(r"(\w[\w-]{0,200})(?:[.);]|\s+-(?=\s))?(\s.*|)")
NOT_AN_ENTRY = re.compile(r"(---|\.\.\.|```\w*|%YAML.*)(\s+#.*)?|answers:", re.IGNORECASE)
_BLOCK = re.compile(r"[|>][-+\d]{0,2}(\s+#.*)?")
_COMMENT = re.compile(r"(?:^|\s)#.*")


@dataclass
class SheetEntry:
    key: str
    question: Question | None  # None for an unknown id, and for a stray line, whose key is empty
    line: int  # counted from 1
    last_line: int = 0  # 0 where the entry has no lines of its own
    indent: int = 0
    parts: list[str] = field(default_factory=list)  # what follows the colon, then each further line
    opening: str = ""  # what follows the colon: "" for nothing, "|" for a block, the closer that it awaits, or "text"
    has_flush_lines: bool = False
    text: str = ""
    problem: str = ""  # why `text` cannot be trusted

    def extend(self, number: int, text: str) -> None:
        self.parts.append(text)
        self.last_line = number
        if self.opening not in ("", "|") and text.endswith(self.opening):
            self.opening = "text"


def require_small(text: str) -> None:
    if len(text) > MAX_SHEET or text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LINES:
        raise FileError("", None, f"is over the limit of {MAX_SHEET:,} characters or {MAX_LINES:,} lines.")


def lines_of(sheet: str) -> list[str]:
    return sheet.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def split_sheet(questions: Sequence[Question], sheet: str) -> tuple[list[SheetEntry], list[str]]:
    """The entries in order, and notes on whatever else the sheet holds. Raises FileError if it is too large."""
    require_small(sheet)
    splitter = _Splitter(questions)
    lines = lines_of(sheet)
    if _needs_whole_parse(lines):
        try:
            if pairs := yaml_tree.parse("\n".join(lines), "").pairs:
                if len(pairs) == 1 and pairs[0][0].text == "answers":
                    pairs = pairs[0][1].pairs or pairs
                return [splitter.from_nodes(key, value) for key, value in pairs], []
        except FileError as error:
            splitter.notes.append(f"{f'line {error.line}' if error.line else 'it'} {error.cause}")
    for number, line in enumerate(lines, 1):
        splitter.feed(number, line)
    for entry in splitter.entries:
        if entry.question:
            _read_value(entry, entry.question)
        else:
            entry.text = "\n".join(_COMMENT.sub("", part) for part in entry.parts).strip()
    return splitter.entries, splitter.notes


def _needs_whole_parse(lines: list[str]) -> bool:
    """A sheet written as JSON, or with anchors, makes no sense a line at a time."""
    content = [line for line in map(str.strip, lines) if line and line[0] != "#" and not NOT_AN_ENTRY.fullmatch(line)]
    return bool(content) and (content[0][0] == "{" or any(re.match(r"[\w.-]+: +&\w", line) for line in content))


def _loose(key: str) -> str:
    return re.sub(r"[ _-]", "", comparable(key))


class _Splitter:
    def __init__(self, questions: Sequence[Question]) -> None:
        self.exact = {question.id.casefold(): question for question in questions}
        self.loose: dict[str, Question | None] = {}
        for question in questions:
            self.loose[_loose(question.id)] = None if _loose(question.id) in self.loose else question
        self.entries: list[SheetEntry] = []
        self.notes: list[str] = []
        self.open: SheetEntry | None = None
        self.last_blank = 0

    def question(self, key: str) -> Question | None:
        return self.exact.get(key.casefold()) or self.loose.get(_loose(key))

    def from_nodes(self, key: YamlNode, value: YamlNode) -> SheetEntry:
        entry = SheetEntry(key.text or "?", self.question(key.text or ""), key.line)
        _take(entry, value)
        return entry

    def feed(self, number: int, line: str) -> None:
        text = line.strip().lstrip("\u200b")
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        entry = self.open
        inside = entry is not None and indent > entry.indent
        prose = entry is not None and isinstance(entry.question, WrittenQuestion)
        if not text:
            self.last_blank = number
            if entry and prose:
                entry.parts.append("")
        elif text[0] == "#" or NOT_AN_ENTRY.fullmatch(text):
            if entry and inside and (entry.opening == "|" or (prose and re.match(r"#\d", text))):
                entry.extend(number, text)
            elif entry and not inside and text[0] == "#" and self.last_blank == number - 1:
                self.open = None  # the next question's comments begin, so what follows is not this one's answer
        elif found := self.new_key(number, text, inside):
            value = found[2].strip()
            self.open = SheetEntry(found[1], self.question(found[1]), number, number, indent, [value], _opening(value))
            self.entries.append(self.open)
        elif entry and (inside or prose or entry.opening != "text" or _runs_on(entry, number, text)):
            entry.has_flush_lines |= not inside
            entry.extend(number, text)
        else:
            self.entries.append(SheetEntry("", None, number, parts=[text]))

    def new_key(self, number: int, text: str, inside: bool) -> re.Match[str] | None:
        """The id and the rest of the line, unless the line goes on with the open entry."""
        entry = self.open or SheetEntry("", None, 0)
        prose = isinstance(entry.question, WrittenQuestion)
        prompts = entry.question.prompts if isinstance(entry.question, MatchQuestion) and not entry.opening else ()
        if inside and (prompts or entry.opening == "|" or (prose and entry.opening in ("'", '"'))):
            return None
        if found := _KEY.fullmatch(text):
            if self.question(found[1]):
                return found
            if inside or (prompts and (found[1].isdigit() or _loose(found[1]) in map(_loose, map(one_line, prompts)))):
                return None
            # "Sinusoidal: added once" goes on with a written answer, where "q9: b" is a wrong id.
            looks_like_id = re.fullmatch(r"[a-z][\w.-]*|[A-Z]\w*[\d_]\w*", found[1]) and text[0] not in "-*"
            return found if not prose or (looks_like_id and not entry.has_flush_lines) else None
        if not prose and not inside and (found := _KEY_IN_WORDS.fullmatch(text)) and self.question(found[1]):
            return found
        found = _KEY_WITHOUT_COLON.fullmatch(text)
        if not found or inside or not self.question(found[1]):
            return None
        # Without its colon, an id could be the first word of a sentence.
        return found if not prose or (number > entry.last_line + 1 and re.search(r"\D[\d_]", found[1])) else None


def _runs_on(entry: SheetEntry, number: int, text: str) -> bool:
    """Whether a line that is not indented holds more of the letters on the line above."""
    is_letters = re.fullmatch(r"[a-z]\)?(?:[ ,]+[a-z]\)?)*[,.]?", text, re.IGNORECASE)
    return isinstance(entry.question, Lettered) and number == entry.last_line + 1 and bool(is_letters)


def _opening(value: str) -> str:
    if not value or value[0] == "#":
        return ""
    if _BLOCK.fullmatch(value):
        return "|"
    closer = {'"': '"', "'": "'", "[": "]", "{": "}"}.get(value[0])
    return closer if closer and closer not in value[1:] else "text"


def _read_value(entry: SheetEntry, question: Question) -> None:
    first, *rest = entry.parts
    if entry.opening == "|":
        entry.text = "\n".join(rest).strip()
        return
    if isinstance(question, WrittenQuestion) and first[:2] in ("#", "# "):
        first = ""
    raw = "\n".join([first, *rest]).strip()
    if _is_own_wording(question, raw):
        entry.text = raw
    elif raw[:1] in ('"', "'") or (raw[:1] in ("[", "{", "!") and not isinstance(question, WrittenQuestion)):
        try:
            is_row = not isinstance(question, WrittenQuestion) and re.match(r"""("[^"]*"|'[^']*') *,""", raw)
            _take(entry, yaml_tree.parse(f"[{raw}\n]" if is_row else raw, ""))
        except FileError:
            entry.text = raw
            if not isinstance(question, WrittenQuestion):  # prose may well begin with a quotation
                entry.problem = "is not valid YAML: look for a quote or bracket that is not closed, or words after it"
                if raw[0] == '"' and "\\" in raw:
                    entry.problem = "is not valid YAML: a backslash needs single quotes, or none"
    elif isinstance(question, WrittenQuestion):
        entry.text = "" if raw in ("~", "null") else raw
    else:
        text = "\n".join(_COMMENT.sub("", line) for line in raw.split("\n")).strip()
        if not entry.opening and "\n" not in text:  # a list of one, where "- 2" is not minus two
            text = text.removeprefix("- ")
        entry.text = "" if text in ("~", "null") and not _is_own_wording(question, text) else text


def _is_own_wording(question: Question, raw: str) -> bool:
    """A choice's text, or an accepted answer, may look like YAML's syntax or hold a ' #'."""
    if raw[:1].isalnum() and "#" not in raw:
        return False
    if isinstance(question, Lettered):
        return any(raw in (choice.text, plain(choice.text)) for choice in question.choices)
    return isinstance(question, ShortQuestion) and raw in question.answer


def _take(entry: SheetEntry, node: YamlNode) -> None:
    """Flatten a YAML value to text: a line for each item of a list, and for each pair of a map."""
    if node.text is not None:
        entry.text = "" if node.is_null else node.text.strip()
        return
    if isinstance(entry.question, ShortQuestion) and not (node.pairs or node.items):  # Python, and not a blank
        entry.text = "[]" if node.pairs is None else "{}"
        return
    is_set = not isinstance(entry.question, MatchQuestion) and all(value.is_null for _, value in node.pairs or ())
    rows = [[key] if is_set else [key, value] for key, value in node.pairs or ()]
    rows += [list(item.pairs[0]) if item.pairs and len(item.pairs) == 1 else [item] for item in node.items or ()]
    if sum(len(cell.text or "") + 1 for row in rows for cell in row) > MAX_LIST:
        entry.problem = f"is a list of more than {MAX_LIST:,} characters"
        return
    entry.text = "\n".join(": ".join("…" if cell.text is None else cell.text for cell in row) for row in rows)
    if any(cell.text is None for row in rows for cell in row):
        entry.problem = "has lists or maps inside one another"
