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
from grader.sandbox.scenario import ENDLESS, MOST_STEPS, Ending, Object, Step, by_place, is_all_data
from grader.values.agreement import same_value
from grader.values.compare import Comparison
from grader.values.describe import brief, kind_of
from grader.values.literals import Literals, NoLiteralError
from grader.values.table import adapter_for

_MOST_CHARACTERS = 4000
_LONG_LINE = 70
_SIGNS = (
    "eq == ne != lt < le <= gt > ge >= add + sub - mul * matmul @ truediv / floordiv // mod % pow ** and & or | xor ^"
)
_FORMS = {name: f"({{0}} {sign} {{1}})" for name, sign in zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True)}
_FORMS |= {
    "getitem": "{0}[{1}]",
    "setitem": "{0}[{1}] = {2}",
    "delitem": "del {0}[{1}]",
    "contains": "({1} in {0})",
    "neg": "(-{0})",
}
_BUILT_IN = "len iter next reversed bool str repr hash int float complex abs round format divmod"


def example_text(case: Case, reference: ModuleType | None) -> str | None:
    """None where it would be too long to read, or has a value that Python has no way to write."""
    try:
        text = _Writer(case, reference).text()
    except NoLiteralError:
        return None
    return text if len(text) <= _MOST_CHARACTERS else None


def script_text(call: Call) -> str | None:
    _, args, typed = call.args
    lines = [
        SCRIPT_EXAMPLE,
        *[f"sys.argv[1:] = {[*args]!r}"] * bool(args),
        f"sys.stdin = io.StringIO({typed.decode(errors='replace')!r})",
        f"runpy.run_path({call.label!r}, run_name='__main__')",
    ]
    text = "\n".join(lines) + "\n"
    return text if len(text) <= _MOST_CHARACTERS else None


class _Writer:
    def __init__(self, case: Case, reference: ModuleType | None) -> None:
        self.case, self.reference, self.literals = case, reference, Literals()
        self.lines: list[str] = []
        self.names: dict[Object, str] = {}
        self.taken = {
            *vars(builtins),
            *vars(reference or builtins),
            *(name for step in case.steps for name in step.objects.values()),
        }

    def text(self) -> str:
        steps = self.case.steps
        for at, step in enumerate(steps[:-1]):
            code = self._code(step)
            users = [later for later in steps[at + 1 :] if step.makes in later.objects.values()]
            if step.makes is not None and step.operation == "getattr" and len(users) == 1:
                self.names[step.makes] = code
            elif step.makes is not None and users:
                self.names[step.makes] = self._variable(self.case.labels[at].rpartition(".")[2], code)
            elif errors := self.case.wanted[at].errors:
                self.lines.append(f"try:\n    {code}\nexcept Exception:  # {errors[0]} is right here\n    pass")
            else:
                self.lines.append(code)
        self._last_step()
        imports = sorted(self.literals.imports)
        return "\n".join([*imports, *[""] * bool(imports), *self.lines]) + "\n"

    def _last_step(self) -> None:
        step, case = self.case.steps[-1], self.case
        got, want = (endings[-1] if len(endings) == len(case.steps) else None for endings in (case.got, case.wanted))
        if got and want and not got.errors and want.after is not None and not same_value(got.after, want.after):
            places = [*by_place(step.args, step.kwargs)]
            at = next(
                (at for at, pair in enumerate(zip(got.after, want.after, strict=False)) if not same_value(*pair)), 0
            )
            self.lines.append(self._code(step, named=places[at]))
            shown, got, want = self.names["argument:"], Ending(got.after[at]), Ending(want.after[at])
        else:
            shown = self._code(step)
        is_statement = step.operation in ("setattr", "setitem", "delitem")
        self.lines.append(shown if is_statement else f"print({shown})")
        self.lines += _remarks(got, want)

    def _code(self, step: Step, named: int | str | None = None) -> str:
        parts: dict[int | str, str] = {}
        for place, value in by_place(step.args, step.kwargs).items():
            if place in step.objects:
                name = step.objects[place]
                parts[place] = self.names.get(name) or str(name)
            else:
                parts[place] = self.literals.of(value)
                if place == named or len(parts[place]) > _LONG_LINE // 2 < sum(map(len, parts.values())) - 10:
                    parts[place] = self._variable(self._parameter(step, place), parts[place])
                if place == named:
                    self.names["argument:"] = parts[place]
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
    if ending.errors:
        return (
            f"still running after {MOST_STEPS:,} lines" if ending.errors[0] == ENDLESS else f"raises {ending.errors[0]}"
        )
    return _whole(ending.value, digits)


def _whole(value: object, digits: int) -> str:
    """Unlike `brief`, it leaves out no member of a small value, where the difference might be."""
    adapter = adapter_for(value)
    if adapter.has_memory and (entries := adapter.memory(value)).size <= 24:
        return _whole(entries.tolist(), digits)
    if isinstance(value, list | tuple) and len(value) <= 24:
        inner = ", ".join(_whole(member, digits) for member in value)
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    return brief(value, digits)


def _kind(ending: Ending) -> str:
    dtype = getattr(ending.value, "dtype", None) if adapter_for(ending.value).has_memory else None
    return kind_of(ending.value) + (f" and dtype {dtype}" if dtype else "")
