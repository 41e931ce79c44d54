"""`grader review`: serving the page, at an address that an open tab can find again after a restart.

The token in the address is new each time, since anyone may listen on the port while the server is down. It is worked
out from a secret, which the page has too, and from a number for the run, which anyone may ask for.
"""

import getpass
import hmac
import os
import secrets
import socket
import subprocess
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from flask import Response

from grader.classroom.background_refresh import BackgroundRefresh
from grader.marks import git_merge
from grader.model.errors import UserError
from grader.report.class_page.summary import ClassSummary
from grader.report.terminal.console import echo
from grader.review.board import Board
from grader.review.presence import own_folder
from grader.web.review.app import review_app
from grader.web.server import Wsgi, listen, serve


class Address(msgspec.Struct, frozen=True):
    port: int
    secret: str  # never used with another port


def serve_review(
    out: Path, port: int, open_browser: bool, marker: str | None, shard: tuple[int, int] | None
) -> ClassSummary:
    """Serve until Ctrl-C, unless there is nothing to mark. The output folder is up to date when this returns."""
    refresher = BackgroundRefresh(out)
    try:
        board = Board(out, shard)
        if board.groups:
            refresher.soon()  # the marks file may have been edited since the last run
            listener, secret = _listen_as_before(out, port)
            run = secrets.token_hex(16)
            token = hmac.new(secret.encode(), run.encode(), sha256).hexdigest()[:32]
            app = review_app(board, refresher, marker or _own_name(out), token, secret)
            app.wsgi_app = _telling(run, app.wsgi_app)  # type: ignore[method-assign, assignment]
            if git_merge.set_up(board.marks_file):
                echo(f"Git will now merge {board.marks_file.name} mark by mark in this clone.")
            serve(app, listener, open_browser)
        else:
            echo("There are no written answers to mark, and no code.")
    finally:
        refresher.close()
    return refresher.now()


def _listen_as_before(out: Path, port: int) -> tuple[socket.socket, str]:
    path = own_folder(out) / f"{sha256(f'{socket.gethostname()} {_login()}'.encode()).hexdigest()[:12]}.address"
    with suppress(OSError, msgspec.DecodeError, UserError):
        status, before = path.lstat(), msgspec.json.decode(path.read_bytes(), type=Address)
        is_private = not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
        if is_private and port in (0, before.port):
            return listen(before.port), before.secret
    listener = listen(port)
    address = Address(listener.getsockname()[1], secrets.token_hex(32))
    with suppress(OSError):  # then an open tab only says that it has lost the server
        path.unlink(missing_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(msgspec.json.encode(address))
    return listener, address.secret


def _telling(run: str, inner: Wsgi) -> Wsgi:
    told = Response(run, mimetype="text/plain", headers={"Cache-Control": "no-store"})

    def app(environ: dict[str, Any], start_response: Any) -> Any:
        return (told if environ.get("PATH_INFO") == "/run" else inner)(environ, start_response)

    return app


def _own_name(out: Path) -> str:
    with suppress(OSError, UnicodeError, subprocess.TimeoutExpired):
        command = ["git", "-C", str(out), "config", "user.name"]
        if name := subprocess.run(command, capture_output=True, encoding="utf-8", timeout=20).stdout.strip():
            return name
    return _login()


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a user with no name, as in some containers
        return "marker"
