"""The zip that Gradescope builds an autograder from. It carries the grader and the course, secrets included."""

import ast
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from grader.course.files import FOLDERS
from grader.files import atomic
from grader.files.walk import is_clutter
from grader.model.course import Course
from grader.model.errors import UserError

TEMPLATES = Path(__file__).with_name("templates")
_PACKAGE = Path(__file__).resolve().parents[2]


def build_autograder(course: Course, dest_zip: Path) -> None:
    if not course.has_hidden_checks:
        raise UserError(f"{course.root} is a handout, with no solutions/. Build the autograder from the whole course.")
    files = {name: (TEMPLATES / name).read_bytes().replace(b"\r\n", b"\n") for name in ("setup.sh", "run_autograder")}
    scripts = {*files}
    files["requirements.txt"] = "".join(f"{line}\n" for line in [*_dependencies(), *_packages(course)]).encode()
    folders = {"engine/grader": _PACKAGE} | {f"course/{name}": course.root / name for name in FOLDERS}
    for name, folder in folders.items():
        for path in _files_in(folder, skip={_PACKAGE / "bundled", dest_zip.resolve()}):
            files[f"{name}/{path.relative_to(folder).as_posix()}"] = path.read_bytes()
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            info.create_system, info.external_attr = 3, (0o100755 if name in scripts else 0o100644) << 16  # Unix modes
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    atomic.write(dest_zip, data.getvalue())


def _files_in(folder: Path, skip: set[Path]) -> Iterator[Path]:
    if not folder.is_dir() or (folder / "pyvenv.cfg").exists():
        return
    for path in sorted(folder.iterdir()):
        if not is_clutter(path.name) and path not in skip:
            yield from [path] if path.is_file() else _files_in(path, skip)


def _dependencies() -> list[str]:
    """A checkout's own list is newer than what was recorded when it was installed, if it ever was."""
    project = _PACKAGE.parent / "pyproject.toml"
    text = project.read_text(encoding="utf-8") if project.is_file() else ""
    if 'name = "rope-grader"' in text and (found := re.search(r"^dependencies = (\[.*?^\])", text, re.M | re.S)):
        return list(ast.literal_eval(found[1]))
    try:
        return [line for line in metadata.requires("rope-grader") or () if "extra ==" not in line]
    except metadata.PackageNotFoundError:
        raise UserError("This copy of the grader is not installed. Install it with pip, and try again.") from None


def _packages(course: Course) -> list[str]:
    """course.yaml has the names that are imported, such as sklearn, and pip needs others, such as scikit-learn."""
    wanted = [name.partition(".")[0] for name in course.settings.packages if name not in sys.stdlib_module_names]
    known = metadata.packages_distributions() if wanted else {}
    if absent := [name for name in wanted if name not in known]:
        raise UserError(f"The course allows {absent[0]}, which is not installed here. Install it, and try again.")
    return sorted({distribution for name in wanted for distribution in known[name]})
