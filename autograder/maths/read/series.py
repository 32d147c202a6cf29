"""What the dots stand for in `a_1 + … + a_n`, in a vector and in a matrix."""

from collections.abc import Iterator
from itertools import groupby

from autograder.maths.read.tokens import Misread, Token
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    ONE,
    ZERO,
    Node,
    apply,
    free_indices,
    index,
    number,
    substitute,
    symbols_in,
    transform,
    walk,
)

DOTS = Node("dots")
# A term and its index; the index just before the dots and at the end; and which part is the last.
_Pattern = tuple[Node, str, int, Node, int]


def folded(op: str, parts: list[Node], first: Token, symbols: Symbols) -> list[Node]:
    """The parts, with one reduction for each run such as `t_1, t_2, …, t_j, …, t_n`."""
    if DOTS not in parts:
        return parts
    parts = [each for part, run in groupby(parts) for each in ([part] if part == DOTS else run)]
    while DOTS in parts:
        dots = parts.index(DOTS)
        runs = (_run(op, parts, dots, each) for each in _patterns(op, parts, dots, symbols))
        if not (parts := next(filter(None, runs), [])):
            raise Misread(first, "starts a series whose first and last terms do not match")
    return parts


def _patterns(op: str, parts: list[Node], dots: int, symbols: Symbols) -> Iterator[_Pattern]:
    end = dots + (3 if parts[dots + 2 : dots + 3] == [DOTS] else 1)
    early, last = parts[dots - 1], parts[min(end, len(parts) - 1)]
    letter = min(set("ijklmtqz") - {part.name for part in walk(early) + walk(last)})
    if end < len(parts):
        limits: set[tuple[Node, Node]] = set()
        term = _general(early, last, index(letter), limits)
        is_regular = all(_is_typical(part, term, letter) for part in parts[dots + 1 : end - 1])
        for low, high in limits if len(limits) == 1 and is_regular else ():
            if low.name.isdecimal() and _is_count(high, symbols):
                yield term, letter, int(low.name), high, end
    elif op == "sum" and dots > 2:  # It never ends.
        for low in (part for part in walk(early) if part.name.isdecimal()):
            yield substitute(early, {low: index(letter)}), letter, int(low.name), number("∞"), dots


def _run(op: str, parts: list[Node], dots: int, pattern: _Pattern) -> list[Node]:
    """The parts with the series in place, if its terms go back to the first one or the zeroth."""
    (term, letter, step, high, end), start = pattern, dots
    while start and step >= 0 and parts[start - 1] in _at(term, letter, number(step)):
        start, step = start - 1, step - 1
    if step > 0 or start == dots:
        return []
    return [*parts[:start], Node(op, (term, number(step + 1), high), letter), *parts[end + 1 :]]


def _general(early: Node, last: Node, at: Node, limits: set[tuple[Node, Node]]) -> Node:
    """The term with `at` wherever the two differ. What they have there goes into `limits`."""
    if (early.op, early.name, len(early.args)) != (last.op, last.name, len(last.args)):
        limits.add((early, last))
        return at
    pairs = zip(early.args, last.args, strict=True)
    return last._replace(args=tuple(_general(a, b, at, limits) for a, b in pairs))


def _is_count(node: Node, symbols: Symbols) -> bool:
    """Whether it is like n or n - 1. The steps of 1 + 2 + … + 2^n are not 1."""
    count, *rest = node.args if node.op == "add" else (node,)
    return symbols.domains.get(count.name) == "whole" and not any(map(symbols_in, rest))


def _at(term: Node, letter: str, value: Node) -> list[Node]:
    """The term at one place, with a power of 1 or 0 and without."""

    def plain(node: Node) -> Node | None:
        is_power = node.op == "pow" and node.args[1] == index(letter)
        return {ZERO: ONE, ONE: node.args[0]}.get(value) if is_power else None

    return [substitute(each, {index(letter): value}) for each in (term, transform(term, plain))]


def _is_typical(part: Node, term: Node, letter: str) -> bool:
    return any(part in _at(term, letter, index(other)) for other in free_indices(part))


def folded_matrix(rows: list[list[Node]], first: Token, symbols: Symbols) -> Node:
    """A matrix with dots: one that is 0 off its diagonal, or else a series of rows."""
    cells = {(i == j, cell) for i, row in enumerate(rows) for j, cell in enumerate(row)}
    if len(rows) == len(rows[0]) > 1 and all(on or cell in (ZERO, DOTS) for on, cell in cells):
        return apply("diag", _vector([row[k] for k, row in enumerate(rows)], first, symbols))
    lines = [DOTS if set(row) == {DOTS} else _vector(row, first, symbols) for row in rows]
    return _vector(lines, first, symbols) if lines[1:] else apply("transpose", lines[0])


def _vector(cells: list[Node], first: Token, symbols: Symbols) -> Node:
    whole, *rest = folded("vector", cells, first, symbols)
    if rest:
        raise Misread(first, "starts a matrix whose dots cannot be filled in")
    return whole
