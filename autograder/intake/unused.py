"""Accounts for what a student added to the code, where a question on it has no work.

Code is accounted for if it is asked for, helps what is, tries that out, or only looks at data.
Anything else may be the missing work: a function, a value, or text in the place of the code.
"""

import ast
import difflib
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import Assignment, contents
from autograder.intake.answers.notes import is_note, states_a_result
from autograder.intake.answers.sources import has_headings
from autograder.intake.answers.traces import PROSE
from autograder.intake.outline import (
    PLACEHOLDER,
    Outline,
    body_of,
    defined,
    is_function,
    is_plain_import,
    names_in,
    needed_by,
    not_tied_to,
)
from autograder.model import Outcome, Submission
from autograder.sandbox.salvage import MAX_PARSED_BYTES

_MAX_LINES = 3000
_MAX_MODULES = 30
_TOO_MUCH = "This is blank, but there is too much other code to search for it."
_ENDS = ast.Return, ast.Raise
_TEST = re.compile(r"(?i)test|^setup|^teardown")
# Calls that draw or set things up, whatever they are given; and calls that show what is there.
_DRAWS_OR_SETS_UP = re.compile(
    r"(?:plt|sns|axe?s?|fig)\b.*|.*\.(?:plot|hist)\b.*"
    r"|(?:.*\.)?(?:default_rng|RandomState|time|perf_counter|getLogger|device)"
)
_LOOKS = re.compile(
    r"(?:autograder|warnings|drive|os|sys)\..*"
    r"|(?:.*\.)?(?:print|display|head|tail|describe|info|array|allclose|seed|set_\w+)"
)


def doubt_about_work(
    submission: Submission,
    assignment: Assignment,
    id_: str,
    is_variable: bool,
    failure: Outcome | None = None,
) -> str:
    """Why staff must look for the work on a question that is blank, or that has this failure."""
    try:
        search = _Search(submission, assignment, id_, is_variable)
        return search.if_failed(failure) if failure else search.if_blank()
    except (RecursionError, ValueError):  # Code that is too deep, or a number too long, to print.
        return "" if failure else _TOO_MUCH


class _Search:
    def __init__(
        self, submission: Submission, assignment: Assignment, id_: str, is_variable: bool
    ) -> None:
        self.submission, self.assignment, self.is_variable = submission, assignment, is_variable
        settings = assignment.settings
        self.file, self.name = settings.questions[id_].file, settings.function_of(id_)
        self.code = Outline.of(self.file, submission.files.get(self.file, b""))
        self.template = _handout(assignment.template).get(self.file, Outline())
        asked = [
            (q.file, settings.function_of(i)) for i, q in settings.questions.items() if q.is_code
        ]
        self.asked = frozenset(part for _, name in asked for part in name.split("."))
        here = [name for file, name in asked if file == self.file]
        # In the order of the questions. A method is asked for with its class.
        self.asked_here = [name.partition(".")[0] for name in here]
        self.known = {*here, *self.asked_here, *self.template.functions}

    def if_failed(self, failure: Outcome) -> str:
        """What ran may have been only the stub."""
        name, found = self.name, self.code.find(self.name)
        is_absent = all(map(is_plain_import, found)) and " does not define " in failure.mistake
        elsewhere = self.submission.doubts_if_blank.get(self.file, "")
        if not self.code.is_sound:
            if len(found) > 1:
                return f"{name} is defined twice, in a file with a syntax error."
            if is_absent:
                return f"{name} may be in a part of {self.file} that cannot be read as Python."
        elif found:
            last = found[-1]
            stub = {ast.dump(each) for node in self.template.find(name) for each in body_of(node)}
            steps = list(map(ast.dump, body := body_of(last) or [last]))
            is_empty = stub.issuperset(steps) or PLACEHOLDER.fullmatch(ast.unparse(body[-1]))
            if len(found) > 1 and is_empty:
                return f"{name} is defined again further down, and that one is empty."
            end = next((n for n, each in enumerate(body) if isinstance(each, _ENDS)), -1)
            if steps[end] in stub and not stub.issuperset(steps[end:]):
                return f"The template's `{ast.unparse(body[end])}` stands above other code."
            is_nested = any(isinstance(each, ast.FunctionDef) for each in body)
            is_idle = isinstance(last, ast.FunctionDef) and not _has_work(last, stub)
            if is_idle and (elsewhere or is_nested):
                return elsewhere or f"The work may be in a function inside {name}."
        if is_absent or "NotImplementedError" in failure.feedback + failure.for_staff:
            return elsewhere or self.if_blank()
        return ""

    def if_blank(self) -> str:
        given, files = _handout(self.assignment.template), self.submission.files
        paths = (path for path in files if path == self.file or path.endswith(".py"))
        outlines = ((p, self.code if p == self.file else Outline.of(p, files[p])) for p in paths)
        own = {path: code for path, code in outlines if code != given.get(path)}
        if len(own) > _MAX_MODULES or any(len(e.text) > MAX_PARSED_BYTES for e in own.values()):
            return _TOO_MUCH
        found = _unused_function(tuple(own.items()), self.assignment.template, self.asked)
        if not found and self.file in own and (what := next(self._suspects(), "")):
            found = f"{self.file} has {what}"
        return found and f"This is blank, but {found}, which may be meant for it."

    def _suspects(self) -> Iterator[str]:
        added = self.code.added_to(self.template)
        functions = [each for each in added if is_function(each)]
        steps = [each for each in added if not is_function(each)]
        yield from self._text_in_its_place()
        yield from self._functions_like_it()
        for each in not_tied_to(self.known, functions):
            yield from defined(each)
        for each in self._values(steps) if self.is_variable else self._calculations(steps):
            yield f"`{ast.unparse(each).splitlines()[0][:60]}`"
        if self.is_variable and self.file.endswith(notebooks.SUFFIX):
            yield from self._values_in_text()

    def _functions_like_it(self) -> Iterator[str]:
        """A student may do the job under a like name or with the same arguments, and use that."""
        stubs = self.template.find(self.name)
        counts = {len(each.args.args) for each in stubs if isinstance(each, ast.FunctionDef)}
        wanted = self.name.lower().split(".")
        for name, node in self.code.functions.items():
            owner, _, last = name.rpartition(".")
            # A constructor can stand in only for a method of its own class.
            if name in self.known or (last.startswith("__") and owner.lower() != wanted[0]):
                continue
            has_its_shape = isinstance(node, ast.FunctionDef) and len(node.args.args) in counts
            is_named_alike = difflib.get_close_matches(last.lower(), wanted, cutoff=0.7)
            if is_named_alike or (has_its_shape and _gives_a_result(last, node)):
                yield name

    def _calculations(self, steps: list[ast.stmt]) -> Iterator[ast.stmt]:
        """For a function: those that neither try one out nor serve an answer or the template."""
        given = {name for each in self.template.script for name in defined(each)}
        needed = needed_by(self.asked | given, [self.code])
        for each in not_tied_to({*self.code.functions, *self.template.functions}, steps):
            # One operation on the template's data, such as `n = len(X)`, is only a look at it.
            allowed = 1 if names_in(each) & given else 0
            is_work = _operations(each) > allowed and not self._only_looks(each)
            if is_work and defined(each) and needed.isdisjoint(defined(each)):
                yield each

    def _values(self, steps: list[ast.stmt]) -> Iterator[ast.stmt]:
        """For a variable: those that no other answer needs, and any worked out in its place."""
        blank = self.name
        needed, place = needed_by(self.asked - {blank}, [self.code]), self._place()
        for each in steps:
            if isinstance(each, (ast.Expr, ast.Assert)):
                is_idle = not self._only_looks(each)
            else:
                names = set(defined(each)) - {blank}
                is_idle = bool(names) and needed.isdisjoint(names)
            is_due = each in place and _operations(each)
            if is_idle or is_due or re.search(rf"\W{blank}\W* = ", ast.unparse(each)):
                yield each

    def _place(self) -> set[ast.stmt]:
        """What stands between the answers before the variable and those after it."""
        asked, blank, place = self.asked_here, self.name.partition(".")[0], set[ast.stmt]()
        earlier, later = set(asked[: asked.index(blank)]), set(asked) - {blank}
        for each in self.code.script:
            if not earlier.isdisjoint(names := defined(each)):
                place.clear()
            elif not later.isdisjoint(names):
                break
            elif blank not in names:
                place.add(each)
        return place

    def _only_looks(self, statement: ast.stmt) -> bool:
        nodes = list(ast.walk(statement))
        calls = [ast.unparse(each.func) for each in nodes if isinstance(each, ast.Call)]
        if isinstance(statement, ast.Assert) or (calls and _DRAWS_OR_SETS_UP.fullmatch(calls[0])):
            return True
        is_sum = any(isinstance(each, (ast.BinOp, ast.Compare)) for each in nodes)
        return not is_sum and all(each in self.asked or _LOOKS.fullmatch(each) for each in calls)

    def _values_in_text(self) -> Iterator[str]:
        """A notebook's cells that state a value, and are no part of a written answer."""
        ids = [id_ for id_, each in self.assignment.settings.questions.items() if not each.is_code]
        is_answer, given = False, set(self.template.text.splitlines())
        for cell in notebooks.read_cells(self.file, self.submission.files[self.file]):
            is_answer = cell.kind != "code" and (is_answer or has_headings(cell.source, ids))
            own = "\n".join(line for line in cell.source.splitlines() if f"# {line}" not in given)
            if cell.kind != "code" and not is_answer and states_a_result(own):
                yield f"a value in the text of cell {cell.number}"

    def _text_in_its_place(self) -> Iterator[str]:
        """A comment, string or cell of text that defines it, or is more than a note by its stub."""
        lines, given = self.code.text.splitlines(), self.template.text.splitlines()
        known, last = set(map(str.strip, given)), self.name.rpartition(".")[2]
        found = {
            e.strip() for passage in PROSE.findall(self.code.text) for e in passage.splitlines()
        }

        def prose(some: list[str]) -> str:
            typed = (line.strip() for line in some if line.strip() not in known)
            return "\n".join(e if e in found else "".join(PROSE.findall(e)) for e in typed)

        if re.search(rf"(?m)^[# \t`\"']*(?:(?:def|class) +{last}\b|{last} *=)", prose(lines)):
            yield f"{last} in text that is not run"
        for stub in self.template.find(self.name)[:1]:
            start, end = stub.lineno - 1 + bool(body_of(stub)), stub.end_lineno or 0
            changes = difflib.SequenceMatcher(None, given, lines[:_MAX_LINES]).get_opcodes()
            for _, old, old_end, new, new_end in changes:
                if old <= end and old_end >= start:
                    typed = prose(lines[new:new_end]).strip()
                    is_brief = typed.count(" ") < 8 and not states_a_result(typed)
                    if re.search(r"\w[(\[]|\breturn\b", typed) or not (is_brief or is_note(typed)):
                        yield "text in its place"


@lru_cache(maxsize=4)  # A student has several blanks.
def _unused_function(
    own: tuple[tuple[str, Outline], ...], folder: Path, asked: frozenset[str]
) -> str:
    """One in any of the student's files that has a result, and that no graded code calls."""
    given = {name for e in _handout(folder).values() for name, node in e.parts if body_of(node)}
    roots = asked | {name for name in given if not re.match("main|test", name)}
    known = given | needed_by(roots, (code for _, code in own))
    for path, code in own:
        for name, node in code.parts:
            if name not in known and _gives_a_result(name, node):
                return f"{path} has {name}"
    return ""


def _gives_a_result(name: str, node: ast.stmt) -> bool:
    """A test gives none, so it cannot stand for a function that is asked for."""
    if _TEST.search(name) or not is_function(node):
        return False
    return not isinstance(node, ast.FunctionDef) or any(
        (isinstance(each, (ast.Return, ast.Yield)) and each.value)
        or (isinstance(each, (ast.Attribute, ast.Subscript)) and isinstance(each.ctx, ast.Store))
        for each in ast.walk(node)
    )


def _operations(statement: ast.stmt) -> int:
    return sum(isinstance(each, (ast.Call, ast.BinOp)) for each in ast.walk(statement))


def _has_work(function: ast.FunctionDef, stub: set[str]) -> bool:
    """Whether the student's own statements use an argument, as `return 0` does not."""
    arguments = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    own = (e for e in function.body if not (isinstance(e, ast.FunctionDef) or ast.dump(e) in stub))
    names = {name for step in own for name in names_in(step)}
    return bool(names & arguments if arguments else names)


def read_ahead(assignment: Assignment) -> None:
    """For a job that deletes the template before it grades."""
    _handout(assignment.template)


@lru_cache(maxsize=4)
def _handout(folder: Path) -> dict[str, Outline]:
    outlines = {}
    for path, content in contents(folder).items():
        if path.endswith((".py", notebooks.SUFFIX)):
            with suppress(notebooks.InvalidNotebook):
                outlines[path] = Outline.of(path, content)
    return outlines
