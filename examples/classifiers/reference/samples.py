"""Typed answers for `autograder verify`: the credit each must get, and a phrase it is told."""

SAMPLES = [
    ("logistic.sigmoid", "e^-z/(1 + e^-z)^2", "full", ""),
    ("logistic.gradient", "X.T @ (sigmoid(X @ w) - y)", "full", ""),
    ("logistic.gradient", "X^T (y - p)", "zero", "sign is wrong"),
    ("logistic.gradient", "X (p - y)", "zero", "shapes do not fit"),
    ("logistic.hessian", "Σ_i p_i (1 - p_i) x_i x_i^T", "full", ""),
    ("logistic.hinge", "-t x", "zero", "condition is missing"),
    ("logistic.facts", "A, C, D", "zero", "D should not"),
    ("ridge.solution", "(X^T X)^-1 X^T y", "zero", "λ is missing"),
    ("ridge.lasso", "z - λ if z > λ, z + λ if z < -λ, 0 otherwise", "full", ""),
    ("ridge.step", "η ∈ (0, 2/λ)", "zero", "off by a constant factor"),
    ("ridge.step", "η ≤ 1/λ", "staff", ""),
    ("ridge.risk", "Var(theta_hat)", "zero", "is missing"),
    ("ridge.features", "5,151 or 5,150", "staff", ""),
    ("bayes.test", "90/3087 ≈ 0.029", "full", ""),
    ("bayes.test", "0.9", "zero", "someone who is ill"),
]
