"""The form of an answer that is a matrix or vector of numbers, each exact or rounded."""

import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

import numpy as np

from autograder.maths.forms.expression import Expression, Number
from autograder.maths.forms.form import TypedForm
from autograder.maths.judge.algebra import Undecided, Undefined
from autograder.maths.judge.evaluation import evaluate
from autograder.maths.judge.formula import Formula
from autograder.maths.judge.sampling import Point, Value
from autograder.maths.printing import to_latex, to_text
from autograder.maths.read.grids import Cells, find_grids
from autograder.maths.read.lookalikes import caveat_on
from autograder.maths.read.remarks import without_reason
from autograder.maths.read.typography import rewrite, rewrites
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, has, last_digit, symbols_in, walk
from autograder.reading import Reading, Unreadable

_RELATIVE_TOLERANCE = 0.01
_FLOAT_ERROR = 1e-12
_TENTH = Decimal("0.1")
_NUMBER = Number()
_DECIMAL = re.compile(
    r"(?P<digits>[-+]?(?![1-9]\d{0,2},\d{3}$)(?=[.,]?\d)\d{0,30}(?:[.,](?P<places>\d{0,30}))?)"
    r"(?:(?:[eE]|\s*[×·*x]\s*10\s*(?:\^|\*\*)\s*[{(]?)(?P<power>[-+]?\d{1,2})[})]?)?"
)
# Each matrix is replaced by one of these, so that what stands around it reads as a formula.
_STAND_INS = "▦▧▨▩▤"
_SYMMETRY = re.compile(
    r"(?i)\(?(?:(?:the matrix|it|which) is |by )?(?<!not )\bsymmetr(?:ic|y)\b"
    r"(?:[,:; ]+(?:so )?(?:only )?(?:the )?"
    r"(?:upper|lower)[- ](?:triangle|half|part)(?: only| shown)?)?"
    r"\)?[.:]?"
)
_AROUND = rewrites([(r"_\{?i,? ?j\}?(?= ?=)", ""), (r"// ?MatrixForm", "")])
_LOOSE_NUMBERS = re.compile(r"(?:^|(?<=[=:]))\s*(-?[\d./]+(?:(?:[,;]?\s+|[,;])-?[\d./]*\d)+)\.?$")


@dataclass(frozen=True)
class Entry:
    """`unit` is the size of the last digit shown, and None for an exact entry."""

    value: float
    unit: float | None
    text: str
    latex: str

    def matches(self, truth: float) -> bool:
        error = abs(self.value - truth)
        if self.unit is None:
            return error <= _FLOAT_ERROR * abs(truth) or (not self.value and error < 1e-15)
        return error <= max(_RELATIVE_TOLERANCE * abs(truth), self.unit / 2) * (1 + _FLOAT_ERROR)


Entries = tuple[tuple[Entry, ...], ...]


@dataclass(frozen=True)
class TypedMatrix:
    """The entries of each matrix that the answer's `formula` might mean."""

    formula: Formula
    entries: Mapping[Node, Entries]


class Matrix(TypedForm[TypedMatrix]):
    """A matrix of numbers. `label` is a further name for it, and `words` are harmless words."""

    def __init__(
        self, rows: int, columns: int, *, label: str = "", words: str = "", prompt: str = ""
    ) -> None:
        self.size = (rows, columns)
        symbols = Symbols(shapes={" ".join(_STAND_INS): f"{rows} {columns}"})
        self.around = Expression(symbols, label=label, words=words, prompt=prompt)
        self.prompt, self.subject_words = self.around.prompt, self.around.subject_words
        self._given = set(re.findall(r"\d*\.\d+", self.prompt.text))

    def understand(self, text: str, working: str) -> Reading[TypedMatrix]:
        if set(text) & set(_STAND_INS):
            raise Unreadable(self._advice())
        text = without_reason(text)
        text, remarks = _SYMMETRY.subn(" ", text) if "ymmetr" in text else (text, 0)
        try:
            return self._reading(*self._with_stand_ins(text, is_symmetric=bool(remarks)))
        except Unreadable as failure:
            # Such as diag(1, 2), a vector in a row, or a product of matrices of other sizes.
            if 1 in self.size and (loose := _LOOSE_NUMBERS.search(text)):
                text = f"{text[: loose.start()]} [{loose[1]}]"
            try:
                return self._reading(text, {})
            except Unreadable:
                raise failure from None

    def best_part(self, text: str, working: str) -> Reading[TypedMatrix] | None:
        if reading := super().best_part(text, working):
            return reading
        try:
            marked, grids = self._with_stand_ins(text, is_symmetric="symmetr" in text.lower())
        except Unreadable:
            return None
        return self._reading(max(grids, key=marked.index), grids)

    def unsure(self, reading: Reading[TypedMatrix]) -> Reading[TypedMatrix]:
        formula = self.around.unsure(Reading(reading.value.formula, reading.text)).value
        return replace(reading, value=replace(reading.value, formula=formula))

    def _advice(self) -> str:
        return (
            "No single {} by {} matrix of numbers was found. Give it row by row, "
            "such as [[a, b], [c, d]].".format(*self.size)
        )

    def _with_stand_ins(self, text: str, is_symmetric: bool) -> tuple[str, dict[str, Entries]]:
        text, found = find_grids(text, self.size)
        if not 0 < len(found) <= len(_STAND_INS):
            raise Unreadable(self._advice())
        grids = {}
        for name, (start, end, cells) in reversed(list(zip(_STAND_INS, found, strict=False))):
            grids[name] = _read_entries(self._completed(cells, is_symmetric))
            text = f"{text[:start].rstrip()} {name} {text[end:]}"
        return rewrite(text, _AROUND), grids

    def _completed(self, cells: Cells, is_symmetric: bool) -> Cells:
        """Mirror a triangle, if the student says that the matrix is symmetric."""
        height, width = self.size
        lengths = [len(row) for row in cells]
        if is_symmetric and height == width == len(cells) and max(lengths) <= width:
            is_upper = lengths == list(range(width, 0, -1))
            blanks = [[""] * (width - length) for length in lengths]
            cells = [b + row if is_upper else row + b for b, row in zip(blanks, cells, strict=True)]
            cells = [[cells[i][j] or cells[j][i] for j in range(width)] for i in range(height)]
        if [len(row) for row in cells] != [width] * height or not all(map(all, cells)):
            raise Unreadable(
                f"The matrix must have {height} rows of {width} entries, but its rows have "
                f"{', '.join(str(sum(map(bool, row))) for row in cells[:10])}."
            )
        return cells

    def _reading(self, text: str, grids: dict[str, Entries]) -> Reading[TypedMatrix]:
        statement = self.around.statement(text)
        claims = [member.fair for chain in statement.chains for member in chain.members][::-1]
        if (
            statement.conditions
            or statement.has_or
            or any(c.is_proportional or c.other for c in statement.chains)
        ):
            raise Unreadable("Give one matrix, exactly and with no condition.")
        if len(statement.chains) > 1 and not all(chain.label for chain in statement.chains):
            raise Unreadable("The text gives more than one matrix, where one answer belongs.")
        # Nobody means to divide by the matrix in "1/4 [[1, 2], [3, 4]]".
        claims = [
            tuple(tree for tree in claim if not _divides_by_array(tree)) or claim
            for claim in claims
        ]
        entries = {tree: self._combined(tree, grids) for claim in claims for tree in claim}
        shown = [entries[claim[0]] for claim in claims]
        caveat = max(chain.caveat for chain in statement.chains)
        if self._may_be_rounded(claims[0][0], grids):
            caveat = caveat or "The numbers in its formula may be rounded."
        shown_as = ",".join(e.text for row in shown[0] for e in row)
        if "." in shown_as and shown_as in re.sub(r"[^-\d.]+", ",", self.prompt.text):
            raise Unreadable("The matrix is the question's own, which may pass for a rounding.")
        unlikely = []
        for tree in statement.chains[-1].members[-1].unlikely:
            with suppress(Unreadable):
                entries[tree] = self._combined(tree, grids)
                unlikely.append(tree)
        formula = Formula(
            self.around.symbols, claims[0], tuple(claims[1:]), unlikely=(*unlikely,), caveat=caveat
        )
        return Reading(
            TypedMatrix(formula, entries),
            " and ".join(dict.fromkeys(map(_as_text, shown))),
            as_latex(shown[0]),
        )

    def _may_be_rounded(self, tree: Node, grids: Mapping[str, Entries]) -> bool:
        """Whether a formula has a decimal that is taken as exact, and is not the question's."""
        numbers = (each for each in walk(tree) if each.op == "number")
        cells = (each for rows in grids.values() for row in rows for each in row)
        decimals = [to_text(each) for each in numbers if last_digit(each)]
        decimals += [e.text.lstrip("-") for e in cells if "." in e.text and not _slack(e)]
        return tree.name not in grids and not self._given.issuperset(decimals)

    def _combined(self, tree: Node, grids: Mapping[str, Entries]) -> Entries:
        """The entries of a formula such as exp(-D) or I + D/1000, with rounding carried through."""
        if tree.name in grids:
            return grids[tree.name]
        used = {name: grids[name] for name in symbols_in(tree)}

        def values(nudge: float) -> Value:
            arrays = {
                name: np.array(
                    [[Decimal(e.value + nudge * _slack(e)) for e in row] for row in rows]
                )
                for name, rows in used.items()
            }
            try:
                result = np.atleast_2d(evaluate(tree, Point(arrays))).astype(float)
            except (Undefined, Undecided, KeyError):
                raise Unreadable("The formula around the matrix cannot be evaluated.") from None
            result = result.T if 1 in self.size and result.shape != self.size else result
            if result.shape != self.size or not np.isfinite(result).all():
                raise Unreadable(self._advice())
            return result

        result = values(0)
        is_rounded = any(e.unit is not None for rows in used.values() for row in rows for e in row)
        is_rounded |= bool(unit := float(last_digit(tree)))
        units = abs(values(1) - result) + unit
        return tuple(
            tuple(
                Entry(value, float(unit) if is_rounded else None, *[f"{value:.6g}"] * 2)
                for value, unit in zip(row, row_units, strict=True)
            )
            for row, row_units in zip(result.tolist(), units, strict=True)
        )


def _slack(entry: Entry) -> float:
    """In a formula, a number with one decimal is taken for a given one, and so exact."""
    return entry.unit if entry.unit and entry.unit < _TENTH / 2 else 0


def _divides_by_array(tree: Node) -> bool:
    return any(n.op == "div" and has(n.args[1], "symbol", "matrix", "list") for n in walk(tree))


def as_latex(entries: Entries, boxed: Collection[tuple[int, int]] = ()) -> str:
    rows = [
        [rf"\boxed{{{e.latex}}}" if (i, j) in boxed else e.latex for j, e in enumerate(row)]
        for i, row in enumerate(entries)
    ]
    return r"\begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}"


def _as_text(entries: Entries) -> str:
    return "[" + ", ".join(f"[{', '.join(e.text for e in row)}]" for row in entries) + "]"


def _read_entries(cells: Cells) -> Entries:
    """A whole number, zero above all, is as precise as the most precise decimal beside it."""
    entries = [[read_entry(cell) for cell in row] for row in cells]
    finest = min((e.unit for row in entries for e in row if e.unit), default=None)
    return tuple(
        tuple(replace(e, unit=finest) if _is_whole(e) else e for e in row) for row in entries
    )


def _is_whole(entry: Entry) -> bool:
    return entry.unit is None and entry.text.lstrip("-").isdecimal()


@lru_cache(maxsize=4096)
def read_entry(cell: str) -> Entry:
    """In `e^-1 ≈ 0.368` the first is the entry, and the rest must agree with it."""
    first, *others = (_value(part.strip()) for part in re.split("[=≈∼]", cell.lstrip("≈∼")))
    if not all(other.matches(first.value) for other in others):
        raise Unreadable(f"The entry “{cell[:40]}” gives values that differ.")
    return first


def _value(text: str) -> Entry:
    if match := _DECIMAL.fullmatch(text):
        places, power = len(match["places"] or ""), int(match["power"] or 0)
        value = float(f"{match['digits'].replace(',', '.')}e{power}")
        if value.is_integer() and (places < 2 or match["power"]):
            return Entry(value, None, f"{value:.0f}", f"{value:.0f}")
        shown = text.replace(",", ".") if not match["power"] else f"{match['digits']}e{power}"
        return Entry(value, 10.0 ** (power - places), shown, rf"\text{{{shown}}}")
    if re.search(r"(?<![\d.a-z])e\s?-\d", text):
        raise Unreadable(f"The entry “{text[:40]}” may mean a power: write e^-1 or 1e-1.")
    tree = read_number(text)
    value = float(value_of(tree))
    if not math.isfinite(value):
        raise Unreadable(f"The entry “{text[:40]}” has no finite value.")
    return Entry(value, float(last_digit(tree)) or None, to_text(tree), to_latex(tree))


def read_number(text: str) -> Node:
    """One cell or coordinate, which must have one reading."""
    formula = _NUMBER.formula(text)
    is_open = formula.readings[1:] or formula.unlikely or caveat_on(text)
    if is_open or formula.rivals or formula.is_proportional:
        raise Unreadable(f"“{text[:40]}” has more than one reading.")
    return formula.readings[0]


def value_of(tree: Node) -> Decimal:
    try:
        return Decimal(evaluate(tree))
    except (Undefined, Undecided, KeyError, TypeError):
        raise Unreadable(f"“{to_text(tree)[:40]}” has no finite value.") from None
