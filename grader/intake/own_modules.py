"""The student's own modules and packages, which their exercises may import."""

import re

from grader.intake.file_names import module_of, normalised
from grader.intake.limits import UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.model.text import listed

_WORD = re.compile(r"\w+")


def own_modules(
    listing: Listing, files: list[ListedFile], exercise_folders: set[str], exercises: dict[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Source by module name, and by top-level name what is wrong with those that cannot be used.

    Modules and packages in `exercise_folders` are always taken. A folder with no __init__.py, and what lies
    one folder further out, is taken only if the code names it.
    """
    beside = _by_top_name(files, exercise_folders)
    outer = _by_top_name(
        files, {folder[: folder.rfind("/", 0, -1) + 1] for folder in exercise_folders} - exercise_folders
    )
    available = {top: modules for top, modules in (outer | beside).items() if top not in (*exercises, "exercises")}
    wanted = {top for top, modules in beside.items() if top in modules or f"{top}.__init__" in modules}
    code: dict[str, str] = {}
    faults: dict[str, str] = {}
    unsearched = [*exercises.values()]
    while available:
        if not wanted >= available.keys():
            wanted.update(word for text in unsearched for word in _WORD.findall(text))
        unsearched = []
        if not (due := sorted(wanted & available.keys())):
            break
        for top in due:
            for name, candidates in available.pop(top).items():
                try:
                    code[name] = _one_text(listing, candidates, name)
                    unsearched.append(code[name])
                except UnreadableFileError as error:
                    faults[top] = str(error)
    for name in [*code]:
        while name := name.rpartition(".")[0]:
            if name not in code:
                code.setdefault(f"{name}.__init__", "")
    return dict(sorted(code.items())), faults


def _by_top_name(files: list[ListedFile], exercise_folders: set[str]) -> dict[str, dict[str, list[ListedFile]]]:
    found: dict[str, dict[str, list[ListedFile]]] = {}
    for file in files:
        folder = max((folder for folder in exercise_folders if file.folder.startswith(folder)), key=len, default=None)
        if folder is None or not (module := module_of(file.node.name)):
            continue
        parts = [*file.folder[len(folder) :].split("/")[:-1], module]
        if parts != ["__init__"] and all(part.isidentifier() for part in parts):
            found.setdefault(parts[0], {}).setdefault(".".join(parts), []).append(file)
    return found


def _one_text(listing: Listing, candidates: list[ListedFile], name: str) -> str:
    # Beside a file with the very name, its renamed copies are ones that Python never imported.
    exact = [file for file in candidates if file.node.name == f"{name.rpartition('.')[2]}.py"]
    texts = {}
    for file in exact or candidates:
        try:
            texts[file.path] = listing.text(file)
        except UnreadableFileError as error:
            raise UnreadableFileError(f"{file.path} {error}.") from error
    if len(texts) > 1 and len({normalised(text) for text in texts.values()}) > 1:
        raise UnreadableFileError(f"{listed([*texts])} differ, and each could be the module {name}.")
    return next(iter(texts.values()))
