"""The packages that students may import: loading them, and finding the files that they need."""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from grader.model.errors import UserError
from grader.values import table

# Loaded once, before any worker is forked. Other modules of the standard library load on demand.
_COMMON = ("numpy.random", "numpy.linalg", "cmath", "dataclasses", "typing", "copy")
# On first import pyplot writes a font cache, which a confined worker could not.
_ALSO_LOAD = {"matplotlib": "matplotlib.pyplot"}


class Packages(NamedTuple):
    names: frozenset[str]  # importable, dependencies included
    paths: frozenset[Path]


def find(allowed: Sequence[str]) -> Packages:
    home = Path(np.__file__).parent
    names, paths = {"numpy"}, {home, home.with_name("numpy.libs")}
    for package in allowed:
        top = package.partition(".")[0]
        spec = find_spec(top)
        if spec is None:
            raise UserError(
                f"course.yaml allows the package '{package}', but it is not installed beside the grader. "
                "Install it, and list it by the name that students import."
            )
        names.add(top)
        paths.update(map(Path, spec.submodule_search_locations or [spec.origin or ""]))
    if allowed:
        for path in _installed_with(names):
            paths.add(path)
            names.add(path.name.partition(".")[0])
    return Packages(frozenset(names), frozenset(path for path in paths if path.is_absolute()))


def load(found: Packages, allowed: Sequence[str], used: Sequence[str]) -> None:
    """So that their time and memory are spent once, and outside every student's budget."""
    for module in (*_COMMON, *allowed, *(_ALSO_LOAD[name] for name in found.names & _ALSO_LOAD.keys())):
        import_module(module)
    for module in used:
        with suppress(ImportError):  # it may be the name of a function
            import_module(module)
    table.load(found.names & sys.modules.keys())
    np.ones((200, 200)) @ np.ones((200, 200))  # BLAS takes its buffers now


def _installed_with(names: set[str]) -> set[Path]:
    """The top-level files and folders of these packages' distributions, and of all that those require."""
    from importlib import metadata  # slow to import, and most courses allow no more than NumPy

    def tops(distribution: metadata.Distribution) -> set[str]:
        return {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}

    owners = metadata.packages_distributions()
    pending = [owner for name in names for owner in owners.get(name, [name])]
    seen: set[str] = set()
    paths: set[Path] = set()
    while pending:
        name = pending.pop()
        distribution = None if name in seen else next(iter(metadata.distributions(name=name)), None)
        seen.add(name)
        if distribution:
            paths.update(Path(str(distribution.locate_file(top))) for top in tops(distribution))
            required = (line for line in distribution.requires or () if "extra" not in line.partition(";")[2])
            pending += [re.split(r"[^\w.-]", line)[0] for line in required]
    return paths
