"""Outside the scratch folder, a check may use only the paths that it uses for the reference, and no more often.

A name can reach a check from the student's code in any form, so no search of what that code gave could rule it out.
"""

import os
from collections import Counter
from pathlib import Path

from grader.sandbox.installed import library_folders

# By check, how often it used each path.
PathUses = dict[str, dict[str, int]]


class OutsidePaths:
    def __init__(self, course_root: Path) -> None:
        self.by_reference: PathUses = {}
        self.refused_in: set[str] = set()  # exercises, for which the reference may not have been run yet
        self._uses: Counter[str] = Counter()
        folders = map(os.path.realpath, (*library_folders(), "/usr/share", "/sys"))
        self._public = tuple(folder + os.sep for folder in folders)
        # A course may be installed as a package, or have its virtual environment inside it.
        root = os.path.realpath(course_root) + os.sep
        self._secret = (root,) if root.startswith(self._public) else ()

    def begin(self) -> None:
        self._uses.clear()

    def allow(self, path: str, exercise: str, check: str, *, is_trusted: bool, is_reading: bool) -> bool:
        if not is_reading:
            path = f"change {path}"
        elif path.startswith(self._public) and not path.startswith(self._secret):
            return True
        self._uses[path] += 1
        known = self.by_reference.setdefault(check or exercise, {})
        if is_trusted:
            known[path] = max(known.get(path, 0), self._uses[path])
        elif self._uses[path] > known.get(path, 0):
            self.refused_in.add(exercise)
            return False
        return True
