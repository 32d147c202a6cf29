"""Integrals and infinite sums, to nearly as many digits as the arithmetic has."""

from collections.abc import Callable, Iterator
from decimal import Decimal, getcontext
from functools import lru_cache
from itertools import count

Function = Callable[[Decimal], Decimal]

_LEVELS = 9
_QUIET_TERMS = 4
# Beyond this, the nodes of a finite interval cannot be told from its ends.
_REACH = Decimal("4.6")


class Divergent(Exception):
    """The terms do not die away, or finer steps do not settle."""


def series(terms: Iterator[Decimal]) -> Decimal:
    """The sum of terms, up to where several in a row are too small to matter."""
    total = size = Decimal(0)
    quiet = 0
    for term in terms:
        total, size = total + term, size + abs(term)
        quiet = quiet + 1 if abs(term) < size.scaleb(6 - getcontext().prec) else 0
        if quiet == _QUIET_TERMS:
            break
    return total


def integral(function: Function, low: Decimal, high: Decimal) -> Decimal:
    """The trapezoid rule, after a double exponential change of variable.

    Each halving of the step doubles the digits that are right, if the function is smooth.
    """
    if low >= high:
        return -integral(function, high, low) if low > high else Decimal(0)
    digits = getcontext().prec

    def term(t: Decimal) -> Decimal:
        grown, slope = _node(t, digits)
        if low.is_finite() and high.is_finite():
            share = 1 / (1 + grown)
            x = high - (high - low) * share if grown > 1 else low + (high - low) * grown * share
            weight = (high - low) * grown * share * share
        elif low.is_finite() or high.is_finite():
            x, weight = low + grown if low.is_finite() else high - grown, grown
        else:
            x, weight = grown - 1 / grown, grown + 1 / grown
        return function(x) * weight * slope if low < x < high else Decimal(0)

    step = Decimal("0.25")
    reach = [_reach(term, step * sign) for sign in (-1, 1)]
    terms = [term(k * step) for k in range(-reach[0], reach[1] + 1)]
    for level in range(1, _LEVELS):
        before, step = step * sum(terms), step / 2
        terms += [term(k * step) for k in range(1 - reach[0] * 2**level, reach[1] * 2**level, 2)]
        total = step * sum(terms)
        if abs(total - before) <= (step * sum(map(abs, terms))).scaleb(-digits * 3 // 8):
            return total
    raise Divergent


def _reach(term: Function, step: Decimal) -> int:
    """How many steps from the middle the terms matter."""
    size = abs(term(Decimal(0)))
    for steps in count(1):
        last = abs(term(steps * step))
        size = max(size, last)
        if last < size.scaleb(10 - getcontext().prec):
            break
        if abs(steps * step) > _REACH * getcontext().prec / 40:
            raise Divergent
    return steps


@lru_cache(maxsize=8192)
def _node(t: Decimal, digits: int) -> tuple[Decimal, Decimal]:
    """exp(2 sinh t), and the slope of its logarithm."""
    rising = t.exp()
    return (rising - 1 / rising).exp(), rising + 1 / rising
