"""An answer as it was read: its possible meanings, and the other claims made beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from autograder.maths.judge.algebra import Likely, Undecided
from autograder.maths.printing import to_text
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, symbols_in
from autograder.reading import Doubt
from autograder.verdict import Verdict

Readings = tuple[Node, ...]


class Asked(NamedTuple):
    """What a check needs to know of the question, beside its symbols."""

    # A key is read as an answer is: in this role, with these parts or unknowns.
    role: str = "value"
    parts: tuple[str, ...] = ()
    unknowns: tuple[str, ...] = ()
    prompt: str = ""
    units: frozenset[str] = frozenset()
    is_shape: bool = False


@dataclass(frozen=True)
class Formula:
    """The student gets the best of the `readings`.

    `rivals` also claim to be the answer, so they must earn the same. `alternatives` are offered
    beside it with "or", so all must be right. What is `unlikely` to be meant must not earn more.
    """

    symbols: Symbols
    readings: Readings
    rivals: tuple[Readings, ...] = ()
    alternatives: tuple[Readings, ...] = ()
    unlikely: Readings = ()
    is_proportional: bool = False
    asked: Asked = field(default_factory=Asked)
    unit: str = ""
    # The indices that the label has, as in ∂L/∂w_j.
    indices: tuple[str, ...] = ()
    # Why the answer may be right even if it differs from the key.
    caveat: str = ""
    label: str = field(default="", compare=False)

    def judge(self, decide: Callable[[Node], Verdict]) -> Verdict:
        verdict = _best(self.readings, decide)
        if verdict.credit is None:
            return verdict
        # A rival that cannot be judged, such as an infinite sum, is only a step of the working.
        for rival in self.rivals:
            credit = _best(rival, decide).credit
            if credit not in (None, verdict.credit) and (credit or not self._fills_in(rival[0])):
                return Doubt(
                    None, "The answer makes several claims that do not agree.", likely=verdict
                )
        offered = [_best(alternative, decide).credit for alternative in self.alternatives]
        if offered and len({verdict.credit, *offered}) > 1:
            return Doubt(None, "The answer offers more than one formula.", likely=Verdict.wrong(""))
        if verdict.credit < 1 and self.unlikely:
            others = (_best((reading,), decide) for reading in self.unlikely)
            if self.symbols.domains:  # Two guesses about a bare number fit too many numbers.
                others = ((v.likely or v) if isinstance(v, Doubt) else v for v in others)
            if better := next((v for v in others if (v.credit or 0) > verdict.credit), None):
                return Doubt(None, "The answer can be read in more than one way.", likely=better)
        if verdict.credit < 1 and self.caveat:
            return Doubt(None, self.caveat, likely=verdict)
        return verdict

    def _fills_in(self, step: Node) -> bool:
        """Whether the step has a symbol that the answer has replaced, by a fact not known here."""
        sizes = {*self.symbols.dimensions}
        before, after = (symbols_in(each) - sizes for each in (step, self.readings[0]))
        # One array in the place of another is more likely a slip.
        is_swap = len(before ^ after) == 2 and before ^ after <= self.symbols.shapes.keys()
        return bool(before - after and after - before) and not is_swap


def _best(readings: Readings, decide: Callable[[Node], Verdict]) -> Verdict:
    verdicts = []
    for reading in readings:
        try:
            verdict = decide(reading)
        except Undecided as reason:
            likely = Verdict.right() if isinstance(reason, Likely) else None
            verdict = Doubt(None, str(reason), likely=likely)
        if verdict.credit == 1:
            if verdict.feedback or len(readings) == 1 or len(set(map(to_text, readings))) == 1:
                return verdict
            return Verdict.right(f"Of its possible readings, this was taken: {to_text(reading)}.")
        verdicts.append(verdict)
    # A reading that cannot be judged might be the right one.
    return max(verdicts, key=lambda v: Fraction(1) if v.credit is None else v.credit)
