"""Reduce a formula to the sum of powers and logarithms that it grows like."""

import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from autograder.maths.judge.algebra import Undecided, Undefined
from autograder.maths.judge.dominance import UNIT, Monomial, is_below, is_bounded, times
from autograder.maths.judge.evaluation import evaluate
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    ONE,
    REDUCTIONS,
    TWO,
    ZERO,
    Node,
    apply,
    has,
    index,
    minus,
    symbols_in,
    walk,
)

# Coefficients by monomial. An infinite one has a known sign only, and NaN not even that.
Terms = dict[Monomial, float]
_SOME = math.inf
_MAX_STEPS = 20_000
_MAX_EXPONENT = 100
_TOO_HARD = "The growth of this bound could not be worked out."


class Negative(Exception):
    """The formula falls below zero for some growth of its variables."""


class Growth:
    """The growth of formulas, with each family's members all equal or all small but one.

    Against a key of powers and logarithms, all exponentials are alike, and need not be `exact`.
    """

    def __init__(self, symbols: Symbols, lopsided: bool, is_exact: bool = False) -> None:
        self.symbols = symbols
        self.is_exact = is_exact
        self.lopsided = lopsided
        self.small_members = False
        self.steps = 0

    def of(self, node: Node) -> list[Monomial]:
        """Monomials whose sum is Θ(node)."""
        terms = self.terms(node)
        positive = [monomial for monomial, c in terms.items() if c > 0]
        if any(c < 0 and not is_bounded(monomial, positive) for monomial, c in terms.items()):
            raise Negative
        sign, leading = self.settle(terms)
        if sign < 0:
            raise Negative
        return leading

    def settle(self, terms: Terms) -> tuple[int, list[Monomial]]:
        """The sign and the leading monomials, if the terms of another sign are negligible."""
        self.spend(len(terms) ** 2)
        leading = [
            m
            for m in terms
            if not any(m is not o and is_below(m, o) and not is_below(o, m) for o in terms)
        ]
        if not leading:
            return 0, []
        for sign in (1, -1):
            if all(terms[monomial] * sign > 0 for monomial in leading):
                return sign, leading
        raise Undecided(_TOO_HARD)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise Undecided(_TOO_HARD)

    def roughly(self, terms: Terms) -> Terms:
        sign, leading = self.settle(terms)
        return dict.fromkeys(leading, sign * _SOME)

    def terms(self, node: Node) -> Terms:
        self.spend(5)
        op, args = node.op, node.args
        if op in ("symbol", "entry"):
            return self.variable(node)
        if node.name == "const":
            return {UNIT: _SOME}
        if op in ("number", "constant"):
            return _constant(node)
        if op == "add":
            return _add(map(self.terms, args))
        if op == "neg":
            return _scaled(self.terms(args[0]), -1)
        if op == "mul":
            product = {UNIT: 1.0}
            for arg in args:
                product = self.multiply(product, self.terms(arg))
            return product
        if op == "div":
            return self.multiply(self.terms(args[0]), self.power(self.terms(args[1]), -1))
        if op == "sqrt":
            return self.power(self.terms(args[0]), Fraction(1, 2))
        if op == "log":
            return self.log(args[0])
        if op in ("pow", "binom") and _is_constant(args[1]):
            exponent = Fraction(sum(_constant(args[1]).values())).limit_denominator(_MAX_EXPONENT)
            value = self.power(self.terms(args[0]), exponent if exponent % 1 else int(exponent))
            return value if op == "pow" else self.roughly(value)
        if op == "factorial" and self.is_exact:  # Stirling's formula.
            half = apply("add", args[0], apply("div", ONE, TWO))
            return self.terms(apply("div", apply("pow", args[0], half), apply("exp", args[0])))
        if op in ("pow", "exp", "factorial", "prod"):
            return self.exponential(self.log(node))
        if op == "abs":
            value = self.terms(args[0])
            return _scaled(value, self.settle(value)[0])
        if op in ("order", "floor"):
            value = self.terms(args[0])
            return {m: c * _SOME for m, c in value.items()}
        if op == "ceil":
            return _add([self.terms(args[0]), {UNIT: _SOME}])
        if op in ("max", "min"):
            return self.extreme(op, [self.terms(arg) for arg in args])
        if op in REDUCTIONS:
            return self.reduction(node)
        raise Undecided(_TOO_HARD)

    def variable(self, node: Node) -> Terms:
        is_member = node.op == "entry"
        name = node.args[0].name if is_member else node.name
        if name in self.symbols.shapes and not (is_member and has(node.args[1], "index")):
            raise Undecided(f"It is not clear which {name} the bound refers to.")
        domain = self.symbols.domains.get(name, "real")
        if domain == "constant":
            return {UNIT: _SOME}
        if is_member and self.small_members:
            return {UNIT: 2.0}
        if domain in ("real", "listed"):
            raise Undecided(_TOO_HARD)
        return {frozenset({((name, 0), -1 if domain == "small" else 1)}): 1.0}

    def reduction(self, node: Node) -> Terms:
        if node.args[1] not in (ONE, ZERO) or node.op == "vector":
            raise Undecided(_TOO_HARD)
        large, count = self.terms(node.args[0]), self.roughly(self.terms(node.args[2]))
        if not self.lopsided:
            return self.multiply(count, large) if node.op == "sum" else large
        outer, self.small_members = self.small_members, True
        small = self.terms(node.args[0])
        self.small_members = outer
        if node.op == "sum":
            return _add([large, self.multiply(count, small)])
        return self.extreme("max" if node.op == "largest" else "min", [large, small])

    def extreme(self, op: str, values: list[Terms]) -> Terms:
        settled = [self.settle(value) for value in values]
        if any(sign < 0 for sign, _ in settled):
            raise Undecided(_TOO_HARD)
        if op == "max":
            return {monomial: _SOME for _, leading in settled for monomial in leading}
        self.spend(sum(len(leading) for _, leading in settled) ** 2)
        for _, least in settled:
            if all(any(is_below(m, o) for o in other) for _, other in settled for m in least):
                return dict.fromkeys(least, _SOME)
        raise Undecided("The bound is a minimum of terms, of which none is always the least.")

    def multiply(self, left: Terms, right: Terms) -> Terms:
        self.spend(5 * len(left) * len(right))
        return _add({times(m, n): c * d for n, d in right.items()} for m, c in left.items())

    def power(self, base: Terms, exponent: int | Fraction) -> Terms:
        sign, leading = self.settle(base)
        if not sign and exponent <= 0:
            raise Undefined
        if sign < 0 and exponent.denominator > 1:
            raise Undefined
        if exponent < 0 and (len(leading) > 1 or is_exponential(leading) > self.is_exact):
            raise Undecided(_TOO_HARD)
        powers = [times(UNIT, monomial, exponent) for monomial in leading]
        sizes = [max(abs(e.numerator), e.denominator) for monomial in powers for _, e in monomial]
        if max([abs(exponent.numerator), *sizes]) > _MAX_EXPONENT * 10:
            raise Undecided(_TOO_HARD)
        size = abs(base[leading[0]]) if len(base) == 1 else _SOME
        is_moderate = 1e-6 < size < 1e6 and -20 < exponent < 20
        coefficient = size ** float(exponent) if is_moderate else _SOME
        return dict.fromkeys(powers, coefficient * (-1 if sign < 0 and exponent % 2 else 1))

    def exponential(self, exponent: Terms) -> Terms:
        """A stand-in that outgrows every power of the variables in `exponent`."""
        if self.is_exact:
            return self.exact_exponential(exponent)
        sign, leading = self.settle(exponent)
        if all(monomial == UNIT for monomial in leading):
            return {UNIT: _SOME}
        growing = {v for m in leading for (v, level), power in m if level <= 0 and power > 0}
        if sign < 0 or not growing or not all(is_below(UNIT, monomial) for monomial in leading):
            raise Undecided(_TOO_HARD)
        # In k^t the base is raised beyond any fixed power, though it is in no exponent.
        bases = {(v, level - 1) for m in leading for (v, level), power in m if power > 0}
        atoms = {(v, level): _MAX_EXPONENT for v, level in bases if v not in growing}
        return {frozenset((atoms | {(variable, -1): 1 for variable in growing}).items()): _SOME}

    def exact_exponential(self, exponent: Terms) -> Terms:
        product = UNIT
        for monomial, size in exponent.items():
            if monomial == UNIT or is_below(monomial, UNIT):
                continue
            if not math.isfinite(size):
                raise Undecided(_TOO_HARD)
            variable = min(monomial)[0][0]
            plain, log = ((variable, 0), 1), ((variable, 1), 1)
            levels: dict[Monomial, int] = {
                frozenset({log}): 0,
                frozenset({plain}): -1,
                frozenset({plain, log}): -2,
            }
            # Any other, such as k^d, is known only to equal itself.
            atom = (
                (variable, levels[monomial]) if monomial in levels else (f"?{sorted(monomial)}", 0)
            )
            product = times(
                product, frozenset({(atom, 1)}), Fraction(size).limit_denominator(10**11)
            )
        return {product: _SOME}

    def log(self, node: Node) -> Terms:
        """Logarithms are taken before growth, since log(2^d) needs more than the growth of 2^d."""
        self.spend(5)
        op, args = node.op, node.args
        if op == "mul" and all(arg.op != "neg" for arg in args):
            return _add(map(self.log, args))
        if op == "div":
            return _add([self.log(args[0]), _scaled(self.log(args[1]), -1)])
        if op == "pow":
            return self.multiply(self.terms(args[1]), self.log(args[0]))
        if op == "exp":
            return self.terms(args[0])
        if op == "factorial":
            return self.roughly(self.multiply(self.terms(args[0]), self.log(args[0])))
        if op == "sum" and not has(node, "entry"):
            return self.log_of_series(node)
        if op == "binom" and args[0] == apply("mul", TWO, args[1]):
            return self.roughly(self.terms(args[1]))
        if op == "prod" and has(node, "entry"):
            return self.reduction(Node("sum", (apply("log", args[0]), *args[1:]), node.name))
        if op == "prod":
            raise Undecided(_TOO_HARD)
        if op in ("order", "abs", "ceil") and is_exponential(self.terms(args[0])):
            return self.log(args[0])
        terms = self.terms(node)
        if not is_exponential(terms):
            return self.log_of_terms(terms)
        if op not in ("add", "max"):
            raise Undecided(_TOO_HARD)
        total = self.log_of_sum([self.log(arg) for arg in args if arg.op != "neg"])
        for taken in (self.log(arg.args[0]) for arg in args if arg.op == "neg"):
            if not all(any(m != o and is_below(m, o) for o in total) for m in taken):
                raise Undecided(_TOO_HARD)
        return total

    def log_of_series(self, series: Node) -> Terms:
        if any(self.symbols.domains[name] != "whole" for name in symbols_in(series)):
            raise Undecided(_TOO_HARD)
        lower, upper = (self.roughly(self.log(side)) for side in _sandwich(series))
        if lower != upper:
            raise Undecided(_TOO_HARD)
        return lower

    def log_of_terms(self, terms: Terms) -> Terms:
        sign, leading = self.settle(terms)
        if sign <= 0:
            raise Undefined
        if leading == [UNIT] and terms[UNIT] == 1:
            # log(1 - ε) is about -ε.
            return self.roughly({m: c for m, c in terms.items() if m != UNIT})
        logs: list[Terms] = [
            {frozenset({((v, level + 1), 1)}): float(power) for (v, level), power in monomial}
            for monomial in leading
        ]
        if len(leading) > 1:
            return self.log_of_sum(logs)
        size = terms[leading[0]]
        if size == _SOME and leading == [UNIT]:
            return {UNIT: _SOME}
        is_exact = size < _SOME and (len(terms) == 1 or leading == [UNIT])
        return _add([logs[0], {UNIT: math.log(size) if is_exact else math.nan}])

    def log_of_sum(self, logs: list[Terms]) -> Terms:
        """log(a + b) is Θ(log a + log b), leaving out any addend that is below 1."""
        rough = [self.roughly(log) for log in logs]
        growing = [log for log in rough if log and min(log.values()) > 0]
        if not growing:
            raise Undecided(_TOO_HARD)
        return _add(growing)


def _add(addends: Iterable[Terms]) -> Terms:
    total: Terms = {}
    for addend in addends:
        for monomial, new in addend.items():
            old = total.get(monomial, 0.0)
            if old * new < 0 and math.isinf(abs(old) + abs(new)):
                total[monomial] = math.nan
            else:
                total[monomial] = 0.0 if math.isclose(old, -new) else old + new
    return {monomial: c for monomial, c in total.items() if c}


def _scaled(terms: Terms, factor: float) -> Terms:
    return {monomial: c * factor for monomial, c in terms.items()}


def is_exponential(monomials: Iterable[Monomial]) -> bool:
    return any(level < 0 for monomial in monomials for (_, level), _ in monomial)


def _is_constant(node: Node) -> bool:
    return all(part.op not in ("symbol", "index", "order", *REDUCTIONS) for part in walk(node))


def _constant(node: Node) -> Terms:
    if node.name.isdecimal():
        return {UNIT: float(node.name)} if int(node.name) else {}
    value = evaluate(node)
    if not isinstance(value, Decimal):
        raise Undecided(_TOO_HARD)
    if value and not 1e-100 < abs(float(value)) < 1e100:
        raise Undecided(_TOO_HARD)
    return {UNIT: float(value)} if value else {}


def _sandwich(series: Node) -> tuple[Node, Node]:
    """For a sum such as Σ_k 2^k: its last term, and a largest term times the number of terms."""
    term, first, last = series.args
    running = index(series.name)
    if first not in (ZERO, ONE):
        raise Undecided(_TOO_HARD)

    def at_the_end(node: Node, is_upper: bool) -> Node:
        op, args = node.op, node.args
        if running not in walk(node):
            return node
        if node == running:
            return last
        if op == "binom" and args[1] == running and last in (args[0], *_factors(args[0])):
            return at_the_end(apply("pow", *args), True) if is_upper else ONE
        if op == "div" and args[1] == apply("factorial", minus(last, running)):
            return at_the_end(args[0], is_upper)
        if op in ("add", "mul", "pow", "factorial") and _is_counting(node):
            return node._replace(args=tuple(at_the_end(arg, is_upper) for arg in args))
        raise Undecided("The terms of the sum in this bound could not be compared.")

    return at_the_end(term, False), apply("mul", last, at_the_end(term, True))


def _factors(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "mul" and _is_counting(node) else ()


def _is_counting(node: Node) -> bool:
    """Whether no operand is plainly negative or a fraction, so that the result rises with each."""
    return all(
        arg.name.isdecimal() if arg.op == "number" else arg.op != "neg" for arg in node.args
    ) and (node.op != "pow" or not has(node.args[0], "div"))
