"""Finds a small edit after which a function's checks pass. Only the checks can confirm one."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome, all_passed
from grader.checks.search.cases import Case
from grader.checks.search.players import Players, plain_steps
from grader.checks.time_sharing import slow_share
from grader.edits.candidates import candidates
from grader.edits.source import Edit
from grader.model.result import CHANGE_KINDS, Change, Repair
from grader.remote.calls import MOST_CALLBACKS_KEPT
from grader.sandbox.backends import host
from grader.sandbox.notebook_cells import place_in
from grader.sandbox.source_names import compiles
from grader.sandbox.stateless_scripts import is_stateless
from grader.values.handles import Handle

SHARE = 0.25  # of the time limits, for a check that is run again
_MOST_LINES = 4  # that a repair may change
_TRIES_BY_RESULTS = 2000  # each takes a fraction of a millisecond
_TRIES_BY_CHECKS = 100
_TRIES_FOR_A_LEARNER = 600  # where no class is waiting
_CALLS_IN_A_TRY, _TRIES_IN_A_LONG_CHECK = 4, 30
_TRIES_IN_A_NEW_WORKER = 2 if host.can_fork else 50
_MOST_CHECKS_TRIED = 4
_MOST_CONFIRMATIONS = 4
_MOST_TEXT = 2000


def by_results(
    players: Players, source: str, needed: Sequence[Case], further: Sequence[Case], is_strict: bool
) -> Iterator[Sequence[Edit]]:
    """Edits after which all the cases end as wanted. The worker is told those endings, so use it for nothing after."""
    players.use(source)
    groups = (sorted(group, key=lambda case: case.size) for group in (needed, further))
    cases = ([(plain_steps(case.steps), [*map(tuple, case.wanted)]) for case in group] for group in groups)
    search = players.ask("repairs", source, *cases, is_strict, _TRIES_BY_RESULTS, afresh=True)
    while type(search) is Handle and (edits := _read_edits(players.proxy.ask_aside("next_repair", search))):
        yield edits


def by_checks(players: Players, source: str, unit: str, failed: Sequence[Outcome]) -> Iterator[Sequence[Edit]]:
    """Single edits after which the first few checks pass. It is slower, but needs no reference and fits any check."""
    attempt = players.attempt
    tries = _TRIES_FOR_A_LEARNER if attempt.runner.plugin.course.is_learners_copy else _TRIES_BY_CHECKS
    is_script = any(call.operation == "script" for outcome in failed for call in outcome.calls)
    callees = None if is_script or not failed else players.ask("callees", unit, afresh=True)
    names = [unit, *callees[0]] if type(callees) is tuple and callees and type(callees[0]) is tuple else []
    for edit in _edits_within(source, names) if failed and compiles(source) else ():
        if not compiles(edited := edit.applied_to(source)):
            continue
        players.use(edited)
        for earlier in failed[:_MOST_CHECKS_TRIED]:
            (outcome,) = attempt.rerun([earlier.check], slow_share(attempt.runner.settings.limits))
            is_long = outcome.ran_out_of_time or any(len(one.callbacks) >= MOST_CALLBACKS_KEPT for one in outcome.calls)
            runs = sum(call.operation == "script" for call in outcome.calls)
            workers = runs - (runs > 0 and is_stateless(edited)) + attempt.proxy.is_spent
            tries -= _TRIES_IN_A_LONG_CHECK if is_long else 1 + len(outcome.calls) // _CALLS_IN_A_TRY
            tries -= workers * _TRIES_IN_A_NEW_WORKER
            if not outcome.passed:
                break
        else:
            yield [edit]
        if tries <= 0:
            return


def first_confirmed(
    suggestions: Iterator[Sequence[Edit]], file: str, original: str, source: str, passes: Callable[[str], bool]
) -> Repair | None:
    """`source` is `original`, the student's file, with any earlier repairs."""
    small = (edits for edits in suggestions if _lines_changed(source, _applied(edits, source)) <= _MOST_LINES)
    for edits in islice(small, _MOST_CONFIRMATIONS):
        if passes(repaired := _applied(edits, source)):
            found = sorted(
                (_line_in(original, _applied(edits[:at], source), one), one.kind) for at, one in enumerate(edits)
            )
            changes = tuple(Change(line, place_in(original, file, line), kind) for line, kind in found)
            return Repair(line=changes[0].line, source=repaired, changes=changes)
    return None


def passes(attempt: Attempt, checks: Collection[CheckSpec]) -> bool:
    """As they would in a grade, and with time to spare."""
    outcomes = attempt.rerun(checks, SHARE)
    if all_passed(outcomes):
        attempt.confirm_passes(outcomes, attempt)
    return bool(outcomes) and all_passed(outcomes)


def _edits_within(source: str, names: Collection[str]) -> Iterator[Edit]:
    """To the definitions with these names. Without any, to the whole file."""
    tree = ast.parse(source)
    known = [getattr(node, "name", "") for node in tree.body]
    known += [(one.asname or one.name).partition(".")[0] for one in ast.walk(tree) if isinstance(one, ast.alias)]
    nodes = [node for node in tree.body if not names or getattr(node, "name", None) in names]
    lines = {line for node in nodes for line in range(node.lineno, (node.end_lineno or 0) + 1)}
    return (edit for edit in candidates(source, {}, known) if edit.line in lines)


def _read_edits(answer: Any) -> list[Edit]:
    """What a worker says may be anything."""
    if type(answer) is not tuple or len(answer) > 2:
        return []
    splices = (one for one in answer if type(one) is tuple and [*map(type, one)] == [int, int, str, str])
    edits = [Edit(0, start, end, text, kind, 0) for start, end, text, kind in splices]
    is_sound = all(
        0 <= one.start <= one.end and len(one.text) <= _MOST_TEXT and one.kind in CHANGE_KINDS for one in edits
    )
    return edits if is_sound else []


def _applied(edits: Sequence[Edit], source: str) -> str:
    for edit in edits:
        source = edit.applied_to(source)
    return source


def _differences(before: str, after: str) -> list[tuple[str, int, int, int, int]]:
    return [*SequenceMatcher(None, before.split("\n"), after.split("\n"), autojunk=False).get_opcodes()]


def _lines_changed(before: str, after: str) -> int:
    return sum(max(j - i, n - m) for tag, i, j, m, n in _differences(before, after) if tag != "equal")


def _line_in(original: str, source: str, edit: Edit) -> int:
    """Where an edit to `source` is in the student's own file."""
    old, text = source[edit.start : edit.end], edit.text
    same = next((at for at, pair in enumerate(zip(old, text, strict=False)) if pair[0] != pair[1]), 0)
    at = source.count("\n", 0, edit.start + same)
    if not old and text.endswith("\n"):  # added lines go with the next one of their block, or else with the last
        at -= not re.match(rf"{text.removesuffix(text.lstrip())}\S", source[edit.start : edit.start + 200])
    _, first, last, moved, _ = next(one for one in reversed(_differences(original, source)) if one[3] <= max(at, 0))
    return max(min(first + at - moved + 1, last), 1)
