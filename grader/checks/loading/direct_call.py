"""Runs a simple check without pytest's hooks, which take longer than most checks do.

The tests hold it to the same verdicts as pytest's own.
"""

import inspect
import unittest
from collections.abc import Callable, Generator
from functools import cache
from types import FunctionType
from typing import Any

import pytest

from grader.checks.loading.introspection import remote
from grader.checks.loading.specs import OWN_FIXTURES, parameters_of
from grader.remote.calls import UndecidedError

_MARKS_FOR_PYTEST = ("skip", "skipif", "xfail", "usefixtures", "filterwarnings")


def can_call(item: Any) -> bool:
    marks, definitions = [*item.iter_markers()], item._fixtureinfo.name2fixturedefs
    tables = [mark for mark in marks if mark.name == "parametrize"]
    if (
        hasattr(item.obj, "__wrapped__")
        or inspect.iscoroutinefunction(item.obj)
        or any(mark.name in _MARKS_FOR_PYTEST for mark in marks)
        or any(len(mark.args) != 2 or mark.kwargs.get("indirect") for mark in tables)
    ):
        return False
    if _is_test_case(item):
        fixtures = [found[-1] for found in definitions.values()]
        return _runs_as_usual(item) and all(is_unused_class_setup(fixture, item.cls) for fixture in fixtures)
    given = [mark.args[0] for mark in tables]
    columns = {name for names in given for name in (names.replace(",", " ").split() if type(names) is str else names)}
    return all(name in columns or _is_plain(name, definitions.get(name, ())) for name in item.fixturenames)


def is_unused_class_setup(definition: Any, kind: Any) -> bool:
    """pytest makes a fixture for every `TestCase`, whether or not it has a `setUpClass`."""
    return definition.argname.startswith("_unittest_setUpClass") and not _sets_up_class(kind)


@cache
def _sets_up_class(kind: Any) -> bool:
    members = (one for owner in kind.__mro__ if owner is not unittest.TestCase for one in vars(owner).values())
    names = {name for one in members if type(one) is FunctionType for name in one.__code__.co_names}
    has_own = any(getattr(kind, name).__module__ != "unittest.case" for name in ("setUpClass", "tearDownClass"))
    return has_own or not names.isdisjoint(("addClassCleanup", "enterClassContext"))


def _is_test_case(item: Any) -> bool:
    return item.cls is not None and issubclass(item.cls, unittest.TestCase)


def _runs_as_usual(item: Any) -> bool:
    is_to_fail = any(getattr(owner, "__unittest_expecting_failure__", False) for owner in (item.cls, item.obj))
    return not is_to_fail and (item.cls.run, item.cls.__call__) == (unittest.TestCase.run, unittest.TestCase.__call__)


def _is_plain(name: str, definitions: Any) -> bool:
    """One of ours, or a function of the course's that is called afresh for each check."""
    if len(definitions) != 1:
        return False
    fixture, function = definitions[0], definitions[0].func
    if name in OWN_FIXTURES and not fixture.baseid and inspect.ismethod(function):
        return function.__module__.startswith("grader.")
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    is_of_course = type(function) is FunctionType and "@type" in function.__globals__
    return is_of_course and fixture.scope == "function" and fixture.params is None and not is_async


def call(item: Any, own_fixture: Callable[[str], Any], report: Callable[[BaseException], None]) -> None:
    """Reports each error as it happens, and tears everything down."""
    if _is_test_case(item):
        item.cls(item.name).run(_Errors(report))
    else:
        fixtures = _Fixtures(item, own_fixture)
        try:
            for name in item.fixturenames:
                fixtures.value(name)
            function = getattr(item.cls(), item.originalname) if item.cls else item.obj
            _require_finished(function(**{name: fixtures.value(name) for name in item._fixtureinfo.argnames}))
        except BaseException as error:
            report(error)
        fixtures.tear_down(report)


class _Fixtures:
    def __init__(self, item: Any, own_fixture: Callable[[str], Any]) -> None:
        self._definitions, self._own_fixture = item._fixtureinfo.name2fixturedefs, own_fixture
        self._values = parameters_of(item)
        self._open: list[Generator[Any, None, None]] = []

    def value(self, name: str) -> Any:
        if name not in self._values:
            [fixture] = self._definitions[name]
            if inspect.ismethod(fixture.func):
                value = self._own_fixture(name)
            else:
                value = fixture.func(**{one: self.value(one) for one in fixture.argnames})
                if inspect.isgeneratorfunction(fixture.func):
                    value, generator = next(value), value
                    self._open.append(generator)
            self._values[name] = value
        return self._values[name]

    def tear_down(self, report: Callable[[BaseException], None]) -> None:
        while self._open:
            try:
                for _ in self._open.pop():
                    pytest.fail("fixture function has more than one 'yield'")
            except BaseException as error:
                report(error)


class _Errors(unittest.TestResult):
    def __init__(self, report: Callable[[BaseException], None]) -> None:
        super().__init__()
        self._report = report

    def addError(self, test: Any, err: Any) -> None:
        self._report(err[1])

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self._report(err[1])

    def addSkip(self, test: Any, reason: str) -> None:
        self._report(pytest.skip.Exception(reason))


def _require_finished(result: Any) -> None:
    if result is not None and remote(result) is None and any(hasattr(result, f"__{n}__") for n in ("await", "aiter")):
        raise UndecidedError("It is `async`, so it never ran. Call `asyncio.run` from an ordinary function.")
