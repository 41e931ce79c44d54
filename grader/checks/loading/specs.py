"""A check as the course lists it, and the pytest items that stand for it in one worker."""

import inspect
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks

from grader.model.course import Course

OWN_FIXTURES = ("student", "reference", "rng", "run")


@dataclass(frozen=True, eq=False)
class CheckSpec:
    exercise: str
    id: str
    title: str
    weight: float
    fixtures: tuple[str, ...]

    @property
    def key(self) -> str:
        return f"{self.exercise}::{self.id}"

    @property
    def family(self) -> str:
        """The same for all the cases of a parametrised check."""
        return self.id.partition("[")[0]


@dataclass(frozen=True)
class Runnable:
    item: Any
    is_direct: bool  # it is called without pytest


def is_skipped(item: pytest.Item) -> bool:
    owners = (getattr(item, "cls", None), getattr(item, "obj", None))
    return bool(evaluate_skip_marks(item)) or any(getattr(owner, "__unittest_skip__", False) for owner in owners)


def specify(exercise: str, item: Any, weights: Mapping[str, float]) -> CheckSpec:
    mark = item.get_closest_marker("weight")
    weight = (mark.args or (None,))[0] if mark else 1
    weight = weights.get(_id(item), weights.get(_id(item).partition("[")[0], weight))
    if not isinstance(weight, int | float) or not 0 <= weight < 1e9:
        raise ValueError("A weight is one number, zero or more, as in @pytest.mark.weight(2).")
    words = item.originalname.removeprefix("test").replace("_", " ").strip().capitalize()
    title = " ".join((inspect.getdoc(item.obj) or words).partition("\n\n")[0].split()).removesuffix(".")
    if values := parameters_of(item):
        plain = "-".join(map(str, values.values()))
        spelled_out = item.callspec.id in (plain, plain.isprintable() and plain.encode("unicode_escape").decode())
        detail = ", ".join(f"{name}={value}" for name, value in values.items()) if spelled_out else item.callspec.id
        title += f" ({detail})"
    return CheckSpec(exercise, _id(item), title, weight, tuple(item.fixturenames))


def match(specs: Sequence[CheckSpec], items: Sequence[Any]) -> dict[CheckSpec, list[Any]]:
    """The student's own values may give a parametrised check other ids, or other cases.

    With as many cases as the reference has, they pair off in order. Otherwise each keeps its id, and the extra cases
    decide those that are missing, or else join the last.
    """
    families: dict[str, tuple[list[CheckSpec], dict[str, Any]]] = {}
    for spec in specs:
        families.setdefault(spec.family, ([], {}))[0].append(spec)
    for item in items:
        families.get(_id(item).partition("[")[0], ([], {}))[1][_id(item)] = item
    matched: dict[CheckSpec, list[Any]] = {}
    for listed, found in families.values():
        own = {spec: [found.pop(spec.id)] for spec in listed if spec.id in found}
        missing, extra = [spec for spec in listed if spec not in own], [*found.values()]
        if len(missing) == len(extra):
            own |= {spec: [item] for spec, item in zip(missing, extra, strict=True)}
        elif missing:
            own |= dict.fromkeys(missing, extra)
        else:
            own[listed[-1]] += extra
        matched |= own
    return matched


def _id(item: Any) -> str:
    return str(item.nodeid.partition("::")[2])


def parameters_of(item: Any) -> dict[str, Any]:
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


def source_of(item: Any, course: Course) -> str:
    """With that of each fixture and helper that asserts something for it."""
    sources = []
    with suppress(OSError, TypeError, LookupError):
        fixtures = [found[-1].func for found in item._fixtureinfo.name2fixturedefs.values()]
        methods = vars(item.cls) if item.cls else {}
        functions: list[Any] = [item.obj, *fixtures, *map(methods.get, ("tearDown", "teardown_method"))]
        for function in functions:
            is_code = type(function) in (FunctionType, MethodType)
            if function is item.obj or (is_code and course.owns(function.__code__.co_filename)):
                source = inspect.getsource(function)
                sources += [source] * (function is item.obj or "assert" in source)
                space = {**getattr(function, "__globals__", {}), **methods}
                used = map(space.get, re.findall(r"(\w+)\(", source))
                functions += [one for one in used if type(one) is FunctionType and one not in functions]
    return "\n".join(sources)
