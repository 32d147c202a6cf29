def entropy(rng, hidden):
    for size in (1, 6, 40) if hidden else (2, 5):
        yield (rng.permutation([0.0, *rng.dirichlet([1] * size)]),)


def mutual_information(rng, hidden):
    for rows, columns in [(2, 5), (6, 3)] if hidden else [(2, 2), (3, 4)]:
        yield (rng.dirichlet([1] * rows * columns).reshape(rows, columns),)
