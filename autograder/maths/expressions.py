"""The forms of an answer that is a formula or a number."""

import re
from functools import lru_cache

from autograder.maths import words as english
from autograder.maths.cursor import Misread, TooComplex
from autograder.maths.formula import Formula
from autograder.maths.printing import to_latex, to_text
from autograder.maths.selection import Context, Role, final_answer
from autograder.maths.symbols import Symbols, split
from autograder.maths.tokens import to_phrases
from autograder.maths.tree import Node
from autograder.maths.typography import normalise, rewrite
from autograder.maths.vectors import Conventions, write_out_vectors
from autograder.reading import Reading, Unreadable

_SHOWN_READINGS = 3
_SHOWN_CONTEXT = 25


class Expression:
    """A formula in `symbols`, perhaps with a label, working, definitions and a few words.

    `label` is a pattern for what the answer is called, and `about` names symbols that tell an
    attempt at the answer from a side remark. `words` are harmless words of the subject. `role`
    admits inequalities before a "bound", or the verb before an objective to "minimise".
    `vectors` says what the vectors that a student does not list are taken to hold.
    """

    def __init__(
        self,
        symbols: Symbols,
        *,
        label: str = "",
        about: str = "",
        words: str = "",
        role: Role = "value",
        vectors: Conventions | None = None,
    ) -> None:
        self.symbols = symbols
        self.vectors = vectors or {}
        self.context = Context(
            symbols, label or "(?!)", frozenset(split(about)), frozenset(words.split()), role
        )

    def read(self, text: str) -> Reading[Formula]:
        formula = self.understand(normalise(text))
        shown = formula.readings[:_SHOWN_READINGS]
        plain, latex = " or ".join(map(to_text, shown)), r" \text{ or } ".join(map(to_latex, shown))
        if others := sorted({to_text(rival[0]) for rival in formula.rivals} - {plain}):
            plain += f" (also given: {'; '.join(others)})"
        if formula.caveat:
            plain += " (up to a constant)"
        return Reading(formula, plain, latex)

    def understand(self, normalised: str) -> Formula:
        text = write_out_vectors(
            to_phrases(rewrite(normalised, self.symbols.spellings)), self.vectors
        )
        try:
            return final_answer(text, self.context)
        except TooComplex:
            raise Unreadable("The answer is too long or too ambiguous: add brackets.") from None
        except Misread as failure:
            spot = max(failure.token.position, 0)
            before, after = text[:spot][-_SHOWN_CONTEXT:], text[spot:][:_SHOWN_CONTEXT]
            place = " ".join(f"{before}▸{after}".split())
            allowed = self.symbols.listed()
            raise Unreadable(
                f"“{failure.token.text[:_SHOWN_CONTEXT]}” {failure.problem}, at: {place}. "
                + (f"The symbols allowed are {allowed}." if allowed else "Use numbers only.")
            ) from None


class Number(Expression):
    """One number, in digits, in words or as arithmetic.

    `at_least` and `below` are patterns for remarks that set a limit on the answer, which is their
    last group. An answer that breaks its own limit goes to staff.
    """

    def __init__(
        self, *, label: str = "", words: str = "", at_least: str = "(?!)", below: str = "(?!)"
    ) -> None:
        self.limits = [(re.compile(at_least), False), (re.compile(below), True)]
        spellings = {rf"(?i)(?<![\w-]){word}(?![\w-])": n for word, n in english.NUMBERS.items()}
        # In "7 (seven)" the bracket repeats the number, and in "7!" the mark is for emphasis.
        spellings |= {r"(?<=\d) +\((?=[^()]*\))": ", (", "⁃": "•", r"(?<=\d)!": "."}
        super().__init__(Symbols(spellings=spellings), label=label, words=words)

    def understand(self, normalised: str) -> Formula:
        formula = super().understand(normalised)
        given = formula.readings[0].name
        text = rewrite(normalised, self.symbols.spellings).lower()
        for pattern, is_below in self.limits if given.isdecimal() else ():
            for match in pattern.finditer(text):
                if (int(given) < int(match[match.lastindex or 0])) != is_below:
                    raise Unreadable(f"“{match[0].strip(' .,;')[-60:]}” contradicts the answer.")
        return formula


@lru_cache(maxsize=1024)
def parse_key(text: str, symbols: Symbols) -> Node:
    """An author's formula, which must have exactly one reading."""
    try:
        readings = Expression(symbols).read(text).value.readings
    except Unreadable as error:
        raise ValueError(f"the key {text!r} cannot be read: {error}") from None
    if len(readings) > 1:
        raise ValueError(f"the key {text!r} has more than one reading: add brackets")
    return readings[0]
