"""Keeps the store's rubric items in step with grading.yaml."""

from collections.abc import Mapping
from difflib import get_close_matches

from msgspec.structs import replace

from autograder.assignment.folder import SETTINGS_FILE
from autograder.assignment.rubric import Criterion, read_rubric
from autograder.assignment.settings import Question
from autograder.course.records import RubricItem
from autograder.course.store import Store

# How alike two texts must be for one to be a rewording of the other.
_LIKENESS = 0.8


def adopt_rubrics(store: Store, questions: Mapping[str, Question]) -> None:
    """What a marker has changed stays, until that same part of the item changes in the file."""
    with store.transaction():
        stored = store.rubric()
        for id_, question in questions.items():
            own = {n: item for n, item in stored.items() if item.question == id_ and item.source}
            criteria = read_rubric(question.rubric, question.points).criteria
            numbers = _matched(criteria, own)
            for place, criterion in enumerate(criteria):
                old = own.pop(numbers[place]) if place in numbers else None
                if (new := _adopted(id_, criterion, old)) != old:
                    store.set_rubric_item(new, SETTINGS_FILE, numbers.get(place))
            for number, item in own.items():
                if not item.is_dropped:
                    store.set_rubric_item(replace(item, is_dropped=True), SETTINGS_FILE, number)


def offered_criteria(rubric: Mapping[int, RubricItem]) -> dict[str, list[Criterion]]:
    """By question."""
    criteria: dict[str, list[Criterion]] = {}
    for item in rubric.values():
        if not item.is_dropped:
            criteria.setdefault(item.question, []).append(item.criterion)
    return criteria


def _matched(criteria: tuple[Criterion, ...], items: Mapping[int, RubricItem]) -> dict[int, int]:
    """By a criterion's place, the item that came from it."""
    numbers: dict[int, int] = {}
    texts = {number: item.source.text for number, item in items.items() if item.source}
    for likeness in (1, _LIKENESS):
        for place, criterion in enumerate(criteria):
            if place in numbers:
                continue
            for near in get_close_matches(criterion.text, list(texts.values()), 1, likeness):
                numbers[place] = next(number for number in texts if texts[number] == near)
                del texts[numbers[place]]
    return numbers


def _adopted(question: str, now: Criterion, old: RubricItem | None) -> RubricItem:
    text, points = now.text, now.points
    if old and old.source:
        text = old.text if old.source.text == text else text
        points = old.points if old.source.points == points else points
    return RubricItem(question, text, points, now.is_cap, source=now)
