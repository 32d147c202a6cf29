"""Whatever is typed gets a verdict or a refusal."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.maths import Unreadable, equal
from reference.samples import SAMPLES
from tests.maths import test_kinds
from tests.maths.marking import GRADERS, labelled, mark
from tests.maths.test_notation import CASES, RIDGE

SEEDS = [(question, text) for question, text, _, _ in SAMPLES]
SEEDS += [(case["question"], case["answer"]) for case in labelled("notations")]
PIECES = sorted({piece for _, text in SEEDS for piece in re.findall(r"\\?\w+|.|\n", text)})
ONE_OF_EACH_FORM = [
    "vc.plane",
    "vc.line.points",
    "vc.plane.points",
    "regression.loglik",
    "pac.selection",
    "kernel.shift",
    "kernel.shift.correct",
    "rcd.descent",
]
REPEATED = [
    "(", "[", "{", "|", "-", "1", " ", "\n", "*", "_", "$", "\\", "1 ", "1,", "1\n", "9^", "9!",
    "2=", "1/", "g^T g/", "!", "(" + "1/" * 18,
    "(1,", "[1 1]", "log ", "log(", "1/2d", "1/2σ", "Σ_i ", "e^-", "√", r"\frac", r"\text{", "d+",
    "**a ", "K12=", "or 1 ", "yes ", "no.", "(a ", "normal mean ", r"\begin{matrix}", "r^r+", "x_",
    r"\sum_{j=1}^5 ", "(d+ε+δ)", "δ,", "1/3+", "g_j^2\n", r"\boxed{", "||", "¹",
    "w=(a,b) w^T w ", "for a in b)", "w^T x+", "1. but ", ", we we ", "1 for a ", "min(d,ε)",
    "Σ_k k^", "1 shatters ", "I1, I2. I3 xx I1. ", "no, no. ",
]  # fmt: skip
HOSTILE = [
    "9^9^9^9",
    "(9^9^5)!",
    "1e9999^1e9999",
    "d^(10^400)",
    "(" * 500 + "1" + ")" * 500,
    "x" * 10**6,
    "__import__('os').system('true')",
    "a = b b b b b b; b = c c c c c c; c = f f f f f f; f = h h h h h h; h = 9^9; a a a a y ε",
    "a = a + 1, a y ε",
    "\x00\ud800٣²",
]


def check(question, text):
    verdict = mark(question, text)
    assert verdict.credit == 1 or verdict.feedback
    return verdict


@st.composite
def damaged_answers(draw):
    question, text = draw(st.sampled_from(SEEDS))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        insert = draw(st.sampled_from(PIECES) | st.text(max_size=2))
        text = text[:start] + insert + text[start + draw(st.integers(0, 4)) :]
    return question, text


@settings(max_examples=700, derandomize=True, deadline=None, database=None)
@given(damaged_answers())
def test_damaged_answers(case):
    check(*case)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(GRADERS)), st.lists(st.sampled_from(PIECES), max_size=12))
def test_jumbles(question, pieces):
    check(question, " ".join(pieces))


@pytest.mark.parametrize("question", ONE_OF_EACH_FORM)
def test_one_piece_repeated_up_to_the_size_limit(question):
    for piece in REPEATED:
        check(question, piece * (3990 // len(piece)) + "1")


@pytest.mark.parametrize("question", ONE_OF_EACH_FORM)
def test_hostile_answers_earn_nothing(question):
    for text in HOSTILE:
        assert not check(question, text).credit


@pytest.mark.parametrize("text", HOSTILE[:3])
def test_huge_numbers_go_to_staff(text):
    assert mark("vc.plane", text).credit is None


NOTATIONS = [case.values for case in CASES + test_kinds.CASES]
NOTATION_PIECES = sorted({p for case in NOTATIONS for p in re.findall(r"\\?\w+|.|\n", case[3])})


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(NOTATIONS),
    st.sampled_from(NOTATION_PIECES),
    st.integers(0, 90),
    st.integers(0, 4),
)
def test_damaged_notation_of_every_kind(case, piece, start, length):
    form, key, judge, text, _ = case
    start %= len(text)
    try:
        reading = form.read(text[:start] + piece + text[start + length :])
    except Unreadable as error:
        reading = error.guess()
    verdict = reading and judge(reading.value, key)
    assert not verdict or verdict.credit == 1 or verdict.feedback


@pytest.mark.parametrize(
    "text",
    [
        "X ⊗ X ⊗ X ⊗ X ⊗ X ⊗ X ⊗ X ⊗ X",
        r"\sum_{k=1}^{10^9} w",
        r"\sum_{k=1}^{999} \sum_{j=1}^{999} |k - j| w",
        "(X^T X)^{10^6} w",
        "eye(10^6) w",
        "w ∫ ∫ ∫ sin(a b c) da db dc",
        r"w \sum_{k=1}^\infty 1/k",
        "σ(" * 25 + "w" + ")" * 25,
    ],
)
def test_what_would_take_too_long_goes_to_staff(text):
    try:
        credit = equal(RIDGE.read(text).value, "w").credit
    except Unreadable:
        credit = None
    assert credit is None


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_{k=1}^{300} sin(k x1) e^{x2/k} = 1",
        " or ".join(f"e^x1 + erf(x1 x2) = {k}" for k in range(12)),
    ],
)
def test_a_claim_that_would_take_too_long_goes_to_staff(text):
    assert equal(test_kinds.PLANE.read(text).value, "x1 = x2").credit is None
