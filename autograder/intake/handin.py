"""One attempt by one student, found but not yet read."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.tree import Node


@dataclass(frozen=True)
class Handin:
    student: str
    # What staff know it by. The members of a group share it.
    label: str
    root: Node
    name: str = ""
    # The ids that the platform gives, by kind: "email", "sid" or "canvas".
    ids: dict[str, str] = field(default_factory=dict)
    submitted_at: datetime | None = None
    is_marked_late: bool = False
    # The folder or file on disk that holds it.
    source: str = ""
