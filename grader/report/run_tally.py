"""What one run of `grade` or `merge` did, for its closing lines and its exit code."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.result import Result


class Threshold(NamedTuple):
    """The value of --fail-under."""

    least: float
    is_percent: bool


@dataclass
class RunTally:
    # By student: the score with all that is undecided, and out of how much.
    best_possible: dict[str, tuple[float, float]] = field(default_factory=dict)
    moved: dict[str, tuple[float, float]] = field(default_factory=dict)  # by student, the score before and after
    unchanged: int = 0
    is_regrade: bool = False
    is_incomplete: bool = False  # the grader failed on someone, or a shard is missing
    problems: list[str] = field(default_factory=list)  # for the instructor alone

    def add(self, result: Result, previous: Result | None) -> None:
        self.unchanged += result == previous
        if (
            previous
            and previous.early == result.early
            and previous.score != result.score
            and not result.ungraded
            and not previous.ungraded
        ):
            self.moved[result.student] = previous.score, result.score
        self.is_incomplete |= bool(result.ungraded)
        self.best_possible[result.student] = result.score + result.pending + result.ungraded, result.max_score

    def below(self, threshold: Threshold | None) -> list[str]:
        """Who would stay under it even with all their undecided points."""
        least, is_percent = threshold or (0.0, False)
        return sorted(
            student
            for student, (best, top) in self.best_possible.items()
            if best + 1e-9 < least * (top / 100 if is_percent else 1)
        )
