"""What the sandbox has refused a student's code. A failure that may follow from that is left undecided."""

import os

from grader.model.course import Course
from grader.model.text import shorten
from grader.remote.calls import Fault, UndecidedError
from grader.sandbox.student_code import StudentCode
from grader.sandbox.worker.refusals import UNSENDABLE
from grader.values.table import UnsendableError

_MISSING_NAME = (NameError, AttributeError, ImportError)


class Refused:
    """All that it hears comes from the worker, which can so gain a review but never a point."""

    def __init__(self, course: Course, code: StudentCode, *, is_trusted: bool) -> None:
        self._course, self._code, self._is_trusted = course, code, is_trusted
        self.in_check = self._in_import = ""  # each completes "tried to"
        self._is_import_incomplete = False  # a refused statement was to make something that a function uses

    def forget_import(self) -> None:
        self._in_import, self._is_import_incomplete = "", False

    def note(self, action: str, *, is_importing: bool) -> None:
        action = shorten(" ".join(action.split()), 300)
        if not is_importing:
            self.in_check = action
        elif not self._is_import_incomplete:
            self._in_import, self._is_import_incomplete = action, self._code.is_making_what_is_used()

    def note_path(self, path: str, *, is_writing: bool, is_importing: bool) -> None:
        """Not if it would fail anywhere, nor if a student looks for the course's own files."""
        if not os.path.exists(os.path.dirname(path) if is_writing else path):
            return
        if self._course.owns(path + os.sep):
            if not self._is_trusted:
                return
            path = os.path.relpath(path, self._course.root).replace(os.sep, "/")
        elif "grader-" in path:  # a run's own folder has a new name each time
            path = os.path.basename(path)
        self.note(f"use '{path}', outside its scratch folder", is_importing=is_importing)

    def doubt_about(self, error: BaseException | None) -> UndecidedError | None:
        kind = error.kind if isinstance(error, Fault) else ""
        if error is None or isinstance(error, UndecidedError) or kind in ("forbidden", "misuse"):
            return None
        # A top-level statement that was refused is skipped, and so leaves its names undefined.
        may_follow = self._is_import_incomplete or kind == "absent" or isinstance(error, _MISSING_NAME)
        action = self.in_check or self._in_import * may_follow
        if type(error) is UnsendableError:
            action = UNSENDABLE.format(error)
        if not action:
            return None
        advice = "Change the check or the reference." if self._is_trusted else "Mark it by hand."
        if self._is_trusted and action.startswith("use '"):
            advice = "List the file under `data`, or use `tmp_path`."
        return UndecidedError(f"The code tried to {action}, which the sandbox does not allow. {advice}")
