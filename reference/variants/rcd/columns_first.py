"""Copies the columns once, keeps the residual with the other sign, and updates beta in place."""

import numpy as np


def rcd_least_squares(X, y, beta, eta, coordinates):
    columns = np.ascontiguousarray(X.T)
    residual = y - X.dot(beta)
    for j in coordinates:
        change = 2 * eta * np.sum(columns[j] * residual)
        beta[j] += change
        residual = residual - change * columns[j]
    return list(beta)
