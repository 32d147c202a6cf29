"""The form of an answer that is a set of points."""

import re
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from autograder.maths.forms.form import FURTHER, TypedForm, without_remarks
from autograder.maths.forms.matrix import read_number, value_of
from autograder.maths.printing import to_latex, to_text
from autograder.maths.read import words as english
from autograder.maths.read.grids import environments, split_cells
from autograder.maths.read.prompt import Prompt
from autograder.maths.read.remarks import without_reason
from autograder.maths.read.typography import rewrite, rewrites
from autograder.maths.tree import Node, number
from autograder.reading import Reading, Unreadable

Coordinates = tuple[Fraction, ...]
Points = tuple[Coordinates, ...]

_MAX_POINTS = 10
_SMALLEST, _LARGEST = Fraction(1, 10**12), 10**12
# Python's names, the names of points, and the heads of tables.
_LABELS = rewrites([
    (r"(?:np\.)?array(?=\()|(?<=[)\]])\^\{?T\}?|\b(?:np|math)\.|(?:in |∈ ?)R(?:\^\{?\d\}?)?", " "),
    (r"(?i)\be\.g\b\.?|\bfor (?:example|instance)\b|\bsuch as\b|[•]|^⁃(?=.*\n⁃)|(?<=\n)⁃", " "),
    (r"(?i)\b(?:point ?\w|[a-z][_^]?[{(]{0,2}\d?[)}]{0,2})\s*[=:]", " "),
    (r"(?i)\b(?:[A-DP]|P_?\{?\d\}?) ?(?=\()", " "),
    (r"(?m)^[-:| ]+$|^\W*(?:[pP]oint\W+)?x1?\W+(?:y|x2)\W*$|(?<=\|)\s*[A-DPp]_?\d?\s*(?=\|)", ""),
])  # fmt: skip
_TERM = (
    r"(?:\d+(?:\.\d+|\.(?=[,)\]]|$| +[-\d]))?(?:[eE][-+]?\d+)?(?!\d)|\.\d+"
    r"|π|\be\b|(?:√|sqrt) ?(?:\d+|[({][^(){}]*[)}])"
    r"|\\frac(?:\{(?:[^{}]|\{[^{}]*\})*\}){2})"
)
_NUMBER = re.compile(rf"[-+]? ?{_TERM}(?:(?: ?[*/·^] ?|\*\*| [-+] |[-+]|(?=[√πs\\]))-?{_TERM})*")
_TUPLE = re.compile(
    r"[(\[⟨<{]((?:[^()\[\]{}⟨⟩<>]|(?<=[√tc}^])[({](?:[^(){}]|\{[^{}]*\})*[)}])*)"
    r"[)\]⟩>}]"
)
_GAP = re.compile(r"(?:[\s,;&|()\[\]{}]|\band\b|\\\\)*")
# Lists of coordinates, a transposed table, a y before its x, and a minus before a point.
_TURNED = re.compile(
    r"(?s)\bx ?[=:] ?[\[(]?[-\d.]+[, ]+[-\d.].*\by ?[=:]|\]\]\^|\(y ?=|(?<![^\s,])-[(\[]"
)
_ADDED = re.compile(r"\band (?:\w ?= ?)?(-?[\d.]*\d)")
_COUNTS = frozenset({*english.NUMBERS, "distinct"})


class PointSet(TypedForm[Points]):
    """Points with `dimension` coordinates each; on the line, plain numbers.

    `words`, and those of the `prompt`, are harmless.
    """

    def __init__(self, dimension: int, *, words: str = "", prompt: str = "") -> None:
        self.dimension = dimension
        self.prompt, self.subject_words = Prompt(prompt), frozenset(words.lower().split())

    def understand(self, text: str, working: str) -> Reading[Points]:
        text = re.sub(r"(?<=\d)\{,\}(?=\d)", ".", without_reason(text))
        if _TURNED.search(text):
            raise Unreadable("List each point in its own brackets, with its coordinates in order.")
        text = rewrite(self._without_environments(text), _LABELS)
        found = self._find(text)
        if not 0 < len(found) <= _MAX_POINTS:
            example = "1.5" if self.dimension == 1 else "(1.5, 7)"
            raise Unreadable(f"List up to {_MAX_POINTS} points with numbers only, like {example}.")
        gaps = [text[a[1] : b[0]] for a, b in pairwise(found)]
        around = re.findall(
            r"[^\W_][\w'-]*|[^\s,.:=|()\[\]{}]", f"{text[: found[0][0]]} {text[found[-1][1] :]}"
        )
        odd = [gap.strip() for gap in gaps if not _GAP.fullmatch(gap)]
        own = _COUNTS | self.subject_words
        said = [
            part for word in map(str.lower, around) if word not in own for part in word.split("-")
        ]
        odd += self.prompt.new_in(re.findall(r"[a-z][a-z-]+", text[found[-1][1] :]), own)
        if odd := odd + [word for word in [self.prompt.odd_word(said, own)] if word]:
            raise Unreadable(f"“{odd[0][:25]}” cannot be read: list the points with numbers only.")
        if self.dimension == 1 and "," in gaps and len(set(gaps)) > 1:
            raise Unreadable(
                "A comma may be a decimal point here: write decimals with a full stop."
            )
        return self._reading([[_tree(cell) for cell in cells] for _, _, cells in found])

    def commented(self, reading: Reading[Points], comment: str) -> Reading[Points]:
        """Further points are all that could finish a set, and `continued` looks for those."""
        return reading

    def continued(self, reading: Reading[Points], after: str) -> Reading[Points]:
        later = self.best_part(after, "") if self.dimension > 1 or FURTHER.search(after) else None
        added = self.readable(_ADDED.findall(after), "") if self.dimension == 1 else []
        if any(set(each.value) - set(reading.value) for each in filter(None, [later, *added])):
            raise Unreadable("More points follow the answer: list them all in one place.")
        return reading

    def _reading(self, trees: list[list[Node]]) -> Reading[Points]:
        points = tuple(tuple(map(_coordinate, point)) for point in trees)
        if len(set(points)) < len(points):
            raise Unreadable("A point is listed more than once.")
        pattern = "{}" if self.dimension == 1 else "({})"
        plain, latex = (
            ", ".join(pattern.format(", ".join(map(show, point))) for point in trees)
            for show in (to_text, to_latex)
        )
        return Reading(points, plain, latex)

    def best_part(self, text: str, working: str) -> Reading[Points] | None:
        """The points that the first sentence with any lists, each once."""
        for sentence in re.split(r"\.\s|\n\s*\n", rewrite(without_remarks(text), _LABELS)):
            with suppress(Unreadable):
                trees = [[_tree(cell) for cell in cells] for _, _, cells in self._find(sentence)]
                if distinct := {tuple(map(_coordinate, point)): point for point in trees}:
                    return self._reading(list(distinct.values())[:_MAX_POINTS])
        return None

    def _without_environments(self, text: str) -> str:
        """Column vectors, or a matrix with a point in each row or column."""
        for start, end, rows in reversed(list(environments(text, (_MAX_POINTS, _MAX_POINTS)))):
            if len({len(row) for row in rows}) > 1:
                raise Unreadable("The rows of a matrix differ in length.")
            if len(rows) == self.dimension != len(rows[0]):
                rows = [list(column) for column in zip(*rows, strict=True)]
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


def _tree(cell: str) -> Node:
    return number(cell) if cell.isdecimal() and len(cell) < 10 else read_number(cell)


def _coordinate(tree: Node) -> Fraction:
    value = value_of(tree)
    if value and not (value.is_finite() and _SMALLEST < abs(value) < _LARGEST):
        raise Unreadable(f"The coordinate “{to_text(tree)[:40]}” is too large or too small.")
    return Fraction(value)
