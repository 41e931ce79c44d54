"""Run a collected check against the code behind the active proxy, and give it the grader's fixtures."""

import hashlib
import inspect
import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from grader.checks.loading import direct_call, script_fixture
from grader.checks.loading.check_modules import CheckModules
from grader.checks.loading.introspection import needed
from grader.checks.loading.specs import (
    OWN_FIXTURES,
    CheckSpec,
    Runnable,
    parameters_of,
)
from grader.sandbox.proxy import Proxy
from grader.values.table import Undo, within


class RunningPlugin:
    def __init__(self, modules: CheckModules) -> None:
        self._modules = modules
        self.made_shared_fixture = False  # in the latest check
        self.calls_before_error: int | None = None  # a teardown or another subtest may make more
        self._seed = ""
        self._running: CheckSpec | None = None
        self._session: Any = None
        self._error: BaseException | None = None
        self._confirmed = False
        self._open_fixtures: dict[Any, Any] = {}  # pytest's definitions, each with its request

    def run(self, check: CheckSpec, seed: str, cases: list[Runnable], following: Runnable | None) -> None:
        self._seed, self._running, self.made_shared_fixture = seed, check, False
        self.calls_before_error = None
        if not cases:
            raise AssertionError("This case is missing, since the check takes its cases from your module.")
        for case, next_case in zip(cases, [*cases[1:], following], strict=True):
            parameters = Undo()  # the same objects are used again if the check is repeated
            try:
                values = [*parameters_of(case.item).values()]
                if any(type(value) not in (int, float, str, bool) for value in values):
                    parameters.save_all([*map(needed, within(values))])
                self._error, self._confirmed = None, case.is_direct
                if case.is_direct:
                    direct_call.call(case.item, self._fixture, self._report)
                else:
                    self._run_item(case.item, next_case)
                if self._error is not None or not self._confirmed:
                    raise AssertionError("The check did not run to its end.") if self._error is None else self._error
            finally:
                self._error = None
                parameters.restore()

    def _report(self, error: BaseException) -> None:
        """Only the first counts."""
        if self._error is None:
            self._error, self.calls_before_error = error, len(Proxy.active.calls) if Proxy.active else None

    def _run_item(self, item: Any, following: Runnable | None) -> None:
        assert Proxy.active
        if item.cls:  # pytest would keep the instance from an earlier run
            vars(item).pop("_instance", None)
            item._obj = None
        item.config._tmp_path_factory._basetemp = Path(Proxy.active.scratch.path)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following.item if following else None)

    def close_fixtures(self) -> None:
        """One by one: pytest gives up on the rest when a Fault passes through one's teardown."""
        while self._open_fixtures:
            definition, request = self._open_fixtures.popitem()
            with suppress(BaseException):
                definition.finish(request)
        while self._session and self._session._setupstate.stack:
            with suppress(BaseException):
                self._session._setupstate.teardown_exact(None)

    @property
    def has_open_fixtures(self) -> bool:
        return bool(self._session and self._session._setupstate.stack)

    def _fixture(self, name: str) -> Any:
        assert self._running and Proxy.active
        if name == "student":
            return Proxy.active.module(self._running.exercise)
        if name == "rng":
            return np.random.default_rng(seed_from(self._seed, self._running.key))
        if name == "run":
            return script_fixture.run
        if self._modules.folder.parent.name != "solutions":
            raise LookupError("a public check cannot use `reference`: students do not have it")
        return self._modules.references.module(self._running.exercise)

    @pytest.fixture(scope="module")
    def student(self) -> Any:
        return self._fixture("student")

    @pytest.fixture(scope="module")
    def reference(self) -> Any:
        return self._fixture("reference")

    @pytest.fixture(scope="module", name="run")
    def script(self) -> Any:
        return self._fixture("run")

    @pytest.fixture
    def rng(self) -> Any:
        return self._fixture("rng")

    # pytest's hooks.

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> None:
        self._open_fixtures[fixturedef] = request
        if fixturedef.argname in fixturedef.argnames and _is_from_earlier_import(fixturedef.func, self._modules.loaded):
            # pytest takes it for one that its own newer copy extends, so it must hand on what it is given.
            fixturedef.func = lambda **given: given[fixturedef.argname]
        self.made_shared_fixture |= _is_shared(fixturedef, request.cls if fixturedef.scope == "class" else None)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if call.excinfo:
            self._report(call.excinfo.value)
        if call.when == "call":
            self._confirmed = report.passed
        return report


def seed_from(*parts: str) -> int:
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest()[:16], "little")


def _is_shared(fixture: Any, test_class: Any) -> bool:
    """Between checks, and with something in it that the course made."""
    is_wide = fixture.scope != "function" and fixture.argname not in (*OWN_FIXTURES, "tmp_path_factory")
    return is_wide and not direct_call.is_unused_class_setup(fixture, test_class)


def shares_nothing(item: Any) -> bool:
    return not any(_is_shared(found[-1], item.cls) for found in item._fixtureinfo.name2fixturedefs.values())


def _is_from_earlier_import(function: Any, check_modules: set[str]) -> bool:
    home, name = function.__module__, function.__qualname__
    if home not in check_modules or home not in sys.modules or "." in name:
        return False
    return inspect.unwrap(getattr(sys.modules[home], name, function)) is not inspect.unwrap(function)
