import matplotlib.pyplot as plt
import pandas as pd


def load():
    return pd.read_csv("sales.csv", parse_dates=["day"]).dropna(subset="units").reset_index(drop=True)


def revenue_by_shop(sales):
    return (sales["units"] * sales["price"]).groupby(sales["shop"]).sum().rename("revenue")


def plot_revenue(sales):
    revenue = revenue_by_shop(sales)
    _, axes = plt.subplots()
    axes.bar(revenue.index, revenue)
    axes.set_ylabel("revenue")
    return axes
