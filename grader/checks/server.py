"""The trusted process that holds the collected checks. It forks for each student, so that nothing carries over."""

import gc
import os
import re
import socket
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.checks.loading import library_calls
from grader.checks.loading.pytest_plugin import ChecksPlugin
from grader.checks.loading.references import References, locate
from grader.checks.messages import ExerciseSurvey, ForkRequest, Job, JobResult, ServerConfig
from grader.checks.student_run import StudentRun
from grader.course.files import files_in
from grader.model.course import Course
from grader.model.errors import GraderError
from grader.remote.channel import Channel, ChannelClosedError, take_standard_streams
from grader.sandbox import randomness
from grader.sandbox.access_policy import AccessPolicy
from grader.sandbox.backends import host
from grader.sandbox.guard import Guard
from grader.sandbox.installed import library_folders
from grader.sandbox.processes import serve_forks
from grader.sandbox.proxy_setup import ProxySetup
from grader.sandbox.scratch import Scratch
from grader.sandbox.shield import shield_from_patches
from grader.sandbox.startup import SCRATCH
from grader.sandbox.surroundings import unshared
from grader.sandbox.surroundings.patches import Patches
from grader.sandbox.surroundings.provided import ProvidedState, changing_names
from grader.sandbox.surroundings.table import SETTINGS, followed_for
from grader.sandbox.watchdog import Watchdog
from grader.sandbox.worker_process import WorkerProcess
from grader.values import table

_decode_job = msgspec.msgpack.Decoder(Job).decode
_decode_request = msgspec.msgpack.Decoder(ForkRequest).decode
_LEAST_MEMORY_MB = 2048
_COLLECTION_SECONDS = 120
_GRADER = f"{Path(__file__).parents[1]}{os.sep}"


def main() -> None:
    serve(take_standard_streams())
    os._exit(0)


def serve(channel: Channel) -> None:
    with suppress(ChannelClosedError):
        config = msgspec.msgpack.decode(channel.receive(), type=ServerConfig)
        terminal = os.dup(2)
        os.dup2(1, 2)  # what checks print is for nobody

        def show(kind: object, error: BaseException, _: object) -> None:
            if os.path.isdir(config.workers.folder):  # or else the command has ended, and the error comes of that
                os.write(terminal, "".join(traceback.format_exception(error)).encode())

        sys.excepthook = show
        sys.dont_write_bytecode = True
        sys.argv[:] = [""]
        host.set_cpu_alarm(_COLLECTION_SECONDS)
        warnings.simplefilter("ignore")
        shield_from_patches()
        randomness.prepare()
        CheckServer(config, channel).collect_and_serve()


class CheckServer:
    def __init__(self, config: ServerConfig, channel: Channel) -> None:
        self.config, self.channel = config, channel
        self.course = course = Course(Path(config.root), config.settings)
        self.zygote = None if config.zygote is None else socket.socket(fileno=config.zygote)
        self.references = References(course)
        folder = course.root / "exercises" / "checks" if config.public else course.checks_folder
        self.source = "\n".join(file.read_text("latin-1") for file in files_in(folder) if file.suffix == ".py")
        self.data = {name: str(course.root / "exercises" / name) for name in course.settings.data}
        self.data_beside_checks = {str(folder / name): name for name in self.data if (folder / name).is_file()}
        self.own_folder = str(folder) if _opens_own_files(self.source, folder, course) else ""
        provided = self.references.provided
        ProvidedState.names = tuple(name for module in provided for name in changing_names(module, provided[module]))
        Patches.libraries = {*(name.partition(".")[0] for name in course.settings.packages), *provided}
        self.settings = [SETTINGS[name](config.workers.folder, print) for name in followed_for(self.source)]
        self.unshared = unshared.read_by(self.source)
        followed = tuple(setting.name for setting in self.settings)
        self.plugin = ChecksPlugin(self.references, folder, config.seed, followed, self._serve)
        self.required = {name: self.references.required(name) for name in course.settings.exercises}
        self.guard = Guard(course)

    def collect_and_serve(self) -> None:
        """In a folder with the course's data, which a reference or a check may read as it is imported."""
        config = self.config
        os.chdir(self.own_folder or Scratch(config.workers.folder, None, self.data, config.settings.limits).path)
        library_calls.redirect("\n".join([self.source, *self.references.provided.values()]), Patches.libraries)
        self.guard.watch(None)
        self.plugin.collect()

    def _serve(self) -> None:
        try:
            self.guard.is_on = False
            table.load(Patches.libraries & sys.modules.keys())
            shield_from_patches()  # the adapters that have just been loaded
            self.object_classes = self.references.object_classes()
            host.set_cpu_alarm(0)
            if self.config.server is None:
                host.exit_with_parent()
                self._do_job(self.channel, None)
            else:
                # Room for the messages of a worker at its limits, but not for a callback asked to build the world.
                host.limit_memory(max(_LEAST_MEMORY_MB, 4 * self.config.settings.limits.memory_mb))
                self.loaded_at_start = self._outside_modules([*sys.modules])
                serve_forks(socket.socket(fileno=self.config.server), self._be_examiner, self._preload)
        except ChannelClosedError:
            pass
        except BaseException as error:  # pytest, which called this, would hide it
            sys.excepthook(type(error), error, error.__traceback__)
        finally:
            os._exit(0)

    def _preload(self, message: bytes) -> None:
        request = _decode_request(message)
        for name in request.libraries:
            with suppress(Exception):
                import_module(name)
        if request.needs_mistakes:
            _ = self.references.mistakes
        if request.needs_search:
            _search_job()

    def _be_examiner(self, channel: Channel, request: bytes, _: list[int]) -> None:
        cpu = _decode_request(request).cpu
        host.pin_to(cpu)
        self._do_job(channel, cpu)

    def _do_job(self, channel: Channel, cpu: int | None) -> None:
        gc.enable()
        job = _decode_job(channel.receive())
        modules = len(sys.modules)
        try:
            if job.wanted:
                do = _search_job() if job.search_seed else StudentRun.run
                result = do(StudentRun(self.plugin, job, self._proxy_setup(job, cpu)))
            else:
                result = JobResult(survey={exercise: self._survey(exercise) for exercise in self.plugin.checks})
        except GraderError as error:
            result = JobResult(problems=(str(error),))
        except BaseException:
            result = JobResult(problems=(traceback.format_exc(),))
        # Not the course's own modules: one that a check imports late may expect to be new.
        # From the end, since touching the other names would copy every page that holds one.
        newest = [*islice(reversed(sys.modules), max(len(sys.modules) - modules, 0))]
        late = {name: file for name in newest[::-1][:500] if (file := _file_of(name))}
        libraries = tuple(name for name, file in late.items() if not self.course.owns(file))
        started_with = getattr(self, "loaded_at_start", None)
        read = self.guard.files_read | self._outside_modules(late if started_with is not None else [*sys.modules])
        files_read = frozenset(filter(self._is_outside, read | (started_with or set())))
        needed_mistakes = self.references.has_loaded_mistakes
        result = replace(result, libraries=libraries, needed_mistakes=needed_mistakes, files_read=files_read)
        channel.send(msgspec.msgpack.encode(result))

    def _outside_modules(self, names: Iterable[str]) -> set[str]:
        return {file for name in names if (file := _file_of(name)) and self._is_outside(file)}

    def _is_outside(self, path: str) -> bool:
        """Whether a regrade must be told to watch it. The course's code and what is installed are watched anyway."""
        is_watched = self.course.owns(path) and (path.endswith(".py") or _is_solutions_file(path, self.course))
        return not is_watched and not path.startswith(_ignored(self.config.workers.folder))

    def _proxy_setup(self, job: Job, cpu: int | None) -> ProxySetup:
        workers, settings = self.config.workers, self.course.settings
        is_confined = job.workers.confinement != "none"
        return ProxySetup(
            start_worker=lambda scratch: WorkerProcess(workers, self.zygote, cpu, is_confined, scratch),
            new_scratch=lambda: Scratch(
                os.path.join(workers.folder, SCRATCH), job.workers.user, self.data, settings.limits
            ),
            watchdog=Watchdog(settings.limits),
            access=AccessPolicy(self.course),
            guard=self.guard,
            seed=self.config.seed,
            libraries=job.workers.libraries,
            has_packages=bool(settings.packages),
            provided=self.references.provided,
            object_classes=self.object_classes,
            required=self.required,
            settings=self.settings,
            unshared=self.unshared,
            folder=self.own_folder,
            data_beside_checks=self.data_beside_checks,
            memory_at_start_mb=host.peak_memory_mb(),
        )

    def _survey(self, exercise: str) -> ExerciseSurvey:
        references = self.references
        found, file = references.mistakes.get(exercise, ()), str(self.course.mistakes(exercise))
        mistakes = tuple((mistake.function, mistake.name) for mistake in found)
        codes = (getattr(mistake.body, "__code__", None) for mistake in found)
        lines = tuple(code.co_firstlineno if code and code.co_filename == file else 0 for code in codes)
        problems = [". ".join(self.plugin.broken[exercise])] if exercise in self.plugin.broken else []
        if error := references.mistake_errors.get(exercise):
            problems.append(f"{locate(error, self.course)}. {error}")
        checks = tuple(check.id for check in self.plugin.checks[exercise])
        return ExerciseSurvey(checks=checks, mistakes=mistakes, mistake_lines=lines, problems=tuple(problems))


@cache
def _search_job() -> Callable[[StudentRun], JobResult]:
    """Work that is all correct never needs it."""
    from grader.checks.search.job import search

    shield_from_patches()
    return search


def _file_of(name: str) -> str:
    module = sys.modules[name]
    return str(vars(module).get("__file__") or "") if type(module) is type(sys) else ""


def _is_solutions_file(path: str, course: Course) -> bool:
    top, *rest = Path(path).relative_to(course.root).parts
    return top == "solutions" and not any(part.startswith(".") or part == "samples" for part in rest)


@cache
def _ignored(own_folder: str) -> tuple[str, ...]:
    folders = (own_folder, _GRADER, *library_folders())
    return (*folders, *map(os.path.realpath, folders), "/proc/", "/sys/", "/dev/")


def _opens_own_files(source: str, folder: Path, course: Course) -> bool:
    """Whether the checks name a file beside them by a relative path. They must then run in their own folder."""
    beside = [entry.name for entry in folder.iterdir() if entry.suffix != ".py"] if folder.is_dir() else []
    own = [re.escape(name) for name in beside if not any(Path(data).parts[0] == name for data in course.settings.data)]
    return bool(own) and bool(
        re.search(rf"""(?<![/,] )(?<![/,])(?<!_name\()(?<!joinpath\()['"](\./)?({"|".join(own)})['"/]""", source)
    )
