"""Keep a check's patches away from the engine, which runs in the same two processes."""

import builtins
import sys
from types import ModuleType, SimpleNamespace

_COPIED = ("os", "time", "signal", "math", "traceback", "numpy")


def shield_from_patches() -> None:
    """Give each of the grader's modules the built-ins and library functions as they are now.

    A spy on `sorted` then counts only the student's calls, and a fake `time.sleep` does not stop the watchdog.
    """
    plain = {name: value for name, value in vars(builtins).items() if not name.startswith("_")}
    copies: dict[str, SimpleNamespace] = {}
    for module in [module for name, module in sys.modules.items() if name.startswith("grader.")]:
        space = vars(module)
        for name, value in [*space.items()]:
            if type(value) is ModuleType and value.__name__ in _COPIED:
                if value.__name__ not in copies:
                    copies[value.__name__] = SimpleNamespace(**vars(value))
                    if value.__name__ == "os":
                        copies["os"].path = SimpleNamespace(**vars(value.path))
                space[name] = copies[value.__name__]
        space.update(plain | space)
