"""The tree that every notation is read into."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

# Operations over an index. Their arguments are the term and the first and last values.
REDUCTIONS = frozenset(
    {"sum", "prod", "largest", "smallest", "vector", "argmax", "argmin", "integral"}
)
CONDITIONS = frozenset({"compare", "and", "or"})


class Node(NamedTuple):
    """An operation on `args`, or a leaf: a `number`, `constant`, `symbol` or `index`.

    `name` spells a leaf, a reduction's index, a comparison's sign, a norm's order or a function.
    The arguments of a `call` are the function's formula, written out, and then what it was given.
    """

    op: str
    args: tuple["Node", ...] = ()
    name: str = ""


def number(digits: object) -> Node:
    return Node("number", (), str(digits))


def symbol(name: str) -> Node:
    return Node("symbol", (), name)


def index(letter: str) -> Node:
    return Node("index", (), letter)


def dimension(size: str) -> Node:
    return number(size) if size.isdecimal() else symbol(size)


def apply(op: str, *args: Node) -> Node:
    return Node(op, args)


def minus(left: Node, right: Node) -> Node:
    return Node("add", (left, Node("neg", (right,))))


ZERO, ONE, TWO = number(0), number(1), number(2)
E, PI = Node("constant", name="e"), Node("constant", name="π")
SOME_CONSTANT = Node("constant", name="const")
MINUS_ONE, LN2 = Node("neg", (ONE,)), Node("log", (TWO,), "ln")
# How many values the y of Σ_y P(y) is tried with. It is spelt unlike any count that is typed.
FEW = number("03")
# The colon of X[:, j].
ALL = Node("all", name=":")


def walk(node: Node) -> list[Node]:
    """The tree's parts, each before its own."""
    parts = [node]
    for part in parts:
        parts += part.args
    return parts


def has(node: Node, *ops: str) -> bool:
    return not {part.op for part in walk(node)}.isdisjoint(ops)


def is_endless(node: Node) -> bool:
    """Whether it has an integral or an infinite sum."""
    return any(
        part.op == "integral" or (part.op == "sum" and part.args[2].name == "∞")
        for part in walk(node)
    )


def symbols_in(node: Node) -> set[str]:
    return {part.name for part in walk(node) if part.op == "symbol"}


def free_indices(node: Node) -> set[str]:
    """The index letters that no sum, product or maximum binds."""
    if node.op == "index":
        return {node.name}
    letters = {letter for arg in node.args for letter in free_indices(arg)}
    return letters - {node.name} if node.op in REDUCTIONS else letters


def with_args(node: Node, place: int, *new: Node) -> Node:
    """The node with these in place of one argument, or without it."""
    return node._replace(args=(*node.args[:place], *new, *node.args[place + 1 :]))


def transform(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """The tree with each outermost part replaced for which `change` gives something."""
    if (changed := change(node)) is not None:
        return changed
    if not node.args:
        return node
    return Node(node.op, tuple(transform(arg, change) for arg in node.args), node.name)


def substitute(node: Node, values: dict[Node, Node]) -> Node:
    """The tree with leaves replaced, apart from an index that a reduction has bound anew."""

    def change(part: Node) -> Node | None:
        if part.op in REDUCTIONS and index(part.name) in values:
            outer = {old: new for old, new in values.items() if old != index(part.name)}
            return part._replace(args=tuple(substitute(arg, outer) for arg in part.args))
        return None if part.args else values.get(part)

    return transform(node, change)


def negated_in(node: Node, name: str) -> Node:
    return substitute(node, {symbol(name): apply("neg", symbol(name))})


def swapped(node: Node, first: str, second: str) -> Node:
    """The tree with two index letters exchanged, whether they are free or bound."""
    name = node.name
    if node.op == "index" or node.op in REDUCTIONS:
        name = {first: second, second: first}.get(name, name)
    return Node(node.op, tuple(swapped(arg, first, second) for arg in node.args), name)


def negated(test: Node) -> Node:
    if test.op == "compare":
        return test._replace(name="=≠<≥>≤"["≠=≥<≤>".index(test.name)])
    return Node("or" if test.op == "and" else "and", tuple(map(negated, test.args)))


def last_digit(tree: Node) -> Decimal:
    """The worth of the last digit of the tree's shortest decimal, or 0 if it is exact."""
    match tree:
        case Node("mul", (digits, Node("pow", (Node("number", (), "10"), power)))):
            places = "-" + power.args[0].name if power.op == "neg" else power.name
            if places.removeprefix("-").isdecimal() and len(places) < 4:
                return last_digit(digits).scaleb(int(places))
    units = [Decimal(0)]
    for node in walk(tree):
        digits = node.args[0] if node.op == "percent" else node
        is_decimal = digits.op == "number" and ("." in digits.name or "e-" in digits.name.lower())
        if digits.op == "number" and digits.name != "∞" and (is_decimal or digits is not node):
            unit = Decimal(1).scaleb(int(Decimal(digits.name).as_tuple().exponent))
            if digits is not node:
                return unit / 100
            units.append(unit)
    # In arithmetic, the digit says little about the result.
    is_plain = all(
        node.op in ("number", "neg", "list", "matrix", "cells", "tuple", "set")
        for node in walk(tree)
    )
    finest = min(units[1:], default=units[0])
    return finest if is_plain or not finest else Decimal("1e-30")
