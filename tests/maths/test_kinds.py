"""Answers that are more than one plain formula. They are model-written."""

from functools import partial

import pytest
from numpy.linalg import matrix_rank

from autograder.maths import (
    Equation,
    Expression,
    Number,
    Objective,
    Symbols,
    equal,
    equal_up_to_constants,
    proportional,
    satisfies,
)
from tests.maths.test_notation import cases, earned, within_one_percent

DATA = Symbols(shapes={"X": "n d", "w": "d", "y": "n"}, positive="lambda eta sigma", real="b")
PLANE = Equation(Symbols(real="x1 x2"), "x1 x2")
LINE = Equation(Symbols(real="x"), "x")
LINE_VALUE = Expression(Symbols(positive="x"))
STEP = Equation(Symbols(positive="eta L"), "eta")
SAMPLES = Equation(Symbols(whole="n M", small="epsilon delta"), "n")
BOUNDARY = Equation(Symbols(shapes={"w x": "d"}, real="b", functions={"σ(z)": "1/(1 + e^-z)"}), "x")
NORMAL = Equation(DATA, "w")
FIT = Objective(DATA, "w")
MARGIN = Objective(
    Symbols(shapes={"X": "n d", "w": "d", "y ξ": "n"}, real="b", positive="C"), "w b ξ"
)
ROOTS = Expression(Symbols(), role="set")
DENSITIES = Expression(
    Symbols(real="z", functions={"f(x)": "e^(-x^2)/(2 + x^2)", "g(x)": "e^(x - x^2)"})
)
BAYES = Expression(Symbols(small="P(y) P(x|y) P(x_j|y)", whole="d"))
LAYER = Expression(Symbols(shapes={"∂L/∂y": "m", "W": "m n", "x": "n"}))
MOMENTS = Expression(Symbols(), parts="mean variance")
SQUARE = {"A B": "d d", "u v x z": "d"}


def asking(prompt, **symbols):
    return Expression(Symbols(**symbols), prompt=prompt)


def computes_and(w, b):
    return all((w @ (p, q) + b > 0) == (p == q == 1) for p in (-1, 1) for q in (-1, 1))


def is_basis(rows):
    return len(rows) == matrix_rank(rows.astype(float)) == 2 and all(rows @ (1, -1, 0) == 0)


CASES = [
    *cases(
        PLANE,
        "x1 + 2 x2 = 3",
        full=[
            "x_2 = -x_1/2 + 3/2",
            "2x_1 + 4x_2 - 6 = 0",
            r"\{(x_1, x_2) : x_1 + 2x_2 = 3\}",
            r"\{x \in \mathbb{R}^2 \mid 3 - x_1 = 2x_2\}",
            "f(x) = x1 + 2 x2 - 3 = 0",
            "The decision boundary is x2 = 1.5 - 0.5 x1.",
            "2(x1 + 2 x2) = 2 x1 + 4 x2 = 6",
            r"x_1 + 2x_2 - 3 = 0 \Rightarrow x_2 = \frac{3 - x_1}{2}",
            "exp(x1 + 2 x2) = e^3",
        ],
        zero=["x1 + 2 x2 = -3", "x1 = 3", "(x1 + 2 x2)^2 = 9", "x1 = 1, x2 = 1", "x2 = x1/2 + 3/2"],
        staff=["x1 + 2 x2 - 3", "x1 + 2 x2 ≥ 3", "0.33 x1 + 0.67 x2 = 1", "x1 = x1", "y = 3"],
    ),
    *cases(
        PLANE,
        "x1 + 2 x2 = 3",
        within_one_percent,
        full=["0.333 x1 + 0.667 x2 = 1"],
        zero=["0.3 x1 + 0.9 x2 = 1"],
    ),
    *cases(
        PLANE,
        "x1^2 + x2^2 ≤ 4",
        full=["sqrt(x1^2 + x2^2) <= 2", "4 - x1^2 ≥ x2^2"],
        zero=["x1^2 + x2^2 ≤ 2", "x1^2 + x2^2 ≥ 4", "|x1| ≤ 2 and |x2| ≤ 2"],
        staff=["x1^2 + x2^2 < 4"],
    ),
    *cases(
        LINE,
        "x = ±2",
        full=[
            "x = 2 or x = -2",
            r"\{-2, 2\}",
            "|x| = 2",
            "x^2 = 4",
            "x = 2, x = -2",
            "±2",
            "2, -2",
        ],
        zero=["x = 2", "x = ±4", "x ∈ {-2, 0, 2}"],
    ),
    *cases(
        LINE,
        "(-∞, -1) ∪ [3, ∞)",
        full=["x < -1 or x ≥ 3", r"x \notin [-1, 3)", r"\mathbb{R} \setminus [-1, 3)"],
        zero=["[-1, 3)", "x ≥ 3", "x < -1 or x ≥ 3.5", "x < -1 or 3 ≤ x < 5000"],
        staff=["|x - 1| > 2", "x < -1 and x ≥ 3"],
    ),
    *cases(
        STEP,
        "0 < η < 2/L",
        full=["η < 2/L", r"\eta \in (0, \frac{2}{L})", "(0, 2/L)", "|1 - η L| < 1", "L η < 2"],
        zero=["η < 1/L", "η > 2/L", "1/L < η < 2/L"],
        staff=["2/L", "η ≤ 2/L", "-1 < η < 2/L"],
    ),
    *cases(
        SAMPLES,
        "n ≥ ln(2M/δ)/(2 ε^2)",
        full=[
            r"n \ge \frac{1}{2\epsilon^2} \log\frac{2M}{\delta}",
            r"m > \frac{\ln 2M - \ln \delta}{2\epsilon^2}",
            "n ≥ ceil(ln(2M/δ)/(2 ε^2))",
        ],
        zero=["n ≥ ln(M/δ)/(2 ε^2)", "n ≥ ln(2M/δ)/(2 ε)", "n ≤ ln(2M/δ)/(2 ε^2)"],
    ),
    *cases(
        SAMPLES,
        "n ≥ 200 ln(20)",
        full=["n ≥ 600", "n > 599", "n ≥ 200 ln 20 ≈ 599.1"],
        zero=["n ≥ 300"],
        staff=["n = 600", "n ≥ 200 ln 20 = 300"],
    ),
    *cases(
        BOUNDARY,
        "w^T x + b = 0",
        full=["x^T w = -b", "σ(w^T x + b) = 1/2", r"\{x : \langle w, x \rangle + b = 0\}"],
        zero=["w^T x = b", "w^T x + b = 1/2"],
        staff=["w x + b = 0", "x = (1, 2, 3)"],
    ),
    *cases(
        NORMAL,
        "(X^T X + λ I) w = X^T y",
        full=[
            "X^T (X w - y) + λ w = 0",
            r"\hat w = (X^T X + λ I)^{-1} X^T y",
            "∇L = X^T(y - Xw) - λw = 0",
        ],
        zero=["(X^T X - λ I) w = X^T y", "X^T X w = X^T y"],
    ),
    *cases(
        Equation(Symbols(shapes={"x": "3"}), "x"),
        "span{(1, -1, 0), (0, 0, 1)}",
        full=["x_1 + x_2 = 0", r"\mathrm{span}\{(1, -1, 1), (2, -2, 0)\}"],
        zero=["span{(1, -1, 0)}", "x_1 = x_2"],
    ),
    *cases(
        FIT,
        "argmin_w ‖X w - y‖^2",
        full=[
            r"\hat w = \arg\min_w \frac{1}{2n} \sum_i (y_i - w^T x_i)^2",
            r"\max_w \prod_i \frac{1}{\sigma} \exp(-\frac{(y_i - w^T x_i)^2}{2\sigma^2})",
            "minimize ‖X w - y‖",
            "We maximize -(Xw - y)^T (Xw - y)",
            "‖Xw - y‖^2/2",
            r"w^* \in \operatorname*{argmin}_{w \in \mathbb{R}^d} \|y - Xw\|_2^2",
        ],
        zero=["argmax_w ‖X w - y‖^2", "argmin_w ‖X w - y‖_1", "min_w ‖X w + y‖^2"],
        staff=["-‖X w - y‖^2", "min_w ‖X w - y‖^2 s.t. ‖w‖ ≤ 1", "argmin_λ ‖X w - y‖^2"],
    ),
    *cases(
        MARGIN,
        "argmin ‖w‖^2/2 + C sum_i ξ_i s.t. y_i (w^T x_i + b) ≥ 1 - ξ_i, ξ_i ≥ 0",
        full=[
            r"\min_{w,b,\xi} \frac12 w^T w + C \sum_{i=1}^n \xi_i \quad \text{s.t. } \xi \ge 0,"
            r"\ 1 - \xi_i - y_i(w^T x_i + b) \le 0 \ \forall i",
        ],
        zero=["min ‖w‖^2/2 + C sum_i ξ_i"],
        staff=["min ‖w‖^2/2 + C sum_i ξ_i subject to y_i (w^T x_i + b) ≥ 1 - ξ_i"],
    ),
    *cases(
        Expression(Symbols(shapes={"theta": "k", "c": "k k"}, positive="theta c")),
        "argmin_j sum_i θ_i c_{ij}",
        full=[r"\hat x \in \arg\max_{l} -\sum_{i=1}^k c_{il} \theta_i", "argmin(c^T θ)"],
        zero=["argmax_j sum_i θ_i c_{ij}", "argmax_j θ_j"],
    ),
    *cases(
        ROOTS,
        "{1 ± sqrt(2), 0}",
        full=[
            "0, 1 - √2 and 1 + √2",
            r"\lambda_1 = 1 + \sqrt2, \lambda_2 = 0, \lambda_3 = 1 - \sqrt2",
            r"\lambda \in \{0, 1 \pm \sqrt{2}\}",
            "λ = 0 or λ = 1 ± √2",
            "[1 + √2, 0, 1 - √2]",
        ],
        zero=["1 ± √2", "{0, -1 ± √2}"],
        staff=["{0, 0, 1 ± √2}", "0, 2.414, -0.414"],
    ),
    *cases(
        Expression(Symbols()),
        "±(3, 4)/5",
        full=["(-0.6, -0.8)", r"\pm \frac15 (3, 4)", "v_1 = 3/5, v_2 = 4/5"],
        zero=["(3, -4)/5", "±(4, 3)/5"],
        staff=["(±3/5, 4/5)"],
    ),
    *cases(Number(), "5", staff=["5 ± 1", "±5", "x_1 = 5, x_2 = 3", "4 ± 1"], zero=["±3"]),
    *cases(
        Expression(Symbols(real="mu", positive="sigma"), parts="a b"),
        "a = ±1/σ, b = ∓μ/σ",
        full=[
            "a, b = 1/σ, -μ/σ",
            "(b, a) = (μ/σ, -1/σ)",
            "a = 1/σ, b = -a μ",
            "â = ±1/σ, b̂ = ∓μ/σ",
        ],
        zero=["a = ±1/σ, b = ±μ/σ", "(a, b) = (-μ/σ, 1/σ)"],
        staff=["(a, b) = (1/σ,  -μ/σ, 0)", "a = 1/σ or b = -μ/σ"],
    ),
    *cases(
        MOMENTS,
        "mean = 2, variance = 3",
        full=["Var(X) = 3, E[X] = 2", "μ = 2, σ^2 = 3", "Mean = 2; Variance = 3"],
        zero=["Var(X) = 2, E[X] = 3"],
        staff=["μ = 2, σ = 3", "a = 2, b = 3"],
    ),
    *cases(
        Expression(DATA),
        "w - η X^T (X w - y)",
        full=[
            "w^{(k+1)} = w^{(k)} - η X^T (X w^{(k)} - y)",
            "w_t = w_{t-1} + η X^T (y - X w_{t-1})",
            "w -= eta * X.T @ (X @ w - y)",
            "w := w - η X^T (X w - y)",
            "w_j ← w_j - η Σ_i (w^T x_i - y_i) x_{ij}",
        ],
        zero=["w += eta * X.T @ (X @ w - y)", "w^{k+1} = w^k + η X^T (X w^k - y)"],
        staff=["Δw = -η X^T (X w - y)"],
    ),
    *cases(
        Expression(DATA),
        "X^T X",
        full=["H_{jk} = Σ_i x_{ij} x_{ik}"],
        zero=["H_{jk} = 2 Σ_i x_{ij} x_{ik}"],
    ),
    *cases(
        Expression(DATA),
        "Σ_i y_i x_{ij}",
        full=["g_k = Σ_j y_j x_{jk}"],
        staff=["X^T y", "Σ_j y_j x_{jk}"],
    ),
    *cases(Expression(DATA), "‖y‖^2/n", staff=["σ = ‖y‖/√n"], zero=["σ^2 = 2‖y‖^2/n"]),
    *cases(
        Expression(DATA),
        "Σ_i 1[y_i > 0]",
        full=[r"\#\{i : y_i > 0\}", r"|\{i \mid y_i > 0\}|"],
        zero=[r"\#\{i : y_i < 0\}"],
    ),
    *cases(
        Expression(DATA),
        "((Σ_i y_i)^2 - ‖y‖^2)/2",
        full=[r"\sum_{i<j} y_i y_j"],
    ),
    *cases(
        Expression(DATA),
        "‖w‖^2",
        partial(equal_up_to_constants, variables="w"),
        full=["w^T w + C"],
    ),
    *cases(
        Expression(DATA),
        "exp(-‖w‖^2)",
        partial(proportional, variables="w"),
        full=[r"\frac{1}{Z} e^{-w^T w}"],
    ),
    *cases(
        Expression(Symbols(shapes={"U": "d V", "p": "V"}, columns="U")),
        "U p",
        full=["Σ_k p_k u_k", r"\sum_{w=1}^V p_w u_w"],
    ),
    *cases(
        Expression(Symbols(real="x1 x2 x3")),
        "(x1 + x2 + x3)/3",
        full=["(1/3) Σ_i x_i"],
    ),
    *cases(
        Expression(Symbols(real="x_i y_i", whole="n")),
        "(Σ_i x_i y_i)/(Σ_i x_i^2)",
        full=[r"\frac{\sum_{j=1}^n y_j x_j}{\sum_{k=1}^n x_k x_k}"],
        zero_or_staff=["y_i/x_i", "(Σ_i y_i)/(Σ_i x_i)"],
    ),
    *cases(
        DENSITIES,
        "∫ f(x) g(z - x) dx",
        full=[r"h(z) = \int_{-\infty}^{\infty} g(t) f(z - t) \, \mathrm{d}t"],
        zero=[r"\int f(x) g(z - 2x) dx", r"\int_0^\infty f(x) g(z - x) dx", "f(z) g(z)"],
        staff=["∫ f(x) g(z - x)"],
    ),
    *cases(
        Expression(Symbols(positive="a")),
        "∫_0^a x^2 dx",
        full=["a^3/3", r"\int_0^1 a^3 u^2 du"],
        zero=["a^3/2"],
    ),
    *cases(Number(), "1/3", full=["∫_0^1 x^2 dx = 1/3"], staff=["∫_0^1 x^2 dx"]),
    *cases(
        Expression(Symbols(small="gamma", real="r")),
        "r/(1 - γ)",
        full=[r"\sum_{t=0}^\infty \gamma^t r = \frac{r}{1 - \gamma}"],
        staff=[r"\sum_{t=0}^\infty \gamma^t r"],
    ),
    *cases(
        Expression(Symbols(small="gamma", real="r_t")),
        r"\sum_{t=0}^\infty γ^t r_t",
        full=[r"\sum_{k=0}^{\infty} r_k \gamma^k"],
        zero_or_staff=[r"\sum_{t=1}^\infty γ^t r_t", "r_t/(1 - γ)"],
    ),
    *cases(
        BAYES,
        "P(x|y) P(y)/(Σ_y P(x|y) P(y))",
        full=[r"\frac{p(y) p(x \mid y)}{\sum_{y'} p(y') p(x \mid y')}"],
        zero_or_staff=["1/3", "P(x|y)/(Σ_y P(x|y))"],
    ),
    *cases(
        BAYES,
        "argmax_y P(y) Π_{j=1}^d P(x_j|y)",
        full=[r"\hat y = \arg\max_c \left(\log P(c) + \sum_{i=1}^d \log P(x_i \mid c)\right)"],
        zero_or_staff=["argmax_y Π_j P(x_j|y)", "argmax_y P(y) P(x_j|y)^d"],
    ),
    *cases(
        Expression(Symbols(positive="p(y|θ) p(θ|D)")),
        "∫ p(y|θ) p(θ|D) dθ",
        full=[r"p(y|D) = \int_\theta p(\theta \mid D) \, p(y \mid \theta) \, d\theta"],
        zero_or_staff=["p(y|θ) p(θ|D)"],
    ),
    *cases(
        LAYER,
        "∂L/∂y x^T",
        full=[
            r"\frac{\partial L}{\partial W} = \frac{\partial L}{\partial y} x^T",
            "dL/dW = (dL/dy) x^T",
            r"(\nabla_y L) x^\top",
            r"\frac{\partial L}{\partial W_{ij}} = \frac{\partial L}{\partial y_i} x_j",
        ],
        zero=["x (∂L/∂y)^T"],
        staff=["∂L/∂z x^T"],
    ),
    *cases(
        Number(prompt="x = (1, 2), z = (2, -1). What is x^T z + ‖x‖^2?"),
        "5",
        full=["x^T z + ‖x‖^2 = 0 + 5 = 5"],
        zero=["x^T z + ‖x‖^2 = 4"],
    ),
    *cases(Number(), "0", full=["Σ_i x_i z_i = 0"], staff=["a + 3z = 0"]),
    *cases(Number(), "2", staff=["A w = 4"]),
    *cases(Number(prompt="How many samples suffice?"), "600", full=["N ≥ 600"], staff=["N ≤ 600"]),
    *cases(Number(prompt="What is the chance of at least one head?"), "3/4", staff=["p ≥ 0.75"]),
    *cases(
        Number(prompt="What is the side of the cube for p = 2?"),
        "1/2",
        full=["p = 2, l = 0.5"],
        staff=["p = 3, l = 0.5"],
    ),
    *cases(
        Number(prompt="Fit y = a x + b. Find b."),
        "2",
        full=["a = 1, b = 2"],
        zero=["a = 2, b = 1"],
        staff=["b = 1, b = 2"],
    ),
    *cases(Number(), "1/4", full=["(1/4) × 100 = 25%", "5^2%"], zero=["(1/4) × 100 = 2.5%"]),
    *cases(Number(), "1/102", within_one_percent, full=["0.0098"], staff=["1/101"]),
    *cases(Number(), "2", full=["log[P(x, y)] = 2", r"\frac{P(x|A)}{P(x|B)} = 2"]),
    *cases(
        Expression(Symbols(real="a", values={"y": "-1 1"})),
        "argmax_y y a",
        full=["sign(a)", "argmax_y 2 y a - y a", r"\arg\min_{c \in \{-1, 1\}} (c - a)^2"],
        zero=["argmin_y y a"],
    ),
    *cases(
        Expression(Symbols(small="P(c_k) P(x|c_k)")),
        "Σ_{k=1}^2 P(c_k) P(x|c_k)",
        full=["P(c_1) P(x|c_1) + P(x|c_2) P(c_2)", "Σ_{k_2=1}^2 P(c_{k_2}) P(x|c_{k_2})"],
        zero_or_staff=["P(c_1) P(x|c_2) + P(x|c_1) P(c_2)"],
    ),
    *cases(
        Expression(Symbols(shapes={"p y": "V"}, indices="w o")),
        "p_o - Σ_w p_w y_w",
        full=["p_o - Σ_{w ∈ Vocab} y_w p_w"],
        staff=["p_o - Σ_{w ∈ S} y_w p_w", "p_a - p^T y"],
    ),
    *cases(
        Expression(Symbols(), parts="w b"),
        "w = (1, 1), b = -1",
        lambda value, example: satisfies(value, computes_and, example),
        full=["w = <2, 2>, b = -3", "b = -1/3 and w = [1/3, 1/3]^T"],
        zero=["w = (1, 1), b = 1"],
        staff=["w = 1, b = -1", "w = (1, 1), b = ±1", "w = (0.33, 0.33), b = -0.67"],
    ),
    *cases(
        ROOTS,
        "{(1, 1, 0), (0, 0, 1)}",
        lambda value, example: satisfies(value, is_basis, example),
        full=["(1, 1, 1) and (2, 2, 0)"],
        zero=["{(1, 1, 0)}", "(1, 1, 0), (2, 2, 0)"],
    ),
    *cases(ROOTS, "{1, 0}", full=["{0,1}"]),
    *cases(asking("Give ∂z_i/∂W_ij.", shapes={"x": "n"}), "x_j", staff=["x_i"]),
    *cases(asking("Give the j-th entry.", shapes={"x": "n"}), "x_j", full=["x_k"]),
    *cases(Number(), "200 ln(20)", staff=["600", "599", "1/2%"], zero=["590"]),
    *cases(Number(), "452957", staff=["453,000"], zero=["452,958"]),
    *cases(asking("Give an eigenvector."), "(1, 2)", staff=["(-2, -4)"], zero=["(2, 1)"]),
    *cases(
        Expression(Symbols(shapes={"X": "N D", "mu": "K D", "pi": "K", "S": "D D"}, symmetric="S")),
        "π_k N(x_n; μ_k, S)",
        full=[r"r_{ik} = \pi_k \mathcal{N}(x_i \mid \mu_k, S)"],
        staff=["π_k(x_n)"],
    ),
    *cases(
        Expression(DATA),
        "y^T X w",
        full=["Σ_i y_i w^T X_{i,:}^T", r"\sum_{\forall i} Y_i X_{i\cdot} w", "Σ_i y(i) w^T x_i"],
    ),
    *cases(
        Expression(Symbols(small="P(y=1) P(x|y=0)")),
        "P(x|y=0) (1 - P(y=1))",
        full=["P(X|Y=0) P(Y=0)"],
    ),
    *cases(
        Expression(Symbols(whole="n k")), "n/k + 1", staff=["floor(n/k) + 1", "1 + c = n/k + 1"]
    ),
    *cases(LINE, "x = 2", full=["x^* = 2", "threshold = 2", "S = {2}"], staff=["y = 2"]),
    *cases(LINE, "x > 2", staff=["1 if x > 2", "Predict 1 if x > 2"]),
    *cases(
        Objective(Symbols(shapes={"X": "n d", "y alpha": "n"}, positive="C"), "alpha"),
        "argmax sum_i α_i - ‖X^T (α ⊙ y)‖^2/2 s.t. 0 ≤ α_i ≤ C, α^T y = 0",
        full=[
            r"\begin{aligned} \max_\alpha \quad & W(\alpha) = \sum_i \alpha_i - \frac12 \sum_{i,j}"
            r"y_i y_j \alpha_i \alpha_j \langle x_i, x_j \rangle \\ \text{subject to} \quad &"
            r"\sum_i \alpha_i y_i = 0 \\ & \alpha_i \in [0, C],\ i = 1, \dots, n \end{aligned}"
        ],
    ),
    *cases(Expression(Symbols()), "N(1, 4)", full=["N(y_3 | μ = 1, σ^2 = 4)"], staff=["N(1, 2)"]),
    # What a brace or a space leaves open.
    *cases(Number(), "0.0098", full=[r"9.8\mathrm{e}{-3}", r"0.0098\ldots"]),
    *cases(Number(), "2/15", full=[r"0.1\overline{3}", r"2 \over 15", r"U(s) = 0.1\dot{3}"]),
    *cases(Expression(Symbols()), "[1, -2, 3]", full=[r"(1\ {-2}\ 3)", "<1,-2,3>", "{1,-2,3}"]),
    *cases(Expression(Symbols()), "[1, -2]", staff=["(1 -2)", r"\binom{1}{-2}", "{-2, 1}"]),
    *cases(LINE_VALUE, "ln(x^2)", full=[r"\ln{x}^2"]),
    *cases(LINE_VALUE, "1/(1 + x)", staff=["1/1+x"]),
    *cases(Expression(DATA), "Σ_i (y_i + b)", staff=["Σ_i y_i + b"]),
    *cases(
        Expression(Symbols(shapes=SQUARE, symmetric="B")),
        "x^T B x",
        full=[r"\|B^{1/2} x\|^2", r"\|x\|^2_B", r"\langle B, x x^T \rangle_F", "<x, Bx>"],
    ),
    *cases(
        Expression(Symbols(shapes={"x y": "N"}, values={"y": "0 1"})),
        "x^T y/N",
        full=[
            r"\frac1n \sum_{y_i = 1} x_i",
            r"\frac1N \sum_1^N \delta(y_i, 1) x_i",
            r"\frac1N \sum_{i \text{ s.t. } y_i = 1} x_i",
            r"\bar X - \frac1N \sum_{\{i | y_i = 0\}} x_i",
        ],
    ),
    *cases(
        Expression(Symbols(real="E[X] E[Y] E[XY]")),
        "E[XY] - E[X]^2",
        full=[r"\mathbb{E}_{X,Y}[XY] - E^2[X]"],
    ),
    # Units.
    *cases(Number(), "0.693", within_one_percent, staff=["0.693 bits", "1 bit"], zero=["3 bits"]),
    *cases(Number(unit="bits"), "0.971", within_one_percent, full=["0.971 bits"], zero=["0.673"]),
    *cases(
        Number(prompt="What is the entropy?"),
        "0.971",
        within_one_percent,
        staff=["0.673", "0.971 bits"],
        zero=["0.5"],
    ),
    *cases(Number(prompt="The entropy in nats?"), "1/2", full=["0.5 nats"], staff=["0.5 bits"]),
    *cases(Number(prompt="Use log_2. The entropy?"), "0.971", full=["0.971 bits"]),
    *cases(
        Number(prompt="An epoch takes 30 seconds. How many minutes do 4 take?"),
        "2",
        staff=["120 seconds", "2 seconds"],
        full=["2"],
    ),
    *cases(Number(), "3/4", staff=["75"], zero=["70"]),
    *cases(Number(), "1/6", within_one_percent, staff=["0.17"], zero=["0.18"]),
    # Facts that were not declared.
    *cases(
        Expression(Symbols(shapes=SQUARE)),
        "A B + B^T A^T",
        staff=["A B + B A"],
        zero=["A B"],
    ),
    *cases(
        Expression(Symbols(shapes=SQUARE)), "‖x‖^2 + ‖z‖^2", staff=["‖x + z‖^2"], zero=["‖x‖^2"]
    ),
    *cases(Expression(Symbols(shapes=SQUARE, orthogonal="x z")), "‖x - z‖", full=["‖x + z‖"]),
    *cases(Expression(DATA), "X^T y", staff=["(X^T X)^-1 X^T y"], zero=["2 X^T y"]),
    *cases(Expression(DATA), "(X^T X)^-1 X^T y", zero=["X^T y"]),
    *cases(
        asking("The columns of X are orthonormal.", shapes={"X": "n d", "y": "n"}),
        "(X^T X)^-1 X^T y",
        staff=["X^T y"],
    ),
    *cases(asking("A is not necessarily symmetric.", shapes=SQUARE), "(A + A^T) x", zero=["2 A x"]),
    *cases(
        Expression(Symbols(shapes={"x y": "n"})),
        "x^T y/(x^T x)",
        staff=["(Σ_i (x_i - xbar)(y_i - ybar))/(Σ_i (x_i - xbar)^2)"],
    ),
    *cases(Expression(Symbols(real="p q")), "p (1 - p)", staff=["p q"], zero=["p (1 + p)"]),
    *cases(Expression(Symbols(small="p q", sum_to_one="p q")), "p (1 - p)", full=["p q"]),
    *cases(Expression(Symbols(whole="n n0 n1")), "n1/n", staff=["n1/(n0 + n1)"], zero=["n0/n"]),
    *cases(
        Expression(Symbols(real="x y w y_hat")),
        "(y_hat - y) x",
        staff=["(w x - y) x"],
        zero=["(y - y_hat) x"],
    ),
    *cases(asking("Let σ = 1.", real="x", positive="sigma"), "x/σ^2", staff=["x"], zero=["2x"]),
]


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits


@pytest.mark.parametrize(
    ("form", "key", "answer"),
    [
        (LINE, "x^2 < -1", "x < 1"),
        (LINE, "x + 1", "x < 1"),
        (FIT, "‖w‖^2", "min ‖w‖"),
        (FIT, "argmin X y", "min ‖w‖"),
    ],
)
def test_a_claim_that_cannot_be_checked_is_the_authors_error(form, key, answer):
    with pytest.raises(ValueError, match="the key"):
        equal(form.read(answer).value, key)
