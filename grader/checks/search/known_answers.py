"""Whether the checks want one particular result from a function, or accept any that has the right properties.

Only in the first case can the reference say what is expected. In the second it would mislead, and give a puzzle away.
"""

import inspect
import re
import traceback
from collections.abc import Sequence

from grader.checks.attempt import Attempt
from grader.checks.loading.introspection import Compared
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.checks.time_sharing import slow_share
from grader.values.compare import MismatchError

_MOST_PROBES = 3


def has_known_answers(attempt: Attempt, unit: str, checks: Sequence[CheckSpec]) -> bool:
    """They do if they call the reference's, or if they compare a result of None with something as it stands."""
    plugin = attempt.runner.plugin
    if inspect.isclass(getattr(plugin.references.modules.get(attempt.exercise), unit, None)):
        return True
    if any(re.search(rf"\breference\.{re.escape(unit)}\(", plugin.source_of(check)) for check in checks):
        return True
    gives_none = {attempt.exercise: {unit: lambda *args, **kwargs: None}}
    probes = [*{check.family: check for check in checks}.values()][:_MOST_PROBES]
    share = 4 * slow_share(attempt.runner.settings.limits)
    return any(
        _compared_none(outcome, attempt) for probe in probes for outcome in attempt.rerun([probe], share, gives_none)
    )


def _compared_none(outcome: Outcome, attempt: Attempt) -> bool:
    error = outcome.error
    if isinstance(error, MismatchError):
        return error.problem.startswith("is None;")
    if isinstance(error, AssertionError) and error.args and isinstance(found := error.args[0], Compared):
        return found.sign in ("==", "is") and (found.left is None) != (found.right is None)
    # One of a library's own assertions, such as assertEqual or assert_allclose, that the check called.
    frames = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__ if error else None)]
    owns = attempt.runner.plugin.course.owns
    return any(re.match(r"assert.*(equal|close)", code.co_name, re.I) and not owns(code.co_filename) for code in frames)
