"""What one submission may hold. docs/submissions.md states these."""

MB = 1_000_000

FILES = 5_000  # files and folders, apart from those never looked at, such as .git and virtual environments
FOLDER_DEPTH = 20
ZIPS = 50
ZIP_DEPTH = 3
ZIP_BYTES = 200 * MB  # all of its zips, as they are stored
UNPACKED_BYTES = 500 * MB  # what its zips say that they hold
ZIP_INDEX_BYTES = 8 * MB  # the lists of names in its zips: about 50,000 files, a virtual environment's included
FILE_BYTES = 1 * MB  # a Python file or an answer sheet
NOTEBOOK_BYTES = 30 * MB
DOCUMENT_BYTES = 30 * MB  # a word processor's file that is searched for work
DOCUMENT_TEXT_BYTES = 5 * MB  # its text, with the markup
READ_BYTES = 100 * MB  # all files read, notebooks' pictures included
TEXT_BYTES = 10 * MB  # all code and answers

CLASS_ZIP_INDEX_BYTES = 200 * MB  # a zip named on the command line may hold a whole class


class UnreadableFileError(Exception):
    """One file or folder cannot be used. The message follows its name: "is a link"."""


class RefusedError(Exception):
    """The whole submission is past a limit. The message follows "The submission"."""


def megabytes(size: int) -> str:
    return f"{size // MB} MB"
