from autograder.maths import equal, same_selection

FORMULAS = {
    "logistic.sigmoid": "σ(z) (1 - σ(z))",
    "logistic.tanh": "1 - tanh(z)^2",
    "logistic.likelihood": "Π_{i=1}^n p_i^(y_i) (1 - p_i)^(1 - y_i)",
    "logistic.gradient": "X^T (p - y)",
    "logistic.hessian": "X^T diag(p ⊙ (1 - p)) X",
    "logistic.hinge": "-t x 1[t w^T x < 1]",
    "logistic.boundary": "2 x1 - x2 + 3 = 0",
    "ridge.solution": "(X^T X + λ I)^-1 X^T y",
    "ridge.freedom": "tr(X (X^T X + λ I)^-1 X^T)",
    "ridge.evidence": "log(det(I + X X^T/λ))",
    "ridge.lasso": "sign(z) max(|z| - λ, 0)",
    "ridge.hessian": "[[2, 2z], [2z, 2z^2 + 2λ]]",
    "ridge.eigenvalues": "{3 ± sqrt(5)}",
    "ridge.step": "0 < η < 1/λ",
    "ridge.map": "argmin_w ‖X w - y‖^2 + λ ‖w‖^2",
    "ridge.risk": "(E[theta_hat] - θ)^2 + Var(theta_hat)",
    "ridge.features": "binom(102, 2)",
    "bayes.rule": "P(B|A) P(A)/(P(B|A) P(A) + P(B|¬A) (1 - P(A)))",
    "bayes.streak": "1/(n + 1)",
}


def formula(question, value):
    return equal(value, FORMULAS[question])


def facts(selected):
    return same_selection(selected, "A C")


def disease(probability):
    mistakes = {"90%": "That is the chance of a positive test for someone who is ill."}
    return equal(probability, "30/1029", rtol=0.01, mistakes=mistakes)
