"""Decide exactly whether a product of powers and logarithms is O(a sum of others).

Take logarithms. The product escapes the sum if some growth of the variables sends every one of
the linear forms log(product / term) to infinity. The unknowns are log v, log log v and so on, tied
by two facts: each is far above the next, and a gap that opens between the logarithms of two of
them means that one is far above the other. So the question is a few linear feasibility problems.
"""

import math
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from itertools import combinations

from autograder.maths.judge.algebra import Undecided

# A variable and how many logarithms deep it is: 0 for v, 1 for log v, -1 for e^v, -2 for v^v.
Atom = tuple[str, int]
Monomial = frozenset[tuple[Atom, int | Fraction]]
UNIT: Monomial = frozenset()

# Stands for "far above": greater than any ratio of exponents that `growth` lets through.
_FAR = 10**12
_MAX_ROWS = 6000
# The exponents of e^v are logarithms, and are rounded.
_NEGLIGIBLE = 1e-9

# Coefficients by atom of a form that must be at least 0, and whether it must be above 0.
_Row = tuple[dict[Atom, int], bool]


@lru_cache(maxsize=8192)
def times(left: Monomial, right: Monomial, power: int | Fraction = 1) -> Monomial:
    """`left` times a power of `right`."""
    exponents = dict(left)
    for atom, exponent in right:
        exponents[atom] = exponents.get(atom, 0) + exponent * power
    return frozenset(item for item in exponents.items() if not -_NEGLIGIBLE < item[1] < _NEGLIGIBLE)


@lru_cache(maxsize=8192)
def is_below(small: Monomial, large: Monomial) -> bool:
    """Whether `small` is O(`large`): in each variable the leading exponent must not be greater."""
    leading: dict[str, int | Fraction] = {}
    for (variable, _), exponent in sorted(times(small, large, -1)):
        leading.setdefault(variable, exponent)
    return all(exponent < 0 for exponent in leading.values())


def is_bounded(monomial: Monomial, terms: Collection[Monomial]) -> bool:
    """Whether `monomial` is O(the sum of `terms`), however the variables grow together."""
    if any(is_below(monomial, term) for term in terms):
        return True
    return len(terms) > 1 and not _can_all_grow(frozenset(times(monomial, t, -1) for t in terms))


@lru_cache(maxsize=4096)
def _can_all_grow(ratios: frozenset[Monomial]) -> bool:
    used = {atom for ratio in ratios for atom, _ in ratio}
    if any(level == -2 for _, level in used):
        raise Undecided("The bound mixes too many rates of growth to be compared.")
    # The atoms that have a deeper logarithm of the same variable beneath them.
    upper = sorted(
        {(v, level) for v, top in used for w, low in used if v == w for level in range(top, low)}
    )
    rows: list[_Row] = [(_integral(ratio), True) for ratio in sorted(ratios, key=sorted)]
    rows += [({atom: 1}, False) for atom in sorted(used - set(upper))]
    rows += [({atom: 1, _log(atom): -_FAR}, False) for atom in upper]
    pairs = [(a, b) for a, b in combinations(upper, 2) if a[0] != b[0]]
    return _Solver().some_case(rows, pairs)


def _log(atom: Atom) -> Atom:
    return atom[0], atom[1] + 1


def _integral(ratio: Monomial) -> dict[Atom, int]:
    scale = math.lcm(*(exponent.denominator for _, exponent in ratio))
    return {atom: int(exponent * scale) for atom, exponent in ratio}


class _Solver:
    def __init__(self) -> None:
        self.rows_made = 0

    def some_case(self, rows: list[_Row], pairs: list[tuple[Atom, Atom]]) -> bool:
        if not self.is_feasible(rows):
            return False
        if not pairs:
            return True
        a, b = pairs[0]
        a_ahead: _Row = ({_log(a): 1, _log(b): -1}, False)
        b_ahead: _Row = ({_log(b): 1, _log(a): -1}, False)
        cases: list[list[_Row]] = [
            [a_ahead, ({a: 1, b: -_FAR}, False)],
            [b_ahead, ({b: 1, a: -_FAR}, False)],
            [a_ahead, b_ahead],
        ]
        return any(self.some_case(rows + case, pairs[1:]) for case in cases)

    def is_feasible(self, rows: list[_Row]) -> bool:
        """Fourier-Motzkin elimination, in integers."""
        while atoms := sorted({atom for form, _ in rows for atom in form}):
            atom = min(atoms, key=lambda a: math.prod(len(side) for side in _sides(rows, a)))
            above, below = _sides(rows, atom)
            self.rows_made += len(rows) + len(above) * len(below)
            if self.rows_made > _MAX_ROWS:
                raise Undecided("The bound mixes too many rates of growth to be compared.")
            rows = [row for row in rows if atom not in row[0]]
            rows += [_cancel(first, second, atom) for first in above for second in below]
            if ({}, True) in rows:
                return False
        return ({}, True) not in rows


def _sides(rows: list[_Row], atom: Atom) -> tuple[list[_Row], list[_Row]]:
    holding = [row for row in rows if atom in row[0]]
    return [row for row in holding if row[0][atom] > 0], [r for r in holding if r[0][atom] < 0]


def _cancel(above: _Row, below: _Row, atom: Atom) -> _Row:
    up, down = above[0], below[0]
    form = {a: up.get(a, 0) * -down[atom] + down.get(a, 0) * up[atom] for a in {*up, *down}}
    return {a: value for a, value in form.items() if value}, above[1] or below[1]
