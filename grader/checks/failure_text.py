"""A failed check in words. Nothing here reads the source of a check or a reference."""

import re
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from grader.checks.loading.introspection import Compared
from grader.checks.numpy_text import numpy_difference
from grader.checks.outcome import Outcome
from grader.model.course import Settings
from grader.model.result import Check, Status
from grader.model.text import folded, shorten, visible
from grader.remote.calls import Call, Fault
from grader.remote.peer import Frame
from grader.sandbox.importer import file_name
from grader.sandbox.notebook_cells import place_in
from grader.sandbox.proxy import Proxy
from grader.sandbox.source_names import names_made_at, names_needed_by, names_used_by
from grader.sandbox.stray_lines import Place
from grader.values.compare import Comparison, MismatchError
from grader.values.describe import brief
from grader.values.table import handles_in, identical, is_data

_MAX_MESSAGE = 1500
_MAX_FRAMES = 8
_ADVICE = {
    "EOFError": "Nobody is there to answer input(). Remove it, or move it under `if __name__ == '__main__':`.",
    "SystemExit": "Remove the call to exit(), or move it under `if __name__ == '__main__':`.",
    "RecursionError": "It calls itself without end. Check the base case.",
    "PermissionError": "Graded code can use files only in its working folder, and cannot start processes or connect.",
    "FileNotFoundError": "The working folder holds only the course's data, and what the check has put there.",
}
_ADVICE_FOR_SCRIPTS = {
    "EOFError": "It asks for more input than the check gives.",
    "SystemExit": "Remove the call to exit(), and let the program reach its end.",
}
_RELATIONS = {"!=": "anything but", "<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_RELATIONS |= {
    "is": "the very same object as",
    "is not": "another object than",
    "in": "a part of",
    "not in": "no part of",
}
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_BREAKPOINT = re.compile(r"\b(breakpoint|\w*pdb\.set_trace|set_trace)\(")
_ADDRESS_OR_LIBRARY_FILE = re.compile(r" at 0x[0-9a-fA-F]{6,}|(import name '\w+' from '[\w.]+') \([^)\n]*\)")
_CRASH = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)+(\w.*)\n\Z")
_EXACT = Comparison(rtol=0, atol=0)


class FailureText:
    def __init__(self, code: Mapping[str, str], settings: Settings, proxy: Proxy) -> None:
        self._sources = {file_name(module): source for module, source in code.items()}
        self._settings, self._proxy = settings, proxy

    def check(self, outcome: Outcome) -> Check:
        spec = outcome.check
        if outcome.passed:
            return Check(id=spec.id, title=spec.title, status="passed", message="", weight=spec.weight, credit=1.0)
        call = outcome.raising_call
        blank = call if call and is_unwritten(call) else _placeholder_in(outcome)
        is_blank = blank and not self._skipped_cause(blank)
        status: Status = "not_attempted" if is_blank else "failed"
        return Check(
            id=spec.id,
            title=spec.title,
            status=status,
            message=self._shown(shorten(self._message_in_any_case(outcome), _MAX_MESSAGE)),
            weight=spec.weight,
            traceback=visible(self._traceback(call.frames)) if call and status == "failed" else "",
            output=self._shown(folded(outcome.output)),
            figures=outcome.figures,
        )

    def notes(self, exercise: str, imports: Collection[str]) -> tuple[str, ...]:
        """The skipped lines of this exercise, and of the student's own modules that it imports."""
        exercises = [*self._settings.exercises]
        return tuple(
            self._shown(f"Skipped {self._place(file_name(module), line)}: it {self._with_advice(problem)}")
            for (module, line), problem in sorted(self._proxy.code.stray_lines.problems.items())
            if module == exercise or (module not in exercises and module in imports)
        )

    def raised(self, call: Call, exercise: str) -> str:
        """What went wrong in a call that did not return."""
        return self._as_on_any_machine(f"{self._raised(call, exercise)} {self._skipped_cause(call)}".strip())

    def _raised(self, call: Call, exercise: str) -> str:
        file = file_name(call.module or exercise)
        error, subject = call.error, call.label or f"Importing {file}"
        place = self._place(*call.frames[-1][:2]) if call.frames else ""
        if is_unwritten(call):
            if not isinstance(error, NotImplementedError):
                return f"{file} has no {subject}."
            is_below = len({frame[2] for frame in call.frames}) > 1 and call.frames[-1][2] not in subject.split(".")
            needs = f" needs {call.frames[-1][2]}, at {place}, which" if is_below else ""
            return f"{subject}{needs} is not written yet."
        if isinstance(error, Fault):
            return f"{subject} {error.problem}" + (f" It was at {place}." if place else "")
        name = type(error).__name__
        if name == "BdbQuit":
            return f"{subject} stops in the debugger{self._breakpoint(call)}. Remove that before you hand it in."
        text = shorten(_text(error).strip(), 400)
        if isinstance(error, SyntaxError):
            text = re.sub(r" \(\S+, line \d+\)$", "", text)  # the place is given once already
        advice = (_ADVICE | _ADVICE_FOR_SCRIPTS if call.operation == "main" else _ADVICE).get(name, "")
        if name == "SystemExit" and text == "2" and "parse_args" in self._sources.get(file, ""):
            advice = "argparse does that when it refuses the arguments. Check which list it is given."
        if isinstance(error, MemoryError):
            name = "MemoryError"  # NumPy has a subclass of its own
            advice = f"It needs more than the {self._settings.limits.memory_mb} MB of memory allowed."
        sentence = f"{subject} raised {name}" + (f" at {place}" if place else "") + (f": {text}" if text else "")
        return self._with_advice(f"{sentence.removesuffix('.')}. {advice}".strip())

    def _breakpoint(self, call: Call) -> str:
        """Python's debugger stops after the call that starts it, so the place is at or above the last frame's."""
        file, line, _ = call.frames[-1] if call.frames else ("", 0, "")
        lines = self._sources.get(file, "").split("\n")
        starts = {
            at: found[0] for at, text in enumerate(lines, 1) if (found := _BREAKPOINT.search(text.partition("#")[0]))
        }
        at = min(starts, key=lambda at: (at > line, abs(at - line)), default=0)
        return f", at the {starts[at]}) on {self._place(file, at)}" if at else ", at a breakpoint()"

    def _with_advice(self, problem: str) -> str:
        absent = re.search(r"No module named '(\w+)", problem)
        if not absent or absent[1] == "google" or absent[1] in sys.stdlib_module_names:
            return problem
        allowed = ", ".join(dict.fromkeys(["numpy", *self._settings.packages]))
        return f"{problem} It was not handed in, and this course allows only the standard library and {allowed}."

    def _skipped_cause(self, call: Call) -> str:
        """The skipped statement, if any, that would have made or changed a name which this call needs."""
        if not self._proxy.code.stray_lines.problems or call.operation == "script":
            return ""
        named = _quoted_in(_text(call.error)) if isinstance(call.error, NameError | ImportError) else set()
        named |= {call.label} if is_unwritten(call) or _reads_variable(call) else set()
        by_file = {file: names_used_by(call.unit, source) for file, source in self._sources.items()}
        used = set[str]().union(*by_file.values())
        # Another exercise's import of a missing name is an effect.
        others = self._settings.exercises.keys() - {call.module} if call.module and is_unwritten(call) else set()
        apart = {name for name in self._settings.exercises if not by_file.get(file_name(name))}
        return self._skipped_maker(named | {"*"} if named else named, others) or self._skipped_maker(used, apart)

    def _source_of(self, module: str) -> str:
        return self._sources.get(file_name(module), "")

    def _skipped_maker(self, names: set[str], but_not_in: Collection[str] = ()) -> str:
        for module, line in self._proxy.code.stray_lines.problems:
            made = names_made_at(line, self._source_of(module))
            if made & names and module not in but_not_in:
                causes = map(self._skip, [(module, line), self._first_skipped(made, (module, line))])
                return "That may be because " + " Before that, ".join(dict.fromkeys(causes))
        return ""

    def _first_skipped(self, names: set[str], latest: Place) -> Place:
        """The statement whose loss began it, as when a table fails to load and each later line needs that."""
        needed = names_needed_by(names, (*self._sources.values(),))
        for module, line in self._proxy.code.stray_lines.problems:
            if names_made_at(line, self._source_of(module)) & needed:
                return module, line
        return latest

    def _skip(self, place: Place) -> str:
        problem = self._with_advice(self._proxy.code.stray_lines.problems[place])
        return f"{self._place(file_name(place[0]), place[1])} was skipped: it {problem}"

    def _place(self, file: str, line: int) -> str:
        return place_in(self._sources.get(file, ""), file, line)

    def _shown(self, text: str) -> str:
        return visible(self._as_on_any_machine(text))

    def _as_on_any_machine(self, text: str) -> str:
        return _ADDRESS_OR_LIBRARY_FILE.sub(r"\1", self._proxy.scratch.without_name(text))

    def _message_in_any_case(self, outcome: Outcome) -> str:
        """A value that cannot be described must not undo a verdict."""
        try:
            return self._message(outcome)
        except (Exception, Fault):
            return "The result is not what this check asks for."

    def _message(self, outcome: Outcome) -> str:
        error, calls = outcome.error, [call for call in outcome.calls[: outcome.calls_before_error] if call.label]
        if call := outcome.raising_call:
            is_shown = call.operation in ("call", "script") and not is_unwritten(call)
            return self.raised(call, outcome.check.exercise) + f"\nThe call: {call_text(call)}" * is_shown
        if blank := _placeholder_in(outcome):
            return f"{blank.label} is not filled in yet. {self._skipped_cause(blank)}".strip()
        calls = [call for call in calls if not _is_incidental(call)] or calls
        last = calls[-1] if calls else None
        alone = last and all(call.label == last.label for call in calls)
        noun = "output" if last and last.operation == "script" else "result"
        noun = "value" if last and _reads_variable(last) else noun
        subject = f"The {noun} of {last.label}" if last and alone else f"The {noun}"
        if isinstance(error, MismatchError):
            problem = f"{error.what or subject} {error.problem}"
        elif compared := comparison_in(error):
            problem = _compared(compared, calls, subject)
        elif isinstance(error, Fault):
            problem = f"The check {error.problem}"
        elif isinstance(error, AssertionError) or not isinstance(error, Exception):
            problem = _asserted(_text(error), subject)
        else:
            problem = f"The check could not use the result. {type(error).__name__}: {_text(error)}"
        if last and last.operation == "call" and last.value is None and " is None; expected" in problem:
            problem += " Is a `return` missing?"
        if (changing := next((call for call in calls if call.after), None)) and "changed" not in problem:
            problem += f"\n{changing.label} changed an argument."
        if not last:
            return problem
        ending = f"returned {brief(last.value)}" if last.error is None else f"raised {type(last.error).__name__}"
        if last.operation == "script":
            if crash := _CRASH.search(outcome.output):
                cause = self._with_advice(f"{shorten(crash[1], 300).removesuffix('.')}.")
                skipped = self._skipped_maker(_quoted_in(cause)) if cause.startswith("NameError") else ""
                problem = f"{last.label} stopped with {cause} {skipped}".strip() + f"\n{problem}"
            return f"{problem}\nThe last run: {call_text(last)}"
        said = f"The last call: {call_text(last)} {shorten(ending, 300)}"
        if last.operation == "getattr" and last.error is None:
            said = f"The last value read: {last.label} is {shorten(brief(last.value), 300)}"
        return f"{problem}\n{said}\n{self._skipped_cause(last)}".strip()

    def _traceback(self, frames: tuple[Frame, ...]) -> str:
        lines = []
        runs = [(frame, len(list(repeats))) for frame, repeats in groupby(frames)]
        for (file, number, function), count in runs[-_MAX_FRAMES:]:
            source = self._sources.get(file, "").split("\n")
            text = shorten(source[number - 1].strip(), 200) if 0 < number <= len(source) else ""
            place = self._place(file, number).removesuffix(f" of {file}")
            lines.append(f"{file}, {place}, in {function}{' (again and again)' * (count > 1)}\n    {text}")
        return "\n".join(lines)


def is_unwritten(call: Call) -> bool:
    if isinstance(call.error, Fault):
        return call.error.kind == "absent"
    if isinstance(call.error, AttributeError):
        return _reads_variable(call)
    return isinstance(call.error, NotImplementedError) and call.operation != "load"


def _is_incidental(call: Call) -> bool:
    """Python makes these on a check's behalf, as `dict` asks for `keys`. A hash may also differ from run to run."""
    is_probe = call.operation == "getattr" and call.error is not None and not call.module
    return is_probe or call.operation in ("iter", "next", "len", "hash")


def _quoted_in(message: str) -> set[str]:
    return {*re.findall(r"'(\w+)'", message)}


def _reads_variable(call: Call) -> bool:
    return call.operation == "getattr" and bool(call.module)


def _placeholder_in(outcome: Outcome) -> Call | None:
    """The reading of a variable that is still `...`."""
    return next((call for call in outcome.calls if _reads_variable(call) and call.value is ...), None)


def comparison_in(error: BaseException | None) -> Compared | None:
    """What a bare `assert` compared, if that is what failed."""
    first = error.args[0] if isinstance(error, AssertionError) and error.args else None
    return first if isinstance(first, Compared) else None


def call_text(call: Call) -> str:
    if call.operation == "script":
        typed = f", given {brief(call.args[2].decode(errors='replace'))}" if call.args[2] else ""
        return shorten(" ".join(["python", call.label, *call.args[1]]) + typed, 300)
    if call.operation == "library":
        return shorten(f"{call.args[0][1]}({', '.join(map(brief, call.args[1:]))})", 300)
    if call.operation == "getattr":
        return call.label
    if call.operation != "call" and not call.label.endswith(f"__{call.operation}__") and len(call.args) == 1:
        return f"{call.operation}({call.label}(…))"
    args = [*map(brief, call.args[1:]), *(f"{name}={brief(value)}" for name, value in call.kwargs.items())]
    return shorten(f"{call.label}({', '.join(args)})", 300)


def why_reference_failed(outcome: Outcome, proxy: Proxy) -> str:
    """For the course's author: the cause and, where it is the worker's doing, the way round."""
    error, call = outcome.error, outcome.raising_call
    cause = f"{call.label} {error.problem}" if call and isinstance(error, Fault) else _text(error)
    if compared := comparison_in(error):
        cause = _compared(compared, outcome.calls, "The result")
    skipped = [
        f"Line {line} of {file_name(name)} {text}" for (name, line), text in proxy.code.stray_lines.problems.items()
    ]
    story = " ".join([cause, *skipped])
    advice = {
        "No module named": "List the package under `packages` in course.yaml, or the module under `provided`.",
        "No such file": "List the file under `data` in course.yaml, or write it to `tmp_path` in the check.",
        "Permission denied": "A worker can use only its scratch folder. Use `data`, or `tmp_path`.",
        "EOF when reading": "Patch `input`, or run the file with the `run` fixture.",
        "object from the check": "It stays in the check's process. Pass plain data or a mock.",
        "Handle": "A library was given a student's object, which lives in another process. Give it the object's data.",
        "Skipped": "Skip it with a mark, so that it is not counted.",
        "XFailed": "Skip it with a mark, so that it is not counted.",
    }
    found = [way for words, way in advice.items() if words in story or words == type(error).__name__]
    return proxy.scratch.without_name(" ".join([story, *found[:1]]).strip())


def _compared(compared: Compared, calls: list[Call], subject: str) -> str:
    """What a bare `assert` got and expected. Neither side's source is shown."""
    got, sign, want = compared.left, compared.sign, compared.right
    results = [call.value for call in calls if call.error is None]
    is_left, is_right = (any(identical(side, result) for result in results) for side in (got, want))
    if sign in ("in", "not in") and not is_left:
        return (
            f"{subject if is_right else 'The value'} {_short(want)} should {'not ' * (sign != 'in')}hold {_short(got)}."
        )
    if is_right and not is_left:
        got, sign, want = want, _REVERSED.get(sign, sign), got
    subject = subject if is_left or is_right else "The value that the check looked at"
    is_clear = not re.search("[…<]", _short(got) + _short(want)) and _short(got) != _short(want)
    if sign == "==" and is_data(want) and not handles_in((got, want)) and not (is_clear and _is_sequence(want)):
        with suppress(Exception):
            if difference := _EXACT.difference(got, want):
                return f"{subject} {difference}"
    relation = "" if sign == "==" or (sign == "is" and type(want) in (bool, type(None))) else f"{_RELATIONS[sign]} "
    return f"{subject} is {_short(got)}; expected {relation}{_short(want)}."


def _is_sequence(value: Any) -> bool:
    return type(value) in (list, tuple)


def _short(value: Any) -> str:
    return shorten(repr(value), 200) if type(value).__name__.startswith("Approx") else brief(value, 10)


def _text(error: BaseException | None) -> str:
    try:
        return str(error)
    except BaseException:  # it holds a student's object, whose worker has moved on
        return ""


def _asserted(message: str, subject: str) -> str:
    """An assertion's own message, without its blank lines."""
    general = f"{subject} is not what this check asks for."
    if difference := numpy_difference(message):
        return f"{general} {difference}"
    return re.sub(r"\n\s*\n", "\n", message.strip()) or general
