import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from sales import best_sellers, clean, takings, with_regions, with_totals

sizes = pytest.mark.parametrize("rows", [10, 100, 1000])


@pytest.fixture
def orders(rows):
    rng = np.random.default_rng(rows)
    return pd.DataFrame(
        {
            "order": np.arange(rows),
            "shop": rng.choice(["north", "south", "harbour"], rows),
            "item": rng.choice(["tea", "rice", "soap", "salt", "oil"], rows),
            "price": rng.uniform(1, 9, rows).round(2),
            "count": rng.integers(1, 6, rows),
        }
    )


@sizes
def test_clean(orders):
    untidy = pd.concat([orders.assign(shop=" " + orders["shop"].str.upper()), orders.head(3)])
    assert_frame_equal(clean(untidy), orders)


@sizes
def test_totals(orders):
    assert np.allclose(with_totals(orders)["total"], orders["price"] * orders["count"])
    assert "total" not in orders


@sizes
def test_takings(orders):
    expected = (orders["price"] * orders["count"]).groupby(orders["shop"]).sum()
    assert_series_equal(takings(orders), expected, check_names=False)


@sizes
def test_best_sellers(orders):
    sold = orders.groupby("item")["count"].sum()
    assert sold[best_sellers(orders, 2)].tolist() == sold.nlargest(2).tolist()


@sizes
def test_regions(orders):
    joined = with_regions(orders, pd.DataFrame({"shop": ["north", "south"], "region": ["hills", "plain"]}))
    assert joined["region"].isna().tolist() == (orders["shop"] == "harbour").tolist()
