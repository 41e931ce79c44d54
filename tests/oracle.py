"""Run one test file under plain pytest and under the grader, on the same work, and compare the verdicts."""

import os
import subprocess
import sys
from textwrap import dedent
from xml.etree import ElementTree

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.model.submission import Submission
from tests.support import write_files

# Forks for each folder, since starting pytest afresh is most of its time.
PLAIN = """
import os, sys, importlib, pytest
for name in sys.argv[1].split():
    importlib.import_module(name)
for folder in sys.argv[2:]:
    if not (pid := os.fork()):
        os.chdir(folder)
        pytest.main(["-q", "--tb=no", "-pno:cacheprovider", "--junitxml=verdicts.xml", "--rootdir=.", "-c", os.devnull])
        os._exit(0)
    os.waitpid(pid, 0)
"""


def edited(source, *edits):
    """`source` with each old text, which must be in it, replaced by the new one after it."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


class Oracle:
    """`variants` has, by name, the edits that make each further submission from the right one."""

    def __init__(self, folder, work, checks, variants, settings="", packages=(), beside=None, public=None):
        self.works = {"right": dedent(work)} | {name: edited(dedent(work), *edits) for name, edits in variants.items()}
        beside, public = beside or {}, public or {}
        manifest = f"title: T\nseed: s\nexercises:\n  work: {{points: 10}}\npackages: {list(packages)}\n{settings}"
        course = {"exercises/course.yaml": manifest, "exercises/work.py": "", "solutions/work.py": work}
        course |= {f"solutions/checks/{name}": text for name, text in {"test_work.py": checks, **beside}.items()}
        write_files(folder / "course", course | {f"exercises/{name}": text for name, text in public.items()})
        self._folders = {name: folder / f"plain{index}" for index, name in enumerate(self.works)}
        for name, source in self.works.items():
            write_files(self._folders[name], {"work.py": source, "test_work.py": checks, **beside, **public})
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1"}
        environment.pop("PYTEST_ADDOPTS", None)
        self.grader = Grader(load_course(folder / "course"), unconfined_ok=True)
        self.grader.start()
        command = [sys.executable, "-c", PLAIN, " ".join(["numpy", *packages]), *map(str, self._folders.values())]
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.grader.close()

    def item(self, name):
        return self.grader.grade(Submission(student="sam", code={"work": self.works[name]})).items[0]

    def plain(self, name):
        """Whether plain pytest passed each test, by its id."""
        verdicts = {}
        for case in ElementTree.parse(self._folders[name] / "verdicts.xml").iter("testcase"):
            id = "::".join([*case.get("classname").partition("test_work")[2].split(".")[1:], case.get("name")])
            is_bad = any(case.find(kind) is not None for kind in ("failure", "error", "skipped"))
            verdicts[id] = verdicts.get(id, True) and not is_bad
        return verdicts

    def assert_agrees(self, name):
        """A variant whose name starts with "style" is right too. Any other must fail something."""
        self.grader.problems.clear()
        checks, plain = self.item(name).checks, self.plain(name)
        assert plain, "plain pytest ran nothing"
        is_right = name == "right" or name.startswith("style")
        assert all(plain.values()) == is_right, f"the case is unsound: plain pytest gives {plain}"
        assert not self.grader.problems, "\n".join(self.grader.problems)
        differing = {one.id: one.message or one.status for one in checks if (one.status == "passed") != plain[one.id]}
        assert not differing, differing
        assert {check.id for check in checks} == plain.keys()
