"""Sends a notebook's failed question to staff if it is right when the cells are run otherwise.

A later cell may have changed the answer, or may make something that the answer needs.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from autograder.grading.code import CodeGrading
from autograder.grading.outcomes import for_staff, our_fault
from autograder.grading.sources import names_used_by
from autograder.intake.outline import names_in, reached
from autograder.model import Outcome, Submission
from autograder.notebooks import SUFFIX, Cell, python_of, read_cells, without_outputs
from autograder.sandbox.salvage import names_set_by, parsed

_MAX_RUNS = 8
_DOUBT = "A later cell may have changed it, or what it needs."
_CHANGES_IN_PLACE = re.compile(
    r"append|extend|insert|remove|pop|sort|reverse|update|add|clear|fill|shuffle|step|\w*fit\w*|\w+_"
)
_WAITING = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.GeneratorExp

# The numbers of the cells to run, and those in words.
Order = tuple[tuple[int, ...], str]


@dataclass
class _Step:
    cell: int
    changes: set[str]
    uses: set[str]
    # A function or a class uses its names only when it is called.
    is_code: bool = False
    # The names that it gives a value which owes nothing to their last.
    resets: set[str] = field(default_factory=set)
    # Whether it has a part, such as a lambda, that may run during a later cell.
    may_wait: bool = True


def doubt_order(
    grading: CodeGrading, start: Callable[[Submission], CodeGrading]
) -> dict[str, Outcome]:
    """The outcomes that change. The notebook is graded again in each order that may matter."""
    failed, files, settings = grading.failures, grading.submission.files, grading.settings
    signs: dict[str, str] = {}
    try:
        for file in sorted({settings.questions[id_].file for id_ in failed} & files.keys()):
            if not file.endswith(SUFFIX):
                continue
            cells = {e.number: e for e in read_cells(file, files[file]) if e.kind == "code"}
            steps, orders = _steps(list(cells.values())), defaultdict(list)
            for id_ in (each for each in failed if settings.questions[each].file == file):
                name = settings.function_of(id_).partition(".")[0]
                for order in _orders(name, steps, tuple(cells)):
                    orders[order].append(id_)
            for count, ((numbers, how), ids) in enumerate(orders.items()):
                if not (ids := [each for each in ids if each not in signs]):
                    continue
                if count < _MAX_RUNS:
                    other = {file: without_outputs([cells[each] for each in numbers])}
                    again = start(replace(grading.submission, files=files | other))
                    bettered = grading.bettered_by(again, ids)
                    signs |= dict.fromkeys(bettered, f"It earns more if {how}.")
                else:
                    signs |= dict.fromkeys(ids, f"It may earn more if {how}.")
    except Exception as error:
        return dict.fromkeys(failed, our_fault(error))
    return {id_: for_staff(failed[id_], _DOUBT, sign) for id_, sign in signs.items()}


def _orders(name: str, steps: list[_Step], cells: tuple[int, ...]) -> Iterator[Order]:
    needed, changers = {name}, set()
    for step in steps:
        if step.changes & needed:
            changers.add(step.cell)
            needed |= step.uses if step.is_code else set()
    for cell in sorted(changers)[1:]:
        yield cells[: cells.index(cell)], f"the notebook stops before cell {cell}"

    shared = _shared_names(steps)
    last_change = {name: step.cell for step in steps for name in step.changes & shared}
    needed, makers, firsts = {name}, set(), set()
    for step in reversed(steps):
        if step.changes & needed:
            makers.add(step.cell)
            needed |= step.uses
            if not step.is_code and any(last_change.get(e, 0) > step.cell for e in step.uses):
                firsts.add(step.cell)
    for first in sorted(firsts):
        again = sorted(each for each in makers if each >= first)
        yield (*cells, *again), f"the cells that make it are run again, from cell {first}"


def _shared_names(steps: list[_Step]) -> set[str]:
    """Those that carry a value between cells, unlike a `temp` that each cell sets for itself."""
    shared, own = set[str](), defaultdict[int, set[str]](set)
    for step in steps:
        own[step.cell] |= step.resets
        shared |= (step.uses | step.changes) - (set() if step.may_wait else own[step.cell])
    return shared


def _steps(cells: list[Cell]) -> list[_Step]:
    """Each uses also what the functions that it names use. They may change what it gives them."""
    steps, functions = [], dict[str, set[str]]()
    for cell in cells:
        for node in _statements("\n".join(python_of(cell.source))):
            if isinstance(node, str):
                words = set(re.findall(r"\w+", node))
                steps.append(_Step(cell.number, words, set(words)))
            elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                functions.setdefault(node.name, set()).update(uses := _globals_in(node))
                steps.append(_Step(cell.number, {node.name}, uses, is_code=True))
            else:
                changes = set(_changed_by(node, functions))
                step = _Step(cell.number, changes, _globals_in(node), resets=_reset_by(node))
                step.may_wait = any(isinstance(each, _WAITING) for each in ast.walk(node))
                steps.append(step)
    for step in steps:
        step.uses |= reached(step.uses, lambda name: functions.get(name, set()))
        step.resets.difference_update(*(functions.get(name, ()) for name in step.uses))
    return steps


def _statements(code: str) -> Iterator[ast.stmt | str]:
    """What is not Python comes as text, since a part of it may still be run."""
    for part in [code] if parsed(code.encode()) else re.split(r"\n(?=\w)", code, maxsplit=200):
        yield from tree.body if (tree := parsed(part.encode())) else [part]


def _globals_in(statement: ast.stmt) -> set[str]:
    try:
        return names_used_by(statement)[0]
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # As for a stray `return`.
        return names_in(statement)


def _reset_by(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return {name} - names_in(value)
    return set()


def _changed_by(statement: ast.stmt, functions: dict[str, set[str]]) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.alias() | ast.FunctionDef() | ast.ClassDef():
                yield from names_set_by(node)
            case ast.Call(func=ast.Name(id=name)) if name in functions:
                yield from _roots_of(*node.args, *(each.value for each in node.keywords))
            case ast.Call(func=ast.Attribute(attr="shuffle" | "fill_diagonal")):
                yield from _roots_of(*node.args)
            case ast.Call(func=ast.Attribute(value=owner, attr=method)):
                is_in_place = any(each.arg == "inplace" for each in node.keywords)
                if is_in_place or _CHANGES_IN_PLACE.fullmatch(method):
                    yield from _roots_of(owner)
            case ast.Assign(value=ast.Name(id=name)):  # It can then be changed by another name.
                yield name
            case ast.expr() if isinstance(getattr(node, "ctx", 0), (ast.Store, ast.Del)):
                yield from _roots_of(node)


def _roots_of(*values: ast.expr) -> Iterator[str]:
    """For `table.loc[0]`, that is `table`."""
    for value in values:
        while isinstance(value, (ast.Subscript, ast.Attribute)):
            value = value.value
        if isinstance(value, ast.Name):
            yield value.id
