"""Whether two equations, inequalities or sets hold at the same points.

They differ only if a point is found where one holds and the other does not. The points tried are
the sample points, and those on and beside the edges of both.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice

from autograder.maths.judge.algebra import Likely, Misfit, Undecided
from autograder.maths.judge.assumptions import RANGES, Fact, doubt_facts
from autograder.maths.judge.comparison import HAS_GAPS, Rule, Sampled
from autograder.maths.judge.conventions import rewritten
from autograder.maths.judge.evaluation import cost
from autograder.maths.judge.formula import Asked
from autograder.maths.judge.matching import is_like
from autograder.maths.judge.rounding import IS_ROUNDED
from autograder.maths.judge.sampling import FRAMES, MODERATE, POINTS
from autograder.maths.judge.slips import is_seen_in, slips_in
from autograder.maths.judge.solutions import TIE, TOUCH, Place, Side, Space, edges, side_of, systems
from autograder.maths.read.arrays import as_array
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    CONDITIONS,
    ONE,
    ZERO,
    Node,
    apply,
    free_indices,
    has,
    last_digit,
    minus,
    swapped,
    symbols_in,
    walk,
)
from autograder.verdict import Verdict

_ROUNDED = Decimal("0.05")
_TURNS = (*range(2 * FRAMES), *range(2 * FRAMES, MODERATE, 2), *range(MODERATE, POINTS, 4))
_SPARE_WORK = 400
_MOST_SLIPS = 60


def same_solutions(
    answer: Node, keys: Sequence[Node], known: Sequence[tuple[Node, str]], rule: Rule, asked: Asked
) -> Verdict:
    symbols, unknowns = rule.symbols, asked.unknowns
    doubt = None
    for key in keys:
        try:
            if is_same_claim(answer, key, rule, unknowns):
                return Verdict.right()
        except Undecided as error:
            doubt = error

    def is_answer(other: Node, assumed: Symbols = symbols, given: Node = answer) -> bool:
        try:
            return _Pair(given, other, assumed, unknowns).is_same(rule)
        except Undecided as doubt:
            return isinstance(doubt, Likely) and (assumed, given) != (symbols, answer)

    if hint := next((hint for wrong, hint in known if is_answer(wrong)), ""):
        return Verdict.wrong(hint)
    if doubt:
        raise doubt
    key = keys[0]
    for ours, theirs, condition in rewritten(answer, key, symbols, asked.prompt):
        if is_answer(theirs, given=ours):
            raise Likely(f"The answer is right {condition}.")
    used = symbols_in(answer) | symbols_in(key)
    spare = used.difference(symbols_in(key), symbols.dimensions, unknowns)
    slips = islice(slips_in(key, symbols), _MOST_SLIPS)
    claims = ((x, text) for x, text in slips if _is_claim(x) and spare <= symbols_in(x))
    changed, hint = next(((x, text) for x, text in claims if is_answer(x)), (key, ""))

    def matters(fact: Fact) -> bool:
        is_known = fact.kind in RANGES or set(unknowns).isdisjoint(fact.names)
        return is_known and used.issuperset(fact.names)

    # An inequality is often multiplied through by what is known to be positive.
    given = (name for name in sorted(used.difference(unknowns)) if symbols.domains[name] == "real")
    signs = tuple(Fact((name,), "positive") for name in given if name not in symbols.shapes)
    doubt_facts(symbols, asked.prompt, bool(hint), matters, partial(is_answer, key), signs)
    if spare and not hint:
        raise Undecided(f"The answer uses {min(spare)}, which may be tied to the other symbols.")
    if not is_seen_in(answer, {*symbols.dimensions}, key, changed):
        hint = ""
    return Verdict.wrong(hint or _Pair(answer, key, symbols, unknowns).difference())


def is_same_claim(answer: Node, key: Node, rule: Rule, unknowns: tuple[str, ...]) -> bool:
    if is_rescaled(answer, key, rule.symbols):
        return True
    return _Pair(answer, key, rule.symbols, unknowns).is_same(rule)


@lru_cache(maxsize=256)
def require_solutions(key: Node, text: str, symbols: Symbols, unknowns: tuple[str, ...]) -> None:
    """A key that cannot be solved is the author's fault, never the student's."""
    try:
        _Pair(key, key, symbols, unknowns).is_same(Rule(symbols))
    except Undecided as error:
        reason = str(error).replace("The answer", "It")
        raise ValueError(f"the key {text!r} cannot be checked. {reason}") from None


class _Pair:
    def __init__(
        self, answer: Node, key: Node, symbols: Symbols, unknowns: tuple[str, ...]
    ) -> None:
        given, wanted = free_indices(answer), free_indices(key)
        if len(given) == len(wanted) == 1:
            answer = swapped(answer, *given, *wanted)
        self.answer, self.key, self.symbols, self.unknowns = answer, key, symbols, unknowns
        # The comparisons whose edges were reached, and what the answer was seen to say.
        self.reached: set[tuple[Node, ...]] = set()
        self.seen: set[bool] = set()
        self.gaps = 0
        # Whether the key was seen to hold anywhere but at 0.
        self.has_solutions = False
        # Whether one of them comes to its edge where the other is far from any.
        self.touches = False

    @property
    def has_pole(self) -> bool:
        """Whether the answer divides by its one unknown, and so may say nothing of 0."""
        below = (node.args[1] for node in walk(self.answer) if node.op == "div")
        is_plain = not self.unknowns[1:] and self.unknowns[0] not in self.symbols.shapes
        return is_plain and any(self.unknowns[0] in symbols_in(each) for each in below)

    def places(self) -> Iterator[tuple[Space, Place]]:
        has_arrays = not self.symbols.shapes.keys().isdisjoint(self.unknowns)
        is_whole = "whole" in map(self.symbols.domains.get, self.unknowns)
        is_whole &= "=" not in _signs(self.key)
        for turn in _TURNS[: 2 * FRAMES if has_arrays else None]:
            space = Space(self.symbols, self.unknowns, turn)
            yield space, space.start()
            if not turn and self.has_pole and space.admits(origin := (Decimal(0),)):
                yield space, origin
            for claim in (self.answer, self.key):
                for tests, places in edges(claim, space, is_whole):
                    self.reached.add(tests)
                    yield from ((space, place) for place in places)

    def sides(self) -> Iterator[tuple[Side, Side]]:
        """What the answer and the key say, at each point where both have a value."""
        try:
            for space, place in self.places():
                given, wanted = (side_of(each, space, place) for each in (self.answer, self.key))
                if given and wanted:
                    self.seen.add(given.holds)
                    near, far = sorted((given.distance, wanted.distance))
                    is_edge = place != space.start() and "whole" not in space.domains()
                    self.touches |= near < TOUCH and far > _ROUNDED and is_edge
                    self.has_solutions |= wanted.holds and max(map(abs, place)) > TIE
                    yield given, wanted
                elif wanted:
                    self.gaps += wanted.holds and space.turn < MODERATE
        except Misfit:
            raise Undecided("The answer has shapes that do not fit.") from None

    def is_same(self, rule: Rule) -> bool:
        if free_indices(self.answer) != free_indices(self.key):
            raise Undecided("The answer and the key do not have the same indices.")
        is_equation = _signs(self.answer) <= {"="}
        if is_equation != (_signs(self.key) <= {"="}):
            raise Undecided("Of the answer and the key, only one is an equation.")
        if is_equation and has(self.answer, "sign", "floor", "ceil"):
            raise Undecided("The answer is an equation with a jump, which cannot be solved.")
        if _work(self.answer) > 4 * _work(self.key) + _SPARE_WORK:
            raise Undecided("The answer is too long to check.")
        is_rounded = bool(last_digit(self.answer) or last_digit(self.key))
        near = max(rule.rtol, TIE, _ROUNDED * (is_rounded or bool(rule.atol)))
        distances = []
        for given, wanted in self.sides():
            if given.holds != wanted.holds:
                distances.append(max(given.distance, wanted.distance))
                if distances[-1] > near and (is_equation or True in self.seen):
                    return False
        if self.seen != {True, False}:
            raise Undecided(
                "The answer was found to hold always or never, on its symbols' domains."
            )
        if max(distances, default=0) > max(rule.rtol, TIE):
            raise Likely(IS_ROUNDED)
        if distances and min(distances) <= TIE:
            raise Likely("The answer differs only where the two sides of an inequality are equal.")
        if self.touches:
            raise Undecided("The answer may differ from the key at a double root.")
        if self.gaps:
            raise Likely(HAS_GAPS)
        givens = (symbols_in(self.answer) | symbols_in(self.key)).difference(self.unknowns)
        if givens and not self.has_solutions and not self.is_restated():
            raise Undecided("The answer and the key hold only at 0, for most of their symbols.")
        for tests in set(systems(self.answer)) - self.reached:
            if not self.is_domain(tests[-1]):
                raise Likely("The answer has a condition whose edge was never reached.")
        return True

    def is_restated(self) -> bool:
        """Only 0 solves both S u = λ u and S u = 2λ u, unless λ is special. So compare sides."""
        turned = self.answer._replace(args=tuple(apply("transpose", x) for x in self.answer.args))
        return any(is_rescaled(each, self.key, self.symbols) for each in (self.answer, turned))

    def is_domain(self, test: Node) -> bool:
        """Whether it is like 0 < η for a positive η, or has no unknown."""
        domains = {self.symbols.domains.get(side.name) for side in test.args if side.op == "symbol"}
        ends = (ZERO, ONE) if domains & {"small", "whole"} else (ZERO,)
        is_end = test.name != "=" and not set(ends).isdisjoint(test.args)
        return (is_end and bool(domains - {"real"})) or not symbols_in(test)

    def difference(self) -> str:
        extra = {given.holds for given, wanted in self.sides() if given.holds != wanted.holds}
        if len(extra) > 1:
            return "This does not hold at the same points as the right answer."
        return (
            "The answer allows too much." if True in extra else "The answer leaves something out."
        )


def is_rescaled(answer: Node, key: Node, symbols: Symbols) -> bool:
    """Most right answers only move terms across and multiply by a number, which is quick to see."""
    if answer.op != "compare" or key.op != "compare":
        return answer == key
    (sign, ours), (wanted, theirs) = slack_of(answer, symbols), slack_of(key, symbols)
    ways = [ours, apply("neg", ours)] if sign in "=≠" else [ours]
    other = Sampled(theirs, Rule(symbols, factor="number"))
    return sign == wanted and any(is_like(other.like(way), other) for way in ways)


def slack_of(test: Node, symbols: Symbols) -> tuple[str, Node]:
    """The sign and the left side of the comparison, written as `… ≥ 0` for all of its index."""
    slack = minus(*(test.args[::-1] if test.name in "≤<" else test.args))
    whole = as_array(slack, sorted(free_indices(slack)), symbols)
    return {"≤": "≥", "<": ">"}.get(test.name, test.name), whole or slack


def _work(claim: Node) -> int:
    return cost(claim) * len(systems(claim))


def _is_claim(tree: Node) -> bool:
    return tree.op == "compare" or (tree.op in CONDITIONS and all(map(_is_claim, tree.args)))


def _signs(claim: Node) -> set[str]:
    if claim.op == "compare":
        return {claim.name}
    return set().union(*map(_signs, claim.args))
