"""The tree that every notation is read into."""

from collections.abc import Iterator
from typing import NamedTuple

# Operations over an index, whose node holds the index letter and the name of the count.
REDUCTIONS = frozenset({"sum", "prod", "largest", "smallest"})


class Node(NamedTuple):
    """An operation on `args`; or a `number` or `symbol`, spelt by `name`.

    A `member` is a symbol of a family, such as y_i. With no subscript it is the whole vector.
    """

    op: str
    args: tuple["Node", ...] = ()
    name: str = ""
    subscript: str = ""


def number(digits: object) -> Node:
    return Node("number", name=str(digits))


def apply(op: str, *args: Node) -> Node:
    return Node(op, args)


ONE, TWO = number(1), number(2)
E, PI = Node("constant", name="e"), Node("constant", name="π")


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(node.args)


def depth(node: Node) -> int:
    level, height = [node], 0
    while level:
        level, height = [arg for part in level for arg in part.args], height + 1
    return height


def symbols_in(node: Node) -> set[str]:
    return {part.name for part in walk(node) if part.op in ("symbol", "member")}


def free_members(node: Node) -> list[Node]:
    """The family members whose index no sum, product or maximum binds."""
    if node.op == "member":
        return [node]
    members = [member for arg in node.args for member in free_members(arg)]
    if node.op in REDUCTIONS:
        return [member for member in members if member.subscript != node.subscript]
    return members


def is_vector(node: Node) -> bool:
    return any(not member.subscript for member in free_members(node))


def reindex(node: Node, old: str, new: str) -> Node:
    """The tree with its free index `old` renamed."""
    if node.op == "member":
        return Node("member", (), node.name, new) if node.subscript == old else node
    if not node.args or (node.op in REDUCTIONS and node.subscript == old):
        return node
    return Node(
        node.op, tuple(reindex(arg, old, new) for arg in node.args), node.name, node.subscript
    )
