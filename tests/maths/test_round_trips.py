"""Random formulas, printed in each notation by printers that share nothing with the reader."""

import math
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.maths import Expression, Symbols, equal
from autograder.maths.judge.evaluation import evaluate
from autograder.maths.judge.sampling import sample_point
from autograder.reports.pages.typesetting.formulas import formula as typeset
from tests.maths import test_kinds

SYMBOLS = Symbols(positive="a w1 sigma", small="delta", whole="d")
FORM = Expression(SYMBOLS)
NAMES = ["a", "w1", "σ", "δ", "d"]

# Every operation keeps its value positive and moderate, so that each formula is defined.
OPERATIONS = {
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "distance": lambda a, b: abs(a - b) + 1,
    "square": lambda a, b: a**2 * b,
    "root": lambda a, b: math.sqrt(a) * b,
    "log": lambda a, b: b * math.log(1 + a),
    "exp": lambda a, b: math.exp(-a / (a + b)),
}
NOTATIONS = {
    "latex": (
        ["a", "w_{1}", r"\sigma ", r"\delta ", "d"],
        r"\left({}\right)",
        [r"{0} + {1}", r"{0} \, {1}", r"\frac{{{0}}}{{{1}}}", r"\left|{0} - {1}\right| + 1",
         r"{0}^{{2}} \cdot {1}", r"\sqrt{{{0}}} {1}", r"{1} \ln\left(1 + {0}\right)",
         r"e^{{-\frac{{{0}}}{{{0} + {1}}}}}"],
    ),
    "python": (
        ["a", "w[1]", "sigma", "delta", "d"],
        "({})",
        ["{0} + {1}", "{0}*{1}", "{0} / {1}", "abs({0} - {1}) + 1", "{0}**2 * {1}",
         "np.sqrt({0})*{1}", "{1} * math.log(1 + {0})", "np.exp(-{0}/({0} + {1}))"],
    ),
    "unicode": (
        ["a", "w₁", "σ", "δ", "d"],
        "({})",
        ["{0}+{1}", "{0}·{1}", "{0}÷{1}", "|{0}−{1}|+1", "{0}²×{1}", "√({0}){1}",
         "{1} ln(1+{0})", "exp(−{0}/({0}+{1}))"],
    ),
    "plain": (
        ["a", "w1", "sigma", "delta", "d"],
        "[{}]",
        ["{0} plus {1}", "{0} {1}", "{0}/{1}", "abs({0} - {1}) + 1", "{0}^2 {1}",
         "sqrt({0}) {1}", "{1} log (1 + {0})", "e^(-{0}/({0} + {1}))"],
    ),
}  # fmt: skip

formulas = st.recursive(
    st.sampled_from(NAMES) | st.integers(1, 12),
    lambda parts: st.tuples(st.sampled_from(list(OPERATIONS)), parts, parts),
    max_leaves=7,
)
seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)


def printed(formula, notation, bracketed=False):
    names, brackets, templates = NOTATIONS[notation]
    if formula in NAMES:
        return names[NAMES.index(formula)]
    if isinstance(formula, int):
        text = str(formula)
    else:
        template = templates[list(OPERATIONS).index(formula[0])]
        text = template.format(*(printed(part, notation, True) for part in formula[1:]))
    return brackets.format(text) if bracketed else text


def value(formula, point):
    if isinstance(formula, tuple):
        return OPERATIONS[formula[0]](*(value(part, point) for part in formula[1:]))
    return float(point.scalars.get(formula, formula))


@pytest.mark.parametrize("notation", NOTATIONS)
@seeded
@given(formulas)
def test_a_printed_formula_reads_back_equal_and_a_perturbed_one_does_not(notation, formula):
    text = printed(formula, notation)
    answer = FORM.read(text).value
    for point in (sample_point(SYMBOLS, turn) for turn in range(4)):
        for reading in answer.readings:
            assert float(evaluate(reading, point)) == pytest.approx(value(formula, point))
    key = printed(formula, "python")
    assert equal(answer, key).credit == 1
    for perturbed in (f"{text} + 1/10^9", f"-({text})", f"({text}) * d/3"):
        assert equal(FORM.read(perturbed).value, key).credit == 0


@seeded
@given(formulas)
def test_what_the_student_is_shown_means_what_was_read(formula):
    key = printed(formula, "python")
    reading = FORM.read(key)
    for shown in (reading.text, reading.latex):
        assert equal(FORM.read(shown).value, key).credit == 1
    assert typeset(reading.latex)


def test_a_key_may_be_computed():
    assert equal(FORM.read("2a").value, lambda point: point.scalars["a"] * Decimal(2)).credit == 1


@pytest.mark.parametrize("key", ["a/2d", "a + unknown", "1/(a - a)"])
def test_a_faulty_key_is_the_authors_error(key):
    with pytest.raises(ValueError, match="the key"):
        equal(FORM.read("a").value, key)


def test_every_kind_of_reading_can_be_typeset():
    right = [case.values for case in test_kinds.CASES if case.values[-1] == ["full"]]
    shown = [form.read(text).latex for form, _, _, text, _ in right]
    assert [latex for latex in shown if not typeset(latex)] == []
