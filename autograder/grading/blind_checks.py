"""Finds a grader with a check that cannot see what it looks for, and so passes wrong code.

Values are copied to and from each side, so that no student's code can change what a grader goes
on to use. The grader's own objects never change, and a result has lost its place in memory.
"""

import ast
import inspect
import pickle
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import pytest

from autograder.errors import GraderError
from autograder.grading import rounding
from autograder.grading.graders import Grader, Test
from autograder.grading.handles import Code, Handle, Session, digest
from autograder.grading.reference import HIDDEN, PUBLIC, Reference
from autograder.grading.staff_modules import Keys
from autograder.intake.outline import names_in
from autograder.sandbox.protocol import Request, Returned

_ADVICE = "Each side gets copies, so take them from `last_call.args` after the call."
# What a copy of an array or a tensor does not have from its original.
_LOST = "grad_fn is_leaf is_contiguous stride strides data_ptr shares_memory may_share_memory"


def blind_check_in(grader: Grader, reference: Reference) -> str:
    if fault := next(_faults_in_text(grader), ""):
        return fault
    with suppress(Exception, pytest.fail.Exception):  # Any other fault is reported in grading.
        return grader.run(partial(_fault_in_running, grader, reference))
    return ""


def _faults_in_text(grader: Grader) -> Iterator[str]:
    try:
        [function] = ast.parse(textwrap.dedent(inspect.getsource(grader.item.obj))).body
    except (OSError, SyntaxError, ValueError):
        return
    own = {*grader.item.obj.__code__.co_varnames, *grader.item.obj.__code__.co_cellvars}
    # The names that may hold something of the student's or the reference's, and those that rest
    # on what was passed to the student's code.
    theirs, ours, given = {"student"}, {"reference"}, set[str]()
    for statement in _steps(getattr(function, "body", [])):
        names, stored = names_in(statement) & own, _stored_in(statement) & own
        is_check = "assert" in ast.unparse(statement).partition("(")[0]
        if names & theirs:
            if is_check and (lost := next(_lost_in(statement), "")):
                yield f"checks `{lost}` of a result, which arrives as a copy that cannot show it."
            calls = (each for each in ast.walk(statement) if isinstance(each, ast.Call))
            passed = (e for c in calls if theirs & names_in(c.func) for e in c.args + c.keywords)
            given |= own & set().union(*map(names_in, passed))
            theirs |= stored
        elif names & ours:
            ours |= stored
        elif is_check and names & given:
            yield (
                f"checks {min(names & given)} after a call, which cannot change its arguments. "
                f"{_ADVICE} A check of the case itself goes before the call."
            )
        elif isinstance(statement, ast.Assign):
            given = given | stored if names_in(statement.value) & given else given - stored


def _steps(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The plain statements in order. An `if` that fails the student counts as an assertion."""
    for each in statements:
        if isinstance(each, ast.For):
            yield ast.Assign([each.target], each.iter, lineno=0)
        elif isinstance(each, ast.If):
            fails = re.match(r"raise |pytest\.fail|return Verdict", ast.unparse(each.body[0]))
            yield ast.Assert(each.test) if fails else ast.Expr(each.test)
        elif not isinstance(each, (ast.While, ast.With)):
            yield each
            continue
        yield from _steps(each.body + getattr(each, "orelse", []))


def _lost_in(check: ast.stmt) -> Iterator[str]:
    for each in ast.walk(check):
        match each:
            case ast.Attribute(attr=name) if name in _LOST.split():
                yield name
            case ast.Compare(ops=[ast.IsNot()], comparators=[ast.Name() | ast.Subscript()]):
                yield "is not"


def _stored_in(statement: ast.stmt) -> set[str]:
    """The names that it sets or defines, or whose methods it calls, as in `losses.append(…)`."""
    names = set()
    for each in ast.walk(statement):
        if isinstance(each, ast.FunctionDef):
            names.add(each.name)
        elif isinstance(getattr(each, "ctx", None), ast.Store):
            names |= names_in(each)
        elif isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            names |= names_in(each.value.func) if "." in ast.unparse(each.value.func) else set()
    return names


def _fault_in_running(grader: Grader, reference: Reference, test: Test) -> str:
    """Such as passing too, but on other values, if the reference is given the grader's objects."""
    module = reference.assignment.settings.questions[grader.question].module
    case = min(reference.cases(grader, PUBLIC) or reference.cases(grader, HIDDEN), key=len)

    def seen(is_shared: bool) -> tuple[bytes, _Side]:
        first, second = (_Side(reference, module, is_shared) for _ in range(2))
        sides = {"student": Code(first.session), "reference": Code(second.session)}
        with rounding.in_force(rounding.Rounding()) as compared, reference.modules.running():
            test(**sides, case=pickle.loads(case), keys=Keys())
        return digest([compared.expected, first.replies]), first

    shared, side = seen(is_shared=True)
    if side.session.is_described:
        return "reads the text of an object, which is only its type's name. Check its parts."
    if not side.has_changed or any(each.action == "arguments" for each in side.session.requests):
        return ""
    # Twice, since a grader may draw its own data.
    counts = shared != seen(is_shared=False)[0] == seen(is_shared=False)[0]
    return f"counts on a call to change its arguments. {_ADVICE}" * counts


class _Side:
    """The reference, which gets either copies or the grader's own objects."""

    def __init__(self, reference: Reference, module: str, is_shared: bool) -> None:
        self._workspace, self._is_shared = reference.workspace(module), is_shared
        self.session = Session(self._send, reference.functions(module), is_reference=True)
        self.replies: list[tuple[bytes, bytes]] = []
        self._given: list[tuple[Any, bytes]] = []

    @property
    def has_changed(self) -> bool:
        """An object may keep its arguments and change them later, as an optimiser does."""
        return any(digest(operands) != before for operands, before in self._given)

    def _send(self, requests: list[Request], operands: Any) -> Returned:
        if self.session.is_timed:
            raise GraderError("A grader that goes by the clock never sees the same twice.")
        if self._is_shared and requests[-1].action == "call":
            args, kwargs = operands
            own = tuple(map(self._own, args)), {key: self._own(kwargs[key]) for key in kwargs}
            self._given.append((operands, digest(operands)))
            reply = self._workspace.perform(requests[-1], own)
        else:
            reply = self._workspace.perform(requests[-1])
        self.replies.append((reply.tree, reply.arrays))
        return reply

    def _own(self, value: Any) -> Any:
        return self._workspace.find(*value._place) if isinstance(value, Handle) else value
