"""From what each check found to points. Whatever is already right comes back as the same object."""

from functools import lru_cache
from itertools import accumulate, pairwise
from math import fsum

from msgspec.structs import replace

from grader.model.result import Check, Item, Result

DECIMALS = 6
_LEAST = 10.0**-DECIMALS


def tidy(points: float) -> float:
    return round(points, DECIMALS) + 0.0  # adding zero turns -0.0, and whole numbers, into plain floats


def score(result: Result) -> Result:
    """Fill in every score. Lateness is not counted: `marks.apply_marks` takes it from these totals."""
    items = tuple(map(score_item, result.items))
    scored = replace(
        result,
        items=items,
        score=tidy(sum([item.score for item in items])),
        max_score=tidy(sum([item.max_score for item in items])),
        pending=tidy(sum([item.pending for item in items])),
        ungraded=tidy(sum([item.ungraded for item in items])),
        late=None,
    )
    return result if scored == result else scored


def score_item(item: Item) -> Item:
    """Share the item's points, by weight, among the checks that are not dropped."""
    points = tidy(item.max_score)
    weights = tuple([0.0 if check.dropped else check.weight for check in item.checks])
    checks: list[Check] = []
    earned: list[float] = []
    awaiting: list[float] = []
    broken: list[float] = []
    for check, weight, share in zip(item.checks, weights, _shares(points, weights), strict=True):
        won = 0.0
        if check.status == "passed":
            won = share
            earned.append(weight)
        elif check.status == "partial":
            credit = min(check.credit, 1.0) if check.credit > 0 else 0.0
            won = tidy(share * credit)
            earned.append(weight * credit)
        elif check.status == "pending":
            awaiting.append(weight)
        elif check.status == "error":
            broken.append(weight)
        same = check.score == won and check.max_score == share
        checks.append(check if same else replace(check, score=won, max_score=share))

    total = fsum(weights)
    if item.override:
        won, pending, ungraded = tidy(item.override.score), 0.0, 0.0
    elif not total:  # nothing is left to decide the points, so a person must
        won, pending, ungraded = 0.0, points, 0.0
    else:
        won = tidy(points * (fsum(earned) / total))
        pending = _undecided(points, earned, awaiting, total)
        ungraded = _undecided(points, earned + awaiting, broken, total)
    scored = replace(item, checks=tuple(checks), score=won, max_score=points, pending=pending, ungraded=ungraded)
    return item if scored == item else scored


@lru_cache(maxsize=1024)
def _shares(points: float, weights: tuple[float, ...]) -> tuple[float, ...]:
    """Rounding the running total, not each share, makes the shares add up to the points."""
    running = list(accumulate(weights, initial=0.0))
    edges = [tidy(points * (weight / (running[-1] or 1))) for weight in running]
    return tuple(tidy(high - low) for low, high in pairwise(edges))


def _undecided(points: float, before: list[float], weights: list[float], total: float) -> float:
    """However small, it never rounds to zero: that would make the result look final."""
    if not points or not any(weights):
        return 0.0
    return max(tidy(tidy(points * (fsum(before + weights) / total)) - tidy(points * (fsum(before) / total))), _LEAST)
