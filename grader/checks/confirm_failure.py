"""A failure costs points only once the reference has passed the same check, in a worker, with the same numbers."""

from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome, all_passed
from grader.checks.reference_run import ReferenceRun


def failed_by_reference(outcomes: list[Outcome], reference: ReferenceRun) -> dict[CheckSpec, Outcome]:
    """The failed checks that the reference fails too, each with its own outcome."""
    failed = [one for one in outcomes if not (one.passed or one.unwritten or one.undecided)]
    # Unless a check draws fresh numbers, one pass holds for the whole class.
    unproven = [
        outcome.check
        for outcome in failed
        if outcome.check.key not in reference.known or ("rng" in outcome.check.fixtures and not outcome.failed_to_load)
    ]
    if not unproven or not reference.exists_for(unproven[0].exercise) or all_passed(reference.outcomes(unproven)):
        return {}
    # A check may build on those before it, or the student's run may have used up something that it holds. So the last
    # word comes from importing all the checks afresh, and running every one.
    last_word = reference.outcomes([outcome.check for outcome in outcomes], afresh=True)
    return {theirs.check: theirs for theirs in last_word if not theirs.passed and theirs.check in unproven}
