"""What a grader concludes when plain pass or fail is not enough."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Verdict:
    """A share of the credit, from 0 to 1, and why. With no credit given, staff decide."""

    credit: Fraction | None
    feedback: str = ""

    @classmethod
    def right(cls, remark: str = "") -> "Verdict":
        return cls(Fraction(1), remark)

    @classmethod
    def wrong(cls, reason: str) -> "Verdict":
        return cls(Fraction(0), reason)

    @classmethod
    def undecided(cls, reason: str) -> "Verdict":
        return cls(None, reason)
