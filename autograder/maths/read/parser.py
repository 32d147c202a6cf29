"""Read a run of tokens into every tree that it can reasonably mean."""

import re

from autograder.maths.read import functions
from autograder.maths.read.arrays import rank
from autograder.maths.read.cursor import MAX_SCRIPTS, Meanings, Scope
from autograder.maths.read.reductions import AXES
from autograder.maths.read.references import References
from autograder.maths.read.series import DOTS
from autograder.maths.read.tokens import CLOSERS, METHODS, OPENERS, Misread, Token, spelt
from autograder.maths.tree import ONE, TWO, ZERO, E, Node, apply, has, number, symbols_in, walk

_MAX_DIGITS = 40
_LONGER = re.compile(
    r"\d+ (?:(?P<share>\\frac \{ \d{1,9} \} \{ \d{1,9} \}|\d{1,9} / \d{1,9})|· (?P<places>\d+)) "
    r"|\d+\.\d+ \( (?P<again>\d{1,9}) \) "
)
_POSTFIX = frozenset({*"!%'^_", "**", ".^", *METHODS})


def parse(tokens: list[Token], scope: Scope, is_condition: bool = False) -> Meanings:
    """Parse once for each way of making the choices. With no reading, raise the usual one's."""
    fair: dict[Node, None] = {}
    unlikely: dict[Node, None] = {}
    failures = []
    scripts: list[list[bool]] = [[]]
    is_code = scope.is_code or any(token.text == "@" for token in tokens)
    for script in scripts:
        parser = _Parser(scope, script, is_code)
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


class _Parser(References):
    """The top layer of the grammar: what a factor starts with, and what may follow it."""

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
            elif self.accept("^", "**", ".^"):
                value = self.raised(value, token)
            elif token.text == "_" and self.peek(-1).text in CLOSERS:
                value = self.subscripted(value)
            elif token.kind == "sign" and token.text[0] == ".":
                value = self.method(value)
            else:
                break
        return value

    def raised(self, base: Node, caret: Token) -> Node:
        group = self.group()
        script = spelt(group).strip("{}") if len(group) < 5 else ""
        entry = base.args[0] if base.op == "row" else base
        matrix, *indices = entry.args if entry.op == "entry" else [ONE]
        shape = self.symbols.shapes.get(matrix.name, ()) if indices[1:] else ()
        is_square = (len(set(shape)) == 1 or bool(indices[1:] and not shape)) and caret.text == "^"
        if shape and script == "T" and (base is entry or self.suppose()):
            self.take_group()
            turned = self.entry(matrix, indices[::-1])
            return turned if base is entry else self.transposed(turned, caret)
        is_array = script in ("T", "-T", "t", "†", "+") and self.is_array(base)
        # Nobody needs to transpose a symmetric matrix, so its T is the question's.
        kinds = {self.symbols.properties.get(n) for n in symbols_in(base) & {*self.symbols.shapes}}
        is_power = script == "t" or (script == "T" and set() < kinds <= {"symmetric", "diagonal"})
        is_power = is_power and self.is_known(script) and rank(base, self.symbols) == 2
        is_ones = base == ONE and script == "T" and bool(self.symbols.dimensions)
        is_transposed = self.suppose("^t") if is_power else is_array or is_ones
        if script in ("T", "-T", "t") and (is_transposed or not self.is_known(script[-1])):
            self.take_group()
            if base == ONE and self.symbols.dimensions:
                base = self.sized("ones")
            value = self.transposed(base, caret)
            return apply("inverse", value) if script == "-T" else value
        if script == "†" or (script == "+" and (len(group) > 1 or self.peek().kind != "number")):
            self.take_group()
            # (W x + b)^+ is a ReLU, and X^+ a pseudoinverse.
            has_vector = any(len(self.symbols.shapes.get(n, ())) == 1 for n in symbols_in(base))
            is_inverse = is_array and (script == "†" or has_vector == self.suppose("^+"))
            return apply("pinv", base) if is_inverse else apply("max", ZERO, base)
        exponent = self.nested(
            self.signed_power if caret.text == "**" else lambda: self.exponent(base)
        )
        is_coded = caret.text == "**" and self.is_code and rank(base, self.symbols) == 2
        if (caret.text == ".^" and self.is_array(base)) or (is_coded and not self.suppose("**")):
            return Node("pow", (base, exponent), "each")
        # A^{-1}_{ij} and A_{ij}^{-1} look alike.
        if is_square and (self.choose(False) if script == "-1" else self.suppose("(A^p)_ij")):
            return apply("entry", apply("pow", matrix, exponent), *indices)
        return apply("exp", exponent) if base == E else apply("pow", base, exponent)

    def subscripted(self, value: Node) -> Node:
        underscore = self.take()
        script = self.take_group()
        if spelt(script) == "+":
            return apply("max", ZERO, value)
        # (2 w_j)_{j=1}^d is the vector with these entries.
        is_listing = spelt(script[1:]) == ("=1" if self.token.text == "^" else "")
        if is_listing and self.unbound(value) == {spelt(script[:1])} and not self.is_array(value):
            limits = [ONE, self.whole(self.take_group())] if self.accept("^") else []
            return self.over("vector", value, script[0].text, underscore, *limits)
        if not self.is_array(value) or not script:
            raise Misread(underscore, "puts a subscript on something that has no entries")
        return self.entry(value, [self.subscript(part) for part in self.parts(script)])

    def method(self, value: Node) -> Node:
        token = self.take()
        inside = self.take_group()
        if token.text == ".dot":
            return apply("dot", value, self.whole(inside))
        if token.text == ".pow":
            return apply("pow", value, self.whole(inside))
        if token.text == ".shape":
            return self.size_of(value, spelt(inside), token)
        if token.text == ".sum" and spelt(inside) in AXES:
            return apply(AXES[spelt(inside)], value)
        if inside:
            raise Misread(inside[0], "was not expected")
        if token.text == ".square":
            return apply("pow", value, TWO)
        if token.text == ".sum":
            return self.reduce("sum", value, token)
        return apply(token.text[1:], value)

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
        if len(digits.replace(",", "")) > _MAX_DIGITS or len(digits.lower().partition("e")[2]) > 4:
            self.fail("is too long a number")
        self.take()
        if self.peek(-2).text not in "^_" and (longer := self.longer_number(digits)):
            return longer
        if digits.isdecimal():
            is_sign = digits == "1" and self.token.text in ("_", "[", "(", "{")
            if is_sign and (condition := self.indicator()):
                return condition
            return self.sized("ones") if is_sign and self.token.text == "_" else number(digits)
        is_thousands = re.fullmatch(r"[1-9]\d{0,2}(?:[, _]\d{3})+(?:\.\d+)?", digits)
        if is_thousands and not (re.fullmatch(r"\d+,\d+", digits) and self.suppose()):
            return number(re.sub("[, _]", "", digits))
        return number(digits.replace(",", ".").removesuffix("."))

    def longer_number(self, digits: str) -> Node | None:
        """2½, 2·5 and 0.1(6) may each be a product, or one number."""
        if self.token.text not in ("\\frac", "·", "(") and self.token.kind != "number":
            return None
        rest = self.tokens[self.position :]
        if not (match := _LONGER.match(" ".join([digits, *(t.text for t in rest[:8]), ""]))):
            return None
        size = match[0].count(" ") - 1
        if match["places"] or match["again"]:
            if any(token.spaced for token in rest[:size]) or not self.suppose("one number"):
                return None
            text = f"{digits}.{match['places']}" if match["places"] else digits
            value = number(text + (match["again"] or "") * _MAX_DIGITS)
        else:
            top, bottom = re.findall(r"\d+", match["share"])
            others = spelt(self.tokens[: self.position - 1] + rest[size:])
            is_alone = others in ("", "-", "%", "-%")
            if int(top) >= int(bottom) or is_alone == self.suppose("one number"):
                return None
            value = apply("add", number(digits), apply("div", number(top), number(bottom)))
        self.seek(self.position + size)
        return value
