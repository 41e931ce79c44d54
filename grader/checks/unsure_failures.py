"""Failures that are left after follow-through, and may yet be an earlier exercise's. They wait for a person.

A stand-in lives in another process, so only a plain function of data is sure to act as the student's own would.
A check that uses something faulty therefore costs points only if all of that has a stand-in, and either the stand-ins
are plain, or the check fails in the very same way without them.
"""

import ast
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from typing import Any

from grader.checks.attempt import Attempt
from grader.checks.failure_text import comparison_in
from grader.checks.loading.references import References
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.files.syntax import parsed
from grader.sandbox.importer import file_name
from grader.sandbox.source_names import compiles, defined_in_both, is_same_code, made_on_import, names_needed_by
from grader.values.closeness import is_all_data
from grader.values.describe import brief

_REASON = "This uses {}, which fails in an earlier exercise, so the fault may lie there. Mend that first."
_WHOLE_FILE = ("load", "script", "main")  # operations


class UnsureFailures:
    def __init__(
        self, references: References, code: Mapping[str, str], outcomes_if_failed: Callable[[str], list[Outcome]]
    ) -> None:
        """`outcomes_if_failed` gives an earlier exercise's, or none if it passed."""
        self.references, self.code, self.outcomes_if_failed = references, code, outcomes_if_failed
        self._faulty: dict[str, set[str]] = {}

    @cached_property
    def extended(self) -> set[str]:
        """The names in the base lists of the student's classes, and what those were imported as."""
        bases = (base for node in self._nodes if isinstance(node, ast.ClassDef) for base in node.bases)
        names = {getattr(part, "id", None) or getattr(part, "attr", "") for base in bases for part in ast.walk(base)}
        return names | {node.name for node in self._nodes if isinstance(node, ast.alias) and node.asname in names}

    def among(self, outcomes: Iterable[Outcome], own: Attempt, helped: Attempt) -> dict[CheckSpec, str]:
        """Each with the reason."""
        alone = {outcome.check: outcome for outcome in own.outcomes}
        failed = [one for one in outcomes if not (one.passed or alone[one.check].undecided or _is_plainly_own(one))]
        failed = [one for one in failed if one is not alone[one.check]]  # those only borrowed the reference
        if not failed or not self._is_started(own.exercise):
            return {}
        stand_ins = {name: one for found in helped.stand_ins.values() for name, one in found.items()}
        kept = {name for earlier in helped.stand_ins for name in self._kept_in(earlier, stand_ins)}
        impure = {name for earlier in helped.stand_ins for name in self.references.impure(earlier)}
        unshared = {name for earlier in helped.stand_ins for name in self.references.changeable_variables(earlier)}
        unloaded = [name for name in helped.stand_ins if name not in self.code or not compiles(self.code[name])]
        reasons = {}
        for one in failed:
            if unloaded and _lacks_a_name(one):  # that file's imports and helpers have no stand-ins
                reasons[one.check] = _REASON.format(file_name(unloaded[0]))
                continue
            used = self._used_in([one, alone[one.check]], but_not_by=stand_ins)
            is_plain = used.isdisjoint(impure & stand_ins.keys()) and _passes_only_data(one, stand_ins)
            is_alike = used.isdisjoint(unshared) and _fail_alike(one, alone[one.check])
            is_sure = not one.undecided and (is_plain or is_alike)
            if used.isdisjoint(kept) and is_sure:
                continue
            faulty = {name for earlier in helped.stand_ins for name in self._faulty_in(earlier)}
            suspects = names_needed_by(used & kept if is_sure else used, self._sources) & faulty
            if suspects or one.undecided:
                reasons[one.check] = _REASON.format(min(suspects & used or suspects or helped.stand_ins))
        return reasons

    def _kept_in(self, earlier: str, stand_ins: Collection[str]) -> set[str]:
        """What stays the student's own, and is settled before any stand-in is in place."""
        asked_for = self.references.required(earlier).keys() & (self.extended | self.references.variables(earlier))
        return (made_on_import(self.code.get(earlier, "")) | asked_for).difference(stand_ins)

    def _faulty_in(self, earlier: str) -> set[str]:
        """The names that have a part in its failures, or in none of its passes."""
        if earlier not in self._faulty:
            outcomes, source = self.outcomes_if_failed(earlier), self.code.get(earlier, "")
            names = {*self.references.required(earlier)} if outcomes else set()
            names -= defined_in_both(source, self.references.sources.get(earlier, ""))
            names -= {node.name for node in self._nodes if isinstance(node, ast.ClassDef) and _is_bare_exception(node)}
            in_passes = self._used_in(one for one in outcomes if one.passed)
            self._faulty[earlier] = names - (in_passes - self._used_in(one for one in outcomes if not one.passed))
        return self._faulty[earlier]

    def _used_in(self, outcomes: Iterable[Outcome], but_not_by: Collection[str] = ()) -> set[str]:
        """The names that the checks may have reached, or needed and not found."""
        names = set()
        for call in (call for outcome in outcomes for call in (*outcome.import_calls, *outcome.calls)):
            is_whole = call.operation in _WHOLE_FILE
            module = call.module or (str(call.args[0]) if is_whole and call.args else "")
            names |= {*re.findall(r"\w+", self.code.get(module, ""))} if is_whole else {call.unit}
        return names_needed_by(names, self._sources, but_not_by)

    def _is_started(self, exercise: str) -> bool:
        stub = self.references.stub(exercise)
        return stub is None or not is_same_code(self.code[exercise], stub)

    @property
    def _sources(self) -> tuple[str, ...]:
        return (*self.code.values(),)

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        trees = (parsed(source) for source in self.code.values() if "class" in source)
        return [node for tree in trees if tree for node in ast.walk(tree)]


def _is_plainly_own(outcome: Outcome) -> bool:
    """This exercise's own file is unwritten there, does not compile, or uses a variable before it has a value."""
    if not (call := outcome.raising_call) or not call.frames:
        return False
    is_telling = isinstance(call.error, NotImplementedError | UnboundLocalError | SyntaxError)
    return is_telling and call.frames[-1][0] == file_name(outcome.check.exercise)


def _lacks_a_name(outcome: Outcome) -> bool:
    if call := outcome.raising_call:
        is_of_a_module = isinstance(call.error, AttributeError) and str(call.error).startswith("module ")
        return is_of_a_module or isinstance(call.error, NameError | ImportError)
    return bool(re.search(r"\n(?:Name|Import)Error: .*\n\Z", outcome.output))  # of a script


def _is_bare_exception(node: ast.ClassDef) -> bool:
    is_empty = all(isinstance(one, ast.Pass | ast.Expr) for one in node.body)
    return is_empty and [*map(ast.unparse, node.bases)] == ["Exception"]


def _fail_alike(one: Outcome, other: Outcome) -> bool:
    """Two wrong answers to a yes-or-no question are alike whatever their causes, and so are two that are missing."""
    if call := one.raising_call:
        is_same_kind = type(one.error).__name__ == type(other.error).__name__
        return is_same_kind and other.raising_call is not None and call.frames == other.raising_call.frames
    values = _last_values(one)
    is_telling = not {*values} <= {"True", "False", "None", "''"}
    return is_telling and not other.raising_call and values == _last_values(other)


def _last_values(outcome: Outcome) -> list[str]:
    compared = comparison_in(outcome.error)
    values = (*(call.value for call in outcome.calls[-1:]), *((compared.left, compared.right) if compared else ()))
    return [re.sub(r"0x\w+", "", brief(value)) for value in values]


def _passes_only_data(outcome: Outcome, stand_ins: Mapping[str, Any]) -> bool:
    """To and from the stand-ins, by the reference's own parameters, and with nothing of a module patched."""
    ids = {*map(id, stand_ins.values())}
    for call in outcome.calls:
        if call.operation == "setattr" and call.module:
            return False
        for (function, *args), kwargs, value, error in call.callbacks:
            is_refused = isinstance(error, TypeError) and not _takes(function, args, kwargs)
            if id(function) in ids and (is_refused or not is_all_data([args, kwargs, value])):
                return False
    return True


def _takes(function: Any, args: list[Any], kwargs: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except (TypeError, ValueError):
        return False
    return True
