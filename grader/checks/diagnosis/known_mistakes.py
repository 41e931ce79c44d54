"""Say what is wrong with one function, from its behaviour alone: a known mistake, or else a general fault."""

import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np

from grader.checks.check_run import Outcome
from grader.checks.compare import as_numbers
from grader.checks.describe import kind_of
from grader.checks.failure_text import Feedback, is_unwritten
from grader.checks.mistakes import Mistake
from grader.checks.references import References
from grader.checks.replay import pairs, replay, same_outcome, same_value
from grader.model.result import Diagnosis
from grader.remote.calls import Call, Fault, snapshot

CallPairs = list[tuple[Call, Call]]  # a student's calls, each beside the reference's


def recognise(
    unit: str, exercise: str, evidence: list[Outcome], wrong: CallPairs, references: References, feedback: Feedback
) -> Diagnosis:
    """`evidence` holds checks that called `unit`, and `wrong` the calls in failed ones that the reference disputes."""
    function = wrong[0][0].label if wrong else unit
    raising = [call for outcome in evidence if (call := outcome.raising_call) and call.unit == unit]
    if raising and (is_unwritten(raising[0]) or isinstance(raising[0].error, Fault)):
        error = raising[0].error
        fault: str = error.kind if isinstance(error, Fault) else "not_attempted"
        return Diagnosis(
            function=raising[0].label, mistake=None, hint=feedback.raised(raising[0], exercise), fault=fault
        )
    if wrong and (known := _known_mistake(unit, exercise, evidence, wrong, references)):
        function = known.function if known.unit == unit else function
        return Diagnosis(function=function, mistake=known.name, hint=known.hint_for(function))
    if raising:
        hint = feedback.raised(raising[0], exercise)
        return Diagnosis(function=raising[0].label, mistake=None, hint=hint, fault="exception")
    fault, problem = next(
        _general_faults(wrong), ("", "does not do what the checks ask. Compare it with its docstring.")
    )
    return Diagnosis(function=function, mistake=None, hint=f"{function} {problem}", fault=fault)


def _known_mistake(
    unit: str, exercise: str, evidence: list[Outcome], wrong: CallPairs, references: References
) -> Mistake | None:
    module = references.modules[exercise]
    telling = wrong[0][0]
    # The check with a wrong call goes first, as it rules out most mistakes at once.
    traces = sorted((outcome.calls for outcome in evidence), key=lambda calls: all(c is not telling for c in calls))
    traces = [calls if any(c.has_objects for c in calls) else [c for c in calls if c.unit == unit] for calls in traces]
    names = list(references.course.settings.exercises)
    # A mistake in a function that this one is built on counts too: a student may have written it out in place.
    candidates = [
        (references.modules[home], mistake)
        for home in reversed(names[: names.index(exercise) + 1])
        for mistake in references.mistakes.get(home, ())
    ]
    for home, mistake in sorted(candidates, key=lambda pair: pair[0] is not module or pair[1].unit != unit):
        direct = home is module and mistake.unit == unit
        if direct and mistake.shows and _shows(mistake, module, wrong):
            return mistake
        if not direct and all(
            call.error is not None or isinstance(expected.value, bool | np.bool_) for call, expected in wrong
        ):
            continue  # a crash or a truth value agrees too easily by chance
        with references.replacing(getattr(home, mistake.unit), mistake.altered(home)):
            replayed = (pair for calls in traces for pair in replay(calls, module) if pair[0].unit == unit)
            if _reproduces(replayed):
                return mistake
    return None


def _reproduces(replayed: Iterator[tuple[Call, Call]]) -> bool:
    """Many different bugs raise a ValueError at every call, so that alone is no likeness."""
    alike = False
    for call, expected in replayed:
        if not same_outcome(call, expected):
            return False
        alike = alike or call.error is None or str(call.error) == str(expected.error)
    return alike


def _shows(mistake: Mistake, module: ModuleType, wrong: CallPairs) -> bool:
    def shown(call: Call, result: Call) -> bool:
        assert mistake.shows
        value = result.value if result.error is None else result.error
        try:
            return bool(mistake.shows(module, *snapshot((value, *call.args[1:])), **snapshot(call.kwargs)))
        except Exception:  # the result is not even of the form that the test expects
            return False

    return all(shown(call, call) for call, _ in wrong) and not all(shown(call, expected) for call, expected in wrong)


def _general_faults(wrong: CallPairs) -> Iterator[tuple[str, str]]:
    returned = [(call, expected) for call, expected in wrong if call.error is None and expected.error is None]
    if not returned:
        if wrong and wrong[0][1].error is not None:
            yield "missing_exception", f"should raise {type(wrong[0][1].error).__name__} for some of its inputs."
        return
    if all(call.value is None and expected.value is not None for call, expected in returned):
        yield "missing_return", "returns None. Is a `return` missing?"
    for call, expected in returned:
        if call.after and not expected.after:
            yield "changed_argument", f"changes its argument{_changed_name(call, expected)}. Work on a copy."
    parts = [part for call, expected in returned for part in pairs(call.value, expected.value) if not same_value(*part)]
    numbers = []
    for mine, theirs in parts:
        got, want = as_numbers(mine), as_numbers(theirs)
        if want is None or want.dtype.kind == "b":
            return
        if got is None or got.shape != want.shape:
            yield "shape", f"returns {kind_of(mine if got is None else got)} where {kind_of(want)} is expected."
            return
        numbers.append((got.ravel(), want.ravel()))
    if numbers:
        yield from _numeric_faults(*(np.concatenate(side).astype(complex) for side in zip(*numbers, strict=True)))


def _numeric_faults(got: np.ndarray[Any, Any], want: np.ndarray[Any, Any]) -> Iterator[tuple[str, str]]:
    if not np.isfinite(want).all() or not want.any() or same_value(got, want):
        return
    if not np.isfinite(got).all():
        yield "not_finite", "returns nan or inf. Look for an overflow, or a division by zero."
    if got.imag.any() and not want.imag.any():
        yield "complex", "returns complex numbers where real ones are expected."
    if same_value(got, -want):
        yield "sign", "returns the right values with the wrong sign."
    factor = (np.vdot(want, got) / np.vdot(want, want)).real
    # One value is always some multiple of another.
    if factor and len(np.unique(want[want != 0])) > 1 and same_value(got / factor, want):
        yield "factor", f"returns {factor:.6g} times the right values. Look for a missing or extra constant."
    if got.any() and any(same_value(got, cut(want.real)) for cut in (np.trunc, np.floor)):
        yield "truncation", "cuts its results down to integers. Look for an integer array, int() or //."


def _changed_name(call: Call, expected: Call) -> str:
    assert call.after
    try:
        bind = inspect.signature(expected.args[0]).bind
        before, after = (bind(*args[1:], **kwargs).arguments for args, kwargs in ((call.args, call.kwargs), call.after))
    except (TypeError, ValueError):
        return ""
    return next((f" `{name}`" for name in before if not same_value(after[name], before[name])), "")
