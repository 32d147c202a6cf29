"""Decide whether formulas are equal, by evaluating them at seeded points."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal, localcontext
from functools import cache, lru_cache
from typing import Literal

from autograder.maths.evaluation import (
    CONTEXT,
    Point,
    Undecided,
    Undefined,
    evaluate,
    sample_points,
)
from autograder.maths.expressions import parse_key
from autograder.maths.formula import Formula
from autograder.maths.symbols import Symbols, split
from autograder.maths.tree import Node, walk
from autograder.verdict import Verdict

# A formula, or a function that computes the value at a point.
Key = str | Callable[[Point], Decimal]
Values = Callable[[Point], Decimal]
Factor = Literal["none", "number", "any"]

_EXACT = Decimal("1e-24")
_ROUNDED = Decimal("0.01")


def equal(formula: Formula, *keys: Key, mistakes: Mapping[str, str] | None = None) -> Verdict:
    """Right if equal to any key. `mistakes` maps a wrong formula to the hint that it earns."""
    points = sample_points(formula.symbols)

    def matches(answer: Values, key: Values, tolerance: Decimal) -> bool:
        return all(_close(answer(point), key(point), tolerance) for point in points)

    return _judge(formula, keys, mistakes or {}, matches)


def equal_up_to_constants(
    formula: Formula,
    *keys: Key,
    variables: str,
    factor: Factor = "none",
    mistakes: Mapping[str, str] | None = None,
) -> Verdict:
    """As `equal`, but for terms free of `variables`, and perhaps a positive factor.

    The factor may be a plain "number", or "any" formula that is free of the variables.
    """
    varied = frozenset(split(variables))
    draws = [sample_points(formula.symbols, varied, draw)[:3] for draw in range(3)]

    def slopes(answer: Values, key: Values) -> Iterator[list[Decimal]]:
        for origin, *others in zip(*draws, strict=True):
            yield [(answer(p) - answer(origin)) / (key(p) - key(origin)) for p in others]

    def matches(answer: Values, key: Values, tolerance: Decimal) -> bool:
        common = Decimal(1) if factor == "none" else None
        for first, second in slopes(answer, key):
            common = first if factor == "any" or common is None else common
            if common < _EXACT or not all(_close(s, common, tolerance) for s in (first, second)):
                return False
        return True

    return _judge(formula, keys, mistakes or {}, matches)


def _judge(
    formula: Formula,
    keys: tuple[Key, ...],
    mistakes: Mapping[str, str],
    matches: Callable[[Values, Values, Decimal], bool],
) -> Verdict:
    def decide(reading: Node) -> Verdict:
        answer = cache(lambda point: evaluate(reading, point))

        def is_like(key: Key, tolerance: Decimal = _EXACT) -> bool:
            return matches(answer, _values(key, formula.symbols), tolerance)

        try:
            if any(map(is_like, keys)):
                return Verdict.right()
            if _has_decimals(reading) and any(is_like(key, _ROUNDED) for key in keys):
                raise Undecided("The answer has rounded numbers, where exact ones were expected.")
            hint = next((hint for wrong, hint in mistakes.items() if is_like(wrong)), "")
        except (Undefined, ArithmeticError):
            hint = "The answer is undefined for some values of its symbols."
        return Verdict.wrong(hint or "This does not equal the right answer.")

    with localcontext(CONTEXT):
        return formula.judge(decide)


@lru_cache(maxsize=1024)
def _values(key: Key, symbols: Symbols) -> Values:
    """The key as a function. A key that fails is the author's fault, never the student's."""
    tree = parse_key(key, symbols) if isinstance(key, str) else None

    @cache
    def value(point: Point) -> Decimal:
        try:
            return key(point) if callable(key) else evaluate(tree or Node(""), point)
        except (Undefined, Undecided, ArithmeticError) as error:
            raise ValueError(f"the key {key!r} has no value on the symbols' domains") from error

    return value


def _close(value: Decimal, expected: Decimal, tolerance: Decimal) -> bool:
    return abs(value - expected) <= tolerance * (abs(expected) or 1)


def _has_decimals(reading: Node) -> bool:
    return any(len(node.name.partition(".")[2]) > 1 for node in walk(reading))
