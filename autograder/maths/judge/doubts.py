"""When an answer that differs from the key may still be right. Each doubt raises Undecided."""

from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice, product

from autograder.maths.judge.algebra import Undecided, Undefined
from autograder.maths.judge.assumptions import RANGES, Fact, doubt_facts, suspicions
from autograder.maths.judge.comparison import EXACT, Sampled, agree_at
from autograder.maths.judge.conventions import ROUNDED
from autograder.maths.judge.formula import Asked, Likely
from autograder.maths.judge.matching import is_any, is_like
from autograder.maths.judge.sampling import FRAMES
from autograder.maths.printing import to_text
from autograder.maths.read.arrays import rank
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    SOME_CONSTANT,
    ZERO,
    Node,
    apply,
    free_indices,
    has,
    is_endless,
    last_digit,
    substitute,
    symbol,
    symbols_in,
    walk,
)

_MOST_STAND_INS = 60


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
        # Arithmetic on rounded numbers, such as ln(2.3)/2, strays further.
        is_worked = is_constant and 0 < last_digit(trees[0]) < EXACT
        rtol = 3 * ROUNDED if is_worked else ROUNDED if is_exact else EXACT
        if is_like(answer, key.under(rtol=rtol, atol=atol * (not is_zero))):
            raise Likely("The answer is close, but it or the key has rounded numbers.")


def fraction(answer: Sampled, keys: list[Sampled]) -> None:
    """A tolerance is for rounding, and 1/101 is no rounding of 1/102."""
    trees = [each.tree for each in (answer, *keys)]
    is_exact = all(tree and not last_digit(tree) for tree in trees)
    if is_exact and answer.tree and has(answer.tree, "div", "symbol"):
        exact = [key.under(rtol=EXACT, atol=Decimal(0)) for key in keys]
        if not any(is_like(answer, key) for key in exact):
            raise Likely("The answer is within the tolerance, but it is exact and not the key.")


def shape(answer: Sampled, keys: list[Sampled]) -> None:
    """What was read entry by entry, or as arithmetic, may have been meant in another shape."""
    wanted, symbols = keys[0].at(keys[0].first_turns[0]), answer.rule.symbols
    for node in walk(answer.tree or ZERO):
        ranks = {arg.op: rank(arg, symbols) for arg in node.args}
        if node.op == "compare" and ranks.get("symbol") and "index" in ranks:
            raise Undecided("The answer compares a whole vector with an index.")
        if node.op in ("mul", "div") and "distribution" in ranks:
            raise Undecided("The answer has a density that does not name its variable.")
        if node.op == "prod" and wanted.shape and rank(node, symbols) == 2:
            raise Undecided("The answer has a product of matrices, which may run either way.")
        if node.op in ("trace", "det") and 2 in (ranks.get("log"), ranks.get("exp")):
            raise Undecided("The answer may mean the logarithm or exponential of a whole matrix.")
    is_array = any(answer.at(turn).shape for turn in answer.first_turns[:1])
    if is_array and not wanted.shape and not symbols.counts:
        parts = walk(answer.tree or ZERO)
        indexed = [part.args[0] for part in parts if part.op == "entry" and len(part.args) == 2]
        if any(parts.count(each) > indexed.count(each) for each in indexed):
            raise Undecided("The answer has a symbol with a subscript and without one.")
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


def facts(answer: Sampled, key: Sampled, asked: Asked, is_slip: bool) -> None:
    """Only staff can tell whether the question grants a fact that its author did not declare."""
    symbols, reading = answer.rule.symbols, answer.tree or ZERO
    used = symbols_in(reading) | (symbols_in(key.tree) if key.tree else set(symbols.domains))

    def matters(fact: Fact) -> bool:
        is_idle = fact.kind in RANGES and not (answer.is_piecewise or key.is_piecewise)
        return not is_idle and len(used.intersection(fact.names)) >= min(len(fact.names), 2)

    doubt_facts(symbols, asked.prompt, is_slip, matters, partial(_is_right, reading, key))


def ties(reading: Node, key: Node, symbols: Symbols, asked: Asked, is_slip: bool) -> None:
    """An answer in other symbols than the key's is right if the question relates them."""
    if not is_slip and (has(reading, "member") or has(key, "member")):
        raise Undecided("The answer differs from the key, but the terms of its sums may be tied.")
    used, computed = symbols_in(reading), suspicions(symbols, asked.prompt).computed
    odd = (used ^ symbols_in(key)).difference(symbols.dimensions)
    is_trade = bool(odd & used and odd - used)
    tied = odd & computed if is_trade or not is_slip else set()
    if used and (tied := tied or (odd & used if is_trade and not is_slip else set())):
        raise Undecided(f"The answer may be right if {min(tied)} is tied to the other symbols.")


def stand_ins(answer: Sampled, key: Sampled) -> None:
    """Where the key has a symbol such as Z, the answer may have the formula that it stands for."""
    reading, tree = answer.tree or ZERO, key.tree or ZERO
    absent = symbols_in(tree) - symbols_in(reading) - {*key.rule.symbols.dimensions}
    parts = dict.fromkeys(part for part in walk(reading)[1:] if len(symbols_in(part)) > 1)
    for name, part in islice(product(sorted(absent), parts), _MOST_STAND_INS):
        if is_like(answer, Sampled(substitute(tree, {symbol(name): part}), key.rule)):
            raise Undecided(f"The answer is right only if {name} is {to_text(part)}.")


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
