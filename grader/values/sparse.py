"""SciPy's sparse matrices and arrays, in every format."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from grader.values.compare import Comparison, wrong_kind
from grader.values.describe import brief
from grader.values.table import Adapter, register

_FORMATS = ("csr", "csc", "coo", "bsr", "dia", "dok", "lil")
_CLASSES = {name: getattr(sparse, name) for form in _FORMATS for name in (f"{form}_matrix", f"{form}_array")}
_LONGEST_SIDE = 1 << 24


@register
class SparseMatrix(Adapter):
    name, kinds, library = "scipy.sparse", tuple(_CLASSES.values()), "scipy"
    is_mutable = True

    def accepts(self, value: Any) -> bool:
        return bool(value.ndim == 2)

    def parts(self, value: Any) -> Sequence[Any]:
        name = next(name for name, kind in _CLASSES.items() if isinstance(value, kind))
        if value.format in ("csr", "csc"):  # as they are, with any zeros and repeats that they store
            return name, *map(int, value.shape), value.data, value.indices, value.indptr
        entries = value.tocoo()
        return name, *map(int, value.shape), entries.data, entries.row, entries.col

    def build(self, *parts: Any) -> Any:
        name, rows, columns, *arrays = parts
        if max(rows, columns) > _LONGEST_SIDE or not all(type(array) is np.ndarray for array in arrays):
            raise ValueError("not a sparse matrix")
        if name[:3] in ("csr", "csc"):
            matrix = _CLASSES[name]((*arrays,), shape=(rows, columns))
            matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
            return matrix
        return _CLASSES[name](sparse.coo_matrix((arrays[0], (arrays[1], arrays[2])), shape=(rows, columns)))

    def size(self, value: Any) -> int:
        return 100 + int(value.nnz)

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        return value.copy()

    def overwrite(self, target: Any, content: Any) -> None:
        vars(target).update(vars(type(target)(content, copy=True)))

    def kind_of(self, value: Any) -> str:
        return f"a sparse matrix of shape {value.shape}"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return f"<sparse matrix of shape {value.shape}>"

    def difference(self, got: Any, want: Any, comparison: Comparison) -> str | None:
        if not isinstance(got, self.kinds):
            return wrong_kind(got, want)
        if got.shape != want.shape:  # type: ignore[attr-defined]
            return f"has shape {got.shape}; expected {want.shape}."  # type: ignore[attr-defined]
        got, want = sparse.csr_matrix(got), sparse.csr_matrix(want)
        if comparison.dtype and got.dtype != want.dtype:
            return f"has dtype {got.dtype}; expected {want.dtype}."
        rows, columns = ((got != 0) + (want != 0)).nonzero()
        mine, theirs = (np.asarray(one[rows, columns]).ravel() if len(rows) else np.zeros(0) for one in (got, want))
        if (right := comparison.close(mine, theirs)).all():
            return None
        at = right.argmin()
        first = f"[{rows[at]}, {columns[at]}], is {brief(mine[at], 10)}; expected {brief(theirs[at], 10)}"
        return f"is wrong in {(~right).sum()} of its entries. The first, {first}."
