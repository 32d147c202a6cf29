"""What people write around an answer, and what they take for granted. It is model-written."""

import pytest

from autograder.maths import (
    Expression,
    Number,
    Selection,
    Shape,
    Symbols,
    Unreadable,
    YesOrNo,
    equal,
    equal_up_to_constants,
    same_selection,
)
from tests.maths.test_notation import NUMBER, REALS, RIDGE, cases, earned

SQUARE = Expression(Symbols(shapes={"A": "d d", "U": "d d", "x p": "d"}))
MIXTURE = Expression(
    Symbols(
        shapes={"x": "N", "r": "N K", "mu": "K"},
        sum_to_one="r",
        abbreviations={"N_k": "sum_i r_{ik}"},
        functions={"f(x, m)": "exp(-(x - m)^2)"},
    )
)
CONVEX = YesOrNo("convex", prompt="Let g be convex. Is the function h = -g convex?")


def up_to_constants(value, key):
    return equal_up_to_constants(value, key, variables="w")


CASES = [
    # Facts that the author did not declare, and the same once declared.
    *cases(REALS, "y^2 x", staff=["x"], zero=["2x"]),
    *cases(SQUARE, "(A + A^T) x", staff=["2 A x"], zero=["A x"]),
    *cases(SQUARE, "U^-1 x", staff=["U^T x", "A x"], zero=["U x + x"]),
    *cases(SQUARE, "sum_i p_i (1 - p_i)", staff=["1 - ‖p‖^2"], zero=["‖p‖^2"]),
    *cases(
        Expression(Symbols(shapes={"U": "d d", "x p": "d"}, orthonormal="U", sum_to_one="p")),
        "U^-1 x",
        full=["U^T x", "(sum_i p_i) U^T x"],
        zero=["U x"],
    ),
    *cases(
        Expression(Symbols(shapes={"y z": "k"}, values={"y": "0 1"}, sum_to_one="y")),
        "y^T z - 1",
        full=["sum_i y_i (z_i - 1)"],
        zero=["y^T z"],
    ),
    # The edge of a condition.
    *cases(
        REALS,
        "x if y w ≤ 0 else 0",
        full=["0 if y w > 0 else x", "x [0 ≥ w y]"],
        staff=["x if y w < 0 else 0", "0 if y w ≥ 0 else x"],
    ),
    *cases(REALS, "x if x > 0 else 0", full=["x if x ≥ 0 else 0", "max(x, 0)"]),
    *cases(Expression(Symbols(whole="n")), "[n > 9]", full=["[n ≥ 10]"], zero_or_staff=["[n ≥ 9]"]),
    # Units.
    *cases(NUMBER, "ln(4)", staff=["ln 4 bits", "2 bits"], full=["2 ln 2"]),
    *cases(NUMBER, "log2(4)", full=["2 bits"], zero=["3 bits"]),
    # After the mark.
    *cases(
        NUMBER,
        "3",
        staff=[
            f"Answer: 3\n\n{more}"
            for more in (
                "Hmm, I counted one twice.",
                "That can't be it.",
                "Scrap that.",
                "I no longer stand by this.",
                "The line above is rubbish.",
                "Counting again.\nIt is 4.",
            )
        ],
        full=[
            f"Answer: 3\n\n{more}"
            for more in (
                "I counted the corners.",
                "This does not depend on the labels.",
                "There are 2 kinds. So it is 3.",
                "Check: 3 + 1 = 4",
            )
        ],
    ),
    # Before the answer.
    *cases(
        Number(prompt="A hash has 8 buckets. For k > 1, what is the collision rate?"),
        "1/8",
        full=[
            "(c) 1/8",
            "In conclusion, the collision rate is 1/8.",
            "For k > 1, 1/8",
            "Since the buckets are alike, it is 0.125",
            "12.5% of all observations",
            r"\begin{bmatrix} 1/8 \end{bmatrix}",
        ],
        staff=["For k > 2, 1/8", "Half the collision rate is 1/8", "2. 1/8"],
    ),
    *cases(NUMBER, "2", staff=["The log probability is 2", "The exp value is 2"]),
    *cases(Number(prompt="Give the log likelihood."), "-2", full=["The log likelihood is -2"]),
    *cases(
        Expression(Symbols(real="a b", abbreviations={"r": "a - b"})),
        "a - b",
        zero_or_staff=["Since r = b - a, r"],
    ),
    *cases(Number(prompt="Compute u^T v + 1."), "5", full=["u^Tv + 1 = 5"], staff=["2u = 5"]),
    *cases(REALS, "x y", full=["(x) y", "(b) x y"], zero=["(w) x y"]),
    *cases(
        CONVEX,
        "no",
        same_selection,
        full=[
            "No",
            "2. False",
            "Not always true.",
            "(a) No, its Hessian has negative eigenvalues.",
            "The function h = -g is not necessarily convex.",
            "No, it isn't.",
            "It is concave",
        ],
        zero=["yes", "h is convex", "Always true, because sums keep it"],
        staff=[
            "g is convex",
            "No, it is convex.",
            "No, h looks convex to me",
            "Yes, only when g is linear",
            "It can be convex",
            "yes/no",
        ],
    ),
    *cases(
        Selection({"tree": ["decision tree", "CART"], "SVM": "SVM"}, prompt="Which learner wins?"),
        "tree",
        same_selection,
        full=["(d) CART", "The best learner is a decision tree.", "So we use the tree"],
        staff=["The losing learner is a tree", "The SVM is a tree", "It is not the tree"],
    ),
    *cases(
        Selection("A B C", prompt="Which are convex, as against concave?"),
        "A C",
        same_selection,
        full=["So the answer is A and C"],
        staff=["Concave: B"],
    ),
    # Notation.
    *cases(REALS, "x", staff=["(and else y)"], full=["Answer: x" + " " * 19_000]),
    *cases(REALS, "2x", full=[r"\bigtriangledown f(x) = x + x = \\ &= 2x"]),
    *cases(
        Shape("n d"),
        "(n, d + 1)",
        full=["n × (d+1)", "It has shape (n, d+1).", r"\mathbb{R}^{n \times (d+1)}"],
        zero=["(d+1) by n", "n x d"],
        staff=["n", "n × (d + 1) × 1"],
    ),
    *cases(
        Expression(Symbols(shapes={"a": "n"}), role="list"),
        "2a",
        full=["2a_1, 2a_2, ... 2a_n", "The values are 2a_1, …, 2a_n respectively."],
        zero=["a_1, ..., a_n"],
    ),
    *cases(
        RIDGE,
        "(X^T X + λ I)^-1 X^T y",
        full=[r"(X'*X + lambda*I) \ (X'*y)", r"(X^TX + \lambda I) \backslash X^T y"],
        zero=[r"(X'*X + lambda*I) \ (2*X'*y)"],
    ),
    *cases(
        RIDGE,
        "(sum_i exp(w^T x_i)) - y^T X w",
        up_to_constants,
        full=["constant + sum_i (exp(w^T x_i) - y_i w^T x_i)"],
        staff=["-sum_i y_i w^T x_i + exp(w^T x_i)"],
    ),
    *cases(
        MIXTURE,
        "(sum_n r_{nk} x_n)/N_k",
        full=[r"\frac{\sum_{n=1}^N r_{nk} x_n}{\sum_{n'} r_{n'k}}"],
        zero=["(1/N) sum_n r_{nk} x_n"],
    ),
    *cases(MIXTURE, "f(x_n, μ_k)", full=["f(x_n | μ_k)", "f(x_n; μ_k)"]),
    *cases(MIXTURE, "N xbar^2", full=["N(xbar)^2"]),
    *cases(SQUARE, "A^-T x", full=["(A^T)^{-1}x"], staff=["A x"], zero=["A^T x"]),
    *cases(SQUARE, "(x ⊙ p ⊙ p) x^T", staff=["x · p p x^T"]),
    *cases(
        Expression(Symbols(shapes={"u_{w_s} ∇h(x)": "d"}, positive="beta")),
        "β u_{w_s} + ∇h(x)",
        full=[r"\nabla h(x) + \beta u_{w_s}, where \beta \gg 0"],
    ),
    *cases(
        Expression(Symbols(positive="a b n")),
        "a + n",
        full=["&theta; = n + a"],
    ),
    *cases(
        Expression(Symbols(positive="a b n")),
        "Gamma(a + n, b)",
        full=["p(λ|D) ~ Gamma(n + a, b)"],
        staff=["Gamma(a + n, 1/b)"],
        zero=["Gamma(a, b)"],
    ),
    *cases(
        Expression(Symbols(positive="a b n m")),
        "n (a + b)/a",
        full=["t = n/m = n (a + b)/a"],
        staff=["t = n (a + b)/a + m = n (a + b)/a", "t = n (a + b)/a = n/m"],
    ),
    *cases(
        Expression(Symbols(real="y"), parts="f g"),
        "f = y/3, g = 2y",
        full=["f(y) = 2y/6 = y/3 and g(y) = 2y"],
        staff=["f = y/2 = y/3, g = 2y"],
    ),
]


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits


def test_a_listed_mistake_is_wrong_though_a_usual_fact_would_make_it_right():
    verdict = equal(SQUARE.read("2 A x").value, "(A + A^T) x", mistakes={"2 A x": "A is general."})
    assert (verdict.credit, verdict.feedback) == (0, "A is general.")


def test_both_edges_of_a_condition_can_be_accepted():
    assert equal(REALS.read("[x ≥ 0]").value, "[x > 0]", "[x ≥ 0]").credit == 1


@pytest.mark.parametrize(
    ("form", "text", "reading"),
    [
        (NUMBER, "Each row has 75 weights and a bias.\n\n76", "76"),
        (Expression(Symbols(), parts="a b"), "The means are 1 and 2.\n\na = 3, b = 4", "(3, 4)"),
    ],
)
def test_what_stands_alone_at_the_end_is_suggested(form, text, reading):
    with pytest.raises(Unreadable) as refusal:
        form.read(text)
    assert refusal.value.guess().text == reading


@pytest.mark.parametrize(
    ("form", "text", "reading"),
    [
        (Selection("i ii iii iv v"), "Answer: iv", "iv"),
        (Selection("i ii iii iv v"), "(i), (iv)", "i, iv"),
        (Selection("a b c d"), "acd", "a, c, d"),
        (Selection({"a": "abc", "b": "x", "c": "y"}), "abc", "a"),
        (YesOrNo("convex", prompt="Say whether f is convex. If not, say why."), "Convex.", "yes"),
        (YesOrNo("convex", prompt="Say whether f is convex or not."), "Not convex.", "no"),
        (Number(), r"So \framebox[1.1\width]{3}", "3"),
    ],
)
def test_what_a_question_names_is_read_as_it_is_named(form, text, reading):
    assert form.read(text).text == reading


def test_a_negated_question_needs_a_plain_yes_or_no():
    with pytest.raises(Unreadable):
        YesOrNo("convex", prompt="True or false: f is not convex.").read("Not convex.")
