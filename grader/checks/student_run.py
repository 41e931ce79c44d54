"""Grade one student's exercises, in a process that has served no other student."""

from dataclasses import dataclass
from functools import partial
from itertools import dropwhile

from msgspec.structs import replace

from grader.checks.attempt import Attempt
from grader.checks.check_run import CheckRunner
from grader.checks.confirm_failure import failed_by_reference
from grader.checks.confirm_pass import confirm_passes, summary
from grader.checks.diagnosis.root_cause import Causes, explain
from grader.checks.failure_text import FailureText, why_reference_failed
from grader.checks.follow_through import BestAttempt, FollowThrough
from grader.checks.forbid import find_breaches
from grader.checks.loading.pytest_plugin import ChecksPlugin
from grader.checks.loading.references import locate
from grader.checks.loading.specs import CheckSpec
from grader.checks.messages import Job, JobResult
from grader.checks.outcome import Outcome, all_passed
from grader.checks.reference_run import ReferenceRun
from grader.model.result import Check, Diagnosis, Item, grader_fault, unscored_item
from grader.sandbox.importer import file_name
from grader.sandbox.proxy import Proxy
from grader.sandbox.proxy_setup import ProxySetup
from grader.sandbox.student_code import StandIns


@dataclass
class Verdicts:
    """One exercise's, which nothing later can change."""

    choice: BestAttempt
    imports: set[str]
    unsound: dict[CheckSpec, Outcome]  # the reference's outcome, where it fails too


class StudentRun:
    def __init__(self, plugin: ChecksPlugin, job: Job, setup: ProxySetup) -> None:
        self.plugin, self.job, self.course = plugin, job, plugin.course
        self.runner = CheckRunner(plugin, job.seed)
        self.setup = setup
        self.proxy = self.new_proxy(job.code)
        self.outside = setup.guard.outside
        self.outside.by_reference = job.reference_used
        self.reference = ReferenceRun(self.runner, setup, job.reference_passed, summary)
        self.follow_through = FollowThrough(plugin.references, job.code, self.attempt, self._has_passed)
        self.text = FailureText(job.code, self.course.settings, self.proxy)
        self.items = {item.id: item for item in job.known}
        self.verdicts: dict[str, Verdicts] = {}
        self.problems: list[str] = []

    def new_proxy(self, code: dict[str, str]) -> Proxy:
        references = self.plugin.references
        absent = dict.fromkeys([*references.borrowed, *self.course.settings.exercises])
        proxy = Proxy({**absent, **code}, self.setup, is_trusted=not references.files)
        proxy.code.unprovided = references.borrowed.keys() - code.keys()
        return proxy

    def run(self) -> JobResult:
        try:
            for exercise in self.job.wanted:
                self._decide(exercise)
            # Only now, since diagnosis runs the reference in this process, where a later check could see its traces.
            for exercise in filter(self.verdicts.__contains__, self.course.settings.exercises):
                self.items[exercise] = self._report(exercise, self.verdicts[exercise])
        finally:
            self.proxy.close()
            self.reference.close()
        called = {
            exercise: frozenset(call.label for one in found.choice.outcomes for call in (*one.import_calls, *one.calls))
            for exercise, found in self.verdicts.items()
        }
        items = tuple(self.items[exercise] for exercise in self.job.wanted)
        return JobResult(
            items=items,
            reference_passed=self.reference.learned,
            reference_used=self.outside.by_reference,
            problems=(*self.problems,),
            called=called,
        )

    def attempt(self, exercise: str, stand_ins: StandIns, proxy: Proxy | None = None) -> Attempt:
        proxy = proxy or self.proxy
        own = {name: proxy.code.sources[name] or "" for name in self.job.code if name not in self.setup.provided}
        breaches, confirm = find_breaches(own, self.course, exercise), partial(confirm_passes, reference=self.reference)
        return Attempt(self.runner, proxy, exercise, breaches, stand_ins, confirm)

    def _has_passed(self, exercise: str) -> bool:
        self._decide(exercise)
        found = self.verdicts.get(exercise)
        return all_passed(found.choice.outcomes) if found else self.items[exercise].all_passed

    def _decide(self, exercise: str) -> None:
        if exercise in self.items or exercise in self.verdicts:
            return
        item, checks = self._blank(exercise), self.plugin.checks[exercise]
        if exercise in self.plugin.broken:
            place, details = self.plugin.broken[exercise]
            self.problems.append(f"{exercise}: {place}. {details}".strip())
            self.items[exercise] = replace(item, checks=(grader_fault(exercise, item.title, place),))
        elif not checks or exercise not in self.job.code:
            self.items[exercise] = _not_handed_in(item, checks) if checks else item
        else:
            self.list_checks(exercise)
            choice, imports = self._choose(exercise)
            if exercise in self.outside.refused_in and self.reference.exists_for(exercise):
                self.reference.outcomes(checks, afresh=True)  # to learn which files the checks use of their own accord
                self.proxy.close_worker()
                choice, imports = self._choose(exercise)
            unsound = failed_by_reference(choice.outcomes, self.reference) if self.job.confirm_failures else {}
            self.verdicts[exercise] = Verdicts(choice, imports, unsound)

    def _choose(self, exercise: str) -> tuple[BestAttempt, set[str]]:
        if not self.job.until_failure:
            return self.follow_through.choose(exercise)
        attempt = self.attempt(exercise, {})
        return BestAttempt(attempt, attempt.until_failure()), attempt.imports

    def list_checks(self, exercise: str) -> None:
        """In a handout, checks that import the exercise can be listed only with the learner's own file."""
        if not self.reference.exists_for(exercise) and exercise in self.plugin.importing:
            self.attempt(exercise, {}).rerun(self.plugin.checks[exercise])

    def _blank(self, exercise: str) -> Item:
        return unscored_item(exercise, "exercise", self.course.exercise_title(exercise), ())

    def _report(self, exercise: str, verdicts: Verdicts) -> Item:
        choice, causes = verdicts.choice, Causes()
        failing = {one.check for one in choice.outcomes if not (one.passed or one.undecided)}
        failing -= {*verdicts.unsound, *choice.unsure}
        apart = self._repeated_apart(choice, failing) if self.job.early else {}
        if self.job.explain and failing:
            helping = filter(None, map(self.items.get, (choice.helped or choice.attempt).stand_ins))
            earlier = [found for item in helping for found in item.diagnoses]
            causes = explain(choice.helped or choice.attempt, failing, earlier, self.text)
            if error := self.plugin.references.mistake_errors.get(exercise):
                self.problems.append(
                    f"{exercise}: its known mistakes are unused: {locate(error, self.course)}. {error}"
                )
        drawn: set[str] = set()
        checks = [self._check(apart.get(one.check, one), verdicts, causes, drawn) for one in choice.outcomes]
        shown = {spec.id for spec in apart}
        muted = (f"{file_name(name)} was imported without what it prints, reads or raises." for name in choice.muted)
        return replace(
            self._blank(exercise),
            checks=tuple(replace(check, apart=True) if check.id in shown else check for check in checks),
            diagnoses=tuple(causes.diagnoses),
            notes=(*self.text.notes(exercise, verdicts.imports), *muted, *dict.fromkeys(choice.unsure.values())),
            imports=tuple(sorted(verdicts.imports - {exercise} - self.proxy.setup.provided.keys())),
            followed=choice.followed,
            diagnosed=self.job.explain or not failing,
        )

    def _repeated_apart(self, choice: BestAttempt, failing: set[CheckSpec]) -> dict[CheckSpec, Outcome]:
        """For early feedback: failures on drawn inputs, from a worker that cannot have remembered a fixed one."""
        later = dropwhile(lambda one: "rng" in one.check.fixtures, choice.outcomes)
        first = {
            one.check: one
            for one in later
            if one.check in failing and "rng" in one.check.fixtures and not (one.ran_out_of_time or one.unwritten)
        }
        if not first:
            return {}
        self.proxy.close_worker()
        again = choice.attempt.rerun(first)
        return {one.check: one for one in again if not (one.passed or one.undecided or one.unwritten)}

    def _check(self, outcome: Outcome, verdicts: Verdicts, causes: Causes, drawn: set[str]) -> Check:
        spec = outcome.check
        if undecided := outcome if outcome.undecided else verdicts.unsound.get(spec):
            assert undecided.error is not None
            place = locate(undecided.error, self.course)
            proxy = self.proxy if undecided is outcome else self.reference.proxy
            cause = "cannot be decided" if undecided is outcome else "fails on the reference"
            self.problems.append(f"{spec.key} {cause}: {place}. {why_reference_failed(undecided, proxy)}")
            shown = str(undecided.error).removesuffix(".") if undecided.undecided else place
            return replace(grader_fault(spec.id, spec.title, shown), weight=spec.weight)
        check = replace(self.text.check(outcome), fresh="rng" in spec.fixtures)
        if outcome.passed:
            return check
        if reason := verdicts.choice.unsure.get(spec):
            return replace(check, status="pending", message=f"{reason}\n{check.message}")
        cause_index, follows = causes.causes.get(spec, (None, False))
        figures = tuple(figure for figure in check.figures if figure.title not in drawn and not follows)
        drawn.update(figure.title for figure in figures)
        return replace(check, cause=cause_index, follows=follows, figures=figures)


def _not_handed_in(item: Item, specs: list[CheckSpec]) -> Item:
    message = f"{item.id.replace('.', '/')}.py was not handed in."
    checks = tuple(
        Check(id=spec.id, title=spec.title, status="not_attempted", message=message, weight=spec.weight, cause=0)
        for spec in specs
    )
    diagnosis = Diagnosis(function="", mistake=None, hint=message, fault="not_attempted")
    return replace(item, checks=checks, diagnoses=(diagnosis,))
