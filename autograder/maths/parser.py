"""Read a run of tokens into every tree that it can reasonably mean. Nothing is ever executed."""

from collections.abc import Mapping
from dataclasses import dataclass

from autograder.maths.cursor import END, Budget, Misread, TooComplex
from autograder.maths.functions import call
from autograder.maths.grammar import Grammar
from autograder.maths.indices import DOTS, fold_series, last_use_of_index, read_scripts, reduce_over
from autograder.maths.symbols import INDEX_LETTERS, Symbols
from autograder.maths.tokens import FUNCTIONS, OPENERS, REDUCERS, Token
from autograder.maths.tree import (
    ONE,
    PI,
    E,
    Node,
    apply,
    depth,
    free_members,
    is_vector,
    number,
    reindex,
    walk,
)

_MAX_DIGITS = 40
_MAX_TREE_DEPTH = 60
_MAX_WRITTEN_OUT = 5
_ENCLOSING = {"⌈": "ceil", "⌊": "floor", "⟨": "dot"}


@dataclass(frozen=True)
class Definition:
    """A name given to a formula, as in `u_i = a_i - b_i` or `f(x) = 2x`."""

    body: list[Token]
    index: str = ""
    has_arguments: bool = False


def parse(
    tokens: list[Token], symbols: Symbols, definitions: Mapping[str, Definition], budget: Budget
) -> tuple[Node, ...]:
    """Every reading, the usual one first; or the Misread of the usual one."""
    readings: dict[Node, None] = {}
    failures = []
    scripts: list[list[bool]] = [[]]
    for script in scripts:
        budget.spend(len(tokens))
        parser = _Parser(tokens, script, symbols, dict(definitions), budget)
        try:
            readings[parser.whole()] = None
        except Misread as failure:
            failures.append(failure)
        scripts += [[*script, *[False] * n, True] for n in range(parser.choices - len(script))]
    if not readings:
        raise failures[0]
    return tuple(readings)


class _Parser(Grammar):
    def __init__(
        self,
        tokens: list[Token],
        script: list[bool],
        symbols: Symbols,
        definitions: dict[str, Definition],
        budget: Budget,
    ) -> None:
        super().__init__(tokens, script, symbols)
        self.definitions = definitions
        self.budget = budget
        # Index letters that stand for a number while a short sum is written out.
        self.fixed: dict[str, str] = {}
        # The index of the series being read, which stands for a number.
        self.running = ""

    def whole(self) -> Node:
        value = self.expression()
        if self.token is not END:
            self.fail()
        dots = next((token for token in self.tokens if token.text == "…"), None)
        if depth(value) > _MAX_TREE_DEPTH:
            raise TooComplex
        if dots and DOTS in walk(value):
            raise Misread(dots, "is not inside a series")
        return value

    def atom(self) -> Node:
        token = self.token
        if token.kind == "name":
            return self.symbol(self.take())
        if token.kind == "number":
            if len(token.text) > _MAX_DIGITS or len(token.text.lower().partition("e")[2]) > 4:
                self.fail("is too long a number")
            return number(self.take().text)
        if token.kind == "function":
            return self.function(self.take())
        if token.kind == "reducer":
            return self.reduction(self.take())
        if token.text in _ENCLOSING:
            return call(_ENCLOSING[token.text], self.arguments(), token, self.symbols)
        if token.text in OPENERS:
            return self.enclosed(OPENERS[self.take().text])
        if token.text in ("|", "‖"):
            return self.bars(self.take())
        if self.accept("\\frac", "\\binom"):
            return apply("div" if token.text == "\\frac" else "binom", self.part(), self.part())
        return self.fail()

    def part(self) -> Node:
        self.descend()
        value = self.atom()
        self.depth -= 1
        return value

    def enclosed(self, closer: str) -> Node:
        outer, self.open_bar = self.open_bar, closer
        value = self.expression()
        self.expect(closer)
        self.open_bar = outer
        return value

    def bars(self, bar: Token) -> Node:
        value = self.enclosed(bar.text)
        if self.token.text == "_" and [t.text for t in self.group(1) if t.text not in "{}"] == [
            "2"
        ]:
            self.seek(self.position + 1 + len(self.group(1)))
        is_size = all(self.symbols.domains[m.name] == "whole" for m in free_members(value))
        is_norm = not is_size and (bar.text == "‖" or not self.in_reduction)
        return call("norm" if is_norm else "abs", [value], bar, self.symbols)

    def arguments(self, separators: tuple[str, ...] = (",",)) -> list[Node]:
        if self.token.text not in OPENERS:
            self.fail("stands where a bracket was expected")
        closer = OPENERS[self.take().text]
        outer, self.open_bar = self.open_bar, "|" if "|" in separators else ""
        values = [self.expression()]
        while self.accept(*separators):
            values.append(self.expression())
        self.expect(closer)
        self.open_bar = outer
        return values

    def function(self, token: Token) -> Node:
        name = FUNCTIONS.get(token.text, token.text)
        if name == "√" and self.token.text == "[" and self.peek(3).text == "{":
            degree = self.atom()
            return apply("pow", self.atom(), apply("div", ONE, degree))
        if name not in ("log", "exp", "√"):
            separators = (",", ";", "|") if name == "N" else (",",)
            return call(name, self.arguments(separators), token, self.symbols)
        base = [number(2)] if token.text == "lg" else []
        if name == "log" and self.accept("_"):
            base = [self.part()]
        exponent = self.part() if self.accept("^") else None
        if self.token.text not in ("(", "[", "{"):
            args = [self.bare_argument(divisible=name != "√")]
        else:
            args = self.arguments()
            # log(2n)^n and log(2n)! are logarithms of counts; log(n)^2 is a squared logarithm.
            symbolic = self.token.text == "^" and any(t.kind == "name" for t in self.group(1))
            if name == "log" and (symbolic or self.token.text == "!") and self.choose(True):
                args[0] = self.postfix(args[0])
        value = call(name, args + base, token, self.symbols)
        return apply("pow", value, exponent) if exponent else value

    def reduction(self, token: Token) -> Node:
        op = REDUCERS[token.text.removesuffix("§")]
        index, low, high = token.limits
        if low and high.isdecimal() and op in ("sum", "prod"):
            return self.written_out(token, "add" if op == "sum" else "mul")
        if op == "sum" and index and not self.symbols.counts:
            return self.series(token)
        outer, self.in_reduction = self.in_reduction, True
        group = self.group()
        if generator := next((t for t in group[-3:] if t.kind == "generator"), None):
            token, body = generator, self.generated()
        elif op in ("largest", "smallest") and not index and self.token.text in OPENERS:
            args = fold_series(op, self.arguments(), token, self.symbols)
            if len(args) > 1 or args[0].op == op:
                self.in_reduction = outer
                return args[0] if len(args) == 1 else Node(token.text.lower(), tuple(args))
            body = args[0]
        elif self.is_call(token, group):
            body = self.part()
        else:
            body = self.summand(index) if op == "sum" and token.text != "⋃" else self.operand()
        self.in_reduction = outer
        return reduce_over(op, body, token, self.symbols)

    def series(self, token: Token) -> Node:
        """With no upper limit, the index runs up to the only other whole symbol."""
        index, low, high = token.limits
        wholes = {name for name, domain in self.symbols.domains.items() if domain == "whole"}
        ends = (wholes - {index}) & ({high} if high else wholes)
        if len(ends) != 1 or low not in ("", "0", "1") or self.running:
            raise Misread(token, "has limits that cannot be read")
        self.running = index
        term = self.operand()
        self.running = ""
        limits = number(low or 1), Node("symbol", name=ends.pop())
        return Node("series", (*limits, term), subscript=index)

    def is_call(self, token: Token, group: list[Token]) -> bool:
        """Whether this is Python's sum(…), which ends at its bracket, or Σ(…), which goes on."""
        if token.text.endswith("§"):
            return True
        if len(token.text) == 1 or token.limits[0] or self.token.text != "(":
            return False
        if self.peek(len(group)).text != "**":
            return False
        if any(t.text in INDEX_LETTERS for t in group):
            raise Misread(token, "may be raised to the power, or its terms may: add brackets")
        return True

    def generated(self) -> Node:
        closers = [OPENERS[self.take().text]]
        if self.group()[-2:-1] and self.group()[-2].kind == "generator":
            closers.append(OPENERS[self.take().text])
        body = self.expression()
        if self.take().kind != "generator":
            self.fail()
        for closer in reversed(closers):
            self.expect(closer)
        return body

    def operand(self) -> Node:
        """The term under a reducer; but in `log Σ a_i / b` the slash is left to the logarithm."""
        start = self.position
        if self.peek(-2).kind == "function":
            value = self.signed_power()
            if self.token.text == "/":
                return value
            self.budget.spend(self.position - start)
            self.seek(start)
        return self.term()

    def summand(self, index: str) -> Node:
        first = self.token
        terms = [self.operand()]
        reach = last_use_of_index(self, index)
        while self.token.text in ("+", "-") and (
            self.position < reach or (len(terms) > 1 and self.choose(False))
        ):
            terms.append(self.next_term())
        return self.join("add", terms, first)

    def written_out(self, token: Token, op: str) -> Node:
        index, low, high = token.limits
        values = range(int(low), int(high[:3]) + 1)
        if not 0 < len(values) <= _MAX_WRITTEN_OUT:
            raise Misread(token, "has limits that cannot be read")
        start, terms = self.position, []
        for value in values:
            self.seek(start)
            self.fixed[index] = str(value)
            terms.append(self.term())
            self.budget.spend(self.position - start)
        del self.fixed[index]
        return Node(op, tuple(terms))

    def symbol(self, token: Token) -> Node:
        symbols, name, index = self.symbols, token.text, ""
        known = name in symbols.domains or name in self.definitions
        if not known and name in ("e", "π"):
            return E if name == "e" else PI
        if name == self.running:
            return Node("index", name=name)
        if name in self.fixed:
            return number(self.fixed[name])
        if name not in symbols.domains or name in symbols.counts:
            stems = (stem for stem in symbols.counts if stem.startswith(name))
            indexed = name in self.definitions or any(stems)
            letters = {*INDEX_LETTERS, *symbols.counts.values()} if indexed else set()
            digits, index = read_scripts(self, letters, not known, self.fixed)
            # Of two digits, as in x_1^{(2)}, the first names the symbol and the second indexes it.
            if not known or name + digits in symbols.domains:
                name, digits = name + digits[:1], digits[1:]
            if digits and (index or name not in {*symbols.counts, *self.definitions}):
                raise Misread(token, "has a subscript that cannot be read")
            index = index or digits
        if name in self.definitions and not (index and name in symbols.counts):
            return self.expand(name, index)
        if name not in symbols.domains:
            raise Misread(token, "is not a symbol of this question")
        return Node("member" if name in symbols.counts else "symbol", (), name, index)

    def expand(self, name: str, index: str) -> Node:
        # Out of the table while it is read, so that it cannot refer to itself.
        definition = self.definitions.pop(name)
        if definition.has_arguments and self.token.text == "(":
            arguments = self.group()
            index = index or next((t.text for t in arguments if t.text in INDEX_LETTERS), "")
            self.seek(self.position + len(arguments))
        self.budget.spend(len(definition.body))
        outer = self.tokens, self.position, self.open_bar
        self.tokens, self.open_bar = definition.body, ""
        self.seek(0)
        value = self.whole()
        self.tokens, position, self.open_bar = outer
        self.seek(position)
        self.definitions[name] = definition
        if definition.index or is_vector(value):
            return reindex(value, definition.index, index)
        return value
