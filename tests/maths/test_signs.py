"""Signs that mean one thing in LaTeX or to a student, and another elsewhere. All model-written."""

import pytest

from autograder.maths import (
    Equation,
    Expression,
    Matrix,
    Number,
    Selection,
    Symbols,
    YesOrNo,
    entrywise,
    same_selection,
)
from tests.maths.test_notation import DATA, cases, earned

CASES = [
    *cases(
        Expression(Symbols(), role="set"),
        "{3, 1}",
        full=[r"$\lambda_1 = 3,~\lambda_2 = 1$", r"$\lambda_1 = 3$,~$\lambda_2 = 1$", "2 +- 1"],
        zero=["$3,~~0,~~1$"],
    ),
    *cases(Expression(Symbols(real="x")), "3x^2", full=["$3 ~ x^2$", "~~$2x$~~ $3x^2$"]),
    *cases(Expression(Symbols(), role="list"), "[1, 2, 3]", full=["$(1,~~2,~~3)$"]),
    *cases(Expression(Symbols(real="m")), "N(m, 1)", full=["$x ~ N(m, 1)$"]),
    *cases(Number(), "-2", staff=["+-2", "Ans.- 2 - 4"], full=["Answer: - $2$"]),
    *cases(Number(), "0.005", full=["$0.5$ %"], staff=["5.10^-3"], staff_or_zero=["$0.005$ %"]),
    *cases(Expression(Symbols(small="epsilon")), "ln((1 - ε)/ε)", staff=["ln((1 - e)/e)"]),
    *cases(Expression(DATA), "X^T (X w - y)", staff=["X^T e"]),
    *cases(
        Expression(Symbols(positive="eta sigma")),
        "2σ/η",
        full=[r"Answer: $2\gamma \quad (\gamma = \sigma/\eta)$"],
    ),
    *cases(
        Expression(Symbols(), role="set", prompt="Which of the nodes 1, 2, 3, 4 and 5 change?"),
        "{4, 5}",
        full=["4 and 5"],
        staff_or_zero=["nodes 2, 4, and 5"],
        full_or_staff=["nodes 4 and 5"],
    ),
    *cases(
        Expression(Symbols(shapes={"∂L/∂y": "S d"})),
        "Σ_{j=1}^S (∂L/∂y)_{ji}",
        full=[r"\sum_{j=1}^{S} \frac{\partial L}{\partial y_i^{(j)}}"],
    ),
    *cases(
        Expression(Symbols(real="c V_old^pi", abbreviations={"J^pi": "2c"})),
        "V_old^π + 2c",
        full=[r"V^\pi_{old} + J^\pi"],
        zero=[r"V^\pi_{old} + c"],
    ),
    *cases(
        Expression(Symbols(real="a")),
        "[[a, 0], [0, a]]",
        full=[r"\begin{bmatrix} a & 0 \\ 0 & a \end{bmatrix}_{2x2}"],
    ),
    *cases(
        Expression(Symbols(small="gamma P(s'|s,a)", real="R(s,a) V(s')")),
        "max_a (R(s,a) + γ Σ_{s'} P(s'|s,a) V(s'))",
        full=["max_a R(s,a) + γ Σ_{s'} P(s'|s,a) V(s')"],
    ),
    *cases(Number(), "0.001", full=["0.1^3 = 0.1%"], staff=["0.1^3 = 0.01", "1/1000 = 1%"]),
    *cases(Number(), "3/4", full=["3/8 ÷ 1/2", "3/8 / 1/2", r"\sout{$\frac{1}{2}$} $\frac{3}{4}$"]),
    *cases(Expression(Symbols(whole="n d")), "2^(n d)", staff=["2^nd"], zero=["2^n d"]),
    *cases(
        Expression(Symbols(whole="n")), "n(n - 1)/2", staff=[r"\begin{pmatrix}n\\2\end{pmatrix}"]
    ),
    *cases(
        Matrix(2, 2),
        [[0.86, 0.14], [0.7, 0.3]],
        entrywise,
        full=["[[0.9, 0.1], [0.5, 0.5]]^2"],
        staff=["[[0.9, 0.1], [0.5, 0.5]]^4"],
    ),
    *cases(
        Selection("a b c"),
        "b c",
        same_selection,
        full=["$\\square$ a\n$\\blacksquare$ b\n$\\blacksquare$ c"],
    ),
    *cases(
        Matrix(2, 2),
        [[3, 1.5], [1.5, 3]],
        entrywise,
        staff=["1½ [[2, 1], [1, 2]]", "0.17 [[18, 9], [9, 18]]"],
        zero=["2 [[2, 1], [1, 2]]"],
    ),
    *cases(
        Matrix(2, 2),
        [[0.7071, -0.7071], [0.7071, 0.7071]],
        entrywise,
        staff=["0.7*[[1,-1],[1,1]]", "[[0.7,0.7],[-0.7,0.7]]^T", "[[1.4,-1.4],[1.4,1.4]]/2"],
    ),
    *cases(
        Matrix(2, 2, prompt="W = [[0.5, 0.2], [0.3, 0.8]]. Give W after one step."),
        [[0.48, 0.21], [0.26, 0.77]],
        entrywise,
        staff=["[[0.5,0.2],[0.3,0.8]]"],
        full=["[[0.48,0.21],[0.26,0.77]]"],
    ),
    *cases(
        Expression(
            Symbols(),
            parts="TPR FPR",
            prompt="Give the true positive rate and the false positive rate.",
        ),
        "TPR=0.8, FPR=0.1",
        full=["FPR = 0.1, TPR = 0.8"],
        zero=["FPR = 0.8, TPR = 0.1"],
    ),
    *cases(
        Expression(
            Symbols(), parts="n m", prompt="Give the number of internal nodes n and of leaves m."
        ),
        "n=7, m=8",
        full=["7 internal nodes and 8 leaves"],
        staff=[
            "8 leaves and 7 internal nodes",
            "7 leaves and 8 internal nodes",
            "8 at the bottom, 7 internal nodes",
            "8 is the leaves and 7 is the nodes",
        ],
    ),
    *cases(
        Equation(Symbols(real="x1 x2"), "x1 x2"),
        "2 x1 - x2 - 3 = 0",
        full=["$2x_{1}+-1x_{2}+-3=0$", "2(x1)+-1(x2)+-3=0"],
        staff=["x2 = 2x1 +- 3"],
    ),
    *cases(
        Equation(Symbols(real="eta"), "eta"),
        "0<η<1",
        staff=["Answer: η_opt = 0.5, 0<η<1", "0<η<1; η ≤ 1/2"],
    ),
    *cases(
        Expression(Symbols(whole="n", positive="sigma")),
        "σ^2/n",
        full=["\\begin{align}V &= 1\\end{align}\nAnswer: ~~σ^2~~ σ^2/n"],
        staff=[r"\sout{Answer: $\boxed{\frac{\sigma^{2}}{n}}$}"],
    ),
    *cases(Number(), "3", staff=["Answer: 3. Potentially 4.", "Answer: 3\nUpdate: 4"]),
    *cases(Number(unit="%"), "100*3/400", staff_or_zero=["75%"]),
    *cases(Number(), "3/4", full_or_staff=["3 / 8 ÷ 1 / 2"]),
    *cases(
        Selection("A B C D", prompt="Which of these reduce overfitting?"),
        "A C",
        same_selection,
        staff=["Answer: A, C. Additionally D.", "A and C produce overfitting", "A and C overfit"],
        full=["A and C reduce overfitting"],
    ),
    *cases(
        YesOrNo("convex"),
        "yes",
        same_selection,
        staff=["f is concave up", "No problem, it is convex"],
    ),
    *cases(
        YesOrNo("biased", prompt="Is it biased?"),
        "yes",
        same_selection,
        staff=["Yes it is un-biased"],
    ),
]


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits
