"""Accounts for what a student added to the code, where a question on it has no work.

A function is accounted for if graded code calls it and it is unlike the blank one. Any other
statement, run or commented out, is accounted for if it works out nothing that could be the answer.
"""

import ast
import difflib
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, dropwhile

from autograder import notebooks
from autograder.assignment.folder import Assignment
from autograder.intake.answers.notes import NO_RESULT, is_note, states_a_result
from autograder.intake.answers.template import ANSWER_LABEL
from autograder.intake.outline import (
    DRAWS,
    PLACEHOLDER,
    PROSE,
    Outline,
    body_of,
    calls_in,
    defined,
    handout,
    is_function,
    is_plain_import,
    names_in,
    needed_by,
    operations,
)
from autograder.model import Outcome, Submission
from autograder.sandbox.salvage import MAX_PARSED_BYTES, parsed

_MAX_LINES = 3000
_MAX_MODULES = 30
_TOO_MUCH = "This is blank, but there is too much other code to search for it."
_ENDS = ast.Return, ast.Raise
_TEST = re.compile(r"(?i)^test|^setup|^teardown|tests?$")
_ASKS_FOR_A_PLOT = re.compile(r"(?i)plot|draw(?![ns])|figure|chart|histogram|visuali")
_MAKES_DATA = re.compile(r"[\W\d]|(?:np|numpy|pd|torch|random|rng|list|dict|set)\b")
_SIZES = {"len", "range", "enumerate", "zip", "type"}
_SHOWN = re.compile(r"(?m)^ *(?:print\((?:'.*', )?)?[-(\[]*\d")
_NUMBER = re.compile(r"(?i)\b(?:\d[\d.]*|zero|two|three|four|five|six|seven|eight|nine|ten)\b")
_LIKE_CODE = re.compile(r"\w[(\[]|\w = |\breturn\b")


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
        self.given = handout(assignment.template)
        self.template = self.given.get(self.file, Outline())
        asked = [
            (q.file, settings.function_of(i)) for i, q in settings.questions.items() if q.is_code
        ]
        self.asked = frozenset(part for _, name in asked for part in name.split("."))
        # In the order of the questions. A method is asked for with its class.
        self.asked_here = [name.partition(".")[0] for file, name in asked if file == self.file]
        self.owner, _, self.last = self.name.rpartition(".")
        self.stub = next(iter(self.template.find(self.name)), None)
        self.callers = {
            settings.function_of(i) for i in settings.questions if id_ in settings.dependencies[i]
        }
        self.takes = _arguments(self.stub)
        # The functions that are asked for or given, with methods as `Tree.fit` and as `fit`.
        self.known = {name for _, name in asked}.union(*(e.functions for e in self.given.values()))
        self.callable = {part for name in self.known for part in name.split(".")}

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
        files = self.submission.files
        paths = (path for path in files if path == self.file or path.endswith(".py"))
        outlines = ((p, self.code if p == self.file else Outline.of(p, files[p])) for p in paths)
        own = {path: code for path, code in outlines if code != self.given.get(path)}
        if len(own) > _MAX_MODULES or any(len(e.text) > MAX_PARSED_BYTES for e in own.values()):
            return _TOO_MUCH
        others = self.asked - {self.last} if self.is_variable else self.asked
        needed = _needed(tuple(own.values()), others)
        helpers = _needed(tuple(own.values()), frozenset(self.callable - {"main"}))
        for path, code in own.items():
            suspects = chain(
                self._text_in_its_place() if code is self.code else (),
                self._functions(code, helpers),
                self._steps(code, self.given.get(path, Outline()), needed),
            )
            if what := next(suspects, ""):
                return f"This is blank, but {path} has {what}, which may be meant for it."
        return ""

    def _functions(self, code: Outline, helpers: set[str]) -> Iterator[str]:
        """Those with a result that no graded code asks for, and those that are like the blank."""
        for name, node in code.parts:
            if name not in helpers and name not in self.callable and _gives_a_result(name, node):
                yield name
        for name, node in code.functions.items():
            inner = (each for step in body_of(node) for each in ast.walk(step))
            for each in () if isinstance(node, ast.ClassDef) else inner:
                if isinstance(each, ast.stmt) and is_function(each):
                    yield from (e for e in defined(each) if self._is_like_it(e, each))
            if name not in self.known and self._is_like_it(name.rpartition(".")[2], node):
                yield name

    def _is_like_it(self, name: str, function: ast.stmt) -> bool:
        """A student may do the job under a like name or with the same arguments, and use that."""
        if difflib.get_close_matches(name.lower(), self.name.lower().split("."), cutoff=0.7):
            return True
        takes = _arguments(function)
        if takes is None or self.takes is None or name.startswith("__"):
            return False
        return len(takes) == len(self.takes) and _gives_a_result(name, function)

    def _steps(self, code: Outline, template: Outline, needed: set[str]) -> Iterator[str]:
        """The statements, outside the other answers, that may do the blank one's job."""
        loose = *code.loose_steps(needed), *_never_run(code, template, needed)
        suspects = [each for each in loose if self._may_do_its_job(each, code)]
        if self.owner:
            suspects += self._in_its_class(code, template)
        if self.is_variable and code is self.code:  # A step of another answer may be this one too.
            sets_it = re.compile(rf"\W{self.name}\W* = ")
            suspects += (each for each in code.script if sets_it.search(ast.unparse(each)))
            suspects += filter(self._takes_a_value, self._place())
        stub = {step for each in code.find(self.name) for step in (each, *body_of(each))}
        for each in suspects:
            if each not in stub and ast.dump(each) not in template.dumps:
                yield f"`{ast.unparse(each).splitlines()[0][:60]}`"

    def _may_do_its_job(self, statement: ast.stmt, code: Outline) -> bool:
        """Any value may be a variable's. A function's job is to work on its arguments."""
        calls = self.callable | code.functions.keys()
        if self.is_variable or self.takes == []:
            is_kept = not code.tools.issuperset(defined(statement))
            is_shown = _SHOWN.search(ast.unparse(statement))
            checked = statement.test if isinstance(statement, ast.Assert) else statement
            return bool(is_kept or is_shown or any(operations(checked, calls)))
        is_a_plot = self.stub and _ASKS_FOR_A_PLOT.search(ast.unparse(self.stub))
        if is_a_plot and any(map(DRAWS.fullmatch, calls_in(statement))):
            return True
        others = code.tools | code.functions.keys()
        found = operations(statement, calls | _SIZES)
        return any(names_in(e) - others or not _MAKES_DATA.match(ast.unparse(e)) for e in found)

    def _in_its_class(self, code: Outline, template: Outline) -> Iterator[ast.stmt]:
        """A constructor's work on the method's arguments, or on any that the handout's lacks."""
        for name, node in code.functions.items():
            if name.startswith(f"{self.owner}.__"):
                given = {e for stub in template.find(name) for e in _arguments(stub) or ()}
                new = set(_arguments(node) or ()) - (given - set(self.takes or ())) - {"self"}
                new |= {"self"} if new else set()  # They may have been stored first.
                steps = ((step, operations(step, _SIZES)) for step in body_of(node))
                yield from (step for step, found in steps if any(new & names_in(e) for e in found))

    def _takes_a_value(self, statement: ast.stmt) -> bool:
        """In the variable's own place, even `table.shape` may. A trial of a function does not."""
        if self.asked.intersection(calls_in(statement)):
            return any(operations(statement, self.asked))
        return bool(re.search(r"[-+*/.(\[]", ast.unparse(statement)))

    def _place(self) -> list[ast.stmt]:
        """What stands between the answers before the variable and those after it."""
        asked, blank, place = self.asked_here, self.name.partition(".")[0], list[ast.stmt]()
        earlier, later = set(asked[: asked.index(blank)]), set(asked) - {blank}
        for each in self.code.script:
            if not earlier.isdisjoint(names := defined(each)):
                place.clear()
            elif not later.isdisjoint(names):
                break
            elif blank not in names:
                place.append(each)
        return place

    def _values_in_text(self) -> Iterator[str]:
        """The text and comments that state a value, other than the marked answer to a question."""
        cells = [notebooks.Cell(1, "code", self.code.text)]
        if self.file.endswith(notebooks.SUFFIX):
            cells = notebooks.read_cells(self.file, self.submission.files[self.file])
        given = {line.strip("# ") for line in self.template.text.splitlines()}
        for cell in cells:
            own = "\n".join(e for e in cell.source.splitlines() if e.strip("# ") not in given)
            pieces = PROSE.split(own) if cell.kind == "code" else ["", own]
            # A remark may repeat the numbers of its code, and code may be commented out.
            numbers = set(_NUMBER.findall(" ".join(pieces[::2])))
            for line in "\n".join(pieces[1::2]).splitlines():
                is_code = cell.kind == "code" and _LIKE_CODE.search(line)
                has_value = set(_NUMBER.findall(NO_RESULT.sub("", line))) - numbers
                if has_value and not (is_code or ANSWER_LABEL.match(line)):
                    yield f"a value in “{line.strip('# ')[:60]}”"

    def _text_in_its_place(self) -> Iterator[str]:
        """A comment, string or cell of text that defines it, or is more than a note by its stub."""
        lines, given = self.code.text.splitlines(), self.template.text.splitlines()
        known, last = set(map(str.strip, given)), self.last
        found = {
            e.strip() for passage in PROSE.findall(self.code.text) for e in passage.splitlines()
        }

        def prose(some: list[str]) -> str:
            typed = (line.strip() for line in some if line.strip() not in known)
            return "\n".join(e if e in found else "".join(PROSE.findall(e)) for e in typed)

        if re.search(rf"(?m)^[# \t`\"']*(?:(?:def|class) +{last}\b|{last} *=)", prose(lines)):
            yield f"{last} in text that is not run"
        if stub := self.stub:
            start, end = stub.lineno - 1 + bool(body_of(stub)), stub.end_lineno or 0
            changes = difflib.SequenceMatcher(None, given, lines[:_MAX_LINES]).get_opcodes()
            for _, old, old_end, new, new_end in changes:
                if old <= end and old_end >= start:
                    typed = prose(lines[new:new_end]).strip()
                    is_brief = typed.count(" ") < 8 and not states_a_result(typed)
                    if _LIKE_CODE.search(typed) or not (is_brief or is_note(typed)):
                        yield "text in its place"
        if self.is_variable:
            yield from self._values_in_text()
        # Another function may say that it does the job, where it should have called this one.
        for name, node in self.code.functions.items():
            if isinstance(node, ast.FunctionDef) and f"{last}(" not in ast.unparse(node):
                typed = prose(lines[node.lineno : _end_of(node, lines)])
                may_do_it = name in self.callers or re.search(r"# *return\b| = .*\w\(", typed)
                if may_do_it and re.search(rf"\b{last}\b", typed):
                    yield f"a remark on {last} in {name}"


def _never_run(code: Outline, template: Outline, needed: set[str]) -> Iterator[ast.stmt]:
    """Code below a `return`; and code in comments or strings, outside the needed functions."""
    lines, given = code.text.splitlines(), set(map(str.strip, template.text.splitlines()))
    for name, node in code.parts:
        if name in needed and isinstance(node, ast.FunctionDef) and code.is_sound:
            yield from list(dropwhile(lambda each: not isinstance(each, _ENDS), node.body))[1:]
            end = _end_of(node, lines)
            lines[node.lineno : end] = [""] * (end - node.lineno)
    typed = "\n".join(PROSE.findall("\n".join(lines))).splitlines()
    for line in typed[:_MAX_LINES]:
        if line.strip() not in given and _LIKE_CODE.search(line):
            tree = parsed(line.strip("# \t`\"'").encode())
            yield from tree.body if tree else ()


def _end_of(function: ast.FunctionDef, lines: list[str]) -> int:
    """The comments below its last statement are its own too."""
    end = function.end_lineno or 0
    while end < len(lines) and re.match(r"\s+#", lines[end]):
        end += 1
    return end


@lru_cache(maxsize=4)  # A student has several blanks.
def _needed(own: tuple[Outline, ...], roots: frozenset[str]) -> set[str]:
    return needed_by(roots, own)


def _arguments(function: ast.stmt | None) -> list[str] | None:
    node = getattr(function, "value", function)
    if not isinstance(node, (ast.FunctionDef, ast.Lambda)):
        return None
    return [each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)]


def _gives_a_result(name: str, node: ast.stmt) -> bool:
    """A test may store things, but returns none."""
    nodes = list(ast.walk(node)) if is_function(node) else []
    if any(isinstance(each, (ast.Return, ast.Yield)) and each.value for each in nodes):
        return True
    stores = (each.ctx for each in nodes if isinstance(each, (ast.Attribute, ast.Subscript)))
    is_kept = not isinstance(node, ast.FunctionDef) or ast.Store in map(type, stores)
    return bool(nodes) and is_kept and not _TEST.search(name)


def _has_work(function: ast.FunctionDef, stub: set[str]) -> bool:
    """Whether the student's own statements use an argument, as `return 0` does not."""
    arguments = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    own = (e for e in function.body if not (isinstance(e, ast.FunctionDef) or ast.dump(e) in stub))
    names = {name for step in own for name in names_in(step)}
    return bool(names & arguments if arguments else names)
