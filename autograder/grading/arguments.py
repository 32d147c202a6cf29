"""Finds a grader that counts on a call to change its arguments.

Each side gets copies, so that no student's code can change what a grader goes on to use. A grader
that looks for the change in its own objects sees none on either side, and passes wrong code.
"""

import ast
import inspect
import pickle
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
from autograder.sandbox.protocol import Request, Returned

_ADVICE = "Each side gets copies, so take them from `last_call.args` after the call."


def fault_with_arguments(grader: Grader, reference: Reference) -> str:
    if name := next(_checked_again(grader), ""):
        return f"checks {name} after a call, which cannot change its arguments. {_ADVICE}"
    with suppress(Exception, pytest.fail.Exception):  # Any other fault is reported in grading.
        if grader.run(partial(_counts_on_a_change, grader, reference)):
            return f"counts on a call to change its arguments. {_ADVICE}"
    return ""


def _checked_again(grader: Grader) -> Iterator[str]:
    """The arguments of student code that a later assertion is about, with nothing that it gave."""
    try:
        [function] = ast.parse(textwrap.dedent(inspect.getsource(grader.item.obj))).body
    except (OSError, SyntaxError, ValueError):
        return
    # The names that may hold something of the student's, and those that were passed to it.
    theirs, given = {"student"}, set[str]()
    for statement in getattr(function, "body", ()):
        names = _names_in(statement)
        if theirs.isdisjoint(names):
            is_assertion = "assert" in ast.unparse(statement).partition("(")[0]
            yield from sorted(names & given) if is_assertion and "reference" not in names else ()
            continue
        calls = (each for each in ast.walk(statement) if isinstance(each, ast.Call))
        own = (each for each in calls if not theirs.isdisjoint(_names_in(each.func)))
        given = given.union(*(_names_in(e) for call in own for e in [*call.args, *call.keywords]))
        theirs |= _stored_in(statement)


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _stored_in(statement: ast.stmt) -> set[str]:
    """The names that it sets or defines, or whose methods it calls, as in `losses.append(…)`."""
    names = set()
    for each in ast.walk(statement):
        if isinstance(each, ast.FunctionDef):
            names.add(each.name)
        elif isinstance(getattr(each, "ctx", None), ast.Store):
            names |= _names_in(each)
        elif isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            names |= _names_in(each.value.func) if "." in ast.unparse(each.value.func) else set()
    return names


def _counts_on_a_change(grader: Grader, reference: Reference, test: Test) -> bool:
    """Whether it passes too, but on other values, if the reference is given its own objects."""
    module = reference.assignment.settings.questions[grader.question].module
    case = min(reference.cases(grader, PUBLIC) or reference.cases(grader, HIDDEN), key=len)

    def seen(is_shared: bool) -> tuple[bytes, bool]:
        first, second = (_Side(reference, module, is_shared) for _ in range(2))
        sides = {"student": Code(first.session), "reference": Code(second.session)}
        with rounding.in_force(rounding.Rounding()) as compared, reference.modules.running():
            test(**sides, case=pickle.loads(case), keys=Keys())
        return digest([compared.expected, first.replies]), first.has_changed

    shared, has_changed = seen(is_shared=True)
    # Twice, since a grader may draw its own data.
    return has_changed and shared != seen(is_shared=False)[0] == seen(is_shared=False)[0]


class _Side:
    """The reference, which gets either copies or the grader's own objects."""

    def __init__(self, reference: Reference, module: str, is_shared: bool) -> None:
        self._workspace, self._is_shared = reference.workspace(module), is_shared
        self.session = Session(self._send, reference.functions(module), is_reference=True)
        self.replies: list[tuple[bytes, bytes]] = []
        self.has_changed = False

    def _send(self, requests: list[Request], operands: Any) -> Returned:
        if self.session.is_timed:
            raise GraderError("A grader that goes by the clock never sees the same twice.")
        if self._is_shared and requests[-1].action == "call":
            args, kwargs = operands
            own = tuple(map(self._own, args)), {key: self._own(kwargs[key]) for key in kwargs}
            before = digest(operands)
            reply = self._workspace.perform(requests[-1], own)
            self.has_changed |= digest(operands) != before
        else:
            reply = self._workspace.perform(requests[-1])
        self.replies.append((reply.tree, reply.arrays))
        return reply

    def _own(self, value: Any) -> Any:
        return self._workspace.find(*value._place) if isinstance(value, Handle) else value
