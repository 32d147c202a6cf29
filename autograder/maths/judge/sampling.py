"""Seeded points in the symbols' domains, the same on every run and every machine."""

import random
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Context, Decimal, localcontext
from functools import cache, cached_property, lru_cache
from itertools import product
from typing import Any

import numpy as np

from autograder.maths.read.names import letters_in
from autograder.maths.read.tokens import INDEX_LETTERS
from autograder.maths.symbols import Symbols
from autograder.maths.tree import FEW

# A Decimal, or a two-dimensional array of them in which a vector is a column.
Value = Any

# Dimensions take these in turn, so that each pair comes in both orders and at varied distances.
_SIZES = (3, 5, 2, 4, 7, 6, 9, 8, 11, 10)
FRAMES = 6
# The first points are of moderate size. The later ones spread over more orders of magnitude.
MODERATE, POINTS = 36, 84
_LETTERS = "ijklmt" + "abcdefghnopqrsuvwxyz"
_FINE = Context(prec=100)
CONTINUOUS = ("real", "positive", "small", "constant")


@dataclass(frozen=True, eq=False)
class Point:
    """A value for each symbol, and for each index letter that no sum binds."""

    values: Mapping[str, Value] = field(default_factory=dict)
    indices: Mapping[str, Decimal] = field(default_factory=dict)
    # The value of a symbol such as π_k at one place in a sum over k.
    member: Callable[[str, tuple[tuple[str, int], ...]], Value] | None = None

    @cached_property
    def scalars(self) -> dict[str, Decimal]:
        return {name: value for name, value in self.values.items() if isinstance(value, Decimal)}

    @cached_property
    def vectors(self) -> dict[str, tuple[Decimal, ...]]:
        return {name: tuple(row[0] for row in rows) for name, rows in self._arrays(True).items()}

    @cached_property
    def matrices(self) -> dict[str, tuple[tuple[Decimal, ...], ...]]:
        return {name: tuple(map(tuple, rows)) for name, rows in self._arrays(False).items()}

    def _arrays(self, is_column: bool) -> dict[str, Value]:
        arrays = {name: value for name, value in self.values.items() if name not in self.scalars}
        return {name: rows for name, rows in arrays.items() if (rows.shape[1] == 1) == is_column}


@lru_cache(maxsize=4096)
def sample_point(
    symbols: Symbols, turn: int, varied: frozenset[str] = frozenset(), draw: int = 0
) -> Point:
    """Another `draw` changes only the `varied` symbols."""
    sizes = _sizes(symbols, turn)

    def drawn(name: str, seed: object) -> Value:
        rng = random.Random(f"{name} {turn} {seed}")
        if name in sizes:
            return Decimal(sizes[name])
        if name not in symbols.shapes:
            return _draw(rng, symbols, name, turn)
        height, width = (*(sizes[size] for size in symbols.shapes[name]), 1)[:2]
        cells = [_draw(rng, symbols, name, turn) for _ in range(height * width)]
        return _constrained(
            np.array(cells, dtype=object).reshape(height, width), name, symbols, rng
        )

    @cache
    def member(name: str, place: tuple[tuple[str, int], ...]) -> Value:
        def at(values: Iterable[int]) -> Value:
            return drawn(name, f"{draw * (name in varied)} {[*dict(place)]} {[*values]}")

        # A probability sums to 1 over its outcomes.
        outcomes = outcomes_of(name, symbols)
        if not outcomes or not outcomes <= dict(place).keys():
            return at(value for _, value in place)
        few = range(1, int(FEW.name) + 1)
        others = product(*(few if letter in outcomes else [value] for letter, value in place))
        with localcontext(_FINE):
            return at(value for _, value in place) / sum(map(at, others))

    values = {name: drawn(name, draw * (name in varied)) for name in symbols.domains}
    for kind, names in symbols.ties:
        values |= _tied(kind, names, values) if kind != "larger" else {}
    rng = random.Random(turn)
    least = min((sizes[size] for size in symbols.dimensions), default=2)
    return Point(values, {letter: Decimal(rng.randint(1, least)) for letter in _LETTERS}, member)


def outcomes_of(name: str, symbols: Symbols) -> set[str]:
    """The letters before the bar of P(s'|s,a), if a sum over each has just a few terms."""
    event = re.fullmatch(r"(?:P|p|Pr|π)\(([^|=¬]+)\|.*\)", name)
    if not event or "_" in name or symbols.domains[name] != "small":
        return set()
    letters = set(letters_in(f"P({event[1]})"))
    counts = (each.lower() for each, domain in symbols.domains.items() if domain == "whole")
    return letters if letters.isdisjoint(INDEX_LETTERS.union(counts)) else set()


def between(first: Point, second: Point, share: Decimal, symbols: Symbols) -> Point:
    """A point on the way from one to another of the same sizes. What is discrete stays put."""
    curved = {n for n, kind in symbols.properties.items() if kind in ("orthonormal", "projection")}
    curved.update(*(names for kind, names in symbols.ties if kind == "orthogonal"))
    values = {
        name: value + (second.values[name] - value) * share
        if symbols.domains[name] in CONTINUOUS and name not in curved
        else value
        for name, value in first.values.items()
    }
    return replace(first, values=values)


def _sizes(symbols: Symbols, turn: int) -> dict[str, int]:
    fixed = {size: int(size) for size in [*symbols.dimensions, "1"] if size.isdecimal()}
    named = [size for size in symbols.dimensions if size not in fixed]
    pool = [size for size in _SIZES if size not in fixed.values()][: max(FRAMES, len(named))]
    sizes = {name: pool[(turn % FRAMES + k) % len(pool)] for k, name in enumerate(named)}
    for names in [names for kind, names in symbols.ties if kind == "larger"] * len(named):
        sizes |= zip(names, sorted(map(sizes.__getitem__, names), reverse=True), strict=True)
    return fixed | sizes


def _draw(rng: random.Random, symbols: Symbols, name: str, turn: int) -> Decimal:
    """Every sign and every magnitude is drawn on its own."""
    domain = symbols.domains[name]
    if domain == "listed":
        # The last points favour one value, or else many symbols would never all have it.
        values, is_lopsided = symbols.values[name], turn >= POINTS - 4 * FRAMES
        return rng.choice(values + (values[turn % len(values)],) * 6 * is_lopsided)
    spread = 0.3 if turn < FRAMES else 0.8 if turn < MODERATE else 2 + 2 * (turn // FRAMES % 2)
    if domain == "whole":
        return Decimal(
            rng.randint(2, 14) if spread < 0.5 else 1 + int(10 ** rng.uniform(0, spread))
        )
    size = 10 ** rng.uniform(-spread, spread)
    if domain == "small":
        return Decimal(f"{size**2 / (1 + size**2):.12f}")
    # A few points are all positive, so that a key with the logarithms of a vector has values.
    is_signed = domain == "real" and not MODERATE - FRAMES <= turn < MODERATE
    return Decimal(f"{size * (rng.choice((-1, 1)) if is_signed else 1):.8e}")


def _constrained(array: Value, name: str, symbols: Symbols, rng: random.Random) -> Value:
    # With more digits than any evaluation has, so that the constraint holds in all of them.
    with localcontext(_FINE):
        match symbols.properties.get(name):
            case "symmetric":
                return array @ array.T / 4 + np.diag(abs(array.diagonal()))
            case "diagonal":
                return np.diag(array.diagonal()) + Decimal(0)
            case "centred":
                return array - array.sum(axis=0) / len(array)
            case "projection":
                basis = _orthonormal_rows(array[:-1])
                return basis.T @ basis
            case "orthonormal":
                is_wide = array.shape[0] < array.shape[1]
                return _orthonormal_rows(array) if is_wide else _orthonormal_rows(array.T).T
            case "sum_to_one":
                rows = abs(array.T if array.shape[1] == 1 else array)
                if name in symbols.values:
                    rows *= 0
                    hot = rng.choices(range(rows.shape[1]), k=len(rows))
                    rows[range(len(rows)), hot] = Decimal(1)
                return (rows / rows.sum(axis=1, keepdims=True)).reshape(array.shape)
    return array


def _tied(kind: str, names: tuple[str, ...], values: dict[str, Value]) -> dict[str, Value]:
    with localcontext(_FINE):
        if kind == "above":
            return dict(zip(names, sorted(map(values.__getitem__, names))[::-1], strict=True))
        if kind == "total":
            return {names[0]: sum(values[name] for name in names[1:])}
        if kind == "mean":
            mean = values[names[1]].mean(axis=0)
            return {names[0]: mean.reshape(-1, 1) if len(mean) > 1 else mean[0]}
        if kind == "centres":
            data, weights = values[names[1]], values[names[2]].T
            return {names[0]: weights @ data / np.array([[sum(row) or 1] for row in weights])}
        if kind == "sum_to_one":
            total = sum(abs(values[name]) for name in names)
            return {name: abs(values[name]) / (total or 1) for name in names}
        rows = _orthonormal_rows(np.array([values[name].ravel() for name in names]))
        lengths = [(values[name] ** 2).sum().sqrt() for name in names]
        return {
            name: (row * length).reshape(values[name].shape)
            for name, row, length in zip(names, rows, lengths, strict=True)
        }


def _orthonormal_rows(array: Value) -> Value:
    """A row that depends on those before it becomes 0."""
    rows: list[Value] = []
    for row in array:
        rest = row - sum((row @ other) * other for other in rows)
        length = (rest @ rest).sqrt()
        rows.append(rest / length if length > Decimal("1e-60") else rest * 0)
    return np.array(rows, dtype=object)
