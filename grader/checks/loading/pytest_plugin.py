"""Collect a course's checks with pytest, and again wherever they hold an exercise or what an earlier run left."""

import io
import os
import re
import sys
from collections.abc import Callable, Generator
from contextlib import redirect_stderr
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.checks.loading import direct_call
from grader.checks.loading.check_modules import CheckModules
from grader.checks.loading.introspection import remote
from grader.checks.loading.references import References, locate
from grader.checks.loading.running import RunningPlugin, seed_from, shares_nothing
from grader.checks.loading.specs import CheckSpec, Runnable, is_skipped, match, source_of, specify
from grader.course.files import offered
from grader.model.course import check_file
from grader.remote.calls import UndecidedError
from grader.sandbox import randomness
from grader.sandbox.proxy import Proxy

_UNUSED_PLUGINS = "cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise terminal"
_UNUSED_PLUGINS += " terminalprogress threadexception unraisableexception"
_PLUGINS_BY_SETTING = {"warnings": "warnings", "logging": "logging"}  # these cost time, so they are on only if used


class ChecksPlugin:
    """`ready` runs while the session is open, so that it can fork with the checks collected."""

    def __init__(
        self,
        references: References,
        folder: Path,
        course_seed: str,
        settings: tuple[str, ...],
        ready: Callable[[], None],
    ) -> None:
        self.references, self.course, self.folder = references, references.course, folder
        self.modules = CheckModules(references, folder)
        self.running = RunningPlugin(self.modules)
        self.course_seed = course_seed
        self._home = ""  # the working directory for collecting
        self.checks: dict[str, list[CheckSpec]] = {name: [] for name in self.course.settings.exercises}
        self.broken: dict[str, tuple[str, str]] = {}  # by exercise: where it went wrong, and the details
        self.importing: set[str] = set()  # the exercises whose checks take hold of one as they are collected
        self._settings, self._ready, self._served = settings, ready, False
        self._files = {check_file(folder, name): name for name in self.checks}
        self._runnables: dict[str, dict[CheckSpec, list[Runnable]]] = {}
        # Of the importing exercises whose first collection will serve the next run too.
        self._as_collected: dict[str, dict[CheckSpec, list[Runnable]]] = {}
        self._used: dict[str, set[str]] = {}  # by exercise, the checks that have been run
        self._has_repeated = False  # any check, so that helpers may hold what the reference or a stand-in gave
        self._hold_reference: set[str] = set()  # the exercises for which it is not enough to repeat the imports
        self._skipped: set[str] = set()  # by pytest's id, the checks that are skipped for everyone
        self._parents: dict[str, Any] = {}
        self._conftests: list[ModuleType] = []  # after the course's modules that are named in `pytest_plugins`
        self._has_hooks = False
        self._are_helpers_used = False  # they keep state, and have already served the checks that are about to run
        self._session: Any = None
        self._error: BaseException | None = None  # the first in the latest collection
        sys.path.insert(0, str(folder))

    # Collecting.

    def collect(self) -> None:
        os.environ.pop("PYTEST_ADDOPTS", None)
        os.environ.pop("PYTEST_PLUGINS", None)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        args = ["-c", str(Path(__file__).with_name("pytest.ini")), "--assert=plain", "-s"]
        args += [f"--rootdir={self.folder}", f"--confcutdir={self.folder}"]
        unused = [plugin for setting, plugin in _PLUGINS_BY_SETTING.items() if setting not in self._settings]
        args += [f"-pno:{plugin}" for plugin in (*_UNUSED_PLUGINS.split(), *unused)]
        files = [file.name for file in self._files if file.is_file()]
        complaints = io.StringIO()
        if files:
            self._home = os.getcwd()
            os.chdir(self.folder)  # pytest would misread a path with [ or :: in it
            self._reseed("conftest")
            with redirect_stderr(complaints):
                pytest.main([*args, *files], [self, self.running])
        if not self._served:
            if files:
                self.broken = dict.fromkeys(self.checks, ("its conftest.py cannot be loaded", complaints.getvalue()))
            self._ready()

    def collect_again(self, exercise: str, *, wholly: bool = False) -> None:
        """With the active proxy as each exercise. `wholly` also renews what the checks have used up or changed."""
        modules, file = self.modules, check_file(self.folder, exercise)
        wholly = wholly or modules.helpers_hold_exercises() or self._are_helpers_used
        if exercise in self._as_collected and not wholly:
            modules.repeat_imports(str(file))
            self._runnables[exercise] = self._as_collected[exercise]
            if file in modules.stateful:
                del self._as_collected[exercise]
            return
        own = {name for name in modules.loaded if name.rpartition(".")[2] == file.stem}
        conftests = {conftest.__name__ for conftest in self._conftests}
        if wholly:
            self._are_helpers_used = False
            modules.forget(modules.loaded - conftests)
            self._reseed("conftest")
            for conftest in self._conftests:
                self._renew(conftest)
            self._runnables.clear()
            self._as_collected.clear()
        modules.forget(own)
        self._error = None
        items = [*self._session.genitems(pytest.Module.from_parent(self._parents[exercise], path=file))]
        if self._error is not None:
            raise self._error
        if self._has_hooks:
            self._session.config.hook.pytest_collection_modifyitems(
                session=self._session, config=self._session.config, items=items
            )
        if not self.references.files and exercise in self.importing:
            self.checks[exercise] = self._listed(exercise, items)
        self._runnables[exercise] = self._matched(exercise, items)

    def start_over(self, exercise: str) -> None:
        """Under pytest each check runs once, so a run that counts must find nothing that an earlier one left."""
        if exercise in self._used or self._has_repeated:
            modules, file = self.modules, check_file(self.folder, exercise)
            self._are_helpers_used = bool(modules.stateful_helpers(file)) or modules.helpers_hold_exercises()
            if self._are_helpers_used or (file in modules.stateful and exercise in self._used):
                self._runnables.pop(exercise, None)

    def needs_collecting(self, exercise: str) -> bool:
        return exercise in self.importing or exercise not in self._runnables

    def collects_alike_for_all(self, exercise: str) -> bool:
        file = str(check_file(self.folder, exercise))
        needs_more = exercise in self._hold_reference or self._has_hooks or self.modules.helpers_hold_exercises()
        return self.modules.can_repeat_imports(file) and not needs_more

    def _listed(self, exercise: str, items: list[Any]) -> list[CheckSpec]:
        known = {spec.id: spec for spec in self.checks[exercise]}
        specs = [
            specify(exercise, item, self.course.settings.exercises[exercise].weights)
            for item in items
            if not is_skipped(item)
        ]
        return [known.get(spec.id, spec) for spec in specs]

    def _matched(self, exercise: str, items: list[Any]) -> dict[CheckSpec, list[Runnable]]:
        needs_pytest = self._has_hooks or not _PLUGINS_BY_SETTING.keys().isdisjoint(self._settings)
        found = match(self.checks[exercise], [one for one in items if one.nodeid not in self._skipped])
        # A shared fixture stays open for the later checks, even those that do not ask for it.
        direct = set() if needs_pytest else {*filter(direct_call.can_call, takewhile(shares_nothing, items))}
        return {spec: [Runnable(item, item in direct) for item in own] for spec, own in found.items()}

    def _renew(self, conftest: ModuleType) -> None:
        """In place, since pytest keeps its hooks. Its fixtures are registered again, with their new parameters."""
        self.modules.execute(conftest, str(conftest.__file__))
        holder = ModuleType(f"fixtures{id(conftest)}-{len(self._session.config.pluginmanager.get_plugins())}")
        kept = {name: value for name, value in vars(conftest).items() if not name.startswith(("pytest_", "__"))}
        vars(holder).update((name, value) for name, value in kept.items() if remote(value) is None)
        # An older pytest lets a plugin override a conftest.py only if it is named like one.
        manager = self._session.config.pluginmanager
        is_older = not hasattr(self._session._fixturemanager, "_pending_conftests")
        manager.register(holder, str(self.folder / f"{holder.__name__}-conftest.py") if is_older else None)

    # Using what is collected.

    def run(self, check: CheckSpec, seed: str, following: CheckSpec | None = None) -> None:
        """Returns only if the check passed. pytest keeps the fixtures that the `following` check shares."""
        used = self._used.setdefault(check.exercise, set())
        self._has_repeated |= check.id in used
        used.add(check.id)
        self._reseed(check.key)
        runnables = self._runnables[check.exercise]
        next_cases = runnables.get(following, []) if following else []
        self.running.run(check, seed, runnables.get(check, []), next(iter(next_cases), None))

    def is_direct(self, check: CheckSpec) -> bool:
        return all(case.is_direct for case in self._runnables[check.exercise].get(check, ()))

    def source_of(self, check: CheckSpec) -> str:
        cases = self._runnables.get(check.exercise, {}).get(check)
        return source_of(cases[0].item, self.course) if cases else ""

    def _reseed(self, key: str) -> None:
        """The same for every student, so that a check which draws from these is as repeatable as one that does not."""
        randomness.reseed(seed_from(self.course_seed, key))

    # pytest's hooks.

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        os.chdir(self._home)  # pytest has noted where the files are

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self.modules.unbind()  # so that a hook's own import is seen
        config.option.tbstyle, config.option.verbose = "no", 0  # the terminal plugin, which is off, would set these

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        hooks = session.config.hook
        ran = (hooks.pytest_addoption, hooks.pytest_configure, hooks.pytest_sessionstart)
        functions = [one.function for hook in ran for one in hook.get_hookimpls()]
        # Those run only now, so they would keep the reference for everyone.
        if self.modules.hook_has_imported or self.modules.reach_an_exercise(functions):
            advice = "Use it in a fixture or a check instead."
            self.broken = dict.fromkeys(self.checks, ("a hook in its conftest.py uses an exercise", advice))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        exercise = self._files.get(collector.path)
        if exercise and isinstance(collector, pytest.Module):
            self._reseed(exercise)
            self._parents[exercise] = collector.parent
        if exercise and not Proxy.active:
            self.modules.unbind()
            self.modules.has_imported = False
        report = yield
        if exercise and not Proxy.active:
            if self.modules.has_imported:
                self._hold_reference.add(exercise)
            if self.modules.has_imported or self.modules.can_repeat_imports(str(collector.path)):
                self.importing.add(exercise)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[Any] | None:
        """Nothing of an exercise is a check, whatever its name."""
        is_reference = re.match(r"solutions\.", str(getattr(obj, "__module__", ""))) if remote(obj) is None else True
        return [] if is_reference else None

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            error = error.__cause__ or error if isinstance(error, pytest.Collector.CollectError) else error
            if Proxy.active:
                self._error = self._error or error
                return
            for exercise in [self._files[node.path]] if node.path in self._files else self.checks:
                self.broken.setdefault(exercise, (locate(error, self.course), str(error)))

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session = session
        plugins = [one for _, one in session.config.pluginmanager.list_name_plugin() if type(one) is ModuleType]
        conftests = [one for one in plugins if Path(getattr(one, "__file__", "")).name == "conftest.py"]
        named = [one for one in plugins if one.__name__ in self.modules.loaded and one not in conftests]
        self._conftests = named + conftests
        self._has_hooks = any(name.startswith("pytest_") for conftest in self._conftests for name in vars(conftest))
        for file in (check_file(self.folder, exercise) for exercise in self._hold_reference):
            if file in self.modules.stateful or self._has_hooks:  # it may have left the reference with a helper
                self.modules.holders |= self.modules.stateful_helpers(file)
        if self.modules.helpers_hold_exercises():
            self.importing.update(self._parents)
        for exercise in self._parents:
            self._list(exercise, [item for item in session.items if self._files[item.path] == exercise])
        self.modules.unbind()
        self._served = True
        self._ready()
        return True

    def _list(self, exercise: str, items: list[Any]) -> None:
        if not self.references.files and exercise in self.importing:
            self.broken.pop(exercise, None)  # a mock stood for the learner's file, so the list means nothing yet
            self.checks[exercise] = [CheckSpec(exercise, "load", "The public checks can be loaded", 1, ())]
            return
        try:
            self.checks[exercise] = self._listed(exercise, items)
        except (ValueError, pytest.fail.Exception) as error:
            self.broken[exercise] = "a bad mark on a check", str(error)
        listed = {check.id for check in self.checks[exercise]}
        self._skipped.update(item.nodeid for item in items if item.nodeid.partition("::")[2] not in listed)
        if exercise not in self.importing:
            self._runnables[exercise] = self._matched(exercise, items)
        elif self.collects_alike_for_all(exercise):
            self._as_collected[exercise] = self._matched(exercise, items)
        names = listed | {check.family for check in self.checks[exercise]}
        unknown = self.course.settings.exercises[exercise].weights.keys() - names
        if self.folder.parent.name == "solutions" and unknown and listed:
            self.broken[exercise] = "a bad weight", f"course.yaml has a weight for {min(unknown)}, which is no check."
        if self.folder.parent.name == "solutions" and not sum(check.weight for check in self.checks[exercise]):
            self.broken.setdefault(exercise, ("no checks were found", "Name each check test_..."))
        fixtures = {name for check in self.checks[exercise] for name in check.fixtures}
        is_needed = not fixtures.isdisjoint(("student", "reference"))
        # Follow-through may want it too. But a script must not be run here, where nobody answers it.
        if exercise in self.references.files and (
            is_needed or ("run" not in fixtures and offered(self.course, exercise))
        ):
            try:
                self.references.module(exercise)
            except (Exception, SystemExit, UndecidedError) as error:
                self.broken |= {exercise: (locate(error, self.course), str(error))} if is_needed else {}
