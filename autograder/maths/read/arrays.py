"""What can be told of vectors and matrices from a tree alone, before it has a value."""

from collections.abc import Sequence

from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    ALL,
    ONE,
    REDUCTIONS,
    Node,
    apply,
    dimension,
    index,
    transform,
    walk,
)

_TO_A_NUMBER = frozenset(
    {"norm", "bars", "trace", "det", "mean", "entries", "inner", "argmax", "argmin"}
)
_RANKS = {"matrix": 2, "identity": 2, "diag": 2, "list": 1, "ones": 1, "colsums": 1, "rowsums": 1}


def rank(node: Node, symbols: Symbols) -> int:
    """The most indices that the value may take. A product such as w^T x may take fewer."""
    op = node.op
    if op == "symbol":
        return len(symbols.shapes.get(node.name, ()))
    if op == "entry":
        return max(rank(node.args[0], symbols) - sum(at != ALL for at in node.args[1:]), 0)
    if op in _TO_A_NUMBER or not node.args:
        return 0
    if op == "vector":
        return 1 + (node.args[0].op == "vector")
    if op in _RANKS:
        return _RANKS[op]
    ranks = [rank(arg, symbols) for arg in (node.args[:1] if op == "call" else node.args)]
    return min(sum(ranks), 2) if op == "mul" else max(ranks)


def _is_reduced(node: Node) -> bool:
    is_inner_product = node.op == "mul" and any(arg.op == "transpose" for arg in node.args)
    return is_inner_product or node.op in (
        "entry",
        "dot",
        "inner",
        "norm",
        "mean",
        "entries",
        *REDUCTIONS,
    )


def whole_families(node: Node, symbols: Symbols) -> bool:
    """Whether a family stands in the tree with no index, for all its members as in NumPy."""
    if node.op == "symbol":
        return node.name in symbols.counts
    if not symbols.counts or _is_reduced(node):
        return False
    return any(whole_families(arg, symbols) for arg in node.args)


def at_index(node: Node, at: Node, symbols: Symbols) -> Node:
    """The tree with the index `at` on each family that has none."""

    def change(part: Node) -> Node | None:
        if part.op == "symbol" and part.name in symbols.counts:
            return apply("entry", part, at)
        return part if _is_reduced(part) else None

    return transform(node, change)


def range_of(letter: str, node: Node, symbols: Symbols) -> str:
    """The dimension along which `letter` picks entries, if there is just one."""
    sizes = set()
    for part in walk(node):
        for axis, at in enumerate(part.args[1:] if part.op == "entry" else ()):
            if at == index(letter):
                sizes.add(_size(part.args[0], axis, symbols))
    sizes.discard("")
    if not sizes and not any(part == index(letter) for part in walk(node)):
        sizes = set(symbols.counts.values())
    return sizes.pop() if len(sizes) == 1 else ""


def as_array(entry: Node, letters: Sequence[str], symbols: Symbols) -> Node | None:
    """The vector or matrix with this entry, if each letter runs along a dimension."""
    sizes = [range_of(letter, entry, symbols) for letter in letters]
    for letter, size in zip(letters[::-1], sizes[::-1], strict=True):
        entry = Node("vector", (entry, ONE, dimension(size)), letter)
    return entry if all(sizes) else None


def _size(node: Node, axis: int, symbols: Symbols) -> str:
    """The dimension of one axis of a value, where its first array or last one tells."""
    if node.op == "symbol":
        return "".join(symbols.shapes.get(node.name, ())[axis : axis + 1])
    if node.op == "vector":
        return node.args[2].name
    if node.op == "diag":
        return _size(node.args[0], 0, symbols)
    if node.op == "transpose":
        return _size(node.args[0], 1 - axis, symbols)
    arrays = [arg for arg in node.args if rank(arg, symbols)]
    if not arrays or axis > 1 or node.op in ("entry", "row", "matrix", "list", "pinv"):
        return ""
    return _size(arrays[-axis], axis, symbols)
