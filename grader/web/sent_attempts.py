"""What became of each form that was sent. A GET shows it, so that Back and Reload never send an answer again."""

import secrets
import threading
from urllib.parse import urlencode

from flask import redirect, request
from werkzeug import Response

from grader.web.answering import QuizAttempt

_MOST = 200


class SentAttempts:
    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, QuizAttempt]] = {}
        self._lock = threading.Lock()

    def redirect_to(self, attempt: QuizAttempt, about: object) -> Response:
        """To the address that the form was sent to. `about` is all that must stay as it is for `attempt` to hold."""
        name = secrets.token_hex(8)
        with self._lock:
            self._kept[name] = about, attempt
            if len(self._kept) > _MOST:
                del self._kept[next(iter(self._kept))]
        return redirect(f"{request.base_url}?{urlencode(request.args.to_dict() | {'sent': name})}", 303)

    def asked_for(self, about: object) -> QuizAttempt | None:
        """The one that this request's address names, unless it is out of date."""
        was_about, attempt = self._kept.get(request.args.get("sent", ""), (None, None))
        return attempt if was_about == about else None
