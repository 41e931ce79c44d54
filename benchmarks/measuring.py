"""Clocks, memory, and a virtual environment for each tool. Linux only."""

import os
import statistics
import subprocess
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

HOME = Path(os.environ.get("BENCHMARK_HOME") or Path.home() / ".cache" / "rope-grader-benchmarks")
NUMPY = "numpy==2.4.6"


def install(name, *requirements):
    """Returns the environment's bin folder."""
    folder = HOME / name
    if not (folder / "bin" / "pip").exists():
        venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin" / "pip", "install", "-q", *requirements], check=True, capture_output=True)
    return folder / "bin"


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(rounds, **contestants):
    """The median of each one's figures. They take turns, so that a change in the machine's load hits all alike."""
    figures = [[measure() for measure in contestants.values()] for _ in range(rounds)]
    return dict(zip(contestants, map(statistics.median, zip(*figures, strict=True)), strict=True))


def peak_mb(work):
    """The largest sum of proportional set sizes over this process's descendants, sampled while `work` runs."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not future.done():
            peak = max(peak, sum(map(_pss_kb, _descendants(os.getpid()))))
            time.sleep(0.05)
        future.result()
    return peak / 1024


def _descendants(pid):
    children = []
    with suppress(OSError):
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            children += file.read_text().split()
    return children + [grandchild for child in children for grandchild in _descendants(child)]


def _pss_kb(pid):
    try:
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0])
    except (OSError, IndexError):
        return 0
