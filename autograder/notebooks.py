"""Reads a Jupyter notebook's cells. Saved output never earns a mark, since anyone can edit it."""

import ast
import codecs
import re
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from autograder.errors import StudentError
from autograder.sandbox.protocol import MAX_SHOWN, RAN
from autograder.sandbox.salvage import parsed

SUFFIX = ".ipynb"

# These run the code that follows them; other magics take something that is not Python.
_OPTIONS = r"\b(?: +-[nrpls] *\w+| +-\w+)* *"
_TIMERS = rf"(?:time|capture|prun){_OPTIONS}"
_TIMED_LINE = re.compile(rf"(\s*(?:[\w, ]+= *)?)%{_TIMERS}(.*)")
# So does this one, but the names that the code sets do not last.
_TIMEIT = re.compile(rf"(\s*)%%?timeit{_OPTIONS}(.*)")
# These two bring in every name of a module.
_IMPORTING_LINE = re.compile(r"%(?:run +(?:-\w +)*[\"']?(?:\./)?([^\W\d]\w*)\b|(pylab)\b).*")
_SETTING_LINE = re.compile(r"(\s*[\w.]+(?:, *\w+)* *= *)(?:!|%[a-zA-Z]).*")
_IPYTHON_LINE = re.compile(
    r"(\s*)(?:[%!?].*|[\w.*]+\?\??\s*|(?:pip3?|conda) +install .*|(?:cd|ls) +[\w/~\"'].*)"
)
# What a terminal shows before a statement, and before its further lines.
_PROMPT = re.compile(r"(?:>>>|In \[\d*\]:)(?: |$)")
_FURTHER_PROMPT = re.compile(r"^(?:\.{3}| *\.{3,}:)(?: |$)")
# A text, or else a number that Jupyter saves in outputs, though JSON has no word for it.
_TEXT_OR_NAN = re.compile(rb'("[^"\\]*(?:\\.[^"\\]*)*"?)|NaN|-?Infinity')
_PYTHON_PIECE = re.compile(r"\\.|\"{3}|'{3}|[\"'#()\[\]{}]")


class InvalidNotebook(StudentError):
    """The message names the file and the cause, and is safe to show the student."""


@dataclass(frozen=True)
class Cell:
    # From 1, counting cells of every kind, as a reader would from the top.
    number: int
    # "markdown", "code" or "raw".
    kind: str
    source: str
    outputs: msgspec.Raw = field(default_factory=msgspec.Raw, compare=False)
    is_counted: bool = field(default=False, compare=False)

    @property
    def has_run(self) -> bool:
        """Whether it was saved with an output or a number in its margin, and no error."""
        kinds = re.findall(rb'"output_type"\s*:\s*"(\w+)"', memoryview(self.outputs))
        return (self.is_counted or bool(kinds)) and b"error" not in kinds

    def texts(self) -> list["Output"]:
        """Its saved output, but for pictures, warnings and errors. Nothing, if that is long."""
        try:
            outputs = msgspec.json.decode(self.outputs, type=list[Output])
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return []
        outputs = [each for each in outputs if each.name != "stderr" and each.shown]
        return outputs if sum(len(each.shown) for each in outputs) <= MAX_SHOWN else []


class _Data(msgspec.Struct):
    plain: str | list[str] = msgspec.field(default="", name="text/plain")


class Output(msgspec.Struct):
    output_type: str
    name: str = ""
    text: str | list[str] = ""
    data: _Data = msgspec.field(default_factory=_Data)

    @property
    def shown(self) -> str:
        return "".join(self.text or self.data.plain)


class _SavedCell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str]
    outputs: msgspec.Raw = msgspec.Raw()
    execution_count: object = None


class _SavedNotebook(msgspec.Struct):
    """The decoder skips every field that is not named here, and leaves outputs where they lie."""

    cells: list[_SavedCell]


def read_cells(name: str, content: bytes) -> list[Cell]:
    try:
        saved = _decoded(content.removeprefix(codecs.BOM_UTF8))
    except msgspec.ValidationError as error:
        raise InvalidNotebook(f"{name} is not a notebook of format 4: {error}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidNotebook(f"{name} is not valid JSON in UTF-8: {error}.") from None
    return [
        Cell(number, cell.cell_type, "".join(cell.source), cell.outputs, bool(cell.execution_count))
        for number, cell in enumerate(saved.cells, 1)
    ]


def _decoded(content: bytes) -> _SavedNotebook:
    try:
        return msgspec.json.decode(content, type=_SavedNotebook)
    except msgspec.DecodeError:  # Only now, as the search takes far longer than the decoding.
        content = _TEXT_OR_NAN.sub(lambda found: found[1] or b"null", content)
        return msgspec.json.decode(content, type=_SavedNotebook)


def markdown_of(cells: list[Cell]) -> str:
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown")


def as_module(content: bytes, name: str) -> bytes:
    """The code cells as Python. A comment leads each cell, whose lines are kept one for one."""
    lines = []
    for cell in read_cells(name, content):
        if cell.kind == "code":
            if "\0" in cell.source:
                raise InvalidNotebook(f"{name}, cell {cell.number}, holds a zero byte.")
            lines += [heading_of(cell, name), *python_of(cell.source)]
    return "".join(f"{line}\n" for line in lines).encode()


def heading_of(cell: Cell, name: str) -> str:
    return f"# %% {name}, cell {cell.number}{RAN * cell.has_run}"


def python_of(source: str) -> list[str]:
    """A cell's lines, one for one."""
    lines = re.split(r"\r\n?|\n", source)
    first = next(filter(str.strip, lines), "")
    if first.lstrip().startswith("%%") and not re.match(rf"\s*%%{_TIMERS}", first):
        timeit, below = _TIMEIT.fullmatch(first), lines[lines.index(first) + 1 :]
        code = _apart("\n".join([timeit[2], *_without_magics(below)])) if timeit else ""
        return [code] + [""] * (len(lines) - 1)
    return _without_magics(lines)


def _apart(code: str) -> str:
    """One line that runs the code, and forgets the names that it sets."""
    tree = parsed(code.encode()) if "\n" not in code else None
    is_plain = tree and tree.body and all(isinstance(each, ast.Expr) for each in tree.body)
    return code if is_plain else f"exec({code!r}, globals() | locals())"


def _without_magics(lines: list[str]) -> list[str]:
    # IPython allows a whole cell to be indented.
    first = next((each for each in lines if each.partition("#")[0].strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    python = []
    quote, depth, goes_on, in_magic, has_prompts = "", 0, False, False, False
    for line in (each.removeprefix(indent) for each in lines):
        is_statement = not (quote or depth > 0 or goes_on)
        goes_on = line.endswith("\\")
        if is_statement and (prompt := _PROMPT.match(line)):
            line, has_prompts = line[prompt.end() :], True
        elif has_prompts:
            line = _FURTHER_PROMPT.sub("", line)
        if in_magic and not is_statement:
            line = ""
        elif is_statement and (timed := _TIMED_LINE.fullmatch(line)):
            line, in_magic = timed[1] + (timed[2] or "pass"), False
        elif is_statement and (timed := _TIMEIT.fullmatch(line)):
            line, in_magic = timed[1] + _apart(timed[2]), True
        elif is_statement and (setting := _SETTING_LINE.fullmatch(line)):
            line, in_magic = setting[1] + "get_ipython()", True  # Which only a kernel has.
        elif is_statement and (named := _IMPORTING_LINE.fullmatch(line)):
            line, in_magic = f"from {named[1] or named[2]} import *", True
        elif is_statement and (magic := _IPYTHON_LINE.fullmatch(line)):
            line, in_magic = magic[1] + "pass", True
        else:
            in_magic = False
        quote, depth = _left_open(line, quote, depth)
        python.append(line)
    return python


def _left_open(line: str, quote: str, depth: int) -> tuple[str, int]:
    """The string and the number of brackets that are open after this line of Python."""
    for piece in _PYTHON_PIECE.findall(line):
        if quote:
            quote = "" if piece.startswith(quote) else quote
        elif piece == "#":
            break
        elif piece[0] in "\"'":
            quote = piece
        else:
            depth += (piece in "([{") - (piece in ")]}")
    return quote if len(quote) == 3 or line.endswith("\\") else "", depth


def without_outputs(cells: list[Cell]) -> bytes:
    """A notebook that holds these cells, and of their outputs only the short texts."""
    blank = Output("stream", "stdout")
    saved: list[dict[str, object]] = []
    for cell in cells:
        saved.append({"cell_type": cell.kind, "source": cell.source, "metadata": {}})
        if cell.kind == "code":
            outputs = (cell.texts() or [blank]) if cell.has_run else []
            saved[-1].update(outputs=outputs, execution_count=None)
    return msgspec.json.encode({"cells": saved, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
