"""When an answer that differs from the key may still be right. Each doubt raises Undecided."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice, product
from math import prod

from autograder.maths.judge.algebra import Undecided, Undefined
from autograder.maths.judge.assumptions import RANGES, Fact, doubt_facts, is_named, suspicions
from autograder.maths.judge.comparison import EXACT, Sampled, agree_at, common_turns
from autograder.maths.judge.conventions import IS_ROUNDED, rounded
from autograder.maths.judge.evaluation import DIGITS
from autograder.maths.judge.formula import Likely
from autograder.maths.judge.matching import is_any, is_like
from autograder.maths.judge.sampling import CONTINUOUS, FRAMES, MODERATE, POINTS
from autograder.maths.printing import to_text
from autograder.maths.read.arrays import rank
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    ONE,
    SOME_CONSTANT,
    ZERO,
    Node,
    apply,
    has,
    is_endless,
    last_digit,
    substitute,
    symbol,
    symbols_in,
    transform,
    walk,
)

_MOST_STAND_INS = 60
_FINE, _FAR_OFF = 400, 3
_LENGTHENING = ("pow", "factorial", "binom")
_ARITHMETIC = frozenset({"number", "add", "neg", "mul", "star", "div", *_LENGTHENING})
_CURVED = ("exp", "log", "call")
_CASES = frozenset({"max", "min", "compare", "sign", "floor", "ceil"})
# Where a prompt may grant a fact in a way that no cue knows.
_GRANTS = re.compile(r"(?i)^$|=|assum|suppos|above|previous|before|\bpart\b")


def rounding(answer: Sampled, keys: list[Sampled], is_exact: bool) -> None:
    """Staff say whether a rounded number will do, if it is right to the digits that it shows."""
    for key in keys:
        if (loose := rounded(answer, key, is_exact)) is not key and is_like(answer, loose):
            raise Likely(IS_ROUNDED)


def closeness(answer: Sampled, keys: list[Sampled], is_exact: bool) -> None:
    """An answer may agree with a key only because what sets them apart is small."""
    trees = [each.tree for each in (answer, *keys)]
    # 2^100 and 2^100 - 1 share more digits than are compared.
    is_long = all(map(_is_arithmetic, trees)) and has(apply("add", *trees), *_LENGTHENING)
    if is_exact and is_long and not any(_agree_finely(answer, key) for key in keys):
        raise Undecided("The answer differs from the key, but only in its last digits.")
    if is_exact or not all(key.is_typed for key in keys):
        return
    # A tolerance is for rounding, and 1/101 is no rounding of 1/102.
    is_fraction = has(answer.tree, "div", "symbol") and not any(map(last_digit, trees))
    exact = (key.under(rtol=EXACT, atol=Decimal(0)) for key in keys)
    if is_fraction and not any(is_like(answer, key) for key in exact):
        raise Likely("The answer is within the tolerance, but it is exact and not the key.")
    # In 0.4 x + 100 the slope shows only where x is large.
    is_relative = has(answer.tree, "symbol") and answer.rule.rtol > EXACT
    if is_relative and all(_strays(answer, key) for key in keys):
        raise Undecided("The answer is within the tolerance only where its symbols are small.")


def _is_arithmetic(tree: Node) -> bool:
    return tree.op in _ARITHMETIC and "." not in tree.name and all(map(_is_arithmetic, tree.args))


def _agree_finely(answer: Sampled, key: Sampled) -> bool:
    ours, theirs = (each.measure(key.points(0), _FINE).values[0] for each in (answer, key))
    return ours == theirs or abs(ours - theirs) <= (abs(theirs) + 1).scaleb(DIGITS - _FINE)


def _strays(answer: Sampled, key: Sampled) -> bool:
    turns = answer.defined(key.defined(range(MODERATE, POINTS)))
    loose = key.under(rtol=_FAR_OFF * key.rule.rtol)
    return sum(not agree_at(answer, loose, turn) for turn in turns) > _FAR_OFF


def shape(answer: Sampled, key: Sampled) -> None:
    """What was read entry by entry, or as arithmetic, may have been meant in another shape."""
    symbols, parts = answer.rule.symbols, walk(answer.tree)
    for node in parts:
        ranks = {arg.op: rank(arg, symbols) for arg in node.args}
        if node.op == "compare" and ranks.get("symbol") and "index" in ranks:
            raise Undecided("The answer compares a whole vector with an index.")
        if node.op in ("mul", "div") and "distribution" in ranks:
            raise Undecided("The answer has a density that does not name its variable.")
        if node.op == "prod" and key.shape and rank(node, symbols) == 2:
            raise Undecided("The answer has a product of matrices, which may run either way.")
        if node.op in ("trace", "det") and 2 in (ranks.get("log"), ranks.get("exp")):
            raise Undecided("The answer may mean the logarithm or exponential of a whole matrix.")
    if answer.first_turns and answer.shape and not key.shape and not symbols.counts:
        indexed = [part.args[0] for part in parts if part.op == "entry" and len(part.args) == 2]
        if any(parts.count(each) > indexed.count(each) for each in indexed):
            raise Undecided("The answer has a symbol with a subscript and without one.")
    if key.shape and not has(answer.tree, "symbol", "index"):
        is_unlike = not answer.first_turns or answer.shape != key.shape
        if is_unlike and sum(node.op == "number" for node in parts) == prod(key.shape):
            raise Undecided("The answer has as many numbers as the key, but in another shape.")


def kind(answer: Sampled, keys: list[Sampled]) -> None:
    """Values cannot tell whether these differ from the key."""
    reading, key = answer.tree, keys[0]
    if not answer.rule.allows_term and SOME_CONSTANT in walk(reading):
        raise Undecided("The answer has a constant that it does not give.")
    if not (trees := [key.tree for key in keys if key.is_typed]):
        return
    for turn in islice(answer.defined(key.first_turns), 0 if key.rule.symbols.counts else 1):
        for entry, whole in ((answer, key), (key, answer)):
            counts = [len(each.indices) for each in (entry, whole)]
            axes = [sum(size > 1 for size in each.at(turn).shape) for each in (entry, whole)]
            if whole.is_typed and counts[0] > counts[1] and axes[0] < axes[1]:
                raise Undecided("Of the answer and the key, one gives an entry and one the whole.")
    if all((tree.op == "distribution") != has(reading, "distribution") for tree in trees):
        raise Undecided("Of the answer and the key, only one names a distribution.")
    if reading.op == "distribution" and all(tree.name != reading.name for tree in trees):
        raise Undecided("The answer names another distribution, which may be the same.")
    if reading.op == "set" and any(
        is_like(*(key.like(each._replace(name="distinct")) for each in (reading, tree)))
        for tree in trees
    ):
        raise Likely("The answer has the right values, but not each as often as the key.")


def require_closed_form(reading: Node, keys: list[Sampled]) -> None:
    """An integral that is left standing has the key's value, but may be only the question."""
    if is_endless(reading) and not any(is_endless(key.tree) for key in keys):
        raise Undecided("The answer has an integral or an infinite sum that is not worked out.")


def cases(answer: Sampled, key: Sampled, prompt: str) -> None:
    """The question may be about one case, such as x ≥ 0, and the answer may cover the others."""
    for node in _further_cases(answer, key, prompt):
        domains = {answer.rule.symbols.domains[name] for name in symbols_in(node)}
        if node.name in ("=", "≠") and not domains.isdisjoint(CONTINUOUS):
            raise Undecided("The answer tests for a value, but its symbol may have any value.")
    if _is_right_in_a_case(answer, key, prompt):
        raise Undecided("The answer is right in one of its cases, which may be the one asked for.")


def _is_right_in_a_case(answer: Sampled, key: Sampled, prompt: str) -> bool:
    turns = common_turns(answer, key) if _further_cases(answer, key, prompt) else ()
    return any(agree_at(answer, key, turn) for turn in turns)


def _further_cases(answer: Sampled, key: Sampled, prompt: str) -> list[Node]:
    """The answer's kinks, if the key has none."""
    # An absolute value is more often a slip than a second case.
    ops = _CASES | {"abs", "bars", "sqrt"} if re.search("[<>≤≥]", prompt) else _CASES
    kinks = [node for node in answer.kinks if node.op in ops]
    if not kinks or any(node.op in {*_CASES, "abs", "bars"} for node in key.kinks):
        return []
    # Only the question could have set a threshold such as 1000.
    numbers = {part.name for node in kinks for part in node.args if part.op == "number"}
    return kinks if all(each in ("0", "1", "0.5") or each in prompt for each in numbers) else []


def facts(answer: Sampled, key: Sampled, prompt: str, is_slip: bool) -> None:
    """Only staff can tell whether the question grants a fact that its author did not declare."""
    symbols = answer.rule.symbols
    used = symbols_in(answer.tree) | (symbols_in(key.tree) if key.is_typed else {*symbols.domains})

    is_objective = key.rule.allows_term and key.rule.factor == "any"

    def matters(fact: Fact) -> bool:
        is_idle = fact.kind in (*RANGES, "above") and not (answer.is_piecewise or key.is_piecewise)
        # What binds the unknowns of an objective is among its constraints.
        is_idle |= is_objective and not key.rule.variables.isdisjoint(fact.names)
        return not is_idle and len(used.intersection(fact.names)) >= min(len(fact.names), 2)

    # An author who knows a fact that shortens the key has used it, or says so.
    is_short = len(walk(answer.tree)) <= len(walk(key.tree)) and not _GRANTS.search(prompt)
    doubt_facts(
        symbols, prompt, is_slip or is_short, matters, partial(_is_right, answer.tree, key, prompt)
    )


def ties(answer: Sampled, key: Sampled, prompt: str, is_slip: bool) -> None:
    """An answer in other symbols than the key's is right if the question relates them."""
    symbols, used = answer.rule.symbols, symbols_in(answer.tree)
    if not key.is_typed:
        return
    if not is_slip and (has(answer.tree, "member") or has(key.tree, "member")):
        raise Undecided("The answer differs from the key, but the terms of its sums may be tied.")
    # An index may stand for a one-hot vector.
    used |= answer.indices - key.indices
    odd = (used ^ symbols_in(key.tree)).difference(symbols.dimensions)
    is_trade = bool(odd & used and odd - used)
    tied = odd & suspicions(symbols, prompt).computed if is_trade or not is_slip else set()
    if not tied and not is_slip:
        tied = odd & used if is_trade else _one_sided(answer, key, prompt, odd - answer.indices)
    if used and tied:
        raise Undecided(f"The answer may be right if {min(tied)} is tied to the other symbols.")


def _one_sided(answer: Sampled, key: Sampled, prompt: str, odd: set[str]) -> set[str]:
    """Of the symbols that only one of the two has, those that may stand for a formula."""
    if not has(key.tree, "symbol") or not odd:
        return set()
    if odd <= symbols_in(key.tree):  # The answer may have written them out.
        return odd if 2 * len(walk(answer.tree)) > 3 * len(walk(key.tree)) else set()
    hidden = {x for node in walk(answer.tree) if node.op in _CURVED for x in symbols_in(node)}
    named = {name for name in odd if is_named(name, prompt)}
    return odd & hidden or (set() if not named or _is_put_on(answer, key, odd) else named)


def _is_put_on(answer: Sampled, key: Sampled, spare: set[str]) -> bool:
    """Whether the spare symbols are only terms or factors, put on to a multiple of the key."""
    parts = [x for x in walk(answer.tree) if x.op == "entry" or not x.args]
    names = {x: name for x in parts if (name := (x.args[0] if x.args else x).name) in spare}
    for values in islice(product((ZERO, ONE), repeat=len(spare)), _MOST_STAND_INS):
        chosen = dict(zip(sorted(spare), values, strict=True))
        bare = transform(answer.tree, {x: chosen[name] for x, name in names.items()}.get)
        if any(
            is_like(key.like(x), key.under(factor="number")) for x in (bare, apply("neg", bare))
        ):
            return True
    return False


def stand_ins(answer: Sampled, key: Sampled) -> None:
    """Where the key has a symbol such as Z, the answer may have the formula that it stands for."""
    symbols, used = key.rule.symbols, symbols_in(answer.tree)
    absent = symbols_in(key.tree).difference(used, symbols.dimensions)
    vectors = (name for name in sorted(used) if len(symbols.shapes.get(name, ())) == 1)
    parts = dict.fromkeys(Node("entries", (symbol(name),), "sum") for name in vectors)
    parts |= dict.fromkeys(part for part in walk(answer.tree)[1:] if len(symbols_in(part)) > 1)
    for name, part in islice(product(sorted(absent), parts), _MOST_STAND_INS):
        fits = part.op != "entries" or name not in symbols.shapes
        if fits and is_like(answer, key.like(substitute(key.tree, {symbol(name): part}))):
            raise Undecided(f"The answer is right only if {name} is {to_text(part)}.")


def _is_right(reading: Node, key: Sampled, prompt: str, symbols: Symbols) -> bool:
    """Whether the facts make the answer right, and leave something of the key to ask for."""
    assumed = _assumed(key, symbols)
    answer = assumed.like(reading)
    try:
        if has(reading, "transpose") and (turns := [*answer.defined(key.first_turns[:1])]):
            is_row = answer.at(turns[0]).shape[:1] == (1,) != key.at(turns[0]).shape[:1]
            answer = assumed.like(apply("transpose", reading)) if is_row else answer
        turn = next(answer.defined(assumed.defined(range(FRAMES))), None)
        is_discrete = symbols.values != key.rule.symbols.values
        if is_discrete and _is_right_in_a_case(answer, assumed, prompt):
            return True
        if turn is None or _is_far(answer, assumed, turn):
            return False
        return (_vanishes(key) or not _vanishes(assumed)) and is_any(answer, [assumed])
    except (Undefined, Undecided) as failure:
        return isinstance(failure, Likely)


def _is_far(answer: Sampled, key: Sampled, turn: int) -> bool:
    is_alike = answer.at(turn).shape == key.at(turn).shape and not answer.indices
    return is_alike and not agree_at(answer, key.under(atol=key.rule.atol + EXACT), turn)


def _vanishes(formula: Sampled) -> bool:
    return all(abs(x) < EXACT for turn in formula.first_turns for x in formula.at(turn).values)


@lru_cache(maxsize=2048)
def _assumed(key: Sampled, symbols: Symbols) -> Sampled:
    return Sampled(key.source, replace(key.rule, symbols=symbols))
