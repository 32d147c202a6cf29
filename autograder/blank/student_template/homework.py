def mean(values):
    """Return the mean of a non-empty array of numbers."""
    raise NotImplementedError
