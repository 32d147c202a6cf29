"""Tries the rest of a student's text on a blank question, to see that none of it earns a point.

This rests on the key and the model answer, so what it finds is as secret as a verdict.
"""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from autograder.assignment.folder import Assignment
from autograder.intake.answers.notes import SPELT_NUMBER
from autograder.intake.answers.passages import Passage
from autograder.intake.answers.template import FINAL_ANSWER
from autograder.intake.answers.traces import Traces, traces_in

# What a value would earn as the blank's answer: 0 if it is unreadable, and None if that is unclear.
Credit = Callable[[str], Fraction | None]

# Of CPU, for one submission. Past this, its other blanks go to staff.
_MAX_SECONDS = 5
# Working that is no longer than this is one step, and no proof.
_MAX_STEP_LENGTH = 40
_END_OF_A_VALUE = re.compile(r"[.;]\s+(?=[A-Za-z]+ [a-z])|<!--")


class Search:
    """`read` has the questions whose answers were read, and whether each was right."""

    def __init__(
        self, passages: Sequence[Passage], read: Mapping[str, bool], assignment: Assignment
    ) -> None:
        self._typed, self._read, self._assignment = passages, read, assignment
        self._questions = assignment.settings.questions
        self._end = time.process_time() + _MAX_SECONDS

    def find(self, id_: str, credit: Credit | None) -> tuple[str, str] | None:
        """A place, and the piece there that may answer it. A proof has no `credit` to ask."""
        if not self._typed:
            return None
        traces = self._traces
        for each in self._passages:
            found = each.speaks_of(traces.words_of_answers[id_])
            if found := found or ("" if credit else self._proof_in(each, id_)):
                return each.place, found
        if not (credit or traces.blank.has_answer_line(id_)):
            return None
        for each in self._passages:
            if spelt := SPELT_NUMBER.search(each.text):  # No form reads these.
                return each.place, spelt[0]
        for value, place in self._values.items():
            if time.process_time() > self._end:
                return place, "too many values to try"
            if credit(value) != 0 if credit else any(map(str.isdigit, value)):
                return place, value
        for each in self._typed:  # An answer that is wrong where it stands may be one heading off.
            is_wrong = self._read.get(each.question) is False
            is_tried = is_wrong and self._is_beside(each.question, id_)
            if is_tried and credit and credit(value := _final_answer(each)) == 1:
                return each.place, value
        return None

    def _proof_in(self, passage: Passage, id_: str) -> str:
        traces, home = self._traces, passage.question
        if home in traces.blank.ids.values():
            # Proofs on one topic share their words, or have none. Only their shape can tell.
            is_near = traces.blank.section_of.get(home) == traces.blank.section_of.get(id_)
            is_its_own = self._questions[home].is_for_staff and passage.is_one_explanation
            is_long = len(passage.text.strip()) > _MAX_STEP_LENGTH
            if is_long and (self._is_beside(home, id_) or (is_near and not is_its_own)):
                return passage.text
        # An answer has its neighbours' words, but code has no reason to have a prompt's.
        elif passage.home and (found := passage.speaks_of(traces.blank.words_by[id_], least=1)):
            return found
        return passage.may_explain(traces.words_of_answers[id_])

    def _is_beside(self, one: str, other: str) -> bool:
        ids = list(self._traces.blank.ids.values())
        return abs(ids.index(one) - ids.index(other)) == 1

    @cached_property
    def _traces(self) -> Traces:
        return traces_in(self._assignment)

    @cached_property
    def _passages(self) -> list[Passage]:
        """Without the answers that were read, which are accounted for."""
        words, passages = self._traces.words_of_answers, []
        for each in self._typed:
            answer = _final_answer(each) if each.question in self._read else ""
            home = words.get(each.question, each.home)
            passages.append(replace(each, text=each.text.replace(answer, "", 1), home=home))
        return passages

    @cached_property
    def _values(self) -> dict[str, str]:
        return {value: each.place for each in self._passages for value in each.values()}


def _final_answer(passage: Passage) -> str:
    """A form passes over a sentence that follows it, which may be meant for another question."""
    marked = FINAL_ANSWER.search(passage.text)
    return _END_OF_A_VALUE.split(marked[0] if marked else passage.text, maxsplit=1)[0]
