"""Time rope-grader's other commands on small and large inputs, and print a Markdown table."""

import shutil
import tempfile
from pathlib import Path

from classes import FAULTY, ROOT, forty_class, rope_class, write_files
from measuring import seconds
from ours import Ours

WORKERS = 2


def row(work, time):
    print(f"| {work} | {time:.2f} s |", flush=True)


def classes(root, ours):
    row("`demo`", seconds(lambda: ours.run("demo")))
    rope_class(root / "rope", 210)
    out = root / "out"
    for work in ("`grade`, the RoPE course, 210 students, two in three with a fault", "the same again, unchanged"):
        row(work, seconds(lambda: ours.grade(root / "rope", WORKERS, None, out)))
    quiet = seconds(lambda: ours.grade(root / "rope", WORKERS, None, options=["--no-explain"]))
    row("the same afresh, with `--no-explain`", quiet)
    for name in ("canvas", "junit", "markdown"):
        row(f"`export --to {name}` of those", seconds(lambda: ours.run("export", out, "--to", name)))  # noqa: B023
    forty_class(root / "failing", 100, FAULTY)
    row("`grade`, 40 checks, 100 students who all fail", seconds(lambda: ours.grade(root / "failing", WORKERS)))


def large_arrays(root, ours):
    check = "import numpy as np\nfrom grader import expect\ndef test_it(student):\n    x = np.ones(6_250_000)\n"
    files = {
        "exercises/course.yaml": "title: Large\nexercises: {work: {points: 1}}",
        "exercises/work.py": "",
        "solutions/work.py": "def double(x):\n    return 2 * x",
        "solutions/checks/test_work.py": check + "    for _ in range(10):\n        expect(student.double(x), 2 * x)",
    }
    course = write_files(root / "large", files)
    row("`grade`, ten calls with 50 MB each way", seconds(lambda: ours.grade(course / "solutions", 1, course)))


def large_bank(root, ours):
    questions = (f'  - {{id: q{n}, type: number, ask: "What is ${n} + 1$?", answer: {n + 1}}}' for n in range(1000))
    files = {
        "exercises/course.yaml": "title: Bank\nquizzes: {bank: {points: 1}}",
        "quizzes/bank.yaml": "title: Bank\nquestions:\n" + "\n".join(questions),
    }
    course = write_files(root / "bank", files)
    for work in ("first question of `practice`, from a new bank of 1,000", "the same again"):
        row(work, ours.first_question("practice", cwd=course))
    for name in ("qti", "moodle-xml", "anki"):
        time = seconds(lambda: ours.run("export", "--to", name, "-o", root / name, cwd=course))  # noqa: B023
        row(f"`export --to {name}` of that bank", time)


def study_and_author(root, ours):
    row("`start`", seconds(lambda: ours.run("start", root / "study")))
    for file in ROOT.glob("solutions/*.py"):
        shutil.copy(file, root / "study" / "exercises")
    row("`check` of one RoPE exercise, from cold", seconds(lambda: ours.run("check", "ex1", cwd=root / "study")))
    for exercise in ("ex1_relative_distance", "ex3_larger_dimensions"):
        row(f"save to verdict, {exercise}", ours.save_to_verdict(root / "study", exercise))
    row("`release`", seconds(lambda: ours.run("release", root / "handout")))
    row("`verify --mutate`, the RoPE course", seconds(lambda: ours.run("verify", "--mutate")))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        ours = Ours(root)
        print("| Work | Time |\n|---|---|")
        for part in (classes, large_arrays, large_bank, study_and_author):
            part(root, ours)


if __name__ == "__main__":
    main()
