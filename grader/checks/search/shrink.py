"""Varies a failing case within what the checks pass: to make it small, and to test a repair on more than the checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from grader.checks.search.cases import Case
from grader.checks.search.players import Players
from grader.sandbox.scenario import Object, Step, by_place
from grader.values.shrinking import Arguments, Domain
from grader.values.table import identical

Moves = Callable[[Arguments], Iterator[Arguments]]

_MOST_TRIES = 60  # on the student's code
_MOST_LOOKS = 400  # at other arguments, allowed or not
_MOST_CALLS_LEARNED_FROM = 200
_MOST_FURTHER_TRIED, _MOST_FURTHER_FRESH = 8, 24


class Shrinker:
    def __init__(self, players: Players, cases: Sequence[Case], good: float) -> None:
        """`cases` are all that the checks have, and `good` is the closeness from which an ending is right."""
        self.players, self.cases, self.good = players, cases, good
        self._tried: list[Case] = []
        self._domain: Domain | None = None
        self._pattern: Case | None = None
        self._looks = 0

    def smallest(self, case: Case) -> Case:
        """The last step of `case` is wrong, and so is that of the answer."""
        case = self._reduced(case, _with_fewer_steps)
        # An object's state limits what it may be given, so only a plain call is varied.
        if [step.operation for step in case.steps] not in (["call"], ["call", "list"]):
            return case
        calls = [
            _arguments(step)
            for other in self.cases
            for step, label, ending in zip(other.steps, other.labels, other.wanted, strict=True)
            if label == case.labels[0] and step.operation == "call" and ending.errors == case.wanted[0].errors
        ]
        self._domain = domain = Domain([_arguments(case.steps[0]), *calls[:_MOST_CALLS_LEARNED_FROM]])
        for moves in (domain.smaller, domain.rounded):
            self._looks = 0
            self._pattern = case = self._reduced(case, partial(self._with_arguments, moves))
        return case

    def further_cases(self) -> list[Case]:
        """Once `smallest` has run: calls that no check makes, but one might, with the reference's endings."""
        self._looks = 0
        fresh = self._with_arguments(self._domain.varied, self._pattern) if self._domain and self._pattern else ()
        tried = self._tried[:: len(self._tried) // _MOST_FURTHER_TRIED + 1]
        return [*tried, *islice(filter(self._is_accepted, fresh), _MOST_FURTHER_FRESH)]

    def _reduced(self, case: Case, variants: Callable[[Case], Iterator[Case]]) -> Case:
        last_try = len(self._tried) + _MOST_TRIES
        while True:
            failing = (one for one in variants(case) if len(self._tried) < last_try and self._fails_like(one, case))
            if not (smaller := next(failing, None)):
                return case
            case = smaller

    def _is_accepted(self, variant: Case) -> bool:
        variant.wanted = self.players.wanted(variant.steps, variant.wanted)
        return bool(variant.wanted)

    def _fails_like(self, variant: Case, case: Case) -> bool:
        if not self._is_accepted(variant):
            return False
        self._tried.append(variant)
        (variant.got,) = self.players.student(variant.steps)
        is_last_wrong = variant.first_wrong(self.good) == len(variant.steps) - 1
        return is_last_wrong and variant.got[-1].errors[:1] == case.got[-1].errors[:1]

    def _with_arguments(self, moves: Moves, case: Case) -> Iterator[Case]:
        step = case.steps[0]
        before = _arguments(step)
        for arguments in islice(moves(before), max(_MOST_LOOKS - self._looks, 0)):
            self._looks += 1
            if self._domain and not identical(dict(arguments), dict(before)) and self._domain.allows(arguments):
                args = tuple(arguments.get(at) for at in range(len(step.args)))
                changed = step._replace(args=args, kwargs={name: arguments.get(name) for name in step.kwargs})
                yield Case(case.check, (changed, *case.steps[1:]), case.wanted, case.labels)


def _with_fewer_steps(case: Case) -> Iterator[Case]:
    """Without one use of an object, and whatever served only that."""
    for gone in reversed(range(len(case.steps) - 1)):
        kept: list[int] = []
        needed: set[Object] = set()
        for at in reversed(range(len(case.steps))):
            step = case.steps[at]
            is_unused = step.operation == "getattr" and step.makes is not None and step.makes not in needed
            if step.makes in needed or (at != gone and not is_unused) or not kept:
                kept.append(at)
                needed |= {*step.objects.values()}
        if gone not in kept:
            yield case.only(kept[::-1])


def _arguments(step: Step) -> Arguments:
    return {place: value for place, value in by_place(step.args, step.kwargs).items() if place not in step.objects}
