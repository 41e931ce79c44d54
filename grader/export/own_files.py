"""The grader's own files and requirements, for what must carry a copy of it."""

import ast
import re
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from grader.files.walk import is_clutter
from grader.model.course import Course
from grader.model.errors import UserError

_PACKAGE = Path(__file__).resolve().parents[1]
# These hold solutions: the bundled course's, and those of the course that `grader new` makes.
_COURSES = {_PACKAGE / "bundled", _PACKAGE / "authoring" / "starter"}


def engine_files() -> dict[str, bytes]:
    """By path, starting with grader/. No course is among them."""
    return {path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes() for path in files_under(_PACKAGE, _COURSES)}


def files_under(folder: Path, skip: set[Path]) -> Iterator[Path]:
    if not folder.is_dir() or (folder / "pyvenv.cfg").exists():
        return
    for path in sorted(folder.iterdir()):
        if not is_clutter(path.name) and path not in skip:
            yield from [path] if path.is_file() else files_under(path, skip)


def dependencies() -> list[str]:
    """A checkout's own list is newer than what was recorded when it was installed, if it ever was."""
    project = _PACKAGE.parent / "pyproject.toml"
    text = project.read_text(encoding="utf-8") if project.is_file() else ""
    if 'name = "rope-grader"' in text and (found := re.search(r"^dependencies = (\[.*?^\])", text, re.M | re.S)):
        return list(ast.literal_eval(found[1]))
    try:
        return [line for line in metadata.requires("rope-grader") or () if "extra ==" not in line]
    except metadata.PackageNotFoundError:
        raise UserError("This copy of the grader is not installed. Install it with pip, and try again.") from None


def course_packages(course: Course) -> tuple[list[str], list[str]]:
    """pip's names for what the course allows, such as scikit-learn for sklearn. Then those not installed here."""
    wanted = [name.partition(".")[0] for name in course.settings.packages if name not in sys.stdlib_module_names]
    known = metadata.packages_distributions() if wanted else {}
    distributions = {distribution for name in wanted for distribution in known.get(name, ())}
    return sorted(distributions), [name for name in wanted if name not in known]
