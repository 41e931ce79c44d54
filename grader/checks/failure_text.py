"""A failed check in words. Nothing here reads the source of a check or a reference."""

import re
from collections.abc import Mapping
from itertools import groupby

from grader.checks.check_run import Outcome
from grader.checks.compare import MismatchError
from grader.checks.describe import brief, call_text
from grader.model.course import Limits
from grader.model.result import Check, Status
from grader.model.text import shorten, visible
from grader.remote.calls import Call, Fault
from grader.remote.peer import Frame
from grader.sandbox.importer import file_name

_MAX_MESSAGE = 1500
_MAX_FRAMES = 8
_NO_FILES = "Graded code cannot use files, start processes, send signals or open connections."
_ADVICE = {
    "EOFError": "Nobody is there to answer input(). Remove it, or move it under `if __name__ == '__main__':`.",
    "SystemExit": "Remove the call to exit(), or move it under `if __name__ == '__main__':`.",
    "RecursionError": "It calls itself without end. Check the base case.",
    "PermissionError": _NO_FILES,
    "FileNotFoundError": "Only Python files are handed to the grader, and it cannot write any.",
}


class Feedback:
    def __init__(self, code: Mapping[str, str], limits: Limits) -> None:
        self._sources = {file_name(module): source for module, source in code.items()}
        self._limits = limits

    def check(self, outcome: Outcome) -> Check:
        spec = outcome.check
        if outcome.passed:
            return Check(id=spec.id, title=spec.title, status="passed", message="", weight=spec.weight, credit=1.0)
        call = outcome.raising_call
        status: Status = "not_attempted" if call and is_unwritten(call) else "failed"
        return Check(
            id=spec.id,
            title=spec.title,
            status=status,
            message=visible(shorten(self._message(outcome), _MAX_MESSAGE)),
            weight=spec.weight,
            traceback=visible(self._traceback(call.frames)) if call and status == "failed" else "",
            output=visible(outcome.output),
            figures=outcome.figures,
        )

    def raised(self, call: Call, exercise: str) -> str:
        """What went wrong in a call that did not return."""
        error, subject = call.error, call.label or f"Importing {file_name(exercise)}"
        if is_unwritten(call):
            missing = isinstance(error, AttributeError)
            return f"{file_name(exercise)} has no {subject}." if missing else f"{subject} is not written yet."
        place = f"line {call.frames[-1][1]} of {call.frames[-1][0]}" if call.frames else ""
        if isinstance(error, Fault):
            return f"{subject} {error.problem}" + (f" It was at {place}." if place else "")
        name = type(error).__name__
        text = shorten(_text(error).strip(), 400)
        if isinstance(error, SyntaxError):
            text = re.sub(r" \(\S+, line \d+\)$", "", text)  # the place is given once already
        if isinstance(error, MemoryError):
            name, advice = "MemoryError", f"It needs more than the {self._limits.memory_mb} MB of memory allowed."
        else:
            advice = _ADVICE.get(name, "")
        sentence = f"{subject} raised {name}" + (f" at {place}" if place else "") + (f": {text}" if text else "")
        return f"{sentence.removesuffix('.')}. {advice}".strip()

    def _message(self, outcome: Outcome) -> str:
        error, calls = outcome.error, outcome.calls
        if call := outcome.raising_call:
            context = f"\nThe call: {call_text(call)}" if call.operation == "call" and not is_unwritten(call) else ""
            return self.raised(call, outcome.check.exercise) + context
        last = calls[-1] if calls else None
        if isinstance(error, MismatchError):
            alone = last and all(call.label == last.label for call in calls)
            problem = f"{error.what or (f'The result of {last.label}' if last and alone else 'The result')} "
            problem = problem + error.problem
        elif isinstance(error, Fault):
            problem = f"The check {error.problem}"
        elif isinstance(error, AssertionError) or not isinstance(error, Exception):
            problem = _tidy(_text(error)) or "The result is not what this check asks for."
        else:
            problem = f"The check could not use the result. {type(error).__name__}: {_text(error)}"
        if changing := next((call for call in calls if call.after), None):
            problem += f"\n{changing.label} changed an argument." * ("changed" not in problem)
        if not last:
            return problem
        ending = f"returned {brief(last.value)}" if last.error is None else f"raised {type(last.error).__name__}"
        return f"{problem}\nThe last call: {call_text(last)} {shorten(ending, 300)}"

    def _traceback(self, frames: tuple[Frame, ...]) -> str:
        lines = []
        runs = [(frame, len(list(repeats))) for frame, repeats in groupby(frames)]
        for (file, number, function), count in runs[-_MAX_FRAMES:]:
            source = self._sources.get(file, "").split("\n")
            text = shorten(source[number - 1].strip(), 200) if 0 < number <= len(source) else ""
            lines.append(f"{file}, line {number}, in {function}{' (again and again)' * (count > 1)}\n    {text}")
        return "\n".join(lines)


def is_unwritten(call: Call) -> bool:
    if isinstance(call.error, AttributeError):
        return call.operation == "getattr" and "." not in call.label
    return isinstance(call.error, NotImplementedError) and call.operation != "load"


def _text(error: BaseException | None) -> str:
    try:
        return str(error)
    except BaseException:  # it holds a student's object, whose worker has moved on
        return ""


def _tidy(message: str) -> str:
    """np.testing spreads its message over many lines."""
    return re.sub(r"\n\s*\n", "\n", message.strip())
