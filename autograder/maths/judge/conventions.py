"""Other things that an answer may mean, by a less usual convention. Staff accept them or not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from autograder.maths.judge.comparison import Sampled
from autograder.maths.judge.formula import Likely
from autograder.maths.judge.matching import is_like
from autograder.maths.judge.sampling import FRAMES
from autograder.maths.read.arrays import whole_families
from autograder.maths.tree import (
    LN2,
    Node,
    apply,
    free_indices,
    has,
    swapped,
    transform,
    walk,
)

_DERIVATIVE = re.compile(r"(?i)gradient|derivative|jacobian|[∂∇]")
_DIRECTION = re.compile(r"(?i)eigenvector|principal|singular vector|direction|basis")

# An answer and a key to compare, and the condition on which their agreeing would count.
Variants = Iterator[tuple[Sampled, Sampled, str]]


def doubt_conventions(reading: Node, keys: list[Sampled], prompt: str) -> None:
    for key in keys:
        for answer, other, condition in (
            *_of_numbers(reading, key),
            *_of_arrays(reading, key, prompt),
        ):
            if is_like(answer, other):
                raise Likely(f"The answer is right {condition}.")


def _of_numbers(reading: Node, key: Sampled) -> Variants:
    rule, ops = key.rule, {node.op for node in walk(reading)}
    answer = Sampled(reading, rule)
    if "log" in ops:
        yield Sampled(transform(reading, _in_bits), rule), key, "if log is to base 2"
        if key.tree and has(key.tree, "log"):
            yield (
                answer,
                Sampled(transform(key.tree, _in_bits), rule),
                "if the key's log is to base 2",
            )
    if "sum" in ops and (wider := transform(reading, _widened)) != reading:
        yield Sampled(wider, rule), key, "if a sum takes in the terms after it"
    if key.tree and has(reading, "floor", "ceil") != has(key.tree, "floor", "ceil"):
        exact = (Sampled(transform(tree, _unrounded), rule) for tree in (reading, key.tree))
        yield next(exact), next(exact), "but for rounding to a whole number"
    has_no_sign = ops & {"abs", "sqrt"} and key.tree and not has(key.tree, "abs")
    if (
        key.tree
        and has_no_sign
        and any(key.at(k).values[0] > 0 for k in key.defined(range(FRAMES)))
    ):
        yield answer, Sampled(apply("abs", key.tree), rule), "wherever the key is positive"


def _of_arrays(reading: Node, key: Sampled, prompt: str) -> Variants:
    rule, symbols = key.rule, key.rule.symbols
    has_vectors = len(symbols.shapes) > len(symbols.counts) or whole_families(reading, symbols)
    if not has_vectors and not has(reading, "list", "matrix"):
        return
    yield Sampled(reading, rule, "inner"), key, "if vectors side by side are an inner product"
    products = [_with_products(reading, op) for op in ("hadamard", "mul")]
    for tree in dict.fromkeys([reading, *products]):
        yield Sampled(tree, rule, "elementwise"), key, "if its products are taken entry by entry"
    if re.search(r"(?i)row vector|th row", prompt):
        yield Sampled(transform(reading, _as_a_row), rule), key, "if the rows of a matrix lie flat"
    if has(reading, "kron"):
        yield Sampled(transform(reading, _outer), rule), key, "if ⊗ is the outer product"

    shape, transposed = key.at(key.first_turns[0]).shape, Sampled(apply("transpose", reading), rule)
    if 1 in shape:
        yield transposed, key, "but for being a row in place of a column, or the reverse"
    elif shape and _DERIVATIVE.search(prompt):
        yield transposed, key, "in the other layout of derivatives, which is transposed"
    if 1 in shape and _DIRECTION.search(prompt):
        loose = replace(rule, factor="number")
        for tree in (reading, apply("neg", reading)):
            yield Sampled(tree, loose), Sampled(key.source, loose), "but for its length or sign"

    free = free_indices(reading)
    for pair in combinations(sorted(free | free_indices(key.tree or reading)), 2):
        if not free.issuperset(pair):
            yield Sampled(swapped(reading, *pair), rule), key, "with another index"

    def without_index(node: Node) -> Node | None:
        is_marked = node.op == "entry" and len(node.args) == 2 and node.args[1].name in free
        return node.args[0] if is_marked else None

    if free and not symbols.counts:
        yield Sampled(transform(reading, without_index), rule), key, "without its index"


def _in_bits(node: Node) -> Node | None:
    if node.op != "log" or node.name:
        return None
    return apply("div", transform(node._replace(name="ln"), _in_bits), LN2)


def _unrounded(node: Node) -> Node | None:
    return node.args[0] if node.op in ("floor", "ceil") else None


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
