"""Classroom 50's result.json, and the feedback page that goes with it."""

import json
import os
from datetime import datetime, timezone
from itertools import islice

from grader.export.ci.markdown import item_lines
from grader.export.run import Export
from grader.export.text import out_of
from grader.model.errors import UserError
from grader.model.result import Result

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
    if export.left_out:
        export.dest.unlink(missing_ok=True)  # the student may have committed one of their own
        return
    export.write(export.dest, json.dumps(_document(result), indent=1) + "\n")
    page = [f"# {out_of(result)}", "", *item_lines(result), ""]
    export.write(export.dest.with_name("release-body.md"), "\n".join(page))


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
