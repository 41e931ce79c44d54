"""Landlock: deny every kind of file access that this kernel knows of, then grant what the policy allows."""

import os
import stat
import struct
from collections.abc import Iterable
from pathlib import Path

from grader.sandbox.backends.linux import kernel
from grader.sandbox.file_policy import FilePolicy

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(1, 6))
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
_WRITE = _READ_FILE | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_FILE_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # 16 from then on
_OWN_MAPS = "/proc/self/maps"  # scikit-learn looks there for its thread pools


class Landlock:
    """Two layers, both of which must allow an access.

    The first has hundreds of rules, and is built once. The second has a handful, and is built by each worker: it
    narrows the writable folder and /proc to that worker's own part.
    """

    def __init__(self, policy: FilePolicy) -> None:
        abi = kernel.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
        self._rights = (1 << _FILE_RIGHTS_BY_ABI.get(abi, 16)) - 1
        tcp = 0b11 if abi >= 4 else 0
        signals_and_sockets = 0b11 if abi >= 6 else 0
        self._handled = struct.pack("QQQ", self._rights, tcp, signals_and_sockets)
        readable = (*policy.python, *policy.system)
        self._shared = self._ruleset((*readable, "/proc"), policy.writable)
        closed = {Path(policy.writable), *Path(policy.writable).parents, Path("/proc")}
        lineages = ([*reversed(path.parents), path] for path in map(Path, map(os.path.realpath, readable)))
        self._widest = {str(next(step for step in lineage if step not in closed)) for lineage in lineages}
        kernel.drop_capabilities()

    def enter(self, scratch: str) -> None:
        for ruleset in (self._ruleset((*self._widest, _OWN_MAPS), scratch), self._shared):
            kernel.syscall(_RESTRICT_SELF, ruleset, 0)
            os.close(ruleset)

    def _ruleset(self, readable: Iterable[str], writable: str) -> int:
        ruleset = kernel.syscall(_CREATE_RULESET, self._handled, len(self._handled), 0)
        for path, rights in {**dict.fromkeys(readable, 0), os.devnull: _WRITE_FILE, writable: _WRITE}.items():
            try:
                descriptor = os.open(path, os.O_PATH)
            except OSError:
                continue
            rights |= _READ_FILE | (_READ_DIR if stat.S_ISDIR(os.fstat(descriptor).st_mode) else 0)
            kernel.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights & self._rights, descriptor), 0)
            os.close(descriptor)
        return ruleset
