"""The student's own modules and packages, which their exercises may import."""

import re

from grader.intake.file_names import module_of, normalised
from grader.intake.limits import UnreadableFileError
from grader.intake.listing import ListedFile, Listing
from grader.model.text import listed

_WORD = re.compile(r"\w+")


def own_modules(
    listing: Listing, files: list[ListedFile], places: dict[str, str], exercises: dict[str, str], provided: set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Source by module name, and what is wrong with those that cannot be used.

    `places` has the folder that each exercise came from. Modules and packages beside them are always taken. A folder
    with no __init__.py, and what lies one folder further out, is taken only if the code names it.
    """
    roots, bare = set(), set()
    for exercise, folder in places.items():
        package = "".join(f"{part}/" for part in exercise.split(".")[:-1])
        if f"/{folder}".endswith(f"/{package}"):
            roots.add(folder.removesuffix(package))
        else:
            roots.add(folder)
            bare.add((folder, package))
    # What lies beside a module that came without its package's folder belongs to that package too.
    moved = [
        (folder + package + file.folder.removeprefix(folder), file)
        for folder, package in sorted(bare)
        for file in files
        if file.folder.startswith(folder) and not file.folder.startswith(folder + package)
    ]
    located = [*((file.folder, file) for file in files), *moved]
    taken = {*exercises, *provided}
    beside = _by_top_name(located, roots, taken)
    outer = _by_top_name(located, {root[: root.rfind("/", 0, -1) + 1] for root in roots} - roots, taken)
    available = {top: modules for top, modules in (outer | beside).items() if top not in (*taken, "exercises")}
    wanted = {top for top, modules in beside.items() if top in modules or f"{top}.__init__" in modules}
    wanted |= {exercise.partition(".")[0] for exercise in exercises}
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
                    faults[name] = str(error)
    for name in [*code, *exercises]:
        while name := name.rpartition(".")[0]:
            if name not in code and f"{name}.__init__" not in taken:
                code.setdefault(f"{name}.__init__", "")
    return dict(sorted(code.items())), faults


def _by_top_name(
    files: list[tuple[str, ListedFile]], roots: set[str], taken: set[str]
) -> dict[str, dict[str, list[ListedFile]]]:
    found: dict[str, dict[str, list[ListedFile]]] = {}
    for folder, file in files:
        root = max((root for root in roots if folder.startswith(root)), key=len, default=None)
        if root is None or not (module := module_of(file.node.name)):
            continue
        parts = [*folder[len(root) :].split("/")[:-1], module]
        if parts != ["__init__"] and all(part.isidentifier() for part in parts) and ".".join(parts) not in taken:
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
