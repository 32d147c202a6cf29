import numpy as np


def rcd_least_squares(X, y, beta, eta, coordinates):
    columns = np.ascontiguousarray(X.T)
    residual = y - X.dot(beta)
    for j in coordinates:
        change = 2 * eta * np.sum(columns[j] * residual)
        beta[j] += change
        residual = residual - change * columns[j]
    return list(beta)
