"""What follows an answer may finish it, so it must not leave a wrong mark. All model-written."""

import pytest

from autograder.maths import (
    ChoiceAndValue,
    Choices,
    Equation,
    Expression,
    Number,
    Selection,
    Shape,
    Symbols,
    YesOrNo,
    same_choices,
    same_selection,
)
from tests.maths.test_boxes import yes_and
from tests.maths.test_naming import number
from tests.maths.test_notation import cases, earned

LINEAR = Selection(
    "A B C D",
    prompt="Which are linear classifiers? (A) logistic regression (B) linear discriminant analysis "
    "(C) quadratic discriminant analysis (D) k nearest neighbours",
)


def claim(words, prompt, key, **by_credit):
    return cases(YesOrNo(words, prompt=prompt), key, same_selection, **by_credit)


CASES = [
    *number(
        "A dense layer maps 100 inputs to 10 outputs. How many parameters has it?",
        "1010",
        full=["1010 (the weights and the biases)", "1010, because 1000 are weights and 10 are not"],
        staff=[
            "Answer: 1000 (the weights) + 10 (the biases)",
            "Answer: 1010 (the weights) + 10 (the biases)",
            "Answer: 1010 (since 1000 + 10) × 2",
            "Answer: 1000. The biases add 10.",
            "1000 because 100·10, plus 10 biases",
            "1010 weights since it is dense, and 10 biases",
            "1010, because it is dense, or else 1000",
            "Answer: 1000  # Weights\n+ 10  # Biases",
        ],
    ),
    *cases(
        Expression(Symbols(), role="set"),
        "{3, -2}",
        staff=[
            "Answer: x = 3 (a maximum) and x = -2 (a minimum)",
            "x = 3, since the rows sum to 3, and x = -2",
            "Answer: x = 3. By symmetry, x = -2.",
            "λ1 = 3 / λ2 = -2",
            "λ1 = 3 => λ2 = -2",
        ],
    ),
    *cases(
        LINEAR,
        "A B",
        same_selection,
        staff=[
            "A because of the logit and B because of the shared covariance",
            "A, B (they are flat) or C (it is curved)",
        ],
    ),
    *number(
        "Each of 16 filters has 75 weights and a bias. How many parameters are there?",
        "1216",
        full=["1216 (the weights and the biases)"],
        staff=["1216 (no bias)", "1216 (weights only)", "1216, the biases aside"],
    ),
    *number("How many weights has an LSTM, with 5 per gate?", "20", staff=["20 per gate"]),
    *number("What is the error rate?", "0.13", staff=["13% correct", "13% (accuracy)"]),
    *cases(
        Expression(Symbols(), parts="precision recall", prompt="Give the precision and recall."),
        "precision = 0.75, recall = 0.6",
        full=["The precision and recall are 0.75 and 0.6"],
        staff=["The recall and precision are 0.6 and 0.75", "0.75, 0.6 (recall, precision)"],
    ),
    *cases(
        Equation(Symbols(real="eta", positive="L"), "eta"),
        "0 < η < 2/L",
        staff=["0 < η < 2/L, e.g. η = 1/L", "|1 - ηL| < 1 (0 < η < 2/L)", "0 < η < 2/L for some η"],
    ),
    *cases(
        LINEAR,
        "A B",
        same_selection,
        full=["Answer: A and B. C and D are false.", "A, B true; C, D false"],
        full_or_staff=["A, B (C and D are false)", "A, B. C is quadratic.", "A, B; C is quadratic"],
        staff=["A, B (ruled out)"],
    ),
    *cases(
        Choices("A B", "convex nonconvex"),
        {"A": "nonconvex", "B": "convex"},
        same_choices,
        staff=["A: not convex, B: convex", "A: -, B: convex", "A:\nB: convex"],
    ),
    *claim(
        "convex",
        "Is the hinge loss convex?",
        "yes",
        staff=["Convex, not smooth", "It is convex and nonlinear", "Concave as well as convex"],
        zero=["It is not convex", "It is concave"],
    ),
    *claim("", "True or false: it converges.", "no", staff=["True ( ) False (X)", "No (Yes)"]),
    *cases(LINEAR, "B", same_selection, staff=["Answer: B, a Gaussian", "A: B"]),
    *claim("off-policy", "Is SARSA off-policy?", "no", staff=["It is on-policy"]),
    *claim("", "Is Q-learning off-policy?", "yes", staff=["It is on-policy"]),
    *claim(
        "full rank",
        "Has the matrix full rank?",
        "yes",
        full=["It has full rank", "It does"],
        staff=["It is rank deficient", "Yes, but not for d > n"],
    ),
    *claim(
        "convex",
        "Is the loss strictly convex?",
        "no",
        full=["It is not convex", "It is not strictly convex"],
        staff=["It is convex, but not strictly", "Only convex", "It is convex"],
        zero=["It is strictly convex"],
    ),
    *number(
        "How many parameters has a linear layer from 10 inputs to 5 outputs?",
        "55",
        full=["55 (50 weights and 5 biases)"],
        staff=["50; with the biases 55", "Answer: 50. With the biases 55.", "50 (and the biases)"],
        zero=["50", "50, because each input meets each output"],
    ),
    *number("By how much does the weight change?", "-0.2", staff=["0.2; weight goes down"]),
    *number("What is the output of the sigmoid unit?", "0.731", staff=["1; apply the sigmoid"]),
    *number("Give the accuracy in percent.", "100*35/40", full=["87.5"], staff=["8750%"]),
    *cases(Shape(), "(28, 28, 16)", staff=["28 x 28; there are 16 channels"], zero=["28 x 28"]),
    *cases(
        Expression(Symbols(real="a b x")),
        "a x + b",
        full=["Answer: $a x\n+ b$", "Answer: $a\nx + b$", "a x + b, which is b + x a"],
        staff=["Answer: $a x + b\nb + a x$", "a x + b, which is a x - b"],
        zero=["Answer: $a\nx - b$"],
    ),
    *cases(
        Expression(Symbols(real="a")),
        "[[1, a], [a, 5]]",
        staff=[r"\begin{vmatrix} 1 & a \\ a & 5 \end{vmatrix}"],
    ),
    *cases(Expression(Symbols(), role="set"), "{-1, 1}", staff=[r"With a = 3, \boxed{\{-1, 1\}}"]),
    *cases(
        Expression(Symbols(), parts="w b"),
        "w = 2, b = -1",
        full=["2, -1"],
        staff=["θ_1 = -1, θ_2 = 2"],
    ),
    *cases(
        LINEAR,
        "A B",
        same_selection,
        full=["A, B, while C has a curved boundary", "A, B\n\nAnswer: A, B\n\nC is quadratic."],
        staff=[
            "A; same for B",
            "A, B; same for C",
            "A (and LDA)",
            "A, B (also QDA)",
            "A, as is LDA",
        ],
        zero=["A"],
    ),
    *cases(
        Choices("bias variance", "increases decreases"),
        {"bias": "increases", "variance": "decreases"},
        same_choices,
        full=["Bias increases and variance decreases, so it underfits."],
        staff=["Bias decreases and variance increases, so it overfits."],
    ),
    *cases(
        ChoiceAndValue(YesOrNo(), Number(), prompt="Is it separable? If so, give the margin."),
        "2",
        yes_and,
        full=["Yes, 2"],
        staff=["Yes, 2, so the margin is 4", "Yes, 2, hence 1"],
    ),
]


@pytest.mark.parametrize(("form", "key", "check", "text", "credits"), CASES)
def test_an_answer_gets_its_credit(form, key, check, text, credits):
    assert earned(form, key, check, text) in credits
