"""The small changes that people make to a formula by mistake, each with what to tell them."""

from collections import Counter
from collections.abc import Callable, Iterator, Set
from itertools import combinations

from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    CONDITIONS,
    MINUS_ONE,
    ONE,
    REDUCTIONS,
    TWO,
    ZERO,
    Node,
    apply,
    has,
    index,
    minus,
    substitute,
    symbol,
    symbols_in,
    transform,
    walk,
    with_args,
)

_MOST_NAMED = 4
_FUNCTIONS = {
    "exp": "exponential",
    "log": "logarithm",
    "sqrt": "square root",
    "abs": "absolute value",
    "factorial": "factorial",
    "sign": "sign function",
    "softmax": "softmax",
}
_COUNTS = {
    "div": {1: "A denominator"},
    "pow": {1: "An exponent"},
    "binom": {0: "The top of a binomial", 1: "The bottom of a binomial"},
    **{op: {1: "A limit", 2: "A limit"} for op in ("sum", "prod")},
}
_OPERATIONS = {"add": "sum", "mul": "product", "div": "quotient", "pow": "power"}
_PAIRS = [("max", "min"), ("largest", "smallest"), ("argmax", "argmin")]
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def slips_in(tree: Node, symbols: Symbols) -> Iterator[tuple[Node, str]]:
    if not has(tree, "tuple", "distribution", "set") and tree.op not in CONDITIONS:
        yield apply("transpose", tree), "The answer is transposed."
        yield apply("div", ONE, tree), "The answer is upside down: its reciprocal is needed."
        yield apply("exp", tree), "The logarithm has not been taken."
        yield Node("log", (tree,), "ln"), "The answer is the logarithm of what was asked for."
        yield apply("sqrt", tree), "The answer is the square root of what was asked for."
        yield apply("pow", tree, TWO), "The answer is the square of what was asked for."
        yield minus(ONE, tree), "The answer is 1 minus what was asked for."
    yield from _anywhere(tree, _local_slips)
    names = sorted(symbols_in(tree) - set(symbols.dimensions))
    for first, second in combinations(names, 2):
        # Swapping two real numbers is more often the effect of wrong signs.
        is_real = "real" in (symbols.domains[first], symbols.domains[second])
        if symbols.shapes.get(first) == symbols.shapes.get(second) and not is_real:
            swap = {symbol(first): symbol(second), symbol(second): symbol(first)}
            yield substitute(tree, swap), f"{first} and {second} are swapped."

    def other_symbols(node: Node) -> Iterator[tuple[Node, str]]:
        for name in symbols.domains if node.op == "symbol" else ():
            is_alike = symbols.shapes.get(name) == symbols.shapes.get(node.name)
            if (
                name != node.name
                and is_alike
                and symbols.domains[name] == symbols.domains[node.name]
            ):
                yield symbol(name), f"{name} stands where {node.name} belongs."

    yield from _anywhere(tree, other_symbols)
    yield from _anywhere(tree, _off_by_one)
    yield from _anywhere(tree, _other_operations)


def is_seen_in(answer: Node, ignored: Set[str], key: Node, *changed: Node) -> bool:
    """Whether the answer shows these slips, and is not their equal only because symbols cancel."""
    if any(has(each, "abs") for each in changed) > has(apply("add", answer, key), "abs", "bars"):
        return False
    if any(all(has(each, op) for each in changed) > has(answer, op) for op in ("sqrt", "log")):
        return False
    sums = [sum(node.op == "sum" for node in walk(each)) for each in (answer, key, *changed)]
    if min(sums[2:]) < sums[1] <= sums[0]:  # No sum is missing from it.
        return False
    if all(key in each.args for each in changed):  # The key is whole in it, so nothing cancels.
        return True
    ours, before, *afters = map(_uses, (answer, key, *changed))
    return set(ours) <= set(ignored).union(*afters) and all(
        ours[name] >= before[name] + sum(each[name] - before[name] for each in afters)
        for name in set().union(*afters).difference(ignored)
    )


def _uses(tree: Node) -> Counter[str]:
    """How often each symbol is typed."""
    if tree.op == "symbol":
        return Counter([tree.name])
    args = tree.args[1:] if tree.op == "call" else tree.args
    return sum(map(_uses, args), Counter())


def _anywhere(
    node: Node, slips: Callable[[Node], Iterator[tuple[Node, str]]]
) -> Iterator[tuple[Node, str]]:
    yield from slips(node)
    if node.op == "call":  # The slip is in what the function is given, and not in the function.
        for arg in node.args[1:]:
            for changed, text in _anywhere(arg, slips):
                yield _replaced(node, arg, changed), text
        return
    places = range(1) if node.op in ("entry", *REDUCTIONS) else range(len(node.args))
    for place in places if node.op not in ("identity", "ones", "member") else ():
        for changed, text in _anywhere(node.args[place], slips):
            is_exponent = node.op == "pow" and place == 1
            yield (
                with_args(node, place, changed),
                f"{text[:-1]}, in an exponent." if is_exponent else text,
            )


def _replaced(node: Node, old: Node, new: Node) -> Node:
    return transform(node, lambda part: new if part == old else None)


def _local_slips(node: Node) -> Iterator[tuple[Node, str]]:
    op, args = node.op, node.args
    if op == "add":
        for place, term in enumerate(args):
            name = "A term" if has(term, "index", "identity") else "A constant term"
            name = f"A term {_in(term)}" if symbols_in(term) and term.op != "identity" else name
            yield with_args(node, place), f"{name} is missing."
            yield from (
                (with_args(node, place, t), f"{name} {text}") for t, text in _rescaled(term)
            )
    if op == "add" and len(args) == 2 and args[0] == ONE and args[1].op == "neg":
        yield args[1].args[0], "A quantity stands where 1 minus it belongs."
    if op == "neg" and args[0].op == "add":
        first, *rest = args[0].args
        yield (
            apply("add", apply("neg", first), *rest),
            "A minus sign reaches only the first of its terms.",
        )
    if op in _FUNCTIONS or (op == "call" and len(args) == 2):
        name, inside = _FUNCTIONS.get(op, f"function {node.name}"), args[-1]
        yield inside, f"The {name} is missing."
        for changed, text in _rescaled(inside):
            yield _replaced(node, inside, changed), f"What is inside the {name} {text}"
    if op in ("mul", "div", "hadamard"):
        for place, factor in enumerate(args):
            if symbols_in(factor) and factor.op != "compare":
                yield with_args(node, place, ONE), f"A factor {_in(factor)} is missing."
    if op == "mul":
        for place in range(len(args) - 1):
            swapped = (*args[:place], args[place + 1], args[place], *args[place + 2 :])
            yield node._replace(args=swapped), "The matrices are multiplied in the wrong order."
    if op == "div" and symbols_in(args[1]):
        yield apply("mul", *args), f"A factor {_in(args[1])} multiplies where it should divide."
        for place, top in enumerate(args[0].args if args[0].op == "mul" else ()):
            turned = apply("div", with_args(args[0], place, args[1]), top)
            yield turned, f"A fraction {_in(args[1])} is upside down."
    if op in ("pow", "inverse") and symbols_in(args[0]):
        if op == "inverse" or args[1] == MINUS_ONE:
            yield args[0], "An inverse is missing."
        elif symbols_in(args[1]):
            yield args[0], f"An exponent {_in(args[1])} is missing."
        else:
            yield args[0], f"A power {_in(args[0])} is wrong."
    if op in ("symbol", "norm", "bars") and symbols_in(node):
        yield apply("pow", node, TWO), f"A power {_in(node)} is wrong."
    if op == "transpose":
        yield args[0], "A transpose is missing."
    if op == "sum" and args[2].name != "∞":
        yield apply("div", node, args[2]), "The answer takes a mean where a sum is needed."
        yield substitute(args[0], {index(node.name): index("i")}), "A sum is missing."
        yield (
            with_args(node, 0, apply("pow", args[0], TWO)),
            "The terms of a sum should not be squared.",
        )
        if args[0].op == "pow":
            outside = apply("pow", with_args(node, 0, args[0].args[0]), args[0].args[1])
            yield outside, "A power is taken of the whole sum, and not of each term."
        yield node._replace(op="prod"), "The answer takes a product where a sum is needed."
    if op in _OPPOSITES:
        other = _OPPOSITES[op]
        yield node._replace(op=other), "The answer has a minimum for a maximum, or the reverse."
    if op in ("max", "min") and len(args) == 2 and ZERO in args:
        yield args[args[0] == ZERO], f"The {op} with 0 is missing."
    if op == "compare" and node.name in "<>≤≥":
        yield node._replace(args=args[::-1]), "A condition is the wrong way round."
        yield ONE, "A condition is missing."
    if op == "compare":
        for changed, text in _rescaled(args[1]):
            yield with_args(node, 1, changed), f"One side {text}"


def _off_by_one(node: Node) -> Iterator[tuple[Node, str]]:
    for place, name in _COUNTS.get(node.op, {}).items():
        is_count = not has(node, "entry") if node.op in REDUCTIONS else symbols_in(node.args[place])
        for step in (ONE, MINUS_ONE) if is_count else ():
            changed = apply("add", node.args[place], step)
            yield with_args(node, place, changed), f"{name} is off by one."


def _other_operations(node: Node) -> Iterator[tuple[Node, str]]:
    op, args = node.op, node.args
    if op in _OPERATIONS and len(args) == 2 and all(map(symbols_in, args)):
        for other in sorted(_OPERATIONS.keys() - {op}):
            text = f"A {_OPERATIONS[other]} stands where a {_OPERATIONS[op]} belongs."
            yield Node(other, args), text
    if op == "symbol":
        yield apply("inverse", node), f"{node.name} should not be inverted."
    if op == "pow" and args[1] == TWO and symbols_in(args[0]):
        yield apply("abs", args[0]), "An absolute value stands where a square belongs."
    for order in "12∞".replace(node.name or "2", "") if op == "norm" else ():
        yield node._replace(name=order), "A norm is of the wrong kind."


def _rescaled(node: Node) -> Iterator[tuple[Node, str]]:
    yield apply("neg", node), "has the wrong sign."
    if node != ONE:  # Nobody halves the 1 of 1 - p.
        yield apply("mul", TWO, node), "is off by a constant factor."
        yield apply("div", node, TWO), "is off by a constant factor."


def _in(node: Node) -> str:
    # A sum's limits and an identity matrix's size help nobody to find the term.
    shown = transform(node, _without_sizes)
    names = sorted(symbols_in(shown) or symbols_in(node))
    return f"in {listed(names if len(names) <= _MOST_NAMED else [*names[-2:], 'others'])}"


def _without_sizes(node: Node) -> Node | None:
    if node.op in REDUCTIONS:
        return transform(node.args[0], _without_sizes)
    return ONE if node.name == "unsized" else None


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]])) if names else ""
