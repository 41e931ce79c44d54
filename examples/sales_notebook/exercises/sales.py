"""Hand this in as sales.py, or as a notebook called sales.ipynb."""


def load():
    """Read sales.csv into a DataFrame, with `day` as dates. Leave out the rows with no units, and renumber the rest."""
    raise NotImplementedError


def revenue_by_shop(sales):
    """The total of units times price for each shop, as a Series called `revenue`, in order of shop."""
    raise NotImplementedError


def plot_revenue(sales):
    """Draw one bar for each shop's revenue, label the y axis `revenue`, and return the axes."""
    raise NotImplementedError
