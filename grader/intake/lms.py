"""Downloads from Canvas, Moodle and Blackboard, and the one submission in a Gradescope autograder's folder.

A download puts who handed a file in at the front of its name. The end of each name is the student's choice, so every
pattern takes its earliest match.
"""

import os
import re
import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from copy import copy
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from grader.files.decoding import decode
from grader.intake import limits
from grader.intake.class_or_submission import could_be_student, stem_of
from grader.intake.files import DiskRules, FileNode, OnDisk
from grader.intake.limits import UnreadableFileError
from grader.intake.source import Source
from grader.intake.student_ids import safe_id
from grader.model.errors import FileError

_CANVAS_END = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS = (
    re.compile(rf"(?P<late>LATE_)?(?P<name>)anon_(?!LATE_)(?P<id>[A-Za-z0-9]+){_CANVAS_END}", re.S),
    # A group's name may end in a small number, as in team_2.
    re.compile(
        rf"(?P<name>[^A-Z ]*?(?:_\d\d?(?=_\d{{3,}}_\d{{3,}}_))?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_CANVAS_END}",
        re.S,
    ),
)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.S)
_BLACKBOARD = re.compile(r"(?P<id>[^_]*_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S)
_RECEIPT = re.compile(r"[^:\n]{1,40}: *(?P<name>.*) \((?P<username>[^()\n]+)\)")


class Upload(NamedTuple):
    node: FileNode
    fields: re.Match[str]

    @property
    def restored(self) -> FileNode:
        """Under the name that the student gave it."""
        node = copy(self.node)
        node.name = sys.intern(self.fields["file"] or self.node.name)
        return node


class Download(NamedTuple):
    sources: list[Source]
    rest: list[FileNode]  # what the LMS did not name


def recognise(nodes: list[FileNode]) -> Download | None:
    """A student can make their own files fit a second system's pattern, but only the true one fits everybody's."""
    canvas = _uploads(nodes, *_CANVAS)
    # ada_2030_11_final and cs_101_2030_ada fit too, but Canvas gives each person and each file a number of their own.
    people = {upload.fields.group("name", "id") for upload in canvas}
    packs = {(*up.fields.group("id", "upload"), stem_of(up.node)) for up in canvas if could_be_student(up.node)}
    one_prefix = len(packs) > 1 and (len(people) == 1 or _mostly_repeated([pack[:2] for pack in packs]))
    if one_prefix or _mostly_repeated([student for _, student in people]):
        canvas = []
    moodle, blackboard = _uploads(nodes, _MOODLE), _uploads(nodes, _BLACKBOARD)
    readings = [(moodle, _moodle), (blackboard, _blackboard), (canvas, _canvas)]
    uploads, to_sources = max(readings, key=lambda reading: _fit(reading[0]))
    if not uploads:
        return None
    named = {upload.node for upload in uploads}
    return Download(to_sources(uploads), [node for node in nodes if node not in named])


def _mostly_repeated(numbers: Sequence[Hashable]) -> bool:
    return 2 * len({*numbers}) <= len(numbers)


def _fit(uploads: list[Upload]) -> tuple[int, int, int]:
    """How many names fit, how many of those are told apart (Canvas numbers each file), and how early the ids come."""
    distinct = {upload.fields.groupdict().get("upload") or upload.node for upload in uploads}
    return len(uploads), len(distinct), -sum(upload.fields.end("id") for upload in uploads)


def _uploads(nodes: list[FileNode], *patterns: re.Pattern[str]) -> list[Upload]:
    uploads = []
    for node in nodes:
        if "_" in node.name and len(node.name) < 1000:
            fields = next(filter(None, (pattern.fullmatch(node.name) for pattern in patterns)), None)
            if fields:
                uploads.append(Upload(node, fields))
    return uploads


def _grouped(uploads: list[Upload], *fields: str) -> list[list[Upload]]:
    """In order of name, whatever order a zip or a folder listed them in."""
    groups: dict[tuple[str, ...], list[Upload]] = {}
    for upload in sorted(uploads, key=lambda upload: upload.node.name):
        groups.setdefault(tuple(upload.fields[field] for field in fields), []).append(upload)
    return [*groups.values()]


def _source(uploads: list[Upload], late: bool = False) -> Source:
    fields = uploads[0].fields
    root = FileNode(fields["name"], [upload.restored for upload in uploads])
    return Source(student=fields["id"], name=fields["name"], root=root, flagged_late=late, from_lms=True)


def _canvas(uploads: list[Upload]) -> list[Source]:
    return [_source(own, any(upload.fields["late"] for upload in own)) for own in _grouped(uploads, "id", "name")]


def _moodle(uploads: list[Upload]) -> list[Source]:
    return [_source(own) for own in _grouped(uploads, "id", "name")]


def _blackboard(uploads: list[Upload]) -> list[Source]:
    """Here `id` is "title_username", and either may hold underscores. The receipts say where to cut."""
    students = {own[0].fields["id"]: own for own in _grouped(uploads, "id")}
    receipts = {prefix: receipt for prefix, own in students.items() if (receipt := _receipt(prefix, own))}
    titles = {prefix.removesuffix(receipt["username"]) for prefix, receipt in receipts.items()}
    shared = os.path.commonprefix([*titles] or [*students])  # noqa: RUF071 (these are not paths)
    title = shared[: shared.rfind("_") + 1]
    sources = []
    for prefix, own in students.items():
        attempts = sorted({upload.fields["time"] for upload in own})
        files = [(upload.fields["time"], upload.restored) for upload in own if upload.fields["file"]]
        receipt, submitted_at = receipts.get(prefix), None
        with suppress(ValueError):
            submitted_at = datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*attempts[-1].split("-")))
        source = Source(
            student=receipt["username"] if receipt else prefix.removeprefix(title),
            name=receipt["name"] if receipt else "",
            root=FileNode(prefix, [file for time, file in files if time == attempts[-1]]),
            superseded=tuple(file for time, file in files if time != attempts[-1]),
            notes=(f"The latest of {len(attempts)} attempts was graded.",) if len(attempts) > 1 else (),
            submitted_at=submitted_at,
            from_lms=True,
        )
        sources.append(source)
    return sources


def _receipt(prefix: str, uploads: list[Upload]) -> re.Match[str] | None:
    """Only the first line, "Name: Ada Quill (aquill)", is read: the student's own comments come further down."""
    for upload in uploads:
        if not upload.fields["file"]:
            with suppress(UnreadableFileError):
                receipt = _RECEIPT.match(decode(upload.node.read(limits.FILE_BYTES))[:500])
                if receipt and prefix.endswith(f"_{receipt['username']}"):
                    return receipt
    return None


class _User(msgspec.Struct):
    name: str | None = None


class _Metadata(msgspec.Struct):
    id: int | str = "submission"
    created_at: datetime | None = None  # not the time of the run, which a regrade repeats later
    users: list[_User] = []


def gradescope_source(root: Path) -> Source:
    """Whatever its layout, the submission folder is one student's or one group's."""
    path = root / "submission_metadata.json"
    try:
        metadata = msgspec.json.decode(path.read_bytes(), type=_Metadata) if path.exists() else _Metadata()
    except (OSError, msgspec.DecodeError) as error:
        raise FileError(path, None, f"is not Gradescope's metadata ({error}). Run the autograder again.") from error
    return Source(
        student=safe_id(str(metadata.id)),
        name=", ".join(user.name for user in metadata.users if user.name),
        root=OnDisk("submission", str(root / "submission"), "folder", DiskRules()),
        submitted_at=metadata.created_at,
    )
