from decimal import Decimal
from fractions import Fraction
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.grading.scoring import score
from grader.model.result import Override, Status
from tests.marks.results import check, item, result

checks = st.builds(
    check,
    st.just("c"),
    st.sampled_from(get_args(Status)),
    weight=st.sampled_from([0, 0.1, 1 / 3, 1, 1, 2, 7, 1000]),
    credit=st.floats(0, 1),
    dropped=st.sampled_from([False, False, False, True]),
)
items = st.builds(
    lambda cents, some: item("i", cents / 100, *some), st.integers(0, 10_000), st.lists(checks, max_size=12)
)
results = st.lists(items, min_size=1, max_size=4).map(lambda some: result(*some))


def as_written(points):
    return Decimal(repr(points))


def with_checks(unscored, change):
    return replace(unscored, checks=tuple(map(change, unscored.checks)))


def test_points_are_shared_by_weight_among_the_checks_that_count():
    some = [check("a", weight=3), check("b", "partial", credit=0.5), check("c", "failed"), check("d", dropped=True)]
    (scored,) = score(result(item("ex", 10, *some))).items
    assert [(one.score, one.max_score) for one in scored.checks] == [(6, 6), (1, 2), (0, 2), (0, 0)]
    assert scored.score == 7


@given(items)
def test_agrees_with_exact_arithmetic(unscored):
    (scored,) = score(result(unscored)).items
    counted = [one for one in unscored.checks if not one.dropped]
    if total := sum(Fraction(one.weight) for one in counted):

        def points(status, share=lambda one: 1):
            weight = sum(Fraction(one.weight) * Fraction(share(one)) for one in counted if one.status == status)
            return float(weight / total * Fraction(unscored.max_score))

        assert scored.score == pytest.approx(points("passed") + points("partial", lambda c: c.credit), abs=1e-6)
        assert scored.pending == pytest.approx(points("pending"), abs=2e-6)
        assert scored.ungraded == pytest.approx(points("error"), abs=2e-6)
        assert sum(as_written(one.max_score) for one in scored.checks) == as_written(scored.max_score)
    else:
        assert (scored.score, scored.pending + scored.ungraded) == (0, unscored.max_score)


@given(results)
def test_totals_add_up_with_no_dust_and_scoring_again_changes_nothing(unscored):
    scored = score(unscored)
    for field in ("score", "max_score", "pending", "ungraded"):
        assert as_written(getattr(scored, field)) == sum(as_written(getattr(one, field)) for one in scored.items)
    for part in (scored, *scored.items, *(one for each in scored.items for one in each.checks)):
        assert 0 <= part.score <= part.max_score
        assert as_written(part.score).as_tuple().exponent >= -6
    assert score(scored) is scored


@given(results)
def test_passing_everything_is_exactly_full_marks(unscored):
    passed = [with_checks(one, lambda c: replace(c, status="passed")) for one in unscored.items]
    scored = score(result(*(replace(one, checks=(*one.checks, check("last"))) for one in passed)))
    assert scored.score == scored.max_score
    assert scored.final


@given(items)
def test_order_does_not_matter_and_a_pass_never_costs(unscored):
    before = score(result(unscored)).score
    assert score(result(replace(unscored, checks=unscored.checks[::-1]))).score == before
    better = with_checks(unscored, lambda c: replace(c, status="passed") if c.status == "failed" else c)
    assert score(result(better)).score >= before


@pytest.mark.parametrize("status", ["pending", "error"])
def test_the_smallest_undecided_share_keeps_a_result_from_being_final(status):
    assert not score(result(item("ex", 0.01, check("a", weight=1e6), check("b", status, weight=1e-6)))).final


@pytest.mark.parametrize("status", ["failed", "not_attempted", "pending", "error"])
def test_only_a_pass_earns_whatever_credit_says(status):
    assert score(result(item("ex", 5, check("a", status, credit=1.0)))).score == 0


def test_an_override_decides_the_whole_item():
    held = item("ex", 10, check("a", "pending"), check("b", "error"))
    scored = score(result(replace(held, override=Override(score=7.5, reason="Seen in person"))))
    assert (scored.score, scored.final) == (7.5, True)
