"""Looks for one or two small edits after which a student's code gives the wanted results.

Each edit is tried alone. Then those that came closest are each tried with a second. What is found here is only a
suggestion, until the checks have confirmed it in another worker.
"""

import __future__

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from grader.edits.candidates import candidates
from grader.edits.scope import sort_of
from grader.edits.source import Edit, ParsedSource
from grader.sandbox.importer import file_name
from grader.sandbox.scenario import MOST_STEPS, Ending, Scenario, Step, play
from grader.sandbox.worker.stepping import OutOfSteps, Stepper, quietly
from grader.values.closeness import ALIKE, EXACT, NOTHING, needs_no_tolerance, of_all
from grader.values.table import adapter_for, snapshot, within

Parts = tuple[str, ...]  # the text of each top-level statement that may be edited
Found = tuple[tuple[int, int, str, str], ...]  # each edit's start, end, text and kind, in the whole file as it then is

_COST_OF_A_TRY = 700  # characters compiled or steps run, in one try. A try that takes more counts for more
_MOST_FAILING, _MOST_PASSING = 7, 4  # cases by which edits are ranked
_SECOND_EDITS = 250  # tried after each first one


class PartEdit(NamedTuple):
    part: int
    edit: Edit


class TriedEdit(NamedTuple):
    scores: list[float]  # of each case
    change: PartEdit


@dataclass
class PreparedCase:
    """A case, made ready to be run thousands of times."""

    steps: Scenario
    wanted: Sequence[Ending]
    by_equality: Sequence[bool]
    weight: float  # of a step: one on large arrays takes longer
    limit: int
    cost: float = 0.0  # of running the student's own code on it


@dataclass
class Behaviour:
    """What one version of the code did with each case."""

    scores: list[float] = field(default_factory=list)
    lines: list[set[tuple[str, int]]] = field(default_factory=list)
    seen: dict[str, set[str]] = field(default_factory=dict)


def repairs(module: ModuleType, source: str, needed: Any, further: Any, is_strict: bool, tries: int) -> Iterator[Found]:
    """Each case is a scenario with the wanted endings. The `further` ones only confirm, and rank no edit.

    With `is_strict`, a list will not do for a tuple.
    """
    needed, further = ([_prepared(*case) for case in snapshot(group)] for group in (needed, further))
    return RepairSearch(module, source, needed, further, is_strict, tries).run()


def next_repair(search: Iterator[Found]) -> Found | None:
    with quietly():
        return next(search, None)


def _prepared(steps: Any, wanted: Any) -> PreparedCase:
    values = [*within([[step[1:3] for step in steps], [ending[0] for ending in wanted]])]
    entries = [adapter.memory(one).size for one in values if (adapter := adapter_for(one)).has_memory]
    # NumPy takes some 15 steps' time for a line, and pandas or PyTorch 200. Work grows with the size of the input.
    weight = 1 + (15 + sum(entries) / 50 if entries else 0) + 200 * any(adapter_for(one).library for one in values)
    size = len(values) + sum(entries) + sum(len(one) for one in values if type(one) is str)
    limit = min(200 + 15 * size, MOST_STEPS)
    plain = [needs_no_tolerance(ending[0]) for ending in wanted]
    return PreparedCase(tuple(Step(*step) for step in steps), [Ending(*one) for one in wanted], plain, weight, limit)


class RepairSearch:
    def __init__(
        self,
        module: ModuleType,
        source: str,
        needed: list[PreparedCase],
        further: list[PreparedCase],
        is_strict: bool,
        tries: int,
    ) -> None:
        self.module, self.source, self.needed, self.further = module, ParsedSource(source), needed, further
        self.cases = needed  # by which edits are ranked
        self.good = EXACT if is_strict else ALIKE
        self.left = float(tries * _COST_OF_A_TRY)
        self.stepper = Stepper()
        self.starts: list[int] = []  # of the parts, in the file
        self.compiled: dict[str, CodeType] = {}
        self.second_best: list[Found] = []  # wrong in a container's class, which the checks may not mind

    def run(self) -> Iterator[Found]:
        yield from self._search()
        yield from self.second_best[:2]

    def _search(self) -> Iterator[Found]:
        parts = self._choose_parts_and_cases()
        if not parts:
            return
        behaviour = self._observe(parts)
        tried: list[TriedEdit] = []
        for_pairs = self.left / 2
        for change in self._changes(parts, behaviour, by_every_failure=False):
            if self.left <= for_pairs:
                break
            scores = self._scores(parts, change, self.cases, before=behaviour.scores)
            tried.append(TriedEdit(scores, change))
            yield from self._if_right(scores, parts, change)
        tried = [
            one for one in tried if one.scores != behaviour.scores and any(one.scores) and min(one.scores) < self.good
        ]
        tried.sort(key=lambda one: one.change.edit.rank / 25 - sum(one.scores))
        yield from self._together(parts, tried)
        for first in _each_behaviour_first(tried):
            if self.left <= 0:
                return
            edited = _applied(parts, first)
            behaviour = self._observe(edited)
            order = [case for _, case in sorted(zip(behaviour.scores, self.cases, strict=True), key=lambda one: one[0])]
            for change in islice(self._changes(edited, behaviour, by_every_failure=True), _SECOND_EDITS):
                if self.left > 0:
                    yield from self._if_right(self._scores(edited, change, order), parts, first, change)

    def _together(self, parts: Parts, tried: list[TriedEdit]) -> Iterator[Found]:
        """Two edits of which each mends the cases that the other does not."""
        found = (
            sorted((first, second), key=lambda change: (change.part, change.edit.start), reverse=True)
            for (one, first), (other, second) in combinations(tried[:40], 2)
            if min(map(max, one, other)) >= self.good
        )
        apart = ((one, other) for one, other in found if one.part != other.part or one.edit.start >= other.edit.end)
        for later, earlier in islice(apart, 60):
            yield from self._if_right(self._scores(_applied(parts, later), earlier, self.cases), parts, later, earlier)

    def _if_right(self, scores: list[float], parts: Parts, *changes: PartEdit) -> Iterator[Found]:
        if min(scores) < ALIKE:
            return
        found, shifts = [], [0] * len(parts)
        for part, edit in changes:
            start = self.starts[part] + sum(shifts[:part])
            found.append((start + edit.start, start + edit.end, edit.text, edit.kind))
            shifts[part] += len(edit.text) - (edit.end - edit.start)
        before = _applied(parts, changes[0]) if changes[1:] else parts
        scores = self._scores(before, changes[-1], self.needed + self.further)
        if min(scores) >= self.good:
            yield (*found,)
        elif min(scores) >= ALIKE:
            self.second_best.append((*found,))

    def _choose_parts_and_cases(self) -> Parts:
        """The definitions that a failing case runs, and the constants that they name."""
        for case in self.needed + self.further:
            case.limit, least = MOST_STEPS, case.limit
            self._score(case)
            taken = self.stepper.taken if self.stepper.taken < MOST_STEPS else 0
            case.limit, case.cost = least + 3 * taken, (40 + taken) * case.weight
        behaviour = self._observe(())
        failing = [at for at, score in enumerate(behaviour.scores) if score < self.good]
        passing = [at for at in range(len(self.cases)) if at not in failing]
        chosen = _varied(failing, behaviour)[:_MOST_FAILING] + _varied(passing, behaviour)[:_MOST_PASSING]
        costly = 3 * max(min(self.cases[at].cost for at in failing or chosen), 200)  # those come later, to confirm
        self.cases = [self.cases[at] for at in chosen if self.cases[at].cost <= costly or at in failing[:2]]
        name = file_name(self.module.__name__)
        reached = {line for at in failing for file, line in behaviour.lines[at] if file == name}
        body = [node for node in self.source.tree.body if self.source.has_own_lines(node)]
        run = [node for node in body if reached.intersection(range(node.lineno, (node.end_lineno or 0) + 1))]
        used = {one.id for node in run for one in ast.walk(node) if isinstance(one, ast.Name)}
        constants = [
            node for node in body if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in used
        ]
        spans = sorted({self.source.span(node) for node in (*run, *constants)})
        self.starts = [start for start, _ in spans]
        return tuple(self.source.text[start:end] for start, end in spans)

    def _changes(self, parts: Parts, behaviour: Behaviour, *, by_every_failure: bool) -> list[PartEdit]:
        """Those on a line that some failing case reaches, or that every one does."""
        failing = [lines for lines, score in zip(behaviour.lines, behaviour.scores, strict=True) if score < self.good]
        reached = (set.intersection if by_every_failure else set.union)(*failing or [set()])
        names = [name for name in vars(self.module) if not name.startswith("__")]
        found = []
        for part, text in enumerate(parts):
            self.left -= 50 * len(text)
            is_constant = not text.startswith(("def ", "async ", "class ", "@"))
            edits = candidates(text, behaviour.seen, names)
            found += [PartEdit(part, edit) for edit in edits if is_constant or (str(part), edit.line) in reached]
        return sorted(found, key=lambda change: change.edit.rank)

    def _observe(self, parts: Parts) -> Behaviour:
        behaviour = Behaviour()
        seen = behaviour.seen
        lines: set[tuple[str, int]] = set()

        def observe(frame: FrameType, event: str, arg: Any) -> None:
            place = frame.f_code.co_filename, frame.f_lineno
            if place not in lines or event == "return":
                lines.add(place)
                for name, value in frame.f_locals.items():
                    seen.setdefault(name, set()).add(sort_of(value))
                    if type(value) in (list, tuple, str) and value:
                        seen.setdefault(f"{name}[]", set()).update(map(sort_of, value[:3]))

        is_installed = self._install(parts, None)
        for case in self.cases:
            lines = set()
            behaviour.scores.append(self._score(case, observe) if is_installed else 0.0)
            behaviour.lines.append(lines)
        seen["return"] = {sort_of(ending.value) for case in self.cases for ending in case.wanted if not ending.errors}
        seen["raise"] = {ending.errors[0] for case in self.cases for ending in case.wanted if ending.errors}
        return behaviour

    def _scores(
        self, parts: Parts, change: PartEdit, cases: Sequence[PreparedCase], before: Sequence[float] = ()
    ) -> list[float]:
        """It stops at the first case that is wrong. Given the scores `before`, it goes on unless it has done harm."""
        scores: list[float] = []
        if self._install(parts, change):
            hangs = 0
            for case in cases:
                scores.append(score := self._score(case))
                hangs += self.stepper.taken > case.limit
                was = before[len(scores) - 1] if before else 0
                is_costly = case.weight > 1  # too much so to go on with an edit that has made it any worse
                has_broken = score < NOTHING <= was or (is_costly and score < was)
                if score < ALIKE and (not before or has_broken or hangs > 1):
                    break
        return scores + [0.0] * (len(cases) - len(scores))

    def _install(self, parts: Parts, change: PartEdit | None) -> bool:
        """All of the parts, so that nothing is left of an earlier try. Each has its number as its file's name."""
        namespace = vars(self.module)
        try:
            for part, text in enumerate(parts):
                if change and change.part == part:
                    code = self._compile(change.edit.applied_to(text), part)
                elif not (code := self.compiled.get(text)):  # type: ignore[assignment]
                    code = self.compiled[text] = self._compile(text, part)
                if text.startswith("def "):
                    exec(code, namespace)
                else:
                    self.stepper.run(lambda: exec(code, namespace), MOST_STEPS)  # noqa: B023
        except (Exception, SystemExit, OutOfSteps):
            return False
        return True

    def _compile(self, text: str, part: int) -> CodeType:
        self.left -= 150 + len(text)
        code: CodeType = compile(text, str(part), "exec", __future__.annotations.compiler_flag, dont_inherit=True)
        return code

    def _score(self, case: PreparedCase, observe: Any = None) -> float:
        def work() -> float:
            return of_all([*map(Ending.closeness, play(case.steps, self.module), case.wanted, case.by_equality)])

        try:
            # Code that gets further before it raises may have had one of two slips mended.
            return self.stepper.run(work, case.limit, observe) or min(self.stepper.taken, 40) / 1000
        except (Exception, OutOfSteps):
            return 0.0
        finally:
            self.left -= (40 + self.stepper.taken) * case.weight


def _applied(parts: Parts, change: PartEdit) -> Parts:
    part, edit = change
    return *parts[:part], edit.applied_to(parts[part]), *parts[part + 1 :]


def _varied(cases: list[int], behaviour: Behaviour) -> list[int]:
    """One case for each path through the code comes before a second."""
    counts: dict[Any, int] = {}
    turns = {}
    for at in cases:
        path = frozenset(behaviour.lines[at]), behaviour.scores[at]
        turns[at] = counts[path] = counts.get(path, 0) + 1
    return sorted(cases, key=turns.__getitem__)


def _each_behaviour_first(tried: list[TriedEdit]) -> list[PartEdit]:
    """The best first, but edits that behave as a better one does wait their turn."""
    counts: dict[Any, int] = {}
    ranked = []
    for place, (scores, change) in enumerate(tried):
        counts[(*scores,)] = count = counts.get((*scores,), 0) + 1
        ranked.append((len(counts) + 3 * (count - 1), place, change))
    return [change for _, _, change in sorted(ranked)]
