"""The grammar of sums, products and powers, and of how far each sign reaches."""

from autograder.maths.read.arrays import rank
from autograder.maths.read.cursor import MAX_FACTORS, Cursor
from autograder.maths.read.series import folded
from autograder.maths.read.tokens import OPENERS, Token
from autograder.maths.tree import MINUS_ONE, ONE, E, Node, apply

_OPERANDS = frozenset({"number", "name", "function", "reducer"})
_OPENING = frozenset({*OPENERS, "\\frac", "\\binom", "\\ones", "|", "‖"})
_ARRAY_PRODUCTS = {"*": "star", "·": "dot", "×": "mul", "@": "dot", "⊙": "hadamard", "⊗": "kron"}


class Arithmetic(Cursor):
    def expression(self) -> Node:
        first = self.token
        terms = [self.term()]
        while self.token.text in ("+", "-", "⁃", "∪"):
            terms.append(self.next_term())
        return self.join("add", terms, first)

    def next_term(self) -> Node:
        is_negated = self.take().text in "-⁃"
        term = self.term()
        return apply("neg", term) if is_negated else term

    def join(self, op: str, parts: list[Node], first: Token) -> Node:
        if self.has_dots and len(parts) > 1:
            parts = folded("sum" if op == "add" else "prod", parts, first, self.symbols)
        return parts[0] if len(parts) == 1 else Node(op, tuple(parts))

    def term(self) -> Node:
        first = self.token
        if first.text in ("+", "-", "⁃"):
            # A dash and a space at the start may be Markdown's bullet.
            is_minus = self.take().text != "+" and not (first.text == "⁃" and self.suppose())
            term = self.nested(self.term)
            return apply("neg", term) if is_minus else term
        factors = self.adjacent([self.power()])
        for _ in range(MAX_FACTORS):
            sign = self.token.text
            if sign == "/":
                self.take()
                quotient = apply("div", self.join("mul", factors, first), self.denominator())
                factors = self.adjacent([quotient])
            elif sign == "//":
                self.take()
                quotient = apply("div", self.join("mul", factors, first), self.signed_power())
                factors = [apply("floor", quotient)]
            elif sign == "∖":
                left = self.join("mul", factors, first)
                if rank(left, self.symbols) < 2:
                    self.fail("needs a matrix on its left")
                self.take()
                factors = self.adjacent([apply("pinv", left), self.signed_power()])
            elif sign in _ARRAY_PRODUCTS:
                self.take()
                right = self.adjacent([self.signed_power()])
                op = "hadamard" if sign == "*" and self.is_code else _ARRAY_PRODUCTS[sign]
                if op != "mul" and all(any(map(self.is_array, side)) for side in (factors, right)):
                    # In W g ⊙ h, the ⊙ may bind more tightly than the matrix does.
                    is_long = sum(map(self.is_array, factors)) > 1
                    is_tight = is_long and sign in "⊙·" and self.suppose()
                    kept, factors = (factors[:-1], factors[-1:]) if is_tight else ([], factors)
                    sides = self.join("mul", factors, first), self.join("mul", right, first)
                    factors = [*kept, Node("hadamard" if is_tight else op, sides)]
                else:
                    factors += right
            else:
                return self.join("mul", factors, first)
        return self.fail("ends too long a product")

    def adjacent(self, factors: list[Node]) -> list[Node]:
        while self.starts_factor() or self.token.text == "…":
            if len(factors) > MAX_FACTORS:
                self.fail("ends too long a product")
            is_aside = self.token.spaced and self.token.text in "(["
            factor = self.adjacent_power()
            # In "2x (x > 0)" and "3/4 (6/8)" the bracket may be a remark.
            is_aside &= factor.op in ("compare", "and") or not self.symbols.domains
            if not (is_aside and self.suppose()):
                factors.append(factor)
        return factors

    def starts_factor(self) -> bool:
        token = self.token
        return token.kind in _OPERANDS or (token.text in _OPENING and token.text != self.open_bar)

    def starts_plain_factor(self) -> bool:
        """Whether a factor follows that a slash or a bare function could be meant to take in."""
        token = self.token
        if token.kind in ("function", "reducer"):
            return token.text in ("√", "sqrt")
        return self.starts_factor() and token.text not in ("e", "\\frac", "⟦")

    def adjacent_power(self) -> Node:
        # "(y - x)2" is more likely a square that lost its formatting than a product.
        if self.token.kind == "number" and self.peek().text not in ("^", "**"):
            is_indicator = self.token.text == "1" and self.peek().text in ("_", "[", "(", "{")
            if not is_indicator and not (self.token.spaced and self.peek(-1).text in ")}!"):
                self.fail("follows a factor with no sign between them")
        return self.signed_power()

    def denominator(self) -> Node:
        """In a/bc, the c may be above the line or below it."""
        first = self.token
        if first.text == "1" and self.peek().text in ("+", "-") and self.suppose():
            return self.expression()  # Nobody divides by 1, so 1/1+x has lost its brackets.
        factors = [self.signed_power()]
        while self.starts_plain_factor():
            token = self.token
            is_bracket = token.kind == "sign"
            if token.spaced and is_bracket and any(t.text in ("+", "-") for t in self.group()):
                break
            if not self.choose(not token.spaced and not is_bracket):
                break
            factors.append(self.adjacent_power())
        return self.join("mul", factors, first)

    def signed_power(self) -> Node:
        if self.token.text in ("+", "-") and self.take().text == "-":
            return apply("neg", self.power())
        return self.power()

    def power(self) -> Node:
        return self.postfix(self.nested(self.atom))

    def exponent(self, base: Node) -> Node:
        """An exponent with no brackets may run on: e^-x/2, x^-1/2, 2^2d."""
        if self.token.text == "{":
            return self.atom()
        is_bracketed = self.token.text == "("
        value = self.signed_power()
        if is_bracketed:
            return value
        if value in (ONE, MINUS_ONE) and self.token.text == "/" and base != E:
            if self.peek().kind == "number" and self.choose(True):
                self.take()
                return apply("div", value, self.atom())
        elif base == E and self.symbols.domains:
            while self.token.text in ("/", "*", "·") or self.starts_plain_factor():
                # Nobody means e^(-z/(1 + e^-z)) by e^-z/(1 + e^-z).
                ahead = self.group(self.token.text not in OPENERS)
                if any(token.text in ("e", "exp") for token in ahead):
                    break
                if not self.choose(not self.token.spaced):
                    break
                if self.accept("/"):
                    value = apply("div", value, self.denominator())
                else:
                    self.accept("*", "·")
                    value = apply("mul", value, self.signed_power())
        elif base.op == value.op == "number" and self.token.kind == "name":
            runs_on = not self.token.spaced and self.choose(True)
            return apply("mul", value, self.atom()) if runs_on else value
        return value
