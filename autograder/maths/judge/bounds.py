"""Judge an asymptotic upper bound in several variables: tight, loose or too small."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import permutations

from autograder.maths.forms.keys import read_keys
from autograder.maths.judge.algebra import Undecided, Undefined
from autograder.maths.judge.dominance import Monomial, is_bounded
from autograder.maths.judge.formula import Asked, Formula
from autograder.maths.judge.growth import Growth, Negative, is_exponential
from autograder.maths.judge.slips import listed
from autograder.maths.printing import to_text
from autograder.maths.read.names import split
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    SOME_CONSTANT,
    E,
    Node,
    apply,
    substitute,
    symbol,
    symbols_in,
    walk,
    with_args,
)
from autograder.verdict import Verdict

_MAX_TERMS = 12
_MAX_BRANCHES = 3
_ROUNDED = re.compile(r"\.(?![27]5$)\d\d")
# T^2/3 may have lost its brackets, and the logarithm of n^(log 7) may be to base 2.
_OPEN_EXPONENT = re.compile(r"\^(?:2/3|3/[24]|\(log\(\d)")
_RISING = frozenset({"add", "mul", "div", "max", "order", "ceil", "log", "sqrt"})
# The leading terms of a bound, under each way that its families can grow.
Rates = list[list[Monomial]]


def tight_bound(
    formula: Formula,
    *,
    floor: str,
    accepted: str | Sequence[str] = (),
    loose: Fraction = Fraction(1, 2),
    slack: str = "",
    free_of: str = "",
    polynomial_in: str = "",
    logarithmic_in: str = "",
) -> Verdict:
    """Right if Ω(`floor`) and O(an `accepted` bound), over all joint growth of the symbols.

    `small` symbols tend to 0 and the others to infinity. A valid bound that is not tight earns
    `loose`. It earns nothing if it is loose by more than the factor `slack` and logarithms, or
    breaks a rule on the symbols named by the last three arguments.
    """
    symbols = formula.symbols
    texts = [floor, *([accepted or floor] if isinstance(accepted, str) else accepted or [floor])]
    is_exact = any(is_exponential(terms) for x in texts for terms in _key_rates(x, symbols, False))
    least, *targets = (_key_rates(text, symbols, is_exact) for text in texts)
    widest = [_key_rates(f"({x}) * ({slack})", symbols, is_exact) for x in texts[1:] if slack]

    def decide(reading: Node) -> Verdict:
        used = symbols_in(reading)
        if banned := used & set(split(free_of)):
            if any(node.op == "min" and symbols_in(node) & banned for node in walk(reading)):
                raise Undecided(f"The bound uses {min(banned)}, but only inside a minimum.")
            return Verdict.wrong(f"The bound must not depend on {min(banned)}.")
        if any(_ROUNDED.search(x) and x not in "".join(texts) for x in _exponents(reading)):
            raise Undecided("The bound has an exponent that may be rounded.")
        if "ε" in symbols.domains and "ε" not in used and E in walk(reading):
            raise Undecided("The bound has e but no ε, and may mean one for the other.")
        try:
            rates = _rates(reading, symbols, is_exact)
        except Negative:
            taken = (node.args[0].name for node in walk(reading) if node.op == "neg")
            if "whole" in map(symbols.domains.get, taken):
                raise Undecided("The bound takes away a count, which may be the lesser.") from None
            return Verdict.wrong("The bound becomes negative, so it is too small to be true.")
        except Undefined:
            return Verdict.wrong("The bound is undefined for some values of its symbols.")
        except Undecided:
            if verdict := by_branches(reading):
                return verdict
            raise
        if _is_tight(rates, least, *targets):
            return Verdict.right()
        doubt_relations(reading)
        if _OPEN_EXPONENT.search(to_text(reading)):
            raise Undecided("The bound has an exponent that can be read in two ways.")
        if is_exact and any(_unknown(rates) != _unknown(key) for key in (least, *targets)):
            raise Undecided("The bound's exponential could not be compared with the key's.")
        if not _is_within(least, rates):
            return Verdict.wrong(f"The bound is too small to be true {_where(least, rates)}.")
        if name := _reaches(rates, polynomial_in, level=-1):
            return Verdict.wrong(f"The bound is exponential in {name}.")
        if name := _reaches(rates, logarithmic_in, level=0):
            return Verdict.wrong(f"The bound has {name} outside a logarithm.")
        if widest and not any(_is_within(_without_logs(rates), limit) for limit in widest):
            return Verdict.wrong(
                f"The bound is valid, but far too loose {_where(rates, targets[0])}."
            )
        return Verdict(loose, f"The bound is valid but loose {_where(rates, targets[0])}.")

    def doubt_relations(reading: Node) -> None:
        trees = [reading, *(read_keys(text, symbols, Asked())[0] for text in texts)]
        given, wanted = map(symbols_in, trees[:2])
        for values, condition in _relations(symbols, formula.asked.prompt, given, wanted):
            try:
                rates = [_rates(substitute(tree, values), symbols, is_exact) for tree in trees]
            except (Negative, Undefined, Undecided):
                continue
            if _is_tight(*rates):
                raise Undecided(f"The bound is right only if {condition}.")

    def by_branches(reading: Node) -> Verdict | None:
        """A minimum is valid if every branch is, and then tight if any one is."""
        try:
            branches = [_rates(branch, symbols, is_exact) for branch in _branches(reading)]
        except (Negative, Undefined):
            return None
        has_tight = any(_is_tight(rates, least, *targets) for rates in branches)
        small = next((rates for rates in branches if not _is_within(least, rates)), None)
        mins = (node.args for node in walk(reading) if node.op == "min")
        is_open = has_tight and all(arg.op == "symbol" for args in mins for arg in args)
        if small and not is_open:
            return Verdict.wrong(f"The bound is too small to be true {_where(least, small)}.")
        # The question may take for granted which of min(n, k) is the least.
        return Verdict.right() if has_tight and not small else None

    return formula.judge(decide)


def _exponents(tree: Node) -> list[str]:
    powers = (node.args[-1] for node in walk(tree) if node.op in ("pow", "exp"))
    return [part.name for power in powers for part in walk(power)]


def _relations(
    symbols: Symbols, prompt: str, given: set[str], wanted: set[str]
) -> Iterator[tuple[dict[Node, Node], str]]:
    """What the question may take for granted, each with the values that make it so."""
    plain = {name: kind for name, kind in symbols.domains.items() if name not in symbols.shapes}
    said = re.sub("[≥>]+", ">", re.sub("[≤<]+", "<", re.sub(r"[\s{}]", "", prompt)))
    for a, b in permutations(sorted(name for name in plain if plain[name] == "whole"), 2):
        if a in given - wanted and b in wanted:
            yield {symbol(a): symbol(b)}, f"{a} is about as large as {b}"
        if a in ("n", "N", "T") or f"{a}>{b}" in said or f"{b}<{a}" in said:
            # Putting n d for n leaves just the growth in which n is at least d.
            yield {symbol(a): apply("mul", symbol(a), symbol(b))}, f"{a} is at least {b}"
    if fixed := sorted(name for name in wanted - given if plain.get(name) == "positive"):
        values = dict.fromkeys(map(symbol, fixed), SOME_CONSTANT)
        yield values, f"it need not show how it depends on {' and '.join(fixed)}"


def _branches(node: Node) -> list[Node]:
    """Formulas whose least is `node`, one for each argument of a minimum that it rises with."""
    if node.op == "min":
        return list(node.args) if len(node.args) <= _MAX_BRANCHES else []
    rising = node.args[:1] if node.op == "div" else node.args
    for place, arg in enumerate(rising if node.op in _RISING else ()):
        if branches := _branches(arg):
            return [with_args(node, place, branch) for branch in branches]
    return []


@lru_cache(maxsize=2048)
def _rates(node: Node, symbols: Symbols, is_exact: bool) -> Rates:
    shapes = (False, True) if symbols.counts else (False,)
    rates = [Growth(symbols, lopsided, is_exact).of(node) for lopsided in shapes]
    if any(len(terms) > _MAX_TERMS for terms in rates):
        raise Undecided("The bound has too many terms to be compared.")
    return rates


@lru_cache(maxsize=256)
def _key_rates(bound: str, symbols: Symbols, is_exact: bool) -> Rates:
    try:
        return _rates(read_keys(bound, symbols, Asked())[0], symbols, is_exact)
    except (Negative, Undefined, Undecided):
        raise ValueError(f"the key {bound!r} must be positive, and its growth plain") from None


def _is_tight(rates: Rates, least: Rates, *targets: Rates) -> bool:
    return _is_within(least, rates) and any(_is_within(rates, target) for target in targets)


def _unknown(rates: Rates) -> set[object]:
    """The factors, such as k^d, that can be compared only with themselves."""
    return {f for terms in rates for monomial in terms for f in monomial if f[0][0].startswith("?")}


def _without_logs(rates: Rates) -> Rates:
    return [[frozenset(f for f in m if f[0][1] < 1) for m in terms] for terms in rates]


def _is_within(small: Rates, large: Rates) -> bool:
    return all(
        is_bounded(monomial, bound)
        for terms, bound in zip(small, large, strict=True)
        for monomial in terms
    )


def _reaches(rates: Rates, names: str, level: int) -> str:
    """One of `names` that the bound holds no deeper in logarithms than `level`."""
    atoms = {atom for terms in rates for monomial in terms for atom, power in monomial if power > 0}
    found = {name for name, depth in atoms if depth <= level}
    return next((name for name in split(names) if name in found), "")


def _where(large: Rates, small: Rates) -> str:
    """Name the variables in which `large` outgrows `small`."""

    def only(name: str, rates: Rates) -> Rates:
        return [[frozenset(f for f in m if f[0][0] == name) for m in terms] for terms in rates]

    names = sorted({v for terms in large + small for monomial in terms for (v, _), _ in monomial})
    alone = [
        name
        for name in names
        if name[0] != "?" and not _is_within(only(name, large), only(name, small))
    ]
    return f"in {listed(alone)}" if alone else "when its variables grow together"
