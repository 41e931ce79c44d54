"""Questions about the student's code and objects that the grader asks for itself."""

import io
import sys
from collections import deque
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.values.table import OBJECT, adapter_for, adapter_for_class

_MOST_DEPTH = 12
_started: dict[int, tuple[Any, Any]] = {}  # by id(): the awaitable, and its task

_DRAWN_BY_IMPORT = "_drawn_by_import"


def stays_an_object(kind: type) -> bool:
    """`class Stack(list)` is made for its methods, so it crosses as a handle although it could be copied."""
    if adapter_for_class(kind) is OBJECT:
        return True
    if kind.__module__.partition(".")[0] in sys.stdlib_module_names:
        return False
    if issubclass(kind, tuple):
        members = [member for base in kind.__mro__[:-2] for member in vars(base).values()]
        functions = [getattr(member, "fget", None) or getattr(member, "__func__", member) for member in members]
        return any(getattr(function, "__globals__", {}).get("__name__") == kind.__module__ for function in functions)
    return issubclass(kind, list | dict | set | deque)


def public_names(module: ModuleType) -> tuple[str, ...]:
    return tuple(getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")]))


def state(value: Any, depth: int = 0) -> Any:
    """All that an object holds, as plain data."""
    adapter = adapter_for(value)
    if depth > _MOST_DEPTH or callable(value):
        return type(value).__name__
    if adapter.is_container:
        members = [state(member, depth + 1) for member in adapter.members(value)]
        return tuple(sorted(members, key=repr) if isinstance(value, set | frozenset) else members)
    if adapter.name:
        return value
    fields = dict(getattr(value, "__dict__", {}))
    for kind in type(value).__mro__:
        fields |= {name: getattr(value, name, None) for name in vars(kind).get("__slots__", ()) if name[:2] != "__"}
    return tuple((name, state(fields[name], depth + 1)) for name in sorted(fields))


def evaluate(mode: str, source: str, namespace: dict[str, Any]) -> Any:
    scope = dict(namespace)
    value = eval(compile(source.strip() if mode == "eval" else source, "<string>", mode, dont_inherit=True), scope)
    return value, tuple(
        (name, new) for name, new in scope.items() if name[:2] != "__" and namespace.get(name) is not new
    )


def _open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    return [manager.canvas.figure for manager in helpers.Gcf.get_all_fig_managers()] if helpers else []


def forget_pictures() -> None:
    for figure in _open_figures():
        figure.stale = False  # Matplotlib sets this again at any change


def note_demo_figures() -> None:
    """An import has ended. Where it was written, `plt.show()` would have closed these."""
    for figure in _open_figures():
        vars(figure).setdefault(_DRAWN_BY_IMPORT, _drawn_in(figure))


def close_reused_demo_figures() -> bool:
    """Those that have been drawn on since. False if there are none."""
    left = (figure for figure in _open_figures() if _DRAWN_BY_IMPORT in vars(figure))
    reused = [figure for figure in left if vars(figure)[_DRAWN_BY_IMPORT] < _drawn_in(figure)]
    for figure in reused:
        sys.modules["matplotlib.pyplot"].close(figure)
    return bool(reused)


def _drawn_in(figure: Any) -> int:
    return sum(1 + len((*axes.lines, *axes.collections, *axes.patches, *axes.images)) for axes in figure.axes)


def picture(*results: Any) -> bytes | None:
    """The last figure that was returned, or else drawn on during this check, as a PNG."""
    figures = [figure for figure in _open_figures() if figure.stale] + [result.figure for result in results]
    for figure in [figure for figure in figures if figure.axes][-1:]:
        file, dots = io.BytesIO(), min(72, 640 / max(figure.get_size_inches()))
        figure.savefig(file, format="png", dpi=dots, metadata={"Software": None})
        return file.getvalue()
    return None


def callees(module: ModuleType, *names: str) -> tuple[tuple[str, ...], ...]:
    """For each function, the module's own names that it may use, directly or through others."""
    return tuple(tuple(sorted(_reachable(name, vars(module)))) for name in names)


def names_in(code: CodeType) -> set[str]:
    return {*code.co_names}.union(*(names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _reachable(name: str, namespace: dict[str, Any]) -> set[str]:
    """The module's own names that `name` may use, directly or through others."""
    found: set[str] = set()
    pending = [namespace.get(name)]
    while pending:
        value = pending.pop()
        if isinstance(value, CodeType):
            fresh = (namespace.keys() & value.co_names) - found
            found |= fresh
            pending += [*(namespace[other] for other in fresh), *value.co_consts]
        elif isinstance(value, FunctionType) and value.__globals__ is namespace:
            pending.append(value.__code__)
        elif isinstance(value, type) and value.__module__ == namespace["__name__"]:
            pending += [member for member in vars(value).values() if not isinstance(member, type)]
        elif callable(value) and hasattr(value, "__wrapped__"):
            pending.append(value.__wrapped__)
    return found


def start(*awaitables: Any) -> None:
    """Each runs from now on, whenever one of them is finished."""
    import asyncio

    for awaitable in awaitables:
        _started[id(awaitable)] = awaitable, asyncio.ensure_future(awaitable, loop=_loop())


def finish(awaitable: Any) -> Any:
    return _loop().run_until_complete(_started.pop(id(awaitable), (None, awaitable))[1])


@cache
def _loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()
