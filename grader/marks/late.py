"""The late penalty, worked out afresh from when the work came."""

from datetime import datetime, timedelta, timezone, tzinfo
from math import ceil

from msgspec.structs import replace

from grader.grading.scoring import tidy
from grader.model.course import LatePolicy
from grader.model.marks import Marks
from grader.model.result import Late, Result
from grader.model.times import parse_time

_MINUTE = timedelta(minutes=1)
_MINUTES_A_DAY = 24 * 60


def handed_in_at(result: Result, marks: Marks) -> datetime | None:
    stated = marks.submitted.get(result.student)
    return parse_time(stated) if stated else result.submitted_at


def is_after_deadline(time: datetime, policy: LatePolicy) -> bool:
    """Or at it."""
    zone = policy.zone()
    return max(_possible_times(time, zone)) >= min(_possible_times(parse_time(policy.deadline), zone))


def penalise(scored: Result, marks: Marks, policy: LatePolicy) -> Result:
    extension = marks.extensions.get(scored.student)
    if (extension and extension.waived) or not (policy.percent_per_day and policy.max_percent):
        return scored
    time = handed_in_at(scored, marks)
    if time is None:
        return _hold(scored, policy) if scored.flagged_late else scored
    zone = policy.zone()
    due = max(_possible_times(parse_time(extension.until if extension else policy.deadline), zone))
    came = min(_possible_times(time, zone))
    if (came - due) // _MINUTE <= policy.grace_minutes:  # whole minutes, so that 23:59:30 meets a deadline of 23:59
        return scored
    # Two times in one zone subtract by the clock on the wall, so a day on which the clocks change is still one day.
    due, came = due.astimezone(zone), came.astimezone(zone)
    days = max(1, ceil((came - due) // _MINUTE / _MINUTES_A_DAY))
    percent = min(days * policy.percent_per_day, policy.max_percent)
    reason = (
        f"Handed in on {came:%Y-%m-%d at %H:%M %Z}, {days} day{'s' * (days > 1)} after "
        f"{'your extension to' if extension else 'the deadline of'} {due:%Y-%m-%d at %H:%M}: "
        f"{percent:g}% of the points are taken off."
    )
    penalty = _points(scored, percent)
    return replace(scored, score=tidy(scored.score - penalty), late=Late(penalty=penalty, reason=reason))


def _hold(scored: Result, policy: LatePolicy) -> Result:
    """Any penalty would be a guess, so the points that it could take wait for the instructor."""
    at_stake = _points(scored, policy.max_percent)
    if not at_stake:
        return scored
    reason = (
        f"This work may be late, and no time is known for it. {at_stake:g} of the points earned are pending "
        "until the instructor states when it came, or waives the penalty, in the marks file."
    )
    return replace(
        scored,
        score=tidy(scored.score - at_stake),
        pending=tidy(scored.pending + at_stake),
        late=Late(penalty=0.0, reason=reason),
    )


def _points(scored: Result, percent: float) -> float:
    return min(scored.score, tidy(scored.max_score * percent / 100))


def _possible_times(time: datetime, zone: tzinfo) -> list[datetime]:
    """In the hour when the clocks change, a time with no offset has two. The student gets the kinder one."""
    times = [time] if time.tzinfo else [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]
    return [one.astimezone(timezone.utc) for one in times]
