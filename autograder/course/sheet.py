"""Reads a sheet that staff may have typed, or saved from a spreadsheet as CSV or a workbook."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path

from autograder.errors import StaffError
from autograder.reports.sheets import as_typed

_MAX_TITLE_ROWS = 10
_MAX_FAULTS_SHOWN = 10
# How .xlsx and .ods files begin, and how .xls files do.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})([eE][+-]?\d\d?)?", re.ASCII)


@dataclass(frozen=True)
class Row:
    # As a spreadsheet counts: a cell of several lines takes one row.
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


class Sheet:
    """`spellings` gives the column that each header means. Other columns keep their header."""

    def __init__(self, path: Path, spellings: Mapping[str, str], key: Collection[str]) -> None:
        self.path = path
        self._faults: list[tuple[int, str]] = []
        self._tabs = _tabs_of(path)
        self._start, self._form, self.header = self._find_header(spellings, key)
        self.columns = [spellings.get(plain_header(cell), _typed(cell)) for cell in self.header]
        for column in set(self.columns) & set(spellings.values()):
            if self.columns.count(column) > 1:
                raise StaffError(f"{path}, row {self._start}: two columns give the {column}.")

    def rows(self) -> Iterator[Row]:
        """Without the empty ones."""
        width = len(self.columns)
        for number, cells in islice(self._records(self._form, True), self._start, None):
            cells += [""] * (width - len(cells))
            if any(map(str.strip, cells[width:])):
                self.refuse(number, f"more cells than columns. Quote any {self._form!r}.")
            elif any(cell.strip().strip("`") for cell in cells) and cells != self.header:
                named: dict[str, str] = {}
                for column, cell in zip(self.columns, cells, strict=False):
                    named[column] = f"{named.get(column, '')} {_typed(cell)}".strip()
                yield Row(number, named)

    def refuse(self, row: int, problem: str) -> None:
        self._faults.append((row, problem))

    def check(self) -> None:
        """Raises what was refused all at once, so that one edit can mend it."""
        lines = [f"{self.path}, row {row}: {problem}" for row, problem in sorted(self._faults)]
        if len(lines) > _MAX_FAULTS_SHOWN:
            lines[_MAX_FAULTS_SHOWN:] = [f"... and {len(lines) - _MAX_FAULTS_SHOWN} more."]
        if lines:
            raise StaffError("\n".join(lines))

    def _find_header(
        self, spellings: Mapping[str, str], key: Collection[str]
    ) -> tuple[int, str, list[str]]:
        """The row and form that give the most known columns, one of them in `key`.

        A form is a delimiter, or the name of a workbook's tab.
        """
        candidates = []
        for form in self._tabs or ",;\t":
            for number, cells in islice(self._records(form, False), _MAX_TITLE_ROWS):
                known = {spellings.get(plain_header(cell), "") for cell in cells} - {""}
                if known.intersection(key):
                    candidates.append((len(known), number, form, cells))
                    break
        if not candidates:
            raise StaffError(f"{self.path} has no header row with a column `{next(iter(key))}`.")
        if self._tabs and len(candidates) > 1:
            tabs = " and ".join(repr(each[2]) for each in candidates)
            raise StaffError(f"{self.path} has such a sheet in the tabs {tabs}. Keep only one.")
        return max(candidates, key=lambda each: (each[0], -each[1]))[1:]

    def _records(self, form: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
        if self._tabs:
            yield from enumerate(self._tabs[form], 1)
            return
        number = 0
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as lines:
                rows = csv.reader(lines, delimiter=form, skipinitialspace=True, strict=strict)
                for number, cells in enumerate(rows, 1):
                    yield number, cells
        except UnicodeDecodeError:
            raise StaffError(f"{self.path} is not UTF-8 text. Save it as CSV UTF-8.") from None
        except csv.Error as error:
            if strict:
                raise StaffError(
                    f"{self.path}, row {number + 1}: {error}. Check the quotation marks."
                ) from None


def _tabs_of(path: Path) -> dict[str, list[list[str]]]:
    """A workbook's tabs, by name. Text has none."""
    try:
        with path.open("rb") as file:
            if file.read(4) not in _WORKBOOK_STARTS:
                return {}
            from python_calamine import CalamineError, CalamineWorkbook

            file.seek(0)
            try:
                book = CalamineWorkbook.from_filelike(file)
                tabs = map(book.get_sheet_by_name, book.sheet_names)
                values = {tab.name: tab.to_python(skip_empty_area=False) for tab in tabs}
            except CalamineError:
                raise StaffError(f"{path} is damaged, has a password, or is no workbook.") from None
    except OSError as error:
        raise StaffError(f"Cannot read {path}: {error.strerror}.") from None
    return {name: [list(map(_as_shown, row)) for row in rows] for name, rows in values.items()}


def _as_shown(value: object) -> str:
    """A workbook holds the id 123 as 123.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def plain_header(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", cell.casefold()))


def number_in(cell: str) -> Fraction | None:
    """0 or more, as 1.5, 1,5 or 1.5E+00. Not 3/4, which may mean 3 out of 4."""
    return Fraction(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def _typed(cell: str) -> str:
    return as_typed(cell.strip().strip("\u200b\ufeff")).replace("\r\n", "\n")
