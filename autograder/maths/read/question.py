"""What a form knows of its question."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from autograder.maths.read.prompt import Prompt
from autograder.maths.symbols import Symbols

Role = Literal["value", "list", "set", "bound", "minimise", "maximise", "equation", "objective"]
# The components of vectors, for the first pattern that an answer matches.
Conventions = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Question:
    """What the statement is an answer to. `Expression` describes the fields."""

    symbols: Symbols
    label: str = ""
    words: frozenset[str] = frozenset()
    unit: frozenset[str] = frozenset()
    role: Role = "value"
    parts: tuple[str, ...] = ()
    vectors: Conventions = field(default_factory=dict)
    prompt: Prompt = field(default_factory=Prompt)
    unknowns: tuple[str, ...] = ()
