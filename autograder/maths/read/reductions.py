"""The grammar of sums, products and extremes over an index."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from autograder.maths.read.arrays import at_index, range_of, rank, whole_families
from autograder.maths.read.brackets import Brackets
from autograder.maths.read.cursor import COMPARISONS
from autograder.maths.read.series import folded
from autograder.maths.read.tokens import (
    CLOSERS,
    INDEX_LETTERS,
    OPENERS,
    REDUCERS,
    Misread,
    Token,
    group_at,
    held,
    outermost,
    spelt,
    split_at,
)
from autograder.maths.tree import (
    FEW,
    ONE,
    ZERO,
    Node,
    apply,
    dimension,
    free_indices,
    has,
    index,
    minus,
    number,
    substitute,
    symbol,
    symbols_in,
    transform,
)

AXES = {"0": "colsums", "axis=0": "colsums", "dim=0": "colsums"}
AXES |= {"1": "rowsums", "axis=1": "rowsums", "dim=1": "rowsums"}
_MAX_WRITTEN_OUT = 8
_EXTREMES = ("largest", "smallest", "argmax", "argmin")
_JOINED = {"sum": "add", "prod": "mul", "largest": "max", "smallest": "min"}
# What a term is where its condition fails.
_NEUTRAL = {"sum": ZERO, "prod": ONE} | dict.fromkeys(_EXTREMES[::2], apply("neg", number("∞")))


class Reductions(Brackets):
    def reduction(self, token: Token) -> Node:
        op = REDUCERS[token.text.removesuffix("§")]
        self.is_subtracted = self.peek(-2).text in "-⁃"
        lower = self.take_group() if self.accept("_") else []
        upper = self.take_group() if self.accept("^") else []
        if op == "integral":
            return self.integral(token, lower, upper)
        if lower:
            return self.with_limits(op, token, lower, upper)
        if upper:
            return self.with_limits(op, token, [Token("number", "1")], upper)
        group = self.group()
        if any(each.text == "for" for each in group):
            return self.generated(op, token)
        if op in ("largest", "smallest") and len(group) > 1:
            args = folded(op, self.arguments(","), token, self.symbols)
            if len(args) > 1 and token.text.endswith("§"):
                raise Misread(token, "takes an axis as its second argument")
            if len(args) > 1:
                return Node(_JOINED[op], tuple(args))
            return args[0] if args[0].op == op else self.reduce(op, args[0], token)
        summed, *axis = split_at(group[1:-1], ",")
        if op == "sum" and axis and (along := AXES.get(spelt(group[len(summed) + 2 : -1]))):
            if len(axis[0]) == 1 and along == "rowsums" and self.suppose():  # As in MATLAB.
                along = "colsums"
            self.take_group()
            return apply(along, self.whole(summed))
        body = self.nested(self.atom) if self.is_call(token, group) else self.operand(op, "")
        # Python's own sum adds up the rows of a matrix, and so does MATLAB's.
        if op == "sum" and rank(body, self.symbols) == 2 and self.suppose():
            return apply("colsums", body)
        return self.reduce(op, body, token)

    def integral(self, token: Token, lower: list[Token], upper: list[Token]) -> Node:
        """With no limits, it runs over all that its variable may be."""
        rest, depth = self.tokens[self.position :], 1
        for end in outermost(rest):
            if not (depth := depth + (rest[end].text == "∫") - (rest[end].text == "ⅆ")):
                break
        if depth or self.peek(end + 1).kind != "name":
            raise Misread(token, "does not end with its variable, as in dx")
        letter = self.peek(end + 1).text
        if upper:
            limits = [self.whole(lower), self.whole(upper)]
        elif spelt(lower) in ("", "R", letter):
            domain = self.symbols.domains.get(letter) if spelt(lower) != "R" else ""
            low = ZERO if domain in ("positive", "small") else apply("neg", number("∞"))
            limits = [low, ONE if domain == "small" else number("∞")]
        else:
            raise Misread(token, "has limits that cannot be read")
        with self.binding({letter: index(letter)}):
            body = self.nested(lambda: self.whole(rest[:end])) if end else ONE
        if self.is_array(symbol(letter)) and letter in symbols_in(body):
            raise Misread(token, "runs over a vector")
        self.seek(self.position + end + 2)
        return Node(
            "integral", (substitute(body, {symbol(letter): index(letter)}), *limits), letter
        )

    def is_call(self, token: Token, group: list[Token]) -> bool:
        """Whether this is Python's sum(…), which ends at its bracket, or Σ(…), which goes on."""
        if token.text.endswith("§"):
            return True
        if len(token.text) == 1 or self.token.text != "(":
            return False
        following = self.peek(len(group))
        if not any(self.is_index(each.text) for each in group):
            # Of one symbol, the brackets can only be the call's.
            return following.text != "^" or not group[3:] or self.choose(False)
        if following.text in ("**", ".^"):
            raise Misread(token, "may be raised to the power, or its terms may: add brackets")
        return False

    def is_free(self, letter: str) -> bool:
        return self.is_index(letter) and letter not in self.locals

    def unbound(self, node: Node) -> set[str]:
        return free_indices(node) - set(self.locals)

    def reduce(self, op: str, body: Node, token: Token) -> Node:
        """A reduction that names no index runs over its term's only one, or over its entries."""
        letters = self.unbound(body)
        # NumPy's sum of r[:, k] is for one k.
        is_code = token.text == ".sum" or token.text.endswith("§") or has(body, "all")
        if letters and is_code and self.is_array(body) and self.choose(True):
            return Node("entries", (body,), op)
        if len(letters) > 1 and "i" in letters and not self.locals:
            if len(letters) == 2 and self.suppose():
                body = self.over(op, body, min(letters - {"i"}), token)
            letters = {"i"}
        if len(letters) > 1:
            raise Misread(token, "does not say which index it runs over")
        if letters or whole_families(body, self.symbols):
            return self.over(op, body, min(letters, default="i"), token)
        if not self.is_array(body):
            raise Misread(token, "has no indexed symbol to run over")
        return Node("entries", (body,), op)

    def over(self, op: str, body: Node, letter: str, token: Token, *limits: Node) -> Node:
        """Bind `letter`. With no limits, it runs over all the entries that it picks."""
        if whole_families(body, self.symbols):
            if letter in free_indices(body):
                raise Misread(token, "is over symbols of which only some have an index")
            body = at_index(body, index(letter), self.symbols)
        if op in _EXTREMES and letter not in free_indices(body):
            raise Misread(token, "runs over something that is not an index")
        # In Σ_i x_n, one of the two letters is a slip of the pen.
        others = self.unbound(body)
        if len(others) == 1 and letter not in free_indices(body) and self.suppose("letter"):
            letter = others.pop()
        size = range_of(letter, body, self.symbols)
        if not size and len(limits) < 2 and has(body, "member"):
            size = self.count_for(letter)
        if not size and len(limits) < 2:
            raise Misread(token, "has no limits, and no indexed symbol to run over")
        low, high = limits[0] if limits else ONE, limits[1] if limits[1:] else dimension(size)
        last = minus(dimension(size), ONE)
        if size and low == ZERO and (high == last or len(limits) == 1):
            body, high = _counted_from_one(body, letter), last
        return Node(op, (body, low, high), letter)

    def count_for(self, letter: str) -> str:
        """How many values a letter takes that picks no entry. The y of Σ_y P(y) takes a few."""
        counts = [name for name, domain in self.symbols.domains.items() if domain == "whole"]
        if letter.upper() in counts:
            return letter.upper()
        if letter not in INDEX_LETTERS or not counts:
            return FEW.name
        return next((count for count in counts[:-1] if self.choose(True)), counts[-1])

    def spelt_out(self, lower: list[Token], upper: list[Token]) -> tuple[list[Token], list[Token]]:
        """Limits such as `_1^n`, `_{i=1}^{i=n}` and `_{y_i = 1}`, in the usual way."""
        lower = held(lower, "{") or lower
        if spelt(upper[:2]) == f"{lower[0].text}=":
            upper = upper[2:]
        first, *rest = split_at(lower, ",")
        left = split_at(lower, *COMPARISONS, ":", "|", "∈")[0]
        if rest and len(first) == 1 and len(split_at(rest[0], *COMPARISONS)[0]) > 1:
            return [*first, Token("pause", ":"), *lower[2:]], upper
        is_start, is_test = spelt(lower) in ("0", "1"), left != lower and "_" in spelt(left)
        is_test |= left != lower and "^" in spelt(left)
        if is_start or is_test:
            ahead = lower if is_test else self.tokens[self.position :]
            if letter := next((each for each in ahead if self.is_free(each.text)), None):
                link = Token("pause", ":") if is_test else Token("relation", "=")
                return [letter, link, *lower], upper
        return lower, upper

    def with_limits(self, op: str, token: Token, lower: list[Token], upper: list[Token]) -> Node:
        lower, upper = self.spelt_out(lower, upper)
        lower, *tests = split_at(lower, ":", "|")
        sides = split_at(lower, *COMPARISONS)
        signs = "".join(lower[at].text for at in outermost(lower) if lower[at].kind == "relation")
        low: list[Token] = []
        if signs == "≤≤" and not upper:
            low, named, upper = sides
        elif signs == "=" or (signs == "≤" and not upper and self.is_known(spelt(sides[1]))):
            named = sides[0]
            low, upper = (sides[1], upper) if signs == "=" else ([], sides[1])
        elif signs == "∈" and not upper:
            named, members = split_at(lower, "∈")
            if spelt(members[:1]) == "{" and not tests:
                listed = [self.whole(each) for each in split_at(members[1:-1], ",")]
                return self.written_out(op, spelt(named), listed)
            if not self.is_everything(spelt(members), spelt(named)):
                raise Misread(token, "runs over a set that is not known")
        else:
            named, tests = sides[0], tests + [lower] * bool(signs)
            # Σ_{i<j} may run over both.
            other = spelt(sides[-1]) if len(sides) == 2 else ""
            is_open = self.is_free(other) and other not in self.symbols.indices
            if is_open and self.choose(not self.locals):
                named = named + sides[1]
        letters = [letter for each in named if each.text != "," for letter in each.text]
        if not 0 < len(letters) <= 2 or not "".join(letters).isalpha() or len(tests) > 1:
            raise Misread(token, "has limits that cannot be read")
        name = spelt(lower) * (not upper and not tests)
        if name in self.symbols.values and name not in self.symbols.shapes:
            return self.written_out(op, name, self.symbols.values[name])
        if op in _EXTREMES and self.symbols.domains.get(letters[0], "whole") != "whole":
            raise Misread(token, "runs over something that is not an index")
        if len(parts := split_at(low, ",")) == 2 and not tests:
            low, tests = parts[0], parts[1:]
        if (
            not (low or upper or tests)
            and op in ("sum", "prod")
            and (steps := self.numbered(letters))
        ):
            return self.written_out(op, letters[0], steps)
        limits = [self.whole(low) if low else ONE] * bool(low or upper)
        # Many write m or N for the number of examples, whatever the question calls it.
        if upper and not (spelt(upper) in ("m", "N", "n") and not self.is_known(spelt(upper))):
            limits.append(self.whole(upper))
        if limits[1:] in ([ZERO], [ONE]) and has(limits[0], "symbol"):  # It counts down.
            limits = limits[::-1]
            if op == "prod" and any(len(shape) == 2 for shape in self.symbols.shapes.values()):
                raise Misread(token, "counts down, so the order of its factors is open")
        is_counted = len(limits) == 2 and all(end.name.isdecimal() for end in limits)
        if is_counted and len(letters) == 1 and op in ("sum", "prod") and not tests:
            steps = range(int(limits[0].name), int(limits[1].name) + 1)
            if steps and not steps[_MAX_WRITTEN_OUT:]:
                return self.written_out(op, letters[0], steps)
        with self.binding({letter: index(letter) for letter in letters}):
            body = self.operand(op, letters[0])
            if tests:
                test = self.whole(tests[0], self.condition)
                body = apply("cases", body, test, _NEUTRAL.get(op, number("∞")))
        below = None
        # Whether Π a_i / b divides once or for each i.
        if op != "sum" and body.op == "div" and not free_indices(body.args[1]) & set(letters):
            is_slashed = any(each.text == "/" for each in self.tokens)
            if is_slashed and not body.name and self.choose(body.args[1].op == op):
                body, below = body.args
        for letter in reversed(letters):
            body = self.over(op, body, letter, token, *limits)
        return apply("div", body, below) if below else body

    def numbered(self, letters: list[str]) -> range:
        """What i runs over in Σ_i x_i, where the question has x1, x2 and so on."""
        ahead = self.tokens[self.position :]
        stems = {a.text for a, b in zip(ahead, ahead[2:], strict=False) if [b.text] == letters}
        spans = {
            tuple(k for k in range(_MAX_WRITTEN_OUT + 1) if self.is_known(f"{stem}{k}"))
            for stem in stems
            if self.is_known(f"{stem}1")
            if not any(map(self.is_known, (stem, stem.upper())))
        }
        steps = spans.pop() if len(spans) == 1 and not self.symbols.shapes else ()
        return range(steps[0], steps[-1] + 1) if steps[1:] else range(0)

    def is_everything(self, members: str, letter: str) -> bool:
        """Whether a set is all that an index may be: the Y of y ∈ Y, or the dimension V."""
        members = re.sub(r"(?<=^[A-Z])(?:\(s\)|\^\+)$", "", members)  # The actions in a state.
        is_named = members[:1].upper() in self.symbols.dimensions and members.isalpha()
        capital = normalize("NFD", letter)[:1].upper()
        return is_named or (members == capital and not self.is_known(members))

    def written_out(self, op: str, letter: str, steps: Iterable[object]) -> Node:
        start, terms = self.position, []
        values = [step if isinstance(step, Node) else number(step) for step in steps]
        for value in values:
            self.seek(start)
            with self.binding({letter: value}):
                terms.append(substitute(self.operand(op, letter), {symbol(letter): value}))
            self.scope.spend(self.position - start)
        if op in _JOINED:
            return Node(_JOINED[op], tuple(terms))
        self.has_arrays = True
        return apply("entry", apply("list", *values), Node("entries", (apply("list", *terms),), op))

    def operand(self, op: str, letter: str) -> Node:
        """The term under a reducer, and further terms as far as they use its index."""
        first, start = self.token, self.position
        if any(self.peek(-back).kind == "function" for back in (2, 4)):
            # In `log Σ a_i / b` the slash is left to the logarithm.
            value = self.nested(self.signed_power)
            if self.token.text == "/":
                return value
            self.scope.spend(self.position - start)
            self.seek(start)
        is_subtracted = self.is_subtracted
        terms = [self.nested(self.term)]
        reach = self.last_use(letter) if self.token.text in ("+", "-") else 0
        reach *= op == "sum" or not reach or self.choose(True)
        while self.token.text in ("+", "-") and (
            self.position < reach or (len(terms) > 1 and self.choose(False))
        ):
            terms.append(self.next_term())
        # In -Σ a_i + b_i, the minus may be meant for the first term alone.
        if is_subtracted and terms[1:] and self.suppose():
            terms[1:] = [apply("neg", term) for term in terms[1:]]
        return self.join("add", terms, first)

    def last_use(self, letter: str) -> int:
        """How far an unbracketed sum must reach to bind its index: Σ y_i - x_i."""
        last = depth = 0
        for position in range(self.position, len(self.tokens)):
            token = self.tokens[position]
            depth += (token.text in OPENERS) - (token.text in CLOSERS)
            if depth < 0 or token.text == self.open_bar or self.binds(position, letter):
                break
            if token.text == letter or (not letter and self.is_index(token.text, "i")):
                last = position
        return last

    def binds(self, position: int, letter: str) -> bool:
        """Whether a reducer starts here that may have this index for its own."""
        if self.tokens[position].kind != "reducer":
            return False
        has_limits = spelt(self.tokens[position + 1 : position + 2]) == "_"
        limits = group_at(self.tokens, position + 2) if has_limits else []
        return not (letter and limits) or letter in spelt(limits).replace(f"{letter}'", "")

    def generated(self, op: str, token: Token) -> Node:
        """Python's sum(… for i in range(n)), and sum(… for a, b in zip(x, y))."""
        inside = self.take_group()
        inside = held(inside, "[") or inside
        term, *loops = split_at(inside, "for")
        halves = split_at(loops[0], "in") if len(loops) == 1 else []
        if len(halves) != 2 or not halves[1]:
            raise Misread(token, "has a loop that cannot be read")
        targets = [spelt(name).strip("()") for name in _items(halves[0])]
        source = halves[1][0].text
        if source in ("range", "zip") and group_at(halves[1], 1) == halves[1][1:]:
            values = [self.whole(part) for part in split_at(halves[1][2:-1], ",")]
        else:
            values = [self.whole(halves[1])]
        if source == "range" and len(targets) == 1 and len(values) <= 2:
            with self.binding({targets[0]: index(targets[0])}):
                body = self.whole(term)
            low = values[0] if len(values) == 2 else ZERO
            if low != ZERO and "[" in spelt(term) and self.choose(values[-1].op == "symbol"):
                body = _counted_from_one(body, targets[0])
            return self.over(op, body, targets[0], token, low, _less_one(values[-1]))
        if source == "range" or len(values) != len(targets) or not all(map(self.is_array, values)):
            raise Misread(token, "has a loop that cannot be read")
        members = [self.entry(value, [index("i")]) for value in values]
        with self.binding(dict(zip(targets, members, strict=True))):
            return self.over(op, self.whole(term), "i", token)


def _items(tokens: list[Token]) -> list[list[Token]]:
    return split_at(held(tokens, "(") or tokens, ",")


def _less_one(end: Node) -> Node:
    if end.op == "add" and end.args[1:] == (ONE,):
        return end.args[0]
    return minus(end, ONE)


def _counted_from_one(body: Node, letter: str) -> Node:
    """With an index that starts at 0, each subscript is one less than its entry's number."""

    def shift(node: Node) -> Node | None:
        if node.op != "entry":
            return None
        moved = [
            apply("add", at, ONE) if letter in free_indices(at) else at for at in node.args[1:]
        ]
        return apply("entry", node.args[0], *moved)

    return transform(body, shift) if has(body, "entry") else body
