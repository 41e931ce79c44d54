"""State that the student's code changes in its own process alone. A check that reads its own copy cannot judge that.

Carrying it back would let a student steer the libraries on which the check relies.
"""

import decimal
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np


def _loggers() -> Any:
    found = {"": logging.root, **logging.root.manager.loggerDict}.items()
    states = [
        (name, one.level, len(one.handlers), one.propagate) for name, one in found if isinstance(one, logging.Logger)
    ]
    return [state for state in states if state[1:] != (0, 0, True)]


def _pandas_options() -> Any:
    return repr(getattr(sys.modules.get("pandas._config.config"), "_global_config", None))


def _torch_modes() -> Any:
    torch = sys.modules.get("torch")
    return torch and (torch.is_grad_enabled(), torch.get_default_dtype())


# By what a report calls it: the words with which a check reads it, and its present value.
_STATES: dict[str, tuple[str, Callable[[], Any]]] = {
    "the environment": (
        r"(?<!patch\.dict\(os\.)(?<!in os\.)\benviron\b(?!\s*[\[,\"']|\.(get|pop|set))"
        # A name that is worked out as the check runs is not among those that are carried back.
        r"|(environ(\[|\.get\()|getenv\()(?!\s*[\"']\w+[\"']\s*[],)])(?![^]\n]*] *=[^=])"
        r"|([\w)\]]|\}\w*[\"'])(?<! not)( not)? in os\.environ",
        lambda: {**os.environ},
    ),
    "a logger's settings": (r"\.(level|handlers|propagate|getEffectiveLevel|isEnabledFor|hasHandlers)\b", _loggers),
    "`sys.path`": (r"sys\.path\b(?!\.(insert|append|extend|remove))", lambda: [*sys.path]),
    "the warning filters": (r"warnings\.filters", lambda: [*warnings.filters]),
    "the decimal context": (r"getcontext\(", lambda: (decimal.getcontext().prec, decimal.getcontext().rounding)),
    "NumPy's settings": (r"geterr\(|get_printoptions\(", lambda: (np.geterr(), np.get_printoptions())),
    "pandas' options": (r"get_option\(|(pd|pandas)\.options\.", _pandas_options),
    "PyTorch's settings": (r"is_grad_enabled\(|get_default_dtype\(", _torch_modes),
}
_VERSIONS = "a tensor's `_version`"


def read_by(source: str) -> tuple[str, ...]:
    found = [name for name, (words, _) in _STATES.items() if re.search(words, source)]
    return *found, *[_VERSIONS] * bool(re.search(r"\._version\b", source))


def values_of(names: Iterable[str], arguments: Iterable[Any]) -> dict[str, Any]:
    return {
        name: [getattr(one, "_version", 0) for one in arguments] if name == _VERSIONS else _STATES[name][1]()
        for name in names
    }
