"""Whether two problems to minimise or maximise are the same one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from autograder.maths.judge.algebra import Undecided, Undefined, entries
from autograder.maths.judge.comparison import Rule, Sampled
from autograder.maths.judge.evaluation import evaluate
from autograder.maths.judge.formula import Likely
from autograder.maths.judge.matching import is_like
from autograder.maths.judge.sampling import FRAMES, sample_point
from autograder.maths.read.arrays import as_array
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, apply, free_indices, minus
from autograder.verdict import Verdict

_DRAWS = 60


def to_minimise(problem: Node, usual: str = "") -> Node:
    objective = problem.args[0]
    return apply("neg", objective) if (problem.name or usual) == "max" else objective


def same_problem(
    answer: Node, keys: Sequence[Node], rule: Rule, judge: Callable[[Node], Verdict]
) -> Verdict:
    """`judge` gives the verdict on an objective to minimise, up to constants."""
    for key in keys:
        pairs = product(*(_scales(to_minimise(each, key.name), rule) for each in (answer, key)))
        if any(is_like(Sampled(a, rule), Sampled(b, rule)) for a, b in pairs):
            if _has_constraints_of(answer, key, rule):
                return Verdict.right()
            if not answer.args[1:] and all(each.args[1:] for each in keys):
                return Verdict.wrong("The constraints are missing.")
            raise Undecided("The objective is right, but the constraints are not the key's.")
    objective = to_minimise(answer, keys[0].name)
    if not answer.name and judge(apply("neg", objective)).credit:
        raise Likely("The answer does not say whether to minimise or to maximise.")
    verdict = judge(objective)
    # A constraint may stand in for a term, or make one vanish.
    is_alike = all(_has_constraints_of(answer, key, rule) for key in keys)
    is_tied = any(test.name == "=" for test in answer.args[1:])
    ours, theirs = (_ranking(each, rule) for each in (objective, to_minimise(keys[0])))
    if not is_alike or is_tied or (ours and ours == theirs):
        raise Undecided("The problem is not the key's, but may be another form of it.")
    return verdict


def _ranking(objective: Node, rule: Rule) -> list[int]:
    """The order of its values at many places, which any rising function of it has too."""
    places = [sample_point(rule.symbols, FRAMES, rule.variables, draw) for draw in range(_DRAWS)]
    try:
        return sorted(range(_DRAWS), key=lambda k: entries(evaluate(objective, places[k])))
    except (Undefined, Undecided):
        return []


def _scales(objective: Node, rule: Rule) -> Iterator[Node]:
    """The objective, and its logarithm if it keeps one sign: both have the same minimum."""
    yield objective
    sampled = Sampled(objective, Rule(rule.symbols))
    values = [x for turn in sampled.defined(range(2 * FRAMES)) for x in sampled.at(turn).values]
    if values and min(values) > 0:
        yield Node("log", (objective,), "ln")
    elif values and max(values) < 0:
        yield apply("neg", Node("log", (apply("neg", objective),), "ln"))


def _has_constraints_of(answer: Node, key: Node, rule: Rule) -> bool:
    return has_same_comparisons(answer.args[1:], key.args[1:], rule.symbols)


def has_same_comparisons(first: Sequence[Node], second: Sequence[Node], symbols: Symbols) -> bool:
    """Whether each of one list is one of the other, but for moved terms and a factor."""
    rule = Rule(symbols, factor="number")
    ours, theirs = ([_slack(test, rule) for test in tests] for tests in (first, second))
    matches = [
        [a[0] == b[0] and any(is_like(x, b[1][0]) for x in a[1]) for b in theirs] for a in ours
    ]
    is_covered = all(any(row[k] for row in matches) for k in range(len(theirs)))
    return is_covered and all(map(any, matches))


def _slack(test: Node, rule: Rule) -> tuple[str, list[Sampled]]:
    """The kind of a constraint, and each way to write it as `… ≥ 0` for all of its index."""
    if test.op != "compare":
        raise Undecided("The answer has a constraint with several cases.")
    left, right = test.args[::-1] if test.name in "≤<" else test.args
    slack = minus(left, right)
    slack = as_array(slack, sorted(free_indices(slack)), rule.symbols) or slack
    ways = [slack, apply("neg", slack)] if test.name in "=≠" else [slack]
    return {"≤": "≥", "<": ">"}.get(test.name, test.name), [Sampled(way, rule) for way in ways]
