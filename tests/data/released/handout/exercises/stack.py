def quadruple(x):
    """Return four times the array x."""
    raise NotImplementedError
