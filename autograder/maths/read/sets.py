"""The grammar of sets. `x ∈ S` is read as the comparisons that it stands for."""

from abc import abstractmethod

from autograder.maths.read.cursor import Cursor
from autograder.maths.read.tokens import Misread, Token, group_at, held, outermost, spelt, split_at
from autograder.maths.tree import ONE, ZERO, Node, apply, negated

_NEVER = Node("compare", (ZERO, ONE), "=")
ALWAYS = negated(_NEVER)


def joined(op: str, tests: list[Node]) -> Node:
    return tests[0] if len(tests) == 1 else Node(op, tuple(tests))


def is_set(tokens: list[Token]) -> bool:
    """Whether the tokens are written as sets are, so that they cannot be a vector."""
    first = group_at(tokens, 0)
    if not first or first[0].text in ("∅", "span") or spelt(tokens[:2]) in ("R", "R∖"):
        return bool(first)
    is_whole = first == tokens or tokens[len(first)].text in "∪∩∖"
    ends = first[0].text + first[-1].text
    return is_whole and (ends in ("{}", "(]", "[)") or first != tokens or "∞" in spelt(first))


class Sets(Cursor):
    def membership(self, value: Node) -> Node:
        options = [self.intersection(value)]
        while self.accept("∪", "U"):
            options.append(self.intersection(value))
        return joined("or", options)

    def intersection(self, value: Node) -> Node:
        tests = [self.one_set(value)]
        while self.token.text in ("∩", "∖"):
            is_removed = self.take().text == "∖"
            test = self.one_set(value)
            tests.append(negated(test) if is_removed else test)
        return joined("and", tests)

    def one_set(self, value: Node) -> Node:
        opener, group = self.token, self.group()
        if self.accept("∅"):
            return _NEVER
        if opener.text == "R" and not self.is_known("R"):
            self.take()
            if self.accept("^") and not self.whole(self.take_group()).name:
                self.fail("follows a space whose size is not plain")
            return ALWAYS
        if self.accept("span"):
            return self.spanned(value, self.take_group())
        self.seek(self.position + len(group))
        inside = group[1:-1]
        if opener.text == "{" and group[-1].text == "}":
            return self.described(value, inside) if inside else _NEVER
        ends = split_at(inside, ",", ";")
        if opener.text not in "([" or len(ends) != 2 or group[-1].text not in ")]":
            raise Misread(opener, "does not start an interval or a set")
        low, high = (self.whole(end) for end in ends)
        signs = ["≤" if group[end].text in "[]" else "<" for end in (0, -1)]
        tests = [Node("compare", (low, value), signs[0])] * (spelt(ends[0]) not in ("-∞", "-inf"))
        tests += [Node("compare", (value, high), signs[1])] * (high.name != "∞")
        return joined("and", tests or [ALWAYS])

    def described(self, value: Node, inside: list[Token]) -> Node:
        """What braces hold: the members, or a name and what holds of it."""
        bar = next((at for at in outermost(inside) if inside[at].text in (":", "|")), 0)
        if not bar or not any(token.kind == "relation" for token in inside[bar:]):
            members = [self.whole(member) for member in split_at(inside, ",")]
            return joined("or", [Node("compare", (value, each), "=") for each in members])
        name, *space = split_at(inside[:bar], "∈")
        is_new = len(name) == 1 and name[0].kind == "name" and not self.is_known(name[0].text)
        if not is_new and self.whole(name) != value:
            raise Misread(inside[0], "is not what the question asks about")
        with self.binding({name[0].text: value} if is_new else {}):
            tests = [self.whole(each, lambda: self.membership(value)) for each in space]
            return joined("and", [*tests, self.whole(inside[bar + 1 :], self.condition)])

    def spanned(self, value: Node, inside: list[Token]) -> Node:
        """A vector is in the span if it is its own projection."""
        vectors = [self.whole(each) for each in split_at(held(inside, "{") or inside, ",")]
        if not all(map(self.is_array, vectors)):
            vectors = [apply("list", *vectors)]
        basis = apply("matrix", apply("cells", *vectors))
        return Node("compare", (value, apply("mul", basis, apply("pinv", basis), value)), "=")

    # What this needs from the rest of the grammar.

    @abstractmethod
    def condition(self) -> Node: ...

    @abstractmethod
    def is_known(self, name: str) -> bool: ...
