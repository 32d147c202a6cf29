"""Find the matrices in a text, as rows of unread cells."""

import re
from collections.abc import Iterator
from itertools import pairwise

from autograder.reading import Unreadable

Cells = list[list[str]]
# A matrix found in the text: where it starts and ends, and its cells. A blank cell is "".
Found = tuple[int, int, Cells]

_ENVIRONMENT = re.compile(
    r"\\begin\{(?:\w*matrix\*?\}|(?:array|tabular)\}\s*(?:\{[^{}]*\})?)(.*?)\\end\{\w+\*?\}", re.S
)
_BRACKET = re.compile(r"[\[\](){}]")
_BRACKETED_ROW = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_LABEL = re.compile(r"(?i)\[?,?(?:(?!e\b|exp|ln|log|sqrt)[a-z]{1,8})? ?_?\{?(\d)\}?,?\]?:?")
_CELL = re.compile(
    r"(?:[-+*/^·×≈=(){}.,\d eE∼π√%!_]|\\frac|(?:np|math)\."
    r"|[eE]xp|[sS]qrt|ln|log|sin|cos|tanh?|float64)+"
)
_BLANKS = frozenset({"", "-", "·", ".", "*", "…", "•", "⁃", "_", "—", "sym", "sym."})
_FRAME = " \t[]⎡⎤⎢⎥⎣⎦⎛⎞⎜⎟⎝⎠│,;"
_LINE_START = re.compile(r"\s*(?:[•⁃] )?(?:[A-Za-z][^=≈|\n]{0,20}[=≈]|[A-Za-z][A-Za-z ]{0,30}:)?")
_CELL_GAP = re.compile(r"(?<![-+*/^·×≈=\s])\s+(?![+*/^·×≈=\s]|- )")
_ORDER = re.compile(
    r"(?i)\(?(?:with )?(?:rows and columns |rows/columns )?(?:are )?(?:in (?:the )?)?"
    r"\border(?:ed)?:? (?:[a-z]_?\{?\d\}?[, ]+){2,}[a-z]_?\{?\d\}?\)?[.:]?"
)
# Columns side by side, and a confusion table in its less usual layout.
_COLUMNS = re.compile(
    r"(?mi)^\W*col(?:umn)? ?\d ?[:=]|\[[^][]*;[^][]*\][, ]*\[[^][]*;|^\| *pred\w* "
)
_PLACE = r"[^\W\d_]_?[{(\[]*([\dij])[,\]\[ ]*([\dij])[})\]]*"
_ENTRY = re.compile(
    rf"((?:{_PLACE}\s*[=≈]\s*)+)([^,;\n]+?)(?=\.\s|\.?\s*(?:[,;\n]|$|\\\\| and | for ))"
)


def find_grids(text: str, size: tuple[int, int]) -> tuple[str, list[Found]]:
    """The text without a remark on the order of rows, and the matrices of its first notation."""
    text = re.sub(r"(?m)^ *\[,1\](?: +\[,\d+\])*$", "", text)  # As R heads its columns.
    bullets, lines = re.findall(r"(?m)^⁃ \d", text), re.findall(r"(?m)^⁃? ?-?\d", text)
    if _COLUMNS.search(text) or 0 < len(bullets) < len(lines):
        raise Unreadable("Give the matrix row by row, with each minus sign next to its number.")
    if "rder" in text and (order := _ORDER.search(text)):
        if not _are_labels(re.findall(r"\d", order[0])):
            raise Unreadable("Give the rows and columns in their numbered order.")
        text = text.replace(order[0], " ")
    for finder in (environments, _bracketed, _lines, _named_entries):
        if found := list(finder(text, size)):
            return text, found
    return text, []


def environments(text: str, size: tuple[int, int]) -> Iterator[Found]:
    for match in _ENVIRONMENT.finditer(text):
        rows = match[1].split("\\\\" if "\\\\" in match[1] else "\n")
        cells = [[cell.strip() for cell in row.split("&")] for row in rows if row.strip()]
        yield match.start(), match.end(), _without_labels(cells, size)


def _bracketed(text: str, size: tuple[int, int]) -> Iterator[Found]:
    """Nested lists, and MATLAB's rows in one pair of brackets."""
    stack: list[tuple[int, list[tuple[int, int]]]] = []
    taken = -1
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "[({":
            stack.append((bracket.start(), []))
            continue
        if not stack:
            continue
        start, children = stack.pop()
        end = bracket.end()
        if stack:
            stack[-1][1].append((start, end))
        if start < taken or end - start < size[0] * size[1]:
            continue
        inside = text[start + 1 : end - 1]
        edges = [start + 1, *(edge for child in children for edge in child), end - 1]
        between = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        if len(children) > 1 and not between.strip(" \t\n,;"):
            rows = [text[a + 1 : b - 1] for a, b in children]
        else:
            rows = [row for row in re.split(r"[;\n]", inside) if row.strip(" \t,…")]
        cells = [split_cells(row) for row in rows]
        if len(cells) == size[0] and all(map(_is_row, cells)) and max(map(len, cells)) > 1:
            taken = end
            yield start, end, _without_labels(cells, size)


def _lines(text: str, size: tuple[int, int]) -> Iterator[Found]:
    """Tables, pasted cells and printed output: a row to a line."""
    is_one_line = text.count("\n") < size[0] - 1
    rows: Cells = []
    start = end = 0
    for line in re.finditer(
        r"\\\\|(?:(?!\\\\)[^\n;\]])+\]?" if is_one_line else r"[^\n]+", text + "\n?"
    ):
        if not line[0].strip("-:|+= \t\\─┌┐└┘[],"):
            continue
        prefix = _LINE_START.match(line[0])
        skipped = prefix.end() if prefix else 0
        cells = split_cells(line[0][skipped:].removesuffix("\\\\").removesuffix("."))
        is_row = _is_row(cells[1:] if cells[1:] and _LABEL.fullmatch(cells[0]) else cells)
        is_header = len(cells) >= size[1] and all(map(_LABEL.fullmatch, cells[-size[1] :]))
        is_header &= not (len(cells) > size[1] and is_row and _LABEL.fullmatch(cells[0]))
        has_prefix = bool(line[0][:skipped].strip(" \t•⁃"))
        if rows and (has_prefix or not is_row or (is_header and len(rows) >= size[0])):
            yield from _block(start, end, rows, size)
            rows = []
        if is_row or is_header:
            start = start if rows else line.start() + len(line[0][:skipped].rstrip(" •⁃"))
            rows.append(cells)
            end = line.end()


def _block(start: int, end: int, rows: Cells, size: tuple[int, int]) -> Iterator[Found]:
    height, width = size
    if len(rows) == 1 and len(rows[0]) == height * width:
        rows = [rows[0][k * width : (k + 1) * width] for k in range(height)]
    if len(rows) > 1 and max(map(len, rows)) > 1:
        yield start, end, _without_labels(rows, size)


def _named_entries(text: str, size: tuple[int, int]) -> Iterator[Found]:
    """`A12 = A21 = 0.5`, entry by entry."""
    cells = [[""] * size[1] for _ in range(size[0])]
    matches = list(_ENTRY.finditer(text))
    entries = [(*place, m[4]) for m in matches for place in re.findall(_PLACE, m[1])]
    gaps = (text[a.end() : b.start()] for a, b in pairwise(matches))
    names = {name for match in matches for name in re.findall(r"(?:^|[=≈])\s*(\w)", match[1])}
    if len(names) > 1 or not all(re.fullmatch(r"(?:[\s,;.&•⁃\\]|and)*", gap) for gap in gaps):
        return
    for row, column, value in entries:
        if (row + column).isdecimal():
            places = [(int(row) - 1, int(column) - 1)]
        else:
            places = [(k, k) for k in range(min(size)) if row == column]
        for i, j in places:
            if not (0 <= i < size[0] and 0 <= j < size[1]) or cells[i][j] not in (
                "",
                value.strip(),
            ):
                raise Unreadable(f"Entry ({row},{column}) is out of range or given twice.")
            cells[i][j] = value.strip()
    if matches:
        yield matches[0].start(), matches[-1].end(), cells


def split_cells(row: str) -> list[str]:
    row = row.strip(" ")
    if _BRACKETED_ROW.fullmatch(row):
        row = row[1:-1]
    if "|" in row:
        cells = [
            cell.strip() for cell in row.strip().removeprefix("|").removesuffix("|").split("|")
        ]
        if len(cells) > 2 or (len(cells) == 2 and row.startswith("|")):
            return cells
        row = " ".join(cells)
    row = re.sub(r"^\[(\d),\]", r"r\1", row).strip(_FRAME.replace("\t", "")).rstrip("\t")
    separator = next((sign for sign in "&;\t," if sign in row), "")
    if separator and not (separator == "," and re.search(r"\d,\d+ +\d+,\d", row)):
        cells = [cell.strip(" \t\n,") for cell in row.split(separator)]
        return [*re.split(r"(?<=:)\s*", cells[0], maxsplit=1), *cells[1:]]
    return _split_on_spaces(row.strip())


def _split_on_spaces(row: str) -> list[str]:
    if len(words := row.split()) > 1 and words[0] in _BLANKS:
        return words
    cells: list[str] = []
    for piece in _CELL_GAP.split(row):
        if cells and sum(map(cells[-1].count, "({")) > sum(map(cells[-1].count, ")}")):
            cells[-1] += " " + piece
        else:
            cells.append(piece)
    return cells


def _is_row(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell not in _BLANKS]
    return bool(filled) and all(map(_CELL.fullmatch, filled)) and not filled[-1].endswith("*")


def _without_labels(rows: Cells, size: tuple[int, int]) -> Cells:
    height, width = size
    is_headed = len(rows) == height + 1 and _are_labels(rows[0][-width:])
    if is_headed and re.fullmatch(r"\S{0,12}", " ".join(rows[0][:-width])):
        rows = rows[1:]
    first_column = [row[0] for row in rows]
    is_wider = max(map(len, rows), default=0) > width or not _is_row(first_column)
    if is_wider and _are_labels(first_column):
        rows = [row[1:] for row in rows]
    return [["" if cell in _BLANKS else cell for cell in row] for row in rows]


def _are_labels(cells: list[str]) -> bool:
    """Labels must count up, since a matrix in another order has other entries."""
    numbers = [int(label[1]) for cell in cells if (label := _LABEL.fullmatch(cell))]
    return len(numbers) == len(cells) and numbers in (
        list(range(len(cells))),
        list(range(1, len(cells) + 1)),
    )
