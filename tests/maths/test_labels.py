"""Names and comments that leave an answer as it is, beside those that do not. All model-written."""

import pytest

from autograder.maths import (
    Choices,
    Equation,
    Expression,
    Selection,
    Symbols,
    YesOrNo,
    same_choices,
    same_selection,
)
from tests.maths.test_naming import listed, number
from tests.maths.test_notation import bounded, cases, earned


def formula(prompt, key, **by_credit):
    return cases(Expression(Symbols(positive="a b p"), prompt=prompt), key, **by_credit)


def parts(names, prompt, key, **by_credit):
    return cases(Expression(Symbols(), parts=names, prompt=prompt), key, **by_credit)


def chosen(options, prompt, key, **by_credit):
    return cases(Selection(options, prompt=prompt), key, same_selection, **by_credit)


def claimed(claim, prompt, key, **by_credit):
    return cases(YesOrNo(claim, prompt=prompt), key, same_selection, **by_credit)


LABELS = [
    *number("What is the correlation of X and Y?", "2", full=["ρ = 2", "Corr(X, Y) = 2"]),
    *number("What is their intersection over union?", "2", full=["IoU = 2"]),
    *number("Compute the root mean squared error.", "2", full=["RMSE = 2"], staff=["MSE = 2"]),
    *number("Give the ridge solution w.", "2", full=["w = 2"], staff=["Xw = 2", "b = 2"]),
    *number("Give the score ∇ log π(a|s).", "2", full=["∇ log π(a|s) = 2"], staff=["π(a|s) = 2"]),
    *number("Find E[‖x‖²].", "2", full=["E‖x‖² = 2"]),
    *number("Give the projection of x.", "2", full=["x_p = 2"], staff=["x = 2"]),
    *number(
        "With DCG = Σ r_i, compute the NDCG.",
        "2",
        zero_or_staff=["DCG = 2, so NDCG = 1", "DCG = 2"],
    ),
    *number("What is the probability of at least one tie?", "0.3", full=["P(tie) = 0.3"]),
    *number("What is the probability that one is wrong?", "0.3", full=["P(one wrong) = 0.3"]),
    *number("Find the following. E(Y|X=0)", "2", full=["E(Y|X=0) = 2"], staff=["E(Y) = 2"]),
    *number("Write down the error function.", "2", full=["E(w) = 2"], staff=["E[X] = 2"]),
    *number("What is the false positive rate?", "0.2", full=["FPR = 0.2"], staff=["FNR = 0.2"]),
    *number("What is the test error?", "0.2", full=["E_test = 0.2"], staff=["E_{train} = 0.2"]),
    *number("What is the gain of a split on Outlook?", "0.2", staff=["IG(Wind) = 0.2"]),
    *number("What is the cosine distance?", "0.2", staff=["cos(u, v) = 0.2"]),
    *number("What is the correlation?", "0.2", staff=["R^2 = 0.2"]),
    *number("What is the probability of a mistake?", "0.2", staff=["P(correct) = 0.2"]),
    *number("What is the chance that the mail is spam?", "0.2", staff=["P(mail | spam) = 0.2"]),
    *number("How many weights?", "55", staff=["55, which becomes 60 with biases", "5 (out of 9)"]),
    *number("How many weights?", "55", staff=["55; biases make it 60", "55 — should be 50"]),
    *number("Give the gradient of the squared loss L(w).", "2", staff=["L(w) = 2"]),
    *number("What is the chance of at least one head?", "0.9", staff=["P(all heads) = 0.9"]),
    *number("We fit y = wx + b. What is the slope?", "2", staff=["b = 2", "β_0 = 2"]),
    *number("Give the left child's impurity.", "0.3", staff=["G_{right} = 0.3"]),
    *number("By how much does it change?", "-2", staff=["2 — a decrease"]),
    *number("We fit y = wx + b. What is the intercept?", "2", full=["b = 2"], staff=["w = 2"]),
    *number("Find P(A|B) from P(B|A).", "0.3", full=["P(A|B) = 0.3"], staff=["P(B|A) = 0.3"]),
    *number("What is the chance of flu after a positive test?", "0.3", staff=["P(F|-) = 0.3"]),
    *number("What is the largest error?", "1", staff=["1 on average, and the largest is 2"]),
    *number("What is the chance that they differ?", "1", staff=["1 is the chance that they agree"]),
    *number("Find f(w) and the matching H.", "2", staff=["f(w) = 3, H = 2"], zero=["f(w) = 3"]),
    *number("How many functions are there?", "16", full=["|H| = 16"]),
    *number("Give its precision matrix.", "2", full=["Σ^{-1} = 2"]),
    *number("What is their cosine similarity?", "1", full=["cos(u, v) = 1"]),
    *number("Give the variance of q·k.", "2", full=["Var(q^T k) = 2"], staff=["Var(q) = 2"]),
    *number("Adam has m = 0. What is its corrected moment?", "2", full=["m̂ = 2"]),
    *number("Minimise f over the scalar w. What is the minimiser?", "2", full=["w = 2"]),
    *number("Give the second derivative of L.", "2", full=["∂²L/∂w² = 2"], staff=["∂L/∂w = 2"]),
    *number("Differentiate f.", "2", full=["f'(x) = 2"], staff=["the second derivative is 2"]),
    *number("What is the width of the output?", "2", full=["output = 2"]),
    *number("It adds a token. How long is the input?", "9", full=["9 tokens", "The length is 9"]),
    *number(
        "What is the probability that a point is drawn at least once?",
        "0.6",
        full=["P(at least once) = 0.6"],
        staff=["P(never) = 0.6", "P(at least twice) = 0.6"],
    ),
    *cases(
        Expression(Symbols(whole="n"), role="bound", prompt="Give the cost of one iteration."),
        "n",
        bounded,
        full=["m = O(n)"],
        staff=["O(n) iterations"],
    ),
]
COMMENTS = [
    *formula(
        "Give the variance of the average.",
        "a + b/p",
        full=[
            "a + b/p, which tends to a as p → ∞",
            "a + b/p, which does not depend on x",
            "a + b/p, so averaging helps",
            "a + b/p by the law of total variance",
            "the weighted combination, a + b/p",
        ],
        staff=[
            "a + b/p, which simplifies to a",
            "a + b/p, which can be rewritten as (a + b)/p",
            "a + b/p; times the number of trees",
            "a + b/p — squared for the variance",
            "a + b/p, which does not depend on p",
            "a + b/p, and the b cancels so it's just the first term",
            "the standard deviation, a + b/p",
        ],
    ),
    *formula("At a point x the densities are a and b. Give the ratio.", "a/b", full=["a(x)/b(x)"]),
    *cases(
        Equation(Symbols(small="p"), "p", prompt="For which p is predicting 1 better than 0?"),
        "p > 0.2",
        full=["Predict 1 whenever p > 1/5"],
        staff=["Predict 0 whenever p > 1/5"],
    ),
]
SEVERAL = [
    *listed(
        "How many parameters are there for d = 2, and for d = 100?",
        "[6, 202]",
        full=["6 when d = 2 and 202 when d = 100", "- d = 2: N = 6\n- d = 100: N = 202"],
        zero_or_staff=["6"],
        staff=[
            "Answer: There are 6.\nWith more features there are 202.",
            "6 when d = 100 and 202 when d = 2",
            "6 when d = 2 and 202 when d = 10",
        ],
    ),
    *parts(
        "n p",
        "Give the number of data points (n) and the number of features (p).",
        "n = 50, p = 3",
        full=["number of features 3, number of data points 50"],
    ),
    *parts(
        "target q",
        "What are the target and the updated value of q?",
        "target = 2, q = 1",
        full=["update value = 1, target value = 2"],
        staff=["variance = 1, target value = 2"],
    ),
    *parts(
        "weight mean sensitivity",
        "Give them.",
        "weight = 1, mean = 2, sensitivity = 3",
        full=["sens = 3, μ_k = 2, π_k = 1"],
    ),
]
SEVERAL += parts(
    "w b",
    "Give w and b.",
    "w = (1, 2), b = 3",
    full=["w1 = 1, w2 = 2, b = 3"],
    staff=["w2 = 1, w1 = 2, b = 3", "β_0 = 3, β_1 = (1, 2)", "w = (1, 2), b = 3, so the bias is 4"],
)
CHOICES = [
    *chosen(
        "a b c",
        "Which is true? (a) It computes z = (Wx + b) first (b) Deep layers do more than early ones "
        "(c) A depth-2 decision tree",
        "a b",
        full=[
            "It computes z=(Wx+b) first.\nDeep layers do more than early ones.",
            "Everything but c",
            "True | It computes z = (Wx + b) first\nTrue | Deep layers do more than early ones\n"
            "False | A depth-2 decision tree",
        ],
        zero=["the decision tree", "all three"],
        staff=["a shallow decision tree"],
    ),
    *chosen("a b c", "Which? (a) L1 (b) L2 (c) all of the above", "c", staff=["a, b"], zero=["a"]),
    *chosen("1 2 3", "Which are support vectors?", "1 2", staff=["1, 2 (2 points)"]),
    *chosen("a b c", "Which are smooth?", "b c", staff=["b and c, and a too, sort of"]),
    *claimed(
        "converge",
        "Does it converge on data that is not separable?",
        "no",
        staff=["It converges only on separable data"],
    ),
    *claimed(
        "",
        "True or false: if k points cannot be shattered, then the VC dimension is less than k.",
        "no",
        full=["False, another set may be shattered."],
        staff=["False, the VC dimension is then at most k - 1."],
    ),
    *claimed(
        "independent",
        "Are variables with zero covariance independent?",
        "no",
        full=["No, they may be dependent.", "No. Zero covariance does not imply independence."],
        staff=["No. Zero covariance always implies independence."],
    ),
    *claimed("unbiased", "Is it unbiased?", "no", full=["No, it is biased"], staff=["No, no bias"]),
    *claimed("affect", "Does scaling affect it?", "no", staff=["No, it changes the tree"]),
    *chosen("A B C", "Which?", "A", staff=["A — sum of kernels; B — product", "A. So is LDA."]),
    *chosen("A B C", "Which are linear?", "A B", staff=["Answer: A, B. QDA is also linear."]),
    *claimed("", "True or false: it is rescaled.", "no", staff=["False, or true if you count it"]),
    *chosen("i ii iii", "Which are true?", "i ii", full=["i. True.\nii. True.\niii. False."]),
    *chosen("HH HT TT", "What is the space Ω?", "HH HT TT", full=[r"Ω = \{HH, HT, TT\}"]),
    *chosen("convex concave neither", "What is f?", "neither", full=["neither convex nor concave"]),
    *chosen(
        "X1 X2 X3",
        "Which are its parents?",
        "X1 X2",
        full_or_staff=["Answer: So above all, the nodes that point at it are X1 and X2."],
    ),
    *claimed("a kernel, a valid kernel", "Is K a kernel?", "yes", full=["K is a valid kernel"]),
    *claimed("change", "Do the predictions change?", "no", full=["They stay the same"]),
    *claimed("exist", "Does there exist such a tree?", "no", full=["Such a tree doesn't exist"]),
    *cases(
        Choices("a b", "learning design"),
        {"a": "learning", "b": "design"},
        same_choices,
        full=["1. (a) Learning\n1. (b) Design"],
    ),
]


@pytest.mark.parametrize(
    ("form", "key", "check", "text", "credits"), [*LABELS, *COMMENTS, *SEVERAL, *CHOICES]
)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits
