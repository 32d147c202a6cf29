"""Answers to questions of many kinds, as people type them. They are model-written."""

import math
from functools import partial

import pytest

from autograder.maths import (
    Expression,
    Matrix,
    Number,
    Selection,
    Symbols,
    Unreadable,
    entrywise,
    equal,
    same_selection,
    tight_bound,
)
from tests.maths.marking import credit_of

DATA = Symbols(
    shapes={"X": "n d", "w": "d", "y": "n"}, positive="lambda", functions={"σ(z)": "1/(1+e^-z)"}
)
RIDGE = Expression(DATA)
REALS = Expression(Symbols(real="w x y"))
LOGISTIC = Expression(Symbols(real="z", functions={"σ(z)": "1/(1 + e^-z)"}))
NUMBER = Number()
QUANTITIES = Expression(
    Symbols(small="P(A) P(B|A) P(B|¬A)", real="E[X] Var(X) a b \\hat{y} y x_bar theta_MAP")
)
COUNTS = Expression(Symbols(whole="n k", small="p"))
PLANE = Expression(Symbols(real="x1 x2"))
GAUSSIAN = Expression(Symbols(shapes={"A Sigma": "d d", "x mu": "d"}, symmetric="Sigma"))
BOUND = Expression(Symbols(whole="d n k"), role="bound")

within_one_percent = partial(equal, rtol=0.01)


def bounded(value, key):
    return tight_bound(value, floor=key)


def cases(form, key, check=equal, **by_credit):
    return [
        pytest.param(form, key, check, text, credit.split("_or_"), id=text[:40])
        for credit, texts in by_credit.items()
        for text in texts
    ]


CASES = [
    *cases(REALS, "(y - x)/2", staff=["sqrt((y - x)^2/4)"], zero=["sqrt((y + x)^2/4)"]),
    *cases(REALS, "log(x/y)", full_or_staff=["log(x) - log(y)", "log(-x) - log(-y)"]),
    *cases(RIDGE, "X^T X", staff=["Σ_i x_{ij} x_{ik}"], zero=["Σ_i x_i^T x_i"]),
    *cases(
        RIDGE,
        "X^T (X w - y)",
        zero=[
            "X (X^T w - y)",
            "2X^T(Xw-y)",
            "X^T(y-Xw)",
            "X^T(Xw+y)",
            "X^T X w",
            "(1/n) X^T(Xw-y)",
            "Xw - y",
        ],
        full=[
            r"\mathbf{X}^\top(\mathbf{X}\mathbf{w}-\mathbf{y})",
            "X.T @ (X @ w - y)",
            "X'*(X*w-y)",
            "X^TXw - X^Ty",
            "XᵀXw − Xᵀy",
            r"\sum_{i=1}^n (w^T x_i - y_i) x_i",
            r"\sum_{i=1}^{m} (w^T x^{(i)} - y^{(i)}) x^{(i)}",
            "np.dot(X.T, np.dot(X, w) - y)",
            "X.T.dot(X.dot(w) - y)",
            "-X^T(y - Xw)",
            r"\nabla_w L(w) = X^T(Xw-y) \in \mathbb{R}^d",
            "sum((x_i·w - y_i) x_i for i in range(n))",
            "sum((X[i] @ w - y[i]) * X[i] for i in range(n))",
            r"\sum_i (x_i w - y_i) x_i",
            "Σ_i (w^T.x_i - y_i) x_i",
            "X^T r, where r = Xw - y",
            "Let r = Xw - y. Then\n\nAnswer: $X^T r$",
            r"\sum_i x_i(\langle w, x_i\rangle - y_i)",
            "The gradient with respect to w is X^T(Xw - y).",
            "$$\\begin{aligned}\\nabla L &= X^TXw - X^Ty\\\\\n&= X^T(Xw-y)\\end{aligned}$$",
            r"\begin{array}{l} X^T(Xw-y) \end{array}",
            r"\frac{\partial L}{\partial \mathbf{w}} = \boxed{X^T(Xw-y)}",
            r"{\bf X}^{\rm T}({\bf Xw}-{\bf y})",
        ],
        staff=["(Xw-y)^T X"],
    ),
    *cases(
        RIDGE,
        "(X^T X + λ I)^{-1} X^T y",
        full=[
            r"\hat{w} = (X^TX+\lambda I)^{-1}X^Ty",
            r"w^* = X^T(XX^T+\lambda I_n)^{-1}y",
            "np.linalg.solve(X.T@X + lam*np.eye(d), X.T@y)",
            "np.linalg.inv(X.T @ X + lambda_ * np.eye(X.shape[1])) @ X.T @ y",
            r"(X^TX+\lambda\mathbb{I})^{-1}X^Ty",
            "inv(X'*X + lambda*eye(d))*X'*y",
            "(X^TX+λI)^{-1}X^Ty for λ > 0",
        ],
        zero=[
            "(X^TX)^{-1}X^Ty",
            "(X^TX-λI)^-1 X^Ty",
            "(X^TX+2λI)^{-1}X^Ty",
            "(X^TX+nλI)^{-1}X^Ty",
            "(X^TX+λI) X^Ty",
            "(XX^T+λI)^{-1}X^Ty",
        ],
        staff=[r"\frac{X^Ty}{X^TX+\lambda I}", "(X^TX+λI)w = X^Ty"],
    ),
    *cases(
        RIDGE,
        "(X^T X)^{-1} X^T y",
        zero=["X^{-1} y"],
        full=[r"X^\dagger y", "X^+ y", "np.linalg.pinv(X) @ y"],
    ),
    *cases(
        RIDGE,
        "X^T diag(σ(Xw) ⊙ (1 - σ(Xw))) X",
        full=[
            r"\sum_{i=1}^n \sigma(w^Tx_i)(1-\sigma(w^Tx_i))x_ix_i^T",
            r"X^TDX, where D_{ii} = \sigma(w^Tx_i)(1-\sigma(w^Tx_i))",
            "X.T @ np.diag(p*(1-p)) @ X, where p = sigmoid(X @ w)",
            "X^T D X where D is a diagonal matrix with D_{ii} = p_i(1-p_i), p_i = σ(x_i^T w)",
            r"\sum_i \frac{e^{-w^Tx_i}}{(1+e^{-w^Tx_i})^2}x_ix_i^\top",
            "X^T diag(p(1-p)) X with p = σ(Xw)",
        ],
        zero=[r"\sum_i \sigma(w^Tx_i)x_ix_i^T", r"\sum_i \sigma(w^Tx_i)(1-\sigma(w^Tx_i))x_i^Tx_i"],
    ),
    *cases(
        RIDGE,
        "‖Xw - y‖^2 + λ ‖w‖_1",
        full=[
            r"\|Xw-y\|_2^2+\lambda\sum_{j=1}^d|w_j|",
            "(Xw-y)^T(Xw-y) + λ||w||_1",
            "np.sum((X@w-y)**2) + lam*np.abs(w).sum()",
            "np.linalg.norm(X@w-y)**2 + lam*np.linalg.norm(w, 1)",
            "tr((Xw-y)(Xw-y)^T) + λ|w|_1",
        ],
        zero=["||Xw-y||^2 + λ||w||^2"],
        staff=["(Xw-y)^2 + λ‖w‖_1"],
    ),
    *cases(
        RIDGE,
        "Σ_i (σ(w^T x_i) - y_i) x_{ij}",
        full=[
            r"\frac{\partial L}{\partial w_j}=\sum_{i=1}^n(\sigma(w^Tx^{(i)})-y^{(i)})x_j^{(i)}",
            r"\sum_i X_{ij}(\sigma(\sum_k w_kX_{ik})-y_i)",
            "[X^T(σ(Xw)-y)]_j",
            r"\sum_i (σ(w^Tx_i)-y_i)x_{i,j}, \quad j = 1, \dots, d",
        ],
        zero=[r"\sum_i (y_i-σ(w^Tx_i))x_{ij}"],
    ),
    *cases(
        RIDGE,
        "Σ_i -y_i x_i 1[y_i w^T x_i < 1]",
        full=[
            r"-\sum_{i: y_i w^T x_i < 1} y_i x_i",
            r"-\sum_i \mathbb{1}\{1 - y_i w^Tx_i > 0\}y_ix_i",
        ],
        zero=[r"-\sum_{i: y_i w^T x_i < 0} y_i x_i"],
    ),
    *cases(
        REALS,
        "max(0, -y w)",
        zero=["0", "max(0, 1-yw)", "min(0,-yw)"],
        full=[
            "relu(-yw)",
            "(-yw)_+",
            r"\begin{cases} -yw & yw<0\\ 0 & \text{otherwise}\end{cases}",
            "-yw if yw < 0 else 0",
            "-y*w if y*w<=0, 0 otherwise",
            r"-yw\,\mathbb{1}[yw<0]",
            "(|yw| - yw)/2",
            r"\max\{0,-yw\}",
            "-y w I(yw<0)",
            "-y*w*(y*w<0)",
            "np.where(y*w<0,-y*w,0)",
            "np.maximum(0,-y*w)",
        ],
        staff=["-yw if yw<0"],
    ),
    *cases(REALS, "|w|+|y|", zero=["|w+y|"]),
    *cases(
        REALS,
        "x^2",
        zero_or_staff=["min(x^2,1000)", "min(x^2,1e30)", "x^2 + 1[x=3]"],
        full=["|x|^2", "sqrt(x^4)"],
        zero=["x|x|"],
        staff=["x^2 >= 0", "x^2 for x>0", "x^2 (x>0)"],
    ),
    *cases(REALS, "1[x>1]", zero=["1[x>1.001]"], full=["1 - 1[x≤1]", "(1+sign(x-1))/2"]),
    *cases(
        REALS,
        "1 - tanh(x)^2",
        full=[r"1-\tanh^2 x", r"\mathrm{sech}^2(x)", "4/(e^x+e^-x)^2", r"\frac{1}{\cosh^2 x}"],
        zero=["1-tanh(x)", "1+tanh^2(x)"],
    ),
    *cases(REALS, "sin(2x)", full=[r"2\sin x\cos x"], zero=["cos(2x)"]),
    *cases(
        LOGISTIC,
        "σ(z)(1 - σ(z))",
        full=[
            "σ(z) - σ(z)^2",
            "e^-z/(1+e^-z)^2",
            r"\sigma'(z)=\sigma(z)\sigma(-z)",
            "sigmoid(z)*(1-sigmoid(z))",
            r"\sigma(z)-\sigma^2(z)",
            "s(1-s) where s = σ(z)",
            "σ(z)(1-σ(z)), where σ is the sigmoid function",
            "σ(z)(1-σ(z)), where σ(z) = 1/(1+e^{-z})",
            r"\frac{d\sigma}{dz} = \frac{e^{z}}{(1+e^{z})^2}",
            r"\frac{d}{dz}\sigma(z) = σ(z)(1-σ(z))",
        ],
        zero=["σ(z)(1+σ(z))", "σ(z)"],
        staff=["σ(1-σ)"],
    ),
    *cases(
        NUMBER,
        "12000",
        full=[
            "12,000",
            "12{,}000",
            r"12\,000",
            "1.2e4",
            r"1.2\times10^4",
            "12 thousand",
            "12_000",
            "12,000 parameters",
        ],
    ),
    *cases(NUMBER, "200", zero_or_staff=["n = 1,200"]),
    *cases(
        NUMBER,
        "1/4",
        full_or_staff=["0,25", "1 in 4", "1:4"],
        full=[
            "25%",
            "¼",
            "0.25 (25%)",
            ".25",
            "1/4 or 0.25",
            "**Answer:** 0.25",
            "**Answer: 0.25**",
            r"\textbf{Answer:} $\frac14$",
            "Final answer: 1/4.",
            "work 3\nAnswer:\n$$\\frac{1}{4}$$",
            r"P = \boxed{25}\%",
            "$\\boxed{1/4}$\n\nAnswer: 0.25",
            "Answer: 1/4\nThe two coins are independent, so 0.5*0.5.",
            "P(A|B) = P(B|A)P(A)/P(B) = 0.1/0.4 = 0.25",
            "Precision = 1/4",
            "The probability is 1/4, because both must be heads.",
            "Answer:\n\n0.5*0.5 = 0.25",
            "0.5 * 0.5\nAnswer:\n\n1/4",
            r"$$\boxed{\frac14}.$$ This is small.",
            r"So we get \(\boxed{0.25}\), which is less than 1.",
            "- **Answer**: 1/4",
            "Answer: `0.25`",
            r"Answer: $P(\text{spam} \mid \text{free}) = 0.25$",
        ],
        staff=[
            "1/4 or 1/2",
            "Answer: 1/4\nActually no, 1/2",
            r"\boxed{1/4} or 1/2",
            r"-\boxed{1/4}",
            r"\boxed{1/4} and \boxed{1/2}",
            "Answer: 1/4 per sample",
            "Answer: not 1/4",
            "Answer: 1/4?",
            "Answer: at least 1/4",
            "Answer: 1/4\nor maybe 1/2",
            "Answer: 1/4 (I am not sure)",
        ],
    ),
    *cases(
        NUMBER,
        "5/2",
        full_or_staff=[r"2\frac{1}{2}", "2½"],
        full=["2.5 bits", "H = 2.5"],
        staff=["2.5 nats"],
    ),
    *cases(NUMBER, "1", zero_or_staff=[r"2\frac{1}{2}", "2½"]),
    *cases(NUMBER, "120", full=["5!"]),
    *cases(NUMBER, "14", full=["2 (3+4)"]),
    *cases(
        NUMBER,
        "2",
        staff=[r"\begin{pmatrix}1\\2\\3\end{pmatrix}", "log 4"],
        full=["np.float64(2.0)", "log_2 4", "lg 4"],
    ),
    *cases(NUMBER, "0.0292", staff=["30/1029"]),
    *cases(NUMBER, "0.333", staff=["1/3"]),
    *cases(NUMBER, "0.0292", check=within_one_percent, full=["30/1029"]),
    *cases(
        NUMBER,
        "30/1029",
        full=[
            "30/1029 ≈ 0.0292",
            "30/1029 = 2.9%",
            "30/1029 (about 2.9%)",
            r"\frac{30}{1029}\approx 0.029 \approx 3\%",
        ],
        staff=["0.029", "0.03"],
        zero=["0.3"],
    ),
    *cases(
        NUMBER,
        "30/1029",
        check=within_one_percent,
        full=["0.029", "≈ 2.92%", "about 0.029", "~0.029"],
        zero=["0.3"],
    ),
    *cases(NUMBER, "ln 2", full=["0.6931471805599453"]),
    *cases(NUMBER, "3/4", full=[r"75\%"]),
    *cases(NUMBER, "0.5", zero=["0.6", "0.4", "0", "1"]),
    *cases(
        QUANTITIES,
        "P(B|A)P(A)/(P(B|A)P(A)+P(B|¬A)(1-P(A)))",
        full=[
            r"P(A\mid B)=\frac{\Pr(B\mid A)\Pr(A)}{P(B|A)P(A)+P(B|A^c)P(A^c)}",
            r"\frac{p(B|A)p(A)}{p(B|A)p(A)+p(B|\bar A)p(\neg A)}",
            "P(B|A)*P(A)/(P(B|A)*P(A)+P(B|~A)*P(not A))",
        ],
        zero=["P(B|A)P(A)"],
    ),
    *cases(
        QUANTITIES,
        "Var(X)+E[X]^2",
        full=[
            r"\mathbb{E}[X^2]=\mathrm{Var}[X]+(\mathbb{E}[X])^2",
            r"\operatorname{Var}(X)+E(X)^2",
        ],
        zero=["Var(X)-E[X]^2"],
        staff=["Var(Y)+E[X]^2"],
    ),
    *cases(
        QUANTITIES,
        "ŷ - y + x̄ θ_MAP",
        full=[
            r"\hat y-y+\bar{x}\theta_{\text{MAP}}",
            "y_hat - y + xbar*theta_MAP",
            r"\widehat{y}-y+\overline{x}\,\theta_{MAP}",
        ],
    ),
    *cases(QUANTITIES, "a y + b y", full=["ay + by"]),
    *cases(
        COUNTS, "2^n", full=[r"\sum_{k=0}^{n}\binom{n}{k}"], zero=[r"\sum_{k=1}^{n}\binom{n}{k}"]
    ),
    *cases(COUNTS, "(n-1)!", full=[r"\prod_{k=1}^{n-1}k", "Γ(n)", "n!/n"]),
    *cases(
        COUNTS,
        "n(n+1)/2",
        full=["1+2+...+n", r"\sum_{i=1}^n i", "sum(i for i in range(n+1))", "C(n+1,2)"],
    ),
    *cases(
        COUNTS,
        "binom(n,k) p^k (1-p)^(n-k)",
        full=[r"\frac{n!}{k!(n-k)!}p^k(1-p)^{n-k}", r"{n \choose k}p^k(1-p)^{n-k}"],
        zero=["p^k(1-p)^{n-k}"],
    ),
    *cases(
        PLANE,
        "[[2, x2],[x2, 6 x1]]",
        full=[
            r"H=\begin{bmatrix}2&x_2\\x_2&6x_1\end{bmatrix}",
            "[2, x2; x2, 6x1]",
            r"2\begin{pmatrix}1&x_2/2\\x_2/2&3x_1\end{pmatrix}",
        ],
        zero=[r"\begin{pmatrix}2&x_2\\x_2&3x_1\end{pmatrix}"],
    ),
    *cases(
        PLANE,
        "(2 x1, x2)",
        full=[r"\begin{bmatrix}2x_1\\x_2\end{bmatrix}", "⟨2x1, x2⟩"],
        full_or_staff=["[2x1, x2]^T", r"\begin{bmatrix}2x_1&x_2\end{bmatrix}^T"],
    ),
    *cases(
        GAUSSIAN,
        "-Σ^{-1}(x-μ)",
        full=[r"\Sigma^{-1}(\mu-x)", r"-\frac12(\Sigma^{-1}+\Sigma^{-T})(x-\mu)"],
        zero=[r"-\Sigma(x-\mu)"],
    ),
    *cases(GAUSSIAN, "(A+A^T)x", staff=["2Ax"], full=["Ax+A^Tx"]),
    *cases(GAUSSIAN, "log det(Σ)", full=[r"\log|\Sigma|", r"-\ln\det\Sigma^{-1}"]),
    *cases(
        GAUSSIAN,
        "x^T A x",
        full=["tr(A x x^T)", r"\sum_{i,j}A_{ij}x_ix_j", r"\sum_{i=1}^d\sum_{j=1}^d x_i a_{ij} x_j"],
    ),
    *cases(
        Matrix(3, 3),
        [[1, 0, 0], [0, 2, 0], [0, 0, 3]],
        check=entrywise,
        part=["diag(1,2,4)"],
        zero=["[[9,0,0],[0,9,0],[0,1,9]]"],
        full=["diag(1, 2, 3)"],
    ),
    *cases(
        Matrix(3, 1),
        [[1], [2], [3]],
        check=entrywise,
        full=[
            "[[1],[2],[3]]",
            "(1,2,3)",
            "w = [1 2 3]^T",
            "1, 2, 3",
            r"\begin{bmatrix}1\\2\\3\end{bmatrix}",
            "array([1., 2., 3.])",
            "1\n2\n3",
            r"\frac12\begin{pmatrix}2&4&6\end{pmatrix}^\top",
        ],
    ),
    *cases(
        Matrix(2, 2),
        [[1, math.log(3)], [0, 2]],
        check=entrywise,
        full=[
            "| 1 | $\\ln 3$ |\n|---|---|\n| 0 | 2 |",
            "A11 = 1, A12 = ln 3, A21 = 0, A22 = 2",
            "Answer:\n[[1, 1.099],\n [0, 2]]",
        ],
    ),
    *cases(
        Selection("A B C D"),
        "A C",
        check=same_selection,
        full=[
            "A, C",
            "(a) and (c)",
            "AC",
            "Answer: **A and C**",
            "- [x] A\n- [ ] B\n- [x] C\n- [ ] D",
            "{A, C}",
            "Only A and C are true.",
            r"\boxed{\text{A, C}}",
            "all except B and D",
            "A, C because B is false",
        ],
        zero=["A", "none", "all of the above"],
        staff=[
            "A or C",
            "not A, C",
            "A, C, maybe D",
            "A-C",
            "A and C are false",
            "A: true, B: false",
        ],
    ),
    *cases(
        BOUND,
        "2^d",
        check=bounded,
        full=["O(2^d)", "2^(d+1)+d"],
        part=["4^d", "d 2^d", "d!"],
        zero=["d^5", "1.5^d"],
    ),
    *cases(BOUND, "d!", check=bounded, full=["O(d!)"], part=["d^d"], zero=["2^d"]),
    *cases(BOUND, "k^d", check=bounded, full=["O(k^d)"], part=["n k^d"]),
    *cases(
        BOUND,
        "n d^2 + d^3",
        check=bounded,
        full=["O(d^2(n+d))", r"\mathcal{O}(nd^2+d^3) time"],
        zero=["O(nd)"],
    ),
    *cases(
        Expression(Symbols(real="mu", positive="sigma"), parts="a b"),
        "a = 1/σ, b = -μ/σ",
        full=[r"b=-\mu/\sigma,\ a=\frac1\sigma", "(1/σ, -μ/σ)"],
        zero=["a = 1/σ, b = μ/σ"],
        staff=["a = 1/σ"],
    ),
]


def earned(form, key, check, text):
    try:
        return credit_of(check(form.read(text).value, key)).replace("half", "part")
    except Unreadable:
        return "staff"


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits


@pytest.mark.parametrize(
    ("symbols", "key"),
    [
        (Symbols(real="a z"), "a + 3z = 0"),
        (Symbols(real="a z"), "a or z"),
        (Symbols(real="a z"), "a, because z"),
        (Symbols(real="X w y"), "X^T (X w - y)"),
        (Symbols(real="σ z"), "σ(z) (1 - σ(z))"),
        (DATA, "X y"),
        (DATA, "λ I"),
    ],
)
def test_a_key_that_is_not_one_plain_formula_is_the_authors_error(symbols, key):
    with pytest.raises(ValueError, match="the key"):
        equal(Expression(symbols).read("0").value, key)


def test_a_negative_floor_is_the_authors_error():
    with pytest.raises(ValueError, match="the key"):
        tight_bound(BOUND.read("n").value, floor="-n**2")
