"""An answer as it was read: its possible meanings, and the other claims made beside it."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from autograder.maths.evaluation import Undecided
from autograder.maths.printing import to_text
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node
from autograder.verdict import Verdict

Readings = tuple[Node, ...]


@dataclass(frozen=True)
class Formula:
    """`rivals` also claim to be the answer; `asides` probably do not, but might.

    A `caveat` says why the answer, even if it matches, is less than was asked for.
    """

    symbols: Symbols
    readings: Readings
    rivals: tuple[Readings, ...] = ()
    asides: tuple[Readings, ...] = ()
    caveat: str = ""

    def judge(self, decide: Callable[[Node], Verdict]) -> Verdict:
        """Judge the reading that serves the student best. Claims that disagree go to staff."""
        verdict = _best(self.readings, decide)
        if verdict.credit is None:
            return verdict
        if verdict.credit and self.caveat:
            return Verdict.undecided(self.caveat)
        if any(_best(rival, decide).credit != verdict.credit for rival in self.rivals):
            return Verdict.undecided("The answer makes several claims that do not agree.")
        if verdict.credit < 1 and any(
            (_best(aside, decide).credit or 0) > verdict.credit for aside in self.asides
        ):
            return Verdict.undecided("It is not clear which formula is the final answer.")
        return verdict


def _best(readings: Readings, decide: Callable[[Node], Verdict]) -> Verdict:
    verdicts = []
    for reading in readings:
        try:
            verdict = decide(reading)
        except Undecided as reason:
            verdict = Verdict.undecided(str(reason))
        if verdict.credit == 1:
            remark = f"Of its possible readings, this was taken: {to_text(reading)}."
            return Verdict.right(verdict.feedback or remark * (len(readings) > 1))
        verdicts.append(verdict)
    # A reading that cannot be judged might be the right one.
    return max(verdicts, key=lambda v: Fraction(1) if v.credit is None else v.credit)
