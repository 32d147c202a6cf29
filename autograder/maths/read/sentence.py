"""Find the value in a clause, and account for all else that the clause holds.

Its words must be of a harmless class, and its other formulas must be names or the question's own.
The words before the value must lead to it, and those after it must add nothing to the question's.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from autograder.maths.read import names, words
from autograder.maths.read.chains import EQUALS
from autograder.maths.read.labels import is_authors, is_label, is_name
from autograder.maths.read.naming import is_other_label, is_other_variable, is_other_variate
from autograder.maths.read.nouns import other_noun, other_word
from autograder.maths.read.prompt import Prompt
from autograder.maths.read.quantities import name_of
from autograder.maths.read.question import Question
from autograder.maths.read.sought import sought_by, telling
from autograder.maths.read.tokens import (
    Misread,
    Token,
    has_relation,
    outermost,
    spelt,
    split_at,
    typed,
)
from autograder.maths.read.words import base, is_plain

CONDITIONAL = frozenset({"if", "when", "for", "else", "otherwise"})
_MOST_WORDS = 120
_OBJECTIVES = "minimise", "maximise", "objective"
_DETERMINERS = words.ARTICLES - {"this", "that"}
_BEFORE_A_VALUE = (
    words.GENERIC
    | words.ARTICLES
    | {"output", "update", "weight", "use", "uses", "used", "us", "it", "believe"}
)


@dataclass(slots=True)
class _Piece:
    """A word, or else a run of mathematics; with the words on either side of it."""

    word: str
    tokens: list[Token]
    before: str = ""
    after: str = ""

    @property
    def has_sign(self) -> bool:
        return has_relation(self.tokens[at] for at in outermost(self.tokens))

    @property
    def is_placed(self) -> bool:
        """Whether this is the 3 of "to 3 decimals" or "by equation (3)"."""
        is_marked = self.before in words.PLACES or self.after in words.ROUNDING
        return is_marked and bool(re.fullmatch(r"\(?[\d.]+\)?|\([a-z]\)", spelt(self.tokens)))


class Sentence:
    """Takes the words off each clause in turn, and keeps note of what they say."""

    def __init__(self, question: Question) -> None:
        self.question, self.prompt = question, question.prompt
        self.own = (
            question.words | question.unit | {*question.parts, question.role, "if", ":", "\n"}
        )
        self.own |= self.prompt.counted & {"times", "more"}
        self.own |= {"order", "upper", "worst"} if question.role == "bound" else set()
        # Formulas that the sentence names in passing. If one is the key, it may have been meant.
        self.mentions: list[list[Token]] = []
        # Whether it says more than the question's words and plain ones do.
        self.is_loose = False
        self.has_value = False
        # Whether a label may name only one of the values, or another than the one asked for.
        self.is_among_several = False
        # Parts have names of their own, and an objective goes by many.
        self._is_named = not question.parts and question.role not in _OBJECTIVES

    def value(self, clause: list[Token], is_any: bool = False) -> list[Token]:
        """The clause's value with its label, or nothing. With `is_any`, a mention will do."""
        has_words = any(token.kind in ("word", "pause") for token in clause)
        # In "with k = 4 it takes 6", k is no label.
        if not (has_words and spelt(clause[1:2]) == "=" and self.is_given(clause[:3])):
            self._check_label(clause)
        if has_words:
            clause = self._among_words(_pieces(clause), is_any)
            self._check_label(clause)
        self.has_value |= bool(clause)
        left, *members = split_at(clause, "=", "≈")
        is_asked = members and not is_name(left) and self.prompt.asks_for(_spaced(left))
        return clause[len(left) :] if is_asked and self.question.role != "equation" else clause

    def _check_label(self, clause: list[Token]) -> None:
        if self.has_value or not self._is_named or self.question.role == "equation":
            return
        clause = split_at(clause, ":")[-1]
        label, *rest = split_at(clause, *"=≈←∼≤≥", "is")
        is_bound = self.question.role == "bound" and spelt(label[:2]) in ("O(", "Θ(")
        is_unknown = any(token.text in sought_by(self.prompt).symbols for token in label)
        is_step = is_bound or (spelt(label[:2]) in ("e^", "it") and not is_unknown)
        # An update gives its own symbol a new value.
        is_update = "update" in self.prompt.asking.words and label and label[0].kind == "name"
        is_step |= bool(is_update and rest and spelt(rest[-1][:1]) == spelt(label))
        if not (label and rest) or self.is_among_several or is_step:
            return
        is_variate = clause[len(label)].text == "∼" and is_name(label)
        is_prose = any(
            label[at - 1].kind == "word" and label[at].spaced for at in outermost(label)[1:]
        )
        is_prose |= label[0].kind == "number" and label[-1].kind == "word"
        is_sum = label[1:] and all(token.kind not in ("name", "word") for token in label)
        is_sum = is_sum and label[0].kind != "reducer"
        text = typed(label)
        is_other = is_other_variate if is_variate else is_other_label
        is_declared = is_authors(label, self.question) and not name_of(text).variable
        if not (is_prose or is_sum or is_declared) and is_other(text, self.prompt):
            raise Misread(replace(label[0], text=spelt(label)), "may not be what is asked for")

    def is_given(self, run: list[Token]) -> bool:
        said = [token.text.lower() for token in run if token.text.isalpha() and token.text[1:]]
        return self.prompt.has_formula(_spaced(run)) and self.prompt.words >= {*map(base, said)}

    def without_aim(self, tokens: list[Token]) -> list[Token]:
        """In "it is least when p = 1" and "it holds if η < 1", the condition is the answer."""
        at = next((at for at, token in enumerate(tokens) if token.text in CONDITIONAL), 0)
        if not at or tokens[at - 1].kind != "word" or tokens[at].text in ("else", "otherwise"):
            return tokens
        is_aim = self.question.role == "equation" or base(tokens[at - 1].text) in words.AIMS
        if not is_aim or has_relation(tokens[:at]):
            return tokens
        return [*tokens[:at], replace(tokens[at], text="at"), *tokens[at + 1 :]]

    def _among_words(self, pieces: list[_Piece], is_any: bool) -> list[Token]:
        self._check_words(pieces)
        self._check_mentions(pieces)
        runs = [at for at, piece in enumerate(pieces) if not piece.word and not piece.is_placed]
        stated = [
            at
            for at in runs
            if (self._is_led_to(pieces, at) if is_any else not self._is_mention(pieces, at))
        ]
        self.mentions += [pieces[at].tokens for at in runs if at not in stated]
        if not stated and not self.has_value and self._is_description(pieces):
            return []
        if not stated:
            (self._check_ending if self.has_value else self._check_opening)(pieces)
            self._check_asked(pieces, [] if self.has_value else pieces, [])
            return []
        first, last = stated[0], stated[-1]
        # Two formulas with "is" between them are a chain.
        if last > first and not all(
            piece.word in words.COPULAS for piece in pieces[first + 1 : last]
        ):
            raise Misread(pieces[stated[1]].tokens[0], "does not fit in one formula")
        if not self._is_led_to(pieces, first):
            raise Misread(pieces[first - 1].tokens[0], "does not say that the answer follows")
        self._check_opening(pieces[:first], pieces[first])
        self._check_ending(pieces[last + 1 :], is_attached=True)
        self._check_asked(pieces, pieces[:first], pieces[last + 1 :])
        run = pieces[first].tokens + [EQUALS, *pieces[last].tokens] * (last > first)
        label = self._label(pieces[:first])
        if run[0].kind == "relation":
            return label + run
        return [*label, EQUALS, *run] if label and not pieces[first].has_sign else run

    def _is_description(self, pieces: list[_Piece]) -> bool:
        """Whether the words only say what kind of formula follows: "the weighted mean, …"."""
        said = self._said(pieces)
        if said[:1] != ["the"] or not said[1:] or not self.question.symbols.domains:
            return False
        is_noun = all(words.class_of(word) in words.MATTER - {"directions"} for word in said[1:])
        is_acting = not words.POSTFIX.isdisjoint(said)
        if not is_noun or is_acting or self.question.parts or self.prompt.new_in(said[-1:]) == []:
            return False
        self.is_loose = True
        return said[-1] in words.FORMULAS or not words.names_for(said[-1])

    def _check_asked(self, pieces: list[_Piece], before: list[_Piece], after: list[_Piece]) -> None:
        if self._is_named:
            said = self._said(before)
            said *= not (_is_method(said) or (said[:1] != ["the"] and ":" in said))
            said += [] if self._is_unit(after) else self._said(after)
            word = other_word(said, self.prompt, self.own)
            _refuse(pieces, [word], "is not in the question")

    def _is_unit(self, ending: list[_Piece]) -> bool:
        """Whether a value is followed only by things that the question has, as in "197 tokens"."""
        said, prompt = self._said(ending), self.prompt
        is_plural = len(said) == 1 and said[0].endswith("s") and not prompt.counted
        is_plural &= not self.question.words  # Among them is any unit that is asked for.
        return is_plural and not (prompt.new_in(said) or words.names_for(said[0]))

    def _said(self, pieces: list[_Piece]) -> list[str]:
        parts = ([p.word] if p.word in self.own else p.word.split("-") for p in pieces)
        return [part for each in parts for part in each]

    def _check_words(self, pieces: list[_Piece]) -> None:
        if len(pieces) > _MOST_WORDS:
            raise Misread(pieces[_MOST_WORDS].tokens[0], "makes the sentence too long")
        said = self._said(pieces)
        other_aim = words.sides(self.question.role)[1] & {"minimise", "maximise"}
        odd = [self.prompt.odd_word(said, self.own), *(w for w in said if base(w) in other_aim)]
        odd += [piece.word for piece in pieces if self.prompt.has_other_kind(piece.word)]
        _refuse(pieces, odd, "is not part of a plain answer")
        self.is_loose |= bool(self.prompt.new_in(said, self.own | {"bit", "bits"}))

    def _check_mentions(self, pieces: list[_Piece]) -> None:
        """The w of "the gradient in w" and the F1 of "the F1 score" say what the value is."""
        for piece in pieces if not self.question.parts else ():
            name = spelt(piece.tokens) * (not piece.word)
            is_other = name and piece.before == "wrt" and is_other_variable(name, self.prompt)
            if is_other or self.prompt.is_contrary(name.lower()):
                raise Misread(piece.tokens[0], "may not be what is asked for")

    def _is_mention(self, pieces: list[_Piece], at: int) -> bool:
        """The w of "the gradient in w is", or a formula of the question."""
        piece, run = pieces[at], pieces[at].tokens
        if self.question.role in ("set", "list") and not piece.after and run[0].kind == "number":
            return False  # It may be a member, though the question has it too.
        if piece.after and run[1:] and run[-1].text == "-":  # As in "k-means".
            run = run if run[-1].spaced and not run[2:] else run[:-1]
        # It is in a subject, as in "F1 score is", if a verb and another formula follow.
        is_subject = piece.after in words.VERBS or any(
            not later.word and (later.before in words.VERBS | words.LINKS or later.has_sign)
            for later in pieces[at + 2 :]
        )
        if piece.before in words.LINKS - words.CONSEQUENCES | {":", "we"}:
            return is_subject and piece.has_sign and self.is_given(run)
        if not at or piece.before in words.CONSEQUENCES:
            is_bare = run[0].kind == "number" and not self.prompt.has_phrase(
                spelt(run), piece.after
            )
            is_cut_off = piece.after in words.CONSEQUENCES | {"we"} and not piece.has_sign
            if not is_subject or (is_bare and not run[1:]) or is_cut_off:
                return False
        is_named = is_name(run) or re.fullmatch(r"R\^\{?\w\}?", spelt(run))
        return bool(is_named or (is_subject and is_label(run, self.question)) or self.is_given(run))

    def _is_led_to(self, pieces: list[_Piece], at: int) -> bool:
        """Whether the word before a formula leaves it as it is. Any other verb may act on it."""
        *earlier, before, last = ["", "", *(piece.word for piece in pieces[:at])]
        value, role, prompt = pieces[at], self.question.role, self.prompt
        if len(last) == 2 and last not in words.LINKS and self.question.symbols.stems >= set(last):
            return False  # The "an" of "is an + b" may be a product.
        if value.tokens[0].kind == "relation" or words.leads_to_value(before, last):
            is_place = last == "at" and base(before) not in words.AIMS and role != "equation"
            self.is_loose |= is_place
            # "At z = 2" says where, which answers only a question that asks so.
            is_where = is_place and value.has_sign and not before
            return not (is_where and prompt.text and "at" not in prompt.asking.said)
        if last not in words.PREPOSITIONS:
            is_counted = self._is_asked(value.after)
            is_verb = is_plain(last) or prompt.is_asked(last)
            is_noun = last in _BEFORE_A_VALUE or (self._is_asked(last) and before != "we")
            # "Row 4" counts no rows.
            is_noun &= base(last) not in prompt.counted or last.endswith("s")
            is_noun |= bool(words.names_for(last) and words.COPULAS.intersection(earlier))
            return value.has_sign or is_noun or base(last) == role or (is_counted and is_verb)
        if last == "of":  # "A margin of 2" is 2, and so is "the rank of A = 2".
            article = next((word for word in earlier[:-4:-1] if word in words.ARTICLES), "")
            is_sought = self._is_asked(before) or _is_sought(before, prompt)
            is_amount = (article in ("a", "an") and is_sought) or before == "order"
            return words.LINKS.isdisjoint(earlier) if value.has_sign else is_amount
        if last == "by" and prompt.asking.said[:2] in (["by", "what"], ["by", "how"]):
            return True
        is_claim = role == "equation" and value.has_sign
        return (is_claim and last in ("for", "in", "on", "by")) or (role, last) == ("bound", "in")

    def _is_asked(self, noun: str) -> bool:
        is_any = not self.prompt.text and bool(words.names_for(noun))
        return is_any or self.prompt.is_asked(noun) or bool({noun, base(noun)} & self.own)

    def _check_opening(self, opening: list[_Piece], value: _Piece | None = None) -> None:
        """The words before the value must state it, and state it of what the question asks."""
        said, prompt = self._said(opening), self.prompt
        is_supposed = said[:1] in (["if"], ["when"]) and said[1:2] != [""]
        if value and (is_supposed or (said[1:2] == ["it"] and said[0] in words.VERBS)):
            raise Misread(opening[0].tokens[0], "makes the answer a supposition")
        new = prompt.new_in([*takewhile(lambda word: word not in words.LINKS, said)], self.own)
        # A claim's own condition is the answer only if the claim is the question's.
        is_claim = self.question.role == "equation" and value and value.tokens[0].kind != "relation"
        if is_claim and said and said[-1] not in words.LINKS | words.GENERIC | {":"}:
            sides = [w for w in said if w in words.POSTFIX and w not in prompt.asking.said]
            _refuse(opening, prompt.new_in(said, self.own) + sides, "may not be what is asked for")
            if len(said) > 3 and len(telling(said)) == 1 and "it" not in said:
                _refuse(opening, telling(said), "may be said of something else")
        if said[:1] == ["for"] or "when" in said or "if" in said:
            _refuse(opening, new, "may limit the answer to one case")
        verbs = [at for at, word in enumerate(said) if word in words.COPULAS or word == ":"]
        is_equated = said[:1] == ["the"] if not value else value.tokens[0].kind == "relation"
        label = split_at(value.tokens, "=")[0] if value and value.has_sign else []
        # A label says what the value is, unless the question does not know it.
        is_labelled = label and (said[-1:] != ["is"] or self.is_given(label[:1]))
        if (is_equated and not verbs) or (verbs and value and not is_labelled):
            self._check_name(
                opening, said[: verbs[0 if said[-1] == ":" else -1]] if verbs else said
            )

    def _check_name(self, pieces: list[_Piece], said: list[str]) -> None:
        """What the value is said to be must be what is asked for."""
        start = next((at for at, word in enumerate(said) if word in _DETERMINERS), 0)
        if not (self.question.parts or said[:1] == [""] or _is_method(said[start:])):
            noun = other_noun(said[start:], self.prompt, self.own)
            _refuse(pieces, [noun], "may not be what is asked for")

    def _check_ending(self, ending: list[_Piece], is_attached: bool = False) -> None:
        """After the value may come its unit or a symbol's gloss, and then nothing new."""
        said, prompt = self._said(ending), self.prompt
        unit = [*takewhile(lambda word: words.class_of(word) in words.MATTER, said[:3])]
        rest = said[len(unit) :] if unit and not unit[-1].endswith("ed") else said
        if said[:1] == [""] and words.COPULAS.intersection(said[1:2]):
            rest = [word for word in said if words.is_direction(word)]
        rest = [*takewhile(lambda word: word not in ("any", "all", "some"), rest)]
        odd = [prompt.rival_in(said), *prompt.new_in(rest), *{"only"}.intersection(said[1:][-1:])]
        for piece in ending:  # "3 on the right" is not the first part.
            if names.spelling(spelt(piece.tokens)) in self.question.parts:
                raise Misread(piece.tokens[0], "comes after its value")
        conditions = (at for at, word in enumerate(said) if word in ("if", "when"))
        condition = said[next(conditions, len(said)) + 1 :]
        is_judged = not {"correct", "right", "true"}.isdisjoint(set(condition) - prompt.words)
        if is_judged or prompt.new_in(condition):
            raise Misread(ending[0].tokens[0], "may limit the answer to one case")
        if is_attached and said and self._is_scaled(ending):
            odd.append(said[0])
        _refuse(ending, [word for word in odd if word not in self.own], "may change the answer")
        if said[:1] == ["is"] and "the" in said[1:3]:
            # What the value is said to be has not been held against the question as a label has.
            _refuse(
                ending, [word for word in said if word in ("for", "that")], "may change the answer"
            )
            self._check_name(ending, said[1:])
        for piece in ending:
            if piece.tokens[0].kind == "number" and not (piece.has_sign or piece.is_placed):
                number = spelt(piece.tokens)
                if not (
                    prompt.has_phrase(number, piece.after)
                    or prompt.has_phrase(piece.before, number)
                ):
                    raise Misread(piece.tokens[0], "does not fit in one formula")

    def _is_scaled(self, ending: list[_Piece]) -> bool:
        """Whether the words make the value a measure of something, as in "2 of the mean"."""
        first, prompt = ending[0].word, self.prompt
        noun = next((piece for piece in ending if not is_plain(piece.word)), None)
        if noun and noun.word and f"{first} the {noun.word}" in prompt.asking.text:
            return False
        if first in ("of", "from", "to", "by"):
            return (
                first == "of"
                if not noun
                else bool(words.names_for(noun.word) or is_name(noun.tokens))
            )
        # A count must be of what the question counts.
        unit = [*takewhile(lambda word: word and not _is_idle(word), self._said(ending))]
        counted = set() if self.question.parts else prompt.counted - {"times"}
        if unit and re.search(rf"of (?:one|each|a single) {unit[0][:-1]}\b", prompt.sought):
            return True  # The cost of one iteration is no number of iterations.
        counted |= {"value"} if "number" in counted else set()
        is_other = counted and unit and not any(words.sides(word)[0] & counted for word in unit)
        return first in words.POSTFIX or bool(is_other and unit[-1].endswith("s"))

    def _label(self, opening: list[_Piece]) -> list[Token]:
        """A name that is the whole subject. Of several parts, the subject must say which it is."""
        subject = [p for p in opening if not is_plain(p.word) or p.word in self.question.parts]
        subject = [piece for piece in subject if piece.word != ":"]
        named = [piece.tokens for piece in subject if not piece.word and is_name(piece.tokens)]
        if not self.question.parts:
            is_whole = all(p in subject or p.word in words.LINKS or p.word == ":" for p in opening)
            return named[0] if named and len(subject) == 1 and is_whole else []
        is_plural = any(piece.word == "are" for piece in opening)
        nouns = [piece.word for piece in subject if piece.word and not is_plural]
        texts = [*map(spelt, named[-1:]), *nouns]
        texts += [noun[0] for noun in nouns if base(noun) in ("weight", "bias")]
        texts += [f"{noun}({spelt(name)})" for noun in nouns for name in named]
        parts = {names.spelling(text) for text in texts} & set(self.question.parts)
        label = parts.pop() if len(parts) == 1 else "".join(texts)
        return [Token("name", label, subject[0].tokens[0].position)] if label else []


def _is_sought(noun: str, prompt: Prompt) -> bool:
    return bool(sought_by(prompt).symbols and telling([noun])) and not other_noun([noun], prompt)


def _is_idle(word: str) -> bool:
    """A plain word is a noun in the plural, as "steps" is."""
    return is_plain(word) and (word in words.PLAIN or not word.endswith("s"))


def _is_method(said: list[str]) -> bool:
    """Whether the words say how the value was found, as "by symmetry" and "using NumPy" do."""
    return bool(re.fullmatch(r"by|from|\w+ing|computed|found|solved", "".join(said[:1])))


def _refuse(pieces: list[_Piece], odd: list[str], problem: str) -> None:
    if word := next(filter(None, odd), ""):
        piece = next(piece for piece in pieces if word.split(" ")[0] in piece.word)
        raise Misread(replace(piece.tokens[0], text=word), problem)


def _pieces(tokens: list[Token]) -> list[_Piece]:
    """The words of cases belong to their formula. A function with nothing to act on is a word."""
    outer = outermost(tokens)
    has_cases = sum(tokens[at].text in ("if", "when") for at in outer) > 1
    has_cases |= any(tokens[at].text in ("else", "otherwise") for at in outer)
    of_cases = CONDITIONAL | {",", ";", "\n", "and", "or"} if has_cases else ()
    spoken = [
        at
        for at in outer
        if tokens[at].kind in ("word", "pause") and not is_numpy_where(tokens, at)
        if tokens[at].text not in of_cases
    ]
    pieces = []
    for before, at in pairwise([-1, *spoken, len(tokens)]):
        run = tokens[before + 1 : at]
        bare = [token for token in run if token.text != "-"]
        if bare and all(t.kind in ("function", "reducer") and t.text.isalpha() for t in bare):
            pieces += [_Piece(token.text.lower(), [token]) for token in bare]
        elif run:
            pieces.append(_Piece("", run))
        if at < len(tokens):
            pieces.append(_Piece(tokens[at].text, [tokens[at]]))
    for first, second in pairwise(pieces):
        first.after, second.before = second.word, first.word
    return pieces


def _spaced(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)


def is_numpy_where(tokens: list[Token], at: int) -> bool:
    is_bracket = spelt(tokens[at + 1 : at + 2]) == "("
    return tokens[at].text == "where" and is_bracket and not tokens[at + 1].spaced
