"""The entries of a typed matrix, each exact or rounded to the digits shown."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from autograder.maths.evaluation import Point, Undecided, Undefined, evaluate
from autograder.maths.expressions import Expression
from autograder.maths.grids import Cells
from autograder.maths.printing import to_latex, to_text
from autograder.maths.symbols import Symbols
from autograder.maths.tree import walk
from autograder.reading import Unreadable

_RELATIVE_TOLERANCE = 0.01
_FLOAT_ERROR = 1e-12
_ARITHMETIC = Expression(Symbols())
_DECIMAL = re.compile(
    r"(?P<digits>[-+]?(?=[.,]?\d)\d{0,30}(?:[.,](?P<places>\d{0,30}))?)"
    r"(?:(?:[eE]|\s*[×·*x]\s*10\s*(?:\^|\*\*)\s*[{(]?)(?P<power>[-+]?\d{1,2})[})]?)?"
)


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
            return error <= _FLOAT_ERROR * abs(truth)
        return error <= max(_RELATIVE_TOLERANCE * abs(truth), self.unit / 2) * (1 + _FLOAT_ERROR)


Entries = tuple[tuple[Entry, ...], ...]


def read_entries(cells: Cells) -> Entries:
    """A whole number, zero above all, is as precise as the most precise decimal beside it."""
    entries = [[read_entry(cell) for cell in row] for row in cells]
    finest = min((e.unit for row in entries for e in row if e.unit), default=None)
    return tuple(
        tuple(Entry(e.value, finest, e.text, e.latex) if _is_whole(e) else e for e in row)
        for row in entries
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
    formula = _ARITHMETIC.understand(text)
    if len(formula.readings) > 1 or formula.rivals or formula.asides:
        raise Unreadable(f"The entry “{text[:40]}” has more than one reading.")
    tree = formula.readings[0]
    try:
        value = float(evaluate(tree, Point()))
    except (Undefined, Undecided):
        value = math.nan
    if not math.isfinite(value):
        raise Unreadable(f"The entry “{text[:40]}” has no finite value.")
    is_rounded = any(n.op == "number" and not float(n.name).is_integer() for n in walk(tree))
    return Entry(value, 0.0 if is_rounded else None, to_text(tree), to_latex(tree))
