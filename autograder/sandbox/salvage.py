"""Splits a source file into top-level statements, and finds the sound ones in a broken file."""

import ast
import copy
import re
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from textwrap import dedent

from autograder.sandbox.protocol import CELL

MAX_PARSED_BYTES = 200_000  # In the trusted process.

# A line that can begin a top-level statement, as `else:` or a closing bracket cannot.
_START = re.compile(r"(?!(else|elif|except|finally)\b)[@\w'\"]")
_DEFINITION = re.compile(r"^ ?(?:def|class)\s+(\w+)", re.MULTILINE)
_CLASS = re.compile(r"class\s+(\w+)")
_METHOD = re.compile(r"([ \t]+)(?:def\b\s*(\w*)|@)")
_LONGEST_RUN = 60
_MAX_BROKEN_METHODS = 20
# What a web page or a PDF leaves in pasted code.
_PASTED_SPACES = str.maketrans("\u00a0\u2002\u2003\u2009\u202f", " " * 5, "\u200b\ufeff")
# By the version of Python that first reads it.
_NEW_SYNTAX = {
    (3, 11): r"\bexcept *\*",
    (3, 12): r"""\b[fF][rR]?(["']).*\{[^{}]*(\1|\\).*\}|^\s*(def|class) +\w+\[|^type +\w+ *=""",
    (3, 14): r"""\bexcept +[\w.]+ *, *[A-Z]|\bt["']""",
}


class Broken:
    """Lines that are not Python."""

    def __init__(self, error: SyntaxError, text: str) -> None:
        self.error = error
        self.names: list[str] = _DEFINITION.findall(text)
        newer = (pattern for version, pattern in _NEW_SYNTAX.items() if sys.version_info < version)
        is_new = any(re.search(pattern, (error.text or "")[:500], re.M) for pattern in newer)
        self.doubt = "Its syntax may be that of a newer Python than grading has." if is_new else ""


def cells(source: str, filename: str) -> Iterator[Iterator[ast.stmt | Broken]]:
    """A file that is no notebook is one cell."""
    starts = [match.start() for match in CELL.finditer(source)] if CELL.match(source) else [0]
    lines_above = 0
    for start, end in pairwise([*starts, len(source)]):
        yield _one_import_each(_split(source[start:end], filename, lines_above))
        lines_above += source.count("\n", start, end)


def _one_import_each(statements: Iterator[ast.stmt | Broken]) -> Iterator[ast.stmt | Broken]:
    for statement in statements:
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            for alias in statement.names:
                single = copy.copy(statement)
                single.names = [alias]
                yield single
        else:
            yield statement


def _split(source: str, filename: str, above: int) -> Iterator[ast.stmt | Broken]:
    # Pasting may also indent the whole file.
    for text in (source, dedent(source.translate(_PASTED_SPACES))):
        if not isinstance(whole := _parse(text, filename, above), Broken):
            yield from whole
            return
    lines = text.split("\n")
    yield from _take_strays(lines, filename, above)
    starts = [0, *(at for at, line in enumerate(lines) if at and _START.match(line)), len(lines)]
    index = 0
    while index < len(starts) - 1:
        first = starts[index]
        # A string or a bracket may run over lines that only look like a start.
        ends = range(index + 1, min(index + _LONGEST_RUN, len(starts)))
        index = next((end for end in ends if _is_sound(lines[first : starts[end]])), index + 1)
        own = lines[first : starts[index]]
        if isinstance(run := _parse("\n".join(own), filename, above + first), Broken):
            yield from _around_fault(run, own, filename, above + first)
        else:
            yield from run


def _is_sound(lines: list[str]) -> bool:
    """Apart from its file, which Python would read through for the line of each error."""
    return not isinstance(_parse("\n".join(lines), "<lines>", 0), Broken)


def _take_strays(lines: list[str], filename: str, above: int) -> Iterator[Broken]:
    """Blanks what stands at the margin between two methods, since it would cut the class short."""
    strays: list[int] = []
    is_in_class = is_in_text = False
    for at, line in enumerate(lines):
        is_quoted, quotes = is_in_text, line.count('"""') + line.count("'''")
        is_in_text ^= quotes % 2 == 1
        if is_quoted or quotes:
            continue
        if re.match(r"(def|class)\s|@", line) or (strays and _CLASS.match(line.lstrip())):
            strays, is_in_class = [], line.startswith("class")
        elif is_in_class and re.match(r"[^\s#]", line):
            strays.append(at)
        elif strays and re.match(r"\s+def \w+\(self\b", line):
            # Lines that only go on with a method, as in a long list, are sound with it.
            top = max(n for n in range(strays[0]) if _CLASS.match(lines[n]) or n == 0)
            sound = _parse("\n".join(lines[top:at]), filename, above + top)
            for each in strays if isinstance(sound, Broken) or len(sound) > 1 else ():
                place = filename, above + each + 1, 1, lines[each]
                yield Broken(SyntaxError("this line is not indented within its class", place), "")
                lines[each] = ""
            strays = []


def _around_fault(
    broken: Broken, lines: list[str], filename: str, above: int
) -> Iterator[ast.stmt | Broken]:
    """Stray text at the margin, or a `def` just off it, does not spoil the function above."""
    fault = (broken.error.lineno or 0) - 1 - above
    if 0 < fault < len(lines) and (lines[fault][:1].strip() or _DEFINITION.match(lines[fault])):
        before = _parse("\n".join(lines[:fault]), filename, above)
        if not isinstance(before, Broken):
            yield from before
            broken.names = broken.names[1:]
    elif _CLASS.match(lines[0]) and (saved := _without_broken_methods(lines, filename, above)):
        yield from saved
        return
    elif broken.error.msg == "unexpected indent":  # Nor does it spoil a plain statement above.
        before = _parse("\n".join(lines[:fault]), filename, above)
        if not (isinstance(before, Broken) or any(hasattr(each, "body") for each in before)):
            yield from before
    yield broken


def _without_broken_methods(
    lines: list[str], filename: str, above: int
) -> list[ast.stmt | Broken] | None:
    """Each method is tried on its own, and the class is made of those that are sound."""
    marks = [(at, match) for at, line in enumerate(lines) if (match := _METHOD.match(line))]
    if not marks:
        return None
    indent, name = marks[0][1][1], _CLASS.findall(lines[0])[0]
    marks = [(at, match) for at, match in marks if len(match[1]) <= len(indent) + 1]
    # A decorator starts its method.
    starts = [at for n, (at, _) in enumerate(marks) if n == 0 or marks[n - 1][1][2] is not None]
    if lines[0].rstrip().endswith(":"):  # What stands above the first method is tried as one.
        starts = sorted({1, *starts})
    kept = lines.copy()
    found: list[ast.stmt | Broken] = []
    for start, end in pairwise([*starts, len(lines)]):
        text = "\n".join(["class _:", f"{indent}pass", *lines[start:end]])
        if isinstance(method := _parse(text, filename, max(above + start - 2, 0)), Broken):
            if above + start < 2 and method.error.lineno:
                method.error.lineno -= 1
            method.names = [f"{name}.{m[2]}" for at, m in marks if start <= at < end and m[2]]
            kept[start:end] = [f"{indent}pass"] + [""] * (end - start - 1)
            found.append(method)
    rest = _parse("\n".join(kept), filename, above)
    return None if isinstance(rest, Broken) or len(found) > _MAX_BROKEN_METHODS else [*found, *rest]


def _parse(text: str, filename: str, lines_above: int) -> list[ast.stmt] | Broken:
    try:
        return ast.parse("\n" * lines_above + text + "\n", filename).body
    except SyntaxError as error:
        return Broken(error, text)
    except (ValueError, RecursionError) as error:
        return Broken(SyntaxError(str(error), (filename, lines_above + 1, 1, "")), text)


def defines(statement: ast.stmt) -> bool:
    """Whether it only names something, rather than setting the student's code to work."""
    if isinstance(statement, (ast.Assign, ast.AnnAssign)):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom))


def names_set_by(node: ast.AST) -> list[str]:
    """The module's names that it binds, or whose values it changes. `*` stands for any."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
        case ast.Name(ctx=ast.Store()):
            return [node.id]
        case (
            ast.Subscript(value=inner, ctx=ast.Store())
            | ast.Attribute(value=inner, ctx=ast.Store())
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=inner)))
        ):
            while isinstance(inner, (ast.Subscript, ast.Attribute)):
                inner = inner.value
            return [inner.id] if isinstance(inner, ast.Name) else []
        case ast.expr() if not isinstance(node, (ast.Tuple, ast.List, ast.Starred)):
            return []
    return [name for child in ast.iter_child_nodes(node) for name in names_set_by(child)]


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__main__" in ast.dump(statement.test)


@lru_cache(maxsize=8)
def parsed(source: bytes) -> ast.Module | None:
    """As UTF-8 whatever it declares, since a codec may be as slow as it likes."""
    if len(source) > MAX_PARSED_BYTES:
        return None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(dedent(source.decode("utf-8-sig", "replace").replace("\r\n", "\n")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
