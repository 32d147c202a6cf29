"""Evaluate trees to 40 digits, at seeded points drawn from the symbols' domains."""

import decimal
import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from autograder.maths.symbols import Symbols
from autograder.maths.tree import REDUCTIONS, Node

CONTEXT = decimal.Context(
    prec=40,
    Emax=99_999,
    Emin=-99_999,
    traps=[decimal.Overflow, decimal.DivisionByZero, decimal.InvalidOperation],
)
_CONSTANTS = {
    "π": Decimal("3.141592653589793238462643383279502884197"),
    "e": Decimal(1).exp(CONTEXT),
}
# Sizes vary from point to point, so that no number can pass for a count.
_SIZES = (3, 2, 5, 4)
_MAX_FACTORIAL = 1000


class Undefined(Exception):
    """The formula has no value at this point: it divides by zero, say."""


class Undecided(Exception):
    """The checks cannot settle the matter. The message tells the student why."""


@dataclass(frozen=True, eq=False)
class Point:
    """A value for each symbol, and a vector for each family."""

    scalars: Mapping[str, Decimal] = field(default_factory=dict)
    vectors: Mapping[str, tuple[Decimal, ...]] = field(default_factory=dict)


@lru_cache(maxsize=256)
def sample_points(
    symbols: Symbols, varied: frozenset[str] = frozenset(), draw: int = 0
) -> list[Point]:
    """The same points on every run. Another `draw` changes only the `varied` symbols."""

    def values(name: str, turn: int) -> list[Decimal]:
        rng = random.Random(f"{name} {turn} {draw if name in varied else 0}")
        order = sorted(symbols.domains).index(name)
        return [_draw(rng, symbols.domains[name], turn, order + k) for k in range(max(_SIZES))]

    points = []
    counts = sorted(set(symbols.counts.values()))
    for turn in range(len(_SIZES) if symbols.domains else 1):
        sizes = {count: _SIZES[(turn + k) % len(_SIZES)] for k, count in enumerate(counts)}
        scalars = {name: values(name, turn)[0] for name in symbols.domains}
        vectors = {
            name: tuple(values(name, turn)[: sizes[n]]) for name, n in symbols.counts.items()
        }
        points.append(Point(scalars | {n: Decimal(size) for n, size in sizes.items()}, vectors))
    return points


def _draw(rng: random.Random, domain: str, turn: int, order: int) -> Decimal:
    if domain == "whole":
        return Decimal(rng.randint(2, 30))
    if domain == "small":
        return Decimal(f"{rng.uniform(0.02, 0.24) + turn / 4:.9f}")
    # Every real symbol takes both signs, and neighbours take every pair of signs.
    negative = domain == "real" and (turn >> order % 2) & 1
    return Decimal(f"{rng.uniform(0.3, 3) * (-1 if negative else 1):.9f}")


def evaluate(node: Node, point: Point) -> Decimal:
    try:
        with decimal.localcontext(CONTEXT):
            return _value(node, point, {})
    except decimal.Overflow:
        raise Undecided("The answer is too large to evaluate.") from None
    except (decimal.DecimalException, ZeroDivisionError):
        raise Undefined from None


def cost(node: Node) -> int:
    """About how many additions one evaluation is worth."""
    inner = sum(map(cost, node.args))
    if node.op in REDUCTIONS:
        return max(_SIZES) * inner
    is_square = node.op == "pow" and node.args[1].name == "2"
    return inner + (1 if node.op in _CHEAP or not node.args or is_square else 20)


def _value(node: Node, point: Point, bound: dict[str, int]) -> Decimal:
    op, args, name, index = node
    if op == "symbol":
        return point.scalars[name]
    if op == "member":
        vector = point.vectors[name]
        return vector[bound[index] if index in bound else _free_position(index, len(vector))]
    if op == "number":
        return Decimal("Infinity" if name == "∞" else name)
    if op == "constant":
        return _CONSTANTS[name]
    if op == "series":
        raise Undecided("The answer has a series, where a closed form was asked for.")
    if op in REDUCTIONS:
        size = int(point.scalars[name])
        values = [_value(args[0], point, {**bound, index: k}) for k in range(size)]
    else:
        values = [_value(arg, point, bound) for arg in args]
    return _OPERATIONS[op](values)


def _free_position(index: str, size: int) -> int:
    """Any free letter means one same entry, and a whole vector is tested on another."""
    if index.isdecimal():
        raise Undecided("The answer singles out one entry of an indexed symbol.")
    return 0 if index else size - 1


def _factorial(value: Decimal) -> Decimal:
    if not 0 <= value <= _MAX_FACTORIAL or value != int(value):
        raise Undecided("The answer has a factorial that cannot be evaluated.")
    return +Decimal(math.factorial(int(value)))


def _binomial(values: list[Decimal]) -> Decimal:
    n, k = values
    return Decimal(0) if k > n else _factorial(n) / _factorial(k) / _factorial(n - k)


def _normal(values: list[Decimal]) -> Decimal:
    value, mean, variance = values
    height = (-((value - mean) ** 2) / (2 * variance)).exp()
    return height / (2 * _CONSTANTS["π"] * variance).sqrt()


def _order(values: list[Decimal]) -> Decimal:
    raise Undecided("The answer uses O(…), where an exact formula was asked for.")


def _product(values: list[Decimal]) -> Decimal:
    return math.prod(values, start=Decimal(1))


def _sum(values: list[Decimal]) -> Decimal:
    return sum(values, Decimal(0))


_CHEAP = frozenset({"add", "neg", "mul", "div", "abs", "max", "min"})
_OPERATIONS: dict[str, Callable[[list[Decimal]], Decimal]] = {
    "add": _sum,
    "sum": _sum,
    "mul": _product,
    "prod": _product,
    "max": max,
    "largest": max,
    "min": min,
    "smallest": min,
    "neg": lambda values: -values[0],
    "div": lambda values: values[0] / values[1],
    "pow": lambda values: values[0] ** values[1],
    "abs": lambda values: abs(values[0]),
    "sqrt": lambda values: values[0].sqrt(),
    "exp": lambda values: values[0].exp(),
    "log": lambda values: values[0].ln(),
    "ceil": lambda values: values[0].to_integral_value(decimal.ROUND_CEILING),
    "floor": lambda values: values[0].to_integral_value(decimal.ROUND_FLOOR),
    "factorial": lambda values: _factorial(values[0]),
    "binom": _binomial,
    "normal": _normal,
    "order": _order,
}
