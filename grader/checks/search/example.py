"""Chooses the example to show, and traces it."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, takewhile
from typing import Any, NamedTuple

from grader.checks.failure_text import comparison_in
from grader.checks.outcome import Outcome
from grader.checks.search.cases import Case, cases_in
from grader.checks.search.evidence import Evidence
from grader.checks.search.example_text import example_text, script_text
from grader.checks.search.players import Players, plain_steps, read_endings
from grader.checks.search.shrink import Shrinker
from grader.model.result import TraceLine
from grader.model.text import shorten, visible
from grader.sandbox.notebook_cells import line_in_cell
from grader.values.compare import MismatchError
from grader.values.table import identical

_FIRST_ROWS, _LAST_ROWS = 7, 7
_MOST_EARLIER_CALLS = 5
_MOST_CALLS_SHOWN = 6


class Example(NamedTuple):
    text: str | None = None
    trace: tuple[TraceLine, ...] = ()
    case: Case | None = None


class ExampleFinder:
    def __init__(self, players: Players, source: str) -> None:
        self.players, self.source = players, source

    def smallest(self, evidence: Evidence, shrinker: Shrinker) -> Example:
        """With the reference's result as the expected one. It must fail in a file that has just been imported."""
        wrong = evidence.wrong[0]

        def tries() -> Iterator[Case]:
            yield shrinker.smallest(wrong)
            yield wrong
            earlier = takewhile(lambda case: case.steps[0] is not wrong.steps[0], evidence.cases)
            yield from (case.then(wrong) for case in islice(earlier, _MOST_EARLIER_CALLS))  # it may keep state

        for case in tries():
            trace = self._trace(case)
            if case.first_wrong(evidence.good) == len(case.steps) - 1:
                return self._written(case, trace)
        return Example()

    def as_checked(self, outcomes: Sequence[Outcome], unit: str, messages: dict[str, str]) -> Example:
        """A failed check's own calls, with what it said. Only the last is kept where that is surely the wrong one."""
        runs = [(one.calls[-1], one.check.id) for one in outcomes if one.calls[-1].operation == "script"]
        if runs := [run for run in runs if not run[0].had_surroundings]:
            call, check = min(runs, key=lambda run: len(run[0].args[2]))
            return Example(script_text(call, messages[check]))
        found = []
        for outcome in outcomes:
            cases = [case for case in cases_in(outcome) if case.is_about(unit) and not case.is_cut_short]
            cases = cases[-1:] if _ends_at_fault(outcome) else cases
            found += [reduce(Case.then, cases)] if 0 < len(cases) <= _MOST_CALLS_SHOWN else []
        if not found:
            return Example()
        case = min(found, key=lambda case: case.size)
        trace = self._trace(case)
        return self._written(case, trace, messages[case.check]) if len(case.got) == len(case.steps) else Example()

    def _written(self, case: Case, trace: tuple[TraceLine, ...], verdict: str | None = None) -> Example:
        text = example_text(case, self.players.reference, verdict)
        return Example(text, trace if text else (), case)

    def _trace(self, case: Case) -> tuple[TraceLine, ...]:
        """Also sets what the case got."""
        answer = self.players.ask("trace", plain_steps(case.steps), afresh=True)
        ended, rows = answer if type(answer) is tuple and len(answer) == 2 and type(answer[1]) is tuple else ((), ())
        case.got = read_endings(ended)[: len(case.steps)]
        return _trace_lines(rows, self.source)


def _ends_at_fault(outcome: Outcome) -> bool:
    error, last = outcome.error, outcome.calls[-1]
    if compared := comparison_in(error):
        return identical(compared.left, last.value) or identical(compared.right, last.value)
    return outcome.raising_call is not None or (isinstance(error, MismatchError) and identical(error.got, last.value))


def _trace_lines(rows: Sequence[Any], source: str) -> tuple[TraceLine, ...]:
    lines = ["", *source.expandtabs(4).split("\n")]
    rows = [row for row in rows if type(row) is tuple and [*map(type, row)] == [int, str] and 0 < row[0] < len(lines)]
    margin = min((len(lines[line]) - len(lines[line].lstrip()) for line, _ in rows), default=0)
    trace = [
        TraceLine(
            line_in_cell(source, line)[0],
            visible(shorten(lines[line][margin:].rstrip(), 100)),
            visible(shorten(values, 300)),
        )
        for line, values in rows
    ]
    if (left_out := len(trace) - _FIRST_ROWS - _LAST_ROWS) > 1:
        trace[_FIRST_ROWS:-_LAST_ROWS] = [TraceLine(0, "", f"{left_out} more lines")]
    return tuple(trace)
