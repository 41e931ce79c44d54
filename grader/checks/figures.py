"""`draw`: attach a picture of the student's values to a check. It is kept only if the check fails."""

from math import isfinite
from typing import Any, Literal

import numpy as np

from grader.model.result import Figure, Numbers
from grader.values.compare import as_numbers
from grader.values.table import snapshot

_MAX_VALUES = 1024


class Sketches:
    """Holds what the running check has drawn. Values of the wrong shape, or too many, draw nothing."""

    def __init__(self) -> None:
        self.pending: dict[str, tuple[Literal["grid", "arrows", "curves"], dict[str, Any], dict[str, Any]]] = {}

    def grid(self, title: str, yours: Any, expected: Any, x_label: str = "", y_label: str = "") -> None:
        """Two heatmaps and their difference."""
        values = {"yours": yours, "expected": expected}
        self.pending[title] = "grid", snapshot(values), {"x_label": x_label, "y_label": y_label}

    def arrows(self, title: str, before: Any, yours: Any, expected: Any) -> None:
        """Arrows in the plane, each argument of shape (n, 2)."""
        self.pending[title] = "arrows", snapshot({"before": before, "yours": yours, "expected": expected}), {}

    def curves(
        self, title: str, yours: Any, expected: Any, x_label: str = "", y_label: str = "", log: bool = False
    ) -> None:
        """One curve, or one for each row."""
        values = {"yours": yours, "expected": expected}
        self.pending[title] = "curves", snapshot(values), {"x_label": x_label, "y_label": y_label, "log": log}

    def finish(self) -> tuple[Figure, ...]:
        figures = []
        for title, (kind, values, labels) in self.pending.items():
            arrays = {name: _table(value) for name, value in values.items()}
            tables = {name: array for name, array in arrays.items() if array is not None}
            shapes = {table.shape for table in tables.values()}
            if len(tables) < len(arrays) or len(shapes) > 1 or (kind == "arrows" and shapes.pop()[1] != 2):
                continue
            rows: dict[str, Any] = {name: _rows(table) for name, table in tables.items()}
            if rows["yours"] != rows["expected"]:  # a difference that cannot be seen is no help
                figures.append(Figure(kind=kind, title=title, **rows, **labels))
        return tuple(figures)


def _table(value: Any) -> np.ndarray[Any, Any] | None:
    array = as_numbers(value)
    if array is None or array.ndim not in (1, 2) or not 0 < array.size <= _MAX_VALUES or array.dtype.kind == "c":
        return None
    return np.atleast_2d(array).astype(float)


def _rows(table: np.ndarray[Any, Any]) -> Numbers:
    rounded = ([float(f"{value:.4g}") for value in row] for row in table.tolist())
    return [[value if isfinite(value) else None for value in row] for row in rounded]


draw = Sketches()
