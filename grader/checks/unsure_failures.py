"""Failures that are left after follow-through, and may yet be an earlier exercise's. They wait for a person.

The reference lives in another process, which limits it in two ways:

- A class that the student extends has no stand-in. If it is faulty, so may be all that builds on it.
- A stand-in is not the student's own. Its class is no real type, and it lacks what they added or chose differently.
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.failure_text import comparison_in
from grader.checks.loading.references import References
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.files.decoding import decode_python
from grader.files.syntax import parsed
from grader.sandbox.importer import file_name
from grader.sandbox.source_names import defined_in_both, is_same_code, names_needed_by
from grader.values.closeness import is_all_data
from grader.values.describe import brief

_REASON = "This uses {}, so the fault may be an earlier exercise's. Mend that one, or mark this by hand."


class UnsureFailures:
    def __init__(
        self, references: References, code: Mapping[str, str], failures_of: Callable[[str], list[Outcome]]
    ) -> None:
        """`failures_of` gives those of an earlier exercise."""
        self.references, self.code, self.failures_of = references, code, failures_of

    @cached_property
    def extended(self) -> set[str]:
        """The names in the base lists of the student's classes, and what those were imported as."""
        bases = (base for node in self._nodes if isinstance(node, ast.ClassDef) for base in node.bases)
        names = {getattr(part, "id", None) or getattr(part, "attr", "") for base in bases for part in ast.walk(base)}
        return names | {node.name for node in self._nodes if isinstance(node, ast.alias) and node.asname in names}

    def among(self, outcomes: Iterable[Outcome], own: Attempt, helped: Attempt) -> dict[CheckSpec, str]:
        """Each with the reason."""
        alone = {outcome.check: outcome for outcome in own.outcomes}
        failed = [one for one in outcomes if not (one.passed or alone[one.check].undecided or _is_blank(one))]
        if not failed or not self._is_started(own.exercise):
            return {}
        stand_ins = {name: one for found in helped.stand_ins.values() for name, one in found.items()}
        faulty = {name for earlier in helped.stand_ins for name in self._faulty_bases(earlier)}
        reasons = {}
        for one in failed:
            # To fail in the very same way with the student's own code shows that the stand-ins are not the cause.
            is_changed = _ending(one) != _ending(alone[one.check])
            unlike = self._unlike_their_own(one, stand_ins) if is_changed else iter(())
            if name := min(self._used_in([one], faulty), default="") or next(unlike, ""):
                reasons[one.check] = _REASON.format(name)
        return reasons

    def _faulty_bases(self, earlier: str) -> set[str]:
        """The extended classes that have a part in its failures."""
        bases = self.extended.intersection(self.references.public(earlier))
        if bases and earlier in self.code and parsed(self.code[earlier]):
            bases -= defined_in_both(self.code[earlier], self.references.sources[earlier])
            bases -= {node.name for node in self._nodes if isinstance(node, ast.ClassDef) and _is_bare_exception(node)}
        return self._used_in(self.failures_of(earlier), bases) if bases else set()

    def _unlike_their_own(self, outcome: Outcome, stand_ins: Mapping[str, Any]) -> Iterator[str]:
        """The classes that stood in, and the functions that gave an object or have other parameters."""
        yield from sorted(self._used_in([outcome], {name for name, one in stand_ins.items() if isinstance(one, type)}))
        names = {id(one): name for name, one in stand_ins.items()}
        for call in outcome.calls:
            for (function, *args), kwargs, value, error in call.callbacks:
                is_refused = isinstance(error, TypeError) and not _takes(function, args, kwargs)
                if id(function) in names and (is_refused or not is_all_data(value)):
                    yield names[id(function)]

    def _used_in(self, outcomes: Iterable[Outcome], names: set[str]) -> set[str]:
        """Those that the checks may have run, or needed and not found."""
        calls = [call for outcome in outcomes for call in outcome.calls]
        if not names or any(call.operation in ("load", "script", "main") for call in calls):
            return names
        return names & names_needed_by(frozenset(call.unit for call in calls), (*self.code.values(),))

    def _is_started(self, exercise: str) -> bool:
        stub = self.references.course.stub(exercise)
        return not (stub.is_file() and is_same_code(self.code[exercise], decode_python(stub.read_bytes())))

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        trees = (parsed(source) for source in self.code.values() if "class" in source)
        return [node for tree in trees if tree for node in ast.walk(tree)]


def _is_blank(outcome: Outcome) -> bool:
    """In this exercise's own file."""
    frames = call.frames if outcome.unwritten and (call := outcome.raising_call) else ()
    return bool(frames) and frames[-1][0] == file_name(outcome.check.exercise)


def _is_bare_exception(node: ast.ClassDef) -> bool:
    is_empty = all(isinstance(one, ast.Pass | ast.Expr) for one in node.body)
    return is_empty and [*map(ast.unparse, node.bases)] == ["Exception"]


def _ending(outcome: Outcome) -> tuple[object, ...]:
    """How a check failed, in a form that is the same in any worker."""
    if call := outcome.raising_call:
        return type(call.error).__name__, call.label, call.frames[-1:]
    compared = comparison_in(outcome.error)
    values = (*(call.value for call in outcome.calls[-1:]), *((compared.left, compared.right) if compared else ()))
    return type(outcome.error).__name__, *(re.sub(r"0x\w+", "", brief(value)) for value in values)


def _takes(function: Any, args: list[Any], kwargs: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except (TypeError, ValueError):
        return False
    return True
