"""The key's value under the right name and under another. The answers are model-written."""

from functools import partial

import pytest

from autograder.maths import (
    ChoiceAndValue,
    Choices,
    Equation,
    Expression,
    Matrix,
    Number,
    Objective,
    Selection,
    Shape,
    Symbols,
    Unreadable,
    YesOrNo,
    entrywise,
    equal,
    same_choices,
    same_selection,
)
from tests.maths.test_notation import bounded, cases, earned

VALUES = Symbols(small="alpha gamma", real="r V(s) V(s') Q(s,a) Q(s',a')")
DATA = Symbols(shapes={"X": "n d", "w": "d", "y": "n"}, positive="lambda")
DATA_FORM = Expression(DATA)


def number(prompt, key, **by_credit):
    return cases(Number(prompt=prompt), key, **by_credit)


def listed(prompt, key, **by_credit):
    return cases(Expression(Symbols(), role="list", prompt=prompt), key, **by_credit)


NAMES = [
    *number(
        "X and Y are independent. Find Var(2X - Y).",
        "25",
        full=["Var(2X-Y) = 25", "Var(Z) = 25", "the variance is 25", "σ² = 25"],
        staff=["the standard deviation is 25", "Var(X) = 25", "Var(2X + Y) = 25", "std = 25"],
    ),
    *number(
        "The word is free. What is P(free | spam)?",
        "2/15",
        full=["P(free|spam) = 2/15", "P(w | c) = 2/15", "2 out of 15"],
        staff=["P(spam | free) = 2/15", "P(spam) = 2/15", "P(not free | spam) = 2/15"],
    ),
    *number("Compute P(B = 1).", "0.4", full=["Pr[B=1] = 0.4"], staff=["P(B = 0) = 0.4"]),
    *number("Find P(A ∪ B).", "0.7", full=["P(A or B) = 0.7"], staff=["P(A ∩ B) = 0.7"]),
    *number(
        "It moves from state 1 to state 2. What is the stationary probability of state 1?",
        "0.4",
        full=["π_1 = 0.4"],
        staff=["π_2 = 0.4", "0.4, which is rounded up to 1"],
    ),
    *number("What variance is needed so that Var(z) = 1?", "2", staff=["Var(z) = 2"]),
    *number("What is the MAP estimate of θ?", "0.6", full=["The MAP estimate is 0.6"]),
    *number(
        "Give the derivative of σ(z) at 0.", "1/4", full=["σ'(z) = 1/4"], staff=["σ''(z) = 1/4"]
    ),
    *number("Give the likelihood of θ.", "0.1", full=["p(D|θ) = 0.1"], staff=["p(θ|D) = 0.1"]),
    *number("What is P(D|+)?", "0.1", full=["P(disease|+) = 0.1"], staff=["P(no disease|+) = 0.1"]),
    *number("Give the derivative of the sigmoid σ(z) at 0.", "1/4", full=["dσ/dz = 1/4"]),
    *number("What is the weight α?", "ln(2)", staff=["e^α = ln 2", "ln 2 (or the other way)"]),
    *number("Give the average-linkage distance.", "2", staff=["Complete-linkage distance: 2"]),
    *cases(Equation(Symbols(real="x"), "x"), "x > 2", staff=["2x > 4\nx > 1"]),
    *cases(
        Selection("A B", prompt="Which? (a) the L2 penalty (ridge) (b) the L1 penalty (lasso)"),
        "B",
        same_selection,
        full=["Lasso"],
        zero=["the L2 penalty"],
    ),
    *number("Predict the salary.", "137", full=["ŷ = 137"]),
    *listed("Find V(A) and V(B).", "(4, 6)", full=["V(A) = 4, V(B) = 6"], staff=["V_B=4, V_A=6"]),
    *number("What is R²?", "0.75", full=["R2 = 0.75", "R^2 = .75"], staff=["R = 0.75"]),
    *number("What is the new weight π1?", "0.6", full=["π_1 = 0.6"], staff=["μ1 = 0.6"]),
    *number("Let λ = 1. Compute the effective size.", "2", full=["s = 2"], staff=["λ = 2"]),
    *number("How many of the points are core?", "2", full=["2 points"], staff=["2 border points"]),
    *number("Find E[max(X, Y)].", "2", staff=["E[min(X,Y)] = 2", "2 (I also got 2.26)"]),
    *number("Give the expected value of the larger die.", "3", staff=["E[min] = 3"]),
    *number("Give the posterior covariance.", "3", full=["Σ = 3"], staff=["Σ^{-1} = 3"]),
    *number("Give the reconstruction of x.", "3", full=["x̂ = 3"], staff=["x = 3"]),
    *number("By how much does the Gini impurity fall?", "0.3", full=["ΔG = 0.3"]),
    *number("Report the perplexity.", "8", full=["PPL = 8"], staff=["NLL = 8"]),
    *number("What is the largest possible number of nodes?", "7", full=["At most 7."]),
    *number("Give the smallest eigenvalue.", "7", staff=["λ ≥ 7", "It is at least 7"]),
    *listed(
        "A chain leaves state 1 more often. Find the stationary distribution (π_1, π_2).",
        "(0.4, 0.6)",
        full=["π = (0.4, 0.6)", "(π_1, π_2) = (0.4, 0.6)", "40% in state 1 and 60% in state 2"],
        staff=[
            "(π_2, π_1) = (0.4, 0.6)",
            "(π_2, π_1) = (0.6, 0.4)",
            "0.4 in state 2, 0.6 in state 1",
        ],
    ),
    *cases(
        Expression(Symbols(positive="a x"), prompt="Write the Newton update for f(x) over x > 0."),
        "2x - a x^2",
        full=["x ← 2x - ax^2", "x_{t+1} = x_t (2 - a x_t)"],
    ),
    *cases(
        Expression(Symbols(positive="m s"), prompt="Give the marginal distribution of x."),
        "N(m, s)",
        full=["x ~ N(m, s)"],
        staff=["x | z ~ N(m, s)"],
    ),
    *number("The loss is r²/2. What is the loss at 2?", "2", full=["L = 2"], staff=["r = 2"]),
    *number("Give the normaliser Z of a round.", "2", full=["Z_t = 2"], staff=["α = 2", "∇Z = 2"]),
    *number("Given ∂L/∂a = 1, write ∂L/∂z.", "2", full=["∂L/∂z = 2"], staff=["∂L/∂a = 2"]),
    *number("Compute BIC = k ln n - 2 ln L.", "263", full=["BIC = 263"], staff=["AIC = 263"]),
    *number(
        "What is the area under its ROC curve?",
        "5/6",
        full=["AUC = 5/6"],
        staff=["FPR = 5/6", "The area of the square is 5/6"],
    ),
    *number(
        "Give the divergence KL(p ‖ q).",
        "2",
        full=["D_{KL}(p ‖ q) = 2", "KL = 2"],
        staff=["KL(q || p) = 2", "D(q || p) = 2"],
    ),
    *number(
        "What is the information gain?",
        "0.3",
        full=["IG = 0.3", r"The gain is $\boxed{0.3}$"],
        staff=["H(Y|X) = 0.3", r"$H(Y|X) = \boxed{0.3}$", r"The split gain is $\boxed{0.3}$"],
    ),
    *number(
        "What is the complete-linkage distance between A and B?",
        "5",
        full=["d(A, B) = 5", "The distance is 5 units"],
        staff=["The single-linkage distance is 5"],
    ),
    *number(
        "A has the eigenvalues 1, 2 and 4. What is the trace of its inverse?",
        "7/4",
        full=["tr(A^{-1}) = 1 + 1/2 + 1/4 = 1.75"],
        staff=["tr(A) = 7/4", "det = 7/4"],
    ),
    *number(
        "What is the probability that a point is not in the sample?",
        "0.3",
        full=["P(not chosen) = 0.3", "The probability is 0.3"],
        staff=["the point is in the sample with probability 0.3", "it is kept with probability .3"],
    ),
    *number(
        "Every internal node has two children. How many nodes are there?",
        "7",
        full=["There are 7 of them.", "7 nodes (Euler)", "7 (one root and two levels)"],
        staff=["7 internal nodes", "node 7", "7 nodes, so 8 with the root", "at z = 7"],
    ),
    *number(
        "What upper bound does Chebyshev give on P(|X - 50| ≥ 15)?",
        "1/9",
        full=["no more than 1/9", "P(|X - 50| ≥ 15) ≤ 1/9"],
        staff=["P(|X - 50| < 15) ≤ 1/9"],
    ),
    *number(
        "A term occurs 4 times, and its idf is 3. Compute its tf-idf.",
        "12",
        full=["tf-idf = 12", "tfidf = 12"],
        staff=["idf = 12", "tf = 12"],
    ),
    *number(
        "Run gradient descent from θ_0 = 2 with step size 0.01 on f(θ) = θ. What is θ_1?",
        "1.99",
        full=["θ_1 = 1.99", "The new value is 1.99", "the parameter is 1.99"],
        staff=["The step size is 1.99", "The gradient is 1.99"],
    ),
    *number(
        "Fit y = wx by least squares to the points (1, 2) and (2, 3). What is w?",
        "1.6",
        full=["The least-squares slope is 1.6", "It has a weight of 1.6"],
        staff=["The intercept is 1.6"],
    ),
    *number(
        "A policy earns 9 where the best one earns 20. What is its regret?",
        "11",
        full=["regret = 11", "The regret is 11"],
        staff=["expected reward = 11", "The reward is 11"],
    ),
    *number(
        "X has the variance 1. What is the variance of 2X?",
        "4",
        full=["E[(2X)^2] - E[2X]^2 = 4"],
        staff=["E[2X] = 4", "E[2X]^2 = 4"],
    ),
    *cases(
        Expression(DATA, prompt="Let λ > 0. Find the w ∈ R^d that minimises ‖Xw - y‖² + λ‖w‖²."),
        "(X^T X + λ I)^-1 X^T y",
        full=["w* = (X^T X + λI)^-1 X^T y", "(λI + X^T X)^-1 X^T y = (X^T X + λI)^-1 X^T y"],
        staff=["λ = (X^T X + λI)^-1 X^T y"],
    ),
    *cases(
        Objective(DATA, "w", prompt="Write least squares as an optimisation problem over w."),
        "argmin_w ‖X w - y‖^2",
        full=["ŵ = argmin_w ‖y - Xw‖^2"],
    ),
    *cases(
        Expression(
            Symbols(), role="set", prompt="Let L(w) = w³ - 3w. List the stationary points w."
        ),
        "{-1, 1}",
        full=["w = -1, 1"],
        staff=["L = -1, 1"],
    ),
    *cases(
        Expression(
            Symbols(shapes={"W": "m n", "x": "n", "g": "m"}),
            prompt="Let z = Wx. Give the gradient of the loss in W, in the shape of W.",
        ),
        "g x^T",
        full=["∂L/∂W = g x^T"],
        zero=["x g^T"],
        staff=["∂L/∂x = g x^T"],
    ),
    *cases(
        Expression(Symbols(positive="G H"), prompt="The objective is Gw + Hw²/2. Give the best w."),
        "-G/H",
        full=["w* = -G/H", "The best value is -G/H"],
        staff=["the objective value is -G/H", "b = -G/H", "log w = -G/H"],
    ),
    *cases(
        Expression(VALUES, prompt="Write the update of V(s) after a step from s to s'."),
        "V(s) + α (r + γ V(s') - V(s))",
        full=["V[s] += alpha * (r + gamma * V[s'] - V[s])", "V*(s) + α(r + γV*(s') - V*(s))"],
        staff=["V(s') ← V(s) + α(r + γV(s') - V(s))"],
    ),
    *cases(
        Matrix(2, 2, prompt="Compute A^T A."),
        [[2, 1], [1, 5]],
        entrywise,
        full=["A^T A = [[2, 1], [1, 5]]", "G = [[2, 1], [1, 5]]"],
        staff=["A A^T = [[2, 1], [1, 5]]", "A = [[2, 1], [1, 5]]"],
    ),
    *cases(
        Expression(Symbols(whole="n k"), role="bound", prompt="Give the time of one iteration."),
        "n k",
        bounded,
        full=["O(nk), dominated by the assignment step", "O(k·n + n) = O(nk)"],
        staff=["O(nk) in total, so O(n) for one"],
    ),
]

# Each of these had a step taken for its answer, or a part of it left unread.
STEPS = [
    *listed(
        "Give the three losses.",
        "(0, 0.7, 2.5)",
        full=["l_1 = 0, l_2 = 0.7, l_3 = 2.5", "The losses are 0, 0.7 and 2.5"],
        zero=["l_1 = 0, l_2 = 0.7, l_3 = 3"],
        staff=["l_2 = 0, l_1 = 0.7, l_3 = 2.5"],
    ),
    *listed(
        "Give the distribution p(x|y).",
        "(1/4, 3/4)",
        full=[r"p(x=0|y) = 1/4 \qquad \mbox{and} \qquad p(x=1|y) = 3/4"],
        staff=["Answer: p(x_1|y) = 1/4\n\np(x_2|y) = 3/4"],
    ),
    *listed(
        "Give the diagonal.",
        "(1/2, 1/3)",
        staff=["diag(1/2, 1/3)", "1/2 if j = 0, 1/3 if j = 1"],
        zero=["1", "(1/2, 1/4)"],
    ),
    *cases(
        Objective(DATA, "w"),
        "argmin_w ‖X w - y‖^2",
        full=["min (y - Xw)^T(y - Xw)"],
        zero=["max (y - Xw)^T(y - Xw)"],
    ),
    *cases(Expression(Symbols(shapes={"K": "n n"})), "K 1_n/n", full=["K1_n/n"]),
    *cases(Expression(Symbols(shapes={"p": "K"}, positive="T")), "Σ_k p_k/T", full=["1^T p/T"]),
    *cases(
        Expression(Symbols(shapes={"a b": "n"}), prompt="Give the gradient, same shape as X."),
        "a b^T",
        zero=["b a^T"],
    ),
    *cases(YesOrNo(), "true", same_selection, full=["yes"], zero=["False"]),
    *cases(Selection(["by row", "by column"]), "by row", same_selection, full=["by row"]),
    *cases(Number(), "16/17", staff=["16/17 (or 8/9)", "16/17, although it does not exist"]),
    *cases(Shape("B T H"), "(B, T, 2H)", full=["B x T x 2*H"]),
    *cases(Selection("a b c"), "a c", same_selection, full_or_staff=["a, c (b is the right way)"]),
    *cases(Equation(Symbols(real="x"), "x"), "x > 1", staff=["x > 1 or x > 3"]),
    *cases(Expression(Symbols(whole="N"), unit="nats"), "ln(N)", staff=["log N bits"]),
    *number("For the variance 2, give the posterior mean.", "3", staff=["The variance is 3"]),
    *listed("Give its centroid.", "(1, 2)", full=["x = 1, y = 2", "1 and 2"], staff=["y=1, x=2"]),
    *cases(Number(), "21", staff=["C(d+2, 2) with d = 5\n= 7*6/2\n= 21"]),
    *cases(
        Expression(Symbols(whole="m n r")),
        "r (m + n)",
        staff=["B: mr\nA: rn\ntogether r(m + n)", "B = m r\nso r (m + n)"],
        full=["k = m + n\nr k", "each has m r\nAnswer: r (m + n)"],
    ),
    *cases(
        Expression(Symbols(positive="a", real="x")),
        "x/a",
        staff=["a z = x\nz = x/a"],
        zero_or_staff=["x/a (2 a + q)"],
    ),
    *cases(Expression(Symbols(whole="K")), "K(K-1)/2", full=["K choose 2.", "It is K choose 2"]),
    *cases(
        Number(prompt="What is the margin?"),
        "2/5",
        full=["Answer: 2/5\n\nThe norm is 5. So the margin is 0.4"],
        staff=["Answer:\nmargin = 2/7\n\nSo 2/5 (1/5 on each side)"],
    ),
    *cases(
        Expression(Symbols(), role="set"),
        "{1, 6}",
        staff=["λ = (7 ± 3)/2\nSo the answer is [6, 1]"],
    ),
    *cases(Expression(DATA), "X^T (y - X w)", zero=["(y - Xw)"], full=["X'y - X'Xw"]),
]

# The key's value, with words that claim more of it.
COMMENTS = [
    *number(
        "How many numbers are kept?",
        "8",
        full=["8  # two for each head"],
        staff=["8 for the keys, and as many again for the values", "8  # times 2"],
    ),
    *cases(
        Expression(Symbols(), parts="w b"),
        "w = 1, b = 2",
        staff=["w = 1, b = 2, both then doubled"],
    ),
    *cases(
        Choices(
            "bias time",
            "increases decreases unchanged",
            prompt="Fewer features are tried. What of the bias of a tree, and the training time?",
        ),
        {"bias": "increases", "time": "unchanged"},
        same_choices,
        full=["bias of a tree: up, training time: no change"],
        staff=[
            "bias rises, time stays the same as we add features",
            "bias up, test time unchanged",
        ],
    ),
    *cases(
        Equation(Symbols(small="g"), "g", prompt="Take 4 now, or wait. When is waiting better?"),
        "g > 2/3",
        full=["Waiting is better when g > 2/3", "for all g above 0.5 + 1/6"],
        staff=["Taking the 4 now is better when g > 2/3"],
    ),
    *cases(
        YesOrNo(prompt="The likelihood falls. With exact steps, can this happen?"),
        "no",
        same_selection,
        full=["Impossible"],
        staff=["Yes, the code has a bug: exact EM cannot do this."],
    ),
    *cases(
        Expression(Symbols(positive="sigma", whole="n"), prompt="Give the estimator's bias."),
        "-σ^2/n",
        full=["-σ^2/n, because the mean is estimated", "-σ^2/n, which is the final answer"],
        staff=[
            "-σ^2/n, so the estimator is unbiased",
            "-σ^2/n, which is always zero",
            "-σ^2/n, which does not depend on σ",
        ],
    ),
    *cases(
        Expression(Symbols(shapes={"S": "d d", "x": "d"}, symmetric="S")),
        "S x",
        staff=["Sx, only if S is diagonal", "Sx, but only when S is diagonal"],
    ),
    *cases(
        YesOrNo(prompt="Can a perceptron represent XOR?"),
        "no",
        same_selection,
        full=["No, it can't"],
        staff=["No, it can"],
    ),
]

WORDINGS = [
    *cases(
        Expression(Symbols(real="x")),
        "0.123456 + 1.234567 x - 0.001234 x^2",
        partial(equal, rtol=1e-4),
        staff=["0.1235 + 1.2346 x - 0.0012 x^2"],
        zero=["0.1235 - 1.2346 x - 0.0012 x^2", "0.1235 + 1.2346 x - 0.0014 x^2"],
    ),
    *cases(Expression(Symbols(whole="n")), "1 - e^(-100 n)", staff=["1"], full=["1 - exp(-100n)"]),
    *cases(Shape(), "2 × 3", full=["(2, 3)", "out.shape = [2, 3]"], zero=["3 × 3"]),
    *cases(Number(), "4", full=["∛64", "log2 16"]),
    *cases(Expression(Symbols(whole="L")), "2^L", full=["2ᴸ"]),
    *cases(Expression(Symbols(whole="r p")), "2^(r + p)", full=["2ʳ⁺ᵖ"]),
    *cases(
        Expression(Symbols(positive="a b", small="p"), prompt="Above what threshold do we treat?"),
        "a/(a + b)",
        full=["Treat when p > a/(a + b)"],
        staff=["Wait when p > a/(a + b)", "Treat when p < a/(a + b)"],
    ),
    *cases(DATA_FORM, "max(0, X w - y)", full=["(Xw - y)^+"]),
    *cases(
        DATA_FORM,
        "‖X w - y‖^2",
        full=["(X @ w - y).pow(2).sum()", "(X @ w - y).square().sum()"],
        zero=["(X @ w - y).abs().sum()"],
    ),
    *cases(Expression(Symbols(), role="list"), "(1, 5, 0)", full=["1 5 0"], zero=["5 1 0"]),
    *cases(Selection("A B C D"), "A C", same_selection, staff=[r"{A, C, D} \ {D}"]),
    *cases(DATA_FORM, "(X^T X)^-1 X^T y", full=["(X^T X)^+ X^T y"]),
    *cases(
        Equation(Symbols(shapes={"S": "d d", "u": "d"}, symmetric="S", real="lambda"), "u"),
        "S u = λ u",
        full=["(S - λI) u = 0", "2Su - 2λu = 0", "u^T S = λ u^T"],
        staff=["Su = 2λu", "Su + λu = 0", "u = 0"],
    ),
    *cases(
        Expression(Symbols(), parts="lower upper", prompt="Give the lower and upper ends."),
        "lower = 3, upper = 9",
        full=["lower: 3, upper: 9", "Upper = 9, lower = 3", "lower 3, upper 9"],
        zero=["upper = 3, lower = 9"],
    ),
    *cases(
        Selection("A B", prompt="With k(x, z) narrow, what is likely? (a) bias (b) overfitting"),
        "B",
        same_selection,
        full=["B. Overfitting"],
    ),
    *cases(Expression(Symbols()), "(3, 4)", zero=["[1, 0]^T"]),
    *number("How many weights are there?", "460800", full=["460.8k", "0.4608M weights"]),
    *number("By what factor must n grow?", "9", full=["9x", "9 times as many"], zero=["6 times"]),
    *number("What are the odds?", "1/7", full=["1:7", "1 to 7"], zero=["6:1"]),
    *number("By how much does it fall?", "2", full=["It falls by 2."]),
    *cases(Number(), "log2(3) - 1", full=[r"\log_23 - 1", r"\bf{x = \log_2 3 - 1}"]),
    *number("Compute ∂L/∂w.", "12", full=["w.grad = 12.0", "the gradient is 12 (approx.)"]),
    *number("Compute micro-F1.", "0.5", full=["micro-F1 = 0.5"], staff=["macro-F1 = 0.5"]),
    *cases(Number(), "6", full=["(2) (3)", "sqrt(4) (3)", "(1 + 1) (3)"]),
    *cases(Number(), "3/28", full=[r"\binom32 / \binom82", r"\floor*{7/2}/28"]),
    *cases(
        Expression(DATA),
        "(X^T X)^-1 X^T y",
        full=["(X^T X)^-1 X^T y, assuming X^T X is invertible"],
        staff=["(X^T X)^-1 X^T y, assuming X is square", "X^T y if X^T X is invertible"],
    ),
    *cases(
        Expression(Symbols(real="x y")),
        "[[2y, 2x], [2x, 6]]",
        full=["[2*y 2*x; 2*x 6]", "[2y 2x; 2x 6]"],
    ),
    *cases(
        Expression(Symbols()),
        "Beta(9, 6)",
        full=["beta(9, 6)", "a Beta distribution with α = 9, β = 6"],
    ),
    *cases(
        Expression(Symbols(), parts="w1 w2 b"),
        "w1 = -2, w2 = -2, b = 3",
        full=["w1 = w2 = -2, b = 3", "w = (-2, -2), b = 3", "b=3 w1=-2 w2=-2"],
        zero=["w = (-2, 3), b = -2"],
    ),
    *cases(
        Expression(Symbols(), parts="V(A) V(B)"),
        "V(A) = 4, V(B) = 6",
        full=["V_B = 6, V_A = 4", "A: 4, B: 6", r"$\boxed{V(A) = 4}$ and $\boxed{V(B) = 6}$"],
        staff=["Q(A) = 4, Q(B) = 6"],
    ),
    *cases(
        Equation(Symbols(real="x"), "x"),
        "1 < x < 2",
        full=["x is between 1 and 2", "when 1 < x < 2"],
        zero=["for all x greater than 1", "x is at least 1"],
    ),
    *cases(
        Objective(DATA, "w"),
        "argmin_w ‖X w - y‖^2",
        full=["minimize ‖y - Xw‖^2 over w", "minimise over w: ‖y - Xw‖^2"],
        staff=["minimize ‖y - Xw‖^2 over y"],
    ),
    *cases(Shape("D H"), "(D, H)", full=["W is a D-by-H matrix", "D rows and H columns"]),
    *cases(
        Selection("A B C", prompt="Which are valid kernels?"),
        "A C",
        same_selection,
        full=["(a) True\n(b) False\n(c) True", "a and c are valid; b is not.", "A, C — both are"],
        staff=["(a) True\n(c) True"],
    ),
    *cases(Selection("C1 C2"), "C2", same_selection, full=["$C_2$"], zero=["C_{1}"]),
    *cases(
        Choices("bias variance", {"increases": "up", "decreases": "down"}),
        {"bias": "increases", "variance": "decreases"},
        same_choices,
        full=["bias ↑, variance ↓"],
    ),
    *cases(
        YesOrNo(prompt="Are A and B d-separated?"),
        "no",
        same_selection,
        full=["They are not d-separated.", "It is a False statement.", "Never."],
        staff=["No, they are d-separated", "No, although they look it"],
    ),
]


@pytest.mark.parametrize(
    ("form", "key", "check", "text", "credits"), NAMES + STEPS + COMMENTS + WORDINGS
)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits


def test_a_choice_with_a_value_may_not_be_taken_back():
    form = ChoiceAndValue(YesOrNo("positive semidefinite"), Number())
    assert form.read("Answer: No, -1.").text == "no, -1"
    with pytest.raises(Unreadable):
        form.read("Answer: No, -1. So it is PSD.")
