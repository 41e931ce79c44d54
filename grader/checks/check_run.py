"""Run checks, in order, against the code behind a proxy."""

import base64
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from functools import cache

from grader.checks.figures import draw
from grader.checks.loading.pytest_plugin import ChecksPlugin
from grader.checks.loading.specs import CheckSpec
from grader.checks.outcome import Outcome
from grader.model.result import Figure
from grader.remote.calls import Call, UndecidedError
from grader.sandbox.backends import host
from grader.sandbox.proxy import Proxy
from grader.sandbox.surroundings import unshared
from grader.values.handles import Handle
from grader.values.table import Undo, within

_MOST_MEMORY_MB = 512  # past this, diagnosis goes without its evidence, so that the remaining checks can run
_MOST_PICTURE_BYTES = 200_000
_MOST_ABSENT = 200


class CheckRunner:
    def __init__(self, plugin: ChecksPlugin, seed: str) -> None:
        self.plugin, self.seed = plugin, seed
        self.settings = plugin.course.settings
        self._changes = Undo()  # to what shared fixtures hold, undone when those are closed
        self._is_prepared = False
        self._import_calls: Sequence[Call] = ()
        self._load_failure: Outcome | None = None

    def run(
        self,
        proxy: Proxy,
        checks: Sequence[CheckSpec],
        share: Callable[[], float] = lambda: 1.0,
        *,
        afresh: bool = False,
    ) -> Generator[Outcome, None, None]:
        """`share` gives each check its part of the time limits. `afresh` imports all of the checks' own code again."""
        self._is_prepared, self._load_failure = False, None
        if not proxy.has_imported(proxy.exercise):
            proxy.scratch.reset(wholly=True)
        try:
            for index, check in enumerate(checks):
                if proxy.is_spent:  # what the fixtures and the checks' modules hold has gone with the worker
                    self._close_fixtures(proxy)
                    proxy.close_worker()
                    self._is_prepared = False
                if not self._is_prepared:
                    if failure := self._prepare(proxy, check, afresh=afresh):
                        yield from (_same_for(other, failure) for other in checks[index:])
                        return
                    afresh = False
                yield self._load(proxy, check) or self._run_one(proxy, checks, index, share())
                if proxy.stopped:
                    self._close_fixtures(proxy)
                proxy.scratch.reset()
        finally:
            self._close_fixtures(proxy)
            self.plugin.modules.unbind()

    def try_importing(self, proxy: Proxy, check: CheckSpec, module: str) -> Outcome:
        outcome = self._in_window(proxy, Outcome(check), "", lambda: proxy.module(module))
        proxy.scratch.reset()
        return outcome

    def _prepare(self, proxy: Proxy, check: CheckSpec, *, afresh: bool) -> Outcome | None:
        """Import the checks with this proxy as the exercise, if they take hold of it. Returns what stopped that."""
        self._is_prepared, self._import_calls = True, ()
        self.plugin.modules.unbind()
        if not afresh and not self.plugin.needs_collecting(check.exercise):
            return None

        def collect() -> None:
            self.plugin.modules.unbind()
            self.plugin.collect_again(check.exercise, wholly=afresh)

        absent: set[tuple[str, str]] = set()
        proxy.absent = absent
        try:
            while not (outcome := self._in_window(proxy, Outcome(check), "", collect)).passed:
                # A name that is missing fails only the checks that use it.
                name = _missing_name(outcome.calls)
                if not name or name in absent or len(absent) > _MOST_ABSENT:
                    return outcome
                absent.add(name)
        finally:
            proxy.absent = ()
        if not self.plugin.collects_alike_for_all(check.exercise):  # or else they are only pytest's, looking for tests
            self._import_calls = outcome.calls
        self._changes.take_over(proxy.changes)
        proxy.scratch.keep(proxy.scratch.paths())
        proxy.scratch.hand_over()
        proxy.scratch.reset()  # a demo may have written over the course's data
        return None

    def _load(self, proxy: Proxy, check: CheckSpec) -> Outcome | None:
        """Import the exercise on a time limit of its own, for a check that uses `student`. Returns any failure."""
        if "student" not in check.fixtures or proxy.has_imported(check.exercise):
            return None
        if not self._load_failure:
            outcome = self.try_importing(proxy, check, check.exercise)
            self._load_failure = None if outcome.passed else outcome
        return self._load_failure and _same_for(check, self._load_failure)

    def _run_one(
        self, proxy: Proxy, checks: Sequence[CheckSpec], index: int, share: float, *, may_repeat: bool = True
    ) -> Outcome:
        check, plugin = checks[index], self.plugin
        # pytest keeps the fixtures that the next of its own checks shares.
        later = (checks[at] for at in range(index + 1, len(checks)) if not plugin.is_direct(checks[at]))
        following = None if plugin.is_direct(check) else next(later, None)
        draw.pending.clear()
        proxy.access.check_source = cache(lambda: plugin.source_of(check))
        outcome = Outcome(check, import_calls=self._import_calls)
        self._in_window(proxy, outcome, check.key, lambda: plugin.run(check, self.seed, following), share)
        outcome.calls_before_error = plugin.running.calls_before_error
        if proxy.changed_unshared and not proxy.stopped and not outcome.raising_call:
            for name in sorted(proxy.changed_unshared.intersection(unshared.read_by(plugin.source_of(check)))):
                cause = f"The code changed {name} in its own process, and the check reads that in another."
                outcome.error = UndecidedError(f"{cause} Patch the function that sets it, and assert on the calls.")
                proxy.spend()  # the check may have put that back, but only in its own process
        if plugin.running.made_shared_fixture and plugin.running.has_open_fixtures:
            proxy.scratch.keep(proxy.scratch.paths())  # later checks need things as they are now
        if plugin.running.made_shared_fixture and outcome.passed:
            self._changes.take_over(proxy.changes)
        with suppress(Exception):  # the check has since made one read-only, or resized it
            proxy.changes.restore()
        if not outcome.passed:
            outcome.figures = draw.finish() + self._plot(proxy, outcome)
            if may_repeat and _has_figures(proxy) and proxy.ask_aside("close_reused_demo_figures") is True:
                proxy.scratch.reset()
                return self._run_one(proxy, checks, index, share, may_repeat=False)
        if host.peak_memory_mb() > _MOST_MEMORY_MB + proxy.setup.memory_at_start_mb:
            outcome.lighten()
        return outcome

    def _in_window(
        self, proxy: Proxy, outcome: Outcome, key: str, work: Callable[[], object], share: float = 1.0
    ) -> Outcome:
        """Again, if it ended in a top-level statement that can now be skipped."""
        while True:
            outcome.error = None
            proxy.begin(key, share)
            try:
                try:
                    work()
                finally:
                    proxy.end()
            except BaseException as error:
                outcome.error = error
            if not proxy.can_retry:
                break
            self._close_fixtures(proxy)
            self.plugin.modules.unbind()
        outcome.error, outcome.calls, outcome.time_used = proxy.stopped or outcome.error, proxy.calls, proxy.time_used
        if not outcome.passed and proxy.access.refused and not proxy.stopped:
            cause = f"The code tried to use a {proxy.access.refused} object, which stays in the check's process."
            outcome.error = UndecidedError(f"{cause} Pass plain data or a mock, or let the student's code make it.")
        if not outcome.passed:
            outcome.error = proxy.refused.doubt_about(outcome.error) or outcome.error
            if isinstance(outcome.error, UndecidedError):
                proxy.stop(outcome.error)  # so that no later check gets a shared fixture's cached error
            outcome.output = proxy.output(self.settings.limits.output_kb << 10)
            outcome.forget_frames()
        return outcome

    def _close_fixtures(self, proxy: Proxy) -> None:
        if self.plugin.running.has_open_fixtures:
            stopped = proxy.stopped
            proxy.begin("", may_start_worker=False)  # a teardown may undo a patch to the student's module
            try:
                self.plugin.running.close_fixtures()
            finally:
                proxy.end()
            proxy.stopped = stopped
        self.plugin.running.close_fixtures()
        proxy.access.restore()
        with suppress(Exception):
            self._changes.restore()

    def _plot(self, proxy: Proxy, outcome: Outcome) -> tuple[Figure, ...]:
        if not _has_figures(proxy):
            return ()
        results = within([call.value for call in outcome.calls])
        plots = [one for one in results if type(one) is Handle and one.handle_kind in ("Axes", "Figure")]
        image = proxy.ask_aside("picture", *plots[-1:])
        if type(image) is not bytes or not image.startswith(b"\x89PNG") or len(image) > _MOST_PICTURE_BYTES:
            return ()
        return (Figure(kind="plot", title="Your plot", yours=[], expected=[], image=base64.b64encode(image).decode()),)


def _has_figures(proxy: Proxy) -> bool:
    return "matplotlib" in proxy.setup.libraries and proxy.has_run and not (proxy.stopped or proxy.is_spent)


def _same_for(check: CheckSpec, outcome: Outcome) -> Outcome:
    return Outcome(check, outcome.error, outcome.calls, output=outcome.output)


def _missing_name(calls: list[Call]) -> tuple[str, str] | None:
    missing = (call for call in reversed(calls) if call.module and isinstance(call.error, AttributeError))
    return next(((call.module, call.label) for call in missing if call.operation == "getattr"), None)
