"""Subscripts, sums over an index, and series written out with dots."""

import re
from collections.abc import Collection, Mapping

from autograder.maths.cursor import Cursor, Misread
from autograder.maths.symbols import INDEX_LETTERS, Symbols
from autograder.maths.tokens import CLOSERS, OPENERS, Token
from autograder.maths.tree import Node, free_members, reindex

DOTS = Node("dots")
_PUNCTUATION = frozenset("{}()[],_:")


def read_scripts(
    cursor: Cursor, letters: Collection[str], wants_digit: bool, fixed: Mapping[str, str]
) -> tuple[str, str]:
    """The digits and the index after a name, in any order: x_{i1}, x1[i], x_1^{(i)}, X[i, 1]."""
    digits = index = ""
    while True:
        token = cursor.token
        if token.text in ("_", "^"):
            script, skip = cursor.group(1), 1
        elif token.spaced or token.kind == "end":
            break
        else:
            script, skip = cursor.group(), 0
        parts = [fixed.get(t.text, t.text) for t in script if t.text not in _PUNCTUATION]
        new_digits = "".join(part for part in parts if part.isdecimal())
        new_index = [part for part in parts if part in letters]
        if not parts or any(not part.isdecimal() and part not in letters for part in parts):
            break
        if token.text == "^" and new_digits:
            # x_1^2 is a square, but x_i^2 and x_1^{(2)} have no other use for the digit.
            bracketed = [part.text for part in script[:2]] == ["{", "("]
            if not (bracketed and letters) and (digits or not wants_digit):
                break
        if token.text == "(" and not new_index:
            break
        if len(new_index) + bool(index) > 1:
            cursor.fail("gives a symbol a second index")
        if token.text == "[" and new_digits and wants_digit and _counts_from_zero(cursor, script):
            new_digits = str(int(new_digits[:3]) + 1)
        digits += new_digits
        index = index or "".join(new_index)
        cursor.seek(cursor.position + skip + len(script))
    return digits, index


def _counts_from_zero(cursor: Cursor, script: list[Token]) -> bool:
    """Whether the columns of X[i, 0] and X[i, 1] are the first and second."""
    if len(script) < 5 and cursor.peek(-1).text != "]":
        return False
    columns = re.findall(r"(?:,|\]\[)(\d)\]", "".join(token.text for token in cursor.tokens))
    return "2" not in columns and ("0" in columns or cursor.choose(False))


def reduce_over(op: str, body: Node, token: Token, symbols: Symbols) -> Node:
    """Bind the index of `body`. The token's limits, if it has any, must span the whole family."""
    index, low, high = token.limits
    members = free_members(body)
    free = {member.subscript for member in members if not member.subscript.isdecimal()}
    if free == {""}:
        index = index or "i"
        body = reindex(body, "", index)
    elif "" in free:
        raise Misread(token, "is over symbols of which only some have an index")
    elif not index and len(free) <= 1:
        index = free.pop() if free else "i"
    elif not index or (free and index not in free):
        raise Misread(token, "does not say which index it runs over")
    counts = {symbols.counts[member.name] for member in members} or set(symbols.counts.values())
    if len(counts) != 1:
        raise Misread(token, "has no indexed symbol to run over")
    count = counts.pop()
    ends = {count} | ({count.upper(), "m"} - set(symbols.domains))
    if not (high.removesuffix("-1") in ends or not high) or (
        high and (low == "0") != ("-" in high)
    ):
        raise Misread(token, f"does not run from 1 to {count}")
    if low not in ("", "0", "1"):
        raise Misread(token, f"does not run from 1 to {count}")
    return Node(op, (body,), count, index)


def last_use_of_index(cursor: Cursor, index: str) -> int:
    """How far an unbracketed sum must reach to bind its index: Σ y_i - x_i."""
    last = depth = 0
    for position in range(cursor.position, len(cursor.tokens)):
        token = cursor.tokens[position]
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth < 0 or token.kind in ("reducer", "generator"):
            break
        if token.text == index or (not index and token.text in INDEX_LETTERS):
            last = position
    return last


def fold_series(op: str, parts: list[Node], token: Token, symbols: Symbols) -> list[Node]:
    """Replace `t_1, t_2, …, t_n` among `parts` by one sum, product or maximum."""
    while DOTS in parts:
        dots = parts.index(DOTS)
        last = parts[dots + 1] if dots + 1 < len(parts) else DOTS
        count = next(
            (m.subscript for m in free_members(last) if m.subscript in symbols.domains), ""
        )
        shown = next(
            (
                size
                for size in range(1, dots + 1)
                if parts[dots - size : dots]
                == [reindex(last, count, str(k + 1)) for k in range(size)]
            ),
            0,
        )
        if not count or not shown:
            raise Misread(token, "starts a series whose first and last terms do not match")
        whole = Node(op, (reindex(last, count, "i"),), count, "i")
        parts = [*parts[: dots - shown], whole, *parts[dots + 2 :]]
    return parts
