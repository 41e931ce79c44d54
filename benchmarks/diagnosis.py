"""How often does the feedback name a student's mistake? Usage: python benchmarks/diagnosis.py [CASES]

A file of cases holds correct submissions, each followed by edits that put one fault in it:

    @@ EXERCISE STYLE
    the source, to the next marker
    !! GROUP FUNCTION | what is wrong | old text | new text

In an edit, \\n is a line break. A submission may import the first correct one of each earlier exercise.
Whether a hint is true takes a reader, so each is printed under its label.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.course.load import bundled_root, load_course
from grader.grading.grader import Grader
from grader.model.result import Item
from grader.model.submission import Submission

CASES = Path(__file__).resolve().parents[1] / "tests" / "data" / "diagnosis.txt"


class Case(NamedTuple):
    exercise: str
    code: dict[str, str]
    about: str
    group: str = "correct"
    function: str = ""  # the one at fault


def read_cases(file: Path) -> Iterator[Case]:
    earlier: dict[str, str] = {}
    for block in ("\n" + file.read_text(encoding="utf-8").rstrip("\n")).split("\n@@ ")[1:]:
        head, *edits = block.split("\n!! ")
        title, source = head.split("\n", 1)
        exercise, style = title.split()
        earlier.setdefault(exercise, source)
        yield Case(exercise, earlier | {exercise: source}, style)
        for edit in edits:
            label, about, old, new = edit.replace("\\n", "\n").split(" | ")
            if source.count(old) != 1:
                raise ValueError(f"{title}, {about}: the old text must occur once")
            yield Case(exercise, earlier | {exercise: source.replace(old, new)}, f"{style}, {about}", *label.split())


def findings(case: Case, item: Item) -> dict[str, bool]:
    full = item.score == item.max_score
    if not case.function:
        return {"verdict right": full, "diagnosed": bool(item.diagnoses)}
    root = item.diagnoses[0] if item.diagnoses and item.diagnoses[0].function == case.function else None
    return {
        "verdict right": not full and not item.ungraded,
        "right function": bool(root),
        "known mistake": bool(root and root.mistake),
        "general fault": bool(root and root.fault),
        "others blamed too": any(diagnosis.function != case.function for diagnosis in item.diagnoses[1:]),
    }


def main(file: Path) -> None:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with Grader(load_course(bundled_root()), unconfined_ok=True) as grader:
        for case in read_cases(file):
            (item,) = grader.grade(Submission(student="case", code=case.code), only={case.exercise}).items
            tallies[case.group].update({"cases": 1} | {name: int(met) for name, met in findings(case, item).items()})
            print(f"{case.group} {case.function or case.exercise} ({case.about}): {item.score:g}/{item.max_score:g}")
            for diagnosis in item.diagnoses:
                print(f"    [{diagnosis.mistake or diagnosis.fault or 'unexplained'}] {diagnosis.hint}")
    for group, tally in tallies.items():
        print(f"{group}: " + ", ".join(f"{name} {count}" for name, count in tally.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else CASES)
