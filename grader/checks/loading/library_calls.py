"""Library functions that must run in the worker to mean what they would under plain pytest."""

import inspect
import re
import sys
import time
from collections.abc import Callable, Collection
from functools import wraps
from importlib import import_module
from typing import Any

from grader.checks.loading.introspection import HELPERS, delete_attribute, in_worker, remote, set_attribute
from grader.remote.exceptions import MirrorType
from grader.sandbox.proxy import Proxy

# These look inside their first argument, so they run where it lives.
_ABOUT_AN_OBJECT = {
    "inspect": r"is\w+|get(doc|source|sourcelines|comments|members|fullargspec|mro|generatorstate|attr_static)"
    r"|signature|get_annotations|unwrap|getclosurevars",
    "dataclasses": "is_dataclass|fields|asdict|astuple|replace",
    "typing": "get_type_hints",
    "sys": "getsizeof",
    "dis": "get_instructions",
    "asyncio": "run|iscoroutine(function)?",
    "doctest": "testmod",
    "sklearn.base": "clone|is_classifier|is_regressor",
    "sklearn.utils.validation": "check_is_fitted",
}
# These read or change state that the student's code shares with the check.
_ABOUT_THE_PROCESS = {
    "matplotlib.pyplot": r"[a-z]\w*",
    "tracemalloc": r"[a-z]\w*",
    "threading": "active_count|enumerate",
    "sys": "getrecursionlimit",
}
_IN_BOTH = {"random": "seed|setstate", "numpy.random": "seed|set_state", "torch": "manual_seed|set_rng_state"}


def redirect(checks_source: str, packages: Collection[str]) -> None:
    """Only for the libraries that the checks name, so that none is imported for nothing."""
    words = set(re.findall(r"\w+", checks_source))
    for table, wrap in ((_ABOUT_AN_OBJECT, _for_handles), (_ABOUT_THE_PROCESS, _for_checks), (_IN_BOTH, _for_both)):
        for name, pattern in table.items():
            top, last = name.partition(".")[0], name.rpartition(".")[2]
            is_shared = top in sys.stdlib_module_names or top in ("numpy", *packages)
            if is_shared and (name == "inspect" or (last in words and any(re.fullmatch(pattern, w) for w in words))):
                _wrap_all(name, pattern, wrap)
    patchers = ["_pytest.monkeypatch", *["unittest.mock"] * bool(words & {"mock", "patch", "mocker"})]
    for name in patchers:
        vars(import_module(name)).update(setattr=set_attribute, delattr=delete_attribute)
    if words & {"autospec", "create_autospec"}:
        _wrap_all("unittest.mock", "create_autospec", _with_local_spec)
    vars(import_module("unittest.case")).update({name: HELPERS[f"@{name}"] for name in ("isinstance", "issubclass")})
    MirrorType.build = _build_exception
    if "process_time" in words:
        own = time.process_time
        sys.modules["time"].process_time = lambda: own() + (Proxy.active.cpu_seconds() if Proxy.active else 0.0)  # type: ignore[attr-defined]


def _wrap_all(name: str, pattern: str, wrap: Callable[..., Any]) -> None:
    module = import_module(name)
    for function, plain in [*vars(module).items()]:
        if re.fullmatch(pattern, function) and callable(plain) and not isinstance(plain, type):
            setattr(module, function, wraps(plain)(wrap(plain, name, function)))


def _for_handles(plain: Any, module: str, name: str) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        if args and Proxy.active and remote(args[0]) is not None:
            return in_worker(module, name, *args, **kwargs)
        return plain(*args, **kwargs)

    return call


def _with_local_spec(plain: Any, module: str, name: str) -> Any:
    """The mock of a student's function must be a function, so that a method gets its `self`."""

    def call(spec: Any, *args: Any, **kwargs: Any) -> Any:
        if (handle := remote(spec)) is None or handle.handle_kind not in ("function", "method"):
            return plain(spec, *args, **kwargs)

        def function() -> None: ...

        async def coroutine() -> None: ...

        local: Any = coroutine if inspect.iscoroutinefunction(spec) is True else function
        local.__signature__ = inspect.signature(spec)
        local.__name__ = kwargs.get("_name") or "function"
        return plain(local, *args, **kwargs)

    return call


def _is_from_check() -> bool:
    return bool(Proxy.active) and "@type" in sys._getframe(2).f_globals and not Proxy.active.guard.serving  # type: ignore[union-attr]


def _for_checks(plain: Any, module: str, name: str) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        return in_worker(module, name, *args, **kwargs) if _is_from_check() else plain(*args, **kwargs)

    return call


def _for_both(plain: Any, module: str, name: str) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        if _is_from_check():
            in_worker(module, name, *args, **kwargs)
        return plain(*args, **kwargs)

    return call


def _build_exception(kind: type, /, *args: Any, **kwargs: Any) -> Any:
    if not Proxy.active:
        return type.__call__(kind, *args, **kwargs)
    return Proxy.active.ask("call", kind.__name__, kind, *args, **kwargs)
