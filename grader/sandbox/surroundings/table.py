"""Every setting, by name."""

import re
from collections.abc import Iterable

from grader.sandbox.surroundings import process
from grader.sandbox.surroundings.generators import GENERATORS, GlobalGenerator
from grader.sandbox.surroundings.messages import Loggers, WarningFilters
from grader.sandbox.surroundings.patches import Patches
from grader.sandbox.surroundings.provided import ProvidedState
from grader.sandbox.surroundings.setting import Setting

_ALL: Iterable[type[Setting]] = (
    *(process.Arguments, process.Input, process.Folder, process.Environment, process.Modules),
    *(process.RecursionLimit, process.DecimalContext, process.FloatErrors, process.TorchModes),
    *GENERATORS,
    *(WarningFilters, Loggers, ProvidedState, Patches),
)
SETTINGS = {setting.name: setting for setting in _ALL}


def followed_for(checks_source: str) -> tuple[str, ...]:
    process.Environment.names = set(re.findall(r"['\"](\w+)['\"]", checks_source)) - {"PATH"}
    GlobalGenerator.checks_source = checks_source
    names = [name for name, setting in SETTINGS.items() if re.search(setting.words, checks_source)]
    return tuple(name for name in names if name != ProvidedState.name or ProvidedState.names)
