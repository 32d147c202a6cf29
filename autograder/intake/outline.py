"""What a file of code defines, and which of its names lead to which."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

from autograder import notebooks
from autograder.assignment.folder import contents
from autograder.sandbox.salvage import MAX_PARSED_BYTES, is_main_guard, names_set_by, parsed

T = TypeVar("T")
_Node = str | ast.stmt

PLACEHOLDER = re.compile(
    r"pass|\.\.\.|return( None)?|raise NotImplementedError.*|\w+ = (\.\.\.|None)"
)


# Runs of comments, and strings.
PROSE = re.compile(
    r'(#.*(?:\n[ \t]*#.*)*|"""[^"]*(?:"(?!"")[^"]*)*"{0,3}|"[^"\n]*"'
    r"|'''[^']*(?:'(?!'')[^']*)*'{0,3}|'[^'\n]*')"
)
# The calls that work nothing out: those that draw, that set things up, and that show what is there.
DRAWS = re.compile(r"(?:plt|sns|axe?s?|fig)\b.*|.*\.(?:plot|hist)\b.*")
_SETS_UP = re.compile(
    r"(?:autograder|warnings|logging|drive|os|sys|time|unittest|pytest)\..*"
    r"|(?:.*\.)?(?:default_rng|RandomState|time|perf_counter|device|\w*seed|set_\w+)"
)
_LOOKS = re.compile(
    r"(?:.*\.)?(?:print|display|head|tail|describe|info|array|allclose|open|read"
    r"|(?:assert|load|save)\w*)"
)


@dataclass(frozen=True)
class Outline:
    text: str = ""

    @classmethod
    def of(cls, path: str, content: bytes) -> "Outline":
        if content and path.endswith(notebooks.SUFFIX):
            return cls.of_cells(notebooks.read_cells(path, content))
        # Without its zero bytes, UTF-16 can be searched too.
        return cls(content.replace(b"\0", b"").decode("utf-8-sig", "replace").replace("\r\n", "\n"))

    @classmethod
    def of_cells(cls, cells: Iterable[notebooks.Cell]) -> "Outline":
        """As one module, with all that is not run in them as comments."""
        lines = []
        for cell in cells:
            is_run = cell.kind == "code" and any(code := notebooks.python_of(cell.source))
            lines += code if is_run else [f"# {line}" for line in cell.source.splitlines() if line]
            lines += ["", ""]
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
        """What runs when it is the main program."""
        runs = (vars(each)["body"] if is_main_guard(each) else [each] for each in self.statements)
        return [each for run in runs for each in run if not is_plain_import(each)]

    @cached_property
    def functions(self) -> dict[str, ast.stmt]:
        """With classes, and with methods under names such as `Tree.fit`."""
        found = {name: each for each in self.script if is_function(each) for name in defined(each)}
        return found | {f"{name}.{e.name}": e for name in found for e in _methods(found[name])}

    @cached_property
    def parts(self) -> list[tuple[str, ast.stmt]]:
        """What each name stands for. A method that is called unnamed goes with its class."""
        found: list[tuple[str, ast.stmt]] = []
        for each in self.script:
            found += ((name, each) for name in names_set_by(each))
            for method in _methods(each):
                is_unnamed = re.fullmatch(r"__\w+__|forward", method.name)
                found.append((vars(each if is_unnamed else method)["name"], method))
        return found

    @cached_property
    def dumps(self) -> set[str]:
        """Its steps and those of its functions, in a form that layout does not change."""
        inner = (step for _, node in self.parts for step in body_of(node))
        return set(map(ast.dump, (*self.script, *inner)))

    @cached_property
    def tools(self) -> set[str]:
        """The names that hold no data: those of modules, built-ins, clocks and figures."""
        nodes = (node for each in self.statements for node in ast.walk(each))
        imported = {name for e in nodes if isinstance(e, ast.alias) for name in names_set_by(e)}
        steps = (each for each in self.loose_steps(()) if isinstance(each, ast.Assign))
        calls = ((each, next(calls_in(each), "")) for each in steps)
        made = (e for e, call in calls if DRAWS.fullmatch(call) or _SETS_UP.fullmatch(call))
        return {*dir(builtins), *imported, *(name for each in made for name in defined(each))}

    def loose_steps(self, needed: Collection[str]) -> list[ast.stmt]:
        """The statements that serve none of these names, with those inside such a function."""
        # What is put on a class later is no part of it.
        used = {*needed} - {each.name for each in self.script if isinstance(each, ast.ClassDef)}
        unneeded = (node for name, node in self.parts if name not in needed)
        spare = (each for each in unneeded if isinstance(each, ast.FunctionDef))
        steps = (e for e in self.script if used.isdisjoint(defined(e)))
        return [*(e for e in steps if not body_of(e)), *(step for e in spare for step in e.body)]

    def find(self, name: str) -> list[ast.stmt]:
        """The statements that define a function, a variable, or a method such as `Tree.fit`."""
        within, found = self.statements, []
        for part in name.split("."):
            found = [each for each in within if part in names_set_by(each)]
            within = [inner for each in found for inner in body_of(each)]
        return found


@lru_cache(maxsize=4)
def handout(folder: Path) -> dict[str, Outline]:
    outlines = {}
    for path, content in contents(folder).items():
        if path.endswith((".py", notebooks.SUFFIX)):
            with suppress(notebooks.InvalidNotebook):
                outlines[path] = Outline.of(path, content)
    return outlines


def operations(statement: ast.AST, given: Collection[str]) -> Iterator[ast.AST]:
    """Its parts that work something out. A check does not, nor does a call of a `given` name."""
    waiting: list[ast.AST] = [statement]
    while waiting:
        match node := waiting.pop():
            case ast.Assert():
                continue
            case ast.Call(func=function):
                call = ast.unparse(function)
                is_plain = any(each.fullmatch(call) for each in (DRAWS, _SETS_UP, _LOOKS))
                if not (is_plain or call.rpartition(".")[2] in given):
                    yield node
            case ast.BinOp(left=ast.Constant(value=str())):
                pass
            case ast.BinOp() | ast.Compare() | ast.AugAssign():
                yield node
            case ast.Subscript(slice=index) if names_in(index) and not isinstance(index, ast.Slice):
                yield node
        waiting += ast.iter_child_nodes(node)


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
        names -= variables_among(nodes)
    names |= {each.name for each in nodes if isinstance(each, ast.alias)}
    return names | {each.attr for each in nodes if isinstance(each, ast.Attribute)}


def variables_among(nodes: list[ast.AST]) -> set[str]:
    """The parameters of the function that has these nodes, and the names that it sets."""
    stored = {e.id for e in nodes if isinstance(e, ast.Name) and isinstance(e.ctx, ast.Store)}
    return stored | {each.arg for each in nodes if isinstance(each, ast.arg)}


def calls_in(node: ast.AST) -> Iterator[str]:
    return (ast.unparse(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))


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
