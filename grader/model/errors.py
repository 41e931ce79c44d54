"""Errors that the command line shows as a message, never as a traceback."""

from pathlib import Path


class GraderError(Exception):
    """The grader itself could not do its job."""

    exit_code = 3


class CancelledError(GraderError):
    """`Grader.cancel` stopped this grading, so it has no result."""


class UserError(GraderError):
    """A wrong call or bad input. The message names the cause and the next step."""

    exit_code = 2


class FileError(UserError):
    """A fault at a known place in a file that a person wrote."""

    def __init__(self, file: Path | str, line: int | None, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' if self.line else ''}: {self.cause}"
