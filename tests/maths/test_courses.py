"""Questions of the kinds that courses set, declared in a hurry. The answers are model-written."""

from functools import partial

import pytest

from autograder.maths import (
    Equation,
    Expression,
    Number,
    Objective,
    Shape,
    Symbols,
    equal,
    proportional,
    tight_bound,
)
from tests.maths.test_kinds import asking
from tests.maths.test_notation import bounded, cases, earned

DATA = Symbols(shapes={"X": "n d", "w": "d", "y": "n", "Sigma": "d d"}, positive="lambda")
RIDGE = Expression(DATA)
VALUES = asking("", small="gamma P(s'|s,a)", real="r V(s) V(s') Q(s,a) Q(s',a')")
LAYER = asking("", shapes={"X": "n d", "W": "d m", "b": "m"})
COUNTS = Expression(Symbols(whole="W F S"))

# Each of these is right by something that the author left out, or by a convention.
UNDECLARED = [
    *cases(
        asking("", shapes={"A B": "d d", "x": "d"}),
        "‖A B x‖^2",
        staff=["x^T x"],
        zero=["2 x^T x + 1"],
    ),
    *cases(asking("", shapes={"U": "d k", "z": "k"}, orthonormal="U"), "z", staff=["U^T U z"]),
    *cases(
        asking("Estimate the variance.", shapes={"x": "n"}, real="mu"),
        "Σ_i (x_i - μ)^2/n",
        staff=[r"\frac1n \sum_i (x_i - \bar x)^2", "Σ_i x_i^2/n - μ^2"],
        zero=["Σ_i (x_i - μ)^2/(n - 1)"],
    ),
    *cases(
        asking("", shapes={"K": "n n", "X": "n d", "y": "n"}, positive="lambda"),
        "(K + λ I)^-1 y",
        staff=["(X X^T + λ I)^-1 y", "(K + λ)^-1 y"],
        zero=["K^-1 y"],
    ),
    *cases(
        asking("Give the entropy.", small="p"),
        "-p log2(p) - (1 - p) log2(1 - p)",
        staff=["-p ln p - (1 - p) ln(1 - p)"],
    ),
    *cases(asking("", real="s n"), "s/sqrt(n)", staff=["sqrt(s^2/n)"], zero=["s/n"]),
    *cases(asking("", small="a", positive="t"), "(1 - a)^t", staff=["(-1)^t (a - 1)^t"]),
    *cases(asking("", real="x y"), "(2 x y, x^2)", staff=[r"[2xy \; x^2]"], zero=["2xy + x^2"]),
    *cases(asking("Give the separating line."), "(1, 1, -3)", staff=["(2, 2, -6)"]),
    *cases(Number(), "100480", staff=["100.480"], zero=["10.048"]),
    *cases(Number(), "0.006", staff=["6e^{-3}"]),
    *cases(
        Equation(Symbols(whole="n", small="delta"), "n"),
        "n ≥ 50 log(2/δ)",
        staff=["n ≥ 50 log2(2/δ)"],
    ),
    *cases(
        Equation(Symbols(real="a b c x"), "a b c"),
        "b = 0 and a = -2 c",
        staff=["c x^2 - 2 c = 0 and a = -2 c"],
    ),
    *cases(
        Equation(Symbols(real="p c"), "p"),
        "p > 1/(1 + c)",
        staff=["p (1 + c) > 1", "p/(1 - p) > 1/c"],
        zero=["p > c/(1 + c)"],
    ),
    *cases(Equation(Symbols(real="x y"), "x y"), "x + y = 3", staff=["sign(x + y - 3) = 0"]),
    *cases(asking("Give the eigenvalues."), "(3, 1)", staff=["(1, 3)"], zero=["(3, 2)"]),
    *cases(
        asking("Give a feature map.", real="x"), "(1, sqrt(2) x, x^2)", staff=["(x^2, x, x, 1)"]
    ),
    *cases(Number(), "85", staff=["0.85"], zero=["8.5"]),
    *cases(Number(), "ln(8)", staff=["0.9031"]),
    *cases(RIDGE, "log(det(Σ))", staff=["tr(log(Σ))"]),
    *cases(RIDGE, "X^T y", staff=["y X"]),
    *cases(asking("", shapes={"p y": "K"}), "p_k - y_k", staff=["p_k - 1[y = k]"]),
    *cases(LAYER, "W (b ⊙ b)", staff=["W b ⊙ b"]),
    *cases(LAYER, "W^T 1_d", full=["np.sum(W, axis=0)"], staff=["sum(W)"], zero=["W.sum(1)"]),
    *cases(
        Expression(Symbols(whole="n d"), role="bound"),
        "n d^2 + d^3",
        bounded,
        staff=["O(n d^2)"],
        zero=["O(n d)"],
    ),
    *cases(Objective(DATA, "w"), "argmin ‖y - X w‖^2", staff=["min_w log(1 + ‖X w - y‖^2)"]),
]

NOTATIONS = [
    *cases(
        RIDGE,
        "2 w",
        full=[r"g &= ((w + w) \\ &= 2w"],
        zero=[r"g &= ((w + w) \\ &= 3w"],
        staff=[r"g &= 2w \\ &= ((w + w)"],
    ),
    *cases(RIDGE, "w", full=["Σ_j w_j e_j"]),
    *cases(RIDGE, "X^T y 1[λ > 0]", full_or_staff=["X^T y 1[∞ λ > 0]"]),
    *cases(Number(prompt=r"A ticket costs \$2. What do six cost?"), "12", full=[r"\$12"]),
    *cases(
        asking("", small="gamma"),
        "1/(1 - γ)",
        full=["1 + γ + γ^2 + … = 1/(1 - γ)"],
        staff=["1 + γ + γ^2 + …"],
    ),
    *cases(
        asking("The x_i come from a Gaussian with mean 0.", shapes={"x": "n"}),
        "Σ_i x_i^2/n",
        zero=["Σ_i (x_i - x̄)^2/n"],
    ),
    *cases(asking("", shapes={"u x": "d"}), "u u^T x/(u^T u)", zero=["u u^T x/(x^T x)"]),
    *cases(RIDGE, "w + λ w", staff=["⟨w + λ w⟩", "{w}_y"]),
    *cases(Shape("n d"), "(n, d)", full=["n x d matrix", "torch.Size([n, d])"]),
    *cases(asking("Give b's dimension.", whole="m"), "m", full=["b ∈ R^m", "m-dimensional"]),
    *cases(LAYER, "X W + 1_n b^T", full=["X W + b", "X @ W + b.T"], zero=["X W - b", "X + b"]),
    *cases(LAYER, "softmax(X)", full=["diag(exp(X) 1_d)^-1 exp(X)"]),
    *cases(asking("", shapes={"X": "d n"}), "X X^T", full=["Σ_i x_i x_i^T"]),
    *cases(
        asking("", small="gamma", whole="T"),
        "(1 - γ^T)/(1 - γ)",
        full=["1 + γ + γ^2 + … + γ^{T-1}"],
        zero=["γ + γ^2 + … + γ^T"],
    ),
    # Σ is a matrix here, and still starts a sum.
    *cases(RIDGE, "n/(Σ_i y_i)", full=[r"n \over \sum_i y_i", r"\frac{n}{\sum^n y_i}", "1/ȳ"]),
    *cases(
        RIDGE,
        "2 X^T X w",
        full=[
            r"\begingroup 2X^TXw \endgroup",
            r"2\boldX^\transpose\boldX\boldw",
            r"g \coloneq 2\mat{X}^{tr}\mleft(X\vect{w}\mright) \phantom{{}={}} \\[-2pt]",
            r"2X^Tdiag(\mathbf{1})\underbrace{Xw} <!-- checked -->",
            r"2\sum_{\substack{i=1}}^n x_i x_i^T w",
        ],
    ),
    *cases(
        RIDGE,
        "‖w‖^2",
        full=[r"\norm{w}_2^2", r"\|w\|_{\ell_2}^2", r"\langle w|w\rangle", "w_1^2 + … + w_d^2"],
        zero=[r"\norm{w}_1^2"],
    ),
    *cases(
        RIDGE,
        "2 w",
        full=[
            r"[2w_1, 2w_2 \dots 2w_d]^T",
            r"\begin{bmatrix} 2w_1 & \cdots & 2w_d \end{bmatrix}^T",
            r"\begin{bmatrix} 2w_1 \\ \vdots \\ 2w_j \\ \vdots \\ 2w_d \end{bmatrix}",
            "(2w_j)_{j=1}^d",
        ],
        staff=["[2w_1, …, 3w_j, …, 2w_d]", "[2w_1, 2w_3, …, 2w_d]", "[2w_1, …, w_d]"],
    ),
    *cases(
        RIDGE,
        "diag(w)",
        full=[r"\begin{bmatrix} w_1 & & \\ & \ddots & \\ & & w_d \end{bmatrix}"],
        staff=[r"\begin{bmatrix} w_1 & & 1 \\ & \ddots & \\ & & w_d \end{bmatrix}"],
    ),
    *cases(
        RIDGE,
        "y w^T",
        full=[r"\begin{bmatrix} y_1w_1&…&y_1w_d \\ … & … & … \\ y_nw_1&…&y_nw_d \end{bmatrix}"],
    ),
    *cases(
        COUNTS,
        "W (W - 1)/2",
        full=["1 + 2 + … + (W - 1)"],
        staff=["1 + 3 + … + W", "1 + 2 + … + 2^W"],
    ),
    *cases(COUNTS, "F floor(W/S)", full=["F x (W // S)"], zero=["F x (S // W)"]),
    *cases(
        asking("", shapes={"Phi": "N d", "t": "N"}), "Φ^T t", full=[r"\sum_n t_n \phi(\mathbf x_n)"]
    ),
    *cases(asking("", shapes={"x y": "n"}), "x^T y/n", full=[r"\overline{xy}"]),
    *cases(
        asking("", real="h", functions={"g(t)": "sin(t)", "g'(t)": "cos(t)"}),
        "g'(h)",
        full=[r"\frac{d}{dh} g(h)"],
    ),
    *cases(
        asking("", shapes={"∂L/∂y": "m", "W": "m n"}),
        "W^T ∂L/∂y",
        full=[r"W^T \frac{\partial}{\partial y} L", r"W^T \partial_y L"],
    ),
    *cases(
        asking("", shapes={"pi lambda": "K"}, positive="pi lambda", whole="x"),
        "Σ_k π_k λ_k^x e^(-λ_k)/x!",
        full=["Σ_k π_k Poisson(x | λ_k)"],
        zero=["Σ_k π_k Poisson(x | 2 λ_k)"],
    ),
    *cases(
        asking("", positive="theta a x"),
        "θ Gamma(x | a, θ)",
        full=["θ^(a + 1) x^(a - 1) e^(-θ x)/Γ(a)"],
    ),
    *cases(asking("", positive="theta"), "Exponential(θ)", full=[r"X \sim \text{Exp}(\theta)"]),
    *cases(
        VALUES,
        "r + γ Σ_{s'} P(s'|s,a) V(s')",
        full=[r"\gamma \sum_{s' \in S} V(s') P(s' \mid s, a) + r"],
        zero=["r - γ Σ_{s'} P(s'|s,a) V(s')"],
    ),
    *cases(
        VALUES,
        "r + γ max_{a'} Q(s',a')",
        full=["r + γ max_a Q(s',a)"],
        zero=["r - γ max_a Q(s',a)"],
    ),
    *cases(VALUES, "V(s) + γ (r - V(s))", full=["V(s) += γ (r - V(s))"]),
    *cases(
        Shape("m d_h"),
        "(m, d_h/2)",
        full=[r"W^{(2)} \in \mathbb{R}^{m \times d_h/2}", r"m \times \frac{d_h}{2}"],
        zero=[r"W \in R^{d_h/2 \times m}"],
    ),
    *cases(Shape("m d"), "m", full=[r"b \in R^m", "(m,)"], staff=["m × 1"], zero=["m × d"]),
]

PLAIN = asking("", positive="a b c", small="p", whole="n")
MIXTURE = asking("", shapes={"pi mu sigma": "K"}, positive="sigma", real="x")
CLUSTERS = asking("", shapes={"X": "n d", "r": "n K", "mu": "K d"}, positive="r")
STEPS = asking("", shapes={"A": "d d", "x": "d"}, symmetric="A", whole="t T")
WEIGHTED = asking("", shapes={"X": "n d", "W": "n n", "y": "n"}, diagonal="W")

# A final 0 must not rest on a guess about what was typed.
GUESSES = [
    *cases(PLAIN, "a/(b + c)", staff=["a/b+c", "a / b + c"], zero=["a/b + c", r"\frac{a}{b}+c"]),
    *cases(PLAIN, "(a - b)/c", staff=["a-b/c", "a - b / c"], zero=["a - b/c"]),
    *cases(PLAIN, "n/(p (1 - p))", staff=["n/p*(1-p)"], zero=["(n/p)*(1-p)"]),
    *cases(PLAIN, "a^(n - 1)", staff=["a^n-1"], zero=["a^n - 1", "a^{n}-1"]),
    *cases(PLAIN, "a^(1/n)", full=["a^1/n"]),
    *cases(PLAIN, "sqrt(a/n)", staff=["√a/n"], zero=["sqrt(a)/n", r"\sqrt{a}/n"]),
    *cases(PLAIN, "log((1 - p)/p)", staff=["ln (1-p)/p", "log 1-p/p"], zero=["log(p)/p"]),
    *cases(PLAIN, "1 - tanh(a)^2", full=["4σ'(2a)"], staff=["1 - tanh a^2", "tanh'(a)"]),
    *cases(PLAIN, "(a, b c)", staff=[r"(\frac{a}{1}\quad\frac{bc}{1})"], zero=["a + b c"]),
    *cases(PLAIN, "-p log2(p)", staff=["-plog2p"]),
    *cases(Number(), "ln(7/3)/2", staff=["0.5*ln(2.3)"], zero=["0.5*ln(2.7)"]),
    *cases(STEPS, "(I - A)^t x", staff=["Π_{s=1}^t (I - A) x"], zero=["(I - A) x"]),
    *cases(STEPS, "(I - A)^T x", full=["(I - A)^(T) x"], zero=["(I - A) x"]),
    *cases(asking("", small="gamma", real="R", whole="t"), "R γ^t", full=["γ^tR"]),
    *cases(Number(), "2 log2(9)", full=["2 log2 9"]),
    *cases(asking("", shapes={"s": "K"}, indices="y"), "Σ_{j≠y} s_j", full=["Σ_j s_j - s_y"]),
    *cases(STEPS, "diag(x) - x x^T", staff=["x * (np.eye(d) - x.T)"], zero=["x * (A - x.T)"]),
    *cases(Number(unit="megabytes"), "100", full=["100 MB"]),
    *cases(STEPS, "A^3", full=["Π_{s=1}^3 A"]),
    *cases(STEPS, "A^t", full=["Π_{s=1}^t A"], zero=["A"]),
    *cases(STEPS, "diag(x) A", staff=["x A"], zero=["A x"]),
    *cases(RIDGE, "X[:, j]^T y", staff=["X_j^T y"]),
    *cases(asking("", shapes={"N": "K"}), "N_k/(Σ_j N_j)", staff=["N_k/N"], zero=["N_k/K"]),
    *cases(
        asking("Give the Lagrangian.", real="x lambda"),
        "x^2 + λ (x - 1)",
        staff=["x^2 - λ (x - 1)"],
        zero=["x^2 + λ x"],
    ),
    *cases(
        asking("", real="x mu", positive="sigma lambda"),
        "exp(-(x - μ)^2/(2σ^2) - λ abs(μ))",
        partial(proportional, variables="mu"),
        full=["exp((2 x μ - μ^2)/(2σ^2) - λ abs(μ))"],
        zero=["exp((2 x μ - μ^2)/(2σ^2) - λ μ)"],
    ),
    *cases(Number(), "173408256", staff=["1.7 x 10^8"], zero=["1.9 x 10^8"]),
    *cases(Shape(""), "(28, 28, 6)", staff=["6 × 28 × 28", "(1, 6, 28, 28)"], zero=["28x28x3"]),
    *cases(RIDGE, "Σ_i y_i (y_i - w^T x_i)", staff=["Σ_i y_i (y - w^T x_i)"]),
    *cases(RIDGE, "X^T y + w", staff=["y^T X + w"], zero=["y^T X - w"]),
    *cases(WEIGHTED, "X^T W y", full=["Σ_i w_i y_i x_i"]),
    *cases(
        MIXTURE,
        "π_k N(x; μ_k, σ_k^2)",
        full=["π_k exp(-(x - μ_k)^2/(2σ_k^2))/(sqrt(2π) σ_k)"],
        staff=["π_k N(x | μ_k, σ_k)", "π_k N(μ_k, σ_k^2)"],
    ),
    *cases(CLUSTERS, "Σ_i r_{ik} x_i/(Σ_i r_{ik})", full=["X.T @ r[:, k] / r[:, k].sum()"]),
    *cases(CLUSTERS, "Σ_i r_{ik} ‖x_i - μ_k‖^2", staff=["Σ_i r_{ik} (‖x_i‖^2 - ‖μ_k‖^2)"]),
    *cases(
        asking("", shapes={"D y": "n"}, positive="Z"),
        "D_i exp(y_i)/Z",
        staff=["D_i exp(y_i)/(Σ_j D_j exp(y_j))"],
        zero=["D_i exp(y_i)"],
    ),
    *cases(
        Objective(DATA, "w"),
        "argmin ‖X w - y‖^2 + λ ‖w‖^2",
        staff=["min ‖X w - y‖^2/2 + λ ‖w‖^2"],
        zero=["min ‖X w - y‖^2 - λ ‖w‖^2"],
    ),
]


BITS = {"a b c d f g": "0 1"}
SPECTRUM = asking("", shapes={"lambda": "d"}, whole="k", small="gamma")
DIRECTION = Objective(Symbols(shapes={"S": "d d", "u": "d"}, symmetric="S", positive="C"), "u")
SMOOTHED = "(c_k + 1)/(Σ_j (c_j + 1))"
THREE_DIGITS = partial(equal, rtol=0.01)

# The key is for the case that the question asks about, and the answer may be for all cases.
CASES = [
    *cases(
        asking("Give the density.", positive="lambda", real="x"),
        "λ exp(-λ x)",
        staff=["λ exp(-λ x) 1[x ≥ 0]"],
        zero=["exp(-λ x) 1[x ≥ 0]", "min(λ exp(-λ x), 1000)"],
    ),
    *cases(asking("Let p < 1/2.", small="p"), "p", staff=["min(p, 1 - p)", "1/2 - |p - 1/2|"]),
    *cases(asking("Let p > q.", small="p q"), "abs(p - q)", staff=["p - q"], zero=["q - p"]),
    *cases(
        asking("The vote of n trees, for an odd n, needs:", whole="n"),
        "ceil(n/2)",
        staff=["floor(n/2) + 1"],
        zero=["floor(n/2)"],
    ),
    *cases(
        asking("The example is misclassified.", shapes={"w x": "d"}, real="y"),
        "w + y x",
        staff=["w - sign(w^T x) x"],
    ),
    *cases(
        asking("The priors are equal.", real="m", small="pi0 pi1"),
        "m/2",
        staff=["m/2 + ln(π0/π1)"],
        zero=["m/2 + π0/π1"],
    ),
    *cases(asking("The noise has unit variance.", real="r sigma"), "r", staff=["r/σ^2"]),
    *cases(asking("The noise is Gaussian.", real="r sigma"), "r", zero=["r/σ^2"]),
    *cases(asking("The task is binary.", whole="K"), "1/2", staff=["1 - 1/K"]),
    *cases(
        asking("The data are Bernoulli.", shapes={"x": "n"}, small="p"),
        "Σ_i x_i log(p)",
        staff=["Σ_i log(x_i p + 1 - x_i)"],
    ),
    *cases(asking("", shapes={"x": "n"}), "Σ_i x_i", staff=["Σ_i 1[x_i = 1]"]),
    *cases(asking("", shapes={"U": "K d", "y": "K"}, indices="o"), "U^T y", staff=["u_o"]),
    *cases(MIXTURE, "π_k μ_k", staff=["π_K μ_K"], zero=["π_1 μ_1"]),
    *cases(SPECTRUM, "Σ_{j=k+1}^d λ_j", full=["Σ_j λ_j - Σ_{j=1}^k λ_j"], zero=["λ_d"]),
    *cases(SPECTRUM, "Σ_{t=k}^d γ^t", full=["(γ^k - γ^(d + 1))/(1 - γ)"]),
    *cases(
        Equation(Symbols(real="gamma"), "gamma"),
        "γ > 1/sqrt(10)",
        staff=["0.32 < γ ≤ 1"],
        zero=["0.5 < γ ≤ 1"],
    ),
    *cases(
        Expression(Symbols(whole="T", positive="L"), role="bound"),
        "L/T",
        bounded,
        staff=["O(1/T)"],
        zero=["O(1/T^2)"],
    ),
    *cases(PLAIN, "2 sqrt(p (1 - p))", staff=["2 p exp(a)"], zero=["2 p a"]),
    *cases(asking("", positive="v epsilon"), "1/sqrt(v + ε)", staff=["1/sqrt(v)"], zero=["1/v"]),
    *cases(DIRECTION, "argmin Σ_i u_i s.t. u_i ≥ C", staff=["min ‖u‖_1 s.t. u_i ≥ C"]),
    *cases(
        Expression(Symbols(whole="W F"), role="bound"), "W F", bounded, staff=["O((W - F + 1) F)"]
    ),
    *cases(
        asking("Its mean is m.", positive="a b m"),
        "a b/(a + b)^2",
        staff=["m (1 - m)"],
        zero=["m a b/(a + b)^2"],
    ),
    *cases(asking("", shapes={"c": "K"}, whole="N"), "(c_k + 1)/(N + K)", staff=[SMOOTHED]),
    *cases(asking("Give the perplexity.", positive="H"), "exp(H)", staff=["2^H"]),
    *cases(Expression(Symbols(whole="n d k"), role="bound"), "n d^2", bounded, staff=["n d k"]),
    *cases(
        Objective(Symbols(shapes={"X": "n d", "w": "d", "y": "n"}, real="b"), "w b"),
        "argmin ‖w‖^2 s.t. y_i (w^T x_i + b) ≥ 1",
        staff=["min ‖w‖ s.t. y_i (w^T x_i - b) ≥ 1", "min ‖w‖ s.t. y_i (w^T x_i + b) ≥ 2"],
        zero=["min ‖w‖ s.t. y_i (w^T x_i + b) ≥ 0", "min ‖w‖ s.t. w^T x_i + b ≥ 1"],
    ),
    *cases(DIRECTION, "argmax u^T S u s.t. u^T u ≤ C", staff=["max u^T S u s.t. ‖u‖ ≤ C"]),
    *cases(RIDGE, "X^T (X X^T)^-1 y", full=["X^† y"], staff=["(X^T X)^† X^T y"]),
    *cases(DIRECTION, "argmax (1_d^T u)^2/(u^T S u)", staff=["argmax 1_d^T u/sqrt(u^T S u)"]),
    *cases(asking("Take z negative.", real="z"), "exp(z)", staff=["exp(-|z|)"]),
    *cases(asking("The line is x + b = 0.", real="x b"), "x + b", zero=["x"]),
    *cases(
        asking("The r_i are responsibilities.", shapes={"r x": "n"}, positive="N"),
        "r^T x/(Σ_i r_i)",
        staff=["r^T x/N", "r^T x/‖r‖_1"],
        zero=["r^T x/n"],
    ),
    *cases(
        Objective(DATA, "w"),
        "argmin ‖y - X w‖^2",
        staff=["argmin ‖X^T (y - X w)‖^2"],
        zero=["argmin ‖X^T (y + X w)‖^2"],
    ),
    *cases(
        Objective(Symbols(shapes={"X": "n d", "c": "d"}, positive="R"), "c R"),
        "argmin R^2 s.t. ‖x_i - c‖^2 ≤ R^2",
        staff=["min R s.t. ‖x_i - c‖^2 ≤ R"],
    ),
    *cases(WEIGHTED, "X^T W y", staff=["X^T diag(y ⊙ (1 - y)) y"]),
    *cases(
        Objective(DATA, "w"),
        "argmin Σ_i (exp(w^T x_i) - y_i w^T x_i)",
        full_or_staff=["argmax Π_i exp(y_i w^T x_i) exp(-exp(w^T x_i))"],
    ),
    *cases(asking("The width f is four times d.", whole="d f"), "12 d^2", staff=["4 d^2 + 2 d f"]),
    # With nothing in the prompt to grant it, a fact that only shortens the key is not tried.
    *cases(asking("Give the gradient.", shapes={"A": "d d"}), "(A^-1)^T", zero=["A"]),
    *cases(asking("Let A^T A = I.", shapes={"A": "d d"}), "(A^-1)^T", staff=["A"]),
    *cases(
        DIRECTION,
        "argmax u^T S u s.t. ‖u‖ = 1",
        full=["max u^T S u s.t. u^T u = 1"],
        staff=["max u^T S u s.t. u^T u = 2"],
        zero=["min u^T S u s.t. ‖u‖ = 1"],
    ),
    *cases(DIRECTION, "argmin u^T S u s.t. 0 ≤ u_i ≤ C", zero=["min u^T S u s.t. u_i ≥ 0"]),
]

# What sets these apart from the key is small, or seldom seen.
CLOSE = [
    *cases(Number(), "2^100 - 1", full=["(2^50 - 1)(2^50 + 1)"], staff=["2^100"]),
    *cases(Number(), "738", staff=["200 ln(40)"], zero=["737"]),
    *cases(Number(), "2/3", partial(equal, atol=0.001), staff=["0.66"], zero=["0.6"]),
    *cases(asking("", real="x"), "0.33 x + 100", THREE_DIGITS, full=["x/3 + 100"]),
    *cases(asking("", real="x"), "0.33 x + 100", THREE_DIGITS, staff=["0.4 x + 100"]),
    *cases(asking("", positive="s"), "1.96 s", staff=["2 s"], zero=["1.645 s"]),
    *cases(asking("", positive="s"), "ln(s sqrt(2 π e))", staff=["ln(4.13 s)"]),
    *cases(asking(""), "(2/3, 4/5)", THREE_DIGITS, staff=["(67, 80)"], zero=["(60, 80)"]),
    *cases(asking(""), "(3, 0)", staff=["(3, 1e-17)"]),
    *cases(asking("Give the direction."), "(1, 2)/sqrt(5)", staff=["(-0.45, -0.89)"]),
    *cases(asking("", values=BITS), "a b c d f g", zero=["0", "a b c d f", "b c d f g"]),
]


@pytest.mark.parametrize(
    ("form", "key", "check", "text", "credits"), UNDECLARED + NOTATIONS + GUESSES + CASES + CLOSE
)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits


def test_a_base_outgrows_its_fixed_powers():
    bound = Expression(Symbols(whole="K T"), role="bound").read("O(K^T)").value
    assert "valid but loose" in tight_bound(bound, floor="T K^2").feedback


def test_two_slips_in_one_place_are_not_blamed_for_a_third():
    form = asking("", positive="a b c")
    feedback = equal(form.read("2 a c").value, "(a + b) c").feedback
    assert "wrong sign" not in feedback


@pytest.mark.parametrize(
    ("key", "text", "false"),
    [
        ("3", "∞", "sign"),
        ("sign(w)", "1", "power"),
        ("w/a^2", "w/a", "absolute"),
        ("w + a w^2/b", "w + w^2", "stands"),
        ("2 w/(2 w + a + b)", "w/(w + a)", "stands"),
        ("w (1 - a^b)", "w/(1 - a^b)", "missing"),
        ("sign(w)", "sign(w - 0.01)", "factor"),
        ("(1 + a^2)/(a^2 + b)", "(1 + a)/(a + b)", "absolute"),
    ],
)
def test_a_coincidence_is_no_reason(key, text, false):
    verdict = equal(asking("", real="w", positive="a b").read(text).value, key)
    assert verdict.credit == 0
    assert false not in verdict.feedback


@pytest.mark.parametrize(
    ("text", "reason"),
    [("0, -5", "1 of the 2 entries is off."), ("5", "The answer has too few values.")],
)
def test_a_set_is_not_spoken_of_as_a_column(text, reason):
    assert equal(Expression(Symbols(), role="set").read(text).value, "{0, 5}").feedback == reason


def test_a_key_that_needs_positive_entries_is_tried_at_enough_points():
    answer = asking("", shapes={"p q": "K"}).read("Σ_k q_k log(q_k/p_k)").value
    verdict = equal(answer, "Σ_k p_k log(p_k/q_k)")
    assert verdict.credit == 0
    assert "factor" not in verdict.feedback


def test_the_complement_of_a_region_is_not_said_to_allow_too_much():
    answer = Equation(Symbols(real="x"), "x").read("|x| > 0.1").value
    assert "same points" in equal(answer, "x^2 < 1/50").feedback


@pytest.mark.parametrize(
    ("key", "text", "reason"),
    [
        ("‖w‖_1", "‖w‖", "A norm is of the wrong kind."),
        ("λ^n", "λ n", "A product stands where a power belongs."),
        ("Σ_i y_i/n", "Σ_i y_i/(n - 1)", "A denominator is off by one."),
        ("λ/n", "sqrt(λ/n)", "The answer is the square root of what was asked for."),
    ],
)
def test_a_slip_is_named(key, text, reason):
    assert equal(RIDGE.read(text).value, key).feedback == reason
