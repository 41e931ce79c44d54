"""A marker's notes on code, as the comments in a result."""

from grader.model.hand_in import version_of
from grader.model.marks import Adjustment, CodeMark, EntryKey, Marks, plain
from grader.model.result import CodeComment, Item, Result

CODE_CHANGED = "This code has changed since a marker gave or took points for it, so it waits to be read again."
UNCLEAR_NOTES = "A deduction or bonus in the marks file is unclear, so these points wait until it is settled."
HOLDS = (CODE_CHANGED, UNCLEAR_NOTES)


def code_key(marks: Marks, student: str, item: str, version: str) -> EntryKey:
    """An entry typed by hand may name no version."""
    own, general = (("code", student, item, one) for one in (version, ""))
    return general if own not in marks.entries and general in marks.entries else own


def comments_on(result: Result, item: Item, marks: Marks) -> tuple[tuple[CodeComment, ...], str]:
    """In order of place. Also why the item's points must wait, if they must."""
    if item.kind != "exercise" or not (given := marks.code_marks.get((result.student, item.id))):
        return (), ""
    files = result.files(item.id)
    key = code_key(marks, result.student, item.id, version_of(files))
    if key not in marks.entries:  # handing in again must not shed a deduction, or lose a bonus
        return (), CODE_CHANGED * any(note.reason for mark in given for note in mark.notes)
    if not (mark := marks.agreed(key, CodeMark)):
        return (), UNCLEAR_NOTES
    main = next(iter(files), "")
    comments, counted = [], set()
    for note in sorted(mark.notes, key=lambda note: (note.file if note.file != main else "", note.line)):
        reason, points = plain(note.reason), 0.0
        if reason and reason not in counted:
            if not (adjustment := marks.agreed(("adjustments", reason), Adjustment)):
                return (), UNCLEAR_NOTES
            points = adjustment.points
            counted.add(reason)
        file = note.file or main
        comments.append(CodeComment(file=file, line=note.line, comment=note.comment, reason=reason, points=points))
    return tuple(comments), ""
