"""Grade one submission. Exercises go to the check pool; quizzes are marked here."""

import threading
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader import __version__
from grader.checks.messages import ExerciseSurvey, Job
from grader.checks.pool import CheckPool
from grader.grading.cache_keys import CacheKeys, CodeDigests, digest
from grader.grading.outside_inputs import FileStates
from grader.grading.scoring import score
from grader.model.course import Course
from grader.model.errors import GraderError, UserError
from grader.model.result import FORMAT, Check, Confinement, Item, Result, grader_fault, unscored_item
from grader.model.submission import Submission

if TYPE_CHECKING:
    from grader.model.quiz import Quiz


class Grader:
    """Thread-safe, for up to `jobs` submissions at once. `hidden` names further paths to keep from student code."""

    def __init__(self, course: Course, jobs: int = 1, unconfined_ok: bool = False, hidden: Sequence[Path] = ()) -> None:
        self.course = course
        self.cache_keys = CacheKeys(course)
        self.problems: dict[str, None] = {}  # the grader's own failures, each once, for the instructor
        self.called: dict[str, set[str]] = {}  # by exercise, the functions that checks have called so far
        self.confirm_failures = True  # `verify` need not, once the references have passed with many seeds
        self.jobs, self._unconfined_ok, self._hidden = jobs, unconfined_ok, hidden
        self._points = course.points
        self._file_states = FileStates(course, self.cache_keys.secret_seed)
        self._pools: dict[bool, CheckPool] = {}
        self._quizzes: dict[str, Quiz] | None = None
        self._reference_calls: dict[str, bytes] = {}
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._pools:
                self._pools.popitem()[1].close()

    def cancel(self) -> None:
        """From another thread: whatever is running checks at this moment raises CancelledError."""
        with self._lock:
            for pool in self._pools.values():
                pool.cancel()

    def start(self) -> None:
        """Begin warming up now, instead of at the first submission that needs it."""
        if self.course.settings.exercises:
            self._pool()

    @property
    def quizzes(self) -> "dict[str, Quiz]":
        if self._quizzes is None and self.course.settings.quizzes:
            from grader.course.quizzes import load_quizzes

            self._quizzes = load_quizzes(self.course)
        return self._quizzes or {}

    def confinement(self, public: bool = False) -> Confinement:
        """Refuses where nothing confines, unless that was allowed."""
        if not self.course.settings.exercises:
            return "none"
        ready = self._pool(public).ready
        if ready.confinement == "none" and not self._unconfined_ok:
            raise UserError(
                f"Student code cannot be confined here: {ready.reason}. "
                "If you trust every submission with your files and the solutions, add --unconfined."
            )
        return ready.confinement

    def reuse(self, submission: Submission, previous: Result | None, explain: bool = True) -> Result | None:
        """The result, if no code has to run for it. It is not scored."""
        if not previous:
            return None
        code = CodeDigests(submission.code)
        reusable = self._reusable_items(submission, code, previous, touched_only=False, explain=explain)
        if self.course.settings.exercises.keys() - reusable.keys() - submission.held.keys():
            return None
        return self._result(submission, code, reusable, self._points, previous.confinement, public=False)

    def grade(self, submission: Submission, *, only: Collection[str] | None = None) -> Result:
        """The scored result, where there is no marks file to apply."""
        return score(self.run_checks(submission, only=only))

    def run_checks(
        self,
        submission: Submission,
        *,
        only: Collection[str] | None = None,
        previous: Result | None = None,
        touched_only: bool = False,
        seed: str = "",
        public: bool = False,
        explain: bool = True,
        early: bool = False,
    ) -> Result:
        """Each check's status, not yet scored: `score` or `marks.apply_marks` does that.

        What is still current in `previous` is kept. `seed` varies the checks' random numbers.
        """
        code = CodeDigests(submission.code)
        items = self._reusable_items(submission, code, previous, touched_only, explain)
        names = [name for name in self._points if only is None or name in only]
        if not public:
            self.start()
        self.quizzes  # noqa: B018 - loaded while the engine warms up, and a bad one stops us before any work
        confinement = self.confinement(public)
        exercises = self.course.settings.exercises
        if wanted := tuple(name for name in names if name in exercises and name not in items | submission.held):
            known = tuple(item for item in items.values() if item.kind == "exercise")
            seed = digest(self.cache_keys.secret_seed, code.whole, seed)
            job = Job(code=submission.code, seed=seed, wanted=wanted, known=known, explain=explain, early=early)
            for item in self._run(job, public):
                decided = all(check.status != "error" for check in item.checks)
                items[item.id] = replace(item, key=self.cache_keys.exercise_key(item, code)) if decided else item
        return self._result(submission, code, items, names, confinement, public)

    def until_failure(self, submission: Submission, only: Collection[str], seed: str = "") -> list[Item]:
        """Whether it loses points: these exercises, each with its checks as far as the first that costs any."""
        seed = digest(self.cache_keys.secret_seed, CodeDigests(submission.code).whole, seed)
        job = Job(code=submission.code, seed=seed, wanted=(*only,), explain=False, until_failure=True)
        self.confinement()
        return [*self._run(job, public=False)]

    def search(self, result: Result, code: dict[str, str], only: Collection[str] | None = None) -> Result:
        """With an example and a repair for each diagnosis that has yet to be searched. Nothing else changes."""
        exercises = tuple(item for item in result.items if item.kind == "exercise")
        wanted = tuple(
            item.id for item in exercises if item.awaits_search and item.id in code and item.id in (only or code)
        )
        if not wanted:
            return result
        secret = self.cache_keys.secret_seed
        seed, common = digest(secret, CodeDigests(code).whole, ""), digest(secret, "the whole class")
        calls = {key: data for key, data in [*self._reference_calls.items()] if key.partition(":")[0] in wanted}
        job = Job(code=code, seed=seed, wanted=wanted, known=exercises, search_seed=common, reference_calls=calls)
        done = self._pool().run(job)
        with self._lock:
            self._reference_calls |= done.reference_calls
            self.problems |= {
                f"The search for examples failed, which costs no points. {one}": None for one in done.problems
            }
        found = {item.id: item.diagnoses for item in done.items}
        items = (replace(item, diagnoses=found.get(item.id, item.diagnoses)) for item in result.items)
        return replace(result, items=(*items,))

    def failed(self, submission: Submission, problem: str) -> Result:
        """The result for a submission whose grading broke down altogether. It is not scored."""
        self.problems[problem] = None
        items = {name: self._broken(name) for name in self.course.settings.exercises}
        return self._result(submission, CodeDigests(submission.code), items, self._points, "none", public=False)

    def survey(self) -> dict[str, ExerciseSurvey]:
        """Each exercise's checks and known mistakes, and what could not be loaded."""
        result = self._pool().run(Job())
        if result.problems:
            raise GraderError(result.problems[0])
        return result.survey

    def _pool(self, public: bool = False) -> CheckPool:
        with self._lock:
            if self._closed:
                raise GraderError("Grading was stopped.")
            if public not in self._pools:
                self._pools[public] = CheckPool(
                    self.course, self.cache_keys.secret_seed, self.jobs, public, self._hidden
                )
            return self._pools[public]

    def _run(self, job: Job, public: bool) -> tuple[Item, ...]:
        result = self._pool(public).run(replace(job, confirm_failures=self.confirm_failures))
        with self._lock:
            self.problems |= dict.fromkeys(result.problems)
            for exercise, functions in result.called.items() if not public else ():
                self.called.setdefault(exercise, set()).update(functions)
        inputs = self._file_states.of(result.files_read)
        return tuple(replace(item, inputs=inputs) for item in result.items) or tuple(map(self._broken, job.wanted))

    def _broken(self, exercise: str) -> Item:
        title = self.course.exercise_title(exercise)
        return unscored_item(exercise, "exercise", title, (grader_fault(exercise, title, "it broke down"),))

    def _reusable_items(
        self, submission: Submission, code: CodeDigests, previous: Result | None, touched_only: bool, explain: bool
    ) -> dict[str, Item]:
        settings, keys = self.course.settings, self.cache_keys
        reusable: dict[str, Item] = {}
        if not previous:
            return reusable
        # What was graded unconfined may have been forged, so it is done again wherever that can be ruled out.
        trusted = previous.confinement != "none" or self.confinement() == "none"
        order = list(settings.exercises)
        for item in (item for item in previous.items if item.diagnosed or not explain):
            if item.id in settings.quizzes and item.key == keys.quiz_key(item.id, submission.answers.get(item.id)):
                reusable[item.id] = item
            elif trusted and item.id in settings.exercises and keys.is_current(item, code, touched_only):
                earlier = order[: order.index(item.id)]
                # Follow-through depends on whether the exercises that it imports have failed.
                imports_unchanged = all(name in reusable for name in item.imports if name in earlier)
                inputs_unchanged = self._file_states.are_current(item.inputs)
                if inputs_unchanged and (imports_unchanged or (item.all_passed and not item.followed)):
                    reusable[item.id] = item
        return reusable

    def _result(
        self,
        submission: Submission,
        code: CodeDigests,
        graded: dict[str, Item],
        names: Collection[str],
        confinement: Confinement,
        public: bool,
    ) -> Result:
        items = []
        for name in names:
            is_quiz = name in self.course.settings.quizzes
            title = self.quizzes[name].title if is_quiz else self.course.exercise_title(name)
            if reason := submission.held.get(name):
                held = Check(id=name, title=title, status="pending", message=reason)
                item = replace(unscored_item(name, "quiz" if is_quiz else "exercise", title, (held,)), notes=(reason,))
            else:
                item = graded.get(name) or self._mark(name, submission)
            items.append(replace(item, title=title, max_score=self._points[name]))
        return Result(
            format=FORMAT,
            student=submission.student,
            name=submission.name,
            score=0.0,
            max_score=0.0,
            pending=0.0,
            items=tuple(items),
            course=self.course.settings.title,
            confinement=confinement,
            grader=__version__,
            notes=submission.notes,
            public_only=public or not self.course.has_hidden_checks,
            digest=code.whole if submission.code else "",
            submitted_at=submission.submitted_at,
            flagged_late=submission.flagged_late,
        )

    def _mark(self, quiz: str, submission: Submission) -> Item:
        from grader.quiz.marking import mark_quiz

        text = submission.answers.get(quiz)
        item = mark_quiz(self.course, self.quizzes[quiz], text, submission.in_place)
        return replace(item, key=self.cache_keys.quiz_key(quiz, text))
