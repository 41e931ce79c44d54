"""`expect` explains how tables, tensors and sparse matrices differ, and hostile ones are refused."""

import re

import numpy as np
import pytest
from scipy import sparse

from grader import expect
from grader.values.table import adapter_for


def assert_differs(got, want, message, **options):
    expect(want, want, **options)
    with pytest.raises(AssertionError, match=re.escape(message)):
        expect(got, want, **options)


def test_tables():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"k": ["a", None], "v": [1.0, np.nan]})
    expect(table.assign(v=table.v + 1e-9), table)
    assert_differs(table.k, table, "is a Series of 2; expected a table of 2 rows and 2 columns")
    assert_differs(table[["v", "k"]], table, "the right columns in the wrong order")
    assert_differs(table.rename(columns={"v": "w"}), table, "It lacks ['v']. It should not have ['w'].")
    assert_differs(table[:1], table, "has 1 rows; expected 2")
    assert_differs(table.set_axis([3, 0]), table, "has the row labels [3, 0]; expected [0, 1]")
    assert_differs(table.fillna({"v": 0}), table, "column 'v', which differs in 1 of 2 rows. The first, at 1, is 0.0")
    assert_differs(table.assign(k=["b", None]), table, "at 0, is 'b'; expected 'a'")
    assert_differs(table.astype({"v": "f4"}), table, "has dtype float32; expected float64", dtype=True)
    assert_differs(table, "k", "is a table of 2 rows and 2 columns; expected the text 'k'")
    with pytest.raises(ValueError, match="not a zone"):
        adapter_for(pd.Timestamp(0)).build(np.datetime64(0, "s"), "dateutil//etc/passwd")


def test_tensors():
    torch = pytest.importorskip("torch")
    want = torch.ones(2, 2, requires_grad=True) * 2
    assert_differs(want.T[0], want, "has shape (2,); expected (2, 2)")
    assert_differs(want.detach().numpy(), want, "is an array of shape (2, 2); expected a tensor of shape (2, 2)")
    assert_differs(want.tril(), want, "wrong in 1 of 4 entries. The worst, [0, 1], is 0.0; expected 2.0")
    assert_differs(want.bfloat16(), want, "has dtype torch.bfloat16; expected torch.float32", dtype=True)


def test_sparse_matrices():
    want = sparse.csr_matrix([[0, 2.0], [0, 0]])
    expect(want.tocoo(), want)
    assert_differs(want.toarray(), want, "expected a sparse matrix of shape (2, 2)")
    assert_differs(want.T, want, "is wrong in 2 of its entries. The first, [0, 1], is 0.0; expected 2.0")
    with pytest.raises(ValueError, match="ind"):
        adapter_for(want).build("csr_matrix", 2, 2, want.data, np.array([10**6]), want.indptr)
