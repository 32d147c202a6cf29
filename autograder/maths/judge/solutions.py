"""Where an equation or inequality holds: points on its edges, and how far a point is from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from autograder.maths.judge.algebra import Misfit, Undecided, Undefined, entries
from autograder.maths.judge.evaluation import DIGITS, Evaluation
from autograder.maths.judge.sampling import Point, sample_point
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, has, minus

# The unknowns' entries, in a row.
Place = tuple[Decimal, ...]

# A point that is closer than this to an edge, for its size, is on it.
TIE = Decimal("1e-22")
TOUCH = Decimal("1e-5")
_NUDGE, _BESIDE, _SOLVED = Decimal("1e-18"), Decimal("1e-7"), Decimal("1e-28")
_LEAST_SIZE = Decimal("1e-6")
# Nearer than this to the end of its domain, an unknown could not be told from the end.
_MARGIN = Decimal("1e-15")
_FAR = Decimal("Infinity")
# A claim is evaluated thousands of times, so its sums must be short.
_BUDGET = 600
_MOST_STEPS, _MOST_HALVINGS, _MOST_CASES = 64, 12, 24


class Side(NamedTuple):
    """Whether a claim holds at a point, and by what share the point must move to change that."""

    holds: bool
    distance: Decimal


@dataclass(frozen=True)
class Space:
    """The values of the unknowns, while all else is as at one sample point."""

    symbols: Symbols
    unknowns: tuple[str, ...]
    turn: int

    def start(self) -> Place:
        values = sample_point(self.symbols, self.turn).values
        return tuple(entry for name in self.unknowns for entry in entries(values[name]))

    def domains(self) -> list[str]:
        values = sample_point(self.symbols, self.turn).values
        return [self.symbols.domains[n] for n in self.unknowns for _ in entries(values[n])]

    def point(self, place: Place) -> Point:
        sample = sample_point(self.symbols, self.turn)
        values, rest = dict(sample.values), iter(place)
        for name in self.unknowns:
            if isinstance(old := values[name], Decimal):
                values[name] = next(rest)
            else:
                values[name] = np.array([next(rest) for _ in old.flat]).reshape(old.shape)
        return replace(sample, values=values)

    def admits(self, place: Place) -> bool:
        return all(
            domain in ("real", "listed")
            or _MARGIN < value < (1 - _MARGIN if domain == "small" else _FAR)
            for value, domain in zip(place, self.domains(), strict=True)
        )

    def gaps(self, tests: tuple[Node, ...], place: Place, digits: int = DIGITS) -> list[Decimal]:
        """By how much each left side exceeds its right side."""
        point = self.point(place)
        values = (Evaluation(point, digits, budget=_BUDGET).of(minus(*test.args)) for test in tests)
        return [entry for value in values for entry in entries(value)]

    def slopes(self, tests: tuple[Node, ...], place: Place) -> list[list[Decimal]]:
        """For each gap, its change as each unknown grows by its own size; and then the gap."""
        gaps, columns = self.gaps(tests, place), []
        for k, domain in enumerate(self.domains()):
            nudged = moved(place, k, _NUDGE * _size(place[k]))
            after = gaps if domain == "listed" else self.gaps(tests, nudged)
            columns.append(
                [(b - a) / _NUDGE if a != b else b * 0 for a, b in zip(gaps, after, strict=True)]
            )
        return [list(row) for row in zip(*columns, gaps, strict=True)]

    def solved(self, tests: tuple[Node, ...]) -> Place | None:
        """A place where the two sides of each test are equal, by Newton's method."""
        place = self.start()
        try:
            for _ in range(_MOST_STEPS):
                rows = self.slopes(tests, place)
                reaches = _reaches(rows)
                if all(abs(row[-1]) <= _SOLVED * x for row, x in zip(rows, reaches, strict=True)):
                    return place if any(reaches) else None
                step = [x * _size(at) for x, at in zip(solution(rows), place, strict=True)]
                if not (nearer := self._nearer(tests, place, step, [row[-1] for row in rows])):
                    break
                place = nearer
            # A double root is only approached, and so is the end of a domain.
            is_near = all(abs(row[-1]) < TOUCH * x for row, x in zip(rows, reaches, strict=True))
            if is_near and self.admits(tuple(a - 4 * x for a, x in zip(place, step, strict=True))):
                return place
        except Misfit:
            raise
        except (Undefined, Undecided, ArithmeticError):
            pass
        return None

    def _nearer(
        self, tests: tuple[Node, ...], place: Place, step: list[Decimal], gaps: list[Decimal]
    ) -> Place | None:
        for halvings in range(_MOST_HALVINGS):
            nearer = tuple(at - x / 2**halvings for at, x in zip(place, step, strict=True))
            try:
                if self.admits(nearer) and _length(self.gaps(tests, nearer)) < _length(gaps):
                    return nearer
            except (Undefined, Undecided):
                continue
        return None


@lru_cache(maxsize=8192)
def side_of(claim: Node, space: Space, place: Place) -> Side | None:
    """None where the claim has no value."""
    try:
        return _side_of(claim, space, place)
    except Misfit:
        raise
    except (Undefined, Undecided, ArithmeticError):
        return None


def _side_of(claim: Node, space: Space, place: Place) -> Side:
    if claim.op != "compare":
        sides = [_side_of(test, space, place) for test in claim.args]
    else:
        rows, finer = space.slopes((claim,), place), space.gaps((claim,), place, 3 * DIGITS)
        measures = zip((row[-1] for row in rows), finer, _reaches(rows), strict=True)
        is_bent = has(claim, "max", "min", "abs", "cases")
        sides = [_side(claim.name, *each, is_bent) for each in measures]
    deciding = claim.op == "or" or claim.name == "≠"
    if distances := [side.distance for side in sides if side.holds == deciding]:
        return Side(deciding, max(distances))
    return Side(not deciding, min(side.distance for side in sides))


def _reaches(rows: list[list[Decimal]]) -> list[Decimal]:
    """How far each gap can move. One that hardly moves may be 0 but for rounding."""
    reaches = [sum(map(abs, row[:-1]), Decimal(0)) for row in rows]
    return [max(reach, max(reaches) * _BESIDE) for reach in reaches]


def _side(sign: str, gap: Decimal, finer: Decimal, reach: Decimal, is_bent: bool) -> Side:
    """`finer` is the gap again, with more digits. Where rounding decides, there is no value."""
    if is_bent and not (gap or finer or reach):  # As max(0, x) = 0 is, for x < 0.
        return Side(sign in "=≤≥", _FAR)
    if not (gap or reach) or abs(gap - finer) > max(abs(gap), TIE * reach) / 1000:
        raise Undefined
    distance = abs(gap) / reach if reach else _FAR
    if distance <= TIE:
        return Side(sign in "=≤≥", distance)
    return Side(sign == "≠" or sign in (">≥" if gap > 0 else "<≤"), distance)


@lru_cache(maxsize=2048)
def edges(claim: Node, space: Space, is_whole: bool) -> list[tuple[tuple[Node, ...], list[Place]]]:
    """For each set of comparisons that may be ties at once, places on that edge and beside it."""
    found = []
    for tests in systems(claim):
        if not (place := space.solved(tests)):
            continue
        places = [place]
        if tests[-1].name not in "=≠":
            slopes = space.slopes(tests[-1:], place)[0]
            pushes = [
                _BESIDE * _size(at) * ((x > 0) - (x < 0))
                for at, x in zip(place, slopes, strict=False)
            ]
            places += [
                tuple(at + x * way for at, x in zip(place, pushes, strict=True)) for way in (1, -1)
            ]
        if is_whole:
            places = [
                tuple(
                    at.to_integral_value() + shift if d == "whole" else at
                    for at, d in zip(place, space.domains(), strict=True)
                )
                for shift in (-1, 0, 1)
            ]
        found.append((tests, list(filter(space.admits, places))))
    return found


@lru_cache(maxsize=512)
def systems(claim: Node) -> list[tuple[Node, ...]]:
    """The equations of each case of the claim, alone and with each of its other comparisons."""
    found = []
    for case in _cases(claim):
        equations = tuple(test for test in case if test.name == "=")
        found += [equations] * bool(equations)
        found += [(*equations, test) for test in case if test.name != "="]
    return list(dict.fromkeys(found))


def _cases(claim: Node) -> Iterator[tuple[Node, ...]]:
    if claim.op == "compare":
        yield (claim,)
        return
    options = [list(_cases(test)) for test in claim.args]
    if (sum if claim.op == "or" else prod)(map(len, options)) > _MOST_CASES:
        raise Undecided("The answer has too many cases to check.")
    if claim.op == "or":
        yield from (case for each in options for case in each)
    else:
        yield from (sum(cases, ()) for cases in product(*options))


def moved(place: Place, k: int, step: Decimal | int) -> Place:
    return (*place[:k], place[k] + step, *place[k + 1 :])


def _size(value: Decimal) -> Decimal:
    return abs(value) + _LEAST_SIZE


def _length(values: list[Decimal]) -> Decimal:
    return sum((value * value for value in values), Decimal(0))


def solution(rows: list[list[Decimal]]) -> list[Decimal]:
    """Solve a linear system as far as it can be, leaving spare unknowns at 0."""
    pivots: dict[int, list[Decimal]] = {}
    for row, reach in zip(rows, _reaches(rows), strict=True):
        negligible = reach * Decimal("1e-12")
        for column, pivot in pivots.items():
            row = [a - row[column] * b for a, b in zip(row, pivot, strict=True)]
        column = max(range(len(row) - 1), key=lambda k, row=row: abs(row[k]))  # type: ignore[misc]
        if abs(row[column]) > negligible:
            row = [a / row[column] for a in row]
            pivots = {
                other: [a - pivot[column] * b for a, b in zip(pivot, row, strict=True)]
                for other, pivot in pivots.items()
            } | {column: row}
    return [pivots[k][-1] if k in pivots else Decimal(0) for k in range(len(rows[0]) - 1)]
