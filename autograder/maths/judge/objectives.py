"""Whether two problems to minimise or maximise are the same one."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import product

from autograder.maths.judge.algebra import Likely, Undecided, Undefined, entries
from autograder.maths.judge.comparison import Rule, Sampled
from autograder.maths.judge.equations import is_rescaled, is_same_claim, slack_of
from autograder.maths.judge.evaluation import evaluate
from autograder.maths.judge.matching import is_like
from autograder.maths.judge.reasons import slip
from autograder.maths.judge.sampling import FRAMES, between, sample_point
from autograder.maths.judge.solutions import Place, Space, moved, solution
from autograder.maths.tree import MINUS_ONE, ZERO, Node, apply, negated_in, symbols_in, walk
from autograder.verdict import Verdict

_STEP, _SAME_SLOPE = Decimal("1e-18"), Decimal("1e-8")
_DIRECTIONS, _MOST_UNKNOWNS = 3, 8


def to_minimise(problem: Node, usual: str = "") -> Node:
    objective = problem.args[0]
    return apply("mul", MINUS_ONE, objective) if (problem.name or usual) == "max" else objective


def same_problem(
    answer: Node, keys: Sequence[Node], rule: Rule, judge: Callable[[Node], Verdict]
) -> Verdict:
    """`judge` gives the verdict on an objective to minimise, up to constants."""
    alike = [key for key in keys if _has_objective_of(answer, key, rule)]
    if not all(any(_unmatched(answer, key, rule)) for key in alike):
        return Verdict.right()
    for name in sorted(rule.variables - rule.symbols.shapes.keys()):  # As in w^T x - b.
        turned = negated_in(answer, name)
        if _has_objective_of(turned, keys[0], rule) and not any(_unmatched(turned, keys[0], rule)):
            raise Likely(f"The answer is right if {name} has the other sign.")
    if alike:
        return _by_constraints(answer, alike[0], keys, rule)
    objective, wanted = to_minimise(answer, keys[0].name), to_minimise(keys[0])
    if not answer.name and judge(apply("neg", objective)).credit:
        raise Likely("The answer does not say whether to minimise or to maximise.")
    verdict = judge(objective)
    # A constraint may stand in for a term, make one vanish, or rule out one side of a kink.
    is_alike = not any(any(_unmatched(answer, key, rule)) for key in keys)
    ours, theirs = Sampled(objective, rule), Sampled(wanted, rule)
    has_kinks = any(each.first_turns and each.kinks for each in (ours, theirs))
    is_tied = any(test.name == "=" or has_kinks for test in answer.args[1:])
    is_tied = is_tied and not slip(ours, [theirs], ())
    is_near = _rise_together(objective, wanted, rule) or _share_a_minimum(objective, wanted, rule)
    if not is_alike or is_tied or is_near:
        raise Undecided("The problem is not the key's, but may be another form of it.")
    return verdict


def _has_objective_of(answer: Node, key: Node, rule: Rule) -> bool:
    pairs = product(*(_scales(to_minimise(each, key.name), rule) for each in (answer, key)))
    return any(is_like(Sampled(a, rule), Sampled(b, rule)) for a, b in pairs)


def _by_constraints(answer: Node, key: Node, keys: Sequence[Node], rule: Rule) -> Verdict:
    extra, missing = _unmatched(answer, key, rule)
    if not answer.args[1:] and all(each.args[1:] for each in keys):
        return Verdict.wrong("The constraints are missing.")
    # No other constraint can imply one that has a symbol of its own.
    absent = set.intersection(*map(symbols_in, keys)) - symbols_in(answer)
    if not extra and absent.difference(rule.symbols.dimensions):
        return Verdict.wrong("A constraint is missing.")
    is_pair = len(keys) == len(extra) == len(missing) == 1
    if is_pair and (hint := _slip(min(extra), min(missing), rule)):
        return Verdict.wrong(f"A constraint is not right. {hint}")
    raise Undecided("The objective is right, but the constraints are not the key's.")


def _slip(given: Node, wanted: Node, rule: Rule) -> str | None:
    """What is wrong with a constraint, unless its number or its bound may be on another scale."""
    numbers = {node for node in walk(given) if node.op == "number"}
    scalars, domains = symbols_in(wanted).difference(rule.symbols.shapes), rule.symbols.domains
    bounds = [name for name in scalars if name not in rule.variables or domains[name] != "real"]
    if {given.op, wanted.op} != {"compare"} or bounds or not numbers <= {ZERO, *walk(wanted)}:
        return None
    (sign, ours), (same, theirs) = (slack_of(test, rule.symbols) for test in (given, wanted))
    key = Sampled(theirs, Rule(rule.symbols))
    answer = key.like(ours)
    if sign != same or not (key.first_turns and answer.first_turns) or answer.shape != key.shape:
        return None
    return slip(answer, [key], ()) if symbols_in(given) <= symbols_in(wanted) else None


def _unmatched(answer: Node, key: Node, rule: Rule) -> tuple[set[Node], set[Node]]:
    """The answer's constraints that the key does not have, and the reverse."""
    ours, theirs, symbols = answer.args[1:], key.args[1:], rule.symbols
    pairs = [(a, b) for a, b in product(ours, theirs) if is_rescaled(a, b, symbols)]
    extra, missing = {*ours} - {a for a, _ in pairs}, {*theirs} - {b for _, b in pairs}
    is_pair, unknowns = len(extra) == len(missing) == 1, tuple(sorted(rule.variables))
    if is_pair and is_same_claim(min(extra), min(missing), Rule(symbols), unknowns):
        return set(), set()  # As ‖u‖ = 1 is u^T u = 1.
    return extra, missing


def _rise_together(first: Node, second: Node, rule: Rule) -> bool:
    """Whether one may be a rising function of the other: their gradients are parallel."""
    signs = set()
    for turn in range(2 * FRAMES):
        start, *ends = (
            sample_point(rule.symbols, turn, rule.variables, k) for k in range(1 + _DIRECTIONS)
        )
        places = [start, *(between(start, end, _STEP, rule.symbols) for end in ends)]
        with suppress(Undefined, Undecided, ArithmeticError):
            (a, *ours), (b, *theirs) = (
                [entries(evaluate(tree, place))[0] for place in places] for tree in (first, second)
            )
            if not a or not b:  # A likelihood may underflow.
                continue
            slopes = [(x - a) / (y - b) for x, y in zip(ours, theirs, strict=True)]
            if not max(slopes) - min(slopes) < abs(slopes[0]) * _SAME_SLOPE:
                return False
            signs.add(slopes[0] > 0)
    # Both signs occur where one is the other's square, and the sign of the unknown is free.
    return signs != {False}


def _share_a_minimum(answer: Node, key: Node, rule: Rule) -> bool:
    """Whether both are least at the lowest point of a quadratic key, for two sizes of it."""

    def is_least(tree: Node, space: Space) -> bool:
        least = _least(key, space)
        is_lower = _value(tree, space, least) < _value(tree, space, space.start())
        return is_lower and max(map(abs, _gradient(tree, space, least))) < _STEP

    spaces = [Space(rule.symbols, tuple(sorted(rule.variables)), turn) for turn in range(2)]
    if any(len(space.start()) > _MOST_UNKNOWNS for space in spaces):
        return False
    try:
        return all(is_least(tree, space) for space, tree in product(spaces, (key, answer)))
    except (Undefined, Undecided, ArithmeticError):
        return False


@lru_cache(maxsize=256)
def _least(objective: Node, space: Space) -> Place:
    """One step of Newton's method."""
    start = space.start()
    slopes = _gradient(objective, space, start)
    others = [_gradient(objective, space, moved(start, k, 1)) for k in range(len(start))]
    rows = [[*(after[k] - slope for after in others), slope] for k, slope in enumerate(slopes)]
    return tuple(map(operator.sub, start, solution(rows)))


def _gradient(objective: Node, space: Space, place: Place) -> list[Decimal]:
    """By central differences, which are exact for a quadratic."""
    sides = ([moved(place, k, step) for step in (1, -1)] for k in range(len(place)))
    return [(_value(objective, space, a) - _value(objective, space, b)) / 2 for a, b in sides]


def _value(objective: Node, space: Space, place: Place) -> Decimal:
    return entries(evaluate(objective, space.point(place)))[0]


def _scales(objective: Node, rule: Rule) -> Iterator[Node]:
    """The objective, and its logarithm if it keeps one sign: both have the same minimum."""
    yield objective
    sampled = Sampled(objective, Rule(rule.symbols))
    values = [x for turn in sampled.defined(range(2 * FRAMES)) for x in sampled.at(turn).values]
    if any(values) and min(values) >= 0:
        yield Node("log", (objective,), "ln")
    elif any(values) and max(values) <= 0:
        yield apply("neg", Node("log", (apply("neg", objective),), "ln"))
