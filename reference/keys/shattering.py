"""Decide which subsets of a point set a half-space or an axis-aligned square can cut out."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import lcm
from typing import cast

from autograder.maths import Points

Cuts = Callable[[Points, Points], bool]

# Coordinates such as 1/3 and √2 arrive with 40 digits, so a gap of one part in this is a tie.
_TIE = 10**32


def uncut_subset(points: Points, cuts: Cuts) -> tuple[int, ...] | None:
    """The positions of a smallest subset that cannot be labelled positive alone, if any."""
    positions = range(len(points))
    points = _whole(points)
    for size in range(1, len(points)):
        for subset in combinations(positions, size):
            inside = tuple(points[k] for k in subset)
            outside = tuple(points[k] for k in positions if k not in subset)
            if not cuts(inside, outside):
                return subset
    return None


def half_space_cuts(inside: Points, outside: Points) -> bool:
    """Disjoint hulls are parted along the line through two of the points, or across it."""
    plane = [(point[0], point[-1] * (len(point) - 1)) for point in inside + outside]
    margin = _extent(inside + outside) ** 2 // _TIE
    for (x1, y1), (x2, y2) in combinations(plane, 2):
        for a, b in ((x2 - x1, y2 - y1), (y1 - y2, x2 - x1)):
            heights = [a * x + b * y for x, y in plane]
            ins, outs = heights[: len(inside)], heights[len(inside) :]
            if min(ins) - max(outs) > margin or min(outs) - max(ins) > margin:
                return True
    return False


def square_cuts(inside: Points, outside: Points) -> bool:
    """A smallest square around `inside` will do if any does, and it can slide one way only."""
    tie = _extent(inside + outside) // _TIE
    spans = [(min(values), max(values)) for values in zip(*inside, strict=True)]
    long, short = sorted((0, 1), key=lambda axis: spans[axis][0] - spans[axis][1])
    (start, end), (low, high) = spans[long], spans[short]
    in_the_way = [point[short] for point in outside if start - tie <= point[long] <= end + tie]
    below = [value for value in in_the_way if value < low - tie]
    above = [value for value in in_the_way if value > high + tie]
    if len(below) + len(above) < len(in_the_way):
        return False
    return not below or not above or min(above) - max(below) > end - start + tie


def _whole(points: Points) -> Points:
    """Scaled up to whole numbers, whose arithmetic is far quicker."""
    scale = lcm(*(value.denominator for point in points for value in point))
    return cast(Points, tuple(tuple(int(value * scale) for value in point) for point in points))


def _extent(points: Points) -> Fraction:
    return max(abs(value) for point in points for value in point)
