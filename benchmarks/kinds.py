"""Time rope-grader beside plain pytest on one test file, for each kind of course, and print a Markdown table."""

import argparse
import gzip
import json
import shutil
import tempfile
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from classes import write_files, write_student
from measuring import row, seconds, side_by_side
from ours import Ours
from peers import Pytest

COURSES = Path(__file__).resolve().parent / "courses"
LIBRARIES = ("pandas==3.1.2", "torch==2.13.0")


@dataclass
class Kind:
    title: str
    students: int
    module: str
    reference: str
    faulty: list[str]  # every second student hands in one of these
    tests: str
    packages: tuple[str, ...] = ()
    for_pytest: dict[str, str] = field(default_factory=dict)  # further files

    def write(self, root):
        """Returns the students' folders."""
        settings = f"title: T\npackages: [{', '.join(self.packages)}]\nexercises: {{{self.module}: {{points: 100}}}}"
        files = {
            "course/exercises/course.yaml": settings,
            f"course/exercises/{self.module}.py": "",
            f"course/solutions/{self.module}.py": self.reference,
            f"course/solutions/checks/test_{self.module}.py": self.tests,
        }
        write_files(root, files)
        sources = islice(cycle(one for faulty in self.faulty for one in (self.reference, faulty)), self.students)
        return [
            write_student(root / "class" / f"s{n:04d}", {f"{self.module}.py": one}) for n, one in enumerate(sources)
        ]


def own_kind(folder, title, students, module, slips, packages=()):
    files = {file.name: file.read_text() for file in (COURSES / folder).glob("*.py")}
    reference, tests = files.pop(f"{module}.py"), files.pop(f"test_{module}.py")
    assert all(old in reference for old in slips)
    return Kind(
        title, students, module, reference, [reference.replace(*slip) for slip in slips.items()], tests, packages, files
    )


KINDS = {
    "frames": own_kind(
        "frames", "DataFrames", 40, "sales", {".str.lower()": "", '"left"': '"inner"', '"] * o': '"] + o'}, ("pandas",)
    ),
    "tensors": own_kind(
        "tensors",
        "Tensors",
        40,
        "layers",
        {"** 0.5": "", "unbiased=False": "unbiased=True", ").mean()": ").sum()"},
        ("torch",),
    ),
    "scripts": own_kind("scripts", "Scripts", 100, "summary", {"sorted(": "list(", "/ len": "// len"}),
}


def outside_kind(file, name):
    [suite] = [one for one in json.loads(gzip.decompress(file.read_bytes())) if one["name"] == name]
    example, faulty = (suite["work"][version]["source"] for version in ("example", "faulty"))
    return Kind(f"The `unittest` suite {name}", 100, suite["module"], example, [faulty], suite["tests"])


class PytestOn(Pytest):
    """In the grader's own environment, so that both have the same libraries."""

    def __init__(self, root, kind, bin):
        self.tests = f"test_{kind.module}.py"
        self.settle(root, bin, write_files(root / "assignment", {self.tests: kind.tests, **kind.for_pytest}))

    def one(self, cwd):
        shutil.copytree(cwd / "exercises", cwd, dirs_exist_ok=True)
        super().one(cwd)


def compare(kind, root, ours, args):
    students, peer = kind.write(root), PytestOn(root / "pytest", kind, ours.bin)
    scores = {}

    def grade(*options):
        scores["ours"] = ours.grade(root / "class", args.workers, root / "course", options=options)

    times = side_by_side(
        args.rounds,
        quiet=partial(seconds, partial(grade, "--no-explain")),
        default=partial(seconds, grade),
        pytest=partial(seconds, lambda: scores.update(pytest=peer.grade_class(students, args.workers))),
    )
    checks = max(scores["pytest"].values())
    if {name: round(score * checks / 100) for name, score in scores["ours"].items()} != scores["pytest"]:
        raise SystemExit(f"{kind.title}: pytest and rope-grader disagree on the scores.")
    ours_text = [f"{times[name]:.1f} s, {times['pytest'] / times[name]:.1f}x" for name in ("quiet", "default")]
    row(f"{kind.title}, {checks} checks, {kind.students} students", f"{times['pytest']:.1f} s", *ours_text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*KINDS], help="of kinds, or of suites in --suites")
    parser.add_argument("--suites", type=Path, help="gzipped JSON: a list of {name, module, tests, work}")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    if not args.suites and (unknown := {*args.names} - KINDS.keys()):
        parser.error(f"{min(unknown)} is not one of {', '.join(KINDS)}, and there is no --suites")
    with tempfile.TemporaryDirectory() as scratch:
        ours = Ours(Path(scratch), "libraries", libraries=LIBRARIES)
        print("| Course | pytest | `--no-explain` | Default |\n|---|---|---|---|")
        for name in args.names:
            compare(KINDS.get(name) or outside_kind(args.suites, name), Path(scratch, name), ours, args)


if __name__ == "__main__":
    main()
