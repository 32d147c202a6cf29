"""Say what is wrong with a formula, by finding a small change to the key that gives it.

A reason is given only once it has been checked at the sample points. It names symbols, and may
quote the student's own formula, but never quotes the key.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Context, Decimal
from functools import lru_cache
from itertools import combinations, islice

from autograder.maths.judge.comparison import Sampled, agree, agree_at, are_close
from autograder.maths.judge.evaluation import Misfit, Undecided, Undefined
from autograder.maths.judge.sampling import MODERATE, sample_point
from autograder.maths.printing import to_text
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
)
from autograder.reading import NO_REASON

_MOST_CHANGES = 160
_THOROUGH = 24
_MOST_NAMED = 4
_FINGERPRINT = Context(prec=14)
_FUNCTIONS = {
    "exp": "exponential",
    "log": "logarithm",
    "sqrt": "square root",
    "abs": "absolute value",
    "factorial": "factorial",
}
_PAIRS = [("max", "min"), ("largest", "smallest"), ("argmax", "argmin")]
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}

Values = list[Decimal]
# Wrong formulas, each with what is wrong with it.
Mistakes = Sequence[tuple[Sampled, str]]


def why_undefined(failure: Undefined, key: Sampled, answer: Sampled) -> str:
    for turn in key.first_turns if isinstance(failure, Misfit) else ():
        try:
            answer.at(turn)
        except Misfit as misfit:
            shapes = [_shape(shape, key.rule.symbols, turn) for shape in misfit.shapes]
            return f"The shapes do not fit: one cannot {misfit.action} {' and '.join(shapes)}."
        except (Undefined, Undecided):
            continue
    return "The answer is undefined for some values of its symbols."


def slip(answer: Sampled, keys: list[Sampled], known: Mistakes) -> str:
    """The one or two small changes to a key that give the answer, if there are such."""
    return _first(answer, keys, lambda search: search.slips(keys, known))


def difference(
    answer: Sampled, keys: list[Sampled], known: Mistakes, parts: tuple[str, ...]
) -> str:
    """What can be said of an answer that is no slip."""
    found = _first(answer, keys, lambda search: search.differences(keys, known, parts))
    return found or NO_REASON


def _first(answer: Sampled, keys: list[Sampled], find: Callable[["_Search"], Iterator[str]]) -> str:
    for key in keys:
        try:
            if found := next(filter(None, find(_Search(_as_meant(answer, key), key))), ""):
                return found
        except (Undefined, Undecided, ArithmeticError):
            continue
    return ""


def _as_meant(answer: Sampled, key: Sampled) -> Sampled:
    """A vector that is squared where a number belongs stands for its squared length."""
    turn = key.first_turns[0]
    if key.at(turn).shape or not any(answer.at(k).shape for k in answer.defined([turn])):
        return answer
    inner = Sampled(answer.source, answer.rule, "inner")
    return inner if any(not inner.at(k).shape for k in inner.defined([turn])) else answer


class _Search:
    """It looks at a few points, and confirms at more if either formula has a kink."""

    def __init__(self, answer: Sampled, key: Sampled, is_thorough: bool = False) -> None:
        self.answer, self.key, self.rule = answer, key, key.rule
        self.symbols = key.rule.symbols
        self.is_enough = is_thorough or not (answer.is_piecewise or key.is_piecewise)
        shared = answer.defined(key.defined(range(MODERATE)))
        self.turns = list(islice(shared, _THOROUGH if is_thorough else len(key.first_turns)))
        if not self.turns:
            raise Undefined
        self.given, self.wanted = self.values(answer), self.values(key)

    def confirmed(self, find: Callable[["_Search"], str]) -> str:
        found = find(self)
        if self.is_enough or not found:
            return found
        wider = _Search(self.answer, self.key, is_thorough=True)
        return find(wider) if len(wider.given) == len(wider.wanted) else ""

    def values(self, formula: Sampled) -> Values:
        return [value for turn in self.turns for value in formula.at(turn).values]

    def slips(self, keys: list[Sampled], known: Mistakes) -> Iterator[str]:
        turn = self.turns[0]
        shape = self.answer.at(turn).shape
        if all(key.tree and key.at(turn).shape != shape for key in keys) and any(self.given):
            shapes = [_shape(each, self.symbols, turn) for each in (shape, self.key.at(turn).shape)]
            is_transposed = self.key.tree and self.is_answer(
                Sampled(apply("transpose", self.key.tree), self.rule)
            )
            yield "The answer is {}, but it should be {}.".format(
                *shapes
            ) + " It is transposed." * bool(is_transposed)
        if self.key.tree and shape != self.key.at(turn).shape and any(self.given):
            return
        is_formula = not self.key.tree or has(self.key.tree, "symbol")
        if is_formula and len(self.given) == len(self.wanted):
            yield self.confirmed(_Search.as_a_whole)
            yield self.confirmed(lambda search: search.two_at_once(known))
        if self.key.tree and has(self.key.tree, "symbol"):
            yield next(
                (text for changed, text in _changes(self.key) if self.is_answer(changed)), ""
            )

    def differences(
        self, keys: list[Sampled], known: Mistakes, parts: tuple[str, ...]
    ) -> Iterator[str]:
        if not self.key.tree:
            return
        if parts and len(keys) == 1 and self.answer.tree:
            pairs = zip(parts, self.answer.tree.args, self.key.tree.args, strict=False)
            rule = self.rule
            off = [n for n, a, b in pairs if not _agree(Sampled(a, rule), Sampled(b, rule))]
            yield f"What is given for {_listed(off)} is not right." * bool(off)
        if not has(self.key.tree, "symbol") and len(self.given) == len(self.wanted):
            yield self.as_a_number()
        yield self.symbol_out_of_place(keys)
        if has(self.key.tree, "symbol") and len(self.given) == len(self.wanted):
            mistakes = [*known, *_changes(self.key)]
            yield self.confirmed(lambda search: search.two_at_once(mistakes))
            yield self.part_that_differs()
            yield self.number_that_differs()
            if not self.is_enough:
                wider = _Search(self.answer, self.key, is_thorough=True)
                matches = sum(agree_at(self.answer, self.key, turn) for turn in wider.turns)
                yield "The answer is right for some values of its symbols only." * (matches > 1)

    def number_that_differs(self) -> str:
        ours, theirs = (list(walk(each.tree or ZERO)) for each in (self.answer, self.key))
        pairs = zip(ours, theirs, strict=False)
        odd = {
            (a, b) for a, b in pairs if (a.op, a.name, len(a.args)) != (b.op, b.name, len(b.args))
        }
        if len(odd) != 1 or any(node.op != "number" for pair in odd for node in pair):
            return ""
        return f"The number {odd.pop()[0].name} is not right, though the rest is."

    def is_answer(self, formula: Sampled) -> bool:
        try:
            return agree_at(self.answer, formula, self.turns[0]) and _agree(self.answer, formula)
        except (Undefined, Undecided):
            return False

    def holds(self, relation: Callable[[int, Decimal], Decimal]) -> bool:
        """Whether the answer's values are this function of the key's, one by one."""
        try:
            return all(
                _is_same(given, relation(place, wanted))
                for place, (given, wanted) in enumerate(zip(self.given, self.wanted, strict=True))
            )
        except ArithmeticError:
            return False

    def as_a_number(self) -> str:
        if self.holds(lambda _, value: -value):
            return "The sign is wrong."
        if self.answer.tree and has(self.answer.tree, "symbol"):
            return ""
        if not self.key.at(self.turns[0]).shape:
            return f"This is too {'large' if self.given[0] > self.wanted[0] else 'small'}."
        count = len(self.key.at(self.turns[0]).values)
        pairs = zip(self.given[:count], self.wanted, strict=False)
        wrong = sum(not are_close([given], [wanted], self.rule) for given, wanted in pairs)
        return f"{wrong} of the {count} entries {'is' if wrong == 1 else 'are'} off." * bool(wrong)

    def as_a_whole(self) -> str:
        tree, rule = self.key.tree, self.rule
        if self.holds(lambda _, value: -value) or (
            tree and rule.factor != "none" and self.is_answer(Sampled(apply("neg", tree), rule))
        ):
            return "The sign is wrong."
        if not any(self.given):
            return "The answer does not depend on its variables." * bool(rule.variables)
        if factor := _common_ratio(self.given, self.wanted):
            sign = "has the wrong sign, and " * (factor < 0)
            return f"The answer {sign}is off by a constant factor."
        if rule.variables:
            return ""
        if self.holds(lambda _, value: value + self.given[0] - self.wanted[0]):
            return "The answer is off by an added constant."
        for name in sample_point(self.symbols, self.turns[0]).scalars:
            scales = [
                sample_point(self.symbols, turn).scalars[name]
                for turn in self.turns
                for _ in self.key.at(turn).values
            ]
            for power in (1, -1, 2, -2):
                scaled = [
                    w * s**power if s else w for w, s in zip(self.wanted, scales, strict=True)
                ]
                if _common_ratio(self.given, scaled):
                    return f"The answer is off by a factor that depends on {name}."
        return ""

    def symbol_out_of_place(self, keys: list[Sampled]) -> str:
        trees = [key.tree for key in keys if key.tree]
        if len(trees) < len(keys) or not self.answer.tree:
            return ""
        used = symbols_in(self.answer.tree)
        needed = set.intersection(*map(symbols_in, trees)) - used
        spare = used.difference(*map(symbols_in, trees))
        missing = [n for n in sorted(needed) if all(_depends_on(key, n) for key in keys)]
        extra = [name for name in sorted(spare) if _depends_on(self.answer, name)]
        reasons = [f"The answer should depend on {_listed(missing)}."] * bool(missing)
        reasons += [f"The answer should not depend on {_listed(extra)}."] * bool(extra)
        return " ".join(reasons)

    def two_at_once(self, mistakes: Mistakes) -> str:
        """Mistakes in different terms add up, and mistakes in different factors multiply."""
        if self.rule.factor != "none":
            return ""
        place = max(
            range(len(self.key.at(self.turns[0]).values)), key=lambda k: abs(self.wanted[k])
        )
        given, wanted = self.given[place], self.wanted[place]
        firsts = _first_values(mistakes, self.turns[0], place, self.key)
        by_value = {_FINGERPRINT.plus(value): each for value, each in reversed(firsts)}
        for value, (first, text) in firsts:
            partners = [given + wanted - value, given * wanted / value if value else value]
            for is_product, partner in enumerate(partners):
                second, other = by_value.get(_FINGERPRINT.plus(partner), (first, text))
                # Two changes to one term can add up to a third that neither describes.
                is_apart = is_product or _are_apart(self.key.tree, first.tree, second.tree)
                if other != text and is_apart and self.is_both(first, second, bool(is_product)):
                    return f"{text} {other}"
        return ""

    def is_both(self, first: Sampled, second: Sampled, is_product: bool) -> bool:
        try:
            a, b = self.values(first), self.values(second)
        except (Undefined, Undecided):
            return False
        if self.wanted in (a, b) or not len(a) == len(b) == len(self.wanted):
            return False
        return self.holds(lambda k, key: a[k] * b[k] / key if is_product else a[k] + b[k] - key)

    def part_that_differs(self) -> str:
        """A term or factor of the student's that stands where one of the key's belongs."""
        if not (self.answer.tree and self.key.tree):
            return ""
        rule = replace(self.rule, factor="none")
        for op, noun in (("add", "term"), ("mul", "factor"))[: 1 + (not self.rule.variables)]:
            wanted = [
                Sampled(self.key.tree, rule),
                *(Sampled(rest, rule) for _, rest in _parts(self.key.tree, op)),
            ]
            for part, rest in _parts(self.answer.tree, op):
                others = Sampled(rest, rule)
                if not has(rest, "symbol"):
                    continue
                for place, key in enumerate(wanted):
                    if _agree(others, key):
                        fault = "is not right" if place else "should not be there"
                        return f"The {noun} {to_text(part)} {fault}, though the rest is right."
        return ""


def _agree(first: Sampled, second: Sampled) -> bool:
    """Enough for a reason, which decides no mark."""
    try:
        if not second.first_turns or not agree_at(first, second, second.first_turns[0]):
            return False
        if not (first.is_piecewise or second.is_piecewise):
            return agree(first, second)
        return all(agree_at(first, second, turn) for turn in second.defined(range(_THOROUGH)))
    except (Undefined, Undecided):
        return False


def _are_apart(*trees: Node | None) -> bool:
    """Whether the second and the third differ from the first in separate places."""
    key, first, second = trees
    if not (key and first and second):
        return True
    if {first.op, second.op} != {key.op}:
        return False
    ours, theirs = ([arg for arg in key.args if arg not in each.args] for each in (first, second))
    if set(ours).isdisjoint(theirs):
        return bool(ours and theirs)
    if ours != theirs or ours[1:] or not len(key.args) == len(first.args) == len(second.args):
        return False
    return _are_apart(*(each.args[key.args.index(ours[0])] for each in (key, first, second)))


def _is_same(first: Decimal, second: Decimal) -> bool:
    return abs(first - second) <= Decimal("1e-20") * max(abs(first), abs(second))


def _common_ratio(given: Values, wanted: Values) -> Decimal | None:
    pairs = [(a, b) for a, b in zip(given, wanted, strict=True) if a or b]
    if len({b for _, b in pairs}) < 2 or not pairs[0][1]:
        return None
    ratio = pairs[0][0] / pairs[0][1]
    return ratio if all(_is_same(a, b * ratio) for a, b in pairs) else None


def _first_values(
    mistakes: Mistakes, turn: int, place: int, key: Sampled
) -> list[tuple[Decimal, tuple[Sampled, str]]]:
    found = []
    for mistake in mistakes:
        try:
            sample = mistake[0].at(turn)
        except (Undefined, Undecided):
            continue
        if sample.shape == key.at(turn).shape and sample.values[place].is_finite():
            found.append((sample.values[place], mistake))
    return found


@lru_cache(maxsize=1024)
def _depends_on(formula: Sampled, name: str) -> bool:
    symbols = formula.rule.symbols
    if not formula.tree or name in symbols.dimensions or has(formula.tree, "member"):
        return False
    is_whole = symbols.domains[name] == "whole"
    moved = apply("add", symbol(name), ONE) if is_whole else apply("div", symbol(name), TWO)
    try:
        other = Sampled(substitute(formula.tree, {symbol(name): moved}), formula.rule)
        return bool(formula.first_turns) and not agree(other, formula)
    except (Undefined, Undecided):
        return False


def _parts(node: Node, op: str) -> list[tuple[Node, Node]]:
    """Each term, or each factor, with the formula that is left without it."""
    if node.op == op:
        return [
            (arg, node._replace(args=node.args[:k] + node.args[k + 1 :]))
            for k, arg in enumerate(node.args)
        ]
    if op == "mul" and node.op == "div":
        top, bottom = node.args
        return [(top, apply("div", ONE, bottom)), (bottom, top)]
    return []


@lru_cache(maxsize=128)
def _changes(key: Sampled) -> Mistakes:
    """The key with one slip made in it, in each way that people do."""
    assert key.tree
    changes = dict(reversed(list(islice(slips_in(key.tree, key.rule.symbols), _MOST_CHANGES))))
    return [(Sampled(tree, key.rule), text) for tree, text in reversed(changes.items())]


def slips_in(tree: Node, symbols: Symbols) -> Iterator[tuple[Node, str]]:
    if not has(tree, "tuple", "distribution", "set") and tree.op not in CONDITIONS:
        yield apply("transpose", tree), "The answer is transposed."
        yield apply("div", ONE, tree), "The answer is upside down: its reciprocal is needed."
        yield apply("exp", tree), "The logarithm has not been taken."
        yield Node("log", (tree,), "ln"), "The answer is the logarithm of what was asked for."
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
                _with(node, place, changed),
                f"{text[:-1]}, in an exponent." if is_exponent else text,
            )


def _replaced(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    return node._replace(args=tuple(_replaced(arg, old, new) for arg in node.args))


def _with(node: Node, place: int, *new: Node) -> Node:
    return node._replace(args=(*node.args[:place], *new, *node.args[place + 1 :]))


def _local_slips(node: Node) -> Iterator[tuple[Node, str]]:
    op, args = node.op, node.args
    if op == "add":
        for place, term in enumerate(args):
            name = "A term" if has(term, "index") else "A constant term"
            name = f"A term {_in(term)}" if symbols_in(term) else name
            yield _with(node, place), f"{name} is missing."
            yield from ((_with(node, place, t), f"{name} {text}") for t, text in _rescaled(term))
    if op == "add" and len(args) == 2 and args[0] == ONE and args[1].op == "neg":
        yield args[1].args[0], "A quantity stands where 1 minus it belongs."
    if op == "neg" and args[0].op == "add":
        first, *rest = args[0].args
        yield (
            apply("add", apply("neg", first), *rest),
            "A minus sign reaches only the first of its terms.",
        )
    if op == "pow" and args[1] == TWO and symbols_in(args[0]):
        yield apply("abs", args[0]), "An absolute value stands where a square belongs."
    if op in _FUNCTIONS or (op == "call" and len(args) == 2):
        name, inside = _FUNCTIONS.get(op, f"function {node.name}"), args[-1]
        yield inside, f"The {name} is missing."
        for changed, text in _rescaled(inside):
            yield _replaced(node, inside, changed), f"What is inside the {name} {text}"
    if op in ("mul", "div"):
        for place, factor in enumerate(args):
            if symbols_in(factor) and factor.op != "compare":
                yield _with(node, place, ONE), f"A factor {_in(factor)} is missing."
    if op == "mul":
        for place in range(len(args) - 1):
            swapped = (*args[:place], args[place + 1], args[place], *args[place + 2 :])
            yield node._replace(args=swapped), "The matrices are multiplied in the wrong order."
    if op == "div" and symbols_in(args[1]):
        yield apply("mul", *args), f"A factor {_in(args[1])} multiplies where it should divide."
    if op in ("pow", "inverse") and symbols_in(args[0]):
        is_inverse = op == "inverse" or args[1] == MINUS_ONE
        yield (
            args[0],
            "An inverse is missing." if is_inverse else f"A power {_in(args[0])} is wrong.",
        )
    if op == "symbol":
        yield apply("pow", node, TWO), f"A power in {node.name} is wrong."
    if op == "transpose":
        yield args[0], "A transpose is missing."
    if op == "sum" and args[2].name != "∞":
        yield apply("div", node, args[2]), "The answer takes a mean where a sum is needed."
        yield substitute(args[0], {index(node.name): index("i")}), "A sum is missing."
        yield (
            _with(node, 0, apply("pow", args[0], TWO)),
            "The terms of a sum should not be squared.",
        )
        if args[0].op == "pow":
            outside = apply("pow", _with(node, 0, args[0].args[0]), args[0].args[1])
            yield outside, "A power is taken of the whole sum, and not of each term."
        yield node._replace(op="prod"), "The answer takes a product where a sum is needed."
    if op in ("sum", "prod") and not any(part.op == "entry" for part in walk(node)):
        for place in (1, 2):
            for step in (ONE, MINUS_ONE):
                yield _with(node, place, apply("add", args[place], step)), "A limit is off by one."
    if op in _OPPOSITES:
        other = _OPPOSITES[op]
        yield node._replace(op=other), "The answer has a minimum for a maximum, or the reverse."
    if op in ("max", "min") and len(args) == 2 and ZERO in args:
        yield args[args[0] == ZERO], f"The {op} with 0 is missing."
    if op == "compare" and node.name in "<>≤≥":
        yield node._replace(args=args[::-1]), "A condition is the wrong way round."
        yield ONE, "A condition is missing."


def _rescaled(node: Node) -> Iterator[tuple[Node, str]]:
    yield apply("neg", node), "has the wrong sign."
    yield apply("mul", TWO, node), "is off by a constant factor."
    yield apply("div", node, TWO), "is off by a constant factor."


def _in(node: Node) -> str:
    # A sum's limits and an identity matrix's size help nobody to find the term.
    shown = transform(node, _without_sizes)
    names = sorted(symbols_in(shown) or symbols_in(node))
    return f"in {_listed(names if len(names) <= _MOST_NAMED else [*names[-2:], 'others'])}"


def _without_sizes(node: Node) -> Node | None:
    if node.op in REDUCTIONS:
        return transform(node.args[0], _without_sizes)
    return ONE if node.name == "unsized" else None


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]])) if names else ""


def _shape(shape: tuple[int, ...], symbols: Symbols, turn: int) -> str:
    if not shape:
        return "a number"
    sizes = sample_point(symbols, turn).scalars
    names = {int(sizes[name]): name for name in symbols.dimensions if name in sizes}
    height, width = (names.get(size, str(size)) for size in shape)
    if 1 in shape:
        return f"a column of length {height}" if shape[1] == 1 else f"a row of length {width}"
    return f"a matrix that is {height} by {width}"
