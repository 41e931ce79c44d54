"""What Gradescope's submission_metadata.json says of the dates, and of a student's earlier submissions."""

from datetime import datetime, timezone
from pathlib import Path

import msgspec

from grader.model.errors import FileError


class AssignmentDates(msgspec.Struct):
    due_date: datetime | None = None
    late_due_date: datetime | None = None


class Submitter(msgspec.Struct):
    assignment: AssignmentDates | None = None  # this student's own dates


class EarlierSubmission(msgspec.Struct):
    submission_time: datetime | None = None
    score: float | None = None
    autograder_error: bool = False


class SubmissionContext(msgspec.Struct):
    assignment: AssignmentDates | None = None
    users: list[Submitter] = []
    previous_submissions: list[EarlierSubmission] = []

    @property
    def is_closed(self) -> bool:
        """Whether these students can no longer resubmit, as when the staff regrade after the due date."""
        own = (dates for dates in (self.assignment, *(user.assignment for user in self.users)) if dates)
        ends = [end.astimezone(timezone.utc) for dates in own for end in (dates.due_date, dates.late_due_date) if end]
        return bool(ends) and max(ends) < datetime.now(timezone.utc)

    @property
    def best_earlier(self) -> EarlierSubmission | None:
        scored = (one for one in self.previous_submissions if one.score and not one.autograder_error)
        return max(scored, key=lambda one: one.score or 0, default=None)


def read_context(root: Path) -> SubmissionContext:
    path = root / "submission_metadata.json"
    try:  # not strictly, since a score may come as text
        return msgspec.json.decode(path.read_bytes() if path.exists() else b"{}", type=SubmissionContext, strict=False)
    except (OSError, msgspec.DecodeError) as error:
        raise FileError(path, None, f"is not Gradescope's metadata ({error}). Run the autograder again.") from error
