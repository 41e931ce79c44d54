"""Grade small changes to the references, to find those that no check notices."""

import time

from msgspec.structs import replace

from grader.authoring.mutants import PREFIX, Mutant, mutants, unexcused
from grader.authoring.proofs import Proof, grader_failures, in_parallel
from grader.course.files import reference_files
from grader.grading.grader import Grader
from grader.grading.progress import Progress
from grader.model.course import Course
from grader.model.submission import Submission
from grader.model.text import listed
from grader.report.wording import count

LEAST_SECONDS = 0.5
TIME_FACTOR = 4  # a mutant's one check may take this many times as long as the whole of the slowest exercise


def mutate(grader: Grader, reference: Submission, progress: Progress) -> Proof:
    course = grader.course
    cases = [(module, mutant) for module, source in reference.code.items() for mutant in mutants(source)]
    survivors: dict[str, list[Mutant]] = {module: [] for module in reference.code}
    problems = []
    with Grader(_with_short_limits(grader, reference), grader.jobs, unconfined_ok=True) as limited:

        def statuses(case: tuple[str, Mutant]) -> set[str]:
            module, mutant = case
            # A slip in an exercise must cost points in that exercise. One in a shared module may show anywhere.
            only = [module] if module in course.settings.exercises else course.settings.exercises
            changed = replace(reference, code={**reference.code, module: mutant.source})
            return {
                check.status for item in limited.until_failure(changed, only) for check in item.checks if check.weight
            }

        for (module, mutant), found in zip(cases, in_parallel(limited, statuses, cases, progress), strict=True):
            if "error" in found:
                problems.append(f"{_place(course, module, mutant.line)}: {mutant.change} could not be graded.")
            elif found <= {"passed"}:
                survivors[module].append(mutant)
        problems += grader_failures(limited)
    problems += _harm_to_later_exercises(grader, reference, survivors, progress)
    excused, unnoticed = 0, False
    for module, surviving in survivors.items():
        left, unused = unexcused(surviving, reference.code[module])
        excused, unnoticed = excused + len(surviving) - len(left), unnoticed or bool(left)
        problems += [f"{_place(course, module, mutant.line)}: {mutant.change}" for mutant in left]
        problems += [
            f"{_place(course, module, comment.line)}: this comment names no unnoticed change, or gives no reason."
            for comment in unused
        ]
    if unnoticed:
        problems.append(
            f"Add a check, or, if a change cannot alter behaviour, put `{PREFIX} OLD -> NEW; why` above it."
        )
    tally = f"{count(len(cases), 'change')}, {excused} declared equivalent"
    return Proof(f"The checks notice small changes to the references ({tally})", problems)


def _harm_to_later_exercises(
    grader: Grader, reference: Submission, survivors: dict[str, list[Mutant]], progress: Progress
) -> list[str]:
    """Work that gets full marks has no follow-through, so it must not cost points in a right exercise that uses it."""
    order = [*grader.course.settings.exercises]
    cases = [(name, mutant) for name in order[:-1] for mutant in survivors.get(name, ())]

    def harmed(case: tuple[str, Mutant]) -> list[str]:
        name, mutant = case
        changed = replace(reference, code={**reference.code, name: mutant.source})
        items = grader.run_checks(changed, only=order[order.index(name) + 1 :], explain=False).items
        return [item.id for item in items if any(check.weight and check.status != "passed" for check in item.checks)]

    return [
        f"{_place(grader.course, name, mutant.line)}: {mutant.change} gets full marks, but costs points in "
        f"{listed(later)}. Add a check to {name} that catches it."
        for (name, mutant), later in zip(cases, in_parallel(grader, harmed, cases, progress), strict=True)
        if later
    ]


def _with_short_limits(grader: Grader, reference: Submission) -> Course:
    """The course, with time limits cut to what its references need: a mutant that hangs is not worth waiting for."""
    settings, slowest = grader.course.settings, 0.0
    for exercise in settings.exercises:
        start = time.monotonic()
        grader.run_checks(reference, only=[exercise], explain=False)
        slowest = max(slowest, time.monotonic() - start)
    seconds = max(LEAST_SECONDS, TIME_FACTOR * slowest)
    limits = settings.limits
    limits = replace(limits, cpu_seconds=min(seconds, limits.cpu_seconds), wall_seconds=min(3 * seconds, limits.wall))
    return replace(grader.course, settings=replace(settings, limits=limits))


def _place(course: Course, module: str, line: int) -> str:
    return f"{reference_files(course)[module].relative_to(course.root).as_posix()}:{line}"
