"""Finds a small edit after which a function's checks pass. Only the checks can confirm one."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import all_passed
from grader.checks.search.cases import Case
from grader.checks.search.players import Players, plain_steps
from grader.checks.time_sharing import slow_share
from grader.edits.candidates import MOST_LINES, candidates
from grader.edits.source import Source
from grader.model.result import CHANGE_KINDS, Change, Repair
from grader.sandbox.notebook_cells import place_in
from grader.values.handles import Handle

Splice = tuple[int, int, str, str]  # its start, end, text and kind

TRIES = 2500  # in a worker, where one takes a fraction of a millisecond
_MOST_CONFIRMATIONS = 4
_MOST_TEXT = 2000


def by_results(
    players: Players, source: str, needed: Sequence[Case], further: Sequence[Case], is_strict: bool
) -> Iterator[Sequence[Splice]]:
    """Edits after which the cases end as wanted. The worker is told those endings, so it serves nothing else after."""
    cases = ([(plain_steps(case.steps), [*map(tuple, case.wanted)]) for case in group] for group in (needed, further))
    search = players.ask("repairs", source, *cases, is_strict, TRIES, afresh=True)
    while type(search) is Handle and _is_repair(found := players.proxy.ask_aside("next_repair", search)):
        yield found


def by_checks(
    attempt: Attempt, source: str, lines: Collection[int], checks: Sequence[CheckSpec], tries: int
) -> Iterator[Sequence[Splice]]:
    """Single edits after which the first few `checks` pass. It is slower, but needs no reference and fits any check."""
    sources: Any = attempt.proxy.code.sources
    share = slow_share(attempt.runner.settings.limits)
    for splice in _likeliest(source, lines):
        sources[attempt.exercise] = edited = _spliced(source, [splice])
        if not _compiles(edited):
            continue
        for check in checks[:4]:
            (outcome,) = attempt.rerun([check], share)
            # A check that makes many calls, or waits for a hang, uses up more of the tries.
            tries -= (
                1 + sum(1 + len(call.callbacks) ** 2 // 5 for call in outcome.calls) // 4 + 30 * outcome.ran_out_of_time
            )
            if not outcome.passed:
                break
        else:
            yield [splice]
        if tries <= 0:
            return


def first_confirmed(
    suggestions: Iterator[Sequence[Splice]], file: str, original: str, source: str, passes: Callable[[str], bool]
) -> Repair | None:
    """`source` is `original`, the student's file, with any earlier repairs."""
    small = (found for found in suggestions if _lines_changed(source, _spliced(source, found)) <= MOST_LINES)
    for splices in islice(small, _MOST_CONFIRMATIONS):
        if passes(repaired := _spliced(source, splices)):
            lines = [_line_in(original, _spliced(source, splices[:at]), one) for at, one in enumerate(splices)]
            ordered = sorted(zip(lines, (kind for *_, kind in splices), strict=True))
            changes = tuple(Change(line, place_in(original, file, line), kind) for line, kind in ordered)
            return Repair(line=changes[0].line, source=repaired, changes=changes)
    return None


def passes_in_time(attempt: Attempt, checks: Collection[CheckSpec]) -> bool:
    """As they would in a grade, on a quarter of the time."""
    outcomes = attempt.rerun(checks, 0.25)
    if all_passed(outcomes):
        attempt.confirm_passes(outcomes, attempt)
    return bool(outcomes) and all_passed(outcomes)


def lines_of(source: str, names: Collection[str]) -> set[int]:
    """Of the definitions with these names. Without any, of the whole file."""
    nodes = [node for node in ast.parse(source).body if not names or getattr(node, "name", None) in names]
    return {line for node in nodes for line in range(node.lineno, (node.end_lineno or 0) + 1)}


def _likeliest(source: str, lines: Collection[int]) -> Iterator[Splice]:
    names = [getattr(node, "name", "") for node in Source(source).tree.body]
    names += [
        (one.asname or one.name).partition(".")[0] for one in ast.walk(ast.parse(source)) if isinstance(one, ast.alias)
    ]
    return (
        (edit.start, edit.end, edit.text, edit.kind) for edit in candidates(source, {}, names) if edit.line in lines
    )


def _is_repair(found: Any) -> bool:
    return (
        type(found) is tuple
        and 1 <= len(found) <= 2
        and all(type(one) is tuple and [*map(type, one)] == [int, int, str, str] for one in found)
        and all(
            0 <= start <= end and len(text) <= _MOST_TEXT and kind in CHANGE_KINDS for start, end, text, kind in found
        )
    )


def _spliced(source: str, splices: Sequence[Splice]) -> str:
    for start, end, text, _ in splices:
        source = source[:start] + text + source[end:]
    return source


def _compiles(source: str) -> bool:
    with suppress(SyntaxError, ValueError):
        return bool(compile(source, "", "exec", dont_inherit=True))
    return False


def _differences(before: str, after: str) -> list[tuple[str, int, int, int, int]]:
    return [*SequenceMatcher(None, before.split("\n"), after.split("\n"), autojunk=False).get_opcodes()]


def _lines_changed(before: str, after: str) -> int:
    return sum(max(j - i, n - m) for tag, i, j, m, n in _differences(before, after) if tag != "equal")


def _line_in(original: str, source: str, splice: Splice) -> int:
    """Where an edit to `source` is in the student's own file."""
    start, end, text, _ = splice
    old = source[start:end]
    same = next((at for at, pair in enumerate(zip(old, text, strict=False)) if pair[0] != pair[1]), 0)
    at = source.count("\n", 0, start + same)
    if not old and text.endswith("\n"):  # added lines go with the next one of their block, or else with the last
        indent = text[: len(text) - len(text.lstrip())]
        at -= not re.match(rf"{indent}\S", source[start : start + 200])
    _, first, last, moved, _ = next(one for one in reversed(_differences(original, source)) if one[3] <= max(at, 0))
    return max(min(first + at - moved + 1, last), 1)
