"""pandas, SciPy, scikit-learn and Matplotlib, as their own tests use them."""

import base64

import pytest

from tests.oracle import Oracle

for package in ("pandas", "sklearn"):
    pytest.importorskip(package)

WORK = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression

def totals(table): return table.groupby("k", as_index=False)["v"].sum()
def same(value): return value.copy()
def tidy(table): return table.assign(v=table.v * 2)
def drop_blanks(table): table.dropna(inplace=True)
def daily(series): return series.resample("D").mean()
def latest(table): return table.when.max()
class Sheet:
    def __init__(self, table): self.table = table.copy()
    def total(self): return int(self.table.v.sum())
def adjacency(n): return sparse.eye_array(n, k=1, format="csr")
def row_sums(matrix): return np.asarray(matrix.sum(axis=1)).ravel()
def fit(x, y): return LinearRegression(n_jobs=-1).fit(x, y)
def clusters(x): return len(set(KMeans(2, n_init=1).fit_predict(x)))
def chart(title):
    plt.figure()
    plt.plot([1, 4]); plt.title(title)
    return plt.gca()
def label(axes): axes.set_xlabel("day")
def show(): plt.show()
"""

CHECKS = """
from unittest.mock import patch
import matplotlib.axes, matplotlib.pyplot as plt, numpy as np, pandas as pd, pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.utils.validation import check_is_fitted
import work

@pytest.fixture
def table(): return pd.DataFrame({"k": ["a", "b", "a"], "v": [1, 2, 3]})

def test_totals(table):
    pd.testing.assert_frame_equal(work.totals(table), pd.DataFrame({"k": ["a", "b"], "v": [4, 2]}))
def test_dtypes():
    days = pd.date_range("2030-01-01", periods=2, tz="Europe/Paris")
    table = pd.DataFrame({
        "c": pd.Categorical(["x", None], ["y", "x"], ordered=True), "n": pd.array([1, None], "Int16"), "z": days,
        "o": pd.Series(["a", "b"], dtype=object), "l": [[1], {2}], "s": pd.array(["a", None], "string"),
        "p": pd.period_range("2030-01", periods=2, freq="M"), "i": pd.cut([1, 5], 2), "t": days - days[0],
        "f": np.float32([1, np.nan]), "b": pd.array([True, None], "boolean"), "d": days.date,
    })
    table.index = pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["one", None])
    pd.testing.assert_frame_equal(work.same(table), table, check_index_type=True)
    pd.testing.assert_frame_equal(work.same(table.iloc[:0]), table.iloc[:0])
    pd.testing.assert_frame_equal(work.same(table[[]]), table[[]])
    pd.testing.assert_index_equal(work.same(days), days)
def test_argument_is_left_alone(table):
    work.tidy(table)
    assert table.v.tolist() == [1, 2, 3]
def test_in_place(table):
    table.loc[1, "k"] = None
    work.drop_blanks(table)
    assert table.index.tolist() == [0, 2]
def test_series():
    series = pd.Series([1.0, 3.0], pd.to_datetime(["2030-01-01 01:00", "2030-01-01 02:00"]), name="x")
    pd.testing.assert_series_equal(work.daily(series), series.resample("D").mean())
def test_scalar():
    assert work.latest(pd.DataFrame({"when": pd.to_datetime(["2030-01-02", None])})) == pd.Timestamp("2030-01-02")
def test_kept(table):
    sheet = work.Sheet(table)
    table.loc[0, "v"] = 50
    assert sheet.total() == 6
def test_sparse_result():
    assert work.adjacency(3).format == "csr" and work.adjacency(2).toarray().tolist() == [[0, 1], [0, 0]]
@pytest.mark.parametrize("form", ["csc", "coo", "lil", "dok"])
def test_sparse_argument(form):
    assert work.row_sums(sparse.csr_matrix([[1, 2], [0, 3]]).asformat(form)).tolist() == [3, 3]
def test_estimator():
    model = work.fit(np.array([[0.0], [1.0]]), np.array([1.0, 3.0]))
    check_is_fitted(model)
    assert isinstance(model, LinearRegression) and type(model) is LinearRegression
    assert model.predict([[2.0]]) == pytest.approx([5]) and model.coef_ == pytest.approx([2])
def test_clusters(): assert work.clusters(np.array([[0.0], [0.1], [9.0]])) == 2
def test_axes():
    axes = work.chart("Sales")
    assert isinstance(axes, matplotlib.axes.Axes) and axes.lines[0].get_ydata().tolist() == [1, 4]
def test_current_figure():
    work.chart("Costs")
    assert plt.gca().get_title() == "Costs"
def test_axes_as_argument():
    figure, axes = plt.subplots()
    work.label(axes)
    assert axes.get_xlabel() == "day"
def test_show():
    with patch("matplotlib.pyplot.show") as show: work.show()
    show.assert_called_once()
"""

VARIANTS = {
    "values": ('["v"].sum()', '["v"].max()', '"D").mean()', '"D").sum()', "when.max()", "when.iloc[1]", "k=1", "k=0"),
    "dtype": ("value.copy()", "value.astype(object)", '["v"].sum()', '["v"].sum().astype({"v": float})'),
    "changes": ("return table.assign(v=table.v * 2)", "table['v'] *= 2", "inplace=True", "", "table.copy()", "table"),
    "estimator": ("n_jobs=-1", "fit_intercept=False", "KMeans(2", "KMeans(3", "axis=1", "axis=0"),
    "plots": ("plt.title(title)", "pass", "set_xlabel", "set_ylabel", "plt.show()", "pass"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    packages = ("pandas", "scipy", "sklearn", "matplotlib")
    with Oracle(tmp_path_factory.mktemp("pandas"), WORK, CHECKS, VARIANTS, packages=packages) as opened:
        yield opened


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_verdicts_are_those_of_plain_pytest(oracle, name):
    oracle.assert_agrees(name)


def test_a_failed_check_shows_the_plot_that_it_drew(oracle):
    drawn = {check.id: check.figures for check in oracle.item("plots").checks if check.figures}
    assert [*drawn] == ["test_current_figure"]
    assert base64.b64decode(drawn["test_current_figure"][0].image).startswith(b"\x89PNG")
