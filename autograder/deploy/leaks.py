"""Proves that a handout gives nothing away, and that it works without what it leaves out."""

import ast
import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.assignment.folder import Assignment, contents, write_contents
from autograder.deploy.requirements import python_in
from autograder.errors import StaffError
from autograder.grading.probes import solution_files
from autograder.grading.runner import Runner
from autograder.intake.answers import split_answers
from autograder.notebooks import read_cells

# Shorter text, such as the answer "3", turns up anywhere by chance.
TELLING_LENGTH = 24
TELLING_CODE_LENGTH = 16
TELLING_SEED = 100_000


def assert_no_secrets(files: dict[str, bytes], runner: Runner) -> None:
    assignment = runner.assignment
    texts = dict(_secret_texts(assignment))
    plain = dict(_secret_code(assignment))
    if (seed := assignment.settings.seed or 0) >= TELLING_SEED:
        plain[str(seed)] = "the seed"
    for name, content in _with_wheels_opened(files):
        squeezed = _squeezed(content.decode(errors="replace"))
        found = [what for text, what in texts.items() if text in squeezed]
        if not name.startswith("autograder/"):  # The engine may have these by chance.
            found += [what for text, what in plain.items() if text in squeezed]
        if found:
            raise StaffError(f"The handout would give away {found[0]}, in {name}.")


def assert_self_check_works(files: dict[str, bytes], assignment: Assignment) -> None:
    with tempfile.TemporaryDirectory() as folder:
        handout, work = Path(folder, "handout"), Path(folder, "work")
        write_contents(files, handout)
        write_contents(solution_files(assignment), work)
        command = [sys.executable, "-m", "autograder", "check", str(work)]
        check = subprocess.run(command, cwd=handout, capture_output=True, text=True, check=False)
    if check.returncode:
        raise StaffError(f"The reference fails the handout's check:\n{check.stdout}{check.stderr}")


def _secret_texts(assignment: Assignment) -> Iterator[tuple[str, str]]:
    settings = assignment.settings
    ids = list(settings.questions)
    model = split_answers(assignment.model_answers, ids, assignment.answers_template).answers
    for id_, question in settings.questions.items():
        # Words about a function that no marker reads are its prompt, and no answer.
        answer = model.get(id_, "") * (question.is_for_staff or not question.is_code)
        for what, text in (("rubric", question.rubric), ("model answer", answer)):
            if len(squeezed := _squeezed(text)) >= TELLING_LENGTH:
                yield squeezed, f"the {what} of {id_}"


def _secret_code(assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Whatever is graded, and every function of the keys and of the case makers."""
    settings, template = assignment.settings, contents(assignment.template)
    graded = {(each.file, settings.function_of(id_)) for id_, each in settings.questions.items()}
    for file, content in contents(assignment.package).items():
        if not (file.startswith(("keys", "cases")) or file in dict(graded)):
            continue
        # A graded variable may start as the template has it, which `verify` shows earns nothing.
        given = set(_definitions(file, template.get(file, b"")))
        for name, kind, code in _definitions(file, content):
            is_staffs = kind is ast.FunctionDef and file not in dict(graded)
            is_secret = is_staffs or ((file, name) in graded and (name, kind, code) not in given)
            if is_secret and len(code) >= TELLING_CODE_LENGTH:
                yield code, f"{name} of {assignment.package.name}/{file}"


def _definitions(file: str, content: bytes) -> Iterator[tuple[str, type[ast.AST], str]]:
    """The code of each function, class, method and variable, by the name that a question uses."""
    for source in python_in(file, content):
        lines = source.encode().splitlines()
        with suppress(SyntaxError):
            for name, node, body in _named_parts(ast.parse(source)):
                # A copy may keep the comments between its statements, or drop them.
                spans = [_text(lines, each, each) for each in body]
                for code in spans and {"".join(spans), _text(lines, body[0], body[-1])}:
                    yield name, type(node), code


def _named_parts(tree: ast.Module) -> Iterator[tuple[str, ast.stmt, list[ast.stmt]]]:
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name, node, _body(node)
        if isinstance(node, ast.ClassDef):
            for method in node.body:
                if isinstance(method, ast.FunctionDef):
                    yield f"{node.name}.{method.name}", method, _body(method)
    for statement in tree.body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)):
            for part in ast.walk(statement):
                if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                    yield part.id, statement, [statement]


def _body(node: ast.FunctionDef | ast.ClassDef) -> list[ast.stmt]:
    return node.body[1:] if ast.get_docstring(node) else node.body


def _text(lines: list[bytes], first: ast.stmt, last: ast.stmt) -> str:
    """`ast.get_source_segment` would split the whole file again for each statement."""
    *above, end = lines[first.lineno - 1 : last.end_lineno]
    return _squeezed(b"".join([*above, end[: last.end_col_offset]])[first.col_offset :].decode())


def _with_wheels_opened(files: dict[str, bytes]) -> Iterator[tuple[str, bytes]]:
    for name, content in files.items():
        if name.endswith((".whl", ".zip")):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from ((member, archive.read(member)) for member in archive.namelist())
        elif name.endswith(".ipynb"):  # JSON may spell a character as an escape.
            yield (
                name,
                content + "".join(each.source for each in read_cells(name, content)).encode(),
            )
        else:
            yield name, content


def _squeezed(text: str) -> str:
    """Without layout, so that a copy is found in Markdown, a comment or a notebook too."""
    for mark in ("\\n", *"$#>\"',\\"):  # A pattern takes ten times as long over the whole engine.
        text = text.replace(mark, "")
    return "".join(text.split())
