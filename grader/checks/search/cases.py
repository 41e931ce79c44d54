"""Turns the calls that a check made into scenarios, each with the endings that those calls had."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from grader.checks.outcome import Outcome
from grader.remote.calls import Call
from grader.sandbox.scenario import Ending, Object, Scenario, Step, by_place
from grader.values.closeness import is_all_data
from grader.values.handles import OPERATIONS, Handle
from grader.values.shrinking import size_of

_MOST_STEPS = 60


@dataclass(eq=False)
class Case:
    check: str  # its id
    steps: Scenario
    wanted: Sequence[Ending]
    labels: Sequence[str]  # of the steps, such as "turn" or "Stack.pop"
    got: Sequence[Ending] = field(default=())  # from the student's code
    arguments_after: Sequence[Any] = ()  # of each step, as it was recorded
    is_cut_short: bool = False  # the check went on to use these objects in ways that cannot be repeated

    @cached_property
    def size(self) -> int:
        return size_of([[step[1:3] for step in self.steps], [ending.value for ending in self.wanted]])

    def keeping_arguments(self) -> "Case":
        """The same, but wrong too if a step changes an argument that the recorded one left alone."""
        wanted = [one._replace(after=after) for one, after in zip(self.wanted, self.arguments_after, strict=True)]
        return Case(self.check, self.steps, wanted, self.labels)

    def is_about(self, unit: str) -> bool:
        return any(label.partition(".")[0] == unit for label in self.labels)

    def first_wrong(self, good: float) -> int | None:
        return next((at for at, got in enumerate(self.got) if got.closeness(self.wanted[at]) < good), None)

    def up_to(self, last: int) -> "Case":
        return self.only(range(last + 1))

    def then(self, other: "Case") -> "Case":
        return Case(other.check, self.steps + other.steps, [*self.wanted, *other.wanted], [*self.labels, *other.labels])

    def only(self, kept: Sequence[int]) -> "Case":
        wanted, got = ([part[at] for at in kept if at < len(part)] for part in (self.wanted, self.got))
        return Case(self.check, tuple(self.steps[at] for at in kept), wanted, [self.labels[at] for at in kept], got)


def cases_in(outcome: Outcome) -> Iterator[Case]:
    """A call on data alone is a case by itself. The calls that make and use objects are one case together."""
    made: set[int] = set()
    together: list[tuple[Call, Step]] = []
    is_broken = False  # a step has been left out, so later ones might end otherwise
    for call in _with_lists(outcome.calls):
        step = _step(call, outcome.check.exercise, made)
        if not step:
            is_broken |= any(
                type(one) is Handle and one.handle_id in made for one in (*call.args, *call.kwargs.values())
            )
        elif step.makes is None and all(type(name) is str for name in step.objects.values()):
            yield _case(outcome.check.id, [(call, step)])
        elif not is_broken and len(together) < _MOST_STEPS:
            together.append((call, step))
            made |= {step.makes} if step.makes is not None else set()
        else:
            is_broken = True
    if together:
        yield replace(_case(outcome.check.id, together), is_cut_short=is_broken)


def _case(check: str, made: Sequence[tuple[Call, Step]]) -> Case:
    calls, steps = zip(*made, strict=True)
    after = [*map(_arguments_after, calls, steps)]
    return Case(check, steps, [*map(_ending, calls, steps, after)], [call.label for call in calls], (), after)


def _with_lists(calls: Sequence[Call]) -> Iterator[Call]:
    """The calls by which a check runs through an iterable to its end become one."""
    at = 0
    while at < len(calls):
        first, end = calls[at], at + 1
        while (
            first.operation in ("iter", "len") and end < len(calls) and calls[end].operation in ("iter", "len", "next")
        ):
            end += 1
            if calls[end - 1].operation == "next" and calls[end - 1].error is not None:
                break
        nexts = [call for call in calls[at:end] if call.operation == "next"]
        if nexts and isinstance(nexts[-1].error, StopIteration) and len({id(call.args[0]) for call in nexts}) == 1:
            yield Call("list", first.label, first.args, {}, value=[call.value for call in nexts[:-1]])
            at = end
        else:
            yield first
            at += 1


def _step(call: Call, exercise: str, made: set[int]) -> Step | None:
    """None unless the call can be made again from data alone."""
    if call.operation not in (*OPERATIONS, "list") or call.had_surroundings or call.callbacks:
        return None
    objects: dict[int | str, Object] = {}
    for place, value in by_place(call.args, call.kwargs).items():
        if type(value) is not Handle:
            if not is_all_data(value):
                return None
        elif isinstance(name := value.handle_id, int) and name in made:
            objects[place] = name
        elif isinstance(name, str) and name.startswith(f"{exercise}:"):
            objects[place] = name.partition(":")[2]
        else:
            return None
    is_object = type(call.value) is Handle
    if (not is_object and not is_all_data(call.value)) or (is_object and type(call.value.handle_id) is str):
        return None
    args = tuple(None if at in objects else value for at, value in enumerate(call.args))
    kwargs = {name: None if name in objects else value for name, value in call.kwargs.items()}
    return Step(call.operation, args, kwargs, objects, call.value.handle_id if is_object else None)


def _arguments_after(call: Call, step: Step) -> list[Any] | None:
    args, kwargs = call.after or (call.args, call.kwargs)
    after = [None if place in step.objects else value for place, value in by_place(args, kwargs).items()]
    return after if call.error is None and is_all_data(after) else None


def _ending(call: Call, step: Step, after: list[Any] | None) -> Ending:
    if call.error is not None:
        return Ending(errors=(type(call.error).__name__,))
    works_in_place = call.after and call.value is None
    return Ending(call.value if step.makes is None else None, (), after if works_in_place else None)
