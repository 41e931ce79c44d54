"""Time this checkout beside an earlier commit, where no other grader does the same work, and print a Markdown table."""

import argparse
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from classes import FORTY, ROOT, forty_class
from measuring import peak_mb, row, seconds, side_by_side
from ours import Ours

WORKERS = 2


def checkout(commit, folder):
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    return folder


def works(root):
    """Each with its unit, its rounds, and how to measure one version."""
    [one, *_] = forty_class(root / "class", 100)
    loops = ("hangs", "counts_for_ever", "wanders_for_ever")
    [repeating], [counting], [wandering] = (forty_class(root / kind, 1, [kind]) for kind in loops)
    workspace = shutil.copytree(one, root / "workspace")

    def grade(path, ours, out=None):
        return seconds(lambda: ours.grade(path, WORKERS, out=out and ours.root / out))

    return {
        "one submission from cold": ("s", 15, partial(grade, one)),
        "save to verdict": (
            "s",
            3,
            lambda ours: ours.save_to_verdict(workspace, "ex1_relative_distance", "--course", FORTY),
        ),
        "peak memory, class of 100": ("MB", 1, lambda ours: peak_mb(lambda: grade(root / "class", ours, "kept"))),
        "the same class again, unchanged": ("s", 5, partial(grade, root / "class", out="kept")),
        "a student with a loop that repeats itself": ("s", 1, partial(grade, repeating)),
        "a student with a loop that counts for ever": ("s", 1, partial(grade, counting)),
        "a student with a loop that cannot be proved endless": ("s", 1, partial(grade, wandering)),
        "`verify`, the RoPE course": ("s", 1, lambda ours: seconds(lambda: ours.run("verify"))),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    commit = parser.parse_args().commit
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        versions = {
            "ours": Ours(root / "ours"),
            "earlier": Ours(root / "earlier", "earlier", checkout(commit, root / "old")),
        }
        print(f"| Work | This checkout | {commit} |\n|---|---|---|")
        for work, (unit, rounds, measure) in works(root).items():
            figures = side_by_side(rounds, **{name: partial(measure, ours) for name, ours in versions.items()})
            row(work, *(f"{figure:.3g} {unit}" for figure in figures.values()))


if __name__ == "__main__":
    main()
