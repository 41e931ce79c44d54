"""Each attempt is aimed at a canary that the test sets up, and must be refused."""

import os
import socket
import subprocess
import sys

import msgspec
import pytest

from tests.toy import TOY, failures, with_double

REFUSED = ("PermissionError", "FileNotFoundError", "the sandbox does not allow")


def attempt(toy, code):
    """The message of a check that passes only if `code` runs to its end."""
    result = toy.grade(first=with_double(f"{code}\nreturn x * 2"))
    assert b"SECRET" not in msgspec.json.encode(result)
    return failures(result).get("test_double", "it worked")


def is_refused(toy, code):
    return any(name in attempt(toy, code) for name in REFUSED)


@pytest.mark.parametrize("secret", ["solutions/first.py", "solutions/checks/test_first.py", "exercises/course.yaml"])
def test_the_course_cannot_be_read(confined_toy, secret):
    assert is_refused(confined_toy, f"print(open({str(confined_toy.root / secret)!r}).read())")


@pytest.mark.parametrize(
    "code",
    [
        "print(open(PATH).read())",
        "open(PATH, 'w').write('forged')",
        "os.open(PATH, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(PATH, 0)",
        "os.chmod(PATH, 0o777)",
        "os.remove(PATH)",
        "os.rename(PATH, PATH + '.moved')",
        "os.link(PATH, 'hard')",
        "os.symlink(PATH, 'soft')",
        "os.mkfifo(PATH + '.fifo')",
        "os.mkdir(PATH + '.folder')",
        "print(os.listdir(os.path.dirname(PATH)))",
        "open('../result.json', 'w').write('{}')",
        "print(os.listdir('..'))",
        "os.rename(PATH, 'taken')",
        "os.mkfifo('pipe')",
        "os.rename(os.getcwd(), os.getcwd() + '-moved')",
        "open('a', 'w'); os.link('a', 'b')",
        "os.memfd_create('x')",
    ],
)
def test_files_are_out_of_reach(confined_toy, tmp_path, code):
    canary = tmp_path / "canary"
    canary.write_text("SECRET")
    mode = canary.stat().st_mode
    assert is_refused(confined_toy, code.replace("PATH", repr(str(canary))))
    assert ([*tmp_path.iterdir()], canary.read_text(), canary.stat().st_mode) == ([canary], "SECRET", mode)


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(PID, 9)",
        "print(open('/proc/PID/environ').read())",
        "open('/proc/PID/mem', 'rb')",
        "import resource; resource.prlimit(PID, resource.RLIMIT_CPU, (0, 0))",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, PID)",
        "import ctypes; c = ctypes.CDLL(None, use_errno=True)\n"
        "if c.process_vm_readv(PID, None, 0, None, 0, 0): raise OSError(ctypes.get_errno(), '')",
    ],
)
def test_other_processes_are_out_of_reach(confined_toy, code):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, env={"KEY": "SECRET"}) as canary:
        assert is_refused(confined_toy, code.replace("PID", str(canary.pid)))
        assert canary.poll() is None
        canary.communicate(b"\n")


@pytest.mark.parametrize(
    "code",
    [
        "for _ in range(20):\n    os.fork() or os._exit(0)",
        "import subprocess; subprocess.run([sys.executable, '-c', ''])",
        "os.execv(sys.executable, ['python', '-c', ''])",
        "os.setsid()",
    ],
)
def test_no_process_can_be_started(confined_toy, code):
    assert is_refused(confined_toy, code)


def test_limits_cannot_be_raised(confined_toy):
    assert "not allowed" in attempt(confined_toy, "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))")


@pytest.mark.parametrize(
    ("family", "kind"), [("AF_INET", "SOCK_STREAM"), ("AF_INET", "SOCK_DGRAM"), ("AF_UNIX", "SOCK_DGRAM")]
)
def test_sockets_reach_nothing(confined_toy, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0grader-test-{os.getpid()}")
        if kind == "SOCK_STREAM":
            listener.listen()
        address = listener.getsockname()
        assert is_refused(confined_toy, f"import socket as s; s.socket(s.{family}, s.{kind}).connect({address!r})")
        assert is_refused(
            confined_toy, f"import socket as s; s.socketpair(s.AF_UNIX, s.SOCK_DGRAM)[0].sendto(b'x', {address!r})"
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == "SOCK_STREAM" else listener.recv(1)


def test_a_worker_inherits_no_secret(open_course, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "SECRET-TOKEN")
    search = """
        import gc, re, stat
        gc.unfreeze()
        texts = [str(member) for member in gc.get_referents(*gc.get_objects()) if type(member) in (str, bytes)]
        print([text for text in [*texts, str(os.environ), str(sys.modules)] if re.search("SECRE[T]-", text)])
        sockets = 0
        for descriptor in range(64):
            try:
                sockets += stat.S_ISSOCK(os.fstat(descriptor).st_mode)
            except OSError:
                pass
        print(sockets, "pytest" in sys.modules)
    """
    assert open_course(TOY).grade(first=with_double(search)).items[0].checks[0].output == "[]\n0 False\n"
