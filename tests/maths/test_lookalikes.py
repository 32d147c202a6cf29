"""Signs that mean one thing in code or in print, and another in a formula. Model-written."""

from functools import partial

import pytest

from autograder.maths import (
    YES_OR_NO,
    Choices,
    Equation,
    Expression,
    Matrix,
    Number,
    Objective,
    PointSet,
    Selection,
    Symbols,
    Unreadable,
    entrywise,
    equal,
    proportional,
    same_choices,
    same_selection,
    tight_bound,
)
from tests.maths.test_notation import cases, earned

ARRAYS = Symbols(shapes={"A": "n n", "X": "n d", "x y": "n", "w": "d"}, positive="lambda")
ARRAY, ROOTS = Expression(ARRAYS), Equation(Symbols(real="x"), "x")
LABELS = Expression(Symbols(shapes={"y p": "n"}, values={"y": "0 1", "p": "0 1"}))
COUNTS = Expression(Symbols(whole="n k", small="p"))
LIST, SET = (Expression(Symbols(), role=role) for role in ("list", "set"))


def bound(value, key):
    return tight_bound(value, floor=key)


NUMBERS = [
    *cases(Number(), "1/8", full=["12½%"]),
    *cases(Number(), "1/2", full=[r"1\frac{1}{6} + 2\frac{1}{6}"]),
    *cases(Number(), "1/12", partial(equal, rtol=0.01), staff=["0.08(3)", "0·0833"]),
    *cases(Number(), "0.0025", staff=["2.5×10-3"]),
    *cases(Number(), "120", staff=["10×9×8 / 3×2×1"]),
    *cases(Number(), "3", full=["log(1,000)/log(10)", "³√27", r"\sqrt[3]27"]),
    *cases(Number(), "-3 ln(2)", staff=["ln(0.5)^3"]),
    *cases(Matrix(2, 2), [[1.5, -0.5], [-2, 1]], entrywise, full=["[[1½, -½], [-2, 1]]"]),
    *cases(
        Matrix(2, 2),
        [[4, 1], [1, 9]],
        entrywise,
        full=["| | x1 | x2 |\n|---|---|---|\n| x1 | 4 | 1 |\n| x2 | 1 | 9 |"],
    ),
    *cases(LIST, "(784, 256, 128)", staff=["784,256,128", "784 256 128"]),
    *cases(SET, "{0, 3}", full=["λ=0 ∨ λ=3", "λ1=3 λ2=0"], staff=["λ=0,3"]),
    *cases(SET, "{-1, 2, 2}", full=["λ1=λ2=2, λ3=-1"]),
]

CODE = [
    *cases(LABELS, "(1/n) Σ_i 1[y_i ≠ p_i]", full=["np.mean(y!=p)", "mean(y~=p)"]),
    *cases(ROOTS, "-2 ≤ x ≤ 2", full=["x≥-2 & x≤2", "x<=2 && x>=-2"]),
    *cases(Expression(Symbols(real="x")), "1[x > 0]", staff=["~(x > 0)"]),
    *cases(COUNTS, "ceil(n/k)", full=["-(-n//k)"]),
    *cases(ARRAY, "A A x", staff=["(A.^2)*x", "np.power(A, 2) @ x"]),
    *cases(ARRAY, "x_1", full=["x[0]"], staff=["x[1]", "x(1)"]),
    *cases(ARRAY, "x_n - x_1", full=["x[n-1] - x[0]"]),
    *cases(ARRAY, "Σ_{i=2}^n x_i", full=["sum(x[i] for i in range(1, n))"]),
    *cases(ARRAY, "Σ_i x_i^2", zero=["sum(x)^2", "sum(x).^2"]),
    *cases(ARRAY, "A_{12}", staff=["A(1,2)"]),
    *cases(ARRAY, "(1 - λ) w", full=["w *= 1 - λ"], zero=["w *= λ"]),
    *cases(Expression(Symbols(shapes={"x w": "2"})), "w^T x", full=["w[0]*x[0] + w[1]*x[1]"]),
]

PRINT = [
    *cases(ARRAY, "(A^{-1})_{ji}", full=["A^{-1}_{ji}"]),
    *cases(ARRAY, "Σ_k A_{ik} A_{kj}", staff=["A^2_{ij}"]),
    *cases(ARRAY, "Σ_i x_i y_i", staff=["Σ_{i=1}^n x_k y_k"]),
    *cases(COUNTS, "binom(n, k) p^k", staff=[r"\begin{pmatrix}n\\k\end{pmatrix} p^k"]),
    *cases(Expression(Symbols(real="m s")), "N(m, s^2)", staff=["m + N(0, s^2)"]),
    *cases(Expression(Symbols(real="y")), "N(1, 2)", full=["N(y | 1, 2)"], zero=["N(y | 2, 2)"]),
    *cases(Expression(Symbols(real="x y")), "(2x, -3)", staff=["(∂f/∂y, ∂f/∂x) = (2x, -3)"]),
    *cases(
        Expression(Symbols(real="x y")),
        "[[2y, x + y], [x + y, 6x]]",
        full=["[ 2y   x+y ]\n[ x+y  6x ]"],
    ),
    *cases(Objective(ARRAYS, "w"), "argmin ‖Xw - y‖^2 + λ‖w‖_1", staff=["min ‖Xw - y‖^2 + λ|w|"]),
    *cases(
        Expression(Symbols(whole="T"), role="bound"),
        "T^(2/3)",
        bound,
        staff=["O(T^0.67)", "O(T^2/3)"],
    ),
    *cases(
        Selection("A B C"),
        "A C",
        same_selection,
        full=["(a) T (b) F (c) T", "True, False, True"],
        zero=["T, T, T"],
        staff=["A..C", r"A and $\boxed{C}$", r"B, $\boxed{A, C}$"],
    ),
]

PASTED = [
    *cases(ARRAY, "(X^T X)^-1 X^T y", staff=["(X'X)-1X'y"]),
    *cases(Expression(Symbols(positive="x a")), "a e^(-a x)", staff=["a e\u2212ax", "a e(-ax)"]),
    *cases(Number(), "π/4", staff=["tan-1(1)"]),
    *cases(Number(), "log2(3)", staff=["log 2 (3)", "Log[2,3]"]),
    *cases(Number(), "7/8", staff=["20+15/40", "100-12.5%"]),
    *cases(COUNTS, "binom(n + k, k)", full=["(n + k choose k)"], staff=["n + k choose k"]),
    *cases(ARRAY, "max(0, x)", full=["np.maximum(x, 0)"], staff=["np.max(x, 0)"]),
    *cases(ARRAY, "Σ_i X_i", staff=["sum(X, 1)"]),
    *cases(
        Matrix(2, 2),
        [[1, 2], [-3, 4]],
        entrywise,
        staff=["[[1;-3] [2;4]]", "col1: 1, -3\ncol2: 2, 4", "1 2\n- 3 4"],
    ),
    *cases(
        Selection("A B C"),
        "A C",
        same_selection,
        zero=["A, B, C", "**A, B, C**", r"\boxed{A, B, C}"],
        staff=["**A**\nB\n**C**", r"\boxed{A} B \boxed{C}", "☑ A\n☒ B\n☑ C", "(A) B (C)", "A:C"],
    ),
]

# Each of these had a part of it dropped, or tied to the wrong thing.
JOINS = [
    *cases(ROOTS, "x = 3", full_or_staff=["2x-6=0 ⇔ x=3", "2x=6  x=3", "6-2x=0\n-2x=-6\nx=3"]),
    *cases(Number(), "0.4", staff=["p=0.6 | q=0.4", "p=0.4 ∧ q=0.6", "p =/= 0.4"]),
    *cases(ARRAY, "X^T y - λ w", full=[r"\begin{aligned} g &= X^T y - \\ &- λw \end{aligned}"]),
    *cases(
        ARRAY,
        "X^T (X w - y)",
        full=["e = Xw - y\nAnswer: X^T e"],
        staff=["r = Xw\nr -= y\nAnswer: X^T r"],
    ),
    *cases(
        ARRAY,
        "x^T A y",
        full=[r"\sum_{i=1,j=1}^n x_i A_{ij} y_j", "Σ_i x_i f_i, where f_j = Σ_i A_{ji} y_i"],
        staff=["Σ x_i A_{ij} y_j"],
    ),
    *cases(ARRAY, "Σ_i x_i", full=[r"\sum_{i=n}^1 x_i"]),
    *cases(
        Expression(Symbols(), parts="mean variance"),
        "mean = 2, variance = 3",
        staff=["2 (variance), 3 (mean)"],
    ),
]

STEP = Expression(Symbols(shapes={"w v g": "d"}, positive="eta"))
BOXES = [
    *cases(
        Number(),
        "3",
        full=[r"$(a - b) c = \boxed{3}$", r"So $d = 1 + 2 = \boxed{3}$", r"- \boxed{3}"],
        staff=[
            r"$VC(H)<\boxed{3}$",
            r"$x=\pm\boxed{3}$",
            r"2×\boxed{3}",
            r"$d-1=\boxed{3}$",
            r"$\cancel{\boxed{3}}$",
            "$$d = \\frac12\n\\boxed{3}$$",
            "It is not\n$\\boxed{3}$",
            r"\begin{align*}d &\le 1 + 2\\&=\boxed{3}\end{align*}",
            "Answer: 3\n- 1 + 2",
        ],
        zero=["% \\boxed{3}\n4", "<!-- So $\\boxed{3}$. -->\n4"],
    ),
    *cases(
        STEP,
        "w - η g",
        full=[r"w -= \boxed{η g}", r"$w_t=\boxed{w_{t-1}-ηg}$"],
        staff=[r"$w = \frac12 \boxed{w - ηg}$", r"$Δw = \boxed{-ηg}$"],
    ),
    *cases(
        Number(prompt="What is the test error?"),
        "0.2",
        full=[r"Test error $=\boxed{0.2}$", r"$e = \mathbf{\boxed{0.2}}$"],
        staff=[r"Training error: $\boxed{0.2}$", "The training error is\n\\[\\boxed{0.2}\\]"],
    ),
    *cases(
        Expression(Symbols(), parts="w b"),
        "w = 2, b = -1",
        full=[r"$b=\boxed{5-6=-1}$, $w=\boxed{4/2=2}$", r"$(b,w)=\boxed{(-1,2)}$"],
    ),
    *cases(ROOTS, "x = 3", full=[r"$2x - 6 = \boxed{0}$"]),
    *cases(
        Objective(ARRAYS, "w"),
        "argmin ‖X w‖^2 s.t. w^T w = 1",
        full=["Answer: $\\min_w ‖Xw‖^2$\n\nSubject to $w^Tw=1$"],
    ),
]

LABELS_AND_NOTES = [
    *cases(Number(), "0.75", staff=["Recall - 0.75", "Answer:-0.75", "(2) 0.75", "3/4(75%)"]),
    *cases(Number(), "-0.75", full=["Answer:-0.75", "Answer: -0.75"]),
    *cases(STEP, "w - η g", full=["w - ηg --- (3)"], staff=["w - ηg (3.28)", "w - η g(w)"]),
    *cases(STEP, "w - η g", staff=["w_1 - η g_1"]),
    *cases(STEP, "w + v - η g", staff=["v ← v - ηg\nAnswer: w ← w + v"]),
    *cases(
        Expression(Symbols(shapes={"x y": "n"}, abbreviations={"r": "y - x"})),
        "2 (x - y)",
        full=[
            "Let r = x - y.\nAnswer: 2r",
            "u = x - y = 0\nAnswer: 2u",
            "v = x, u = v - y\nAnswer: 2u",
            "Answer: -2r\n\nAt the start, r = y.",
        ],
        staff=[
            "r = x - y\nAnswer: 2r",
            "r = x - y\nAnswer: -2r",
            "If u = x it is 0.\nAnswer: 2u",
            "u = x - y   v = x\nAnswer: 2u",
        ],
    ),
    *cases(
        Choices("bias variance", "increases decreases"),
        {"variance": "decreases", "bias": "increases"},
        same_choices,
        full=["bias increases, variance decreases"],
        staff=["| | increases | decreases |\n|-|-|-|\n| bias | | • |\n| variance | • | |"],
    ),
    *cases(
        Choices("A B", YES_OR_NO), {"A": "yes", "B": "no"}, same_choices, staff=["all yes but B"]
    ),
]

# Sample points alone miss these.
EDGES = [
    *cases(ROOTS, "x = 0 or x = 1", staff=["x (x - 1) (x - 5)^2 = 0"]),
    *cases(ROOTS, "x^2 (x - 1) = 0", staff=["x = 1"]),
    *cases(ROOTS, "x = 3", zero=["max(0, x - 3) = 0"]),
    *cases(ROOTS, "x < 2", staff=["x ≪ 2"]),
    *cases(
        COUNTS,
        "p^k (1 - p)^(n - k)",
        partial(proportional, variables="p"),
        staff=["p^k (1 - p)^(n - k) Γ(n - k + 1/2)"],
    ),
]


@pytest.mark.parametrize(
    ("form", "key", "check", "text", "credits"),
    NUMBERS + CODE + PRINT + PASTED + JOINS + BOXES + LABELS_AND_NOTES + EDGES,
)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits


@pytest.mark.parametrize(
    "text", ["x=[1, 0], y=[3, 2]", "(y=3, x=1)", "[[1, 0], [3, 2]]^T", "-(1, 3)"]
)
def test_coordinates_in_another_order_are_no_points(text):
    with pytest.raises(Unreadable):
        PointSet(2).read(text)
