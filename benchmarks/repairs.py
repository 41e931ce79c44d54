"""Grade real students' wrong programs, count those that get a repair, and prove each repair by grading it.

    python benchmarks/repairs.py FILE.json.gz... [--every N] [--start N]

Each file is JSON with `name`, `prelude`, `reference`, `tests` (a call and its expected value, as Python) and
`programs`, a map from a label to Python source. Labels that start with "correct" are left out.
"""

import argparse
import ast
import gzip
import json
import tempfile
import time
from pathlib import Path

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.model.submission import Submission


def write_course(data, root):
    functions = [node for node in ast.parse(data["reference"]).body if isinstance(node, ast.FunctionDef)]
    checks = (
        f"def test_{n}(student):\n    assert student.{call} == {want}\n" for n, (call, want) in enumerate(data["tests"])
    )
    files = {
        "exercises/course.yaml": "title: Real\nseed: real\nexercises:\n  work: {points: 100}\n",
        "exercises/work.py": "".join(
            f"def {f.name}({ast.unparse(f.args)}):\n    raise NotImplementedError\n" for f in functions
        ),
        "solutions/work.py": data["prelude"] + data["reference"],
        "solutions/checks/test_work.py": "\n".join([data["prelude"], *checks]),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    return load_course(root)


def measure(grader, source):
    """Whether it got an example, and a repair, and the seconds that the search took."""
    work = Submission(student="sam", code={"work": source})
    graded = grader.grade(work)
    start = time.perf_counter()
    diagnoses = grader.search(graded, work.code).items[0].diagnoses
    seconds = time.perf_counter() - start
    repairs = [found.repair.source for found in diagnoses if found.repair]
    is_repaired = (
        bool(repairs) and grader.grade(Submission(student="sam", code={"work": repairs[-1]})).items[0].all_passed
    )
    assert is_repaired or not repairs or len(repairs) < len(diagnoses), f"a false repair of:\n{source}"
    return any(found.example for found in diagnoses), is_repaired, seconds


def row(name, found):
    examples, repairs, seconds = (sum(column) / len(found) for column in zip(*found, strict=True))
    print(f"| {name} | {len(found)} | {examples:.0%} | {repairs:.0%} | {seconds:.2f} s |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--start", type=int, default=0)
    options, everything = parser.parse_args(), []
    print("| Assignment | Wrong programs | Get an example | Get a repair | Mean search |\n|---|---|---|---|---|")
    for file in options.files:
        data = json.loads(gzip.decompress(file.read_bytes()))
        wrong = [source for label, source in data["programs"].items() if not label.startswith("correct")]
        with tempfile.TemporaryDirectory() as folder, Grader(write_course(data, Path(folder).resolve())) as grader:
            found = [measure(grader, data["prelude"] + source) for source in wrong[options.start :: options.every]]
            assert not grader.problems, grader.problems
        row(f"`{data['name']}`", found)
        everything += found
    row("All", everything)
