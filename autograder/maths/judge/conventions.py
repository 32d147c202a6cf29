"""Other things that an answer may mean, by a less usual convention. Staff accept them or not."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, islice, permutations, product

from autograder.maths.judge.algebra import Likely
from autograder.maths.judge.comparison import EXACT, Sampled
from autograder.maths.judge.formula import Asked
from autograder.maths.judge.matching import is_like
from autograder.maths.judge.rounding import ROUNDED, rounded
from autograder.maths.judge.sampling import CONTINUOUS, MODERATE
from autograder.maths.judge.units import BASES, conversions
from autograder.maths.read.arrays import range_of, whole_families
from autograder.maths.read.names import stem
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    LN2,
    MINUS_ONE,
    ONE,
    REDUCTIONS,
    TWO,
    ZERO,
    Node,
    apply,
    dimension,
    has,
    index,
    last_digit,
    negated_in,
    number,
    substitute,
    swapped,
    symbol,
    symbols_in,
    transform,
    walk,
)

_MOST_SETTINGS = 60
# Nobody rounds a count that is shorter than this.
_LONG_COUNT = 10_000
_GUARD = Decimal("1e-4")
# The values that a prompt may give to a symbol in words, by the domains that have them.
_SETTINGS = [
    (ZERO, CONTINUOUS, r"zero|mean (?:of |is )?0|\bno\b|without|origin|standard (?!dev|err)"),
    (ZERO, CONTINUOUS, r"unbiased|noise.?(?:less|free)|ignor|cent[er]+d|independent|uncorrelated"),
    (ONE, CONTINUOUS, r"\b(?:unit|one|flat)\b|standard (?!dev|err)|identity|normali[sz]ed"),
    (ONE, CONTINUOUS, r"undiscounted|uniform|laplace smooth"),
    (ONE, ["whole"], r"single|univariate|one.dim|scalar"),
    (TWO, ["whole"], r"binary|\btwo\b|bivariate|quadratic"),
    (number("0.5"), ["small"], r"equal|equiprob|same|fair\b|balanced|uniform"),
]
_ALIKE = re.compile(r"(?i)equal|same|share|common|identical|tied|balanced")
_SQUARE = re.compile(r"\bsquare (?!root|loss|err)")
_OTHER_MEANINGS = {
    "mean": ("entries", "prod", "if a bar marks a product"),
    "bars": ("norm", "1", "if single bars are the 1-norm"),
}
_LAYOUT = re.compile(
    r"same shape as|the shape of|as an? \w ?× ?\w|(?:row|column) (?:for each|per)"
    r"|(?:numer|denomin)ator layout"
)
_DERIVATIVE = re.compile(r"(?i)gradient|derivative|jacobian|[∂∇]")
_DIRECTION = re.compile(
    r"(?i)eigenvector|principal|singular vector|direction|basis|hyperplane|separat|boundary"
    r"|normal vector|(?:orthogonal|perpendicular) to|null ?space"
)
_UNORDERED = re.compile(
    r"(?i)(?:eigen|singular )v\w+s\b|decomposition|centroids|cent(?:er|re)s|support vectors"
    r"|roots|basis|feature (?:map|vector)"
)
_INFORMATION = re.compile(r"(?i)entropy|perplexity|information|divergence|\bKL\b")

# An answer and a key to compare, and the condition on which their agreeing would count.
Variants = Iterator[tuple[Sampled, Sampled, str]]


def doubt_conventions(answer: Sampled, keys: list[Sampled], asked: Asked) -> None:
    for key, variants in product(keys, (_of_formulas, _of_arrays, _of_numbers)):
        for ours, theirs, condition in variants(answer, key, asked):
            if is_like(ours, theirs):
                raise Likely(f"The answer is right {condition}.")


def rewritten(
    answer: Node, key: Node, symbols: Symbols, prompt: str
) -> Iterator[tuple[Node, Node, str]]:
    """The conventions that change a tree, in a formula or an equation alike."""
    spare = sorted(symbols_in(answer).difference(symbols_in(key), symbols.dimensions))
    options = product(*(_settings(name, symbols, prompt) for name in spare))
    for values in islice(options, 1, _MOST_SETTINGS):
        changes = {symbol(n): v for n, v in zip(spare, values, strict=True) if v != symbol(n)}
        said = " and ".join(f"{old.name} is {new.name}" for old, new in changes.items())
        yield substitute(answer, changes), key, f"if {said}"
    sides = [symbol(name) for name, domain in symbols.domains.items() if domain == "whole"]
    for side, other in permutations(sides if _SQUARE.search(prompt) else (), 2):
        same = {side: other}
        yield substitute(answer, same), substitute(key, same), f"if {side.name} is {other.name}"
    terms = (term for node in walk(key) if node.op == "add" for term in node.args)
    if (guard := symbol("ε")) in terms and guard not in walk(answer):
        yield answer, substitute(key, {guard: ZERO}), "but for the ε that keeps it stable"
        tiny = {x: guard for x in walk(answer) if x.op == "number" and Decimal(x.name) < _GUARD}
        yield substitute(answer, tiny), key, "if its small number stands for ε"
    if (raised := transform(answer, _with_power)) != answer:
        yield raised, key, "if what it takes away is a negative power"
    if has(answer, "log"):
        yield transform(answer, _in_bits), key, "if log is to base 2"
        yield answer, transform(key, _in_bits), "if the key's log is to base 2"
    if has(answer, "sum") and (wider := transform(answer, _widened)) != answer:
        yield wider, key, "if a sum takes in the terms after it"
    if has(answer, "floor", "ceil") != has(key, "floor", "ceil"):
        answer, key = (transform(tree, _unrounded) for tree in (answer, key))
        yield answer, key, "but for rounding to a whole number"


def _settings(name: str, symbols: Symbols, prompt: str) -> Iterator[Node]:
    """The symbol, and what it comes to if the prompt asks about a special case."""
    yield symbol(name)
    is_vector = len(symbols.shapes.get(name, ())) == 1
    for value, domains, cue in _SETTINGS:
        is_cued = symbols.domains[name] in domains and re.search(cue, prompt.lower())
        if is_cued and (value == ZERO or not is_vector):
            yield value
    for other in symbols.domains if _ALIKE.search(prompt) else ():
        if other != name and stem(other) == stem(name):
            yield symbol(other)


def _of_formulas(answer: Sampled, key: Sampled, asked: Asked) -> Variants:
    rule, symbols, reading, tree = key.rule, key.rule.symbols, answer.tree, key.tree
    for ours, theirs, condition in rewritten(reading, tree, symbols, asked.prompt):
        yield key.like(ours), key if theirs == tree else key.like(theirs), condition
    if rule.allows_term and rule.factor == "any":  # Books differ on the ½ and 1/n of a penalty.
        counts = list(map(dimension, symbols.dimensions))
        sizes = [TWO, *counts, *(apply(op, n, TWO) for n in counts for op in ("mul", "div"))]
        weights = symbols_in(tree).difference(rule.variables, symbols.shapes, symbols.dimensions)
        for name, size, op in product(sorted(weights), sizes, ("mul", "div")):
            scaled = substitute(reading, {symbol(name): apply(op, symbol(name), size)})
            yield key.like(scaled), key, f"if {name} is on another scale"
    if has(tree, "exp") and _INFORMATION.search(asked.prompt):
        powers = {part: apply("pow", TWO, *part.args) for part in walk(tree) if part.op == "exp"}
        yield answer, key.like(transform(tree, powers.get)), "if the exponent is in bits"
    if reading.op == "mul" and reading.args[:1] == reading.args[1:2]:
        yield key.like(reading.args[0]), key, "if it gives both sides of a square"
    for op, (meant, name, condition) in _OTHER_MEANINGS.items():
        parts = {part: Node(meant, part.args, name) for part in walk(reading) if part.op == op}
        if parts:
            yield key.like(transform(reading, parts.get)), key, condition
    for name in sorted(symbols_in(tree) & {*"λμνβ"}) if "Lagrang" in asked.prompt else ():
        if symbols.domains[name] == "real":
            yield key.like(negated_in(reading, name)), key, f"if {name} has the other sign"
    has_no_sign = has(reading, "abs", "sqrt") and key.is_typed and not has(tree, "abs")
    if has_no_sign and any(key.at(k).values[0] > 0 for k in key.defined(range(MODERATE))):
        yield answer, key.like(apply("abs", tree)), "wherever the key is positive"


def _of_numbers(answer: Sampled, key: Sampled, asked: Asked) -> Variants:
    """A number may be a rounded whole one, a percentage, or an amount in another unit."""
    reading, tree, prompt = answer.tree, key.tree, asked.prompt
    is_number = not has(reading, "symbol")
    if reading.name.isdecimal() and (value := int(reading.name)) >= 10:
        # 600 may be 599.1 rounded up, and 453,000 may be 452,957 to three digits.
        zeros = len(reading.name) - len(reading.name.rstrip("0"))
        zeros *= (
            value >= _LONG_COUNT or has(tree, "log", "sqrt", "exp", "div") or bool(last_digit(tree))
        )
        reach = max(min(Decimal(10**zeros) / 2, value * ROUNDED), Decimal("0.999"))
        yield answer, key.under(rtol=EXACT, atol=reach), "if it was rounded"
    elif re.fullmatch(r"[\d.]+e\d", reading.name):  # As 102k is.
        reach = Decimal(1).scaleb(int(Decimal(reading.name).as_tuple().exponent)) / 2
        yield answer, key.under(rtol=EXACT, atol=reach), "if it was rounded"
    elif tree.name.isdecimal() and int(tree.name) >= 10 and has(reading, "log", "sqrt", "exp"):
        yield answer, key.under(rtol=EXACT, atol=Decimal("0.999")), "if the key was rounded"
    if key.shape and not is_number:
        return
    wanted, others = max(key.first.values), []
    if is_number and (0 < abs(wanted) <= 100 or "%" in prompt):
        others.append((apply("mul", reading, number(100)), "if it is taken as a percentage"))
    is_share = 0 < wanted <= 1 or has(tree, "percent") or "percent" in prompt
    if is_number and is_share and not has(reading, "percent"):
        others.append((apply("percent", reading), "if it is a percentage"))
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", reading.name) and not last_digit(tree):
        others.append((apply("mul", reading, number(1000)), "if its point parts the thousands"))
    if is_number and reading.op == "mul" and (power := reading.args[-1]).op == "exp":
        scaled = apply("mul", *reading.args[:-1], apply("pow", number(10), *power.args))
        others.append((scaled, "if its e stands for 10, as in 2e-3"))
    has_base = _INFORMATION.search(prompt) and (is_number or has(reading, "log"))
    is_logarithm = is_number and (has(tree, "log") or re.search(r"(?i)\blog", prompt))
    is_angle = is_number and re.search(r"(?i)\bangles?\b", prompt)
    measures = {(*BASES, "hartley"): has_base or is_logarithm, ("degree", "radian"): is_angle}
    for units, applies in measures.items():
        for unit in units if applies and asked.units.isdisjoint(units) else ():
            others += [(each, f"if it is in {unit}s") for each in conversions(reading, unit)]
    for other, condition in others:
        rtol = max(key.rule.rtol, ROUNDED * bool(last_digit(reading)))
        yield key.like(other), key.under(rtol=rtol), condition


def _of_arrays(answer: Sampled, key: Sampled, asked: Asked) -> Variants:
    reading, symbols, prompt = answer.tree, key.rule.symbols, asked.prompt
    has_vectors = len(symbols.shapes) > len(symbols.counts) or whole_families(reading, symbols)
    if not has_vectors and not has(reading, "list", "matrix", "set"):
        return
    like, shape = key.like, key.shape
    if not key.rule.atol and key.rule.rtol == EXACT:
        key = rounded(answer, key)
    yield like(reading, "inner"), key, "if vectors side by side are an inner product"
    yield like(reading, "identity"), key, "if an identity matrix or a diag is implied"
    products = [_with_products(reading, op) for op in ("hadamard", "mul")]
    for tree in dict.fromkeys([reading, *products]):
        yield like(tree, "elementwise"), key, "if its products are taken entry by entry"
    # A prompt that has only X does not say how x_i lies.
    if re.search(r"(?i)row vector|(?:th|a|each) row|^[^_]*X(?!.*(?:_|\(i\)|column))", prompt):
        yield like(transform(reading, _as_a_row)), key, "if the rows of a matrix lie flat"
    if prompt and "X" in symbols.shapes and "X" not in prompt:
        turned = substitute(reading, {symbol("X"): apply("transpose", symbol("X"))})
        yield like(turned, "flat"), key, "if the examples are the columns of X"
    if has(reading, "kron"):
        yield like(transform(reading, _outer)), key, "if ⊗ is the outer product"
        yield like(_renamed(reading, "kron", "hadamard")), key, "if ⊗ is elementwise"
    if has(key.tree, "softmax"):
        calls = {x: apply("softmax", *x.args[1:]) for x in walk(reading) if x.name == "sigmoid"}
        yield like(transform(reading, calls.get)), key, "if σ is the softmax"
    if has(reading, "entry") and key.is_typed and not has(key.tree, "entry"):
        yield like(transform(reading, _whole)), key, "if its subscripts are only labels"

    transposed = like(apply("transpose", reading))
    if 1 in shape:
        yield transposed, key, "but for being a row in place of a column, or the reverse"
    elif shape and _DERIVATIVE.search(prompt) and not _LAYOUT.search(prompt):
        yield transposed, key, "in the other layout of derivatives, which is transposed"
    yield like(reading, "flat"), key, "if a row and a column are the same thing"
    if not shape:
        dotted = _with_products(_renamed(reading, "hadamard", "dot"), "inner")
        yield like(dotted), key, "if its dot is an inner product"
    if len(set(shape)) == 1 or (shape and 1 not in shape):
        yield like(reading, "broadcast"), key, "if it broadcasts as NumPy does"
    if 1 in shape and _DIRECTION.search(prompt):
        for tree in (reading, apply("neg", reading)):
            yield like(tree), key.under(factor="any"), "but for its length or sign"

    is_listed = (reading.op != "set" or "feature" in prompt) and not asked.is_shape
    if shape and key.is_typed and is_listed and _UNORDERED.search(prompt):
        ours, theirs = (key.like(apply("norm", tree)) for tree in (reading, key.tree))
        yield ours, theirs, "if its entries may be ordered or signed otherwise"

    for tree, condition in _with_other_indices(answer, key):
        if tree != reading:
            yield like(tree), key, condition


def _with_other_indices(answer: Sampled, key: Sampled) -> Iterator[tuple[Node, str]]:
    reading, free, symbols = answer.tree, answer.indices, key.rule.symbols
    yield _with_subscripts(reading, symbols), "if a subscript was left off inside a sum"
    for pair in combinations(sorted(free | key.indices), 2):
        if not free.issuperset(pair):
            yield swapped(reading, *pair), "with another index"
    entries = [part for part in walk(reading) if part.op == "entry"]
    is_product = reading.op == "mul" and all(arg.op == "entry" for arg in reading.args)
    for letter in sorted(free - key.indices) if is_product and free - {"i"} else ():
        if size := range_of(letter, reading, symbols):
            yield (
                Node("sum", (reading, ONE, dimension(size)), letter),
                "if a repeated index is summed",
            )
    for letter, size in product(sorted(key.indices - free), symbols.dimensions):
        places = {part: substitute(part, {symbol(size): index(letter)}) for part in entries}
        yield transform(reading, places.get), f"if {size} is an index"
    if not symbols.counts:
        wholes = {x: x.args[0] for x in entries if len(x.args) == 2 and x.args[1].name in free}
        yield transform(reading, wholes.get), "without its index"


def _in_bits(node: Node) -> Node | None:
    if node.op != "log" or node.name:
        return None
    return apply("div", transform(node._replace(name="ln"), _in_bits), LN2)


def _with_power(node: Node) -> Node | None:
    """`2L-1` as `2 L^-1`, from which it may have been pasted."""
    if node.op != "add" or node.args[1:] not in ((MINUS_ONE,), (apply("neg", TWO),)):
        return None
    first, power = node.args
    *factors, last = first.args if first.op == "mul" else [first]
    return apply("mul", ONE, *factors, apply("pow", last, power))


def _unrounded(node: Node) -> Node | None:
    return node.args[0] if node.op in ("floor", "ceil") else None


def _with_subscripts(node: Node, symbols: Symbols) -> Node:
    """Under each sum, an array that lies along its index but has none gets that index."""
    node = node._replace(args=tuple(_with_subscripts(arg, symbols) for arg in node.args))
    if node.op not in REDUCTIONS:
        return node
    size = range_of(node.name, node, symbols) or node.args[2].name

    def change(part: Node) -> Node | None:
        if part.op == "symbol" and symbols.shapes.get(part.name, ())[:1] == (size,):
            return apply("entry", part, index(node.name))
        return part if part.op == "entry" else None

    return transform(node, change)


def _as_a_row(node: Node) -> Node | None:
    return apply("transpose", node.args[0]) if node.op == "row" else None


def _outer(node: Node) -> Node | None:
    if node.op != "kron":
        return None
    return apply("mul", node.args[0], apply("transpose", node.args[1]))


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


def _renamed(node: Node, old: str, new: str) -> Node:
    args = tuple(_renamed(arg, old, new) for arg in node.args)
    return Node(new if node.op == old else node.op, args, node.name)


def _whole(node: Node) -> Node | None:
    """U for U_k, A^{[l]} or h_{t-1}. A sum's own index does pick entries."""
    if node.op in REDUCTIONS:
        return node
    entry = node.args[0] if node.op == "row" else node
    if entry.op != "entry":
        return None
    return entry.args[0].args[0] if entry.args[0].op == "transpose" else entry.args[0]
