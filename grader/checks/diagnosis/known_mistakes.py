"""Say what is wrong with one function, from its behaviour alone: a known mistake, or else a general fault."""

from collections.abc import Iterator
from types import ModuleType

import numpy as np

from grader.checks.diagnosis.general_faults import general_faults
from grader.checks.failure_text import FailureText, is_unwritten
from grader.checks.loading.references import References
from grader.checks.mistakes import Mistake
from grader.checks.outcome import Outcome
from grader.checks.replay import CallPairs, replay, same_outcome
from grader.model.result import Diagnosis
from grader.remote.calls import Call, Fault
from grader.values.table import snapshot


def recognise(
    unit: str, exercise: str, evidence: list[Outcome], wrong: CallPairs, references: References, text: FailureText
) -> Diagnosis:
    """`evidence` holds checks that called `unit`, and `wrong` the calls in failed ones that the reference disputes."""
    function = wrong[0][0].label if wrong else unit
    raising = [call for outcome in evidence if (call := outcome.raising_call) and call.unit == unit]
    if raising and (is_unwritten(raising[0]) or isinstance(raising[0].error, Fault)):
        error = raising[0].error
        fault: str = "not_attempted" if is_unwritten(raising[0]) else getattr(error, "kind", "")
        return Diagnosis(function=raising[0].label, mistake=None, hint=text.raised(raising[0], exercise), fault=fault)
    if wrong and (known := _known_mistake(unit, exercise, evidence, wrong, references)):
        function = known.function if known.unit == unit else function
        return Diagnosis(function=function, mistake=known.name, hint=known.hint_for(function))
    if raising:
        hint = text.raised(raising[0], exercise)
        return Diagnosis(function=raising[0].label, mistake=None, hint=hint, fault="exception")
    fault, problem = next(general_faults(wrong), ("", "does not do what the checks ask."))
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
            replayed = (pair for calls in traces for pair in replay(calls) if pair[0].unit == unit)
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
