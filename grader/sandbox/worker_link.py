"""A proxy's present worker: started when it is first needed, and kept up to date with the check's surroundings."""

import hashlib
import re
from copy import copy
from typing import Any

from grader.remote.calls import Call, Fault, UndecidedError
from grader.remote.channel import ChannelClosedError, GarbledError
from grader.remote.peer import Reply
from grader.sandbox.host_peer import HostPeer, Listener
from grader.sandbox.proxy_setup import ProxySetup
from grader.sandbox.student_code import StudentCode
from grader.sandbox.surroundings.process import Folder
from grader.sandbox.surroundings.provided import ProvidedState
from grader.sandbox.surroundings.setting import Agreement
from grader.sandbox.worker.output import MOST_CAPTURED
from grader.values.table import UnsendableError

_MAY_DRIFT = re.compile("rand|uuid|secrets|chdir")  # code without these needs no fresh seed or folder for each check
_MOST_ALIAS_WORK = 20_000_000  # list entries looked at in one check: about half a second


class WorkerLink:
    def __init__(self, setup: ProxySetup, owner: Listener, code: StudentCode, scratch: str) -> None:
        self._setup, self._owner, self._code, self._scratch = setup, owner, code, scratch
        source = "\n".join(filter(None, code.sources.values()))
        self._settings = [one for one in setup.settings if one.matters_for(source, has_packages=setup.has_packages)]
        # A check's working directory is removed after it, though the next may make one of the same name.
        self._folder = [one.name for one in self._settings if isinstance(one, Folder)]
        self._may_drift = setup.has_packages or bool(self._folder or _MAY_DRIFT.search(source))
        self._seed_key: str | None = None  # until the worker has been seeded from it
        self._is_script = False
        self._kept: WorkerLink | None = None  # its worker has run a script that left no trace
        self._has_run_script = False  # in this check
        self.peer: HostPeer | None = None

    def for_script(self, key: str) -> "WorkerLink":
        """Another, to run the file once. No worker serves a check twice, so only files link its runs."""
        if self._has_run_script or not self._kept:
            self.close_kept()
            link = copy(self)
            link.peer, link._is_script = None, True
        else:
            link, self._kept = self._kept, None
        self._has_run_script = True
        link._seed_key = key if self._may_drift else None
        return link

    def keep(self, script_link: "WorkerLink") -> None:
        self._kept = script_link

    def close_kept(self) -> None:
        if self._kept:
            self._kept.close()
        self._kept = None

    def close(self) -> None:
        self.close_kept()
        if self.peer:
            self._setup.watchdog.remove(self.peer.process)
            self.peer.close()
        self.peer = None

    def begin_check(self, key: str) -> None:
        self._seed_key, self._has_run_script = key if self._may_drift else None, False
        if self._kept:
            self._kept.begin_check(key)
        if self.peer:
            self.peer.process.clear_output()
            self.peer.aliases.work, self.peer.aliases.has_edited = 0, False
            self._setup.watchdog.add(self.peer.process)

    def catch_up(self) -> None:
        """If shared values were too large to follow, that did not matter so long as none has changed."""
        if not (peer := self.peer) or not peer.aliases.is_paused:
            return
        peer.aliases.is_paused, peer.aliases.is_late, peer.aliases.work = False, True, 0
        held = [*peer.aliases.values.values()]  # the check has ended, and would release them before the worker looked
        if peer.aliases.has_changed():
            peer.lose_track()
        else:
            self.ready()
        held.clear()
        peer.aliases.is_late = False

    def ready(self, is_captured: bool = False) -> HostPeer:
        """With a worker that knows the modules, and has the surroundings as the check has them now."""
        peer = self.peer or self._start()
        if not peer.is_open:
            self._open(peer)
        if self._seed_key is not None:
            self._reseed(peer)
        limit = MOST_CAPTURED if is_captured or self._is_script else self._setup.watchdog.limits.output_kb << 10
        told = limit, peer.aliases.work > _MOST_ALIAS_WORK
        if (changes := peer.settings.changes()) or told != peer.told:
            if told[1] and not peer.aliases.is_paused:
                peer.send_news()
            peer.told, peer.aliases.is_paused = told, told[1]
            if error := self.request(peer, "arrange", (changes, *told), {}).error:
                raise self._owner.stop(
                    UndecidedError(f"What the check has set or patched cannot be set for the student's code: {error}.")
                )
        return peer

    def request(
        self, peer: HostPeer, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], call: Call | None = None
    ) -> Reply:
        try:
            return peer.request(operation, args, kwargs, call)
        except UnsendableError as error:
            peer.must_restart = True
            raise Fault("misuse", f"gave a value that {error}.") from None
        except (ChannelClosedError, GarbledError) as error:
            peer.must_restart = True
            raise self._setup.watchdog.verdict() or peer.process.crash(error, self._code.files) from None
        except BaseException:
            peer.must_restart = True  # the worker is still waiting for an answer
            raise

    def _start(self) -> HostPeer:
        setup = self._setup
        with setup.watchdog.paused():
            process = setup.start_worker(self._scratch)
        # A script shows its own warnings and log records, as it would in a terminal.
        settings = Agreement(setting for setting in self._settings if setting.reaches_scripts or not self._is_script)
        self.peer = HostPeer(process, self._owner, {*setup.libraries, *self._owner.provided}, settings)
        setup.watchdog.add(process)
        return self.peer

    def _open(self, peer: HostPeer) -> None:
        peer.aliases.clear()
        peer.forget_objects()
        peer.is_open = True
        provided = (*self._owner.provided,), ProvidedState.names
        classes = tuple((name, (*found,)) for name, found in self._setup.object_classes.items())
        followed = (*peer.settings.settings,), self._setup.unshared
        self.request(peer, "open", ((*self._code.sources,), provided, classes, *followed), {})

    def _reseed(self, peer: HostPeer) -> None:
        # One way from the checks' seed, which the worker must not be able to work out.
        digest = hashlib.sha256(f"worker {self._setup.seed} {self._seed_key}".encode()).digest()
        self._seed_key = None
        self.request(peer, "begin", (int.from_bytes(digest[:4], "little"),), {})
        peer.settings.values.update(dict.fromkeys([*peer.generators, *self._folder]))
