"""What the pages show beside a score: what was asked, and the code that was handed in."""

import re
from collections.abc import Mapping
from typing import Protocol

from autograder.assignment.folder import Assignment
from autograder.assignment.settings import COLLABORATORS, Settings
from autograder.intake.answers import prompts, split_answers
from autograder.notebooks import read_cells
from autograder.reports.pages.excerpts import Excerpt, excerpt_of

_DOCSTRING_OPENING = re.compile(r':\n\s*r?"""\s*(.*?)(?:\n\s*\n|""")', re.DOTALL)
_HEADING = re.compile(r"^#+ .*", re.MULTILINE)


class Stored(Protocol):
    """The part of the store that holds files and pictures."""

    def files(self, key: str) -> Mapping[str, str]: ...
    def content(self, hash_: str) -> bytes: ...
    def picture(self, held: bytes) -> bytes: ...


def prompts_of(assignment: Assignment) -> dict[str, str]:
    found = prompts(assignment.answers_template, _headings(assignment))
    for id_, question in assignment.questions.items():
        path = assignment.template / question.file
        if question.is_code and not found.get(id_) and path.is_file():
            name = assignment.settings.function_of(id_)
            found[id_] = _prompt_of_code(path.read_bytes(), question.file, name)
    return found


def model_answers_of(assignment: Assignment) -> dict[str, str]:
    template = assignment.answers_template
    return split_answers(assignment.model_answers, _headings(assignment), template).answers


def code_of(key: str, id_: str, settings: Settings, stored: Stored | None) -> Excerpt | None:
    """What the submission with this key has for a code question."""
    question = settings.questions[id_]
    if not (stored and question.is_code and (hash_ := stored.files(key).get(question.file))):
        return None
    return excerpt_of(stored.content(hash_), question.file, settings.function_of(id_))


def _prompt_of_code(template: bytes, file: str, name: str) -> str:
    """The first paragraph of its docstring, or else the text cell above its cell."""
    if not (stub := excerpt_of(template, file, name)):
        return ""
    if opening := _DOCSTRING_OPENING.search("\n".join(stub.lines)):
        return opening[1]
    above = read_cells(file, template)[stub.cell - 2] if stub.cell > 1 else None
    return _HEADING.sub("", above.source).strip() if above and above.kind == "markdown" else ""


def _headings(assignment: Assignment) -> list[str]:
    return [*assignment.settings.questions, COLLABORATORS]
