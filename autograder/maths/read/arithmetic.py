"""The grammar of sums, products and powers, and of how far each sign reaches."""

from autograder.maths.read.arrays import rank
from autograder.maths.read.cursor import END, MAX_FACTORS, Cursor
from autograder.maths.read.series import folded
from autograder.maths.read.tokens import OPENERS, Token, split_at
from autograder.maths.tree import MINUS_ONE, ONE, E, Node, apply, has, symbols_in

_OPERANDS = frozenset({"number", "name", "function", "reducer"})
_OPENING = frozenset({*OPENERS, "\\frac", "\\binom", "\\ones", "|", "‖"})
_ARRAY_PRODUCTS = {"*": "star", "·": "dot", "×": "mul", "@": "dot", "⊙": "hadamard", "⊗": "kron"}


class Arithmetic(Cursor):
    def expression(self, ends_at_space: bool = False) -> Node:
        first = self.token
        terms = [self.term()]
        while self.token.text in ("+", "-", "⁃", "∪"):
            start, is_close = self.position, self.is_close_sign()
            if ends_at_space and not is_close:
                break
            term = self.next_term()
            # Typed in a hurry, x-μ/σ and x - μ / σ have lost the brackets of their top.
            top, *below = split_at(self.tokens[start : self.position], "/")
            is_open = below and top[1].text != "(" and not has(terms[0], "div")
            if is_open and (is_close or below[0][0].spaced) and self.suppose("top"):
                self.seek(start + len(top))
                terms, term = [], self.product([apply("add", *terms, self.whole(top))], first)
            terms.append(term)
        return self.join("add", terms, first)

    def is_close_sign(self) -> bool:
        return self.token.text in ("+", "-") and not (self.token.spaced or self.peek().spaced)

    def run_on(self, start: int, habit: str, is_wide: bool = False) -> Node | None:
        """The operand from `start`, if it goes on as it may in s/n-1, n/p*q and √x+1."""
        is_sign = self.is_close_sign() or (is_wide and self.token.text in ("+", "-"))
        is_factor = self.token.text in ("*", "·", "/") or self.starts_plain_factor()
        is_factor |= habit == "sqrt" and self.starts_factor()
        # As in 10×9 / 2×1.
        is_factor |= is_wide and self.token.text in "*·×" and not self.token.spaced
        if not (is_sign or is_factor) or not self.suppose(f"{habit} {is_sign}"):
            return None
        self.seek(start)
        if not is_sign:
            value = self.nested(self.term)
            if not self.is_close_sign() or self.choose(False):
                return value
            self.seek(start)
        return self.nested(lambda: self.expression(ends_at_space=not (is_wide and is_sign)))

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
            if is_minus and any(token.text == "//" for token in self.tokens):
                return self.product(self.adjacent([apply("neg", self.power())]), first)
            term = self.nested(self.term)
            return apply("neg", term) if is_minus else term
        return self.product(self.adjacent([self.power()]), first)

    def product(self, factors: list[Node], first: Token) -> Node:
        for _ in range(MAX_FACTORS):
            sign = self.token.text
            if sign == "/":
                is_wide = self.take().spaced and self.token.spaced
                top, bottom = self.join("mul", factors, first), self.denominator()
                # In 3/8 / 1/2, the spaces show which slash parts the two fractions.
                is_fraction = is_wide and self.token.text == "/" and not self.token.spaced
                if is_fraction and (self.choose(True) if top.op == "div" else self.suppose()):
                    self.take()
                    bottom = apply("div", bottom, self.denominator())
                quotient = apply("div", top, bottom)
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
                op = _ARRAY_PRODUCTS[sign]
                if op != "mul" and all(any(map(self.is_array, side)) for side in (factors, right)):
                    if sign == "*" and self.is_code and not self.suppose("*"):
                        op = "hadamard"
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
            is_aside = self.token.text in "([" and (self.token.spaced or not self.symbols.domains)
            factor = self.adjacent_power()
            is_note = self.token is END and symbols_in(factor) <= {*self.symbols.dimensions}
            # In "2x (x > 0)", "A + I (d × d)" and "3/4 (6/8)" the bracket may be a remark.
            is_aside &= factor.op in ("compare", "and") or is_note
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
        first, start = self.token, self.position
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
        if self.token.kind == "function" and not self.token.spaced and self.suppose():
            factors.append(self.adjacent_power())
        is_code = self.is_code or any(token.text == "**" for token in self.tokens)
        is_open = first.kind in ("name", "number") and not is_code and self.token.text != "/"
        longer = is_open and self.run_on(start, f"bottom {first.kind}", first.spaced)
        return longer or self.join("mul", factors, first)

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
            if (self.peek().kind == "number" or value == ONE) and self.choose(True):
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
        elif self.token.kind == "name" and not self.token.spaced:  # As in 2^nd and (1 - p)^2t.
            is_open = base.op != "symbol" or value.op == "symbol"
            value = apply("mul", value, self.atom()) if is_open and self.suppose("run") else value
        if self.is_close_sign() and has(value, "symbol", "index") and self.suppose("exponent"):
            return apply("add", value, self.signed_power())
        return value
