"""Submissions made from the staff's files, each with the marks that are due to it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from autograder.assignment.folder import REFERENCE, TEMPLATE, Assignment, contents
from autograder.assignment.settings import ANSWERS_FILE
from autograder.errors import StaffError
from autograder.grading.staff_modules import mistakes_file
from autograder.intake.answers import prompts
from autograder.notebooks import as_module

if TYPE_CHECKING:
    from autograder.grading.reference import Reference

CREDITS: dict[str, Callable[[Fraction], bool]] = {
    "full": lambda credit: credit == 1,
    "half": lambda credit: credit == Fraction(1, 2),
    "part": lambda credit: 0 < credit < 1,
    "zero": lambda credit: credit == 0,
    "less": lambda credit: credit < 1,
}


@dataclass(frozen=True)
class Probe:
    kind: str
    name: str
    files: dict[str, bytes]
    # By question: a key of CREDITS, "staff" or "less than full", and a phrase of the feedback.
    due: dict[str, tuple[str, str]]
    is_solution: bool = False


def all_probes(reference: "Reference") -> Iterator[Probe]:
    assignment = reference.assignment
    _require_files(assignment)
    questions = assignment.questions
    full = {id_: ("staff" if each.is_for_staff else "full", "") for id_, each in questions.items()}
    solution = solution_files(assignment)
    yield Probe("the reference scores full", "reference", solution, full, is_solution=True)
    zero = {
        id_: ("zero", "") for id_, each in questions.items() if not (each.is_code and each.rubric)
    }
    yield Probe("the template scores zero", "template", contents(assignment.template), zero)
    for file in dict.fromkeys(each.file for each in questions.values() if each.is_code):
        ids = [id_ for id_, question in questions.items() if question.file == file]
        yield from _code(reference, file, ids)
    # These are quick, so no worker is left waiting for another at the end.
    if not all(each.is_code for each in questions.values()):
        yield from _samples(reference)


def _require_files(assignment: Assignment) -> None:
    for name in assignment.expected_files:
        if not (assignment.package / name).is_file():
            raise StaffError(f"There is no solution: {assignment.package / name} is missing.")
    written = [id_ for id_, question in assignment.questions.items() if not question.is_code]
    asked = prompts(assignment.answers_template, list(assignment.settings.questions))
    if unasked := [id_ for id_ in written if id_ not in asked]:
        raise StaffError(
            f"{assignment.template / assignment.answers_file} has no heading for {unasked[0]}."
        )


def missing_stubs(reference: "Reference") -> Iterator[str]:
    """A name that students are never told would cost them all the question."""
    assignment = reference.assignment
    for id_, question in assignment.questions.items():
        parts = assignment.settings.function_of(id_).split(".")
        if question.is_code and parts[0] in reference.functions(question.module):
            template = reference.modules.template_of(question.file).decode(errors="replace")
            stubs = (rf"\b(def|class) +{part}\b|\b{part} *=(?!=)" for part in parts)
            if not all(re.search(stub, template) for stub in stubs):
                yield (
                    f"{TEMPLATE}/{question.file} has no stub for {'.'.join(parts)}. "
                    "Add one, or make sure that students are told its name."
                )


def solution_files(assignment: Assignment) -> dict[str, bytes]:
    """What a student with the reference's work would hand in.

    It has a copy of the staff's modules too, which a solution or a mistake may import.
    """
    staffs, template = contents(assignment.package), contents(assignment.template)
    packages = {name.partition("/")[0] for name in assignment.expected_files if "/" in name}
    modules = {
        name: content
        for name, content in staffs.items()
        if name.endswith(".py") and ("/" not in name or name.partition("/")[0] in packages)
    }
    expected = {each.file for each in assignment.settings.questions.values()}
    helpers = {
        name: template[name] for name in template if name.endswith(".py") and name not in expected
    }
    return {
        **{f"{REFERENCE}/{name}": content for name, content in (helpers | modules).items()},
        f"{REFERENCE}/__init__.py": b"",
        **helpers,
        **{name: modules[name] for name in modules if name in helpers or "/" in name},
        **{name: staffs[name] for name in expected if name in staffs},
    }


def _code(reference: "Reference", file: str, ids: list[str]) -> Iterator[Probe]:
    assignment = reference.assignment
    solution, module = solution_files(assignment), assignment.questions[ids[0]].module
    ids = [id_ for id_ in ids if not assignment.questions[id_].is_for_staff]
    functions = {id_: assignment.settings.function_of(id_) for id_ in ids}
    full = dict.fromkeys(ids, ("full", ""))
    # A question about what the file draws names nothing that could be swapped.
    functions = {
        i: f for i, f in functions.items() if f.partition(".")[0] in reference.names(module)
    }
    variants = assignment.package / "variants" / module.rpartition(".")[2]
    for name, source in (contents(variants) if variants.is_dir() else {}).items():
        if file.endswith(".ipynb") and name.endswith(".py"):
            source = _with_code(b"", source.decode("utf-8-sig"), file)
        yield Probe("valid variants score full", f"variant {name}", solution | {file: source}, full)
    for junk in ("None", "-7.25", "[[], 'text']"):
        swaps = []
        for name in sorted(functions.values(), key=lambda name: "." not in name):
            is_code = name.partition(".")[0] in reference.functions(module)
            swaps.append(f"{name} = {'lambda *_, **__: ' * is_code}{junk}")
        files = solution | {file: _with_code(solution[file], "\n".join(swaps), file)}
        yield Probe(
            "junk is marked wrong",
            f"returning {junk}",
            files,
            dict.fromkeys(functions, ("less than full", "")),
        )
    for id_, function in functions.items():
        for mistake in reference.mistakes(function):
            path = mistakes_file(assignment, function)
            assert path
            swap = (
                f"from {REFERENCE}.mistakes.wrong import MISTAKES\n"
                f"{function} = MISTAKES[{mistake.hint!r}][{mistake.variant}]"
            )
            files = {
                **_notebooks_as_modules(assignment),
                f"{REFERENCE}/mistakes/wrong.py": path.read_bytes(),
                **contents(path.parent, f"{REFERENCE}/mistakes/"),
                file: _with_code(solution[file], swap, file),
            }
            yield Probe(
                "known mistakes are caught in their own function, and named",
                f"mistake {mistake.variant + 1} of {mistake.hint!r}",
                solution | files,
                full | {id_: ("less", mistake.hint)},
            )


def _with_code(content: bytes, code: str, file: str) -> bytes:
    if not file.endswith(".ipynb"):
        return b"%b\n%b\n" % (content, code.encode())
    notebook = json.loads(content or b'{"cells": []}')
    notebook["cells"].append({"cell_type": "code", "source": code})
    return json.dumps(notebook).encode()


def _notebooks_as_modules(assignment: Assignment) -> dict[str, bytes]:
    """A mistake imports the reference's notebook as a module."""
    return {
        f"{REFERENCE}/{each.module}.py": as_module(
            (assignment.package / each.file).read_bytes(), each.file
        )
        for each in assignment.questions.values()
        if each.file.endswith(".ipynb")
    }


def _samples(reference: "Reference") -> Iterator[Probe]:
    assignment, path = reference.assignment, reference.assignment.package / "samples.py"
    for sample in reference.modules.module("samples").SAMPLES if path.is_file() else []:
        id_, text, credit, phrase = sample if len(sample) == 4 else [""] * 4
        if id_ not in assignment.settings.questions or credit not in {*CREDITS, "staff"}:
            raise StaffError(f"{path}: {sample!r} is not an id, an answer, a credit and a phrase.")
        if id_ in assignment.questions:
            files = {ANSWERS_FILE: f"## {id_}\n{text}\n".encode()}
            kind = "sample answers get their credit and feedback"
            yield Probe(kind, f"sample {text!r}", files, {id_: (credit, phrase)})
