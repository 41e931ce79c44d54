"""Grade on a Dask cluster. Each node gets a copy of the course, and confines student code as one machine would."""

import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from grader import __version__
from grader.course.files import FOLDERS, files_in
from grader.course.load import load_course
from grader.files import atomic
from grader.grading.grader import Grader
from grader.model.course import Course
from grader.model.errors import GraderError, UserError
from grader.model.result import Result


class DaskPlugin(WorkerPlugin):
    """Dask gives one to each worker, including any that joins or restarts during the run."""

    def __init__(self, files: dict[str, bytes], unconfined_ok: bool) -> None:
        self.files, self.unconfined_ok, self.version = files, unconfined_ok, __version__

    def setup(self, worker: Any) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="grader-", dir=worker.local_directory)
        for name, content in self.files.items():
            atomic.write(Path(self.folder.name, name), content)
        self.grader = Grader(load_course(Path(self.folder.name)), worker.state.nthreads, self.unconfined_ok)

    def teardown(self, worker: Any) -> None:
        self.grader.close()
        self.folder.cleanup()


def _run(plugin: str, task: Callable[[Grader], Result]) -> tuple[Result, list[str]]:
    node: Any = get_worker().plugins[plugin]
    if node.version != __version__:
        raise UserError(f"A node has rope-grader {__version__}, and this machine {node.version}. Install the same.")
    return task(node.grader), list(node.grader.problems)


@contextmanager
def cluster(
    address: str, course: Course, unconfined_ok: bool
) -> Iterator[tuple[Callable[[Callable[[Grader], Result]], Any], int]]:
    folders = (course.root / name for name in FOLDERS)
    files = {file.relative_to(course.root).as_posix(): file.read_bytes() for f in folders for file in files_in(f)}
    name = f"rope-grader-{uuid.uuid4().hex}"
    try:
        client: Any = Client(address, timeout=20, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=120)
        except TimeoutError:
            raise UserError(f"The scheduler at {address} has no workers. Start some with `dask worker`.") from None
        client.register_plugin(DaskPlugin(files, unconfined_ok), name=name)

        def submit(task: Callable[[Grader], Result]) -> Any:
            try:
                return client.submit(_run, name, task, pure=False)
            except Exception as error:  # Dask has no one class for a lost connection
                raise GraderError(
                    f"Lost the scheduler at {address} ({error}). Run the same command again to finish."
                ) from error

        try:
            yield submit, sum(client.nthreads().values())
        finally:
            with suppress(Exception):  # the scheduler may be what has gone
                client.unregister_worker_plugin(name)
