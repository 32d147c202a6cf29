"""What each named function means, given its arguments."""

from autograder.maths.cursor import Misread
from autograder.maths.indices import reduce_over
from autograder.maths.symbols import Symbols
from autograder.maths.tokens import Token
from autograder.maths.tree import TWO, Node, apply, free_members, is_vector


def call(name: str, args: list[Node], token: Token, symbols: Symbols) -> Node:
    match name, args:
        case (("log" | "exp" | "abs" | "ceil" | "floor" | "factorial"), [value]):
            return apply(name, value)
        case "log", [value, base]:
            return apply("div", apply("log", value), apply("log", base))
        case "√", [value]:
            return apply("sqrt", value)
        case (("O" | "Θ"), [value]):
            return apply("order", value)
        case "square", [value]:
            return apply("pow", value, TWO)
        case (("pow" | "binom"), [first, second]):
            return apply(name, first, second)
        case "norm", [value]:
            if not is_vector(value):
                return apply("abs", value)
            return apply("sqrt", reduce_over("sum", apply("pow", value, TWO), token, symbols))
        case "dot", [left, right] if is_vector(left) and is_vector(right):
            return reduce_over("sum", apply("mul", left, right), token, symbols)
        case "mean", [value]:
            total = reduce_over("sum", value, token, symbols)
            return apply("div", total, Node("symbol", name=total.name))
        case "len", [Node("member") as member]:
            # The length of a vector is its count; a class is already read as its size.
            is_class = symbols.domains[member.name] == "whole"
            return member if is_class else Node("symbol", name=symbols.counts[member.name])
        case "N", [mean, variance] if symbols.variate:
            return apply("normal", _variate(mean, symbols), mean, variance)
        case "N", [value, mean, variance]:
            return apply("normal", value, mean, variance)
        case "normpdf", [value, mean, deviation]:
            return apply("normal", value, mean, apply("pow", deviation, TWO))
    raise Misread(token, "cannot take these arguments")


def _variate(mean: Node, symbols: Symbols) -> Node:
    if symbols.variate not in symbols.counts:
        return Node("symbol", name=symbols.variate)
    index = next((member.subscript for member in free_members(mean)), "")
    return Node("member", name=symbols.variate, subscript=index)
