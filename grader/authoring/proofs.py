"""One claim about a course, and what testing any claim needs."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from grader.grading.grader import Grader
from grader.grading.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Proof:
    claim: str
    problems: Sequence[str]
    required: bool = True


def in_parallel(grader: Grader, work: Callable[[T], R], cases: Sequence[T], progress: Progress) -> Iterator[R]:
    pool = ThreadPoolExecutor(grader.jobs)
    try:
        with progress(len(cases)) as advance:
            for outcome in pool.map(work, cases):
                advance()
                yield outcome
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def grader_failures(grader: Grader) -> list[str]:
    """Take the grader's own failures so far, to show under the claim that met them."""
    about_one_check = (" fails on the reference: ", " cannot be decided: ")
    causes = [problem for problem in grader.problems if not any(words in problem for words in about_one_check)]
    grader.problems.clear()
    return ["The grader broke down: " + "\n".join(cause.strip().splitlines()[-4:]) for cause in causes[:3]]
