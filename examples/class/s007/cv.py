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
    model = Lasso(alpha=alpha).fit(X_train, y_train)
    return np.mean((model.predict(X_test) - y_test) ** 2)


def evaluate_alpha_by_cv(X, y, assignments, alpha):
    count = int(assignments.max()) + 1
    total = 0
    for fold in range(count):
        total += evaluate(*get_fold(X, y, assignments, fold), alpha)
    return total / count


def evaluate_alphas_by_cv(X, y, k, alphas)
    assignments = create_k_folds(len(X), k)
    errors = []
    for alpha in alphas:
        errors.append(evaluate_alpha_by_cv(X, y, assignments, alpha))
    return errors, alphas[errors.index(min(errors))]


def evaluate_final_model(X, y, k, alphas):
    errors, alpha = evaluate_alphas_by_cv(X[:180], y[:180], k, alphas)
    return errors, alpha, evaluate(X[:180], X[180:], y[:180], y[180:], alpha)


if __name__ == "__main__":
    X = np.random.randn(200, 20)
    print(evaluate_final_model(X, X[:, 0], 5, [1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0]))
