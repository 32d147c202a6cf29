"""Read a run of tokens into every tree that it can reasonably mean."""

import re
from collections.abc import Callable

from autograder.maths.read import functions
from autograder.maths.read.arrays import rank
from autograder.maths.read.calls import Calls
from autograder.maths.read.cursor import (
    CONDITIONAL,
    DOTS,
    END,
    MAX_FACTORS,
    MAX_SCRIPTS,
    Meanings,
    Scope,
)
from autograder.maths.read.tokens import CLOSERS, OPENERS, Misread, Token, spelt, split_at
from autograder.maths.tree import (
    ALL,
    MINUS_ONE,
    ONE,
    ZERO,
    E,
    Node,
    apply,
    dimension,
    has,
    number,
    walk,
)

_MAX_DEPTH = 30
_MAX_DIGITS = 40
_OPERANDS = frozenset({"number", "name", "function", "reducer"})
_OPENING = frozenset({*OPENERS, "\\frac", "\\binom", "\\ones", "|", "‖"})
_POSTFIX = frozenset({*"!%'^_", "**", ".sum", ".mean", ".dot", ".shape"})
_ARRAY_PRODUCTS = {"*": "star", "·": "dot", "×": "mul", "@": "dot", "⊙": "hadamard", "⊗": "kron"}


def parse(tokens: list[Token], scope: Scope, is_condition: bool = False) -> Meanings:
    """Parse once for each way of making the choices. With no reading, raise the usual one's."""
    fair: dict[Node, None] = {}
    unlikely: dict[Node, None] = {}
    failures = []
    scripts: list[list[bool]] = [[]]
    for script in scripts:
        parser = _Parser(scope, script, is_code=any(token.text == "@" for token in tokens))
        try:
            tree = parser.whole(tokens, parser.condition if is_condition else parser.formula)
            if parser.has_dots and DOTS in walk(tree):
                raise Misread(next(t for t in tokens if t.text == "…"), "is not inside a series")
            (unlikely if parser.is_unlikely else fair)[tree] = None
        except Misread as failure:
            failures.append(failure)
        scripts += [[*script, *[False] * n, True] for n in range(parser.choices - len(script))]
    if not fair:
        raise failures[0]
    return Meanings(tuple(fair), tuple(unlikely))


class _Parser(Calls):
    """Recursive descent: arithmetic and brackets, on top of the other parts of the grammar."""

    # Arithmetic.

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
            parts = self.fold("sum" if op == "add" else "prod", parts, first)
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
                    sides = self.join("mul", factors, first), self.join("mul", right, first)
                    factors = [Node(op, sides)]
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

    def nested(self, rule: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            self.fail("is nested too deeply")
        value = rule()
        self.depth -= 1
        return value

    def postfix(self, value: Node) -> Node:
        for _ in range(MAX_SCRIPTS):
            token = self.token
            if token.text not in _POSTFIX:
                break
            if self.accept("!"):
                if self.token.text == "!":
                    self.fail()
                is_emphasis = len(self.tokens) == 2 and value.op == "number" and self.suppose()
                value = value if is_emphasis else apply("factorial", value)
            elif token.text == "%" and not has(value, "symbol") and self.peek().kind != "number":
                if value.op == "number" and self.peek(-2 - (self.peek(-2).text == "-")).text == "^":
                    break  # It is the power's, and not the exponent's.
                if self.peek(-2).text == "/" and self.peek(-3).text != "%":
                    self.fail("may apply to the whole fraction, or to its bottom: add brackets")
                self.take()
                value = value if self.suppose() else apply("percent", value)
            elif self.accept("'"):
                value = self.transposed(value, token)
            elif self.accept("^", "**"):
                value = self.raised(value, token)
            elif token.text == "_" and self.peek(-1).text in CLOSERS:
                value = self.subscripted(value)
            elif token.text in (".sum", ".mean", ".dot", ".shape"):
                value = self.method(value)
            else:
                break
        return value

    def raised(self, base: Node, caret: Token) -> Node:
        group = self.group()
        script = spelt(group).strip("{}") if len(group) < 5 else ""
        is_array = script in ("T", "-T", "t", "†", "+") and self.is_array(base)
        if script in ("T", "-T", "t") and (is_array or not self.is_known(script[-1])):
            self.take_group()
            if base == ONE and self.symbols.dimensions:
                base = self.sized("ones")
            value = self.transposed(base, caret)
            return apply("inverse", value) if script == "-T" else value
        if script == "†" or (script == "+" and (len(group) > 1 or self.peek().kind != "number")):
            self.take_group()
            return apply("pinv", base) if is_array else apply("max", ZERO, base)
        exponent = self.nested(
            self.signed_power if caret.text == "**" else lambda: self.exponent(base)
        )
        return apply("exp", exponent) if base == E else apply("pow", base, exponent)

    def transposed(self, value: Node, token: Token) -> Node:
        if not self.is_array(value):
            raise Misread(token, "transposes something that is not a vector or a matrix here")
        # (1, 2)^T is written to make a column of a list, which is one already.
        # So is X[i, :]^T, of a row.
        is_column = value.op == "list" or (value.op == "row" and value.args[0].args[-1:] == (ALL,))
        return value if is_column and self.choose(True) else apply("transpose", value)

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

    def subscripted(self, value: Node) -> Node:
        underscore = self.take()
        script = self.take_group()
        if spelt(script) == "+":
            return apply("max", ZERO, value)
        if not self.is_array(value) or not script:
            raise Misread(underscore, "puts a subscript on something that has no entries")
        return self.entry(value, [self.subscript(part) for part in self.parts(script)])

    def method(self, value: Node) -> Node:
        token = self.take()
        inside = self.take_group()
        if token.text == ".dot":
            return apply("dot", value, self.whole(inside))
        if token.text == ".shape":
            return self.size_of(value, spelt(inside), token)
        if inside:
            raise Misread(inside[0], "was not expected")
        if token.text == ".mean":
            return apply("mean", value)
        return self.reduce("sum", value, token)

    # Atoms.

    def atom(self) -> Node:
        token = self.token
        if self.symbols.derivatives and token.text[0] in "\\∂∇d" and (value := self.derivative()):
            return value
        if token.kind == "name":
            return self.name()
        if token.kind == "number":
            return self.number()
        if token.kind == "function" or (token.text == "where" and self.peek().text == "("):
            return self.function(self.take(), functions.FUNCTIONS[token.text])
        if token.kind == "reducer":
            return self.reduction(self.take())
        if token.text in OPENERS:
            return self.bracket()
        if token.text in ("|", "‖"):
            return self.bars(self.take())
        if self.accept("\\frac", "\\binom"):
            parts = self.nested(self.atom), self.nested(self.atom)
            if token.text == "\\frac":
                return Node("div", parts)
            # Some typeset a short column so.
            return self.vector([*parts], token) if self.suppose() else Node("binom", parts)
        if self.accept("\\ones"):
            # Some write the identity matrix so.
            return self.indicator() or self.sized("identity" if self.suppose() else "ones")
        if self.accept("…"):
            self.has_dots = True
            return DOTS
        return self.fail()

    def number(self) -> Node:
        digits = self.token.text.replace("{,}", ",")
        if len(digits) > _MAX_DIGITS or len(digits.lower().partition("e")[2]) > 4:
            self.fail("is too long a number")
        self.take()
        if digits.isdecimal():
            is_sign = digits == "1" and self.token.text in ("_", "[", "(", "{")
            if is_sign and (condition := self.indicator()):
                return condition
            return self.sized("ones") if is_sign and self.token.text == "_" else number(digits)
        is_thousands = re.fullmatch(r"[1-9]\d{0,2}(?:[, _]\d{3})+(?:\.\d+)?", digits)
        if is_thousands and not (re.fullmatch(r"\d+,\d+", digits) and self.suppose()):
            return number(re.sub("[, _]", "", digits))
        return number(digits.replace(",", ".").removesuffix("."))

    def grouped(self) -> Node:
        opener = self.take()
        closer, outer = OPENERS[opener.text], self.open_bar
        self.open_bar = ""
        value = self.expression()
        if not self.accept(closer):
            if self.token is END:
                raise Misread(opener, "is never closed")
            self.fail("stands where a bracket should close")
        self.open_bar = outer
        return value

    def bracket(self) -> Node:
        if self.is_plain and self.token.text in "([{":
            return self.grouped()
        opener, group = self.token, self.group()
        inside = self.take_group()
        if opener.text == "⦃":
            return self.cases([row for row in split_at(inside, "\\\\") if row])
        if opener.text == "⟦":
            rows = [split_at(row, "&") for row in split_at(inside, "\\\\") if row]
            return self.matrix([[self.whole(cell) for cell in row] for row in rows], opener)
        if self.holds_condition(group):
            return self.whole(inside, self.condition)
        if not any(token.kind == "pause" for token in inside) or any(
            token.text in CONDITIONAL for token in inside
        ):
            value = self.whole(inside)
        else:
            value = self.listed(inside, opener)
        return (
            apply({"⌈": "ceil", "⌊": "floor"}[opener.text], value) if opener.text in "⌈⌊" else value
        )

    def listed(self, inside: list[Token], opener: Token) -> Node:
        """An inner product, a vector, or a matrix as nested lists or as MATLAB has it."""
        lines = [split_at(row, ",") for row in split_at(inside, ";") if row]
        rows = [[self.whole(cell) for cell in line if cell] for line in lines]
        if len(lines) != 1:
            return self.matrix(rows, opener)
        cells = rows[0]
        if len(lines[0]) == 1:
            return cells[0]
        if opener.text == "⟨" and len(cells) == 2 and all(map(self.is_array, cells)):
            if self.token.text == "_" and spelt(self.group(1)).strip("{}") == "F":
                self.seek(self.position + 1 + len(self.group(1)))
            return apply("inner", *cells)
        if opener.text == "{" or not all(lines[0][:-1]):
            raise Misread(opener, "holds a list that is not a vector")
        if all(cell.op == "list" for cell in cells):
            return self.matrix([list(cell.args) for cell in cells], opener)
        return self.vector(cells, opener)

    def vector(self, cells: list[Node], first: Token) -> Node:
        self.has_arrays = True
        folded = self.fold("vector", cells, first)
        return folded[0] if len(folded) == 1 < len(cells) else Node("list", tuple(folded))

    def matrix(self, rows: list[list[Node]], first: Token) -> Node:
        if len({len(row) for row in rows}) != 1 or not rows[0]:
            raise Misread(first, "starts a matrix whose rows differ in length")
        if [DOTS] in rows:
            return self.vector([row[0] for row in rows], first)
        self.has_arrays = True
        return Node("matrix", tuple(Node("cells", tuple(row)) for row in rows))

    def bars(self, bar: Token) -> Node:
        outer, self.open_bar = self.open_bar, bar.text
        value = self.expression()
        if not self.accept(bar.text):
            self.fail()
        self.open_bar = outer
        order = ""
        if self.accept("_"):
            order = spelt(script := self.take_group())
            if bar.text == "‖" and script and script[0].text in self.symbols.shapes:
                weighed = apply("mul", apply("transpose", value), self.whole(script), value)
                return apply("sqrt", weighed)
        if bar.text == "|" and not order:
            return apply("bars" if self.is_array(value) else "abs", value)
        return self.norm(value, order, bar)

    def norm(self, value: Node, order: str, token: Token) -> Node:
        order = {"inf": "∞", "fro": "F", "Fro": "F", "l1": "1", "l2": "2"}.get(order, order)
        if order not in ("", "∞", "F") and not (order.isdecimal() and len(order) == 1):
            raise Misread(token, "is a norm of a kind that is not known")
        return Node("norm", (value,), order) if self.is_array(value) else apply("abs", value)

    def sized(self, op: str) -> Node:
        """An identity matrix or a vector of ones, of the size that is given or else of any."""
        token = self.peek(-1)
        if self.accept("_"):
            sides = {spelt(side): side for side in split_at(self.take_group(), "×", ",")}
            if len(sides) == 1:
                self.has_arrays = True
                return apply(op, self.whole(sides.popitem()[1]))
        elif sizes := self.symbols.dimensions:
            size = next((size for size in sizes[:-1] if self.choose(True)), sizes[-1])
            return Node(op, (dimension(size),), "unsized")
        raise Misread(token, "is not a symbol of this question")

    def size_of(self, value: Node, axis: str, token: Token) -> Node:
        shape = self.symbols.shapes.get(value.name, ()) if value.op == "symbol" else ()
        if axis not in ("0", "1")[: len(shape)]:
            raise Misread(token, "asks for a size that is not known")
        return dimension(shape[int(axis)])
