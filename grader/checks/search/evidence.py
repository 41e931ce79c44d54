"""Where one function of a student's disagrees with the reference, on the calls that the checks make."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from grader.checks.search.cases import Case
from grader.checks.search.players import Players
from grader.sandbox.scenario import ENDLESS
from grader.values.closeness import ALIKE, EXACT, ROUGHLY

_MOST_FAILING, _MOST_PASSING = 40, 20


@dataclass
class Evidence:
    cases: list[Case]  # in the checks' order, each with what the student's code gave
    wrong: list[Case]  # each up to its first wrong step, the smallest first
    good: float  # the closeness below which those count as wrong
    is_strict: bool  # no check has passed a list for a tuple, or the like
    has_leeway: bool  # a check has passed a result that is not the reference's


def gather(
    players: Players, cases: Sequence[Case], failing: Collection[str], passing: Collection[str], may_hang: bool
) -> Evidence:
    """`failing` and `passing` are the ids of checks."""
    by_size = sorted(cases, key=lambda case: case.size)
    chosen = {*[case for case in by_size if case.check in failing][:_MOST_FAILING]}
    chosen |= {*[case for case in by_size if case.check in passing][:_MOST_PASSING]}
    cases = [case for case in cases if case in chosen]  # in order, since the code may keep state
    for case, got in zip(cases, players.student(*(case.steps for case in cases), afresh=True), strict=True):
        case.got = got
    # A call that is merely long says nothing.
    cases = [
        one for one in cases if one.got and (one.got[-1].errors != (ENDLESS,) or (may_hang and one.check in failing))
    ]
    kept = [case for case in cases if case.check in failing or case.first_wrong(ALIKE) is None]
    is_strict = all(case.first_wrong(EXACT) is None for case in kept if case.check in passing)
    for good in (ROUGHLY, ALIKE, *[EXACT] * is_strict):  # the plainest failures make the best examples
        if wrong := [case.up_to(at) for case in kept if (at := case.first_wrong(good)) is not None]:
            break
    return Evidence(kept, sorted(wrong, key=lambda case: case.size), good, is_strict, len(kept) < len(cases))
