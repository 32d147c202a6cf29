"""Accounts for a student's own code, where a question on it seems blank.

A function is accounted for if it is asked for, helps one that is, or tries one out. So is a
variable that goes with those. Anything else may be the missing work, under another name.
"""

import ast
import difflib
import re
from collections.abc import Collection, Sequence

from autograder import notebooks
from autograder.sandbox.salvage import is_main_guard, names_set_by, parsed

_MAX_STATEMENTS = 300
_SETS_UP = re.compile(r"\b(?:default_rng|RandomState|time|perf_counter|getLogger|device)\(")


def stray_in(source: bytes, template: bytes, asked: Collection[str], blank: str) -> str:
    """The name of something that may be meant for `blank`, which is one of the names `asked`."""
    same = set(map(ast.dump, given := _statements(template)))
    own = [each for each in _statements(source) if ast.dump(each) not in same][:_MAX_STATEMENTS]
    known = {*asked, *(name for each in given for name in _defined_by(each))}
    functions = [each for each in own if _is_function(each)]
    names = {name for each in functions for name in _defined_by(each)} - known
    for name in sorted(names):
        if difflib.get_close_matches(name.lower(), [blank.lower()], cutoff=0.7):
            return name
    # A function's own variables may be named like the template's, and tie it to nothing.
    callable_ = {*asked, *(n for each in given if _is_function(each) for n in _defined_by(each))}
    strays = _untied(functions, callable_)
    rest = _untied([each for each in own if not _is_function(each)], known | names)
    strays += (e for e in rest if _works_out(e) and not _SETS_UP.search(ast.unparse(e)))
    return next((name for each in strays for name in _defined_by(each)), "")


def in_place_of(source: bytes, template: bytes, asked: Sequence[str], blank: str) -> str:
    """What is worked out where the variable `blank` is due, between its neighbours in `asked`."""
    given, earlier = set(map(ast.dump, _statements(template))), asked[: asked.index(blank)]
    found = ""
    for each in _statements(source):
        names = set(_defined_by(each)) - {blank}
        if names.intersection(earlier):
            found = ""
        elif names.intersection(asked):
            break
        elif _works_out(each) and not _is_function(each) and ast.dump(each) not in given:
            found = found or f"`{ast.unparse(each)[:60]}`"
    return found


def in_text_of(notebook: bytes, blank: str) -> str:
    """The cell that defines `blank`, but is not of the type that is run."""
    definition = re.compile(rf"(?m)^(?:(?:def|class) +{blank}\b|{blank} *=(?! *\.\.\.))")
    cells = (each for each in notebooks.read_cells("", notebook) if each.kind != "code")
    return next((f"a {e.kind} cell" for e in cells if definition.search(e.source)), "")


def _untied(statements: list[ast.stmt], known: set[str]) -> list[ast.stmt]:
    """Those that no chain of shared names leads to from a known one."""
    defined = {name for each in statements for name in _defined_by(each)} | known
    names = {each: _names_in(each) & defined for each in statements}
    while tied := [each for each in names if names[each] & known]:
        known = known.union(*map(names.pop, tied))
    return list(names)


def _statements(source: bytes) -> list[ast.stmt]:
    """With those that run only in a script, and without imports."""
    body = tree.body if (tree := parsed(source)) else []
    flat = (s for each in body for s in (vars(each)["body"] if is_main_guard(each) else [each]))
    return [each for each in flat if not isinstance(each, (ast.Import, ast.ImportFrom))]


def _defined_by(statement: ast.stmt) -> list[str]:
    return [] if isinstance(statement, ast.Expr) else names_set_by(statement)


def _names_in(statement: ast.stmt) -> set[str]:
    used = (each.id for each in ast.walk(statement) if isinstance(each, ast.Name))
    return {*_defined_by(statement), *used}


def _is_function(statement: ast.stmt) -> bool:
    is_lambda = isinstance(getattr(statement, "value", None), ast.Lambda)
    return is_lambda or isinstance(statement, (ast.FunctionDef, ast.ClassDef))


def _works_out(statement: ast.stmt) -> bool:
    """As a constant does not."""
    return any(isinstance(each, (ast.Call, ast.BinOp)) for each in ast.walk(statement))
