"""The grammar of brackets and bars: groups, arguments, vectors, matrices and norms."""

import re

from autograder.maths.read.arrays import at_index, rank, whole_families
from autograder.maths.read.conditions import Conditions
from autograder.maths.read.cursor import CONDITIONAL, END
from autograder.maths.read.series import DOTS, folded, folded_matrix
from autograder.maths.read.tokens import OPENERS, Misread, Token, held, spelt, split_at
from autograder.maths.tree import ALL, ZERO, Node, apply, dimension


class Brackets(Conditions):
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
            # Around a diagonal of dots, the zeros may be left out.
            is_sparse = "…" in spelt(inside)
            cells = [[self.whole(x) if x or not is_sparse else ZERO for x in row] for row in rows]
            is_pair = [*map(len, cells)] == [1, 1]
            is_pair &= len(group) < len(self.tokens) or cells[0][0].op == "symbol"
            if is_pair and self.symbols.domains and self.suppose("binom"):
                return apply("binom", cells[0][0], cells[1][0])
            return self.matrix(cells, opener)
        if self.holds_condition(group):
            return self.whole(inside, self.condition)
        if opener.text == "⟨" and len(sides := split_at(inside, "|")) == 2:
            return apply("inner", *map(self.whole, sides))
        if opener.text == "⟨" and not split_at(inside, ",")[1:]:
            raise Misread(opener, "may mean an average")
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

    def entry(self, value: Node, indices: list[Node]) -> Node:
        if value.op != "symbol" and len(indices) == 1 and whole_families(value, self.symbols):
            value = at_index(value, indices[0], self.symbols)
        else:
            value = apply("entry", value, *indices)
        return apply("row", value) if self.is_array(value) else value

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

    def vector(self, cells: list[Node], first: Token) -> Node:
        self.has_arrays = True
        parts = folded("vector", cells, first, self.symbols)
        return parts[0] if len(parts) == 1 < len(cells) else Node("list", tuple(parts))

    def matrix(self, rows: list[list[Node]], first: Token) -> Node:
        if len({len(row) for row in rows}) != 1 or not rows[0]:
            raise Misread(first, "starts a matrix whose rows differ in length")
        if [DOTS] in rows:
            return self.vector([row[0] for row in rows], first)
        self.has_arrays = True
        if any(DOTS in row for row in rows):
            return folded_matrix(rows, first, self.symbols)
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
            if self.has_arrays and rank(value, self.symbols) == 1 and self.suppose("|v|"):
                return self.norm(value, "1", bar)
            return apply("bars" if self.is_array(value) else "abs", value)
        return self.norm(value, order, bar)

    def norm(self, value: Node, order: str, token: Token) -> Node:
        order = re.sub(r"^[lL][_^]?\{?|\}$", "", order)
        order = {"inf": "∞", "fro": "F", "Fro": "F"}.get(order, order)
        if order not in ("", "∞", "F") and not (order.isdecimal() and len(order) == 1):
            raise Misread(token, "is a norm of a kind that is not known")
        return Node("norm", (value,), order) if self.is_array(value) else apply("abs", value)

    def size_of(self, value: Node, axis: str, token: Token) -> Node:
        shape = self.symbols.shapes.get(value.name, ()) if value.op == "symbol" else ()
        if axis not in ("0", "1")[: len(shape)]:
            raise Misread(token, "asks for a size that is not known")
        return dimension(shape[int(axis)])

    def transposed(self, value: Node, token: Token) -> Node:
        if not self.is_array(value):
            raise Misread(token, "transposes something that is not a vector or a matrix here")
        # (1, 2)^T is written to make a column of a list, which is one already.
        # So is X[i, :]^T, of a row.
        is_column = value.op in ("list", "vector") and rank(value, self.symbols) == 1
        is_column |= value.op == "row" and value.args[0].args[-1:] == (ALL,)
        return value if is_column and self.choose(True) else apply("transpose", value)

    def arguments(self, *separators: str) -> list[Node]:
        if self.token.text == "⟦":
            return [self.bracket()]
        if self.is_plain and "|" not in separators:
            return [self.nested(self.grouped)]
        inside = self.take_group()
        if self.peek(-1).text == "}":  # LaTeX's \max{(a, b)}.
            inside = held(inside, "({") or inside
        return [
            self.whole(part, self.condition if self.holds_condition([END, *part, END]) else None)
            for part in split_at(inside, *separators)
        ]
