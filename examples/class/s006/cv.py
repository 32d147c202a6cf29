import numpy as np
from lasso import Lasso

RANDOM_STATE = 547
np.random.seed(RANDOM_STATE)


def create_k_folds(n, k):
    return (np.arange(n) % k)[np.random.permutation(n)].astype(float)


def get_fold(X, y, assignments, k):
    held = np.where(assignments == k)[0]
    return np.delete(X, held, axis=0), X[held], np.delete(y, held), y[held]


def evaluate(X_train, X_test, y_train, y_test, alpha):
    model = Lasso(alpha)
    model.fit(X_train, y_train)
    residuals = y_test - model.predict(X_test)
    return residuals @ residuals / len(y_test)


def evaluate_alpha_by_cv(X, y, assignments, alpha):
    count = int(assignments.max()) + 1
    total = 0
    for fold in range(count):
        total += evaluate(*get_fold(X, y, assignments, fold), alpha)
    return total / count


def evaluate_alphas_by_cv(X, y, k, alphas):
    assignments = create_k_folds(X.shape[0], k)
    errors = np.array([evaluate_alpha_by_cv(X, y, assignments, a) for a in alphas])
    return errors, alphas[np.argmax(errors)]


def evaluate_final_model(X, y, k, alphas):
    errors, alpha = evaluate_alphas_by_cv(X[:180], y[:180], k, alphas)
    return errors, alpha, evaluate(X[:180], X[180:], y[:180], y[180:], alpha)


if __name__ == "__main__":
    X = np.random.randn(200, 20)
    print(evaluate_final_model(X, X[:, 0], 5, [1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0]))
