"""What a course's checks and known mistakes import."""

__version__ = "0.2.0"
__all__ = ["draw", "expect", "mistake"]

# Nothing is imported up front: `--help` must not wait for NumPy, and `__main__` has yet to make the path safe.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.checks.figures import draw
    from grader.checks.mistakes import mistake
    from grader.values.compare import expect

_HOMES = {"draw": "checks.figures", "expect": "values.compare", "mistake": "checks.mistakes"}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(f"grader.{_HOMES[name]}"), name)
