"""The form of an answer that is a choice and a value, as in "Yes, with a margin of 2"."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Generic, TypeVar

from autograder.maths.forms.form import Contested, TypedForm
from autograder.maths.read.remarks import clauses_of
from autograder.reading import Reading, Unreadable

C = TypeVar("C")
V = TypeVar("V")

_GAP = re.compile(
    r"(?:[,;:.!] |\n| — | (?=with |and |at ))\s*(?:(?:with|and|at|but) )?| \((?=.*\)\.?$)"
)
_DIGITS = re.compile(r"\d+")
_MOST_GAPS = 8
_LONGEST = 400


class ChoiceAndValue(TypedForm[tuple[C, V]], Generic[C, V]):
    """An answer that `choice` reads and one that `value` reads, in either order."""

    is_plural = True

    def __init__(self, choice: TypedForm[C], value: TypedForm[V], *, prompt: str = "") -> None:
        self.choice, self.value = choice.for_question(prompt), value.for_question(prompt)
        self.prompt = self.value.prompt

    def understand(self, text: str, working: str) -> Reading[tuple[C, V]]:
        found, has_second = {}, False
        for gap in islice(_GAP.finditer(text), _MOST_GAPS if len(text) < _LONGEST else 0):
            left, right = text[: gap.start()], text[gap.end() :]
            right = right.rstrip(".")[:-1] if gap[0] == " (" else right
            for chosen, given in (left, right), (right, left):
                with suppress(Unreadable):
                    choice = self.choice.understand(chosen.strip(), "")
                    value = self.value.understand(given.strip(), working * ("=" in working))
                    found[choice.text, value.text] = choice, value
                    has_second |= self._has_a_value(chosen, choice)
        if len(found) != 1 or has_second:
            raise Unreadable("Give one choice and one value, with a comma between them.")
        [(choice, value)] = found.values()
        self._check_choice(choice.value, text)
        shown, latex = f"{choice.text}, {value.text}", rf"{choice.latex},\ {value.latex}"
        return Reading((choice.value, value.value), shown, latex)

    def _has_a_value(self, chosen: str, choice: Reading[C]) -> bool:
        """Whether the remark on a choice has a number that is not the question's."""
        known = _DIGITS.findall(f"{self.prompt.text} {choice.text}")
        return not set(_DIGITS.findall(chosen)) <= set(known)

    def unsure(self, reading: Reading[tuple[C, V]]) -> Reading[tuple[C, V]]:
        choice = self.choice.unsure(Reading(reading.value[0], reading.text))
        value = self.value.unsure(Reading(reading.value[1], reading.text))
        return replace(reading, value=(choice.value, value.value))

    def continued(self, reading: Reading[tuple[C, V]], after: str) -> Reading[tuple[C, V]]:
        self._check_choice(reading.value[0], after)
        choice = self.choice.continued(Reading(reading.value[0], reading.text), after)
        value = self.value.continued(Reading(reading.value[1], reading.text), after)
        return replace(reading, value=(choice.value, value.value))

    def _check_choice(self, chosen: C, text: str) -> None:
        clauses = (re.sub(r"^\W*so ", "", clause) for clause in clauses_of(text))
        if any(each.value != chosen for each in self.choice.readable(clauses, "")):
            raise Contested("The text goes on to another choice.")
