"""scikit-learn's own model, metric and cross-validation, with a plot and a demo at top level."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import Lasso
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import PredefinedSplit, cross_val_score


def create_k_folds(n, k):
    return np.random.permutation(n) % k * 1.0


def get_fold(X, y, assignments, k):
    test = np.flatnonzero(assignments == k)
    return np.delete(X, test, axis=0), X[test], np.delete(y, test), y[test]


def evaluate(X_train, X_test, y_train, y_test, alpha):
    return mean_squared_error(y_test, Lasso(alpha).fit(X_train, y_train).predict(X_test))


def evaluate_alpha_by_cv(X, y, assignments, alpha):
    folds, scoring = PredefinedSplit(assignments), "neg_mean_squared_error"
    return -cross_val_score(Lasso(alpha), X, y, cv=folds, scoring=scoring, n_jobs=-1).mean()


def evaluate_alphas_by_cv(X, y, k, alphas):
    assignments = create_k_folds(len(X), k)
    errors = np.array([evaluate_alpha_by_cv(X, y, assignments, alpha) for alpha in alphas])
    return errors, np.array(alphas)[errors.argmin()]


def evaluate_final_model(X, y, k, alphas):
    errors, alpha = evaluate_alphas_by_cv(X[:180], y[:180], k, alphas)
    return errors, alpha, evaluate(X[:180], X[180:], y[:180], y[180:], alpha)


demo = np.random.randn(200, 5)
plt.semilogx([0.01, 1], evaluate_final_model(demo, demo[:, 0], 3, [0.01, 1])[0])
plt.savefig("errors.png")
plt.show()
