"""A Flask app that only this user's browser can reach.

Every address starts with a secret token (/TOKEN/...), so build links with `url_for`. The token is in the path
because a browser sends a cookie to every port of a host, and so to any other local server.

Templates come from web/templates, then from the reports'. Scripts go in web/static: inline ones are blocked.
In tests, `app.test_client().get("/")` adds the token by itself.
"""

import mimetypes
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from wsgiref.util import shift_path_info

import click
from flask import Flask, Response, url_for
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.serving import WSGIRequestHandler, make_server

from grader.model.errors import GraderError, UserError
from grader.model.text import visible
from grader.report.html import environment

ADDRESS = "127.0.0.1"
MAX_REQUEST_BYTES = 2_000_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # "no-referrer" would make a form's Origin "null"
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}

Wsgi = Callable[[dict[str, Any], Any], Iterable[bytes]]


def create_app(name: str, token: str | None = None) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which browsers will not run
    app = Flask(name, root_path=str(Path(__file__).parent))
    token = token or secrets.token_urlsafe(16)
    app.config.update(APPLICATION_ROOT=f"/{token}", MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    reports = environment()
    assert reports.loader
    templates = reports.overlay(loader=ChoiceLoader([PackageLoader("grader.web"), reports.loader]))
    templates.globals = {**reports.globals, "url_for": url_for}
    app.jinja_env = templates  # type: ignore[assignment]
    app.wsgi_app = _guarded(app.wsgi_app, token)  # type: ignore[method-assign, assignment]
    app.register_error_handler(GraderError, _show_error)
    return app


def run(app: Flask, port: int, open_browser: bool) -> None:
    serve(app, listen(port), open_browser)


def listen(port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        return socket.create_server((ADDRESS, port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise UserError(f"Cannot listen on port {port}: {cause}. Choose another --port.") from error


def serve(app: Flask, listener: socket.socket, open_browser: bool) -> None:
    """Until Ctrl-C."""
    with listener:
        server = make_server(ADDRESS, 0, app, threaded=True, request_handler=_Quiet, fd=listener.fileno())
        url = f"http://{ADDRESS}:{listener.getsockname()[1]}{app.config['APPLICATION_ROOT']}/"
        with suppress(KeyboardInterrupt):
            click.echo(f"Open {url}\nPress Ctrl-C to stop.")
            if open_browser:
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            server.serve_forever()


def status_of(error: GraderError) -> int:
    return 400 if isinstance(error, UserError) else 500


class _Quiet(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Requests are not logged: they are noise, and each holds the token."""


def _guarded(inner: Wsgi, token: str) -> Wsgi:
    def guard(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            return start_response(
                status, [*(pair for pair in headers if pair[0] not in HEADERS), *HEADERS.items()], *rest
            )

        if not environ.get("SCRIPT_NAME"):
            shift_path_info(environ)
        refusal = _refusal(environ, token)
        return (_plain(refusal, 403) if refusal else inner)(environ, start)

    return guard


def _refusal(environ: dict[str, Any], token: str) -> str:
    # Any port is allowed in Host, so that a forwarded one works.
    host = environ.get("HTTP_HOST", "")
    if host.partition(":")[0] not in (ADDRESS, "localhost"):
        return f"This server answers only to {ADDRESS} and localhost."
    if environ.get("HTTP_ORIGIN") not in (None, f"http://{host}"):
        return "This server answers only to its own pages."
    if not secrets.compare_digest(environ["SCRIPT_NAME"].encode(), f"/{token}".encode()):
        return "Open the whole address that the terminal shows. It changes each time the command starts."
    return ""


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")


def _show_error(error: GraderError) -> Response:
    return _plain(visible(str(error)), status_of(error))
