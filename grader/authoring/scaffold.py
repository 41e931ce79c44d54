"""`grader new`: a small course that works, to be changed into one's own."""

import secrets
from pathlib import Path

from grader.authoring.folders import write_folder
from grader.model.errors import UserError

# Each file there ends in .txt, so that no tool takes it for a part of this package.
STARTER = Path(__file__).with_name("starter")


def new_course(dest: Path) -> None:
    if not STARTER.is_dir():
        raise UserError("This copy of the grader came with a handout, and cannot make a course. Install the whole one.")
    seed = secrets.token_hex(16).encode()
    names = {path.relative_to(STARTER).with_suffix("").as_posix(): path for path in STARTER.rglob("*.txt")}
    files = {name: path.read_bytes().replace(b"$seed", seed) for name, path in names.items()}
    write_folder(dest, files)
