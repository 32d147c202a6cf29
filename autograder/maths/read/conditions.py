"""The grammar of cases, comparisons and sets. `x ∈ S` is the comparisons that it stands for."""

from autograder.maths.read.arithmetic import Arithmetic
from autograder.maths.read.cursor import COMPARISONS, CONDITIONAL
from autograder.maths.read.tokens import (
    Misread,
    Token,
    group_at,
    has_relation,
    held,
    outermost,
    spelt,
    split_at,
)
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


class Conditions(Arithmetic):
    def formula(self) -> Node:
        if self.is_plain:
            return self.expression()
        tokens = self.tokens
        if not any(tokens[at].text in CONDITIONAL for at in outermost(tokens)):
            return self.expression()
        self.seek(len(tokens))
        rows = []
        for clause in split_at(tokens, ",", ";", "\n"):
            *cases, last = split_at(clause, "else")
            rows += [*cases, last + [Token("word", "otherwise")] * bool(cases)]
        tree = self.cases([row for row in rows if row])
        return tree._replace(name="in turn") if split_at(tokens, "else")[2:] else tree

    def cases(self, rows: list[list[Token]]) -> Node:
        """Values and conditions in turn, and then perhaps the value for all else."""
        parts: list[Node] = []
        for row in rows:
            row = row[1:] if row[0].text == "and" and row[1:] else row
            value, *rest = split_at(row, "&", ",", ":", *CONDITIONAL)
            if not rest or len(parts) % 2:
                raise Misread(row[0], "starts a case that has no condition")
            test = row[len(value) :]
            while test and test[0].text in ("&", ",", ":", *CONDITIONAL):
                test = test[1:]
            while test and test[-1].text in (",", ".", ";", "otherwise"):
                test = test[:-1]
            parts.append(self.whole(value))
            if spelt(test).replace("·", "").replace(".", "") not in ("", "ow", "o/w", "elsewhere"):
                parts.append(self.whole(test, self.condition))
        if len(parts) < 3:
            raise Misread(rows[0][0] if rows else self.peek(-1), "is given for one case only")
        return Node("cases", tuple(parts))

    def condition(self) -> Node:
        outer, self.allows_indices = self.allows_indices, True
        options = [self.comparisons()]
        while self.accept("or", "∨", ","):
            options.append(self.comparisons())
        self.allows_indices = outer
        return joined("or", options)

    def comparisons(self) -> Node:
        tests = []
        while True:
            left = self.expression()
            if self.token.text in ("∈", "∉"):
                is_member, test = self.take().text == "∈", self.membership(left)
                tests.append(test if is_member else negated(test))
                if self.token.text in COMPARISONS:
                    self.fail()
            elif self.token.text not in COMPARISONS:
                self.fail("stands where a comparison was expected")
            while self.token.text in COMPARISONS:
                sign, right = self.take().text, self.expression()
                tests.append(Node("compare", (left, right), sign))
                left = right
            is_either = self.token.text == "," and self.suppose("comma")
            if is_either or not self.accept("and", "∧", ","):
                return joined("and", tests)

    def holds_condition(self, group: list[Token]) -> bool:
        if not has_relation(group):
            return False
        inside = [group[1 + at] for at in outermost(group[1:-1])]
        is_cases = any(token.text in CONDITIONAL for token in inside)
        return not is_cases and has_relation(inside)

    def indicator(self) -> Node | None:
        """The condition in the bracket that follows a 1 or an I."""
        skip = self.token.text == "_"
        group = self.group(skip)
        while len(group) > 2 and len(group_at(group, 1)) == len(group) - 2 > 1:
            group = group[1:-1]
        if not self.holds_condition(group):
            return None
        self.seek(self.position + skip + len(self.group(skip)))
        return self.whole(group[1:-1], self.condition)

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
        if not bar or not has_relation(inside[bar:]):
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
