"""Classroom 50's result.json, and the feedback page that goes with it."""

import json
import os
from datetime import datetime, timedelta, timezone
from itertools import islice

from msgspec.structs import replace

from grader.export.ci.markdown import item_lines, text
from grader.export.run import Export
from grader.export.text import out_of, why_no_mark
from grader.model.course import LatePolicy
from grader.model.errors import UserError
from grader.model.result import Result
from grader.model.times import parse_time

_REQUIRED = {
    "classroom": "CLASSROOM",
    "assignment": "ASSIGNMENT",
    "submission": "SUBMISSION_TAG",
    "commit": "COMMIT_URL",
    "release": "RELEASE_URL",
}


def write(export: Export) -> None:
    if unset := [variable for variable in _REQUIRED.values() if not os.environ.get(variable)]:
        raise UserError(f"{', '.join(unset)} must be set. Classroom 50's runner does that: export from its autograder.")
    result, *others = islice(export.results(), 2)
    if others:
        raise UserError(f"{export.out} holds a class, and Classroom 50 takes one repository at a time. Grade just one.")
    later = [item.title for item in result.items if result.early and item.kind == "quiz"]
    if result.early:
        result = _exercises_alone(result)
    if why_no_mark(result) or export.stale:
        export.dest.unlink(missing_ok=True)  # the student may have committed one of their own
        return
    export.left_out.clear()
    export.write(export.dest, json.dumps(_document(result), indent=1) + "\n")
    page = [f"# {out_of(result)}", "", *item_lines(result), ""]
    page += [f"Not in this score, and marked after the deadline: {text(', '.join(later))}.", ""] * bool(later)
    export.write(export.dest.with_name("release-body.md"), "\n".join(page))


def _exercises_alone(early: Result) -> Result:
    """There is no pending state, so early feedback is scored out of the exercises' points."""
    items = tuple(item for item in early.items if item.kind == "exercise")
    maximum, pending = sum(item.max_score for item in items), sum(item.pending for item in items)
    return replace(early, items=items, max_score=maximum, pending=pending, early=False)


def is_before_deadline(late: LatePolicy | None) -> bool:
    """Whether this is Classroom 50's runner, and students may still push again. With no deadline they always may."""
    if not all(map(os.environ.get, _REQUIRED.values())):
        return False
    if not late:
        return True
    deadline = parse_time(late.deadline)
    last_minute = deadline.replace(tzinfo=deadline.tzinfo or late.zone(), fold=1) + timedelta(
        minutes=late.grace_minutes + 1
    )
    return datetime.now(timezone.utc) < last_minute


def _document(result: Result) -> dict[str, object]:
    """Scores must be whole numbers: points where every item's maximum is one, and otherwise hundredths."""
    unit = 1 if all(item.max_score.is_integer() for item in result.items) else 100
    maxima = [round(item.max_score * unit) for item in result.items]
    earned = [min(item.score * unit, maximum) for item, maximum in zip(result.items, maxima, strict=True)]
    total = min(int(result.score * unit + 0.5), sum(maxima) - (result.score < result.max_score))
    tests = [
        {"test-name": item.title, "passed": item.score >= item.max_score, "score": score, "max-score": maximum}
        for item, score, maximum in zip(result.items, _shared_out(total, earned, maxima), maxima, strict=True)
    ]
    return {
        "schema": "classroom50/result/v1",
        **{key: os.environ[variable] for key, variable in _REQUIRED.items()},
        "review": os.environ.get("REVIEW_URL") or os.environ["COMMIT_URL"],
        # The runner overwrites these three.
        "owner": os.environ.get("OWNER") or result.student,
        "assignment_type": os.environ.get("ASSIGNMENT_TYPE") or "individual",
        "datetime": f"{datetime.now(timezone.utc):%Y-%m-%dT%H:%M:%SZ}",
        "score": total,
        "max-score": sum(maxima),
        "tests": tests,
    }


def _shared_out(total: int, earned: list[float], maxima: list[int]) -> list[int]:
    """Each item's whole points, with the rest of the total going to those that rounding down cost most."""
    scale = min(1.0, (total + 0.5) / sum(earned)) if any(earned) else 0.0  # below 1 after a late penalty
    scores = [int(points * scale) for points in earned]
    while sum(scores) < total:
        room = (at for at, maximum in enumerate(maxima) if scores[at] < maximum)
        scores[max(room, key=lambda at: earned[at] * scale - scores[at])] += 1
    return scores
