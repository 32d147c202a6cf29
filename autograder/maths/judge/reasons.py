"""Say what is wrong with a formula, by finding a small change to the key that gives it.

A reason is given only once it has been checked at the sample points. It names symbols, and may
quote the student's own formula, but never quotes the key.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Context
from functools import lru_cache
from itertools import islice, product

from autograder.maths.judge.algebra import Misfit, Undecided, Undefined
from autograder.maths.judge.comparison import Sampled, agree, agree_at, are_close, common_turns
from autograder.maths.judge.sampling import MODERATE, sample_point
from autograder.maths.judge.slips import is_seen_in, listed, slips_in
from autograder.maths.printing import to_text
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    ONE,
    TWO,
    Node,
    apply,
    has,
    minus,
    number,
    substitute,
    symbol,
    symbols_in,
    walk,
    with_args,
)
from autograder.reading import NO_REASON

_MOST_CHANGES = 160
_MOST_TURNS, _THOROUGH = 3, 24
_FINGERPRINT = Context(prec=14)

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


def slip(answer: Sampled, keys: list[Sampled], known: Mistakes) -> str | None:
    """The one or two small changes to a key that give the answer; or "" if they do by chance."""
    chance = None
    for found in _searched(answer, keys, lambda search: search.slips(keys, known)):
        if found:
            return found
        chance = found
    return chance


def difference(
    answer: Sampled, keys: list[Sampled], known: Mistakes, parts: tuple[str, ...]
) -> str:
    """What can be said of an answer that is no slip."""
    reasons = _searched(answer, keys, lambda search: search.differences(keys, known, parts))
    if found := next(filter(None, reasons), ""):
        return found
    for key in keys:
        turns = common_turns(answer, key) if answer.is_piecewise or key.is_piecewise else ()
        if sum(agree_at(answer, key, turn) for turn in islice(turns, _THOROUGH)) > 1:
            return "The answer is right for some values of its symbols only."
    return NO_REASON


def _searched(
    answer: Sampled, keys: list[Sampled], find: Callable[["_Search"], Iterator[str]]
) -> Iterator[str]:
    for key in keys:
        with suppress(Undefined, Undecided, ArithmeticError):
            yield from find(_Search(_as_meant(answer, key), key))


def _as_meant(answer: Sampled, key: Sampled) -> Sampled:
    """A vector that is squared where a number belongs stands for its squared length."""
    inner = answer.like(answer.tree, "inner")
    is_meant = answer.shape and not key.shape and inner.first.values and not inner.shape
    return inner if is_meant else answer


class _Search:
    """A few values suggest a reason. It is then confirmed as any two formulas are compared."""

    def __init__(self, answer: Sampled, key: Sampled) -> None:
        self.answer, self.key, self.rule = answer, key, key.rule
        self.symbols = key.rule.symbols
        differing = (k for k in common_turns(answer, key) if not agree_at(answer, key, k))
        self.turns = list(islice(differing, _MOST_TURNS))
        if not self.turns:
            raise Undefined
        # A point at which a hinge is 0 suggests nothing.
        telling = (k for k in self.turns if any(answer.at(k).values) and any(key.at(k).values))
        self.turn = next(telling, self.turns[0])
        self.given, self.wanted = answer.at(self.turn).values, key.at(self.turn).values
        self.place = max(range(len(self.wanted)), key=lambda k: abs(self.wanted[k]))

    def slips(self, keys: list[Sampled], known: Mistakes) -> Iterator[str]:
        key, turn = self.key, self.turn
        shape, needed = self.answer.at(turn).shape, key.at(turn).shape
        if key.is_typed and shape != needed and any(self.given):
            if all(each.is_typed and each.at(turn).shape != shape for each in keys):
                yield self.other_shape(shape, needed)
        elif not key.is_typed or has(key.tree, "symbol"):
            if found := self.as_a_whole() or self.two_at_once(known):
                yield found
            # sign(w²) is 1, but nobody who answers 1 has squared w.
            for changed, text in _changes(key) if has(self.answer.tree, "symbol") else ():
                if self.is_answer(changed):
                    yield text * self.shows(changed.tree)

    def other_shape(self, shape: tuple[int, ...], needed: tuple[int, ...]) -> str:
        if self.key.tree.op in ("set", "tuple", "distribution"):
            return f"The answer has too {'few' if shape < needed else 'many'} values."
        tree = self.answer.tree
        if has(tree, "identity") and symbols_in(tree).isdisjoint(self.symbols.shapes):
            return ""  # Its size may be a guess.
        given, wanted = (_shape(each, self.symbols, self.turn) for each in (shape, needed))
        note = " It is transposed." * self.is_answer(apply("transpose", self.key.tree))
        return f"The answer is {given}, but it should be {wanted}.{note}"

    def shows(self, *changed: Node) -> bool:
        # Up to constants, the other symbols may have been dropped.
        free = self.symbols.domains.keys() - (self.rule.variables or self.symbols.domains)
        ignored = {*free, *self.symbols.dimensions}
        return any(self.given) and is_seen_in(self.answer.tree, ignored, self.key.tree, *changed)

    def differences(
        self, keys: list[Sampled], known: Mistakes, parts: tuple[str, ...]
    ) -> Iterator[str]:
        tree, like = self.key.tree, self.key.like
        if not self.key.is_typed:
            return
        if parts and len(keys) == 1:
            pairs = zip(parts, self.answer.tree.args, tree.args, strict=False)
            off = [name for name, a, b in pairs if not _agree(like(a), like(b), self.turn)]
            yield f"What is given for {listed(off)} is not right." * bool(off)
        is_alike = len(self.given) == len(self.wanted)
        if is_alike and not has(tree, "symbol"):
            yield self.as_a_number()
        yield self.symbol_out_of_place(keys)
        if is_alike and has(tree, "symbol"):
            yield self.two_at_once([*known, *_changes(self.key)], is_guess=True)
            yield self.part_that_differs()
            yield self.number_that_differs()

    def number_that_differs(self) -> str:
        ours, theirs = walk(self.answer.tree), walk(self.key.tree)
        pairs = zip(ours, theirs, strict=False)
        odd = {
            (a, b) for a, b in pairs if (a.op, a.name, len(a.args)) != (b.op, b.name, len(b.args))
        }
        # Python counts entries from 0, so the student may have typed another number.
        indices = {at for node in ours if node.op == "entry" for at in node.args[1:]}
        if (
            any(a in indices for a, _ in odd)
            or len(odd) != 1
            or any(node.op != "number" for pair in odd for node in pair)
        ):
            return ""
        return f"The number {odd.pop()[0].name} is not right, though the rest is."

    def is_answer(self, formula: Sampled | Node) -> bool:
        formula = self.key.like(formula) if isinstance(formula, Node) else formula
        return _agree(self.answer, formula, self.turn)

    def is_mended_by(self, op: str, *operands: Node) -> bool:
        mended = self.key.like(apply(op, self.answer.tree, *operands))
        return _agree(mended, self.key, self.turn)

    def as_a_number(self) -> str:
        if self.is_mended_by("neg"):
            return "The sign is wrong."
        if has(self.answer.tree, "symbol"):
            return ""
        if not self.key.at(self.turn).shape:
            return f"This is too {'large' if self.given[0] > self.wanted[0] else 'small'}."
        count, is_set = len(self.wanted), self.key.tree.op == "set"
        places = [self.wanted if is_set else [wanted] for wanted in self.wanted]
        wrong = sum(
            not any(are_close([given], [wanted], self.rule) for wanted in place)
            for given, place in zip(self.given, places, strict=True)
        )
        return f"{wrong} of the {count} entries {'is' if wrong == 1 else 'are'} off." * bool(wrong)

    def as_a_whole(self) -> str:
        if not any(self.given) and not any(any(self.answer.at(k).values) for k in self.turns):
            return "The answer does not depend on its variables." * bool(self.rule.variables)
        if self.is_mended_by("neg"):
            return "The sign is wrong."
        if len(self.given) != len(self.wanted) or not (given := self.given[self.place]):
            return ""
        wanted = self.wanted[self.place]
        if wanted and self.is_mended_by("mul", number(wanted / given)):
            sign = "has the wrong sign, and " * (wanted / given < 0)
            return f"The answer {sign}is off by a constant factor."
        if self.rule.variables:
            return ""
        if self.is_mended_by("add", number(wanted - given)):
            return "The answer is off by an added constant."
        scalars = sample_point(self.symbols, self.turn).scalars
        names = filter(scalars.get, scalars) if has(self.answer.tree, "symbol") else ()
        for name, power in product(names, (1, -1, 2, -2)):
            rest = number(wanted / given / scalars[name] ** power)
            if wanted and self.is_mended_by("mul", rest, apply("pow", symbol(name), number(power))):
                return f"The answer is off by a factor that depends on {name}."
        return ""

    def symbol_out_of_place(self, keys: list[Sampled]) -> str:
        if not all(key.is_typed for key in keys):
            return ""
        trees = [key.tree for key in keys]
        used = symbols_in(self.answer.tree)
        needed = set.intersection(*map(symbols_in, trees)) - used
        spare = used.difference(*map(symbols_in, trees))
        missing = [n for n in sorted(needed) if all(_depends_on(key, n) for key in keys)]
        extra = [name for name in sorted(spare) if _depends_on(self.answer, name)]
        reasons = [f"The answer should depend on {listed(missing)}."] * bool(missing)
        reasons += [f"The answer should not depend on {listed(extra)}."] * bool(extra)
        return " ".join(reasons)

    def two_at_once(self, mistakes: Mistakes, is_guess: bool = False) -> str:
        """Mistakes in different terms add up, and mistakes in different factors multiply."""
        key, turn, place = self.key.tree, self.turn, self.place
        if (
            not self.key.is_typed
            or self.rule.factor != "none"
            or len(self.given) != len(self.wanted)
        ):
            return ""
        given, wanted = self.given[place], self.wanted[place]
        made = [
            (value, mistake.tree, text)
            for mistake, text in mistakes
            if [*mistake.defined([turn])]
            if mistake.at(turn).shape == self.key.at(turn).shape
            if (value := mistake.at(turn).values[place]).is_finite() and value != wanted
        ]
        by_value = {_FINGERPRINT.plus(value): (tree, text) for value, tree, text in reversed(made)}
        # Where one change has the answer's value by chance, so have many pairs.
        for value, first, text in () if is_guess and _FINGERPRINT.plus(given) in by_value else made:
            ways = {"add": given + wanted - value, "mul": value and given * wanted / value}
            for op, partner in ways.items():
                second, other = by_value.get(_FINGERPRINT.plus(partner), (first, text))
                # Two changes to one place can come to a third that neither describes.
                is_apart = _meeting(key, first, second) == op or (op == "mul" and not is_guess)
                if other == text or not is_apart or (is_guess and not self.shows(first, second)):
                    continue
                both = minus(apply("add", first, second), key)
                if op == "mul":
                    both = apply("div", apply("hadamard", first, second), key)
                if self.is_answer(both):
                    return f"{text} {other}"
        return ""

    def part_that_differs(self) -> str:
        """A term or factor of the student's that stands where one of the key's belongs."""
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
                    if _agree(others, key, self.turn):
                        fault = "is not right" if place else "should not be there"
                        return f"The {noun} {to_text(part)} {fault}, though the rest is right."
        return ""


def _agree(first: Sampled, second: Sampled, turn: int) -> bool:
    """Enough for a reason, which decides no mark. They must agree at this point above all."""
    try:
        if not agree_at(first, second, turn):
            return False
        if not (first.is_piecewise or second.is_piecewise):
            return agree(first, second)
        turns = islice(second.defined(range(MODERATE)), _THOROUGH)
        return all(agree_at(first, second, k) for k in turns)
    except (Undefined, Undecided):
        return False


def _meeting(key: Node, first: Node, second: Node) -> str:
    """What joins the places where two formulas differ from the key, if those are separate."""
    if {first.op, second.op} != {key.op}:
        return ""
    ours, theirs = ([arg for arg in key.args if arg not in each.args] for each in (first, second))
    if set(ours).isdisjoint(theirs):
        return key.op.replace("div", "mul") * bool(ours and theirs)
    if ours != theirs or ours[1:] or not len(key.args) == len(first.args) == len(second.args):
        return ""
    return _meeting(*(each.args[key.args.index(ours[0])] for each in (key, first, second)))


@lru_cache(maxsize=1024)
def _depends_on(formula: Sampled, name: str) -> bool:
    symbols = formula.rule.symbols
    if name in symbols.dimensions or has(formula.tree, "member"):
        return False
    moved = apply("add", symbol(name), ONE)
    moved = moved if symbols.domains[name] == "whole" else apply("div", moved, TWO)
    try:
        other = formula.like(substitute(formula.tree, {symbol(name): moved}))
        return bool(formula.first_turns) and not agree(other, formula)
    except (Undefined, Undecided):
        return False


def _parts(node: Node, op: str) -> list[tuple[Node, Node]]:
    """Each term, or each factor, with the formula that is left without it."""
    if node.op == op:
        return [(arg, with_args(node, place)) for place, arg in enumerate(node.args)]
    if op == "mul" and node.op == "div":
        top, bottom = node.args
        return [(top, apply("div", ONE, bottom)), (bottom, top)]
    return []


@lru_cache(maxsize=128)
def _changes(key: Sampled) -> Mistakes:
    """The key with one slip made in it, in each way that people do."""
    slips = slips_in(key.tree, key.rule.symbols) if key.is_typed else ()
    changes = dict(reversed(list(islice(slips, _MOST_CHANGES))))
    return [(key.like(tree), text) for tree, text in reversed(changes.items())]


def _shape(shape: tuple[int, ...], symbols: Symbols, turn: int) -> str:
    if not shape:
        return "a number"
    sizes = sample_point(symbols, turn).scalars
    names = {int(sizes[name]): name for name in symbols.dimensions if name in sizes}
    if names and not {*map(str, shape)} <= {"1", *map(str, names), *symbols.dimensions}:
        return "an array of another shape"
    height, width = (names.get(size, str(size)) for size in shape)
    if 1 in shape:
        return f"a column of length {height}" if shape[1] == 1 else f"a row of length {width}"
    return f"a matrix that is {height} by {width}"
