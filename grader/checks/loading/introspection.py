"""`type`, `isinstance` and their kin as a check gets them: about a student's object, they ask the worker."""

import builtins
import linecache
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.remote.calls import UndecidedError
from grader.remote.exceptions import MirrorType, origin
from grader.remote.names import name_of
from grader.sandbox.importer import REFERENCES
from grader.sandbox.proxy import Absent, Proxy
from grader.sandbox.student_module import StudentModule, handle_of
from grader.sandbox.surroundings.patches import Patches
from grader.values.handles import Handle
from grader.values.table import snapshot, within


@dataclass
class Compared:
    """The message of a bare `assert left SIGN right` that failed."""

    left: Any
    sign: str
    right: Any

    def __post_init__(self) -> None:
        with suppress(Exception):  # a later check may change them, before the message is written
            self.left, self.right = snapshot(self.left), snapshot(self.right)

    def __str__(self) -> str:
        return ""


def remote(value: Any) -> Handle | None:
    """The handle that `value` is, or stands for."""
    kind = type(value)
    return value if kind is Handle else handle_of(value) if kind is StudentModule else None


def in_worker(module: str, function: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call a library's function there."""
    label = next((found.handle_label for arg in args if (found := remote(needed(arg))) is not None), function)
    if not Proxy.active:
        raise UndecidedError("The student's code was used outside a check.")
    return Proxy.active.ask("library", label or function, (module, function), *args, classes=True, **kwargs)


def needed(value: Any) -> Any:
    if type(value) is Handle and type(value.handle_owner) is Absent and not value.handle_owner.proxy.absent:
        value.handle_owner.forward(value, "use", (), {})
    return value


def _is_mirrored(value: Any) -> bool:
    """A copy whose class is only a likeness of the student's."""
    kind = value if issubclass(type(value), type) else type(value)
    return type(kind) is MirrorType or (issubclass(kind, tuple) and kind.__module__.startswith("grader."))


def _type(value: Any) -> Any:
    is_record = issubclass(type(value), tuple) and _is_mirrored(value)
    if Proxy.active and (type(value) is Handle or is_record):
        return in_worker("builtins", "type", value)
    return ModuleType if type(value) is StudentModule else type(value)


def _about_first(name: str) -> Any:
    plain = getattr(builtins, name)

    def ask(value: Any, /, *rest: Any) -> Any:
        return in_worker("builtins", name, value, *rest) if type(value) is Handle else plain(value, *rest)

    return ask


def is_instance(value: Any, kinds: Any, /) -> Any:
    if type(value) is not Handle:
        return isinstance(value, kinds)
    return _of_any("isinstance", value, kinds)


def _is_subclass(kind: Any, kinds: Any, /) -> Any:
    return _of_any("issubclass", kind, kinds) if type(kind) is Handle else issubclass(kind, kinds)


def _of_any(question: str, value: Handle, kinds: Any) -> bool:
    """No student's object can be of a class that only the checks have."""
    assert Proxy.active
    options = within(getattr(kinds, "__args__", kinds) if type(kinds).__name__ in ("UnionType", "Union") else kinds)
    libraries = {*Proxy.active.setup.libraries, *Proxy.active.provided}
    shared = tuple(one for one in options if type(one) in (Handle, MirrorType) or name_of(_origin(one), libraries))
    return in_worker("builtins", question, value, tuple(map(_origin, shared))) is True


def _origin(kind: Any) -> Any:
    """`typing.Iterable` stands for `collections.abc.Iterable`."""
    return kind.__origin__ if type(kind).__name__ == "_SpecialGenericAlias" else kind


def _getattr(value: Any, name: Any, /, *default: Any) -> Any:
    if type(name) is str and name.startswith("__") and Proxy.active:
        if name == "__class__":
            return _type(value) if remote(value) is not None or _is_mirrored(value) else value.__class__
        if name == "__dict__" and type(value) is StudentModule:
            return vars(value)
        if remote(value) is not None or (type(value) is MirrorType and name in ("__doc__", "__module__", "__dict__")):
            return in_worker("builtins", "getattr", value, name, *default)
    return getattr(value, name, *default)


def _hasattr(value: Any, name: Any, /) -> Any:
    if remote(value) is not None or (isinstance(value, BaseException) and origin(value) is not None):
        return in_worker("builtins", "hasattr", value, name) is True
    return hasattr(value, name)


def set_attribute(target: Any, name: str, value: Any, /) -> None:
    setattr(Patches.note(target, name), name, value)


def delete_attribute(target: Any, name: str, /) -> None:
    delattr(Patches.note(target, name), name)


def _evaluator(mode: str) -> Any:
    plain = getattr(builtins, mode)

    def evaluate(source: Any, globals: Any = None, locals: Any = None, /) -> Any:
        """Text that is not written in the check may be a student's, such as a `repr`. That is run in the worker."""
        caller, proxy = sys._getframe(1), Proxy.active
        if globals is None:
            globals, locals = caller.f_globals, caller.f_locals if locals is None else locals
        if type(source) is bytes:
            source = source.decode()
        if type(source) is not str or not proxy:
            return plain(source, globals, locals)
        if source in "".join(linecache.getlines(caller.f_code.co_filename)) or source in caller.f_code.co_consts:
            proxy.guard.allowed_code = code = compile(source.strip() if mode == "eval" else source, "<string>", mode)
            return plain(code, globals, locals)
        scope = {**globals, **(locals or {})}
        libraries = {*proxy.setup.libraries, *proxy.provided}
        named = {name: scope[name] for name in {"__name__", *re.findall(r"\w+", source)} if name in scope}
        # Not the check's data, which would let `repr` answer with the name of the expected value.
        is_given = globals is not caller.f_globals
        shown = {k: v for k, v in named.items() if is_given or _is_code(v) or name_of(v, libraries)}
        value, made = proxy.ask("inspect", mode, "evaluate", mode, source, shown)
        if is_given:
            (globals if locals is None else locals).update((name, new) for name, new in made if type(name) is str)
        return value

    return evaluate


def _is_code(value: Any) -> bool:
    return (handle := remote(value)) is not None and type(handle.handle_id) is str


def _import_all(exercise: str) -> None:
    """Only the names that the reference has too, so that a student's `abs` or `math` never replaces the check's."""
    space, module = sys._getframe(1).f_globals, import_module(exercise)
    reference = sys.modules.get(f"{REFERENCES}.{exercise}")
    if not (proxy := Proxy.active):
        space.update((name, getattr(module, name)) for name in _public(module))
        return
    theirs = proxy.ask("inspect", "", "public_names", module)
    for name in _public(reference) if reference else theirs:
        if reference and name_of(getattr(reference, name), {*proxy.setup.libraries, *proxy.provided}):
            space[name] = getattr(reference, name)
        elif name in theirs:
            space[name] = getattr(module, name)
        else:
            space[name] = Handle(Absent(proxy, exercise, name), f"{exercise}:{name}", "absent", name)


def _public(module: ModuleType) -> list[str]:
    return [*getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")])]


HELPERS: dict[str, Any] = {
    "@type": _type,
    "@isinstance": is_instance,
    "@issubclass": _is_subclass,
    "@callable": _about_first("callable"),
    "@hasattr": _hasattr,
    "@getattr": _getattr,
    "@setattr": set_attribute,
    "@delattr": delete_attribute,
    "@eval": _evaluator("eval"),
    "@exec": _evaluator("exec"),
    "@patching": Patches.note,
    "@needed": needed,
    "@compared": Compared,
    "@import_all": _import_all,
}
