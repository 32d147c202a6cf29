"""A box within a sentence, and a box for each of several values. All model-written."""

import pytest

from autograder.maths import (
    ChoiceAndValue,
    Choices,
    Expression,
    Matrix,
    Number,
    Objective,
    Selection,
    Shape,
    Symbols,
    YesOrNo,
    entrywise,
    equal,
    in_equal_shares,
    same_choices,
    same_selection,
)
from tests.maths.test_naming import number
from tests.maths.test_notation import DATA, cases, earned


def yes_and(value, key):
    return in_equal_shares(same_selection(value[0], "yes"), equal(value[1], key))


CASES = [
    *number(
        "What is P(D|+), the probability of the disease given a positive test?",
        "1/8",
        full=[r"There is a $\boxed{12.5\%}$ chance.", r"Answer: $\boxed{\frac18}\ \boxed{0.125}$"],
        staff=[r"$P(\text{no disease}\mid +) = \boxed{0.125}$", r"$2\boxed{1/16}$"],
        zero=[r"So the probability is $\boxed{1/4}$."],
    ),
    *number(
        "Compute the impurity of the left child.",
        "0.3",
        full=[r"Its counts are $c = (1, 4)$, so the impurity is $\boxed{0.3}$"],
        staff=[r"The right child has impurity \boxed{0.3}", r"We rule out \boxed{0.3}"],
    ),
    *number(
        "What is the least number of samples n that is needed?",
        "7",
        full=[r"We need at least $\boxed{7}$ samples.", r"$n = \boxed7$", r"| n | $\boxed{7}$ |"],
        staff=[r"For one of the two classes, $n = \boxed{3}$"],
    ),
    *cases(
        Expression(Symbols(real="w x b"), prompt="Give the derivative in w of ReLU(wx + b)."),
        "x 1[w x + b > 0]",
        staff=[r"For $wx+b \le 0$ it is 0. For $wx+b>0$, it is $\boxed{x}$."],
        zero=[r"The derivative is $\boxed{x}$."],
    ),
    *cases(
        Expression(DATA, prompt="Give the gradient in w."),
        "X^T (X w - y)",
        full=[
            r"\fbox{\parbox{5cm}{$X^T(Xw-y)$}}",
            r"\boxed{X^T(Xw-y)} && \text{by the chain rule}",
            r"$\boxed{X^T(Xw-y)}$ so we never need an inverse.",
        ],
        zero=[r"${\boxed{X^T(Xw-y)}} + w$"],
        staff=["Answer: $X^T(Xw-y)$\n\n$\\Rightarrow \\nabla L = X^T X w$"],
    ),
    *cases(
        Objective(DATA, "w"),
        "argmin ‖X w - y‖^2",
        zero_or_staff=[r"$\arg\max_w \boxed{\|Xw-y\|^2}$"],
    ),
    *cases(
        Shape("d k", prompt="What is the shape of W?"),
        "(k, d)",
        staff=[r"$W^T$ is $\boxed{d \times k}$", "(d × k)^T"],
    ),
    *cases(
        Expression(Symbols(), role="set", prompt="Find the eigenvalues of A."),
        "{1, 3}",
        full=[r"$\lambda_1=\boxed{3}$, $\lambda_2=\boxed{1}$"],
        zero_or_staff=[r"$\lambda = 0, 3, \boxed{1}$", r"λ = 0, \boxed{2 \pm 1}"],
        full_or_staff=[
            r"$\lambda_1=3$, $\lambda_2=\boxed{1}$",
            r"With a = 7, we get \boxed{x = 1, 3}",
            "Since Δ = 4, λ = 1, 3",
        ],
    ),
    *cases(
        Expression(Symbols(), parts="mean variance", prompt="Give the mean and variance of X."),
        "mean = 2, variance = 3",
        full=[r"The mean is $\boxed{2}$ and the variance is $\boxed{3}$."],
        staff=["$\\boxed{μ=2}$, $\\boxed{σ^2=3}$\n\nRescaling, $μ=4$, $σ^2=12$."],
    ),
    *cases(
        Choices("bias variance", "increases decreases"),
        {"bias": "increases", "variance": "decreases"},
        same_choices,
        full=["Bias: \\fbox{increases}\nVariance: \\fbox{decreases}"],
    ),
    *cases(
        ChoiceAndValue(
            YesOrNo("separable"), Number(), prompt="Is it separable? If so, give the margin."
        ),
        "2",
        yes_and,
        full=[r"Yes, the margin is $\boxed{2}$."],
        staff=["Yes, 2, so it is not separable"],
    ),
    *cases(
        YesOrNo("convex", prompt="Is the function f convex?"),
        "yes",
        same_selection,
        full=[r"$\boxed{\text{Yes}}$ Sums preserve convexity."],
        staff=[r"$-f$ is $\boxed{\text{concave}}$", "Yes ✗"],
    ),
    *cases(
        Matrix(2, 2, prompt="Give the kernel matrix."),
        [[4, 1], [1, 9]],
        entrywise,
        full=[r"For one of the two halves, K = \boxed{[[4, 1], [1, 9]]}"],
        staff=[r"For one of the two halves, K = \boxed{[[2, 1], [1, 3]]}"],
    ),
    *cases(
        Selection("A B C"),
        "A C",
        same_selection,
        staff=["\\boxed{\\checkmark} A\n\\boxed{} B\n\\boxed{\\checkmark} C"],
    ),
]


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits
