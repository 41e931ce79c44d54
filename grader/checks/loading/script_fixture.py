"""The `run` fixture: the exercise's file as a script, confined, in the check's scratch folder."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from grader.sandbox.proxy import Proxy
from grader.sandbox.scratch import Scratch


class NoSuchFileError(KeyError, AssertionError):
    def __str__(self) -> str:
        return f"The program made no file called {self.args[0]}."


class Files(Mapping[str, str | bytes]):
    """By name, each file as the program left it: text, or bytes if it is not UTF-8."""

    def __init__(self, scratch: Scratch, folder: str) -> None:
        paths = (entry.path for entry, _ in scratch.walk() if entry.is_file(follow_symlinks=False))
        names = {os.path.relpath(path, folder).replace(os.sep, "/"): path for path in paths}
        self._contents = {name: scratch.read(path) for name, path in sorted(names.items())}

    def __getitem__(self, name: str) -> str | bytes:
        if name not in self._contents:
            raise NoSuchFileError(name)
        assert Proxy.active
        Proxy.active.guard.note_their_text()
        try:
            return self._contents[name].decode().replace("\r\n", "\n")
        except UnicodeDecodeError:
            return self._contents[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._contents)

    def __len__(self) -> int:
        return len(self._contents)


@dataclass(frozen=True)
class Done:
    stdout: str
    stderr: str
    exit_code: int
    files: Files = field(repr=False)


def run(*args: object, stdin: str | bytes = "", files: Mapping[str, str | bytes] | None = None) -> Done:
    proxy = Proxy.active
    assert proxy, "`run` works only inside a check"
    folder = proxy.scratch.locate(os.getcwd()) or proxy.scratch.path
    for name, content in (files or {}).items():
        if not (path := proxy.scratch.locate(os.path.join(folder, name))):
            raise ValueError(f"'{name}' under `files` is outside the scratch folder")
        proxy.scratch.put(path, _as_bytes(content))
    exit_code, dialogue = proxy.run_script(tuple(map(str, args)), _as_bytes(stdin))
    streams = ("stdout", "descriptor 1"), ("stderr", "descriptor 2")
    stdout, stderr = ("".join(text for source, text in dialogue if source in names) for names in streams)
    return Done(stdout, stderr, exit_code, Files(proxy.scratch, folder))


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
