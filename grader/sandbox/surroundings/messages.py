"""Warnings and log records. The worker filters them as the check would, and the check's process receives the rest."""

import logging
import re
import sys
import warnings
from typing import Any

from grader.sandbox.surroundings.setting import Setting, Tell
from grader.values.table import PLAIN, within

MOST_WARNINGS = 1000  # under one set of filters


class WarningFilters(Setting):
    name, words = "warnings", r"(?i)warn|deprecated_call"
    steers_code = reaches_scripts = False

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self._seen: tuple[Any, list[Any]] = None, []
        self._value: Any = None
        self._count = 0

    def read(self) -> Any:
        filters = warnings.filters
        if filters is not self._seen[0] or filters != self._seen[1]:
            self._seen, self._count = (filters, [*filters]), self._count + 1
            plain = [(action, _pattern(text), kind, _pattern(home), line) for action, text, kind, home, line in filters]
            self._value = self._count, *plain  # the count, since even the same filters show each warning afresh
        return self._value

    def write(self, value: Any) -> None:
        warnings.resetwarnings()
        for action, text, kind, home, line in reversed(value[1:]):
            warnings.filterwarnings(action, text, kind, home, line)
        self._count = 0
        warnings.showwarning = self._show

    def _show(
        self, message: Any, category: Any, filename: str, lineno: int, file: Any = None, line: Any = None
    ) -> None:
        self._count += 1
        if self._count <= MOST_WARNINGS:
            self.tell("warn", message if isinstance(message, Warning) else category(message), filename, lineno)


def _pattern(given: Any) -> str:
    return re.escape(given) + r"\Z" if isinstance(given, str) else given.pattern if given else ""


def show_warning(message: Any, filename: Any, lineno: Any) -> None:
    if isinstance(message, Warning) and type(filename) is str and type(lineno) is int:
        warnings.showwarning(message, type(message), filename[:200], lineno, line="")


class Loggers(Setting):
    """Each logger that the check has given a level or a handler. In the worker, a handler passes records on."""

    name, words = "logging", "caplog|assert(No)?Logs|logging"
    steers_code = reaches_scripts = False

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self._first = {*self._loggers()} - {("", *self._state(logging.root))}
        self._originals: dict[str, tuple[int, list[logging.Handler], bool]] = {}
        self._applied: set[Any] = set()

    def read(self) -> Any:
        return logging.root.manager.disable, *(entry for entry in self._loggers() if entry not in self._first)

    def write(self, value: Any) -> None:
        logging.disable(value[0])
        wanted = {*value[1:]}
        for name, *_ in self._applied - wanted:
            logger = logging.getLogger(name)
            level, logger.handlers, logger.propagate = self._originals.pop(name)
            logger.setLevel(level)
        for name, level, has_handlers, propagates in wanted - self._applied:
            logger = logging.getLogger(name)
            self._originals[name] = logger.level, logger.handlers, logger.propagate
            logger.handlers = [*(logger.handlers if propagates else ()), *[_Forwarder(name, self.tell)] * has_handlers]
            logger.propagate = propagates and logger.propagate
            logger.setLevel(level or logger.level)
        self._applied = wanted

    def _loggers(self) -> list[tuple[str, int, bool, bool]]:
        found = {"": logging.root, **logging.root.manager.loggerDict}
        states = ((name, *self._state(one)) for name, one in found.items() if isinstance(one, logging.Logger))
        return [state for state in states if state[1:] != (0, False, True) and not state[0].startswith("solutions.")]

    def _state(self, logger: logging.Logger) -> tuple[int, bool, bool]:
        return logger.level, bool(logger.handlers), logger.propagate


class _Forwarder(logging.Handler):
    def __init__(self, logger: str, tell: Tell) -> None:
        super().__init__()
        self.logger, self.tell = logger, tell

    def emit(self, record: logging.LogRecord) -> None:
        fields = {name: value for name, value in vars(record).items() if _is_plain(value)}
        args = record.args
        if type(record.msg) is not str or type(args) is not tuple or not all(type(arg) in PLAIN for arg in args):
            fields["msg"], args = record.getMessage(), ()
        error = record.exc_info[1] if record.exc_info else None
        if record.exc_info:
            fields["exc_text"] = logging.Formatter().formatException(record.exc_info)
        self.tell("log", self.logger, tuple(fields.items()), args, error)


def _is_plain(value: Any) -> bool:
    return all(type(part) in (*PLAIN, list, dict, set) for part in within(value))


def show_record(logger: str, fields: Any, args: Any, error: Any) -> None:
    plain = {name: value for name, value in fields if _is_plain(value) and not hasattr(logging.LogRecord, name)}
    record = logging.makeLogRecord(plain)
    record.args = tuple(arg for arg in args if type(arg) in PLAIN)
    record.exc_info = (type(error), error, None) if isinstance(error, BaseException) else None
    for handler in logging.getLogger(logger).handlers:
        if record.levelno >= handler.level and getattr(handler, "stream", None) is not sys.__stderr__:
            handler.handle(record)
