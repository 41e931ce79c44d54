import pandas as pd


def clean(orders):
    kept = orders.dropna(subset=["price"]).drop_duplicates("order")
    return kept.assign(shop=kept["shop"].str.strip().str.lower()).reset_index(drop=True)


def with_totals(orders):
    return orders.assign(total=orders["price"] * orders["count"])


def takings(orders):
    return with_totals(orders).groupby("shop")["total"].sum()


def best_sellers(orders, n):
    return orders.groupby("item")["count"].sum().sort_values(ascending=False, kind="stable").head(n).index.tolist()


def with_regions(orders, shops):
    return pd.merge(orders, shops, on="shop", how="left")
