"""Collect a course's checks once with pytest, then run any of them against any subject."""

import hashlib
import inspect
import io
import os
import random
import sys
from collections.abc import Callable, Generator
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from _pytest.skipping import evaluate_skip_marks

from grader.checks.references import References, locate
from grader.model.course import Course
from grader.remote.calls import snapshot

_FIXTURES = ("student", "reference", "rng")
_UNUSED_PLUGINS = "cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise terminal"
_UNUSED_PLUGINS += " terminalprogress threadexception unraisableexception warnings"


@dataclass(frozen=True, eq=False)
class CheckSpec:
    exercise: str
    id: str
    title: str
    weight: float
    item: pytest.Item
    fixtures: tuple[str, ...]
    # For a function that needs nothing of pytest but its parameters: those. It is then simply called.
    parameters: dict[str, Any] | None

    @property
    def key(self) -> str:
        return f"{self.exercise}::{self.id}"


class ChecksPlugin:
    """The pytest plugin. `ready` runs while the session is open, so that it can fork with the checks collected."""

    def __init__(self, course: Course, public: bool, ready: Callable[["ChecksPlugin"], None]) -> None:
        self.course = course
        self.folder = course.root / "exercises" / "checks" if public else course.checks_folder
        self.checks: dict[str, list[CheckSpec]] = {name: [] for name in course.settings.exercises}
        self.broken: dict[str, tuple[str, str]] = {}  # by exercise: where it went wrong, and the details
        self._ready, self._served = ready, False
        self._files = {self.folder / f"test_{name}.py": name for name in self.checks}
        self._student: Any = None
        self._seed = ""
        self._running: CheckSpec | None = None
        self._session: pytest.Session | None = None
        self._error: BaseException | None = None
        self._confirmed = False
        self._open_fixtures: dict[Any, Any] = {}  # pytest's definitions, each with its request
        self.made_shared_fixture = False  # in the latest check
        sys.path.insert(0, str(self.folder))
        self.references = References(course)
        for name, error in self.references.errors.items():
            self.broken[name] = locate(error, course.root), str(error)

    def collect(self) -> None:
        os.environ.pop("PYTEST_ADDOPTS", None)
        os.environ.pop("PYTEST_PLUGINS", None)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        args = ["-c", str(Path(__file__).with_name("pytest.ini")), "--assert=plain", "-s"]
        args += [f"--rootdir={self.folder}", f"--confcutdir={self.folder}"]
        args += [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS.split()]
        files = [file.name for file in self._files if file.is_file()]
        complaints = io.StringIO()
        if files:
            os.chdir(self.folder)  # pytest would misread a path with [ or :: in it
            with redirect_stderr(complaints):
                pytest.main([*args, *files], [self])
        if not self._served:
            if files:
                self.broken = dict.fromkeys(self.checks, ("its conftest.py cannot be loaded", complaints.getvalue()))
            self._ready(self)

    def run(self, check: CheckSpec, student: Any, seed: str, following: CheckSpec | None = None) -> None:
        """Returns only if the check passed. pytest keeps the fixtures that the `following` check shares."""
        self._student, self._seed, self._running = student, seed, check
        self.made_shared_fixture = False
        # The same for every student, so that a check which draws from these is as repeatable as one that does not.
        shared = _number(self.course.settings.seed, check.key)
        random.seed(shared)
        np.random.seed(shared & 0xFFFFFFFF)
        if check.parameters is not None:
            given = {name: self._fixture(name) for name in check.fixtures if name not in check.parameters}
            check.item.obj(**snapshot(check.parameters), **given)  # type: ignore[attr-defined]
            return
        self._error, self._confirmed = None, False
        callspec: Any = getattr(check.item, "callspec", None)
        parameters = dict(callspec.params) if callspec else {}
        direct = {name: parameters[name] for name in _direct_parameters(check.item)}
        try:
            if callspec:
                callspec.params.update(snapshot(direct))
            check.item.ihook.pytest_runtest_protocol(item=check.item, nextitem=following.item if following else None)
        finally:
            if callspec:
                callspec.params.update(direct)
        if self._error is not None or not self._confirmed:
            raise self._error or AssertionError("The check did not run to its end.")

    def close_fixtures(self) -> None:
        """One by one: pytest gives up on the rest when a Fault passes through one's teardown."""
        while self._open_fixtures:
            definition, request = self._open_fixtures.popitem()
            with suppress(BaseException):
                definition.finish(request)
        while self._session and self._session._setupstate.stack:
            with suppress(BaseException):
                self._session._setupstate.teardown_exact(None)

    def _fixture(self, name: str) -> Any:
        assert self._running
        if name == "student":
            return self._student
        if name == "rng":
            return np.random.default_rng(_number(self._seed, self._running.key))
        if self.folder.parent.name != "solutions":
            raise LookupError("a public check cannot use `reference`: students do not have it")
        return self.references.modules[self._running.exercise]

    @pytest.fixture(scope="module")
    def student(self) -> Any:
        return self._fixture("student")

    @pytest.fixture(scope="module")
    def reference(self) -> Any:
        return self._fixture("reference")

    @pytest.fixture
    def rng(self) -> Any:
        return self._fixture("rng")

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.tbstyle, config.option.verbose = "no", 0  # the terminal plugin, which is off, would set these

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> None:
        self._open_fixtures[fixturedef] = request
        self.made_shared_fixture |= fixturedef.scope != "function" and fixturedef.argname not in _FIXTURES

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            for exercise in [self._files[node.path]] if node.path in self._files else self.checks:
                self.broken.setdefault(exercise, (locate(error, self.course.root), str(error)))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if call.excinfo and self._error is None:
            self._error = call.excinfo.value
        if call.when == "call":
            self._confirmed = report.passed
        return report

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session = session
        plugins = session.config.pluginmanager.get_plugins()
        conftests = [plugin for plugin in plugins if Path(getattr(plugin, "__file__", "")).name == "conftest.py"]
        hooked = any(name.startswith("pytest_") for conftest in conftests for name in vars(conftest))
        for item in session.items:
            exercise = self._files[item.path]
            try:
                if not _is_skipped(item):
                    self.checks[exercise].append(_specify(exercise, item, hooked))
            except (ValueError, pytest.fail.Exception) as error:
                self.broken[exercise] = f"a bad mark on {item.name}", str(error)
        if self.folder.parent.name == "solutions":
            for exercise, checks in self.checks.items():
                if not sum(check.weight for check in checks):
                    self.broken.setdefault(exercise, ("no checks were found", "Name each check test_..."))
        self._served = True
        self._ready(self)
        return True


def _number(*parts: str) -> int:
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest()[:16], "little")


def _is_skipped(item: pytest.Item) -> bool:
    """A check that is skipped for everyone is not counted."""
    owners = (getattr(item, "cls", None), getattr(item, "obj", None))
    return bool(evaluate_skip_marks(item)) or any(getattr(owner, "__unittest_skip__", False) for owner in owners)


def _direct_parameters(item: pytest.Item) -> list[str]:
    names: list[str] = []
    for mark in item.iter_markers("parametrize"):
        if len(mark.args) == 2 and not mark.kwargs.get("indirect"):
            given = mark.args[0]
            names += given.replace(",", " ").split() if isinstance(given, str) else given
    return names


def _specify(exercise: str, item: Any, hooked: bool) -> CheckSpec:
    mark = item.get_closest_marker("weight")
    weight = (mark.args or (None,))[0] if mark else 1
    if not isinstance(weight, int | float) or not 0 <= weight < 1e9:
        raise ValueError("A weight is one number, zero or more, as in @pytest.mark.weight(2).")
    values = item.callspec.params if hasattr(item, "callspec") else {}
    parameters = {name: values[name] for name in _direct_parameters(item)}
    definitions = item._fixtureinfo.name2fixturedefs
    plain = (
        not hooked
        and item.cls is None
        and not inspect.iscoroutinefunction(item.obj)
        and not any(item.get_closest_marker(name) for name in ("xfail", "usefixtures"))
        and all(name in parameters or (name in _FIXTURES and len(definitions[name]) == 1) for name in item.fixturenames)
    )
    words = item.originalname.removeprefix("test").replace("_", " ").strip().capitalize()
    title = " ".join((inspect.getdoc(item.obj) or words).partition("\n\n")[0].split()).removesuffix(".")
    if values:
        spelled_out = item.callspec.id == "-".join(map(str, values.values()))
        detail = ", ".join(f"{name}={value}" for name, value in values.items()) if spelled_out else item.callspec.id
        title += f" ({detail})"
    id = item.nodeid.partition("::")[2]
    return CheckSpec(exercise, id, title, weight, item, tuple(item.fixturenames), parameters if plain else None)
