"""What a worker may read and write. Landlock, seccomp, the jail and the probe all follow this one policy."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

_SYSTEM_FILES = (
    *("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/dev/urandom"),
    # Libraries read these to count the cores.
    *("/proc/cpuinfo", "/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max"),
    *("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
)


@dataclass(frozen=True)
class FilePolicy:
    python: tuple[str, ...]  # readable: the standard library and the allowed packages
    system: tuple[str, ...]  # readable too, but a jail does without: shared libraries, time zones and the like
    writable: str  # each worker may use one folder in this, for plain files and folders only
    secrets: tuple[str, ...]  # files that the probe must fail to read
    most_open_files: int = 64


def policy_for(packages: Iterable[Path], writable: str, hidden: Iterable[str], secrets: Iterable[str]) -> FilePolicy:
    """A folder that holds a `hidden` one is replaced by its other entries."""
    hidden = [*hidden, str(Path(writable).parent)]
    python = _without([_standard_library(), *_extension_folders(), *map(str, packages)], hidden)
    return FilePolicy((*python,), (*_without(_library_folders(), hidden), *_SYSTEM_FILES), writable, (*secrets,))


def _library_folders() -> set[str]:
    """The folders of the shared libraries in use, where a module imported later will find its own."""
    maps = Path("/proc/self/maps")
    mapped = {line.split(maxsplit=5)[-1] for line in maps.read_text().splitlines()} if maps.exists() else set()
    libraries = {Path(file) for file in mapped if file.startswith("/")}
    return {str(file.parent) for file in libraries if file.name.startswith("lib") and ".so" in file.name}


def _standard_library() -> str:
    return str(Path(os.__file__).parent)


def _extension_folders() -> list[str]:
    return [entry for entry in sys.path if entry.endswith("lib-dynload")]


def _without(roots: Iterable[str], hidden: Iterable[str]) -> list[str]:
    # Other installed packages are hidden too: one of them may be a course.
    installed = [entry for entry in sys.path if entry != _standard_library() and entry not in _extension_folders()]
    installed.append(f"{_standard_library()}/site-packages")
    secrets = {os.path.realpath(path) for path in (*hidden, *installed)}
    above_secrets = {str(parent) for secret in secrets for parent in Path(secret).parents}

    def parts(path: str) -> Iterator[str]:
        if path in above_secrets and path not in secrets:
            for entry in os.scandir(path):
                if not entry.is_symlink():  # a link's target is granted on its own merits, or not at all
                    yield from parts(entry.path)
        elif path not in secrets:
            yield path

    return sorted({part for root in roots if Path(root).exists() for part in parts(os.path.realpath(root))})
