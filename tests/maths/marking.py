"""Run the written graders on one answer, without pytest."""

import json
from fractions import Fraction
from pathlib import Path

from autograder import Answer
from autograder.assignment.folder import Assignment
from autograder.intake.answers import prompts
from autograder.reading import Unreadable
from autograder.verdict import Verdict
from reference import keys
from reference.graders import test_written

ROOT = Path(__file__).parents[2]
DATA = Path(__file__).parent / "data"

GRADERS = {
    grader.question: grader
    for name, grader in vars(test_written).items()
    if name.startswith("test_")
}
ASSIGNMENT = Assignment.load(ROOT)
PROMPTS = prompts(ASSIGNMENT.answers_template, list(ASSIGNMENT.questions))
_AGREEING = {"part": {"half", "part"}, "notfull": {"zero", "half", "part"}}


def typed(question: str, text: str, others: dict[str, str] | None = None) -> Answer:
    return Answer(question, {**(others or {}), question: text}, {}, PROMPTS, is_judged=True)


def mark(question: str, text: str, others: dict[str, str] | None = None) -> Verdict:
    try:
        return GRADERS[question](typed(question, text, others), keys)
    except Unreadable as reason:
        return Verdict.undecided(str(reason))


def credit_of(verdict: Verdict) -> str:
    names = {None: "staff", 1: "full", Fraction(1, 2): "half", 0: "zero"}
    return names.get(verdict.credit, "part")


def agrees(credit: str, label: str) -> bool:
    return credit in _AGREEING.get(label, {label})


def labelled(name: str) -> list[dict[str, str]]:
    return json.loads((DATA / f"{name}.json").read_text(encoding="utf-8"))
