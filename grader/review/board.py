"""An output folder and its marks file as the open pages see them, following every change on the disk."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from grader.files.results import (
    CLASS_FILE,
    history_file,
    marks_path,
    read_classroom,
    read_whole_result,
    result_file,
    stored_students,
)
from grader.marks.apply import credit_for
from grader.marks.code_comments import code_key
from grader.marks.file import load_marks
from grader.marks.saving import save_entries
from grader.model.classroom import QuestionKey
from grader.model.errors import FileError, UserError
from grader.model.marks import SECTIONS, Entry, EntryKey, Mark, Marks, plain
from grader.model.result import Criterion
from grader.review.pieces import Markable, Piece, PieceGroup, count_held, group_pieces, markable

Verdict = dict[str, Any]  # an entry of the marks file, without the fields that say whose work it is about

REASON = "reason:"  # before its words, the id of a deduction or bonus


class Board:
    """`serial` rises with each change, so a page asks only for what is new to it. Not thread-safe."""

    def __init__(self, out: Path, shard: tuple[int, int] | None = None) -> None:
        self.out, self._shard = out, shard or (1, 1)
        self.serial = self.groups_serial = 0
        self.groups: list[PieceGroup] = []
        self.held: dict[str, int] = {}
        self.reread: list[str] = []  # code that holds up a score, since it has changed or its marks disagree
        self.marks = Marks()
        self.pieces: dict[str, Piece] = {}  # with those that have gone since, which a page may still be showing
        self._verdicts: dict[str, tuple[int, list[Verdict]]] = {}
        self._work: dict[str, tuple[object, list[Markable]]] = {}
        self._stamps: object = None
        self.follow()

    def follow(self) -> None:
        """Read whatever has changed."""
        self.classroom = classroom = read_classroom(self.out)
        self.marks_file = marks_path(self.out, classroom)
        files = {student: self._stamp_of(student) for student in sorted(stored_students(self.out))}
        if (stamps := (files, _stamp(self.marks_file), _stamp(self.out / CLASS_FILE))) == self._stamps:
            return
        if classroom.marked and not self.marks_file.exists():
            raise FileError(self.marks_file, None, "is missing, but these results carry its marks. Put it back.")
        self.marks = load_marks(self.marks_file, classroom.late)
        for student, stamp in files.items():
            if stamp and self._work.get(student, (None,))[0] != stamp:
                self._work[student] = stamp, markable(read_whole_result(self.out, student))
        work = [self._work[student][1] for student, stamp in files.items() if stamp]
        self.serial += 1
        self._note_groups(group_pieces(work, classroom, self.marks), count_held(work, self.marks))
        self._note_verdicts()
        self._stamps = stamps

    def verdicts_since(self, serial: int) -> dict[str, list[Verdict]]:
        return {id: verdicts for id, (changed, verdicts) in self._verdicts.items() if changed > serial}

    def knows(self, id: str) -> bool:
        return id in self.pieces or id.startswith(REASON)

    def save(self, id: str, seen: list[Verdict], wanted: list[Verdict]) -> bool:
        """False if someone has meanwhile decided otherwise."""
        key = ("adjustments", plain(id.removeprefix(REASON))) if id.startswith(REASON) else self._key(self.pieces[id])
        kind = SECTIONS[key[0]]
        subject = dict(zip(kind.SUBJECT, key[1:], strict=True))
        try:
            before, after = (tuple(msgspec.convert(one | subject, kind) for one in side) for side in (seen, wanted))
        except msgspec.ValidationError as error:
            raise UserError(f"That is not a mark ({error}). Reload the page.") from error
        return save_entries(self.marks_file, key, before, after)

    def _stamp_of(self, student: str) -> object:
        """An early result stays the same when only its hidden parts change."""
        shown, whole = _files_of(self.out, student)
        stamp = _stamp(shown)
        return stamp and (stamp, self.classroom.early and _stamp(whole))

    def _key(self, piece: Piece) -> EntryKey:
        return code_key(self.marks, *piece.key[1:]) if piece.key[0] == "code" else piece.key

    def _note_groups(self, groups: list[PieceGroup], held: dict[str, int]) -> None:
        index, count = self._shard
        for group in groups:
            group.pieces = [piece for piece in group.pieces if int(piece.id, 16) % count == index - 1]
            self.pieces.update((piece.id, piece) for piece in group.pieces)
        groups = [group for group in groups if group.pieces]
        if (groups, held) != (self.groups, self.held):
            self.groups, self.held, self.groups_serial = groups, held, self.serial
        code = (piece for group in groups if not group.question for piece in group.pieces)
        self.reread = [piece.id for piece in code if self._needs_rereading(piece)]

    def _needs_rereading(self, piece: Piece) -> bool:
        if not (given := self.marks.code_marks.get((piece.key[1], piece.key[2]))):
            return False
        if entries := self.marks.entries.get(self._key(piece)):
            return len(entries) > 1
        return any(note.reason for mark in given for note in mark.notes)

    def _note_verdicts(self) -> None:
        entries = self.marks.entries
        now = {REASON + key[1]: [*map(_verdict, found)] for key, found in entries.items() if key[0] == "adjustments"}
        for group in self.groups:
            for piece in group.pieces:
                if found := entries.get(self._key(piece)):
                    now[piece.id] = [_verdict(entry, group.rubric, group.key) for entry in found]
        for id in now.keys() | self._verdicts.keys():
            if self._verdicts.get(id, (0, []))[1] != now.get(id, []):
                self._verdicts[id] = self.serial, now.get(id, [])


@cache  # each open page asks about every student once a second
def _files_of(out: Path, student: str) -> tuple[Path, Path]:
    return result_file(out, student), history_file(out, student)


@lru_cache(maxsize=100_000)  # a save changes one entry of thousands
def _verdict(entry: Entry, rubric: tuple[Criterion, ...] = (), key: QuestionKey | None = None) -> Verdict:
    """An answer's also has the indexes of its `ticks`, and its `credit`, which is None if the rubric has changed."""
    fields = {name: value for name, value in msgspec.to_builtins(entry).items() if name not in entry.SUBJECT}
    if key and isinstance(entry, Mark):
        fields |= {"ticks": entry.ticks(rubric) or (), "credit": credit_for(entry, rubric, key)}
    return fields


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
