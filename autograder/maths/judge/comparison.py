"""Decide whether two formulas agree, by evaluating them at seeded points.

Formulas without kinks are analytic, so if they agree at a few random points they agree everywhere.
With a kink or a jump, such as a maximum or a condition, they are tried over many orders of
magnitude and close to each jump, and every branch must have been seen.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from autograder.maths.judge.algebra import Likely, Misfit, Undecided, Undefined, entries
from autograder.maths.judge.evaluation import DIGITS, Branch, Evaluation, Leniency
from autograder.maths.judge.sampling import (
    CONTINUOUS,
    FRAMES,
    MODERATE,
    POINTS,
    Point,
    between,
    sample_point,
)
from autograder.maths.symbols import Symbols
from autograder.maths.tree import ONE, Node, free_indices, has, symbols_in

Factor = Literal["none", "number", "any"]

EXACT = Decimal("1e-24")
HAS_GAPS = "The answer is right where it has a value, but it does not always have one."
# The tree of a key that is a function: nothing can be seen in it.
_OPAQUE = Node("function")
_FIRST_POINTS = 3
_TINY = 10_000
_JUMPS = frozenset({"compare", "sign", "floor", "ceil"})
_APPROACHES, _HALVINGS = 3, 22


@dataclass(frozen=True)
class Rule:
    """What counts as agreeing. A term or factor that is free of `variables` may differ."""

    symbols: Symbols
    rtol: Decimal = EXACT
    atol: Decimal = Decimal(0)
    variables: frozenset[str] = frozenset()
    allows_term: bool = False
    factor: Factor = "none"


class Sample(NamedTuple):
    values: list[Decimal]
    shape: tuple[int, ...]
    branches: list[Branch]


class Sampled:
    """A tree, or an author's function of a point, with its values at the points tried so far."""

    def __init__(
        self, source: Node | Callable[[Point], Decimal], rule: Rule, leniency: Leniency = ""
    ) -> None:
        self.source, self.rule, self.leniency = source, rule, leniency
        self.is_typed = isinstance(source, Node)
        self.tree = source if isinstance(source, Node) else _OPAQUE
        self._samples: dict[int, Sample | Undefined | Undecided] = {}

    def like(self, tree: Node, leniency: Leniency = "") -> "Sampled":
        """Another formula, to be compared by the same rule."""
        return Sampled(tree, self.rule, leniency)

    def at(self, turn: int) -> Sample:
        if turn not in self._samples:
            try:
                self._samples[turn] = self.measure(self.points(turn))
            except (Undefined, Undecided) as failure:
                self._samples[turn] = failure
        if isinstance(sample := self._samples[turn], Exception):
            raise sample.with_traceback(None)
        return sample

    def points(self, turn: int) -> list[Point]:
        symbols, variables = self.rule.symbols, self.rule.variables
        if not variables:
            return [sample_point(symbols, turn)]
        return [sample_point(symbols, turn, variables, draw) for draw in range(3)]

    def measure(self, points: list[Point], digits: int = DIGITS) -> Sample:
        branches: list[Branch] = []
        values = []
        for point in points:
            if isinstance(self.source, Node):
                evaluation = Evaluation(point, digits, self.leniency)
                values.append(evaluation.of(self.source))
                branches += evaluation.branches
            else:
                values.append(_computed(self.source, point))
        shape = () if isinstance(values[0], Decimal) else values[0].shape
        if self.rule.allows_term:
            if not all(entry.is_finite() for value in values for entry in entries(value)):
                raise Undefined
            values = [value - values[0] for value in values[1:]]
        return Sample([entry for value in values for entry in entries(value)], shape, branches)

    def defined(self, turns: Iterable[int]) -> Iterator[int]:
        for turn in turns:
            try:
                self.at(turn)
                yield turn
            except (Undefined, Undecided):
                continue

    @cached_property
    def first_turns(self) -> list[int]:
        symbols = self.rule.symbols
        # Each turn takes several points if there are variables. Whole numbers coincide more often.
        wanted = 2 if self.rule.variables else _FIRST_POINTS if symbols.domains else 1
        wholes = {name for name, domain in symbols.domains.items() if domain == "whole"}
        wanted += FRAMES * bool(wholes.difference(symbols.dimensions))
        return list(islice(self.defined(range(MODERATE)), wanted))

    @cached_property
    def first(self) -> Sample:
        """Its first value, or an empty one if it has none."""
        return next(map(self.at, self.defined(range(MODERATE))), Sample([], (), []))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.first.shape

    @cached_property
    def indices(self) -> set[str]:
        return free_indices(self.tree) if self.rule.symbols.shapes else set()

    @cached_property
    def kinks(self) -> list[Node]:
        """Those met so far that can go either way, with any root whose operand has either sign."""
        samples = [each for each in self._samples.values() if isinstance(each, Sample)]
        met = {id(b.node): b.node for sample in samples for b in sample.branches}
        return [node for node in met.values() if _can_bend(node, self.rule.symbols)]

    @cached_property
    def is_piecewise(self) -> bool:
        """Whether a few points say too little about the rest."""
        symbols = self.rule.symbols
        if symbols.values and symbols_in(self.tree) & set(symbols.values):
            return True
        return len(self.indices) > 1 or bool(symbols.domains and self.kinks)

    def under(self, **changes: Any) -> "Sampled":
        """The same values, to be compared with another tolerance or factor."""
        other = Sampled(self.source, replace(self.rule, **changes), self.leniency)
        other._samples = self._samples
        return other


def _computed(function: Callable[[Point], Decimal], point: Point) -> object:
    try:
        value = function(point)
    except ArithmeticError:
        raise Undefined from None
    cells = np.array(value, dtype=object)
    if not all(isinstance(cell, Decimal | int) for cell in cells.flat):
        raise ValueError("a key that is a function must give Decimals, as floats are too coarse")
    return Decimal(value) if not cells.ndim else cells.reshape(len(cells), -1) + Decimal(0)


def agree(answer: Sampled, key: Sampled) -> bool:
    """Raises Undefined if the answer has no value, and Undecided if the points do not settle it."""
    if answer.source == key.source:
        return True
    trial = _Trial(answer, key)
    if not all(map(trial.agrees_at, key.first_turns)):
        return False
    if trial.doubt:
        raise trial.doubt
    is_rough = key.rule.rtol > EXACT or key.rule.atol
    is_piecewise = answer.is_piecewise or key.is_piecewise
    # An index takes few values, and may meet another one at each of the first points.
    is_piecewise |= key.is_typed and answer.indices != key.indices
    if key.rule.symbols.domains and (is_piecewise or is_rough or trial.gaps):
        if not all(map(trial.agrees_at, key.defined(range(MODERATE if is_rough else POINTS)))):
            return False
        if not trial.agrees_at_jumps():
            return False
        trial.require_every_branch()
        trial.require_same_edges()
    if trial.gaps and not trial.turns:
        raise Undefined
    if trial.gaps:
        raise Likely(HAS_GAPS)
    return True


def common_turns(answer: Sampled, key: Sampled) -> Iterator[int]:
    """The points of moderate size at which both have a value."""
    return answer.defined(key.defined(range(MODERATE)))


def agree_at(answer: Sampled, key: Sampled, turn: int) -> bool:
    """A quick first look, at a point where both have a value."""
    first, second = _Trial(answer, key).aligned(answer.at(turn), key.at(turn))
    return are_close(first, second, key.rule)


def are_close(first: list[Decimal], second: list[Decimal], rule: Rule, floor: int = 0) -> bool:
    if len(first) != len(second):
        return False
    if not all(value.is_finite() for value in (*first, *second)):
        return first == second
    noise = EXACT * _largest(second, Decimal(floor)) + rule.atol
    return all(abs(a - b) <= noise + rule.rtol * abs(b) for a, b in zip(first, second, strict=True))


class _Trial:
    def __init__(self, answer: Sampled, key: Sampled) -> None:
        self.answer, self.key, self.rule = answer, key, key.rule
        self.factor: Decimal | None = None
        # The points at which they were found to agree, and how many the answer has no value at.
        self.turns: list[int] = []
        self.gaps = 0
        # Why it could not be evaluated at a point. It may still be seen to differ at another.
        self.doubt: Undecided | None = None

    def agrees_at(self, turn: int) -> bool:
        try:
            given = self.answer.at(turn)
        except Misfit:
            raise
        except Undefined:
            self.gaps += turn < MODERATE
            return True
        except Undecided as doubt:
            if turn in self.key.first_turns:
                self.doubt = doubt
            elif turn < MODERATE:
                raise
            return True
        if not self.matches(given, self.key.at(turn), self.key.points(turn), turn >= FRAMES):
            return False
        self.turns.append(turn)
        return True

    def matches(self, given: Sample, wanted: Sample, points: list[Point], is_far: bool) -> bool:
        first, second = self.aligned(given, wanted)
        if are_close(first, second, self.rule, floor=is_far):
            return True
        if len(first) != len(second) or not all(v.is_finite() for v in (*first, *second)):
            return False
        if is_far and self.rule.factor == "any" and any(map(_has_underflowed, (given, wanted))):
            return True
        gap = _gap(first, second)
        if not is_far and gap > Decimal("1e-6") * _largest(second, Decimal("1e-6")):
            return False
        # A difference that is only rounding shrinks with more digits.
        try:
            finer = [each.measure(points, 2 * DIGITS) for each in (self.answer, self.key)]
        except (Undefined, Undecided):
            return is_far
        first, second = self.aligned(*finer)
        return abs(_gap(first, second) - gap) > gap / 2

    def aligned(self, given: Sample, wanted: Sample) -> tuple[list[Decimal], list[Decimal]]:
        """The two lists of values that should be equal."""
        first, second = given.values, wanted.values
        if given.shape != wanted.shape:
            # A plain 0 is also the zero vector. A function gives one entry of a family.
            if not given.shape and not any(first):
                first = first[:1] * len(second)
            elif not wanted.shape and not any(second):
                second = second[:1] * len(first)
            elif not self.key.is_typed and not wanted.shape and self.rule.symbols.counts:
                first = first[-1:]
            else:
                return [], second
        if self.rule.factor != "none":
            a, b = max(zip(first, second, strict=True), key=lambda pair: abs(pair[1]))
            if a * b > 0 and a.is_finite() and (self.rule.factor == "any" or not self.factor):
                self.factor = b / a
            first = [value * (self.factor or 1) for value in first]
        return first, second

    def taken(self, side: Sampled) -> dict[object, tuple[Node, set[object]]]:
        """The branches that each kink took. It is known by its first operands, however written."""
        seen: dict[int, tuple[object, Node, set[object]]] = {}
        for turn in self.turns:
            for node, taken, operands in side.at(turn).branches:
                if id(node) not in seen:
                    numbers = tuple(f"{x:.15e}" for x in operands)
                    seen[id(node)] = (node.op, turn, numbers), node, set()
                seen[id(node)][2].add(taken)
        return {name: (node, branches) for name, node, branches in seen.values()}

    @cached_property
    def unshared(self) -> list[tuple[Node, set[object]]]:
        ours, theirs = self.taken(self.answer), self.taken(self.key)
        return [(ours | theirs)[name] for name in ours.keys() ^ theirs.keys()]

    def require_every_branch(self) -> None:
        for node, branches in self.unshared:
            needed = len(node.args) if node.op in ("max", "min") else 2
            if (
                None not in branches
                and len(branches) < needed
                and _can_bend(node, self.rule.symbols)
            ):
                raise Likely("The answer agrees wherever it was tried, but one case never arose.")

    def edges(self, side: Sampled) -> dict[object, tuple[Node, set[bool]]]:
        """Each inequality, known by how it parts the points, and the part that its edge goes to."""
        seen: dict[int, list[Branch]] = {}
        for turn in self.turns:
            for branch in side.at(turn).branches:
                if branch.node.op == "compare" and branch.node.name in "<>≤≥":
                    seen.setdefault(id(branch.node), []).append(branch)
        edges: dict[object, tuple[Node, set[bool]]] = {}
        symbols = self.rule.symbols
        for branches in seen.values():
            node, first, _ = branches[0]
            domains = {symbols.domains[name] for name in symbols_in(node) - {*symbols.dimensions}}
            if domains <= {"listed"}:  # The points have met every tie that there is.
                continue
            # Between whole numbers, n > 5 and n ≥ 6 have different edges, and do not conflict.
            is_whole = domains.isdisjoint(CONTINUOUS)
            gaps = (is_whole and a != b and abs(a - b) for *_, (a, b) in branches)
            parting = tuple(zip((each.taken == first for each in branches), gaps, strict=True))
            edges.setdefault(parting, (node, set()))[1].add((node.name in "≤≥") == first)
        return edges

    def require_same_edges(self) -> None:
        """`<` differs from `≤` only where no point falls, and only if the key jumps there."""
        ours = self.edges(self.answer)
        for parting, (node, sides) in self.edges(self.key).items() if ours else ():
            if parting in ours and not sides & ours[parting][1] and not self.is_continuous(node):
                raise Likely("The answer differs only where a condition's two sides are equal.")

    def is_continuous(self, condition: Node) -> bool:
        """Whether the key is seen to come to the same value on both sides of the condition."""
        for turn in self.turns[: 0 if self.rule.variables else MODERATE]:
            steps = self.approach(turn, lambda node: node is condition, 2 * _HALVINGS)
            sides = {has_jumped: wanted.values for has_jumped, _, wanted, _ in steps}
            if len(sides) == 2:
                return _gap(*sides.values()) < Decimal("1e-8")
        return False

    def agrees_at_jumps(self) -> bool:
        """Two thresholds may differ by less than the points do."""
        if self.rule.variables or not any(node.op in _JUMPS for node, _ in self.unshared):
            return True
        approaches = (
            [*self.approach(turn, lambda node: node.op in _JUMPS, _HALVINGS)]
            for turn in self.turns
            if turn < MODERATE
        )
        return all(
            self.matches(given, wanted, points, is_far=True)
            for steps in islice(filter(None, approaches), _APPROACHES)
            for _, given, wanted, points in steps
        )

    def approach(
        self, turn: int, is_jump: Callable[[Node], bool], halvings: int
    ) -> Iterator[tuple[bool, Sample, Sample, list[Point]]]:
        """Close in on a jump, if one lies on the way from this point to the next of its sizes."""

        def state(*samples: Sample) -> list[object]:
            return [b.taken for sample in samples for b in sample.branches if is_jump(b.node)]

        start, end = (sample_point(self.rule.symbols, t) for t in (turn, turn + FRAMES))
        origin = state(self.answer.at(turn), self.key.at(turn))
        low, high, share = Decimal(0), Decimal(1), Decimal(1)
        with suppress(Undefined, Undecided):
            for _ in range(halvings):
                points = [between(start, end, share, self.rule.symbols)]
                given, wanted = self.answer.measure(points), self.key.measure(points)
                has_jumped = state(given, wanted) != origin
                if share == 1 and not has_jumped:
                    return
                yield has_jumped, given, wanted, points
                low, high = (low, share) if has_jumped else (share, high)
                share = (low + high) / 2


def _largest(values: list[Decimal], least: Decimal) -> Decimal:
    return max(least, max(values), -min(values))


def _has_underflowed(sample: Sample) -> bool:
    return all(value.adjusted() < -_TINY for value in sample.values)


def _gap(first: list[Decimal], second: list[Decimal]) -> Decimal:
    return max((abs(a - b) for a, b in zip(first, second, strict=False)), default=Decimal(0))


@lru_cache(maxsize=1024)
def _can_bend(node: Node, symbols: Symbols) -> bool:
    if not has(node, "symbol", "index"):
        return False
    if node.op == "pow" and not has(node.args[1], "symbol", "index", "div"):
        return "." in str(node.args[1]) and not _is_positive(node.args[0], symbols)
    return node.op not in ("abs", "sqrt", "pow") or not _is_positive(node.args[0], symbols)


def _is_positive(node: Node, symbols: Symbols) -> bool:
    """Whether the value is plainly above 0 on the whole domain."""
    op, args = node.op, node.args
    if op == "symbol":
        return symbols.domains[node.name] not in ("real", "listed")
    if op == "add" and args[0] == ONE and [arg.op for arg in args[1:]] == ["neg"]:
        return symbols.domains.get(args[1].args[0].name) == "small"
    if op == "add":
        is_square = [arg.op == "pow" and arg.args[1].name == "2" for arg in args]
        signs = [_is_positive(arg, symbols) for arg in args]
        return any(signs) and all(map(max, signs, is_square))
    if op in ("mul", "div"):
        return all(_is_positive(arg, symbols) for arg in args)
    if op in ("pow", "sqrt", "entry", "call", "sum", "prod"):
        return _is_positive(args[0], symbols)
    return op in ("number", "constant", "exp", "factorial")
