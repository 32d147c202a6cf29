"""Splits a source file into top-level statements, and finds the sound ones in a broken file."""

import ast
import re
from collections.abc import Iterator

# A line that can begin a top-level statement, as `else:` or a closing bracket cannot.
_START = re.compile(r"(?!(else|elif|except|finally)\b)[@\w'\"]")
_DEFINITION = re.compile(r"^ ?(?:def|class)\s+(\w+)", re.MULTILINE)
_LONGEST_RUN = 60
# What a web page or a PDF leaves in pasted code.
_PASTED_SPACES = str.maketrans("\u00a0\u2002\u2003\u2009\u202f", " " * 5, "\u200b\ufeff")


class Broken:
    """Lines that are not Python."""

    def __init__(self, error: SyntaxError, text: str) -> None:
        self.error = error
        self.names: list[str] = _DEFINITION.findall(text)


def split(source: str, filename: str) -> Iterator[ast.stmt | Broken]:
    for text in (source, source.translate(_PASTED_SPACES)):
        if not isinstance(whole := _parse(text, filename, 0), Broken):
            yield from whole
            return
    lines = text.split("\n")
    starts = [0, *(at for at, line in enumerate(lines) if at and _START.match(line)), len(lines)]
    index = 0
    while index < len(starts) - 1:
        first = starts[index]
        # A string or a bracket may run over lines that only look like a start.
        runs = (
            _parse("\n".join(lines[first:end]), filename, first)
            for end in starts[index + 1 : index + _LONGEST_RUN]
        )
        failures: list[Broken] = []
        for run in runs:
            if not isinstance(run, Broken):
                yield from run
                index += len(failures)
                break
            failures.append(run)
        else:
            yield from _around_fault(failures[0], lines, first, starts[index + 1], filename)
        index += 1


def _around_fault(
    broken: Broken, lines: list[str], first: int, end: int, filename: str
) -> Iterator[ast.stmt | Broken]:
    """Stray text at the margin, or a `def` just off it, does not spoil the function above."""
    fault = (broken.error.lineno or 0) - 1
    if first < fault < end and (lines[fault][:1].strip() or _DEFINITION.match(lines[fault])):
        before = _parse("\n".join(lines[first:fault]), filename, first)
        if not isinstance(before, Broken):
            yield from before
            broken.names = broken.names[1:]
    yield broken


def _parse(text: str, filename: str, lines_above: int) -> list[ast.stmt] | Broken:
    try:
        return ast.parse("\n" * lines_above + text + "\n", filename).body
    except SyntaxError as error:
        return Broken(error, text)
    except (ValueError, RecursionError) as error:
        return Broken(SyntaxError(str(error), (filename, lines_above + 1, 1, "")), text)


def is_definition(statement: ast.stmt) -> bool:
    """Whether it only names something, rather than setting the student's code to work."""
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom))
