"""K-fold cross-validation of the LASSO. Fill in the five functions, then run `autograder check`.

Throughout, X is a float array of shape (n, d) and y one of shape (n,). Neither n nor d is fixed.
Return NumPy arrays or lists, and plain or NumPy numbers. Do not change the arrays that you are
given. Each function is marked on its own: a bug in one costs nothing in those that call it.

You may add helpers, in this file or beside it, and import the standard library, NumPy, SciPy,
scikit-learn and matplotlib. A call has 5 s and 256 MB, no network, and no other processes.
"""

import numpy as np
from lasso import Lasso

RANDOM_STATE = 547
np.random.seed(RANDOM_STATE)


def create_k_folds(n, k):
    """Assign each of n rows to one of k folds at random: a float array of values 0 to k - 1.

    Grading uses its own copy, which always gives the partition of seed 547.
    """
    return (np.arange(n) % k)[np.random.permutation(n)].astype(float)


def get_fold(X, y, assignments, k):
    """Return X_train, X_test, y_train, y_test, in that order.

    The test rows are those whose entry in `assignments` equals k; folds count from 0. All other
    rows are training rows. Rows may come in any order, so long as each keeps its y.
    """
    raise NotImplementedError


def evaluate(X_train, X_test, y_train, y_test, alpha):
    """Fit Lasso(alpha=alpha) on the training rows; return its mean squared error on the test rows.

    The model has an intercept, and the features are not scaled. The result is a single number.
    """
    raise NotImplementedError


def evaluate_alpha_by_cv(X, y, assignments, alpha):
    """Return the cross-validation error of alpha: the plain mean of the folds' test errors.

    There are max(assignments) + 1 folds. They may differ in size, but each counts the same.
    """
    raise NotImplementedError


def evaluate_alphas_by_cv(X, y, k, alphas):
    """Return (errors, alpha).

    `alphas` is a list in no special order. `errors` holds the cross-validation error of each, in
    the same order, all on the one partition drawn below. `alpha` is the one with the least error.
    """
    assignments = create_k_folds(X.shape[0], k)
    raise NotImplementedError


def evaluate_final_model(X, y, k, alphas):
    """Return (errors, alpha, test_mse).

    `errors` and `alpha` come from k-fold cross-validation on the first 180 rows. Refit on those
    180 with that alpha; `test_mse` is the mean squared error on all the remaining rows.
    """
    X_train, y_train = X[:180], y[:180]
    X_test, y_test = X[180:], y[180:]
    raise NotImplementedError


if __name__ == "__main__":
    generator = np.random.default_rng(RANDOM_STATE)
    X = generator.normal(size=(200, 20))
    y = X[:, :3] @ [3.0, -2.0, 1.5] + 10 + generator.normal(scale=2, size=200)
    print(evaluate_final_model(X, y, k=5, alphas=[1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0]))
