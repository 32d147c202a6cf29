"""Answers whose values cannot be held against the key's. Each doubt raises Undecided."""

from math import prod

from autograder.maths.judge.algebra import Likely, Undecided
from autograder.maths.judge.comparison import Sampled, agree_at, common_turns
from autograder.maths.judge.matching import is_like
from autograder.maths.read.arrays import rank
from autograder.maths.tree import (
    PI,
    SOME_CONSTANT,
    TWO,
    E,
    Node,
    apply,
    has,
    is_endless,
    transform,
    walk,
)

_DERIVATIVES = "sigmoid'", "tanh'", "relu'"
# Within each group, one distribution is a case of another.
_KINDRED = [
    {"Gamma", "Exponential"},
    {"Beta", "Uniform", "Dirichlet"},
    {"Bernoulli", "Binomial", "Categorical", "Multinomial"},
]


def doubt_shape(answer: Sampled, key: Sampled) -> None:
    """What was read entry by entry, or as arithmetic, may have been meant in another shape."""
    symbols, parts = answer.rule.symbols, walk(answer.tree)
    for node in parts:
        ranks = {arg.op: rank(arg, symbols) for arg in node.args}
        if node.op == "compare" and ranks.get("symbol") and "index" in ranks:
            raise Undecided("The answer compares a whole vector with an index.")
        if node.op in ("add", "neg", "mul", "div") and "distribution" in ranks:
            raise Undecided(
                "The answer has arithmetic on a distribution that does not name its variable."
            )
        if node.op == "prod" and key.shape and rank(node, symbols) == 2:
            raise Undecided("The answer has a product of matrices, which may run either way.")
        if node.op in ("trace", "det") and 2 in (ranks.get("log"), ranks.get("exp")):
            raise Undecided("The answer may mean the logarithm or exponential of a whole matrix.")
    if answer.shape and not key.shape and not symbols.counts:
        indexed = [part.args[0] for part in parts if part.op == "entry" and len(part.args) == 2]
        if any(parts.count(each) > indexed.count(each) for each in indexed):
            raise Undecided("The answer has a symbol with a subscript and without one.")
    is_unlike = key.shape and sorted(answer.shape) != sorted(key.shape)
    is_unlike = is_unlike and not has(answer.tree, "symbol")
    count, size = sum(node.op == "number" for node in parts), prod(key.shape)
    if is_unlike and (count == size or (count > size and not has(key.tree, "symbol", "set"))):
        raise Undecided("The answer may have the key's numbers, in another shape.")


def doubt_kind(answer: Sampled, keys: list[Sampled]) -> None:
    """Values cannot tell whether these differ from the key."""
    reading, key = answer.tree, keys[0]
    if not answer.rule.allows_term and SOME_CONSTANT in walk(reading):
        raise Undecided("The answer has a constant that it does not give.")
    if not (trees := [key.tree for key in keys if key.is_typed]):
        return
    for entry, whole in () if key.rule.symbols.counts else ((answer, key), (key, answer)):
        fewer, more = (sum(size > 1 for size in each.shape) for each in (entry, whole))
        if whole.is_typed and len(entry.indices) > len(whole.indices) and fewer < more:
            raise Undecided("Of the answer and the key, one gives an entry and one the whole.")
    if all((tree.op == "distribution") != has(reading, "distribution") for tree in trees):
        raise Undecided("Of the answer and the key, only one names a distribution.")
    kin = next((each for each in _KINDRED if reading.name in each), set()) - {reading.name}
    if reading.op == "distribution" and all(tree.name in kin for tree in trees):
        raise Undecided("The answer names another distribution, which may be the same.")
    if reading.op == "set" and has(reading, "list") and not any(has(x, "list") for x in trees):
        raise Undecided("The answer has an array, which may hold the values.")
    if reading.op == "set" and any(
        is_like(*(key.like(each._replace(name="distinct")) for each in (reading, tree)))
        for tree in trees
    ):
        raise Likely("The answer has the right values, but not each as often as the key.")


def doubt_constants(answer: Sampled, keys: list[Sampled]) -> None:
    """Beside other symbols, e may be an error or a residual, and π a prior, but for 2π."""
    own = {E, PI}.intersection(walk(answer.tree)).difference(*(walk(key.tree) for key in keys))
    own -= {PI} if any({TWO, PI} <= {*part.args} for part in walk(answer.tree)) else set()
    if own and answer.rule.symbols.domains and all(key.is_typed for key in keys):
        raise Undecided(f"The answer may have its own meaning for {min(own).name}.")


def doubt_sign(answer: Sampled, key: Sampled) -> None:
    """A normaliser with Γ(n - k) is negative only at points that the question rules out."""
    if key.rule.factor == "any" and not key.rule.allows_term and key.is_typed:
        is_alike = is_like(*(key.like(apply("abs", each.tree)) for each in (answer, key)))
        if is_alike and any(agree_at(answer, key, turn) for turn in common_turns(answer, key)):
            raise Likely("The answer is right up to a factor, which is not always positive.")


def doubt_overlap(answer: Sampled) -> None:
    """Cases are taken in turn, which is right only if those that overlap agree."""

    def reversed_cases(node: Node) -> Node | None:
        if node.op != "cases" or node.name or not node.args[3:]:
            return None
        pairs = [*zip(node.args[::2], node.args[1::2], strict=False)]
        rest = node.args[2 * len(pairs) :]
        return node._replace(args=(*(part for pair in pairs[::-1] for part in pair), *rest))

    turned = answer.like(transform(answer.tree, reversed_cases))
    if turned.tree != answer.tree and not all(
        agree_at(turned, answer, turn) for turn in common_turns(turned, answer)
    ):
        raise Likely("The answer has cases that overlap, and is right if the first one counts.")


def doubt_open_form(reading: Node, keys: list[Sampled]) -> None:
    """What is left standing has the key's value, but may be only the question."""
    if reading.op == "call" and reading.name in _DERIVATIVES and keys[0].tree.name != reading.name:
        raise Undecided("The answer has a derivative that is not worked out.")
    if is_endless(reading) and not any(is_endless(key.tree) for key in keys):
        raise Undecided("The answer has an integral or an infinite sum that is not worked out.")
