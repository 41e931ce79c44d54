"""The check server, when the run ends before it is ready."""

import msgspec
import pytest

from grader.checks.messages import ServerConfig
from grader.course.load import load_course
from grader.remote.channel import ChannelClosedError
from grader.sandbox.processes import Spawned
from grader.sandbox.startup import WorkerSetup
from tests.support import write_files
from tests.toy import one_exercise


@pytest.mark.parametrize("has_ended", [True, False])
def test_it_shows_an_error_only_while_the_run_goes_on(tmp_path, capfd, has_ended):
    files = one_exercise("", "def test(): ...", "data: [words.txt]") | {"exercises/words.txt": ""}
    course = load_course(write_files(tmp_path / "course", files))
    (course.root / "exercises/words.txt").unlink()
    folder = str(tmp_path / "gone" if has_ended else tmp_path)
    workers = WorkerSetup(limits=course.settings.limits, packages=(), folder=folder, preload=(), hidden=(), secrets=())
    config = ServerConfig(root=str(course.root), settings=course.settings, seed="s", public=False, workers=workers)
    server = Spawned("grader.checks.server", trusted=True)
    server.channel.send(msgspec.msgpack.encode(config))
    with pytest.raises(ChannelClosedError):
        server.channel.receive()
    server.close(patience=5)
    assert ("Traceback" in capfd.readouterr().err) != has_ended
