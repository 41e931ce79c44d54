"""Find the functions at the root of an exercise's failures, and which failures merely follow from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.diagnosis.known_mistakes import recognise
from grader.checks.failure_text import FailureText, is_unwritten
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.checks.replay import CallPairs, replay, same_outcome, watched
from grader.model.result import Diagnosis
from grader.model.text import shorten, visible
from grader.remote.calls import Fault

_HURRIED = 1 / 8  # of the time limits, for checks that are run again once something has hung


@dataclass
class Causes:
    diagnoses: list[Diagnosis] = field(default_factory=list)
    causes: dict[CheckSpec, tuple[int, bool]] = field(default_factory=dict)  # a diagnosis, and whether it follows

    def add(self, diagnosis: Diagnosis) -> int:
        hint, function = visible(shorten(diagnosis.hint, 1000)), visible(diagnosis.function)
        self.diagnoses.append(Diagnosis(function=function, mistake=diagnosis.mistake, hint=hint, fault=diagnosis.fault))
        return len(self.diagnoses) - 1


def explain(attempt: Attempt, failing: set[CheckSpec], earlier: Sequence[Diagnosis], text: FailureText) -> Causes:
    """`attempt` has the reference standing in for any earlier exercises that failed, whose diagnoses are `earlier`."""
    causes = Causes()
    inherited = [outcome.check for outcome in attempt.outcomes if outcome.passed and outcome.check in failing]
    if inherited and earlier:
        cause = causes.add(replace(earlier[0], hint=f"In an earlier exercise: {earlier[0].hint}"))
        causes.causes |= dict.fromkeys(inherited, (cause, True))
    finder = RootCauseFinder(attempt, text)
    finder.explain([outcome for outcome in attempt.outcomes if outcome.passed or outcome.check in failing], causes)
    if finder.has_shown_reference:
        attempt.proxy.close_worker()
    return causes


class RootCauseFinder:
    """Takes the lowest function that is wrong, lets the reference stand in for it, and sees what still fails."""

    def __init__(self, attempt: Attempt, text: FailureText) -> None:
        self.attempt, self.exercise, self.text = attempt, attempt.exercise, text
        self.references = attempt.runner.plugin.references
        self.substituted: list[str] = []
        self.has_shown_reference = False

    def explain(self, outcomes: list[Outcome], causes: Causes) -> None:
        if unloaded := [outcome for outcome in outcomes if outcome.failed_to_load]:
            call = unloaded[0].raising_call
            assert call
            fault = f"import_{call.error.kind}" if isinstance(call.error, Fault) else "import"
            hint = self.text.raised(call, self.exercise)
            cause = causes.add(Diagnosis(function="", mistake=None, hint=hint, fault=fault))
            causes.causes |= {outcome.check: (cause, False) for outcome in unloaded}
        evidence = {outcome.check: outcome for outcome in outcomes if outcome.calls and not outcome.failed_to_load}
        open_cases = {check: self._suspects(outcome) for check, outcome in evidence.items() if not outcome.passed}
        suspects = {unit for found in open_cases.values() for unit in found}
        graph = self._callees(suspects) if len(suspects) > 1 else {}
        while open_cases := {check: found for check, found in open_cases.items() if found}:
            root = _lowest(open_cases, graph)
            cause = causes.add(self._name_fault(root, evidence, open_cases))
            self.substituted.append(root)
            dependants = []
            for check, found in list(open_cases.items()):
                if found.keys() == {root}:
                    causes.causes[check] = cause, False
                    del open_cases[check]
                elif any(unit == root or root in graph.get(unit, ()) for unit in found):
                    dependants.append(check)
            # What these functions did while the root was broken says nothing about them.
            for check, outcome in list(evidence.items()):
                if outcome.passed and any(root in graph.get(call.unit, ()) for call in outcome.calls):
                    del evidence[check]
            for check, retried in self._retry(dependants).items():
                if retried and self._fails_unaided(retried) and (found := self._suspects(retried)):
                    evidence[check], open_cases[check] = retried, found
                else:
                    causes.causes[check] = cause, root not in open_cases.pop(check)
                    del evidence[check]

    def _retry(self, checks: list[CheckSpec]) -> dict[CheckSpec, Outcome | None]:
        """One case of a parametrised check speaks for the others, unless it still fails."""
        if not checks or self.exercise not in self.references.modules:
            return dict.fromkeys(checks)
        samples = {check.family: check for check in reversed(checks)}
        retried = self._rerun([check for check in checks if check in samples.values()])
        failing = {outcome.check.family for outcome in retried if not outcome.passed}
        if rest := [check for check in checks if check.family in failing and check not in samples.values()]:
            retried += self._rerun(rest)
        return dict.fromkeys(checks) | {outcome.check: outcome for outcome in retried}

    def _rerun(self, checks: list[CheckSpec]) -> list[Outcome]:
        self.has_shown_reference = True
        members = vars(self.references.modules[self.exercise])
        stand_ins = {self.exercise: {name: members[name] for name in self.substituted if name in members}}
        return self.attempt.rerun(checks, _HURRIED if self.attempt.proxy.has_hung else 1.0, stand_ins)

    def _callees(self, names: Collection[str]) -> dict[str, Collection[str]]:
        """For each function, the others of its module that it may call."""
        self.attempt.open()
        proxy = self.attempt.proxy
        found = proxy.ask_aside("callees", proxy.member(f"{self.exercise}:", "module"), *names)
        lists = found if type(found) is tuple and all(type(one) is tuple for one in found) else ()
        return {name: [one for one in callees if type(one) is str] for name, callees in zip(names, lists, strict=False)}

    def _fails_unaided(self, outcome: Outcome) -> bool:
        """Not if the stand-in refused an argument which the student's own function takes: that shows nothing."""
        members = vars(self.references.modules[self.exercise])
        stand_ins = [id(members.get(name)) for name in self.substituted]
        callbacks = outcome.raising_call.callbacks[-1:] if outcome.raising_call else ()
        return not outcome.passed and not any(error and id(args[0]) in stand_ins for args, _, _, error in callbacks)

    def _suspects(self, outcome: Outcome) -> dict[str, CallPairs]:
        """The functions that a failed check may blame, each with its calls that the reference disputes."""
        found: dict[str, CallPairs] = {}
        calls = [call for call in outcome.calls if call.unit and call.unit not in self.substituted]
        raising, module = outcome.raising_call, self.references.modules.get(self.exercise)
        if (
            module
            and not any(call.had_surroundings for call in outcome.calls)
            and not (raising and is_unwritten(raising))
        ):
            disputed: CallPairs = []
            replayed = replay(outcome.calls)
            watched(
                self.attempt.proxy, lambda: disputed.extend(pair for pair in replayed if not same_outcome(*pair)), None
            )
            for call, expected in disputed:
                if call.unit not in self.substituted and not isinstance(expected.error, PermissionError):
                    found.setdefault(call.unit, []).append((call, expected))
        return found or {call.unit: [] for call in calls[-1:]}

    def _name_fault(
        self, root: str, evidence: dict[CheckSpec, Outcome], open_cases: dict[CheckSpec, dict[str, CallPairs]]
    ) -> Diagnosis:
        wrong = [pair for found in open_cases.values() for pair in found.get(root, ())]
        relevant = [outcome for outcome in evidence.values() if any(call.unit == root for call in outcome.calls)]
        _ = wrong and self.references.mistakes  # loaded here, since the guard would refuse that
        unknown = Diagnosis(function=root, mistake=None, hint=f"{root} does not do what the checks ask.")
        return watched(
            self.attempt.proxy,
            lambda: recognise(root, self.exercise, relevant, wrong, self.references, self.text),
            unknown,
        )


def _lowest(open_cases: dict[CheckSpec, dict[str, CallPairs]], graph: dict[str, Collection[str]]) -> str:
    """A suspect that calls no other, and for choice one that fails a check by itself.

    A function with many right answers differs from the reference without being wrong.
    """
    suspects = list(dict.fromkeys(unit for found in open_cases.values() for unit in found))
    alone = {unit for found in open_cases.values() if len(found) == 1 for unit in found}

    def rank(unit: str) -> tuple[bool, bool]:
        return any(other in graph.get(unit, ()) for other in suspects if other != unit), unit not in alone

    return min(suspects, key=rank)
