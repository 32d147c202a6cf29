def mean(rng, hidden):
    """The arguments for test_mean. Draw them from `rng`, which is secret when `hidden` is true."""
    for size in (1, 8, 101) if hidden else (3, 10):
        yield (rng.normal(size=size),)
