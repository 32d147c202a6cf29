"""What all forms share: the rule for which text is the answer."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import islice
from string import ascii_lowercase
from typing import Any, Generic, TypeVar

from autograder.maths.read import words
from autograder.maths.read.marks import (
    first_statement,
    last_statement,
    marked_answers,
    without_blank_marks,
)
from autograder.maths.read.prompt import Prompt, words_in
from autograder.maths.read.remarks import claims_in, clauses_of, objection_in, result_of
from autograder.maths.read.typography import normalise
from autograder.reading import Reading, Unreadable

T = TypeVar("T")
_Refusal = tuple[str, Callable[[], Reading[Any] | None]]

MAX_LENGTH = 4000
_MAX_WITH_WORKING = 20_000
_MOST_GUESSES = 40
_SHORT = 600
_PLEASE_MARK = "If this is working, put the final answer on a line that starts “Answer:”."
_REMARK = re.compile(r"(?<=\s)\((?=[^()]*(?:[a-z]{2}\b|[<>]))(?:[^()]|\([^()]*\))*\)")
_REASON = re.compile(
    r"(?i),? \b(?:because|since|unlike|which|with(?= \w+ ?=))\b(?:(?!, and)[^.;\n]|\.\d)*"
)
_PLEASE_END = "Put the working first, and the final answer last."


class _Contested(Unreadable):
    """The text gives two answers or takes one back, so no part of it is worth suggesting."""


class TypedForm(ABC, Generic[T]):
    """Reads the marked answer. With no mark, the whole text must be one statement."""

    prompt = Prompt()
    # The letters that have a meaning in an answer, so that "(a)" is more than a part's number.
    letters = frozenset(ascii_lowercase)
    # Harmless words of the subject, beyond those of the prompt.
    subject_words: frozenset[str] = frozenset()
    # Whether the answer is a word. Working has many values, but any such word in it is a claim.
    is_verbal = False

    _made_from: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> "TypedForm[T]":
        form = super().__new__(cls)
        form._made_from = args, kwargs
        return form

    def for_question(self, prompt: str) -> "TypedForm[T]":
        """The form as if it had been given this prompt, unless it was given one."""
        return self if "prompt" in self._made_from[1] or not prompt else _with_prompt(self, prompt)

    def read(self, text: str) -> Reading[T]:
        # Much of a class types a short answer in the same way.
        found = _remembered(self, text) if len(text) < _SHORT else self.read_afresh(text)
        if isinstance(found, Reading):
            return found
        raise Unreadable(*found)

    def read_afresh(self, text: str) -> Reading[T]:
        if len(text) > _MAX_WITH_WORKING:
            raise Unreadable(f"The text is too long: keep it under {_MAX_WITH_WORKING} characters.")
        marks: list[str] = []
        has_marks = "ans" in text.lower() or "box" in text
        try:
            marks, rest = marked_answers(text) if has_marks else ([], "")
            if not marks:
                return self._read_one(without_blank_marks(text) if has_marks else text, "")
            first, *others = (self._read_mark(mark, text.replace(mark, "\n")) for mark in marks)
            if not all(self.are_same(first, other) for other in others):
                raise _Contested("Two answers are marked, and they differ: mark only one.")
            if rest.strip(" \n$."):
                self._check_working(first, rest)
            return first
        except _Contested as error:
            raise Unreadable(str(error)) from None
        except Unreadable as error:
            is_prose = not has_marks and re.search(r"\w\s+[A-Za-z]{3,} [a-z]{2}|\n|[.,;] ", text)
            advice = _PLEASE_MARK if is_prose or (has_marks and not marks) else ""
            guess = partial(self.guess, marks, text)
            raise Unreadable(f"{error} {advice}".strip(), guess) from None

    def _read_mark(self, mark: str, working: str) -> Reading[T]:
        """The mark is one statement, though an explanation may follow it or lead up to it."""
        try:
            return self._read_one(mark, working)
        except Unreadable:
            statement, explanation = first_statement(mark)
            if explanation:
                with suppress(Unreadable):
                    reading = self._read_one(statement, working)
                    self._check_working(reading, explanation)
                    return reading
            argument, conclusion = last_statement(mark)
            if self.prompt.is_named_in(normalise(conclusion)):
                with suppress(Unreadable):
                    reading = self._read_one(conclusion, f"{working}\n{argument}")
                    earlier = self.readable(clauses_of(normalise(argument)), "")
                    if not any(self.is_rival(reading, each) for each in earlier):
                        return reading
            raise

    def _check_working(self, marked: Reading[T], typed: str) -> None:
        """What follows the mark must not take it back, or go on to another answer."""
        working = normalise(typed)
        if word := objection_in(working, self.prompt.words | self.subject_words):
            # After a long explanation with no doubt and no other value, the mark is still likely.
            is_kept = len(words_in(working)) > 7 and not re.search(r"[\d=^]", working)
            is_kept &= word not in words.DOUBTS
            kind = Unreadable if is_kept else _Contested
            raise kind(f"“{word}” comes after the marked answer, and may change it. {_PLEASE_END}")
        claims = (
            clauses_of(working) if self.is_verbal else claims_in(working, self.prompt.asking.words)
        )
        rivals = (self.is_rival(marked, later) for later in self.readable(claims, ""))
        derived = self.readable(result_of(working, runs_on=not re.match(r"\s*\n\s*\n", typed)), "")
        if any(rivals) or not all(self.are_same(marked, result) for result in derived):
            raise _Contested("The text ends on another answer than the one that is marked.")

    def _read_one(self, text: str, working: str) -> Reading[T]:
        if len(text) > MAX_LENGTH:
            raise Unreadable(f"The answer is too long: keep it under {MAX_LENGTH} characters.")
        text = self.without_lead_in(normalise(text))
        text = text if self.is_verbal else self.prompt.without_quoted(text)
        return self.understand(text, working[-MAX_LENGTH:] if "=" in working else "")

    def without_lead_in(self, text: str) -> str:
        return self.prompt.without_lead_in(text, self.letters)

    @abstractmethod
    def understand(self, text: str, working: str) -> Reading[T]:
        """Read all of a normalised text, or raise Unreadable. The working is as it was typed."""

    def are_same(self, first: Reading[T], second: Reading[T]) -> bool:
        return first.text == second.text

    def is_rival(self, marked: Reading[T], later: Reading[T]) -> bool:
        """Whether a statement in the working claims to be the answer, and differs from it."""
        return not self.are_same(marked, later)

    def guess(self, marks: list[str], text: str) -> Reading[T] | None:
        """The reading of the part that is most likely the answer."""
        whole = without_blank_marks(text)[-MAX_LENGTH:]
        for source in [*marks[::-1], whole]:
            bare = normalise(re.sub(r"\\boxed", " ", source[-MAX_LENGTH:]))
            # What stands by itself after the last sentence is the conclusion.
            _, *last = re.split(r"(?<=\S) ?[.:]\s+", bare)
            alone = [each for each in last[-1:] if not re.match(r"\W*[A-Z][a-z]* [a-z]", each)]
            if reading := next(self.readable(iter(alone), whole), None):
                return reading
            if reading := self.best_part(bare, whole) or next(
                self.readable(last[-1:], whole), None
            ):
                return reading
        return None

    def best_part(self, text: str, working: str) -> Reading[T] | None:
        return next(self.readable(_pieces(text), working), None)

    def readable(self, parts: Iterable[str], working: str) -> Iterator[Reading[T]]:
        for part in islice(parts, _MOST_GUESSES):
            try:
                yield self.understand(part.strip(), working if "=" in working else "")
            except Unreadable:
                continue


@lru_cache(maxsize=256)
def _with_prompt(form: TypedForm[T], prompt: str) -> TypedForm[T]:
    (args, kwargs), kind = form._made_from, type(form)
    if "prompt" not in inspect.signature(kind.__init__).parameters:  # An author's own form.
        return form
    make: Callable[..., TypedForm[T]] = kind
    return make(*args, **kwargs, prompt=prompt)


@lru_cache(maxsize=4096)
def _remembered(form: TypedForm[T], text: str) -> Reading[T] | _Refusal:
    try:
        return form.read_afresh(text)
    except Unreadable as error:
        # The exception itself would keep its frames alive.
        return str(error), cache(error.guess)


def without_remarks(text: str) -> str:
    """The text without its reasons, and without brackets that hold words or comparisons."""
    return _REASON.sub("", _REMARK.sub(" ", text))


def _pieces(text: str) -> Iterator[str]:
    """The text without its remarks, and then ever smaller parts of it, the last first."""
    yield (text := without_remarks(text))
    for cut in (
        r"\n\s*\n",
        r"(?<=\S)\.\s+|\n\s*\n",
        r"\.\s+|:\s|\n|,? \b(?:because|since|which|so|as)\b",
    ):
        yield from reversed(re.split(cut, text))
