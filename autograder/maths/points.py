"""The form of an answer that is a set of points."""

import re
from fractions import Fraction

from autograder.maths import words as english
from autograder.maths.afterthoughts import refuse_afterthoughts
from autograder.maths.evaluation import Point, Undecided, Undefined, evaluate
from autograder.maths.expressions import Expression
from autograder.maths.grids import environments, split_cells
from autograder.maths.printing import to_latex, to_text
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, number
from autograder.maths.typography import normalise, rewrite, rewrites
from autograder.reading import Reading, Unreadable

Coordinates = tuple[Fraction, ...]
Points = tuple[Coordinates, ...]

_MAX_POINTS = 10
_SMALLEST, _LARGEST = Fraction(1, 10**12), 10**12
_ARITHMETIC = Expression(Symbols())
_COUNT = r"(?:\d+|two|three|four|five)"
_TIDYING = rewrites([
    (r"(?:np\.)?array(?=\()|\^\{?T\}?|\b(?:np|math)\.", " "),
    (r"(?:in |∈ ?|on )?\bR(?:\^\{?\d\}?|\d|\b)", " "),
    (rf"(?i)(?<![\d.,]){_COUNT}(?= (?:[a-z-]+ ){{0,2}}points\b)(?<!and \d)(?<!, \d)", " "),
    (r"(?i)\b\d-?D\b|\b(?:e\.g|i\.e)\b\.?|\bfor (?:example|instance)\b|\bsuch as\b", " "),
    (r"(?m)^\s*(?:[•⁃] )", " "),
    (r"\[[^\[\]]*\] ?[x×] ?\[[^\[\]]*\]|\\boxed", " "),
    (r"(?i)\b(?:point ?\w|[a-z][_^]?[{(]{0,2}\d?[)}]{0,2})\s*[=:]", " "),
    (r"(?i)\b(?:[A-DP]|P_?\{?\d\}?) ?(?=\()", " "),
    (r"(?m)^[-:| ]+$|^\W*(?:[pP]oint\W+)?x\w?\W+[xy]\w?\W*$|(?<=\|)\s*[A-Za-z]_?\d?\s*(?=\|)", ""),
])  # fmt: skip
_TERM = (
    r"(?:\d+(?:\.\d+|\.(?=[,)\]]|$| +[-\d]))?(?:[eE][-+]?\d+)?(?!\d)|\.\d+"
    r"|π|\be\b|(?:√|sqrt) ?(?:\d+|[({][^(){}]*[)}])"
    r"|\\frac(?:\{(?:[^{}]|\{[^{}]*\})*\}){2})"
)
_NUMBER = re.compile(rf"[-+]? ?{_TERM}(?:(?: ?[*/·^] ?|\*\*| [-+] |[-+]|(?=[√πs]))-?{_TERM})*")
_TUPLE = re.compile(
    r"[(\[⟨<{]((?:[^()\[\]{}⟨⟩<>]|(?<=[√tc}^])[({](?:[^(){}]|\{[^{}]*\})*[)}])*)"
    r"[)\]⟩>}]"
)
_GAP = re.compile(r"(?:[\s,;&|()\[\]{}]|\band\b|\\\\)*")
_WORDS = """point points distinct different shatter shatters shattered line plane triangle vertices
    corners collinear non right equilateral largest pick picked chose consider place put real
    numbers position half space spaces halfspaces square squares axis aligned three two four five
    coordinates rectangle diamond circle convex general"""


class PointSet:
    """Points with `dimension` coordinates each; on the line, plain numbers."""

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.words = english.HARMLESS | english.WEAK_REASONS | set(_WORDS.split()) | {"so", "not"}

    def read(self, text: str) -> Reading[Points]:
        text = rewrite(self._without_environments(normalise(text)), _TIDYING)
        found = self._find(text)
        if not found:
            example = "1.5" if self.dimension == 1 else "(1.5, 7)"
            raise Unreadable(f"No points were found. Write each with numbers only, like {example}.")
        listed = 1
        while listed < len(found) and _GAP.fullmatch(text[found[listed - 1][1] : found[listed][0]]):
            listed += 1
        if listed > _MAX_POINTS:
            raise Unreadable(f"No more than {_MAX_POINTS} points can be read.")
        self._check_words(text[: found[0][0]], text[found[listed - 1][1] :])
        trees = [[_tree(cell) for cell in cells] for _, _, cells in found[:listed]]
        spelt = [",".join(cells).replace(" ", "") for _, _, cells in found]
        if self.dimension > 1 and not set(spelt) <= set(spelt[:listed]):
            raise Unreadable("Points are given in more than one place: list one set.")
        points = tuple(tuple(map(_coordinate, point)) for point in trees)
        pattern = "{}" if self.dimension == 1 else "({})"
        plain, latex = (
            ", ".join(pattern.format(", ".join(map(show, point))) for point in trees)
            for show in (to_text, to_latex)
        )
        return Reading(points, plain, latex)

    def _without_environments(self, text: str) -> str:
        """Column vectors, or a matrix with a point in each row or column."""
        for start, end, rows in reversed(list(environments(text, (_MAX_POINTS, _MAX_POINTS)))):
            if len(rows) == self.dimension and {len(row) for row in rows} != {self.dimension}:
                rows = [list(column) for column in zip(*rows, strict=False)]
            text = text[:start] + " ".join(f"({', '.join(row)})" for row in rows) + text[end:]
        return text

    def _find(self, text: str) -> list[tuple[int, int, list[str]]]:
        if self.dimension == 1:
            if sum("," in match[1] for match in _TUPLE.finditer(text)) > 1:
                raise Unreadable("Give one list of points on the line, each a single number.")
            return [(*match.span(), [match[0]]) for match in _NUMBER.finditer(text)]
        for pattern in (_TUPLE, re.compile(r"([^\n;\[\]]+)")):
            rows = [(*match.span(), split_cells(match[1])) for match in pattern.finditer(text)]
            rows = [(start, end, [c for c in cells if c]) for start, end, cells in rows]
            if points := [row for row in rows if row[2] and all(map(_NUMBER.fullmatch, row[2]))]:
                if any(len(cells) != self.dimension for _, _, cells in points):
                    raise Unreadable(f"Each point must have {self.dimension} coordinates.")
                return points
        return []

    def _check_words(self, before: str, after: str) -> None:
        """The list must stand in a plain clause, and nothing may add to it or take from it."""
        lead = re.split(r"[.:\n]\s", before)[-1]
        tail = re.split(r"[.:\n(—]| - |\b(?:because|since|which|as|where|so)\b", after)[0]
        near = re.findall(r"[^\W_]+(?:'s)?|[…±<>≠]", f"{lead} {tail}".lower())
        odd = [word for word in near if word not in self.words]
        everywhere = re.findall(r"[a-z]+|…", f"{before} {after}".lower())
        odd += [word for word in everywhere if word in english.RETRACTIONS or word == "…"]
        odd += re.findall(r"\bnot\W*$", lead)
        odd += re.findall(
            rf"(?i)\b({'|'.join(english.HEDGES)}|also|add|plus|(?<=\. )and)\b\D{{0,30}}\d", after
        )
        odd += re.findall(r"^\W*\b(and|with) (?:the|one|a|any) (?!\w+ (?:is|are|can))", after)
        # A point that could not be read must not be taken for a remark and dropped.
        odd += re.findall(r"^[\s,;]*(?:and )?([(\[](?![^()]*[a-z]{3} )[^()]*,.{0,9})", after)
        if odd:
            raise Unreadable(f"“{odd[0][:25]}” cannot be read: list the points with numbers only.")
        refuse_afterthoughts(after, self.words | {"each"})


def _tree(cell: str) -> Node:
    if cell.isdecimal() and len(cell) < 10:
        return number(cell)
    readings = _ARITHMETIC.understand(cell).readings
    if len(readings) > 1:
        raise Unreadable(f"The coordinate “{cell[:40]}” has more than one reading.")
    return readings[0]


def _coordinate(tree: Node) -> Fraction:
    try:
        value = evaluate(tree, Point())
        if not value or _SMALLEST < abs(value) < _LARGEST:
            return Fraction(value)
    except (Undefined, Undecided):
        pass
    raise Unreadable(f"The coordinate “{to_text(tree)[:40]}” is undefined, too large or too small.")
