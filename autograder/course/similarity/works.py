"""Reads from the store what is compared: the code and answers of each student, or of a group."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from autograder import notebooks
from autograder.assignment.folder import Assignment, contents
from autograder.course.records import StoredAttempt
from autograder.course.scores import Gradebook
from autograder.course.similarity.fingerprints import (
    Piece,
    given_names,
    pieces_of_code,
    pieces_of_prose,
    pieces_of_whole,
    pieces_of_wrong_answer,
)

# For one attempt's code. The files that the assignment asks for come first.
MAX_CHARACTERS = 200_000
_CODE_SUFFIXES = ".py", notebooks.SUFFIX


@dataclass(frozen=True)
class Text:
    student: str
    attempt: str
    # A file's path or a question's id.
    name: str
    text: str
    is_code: bool
    # How a wrong answer was read.
    wrong: str = ""

    def pieces(self, handout: "Handout") -> list[Piece]:
        """Those that are the student's own."""
        if self.is_code:
            found = pieces_of_code(self.text, handout.names)
        else:
            wrong = pieces_of_wrong_answer(self.name, self.wrong, len(self.text))
            found = chain(wrong, pieces_of_prose(self.text, "text"))
        own = [each for each in found if each.hash not in handout.hashes]
        return [*own, *pieces_of_whole(own)]


@dataclass(frozen=True)
class Work:
    texts: list[Text]
    # By student: what they wrote under "collaborators".
    collaborators: dict[str, str]
    left_out: list[str]


class Handout:
    """What every student was given."""

    def __init__(self, assignment: Assignment) -> None:
        self.expected = assignment.expected_files
        self._provided = [name.rstrip("/") + "/" for name in assignment.settings.provided]
        files = contents(assignment.template)
        sources = [_source(path, files[path]) for path in files if path.endswith(_CODE_SUFFIXES)]
        self.names = given_names("\n".join(sources))
        self.hashes = {each.hash for text in sources for each in pieces_of_code(text, self.names)}
        prompts = assignment.answers_template
        self.hashes |= {each.hash for each in pieces_of_prose(prompts, "text")}

    def provides(self, path: str) -> bool:
        return any(f"{path}/".startswith(name) for name in self._provided)


def teams(book: Gradebook) -> list[tuple[str, ...]]:
    """Everyone who handed something in, with all who share a group's submission as one."""
    team_of = {id_: {id_} for id_, student in book.students.items() if student.attempts}
    first_in: dict[str, str] = {}
    for id_ in team_of:
        for group in filter(None, (each.group for each in book.students[id_].attempts)):
            team = team_of[id_] | team_of[first_in.setdefault(group, id_)]
            team_of.update(dict.fromkeys(team, team))
    return sorted({tuple(sorted(team)) for team in team_of.values()})


def read_work(book: Gradebook, team: tuple[str, ...], handout: Handout) -> Work:
    """Every attempt, newest first, since a copy may be disguised only in the later ones."""
    texts: dict[tuple[str, str], Text] = {}
    collaborators: dict[str, str] = defaultdict(str)
    left_out: list[str] = []
    for id_ in team:
        for graded in reversed(book.graded(book.students[id_], (), {})):
            label = graded.attempt.label
            collaborators[id_] += f"{graded.result.collaborators}\n"
            for path, source in _code(book, graded.attempt, handout, id_, left_out):
                texts.setdefault((path, source), Text(id_, label, path, source, True))
            for question, outcome in graded.result.outcomes.items():
                if outcome.answer and outcome.credit < 1:  # A right answer says nothing.
                    answer = book.store.answer(outcome.answer)
                    wrong = (outcome.reading or answer) if outcome.state == "graded" else ""
                    text = Text(id_, label, question, answer, False, wrong)
                    texts.setdefault((question, answer), text)
    return Work(list(texts.values()), dict(collaborators), list(dict.fromkeys(left_out)))


def _code(
    book: Gradebook, attempt: StoredAttempt, handout: Handout, student: str, left_out: list[str]
) -> Iterator[tuple[str, str]]:
    hashes, room = book.store.files(attempt.key), MAX_CHARACTERS
    for path in sorted(hashes, key=lambda path: (path not in handout.expected, path)):
        if not path.endswith(_CODE_SUFFIXES) or handout.provides(path):
            continue
        try:
            source = _source(path, book.store.content(hashes[path]))
        except notebooks.InvalidNotebook:
            left_out.append(f"{student}: {path} cannot be read as a notebook.")
            continue
        yield path, source[:room]
        room -= len(source)
        if room < 0:
            left_out.append(
                f"{student}: only the first {MAX_CHARACTERS:,} characters of code were compared, "
                f"which end in {path}."
            )
            return


def _source(path: str, content: bytes) -> str:
    if path.endswith(notebooks.SUFFIX):
        content = notebooks.as_module(content, path)
    text = unicodedata.normalize("NFC", content.decode("utf-8-sig", "replace"))
    return "\n".join(text.splitlines())
