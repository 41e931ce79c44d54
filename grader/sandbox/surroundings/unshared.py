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
    return torch and (torch.is_grad_enabled(), torch.get_default_dtype(), torch.initial_seed())


# By what a report calls it: the words with which a check reads it, and its present value.
_STATES: dict[str, tuple[str, Callable[[], Any]]] = {
    "the environment": (
        r"(?<!patch\.dict\(os\.)(?<!in os\.)\benviron\b(?!\s*[\[,\"']|\.(get|pop|set))",
        lambda: {**os.environ},
    ),
    "a logger's settings": (r"\.(level|handlers|propagate|getEffectiveLevel|isEnabledFor|hasHandlers)\b", _loggers),
    "the warning filters": (r"warnings\.filters", lambda: [*warnings.filters]),
    "the decimal context": (r"getcontext\(", lambda: (decimal.getcontext().prec, decimal.getcontext().rounding)),
    "NumPy's settings": (r"geterr\(|get_printoptions\(", lambda: (np.geterr(), np.get_printoptions())),
    "pandas' options": (r"get_option\(|(pd|pandas)\.options\.", _pandas_options),
    "PyTorch's settings": (r"is_grad_enabled\(|get_default_dtype\(|initial_seed\(", _torch_modes),
}


def read_by(source: str) -> tuple[str, ...]:
    return tuple(name for name, (words, _) in _STATES.items() if re.search(words, source))


def values_of(names: Iterable[str]) -> dict[str, Any]:
    return {name: _STATES[name][1]() for name in names}
