"""What all forms share: the rule for which text is the answer."""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import islice
from string import ascii_lowercase
from typing import Any, Generic, TypeVar, cast

from autograder.maths.judge.formula import Formula
from autograder.maths.read import remarks, words
from autograder.maths.read.cuts import cuts, may_resume, resumes
from autograder.maths.read.marks import (
    Left,
    Marks,
    marked_answers,
    without_blank_marks,
    without_struck,
)
from autograder.maths.read.nouns import unchanged_in
from autograder.maths.read.prompt import WORD, Prompt, words_in
from autograder.maths.read.typography import normalise
from autograder.maths.tree import symbols_in
from autograder.reading import Reading, Unreadable

T = TypeVar("T")
_Refusal = tuple[str, Callable[[], Reading[Any] | None]]

MAX_LENGTH = 4000
_MAX_WITH_WORKING = 20_000
_MOST_GUESSES = 40
_SHORT, _FEW_WORDS, _SOME_WORDS = 600, 12, 4
_PLEASE_MARK = "If this is working, put the final answer on a line that starts “Answer:”."
_REMARK = re.compile(r"(?<=\s)\((?=[^()]*(?:[a-z]{2}\b|[<>]))(?:[^()]|\([^()]*\))*\)")
_REASON = re.compile(
    r"(?i),? \b(?:because|since|unlike|which|with(?= \w+ ?=))\b(?:(?!, and)[^.;\n]|\.\d)*"
)
_STOP = re.compile(r"(?<!\.[a-z])[.!?]\s+\S|\n\s*[A-Z][a-z]+ ")
_STEP = re.compile(r"[\d=].*\n")
_LATER_STEP = re.compile(r"\n\s*(?![Bb]ecause|[Ss]ince|which)\S")
_LABELLED = re.compile(r"(?!\W*\\frac)\W*[^\W\d][^=:]*[=:]")
_LISTED_AGAIN = re.compile(r"\b\w ?=[^=\n]{1,60}=[^\n]*")
_NEXT_RESULT = re.compile(r"[\s.,\\]*[^\s=]{1,12}[\s&]*=")
_ENDS_A_VALUE = re.compile(r"[\w)\]}][\s$]*$")
_SAID_AGAIN = re.compile(r"^\W*which (?:is|equals) (.*)")
_NUMBERING = re.compile(r"^##+ |\\q?quad\s*\(\d{1,2}\)")
_WORDS_APART = re.compile(r"(?i)[a-z]{3}[^a-z]*(?:[,;\n]|\band\b)[^a-z]*[a-z]{2}")
_SHORT_LABEL = re.compile(r"(?:^|[,;\n]|and )\W*[^\s=]+ ?=|=.*=.*=")
_PROSE = re.compile(r"[a-z]{2} [a-z]{2,}[.!]\s+[A-Z]")
FURTHER = re.compile(
    r"(?i)\b(?:also|too|as well|likewise|ditto|same|(?:an)?other|second|(?:so|as) (?:is|does))\b"
)
_OTHER_PARAMETER = re.compile(r"deviation|\bs\.?t?d\b|precision|scale|parameteri")
# Working matters to the answer only if it may define or order its symbols.
_TELLS = re.compile(r"[=←≤]|\\le|[sS]ort")
_IN_WORKING = "The answer differs from the key, but its working may hold more of it."
_PLEASE_PART = "Put any comment on a line of its own."
_PLEASE_END = "Put the working first, and the final answer last."


class Contested(Unreadable):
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
    # Whether the answer has several named values, which may each have a line or a box.
    has_parts = False
    # Whether it has several values, named or not.
    is_plural = False

    _made_from: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> "TypedForm[T]":
        form = super().__new__(cls)
        form._made_from = args, kwargs
        return form

    @property
    def left(self) -> Left:
        return "nothing" if self.is_verbal else "name"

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
        marks = Marks([])
        text = without_struck(text)
        has_marks = "ans" in text.lower() or "box" in text
        try:
            if has_marks:
                marks = marked_answers(text, self.prompt, self.has_parts, self.left)
            if not marks.answers:
                return self._read_one(without_blank_marks(text) if has_marks else text, None)
            reading, rest = self._read_marks(marks, text), marks.rest
            return self._followed_by(reading, normalise(rest)) if rest.strip(" \n$.") else reading
        except Contested as error:
            raise Unreadable(str(error)) from None
        except Unreadable as error:
            is_prose = not has_marks and re.search(r"\w\s+[A-Za-z]{3,} [a-z]{2}|\n|[.,;] ", text)
            advice = _PLEASE_MARK if is_prose or (has_marks and not marks.answers) else ""
            guess = partial(self.guess, marks.answers * (not marks.problem), text)
            raise Unreadable(f"{error} {advice}".strip(), guess) from None

    def _read_marks(self, marks: Marks, text: str) -> Reading[T]:
        """A box is read with its sentence. If that cannot be, it is not marked wrong."""
        answers, whole = marks.answers, None
        if answers[1:] and self.is_plural and all(map(_LABELLED.match, answers)):
            with suppress(Unreadable):  # Each part may have a mark of its own.
                return self._read_one(", ".join(answers), "")
        if marks.passage:
            with suppress(Unreadable):
                whole = self._read_one(marks.passage, text)
        alone = self.readable(map(normalise, answers), "")
        if whole and self.is_plural and (answers[1:] or not any(alone)):
            return whole
        first, *others = (self._read_one(mark, text.replace(mark, "\n")) for mark in answers)
        if not all(self.are_same(first, other) for other in others):
            raise Contested("Two answers are marked, and they differ: mark only one.")
        if whole and self.are_same(first, whole):
            return whole
        if whole and self.is_plural:
            raise Unreadable("The sentence has further values beside its box: box them all.")
        last = self.readable([normalise(marks.clause)] * bool(marks.problem and marks.clause), "")
        if marks.problem and not any(self.are_same(first, each) for each in last):
            raise Unreadable(marks.problem)
        return self.unsure(first) if marks.passage and not others else first

    def unsure(self, reading: Reading[T]) -> Reading[T]:
        """The reading, with a note that staff decide if it is wrong, if it can hold one."""
        if not isinstance(reading.value, Formula):
            raise Unreadable("The words around the answer cannot be read: put it on its own line.")
        return _doubted(reading, [], True)

    def _read_one(self, typed: str, working: str | None) -> Reading[T]:
        """One statement, with any reasons. Only a mark, which has `working`, may have sentences."""
        if len(typed) > MAX_LENGTH:
            raise Unreadable(f"The answer is too long: keep it under {MAX_LENGTH} characters.")
        reading = self._read_statement(normalise(_NUMBERING.sub("", typed)), working)
        if "+-" in typed:  # It may be a ±, or a term that is negative.
            reading = _doubted(
                reading, [*self.readable([normalise(typed.replace("+-", "-"))], "")], False
            )
        if "\n" not in typed.strip() or not isinstance(reading.value, Formula):
            return reading
        # LaTeX runs the lines of a formula together, though each may be meant to stand alone.
        lines = (normalise(line) for line in typed.splitlines() if _ENDS_A_VALUE.search(line))
        return _doubted(reading, [*self.readable(lines, "")], False)

    def _read_statement(self, text: str, working: str | None) -> Reading[T]:
        try:
            return self._read_cut("", text, "", working)
        except Contested:
            raise
        except Unreadable:
            for before, statement, after in cuts(text):
                try:
                    return self._read_cut(before, statement, after, working)
                except Unreadable:
                    continue
            raise

    def _read_cut(self, before: str, statement: str, after: str, working: str | None) -> Reading[T]:
        reason = remarks.reason_at(statement)
        after = (statement[reason.start() :] if reason else "") + after
        if working is None and self._is_long(before, statement, after):
            raise Unreadable("More is written than one statement and its reason.")
        if resumes(after):
            raise Unreadable(f"The answer goes on after a reason or a comment. {_PLEASE_PART}")
        is_named = bool(before or after) and self.prompt.is_named_in(statement)
        if word := before and remarks.supposition_in(before, is_named and not self.is_verbal):
            raise Unreadable(f"“{word}” comes before the answer, and may change it.")
        if not self.is_verbal and (
            noun := unchanged_in(remarks.without_reason(statement), self.prompt)
        ):
            raise Unreadable(f"“{noun}” may not be what is asked for.")
        text = self.without_lead_in(statement)
        if not self.is_verbal:
            text = text if self.has_parts else self.prompt.without_acronyms(text, self.letters)
            text = self.prompt.without_quoted(text)
        known = f"{working or ''}\n{before}"[-MAX_LENGTH:]
        reading = self.understand(text, known if _TELLS.search(known) else "")
        if self.is_plural and not self.is_verbal and not _SHORT_LABEL.search(statement):
            self._check_order(reading, text, statement + remarks.comment_of(after))
        if not (before or after):
            return _doubted(reading, [], _is_incomplete(reading, "=" in known))
        if before:
            if _STOP.search(f"{before}x") and not (is_named or self.is_verbal or "=" in text):
                raise Unreadable("The conclusion does not say that it is the answer.")
            self._check_rivals(reading, before)
            has_values = bool(re.search(r"[\d=]", before)) and (self.is_plural or not is_named)
            has_values |= bool(re.search(r"(?i)\bif\b|assum", before))
            reading = _doubted(reading, [], has_values or _is_incomplete(reading, True))
        is_final = is_named and not (self.has_parts or self.prompt.is_named_in(after))
        reading = self._followed_by(reading, after, may_go_on=not (reason or is_final))
        if not self.is_verbal and (word := remarks.comment_in(after, statement, self.prompt)):
            raise Contested(f"“{word}” adds a claim to the answer. {_PLEASE_PART}")
        is_open = not self.is_verbal and (remarks.beyond_reason(after) or may_resume(after))
        comment = remarks.comment_of(after)
        return self.commented(reading, comment) if comment or is_open else reading

    def _check_order(self, reading: Reading[T], values: str, text: str) -> None:
        """Values with no labels are taken in the question's order, so no words may give another."""
        if not _WORDS_APART.search(text):
            return
        asked = [*map(words.base, self.prompt.asking.said)]
        said = [words.base(w) for w in words_in(text) if not words.is_plain(w)]
        said = [w for at, w in enumerate(said) if said[:at].count(w) < asked.count(w)]
        rest = iter(asked)
        # A value may be named in words that the question does not ask with: "200 held out".
        first = re.split(r",|\band\b", text)[0]
        own = {words.base(w) for w in words_in(first) if not words.is_plain(w)}
        is_named = not (own and said and re.search(r"\d", first)) or not own.isdisjoint(asked)
        if is_named and all(word in rest for word in said):
            return
        bare = re.sub(r"\band\b|\n", ",", re.sub("[:=]", " ", values))
        bare = re.sub(r",[\s,]*", ", ", WORD.sub(" ", bare)).strip(" ,.")
        # If the words served as labels, then the values alone read otherwise.
        if all(self.are_same(reading, each) for each in self.readable([bare], "")):
            raise Unreadable("The words name the values in another order: give each its label.")

    def commented(self, reading: Reading[T], comment: str) -> Reading[T]:
        """A comment in the answer's own sentence is not read, and may finish what that starts."""
        if word := remarks.qualifier_in(comment, self.prompt, self.subject_words):
            raise Unreadable(f"“{word}” comes after the answer, and may change it. {_PLEASE_PART}")
        again = _SAID_AGAIN.findall(comment) if len(words_in(comment)) < _SOME_WORDS else []
        if any(self.is_rival(reading, each) for each in self.readable(again, "")):
            raise Contested(f"The text goes on to another result. {_PLEASE_END}")
        return self.unsure(reading)

    def _is_long(self, before: str, statement: str, after: str) -> bool:
        if _STOP.search(f"{before}x {after.rstrip('. ')}") or _LATER_STEP.search(after):
            return True
        if self.is_verbal:
            return bool(before) and "\n" in statement
        return bool(_STEP.search(before) or _PROSE.search(statement))

    def _followed_by(self, reading: Reading[T], after: str, may_go_on: bool = False) -> Reading[T]:
        """What follows must not take it back. If `may_go_on`, it may be only a first step."""
        if word := remarks.objection_in(after, self.prompt, self.subject_words):
            # After a long explanation with no doubt and no other value, the answer is still likely.
            is_kept = len(words_in(after)) > 7 and not re.search(r"[\d=^]", after)
            kind = Unreadable if is_kept and not remarks.doubt_in(after) else Contested
            raise kind(f"“{word}” comes after the answer, and may change it. {_PLEASE_END}")
        self._check_rivals(reading, after)
        if conclusion := remarks.conclusion_of(after, may_go_on):
            self._check_conclusion(reading, conclusion)
        for restated in self.readable(_LISTED_AGAIN.findall(after) * self.has_parts, ""):
            if not self.are_same(reading, restated):
                raise Contested(f"The text goes on to another result. {_PLEASE_END}")
        endings, is_derived = remarks.result_of(after)
        results = [*self.readable(endings * (not self.is_verbal), "")]
        is_step = may_go_on and is_derived
        if is_step and not all(self.are_same(reading, result) for result in results):
            raise Contested("The text goes on to another result.")
        if isinstance(reading.value, Formula) and (working := remarks.beyond_reason(after)):
            results += filter(None, [self.best_part(working[-MAX_LENGTH:], "")])
        return _doubted(self.continued(reading, after), results, False)

    def _check_conclusion(self, reading: Reading[T], conclusion: str) -> None:
        """What the text ends by concluding may be its answer, so it must be the same."""
        later = next(self.readable([conclusion], ""), None) or self.best_part(conclusion, "")
        agrees = self.are_same(reading, later) if later else self.is_verbal
        if not agrees:
            raise Contested(f"The text goes on to another result. {_PLEASE_END}")

    def continued(self, reading: Reading[T], after: str) -> Reading[T]:
        """What becomes of an answer with several members, if what follows may give more."""
        if not isinstance(formula := reading.value, Formula):
            return reading
        if formula.readings[0].op == "distribution" and _OTHER_PARAMETER.search(after):
            raise Unreadable("The text gives its own meaning to the distribution's parameters.")
        has_members = formula.asked.role in ("set", "list", "equation")
        has_more = has_members and (FURTHER.search(after) or re.search(r"\d", after))
        has_more = has_more or _NEXT_RESULT.match(after)
        # After p(x_1) = … may come p(x_2) = ….
        stem = re.match(r"\w+[_(\[]", formula.label)
        has_more = has_more or (stem and re.search(rf"{re.escape(stem[0])}.*=", after))
        return _doubted(reading, [], bool(has_more))

    def _check_rivals(self, reading: Reading[T], working: str) -> None:
        """No clause that speaks only of the answer may give another."""
        prompt, own = self.prompt, self.subject_words | {*words.NUMBERS, "infinite", "real"}
        for sentence in remarks.sentences_of(working)[-_MOST_GUESSES:]:
            is_bare = not remarks.is_on_subject(sentence, prompt, self.subject_words)
            claims = [
                clause
                for clause in remarks.clauses_of(sentence)
                if self.is_verbal
                or (is_bare and not re.search(r"[a-z]{3,}s\W*$", clause))
                or (prompt.is_named_in(clause) and not prompt.asking.new_in(words_in(clause), own))
            ]
            for later in self.readable(claims, ""):
                if self.is_rival(reading, later):
                    raise Contested("The text gives another answer than the one that is marked.")

    def without_lead_in(self, text: str) -> str:
        return self.prompt.without_lead_in(text, self.letters)

    @abstractmethod
    def understand(self, text: str, working: str) -> Reading[T]:
        """Read all of a normalised text, or raise Unreadable. The working is as it was typed."""

    def gist(self, text: str, working: str) -> Reading[T]:
        """What a text seems to say, which is enough to doubt an answer or to suggest one."""
        return self.understand(text, working)

    def are_same(self, first: Reading[T], second: Reading[T]) -> bool:
        return first.text == second.text

    def is_rival(self, marked: Reading[T], later: Reading[T]) -> bool:
        """Whether a statement in the working claims to be the answer, and differs from it."""
        return not self.are_same(marked, later)

    def guess(self, marks: list[str], text: str) -> Reading[T] | None:
        """The reading of the part that is most likely the answer."""
        for said in (words_in(self.prompt.without_quoted(normalise(mark))) for mark in marks):
            odd = self.prompt.odd_word(said, self.subject_words) if len(said) < _FEW_WORDS else ""
            if words.class_of(odd) or " " in odd:
                return None  # In so short an answer, such a word is likely to change it.
        whole = without_blank_marks(text)[-MAX_LENGTH:]
        for source in [*marks[::-1], whole]:
            bare = normalise(re.sub(r"\\boxed", " ", source[-MAX_LENGTH:]))
            # What stands by itself after the last sentence is the conclusion.
            _, *last = re.split(r"(?<=\S) ?[.:]\s+", bare)
            alone = [each for each in last[-1:] if not re.match(r"\W*[A-Z][a-z]* [a-z]", each)]
            line = bare.rpartition("\n")[2] * ("\n" in bare and not (marks or self.has_parts))
            reading = next(self.readable([*alone, *filter(None, [line])], whole), None)
            if line and re.search(r"[\d=)]\W*$", line) and not remarks.is_aside(line):
                reading = reading or self.best_part(line, whole)
            reading = reading or self.best_part(bare, whole)
            if reading := reading or next(self.readable(last[-1:], whole), None):
                return reading
        return None

    def best_part(self, text: str, working: str) -> Reading[T] | None:
        return next(self.readable(_pieces(text), working), None)

    def readable(self, parts: Iterable[str], working: str) -> Iterator[Reading[T]]:
        for part in islice(parts, _MOST_GUESSES):
            try:
                yield self.gist(part.strip(), working if "=" in working else "")
            except Unreadable:
                continue


def _is_incomplete(reading: Reading[T], has_working: bool) -> bool:
    """Whether an equation leaves out an unknown, which a step before it may have settled."""
    if not isinstance(formula := reading.value, Formula) or not formula.asked.unknowns:
        return False
    tree = formula.readings[0]
    return (has_working or tree.op == "and") and not symbols_in(tree) >= {*formula.asked.unknowns}


def _doubted(reading: Reading[T], others: list[Reading[T]], is_partial: bool) -> Reading[T]:
    """A formula is not marked wrong if its working has the key, or may hold the rest of it."""
    if not isinstance(formula := reading.value, Formula) or not (others or is_partial):
        return reading
    trees = [each.value.readings[0] for each in others if isinstance(each.value, Formula)]
    caveat = formula.caveat or _IN_WORKING * is_partial
    doubted = replace(formula, unlikely=(*formula.unlikely, *trees), caveat=caveat)
    return replace(reading, value=cast(T, doubted))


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
