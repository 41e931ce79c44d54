from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.course.load import load_course
from grader.marks.apply import apply_marks
from grader.marks.validate import MarksValidator
from grader.model.classroom import Classroom
from grader.model.course import LatePolicy
from grader.model.errors import FileError
from grader.model.marks import Marks
from tests.marks.results import check, item, marks_of, result
from tests.support import write_files

POLICY = LatePolicy(deadline="2030-01-31 23:59", timezone="America/New_York", grace_minutes=15, percent_per_day=10)


def work(time=None, **fields):
    """80 of 100 before any penalty."""
    code = item("ex", 100, check("a", weight=4), check("b", "failed"))
    return result(code, submitted_at=time and datetime.fromisoformat(time), **fields)


@pytest.mark.parametrize(
    ("time", "points"),
    [
        ("2030-01-01 00:00", 80),
        ("2030-02-01 00:14:59", 80),
        ("2030-02-01 00:15", 70),
        ("2030-02-01 05:14+00:00", 80),
        ("2030-02-01 05:15+00:00", 70),
        ("2030-02-01 23:59:59", 70),
        ("2030-02-02 00:00", 60),
        ("2030-06-01 00:00", 0),
    ],
)
def test_each_day_begun_after_the_grace_period_costs(time, points):
    marked = apply_marks(work(time), Marks(), POLICY)
    assert (marked.score, marked.final) == (points, True)
    assert (marked.late.penalty if marked.late else 0) == 80 - points


def test_the_reason_gives_both_times_in_the_course_zone():
    assert apply_marks(work("2030-02-02 15:00+00:00"), Marks(), replace(POLICY, max_percent=15)).late.reason == (
        "Handed in on 2030-02-02 at 10:00 EST, 2 days after the deadline of 2030-01-31 at 23:59: "
        "15% of the points are taken off."
    )


@pytest.mark.parametrize(
    ("deadline", "time", "points"),
    [
        ("2030-11-02 23:59", "2030-11-03 23:30", 70),  # a day of 25 hours is one day
        ("2030-03-09 23:59", "2030-03-11 00:30", 60),  # and so is one of 23
        ("2030-11-03 01:30", "2030-11-03 01:20-05:00", 80),  # the hour that comes twice
        ("2030-11-03 01:30-04:00", "2030-11-03 01:20-05:00", 70),
    ],
)
def test_days_on_which_the_clocks_change(deadline, time, points):
    assert apply_marks(work(time), Marks(), replace(POLICY, deadline=deadline)).score == points


@given(st.integers(-5000, 20_000), st.integers(0, 5000), st.integers(-12, 12))
def test_later_is_never_better_and_the_offset_is_no_matter(minutes, more, hours):
    time = datetime(2030, 2, 1, tzinfo=timezone.utc) + timedelta(minutes=minutes)
    first = apply_marks(work(time.isoformat()), Marks(), POLICY)
    assert apply_marks(work((time + timedelta(minutes=more)).isoformat()), Marks(), POLICY).score <= first.score
    assert apply_marks(work(time.astimezone(timezone(timedelta(hours=hours))).isoformat()), Marks(), POLICY) == first
    assert apply_marks(first, Marks(), POLICY) is first
    assert apply_marks(first, Marks(), None).score == 80


@pytest.mark.parametrize(
    ("entry", "points"),
    [
        ("extensions: {ada: {until: 2030-02-05 12:00}}", 80),
        ("extensions: {ada: {until: 2030-02-03 12:00, reason: Private}}", 70),
        ("extensions: {ada: {waived: yes}}", 80),
        ("extensions: {bo: {waived: yes}}", 40),
        ("submitted: {ada: 2030-02-01T9:00}", 70),
    ],
)
def test_the_marks_file_moves_the_deadline_or_the_time(tmp_path, entry, points):
    marked = apply_marks(work("2030-02-04 09:00"), marks_of(tmp_path, entry), POLICY)
    assert marked.score == points
    assert "Private" not in repr(marked)


def test_a_late_flag_with_no_time_holds_what_is_at_stake_until_a_time_is_stated(tmp_path):
    policy = replace(POLICY, max_percent=30)
    held = apply_marks(work(flagged_late=True), Marks(), policy)
    assert (held.score, held.pending, held.final, held.late.penalty) == (50, 30, False, 0)
    stated = apply_marks(held, marks_of(tmp_path, "submitted: {ada: 2030-02-01 08:00}"), policy)
    assert (stated.score, stated.final) == (70, True)
    assert apply_marks(held, Marks(), None).score == 80


def test_no_time_and_no_flag_is_on_time_and_the_instructor_is_told():
    marked, validator = apply_marks(work(), Marks(), POLICY), MarksValidator(Marks(), POLICY)
    validator.add(marked)
    assert (marked.score, marked.final) == (80, True)
    assert (
        "1 of 1 came with no hand-in time" in validator.noted_in(Classroom(format=1, course="", marks_file="")).notes[0]
    )


@pytest.mark.parametrize(
    ("policy", "said"),
    [
        ("deadline: 2030-01-31 23:59", "the deadline has no time zone"),
        ("deadline: 2030-01-31 23:59, timezone: Mars/Olympus", "'Mars/Olympus' is not a time zone"),
        ("deadline: 2030-01-31 23:59, timezone: America", "'America' is not a time zone"),
        ("deadline: 2030-01-31, timezone: UTC", "Write it like 2030-01-31 23:59"),
        ("deadline: 2030-01-31 11:59 pm, timezone: UTC", "Write it like 2030-01-31 23:59"),
    ],
)
def test_an_unclear_deadline_is_refused_with_its_line(tmp_path, policy, said):
    write_files(tmp_path, {"exercises/course.yaml": f"title: T\nlate: {{{policy}, percent_per_day: 5}}"})
    with pytest.raises(FileError, match=f"course.yaml:2: .*{said}"):
        load_course(tmp_path)
