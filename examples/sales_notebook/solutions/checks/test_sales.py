import pandas as pd
import pytest
from sales import load, plot_revenue, revenue_by_shop

from grader import expect


@pytest.fixture
def sales(rng):
    shops = rng.permutation(["east", "north", "south"] * 4)
    return pd.DataFrame({"shop": shops, "units": rng.integers(1, 9, 12), "price": rng.uniform(1, 5, 12).round(2)})


def test_load(reference):
    """load reads the dates, and leaves out rows with no units"""
    pd.testing.assert_frame_equal(load(), reference.load())


def test_revenue(reference, sales):
    """revenue_by_shop adds up each shop's sales"""
    expect(revenue_by_shop(sales), reference.revenue_by_shop(sales))


def test_plot(reference, sales):
    """plot_revenue draws a labelled bar for each shop"""
    axes = plot_revenue(sales)
    assert axes.get_ylabel() == "revenue"
    expect(
        [bar.get_height() for bar in axes.patches], reference.revenue_by_shop(sales).to_numpy(), "The list of heights"
    )
