"""When an answer that differs from the key may still be right. Each doubt raises Undecided."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import combinations, islice

from autograder.maths.forms.expression import last_digit
from autograder.maths.judge import units
from autograder.maths.judge.assumptions import needed_facts, suspicions
from autograder.maths.judge.comparison import EXACT, Sampled, agree_at
from autograder.maths.judge.evaluation import Undecided, Undefined
from autograder.maths.judge.formula import Asked, Likely
from autograder.maths.judge.matching import is_any, is_like
from autograder.maths.judge.sampling import FRAMES
from autograder.maths.read.arrays import whole_families
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    SOME_CONSTANT,
    TWO,
    ZERO,
    Node,
    apply,
    free_indices,
    has,
    is_endless,
    number,
    swapped,
    symbols_in,
    transform,
    walk,
)

_ROUNDED = Decimal("0.01")
# These letters usually name something that is computed from the other symbols.
_INTERMEDIATE = frozenset("ahpqrzδ")
_BASES = ("bit", "nat")
_DERIVATIVE = re.compile(r"(?i)gradient|derivative|jacobian|[∂∇]")
_INFORMATION = re.compile(r"(?i)entropy|information|divergence|\bKL\b|\blog")


def rounding(answer: Sampled, keys: list[Sampled], is_exact: bool) -> None:
    """Staff say whether a rounded number will do, if it is right to the digits that it shows."""
    for key in keys:
        trees = [tree for tree in (answer.tree, key.tree) if tree]
        digits = [digit for tree in trees[: 1 + is_exact] if (digit := last_digit(tree))]
        if not digits:
            continue
        is_constant = not any(has(tree, "symbol") for tree in trees)
        # Between two decimals of one length, the last digit is meant.
        is_same_length = len(digits) == 2 and digits[0] == digits[1]
        atol = max(digits) * Decimal("0.5001") * (is_constant and not is_same_length)
        is_zero = not any(answer.at(turn).values[0] for turn in key.first_turns[:1])
        if is_like(
            answer, key.under(rtol=_ROUNDED if is_exact else EXACT, atol=atol * (not is_zero))
        ):
            raise Likely("The answer is close, but it or the key has rounded numbers.")


def fraction(answer: Sampled, keys: list[Sampled]) -> None:
    """A tolerance is for rounding, and 1/101 is no rounding of 1/102."""
    trees = [each.tree for each in (answer, *keys)]
    is_exact = all(tree and not last_digit(tree) for tree in trees)
    if is_exact and answer.tree and has(answer.tree, "div", "symbol"):
        exact = [key.under(rtol=EXACT, atol=Decimal(0)) for key in keys]
        if not any(is_like(answer, key) for key in exact):
            raise Likely("The answer is within the tolerance, but it is exact and not the key.")


def notation(reading: Node, keys: list[Sampled], asked: Asked) -> None:
    """An answer that is right under another common convention is for staff to accept or not."""
    rule = keys[0].rule
    for variant, problem in _variants(reading, keys, asked):
        if any(is_like(variant, key) for key in keys):
            raise Likely(problem)
    wanted = keys[0].at(keys[0].first_turns[0])
    if wanted.shape and not has(reading, "symbol", "index"):
        answer, count = Sampled(reading, rule), sum(n.op == "number" for n in walk(reading))
        is_unlike = not answer.first_turns or answer.at(0).shape != wanted.shape
        if is_unlike and count == len(wanted.values):
            raise Undecided("The answer has as many numbers as the key, but in another shape.")
    if not rule.allows_term and SOME_CONSTANT in walk(reading):
        raise Undecided("The answer has a constant that it does not give.")


def _variants(reading: Node, keys: list[Sampled], asked: Asked) -> Iterator[tuple[Sampled, str]]:
    rule, first = keys[0].rule, keys[0].at(keys[0].first_turns[0])
    ops = {node.op for node in walk(reading)}
    if "log" in ops:

        def in_bits(node: Node) -> Node | None:
            if node.op != "log" or node.name:
                return None
            return apply(
                "div", transform(node._replace(name="ln"), in_bits), Node("log", (TWO,), "ln")
            )

        yield Sampled(transform(reading, in_bits), rule), "The answer is right if log is to base 2."
        for key in keys:
            if (
                key.tree
                and has(key.tree, "log")
                and is_like(Sampled(reading, rule), Sampled(transform(key.tree, in_bits), rule))
            ):
                raise Likely("The answer takes logarithms to base 2, and the key may not.")
    for key in keys if ops & {"abs", "sqrt"} else ():
        if key.tree and not has(key.tree, "abs"):
            size = Sampled(apply("abs", key.tree), rule)
            is_sometimes_right = any(
                key.at(turn).values[0] > 0 for turn in key.defined(range(FRAMES))
            )
            if is_sometimes_right and is_like(Sampled(reading, rule), size):
                raise Likely("The answer is right wherever the key is positive.")
    if "sum" in ops and (wider := transform(reading, _widened)) != reading:
        yield Sampled(wider, rule), "The answer is right if a sum takes in the terms after it."
    is_of_numbers = len(rule.symbols.counts) == len(rule.symbols.shapes) and not whole_families(
        reading, rule.symbols
    )
    if (rule.symbols.shapes and not is_of_numbers) or ops & {"list", "matrix"}:
        problem = "The answer is right if two vectors side by side are"
        yield Sampled(reading, rule, "inner"), f"{problem} an inner product."
        yield Sampled(reading, rule, "elementwise"), f"{problem} multiplied entry by entry."
        for op in ("hadamard", "mul") if ops & {"dot", "star"} else ():
            yield (
                Sampled(_with_products(reading, op), rule, "elementwise"),
                "The answer is right if its products are taken entry by entry.",
            )
        if "kron" in ops:
            yield Sampled(transform(reading, _outer), rule), "The answer is right if ⊗ is outer."
        if 1 not in first.shape and first.shape and _DERIVATIVE.search(asked.prompt):
            problem = "The answer is right in the other layout of derivatives, which is transposed."
            yield Sampled(apply("transpose", reading), rule), problem
        if 1 in first.shape:
            problem = (
                "The answer is right but for being a row in place of a column, or the reverse."
            )
            yield Sampled(apply("transpose", reading), rule), problem
        letters = free_indices(reading).union(*(free_indices(k.tree) for k in keys if k.tree))
        for pair in combinations(sorted(letters), 2):
            if not free_indices(reading).issuperset(pair):
                yield Sampled(swapped(reading, *pair), rule), "The answer uses another index."
        if not rule.symbols.counts and (free := free_indices(reading)):

            def without_index(node: Node) -> Node | None:
                is_marked = node.op == "entry" and node.args[1].name in free
                return node.args[0] if is_marked and len(node.args) == 2 else None

            yield (
                Sampled(transform(reading, without_index), rule),
                "The answer is right without its index.",
            )


def _outer(node: Node) -> Node | None:
    return (
        apply("mul", node.args[0], apply("transpose", node.args[1])) if node.op == "kron" else None
    )


def _widened(node: Node) -> Node | None:
    """`c Σ a_i + b` as `c Σ (a_i + b)`, for the last sum among some terms."""

    def widen(term: Node, rest: tuple[Node, ...]) -> Node | None:
        if term.op == "sum":
            return term._replace(args=(apply("add", term.args[0], *rest), *term.args[1:]))
        last = widen(term.args[-1], rest) if term.op in ("mul", "neg") else None
        return last and term._replace(args=(*term.args[:-1], last))

    for place in reversed(range(len(node.args) - 1 if node.op == "add" else 0)):
        if wider := widen(node.args[place], node.args[place + 1 :]):
            return apply("add", *node.args[:place], wider)
    return None


def _with_products(node: Node, op: str) -> Node:
    """The tree with `op` for each `·` and `*`. A "mul" takes in the factors on both sides."""
    args = tuple(_with_products(arg, op) for arg in node.args)
    if node.op not in ("dot", "star"):
        return node._replace(args=args)
    return apply(op, *(x for arg in args for x in (arg.args if arg.op == op == "mul" else [arg])))


def kind(answer: Sampled, keys: list[Sampled]) -> None:
    """Values cannot tell whether these differ from the key."""
    trees = [key.tree for key in keys if key.tree]
    if not trees or not (reading := answer.tree):
        return
    key = keys[0]
    for turn in islice(answer.defined(key.first_turns), 0 if key.rule.symbols.counts else 1):
        for entry, whole in ((answer, key), (key, answer)):
            counts = [len(free_indices(each.tree or ZERO)) for each in (entry, whole)]
            axes = [sum(size > 1 for size in each.at(turn).shape) for each in (entry, whole)]
            if whole.tree and counts[0] > counts[1] and axes[0] < axes[1]:
                raise Undecided("Of the answer and the key, one gives an entry and one the whole.")
    if all((tree.op == "distribution") != has(reading, "distribution") for tree in trees):
        raise Undecided("Of the answer and the key, only one names a distribution.")
    if reading.op == "distribution" and all(tree.name != reading.name for tree in trees):
        raise Undecided("The answer names another distribution, which may be the same.")
    if reading.op == "set" and any(
        is_like(*(Sampled(each._replace(name="distinct"), key.rule) for each in (reading, tree)))
        for tree in trees
    ):
        raise Likely("The answer has the right values, but not each as often as the key.")


def require_closed_form(reading: Node, keys: list[Sampled]) -> None:
    """An integral that is left standing has the key's value, but may be only the question."""
    if is_endless(reading) and not any(key.tree and is_endless(key.tree) for key in keys):
        raise Undecided("The answer has an integral or an infinite sum that is not worked out.")


def scale(answer: Sampled, keys: list[Sampled], asked: Asked) -> None:
    """A number may be a percentage, or an amount of information in the other unit."""
    if not answer.tree or has(answer.tree, "symbol") or answer.at(0).shape:
        return
    value, others = answer.at(0).values[0], []
    if (1 < value <= 100 or any(k.tree and has(k.tree, "percent") for k in keys)) and not has(
        answer.tree, "percent"
    ):
        others += [(apply("percent", answer.tree), "it is a percentage")]
    if 0 < value < 1 and re.search(r"%|per ?cent", asked.prompt):
        others += [(apply("mul", answer.tree, number(100)), "it is taken as a percentage")]
    is_logarithm = any(key.tree and has(key.tree, "log") for key in keys)
    is_angle = bool(re.search(r"(?i)\bangles?\b", asked.prompt))
    measures = [_BASES] * bool(is_logarithm or _INFORMATION.search(asked.prompt))
    for measure in measures + [("degree", "radian")] * is_angle:
        for unit in measure if asked.units.isdisjoint(measure) else ():
            others += [(each, f"it is in {unit}s") for each in units.conversions(answer.tree, unit)]
    for other, condition in others:
        rtol = max(answer.rule.rtol, _ROUNDED * bool(last_digit(answer.tree)))
        if any(is_like(Sampled(other, answer.rule), key.under(rtol=rtol)) for key in keys):
            raise Likely(f"The answer is right if {condition}.")


def is_in_unit(unit: str, keys: list[Sampled], asked: Asked) -> bool:
    """Whether the keys are surely in the unit that an answer names."""
    if units.is_sure(unit, asked.units):
        return True
    trees = [key.tree for key in keys if key.tree]
    if unit not in _BASES or not asked.units.isdisjoint(_BASES) or len(trees) < len(keys):
        return False
    bases = {base for tree in trees for base in _bases(tree)}
    # An entropy that is a plain fraction is in bits.
    is_fraction = not bases and not any(map(last_digit, trees))
    return bases == {unit} or (is_fraction and unit == "bit")


def _bases(tree: Node) -> set[str]:
    if (tree.op, tree.name) == ("div", "log"):
        return {"bit" if tree.args[1].args == (TWO,) else ""}
    return {"nat"} if tree.op == "log" else set().union(*map(_bases, tree.args))


def facts(answer: Sampled, keys: list[Sampled], asked: Asked, is_slip: bool) -> None:
    """Only staff can tell whether the question grants a fact that its author did not declare.

    A slip explains an answer better than a fact that nothing suggests.
    """
    symbols = answer.rule.symbols
    if not (reading := answer.tree) or not symbols.domains:
        return
    suspected, used = suspicions(symbols, asked.prompt), symbols_in(reading)
    for key in keys:
        needed = symbols_in(key.tree) if key.tree else set(symbols.domains)
        has_kinks = answer.is_piecewise or key.is_piecewise
        likely, possible = (
            tuple(
                fact
                for fact in each
                if len((used | needed).intersection(fact.names)) >= min(len(fact.names), 2)
                if has_kinks or fact.kind != "positive"
            )
            for each in (suspected.likely, () if is_slip else suspected.possible)
        )
        if said := needed_facts(symbols, (likely, possible), partial(_is_right, reading, key)):
            raise Undecided(f"The answer is right only if {said}.")
    trees = [key.tree for key in keys if key.tree]
    if not is_slip and any(has(tree, "member") for tree in (reading, *trees)):
        raise Undecided("The answer differs from the key, but the terms of its sums may be tied.")
    for tree in trees:
        spare, missing = used - symbols_in(tree), symbols_in(tree) - used
        odd = (spare | missing).difference(symbols.dimensions)
        is_trade = bool(odd & spare and odd & missing)
        tied = odd & suspected.computed if is_trade or not is_slip else set()
        if is_trade and not is_slip:
            is_count = all("whole" in map(symbols.domains.get, each) for each in (spare, missing))
            tied |= odd if is_count else odd & _INTERMEDIATE
        if tied and used:
            raise Undecided(f"The answer may be right if {min(tied)} is tied to the other symbols.")


def _is_right(reading: Node, key: Sampled, symbols: Symbols) -> bool:
    """Whether the facts make the answer right, and leave something of the key to ask for."""
    assumed = _assumed(key, symbols)
    answer = Sampled(reading, assumed.rule)
    try:
        if has(reading, "transpose") and (turns := [*answer.defined(key.first_turns[:1])]):
            is_row = answer.at(turns[0]).shape[:1] == (1,) != key.at(turns[0]).shape[:1]
            answer = Sampled(apply("transpose", reading), assumed.rule) if is_row else answer
        turn = next(answer.defined(assumed.defined(range(FRAMES))), None)
        if turn is None or _is_far(answer, assumed, turn):
            return False
        return (_vanishes(key) or not _vanishes(assumed)) and is_any(answer, [assumed])
    except (Undefined, Undecided) as failure:
        return isinstance(failure, Likely)


def _is_far(answer: Sampled, key: Sampled, turn: int) -> bool:
    is_alike = answer.at(turn).shape == key.at(turn).shape and not free_indices(answer.tree or ZERO)
    return is_alike and not agree_at(answer, key.under(atol=key.rule.atol + EXACT), turn)


def _vanishes(formula: Sampled) -> bool:
    return all(abs(x) < EXACT for turn in formula.first_turns for x in formula.at(turn).values)


@lru_cache(maxsize=2048)
def _assumed(key: Sampled, symbols: Symbols) -> Sampled:
    return Sampled(key.source, replace(key.rule, symbols=symbols))
