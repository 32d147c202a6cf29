"""Evaluate a tree at a point, in decimal arithmetic of any precision."""

import decimal
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache, partial, reduce
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from autograder.maths.judge import algebra
from autograder.maths.judge.algebra import Misfit, Undecided, Undefined, each, entries, inverse
from autograder.maths.judge.limits import Divergent, integral, series
from autograder.maths.judge.sampling import Point, Value
from autograder.maths.read.functions import DISTRIBUTIONS
from autograder.maths.tree import ALL, REDUCTIONS, Node, has, walk

DIGITS = 40
_SOME_CONSTANT = Decimal("0.7390851332")
_ZERO, _ONE = Decimal(0), Decimal(1)
_MAX_STEPS = 20_000
_COARSE = decimal.Context(prec=20)
_MAX_NODES = 5000
_FAR = Decimal(9)
_CHEAP = frozenset({"add", "neg", "mul", "div", "entry", "row", "transpose", "compare"})

_WORTH_KEEPING = frozenset({"add", "sum", "prod", "exp", "log"})
_MOST_KEPT = 10_000
# The values of smooth formulas at points, and the steps that each took.
_VALUES: dict[tuple[object, ...], tuple[Value, int]] = {}

# What to make of two columns side by side, of a number added to a matrix, or of a row.
Leniency = Literal["", "inner", "elementwise", "identity", "flat", "broadcast"]


class Branch(NamedTuple):
    """Which way a kink or jump went, if that is known, and on what numbers."""

    node: Node
    taken: object = None
    operands: tuple[Decimal, ...] = ()


@cache
def context(digits: int = DIGITS) -> decimal.Context:
    traps = [decimal.Overflow, decimal.DivisionByZero, decimal.InvalidOperation]
    return decimal.Context(prec=digits, Emax=99_999, Emin=-99_999, traps=traps)


def evaluate(node: Node, point: Point | None = None) -> Value:
    return Evaluation(point or Point()).of(node)


class Evaluation:
    """`branches` notes each kink or jump that was met, such as a maximum or a comparison."""

    def __init__(
        self, point: Point, digits: int = DIGITS, leniency: Leniency = "", budget: int = _MAX_STEPS
    ) -> None:
        self.point, self.digits, self.leniency, self.budget = point, digits, leniency, budget
        self.bound: dict[str, Decimal] = {}
        self.branches: list[Branch] = []
        self.steps = 0

    def of(self, node: Node) -> Value:
        try:
            with decimal.localcontext(context(self.digits)):
                return self.value(node)
        except decimal.Overflow:
            raise Undecided("The answer is too large to evaluate.") from None
        except (decimal.DecimalException, ZeroDivisionError):
            raise Undefined from None

    def value(self, node: Node) -> Value:
        op, _, name = node
        if op == "symbol":
            return self.point.values[name]
        if op == "number":
            return Decimal("Infinity" if name == "∞" else name)
        if op == "index":
            return self.bound[name] if name in self.bound else self.point.indices[name]
        if op in _WORTH_KEEPING:
            return self.remembered(node)
        return self.computed(node)

    def remembered(self, node: Node) -> Value:
        """A key, its slips and the answers of a class share most of their sums and terms."""
        key = node, self.point, self.digits, self.leniency, *self.bound.items()
        if known := _VALUES.get(key):
            self.spend(known[1])
            return known[0]
        steps, branches = self.steps, len(self.branches)
        value = self.computed(node)
        if len(self.branches) == branches and self.point.values:
            if len(_VALUES) == _MOST_KEPT:
                _VALUES.clear()
            _VALUES[key] = value, self.steps - steps
        return value

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.budget:
            raise Undecided("The answer has too many terms to evaluate.")

    def computed(self, node: Node) -> Value:
        op, args, _ = node
        if special := _SPECIAL.get(op):
            return special(self, node)
        values = [self.value(arg) for arg in args]
        if op in _KINKS:
            return each(lambda *numbers: self.kink(node, numbers), *values)
        if op in ("add", "hadamard") and self.leniency == "flat":
            values = [x.T if np.shape(x)[:1] == (1,) else x for x in values]
        if op in ("add", "hadamard") and self.leniency == "broadcast":
            values = algebra.broadcast(values)
        if op == "add" and self.leniency == "identity":
            rows, columns = max(map(np.shape, values)) or (0, 1)
            values = [
                x * algebra.identity(rows) if rows == columns and not np.ndim(x) else x
                for x in values
            ]
        return _OPERATIONS[op](*values)

    def constant(self, node: Node) -> Decimal:
        return (
            +algebra.PI if node.name == "π" else _ONE.exp() if node.name == "e" else _SOME_CONSTANT
        )

    def kink(self, node: Node, numbers: tuple[Decimal, ...]) -> Decimal:
        value, branch = _KINKS[node.op](node.name, *numbers)
        self.branches.append(Branch(node, branch, numbers))
        return Decimal(value)

    def entry(self, node: Node) -> Value:
        array = self.value(node.args[0])
        if isinstance(array, Decimal):
            raise Undecided("The answer takes an entry of something that is a number.")
        indices = node.args[1:]
        if len(indices) == 1 and indices[0].op == "index" and array.shape[1] == 1:
            return array[self.place(indices[0], len(array)), 0]
        is_vector = len(indices) == 1 and 1 in array.shape
        sizes = (array.size,) if is_vector else array.shape
        places = [
            slice(None) if at == ALL else self.place(at, size)
            for at, size in zip(indices, sizes, strict=False)
        ]
        picked = array.flat[places[0]] if is_vector else array[tuple(places)]
        return picked if isinstance(picked, Decimal) else picked.reshape(-1, 1)

    def place(self, at: Node, size: int) -> int:
        position = self.value(at)
        # An index that the author declared may be larger than any size.
        if at.op == "symbol" and isinstance(position, Decimal) and position > size:
            position = position % size + 1
        if not isinstance(position, Decimal) or not 1 <= position <= size or position % 1:
            raise Undecided("The answer takes an entry that a vector or matrix may not have.")
        return int(position) - 1

    def member(self, node: Node) -> Value:
        assert self.point.member
        place = zip(node.name, (round(self.value(at)) for at in node.args[1:]), strict=True)
        return self.point.member(node.args[0].name, tuple(place))

    def limit(self, node: Node, low: Value, high: Value) -> Decimal:
        """An integral or an infinite sum. Neither has a kink, if it can be evaluated at all."""
        outer, branches = self.bound, len(self.branches)

        def term(at: Decimal) -> Decimal:
            self.steps += cost(node.args[0]) if node.op == "sum" else _MAX_STEPS // _MAX_NODES
            self.bound = {**outer, node.name: at}
            if self.steps > self.budget or not isinstance(
                value := self.value(node.args[0]), Decimal
            ):
                raise Divergent
            return value

        try:
            if not isinstance(low, Decimal) or not isinstance(high, Decimal):
                raise Divergent
            if node.op == "sum":
                total = series(term(low + step) for step in count())
            elif has(node.args[0], "member"):  # Nothing is known of these but their names.
                ends = (
                    algebra.from_mpmath("tanh", min(max(end, -_FAR), _FAR)) for end in (high, low)
                )
                total = operator.sub(*ends) * sum(term(Decimal(at)) for at in (1, 2, 3))
            else:
                total = integral(term, low, high)
        except Divergent:
            raise Undecided("An integral or infinite sum cannot be evaluated.") from None
        self.bound = outer
        del self.branches[branches:]
        return total

    def reduction(self, node: Node) -> Value:
        body, low, high = node.args[0], self.value(node.args[1]), self.value(node.args[2])
        if node.op == "integral" or (node.op == "sum" and node.args[2].name == "∞"):
            return self.limit(node, low, high)
        if not all(
            isinstance(end, Decimal) and end.is_finite() and not end % 1 for end in (low, high)
        ):
            raise Undecided("The answer has a sum or product whose limits are not whole numbers.")
        if high < low - 1:  # As from k to n, where k is never meant to exceed n.
            raise Undefined
        self.spend(int(min(max(high - low, _ZERO), _MAX_STEPS) + 1) * cost(body))
        outer, terms = self.bound, []
        for step in range(int(low), int(high) + 1):
            self.bound = {**outer, node.name: Decimal(step)}
            terms.append(self.value(body))
        self.bound = outer
        return self.combined(node.op, node, terms)

    def combined(self, op: str, node: Node, terms: list[Value]) -> Value:
        if op == "sum":
            return algebra.add(*terms) if terms else _ZERO
        if op == "prod" and terms and len(set(np.shape(terms[0]))) == 1:
            return reduce(algebra.dot, terms)  # Of square matrices.
        if op == "prod":
            return each(lambda *factors: math.prod(factors, start=_ONE), *terms)
        if not terms:
            raise Undefined
        if op == "vector":
            is_rows = node.args[0].op == "vector" and not isinstance(terms[0], Decimal)
            return (
                algebra.blocks(*([term.T] for term in terms))
                if is_rows
                else algebra.stacked(*terms)
            )
        # Which entry is the largest changes from point to point, but it need not.
        self.branches.append(Branch(node))
        best = max if op in ("largest", "argmax") else min
        if op in ("largest", "smallest"):
            return each(lambda *numbers: best(numbers), *terms)
        first = self.value(node.args[1]) if node.args[1:] else _ONE
        return each(lambda *numbers: first + numbers.index(best(numbers)), *terms)

    def over_entries(self, node: Node) -> Value:
        return self.combined(node.name, node, entries(self.elementwise(node.args[0])))

    def mean(self, node: Node) -> Decimal:
        values = entries(self.elementwise(node.args[0]))
        return sum(values, _ZERO) / len(values)

    def elementwise(self, node: Node) -> Value:
        outer, self.leniency = self.leniency, "elementwise"
        value = self.value(node)
        self.leniency = outer
        return value

    def call(self, node: Node) -> Value:
        # What it is given must fit as it stands, and then the function acts on each entry.
        has_array = any(
            not isinstance(self.value(arg), Decimal) for arg in node.args[1:] if arg.args
        )
        has_array |= any(arg.op == "symbol" for arg in node.args[1:])
        return self.elementwise(node.args[0]) if has_array else self.value(node.args[0])

    def diag(self, node: Node) -> Value:
        array = self.elementwise(node.args[0])
        if isinstance(array, Decimal):
            raise Misfit("make a diagonal matrix of", array)
        if 1 in array.shape:
            return np.diag(array.ravel()) + _ZERO
        return algebra.square(array, "take the diagonal of").diagonal().reshape(-1, 1)

    def cases(self, node: Node) -> Value:
        tests = [self.value(test) for test in node.args[1::2]]
        if not all(isinstance(test, Decimal) for test in tests):
            raise Undecided("The answer has a case whose condition is on a whole vector.")
        taken = next((2 * k for k, test in enumerate(tests) if test), 2 * len(tests))
        if taken == len(node.args):
            raise Undefined
        return self.value(node.args[taken])

    def product(self, node: Node) -> Value:
        """Left to right, though a run such as the x^T y of `A x^T y` may be a number by itself."""
        scale = _ONE
        stack: list[tuple[Value, bool]] = []
        for arg in node.args:
            value, is_row = self.value(arg), arg.op in ("row", "list")
            while stack and not isinstance(value, Decimal):
                left, was_row = stack[-1]
                if left.shape[1] == value.shape[0]:
                    value = algebra.collapsed(left @ value)
                elif self.leniency == "inner" and left.shape == (len(value), 1):
                    value = algebra.dot(left, value)
                elif self.leniency == "identity" and left.shape == (len(value), 1):
                    value = left * value
                elif left.shape != value.shape or left.shape[1] != 1:
                    break
                elif self.leniency == "elementwise" and was_row == is_row:
                    value = left * value
                elif was_row or is_row:
                    # A row of data may lie either way, so x_i w is an inner product.
                    value = algebra.dot(left, value)
                else:
                    break
                stack.pop()
                is_row = False
            if isinstance(value, Decimal):
                scale *= value
            else:
                stack.append((value, is_row))
        if len(stack) > 1:
            raise Misfit("multiply", stack[0][0], stack[1][0])
        return stack[0][0] * scale if stack else scale

    def star(self, node: Node) -> Value:
        """`*` is the matrix product where there is one, as in MATLAB, and otherwise elementwise."""
        left, right = map(self.value, node.args)
        if isinstance(left, Decimal) or isinstance(right, Decimal):
            return left * right
        if self.leniency == "broadcast":
            left, right = algebra.broadcast([left, right])
        elif left.shape[1] == right.shape[0]:
            return algebra.collapsed(left @ right)
        if left.shape != right.shape:
            raise Misfit("multiply", left, right)
        return algebra.dot(left, right) if self.leniency == "inner" else left * right

    def quotient(self, node: Node) -> Value:
        top, bottom = self.value(node.args[0]), self.value(node.args[1])
        if isinstance(bottom, Decimal):
            return top / bottom
        if self.leniency != "elementwise" and bottom.shape[0] == bottom.shape[1]:
            raise Undecided("The answer divides by a matrix, which may mean its inverse.")
        return each(operator.truediv, top, bottom)

    def power(self, node: Node) -> Value:
        base, exponent = self.value(node.args[0]), self.value(node.args[1])
        is_whole = isinstance(exponent, Decimal) and exponent == exponent.to_integral_value()
        if isinstance(base, Decimal) and isinstance(exponent, Decimal):
            if not is_whole or node.args[1].op != "number":
                self.note_root(node)
            if base < 0 and not is_whole and has(node.args[1], "symbol"):
                raise Undecided("The answer has a value only if an exponent is a whole number.")
            return base**exponent if exponent else _ONE
        if np.ndim(base) and np.ndim(exponent) and base.shape != exponent.shape:
            raise Undecided("The answer has a raised vector or matrix, which may be no exponent.")
        if isinstance(base, Decimal) or not isinstance(exponent, Decimal) or 1 in base.shape:
            if self.leniency == "inner" and is_whole and exponent == 2:
                return algebra.dot(base, base)
            self.note_root(node)
            return each(operator.pow, base, exponent)
        if exponent == -1 and not node.name:
            return inverse(base)
        if node.name or self.leniency == "elementwise" or base.shape[0] != base.shape[1]:
            return each(operator.pow, base, exponent)
        if abs(exponent) == Decimal("0.5"):
            return algebra.square_root(base if exponent > 0 else inverse(base))
        if not is_whole or abs(exponent) > algebra.MAX_SIZE:
            raise Undecided("The answer has a power of a matrix that cannot be evaluated.")
        factor = base if exponent > 0 else inverse(base)
        return reduce(operator.matmul, [factor] * int(abs(exponent)), algebra.identity(len(base)))

    def root(self, node: Node) -> Value:
        self.note_root(node)
        value = self.value(node.args[0])
        is_square = not isinstance(value, Decimal) and value.shape[0] == value.shape[1]
        if is_square and self.leniency != "elementwise":
            return algebra.square_root(value)
        return each(Decimal.sqrt, value)

    def note_root(self, node: Node) -> None:
        """sqrt(x²) has a kink, and (-1)^n a jump, though no branch is taken."""
        self.branches.append(Branch(node))

    def bars(self, node: Node) -> Value:
        value = self.value(node.args[0])
        if isinstance(value, Decimal) or (self.leniency == "elementwise" and 1 in value.shape):
            return each(lambda x: self.kink(node, (x,)), value)
        return self.length(value, node) if 1 in value.shape else algebra.determinant(value)

    def norm(self, node: Node) -> Value:
        return self.length(self.value(node.args[0]), node)

    def length(self, value: Value, node: Node) -> Decimal:
        order, sizes = node.name, [abs(entry) for entry in entries(value)]
        if order not in ("", "F") and 1 not in (np.shape(value) or (1,)):
            raise Undecided("The answer has a norm of a matrix that is not the Frobenius norm.")
        if order not in ("", "F", "2") or len(sizes) == 1:
            self.note_root(node)
        if order in ("∞", "0"):
            return max(sizes) if order == "∞" else Decimal(sum(map(bool, sizes)))
        power = int(order) if order.isdecimal() else 2
        total = sum((size**power for size in sizes), _ZERO)
        return total.sqrt() if power == 2 else total ** (_ONE / power)

    def binomial(self, node: Node) -> Value:
        def choose(n: Decimal, k: Decimal) -> Decimal:
            if self.bound and not 0 <= k <= n and not k % 1:  # A sum may run past the last term.
                return _ZERO
            return algebra.factorial(n) / algebra.factorial(k) / algebra.factorial(n - k)

        return each(choose, *map(self.value, node.args))

    def unordered(self, node: Node) -> Value:
        """The members in order of size, so that any listing of them has the same value."""
        members = [self.value(arg) for arg in node.args]
        if node.args[0].op == "vector":
            members = [entry for member in members for entry in entries(member)]
        keyed = [(tuple(_COARSE.plus(x) for x in entries(one)), one) for one in members]
        keyed = list(dict(keyed).items()) if node.name == "distinct" else keyed
        return algebra.joined(*(one for _, one in sorted(keyed, key=operator.itemgetter(0))))

    def distribution(self, node: Node) -> Value:
        return algebra.joined(Decimal(DISTRIBUTIONS.index(node.name)), *map(self.value, node.args))


@lru_cache(maxsize=256)
def cost(node: Node) -> int:
    """About how many additions one evaluation is worth."""
    return sum(1 if part.op in _CHEAP or not part.args else 10 for part in walk(node))


def _order(*_: Value) -> Decimal:
    raise Undecided("The answer uses O(…), where an exact formula was asked for.")


def _mapped(function: Callable[..., Decimal]) -> Callable[..., Value]:
    return lambda *values: each(function, *values)


_COMPARISONS = {
    "=": operator.eq, "≠": operator.ne, "<": operator.lt, ">": operator.gt, "≤": operator.le,
    "≥": operator.ge,
}  # fmt: skip
# Each gives its value, and the branch that it took.
_KINKS: dict[str, Callable[..., tuple[Decimal | int, object]]] = {
    "abs": lambda _, x: (abs(x), x > 0),
    "bars": lambda _, x: (abs(x), x > 0),
    "sign": lambda _, x: ((x > 0) - (x < 0),) * 2,
    "max": lambda _, *xs: (max(xs), xs.index(max(xs))),
    "min": lambda _, *xs: (min(xs), xs.index(min(xs))),
    "ceil": lambda _, x: (x.to_integral_value(decimal.ROUND_CEILING),) * 2,
    "floor": lambda _, x: (x.to_integral_value(decimal.ROUND_FLOOR),) * 2,
    "compare": lambda sign, x, y: (int(_COMPARISONS[sign](x, y)),) * 2,
}
_OPERATIONS: dict[str, Callable[..., Value]] = {
    "add": algebra.add,
    "neg": operator.neg,
    "percent": lambda value: value / 100,
    "exp": _mapped(Decimal.exp),
    "log": _mapped(algebra.logarithm),
    "factorial": _mapped(algebra.factorial),
    "gamma": _mapped(lambda x: algebra.factorial(x - 1)),
    "and": _mapped(lambda *tests: min(tests)),
    "or": _mapped(lambda *tests: max(tests)),
    "normal": algebra.normal,
    "order": _order,
    "row": lambda value: value,
    "problem": lambda objective, *_: objective,
    "dot": algebra.dot,
    "inner": algebra.inner,
    "hadamard": algebra.hadamard,
    "softmax": algebra.softmax,
    "colsums": lambda value: algebra.collapsed(np.atleast_2d(value).sum(axis=0)[:, None]),
    "rowsums": lambda value: algebra.collapsed(np.atleast_2d(value).sum(axis=1)[:, None]),
    "kron": algebra.kronecker,
    "transpose": lambda value: value if isinstance(value, Decimal) else value.T,
    "inverse": algebra.inverse,
    "pinv": algebra.pseudoinverse,
    "trace": lambda value: algebra.square(value, "take the trace of").trace(),
    "det": algebra.determinant,
    "identity": lambda size: algebra.collapsed(algebra.identity(algebra.length(size))),
    "ones": lambda size: algebra.stacked(*[_ONE] * algebra.length(size)),
    "cells": lambda *cells: list(cells),
    "matrix": algebra.blocks,
    "list": algebra.stacked,
    "tuple": algebra.joined,
    **{
        name: _mapped(partial(algebra.from_mpmath, name))
        for name in "sin cos asin acos atan erf".split()
    },
}
_SPECIAL: dict[str, Callable[[Evaluation, Node], Value]] = {
    "constant": Evaluation.constant,
    "entry": Evaluation.entry,
    "member": Evaluation.member,
    "set": Evaluation.unordered,
    "entries": Evaluation.over_entries,
    "mean": Evaluation.mean,
    "call": Evaluation.call,
    "diag": Evaluation.diag,
    "cases": Evaluation.cases,
    "mul": Evaluation.product,
    "star": Evaluation.star,
    "div": Evaluation.quotient,
    "pow": Evaluation.power,
    "sqrt": Evaluation.root,
    "bars": Evaluation.bars,
    "norm": Evaluation.norm,
    "binom": Evaluation.binomial,
    "distribution": Evaluation.distribution,
} | dict.fromkeys(REDUCTIONS, Evaluation.reduction)
