"""`grader verify`: run each proof, and say how it went."""

from collections.abc import Iterator

from grader.authoring.mutation import mutate
from grader.authoring.proofs import Proof, Prover
from grader.checks.pool import usable_cores
from grader.grading.grader import Grader
from grader.model.course import Course
from grader.model.errors import UserError
from grader.report.console import echo


def verify(course: Course, with_mutants: bool) -> bool:
    echo(course.settings.title, bold=True)
    sound = True
    for proof in proofs(course, with_mutants):
        sign, colour = ("✓", "green") if not proof.problems else ("✗", "red") if proof.required else ("!", "yellow")
        echo(f"{sign} {'Not so: ' * bool(proof.problems)}{proof.claim}", colour)
        for problem in proof.problems:
            echo("    " + problem.strip().replace("\n", "\n      "))
        sound = sound and not (proof.problems and proof.required)
    echo("The course is verified." if sound else "Correct the problems above, and verify again.", bold=True)
    return sound


def proofs(course: Course, with_mutants: bool) -> Iterator[Proof]:
    """Stops at a failure that would make the rest mean nothing."""
    if not course.has_hidden_checks:
        raise UserError(f"{course.root} has no solutions/ folder to verify. Name the whole course with --course.")
    # Only the author's own code runs, so it need not be confined. It is wherever it can be, as a student's will be.
    with Grader(course, len(usable_cores()), unconfined_ok=True) as grader:
        prover = Prover(grader)
        for groundwork in (prover.loading, prover.references):
            yield (proof := groundwork())
            if proof.problems:
                return
        for prove in (
            prover.signatures,
            prover.stubs,
            prover.public_checks,
            prover.mistakes,
            prover.quizzes,
            prover.coverage,
        ):
            yield prove()
        if with_mutants:
            yield mutate(grader, prover.reference)
