"""Merging two markers' copies of the marks file in git.

Git merges lines, and both markers add theirs in the same place. So a merge driver first gives all three versions the
same, merged, entries. Git then merges the rest, and only what people typed by hand can conflict.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from grader.files import atomic
from grader.files.decoding import decode
from grader.marks.editing import NEW_FILE, edited, extent, sections_in
from grader.marks.file import parse_marks
from grader.model.marks import SECTIONS, Entry, distinct

DRIVER = "rope-grader-marks"


def set_up(marks_file: Path) -> bool:
    """Tell the repository around the file, if there is one, how to merge it. True if that was news to it."""
    marks_file = marks_file.resolve()

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(marks_file.parent), *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=20).stdout.rstrip("\n")

    # If this Python has gone, the second command still merges as git would have.
    python = shlex.quote(Path(sys.executable).as_posix())
    driver = f"{python} -m grader merge-marks %O %A %B; git merge-file -L ours -L base -L theirs %A %O %B"
    try:
        attributes, _, folder = git("rev-parse", "--git-path", "info/attributes", "--show-prefix").partition("\n")
        if not attributes or git("check-ignore", "--", marks_file.name):
            return False
        if git("config", f"merge.{DRIVER}.driver") != driver:
            git("config", "--local", f"merge.{DRIVER}.driver", driver)
        if not git("check-attr", "merge", "--", marks_file.name).endswith(": unspecified"):
            return False
        pattern = re.sub(r"[^\w/.-]", "?", folder + marks_file.name)  # nothing that would need quoting
        (path := marks_file.parent / attributes).parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n/{pattern} merge={DRIVER}\n")
    except (OSError, UnicodeError, subprocess.TimeoutExpired):
        return False
    return True


def agree_on_entries(base: Path, ours: Path, theirs: Path) -> None:
    """Rewrite git's three temporary files."""
    texts = {path: decode(path.read_bytes()) or NEW_FILE for path in (base, ours, theirs)}
    before, mine, other = (parse_marks(texts[path], path).entries for path in (base, ours, theirs))
    changes = {
        key: _merged(before.get(key, ()), mine.get(key, ()), other.get(key, ()))
        for key in {**other, **before}
        if other.get(key) != before.get(key)
    }
    rest, lists = {}, {}
    for path, text in texts.items():
        rest[path], lists[path] = _split(edited(text, changes if path == ours else {}, path), path)
    comments = {path: _comments(lists[path], path) for path in texts}
    added = [comment for comment in comments[theirs] if comment not in comments[base] + comments[ours]]
    shared = "".join(f"\n{part}" for part in (*lists[ours].values(), *(f"{comment}\n" for comment in added)))
    ending = "\r\n" if b"\r\n" in ours.read_bytes() else "\n"
    for path in texts:
        atomic.write(path, (rest[path].rstrip("\n") + "\n" + shared).replace("\n", ending))


def _merged(before: tuple[Entry, ...], ours: tuple[Entry, ...], theirs: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """What either added, and what neither removed. Two different marks both stay, for a person to choose."""
    return distinct(tuple(one for one in ours + theirs if one not in before or (one in ours and one in theirs)))


def _split(text: str, path: Path) -> tuple[str, dict[str, str]]:
    """The text without the lists that review writes, and each of those."""
    lists = {}
    spans = [(name, *nodes) for name, nodes in sections_in(text, path).items() if name in SECTIONS]
    for name, key, value in reversed(spans):
        start, end = key.span[0], text.index("\n", max(key.span[1], extent(text, value)[0])) + 1
        lists[name] = text[start:end]
        text = text[:start].rstrip("\n") + "\n" + text[end:]
    return text, {name: lists[name] for name in SECTIONS if name in lists}


def _comments(lists: dict[str, str], path: Path) -> list[str]:
    found = []
    for text in lists.values():
        end, inner = extent(text, sections_in(text, path).popitem()[1][1])
        found += [*inner, *re.findall(r"#.*", text[end:]), *re.findall(r"\A\w+:((?:\s*#.*)+)", text)]
    return [comment.strip() for comment in found]
