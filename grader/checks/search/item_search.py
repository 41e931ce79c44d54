"""Adds an example, a trace, a repair and a group to each diagnosis of one exercise."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from hashlib import sha256
from itertools import islice, takewhile
from typing import Any

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.checks.search import repair
from grader.checks.search.cases import Case, cases_in
from grader.checks.search.example_text import example_text, script_text
from grader.checks.search.players import Players, plain_steps, read_endings
from grader.checks.search.reference_calls import ReferenceCalls
from grader.checks.search.shrink import Shrinker
from grader.checks.time_sharing import slow_share
from grader.model.result import Check, Diagnosis, Item, Repair, TraceLine
from grader.model.text import shorten, visible
from grader.sandbox.importer import file_name
from grader.sandbox.notebook_cells import line_in_cell
from grader.sandbox.scenario import ALIKE, ENDLESS, EXACT, ROUGHLY, Ending
from grader.values.agreement import outline

_MOST_DIAGNOSES = 4
_MOST_CASES = 40
_TRIES_BY_CHECKS = 100
_TRIES_IN_A_HANDOUT = 600  # where one person is waiting, and there is no other way
_FIRST_ROWS, _LAST_ROWS = 7, 7


class ItemSearch:
    def __init__(
        self,
        item: Item,
        source: str,
        attempt_with: Callable[[str], AbstractContextManager[Attempt]],
        reference: ReferenceCalls,
    ) -> None:
        """`attempt_with` gives a worker of its own to a version of the source."""
        self.item, self.original, self.attempt_with, self.reference = item, source, attempt_with, reference
        self.source = source.removesuffix("\n") + "\n"  # with the repairs so far
        self.specs = {spec.id: spec for spec in reference.plugin.checks[item.id]}
        self.passing = {check.id for check in item.checks if check.status == "passed"}

    def run(self) -> Item:
        diagnoses = []
        for index, found in enumerate(self.item.diagnoses):
            failing = [check for check in self.item.checks if check.cause == index]
            if found.can_be_searched and index < _MOST_DIAGNOSES and any(not check.follows for check in failing):
                former, found = found.groups, self._searched(found, failing)
                found = replace(found, groups=(*dict.fromkeys((*found.groups, *former)),))
            diagnoses.append(replace(found, searched=True))
        return replace(self.item, diagnoses=tuple(diagnoses))

    def _searched(self, found: Diagnosis, failing: list[Check]) -> Diagnosis:
        ids = {check.id for check in failing}
        asked = self.reference.of(self.item.id, found.function.partition(".")[0])
        keeps = ids if found.fault == "changed_argument" else ()  # other checks may not mind a changed argument
        own = [pair[pair[0].check in keeps] for pair in zip(asked.cases, asked.keeping_arguments, strict=True)]
        by_size = sorted(own, key=lambda case: case.size)
        chosen = {*[case for case in by_size if case.check in ids][:_MOST_CASES]}
        chosen |= {*[case for case in by_size if case.check in self.passing][: _MOST_CASES // 2]}
        cases = [case for case in own if case in chosen]  # in the checks' order, in case the code keeps state
        with self.attempt_with(self.original) as attempt:
            players = Players(attempt)
            cases = _with_endings(players, cases, self.passing, may_hang=found.fault == "hang")
            disputed = [case for case in cases if case.check in self.passing and case.first_wrong(ALIKE) is not None]
            cases = [
                case for case in cases if case not in disputed
            ]  # the checks allow more than the reference's result
            is_strict = all(case.first_wrong(EXACT) is None for case in cases if case.check in self.passing)
            wrong, good = _plainest_failures(cases, is_strict)
            if not wrong or (disputed and not asked.has_known_answers):
                return self._by_checks(found, failing, players)
            shrinker, case = Shrinker(players, own, good), None
            if asked.has_known_answers:
                case, trace = self._example(players, shrinker, wrong, cases)
                example = case and example_text(case, players.reference)
                behaviour = sorted((one.check, len(one.steps), _outline(one.got[-1])) for one in wrong)
                found = replace(found, example=example, trace=trace if example else ())
                found = replace(found, groups=(self._group(found, behaviour),))
            else:
                found, _ = self._as_it_failed(found, failing, players)
            needed, further = (
                [*filter(None, [case]), *sorted(cases, key=lambda case: case.size)],
                shrinker.tried[:: len(shrinker.tried) // 12 + 1],
            )
            self._use(attempt, self.source)
            suggestions = repair.by_results(players, self.source, needed, further, is_strict)
            found = replace(found, repair=self._confirmed(suggestions, ids))
        if found.repair or not disputed:
            return found
        with self.attempt_with(self.original) as attempt:
            return replace(found, repair=self._by_checks(found, failing, Players(attempt)).repair)

    def _example(
        self, players: Players, shrinker: Shrinker, wrong: list[Case], cases: list[Case]
    ) -> tuple[Case | None, tuple[TraceLine, ...]]:
        """One that fails just after the file is imported, as it must when it is pasted."""

        def tries() -> Iterator[Case]:
            yield shrinker.smallest(wrong[0])
            yield wrong[0]
            earlier = takewhile(lambda case: case.steps[0] is not wrong[0].steps[0], cases)
            yield from (case.then(wrong[0]) for case in islice(earlier, 5))  # it may fail only after another call

        for case in tries():
            case.got, trace = self._traced(players, case)
            if case.first_wrong(shrinker.good) == len(case.steps) - 1:
                return case, trace
        return None, ()

    def _by_checks(self, found: Diagnosis, failing: list[Check], players: Players) -> Diagnosis:
        """Where the reference's results do not settle it: the checks read output, or many results are right."""
        found, outcomes = self._as_it_failed(found, failing, players)
        if not outcomes:
            return found
        unit = found.function.partition(".")[0]
        is_script = any(call.operation == "script" for one in outcomes for call in one.calls)
        callees = None if is_script else players.ask("callees", unit, afresh=True)
        names = [unit, *callees[0]] if type(callees) is tuple and callees and type(callees[0]) is tuple else []
        tries = _TRIES_BY_CHECKS if players.reference else _TRIES_IN_A_HANDOUT
        checks, lines = [outcome.check for outcome in outcomes], repair.lines_of(self.source, names)
        suggestions = repair.by_checks(players.attempt, self.source, lines, checks, tries)
        return replace(found, repair=self._confirmed(suggestions, {check.id for check in failing}))

    def _as_it_failed(
        self, found: Diagnosis, failing: list[Check], players: Players
    ) -> tuple[Diagnosis, list[Outcome]]:
        """With the last call of a failed check as its example. The outcomes are those of some of the failed checks."""
        behaviour = [(check.id, "" if check.fresh else re.sub(r"line \d+", "", check.message)) for check in failing]
        found = replace(found, groups=(self._group(found, behaviour),))
        direct = [self.specs[check.id] for check in failing if check.id in self.specs and not check.follows]
        share = slow_share(players.attempt.runner.settings.limits) if found.fault == "hang" else 0.25
        outcomes = players.attempt.rerun(direct[: 1 if found.fault == "hang" else 8], share)
        outcomes = [one for one in outcomes if not one.passed and one.calls]
        if runs := [call for one in outcomes if (call := one.calls[-1]).operation == "script"]:
            runs = sorted((call for call in runs if not call.had_surroundings), key=lambda call: len(call.args[2]))
            return replace(found, example=script_text(runs[0]) if runs else None), outcomes
        unit = found.function.partition(".")[0]
        each = ([case for case in cases_in(one, False) if case.is_about(unit)] for one in outcomes)
        for case in sorted((cases[-1] for cases in each if cases), key=lambda case: case.size)[:1]:
            case.wanted = case.wanted[:-1]
            case.got, trace = self._traced(players, case)
            if len(case.got) == len(case.steps) and (example := example_text(case, players.reference)):
                found = replace(found, example=example, trace=trace)
        return found, outcomes

    def _traced(self, players: Players, case: Case) -> tuple[list[Ending], tuple[TraceLine, ...]]:
        answer = players.ask("trace", plain_steps(case.steps), afresh=True)
        ended, rows = answer if type(answer) is tuple and len(answer) == 2 else ((), ())
        return read_endings(ended)[: len(case.steps)], _trace(rows, self.original)

    def _use(self, attempt: Attempt, source: str) -> None:
        sources: Any = attempt.proxy.code.sources
        sources[self.item.id] = source

    def _confirmed(self, suggestions: Iterator[Sequence[repair.Splice]], failing: set[str]) -> Repair | None:
        def passes(source: str) -> bool:
            with self.attempt_with(source) as attempt:
                return repair.passes_in_time(attempt, checks)

        checks: list[CheckSpec] = [spec for id, spec in self.specs.items() if id in self.passing | failing]
        if not failing <= self.specs.keys():
            return None
        found = repair.first_confirmed(suggestions, file_name(self.item.id), self.original, self.source, passes)
        if found:
            self.source, self.passing = found.source, self.passing | failing
        return found

    def _group(self, found: Diagnosis, behaviour: object) -> str:
        """A known mistake is one group, whatever its results."""
        text = repr((self.item.id, found.function, found.mistake or behaviour))
        return f"{found.function}-{sha256(text.encode(errors='replace')).hexdigest()[:6]}"


def _with_endings(players: Players, cases: list[Case], passing: set[str], may_hang: bool) -> list[Case]:
    """Runs the student's code on them. Those that are too long to follow are left out."""
    for case, got in zip(cases, players.student(*(case.steps for case in cases), afresh=True), strict=True):
        case.got = got
    ended = (case for case in cases if case.got)
    return [one for one in ended if one.got[-1].errors != (ENDLESS,) or (may_hang and one.check not in passing)]


def _plainest_failures(cases: list[Case], is_strict: bool) -> tuple[list[Case], float]:
    """Each up to its first wrong step, the smallest first. With the closeness below which they count as wrong."""
    for good in (ROUGHLY, ALIKE, *[EXACT] * is_strict):
        if wrong := [case.up_to(at) for case in cases if (at := case.first_wrong(good)) is not None]:
            return sorted(wrong, key=lambda case: case.size), good
    return [], EXACT


def _outline(ending: Ending) -> str:
    return ending.errors[0] if ending.errors else outline(ending.value)


def _trace(rows: Any, source: str) -> tuple[TraceLine, ...]:
    lines = source.split("\n")
    valid = (
        [row for row in rows if type(row) is tuple and [*map(type, row)] == [int, str]] if type(rows) is tuple else []
    )
    trace = [
        TraceLine(
            line_in_cell(source, line)[0], visible(shorten(lines[line - 1].strip(), 100)), visible(shorten(values, 300))
        )
        for line, values in valid
        if 0 < line <= len(lines)
    ]
    if (left_out := len(trace) - _FIRST_ROWS - _LAST_ROWS) > 1:
        trace[_FIRST_ROWS:-_LAST_ROWS] = [TraceLine(0, "", f"{left_out} more lines")]
    return tuple(trace)
