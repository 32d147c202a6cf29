"""Bounds on a sum such as Σ_k 2^k, whose index is a number and not a subscript."""

from autograder.maths.evaluation import Undecided
from autograder.maths.tree import ONE, Node, apply, walk

_NOT_RISING = "The terms of the sum in this bound could not be compared."


def sandwich(series: Node) -> tuple[Node, Node]:
    """The last term, and as many copies of a largest term as the sum has terms."""
    _, last, term = series.args
    index = Node("index", name=series.subscript)

    def at_the_end(node: Node, is_upper: bool) -> Node:
        op, args = node.op, node.args
        if index not in walk(node):
            return node
        if node == index:
            return last
        if op == "binom" and args[1] == index and last in (args[0], *_factors(args[0])):
            return at_the_end(apply("pow", *args), True) if is_upper else ONE
        if op == "div" and args[1] == apply("factorial", apply("add", last, apply("neg", index))):
            return at_the_end(args[0], is_upper)
        if op in ("add", "mul", "pow", "factorial") and _is_counting(node):
            return node._replace(args=tuple(at_the_end(arg, is_upper) for arg in args))
        raise Undecided(_NOT_RISING)

    return at_the_end(term, False), apply("mul", last, at_the_end(term, True))


def _factors(node: Node) -> tuple[Node, ...]:
    return node.args if node.op == "mul" and _is_counting(node) else ()


def _is_counting(node: Node) -> bool:
    """Whether no operand is plainly negative or a fraction, so that the result rises with each."""
    return all(
        arg.name.isdecimal() if arg.op == "number" else arg.op != "neg" for arg in node.args
    ) and (node.op != "pow" or all(part.op != "div" for part in walk(node.args[0])))
