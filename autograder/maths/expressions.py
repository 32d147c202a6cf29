"""The forms of an answer that is a formula or a number."""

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
from autograder.maths.vectors import write_out_vectors
from autograder.reading import Reading, Unreadable

_SHOWN_READINGS = 3
_SHOWN_CONTEXT = 25


class Expression:
    """A formula in `symbols`, perhaps with a label, working, definitions and a few words.

    `label` is a pattern for what the answer is called, and `about` names symbols that tell an
    attempt at the answer from a side remark. `words` are harmless words of the subject. `role`
    admits inequalities before a "bound", or the verb before an objective to "minimise".
    """

    def __init__(
        self,
        symbols: Symbols,
        *,
        label: str = "",
        about: str = "",
        words: str = "",
        role: Role = "value",
    ) -> None:
        self.symbols = symbols
        self.context = Context(
            symbols, label or "(?!)", frozenset(split(about)), frozenset(words.split()), role
        )

    def read(self, text: str) -> Reading[Formula]:
        formula = self.understand(normalise(text))
        shown = formula.readings[:_SHOWN_READINGS]
        plain, latex = " or ".join(map(to_text, shown)), r" \text{ or } ".join(map(to_latex, shown))
        if others := sorted({to_text(rival[0]) for rival in formula.rivals} - {plain}):
            plain += f" (also given: {'; '.join(others)})"
        return Reading(formula, plain, latex)

    def understand(self, normalised: str) -> Formula:
        text = write_out_vectors(to_phrases(rewrite(normalised, self.symbols.spellings)))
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
    """One number, in digits, in words or as arithmetic."""

    def __init__(self, *, label: str = "", words: str = "") -> None:
        spellings = {rf"(?i)(?<![\w-]){word}(?![\w-])": n for word, n in english.NUMBERS.items()}
        # In "3 (three)" the bracket repeats the number, and in "3!" the mark is for emphasis.
        spellings |= {r"(?<=\d) +\((?=[^()]*\))": ", (", "⁃": "•", r"(?<=\d)!": "."}
        super().__init__(Symbols(spellings=spellings), label=label, words=words)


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
