"""The form of an answer that is a matrix, and its comparison entry by entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from itertools import product

from autograder.maths.cursor import Budget, TooComplex
from autograder.maths.entries import Entries, Entry, read_entries
from autograder.maths.evaluation import Point, Undecided, Undefined, cost, evaluate
from autograder.maths.expressions import Expression
from autograder.maths.formula import Formula
from autograder.maths.grids import Cells, find_grids
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, symbols_in, walk
from autograder.maths.typography import normalise
from autograder.reading import Reading, Unreadable
from autograder.verdict import Verdict

Numbers = Sequence[Sequence[float]]

# Each matrix is replaced by one of these, so that what stands around it reads as a formula.
_STAND_INS = "▦▧▨▩▤"
_SYMBOLS = Symbols(
    real=" ".join([*_STAND_INS, "I"]),
    spellings={
        r"(?:\w+\.)?(?:array|matrix|Matrix|tensor|asarray)(?=\s*\()|,\s*dtype=[\w.]+": "",
        r"_\{?i,? ?j\}?|\[i, ?j\]": "",
        r"(?i)(?:squared )?distances?(?: matrix)?(?: D)?\s*(?:are|is|:)\s*(?=[▦▧▨▩▤])": "D = ",
        r"(?i)\bsquared (?=distance)|// ?MatrixForm": "",
        r"\^\{?T|\.T\b": " transposed ",
    },
)
_WORDS = """symmetric symmetry decimal decimals places digits figures significant dp row rows column
    columns ordered numpy python matlab output code printed prints diagonal triangle triangular
    lower part half omitted shown mirror mirrored rest ones"""
_SYMMETRIC = re.compile(
    r"(?i)(?<!not )(?<![a-z])(?:symm?\b|symmetr|mirror)|_?\{?ij\}? ?= ?\w_?\{?ji"
)
_EVALUATION_STEPS = 300
# A diagonal that is all wrong costs this share of the credit earned off the diagonal.
_DIAGONAL_WEIGHT = Fraction(1, 4)
_LISTED_ENTRIES = 4


@dataclass(frozen=True)
class TypedMatrix:
    """The entries of each matrix that the answer's `formula` might mean."""

    formula: Formula
    entries: Mapping[Node, Entries]


class Matrix:
    """A matrix of numbers. `label` is a pattern for its name, and `words` are harmless words."""

    def __init__(self, rows: int, columns: int, *, label: str = "", words: str = "") -> None:
        self.size = (rows, columns)
        about = " ".join(_STAND_INS)
        self.around = Expression(_SYMBOLS, label=label, about=about, words=f"{_WORDS} {words}")

    def read(self, text: str) -> Reading[TypedMatrix]:
        text = normalise(text)
        found = find_grids(text, self.size)
        if not 0 < len(found) <= len(_STAND_INS) or set(text) & set(_STAND_INS):
            raise Unreadable(
                "No single {} by {} matrix of numbers was found. Give it row by row, "
                "such as [[a, b], [c, d]].".format(*self.size)
            )
        is_symmetric = bool(_SYMMETRIC.search(text))
        grids = {}
        for name, (start, end, cells) in reversed(list(zip(_STAND_INS, found, strict=False))):
            grids[name] = read_entries(self._completed(cells, is_symmetric))
            text = f"{text[:start]} {name} {text[end:]}"
        formula = self.around.understand(text)
        formula = replace(formula, asides=tuple(a for a in formula.asides if _is_entrywise(a[0])))
        trees = [t for group in (formula.readings, *formula.rivals, *formula.asides) for t in group]
        entries = {tree: self._combined(tree, grids) for tree in trees}
        shown = [entries[group[0]] for group in (formula.readings, *formula.rivals)]
        latex = r" \\ ".join(" & ".join(entry.latex for entry in row) for row in shown[0])
        return Reading(
            TypedMatrix(formula, entries),
            " and ".join(map(_as_text, shown)),
            rf"\begin{{pmatrix}} {latex} \end{{pmatrix}}",
        )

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

    def _combined(self, tree: Node, grids: Mapping[str, Entries]) -> Entries:
        if tree.name in grids:
            return grids[tree.name]
        if not _is_entrywise(tree):
            raise Unreadable("Products and powers of matrices are not read: give the entries.")
        try:
            Budget(_EVALUATION_STEPS).spend(cost(tree))
            return tuple(
                tuple(_combined_entry(tree, grids, i, j) for j in range(self.size[1]))
                for i in range(self.size[0])
            )
        except (Undefined, Undecided, TooComplex):
            raise Unreadable("The formula around the matrix cannot be evaluated.") from None


def _is_entrywise(tree: Node) -> bool:
    most_matrices = {"mul": 1, "div": 1, "pow": 0}
    return all(
        sum(bool(symbols_in(arg)) for arg in node.args) <= most_matrices[node.op]
        for node in walk(tree)
        if node.op in most_matrices
    )


def _combined_entry(tree: Node, grids: Mapping[str, Entries], i: int, j: int) -> Entry:
    """One entry of a formula such as exp(-D) or I + D/1000, with the rounding carried through."""
    parts = {name: grids[name][i][j] for name in symbols_in(tree) & set(grids)}

    def value(nudge: float) -> float:
        nudged = {name: e.value + nudge * (e.unit or 0) for name, e in parts.items()}
        scalars = {name: Decimal(v) for name, v in (nudged | {"I": float(i == j)}).items()}
        return float(evaluate(tree, Point(scalars)))

    result = value(0)
    is_exact = all(entry.unit is None for entry in parts.values())
    return Entry(result, None if is_exact else abs(value(1) - result), *[f"{result:.6g}"] * 2)


def _as_text(entries: Entries) -> str:
    return "[" + ", ".join(f"[{', '.join(e.text for e in row)}]" for row in entries) + "]"


def entrywise(
    matrix: TypedMatrix, key: Numbers, *, tolerated: Sequence[tuple[Numbers, str]] = ()
) -> Verdict:
    """Credit for the share of right entries off the diagonal, less some for a wrong diagonal.

    Each `tolerated` matrix is accepted too, with its remark.
    """

    def decide(tree: Node) -> Verdict:
        entries = matrix.entries[tree]
        credit, feedback = _compare(entries, key)
        for other, remark in tolerated if credit < 1 else ():
            other_credit, other_feedback = _compare(entries, other)
            # A few chance agreements with a tolerated matrix earn nothing.
            if other_credit > max(credit, Fraction(1, 2)):
                credit, feedback = other_credit, f"{remark} {other_feedback}".strip()
        return Verdict(credit, feedback)

    return matrix.formula.judge(decide)


def _compare(entries: Entries, key: Numbers) -> tuple[Fraction, str]:
    places = list(product(range(len(entries)), range(len(entries[0]))))
    wrong = [(i, j) for i, j in places if not entries[i][j].matches(key[i][j])]
    if not wrong:
        return Fraction(1), ""
    off = [(i, j) for i, j in places if i != j]
    if not any(entries[i][j].value for i, j in off):
        return Fraction(0), "Every entry off the diagonal is zero, which is not right."
    wrong_on = sum(i == j for i, j in wrong)
    share = 1 - Fraction(len(wrong) - wrong_on, len(off))
    credit = share * (1 - _DIAGONAL_WEIGHT * Fraction(wrong_on, len(places) - len(off)))
    listed = ", ".join(f"({i + 1},{j + 1})" for i, j in wrong[:_LISTED_ENTRIES])
    if len(wrong) == 1:
        return credit, f"Entry {listed} is off."
    more = f" and {len(wrong) - _LISTED_ENTRIES} more" * (len(wrong) > _LISTED_ENTRIES)
    return credit, f"Entries {listed}{more} are off."
