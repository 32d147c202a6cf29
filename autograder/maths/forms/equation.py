"""The forms of an answer that is a claim: an equation or inequality, or a problem to optimise."""

import re
from contextlib import suppress
from dataclasses import replace

from autograder.maths.forms.expression import Expression
from autograder.maths.judge.formula import Formula
from autograder.maths.read.chains import combined
from autograder.maths.read.conditions import ALWAYS, joined
from autograder.maths.read.cursor import Meanings, TooComplex
from autograder.maths.read.marks import Left
from autograder.maths.read.statement import Statement
from autograder.maths.read.typography import normalise
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node, symbols_in
from autograder.reading import Reading, Unreadable

_AIM = re.compile(r"(?i)\b(min|max)imi[sz](?:es?|ing)(?![a-z]):?")
_OVER = re.compile(r",? +(?:over|with respect to|w\.?r\.?t\.?) +(\w(?:, ?\w)*)\b(?! *[-+*/(^_])")
# An aligned problem has a wide gap after its min or max.
_GAP = re.compile(r"((?:min|max)(?: *_(?:\w|\{[^{}]*\}))?)[ &]*\n[\s&]*")
_SUBJECT_TO = re.compile(r"(?i)[,;]?[\s&\\]*\b(?:s\. ?t\b\.?|subject to\b|such that\b):?")
_LIMITING = re.compile(r"(?i)[≤≥]|\bs\. ?t\b|subject to|constraint")
_FOR_SOME = re.compile(r"(?i)\bfor some\b|\bthere (?:is|exists)\b")
_FOR_ALL = re.compile(
    r"(?:∀|\bfor (?:all|each|every)\b) *[ij]\b(?: ?[=∈] ?(?:\[\w\]|\{?1[\s,.…2]+\w\}?))?"
    r"|(?:\bfor )?\b[ij] ?[=∈] ?(?:\[\w\]|\{?1[\s,2]*…[\s,]*\w\}?)"
)


class Equation(Expression):
    """An equation, inequality, interval or set, which says what the `unknowns` may be."""

    def __init__(
        self, symbols: Symbols, unknowns: str, *, words: str = "", prompt: str = "", unit: str = ""
    ) -> None:
        super().__init__(symbols, words=words, prompt=prompt, unit=unit, role="equation")
        self.solve_for(unknowns)
        if fixed := [name for name in self.asked.unknowns if name in symbols.properties]:
            raise ValueError(f"the unknown {fixed[0]} must be free to take any value")

    @property
    def left(self) -> Left:
        return "side"

    def interpreted(self, statement: Statement) -> Formula:
        if some := _FOR_SOME.search(statement.text):
            raise Unreadable(f"“{some[0]}” says less than the claim by itself does.")
        claims = [
            combined(
                lambda *signs: joined("or", [*signs]), [chain.members[0], chain.other.members[0]]
            )
            if chain.other
            else chain.members[0]
            for chain in statement.chains
        ]
        if statement.has_or and statement.conditions:
            raise Unreadable("It is not clear what “or” joins here.")
        if statement.conditions and not all(chain.label for chain in statement.chains):
            raise Unreadable("The answer gives a value on a condition, where only one belongs.")
        claims += [Meanings((condition,)) for condition in statement.conditions]
        try:
            meanings = combined(lambda *tests: self._whole(tests, statement.has_or), claims)
        except TooComplex:
            raise Unreadable("The answer is too ambiguous: add brackets.") from None
        readings = self.fitting(meanings.fair)
        unlikely = list(meanings.unlikely)
        # Beside the answer may stand an example, or the best value of the one unknown.
        is_beside = claims[-1].fair[0].name == "=" or not self.asked.unknowns[1:]
        for claim in claims if claims[1:] and is_beside and not statement.has_or else ():
            with suppress(Unreadable):
                unlikely.append(self._whole(claim.fair[:1], has_or=False))
        caveat = max(chain.caveat for chain in statement.chains)
        return Formula(
            self.symbols, readings, unlikely=(*unlikely,), asked=self.asked, caveat=caveat
        )

    def _whole(self, claims: tuple[Node, ...], has_or: bool) -> Node:
        """`x = 1, x = 2` gives two values that x may take, and `x = 1, y = 2` one point."""
        tests = [test for claim in claims if (test := self._essential(claim))]
        if not tests or not any(self._has_unknown(test) for test in tests):
            raise Unreadable(f"The answer says nothing of {', '.join(self.asked.unknowns)}.")
        sides = {test.args[0] if test.name == "=" else None for test in tests}
        is_listed = len(sides) == 1 and getattr(sides.pop(), "op", "") == "symbol"
        return joined("or" if has_or or is_listed else "and", tests)

    def _essential(self, claim: Node) -> Node | None:
        """The claim without its steps, such as the second link of `n ≥ 100 ln 20 ≈ 299.6`."""
        if claim.op != "compare":
            tests = [self._essential(test) for test in claim.args]
            if claim.op == "or" and not all(tests):
                return claim
            return joined(claim.op, [test for test in tests if test]) if any(tests) else None
        left, right = claim.args
        if claim.name == "=" and self.are_equal(left, right):
            return None
        if self._has_unknown(claim):
            return claim
        if claim.name == "=" and self.is_rounding(left, right, is_approximate=True):
            return None
        if claim.name == "=":
            raise Unreadable("The answer has a step whose two sides differ.")
        if claim != ALWAYS and not symbols_in(claim):
            raise Unreadable("The answer compares two numbers, and may mean something else.")
        self._check_conditions(Statement([], [claim], False))
        return None

    def _has_unknown(self, tree: Node) -> bool:
        return not symbols_in(tree).isdisjoint(self.asked.unknowns)


class Objective(Expression):
    """A formula to minimise or maximise over the `unknowns`, perhaps subject to constraints."""

    def __init__(
        self, symbols: Symbols, unknowns: str, *, words: str = "", prompt: str = ""
    ) -> None:
        super().__init__(symbols, words=words, prompt=prompt, role="objective")
        self.solve_for(unknowns)
        self.constraints = Equation(symbols, unknowns, words=words, prompt=prompt)

    def prepare(self, text: str) -> str:
        if (over := _OVER.search(text)) and (aim := _AIM.search(text[: over.start()])):
            rest = text[aim.end() : over.start()] + text[over.end() :].removeprefix(":")
            text = f"{text[: aim.start()]}: arg{aim[1].lower()}_{{{over[1]}}} {rest}"
        text = _AIM.sub(lambda aim: f": arg{aim[1].lower()} ", text)
        return super().prepare(_GAP.sub(r"\1 ", text))

    def read_afresh(self, text: str) -> Reading[Formula]:
        reading = super().read_afresh(text)
        if reading.value.readings[0].args[1:] or not _LIMITING.search(normalise(text)):
            return reading
        caveat = "The answer may have its constraints outside its mark."
        return replace(reading, value=replace(reading.value, caveat=caveat))

    def formula(self, text: str, working: str = "") -> Formula:
        objective, *rest = _SUBJECT_TO.split(text, maxsplit=1)
        formula = super().formula(objective, working)
        if not rest:
            return formula
        limits = self.constraints.formula(_FOR_ALL.sub("", rest[0]).strip(" ,.\n"), working)
        if formula.rivals or formula.alternatives or limits.readings[1:]:
            raise Unreadable("Give one objective, and constraints that have one reading.")
        self.check_ranges(rest[0], limits.readings[0])
        readings, unlikely = (
            tuple(tree._replace(args=(*tree.args, *_each(limits.readings[0]))) for tree in trees)
            for trees in (formula.readings, formula.unlikely)
        )
        return replace(formula, readings=readings, unlikely=unlikely)


def _each(claim: Node) -> list[Node]:
    return [test for part in claim.args for test in _each(part)] if claim.op == "and" else [claim]
