"""A failing case as Python that a student can paste under their own code."""

import builtins
import inspect
import keyword
import re
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType

from grader.checks.search.cases import Case
from grader.model.result import SCRIPT_EXAMPLE
from grader.model.text import shorten, visible
from grader.remote.calls import Call
from grader.sandbox.scenario import ENDLESS, MOST_STEPS, Ending, Object, Step, by_place
from grader.values.agreement import same_value
from grader.values.closeness import is_all_data
from grader.values.compare import Comparison
from grader.values.describe import brief, kind_of
from grader.values.literals import Literals, NoLiteralError
from grader.values.table import adapter_for

_MOST_CHARACTERS = 4000
_LONG_LINE = 70
_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "and": "&", "or": "|", "xor": "^"}
_SIGNS |= {"add": "+", "sub": "-", "mul": "*", "matmul": "@", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**"}
_FORMS = {name: f"({{0}} {sign} {{1}})" for name, sign in _SIGNS.items()}
_FORMS |= {
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "contains": "({1} in {0})",
    "neg": "(-{0})",
}
_BUILT_IN = "list len iter next reversed bool str repr hash int float complex abs round format divmod"


def example_text(case: Case, reference: ModuleType | None, verdict: str | None) -> str | None:
    """A check's `verdict` takes the place of the expected result.

    None where the text would be too long to read, or has a value that Python has no way to write.
    """
    try:
        text = _Writer(case, reference, verdict).text()
    except NoLiteralError:
        return None
    return text if len(text) <= _MOST_CHARACTERS else None


def script_text(call: Call, verdict: str) -> str | None:
    _, args, typed = call.args
    lines = [
        SCRIPT_EXAMPLE,
        *[f"sys.argv[1:] = {[*args]!r}"] * bool(args),
        f"sys.stdin = io.StringIO({typed.decode(errors='replace')!r})",
        f"runpy.run_path({call.label!r}, run_name='__main__')",
        _quoted(verdict),
    ]
    text = "\n".join(lines) + "\n"
    return text if len(text) <= _MOST_CHARACTERS else None


class _Writer:
    def __init__(self, case: Case, reference: ModuleType | None, verdict: str | None) -> None:
        self.case, self.reference, self.verdict, self.literals = case, reference, verdict, Literals()
        self.lines: list[str] = []
        self.names: dict[Object, str] = {}
        used = (name for step in case.steps for name in step.objects.values())
        self.taken = {*vars(builtins), *vars(reference or builtins), *used}

    def text(self) -> str:
        steps = self.case.steps
        for at, step in enumerate(steps[:-1]):
            users = [later for later in steps[at + 1 :] if step.makes in later.objects.values()]
            got = self.case.got[at]
            if len(users) == 1 and (step.operation in ("getattr", "iter") or users[0].operation == "list"):
                self.names[step.makes or 0] = self._code(step)
            elif users:
                self.names[step.makes or 0] = self._variable(self.case.labels[at].rpartition(".")[2], self._code(step))
            elif got.errors:
                self.lines.append(f"try:\n    {self._code(step)}\nexcept Exception:\n    pass")
            elif self.verdict is not None and got.value is not None:  # any of them may be the wrong one
                self._show(step, got, None)
            else:
                self.lines.append(self._code(step))
        self._show(steps[-1], self.case.got[-1], self.case.wanted[-1] if self.verdict is None else None)
        imports = sorted(self.literals.imports)
        ending = [] if self.verdict is None else [_quoted(self.verdict)]
        return "\n".join([*imports, *[""] * bool(imports), *self.lines, *ending]) + "\n"

    def _show(self, step: Step, got: Ending, want: Ending | None) -> None:
        """Prints the step's result, or else the argument that it should have changed, or left alone."""
        given = by_place(step.args, step.kwargs)
        after = [*given.values()] if not want else want.after
        is_about_arguments = not got.errors and after is not None and (want or got.value is None)
        pairs = zip(given, got.after, after, strict=False) if is_about_arguments else ()
        if changed := next((pair for pair in pairs if not same_value(*pair[1:])), None):
            place, mine, theirs = changed
            shown = self._variable(self._parameter(step, place), self.literals.of(given[place]))
            self.lines.append(self._code(step, {place: shown}))
            got, want = Ending(mine), want and Ending(theirs)
        else:
            shown = self._code(step)
        self.lines.append(shown if step.operation in ("setattr", "setitem", "delitem") else f"print({shown})")
        self.lines += _remarks(got, want)

    def _code(self, step: Step, named: dict[int | str, str] | None = None) -> str:
        parts = {place: self.names.get(name) or str(name) for place, name in step.objects.items()} | (named or {})
        data = {
            place: self.literals.of(value)
            for place, value in by_place(step.args, step.kwargs).items()
            if place not in parts
        }
        is_long = sum(map(len, data.values())) > _LONG_LINE
        for place, text in data.items():
            parts[place] = self._variable(self._parameter(step, place), text) if is_long and len(text) > 20 else text
        args = [parts[at] for at in range(len(step.args))]
        if step.operation == "call":
            return f"{args[0]}({', '.join([*args[1:], *(f'{name}={parts[name]}' for name in step.kwargs)])})"
        if step.operation in ("getattr", "setattr") and str(step.args[1]).isidentifier():
            return f"{args[0]}.{step.args[1]}".lstrip(".") + "".join(f" = {value}" for value in args[2:])
        if step.operation in _BUILT_IN.split():
            return f"{step.operation}({', '.join(args)})"
        if step.operation not in _FORMS:
            raise NoLiteralError
        return _FORMS[step.operation].format(*args)

    def _parameter(self, step: Step, place: int | str) -> str:
        with suppress(TypeError, ValueError, LookupError, AttributeError):
            function = getattr(self.reference, str(step.objects[0]))
            return place if isinstance(place, str) else [*inspect.signature(function).parameters][place - 1]
        return "data"

    def _variable(self, like: str, code: str) -> str:
        stem = like if like.isidentifier() and not keyword.iskeyword(like) else "thing"
        names = (
            stem,
            re.sub(r"(?<=[a-z])(?=[A-Z])", "_", stem).lower(),
            *(f"{stem.lower()}{n}" for n in range(2, 200)),
        )
        name = next(one for one in names if one not in self.taken and not keyword.iskeyword(one))
        self.taken.add(name)
        self.lines.append(f"{name} = {code}")
        return name


def _quoted(verdict: str) -> str:
    return "# The check said: " + visible(shorten(verdict.partition("\n")[0], 300))


def _remarks(got: Ending | None, want: Ending | None) -> Sequence[str]:
    said = {"Yours": got, "Expected": want}
    texts = {who: _described(ending, digits=6) for who, ending in said.items() if ending}
    if got and want and not got.errors + want.errors:
        is_cut_short = re.search("…|<", "".join(texts.values())) and is_all_data(got.value)
        if is_cut_short and (difference := Comparison(rtol=1e-7, atol=1e-8).difference(got.value, want.value)):
            return [visible(f"# Your result {shorten(difference, 400)}").replace("\n", "\\n")]
        if texts["Yours"] == texts["Expected"]:
            texts = {who: f"{_described(ending, 17)}, {_kind(ending)}" for who, ending in said.items() if ending}
    return [visible(f"# {who + ':':9} {shorten(text, 300)}").replace("\n", "\\n") for who, text in texts.items()]


def _described(ending: Ending, digits: int) -> str:
    if ending.errors[:1] == (ENDLESS,):
        return f"still running after {MOST_STEPS:,} lines"
    if ending.errors:
        return f"raises {ending.errors[0]}"
    return _whole(ending.value, digits)


def _whole(value: object, digits: int) -> str:
    """Unlike `brief`, it leaves out no member of a small value, where the difference might be."""
    adapter = adapter_for(value)
    if adapter.has_memory and (entries := adapter.memory(value)).size <= 24:
        return _whole(entries.tolist(), digits)
    if isinstance(value, list | tuple) and len(value) <= 24:
        inner = ", ".join(_whole(member, digits) for member in value)
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    with suppress(NoLiteralError):
        if (adapter.library == "pandas" or type(value) in (dict, set, str)) and len(text := Literals().of(value)) < 250:
            return text
    return brief(value, digits)


def _kind(ending: Ending) -> str:
    dtype = getattr(ending.value, "dtype", None) if adapter_for(ending.value).has_memory else None
    return kind_of(ending.value) + (f" and dtype {dtype}" if dtype else "")
