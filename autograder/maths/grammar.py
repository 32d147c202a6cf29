"""The precedence of the arithmetic operators, with a choice wherever people disagree on it."""

from abc import ABC, abstractmethod

from autograder.maths.cursor import Cursor
from autograder.maths.functions import call
from autograder.maths.indices import DOTS, fold_series
from autograder.maths.symbols import Symbols
from autograder.maths.tokens import OPENERS, Token
from autograder.maths.tree import ONE, E, Node, apply, is_vector

_MAX_DEPTH = 30
_MAX_FACTORS = 20
_OPERAND_KINDS = frozenset({"number", "name", "function", "reducer"})
_OPERAND_SIGNS = frozenset({*OPENERS, "\\frac", "\\binom", "|", "‖"})


class Grammar(Cursor, ABC):
    """Sums, products and powers of whatever `atom` reads."""

    def __init__(self, tokens: list[Token], script: list[bool], symbols: Symbols) -> None:
        super().__init__(tokens, script)
        self.symbols = symbols
        self.depth = 0
        self.open_bar = ""
        self.in_reduction = False
        self.transposed_until = -1

    @abstractmethod
    def atom(self) -> Node:
        """A number, symbol, call or bracketed formula."""

    def expression(self) -> Node:
        first = self.token
        terms = [self.term()]
        while self.token.text in ("+", "-", "∪"):
            terms.append(self.next_term())
        return self.join("add", terms, first)

    def next_term(self) -> Node:
        negated = self.take().text == "-"
        term = self.term()
        return apply("neg", term) if negated and term != DOTS else term

    def join(self, op: str, parts: list[Node], first: Token) -> Node:
        if DOTS in parts and len(parts) > 1:
            parts = fold_series("sum" if op == "add" else "prod", parts, first, self.symbols)
        return parts[0] if len(parts) == 1 else Node(op, tuple(parts))

    def term(self) -> Node:
        sign = self.token.text
        if sign in ("+", "-"):
            self.take()
            self.descend()
            term = self.term()
            self.depth -= 1
            return apply("neg", term) if sign == "-" else term
        if sign == "…" and self.peek().text in ("+", "-", "∪", ","):
            self.take()
            return DOTS
        first = self.token
        factors = [self.power()]
        for _ in range(_MAX_FACTORS):
            sign = self.token.text
            is_dot = sign in ("@", "·") or self.transposed_until == self.position
            if self.accept("/"):
                factors = [apply("div", self.join("mul", factors, first), self.denominator())]
                continue
            if self.accept("*", "·", "×", "@"):
                factor = self.signed_power()
            elif self.starts_factor() or sign == "…":
                factor = self.adjacent_power()
            else:
                return self.join("mul", factors, first)
            if is_dot and not self.in_reduction and is_vector(factor):
                left = self.join("mul", factors, first)
                if is_vector(left):
                    factors = [call("dot", [left, factor], first, self.symbols)]
                    continue
            factors.append(factor)
        return self.fail("ends too long a product")

    def starts_factor(self) -> bool:
        token = self.token
        return token.kind in _OPERAND_KINDS or (
            token.text in _OPERAND_SIGNS and token.text != self.open_bar
        )

    def starts_plain_factor(self) -> bool:
        """Whether a factor follows that a slash or a bare function could be meant to take in."""
        token = self.token
        if token.kind in ("function", "reducer"):
            return token.text in ("√", "sqrt")
        return self.starts_factor() and token.text not in ("e", "\\frac")

    def adjacent_power(self) -> Node:
        # "(y - x)2" is more likely a square that lost its formatting than a product.
        is_bare_number = self.token.kind == "number" and self.peek().text not in ("^", "**")
        if is_bare_number and not (self.token.spaced and self.peek(-1).text in (")", "}", "!")):
            self.fail("follows a factor with no sign between them")
        return self.signed_power()

    def denominator(self) -> Node:
        """In a/bc, the c may be above the line or below it."""
        first = self.token
        factors = [self.signed_power()]
        while self.starts_plain_factor():
            token = self.token
            bracketed = token.kind == "operator"
            if token.spaced and bracketed and any(t.text in ("+", "-") for t in self.group()):
                break
            if not self.choose(not token.spaced and not bracketed):
                break
            factors.append(self.adjacent_power())
        return self.join("mul", factors, first)

    def bare_argument(self, divisible: bool) -> Node:
        """What a function with no brackets applies to: log 2a, log 1/a, √2π."""
        value = self.signed_power()
        for _ in range(_MAX_FACTORS):
            token = self.token
            if token.text == "/" and divisible:
                if value != ONE and not self.choose(value.op == "number"):
                    return value
                self.take()
                value = apply("div", value, self.denominator())
            elif self.starts_plain_factor() or token.kind == "reducer":
                if not self.choose(not token.spaced):
                    return value
                value = apply("mul", value, self.adjacent_power())
            else:
                return value
        return self.fail("ends too long a product")

    def signed_power(self) -> Node:
        if self.accept("…"):
            return DOTS
        if self.accept("-"):
            return apply("neg", self.power())
        self.accept("+")
        return self.power()

    def power(self) -> Node:
        self.descend()
        value = self.postfix(self.atom())
        self.depth -= 1
        return value

    def postfix(self, value: Node) -> Node:
        while self.token.kind == "operator":
            token = self.token
            if self.accept("!"):
                if self.token.text == "!":
                    self.fail()
                value = apply("factorial", value)
            elif self.accept(".sum", ".mean"):
                mean = call("mean", [value], token, self.symbols)
                value = mean if token.text == ".mean" else mean.args[0]
            elif not self.accept("^", "**"):
                break
            elif [t.text for t in self.group() if t.text not in "{}"] == ["T"]:
                self.seek(self.position + len(self.group()))
                self.transposed_until = self.position
            else:
                exponent = self.exponent(value) if token.text == "^" else self.signed_power()
                value = apply("exp", exponent) if value == E else apply("pow", value, exponent)
            self.descend()
            self.depth -= self.token.text not in ("!", "^", "**", ".sum", ".mean")
        return value

    def exponent(self, base: Node) -> Node:
        """An exponent with no brackets may run on: e^-x/2, x^-1/2, 2^2d."""
        if self.token.text == "{":
            return self.atom()
        is_bracketed = self.token.text == "("
        value = self.signed_power()
        if is_bracketed:
            return value
        if value in (ONE, apply("neg", ONE)) and self.token.text == "/" and base != E:
            if self.peek().kind == "number" and self.choose(True):
                self.take()
                return apply("div", value, self.atom())
        elif base == E and self.symbols.domains:
            while self.token.text in ("/", "*", "·") or self.starts_plain_factor():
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

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            self.fail("is nested too deeply")
