"""Time rope-grader beside other graders on the same 40 checks, class and cores, and print a Markdown table."""

import argparse
import shutil
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

from classes import FORTY, forty_class
from measuring import peak_mb, row, seconds, side_by_side
from ours import Ours
from peers import PEERS


def compare_classes(root, ours, peers, args):
    students = forty_class(root / "class", args.students)
    # Follow-through gives points that no peer does, so agreement is tested, untimed, without it.
    strict = shutil.copytree(FORTY, root / "strict")
    with (strict / "exercises" / "course.yaml").open("a") as file:
        file.write("follow_through: false\n")
    expected = ours.grade(root / "class", args.workers, strict)

    def peer_run(peer):
        if peer.grade_class(students, args.workers) != expected:
            raise SystemExit(f"{peer.name} and rope-grader disagree on the scores.")

    runs = {name: partial(seconds, partial(peer_run, peer)) for name, peer in peers.items()}
    settings = {"`--no-explain`": ["--no-explain"], "default settings": []}
    for name, options in settings.items():
        runs[name] = partial(seconds, partial(ours.grade, root / "class", args.workers, options=options))
    times = side_by_side(args.rounds, **runs)
    rates = {name: 60 * args.students / time for name, time in times.items()}
    for own, name in product(settings, peers):
        ratio = f"{rates[own] / rates[name]:.2f}x as fast"
        row(f"class of {args.students}, {own}, a minute", f"{rates[own]:.0f}", f"{name} {rates[name]:.0f}", ratio)
    return students[0], rates["gradescope"]


def compare_single_runs(root, ours, peers, student):
    ours.run("start", "study")
    times = side_by_side(
        15,
        pytest=lambda: seconds(lambda: peers["pytest"].grade([student])),
        gradescope=lambda: seconds(lambda: peers["gradescope"].grade([student])),
        cold=lambda: seconds(lambda: ours.grade(student, 1)),
        help=lambda: seconds(lambda: ours.run("--help")),
        quiz=lambda: ours.first_question("quiz", "checkpoint", cwd=root / "ours" / "study"),
        practice=lambda: ours.first_question("practice", cwd=root / "ours" / "study"),
    )
    workspace = shutil.copytree(student, root / "workspace")
    times["watch"] = ours.save_to_verdict(workspace, "ex1_relative_distance", "--course", FORTY)
    for work, name, peer in (
        ("one submission from cold", "cold", "pytest"),
        ("save to verdict in `check --watch`", "watch", "gradescope"),
        ("`--help`", "help", "pytest"),
        ("first question of `quiz`", "quiz", "pytest"),
        ("first question of `practice`", "practice", "pytest"),
    ):
        row(work, f"{times[name]:.3f} s", f"{peer} {times[peer]:.3f} s", f"{times[name] / times[peer]:.2f} of its time")


def compare_sizes(root, ours, workers, best_rate):
    forty_class(root / "thousand", 1000)
    run = partial(seconds, lambda: ours.grade(root / "thousand", workers, out=root / "regraded"))
    first, again = run(), side_by_side(3, again=run)["again"]
    rate = 60 * 1000 / first
    row(
        "class of 1,000, a minute",
        f"{rate:.0f}",
        f"gradescope, above, {best_rate:.0f}",
        f"{rate / best_rate:.2f}x as fast",
    )
    row("regrade of 1,000, unchanged", f"{again:.2f} s", f"first run {first:.1f} s", f"{first / again:.0f}x as fast")
    figures = []
    for size in (500, 5000):
        forty_class(folder := root / str(size), size)
        memory = []
        time = seconds(lambda: memory.append(peak_mb(lambda: ours.grade(folder, workers))))  # noqa: B023
        figures.append((memory[0], 1000 * time / size))
    (small_mb, small_ms), (large_mb, large_ms) = figures
    row("peak memory, 5,000 students", f"{large_mb:.0f} MB", f"500: {small_mb:.0f} MB", f"{large_mb / small_mb:.2f}x")
    row("time a student, 5,000", f"{large_ms:.1f} ms", f"500: {small_ms:.1f} ms", f"{large_ms / small_ms:.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=[], help="besides gradescope and pytest")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="leave out the classes of 500 to 5,000")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        names = dict.fromkeys(["gradescope", "pytest", *args.peers])
        for name in names:
            (root / name).mkdir()
        ours, peers = Ours(root / "ours"), {name: PEERS[name](root / name) for name in names}
        print("| Work | rope-grader | Against | Ratio |\n|---|---|---|---|")
        student, best_rate = compare_classes(root, ours, peers, args)
        compare_single_runs(root, ours, peers, student)
        if not args.quick:
            compare_sizes(root, ours, args.workers, best_rate)


if __name__ == "__main__":
    main()
