"""What the checks ask of one function, as the reference shows it. It is the same for the whole class."""

import pickle
import re
import traceback
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.checks.attempt import Attempt
from grader.checks.failure_text import comparison_in
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.checks.reference_run import ReferenceRun
from grader.checks.search.cases import Case, cases_in
from grader.values.compare import MismatchError
from grader.values.table import within

_LARGEST_CASE = 10_000  # numbers given and returned
_MOST_PROBES = 3
_MOST_KEPT_BYTES = 1_000_000


class Asked(NamedTuple):
    cases: list[Case]
    # Otherwise they accept any result with the right properties. The reference's would then mislead, or spoil a puzzle.
    has_known_answers: bool

    def cases_keeping_arguments_in(self, checks: Collection[str]) -> list[Case]:
        return [case.keeping_arguments() if case.check in checks else case for case in self.cases]


class ReferenceCalls:
    def __init__(self, reference: ReferenceRun, kept: dict[str, bytes]) -> None:
        """`kept` is what the examiners of earlier students have `learned`. No student's code has a part in it."""
        self.reference, self.plugin, self.kept = reference, reference.runner.plugin, kept
        self.learned: dict[str, bytes] = {}

    def of(self, exercise: str, unit: str) -> Asked:
        if not self.reference.exists_for(exercise):
            return Asked([], False)
        if (key := f"{exercise}:{unit}") in self.kept:
            kept: Asked = pickle.loads(self.kept[key])
            return kept
        outcomes = [one for one in self.reference.outcomes(self.plugin.checks[exercise]) if one.passed]
        cases = _cases_about(unit, outcomes)
        checks = [one.check for one in outcomes if any(case.check == one.check.id for case in cases)]
        asked = Asked(cases, any(map(_is_judged_by_effect, cases)) or self._compares(exercise, unit, checks))
        with suppress(Exception):  # such as for a class that was made as its value crossed
            if len(data := pickle.dumps(asked)) <= _MOST_KEPT_BYTES:
                self.learned[key] = data
        return asked

    def _compares(self, exercise: str, unit: str, checks: Sequence[CheckSpec]) -> bool:
        """Whether the checks call the reference's function, or compare a result of None with something as it stands."""
        if any(re.search(rf"\breference\.{re.escape(unit)}\(", self.plugin.source_of(check)) for check in checks):
            return True
        gives_none = {exercise: {unit: lambda *args, **kwargs: None}}
        attempt = Attempt(self.reference.runner, self.reference.proxy, exercise, (), gives_none, lambda *_: None)
        probes = [*{check.family: check for check in checks}.values()][:_MOST_PROBES]
        return any(self._compared_none(outcome) for probe in probes for outcome in attempt.rerun([probe], 0.1))

    def _compared_none(self, outcome: Outcome) -> bool:
        error = outcome.error
        if isinstance(error, MismatchError):
            return _holds_none(error.got)
        if found := comparison_in(error):
            return found.sign in ("==", "is") and _holds_none(found.left) != _holds_none(found.right)
        # One of a library's own assertions, such as assertEqual or assert_allclose.
        codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__ if error else None)]
        named = (code for code in codes if re.match(r"assert.*(equal|close)", code.co_name, re.IGNORECASE))
        return any(not self.plugin.course.owns(code.co_filename) for code in named)


def _cases_about(unit: str, outcomes: Sequence[Outcome]) -> list[Case]:
    cases = (case for outcome in outcomes for case in cases_in(outcome))
    return [case for case in cases if case.is_about(unit) and case.size <= _LARGEST_CASE]


def _is_judged_by_effect(case: Case) -> bool:
    """It uses an object or a generator, or works in place. No puzzle is set in that way."""
    return len(case.steps) > 1 or case.wanted[0].after is not None


def _holds_none(value: object) -> bool:
    return any(part is None for part in within(value))
