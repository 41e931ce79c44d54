"""Grade one student's exercises, in a process that has served no other student."""

import hashlib
import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from msgspec.structs import replace

from grader.checks.check_run import CheckRunner, Outcome
from grader.checks.confirm_failure import Control
from grader.checks.diagnosis.root_cause import Causes, RootCauseFinder
from grader.checks.failure_text import Feedback
from grader.checks.messages import Job, JobResult
from grader.checks.pytest_plugin import CheckSpec, ChecksPlugin
from grader.checks.references import locate
from grader.model.result import Check, Diagnosis, Item, grader_fault, unscored_item
from grader.sandbox.access_policy import AccessPolicy
from grader.sandbox.proxy import Proxy
from grader.sandbox.watchdog import Watchdog
from grader.sandbox.worker_process import WorkerProcess

_BASES = re.compile(r"\bclass +\w{1,100} *\(([^)]{1,200})")


class StudentRun:
    def __init__(self, plugin: ChecksPlugin, job: Job, start_worker: Callable[[], WorkerProcess]) -> None:
        self.plugin, self.job, self.start_worker = plugin, job, start_worker
        self.course, self.references = plugin.course, plugin.references
        self.order = list(self.course.settings.exercises)
        self.watchdog = Watchdog(self.course.settings.limits)
        self.access = AccessPolicy(self.course.root)
        self.runner = CheckRunner(plugin, self.watchdog, job.seed)
        self.control = Control(self.runner, self._proxy_for, job)
        self.feedback = Feedback(job.code, self.course.settings.limits)
        self.proxy = self._proxy_for(job.code)
        self.items = {item.id: item for item in job.known}
        self.problems: list[str] = []
        self.called: dict[str, frozenset[str]] = {}

    def examine(self) -> JobResult:
        if self.job.trial:
            for exercise in self.job.wanted:
                self.control.trial(self.plugin.checks[exercise])
            return JobResult(proven=frozenset(self.control.proven))
        try:
            items = tuple(self._item(exercise) for exercise in self.job.wanted)
        finally:
            self.proxy.close_worker()
        proven, doubted = frozenset(self.control.proven), frozenset(self.control.doubted)
        return JobResult(items=items, proven=proven, doubted=doubted, problems=tuple(self.problems), called=self.called)

    def _proxy_for(self, code: dict[str, str]) -> Proxy:
        # One way from the checks' seed, which the worker must not be able to work out.
        seed = int.from_bytes(hashlib.sha256(f"worker {self.job.seed}".encode()).digest()[:4], "little")
        return Proxy({**dict.fromkeys(self.order), **code}, seed, self.start_worker, self.watchdog, self.access)

    def _item(self, exercise: str) -> Item:
        if exercise not in self.items:
            self.items[exercise] = self._grade(exercise)
        return self.items[exercise]

    def _grade(self, exercise: str) -> Item:
        item = unscored_item(exercise, "exercise", self.course.exercise_title(exercise), ())
        checks = self.plugin.checks[exercise]
        if exercise in self.plugin.broken:
            place, details = self.plugin.broken[exercise]
            self.problems.append(f"{exercise}: {place}. {details}".strip())
            return replace(item, checks=(grader_fault(exercise, item.title, place),))
        if not checks:
            return item
        if exercise not in self.job.code:
            return _not_handed_in(item, checks)
        self.watchdog.spent = 0.0
        imports: set[str] = set()
        own, helped, served = self.run_exercise(exercise, imports)
        use_helped = bool(served) and self.course.settings.follow_through and _earned(helped) >= _earned(own)
        outcomes = helped if use_helped else own
        unsound = self.control.unsound(outcomes)
        explanation = Causes()
        if self.job.explain and not _all_passed(outcomes):
            failing = {outcome.check for outcome in outcomes if not outcome.passed} - unsound.keys()
            self._explain(exercise, failing, helped or own, served, explanation)
        self.called[exercise] = frozenset(call.label for outcome in outcomes for call in outcome.calls)
        return replace(
            item,
            checks=self._report(outcomes, unsound, explanation),
            diagnoses=tuple(explanation.diagnoses),
            imports=tuple(sorted(imports - {exercise})),
            followed=tuple(name for name in served if name in imports) if use_helped else (),
        )

    def run_exercise(self, exercise: str, imports: set[str]) -> tuple[list[Outcome], list[Outcome], list[str]]:
        """The outcomes with the student's code alone, those with earlier exercises served, and which were served.

        Correct work needs a single worker for all its exercises. But a failure counts only if it happens in a
        worker of its own, where no other exercise can have caused it.
        """
        checks = self.plugin.checks[exercise]

        def attempt(served: list[str], *, hopeful: bool) -> list[Outcome]:
            if not hopeful and self.proxy.has_run:
                self.proxy.close_worker()
            self._open(exercise, served)
            self.proxy.imports = imports
            return self.runner.run(self.proxy, checks, until_failure=hopeful)

        hopeful = self.proxy.has_run or not all(item.all_passed for item in self.items.values())
        own = attempt([], hopeful=hopeful)
        if _all_passed(own):
            return own, [], []
        served = self._failed_imports(exercise, imports) if hopeful and self.course.settings.follow_through else []
        if served and _all_passed(helped := attempt(served, hopeful=True)):
            return own, helped, served
        if hopeful and not all(outcome.passed or outcome.unwritten for outcome in own):
            passes = {outcome.check: outcome for outcome in own if outcome.passed}  # a check may not bear repeating
            own = [passes.get(outcome.check, outcome) for outcome in attempt([], hopeful=False)]
        helped, served = [], []
        # With a broken import out of the way, the code may reach another.
        while not _all_passed(helped or own) and served != (failed := self._failed_imports(exercise, imports)):
            helped = attempt(served := failed, hopeful=False)
        return own, helped, served

    def _failed_imports(self, exercise: str, imports: set[str]) -> list[str]:
        """Only earlier exercises, so that none is ever graded against its own reference."""
        earlier = [name for name in self.order[: self.order.index(exercise)] if name in imports]
        return [name for name in earlier if name in self.references.modules and not self._item(name).all_passed]

    @cached_property
    def _bases(self) -> set[str]:
        """A class that lives in this process cannot be extended in the worker, so for these the student's stays."""
        headers = _BASES.findall("\n".join(self.job.code.values()))
        return set(re.findall(r"\w+", " ".join(headers)))

    def _open(self, exercise: str, served: list[str], substituted: Collection[str] = ()) -> None:
        stand_ins = {
            module: {name: value for name, value in self.references.public(module).items() if name not in self._bases}
            for module in served
        }
        members = vars(self.references.modules[exercise]) if substituted else {}
        own = {name: members[name] for name in substituted if name in members}
        fatal = ("import_hang", "import_crash")
        unread = [name for name in served if any(found.fault in fatal for found in self.items[name].diagnoses)]
        self.proxy.open(exercise, stand_ins | ({exercise: own} if own else {}), unread)

    def _explain(
        self, exercise: str, failing: set[CheckSpec], evidence: list[Outcome], served: list[str], found: Causes
    ) -> None:
        if inherited := [outcome.check for outcome in evidence if outcome.passed and outcome.check in failing]:
            earlier = next((diagnosis for name in served for diagnosis in self.items[name].diagnoses), None)
            if earlier:
                cause = found.add(replace(earlier, hint=f"In an earlier exercise: {earlier.hint}"))
                found.causes |= dict.fromkeys(inherited, (cause, True))
        if self.proxy.exercise != exercise:  # an earlier one has been graded since, on demand
            self._open(exercise, served)
        has_seen_reference = False

        def rerun(checks: Sequence[CheckSpec], substituted: Collection[str]) -> list[Outcome]:
            nonlocal has_seen_reference
            has_seen_reference = True
            self._open(exercise, served, substituted)
            return self.runner.run(self.proxy, checks)

        relevant = [outcome for outcome in evidence if outcome.passed or outcome.check in failing]
        RootCauseFinder(exercise, self.runner, self.feedback, rerun, self.proxy.uses).explain(relevant, found)
        if has_seen_reference:
            self.proxy.close_worker()
        if error := self.references.mistake_errors.get(exercise):
            self.problems.append(
                f"{exercise}: its known mistakes are unused: {locate(error, self.course.root)}. {error}"
            )

    def _report(
        self, outcomes: list[Outcome], unsound: dict[CheckSpec, BaseException], explanation: Causes
    ) -> tuple[Check, ...]:
        checks = []
        drawn: set[str] = set()
        for outcome in outcomes:
            spec = outcome.check
            if spec in unsound:
                place = locate(unsound[spec], self.course.root)
                self.problems.append(f"{spec.key} fails on the reference: {place}. {unsound[spec]}")
                checks.append(replace(grader_fault(spec.id, spec.title, place), weight=spec.weight))
                continue
            check = self.feedback.check(outcome)
            if not outcome.passed:
                cause, follows = explanation.causes.get(spec, (None, False))
                figures = tuple(figure for figure in check.figures if figure.title not in drawn and not follows)
                drawn.update(figure.title for figure in figures)
                check = replace(check, cause=cause, follows=follows, figures=figures)
            checks.append(check)
        return tuple(checks)


def _all_passed(outcomes: list[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)


def _earned(outcomes: list[Outcome]) -> float:
    return sum(outcome.check.weight for outcome in outcomes if outcome.passed)


def _not_handed_in(item: Item, specs: list[CheckSpec]) -> Item:
    message = f"{item.id}.py was not handed in."
    checks = tuple(
        Check(id=spec.id, title=spec.title, status="not_attempted", message=message, weight=spec.weight, cause=0)
        for spec in specs
    )
    diagnosis = Diagnosis(function="", mistake=None, hint=message, fault="not_attempted")
    return replace(item, checks=checks, diagnoses=(diagnosis,))
