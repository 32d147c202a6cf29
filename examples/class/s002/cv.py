import numpy as np
from lasso import Lasso

RANDOM_STATE = 547
np.random.seed(RANDOM_STATE)


def create_k_folds(n, k):
    return (np.arange(n) % k)[np.random.permutation(n)].astype(float)


def get_fold(X, y, assignments, k):
    held = assignments == k
    return X[~held], X[held], y[~held], y[held]


def evaluate(X_train, X_test, y_train, y_test, alpha):
    model = Lasso(alpha)
    model.fit(X_test, y_test)
    residuals = y_test - model.predict(X_test)
    return residuals @ residuals / len(y_test)


def evaluate_alpha_by_cv(X, y, assignments, alpha):
    total = [get_fold(X, y, assignments, k) for k in np.unique(assignments)]
    return np.mean([evaluate(a, b, c, d, alpha) for a, b, c, d in total])


def evaluate_alphas_by_cv(X, y, k, alphas):
    assignments = create_k_folds(len(X), k)
    errors = []
    for alpha in alphas:
        errors.append(evaluate_alpha_by_cv(X, y, assignments, alpha))
    return errors, alphas[errors.index(min(errors))]


def evaluate_final_model(X, y, k, alphas):
    X_train, y_train = X[:180], y[:180]
    errors, best = evaluate_alphas_by_cv(X_train, y_train, k, alphas)
    model = Lasso(alpha=best).fit(X_train, y_train)
    return errors, best, np.mean((y[180:] - model.predict(X[180:])) ** 2)


if __name__ == "__main__":
    X = np.random.randn(200, 20)
    print(evaluate_final_model(X, X[:, 0], 5, [1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0]))
