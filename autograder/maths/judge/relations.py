"""What a question may say of its symbols, beyond their domains, that would make an answer right."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, product

from autograder.maths.judge.algebra import Likely, Undecided, Undefined
from autograder.maths.judge.assumptions import RANGES, Fact, doubt_facts, is_named, suspicions
from autograder.maths.judge.comparison import EXACT, Sampled, agree_at, common_turns
from autograder.maths.judge.matching import is_any, is_like
from autograder.maths.judge.sampling import CONTINUOUS, FRAMES, outcomes_of
from autograder.maths.printing import to_text
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    FEW,
    ONE,
    ZERO,
    Node,
    apply,
    has,
    substitute,
    symbol,
    symbols_in,
    transform,
    walk,
)

_MOST_STAND_INS = 60
_CURVED = ("exp", "log", "call")
_CASES = frozenset({"max", "min", "compare", "sign", "floor", "ceil"})
_COMPARES = re.compile(r"[<>≤≥]|negative|positive|\bthan\b|at (?:least|most)")
# Where a prompt may grant a fact in a way that no cue knows.
_GRANTS = re.compile(r"(?i)^$|=|assum|suppos|above|previous|before|\bpart\b")


def doubt_relations(answer: Sampled, key: Sampled, prompt: str, is_slip: bool) -> None:
    """Raise Undecided if there is such a thing. A slip explains an answer better than most."""
    _doubt_facts(answer, key, prompt, is_slip)
    symbols = key.rule.symbols
    for node in _further_cases(answer, key, prompt):
        domains = {symbols.domains[name] for name in symbols_in(node)}
        if node.name in ("=", "≠") and not domains.isdisjoint(CONTINUOUS):
            raise Undecided("The answer tests for a value, but its symbol may have any value.")
    if _is_right_in_a_case(answer, key, prompt):
        raise Undecided("The answer is right in one of its cases, which may be the one asked for.")
    if not key.is_typed:
        return
    is_explained = is_slip and not (symbols.has_any_function and has(answer.tree, "integral"))
    if not is_explained and _may_be_tied(apply("add", answer.tree, key.tree), symbols):
        raise Undecided("The answer differs from the key, but more may be known of its terms.")
    if tied := _tied(answer, key, prompt, is_slip):
        raise Undecided(f"The answer may be right if {min(tied)} is tied to the other symbols.")
    for short, long in () if is_slip else ((key, answer), (answer, key)):
        for name, part in islice(_stand_ins(short, long), _MOST_STAND_INS):
            if is_like(long, key.like(substitute(short.tree, {symbol(name): part}))):
                meant = to_text(part) if long is answer else "a part of the key"
                raise Undecided(f"The answer is right only if {name} is {meant}.")


def _may_be_tied(tree: Node, symbols: Symbols) -> bool:
    """Whether it has quantities or functions of which the question may know more than we do.

    All is known of the greatest Q(s, a), and of a sum over the outcomes of one probability.
    """
    members = [node for node in walk(tree) if node.op == "member"]
    if not members:
        return symbols.has_any_function and has(tree, "call")
    sums = [node for node in walk(tree) if node.op in ("sum", "prod", "integral")]
    shares = [name for name in symbols_in(tree) if name[0] in "Ppπ"]
    is_plain = all("(" in x.args[0].name and not has(x, "number") for x in members)
    is_whole = len(shares) == 1 and bool(outcomes_of(shares[0], symbols))
    is_whole = is_whole and all(node.args[2] == FEW for node in sums)
    return not (is_plain and (is_whole or not (sums or shares)))


def _doubt_facts(answer: Sampled, key: Sampled, prompt: str, is_slip: bool) -> None:
    rule, symbols = key.rule, key.rule.symbols
    used = symbols_in(answer.tree) | (symbols_in(key.tree) if key.is_typed else {*symbols.domains})
    # What binds the unknowns of an objective is among its constraints.
    used -= rule.variables if rule.allows_term and rule.factor == "any" else set()

    def matters(fact: Fact) -> bool:
        is_idle = fact.kind in (*RANGES, "above") and not (answer.is_piecewise or key.is_piecewise)
        return not is_idle and len(used.intersection(fact.names)) >= min(len(fact.names), 2)

    # An author who knows a fact that shortens the key has used it, or says so.
    is_short = len(walk(answer.tree)) <= len(walk(key.tree)) and not _GRANTS.search(prompt)
    is_right = partial(_is_right, answer, key, prompt)
    doubt_facts(symbols, prompt, is_slip or is_short, matters, is_right)


def _is_right(given: Sampled, key: Sampled, prompt: str, symbols: Symbols) -> bool:
    """Whether the facts make the answer right, and leave something of the key to ask for."""
    assumed = _assumed(key, symbols)
    is_row = given.shape[:1] == (1,) != key.shape[:1] and has(given.tree, "transpose")
    answer = assumed.like(apply("transpose", given.tree) if is_row else given.tree)
    try:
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


def _is_right_in_a_case(answer: Sampled, key: Sampled, prompt: str) -> bool:
    """The question may be about one case, such as x ≥ 0, and the answer may cover the others."""
    turns = common_turns(answer, key) if _further_cases(answer, key, prompt) else ()
    return any(agree_at(answer, key, turn) for turn in turns)


def _further_cases(answer: Sampled, key: Sampled, prompt: str) -> list[Node]:
    """The answer's kinks, if the key has none."""
    # An absolute value is more often a slip than a second case.
    ops = _CASES | {"abs", "bars", "sqrt"} if _COMPARES.search(prompt) else _CASES
    kinks = [node for node in answer.kinks if node.op in ops]
    if not kinks or any(node.op in {*_CASES, "abs", "bars"} for node in key.kinks):
        return []
    # Only the question could have set a threshold such as 1000.
    numbers = {part.name for node in kinks for part in node.args if part.op == "number"}
    return kinks if all(each in ("0", "1", "0.5") or each in prompt for each in numbers) else []


def _tied(answer: Sampled, key: Sampled, prompt: str, is_slip: bool) -> set[str]:
    """Of the symbols that only one of the two has, those that may stand for a formula."""
    symbols, ours, theirs = key.rule.symbols, symbols_in(answer.tree), symbols_in(key.tree)
    spare, absent = (
        (x - y).difference(symbols.dimensions) for x, y in ((ours, theirs), (theirs, ours))
    )
    # An index may be traded for a one-hot vector.
    traded = spare | (answer.indices - key.indices) if absent else set()
    computed = (spare | absent) & suspicions(symbols, prompt).computed
    if is_slip or not ours:
        return computed if traded else set()
    if computed or traded or not theirs:
        return computed or traded
    if absent:  # A much longer answer may have written them out.
        return absent if 2 * len(walk(answer.tree)) > 3 * len(walk(key.tree)) else set()
    hidden = {x for node in walk(answer.tree) if node.op in _CURVED for x in symbols_in(node)}
    named = {name for name in spare if is_named(name, prompt)}
    return spare & hidden or (named if named and not _is_put_on(answer, key, spare) else set())


def _is_put_on(answer: Sampled, key: Sampled, spare: set[str]) -> bool:
    """Whether the spare symbols are only terms or factors, put on to the key or its negative."""
    parts = [x for x in walk(answer.tree) if x.op == "entry" or not x.args]
    names = {x: name for x in parts if (name := (x.args[0] if x.args else x).name) in spare}
    for values in islice(product((ZERO, ONE), repeat=len(spare)), _MOST_STAND_INS):
        chosen = dict(zip(sorted(spare), values, strict=True))
        bare = transform(answer.tree, {x: chosen[name] for x, name in names.items()}.get)
        if any(is_like(key.like(tree), key) for tree in (bare, apply("neg", bare))):
            return True
    return False


def _is_compound(part: Node) -> bool:
    return part.op == "diag" or sum(node.op == "symbol" for node in walk(part)) > 1


def _stand_ins(short: Sampled, long: Sampled) -> Iterator[tuple[str, Node]]:
    """Each symbol that only one has, such as Z, with the other's formulas that it may stand for."""
    symbols, used = short.rule.symbols, symbols_in(long.tree)
    vectors = [symbol(name) for name in sorted(used) if len(symbols.shapes.get(name, ())) == 1]
    parts = dict.fromkeys(part for part in walk(long.tree)[1:] if _is_compound(part))
    for name in sorted(symbols_in(short.tree).difference(used, symbols.dimensions)):
        totals = [Node("entries", (each,), "sum") for each in vectors if name not in symbols.shapes]
        yield from product([name], [*totals, *parts])
