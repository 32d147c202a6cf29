"""Finds the statements that only try out the graded functions, such as a cell that trains a model.

They can take minutes, and graders that bring their own cases have no use for them.
"""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.assignment.folder import Assignment
from autograder.errors import StudentError
from autograder.grading.sources import names_used_by, parsed
from autograder.notebooks import as_module
from autograder.sandbox.salvage import names_set_by

_MAX_STATEMENTS = 600
# With these, the text does not show which names a statement uses or changes.
_HIDES_NAMES = re.compile(
    rb"\b(global|globals|vars|setattr|exec|__dict__|sys\.modules)\b|(?<!\.)\beval\("
)
_READS_A_FILE = re.compile(r"open|load\w*|read_\w+|genfromtxt|imread")
_CODE, _IMPORTS = (ast.FunctionDef, ast.ClassDef), (ast.Import, ast.ImportFrom)


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    sets: set[str]
    # With what the functions that it names use in their turn.
    uses: set[str]
    attributes: set[str]

    @property
    def is_definition(self) -> bool:
        """It binds a name to code, or to a value that nothing can change."""
        if isinstance(self.node, ast.Assign):
            return isinstance(self.node.value, ast.Constant)
        return isinstance(self.node, _CODE + _IMPORTS)


class Demos:
    def __init__(self, assignment: Assignment) -> None:
        self._settings = assignment.settings
        # Read now, as Autolab's job deletes the staff's files.
        self._asked = _names_asked_for(assignment.package)
        self._is_drawing_checked = "figures" in self._asked
        with suppress(OSError, SyntaxError, ValueError, StudentError):  # A handout has no solution.
            self._asked &= _names_in_solutions(assignment)

    def lines_in(self, module: str, source: bytes) -> set[int]:
        """Where they start. There are none unless every question asks for a function or a class."""
        settings = self._settings
        own = {id_: each for id_, each in settings.questions.items() if each.module == module}
        graded = {settings.function_of(id_).partition(".")[0] for id_ in own}
        is_seen = any(each.is_for_staff for each in own.values()) or self._is_drawing_checked
        if is_seen or not settings.salvage or _HIDES_NAMES.search(source):
            return set()
        statements = _statements(source)
        if graded - {name for e in statements if isinstance(e.node, _CODE) for name in e.sets}:
            return set()
        needed = _needed(statements, graded | self._asked)
        # A demo may have written the file.
        if any(_READS_A_FILE.fullmatch(name) for e in needed for name in e.uses | e.attributes):
            return set()
        results, demos = graded, set()
        for each in statements:
            if not (each.is_definition or each in needed or each.uses.isdisjoint(results)):
                demos.add(each)
                results |= each.sets
        lines = {each.node.lineno for each in demos}
        return lines - {each.node.lineno for each in statements if each not in demos}


def _names_asked_for(package: Path) -> set[str]:
    """Every name that the staff's code might want from a module."""
    names = set()
    for folder in ("graders", "cases", "mistakes"):
        for path in (package / folder).rglob("*.py"):
            text = path.read_text("utf-8", "replace")
            wanted = re.findall(r"\.\w+|import (?:\([^)]*|.*)", text)
            wanted += re.findall(r"\"\w+\"|'\w+'", text) if "getattr" in text else []
            names.update(re.findall(r"\w+", " ".join(wanted)))
    return names


def _names_in_solutions(assignment: Assignment) -> set[str]:
    names = set()
    for file in {each.file for each in assignment.questions.values() if each.is_code}:
        source = (assignment.package / file).read_bytes()
        tree = ast.parse(as_module(source, file) if file.endswith(".ipynb") else source)
        names.update(names_set_by(tree))
    return names


def _statements(source: bytes) -> list[_Statement]:
    tree = parsed(source)
    try:
        found = (
            list(map(_statement, tree.body)) if tree and len(tree.body) <= _MAX_STATEMENTS else []
        )
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    imported = {name for e in found if isinstance(e.node, _IMPORTS) for name in e.sets}
    inner: dict[str, set[str]] = defaultdict(set)  # A function may be defined twice.
    for each in found:
        if isinstance(each.node, _CODE):
            inner[each.node.name] |= each.uses
    for each in found:
        if isinstance(each.node, ast.Expr):  # `plt.plot(...)` is no change to `plt`.
            each.sets -= imported
        waiting = list(each.uses)
        while waiting:
            more = inner[waiting.pop()] - each.uses
            waiting += more
            each.uses |= more
    return found


def _statement(node: ast.stmt) -> _Statement:
    names = names_used_by(node)
    uses = names & {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    attributes = set() if isinstance(node, _IMPORTS) else names - uses
    return _Statement(node, set(names_set_by(node)), uses, attributes)


def _needed(statements: list[_Statement], names: set[str]) -> set[_Statement]:
    """Those that these names rest on. Whatever uses a variable may change it."""
    variables = {name for each in statements if not each.is_definition for name in each.sets}
    variables -= {
        name for e in statements if isinstance(e.node, ast.FunctionDef) for name in e.sets
    }
    needed: set[_Statement] = set()
    while True:
        changeable = names & variables
        more = {e for e in statements if e.sets & names or e.uses & changeable} - needed
        if not more:
            return needed
        needed |= more
        names = names.union(*(each.uses for each in more))
