"""Row loops, under the header that the 2019 template had."""

import os
import sys

import numpy as np

RANDOM_STATE = 547
np.random.seed(RANDOM_STATE)
sys.path.insert(0, os.getcwd() + "/Lasso/")

from lasso import Lasso


def create_k_folds(n, k):
    return np.array([float(i % k) for i in range(n)])[np.random.permutation(n)]


def get_fold(X, y, assignments, k):
    parts = {True: ([], []), False: ([], [])}
    for row, target, fold in zip(X, y, assignments):
        parts[bool(fold == k)][0].append(row)
        parts[bool(fold == k)][1].append(target)
    return parts[False][0], parts[True][0], parts[False][1], parts[True][1]


def evaluate(X_train, X_test, y_train, y_test, alpha):
    model = Lasso(alpha)
    model.fit(X_train, y_train)
    return sum((p - t) ** 2 for p, t in zip(model.predict(X_test), y_test)) / len(y_test)


def evaluate_alpha_by_cv(X, y, assignments, alpha):
    count = np.int(assignments.max()) + 1
    return sum(evaluate(*get_fold(X, y, assignments, i), alpha) for i in range(count)) / count


def evaluate_alphas_by_cv(X, y, k, alphas):
    assignments = create_k_folds(len(X), k)
    errors = [evaluate_alpha_by_cv(X, y, assignments, alpha) for alpha in alphas]
    return errors, alphas[errors.index(min(errors))]


def evaluate_final_model(X, y, k, alphas):
    errors, alpha = evaluate_alphas_by_cv(X[:180], y[:180], k, alphas)
    return [errors, alpha, evaluate(X[:180], X[180:], y[:180], y[180:], alpha)]
