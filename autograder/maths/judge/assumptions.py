"""Facts that a question may grant although its author did not declare them.

A fact can only make more formulas equal. So an answer that differs from the key with many facts at
once also differs with any few of them, and only then is it surely wrong.
"""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import lru_cache, reduce
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

from autograder.maths.judge.algebra import Undecided
from autograder.maths.read.names import is_quantity, spelling, stem, unscripted
from autograder.maths.symbols import Symbols

_MOST_WORLDS, _MOST_PAIRS = 24, 80


class _Kind(NamedTuple):
    """What may be so, the letters of which it is usual, and the words that suggest it."""

    says: str
    letters: str
    cue: str


_KINDS = {
    "-1 1": _Kind("is -1 or 1", "yt", r"± ?1|- ?1 ?, ?\+?1|1 ?, ?- ?1|label|rademacher"),
    "0 1": _Kind("is 0 or 1", "yt", r"\{0 ?, ?1\}|0 or 1|binary|boolean|indicator|bernoulli|label"),
    "one_hot": _Kind("is one-hot", "yt", r"one.hot|one.of.k|basis vector"),
    "positive": _Kind(
        "is positive",
        "αγεηλνστ",
        r"positive(?!.(?:semi|def))|non.?negative|responsib|probabilit|counts",
    ),
    "small": _Kind(
        "is between 0 and 1", "pqαβγδεπτ", r"probabilit|discount|[\[(]0 ?, ?1[\])]|fraction|rate"
    ),
    "symmetric": _Kind("is symmetric", ".", r"symmetric|covariance|definite|hessian|kernel|gram"),
    "diagonal": _Kind("is diagonal", "DΛ", r"diag"),
    "projection": _Kind("is a projection", "HP", r"project|idempotent|hat matrix"),
    "orthonormal": _Kind("is orthonormal", "QUVuv", r"ortho|unit|normali[sz]ed|rotation|whiten"),
    "centred": _Kind("has mean 0", "", r"cent[er]+d|zero.mean|mean (?:0|zero)|standardi"),
    "sum_to_one": _Kind(
        "sums to 1", "yŷpqπθα", r"sums? to|probabilit|distribution|softmax|simplex"
    ),
    "orthogonal": _Kind("are orthogonal", "", r"ortho|perpendicular|⊥|\\perp"),
    "mean": _Kind("is the mean of", "", r"(?:sample|empirical) mean|mean of|average|estimat|mle"),
    "centres": _Kind("holds the weighted means of", "μ", "centroid|means"),
    "3 5 7 9 11": _Kind("is odd", "", r"\bodd\b"),
    "2 4 6 8 12": _Kind("is even", "", r"\beven\b"),
    "larger": _Kind("is larger than", ".", "(?!)"),
    "above": _Kind("is larger than", ".", "(?!)"),
    "total": _Kind("is the sum of", ".", "(?!)"),
}
RANGES = ("positive", "small")
# With only these, so many wrong formulas are right that they need a convention or a cue.
_NEVER_GUESSED = (*RANGES, "one_hot", *(kind for kind in _KINDS if not kind.isidentifier()))
_DENIAL = r"(?:\bnot|n't|\bnon)[- ]?(?:(?:necessarily|be|assumed|to|an?) )*"
_POPULATION = r"^(?!.*(?:cent[er]+d|standardi|sample mean)).*(?:gaussian|normal|distribution)"
_SETTING = r"(?<![\w^_|,(+*/-])(?<![-+*/] )({name}) ?= ?"
_ACCENTED = re.compile(r".*[^\x00-\x7f\u0370-\u03ff]")


class Fact(NamedTuple):
    names: tuple[str, ...]
    kind: str

    def __str__(self) -> str:
        first, *rest = self.names
        says = _KINDS[self.kind].says if self.kind in _KINDS else f"is {self.kind}"
        if says.endswith((" of", " than")):
            return f"{first} {says} {' and '.join(rest)}"
        return f"{' and '.join(self.names)} {says.replace('sums', 'sum') if rest else says}"


class Suspicions(NamedTuple):
    """The facts that a convention or the prompt suggests, and the others that are possible."""

    likely: tuple[Fact, ...] = ()
    possible: tuple[Fact, ...] = ()
    # Those that may be defined by the others: ŷ, E[X], and any that the prompt sets.
    computed: frozenset[str] = frozenset()


@lru_cache(maxsize=256)
def suspicions(symbols: Symbols, prompt: str) -> Suspicions:
    clauses = re.split(r";|\.\s| and (?=an? label)", prompt)
    likely, possible = [], []
    for fact in _facts(symbols):
        kind, name = _KINDS[fact.kind], fact.names[0]
        about = " ".join(clause.lower() for clause in clauses if is_named(name, clause))
        about = about or prompt.lower() * (name in ("x", "X"))  # The data often go unnamed.
        is_cued = re.search(kind.cue, re.sub(f"{_DENIAL}(?:{kind.cue})", "", about))
        if fact.kind == "positive":
            is_cued = is_cued or re.search(
                rf"{re.escape(spelling(name))} ?[>≥] ?0", unscripted(prompt)
            )
        is_denied = re.search(_DENIAL + fact.kind, about)
        # A sample from a distribution with mean 0 does not have that mean itself.
        if fact.kind == "centred" and is_cued and re.search(_POPULATION, about):
            continue
        if is_cued or (_is_usual(fact, symbols) and not is_denied):
            likely.append(fact)
        elif not is_denied and fact.kind not in _NEVER_GUESSED and not _is_odd(fact, symbols):
            possible.append(fact)
    computed = {name for name in symbols.domains if is_quantity(name) or _ACCENTED.match(name)}
    for name in sorted(symbols.domains.keys() - symbols.dimensions):
        setting = _SETTING.format(name=re.escape(spelling(name)))
        if re.search(setting, unscripted(prompt)):
            computed.add(name)
        if value := re.search(
            rf"{setting}(-?\d+(?:\.\d+)?)(?![\w/|)^]|\.\d| ?[-+*])", unscripted(prompt)
        ):
            likely.append(Fact((name,), value[2]))
    likely += _orders(symbols, unscripted(prompt))
    likely.sort(key=lambda fact: fact.kind)
    return Suspicions(tuple(likely), tuple(possible), frozenset(computed))


def is_named(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(stem(name))}(?![a-z]{{2}})", unscripted(text)))


def _orders(symbols: Symbols, prompt: str) -> Iterator[Fact]:
    """The numbers that the prompt compares, or gives as the ends of an interval."""
    plain = sorted(symbols.domains.keys() - symbols.shapes - {*symbols.dimensions})
    for high, low in permutations(plain if re.search(r"[<>≤≥\[U]", prompt) else (), 2):
        a, b = (rf"(?<!\w){re.escape(spelling(name))}(?!\w)" for name in (low, high))
        said = rf"{a} ?[<≤]+ ?{b}|{b} ?[>≥]+ ?{a}|(?:\[|U\w* ?\(){a}, ?{b}[\])]"
        if symbols.domains[high] == symbols.domains[low] and re.search(said, prompt):
            yield Fact((high, low), "above")


def _is_usual(fact: Fact, symbols: Symbols) -> bool:
    letters, shape = _KINDS[fact.kind].letters, symbols.shapes.get(fact.names[0], ())
    if fact.kind == "sum_to_one" and not shape:
        return True
    if fact.kind == "0 1" and symbols.domains[fact.names[0]] == "positive":
        return False
    return letters == "." or fact.names[0][0] in letters


def _is_odd(fact: Fact, symbols: Symbols) -> bool:
    """An example x has length 1, or sums to 1, only where the question says so."""
    name, is_scaled = fact.names[0], fact.kind in ("orthonormal", "sum_to_one")
    return is_scaled and name[0] in "xy" and len(symbols.shapes[name]) == 1


def _facts(symbols: Symbols) -> Iterator[Fact]:
    free = [
        name
        for name, domain in symbols.domains.items()
        if name not in symbols.properties and name not in symbols.dimensions
        if domain not in ("listed", "constant") and name != symbols.variate
    ]
    for shape in dict.fromkeys(symbols.shapes.values()):
        if len(set(shape)) == 2 and set(shape) <= symbols.domains.keys():
            yield from (Fact(shape, "larger"), Fact(shape[::-1], "larger"))
    groups: dict[object, list[str]] = {}
    for name in free:
        shape, domain = symbols.shapes.get(name, ()), symbols.domains[name]
        is_real, is_square = domain == "real", len(shape) == 2 and shape[0] == shape[1]
        is_array = bool(shape) and domain != "whole" and name not in symbols.counts
        is_share = domain == "small" or name[0] in "pqθπφ"
        applies = {
            "-1 1": is_real, "0 1": domain != "whole" and (bool(shape) or not is_share),
            "positive": is_real,
            "small": not shape and domain in ("real", "positive"),
            "one_hot": is_array, "3 5 7 9 11": domain == "whole", "2 4 6 8 12": domain == "whole",
            "symmetric": is_square, "diagonal": is_square, "projection": is_square,
            "orthonormal": is_array and is_real, "centred": bool(shape) and is_real,
            "sum_to_one": is_array or (bool(shape) and domain != "real"),
        }  # fmt: skip
        yield from (Fact((name,), kind) for kind, does in applies.items() if does)
        for other in free if name[0] in "μm" and domain in ("real", "positive") else ():
            if other in symbols.shapes and symbols.shapes[other][1:] == shape:
                yield Fact((name, other), "mean")
        for data, weights in permutations(symbols.shapes, 2) if name[0] in "μmc" else ():
            (count, *width), (size, *parts) = symbols.shapes[data], symbols.shapes[weights]
            if parts and count == size != parts[0] and (*parts, *width) == shape:
                yield Fact((name, data, weights), "centres")
        if len(shape) == 1 and is_array and is_real:
            groups.setdefault(shape, []).append(name)
        elif not shape and not is_quantity(name):
            groups.setdefault("p" if name in ("p", "q") else stem(name).lower(), []).append(name)
    for key, names in groups.items():
        first, *rest = sorted(names, key=len)
        domains = {symbols.domains[name] for name in names}
        if rest and isinstance(key, tuple):
            yield Fact(tuple(names), "orthogonal")
        elif rest[1:] and len(first) < len(rest[0]) and "real" not in domains:
            yield Fact((first, *rest), "total")
        elif rest and (domains == {"small"} or (key in ("p", "π") and "whole" not in domains)):
            yield Fact(tuple(names), "sum_to_one")


def doubt_facts(
    symbols: Symbols,
    prompt: str,
    is_explained: bool,
    matters: Callable[[Fact], bool],
    is_right: Callable[[Symbols], bool],
    also: tuple[Fact, ...] = (),
) -> None:
    """Raise Undecided with the fewest facts that make an answer right, if any do.

    Facts that nothing suggests are not tried on an answer that is better explained, as by a slip.
    """
    likely, possible, _ = suspicions(symbols, prompt)
    facts = (
        tuple(fact for fact in each if fact.kind == "larger" or matters(fact))
        for each in ((*likely, *also), () if is_explained else possible)
    )
    for world in _worlds(symbols, *facts):
        if not is_right(_assuming(symbols, world)):
            continue
        for fact in world:
            fewer = tuple(other for other in world if other != fact)
            world = fewer if fewer and is_right(_assuming(symbols, fewer)) else world
        raise Undecided(f"The answer is right only if {' and '.join(map(str, world))}.")


@lru_cache(maxsize=256)
def _worlds(
    symbols: Symbols, likely: tuple[Fact, ...], possible: tuple[Fact, ...]
) -> list[tuple[Fact, ...]]:
    """A symbol has one fact at a time. Some leave a formula no value, so each is also alone."""
    options: dict[frozenset[str], list[Fact]] = {}
    for fact in likely:
        options.setdefault(frozenset(fact.names), []).append(fact)
    fullest = list(islice(product(*options.values()), _MOST_WORLDS))
    worlds = [*fullest, *((fact,) for fact in (*likely, *possible))]
    guesses: list[tuple[Fact, ...]] = [*zip(possible)]
    # Several unusual facts hold of matrices together, or of vectors.
    for axes in (2, 1):
        group = [f for f in possible if len(symbols.shapes.get(f.names[0], ())) == axes]
        group = [fact for fact in group if fact.kind != "sum_to_one"]
        guesses += [*islice(combinations(group, 2), _MOST_PAIRS)]
        guesses += [tuple(fact for fact in group if fact.kind == kind) for kind in _KINDS]
    for unusual in guesses:
        worlds.append(tuple({fact.names: fact for fact in (*fullest[0], *unusual)}.values()))
    return [world for world in dict.fromkeys(worlds) if world]


@lru_cache(maxsize=1024)
def _assuming(symbols: Symbols, facts: tuple[Fact, ...]) -> Symbols:
    return reduce(_with, facts, symbols)


def _with(symbols: Symbols, fact: Fact) -> Symbols:
    (name, *others), kind = fact
    if others:
        return symbols.assuming(ties=(*symbols.ties, (kind, fact.names)))
    if kind in RANGES:
        return symbols.assuming(domains=symbols.domains | {name: kind})
    if kind == "one_hot":
        return _assuming(symbols, (Fact((name,), "sum_to_one"), Fact((name,), "0 1")))
    if kind.isidentifier():
        return symbols.assuming(properties=symbols.properties | {name: kind})
    values = symbols.values | {name: tuple(map(Decimal, kind.split()))}
    return symbols.assuming(domains=symbols.domains | {name: "listed"}, values=values)
