"""The trusted process that holds the collected checks. It forks for each student, so that nothing carries over."""

import gc
import os
import socket
import sys
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.checks.messages import ExerciseSurvey, ForkRequest, Job, JobResult, ServerConfig
from grader.checks.pytest_plugin import ChecksPlugin
from grader.checks.references import locate
from grader.checks.student_run import StudentRun
from grader.model.course import Course
from grader.model.errors import GraderError
from grader.remote.channel import Channel, ChannelClosedError, take_standard_streams
from grader.sandbox.processes import exit_with_parent, limit_memory, pin_to, serve_forks, set_cpu_alarm
from grader.sandbox.worker_process import WorkerProcess

_decode_job = msgspec.msgpack.Decoder(Job).decode
_decode_request = msgspec.msgpack.Decoder(ForkRequest).decode
_LEAST_MEMORY_MB = 2048
_COLLECTION_SECONDS = 120


def main() -> None:
    channel = take_standard_streams()
    with suppress(ChannelClosedError):
        boot = msgspec.msgpack.decode(channel.receive(), type=ServerConfig)
        os.dup2(1, 2)  # what checks print is for nobody
        sys.dont_write_bytecode = True
        set_cpu_alarm(_COLLECTION_SECONDS)
        warnings.simplefilter("ignore")
        plugin = ChecksPlugin(
            Course(Path(boot.root), boot.settings), boot.public, lambda plugin: CheckServer(plugin, boot).run(channel)
        )
        plugin.collect()
    os._exit(0)


class CheckServer:
    def __init__(self, plugin: ChecksPlugin, boot: ServerConfig) -> None:
        self.plugin, self.boot = plugin, boot
        self.zygote = None if boot.zygote is None else socket.socket(fileno=boot.zygote)

    def run(self, channel: Channel) -> None:
        try:
            set_cpu_alarm(0)
            if self.boot.server is None:
                exit_with_parent()
                self._do_job(channel, None)
            else:
                # Room for the messages of a worker at its limits, but not for a callback asked to build the world.
                limit_memory(max(_LEAST_MEMORY_MB, 4 * self.boot.settings.limits.memory_mb))
                serve_forks(socket.socket(fileno=self.boot.server), self._be_examiner, self._preload)
        finally:
            os._exit(0)

    def _preload(self, request: bytes) -> None:
        for name in _decode_request(request).preload:
            with suppress(Exception):
                _ = self.plugin.references.mistakes if name == "mistakes" else import_module(name)

    def _be_examiner(self, channel: Channel, request: bytes, _: list[int]) -> None:
        cpu = _decode_request(request).cpu
        pin_to(cpu)
        self._do_job(channel, cpu)

    def _do_job(self, channel: Channel, cpu: int | None) -> None:
        gc.enable()
        job = _decode_job(channel.receive())
        modules = len(sys.modules)
        had_mistakes = "mistakes" in vars(self.plugin.references)
        try:
            if job.wanted:
                zygote = self.zygote if job.confined else None
                result = StudentRun(self.plugin, job, lambda: WorkerProcess(self.boot.workers, zygote, cpu)).examine()
            else:
                result = JobResult(survey={exercise: self._survey(exercise) for exercise in self.plugin.checks})
        except GraderError as error:
            result = JobResult(problems=(str(error),))
        except BaseException:
            result = JobResult(problems=(traceback.format_exc(),))
        loaded = self._libraries(list(sys.modules)[modules:]) if len(sys.modules) > modules else []
        if not had_mistakes and "mistakes" in vars(self.plugin.references):
            loaded.append("mistakes")
        channel.send(msgspec.msgpack.encode(replace(result, loaded=tuple(loaded))))

    def _libraries(self, names: list[str]) -> list[str]:
        """Not the course's own modules: one that a check imports late may expect to be new."""
        folders = (str(self.plugin.course.root / "solutions"), str(self.plugin.course.root / "exercises"))
        files = {name: getattr(sys.modules[name], "__file__", None) for name in names[:500]}
        return [name for name, file in files.items() if file and not file.startswith(folders)]

    def _survey(self, exercise: str) -> ExerciseSurvey:
        references = self.plugin.references
        mistakes = tuple((mistake.function, mistake.name) for mistake in references.mistakes.get(exercise, ()))
        problems = [". ".join(self.plugin.broken[exercise])] if exercise in self.plugin.broken else []
        if error := references.mistake_errors.get(exercise):
            problems.append(f"{locate(error, self.plugin.course.root)}. {error}")
        checks = tuple(check.id for check in self.plugin.checks[exercise])
        return ExerciseSurvey(checks=checks, mistakes=mistakes, problems=tuple(problems))
