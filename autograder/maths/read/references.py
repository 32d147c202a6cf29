"""The grammar of names: their scripts, their entries and their definitions."""

import re
from itertools import combinations, pairwise, permutations

from autograder.maths.read import functions, names
from autograder.maths.read.arrays import rank
from autograder.maths.read.calls import Calls
from autograder.maths.read.cursor import END, MAX_SCRIPTS
from autograder.maths.read.tokens import CLOSERS, Misread, Token, held, spelt, split_at
from autograder.maths.tree import (
    ALL,
    ONE,
    PI,
    SOME_CONSTANT,
    E,
    Node,
    apply,
    free_indices,
    index,
    minus,
    number,
    substitute,
    swapped,
    symbol,
    walk,
)

_PLAIN_NAME = re.compile(r"[^\W\d][\u0300-\u036f]?(?:_\w|_\{\w+\}|\^\{\(\w\)\})?")
_RAISED_INDEX = re.compile(r"(?:_\{?([ijk])\}?)?\^\{\(([ijk])\)\}(?=\}*$)")
_LONGEST_DERIVATIVE = 24
_AFTER_A_NAME = frozenset({*"+-*/·", "**", END.text, *CLOSERS})


class References(Calls):
    def name(self) -> Node:
        token = self.take()
        if token.text == "π" and self.peek(-2).text in ("2", "*") and self.is_known("π"):
            # A mixture has weights π_k, and the 2π of its densities too.
            is_weight = self.token.text in ("_", "[")
            if not is_weight and ("π" in self.symbols.shapes or self.suppose("π")):
                return PI
        if self.token.text in _AFTER_A_NAME and (value := self.meaning(token.text, [])):
            return value
        is_called = self.token.text == "(" and token.text not in self.definitions
        if is_called and token.text == "N" and len(split_at(self.group()[1:-1], ",")) > 1:
            return self.function(token, "N")  # Though N may be a count too.
        options = self.scripts(token.text)
        for parts, end in options:
            self.seek(end)
            if self.token.text in ("(", "[", "{", "^") and (value := self.applied(token, parts)):
                return value
        for parts, end in options:
            self.seek(end)
            if value := self.resolve(token.text, parts):
                self.refuse_unknown_function(token, value)
                if self.token.text == "_" and self.peek(-1) is token:
                    raise Misread(token, "has a subscript that is no symbol or index here")
                return value
        return self.usual_meaning(token)

    def refuse_unknown_function(self, token: Token, value: Node) -> None:
        """σ(z) is not σ times z, nor MATLAB's x(2) twice x, though σ(1 - z) may be a product."""
        is_count = value.name in self.symbols.dimensions
        if self.token.text != "(" or self.token.spaced or is_count:
            return
        inside = self.group()[1:-1]
        if value.op == "symbol" and self.is_array(value):
            is_call = all(t.kind == "number" or self.is_in_subscript(t) for t in inside)
            is_call |= bool(_PLAIN_NAME.fullmatch(spelt(inside)))
        else:
            is_call = value.op in ("symbol", "entry", "row") and bool(
                _PLAIN_NAME.fullmatch(spelt(inside))
            )
        if is_call:
            raise Misread(token, "is not a function of this question")

    def usual_meaning(self, token: Token) -> Node:
        """What a letter means when neither the question nor the student has given it a meaning."""
        name = token.text
        if name == "e" and self.accept("_"):  # A vector of the standard basis.
            at = self.subscript(self.take_group())
            return apply("entry", self.sized("identity"), at)
        if name in ("e", "π", "const", "inf", "infinity"):
            return {"e": E, "π": PI, "const": SOME_CONSTANT}.get(name, number("∞"))
        before, rest = self.peek(-2), spelt(self.tokens[self.position :])
        is_last = before.text == "+" and re.fullmatch(r"(?:_\d|')?", rest)
        is_added = name in ("C", "c", "K", "cst") and (
            is_last or (before is END and rest[:1] == "+")
        )
        if self.symbols.domains and self.depth == 1 and is_added:
            self.seek(len(self.tokens) if is_last else self.position)
            return SOME_CONSTANT
        if self.symbols.domains and name == "Z" and before.text in "/{":
            return SOME_CONSTANT
        if name == "I":
            return self.indicator() or self.sized("identity")
        if name == "χ" and (test := self.indicator()):
            return test
        if name == "δ" and self.accept("_") and len(parts := self.parts(self.take_group())) == 2:
            return Node("compare", tuple(map(self.subscript, parts)), "=")
        if name == "δ" and self.token.text in ("(", "[", "{"):
            if test := self.indicator():
                return test
            if len(sides := split_at(self.take_group(), ",")) == 2:
                return Node("compare", tuple(map(self.subscript, sides)), "=")
        if name == "C" and self.token.text == "_" and self.peek(1 + len(self.group(1))).text == "^":
            return self.combinations()
        if name == "E" and (mean := self.meaning(f"E({self.token.text})", [])):
            self.take()
            return mean
        if self.allows_indices and self.is_index(name):
            return index(name)
        if name == "σ" and self.token.text in ("(", "'"):
            return self.function(token, "sigmoid")
        if name in functions.FUNCTIONS and self.token.text == "(":
            return self.function(token, functions.FUNCTIONS[name])
        raise Misread(token, "is not a symbol of this question")

    def combinations(self) -> Node:
        """Some put the n of "n choose k" below the C, and some above."""
        below, above = (self.whole(self.take_group()) for sign in "_^" if self.accept(sign))
        return apply("binom", below, above) if self.choose(True) else apply("binom", above, below)

    def scripts(self, stem: str) -> list[tuple[list[list[Token]], int]]:
        """Each way to take the scripts after a name, the greediest first, and where it ends."""
        parts: list[list[Token]] = []
        options = [(parts, self.position)]
        while len(parts) <= MAX_SCRIPTS:
            token = self.token
            if self.accept("_"):
                parts = parts + self.parts(self.take_group())
            elif token.text == "^" and (label := self.raised_label(stem)):
                self.seek(self.position + 1 + len(self.group(1)))
                parts = self.parts(label) + parts
            elif token.spaced:
                break
            elif token.text == "(" and self.is_entry_call(stem, parts):
                parts = self.parts(self.take_group())
            elif token.text == "[" and all(map(self.is_in_subscript, self.group()[1:-1])):
                parts = parts + [self.counted(stem, p) for p in self.parts(self.take_group())]
            elif (
                (token.text.isdecimal() and not self.is_ones(stem))
                or token.text == "'"
                or self.is_index(token.text, "ijk")
                or (
                    self.symbols.counts.get(stem) == token.text
                    and self.symbols.domains[stem] == "whole"
                )
            ):
                parts = [*parts, [self.take()]]
            else:
                break
            options.append((parts, self.position))
        return options[::-1]

    def is_ones(self, stem: str) -> bool:
        """In K1_n, the 1 is the vector of n ones."""
        is_sized = (
            self.peek().text == "_" and spelt(self.group(2)).strip("{}") in self.symbols.dimensions
        )
        return self.token.text == "1" and is_sized and len(self.symbols.shapes.get(stem, ())) == 2

    def is_entry_call(self, stem: str, parts: list[list[Token]]) -> bool:
        """Under a sum over i, p(i) is an entry of the vector p."""
        inside = self.group()[1:-1]
        is_bound = len(inside) == 1 and self.locals.get(inside[0].text, ONE).op == "index"
        return is_bound and not parts and stem in self.symbols.shapes

    def is_in_subscript(self, token: Token) -> bool:
        text = token.text
        is_whole = text.isdecimal() or self.symbols.domains.get(text) == "whole"
        return is_whole or text in (",", ":", "+", "-", "none", "old") or self.is_index(text)

    def raised_label(self, stem: str) -> list[Token]:
        """The i of x^{(i)} or x^i, and the 2 of W^{[2]}, which are no powers."""
        group = self.group(1)
        script = held(group, "{") or group
        label = held(script, "([") or script
        is_braced, is_bracketed = script is not group, label is not script
        if is_bracketed and (is_braced or script[0].text == "["):
            return label
        known = (*self.symbols.by_spelling, *self.definitions) if not self.is_known(stem) else ()
        if any(
            re.fullmatch(rf"{re.escape(stem + spelt(label))}(?:[a-z]{{2,}})?", x) for x in known
        ):
            return label
        is_letter = len(label) == 1 and self.is_index(label[0].text, "ijk")
        return label if is_letter and (is_bracketed or not stem.isupper()) else []

    def parts(self, script: list[Token]) -> list[list[Token]]:
        """The labels and indices in a script: i and j in `ij` or `i, j`, but `t+1` is one."""
        parts: list[list[Token]] = []
        for part in split_at(script, ","):
            if any(token.kind == "sign" for token in part):
                parts.append(part)
                continue
            for token in part:
                is_run = token.text.isalpha() and all(map(self.is_index, token.text))
                texts = token.text if is_run else [token.text]
                kind = "name" if is_run else token.kind
                parts += [[Token(kind, text, token.position)] for text in texts]
        return parts

    def counted(self, stem: str, part: list[Token]) -> list[Token]:
        """Python counts from 0, so its x[0] is x_1, unless the question has an x_0."""
        if part and part[0].text in self.symbols.shapes.get(stem, ()) and spelt(part[1:2]) == "-":
            return part if self.suppose(stem) else [*part, Token("sign", "+"), Token("number", "1")]
        if not (digits := spelt(part)).isdecimal() or self.is_known(f"{stem}0"):
            return part
        if stem in self.symbols.shapes:
            shift = not self.suppose(stem)
        else:
            shift = self.habits[stem] if stem in self.habits else self.choose(False)
            self.habits[stem] = shift
        return [Token("number", str(int(digits[:3]) + shift), part[0].position)]

    def applied(self, token: Token, parts: list[list[Token]]) -> Node | None:
        """A quantity such as E[X], or a call of a function that the question or student defines."""
        name = token.text + "".join(map(spelt, parts))
        start = self.position
        if not self.is_known(name):
            name = self.function_meant(token.text, name)
        definition = self.definitions.get(name)
        if definition and definition.parameters:
            exponent = self.whole(self.take_group()) if self.accept("^") else None
            if self.token.text in ("(", "[", "{") and (not exponent or exponent.op == "number"):
                # A density's parameters follow a bar or a semicolon, as in f(x | a, b).
                is_given = sum(each.text == "|" for each in self.group()) == 1
                args = self.arguments(*",;" + "|" * is_given)
                value = self.expand_call(name, definition, args, token)
                return apply("pow", value, exponent) if exponent else value
            self.seek(start)
        if self.token.text == "^":  # E²[X] is the square of E[X].
            if name != "E" or spelt(self.group(1)).strip("{}") != "2":
                return None
            self.seek(start + 1 + len(self.group(1)))
            mean = self.applied(token, parts) if self.token.text in ("(", "[", "{") else None
            return mean and apply("pow", mean, number(2))
        group = self.group()
        if found := self.member(f"{name}({{}})", group[1:-1]):
            self.seek(start + len(group))
            return found
        quantity = names.spelling(f"{name}({spelt(group[1:-1])})")
        # x(1) may be the least entry, as x_(1) is. But x[1] is not.
        is_ordered = quantity in self.definitions and name in self.symbols.shapes
        if is_ordered and (group[0].text == "[" or group[0].spaced):
            return None
        if is_ordered and self.suppose("x(1)"):
            return self.indexed(symbol(name), [self.take_group()])
        if token.text in ("E", "Var") and set(name[len(token.text) :]) <= set(spelt(group).upper()):
            # In E_X[X] the subscript says nothing more.
            plain = names.spelling(f"{token.text}({spelt(group[1:-1])})")
            quantity = quantity if self.is_known(quantity) else plain
        for candidate in (quantity, names.complement(quantity)):
            other = self.symbols.in_any_case.get(candidate.lower(), "")
            if found := self.meaning(candidate, []) or self.meaning(other, []):
                self.seek(start + len(group))
                return found if candidate == quantity else minus(ONE, found)
        return None

    def function_meant(self, stem: str, name: str) -> str:
        """h and h_θ are one function, if the question has only one of them and a symbol θ."""
        alike = [
            other
            for other, definition in self.definitions.items()
            if definition.parameters and other.startswith(stem) and stem in (name, other)
            if max(name, other, key=len).removeprefix(stem) in self.symbols.by_spelling
        ]
        return alike[0] if len(alike) == 1 else name

    def member(self, pattern: str, inside: list[Token]) -> Node | None:
        """Under a sum over k, the question's P(x_k) or π_j is another quantity for each k."""
        if not self.symbols.lettered:
            return None
        texts = [
            text
            for token in inside
            for text in (token.text if all(map(self.is_index, token.text)) else [token.text])
        ]
        values = {text: self.locals[text] for text in texts if text in self.locals}
        if not self.is_known(names.spelling(pattern.replace("{}", "".join(texts)))):
            values |= {
                b: number(b) for a, b in pairwise(["_", *texts]) if a in "_{" and b.isdecimal()
            }
        bound = [text for text, value in values.items() if value.op in ("index", "number")]
        if not 0 < len(bound) <= 3:
            return None
        found = {}
        for letters in [tuple(bound), *permutations(self.symbols.lettered, len(bound))]:
            self.scope.spend(1)
            renamed = dict(zip(bound, letters, strict=True))
            spelling = names.spelling(
                pattern.replace("{}", "".join(renamed.get(t, t) for t in texts))
            )
            if (name := self.symbols.by_spelling.get(spelling)) and name not in found:
                given = sorted(zip(letters, bound, strict=True))
                at = [values[letter] for _, letter in given]
                found[name] = Node("member", (symbol(name), *at), "".join(sorted(letters)))
                if letters == tuple(bound):
                    break
        return found.popitem()[1] if len(found) == 1 else None

    def resolve(self, stem: str, parts: list[list[Token]]) -> Node | None:
        """As many parts as possible belong to the name, and the rest are indices."""
        if not parts:
            return self.meaning(stem, [])
        is_family = not self.symbols.shapes.keys().isdisjoint((stem, stem.swapcase()))
        if not is_family:
            inside = [token for part in parts for token in part]
            if value := self.member(f"{stem}_{{{{}}}}", inside):
                return value
        texts = ["".join([t.text for t in part if t.text not in "_{}"]) for part in parts]
        # While a short sum is written out, its w_j is w_1 and then w_2.
        texts = [v.name if (v := self.locals.get(t)) and v.op == "number" else t for t in texts]
        places = range(len(parts))
        for size in range(len(parts), -1, -1):
            for chosen in reversed(list(combinations(places, size))):
                name = stem + "".join(texts[at] for at in chosen)
                if value := self.meaning(name, [parts[at] for at in places if at not in chosen]):
                    return value
        return None

    def meaning(self, name: str, indices: list[list[Token]]) -> Node | None:
        symbols = self.symbols
        if indices and not all(self.is_in_subscript(t) for part in indices for t in part):
            return None
        if name in self.locals:
            value = self.locals[name]
        elif name in self.definitions and not self.is_symbol_too(name, bool(indices)):
            return self.defined(name, indices)
        elif name in symbols.by_spelling:
            value = symbol(symbols.by_spelling[name])
        elif indices and name.swapcase() in symbols.shapes:
            value = symbol(name.swapcase())  # x_i is a row of X, and X_i a member of x.
        elif re.fullmatch(r"X\d|Y", name) and name.lower() in symbols.by_spelling:
            value = symbol(symbols.by_spelling[name.lower()])
        elif name in ("N", "n") and symbols.domains.get(name.swapcase()) == "whole":
            if indices or (name == "n" and self.allows_indices):
                return None
            value = symbol(name.swapcase())
        else:
            return None
        shape = symbols.shapes.get(value.name, ()) if value.op == "symbol" else ()
        if len(indices) == 1 and len(shape) == 2 and not re.fullmatch("..", spelt(indices[0])):
            # w_i may be on the diagonal of W, and u_i or X_j may be a column.
            is_square, kind = shape[0] == shape[1], symbols.properties.get(value.name)
            is_open = is_square or spelt(indices[0]) in ("j", shape[1].lower())
            if kind == "diagonal" or (is_square and self.suppose(f"{name} on the diagonal")):
                indices = indices * 2
            elif (value.name in symbols.columns) != (is_open and self.suppose(f"{name} turned")):
                value = apply("transpose", value)
        return self.indexed(value, indices)

    def derivative(self) -> Node | None:
        """One that the question declares, in any of its notations and perhaps with an index."""
        ahead = self.tokens[self.position : self.position + _LONGEST_DERIVATIVE]
        for size in range(len(ahead), 1, -1):
            text = spelt(ahead[:size])
            if names.unscripted(text) not in self.symbols.derivatives:
                text = _RAISED_INDEX.sub(r"_{\2\1}", text)
            flat = names.unscripted(text)
            if text.count("{") != text.count("}") or text.endswith("_"):
                continue
            for cut in range(len(flat), len(flat) - 3, -1):
                name = self.symbols.derivatives.get(flat[:cut])
                indices = [[Token("name", letter)] for letter in flat[cut:]]
                is_subscript = re.search(r"_\{?\w{1,2}\}*$", text) or not indices
                if name and is_subscript and all(map(self.is_index, flat[cut:])):
                    self.seek(self.position + size)
                    return self.meaning(names.spelling(name), indices) or self.fail()
        return None

    def is_symbol_too(self, name: str, has_indices: bool) -> bool:
        """Defining N_k leaves the symbol N as it is, and defining x leaves the family x_i."""
        if has_indices:
            return name in self.symbols.counts
        return bool(self.definitions[name].letters) and name in self.symbols.by_spelling

    def indexed(self, value: Node, indices: list[list[Token]]) -> Node | None:
        if not indices:
            return value
        if spelt(indices[0]) in ("t", "old") and not self.is_known("t") and "t" not in self.locals:
            return self.indexed(value, indices[1:])  # In an update rule, this is the current value.
        if spelt(indices[0]) in ("t+1", "t-1") and not self.is_known("t") and self.suppose("t"):
            return self.indexed(value, indices[1:])
        axes = rank(value, self.symbols)
        if [spelt(part) for part in indices] in ([":", "none"], [":"]):
            return value if axes else None
        if axes == 2 and len(indices) == 1 and re.fullmatch(r"\d\d", digits := spelt(indices[0])):
            return self.entry(value, [number(digit) for digit in digits])
        return (
            self.entry(value, list(map(self.subscript, indices))) if len(indices) <= axes else None
        )

    def subscript(self, part: list[Token]) -> Node:
        if spelt(part) == ":":
            return ALL
        outer, self.allows_indices = self.allows_indices, True
        if len(part) == 1 and self.is_index(letter := part[0].text):
            value = self.locals.get(letter) or index(letter)
        else:
            value = self.whole(part)
        self.allows_indices = outer
        return value

    def defined(self, name: str, indices: list[list[Token]]) -> Node | None:
        definition = self.definitions[name]
        letters = definition.letters
        if definition.parameters:  # With no arguments, σ can only be a symbol of the same name.
            return self.indexed(symbol(name), indices) if name in self.symbols.domains else None
        value = self.expand(name, definition, {letter: index(letter) for letter in letters})
        if len(indices) == len(letters) == len(set(letters)):
            given = dict(zip(map(index, letters), map(self.subscript, indices), strict=True))
            # A sum in the definition must not catch the index that it is given.
            taken = {part.name for each in (value, *given.values()) for part in walk(each)}
            spare = (letter for letter in "lmpqrsuvabc" if letter not in taken)
            for letter in sorted(set().union(*map(free_indices, given.values())) - {*letters}):
                is_bound = letter not in free_indices(value)
                value = swapped(value, letter, next(spare, letter)) if is_bound else value
            return substitute(value, given) if letters else value
        if len(set(letters)) == 1:
            # From p_i = … comes the vector p, and from D_ii = … the diagonal matrix D.
            self.has_arrays = True
            value = self.over("vector", value, letters[0], definition.body[0])
            value = apply("diag", value) if len(letters) == 2 else value
        elif letters:
            return None
        return self.indexed(value, indices)
