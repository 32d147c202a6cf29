"""The classes of words, and marked answers in ordinary and in tricky English."""

import re
from functools import partial

import pytest

from autograder.maths import (
    Choices,
    Equation,
    Expression,
    Matrix,
    Number,
    PointSet,
    Selection,
    Shape,
    Symbols,
    Unreadable,
    YesOrNo,
    entrywise,
    equal,
    same_choices,
    same_selection,
    tight_bound,
)
from autograder.maths.read import words
from tests.maths.marking import DATA, credit_of

LOGISTIC = Symbols(shapes={"X": "n d", "w": "d", "y": "n"}, functions={"σ(z)": "1/(1 + e^-z)"})
# A form without its prompt, the prompt, a check and its key.
QUESTIONS = {
    "depth": (
        Number(), "A tree has 8 leaves and is perfectly balanced. What is its depth?", equal, "3",
    ),
    "entropy": (
        Number(), "A node has 6 positive and 4 negative examples. Compute its entropy in bits.",
        partial(equal, rtol=0.01), "0.971",
    ),
    "parameters": (
        Number(), "A convolutional layer has 32 filters of size 3×3 over a 3-channel input. "
        "How many parameters does it have, including biases?", equal, "896",
    ),
    "gradient": (
        Expression(LOGISTIC), "Derive the gradient with respect to w of the logistic regression "
        "negative log-likelihood, in matrix form.", equal, "X^T (σ(X w) - y)",
    ),
    "cost": (
        Expression(Symbols(whole="n d"), role="bound"),
        "What is the cost of forming X^T X for an n by d matrix X?",
        lambda value, key: tight_bound(value, floor=key), "n d^2",
    ),
    "hessian": (
        Matrix(2, 2), "Compute the Hessian of f(x, y) = x^2 + 3y^2.", entrywise, [[2, 0], [0, 6]],
    ),
    "ridge": (
        Expression(Symbols(shapes={"X": "n d", "y": "n", "w": "d"}, positive="lambda")),
        "Solve ridge regression: give the w that minimises ‖Xw - y‖^2 + λ‖w‖^2.",
        equal, "(X^T X + λ I)^-1 X^T y",
    ),
    "recall": (
        Number(), "A classifier has 30 true positives, 10 false positives and 20 false negatives. "
        "What is its recall?", equal, "0.6",
    ),
    "trade": (
        Choices("bias variance", "increase decrease"),
        "As k grows in k-NN, do the bias and the variance increase or decrease?",
        same_choices, {"bias": "increase", "variance": "decrease"},
    ),
    "step": (
        Equation(Symbols(positive="eta"), "eta"),
        "For which step sizes η does gradient descent on 5x^2 converge?", equal, "η < 1/5",
    ),
    "shape": (
        Shape("n d"), "X is n × d and W is d × d. What is the shape of the output XW?",
        equal, "(n, d)",
    ),
    "neighbours": (
        Selection("1-NN 15-NN"), "Which has the higher variance, 1-NN or 15-NN?",
        same_selection, "1-NN",
    ),
    "bagging": (YesOrNo(), "True or false: bagging mainly reduces bias.", same_selection, "no"),
    "hinge": (YesOrNo("convex"), "Is the hinge loss convex?", same_selection, "yes"),
    "k-means": (
        YesOrNo(), "Does k-means always converge to the global optimum?", same_selection, "no",
    ),
    "lasso": (
        Selection("lasso ridge"),
        "Which penalty, lasso or ridge, can set coefficients exactly to zero?",
        same_selection, "lasso",
    ),
    "overfitting": (
        Selection("A B C D"), "Which of the following reduce overfitting? Select all that apply. "
        "(A) adding L2 regularisation (B) adding more layers (C) collecting more data "
        "(D) training for longer", same_selection, "A C",
    ),
    "variance": (
        Selection("increases decreases same"), "As λ grows in ridge regression, what happens to "
        "the variance: it increases, decreases or stays the same?", same_selection, "decreases",
    ),
}  # fmt: skip
SECTIONS = re.findall(
    r"(?m)^\[(\S+) (\w+)\]\n((?:.+\n)+)", (DATA / "wordings.txt").read_text(encoding="utf-8")
)


def credit(question, text):
    form, prompt, check, key = QUESTIONS[question]
    marked = text if "boxed" in text else f"Answer: {text}"
    try:
        return credit_of(check(form.for_question(prompt).read(marked).value, key))
    except Unreadable:
        return "staff"


@pytest.mark.parametrize(
    ("question", "wanted", "texts"), SECTIONS, ids=[f"{q} {c}" for q, c, _ in SECTIONS]
)
def test_a_marked_answer_gets_its_credit(question, wanted, texts):
    texts = [text.replace("¶", "\n") for text in texts.splitlines()]
    assert [text for text in texts if credit(question, text) != wanted] == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The depth is 4", "zero"),
        ("4, because each level doubles the nodes", "zero"),
        ("The depth is 3 levels", "full"),
        ("The depth is 4 levels", "staff"),
        ("4\n\nTaking the root away leaves a tree whose height is 3", "staff"),
    ],
)
def test_a_zero_needs_more_evidence_than_full_marks(text, wanted):
    assert credit("depth", text) == wanted


def test_an_answer_whose_working_may_hold_the_rest_of_it_is_not_wrong():
    line = Equation(Symbols(real="a b"), "a b")
    assert equal(line.read("Answer: b = 2").value, "a = 0 and b = 2").credit == 0
    assert equal(line.read("First a = 0.\nAnswer: b = 2").value, "a = 0 and b = 2").credit is None
    roots = Expression(Symbols(), role="set").read("Answer: 1\n\nThe other eigenvalue is 3.")
    assert equal(roots.value, "{1, 3}").credit is None
    assert credit("overfitting", "A\n\nC also lowers the variance.") == "staff"
    with pytest.raises(Unreadable):
        PointSet(2).read("Answer: (0, 0), (1, 0)\n\nThe triangle is closed by (0, 1).")


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        ("halved", "changing"),
        ("normalizing", "changing"),
        ("hardly", "negation"),
        ("shouldn't", "negation"),
        ("regularizers", "subject"),
        ("probabilities", "quantities"),
        ("noted", "plain"),
        ("grade", ""),
        ("gradiant", ""),
    ],
)
def test_a_word_has_its_class_with_any_ending(word, kind):
    assert words.class_of(word) == kind


def test_names_that_only_define_each_other_are_no_answer():
    with pytest.raises(Unreadable):
        Expression(Symbols(real="x")).read("a = 2b, b = 2a")


@pytest.mark.parametrize(("text", "key"), [("Var(w) = 2/n", "sqrt(2/n)"), ("n inverse", "1/n")])
def test_a_relative_of_the_key_is_not_wrong(text, key):
    try:
        assert equal(Expression(Symbols(whole="n")).read(text).value, key).credit is None
    except Unreadable:
        assert "=" not in text
