"""The grammar of cases, comparisons and indicators."""

from abc import abstractmethod

from autograder.maths.read.cursor import COMPARISONS, CONDITIONAL
from autograder.maths.read.sets import Sets, joined
from autograder.maths.read.tokens import Misread, Token, group_at, outermost, spelt, split_at
from autograder.maths.tree import Node, negated


class Conditions(Sets):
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
        return self.cases([row for row in rows if row])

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
        while self.accept("or", "∨"):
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
            if not self.accept("and", "∧", ","):
                return joined("and", tests)

    def holds_condition(self, group: list[Token]) -> bool:
        if not any(token.kind == "relation" for token in group):
            return False
        inside = [group[1 + at] for at in outermost(group[1:-1])]
        is_cases = any(token.text in CONDITIONAL for token in inside)
        return not is_cases and any(token.kind == "relation" for token in inside)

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

    # What this needs from the rest of the grammar.

    @abstractmethod
    def expression(self) -> Node: ...
