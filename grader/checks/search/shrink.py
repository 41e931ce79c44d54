"""Makes a failing case as small as it can be, while it still fails in the same way."""

from collections.abc import Callable, Iterator, Sequence

from grader.checks.search.cases import Case
from grader.checks.search.players import Players
from grader.sandbox.scenario import Object, Step, by_place
from grader.values.shrinking import Arguments, Domain
from grader.values.table import identical

_MOST_TRIES = 60  # on the student's code
_MOST_LOOKS = 400  # at smaller arguments, allowed or not
_MOST_CALLS_LEARNED_FROM = 200


class Shrinker:
    def __init__(self, players: Players, cases: Sequence[Case], good: float) -> None:
        """`cases` are all that the checks have, and `good` is the closeness from which an ending is right."""
        self.players, self.cases, self.good = players, cases, good
        self.tried: list[Case] = []
        self._looks = 0

    def smallest(self, case: Case) -> Case:
        """The last step of `case` is wrong, and so is that of the answer."""
        case = self._reduced(case, self._with_fewer_steps)
        label = case.labels[-1]
        calls = [
            _arguments(step)
            for other in self.cases
            for step, name, ending in zip(other.steps, other.labels, other.wanted, strict=True)
            if name == label and step.operation == "call" and ending.errors == case.wanted[-1].errors
        ]
        if case.steps[-1].operation != "call" or len(case.steps) > 1:  # an object's state limits what it may be given
            return case
        domain = Domain([_arguments(case.steps[-1]), *calls[:_MOST_CALLS_LEARNED_FROM]])
        for moves in (domain.smaller, domain.rounded):
            self._looks = 0
            case = self._reduced(case, lambda case: self._with_arguments(case, domain, moves))  # noqa: B023
        return case

    def _reduced(self, case: Case, variants: Callable[[Case], Iterator[Case]]) -> Case:
        tries = len(self.tried)
        while smaller := next(
            (one for one in variants(case) if len(self.tried) - tries < _MOST_TRIES and self._fails_like(one, case)),
            None,
        ):
            case = smaller
        return case

    def _fails_like(self, variant: Case, case: Case) -> bool:
        variant.wanted = self.players.wanted(variant.steps, variant.wanted)
        if not variant.wanted:
            return False
        self.tried.append(variant)
        (variant.got,) = self.players.student(variant.steps)
        is_last_wrong = variant.first_wrong(self.good) == len(variant.steps) - 1
        return is_last_wrong and variant.got[-1].errors[:1] == case.got[-1].errors[:1]

    def _with_fewer_steps(self, case: Case) -> Iterator[Case]:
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

    def _with_arguments(
        self, case: Case, domain: Domain, moves: Callable[[Arguments], Iterator[Arguments]]
    ) -> Iterator[Case]:
        step = case.steps[-1]
        before = _arguments(step)
        for arguments in moves(before):
            self._looks += 1
            if self._looks > _MOST_LOOKS:
                return
            if not identical(dict(arguments), dict(before)) and domain.allows(arguments):
                args = tuple(arguments.get(at) for at in range(len(step.args)))
                changed = step._replace(args=args, kwargs={name: arguments.get(name) for name in step.kwargs})
                yield Case(case.check, (changed,), case.wanted, case.labels)


def _arguments(step: Step) -> Arguments:
    return {place: value for place, value in by_place(step.args, step.kwargs).items() if place not in step.objects}
