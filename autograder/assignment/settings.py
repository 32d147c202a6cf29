"""The schema of grading.yaml."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from autograder.assignment.times import Moment

ANSWERS_FILE = "answers.md"
COLLABORATORS = "collaborators"  # A heading there that earns no points.

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
Positive = Annotated[float, Meta(gt=0, le=1e6)]


class Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Question(Strict, frozen=True):
    points: Fraction
    title: str = ""
    extra_credit: bool = False
    file: str = ANSWERS_FILE
    function: str = ""  # Or a method or a variable, when it is not the question's id.
    rubric: str = ""
    depends_on: tuple[str, ...] = ()
    shares: dict[str, Fraction] = {}
    visibility: Visibility | None = None
    # Which end of the grader's metric leads.
    leaderboard: Literal["highest", "lowest"] | None = None

    def __post_init__(self) -> None:
        is_module = self.file.endswith((".py", ".ipynb"))
        if self.is_code and not (is_module and all(map(str.isidentifier, self.module.split(".")))):
            raise ValueError(
                f"`file` must name a module or a notebook, such as cv.py, models/tree.py or "
                f"lab.ipynb, not {self.file}"
            )
        if self.function and not re.fullmatch(r"\w+(\.\w+)?", self.function):
            raise ValueError("`function` must be a name, such as fit or Tree.fit")
        if self.leaderboard and not self.is_code:
            raise ValueError("only a code question can have a `leaderboard`")
        if self.shares and not any(self.shares.values()):
            raise ValueError("`shares` cannot all be 0")

    @property
    def is_code(self) -> bool:
        return self.file != ANSWERS_FILE

    @property
    def is_for_staff(self) -> bool:
        return bool(self.rubric)

    @property
    def module(self) -> str:
        """As `import` names it. A notebook's name may hold what a module's cannot."""
        if self.file.endswith(".ipynb"):
            return re.sub(
                r"^(?=\d)|[^\w.]", "_", self.file.removesuffix(".ipynb").replace("/", ".")
            )
        return self.file.removesuffix(".py").replace("/", ".")


class Section(Strict, frozen=True):
    questions: Annotated[dict[str, Question], Meta(min_length=1)]
    title: str = ""


class Limits(Strict, frozen=True):
    call_seconds: Positive = 5.0
    import_seconds: Positive = 10.0
    memory_mb: Annotated[int, Meta(ge=32, le=2**20)] = 256


class Visibilities(Strict, frozen=True):
    code: Visibility = "visible"
    written: Visibility = "after_published"


class LateStep(Strict, frozen=True):
    under_hours: Positive
    factor: Fraction | None = None
    cap: Fraction | None = None

    def __post_init__(self) -> None:
        given = [share for share in (self.factor, self.cap) if share is not None]
        if len(given) != 1 or given[0] > 1:
            raise ValueError("a late step takes either `factor` or `cap`, from 0 to 1")


class LatePolicy(Strict, frozen=True):
    due: Moment | None = None
    steps: tuple[LateStep, ...] = ()


class Settings(Strict, frozen=True, dict=True):
    format: Literal[1]
    title: str
    sections: Annotated[dict[str, Section], Meta(min_length=1)]
    seed: Annotated[int, Meta(ge=0)] | None = None  # The handout's copy has none.
    only: tuple[str, ...] = ()
    packages: tuple[str, ...] = ("numpy",)
    provided: tuple[str, ...] = ()
    prepare: str = ""
    salvage: bool = True
    limits: Limits = field(default_factory=Limits)
    visibility: Visibilities = field(default_factory=Visibilities)
    late: LatePolicy = field(default_factory=LatePolicy)

    @cached_property
    def questions(self) -> dict[str, Question]:
        return {
            name: question
            for section in self.sections.values()
            for name, question in section.questions.items()
        }

    @cached_property
    def dependencies(self) -> dict[str, tuple[str, ...]]:
        """All that each question depends on, however remotely. Each follows those that it needs."""
        found: dict[str, tuple[str, ...]] = {}
        for id_, question in self.questions.items():
            needed = (each for direct in question.depends_on for each in (*found[direct], direct))
            found[id_] = tuple(dict.fromkeys(needed))
        return found

    def with_dependencies(self, ids: Iterable[str]) -> set[str]:
        return {each for id_ in ids for each in (id_, *self.dependencies[id_])}

    def ids_in(self, sections: Iterable[str]) -> list[str]:
        return [id_ for name in sections for id_ in self.sections[name].questions]

    def function_of(self, id_: str) -> str:
        return self.questions[id_].function or id_

    def visibility_of(self, question: Question) -> Visibility:
        default = self.visibility.code if question.is_code else self.visibility.written
        return question.visibility or default
