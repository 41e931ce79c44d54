import pytest

from grader.values.table import adapter_for

pd = pytest.importorskip("pandas")


def table():
    columns = {
        "number": [1.5, None],
        "text": pd.array(["a", None], "string"),
        "kind": pd.Categorical(["x", "y"]),
        "whole": pd.array([1, None], "Int64"),
        "day": pd.to_datetime(["2020-01-01", None]),
        "zoned": pd.to_datetime(["2020-01-01", None], utc=True),
        "list": [[1], [2]],
    }
    made = pd.DataFrame(columns, index=["p", "q"])
    made.attrs["units"] = ["kg"]
    return made


@pytest.mark.parametrize("column", [None, *table()])
def test_reading_is_no_change(column):
    value = table()[column] if column else table()
    state = adapter_for(value).state(value)
    str(value), value.isna().sum(), value.loc["p"]
    assert not adapter_for(value).has_changed(value, state)


@pytest.mark.parametrize(
    "change",
    [
        *(f"t.loc['q', '{column}'] = t.loc['p', '{column}']" for column in table() if column != "list"),
        "t.at['p', 'list'].append(2)",
        "t.index.name = 'row'",
        "t.columns.name = 'field'",
        "t.attrs['units'].clear()",
        "t['new'] = 0",
        "del t['text']",
        "t.index = t.index[::-1]",
        "s.iloc[0] = 2",
        "s.name = 'other'",
        "s.index.name = 'row'",
    ],
)
def test_each_change_in_place_is_seen(change):
    values = {"t": table(), "s": table()["number"].copy()}
    value = values["s" if change.startswith("s.") else "t"]
    state = adapter_for(value).state(value)
    exec(change, values)
    assert adapter_for(value).has_changed(value, state)
