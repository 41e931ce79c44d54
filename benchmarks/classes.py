"""Made-up classes, the same every time. No two students' files are identical."""

from itertools import cycle, islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FORTY = ROOT / "benchmarks" / "assignment" / "ours"

EX1, EX2 = "ex1_relative_distance.py", "ex2_distinct_vectors.py"
BUGS = {  # file, old text, new text
    "correct": (EX1, "", ""),
    "half_split": (EX1, "[2 * i, 2 * i + 1]", "[i, i + len(vec) // 2]"),
    "clockwise": (EX1, "np.sin(theta)", "-np.sin(theta)"),
    "wrong_freqs": (EX1, "np.arange(0, d, 2)", "np.arange(d // 2)"),
    "unsigned_offset": (EX1, "setdefault(m - n", "setdefault(abs(m - n)"),
    "unfinished": (EX2, "return ", "raise NotImplementedError  # "),
    "hangs": (EX1, "    out = np.zeros(len(vec))", "    while True:\n        pass"),
    "counts_for_ever": (
        EX1,
        "    out = np.zeros(len(vec))",
        "    while pos != 0.5:\n        pos += 1",
    ),
    "wanders_for_ever": (
        EX1,
        "    out = np.zeros(len(vec))",
        "    while pos != 0.5:\n        pos = (5 * pos + 1) % 2**40",
    ),
}
FAULTY = ["half_split", "clockwise", "wrong_freqs", "unsigned_offset", "unfinished"]
HALF_RIGHT = [kind for faulty in FAULTY for kind in ("correct", faulty)]


def forty_class(folder, size, kinds=HALF_RIGHT):
    """Submissions to the course of forty checks. Returns their folders."""
    solutions = {file.name: file.read_text() for file in FORTY.glob("solutions/*.py")}
    students = []
    for number, kind in enumerate(islice(cycle(kinds), size)):
        file, old, new = BUGS[kind]
        assert old in solutions[file]
        students.append(
            write_student(folder / f"s{number:04d}_{kind}", solutions | {file: solutions[file].replace(old, new)})
        )
    return students


def rope_class(folder, size):
    """The RoPE references with one labelled test case laid over each. Two in three have a fault."""
    solutions = {file.name: file.read_text(encoding="utf-8") for file in ROOT.glob("solutions/*.py")}
    for number, case in enumerate(islice(cycle(sorted(ROOT.glob("tests/data/cases/*-*"))), size)):
        own = {file.name: file.read_text(encoding="utf-8-sig") for file in case.glob("*.py")}
        student = write_student(folder / f"s{number:04d}", solutions | own)
        for sheet in (*ROOT.glob("solutions/*.answers.yaml"), *ROOT.glob("solutions/*.md")):
            (student / sheet.name).write_bytes(sheet.read_bytes())


def write_student(folder, files):
    return write_files(folder, {f"exercises/{name}": f"{text}\n# {folder.name}\n" for name, text in files.items()})


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
