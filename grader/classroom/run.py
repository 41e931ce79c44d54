"""`grader grade`: map grading over a class, keeping what an earlier run already found."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grader.classroom.attempts import ToGrade, attempts_to_grade
from grader.classroom.continuity import EarlierRuns
from grader.classroom.executor import Executor, Task
from grader.classroom.output_folder import OutputFolder, StoredResults
from grader.course.load import bundled_root
from grader.files.results import locked, read_classroom, read_students_result, recorded_name, recorded_path
from grader.grading.grader import Grader
from grader.grading.progress import Progress
from grader.intake.discovery import Layout, discover
from grader.intake.file_names import catalogue_of
from grader.intake.select_files import read_attempts
from grader.intake.source import Source
from grader.model.classroom import CLASS_FORMAT, Classroom, Person, Whence
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.result import Result
from grader.sandbox.backends import host


@dataclass(frozen=True)
class GradeOptions:
    out: Path
    jobs: int | None = None  # one for each core
    unconfined: bool = False
    roster: Path | None = None
    marks: Path | None = None
    shard: tuple[int, int] | None = None
    scheduler: str | None = None
    layout: Layout | None = None
    replace: bool = False
    early: bool = False
    explain: bool = True


def grade_class(
    course: Course,
    paths: Sequence[Path],
    options: GradeOptions,
    progress: Progress,
    search_progress: Progress | None = None,
) -> OutputFolder:
    if not course.has_hidden_checks:
        raise UserError(
            f"{course.root} has no solutions/ folder, so it cannot give grades. "
            "Name the full course with --course, or run `grader check` for the public checks."
        )
    out = options.out
    if {path.resolve() for path in paths} == {out.resolve()}:
        raise UserError(f"{out} is both the work to grade and the output folder. Choose another --out.")
    with Grader(course, options.jobs or len(host.usable_cores()), options.unconfined, hidden=[*paths, out]) as grader:
        is_first_run = not (out / "students").exists()
        if is_first_run and not options.scheduler:
            grader.start()
        sources, classroom = _find_class(grader, paths, options)
        with locked(out), closing(Executor(grader, options.scheduler, options.unconfined)) as executor:
            folder = OutputFolder.begin_run(out, classroom)
            unsearched: list[str] = []
            with progress(len(sources)) as advance:
                for attempts, stored in _grade_all(executor, sources, folder, options):
                    folder.add(attempts, stored)
                    student = attempts[-1].student  # only the attempt that counts is searched
                    if _awaits_search(read_students_result(out, student) if attempts[1:] else attempts[0]):
                        unsearched.append(student)
                    advance()
            folder.end_run()
            if unsearched and options.explain and not options.early:
                folder.summary = _search_all(executor, out, unsearched, search_progress or progress).summary
            folder.tally.problems = list(grader.problems)
    return folder


def _find_class(grader: Grader, paths: Sequence[Path], options: GradeOptions) -> tuple[list[Source], Classroom]:
    course, out = grader.course, options.out
    earlier = EarlierRuns(out, options.replace)
    marks_file = earlier.marks_file(options.marks)
    roster = options.roster or earlier.roster()
    ignored = [out, recorded_path(out, marks_file), *filter(None, [roster])]
    missing: tuple[Person, ...] = ()
    if roster:
        from grader.roster.read import apply_roster, read_roster

        people = read_roster(roster, times=course.settings.late is not None)
        found = discover(paths, course, ignored, options.layout, people.ids, earlier.places())
        found, missing = apply_roster(people, found, sorted(earlier.students))
    else:
        found = discover(paths, course, ignored, options.layout, earlier=earlier.places())
    if not found.sources:
        raise UserError(f"No submissions were found in {', '.join(map(str, paths))}. {' '.join(found.notes)}".strip())
    sources = found.sources
    places = {place: recorded_name(out, Path(place)) for place in {source.place for source in sources}}
    whence = {source.student: Whence(places[source.place], source.lms) for source in sources}
    canvas_files = (earlier.classroom.canvas_files if earlier.classroom else {}) | {
        one.student: one.canvas_file for one in sources
    }
    if options.shard:
        # By id, not by place, so that a student stays in one shard as the class grows.
        index, count = options.shard
        sources = [source for source in sources if zlib.crc32(source.student.encode()) % count == index - 1]
    keys = {}
    if grader.quizzes:
        from grader.quiz.keys import question_keys

        keys = {name: question_keys(course, quiz) for name, quiz in grader.quizzes.items()}
    functions = catalogue_of(course).functions
    classroom = Classroom(
        format=CLASS_FORMAT,
        course=course.settings.title,
        marks_file=marks_file,
        roster_file=recorded_name(out, roster) if roster else "",
        digest=grader.cache_keys.whole_course,
        students=tuple(source.student for source in sources),
        shard=options.shard,
        late=course.settings.late,
        keys=keys,
        missing=missing,
        notes=(*found.notes,),
        whence=dict(sorted((earlier.whence | whence).items())),
        course_folder="" if course.root == bundled_root() else recorded_name(out, course.root),
        functions=tuple(f"{exercise}.{name}" for exercise in functions for name in sorted(functions[exercise])),
        keep=course.settings.keep,
        early=options.early,
        people=found.people,
        stubs={exercise: catalogue_of(course).starters[exercise] for exercise in functions},
        canvas_files={student: name for student, name in sorted(canvas_files.items()) if name},
    )
    earlier.require_same_assignment(classroom, course.points)
    earlier.require_same_students(whence)
    earlier.require_times(classroom, sources)
    return sources, classroom


def _grade_all(
    executor: Executor, sources: list[Source], folder: OutputFolder, options: GradeOptions
) -> Iterator[tuple[list[Result], StoredResults]]:
    """Each student's attempts once all are graded, beside what the folder had."""
    grader = executor.grader
    unfinished: dict[str, tuple[list[ToGrade], StoredResults, dict[int, Result]]] = {}

    def to_grade() -> Iterator[ToGrade]:
        for source in sources:
            stored = folder.stored(source.student)
            attempts = attempts_to_grade(stored.attempts, read_attempts(source, grader.course))
            unfinished[source.student] = attempts, stored, {}
            yield from attempts

    def task(attempt: ToGrade) -> Task | Result:
        work, previous = attempt.submission, attempt.previous
        grade = partial(
            Grader.run_checks, submission=work, previous=previous, explain=options.explain, early=options.early
        )
        return grader.reuse(work, previous, options.explain) or grade

    for attempt, result in executor.each(to_grade(), task):
        if isinstance(result, Exception):
            result = grader.failed(attempt.submission, f"{type(result).__name__}: {result}")
        attempts, stored, results = unfinished[result.student]
        results[attempt.number] = attempt.finished(result, grader.course)
        if len(results) == len(attempts):
            del unfinished[result.student]
            yield [results[one.number] for one in attempts], stored


def _search_all(executor: Executor, out: Path, students: list[str], progress: Progress) -> OutputFolder:
    """Every score is written by now, so a run that stops here loses only feedback, which the next one adds."""
    folder = OutputFolder(out, read_classroom(out))

    def task(stored: StoredResults) -> Task:
        counted = next(one for one in stored.attempts if stored.shown and one.attempt == stored.shown.attempt)
        return partial(Grader.search, result=counted, code=counted.work.code if counted.work else {})

    with progress(len(students)) as advance:
        for stored, found in executor.each(map(folder.stored, students), task):
            if isinstance(found, Result):
                folder.add([found if one.attempt == found.attempt else one for one in stored.attempts], stored)
            else:
                executor.grader.problems[f"The search for examples failed, which costs no points. {found!r}"] = None
            advance()
    folder.end_run()
    return folder


def _awaits_search(result: Result | None) -> bool:
    return result is not None and any(item.awaits_search for item in result.items)
