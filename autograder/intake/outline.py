"""What a file of code defines, and which of its names lead to which."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from typing import TypeVar

from autograder import notebooks
from autograder.sandbox.salvage import MAX_PARSED_BYTES, is_main_guard, names_set_by, parsed

T = TypeVar("T")
_Node = str | ast.stmt

PLACEHOLDER = re.compile(
    r"pass|\.\.\.|return( None)?|raise NotImplementedError.*|\w+ = (\.\.\.|None)"
)


@dataclass(frozen=True)
class Outline:
    text: str = ""

    @classmethod
    def of(cls, path: str, content: bytes) -> "Outline":
        """A module, or a notebook as one, with all that is not run in it as comments."""
        if not (content and path.endswith(notebooks.SUFFIX)):
            return cls(content.decode("utf-8-sig", "replace").replace("\r\n", "\n"))
        lines = []
        for cell in notebooks.read_cells(path, content):
            is_run = cell.kind == "code" and any(code := notebooks.python_of(cell.source))
            lines += code if is_run else [f"# {line}" for line in cell.source.splitlines() if line]
        return cls("\n".join(lines).encode(errors="replace").decode())

    @cached_property
    def is_sound(self) -> bool:
        return parsed(self.text.encode()) is not None

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Of a faulty file, its functions' names."""
        if (tree := parsed(self.text.encode())) is None:
            names = re.findall(r"(?m)^\s{0,9}def +(\w+)", self.text[:MAX_PARSED_BYTES])
            tree = parsed("".join(f"def {name}(): return 0\n" for name in names).encode())
        return tree.body if tree else []

    @cached_property
    def script(self) -> list[ast.stmt]:
        """What runs when it is the main program. Nothing, if it is faulty."""
        runs = (vars(each)["body"] if is_main_guard(each) else [each] for each in self.statements)
        return [each for run in runs for each in run if self.is_sound and not is_plain_import(each)]

    @cached_property
    def functions(self) -> dict[str, ast.stmt]:
        """With classes, and with methods under names such as `Tree.fit`."""
        found = {name: each for each in self.script if is_function(each) for name in defined(each)}
        return found | {f"{name}.{e.name}": e for name in found for e in _methods(found[name])}

    @cached_property
    def parts(self) -> list[tuple[str, ast.stmt]]:
        """What each name stands for. A method that is called unnamed goes with its class."""
        found: list[tuple[str, ast.stmt]] = []
        for each in filterfalse(is_plain_import, self.statements):
            found += ((name, each) for name in names_set_by(each) if not is_main_guard(each))
            for method in _methods(each):
                is_unnamed = re.fullmatch(r"__\w+__|forward", method.name)
                found.append((vars(each if is_unnamed else method)["name"], method))
        return found

    def added_to(self, template: "Outline") -> list[ast.stmt]:
        given = set(map(ast.dump, template.script))
        return [each for each in self.script if ast.dump(each) not in given]

    def find(self, name: str) -> list[ast.stmt]:
        """The statements that define a function, a variable, or a method such as `Tree.fit`."""
        within, found = self.statements, []
        for part in name.split("."):
            found = [each for each in within if part in names_set_by(each)]
            within = [inner for each in found for inner in body_of(each)]
        return found


def needed_by(roots: Collection[str], files: Iterable[Outline]) -> set[str]:
    """These names, and all that they use."""
    links = defaultdict[_Node, set[_Node]](set)
    for name, node in (part for each in files for part in each.parts):
        links[name].add(node)
        if node not in links:
            links[node].update(_used_by(node))
    return {each for each in reached(set[_Node](roots), links.__getitem__) if isinstance(each, str)}


def not_tied_to(roots: Collection[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    """Those that no chain of shared names leads to, whichever statement sets or uses them."""
    known = {*roots, *(name for each in statements for name in defined(each))}
    links = defaultdict[_Node, set[_Node]](set)
    for each in statements:
        for name in known & {*defined(each), *names_in(each)}:
            links[name].add(each)
            links[each].add(name)
    tied = reached(set[_Node](roots), links.__getitem__)
    return [each for each in statements if each not in tied]


def reached(roots: Iterable[T], leads_to: Callable[[T], set[T]]) -> set[T]:
    """The roots, and all that they lead to."""
    found, waiting = set[T](), set(roots)
    while waiting:
        found |= waiting
        waiting = set[T]().union(*map(leads_to, waiting)) - found
    return found


def _used_by(statement: ast.stmt) -> set[str]:
    """Without a function's own variables, and without what a class's methods use."""
    if isinstance(statement, ast.ClassDef):
        rest = (each for each in statement.body if not isinstance(each, ast.FunctionDef))
        nodes = [node for each in (*statement.bases, *rest) for node in ast.walk(each)]
    else:
        nodes = list(ast.walk(statement))
    names = {each.id for each in nodes if isinstance(each, ast.Name)}
    if isinstance(statement, ast.FunctionDef):
        names -= {e.id for e in nodes if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
        names -= {each.arg for each in nodes if isinstance(each, ast.arg)}
    names |= {each.name for each in nodes if isinstance(each, ast.alias)}
    return names | {each.attr for each in nodes if isinstance(each, ast.Attribute)}


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def defined(statement: ast.stmt) -> list[str]:
    """A call such as `plt.show()` defines nothing, whatever it may change."""
    return [] if isinstance(statement, ast.Expr) else names_set_by(statement)


def is_function(statement: ast.stmt) -> bool:
    """Or a class."""
    return bool(body_of(statement)) or isinstance(vars(statement).get("value"), ast.Lambda)


def body_of(statement: ast.stmt) -> list[ast.stmt]:
    return statement.body if isinstance(statement, (ast.FunctionDef, ast.ClassDef)) else []


def _methods(statement: ast.stmt) -> Iterator[ast.FunctionDef]:
    within = statement.body if isinstance(statement, ast.ClassDef) else []
    return (each for each in within if isinstance(each, ast.FunctionDef))


def is_plain_import(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return not any(alias.asname for alias in statement.names)
    return isinstance(statement, ast.Import)
