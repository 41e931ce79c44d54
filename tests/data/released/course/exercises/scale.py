def double(x):
    """Return twice the array x."""
    raise NotImplementedError
