"""`grader verify`: what is proved of a course, one claim at a time."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec.structs import replace

from grader.authoring.inject_mistake import with_mistake
from grader.authoring.mutation import mutate
from grader.authoring.proofs import Proof, grader_failures, in_parallel
from grader.authoring.signatures import Interface
from grader.course.quizzes import load_quiz, quiz_ids
from grader.grading.grader import Grader
from grader.grading.progress import Progress
from grader.grading.samples import reference_submission, stub_submission
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.result import Check, Item, Result
from grader.model.text import listed, shorten
from grader.quiz import validate
from grader.report.wording import count
from grader.sandbox.backends import host
from grader.sandbox.importer import file_name

SEEDS = 20
_DOES_NOT_RUN = re.compile(r" raised (NameError|UnboundLocalError|TypeError.* (positional|keyword) argument)")
FEW_SEEDS = 3  # for what is tried many times over


def proofs(course: Course, with_mutants: bool, progress: Progress) -> Iterator[Proof]:
    """Stops at a failure that would make the rest mean nothing."""
    if not course.has_hidden_checks:
        raise UserError(f"{course.root} has no solutions/ folder to verify. Name the whole course with --course.")
    # Only the author's own code runs, so it need not be confined. It is wherever it can be, as a student's will be.
    with Grader(course, len(host.usable_cores()), unconfined_ok=True) as grader:
        verifier = CourseVerifier(grader, progress)
        for prerequisite in (verifier.loading, verifier.references):
            yield (proof := prerequisite())
            if proof.problems:
                return
        for prove in (verifier.signatures, verifier.stubs, verifier.public_checks):
            yield prove()
        grader.confirm_failures = False
        for prove in (verifier.mistakes, verifier.quizzes, verifier.coverage):
            yield prove()
        if with_mutants:
            yield mutate(grader, verifier.reference, progress)


class CourseVerifier:
    def __init__(self, grader: Grader, progress: Progress) -> None:
        self.grader, self.course, self.progress = grader, grader.course, progress
        self.exercises = list(self.course.settings.exercises)
        self._stubs = {name: Interface.of(self.course.stub(name)) for name in self.exercises}
        self.survey = grader.survey() if self.exercises else {}
        self.reference = reference_submission(self.course)

    def loading(self) -> Proof:
        problems = [f"{name}: {problem}" for name, found in self.survey.items() for problem in found.problems]
        checks = count(sum(len(found.checks) for found in self.survey.values()), "hidden check")
        return Proof(f"The course loads ({count(len(self.exercises), 'exercise')}, {checks})", problems)

    def references(self) -> Proof:
        problems = self._on_reference("solutions", SEEDS)
        return Proof(f"The references score full marks ({SEEDS} seeds)", problems)

    def public_checks(self) -> Proof:
        files = count(len(list(self.course.root.glob("exercises/checks/test_*.py"))), "file")
        return Proof(f"The public checks pass on the references ({files})", self._on_reference("exercises", FEW_SEEDS))

    def stubs(self) -> Proof:
        stubs = stub_submission(self.course)
        problems: dict[str, None] = {}
        for result in self._over_seeds(
            lambda seed: self.grader.run_checks(stubs, only=self.exercises, seed=seed), FEW_SEEDS
        ):
            for item in result.items:
                place = f"exercises/{item.id}.py"
                found = [f"cannot be imported. {one.hint}" for one in item.diagnoses if one.fault.startswith("import")]
                found += [
                    f"cannot be imported whole. {note}" for note in item.notes if "NotImplementedError" not in note
                ]
                if earning := [check.id for check in item.checks if check.status == "passed" and check.weight]:
                    found.append(f"passes {listed(earning)} with no work done. Ask for more, or give it a weight of 0.")
                if broken := [check.id for check in item.checks if check.status == "error"]:
                    found.append(f"could not be graded by {listed(broken)}.")
                problems |= dict.fromkeys(f"{place} {problem}" for problem in found)
        return Proof("The stubs score zero", [*problems, *grader_failures(self.grader)])

    def signatures(self) -> Proof:
        """This and `coverage` go after `references`, which shows what the checks call."""
        problems = [
            f"exercises/{name}.py{problem}"
            for name in self.exercises
            for problem in self._stubs[name].disagreements(
                Interface.of(self.course.reference(name)), self.grader.called.get(name, ())
            )
        ]
        return Proof("The stubs' signatures agree with the references", problems)

    def coverage(self) -> Proof:
        problems = [
            f"exercises/{name}.py:{line}: no check calls {function}."
            for name in self.exercises
            for function, line in self._stubs[name].uncalled(self.grader.called.get(name, ()))
            if file_name(name) not in self.grader.called.get(name, ())  # run as a script, where no call is seen
        ]
        return Proof("Every function in the stubs is called by a check", problems, required=False)

    def mistakes(self) -> Proof:
        cases = [(name, index) for name, found in self.survey.items() for index in range(len(found.mistakes))]
        problems = [
            problem for problem in in_parallel(self.grader, self._mistake_problem, cases, self.progress) if problem
        ]
        problems += grader_failures(self.grader)
        for name, found in self.survey.items():
            repeated = [pair for pair, times in Counter(found.mistakes).items() if times > 1]
            problems += [
                f"solutions/mistakes/{name}.py: {one} has two mistakes called {twice}." for one, twice in repeated
            ]
        return Proof(f"Every known mistake fails, and gets its own hint ({count(len(cases), 'mistake')})", problems)

    def quizzes(self) -> Proof:
        quizzes = [load_quiz(self.course, name) for name in quiz_ids(self.course)]
        problems = [problem for quiz in quizzes for problem in validate.problems(self.course, quiz)]
        questions = count(sum(len(quiz.questions) for quiz in quizzes), "question")
        return Proof(f"The quizzes are sound ({questions})", problems)

    def _over_seeds(self, grade: Callable[[str], Result], seeds: int) -> Iterator[Result]:
        return in_parallel(self.grader, grade, [str(seed) for seed in range(seeds)], self.progress)

    def _on_reference(self, folder: str, seeds: int) -> list[str]:
        def grade(seed: str) -> Result:
            public = folder == "exercises"
            return self.grader.run_checks(self.reference, only=self.exercises, seed=seed, public=public, explain=False)

        failures: dict[tuple[str, str], list[Check]] = {}
        for result in self._over_seeds(grade, seeds):
            for item in result.items:
                for check in (check for check in item.checks if check.status != "passed"):
                    failures.setdefault((item.id, check.id), []).append(check)
        return [
            f"{folder}/checks/test_{name}.py: {id} fails with {len(checks)} of {seeds} seeds. "
            + self._why(name, checks[0])
            for (name, id), checks in failures.items()
        ] + grader_failures(self.grader)

    def _why(self, exercise: str, check: Check) -> str:
        """A student is not told why a check could not be decided, but the author is."""
        opening = f"{exercise}::{check.id} "
        causes = (
            one.removeprefix(opening).partition(": ")[2] for one in self.grader.problems if one.startswith(opening)
        )
        return shorten(next(causes, check.message), 600)

    def _mistake_problem(self, case: tuple[str, int]) -> str:
        exercise, index = case
        function, name = self.survey[exercise].mistakes[index]
        place = f"solutions/mistakes/{exercise}.py: {name}, in {function},"
        items = self._make_mistake(exercise, index)
        if any(check.status == "error" for item in items for check in item.checks):
            return f"{place} could not be graded."
        if items[0].notes:
            return f"{place} does not run. {items[0].notes[0]}"
        if missed := sum(all(check.status == "passed" or not check.weight for check in item.checks) for item in items):
            return f"{place} scores full marks with {missed} of {len(items)} seeds. Add a check that catches it."
        if crash := next((check.message for check in items[0].checks if _DOES_NOT_RUN.search(check.message)), None):
            return f"{place} does not run. {crash}"
        root = next(iter(items[0].diagnoses), None)
        if not root or not root.mistake:
            return f"{place} is not recognised. The student is told: {root.hint if root else 'nothing.'}"
        if root.mistake != name:
            return f"{place} is taken for {root.mistake}. Add a check on which they differ, or keep one."
        return ""

    def _make_mistake(self, exercise: str, index: int) -> list[Item]:
        """Graded with a few seeds, until it is plain that luck did not catch it. Only the first is diagnosed."""
        submission = with_mistake(self.course, self.reference, exercise, index, self.survey[exercise].mistake_lines)
        result = self.grader.run_checks(
            submission, only=[exercise], previous=self._without_mistakes, touched_only=True, seed="0"
        )
        items = [*result.items]
        while len(items) < FEW_SEEDS and not _is_surely_caught(items):
            items += self.grader.until_failure(submission, [exercise], str(len(items)))
        return items

    @cached_property
    def _without_mistakes(self) -> Result:
        """Follow-through asks whether the earlier exercises pass, and they are the same for every mistake."""
        exercise = next(name for name, found in self.survey.items() if found.mistakes)
        modules = with_mistake(self.course, self.reference, exercise, 0)
        submission = replace(modules, code=modules.code | self.reference.code)
        return self.grader.run_checks(submission, only=self.exercises)


def _is_surely_caught(items: list[Item]) -> bool:
    """By a check that is the same for every seed, or by several draws: each check has its own numbers."""
    failed = [check for item in items for check in item.checks if check.status != "passed" and check.weight]
    return len(failed) >= FEW_SEEDS or any(not check.fresh for check in failed)
