"""The grammar of functions and their arguments."""

from functools import lru_cache

from autograder.maths.read import functions
from autograder.maths.read.arrays import at_index, rank
from autograder.maths.read.cursor import MAX_FACTORS, Definition
from autograder.maths.read.labels import is_name
from autograder.maths.read.reductions import Reductions
from autograder.maths.read.tokens import Misread, Token, spelt, split_at, tokenise
from autograder.maths.tree import (
    MINUS_ONE,
    ONE,
    REDUCTIONS,
    TWO,
    ZERO,
    Node,
    apply,
    free_indices,
    index,
    number,
    symbol,
    symbols_in,
    walk,
)


@lru_cache(maxsize=64)
def _built_in(name: str) -> Definition:
    body = tokenise(functions.DEFINED[name], frozenset("xyz"))
    return Definition(body, parameters=tuple(sorted({t.text for t in body if t.kind == "name"})))


class Calls(Reductions):
    def function(self, token: Token, name: str) -> Node:
        if name == "sqrt" and self.token.text == "[" and self.is_degree():
            degree = self.nested(self.atom)
            return apply("pow", self.nested(self.atom), apply("div", ONE, degree))
        if name == "det" and self.token.text == "⟦" and self.suppose():
            return self.nested(self.atom)  # Some put any matrix between bars.
        if name == "indicator":
            return self.indicator() or self.fail()
        if name in ("sigmoid", "tanh", "relu") and self.accept("'"):
            name += "'"
        if name == "norm":
            inside, *rest = split_at(self.take_group(), ",")
            order = "".join(map(spelt, rest)).removeprefix("ord=").strip("'")
            return self.norm(self.whole(inside), order, token)
        base = functions.LOGARITHM_BASES.get(token.text)
        bases = [number(base)] if base else []
        if name == "log" and self.accept("_"):
            bases = [self.whole(self.take_group())]
        elif token.text == "log" and self.token.text == "2" and not self.token.spaced:
            is_base = self.choose(True) if self.peek().spaced else self.suppose("log2p")
            bases = [number(self.take().text)] if is_base else []
        exponent = self.whole(self.take_group()) if self.accept("^") else None
        if exponent == MINUS_ONE:
            if name not in functions.INVERSES:
                raise Misread(token, "has an inverse that is not known")
            name, exponent = functions.INVERSES[name], None
        is_distribution = name in (*functions.DISTRIBUTIONS, "gamma") and self.token.text == "("
        if is_distribution and (density := self.density(token, name)):
            return density
        start = self.position
        if self.token.text in ("(", "[", "{", "⟦"):
            is_braced = self.token.text == "{"
            args = self.arguments(*",;|" if name == "N" else ",")
            if name == "log" and self.token.text in ("^", "!"):
                # log(2n)^n and log(2n)! are logarithms of counts, and LaTeX shows no braces. But
                # log(n)^2 is a squared logarithm.
                is_count = self.token.text == "!" or any(t.kind == "name" for t in self.group(1))
                is_open = args[0].op in ("div", "number") or self.peek().text in "-{"
                is_open |= "σ" in symbols_in(args[0])  # Its square is a variance.
                if self.choose(is_count) if is_count or is_braced else is_open and self.suppose():
                    args[0] = self.postfix(args[0])
                    args[0] = self.run_on(start, "log()") or args[0]
            elif name == "log" and (self.token.kind == "name" or args[0].op == "add"):
                # The brackets may be only part of it, as in ln (1-ε)/ε.
                args[0] = self.run_on(start, "log()") or args[0]
        elif name in functions.UNBRACKETED:
            args = [self.bare_argument(name)]
            if name != "sqrt" or self.symbols.domains:  # Everyone knows √3/2.
                args[0] = self.run_on(start, name) or args[0]
            is_square = args[0].op == "pow" and args[0].args[1] == TWO and not exponent
            if is_square and self.suppose("tanh x^2"):
                *args, exponent = args[0].args
        else:
            raise Misread(token, "needs brackets around what it applies to")
        value = self.call(name, args + bases, token)
        return apply("pow", value, exponent) if exponent else value

    def is_degree(self) -> bool:
        """Whether the bracket is that of √[3]{x}."""
        is_digit = self.peek().text.isdecimal() and self.peek(3).kind in ("name", "number")
        return self.peek(2).text == "]" and (self.peek(3).text == "{" or is_digit)

    def density(self, token: Token, name: str) -> Node | None:
        """Within a formula, Beta(θ | a, b) is a density. Alone, θ only says whose it is."""
        group = self.group()
        variate, *rest = split_at(group[1:-1], "|", ";")
        if not rest or not is_name(variate):
            return None
        stem, name = variate[0].text, name.title()
        is_ours = self.is_known(stem) or not self.symbols.stems.isdisjoint((stem, stem.swapcase()))
        is_alone = self.depth == 1 and len(self.tokens) == len(group) + 1
        if is_ours and name in functions.DEFINED and not is_alone:
            return self.expand_call(name, _built_in(name), self.arguments(*",;|"), token)
        if name != "N" or not is_ours:
            after = self.position + len(variate) + 2
            self.tokens = self.tokens[: self.position + 1] + self.tokens[after:]
        return None

    def bare_argument(self, name: str) -> Node:
        """What a function with no brackets applies to: log 2a, log 1/a, √2π."""
        value = self.signed_power()
        for _ in range(MAX_FACTORS):
            token = self.token
            if token.text == "/" and name != "sqrt":
                if value != ONE and not self.choose(value.op == "number"):
                    return value
                self.take()
                value = apply("div", value, self.denominator())
                continue
            is_density = name == "log" and token.text in ("exp", "e")
            if not (self.starts_plain_factor() or token.kind == "reducer" or is_density):
                return value
            if not self.choose(not token.spaced or is_density):
                return value
            value = apply("mul", value, self.adjacent_power())
        return self.fail("ends too long a product")

    def call(self, name: str, args: list[Node], token: Token) -> Node:
        if name == "N" and not self.symbols.variate and self.suppose("standard deviation"):
            args = [*args[:-1], apply("pow", args[-1], TWO)]
        match name, args:
            case "log", [value]:
                return Node("log", (value,), "ln" if token.text.lower() == "ln" else "")
            case "log", [value, base]:
                return Node("div", tuple(Node("log", (x,), "ln") for x in (value, base)), "log")
            case "gamma", [shape, rate]:  # Some give the scale, which is 1 over the rate.
                rate = apply("div", ONE, rate) if self.suppose() else rate
                return Node("distribution", (shape, rate), "Gamma")
            case "Exponential", [rate] if self.suppose():
                return Node("distribution", (apply("div", ONE, rate),), name)
            case "pow", [base, _] if token.text == "power" and self.is_array(base):
                return Node("pow", tuple(args), "each")
            # In MATLAB, these are a row of means and a square matrix.
            case "mean", [value] if rank(value, self.symbols) == 2 and self.suppose("mean"):
                sums = apply("colsums", apply("add", apply("mul", ZERO, value), ONE))
                return apply("div", apply("colsums", value), sums)
            case "ones", [size] if self.suppose("ones"):
                self.has_arrays = True
                return apply("mul", apply(name, size), apply("transpose", apply(name, size)))
            case "dot" | "outer", _ if token.text in ("inner", "outer") and any(
                rank(arg, self.symbols) == 2 and arg.op == "symbol" for arg in args
            ):
                raise Misread(token, "is read only between vectors")
            case "itself", [value]:
                return value
            case "len", [value]:
                # A class is read as its size already.
                return value if value.op == "entry" else self.size_of(value, "0", token)
            case "diag", [value] if len(letters := self.unbound(value)) == 1:
                self.has_arrays = True
                return apply("diag", self.over("vector", value, letters.pop(), token))
            case "diag", [_, _, *_]:
                return apply("diag", self.vector(args, token))
            case "mean", [value] if not self.is_array(value):
                total = self.reduce("sum", value, token)
                return apply("div", total, total.args[-1])
            case "softmax", [value] if self.is_array(value):
                return apply("softmax", value)
            case "transpose", [value]:
                return self.transposed(value, token)
            case "normpdf", [value, mean, deviation]:
                return apply("normal", value, mean, apply("pow", deviation, TWO))
            case "N", [value, mean, variance]:
                return apply("normal", value, mean, variance)
            case "N", [mean, variance] if self.symbols.variate:
                variate = symbol(self.symbols.variate)
                for letter in sorted(free_indices(mean))[:1]:
                    variate = at_index(variate, index(letter), self.symbols)
                return apply("normal", variate, mean, variance)
        if name in functions.DISTRIBUTIONS:
            return Node("distribution", tuple(args), name)
        if name in functions.DEFINED:
            return self.expand_call(name, _built_in(name), args, token)
        if functions.PRIMITIVES.get(name) != len(args):
            raise Misread(token, "cannot take these arguments")
        if name in ("trace", "det", "inverse", "pinv", "diag") and not self.is_array(args[0]):
            raise Misread(token, "needs a vector or a matrix")
        self.has_arrays |= name in ("identity", "ones")
        return Node(name, tuple(args))

    def expand_call(
        self, name: str, definition: Definition, args: list[Node], token: Token
    ) -> Node:
        if len(args) != len(definition.parameters):
            raise Misread(token, "cannot take these arguments")
        values = dict(zip(definition.parameters, args, strict=True))
        body = self.expand(name, definition, values)
        self.scope.spend(len(parts := walk(body)))
        caught = {part.name for part in parts if part.op in REDUCTIONS}
        if any(caught & free_indices(arg) for arg in args):
            raise Misread(token, "sums over an index that it is given")
        return Node("call", (body, *args), name)

    def expand(self, name: str, definition: Definition, values: dict[str, Node]) -> Node:
        # Out of the table while it is read, so that it cannot refer to itself.
        outer = self.definitions
        self.definitions = {other: each for other, each in outer.items() if other != name}
        with self.binding(values, is_fresh=True):
            value = self.nested(lambda: self.whole(definition.body))
        self.definitions = outer
        return value
