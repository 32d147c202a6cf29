"""When an answer that differs from the key may still be right. Each doubt raises Undecided."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice

from autograder.maths.forms.expression import last_digit
from autograder.maths.judge import units
from autograder.maths.judge.assumptions import needed_facts, suspicions
from autograder.maths.judge.comparison import EXACT, Sampled, agree_at
from autograder.maths.judge.evaluation import Undecided, Undefined
from autograder.maths.judge.formula import Asked, Likely
from autograder.maths.judge.matching import is_any, is_like
from autograder.maths.judge.sampling import FRAMES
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
    symbols_in,
    walk,
)

_LARGE = 10
_ROUNDED = Decimal("0.01")
# These letters usually name something that is computed from the other symbols.
_INTERMEDIATE = frozenset("ahpqrzδ")
_BASES = ("bit", "nat")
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


def whole_number(answer: Sampled, keys: list[Sampled]) -> None:
    """600 may be 599.1 rounded up, and 453,000 may be 452,957 to three digits."""
    digits = answer.tree.name if answer.tree and answer.tree.op == "number" else ""
    if not digits.isdecimal() or int(digits) < _LARGE:
        return
    value, zeros = int(digits), len(digits) - len(digits.rstrip("0"))
    reach = max(min(Decimal(10**zeros) / 2, value * _ROUNDED), Decimal("0.999"))
    if any(is_like(answer, key.under(rtol=EXACT, atol=reach)) for key in keys):
        raise Likely("The answer is close, and may be a rounded one.")


def fraction(answer: Sampled, keys: list[Sampled]) -> None:
    """A tolerance is for rounding, and 1/101 is no rounding of 1/102."""
    trees = [each.tree for each in (answer, *keys)]
    is_exact = all(tree and not last_digit(tree) for tree in trees)
    if is_exact and answer.tree and has(answer.tree, "div", "symbol"):
        exact = [key.under(rtol=EXACT, atol=Decimal(0)) for key in keys]
        if not any(is_like(answer, key) for key in exact):
            raise Likely("The answer is within the tolerance, but it is exact and not the key.")


def shape(answer: Sampled, keys: list[Sampled]) -> None:
    """Numbers side by side may have been read as arithmetic, or as an array of another shape."""
    wanted = keys[0].at(keys[0].first_turns[0])
    if wanted.shape and answer.tree and not has(answer.tree, "symbol", "index"):
        count = sum(node.op == "number" for node in walk(answer.tree))
        is_unlike = not answer.first_turns or answer.at(0).shape != wanted.shape
        if is_unlike and count == len(wanted.values):
            raise Undecided("The answer has as many numbers as the key, but in another shape.")


def kind(answer: Sampled, keys: list[Sampled]) -> None:
    """Values cannot tell whether these differ from the key."""
    trees = [key.tree for key in keys if key.tree]
    if answer.tree and not answer.rule.allows_term and SOME_CONSTANT in walk(answer.tree):
        raise Undecided("The answer has a constant that it does not give.")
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
    is_percentage = 1 < value <= 100 or any(key.tree and has(key.tree, "percent") for key in keys)
    if is_percentage and not has(answer.tree, "percent"):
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


def ties(answer: Sampled, keys: list[Sampled], asked: Asked, is_slip: bool) -> None:
    """An answer in other symbols than the key's is right if the question relates them."""
    symbols, trees = answer.rule.symbols, [key.tree for key in keys if key.tree]
    if not (reading := answer.tree) or not symbols.domains:
        return
    suspected, used = suspicions(symbols, asked.prompt), symbols_in(reading)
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
