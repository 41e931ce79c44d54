"""Values in a few words, without running any of a student's code."""

from typing import Any

from grader.values.table import adapter_for

MOST_SHOWN = 6  # members of a container


def kind_of(value: Any) -> str:
    return adapter_for(value).kind_of(value)


def brief(value: Any, digits: int = 4, depth: int = 0) -> str:
    return adapter_for(value).brief(value, digits, depth)
