"""Finds what a student wrote that grading never runs, where a question on code has no work.

That is a function which no graded one calls, a value which no answer uses, or text in the place
of the code. Any of these may be the missing work.
"""

import ast
import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import Assignment, contents
from autograder.intake.answers.notes import is_note, states_a_result
from autograder.intake.answers.sources import has_headings
from autograder.intake.answers.traces import PROSE
from autograder.model import Outcome, Submission
from autograder.sandbox.salvage import MAX_PARSED_BYTES, is_main_guard, names_set_by, parsed

_MAX_LINES = 3000
_MAX_MODULES = 30
_TOO_MUCH = "This is blank, but there is too much other code to search for it."
_ENDS = ast.Return, ast.Raise
_TEST = re.compile(r"(?i)test|^setup|^teardown")
# Calls that only show what is there, or set things up.
_DRAWS = re.compile(r"(?:plt|sns|axe?s?|fig)\b.*|.*\.(?:plot|hist)\b.*")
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
        if failure:
            return _if_failed(submission, assignment, id_, is_variable, failure)
        return _if_blank(submission, assignment, id_, is_variable)
    except (RecursionError, ValueError):  # Code that is too deep, or a number too long, to print.
        return "" if failure else _TOO_MUCH


def _if_blank(submission: Submission, assignment: Assignment, id_: str, is_variable: bool) -> str:
    settings = assignment.settings
    file, name = settings.questions[id_].file, settings.function_of(id_)
    code = (each for each in settings.questions if settings.questions[each].is_code)
    asked = frozenset(part for each in code for part in settings.function_of(each).split("."))
    given = _handout(assignment.template)
    own = {
        path: _as_text(path, content)
        for path, content in submission.files.items()
        if path == file or path.endswith(".py")
    }
    own = {path: text for path, text in own.items() if text != given.get(path)}
    if len(own) > _MAX_MODULES or any(len(text) > MAX_PARSED_BYTES for text in own.values()):
        return _TOO_MUCH
    found = _unused_function(tuple(own.items()), assignment.template, asked)
    if not found and (text := own.get(file)):
        template = given.get(file, "")
        what = _text_for(name, text, template) or _helper_like(name, text, template, asked)
        if is_variable and not what:
            what = _unused_value(text, template, asked, name)
            what = what or _value_in_text(file, submission.files[file], template, assignment)
        found = what and f"{file} has {what}"
    return found and f"This is blank, but {found}, which may be meant for it."


def _if_failed(
    submission: Submission, assignment: Assignment, id_: str, is_variable: bool, failure: Outcome
) -> str:
    """What ran may have been only the stub."""
    file, name = assignment.settings.questions[id_].file, assignment.settings.function_of(id_)
    text = _as_text(file, submission.files.get(file, b""))
    template = _handout(assignment.template).get(file, "")
    found, is_sound = _find(name, text), parsed(text.encode()) is not None
    if len(found) > 1 and not is_sound:
        return f"{name} is defined twice, in a file with a syntax error."
    elsewhere = submission.doubts_if_blank.get(file, "")
    if is_sound and found and isinstance(last := found[-1], ast.FunctionDef):
        stub = {ast.dump(each) for node in _find(name, template) for each in _body(node)}
        steps = list(map(ast.dump, last.body))
        if len(found) > 1 and stub.issuperset(steps):
            return f"{name} is defined again further down, and that one is empty."
        end = next((n for n, each in enumerate(last.body) if isinstance(each, _ENDS)), -1)
        if steps[end] in stub and not stub.issuperset(steps[end:]):
            return f"The template's `{ast.unparse(last.body[end])}` stands above other code."
        if not _has_work(last, stub):
            is_nested = any(isinstance(each, ast.FunctionDef) for each in last.body)
            if elsewhere or is_nested:
                return elsewhere or f"The work may be in a function inside {name}."
    is_absent = not found and " does not define " in failure.mistake
    if is_absent or "NotImplementedError" in failure.feedback + failure.for_staff:
        return elsewhere or _if_blank(submission, assignment, id_, is_variable)
    return ""


@lru_cache(maxsize=4)  # A student has several blanks.
def _unused_function(own: tuple[tuple[str, str], ...], folder: Path, asked: frozenset[str]) -> str:
    """A test returns nothing, so it cannot stand for a function that is asked for."""
    given = _given_functions(folder)
    parts = [(path, *part) for path, text in own for part in _parts(_statements(text))]
    roots = asked | {name for name in given if not re.match("main|test", name)}
    known = given | _reached(roots, [part[1:] for part in parts])
    for path, name, node in parts:
        if name not in known and not _TEST.search(name) and _has_a_result(node):
            return f"{path} has {name}"
    return ""


def _helper_like(blank: str, text: str, template: str, asked: frozenset[str]) -> str:
    """A student may do the job in a helper with the same arguments, and leave the stub."""
    counts = {len(e.args.args) for e in _find(blank, template) if isinstance(e, ast.FunctionDef)}
    known = asked | {name for name, _ in _parts(_statements(template))}
    for name, node in _parts(_statements(text)):
        is_own = name not in known and not _TEST.search(name) and _has_a_result(node)
        if is_own and isinstance(node, ast.FunctionDef) and len(node.args.args) in counts:
            return name
    return ""


def _unused_value(text: str, template: str, asked: frozenset[str], blank: str) -> str:
    statements, given = _statements(text), set(map(ast.dump, _statements(template)))
    used = _reached(asked - {blank}, list(_parts(statements))) - {blank}
    for each in statements:
        if ast.dump(each) in given or isinstance(each, (ast.FunctionDef, ast.ClassDef)):
            continue
        if isinstance(each, (ast.Expr, ast.Assert)):
            is_idle = not _only_looks(each, asked)
        else:
            is_idle = bool(names := set(names_set_by(each)) - {blank}) and used.isdisjoint(names)
        if is_idle or re.search(rf"\W{blank}\W* = ", ast.unparse(each)):
            return f"`{ast.unparse(each).splitlines()[0][:60]}`"
    return ""


def _value_in_text(file: str, content: bytes, template: str, assignment: Assignment) -> str:
    """A notebook's cell that states a value, and is no part of a written answer."""
    ids = [id_ for id_, each in assignment.settings.questions.items() if not each.is_code]
    is_answer, given = False, set(template.splitlines())
    for cell in notebooks.read_cells(file, content) if file.endswith(notebooks.SUFFIX) else ():
        is_answer = cell.kind != "code" and (is_answer or has_headings(cell.source, ids))
        own = "\n".join(line for line in cell.source.splitlines() if f"# {line}" not in given)
        if cell.kind != "code" and not is_answer and states_a_result(own):
            return f"a value in the text of cell {cell.number}"
    return ""


def _text_for(blank: str, text: str, template: str) -> str:
    """A comment, string or cell of text that defines it, or is more than a note beside its stub."""
    lines, given = text.splitlines()[:_MAX_LINES], template.splitlines()
    known, last = set(map(str.strip, given)), blank.rpartition(".")[2]

    def prose(some: list[str], within: str) -> str:
        found = {line.strip() for each in PROSE.findall(within) for line in each.splitlines()}
        typed = (line.strip() for line in some if line.strip() not in known)
        return "\n".join(e if e in found else "".join(PROSE.findall(e)) for e in typed)

    if re.search(rf"(?m)^[#\s`\"']*(?:(?:def|class) +{last}\b|{last} *=)", prose(lines, text)):
        return f"{last} in text that is not run"
    for stub in _find(blank, template)[:1]:
        start, end = stub.lineno - 1, stub.end_lineno or 0
        is_function = isinstance(stub, (ast.FunctionDef, ast.ClassDef))
        changes = difflib.SequenceMatcher(None, given, lines).get_opcodes()
        for _, old, old_end, new, new_end in changes:
            if old <= end and old_end >= start + is_function:
                typed = prose(lines[new:new_end], text).strip()
                is_plain = is_note(typed) or (typed.count(" ") < 8 and not states_a_result(typed))
                if re.search(r"\w[(\[]|\breturn\b", typed) or not is_plain:
                    return "text in its place"
    return ""


def _reached(roots: frozenset[str], parts: list[tuple[str, ast.stmt]]) -> set[str]:
    unread = defaultdict(list)
    for name, node in parts:
        unread[name].append(node)
    reached, waiting = set(roots), list(roots)
    while waiting:
        new = {name for node in unread.pop(waiting.pop(), ()) for name in _used_by(node)} - reached
        reached |= new
        waiting += new
    return reached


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


def _parts(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    """What each name stands for. A method that is called unnamed goes with its class."""
    for each in statements:
        yield from ((name, each) for name in names_set_by(each) if not is_main_guard(each))
        for method in each.body if isinstance(each, ast.ClassDef) else ():
            if isinstance(method, ast.FunctionDef) and isinstance(each, ast.ClassDef):
                is_unnamed = re.fullmatch(r"__\w+__|forward", method.name)
                yield each.name if is_unnamed else method.name, method


def _has_work(function: ast.FunctionDef, stub: set[str]) -> bool:
    """Whether the student's own statements use an argument, as `return 0` does not."""
    arguments = {each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg)}
    own = (e for e in function.body if not (isinstance(e, ast.FunctionDef) or ast.dump(e) in stub))
    names = {each.id for step in own for each in ast.walk(step) if isinstance(each, ast.Name)}
    return bool(names & arguments if arguments else names)


def _has_a_result(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return isinstance(node, ast.ClassDef) or isinstance(vars(node).get("value"), ast.Lambda)
    return any(
        (isinstance(each, (ast.Return, ast.Yield)) and each.value)
        or (isinstance(each, (ast.Attribute, ast.Subscript)) and isinstance(each.ctx, ast.Store))
        for each in ast.walk(node)
    )


def _only_looks(statement: ast.stmt, asked: frozenset[str]) -> bool:
    calls = [ast.unparse(each.func) for each in ast.walk(statement) if isinstance(each, ast.Call)]
    if calls and _DRAWS.fullmatch(calls[0]):
        return True
    is_sum = any(isinstance(each, (ast.BinOp, ast.Compare)) for each in ast.walk(statement))
    is_plain = all(each in asked or _LOOKS.fullmatch(each) for each in calls)
    return isinstance(statement, ast.Assert) or (is_plain and not is_sum)


def _find(name: str, text: str) -> list[ast.stmt]:
    """The statements that define a function, a variable, or a method such as `Tree.fit`."""
    within, found = _statements(text), []
    for part in name.split("."):
        found = [each for each in within if part in names_set_by(each)]
        within = [inner for each in found for inner in _body(each)]
    return found


def _body(node: ast.stmt) -> list[ast.stmt]:
    return node.body if isinstance(node, (ast.FunctionDef, ast.ClassDef)) else []


def _statements(text: str) -> list[ast.stmt]:
    """Without imports, but for those that rename. Of a faulty file, only its functions' names."""
    if (tree := parsed(text.encode())) is None:
        names = re.findall(r"(?m)^\s{0,9}def +(\w+)", text[:MAX_PARSED_BYTES])
        tree = parsed("".join(f"def {name}(): return 0\n" for name in names).encode())
    return [
        each
        for each in (tree.body if tree else ())
        if not isinstance(each, ast.Import)
        and (not isinstance(each, ast.ImportFrom) or any(alias.asname for alias in each.names))
    ]


def _as_text(path: str, content: bytes) -> str:
    """A module, or a notebook as one, with all that is not run in it as comments."""
    if not (content and path.endswith(notebooks.SUFFIX)):
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    lines = []
    for cell in notebooks.read_cells(path, content):
        is_run = cell.kind == "code" and any(code := notebooks.python_of(cell.source))
        lines += code if is_run else [f"# {line}" for line in cell.source.splitlines() if line]
    return "\n".join(lines).encode(errors="replace").decode()


def read_ahead(assignment: Assignment) -> None:
    """For a job that deletes the template before it grades."""
    _handout(assignment.template)


@lru_cache(maxsize=4)
def _handout(folder: Path) -> dict[str, str]:
    texts = {}
    for path, content in contents(folder).items():
        if path.endswith((".py", notebooks.SUFFIX)):
            with suppress(notebooks.InvalidNotebook):
                texts[path] = _as_text(path, content)
    return texts


@lru_cache(maxsize=4)
def _given_functions(folder: Path) -> set[str]:
    parts = (part for text in _handout(folder).values() for part in _parts(_statements(text)))
    return {name for name, node in parts if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
