"""Finds the statements that only try out the graded functions, such as a cell that trains a model.

They can take minutes, and graders that bring their own cases have no use for them.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autograder.assignment.folder import Assignment
from autograder.errors import StudentError
from autograder.grading.sources import names_used_by
from autograder.intake.outline import reached
from autograder.notebooks import as_module
from autograder.sandbox.salvage import names_set_by, parsed

_MAX_STATEMENTS = 600
# With these, the text does not show which names a statement uses or changes.
_HIDES_NAMES = re.compile(
    rb"\b(global|globals|vars|setattr|exec|__dict__|sys\.modules)\b|(?<!\.)\beval\("
)
_READS_A_FILE = re.compile(r"open|load\w*|read_\w+|genfromtxt|imread")
_WRITES_A_FILE = re.compile(
    rb"(save|dump|write|store|export|extract|download|retrieve|\.to_|tofile)\w{0,60}\(|file ?="
)
_CODE, _IMPORTS = (ast.FunctionDef, ast.ClassDef), (ast.Import, ast.ImportFrom)


@dataclass(eq=False)
class _Statement:
    node: ast.stmt
    sets: set[str]
    # With what the functions that it names use in their turn.
    uses: set[str]
    attributes: set[str]

    @property
    def reads_a_file(self) -> bool:
        return any(map(_READS_A_FILE.fullmatch, self.uses | self.attributes))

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
        if any(each.reads_a_file for each in needed) and _WRITES_A_FILE.search(source):
            return set()
        results, demos = graded, set[_Statement]()
        for each in statements:
            follows = not each.uses.isdisjoint(results) or (demos and each.reads_a_file)
            if follows and not (each.is_definition or each in needed):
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


@lru_cache(maxsize=1)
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
        if not isinstance(each.node, _CODE + _IMPORTS):  # `plt.plot(...)` is no change to `plt`.
            each.sets -= imported - _stored_in(each.node)
        each.uses |= reached(each.uses, inner.__getitem__)
    return found


def _statement(node: ast.stmt) -> _Statement:
    return _Statement(node, set(names_set_by(node)), *names_used_by(node))


def _stored_in(node: ast.AST, keeps: Callable[[ast.AST], bool] = lambda _: True) -> set[str]:
    """The names that it sets other than by calling their methods, in the parts that are kept."""
    names, waiting = set(), [node]
    while waiting:
        if keeps(each := waiting.pop()):
            if isinstance(each, (ast.alias, *_CODE)) or isinstance(
                getattr(each, "ctx", 0), ast.Store
            ):
                names.update(names_set_by(each))
            else:
                waiting += ast.iter_child_nodes(each)
    return names


def _is_frozen(value: ast.AST) -> bool:
    """Whether no use of such a value can change it, as with `device = torch.device(...)`."""
    match value:
        case ast.IfExp(body=first, orelse=second) | ast.BinOp(left=first, right=second):
            return _is_frozen(first) and _is_frozen(second)
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return name in ("device", "is_available", "len", "int", "float", "str")
    return isinstance(value, (ast.Constant, ast.JoinedStr))


def _may_change(node: ast.AST) -> bool:
    return not (isinstance(node, ast.Assign) and _is_frozen(node.value))


def _needed(statements: list[_Statement], names: set[str]) -> set[_Statement]:
    """Those that these names rest on. Whatever uses a variable may change it."""
    variables = set()
    for each in statements:
        if not each.is_definition:
            frozen = _stored_in(each.node) - _stored_in(each.node, _may_change)
            variables |= each.sets - frozen
    fixed = (ast.FunctionDef, *_IMPORTS)
    variables -= {name for e in statements if isinstance(e.node, fixed) for name in e.sets}
    needed: set[_Statement] = set()
    while True:
        changeable = names & variables
        more = {e for e in statements if e.sets & names or e.uses & changeable} - needed
        if not more:
            return needed
        needed |= more
        names = names.union(*(each.uses for each in more))
