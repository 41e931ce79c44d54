"""Downloads from Canvas, Moodle and Blackboard, and the one submission in a Gradescope autograder's folder.

A download puts who handed a file in at the front of its name. The end of each name is the student's choice, so every
pattern takes its earliest match.
"""

import os
import re
import sys
from collections import Counter
from collections.abc import Container, Hashable, Sequence
from contextlib import suppress
from copy import copy
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.files.decoding import decode
from grader.intake import limits
from grader.intake.class_or_submission import could_be_student, stem_of
from grader.intake.files import DiskRules, FileNode, InMemory, OnDisk
from grader.intake.limits import UnreadableFileError
from grader.intake.source import Source
from grader.intake.student_ids import safe_id
from grader.model.classroom import Lms
from grader.model.errors import FileError

_CANVAS_END = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
_CANVAS = (
    re.compile(rf"(?P<late>LATE_)?(?P<name>)anon_(?!LATE_)(?P<id>[A-Za-z0-9]+){_CANVAS_END}", re.S),
    re.compile(rf"(?P<name>[^A-Z ]*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_CANVAS_END}", re.S),
)
# Canvas takes a number out of the middle of a name, but leaves one at its end, as in the group team_101.
_CANVAS_GROUP = re.compile(rf"(?P<name>[^A-Z ]*?_\d+)(?P<late>)_(?P<id>[1-9]\d*){_CANVAS_END}", re.S)
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?", re.S)
_BLACKBOARD = re.compile(r"(?P<id>[^_]*_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)", re.S)
_RECEIPT = re.compile(r"[^:\n]{1,40}: *(?P<name>.*) \((?P<username>[^()\n]+)\)")
_RECEIPT_LINES = (
    *("Submission Field:", "There is no student submission text data for this assignment."),
    *("Comments:", "There are no student comments for this assignment."),
    *("Files:", "No files were attached to this submission."),
)
_LISTED_FILES = re.compile(r"^\t.{1,40}: .*\n\t.{1,40}: .*_\d{4}(?:-\d\d){5}_.*", re.M)  # each one's two names
_MOST_TYPED = 20_000  # characters, which is enough to tell that there may be work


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
    doubt: str = ""  # why it cannot be told whose some file is


def recognise(nodes: list[FileNode], enrolled: Container[str] = ()) -> Download | None:
    """A student can make their own files fit a second system's pattern, but only the true one fits everybody's."""
    canvas, doubt = _with_numbered_groups(_uploads(nodes, *_CANVAS), enrolled)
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
    return Download(to_sources(uploads), [node for node in nodes if node not in named], doubt * (uploads is canvas))


def _with_numbered_groups(uploads: list[Upload], enrolled: Container[str]) -> tuple[list[Upload], str]:
    """team_101_103_9003_a.py is a.py from user 103 of team_101, or 9003_a.py from user 101. The rest must say which."""
    settled: list[Upload] = []
    unsure: list[tuple[Upload, Upload]] = []
    people = _grouped(uploads, "name", "id")
    for own in people:
        longer = [Upload(up.node, fields) for up in own if (fields := _as_group(up))]
        if len(longer) < len(own) or len({upload.fields["upload"] for upload in own}) > 1:
            settled += own
        elif len({upload.fields["upload"] for upload in longer}) > 1 or not longer[0].fields["upload"]:
            settled += longer  # no two files have one number
        else:
            unsure += zip(own, longer, strict=True)
    numbers = sorted(int(upload.fields["upload"]) for upload in settled if upload.fields["upload"])
    usual = numbers[len(numbers) // 2] if numbers else 0  # files are numbered as they come, so a class's lie close
    stems = Counter(own[0].fields["name"].rstrip("0123456789").removesuffix("_") for own in people)
    doubt = ""
    for pair in unsure:
        person, group = pair
        tests = (
            [upload for upload in pair if upload.fields["id"] in enrolled],
            [upload for upload in pair if usual <= 2 * int(upload.fields["upload"]) <= 4 * usual],
            [group] if stems[person.fields["name"]] > max(1, len(people) / 2) else [],
        )
        fitting = next((found for found in tests if len(found) == 1), None)
        settled += fitting or [person]
        if not fitting:
            doubt = (
                f"{person.node.name} could be from Canvas user {person.fields['id']} or {group.fields['id']}. Give "
                "Canvas's gradebook as --roster, or move the file into a folder named with the right id."
            )
    return settled, doubt


def _as_group(upload: Upload) -> re.Match[str] | None:
    fields = _CANVAS_GROUP.fullmatch(upload.node.name)
    return fields if fields and fields["name"] == "_".join(upload.fields.group("name", "id")) else None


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


def _source(uploads: list[Upload], lms: Lms, late: bool = False) -> Source:
    fields = uploads[0].fields
    root = FileNode(fields["name"], [upload.restored for upload in uploads])
    return Source(student=fields["id"], name=fields["name"], root=root, flagged_late=late, lms=lms)


def _canvas(uploads: list[Upload]) -> list[Source]:
    sources = []
    for own in _grouped(uploads, "id", "name"):
        lms: Lms = "canvas-anonymous" if own[0].fields.re is _CANVAS[0] else "canvas"
        files = sorted(
            (up.fields for up in own if up.fields["upload"]), key=lambda up: _fitness_for_feedback(up["file"])
        )
        source = _source(own, lms, any(upload.fields["late"] for upload in own))
        if files:
            named = "_".join(["anon" if lms != "canvas" else "student", *files[0].group("id", "upload", "file")])
            source = replace(source, upload=" ".join(sorted(file["upload"] for file in files)), canvas_file=named)
        sources.append(source)
    return sources


def _fitness_for_feedback(name: str) -> int:
    """Canvas gives feedback the name of the file that it is attached to, so the report must be of that file's kind."""
    kinds = (".zip", ".html", ".txt", ".md", ".py", ".yaml", ".yml", ".ipynb")
    return next((rank for rank, kind in enumerate(kinds) if name.lower().endswith(kind)), len(kinds))


def _moodle(uploads: list[Upload]) -> list[Source]:
    return [_source(own, "moodle") for own in _grouped(uploads, "id", "name")]


def moodle_id(name: str) -> str | None:
    found = _MOODLE.fullmatch(name) if "_assignsubmission_" in name and len(name) < 1000 else None
    return found["id"] if found else None


def _blackboard(uploads: list[Upload]) -> list[Source]:
    """Here `id` is "title_username", and either may hold underscores. The receipts say where to cut."""
    students = {own[0].fields["id"]: own for own in _grouped(uploads, "id")}
    texts = _receipt_texts(uploads)
    receipts = {prefix: receipt for prefix, own in students.items() if (receipt := _receipt(prefix, own, texts))}
    titles = {prefix.removesuffix(receipt["username"]) for prefix, receipt in receipts.items()}
    shared = os.path.commonprefix([*titles] or [*students])  # noqa: RUF071 (these are not paths)
    title = shared[: shared.rfind("_") + 1]
    typed = _typed_in(texts)
    sources = []
    for prefix, own in students.items():
        attempts = sorted({upload.fields["time"] for upload in own})
        *earlier, latest = (_attempt(prefix, time, own, typed) for time in attempts)
        receipt = receipts.get(prefix)
        student = receipt["username"] if receipt else prefix.removeprefix(title)
        sources.append(replace(latest, student=student, name=receipt["name"] if receipt else "", earlier=(*earlier,)))
    return sources


def _attempt(prefix: str, time: str, uploads: list[Upload], typed: dict[FileNode, str]) -> Source:
    own = [upload for upload in uploads if upload.fields["time"] == time]
    files = [upload.restored for upload in own if upload.fields["file"]]
    files += [InMemory("text typed into Blackboard.txt", typed[up.node].encode()) for up in own if up.node in typed]
    source = Source(student=prefix, root=FileNode(prefix, files), upload=time, lms="blackboard")
    with suppress(ValueError):
        return replace(source, submitted_at=datetime.fromisoformat("{}-{}-{}T{}:{}:{}".format(*time.split("-"))))
    return source


def _receipt_texts(uploads: list[Upload]) -> dict[FileNode, tuple[str, str]]:
    """The start of each, and the start of what follows its heading."""
    texts = {}
    for upload in uploads:
        if not upload.fields["file"]:
            with suppress(UnreadableFileError):
                text = decode(upload.node.read(limits.FILE_BYTES))
                texts[upload.node] = text[:500], text.partition("\n\n")[2][:_MOST_TYPED]
    return texts


def _typed_in(texts: dict[FileNode, tuple[str, str]]) -> dict[FileNode, str]:
    """The receipts with words of the student's, from the text box or the comments."""
    bodies = {node: _LISTED_FILES.sub("", body).split("\n") for node, (_, body) in texts.items()}
    uses = Counter(line for lines in bodies.values() for line in {*lines})
    usual = {*_RECEIPT_LINES}
    if not uses[_RECEIPT_LINES[0]]:  # in another language, Blackboard's own lines are those that most receipts have
        usual |= {line for line, count in uses.items() if count > max(2, len(bodies) / 2)}
    typed = {node: "\n".join(line for line in lines if line not in usual) for node, lines in bodies.items()}
    return {node: text for node, text in typed.items() if text.strip()}


def _receipt(prefix: str, uploads: list[Upload], texts: dict[FileNode, tuple[str, str]]) -> re.Match[str] | None:
    """Only the first line, "Name: Ada Quill (aquill)", says whose it is: the student's own words come further down."""
    for start, _ in (texts[upload.node] for upload in uploads if upload.node in texts):
        if (receipt := _RECEIPT.match(start)) and prefix.endswith(f"_{receipt['username']}"):
            return receipt
    return None


class _Dates(msgspec.Struct):
    due_date: datetime | None = None


class _User(msgspec.Struct):
    name: str | None = None
    assignment: _Dates | None = None  # this student's own dates


class _Metadata(msgspec.Struct):
    id: int | str = "submission"
    created_at: datetime | None = None  # not the time of the run, which a regrade repeats later
    assignment: _Dates | None = None
    users: list[_User] = []


def gradescope_source(root: Path) -> tuple[Source, datetime | None]:
    """Whatever its layout, the submission folder is one student's or one group's. Also when their extension ends."""
    path = root / "submission_metadata.json"
    try:
        metadata = msgspec.json.decode(path.read_bytes(), type=_Metadata) if path.exists() else _Metadata()
    except (OSError, msgspec.DecodeError) as error:
        raise FileError(path, None, f"is not Gradescope's metadata ({error}). Run the autograder again.") from error
    source = Source(
        student=safe_id(str(metadata.id)),
        name=", ".join(user.name for user in metadata.users if user.name),
        root=OnDisk("submission", str(root / "submission"), "folder", DiskRules()),
        submitted_at=metadata.created_at,
    )
    usual = metadata.assignment and metadata.assignment.due_date
    own = [due for user in metadata.users if (due := user.assignment and user.assignment.due_date)]
    return source, max((due for due in own if not usual or due > usual), default=None)
