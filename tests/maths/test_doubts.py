"""Answers that differ from the key, or equal it, only as they were read. All model-written."""

from functools import partial

import pytest

from autograder.maths import (
    Equation,
    Expression,
    Matrix,
    Number,
    Objective,
    Shape,
    Symbols,
    entrywise,
    equal,
)
from tests.maths.test_naming import number
from tests.maths.test_notation import BOUND, COUNTS, NUMBER, bounded, cases, earned

SQUARE = Expression(Symbols(shapes={"A B": "n n", "x y": "n"}))
REALS = Expression(Symbols(real="w g z", positive="eta lambda epsilon"))
STEP = Equation(Symbols(positive="eta L"), "eta")
ANY = Expression(Symbols(real="z", functions={"f(x) g(x) h(u, v)": "any"}))
SVM = Objective(Symbols(shapes={"X": "n d", "w": "d", "y": "n"}), "w")
within_one_percent = partial(equal, rtol=0.01)

CASES = [
    # In NumPy, * and ** act on each entry.
    *cases(SQUARE, "A A x", full=["A**2 x", "A @ A @ x"], staff=["(A**2) @ x"]),
    *cases(SQUARE, "A^-1 x", full=["inv(A)*x"], zero_or_staff=["np.linalg.inv(A)*x"]),
    *cases(SQUARE, "A B^T", staff=["np.inner(A, B.T)", "np.outer(A, B)"]),
    *cases(SQUARE, "Σ_i A_{ij} x_i", staff=["A_{ij} x_i"]),
    *cases(SQUARE, "A^T x + y", full=["$A^T\n x + y$"]),
    *cases(SQUARE, "Σ_j A_{ij} x_j", full=["A_{i*} x"]),
    *cases(SQUARE, "B x", staff=["B y = (Σ_j B_{ij} x_j)_{i=1}^n"]),
    *cases(SQUARE, "A B", staff=["Answer: P = A B x.\nH = A B."]),
    *cases(SQUARE, "x^T y", staff=["x ∘ y"], zero=["x_i y_i"]),
    *cases(
        REALS,
        "sign(z) max(|z| - λ, 0)",
        full=["0 if |z| ≤ λ else z - λ if z > 0 else z + λ"],
        staff=["0 if |z| ≤ λ, z - λ if z > 0, z + λ if z < λ"],
    ),
    *cases(REALS, "w - η g", full=["w_{t+1} = w_t - ηg"], staff=["w_{t-1} = w_t - ηg"]),
    *cases(REALS, "g/(|w| + ε)", staff=["g/(|w| + 1e-8)"], zero=["g/(|w| + 1)"]),
    *cases(REALS, "w (1 + z)^-2", staff=["w (1+z)-2"]),
    *cases(REALS, "∫_0^∞ x e^(-λ x) dx", staff=["∫_0^{300} x e^(-λ x) dx"]),
    *cases(COUNTS, "binom(n + k, k)", staff=["(n+k over k)", "(n+k\nk)"]),
    *cases(COUNTS, "Beta(n, k)", staff=["1 - Beta(k, n)"]),
    *cases(STEP, "η < 2/L", full=["any positive η < 2/L"], staff=["η<2L-1", "ηL < 2 ≡ η < 2/L"]),
    *cases(Equation(Symbols(real="a"), "a"), "-2 ≤ a ≤ 2", staff=["4/a^2 ≥ 1"]),
    *cases(
        SVM,
        "argmin ‖w‖^2 s.t. y_i w^T x_i ≥ 1",
        full=["min ‖w‖² s.t. y_i w^T x_i ≥ 1, i = 1,...,n"],
        staff=["min ‖w‖² s.t. y_i w^T x_i ≥ 1, i = 1,...,d"],
    ),
    *cases(BOUND, "n d + n log k", bounded, staff=["O(nd + n log min(n, k))"]),
    *cases(BOUND, "2^n", bounded, staff=["O(e^{0.693 n})"]),
    *cases(
        Expression(Symbols(shapes={"x": "n"})),
        "max_i x_i",
        staff=["$x_1 \\le ... \\le x_n$\nAnswer: x_n"],
    ),
    *cases(
        Expression(Symbols(real="x y"), parts="w b"),
        "w = x, b = y",
        staff=["θ = (b, w)\nAnswer: θ = (y, x)"],
    ),
    *cases(
        Expression(Symbols(real="y z", abbreviations={"r": "y - z"})),
        "-r",
        staff=["Answer: r\n\n(r = z - y)"],
    ),
    # A function that may be any has no symmetry, and comes with its derivative.
    *cases(ANY, "∫ f(x) g(z - x) dx", full=["∫ g(t) f(z - t) dt"], staff=["∫ f(x) g(z + x) dx"]),
    *cases(ANY, "g'(z)", full=["(g(z + 1e-15) - g(z - 1e-15))/2e-15"], zero=["-g'(z)"]),
    *cases(ANY, "h(z, 1)", staff=["h(1, z)"]),
    *cases(
        Expression(Symbols(real="z", functions={"p(x)": "any positive"})),
        "-∫ p(x) log(p(x)) dx",
        full=["∫ p(t) log(1/p(t)) dt"],
    ),
    *cases(ANY, "ReLU(f(z))", zero_or_staff=["f(z)"]),
    *cases(SQUARE, "(A ⊙ B) x", full=["(A*B).dot(x)"]),
    *cases(SQUARE, "x^T A y", staff=["np.transpose(x) * A * y"]),
    *cases(
        Expression(Symbols(small="T(s,a,s')", real="r V(s')")),
        "r + Σ_{s'} T(s,a,s') V(s')",
        staff=["Σ_{s'} T(s,a,s') (r + V(s'))"],
    ),
    *cases(NUMBER, "101770", staff=["102k"]),
    *number("What is the error rate in percent?", "0.5", staff=["50%", "0.5%"]),
    *number("What is the accuracy, in percent?", "84", staff=["40% × 90% + 60% × 80%"]),
    *number("A step takes 2 seconds. How many minutes do 90 take?", "3", staff=["180 s", "3 secs"]),
    *number("It has 16 bits and 3 epochs. What is its size in GB?", "14", staff=["14 bits"]),
    *number("What is the minimum number of units?", "2", full=["h ≥ 2"], staff=["h > 2"]),
    *cases(
        Expression(Symbols(small="gamma P(s'|s,a)", real="r V(s')")),
        "r + γ Σ_{s'} P(s'|s,a) V(s')",
        full=["Σ_{s'} P(s'|s,a) (r + γ V(s'))"],
        zero=["r + γ max_{s'} V(s') P(s'|s,a)"],
    ),
    # Numbers.
    *cases(NUMBER, "-3 ln(2)", staff=[r"\ln\frac12\cdot\frac14"]),
    *cases(NUMBER, "1/6", staff=["1/6 – 16.7%"]),
    *cases(NUMBER, "14", staff=["14×14×16"]),
    *cases(NUMBER, "101770", staff=["785*128 + 129*10 = 102770.0", "102,000"]),
    *cases(NUMBER, "301", zero=["300"]),
    *cases(NUMBER, "738", staff=["⌈737.8⌉ ≈ 737"]),
    *cases(NUMBER, "0.0817", within_one_percent, staff=["1 + 0.33 lg(0.33) + 0.67 lg(0.67)"]),
    *number("What is the accuracy, in percent?", "87.5", full=["87.5%", "87.5"], zero=["875%"]),
    *number("What percentage is right?", "7/8", full=["87.5%"]),
    *cases(Number(unit="%"), "87.5", full=["87.5%"], zero_or_staff=["8750%"]),
    *number("How much memory does it take, in MB?", "15", full=["15 MB"], staff=["15M", "15 Mb"]),
    *cases(
        Expression(Symbols(), role="list"),
        "[0, 75, 60]",
        within_one_percent,
        staff=["[0.0001, 75, 60]", "0, 75, 60%"],
    ),
    *cases(Expression(Symbols(), role="set"), "{1, 3}", staff=["[[3, 0], [0, 1]]"]),
    *cases(
        Matrix(2, 2),
        [[4, 1], [1, 9]],
        entrywise,
        full=["\\begin{bmatrix}\n4 & 1 \\\\\n1 & 9 %\n\\end{bmatrix}"],
    ),
    *cases(
        Expression(Symbols()),
        "[[1, -1, 0], [-1, 2, -1], [0, -1, 1]]",
        full=["[[ 1 -1  0]\n [-1  2 -1]\n [ 0 -1  1]]"],
    ),
    *cases(Shape(), "(16, 3, 5)", staff=["(3, 5, 16)"], full=["16 by 3 with 5 channels"]),
    *cases(Shape(prompt="Give its shape as height × width × depth."), "(8, 3, 5)", zero=["3×5×8"]),
]


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits
