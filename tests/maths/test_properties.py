"""What must hold of any answer: nothing is dropped unread, and matrix algebra is respected."""

import random
import re

import pytest

from autograder.maths import (
    Equation,
    Expression,
    Matrix,
    Number,
    Objective,
    PointSet,
    Selection,
    Symbols,
    Unreadable,
    equal,
)
from autograder.reading import NO_REASON

RIDGE = Expression(Symbols(shapes={"X": "n d", "w": "d", "y": "n"}, positive="lambda"))
PLANE = Equation(Symbols(real="x y"), "x y")
ANSWERS = [
    (RIDGE, r"( X ^T X + \lambda I ) ^{-1} X ^T y"),
    (RIDGE, r"Answer: \sum_{i=1}^n ( w ^T x_i - y_i ) x_i"),
    (RIDGE, "X.T @ r , where r = X @ w - y"),
    (RIDGE, r"\boxed{ \max ( 0 , 1 - y ^T X w ) }"),
    (Number(), r"So we get \frac{3}{8} ."),
    (Matrix(2, 2), "[ [ 6 , 3 ] , [ 4 , 5 ] ]"),
    (Matrix(2, 2), r"\begin{pmatrix} 6 & 3 \\ 4 & 5 \end{pmatrix}"),
    (PointSet(2), "( 1 , 3 ) , ( 4 , 5 )"),
    (Selection("A B C D"), "A , C"),
    (PLANE, "x + 2 y = 3"),
    (PLANE, r"\{ ( x , y ) : x ≥ 4 y \}"),
    (Equation(Symbols(real="x"), "x"), "x ∈ ( -∞ , 1 ) ∪ [ 4 , 6 ]"),
    (Objective(RIDGE.symbols, "w"), r"\arg\min_{ w } w ^T w s.t. X w ≥ y"),
    (Expression(Symbols(), role="set"), r"\{ 4 , 1 - \sqrt{2} \}"),
    (Expression(Symbols(), parts="a b"), "a = 4 , b = 6"),
    (Expression(Symbols(positive="a")), r"\int_0^a ( a - x ) dx"),
    (Expression(Symbols(small="P(y) P(x|y)")), r"\sum_{ y } P( y ) P( x | y )"),
]
# None of these is layout or a word that only links, wherever it stands.
INSERTED = r"""7 0.5 ½ -3 ^2 ! % λ z \alpha \foo \sqrt \log \sum \int ± ∞ ≥ ≠ ≠0 ? not or twice
    except maybe negative per million nats Q π / √ ∂ † \pm \cancel \neq""".split()


@pytest.mark.parametrize(("form", "text"), ANSWERS)
def test_any_inserted_token_changes_the_reading_or_is_refused(form, text):
    original = form.read(text).text
    pieces = text.split(" ")
    # What stands before a mark is working.
    first = bool(re.match(r"Answer|\\boxed", text))
    unnoticed = []
    for place in range(first, len(pieces) + 1):
        for token in INSERTED:
            changed = " ".join([*pieces[:place], token, *pieces[place:]])
            try:
                if form.read(changed).text == original:
                    unnoticed.append(changed)
            except Unreadable:
                pass
    assert unnoticed == []


@pytest.mark.parametrize("sign", ["=", "≤", ">"])
def test_a_rearranged_claim_is_right_and_a_changed_one_is_wrong(sign):
    rng = random.Random(sign)
    terms = ["x", "y", "x y", "x^2", "y^3", "e^x"]
    for _ in range(2):
        first, third = (f"{rng.randint(2, 9)} {term}" for term in rng.sample(terms, 2))
        second = f"{rng.randint(2, 9)} y^5"
        key, scale = f"{first} - {second} {sign} 5", rng.randint(2, 9)
        same = f"({first} - 5 + {third})/{scale} {sign} ({second} + {third})/{scale}"
        assert equal(PLANE.read(same).value, key).credit == 1, same
        for twin in (f"{first} - {second} {sign} 6", f"{first} - 2 ({second}) {sign} 5"):
            assert equal(PLANE.read(twin).value, key).credit == 0, twin


SQUARES = Expression(Symbols(shapes={"A B C": "d d", "M": "n d", "u v": "d"}))
# An identity's two sides, and a twin of the second that is transposed or reordered.
IDENTITIES = [
    ("({0} {1})^T", "{1}^T {0}^T", "{0}^T {1}^T"),
    ("({0} {1})^-1", "{1}^-1 {0}^-1", "{0}^-1 {1}^-1"),
    ("{0} ({1} + {2})", "{0} {2} + {0} {1}", "{2} {0} + {0} {1}"),
    ("tr({0} {1} {2})", "tr({2} {0} {1})", "tr({1} {0} {2})"),
    ("u^T {0} v", "tr({0} v u^T)", "tr({0} u v^T)"),
    ("‖M {0} u‖^2", "u^T {0}^T M^T M {0} u", "u^T {0} M^T M {0}^T u"),
    ("det(I + {0} u v^T)", "1 + v^T {0} u", "1 + u^T {0} v"),
    ("(I + {0} {1})^-1 {0}", "{0} (I + {1} {0})^-1", "{0} (I + {0} {1})^-1"),
    ("diag(u) {0} v", "u ⊙ ({0} v)", "u ⊙ ({0}^T v)"),
]


@pytest.mark.parametrize("identity", IDENTITIES)
def test_random_matrix_identities_hold_and_their_twins_do_not(identity):
    rng = random.Random(identity[0])
    shapes = ["{0}", "{0}^T", "{0} + 2 {1}^T", "{0} {1}", "{0} - u v^T", "{0} M^T M", "{0} ⊙ {1}"]
    for _ in range(4):
        names = rng.sample("ABC", 3)
        parts = [f"({rng.choice(shapes).format(names[k], names[k - 1])})" for k in range(3)]
        key, same, twin = (side.format(*parts) for side in identity)
        assert equal(SQUARES.read(same).value, key).credit == 1, same
        verdict = equal(SQUARES.read(twin).value, key)
        assert verdict.credit == 0 or (verdict.credit is None and "only if" in verdict.feedback), (
            twin
        )


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("X^T (y - X w) - λ w", "The sign is wrong."),
        ("3 X^T (X w - y) + 3 λ w", "off by a constant factor"),
        ("(X^T (X w - y) + λ w)/n", "a factor that depends on n"),
        ("X^T (X w - y)", "A term in w and λ is missing."),
        ("X^T (X w - y) + λ w/2", "A term in w and λ is off by a constant factor."),
        ("X^T (X w + y) + λ w", "A term in y has the wrong sign."),
        ("X^T (X w - y) + λ sign(w)", "The term λ·sign(w) is not right"),
        ("X (X w - y) + λ w", "cannot multiply a matrix that is n by d and a column of length n"),
        ("X w - y", "a column of length n, but it should be a column of length d"),
        ("2 X^T (X w - y) - λ w", "Penalty. Two."),
    ],
)
def test_the_reason_is_found_from_the_key(text, phrase):
    mistakes = {"X^T (X w - y) - λ w": "Penalty.", "2 X^T (X w - y) + λ w": "Two."}
    verdict = equal(RIDGE.read(text).value, "X^T (X w - y) + λ w", mistakes=mistakes)
    assert verdict.credit == 0
    assert phrase in verdict.feedback


def test_two_mistakes_in_one_term_are_not_blamed_for_a_third():
    form = Expression(Symbols(real="a b c"))
    mistakes = {"2 a + c": "Doubled.", "b + c": "Swapped."}
    feedback = equal(form.read("a + b + c").value, "a + c", mistakes=mistakes).feedback
    assert feedback != NO_REASON
    assert "Doubled" not in feedback


@pytest.mark.parametrize(
    ("key", "text", "phrase"),
    [
        ("(a + 2)^(n - 1)", "(a + 2)^n", "A constant term is missing, in an exponent."),
        ("a/n!", "a/n", "The factorial is missing."),
        ("max_i v_i", "min_i v_i", "a minimum for a maximum"),
        ("a + ‖v‖^2", "a - v^2", "A term in v has the wrong sign."),
        ("1 - 0.94^n", "1 - 0.97^n", "The number 0.97 is not right"),
    ],
)
def test_the_reason_says_where_the_slip_is(key, text, phrase):
    form = Expression(Symbols(positive="a", whole="n", shapes={"v": "d"}))
    assert phrase in equal(form.read(text).value, key).feedback
