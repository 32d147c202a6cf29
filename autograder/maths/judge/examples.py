"""The check for a question that many answers satisfy, such as "Give weights that compute AND"."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from autograder.maths.forms.keys import read_keys
from autograder.maths.judge.algebra import Undecided, Undefined
from autograder.maths.judge.evaluation import evaluate
from autograder.maths.judge.formula import Formula
from autograder.maths.tree import Node, has, last_digit
from autograder.verdict import Verdict

_COARSE = Decimal("0.1")
_LARGEST = Decimal("1e100")


def satisfies(formula: Formula, test: Callable[..., object], example: str) -> Verdict:
    """Right if `test` is true of the answer's numbers. `example` is one right answer.

    `test` gets a Fraction or an array of them for each part, in the shape that the example has.
    For a set it gets one array, with a row for each member.
    """
    try:
        wanted = _values(read_keys(example, formula.symbols, formula.asked)[0])
    except Undecided as error:
        raise ValueError(f"the example {example!r} must be numbers. {error}") from None
    if not test(*wanted):
        raise ValueError(f"the example {example!r} does not pass its own test")

    def decide(reading: Node) -> Verdict:
        values, free = _values(reading), int(reading.op == "set")
        if [np.shape(x)[free:] for x in values] != [np.shape(x)[free:] for x in wanted]:
            raise Undecided("The answer does not have the shape that is asked for.")
        if test(*values):
            return Verdict.right()
        # 0.33 may stand for 1/3, and no fraction is exactly √2.
        if 0 < last_digit(reading) < _COARSE or has(
            reading, "sqrt", "pow", "log", "exp", "constant"
        ):
            raise Undecided("The answer fails the test, but its numbers may not be exact.")
        return Verdict.wrong("This does not do what is asked.")

    return formula.judge(decide)


def _values(tree: Node) -> list[Any]:
    if has(tree, "symbol", "index"):
        raise Undecided("The answer must be numbers only.")
    values = [_value(part) for part in (tree.args if tree.op in ("tuple", "set") else [tree])]
    if tree.op != "set":
        return values
    if len(set(map(np.shape, values))) > 1:
        raise Undecided("The answer's members differ in shape.")
    return [np.array(values, dtype=object)]


def _value(tree: Node) -> Any:
    try:
        cells = np.array(evaluate(tree), dtype=object).squeeze()
    except Undefined:
        raise Undecided("The answer has no value.") from None
    if not all(not cell or 1 / _LARGEST < abs(cell) < _LARGEST for cell in cells.flat):
        raise Undecided("The answer has a number that is too large or too small.")
    return np.frompyfunc(_fraction, 1, 1)(cells)


def _fraction(value: Decimal) -> Fraction:
    """A third comes with 40 digits, and is made exact again."""
    simple = Fraction(value).limit_denominator(10**12)
    return simple if abs(simple - Fraction(value)) <= abs(simple) / 10**35 else Fraction(value)
