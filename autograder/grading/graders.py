"""Pairs the collected tests with the questions of grading.yaml, or refuses with the place."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

import pytest

from autograder.assignment.folder import SETTINGS_FILE, Assignment
from autograder.errors import StaffError

T = TypeVar("T")
Test = Callable[..., Any]
Run = Callable[[pytest.Function, Callable[[Test], Any]], Any]


def grades(question: str, *, public: bool = False) -> Callable[[T], T]:
    """Marks a pytest function as a grader of this question in grading.yaml.

    `public` shows students what they could then type in: the right value of a variable or of a
    function with no input, or the results of all of a fixed set of cases.
    """

    def mark(grader: T) -> T:
        vars(grader).update(question=question, public=public)
        return grader

    return mark


class Case(tuple[Any, ...]):
    """A case's arguments, with words for what it tests. A student who fails it reads them."""

    about: str

    def __new__(cls, *arguments: Any, about: str = "") -> "Case":
        case = super().__new__(cls, arguments)
        case.about = about
        return case

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)


@dataclass(frozen=True, eq=False)
class Grader:
    question: str
    item: pytest.Function
    share: Fraction  # Of its question's points.
    _run: Run

    @property
    def name(self) -> str:
        return self.item.originalname

    @property
    def title(self) -> str:
        return (inspect.getdoc(self.item.obj) or self.name).splitlines()[0]

    def takes(self, fixture: str) -> bool:
        return fixture in self.item.fixturenames

    def run(self, body: Callable[[Test], T]) -> T:
        """Sets the test up, and lets `body` call it with our fixtures as often as it needs."""
        result: T = self._run(self.item, body)
        return result


Graders = dict[str, list[Grader]]


def match_questions(assignment: Assignment, items: list[Any], run: Run) -> Graders:
    questions = assignment.settings.questions
    found: dict[str, list[pytest.Function]] = {id_: [] for id_ in questions}
    for item in items:
        found[_question_of(item, assignment)].append(item)
    return {
        id_: [Grader(id_, item, share, run) for item, share in _shares(id_, own, assignment)]
        for id_, own in found.items()
        if own or not questions[id_].is_for_staff
    }


def _question_of(item: pytest.Function, assignment: Assignment) -> str:
    place = f"{item.path}, line {(item.location[1] or 0) + 1}: {item.originalname}"
    id_: str = getattr(item.obj, "question", "")
    question = assignment.settings.questions.get(id_)
    if not id_:
        raise StaffError(f'{place} needs @grades("ID"), to say which question it grades.')
    if question is None:
        raise StaffError(
            f"{place} grades {id_}, which is not in {SETTINGS_FILE}. To leave a section out, "
            "keep it there and list the others under `only`."
        )
    if question.is_for_staff and not question.is_code:
        raise StaffError(f"{place} grades {id_}, which has a rubric and so is for staff.")
    needed = "student" if question.is_code else "answer"
    if needed not in item.fixturenames:
        raise StaffError(f"{place} must take `{needed}`, as {id_} is in {question.file}.")
    return id_


def _shares(
    id_: str, items: list[pytest.Function], assignment: Assignment
) -> list[tuple[pytest.Function, Fraction]]:
    """The versions of a parametrised test divide its share."""
    place = f"{assignment.root / SETTINGS_FILE} ({id_})"
    if not items:
        raise StaffError(f'{place}: no grader has @grades("{id_}"), and there is no rubric.')
    names = [item.originalname for item in items]
    shares = assignment.settings.questions[id_].shares or dict.fromkeys(names, Fraction(1))
    if set(shares) != set(names):
        raise StaffError(f"{place}: `shares` must list just {', '.join(sorted(set(names)))}.")
    whole = sum(shares.values())
    each = {name: shares[name] / names.count(name) / whole for name in names}
    return [(item, each[item.originalname]) for item in items]
