"""Find the value in a clause, and account for all else that the clause holds.

Its words must be of a harmless class. Its other formulas must be mentions: names, or the question's
own. Word order counts only beside the value, where a preposition may act on it.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from autograder.maths.read import names, words
from autograder.maths.read.chains import EQUALS
from autograder.maths.read.labels import is_label, is_name
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import Misread, Token, outermost, spelt, split_at
from autograder.maths.read.words import base, is_plain

CONDITIONAL = frozenset({"if", "when", "for", "else", "otherwise"})
_NO_FIT = "does not fit in one formula"
_SCALING = frozenset({"of", "from", "to", "by"})
_AIMS = words.sides("maximise")[0] | words.sides("minimise")[0]
_CONDITIONS = frozenset({"if", "when", "for"})
# If the question has such words, "at most 3" or "at least 3" gives the value that it asks for.
_LIMITS = {
    "≤": re.compile(r"(?i)\b(?:maximum|largest) (?:possible )?(?:number|value)|at most\W*$"),
    "≥": re.compile(r"(?i)\b(?:minimum|smallest|fewest) |at least\W*$|how many.*(?:need|requir)"),
}
_NOUNS = words.ARTICLES | frozenset(
    """answer result solution value formula expression equation form number total vector matrix
    function point line use uses used us it""".split()
)
_PRONOUNS = frozenset({"we", "i", "it"})
_MOST_WORDS = 120
_POSTFIX = frozenset("inverse transpose prime bar dot cross conjugate norm complement".split())
_ANY = frozenset({"any", "all", "some", "example"})
_VERBS = words.COPULAS | {":", "has", "can", "will", "must", "should", "satisfies"}
# A number after one of these points to a place.
_PLACES = frozenset(
    """equation strategy method model part question problem exercise section lecture theorem
    lemma figure table slide chapter case""".split()
)


@dataclass(slots=True)
class _Piece:
    """A word, or else a run of mathematics."""

    word: str
    tokens: list[Token]

    @property
    def has_sign(self) -> bool:
        return any(self.tokens[at].kind == "relation" for at in outermost(self.tokens))


class Sentence:
    """Takes the words off each clause in turn, and keeps note of what they say."""

    def __init__(self, question: Question) -> None:
        self.question, self.prompt = question, question.prompt
        self.own = question.words | question.unit | {question.role, "if", ":", "\n"}
        self.own |= self.prompt.counted & {"times", "more"}
        self.own |= {"order", "upper", "worst"} if question.role == "bound" else set()
        # Formulas that the sentence names in passing. If one is the key, it may have been meant.
        self.mentions: list[list[Token]] = []
        # Whether it says more than the question's words and plain ones do.
        self.is_loose = False
        # Numbers that have no part to play, unless one is the value.
        self.strays: list[Token] = []
        self.has_value = False

    def value(self, clause: list[Token], is_any: bool = False) -> list[Token]:
        """The clause's value with its label, or nothing. With `is_any`, a mention will do."""
        if any(token.kind in ("word", "pause") for token in clause):
            clause = self._among_words(_pieces(clause), is_any)
        self.has_value |= bool(clause)
        left, *members = split_at(clause, "=", "≈")
        is_asked = members and not is_name(left) and self.prompt.asks_for(_spaced(left))
        return clause[len(left) :] if is_asked and self.question.role != "equation" else clause

    def is_given(self, run: list[Token]) -> bool:
        said = [token.text.lower() for token in run if token.text.isalpha() and token.text[1:]]
        return self.prompt.has_formula(_spaced(run)) and self.prompt.words >= {*map(base, said)}

    def without_aim(self, tokens: list[Token]) -> list[Token]:
        """In "it is least when p = 1" and "it holds if η < 1", the condition is the answer."""
        at = next((at for at, token in enumerate(tokens) if token.text in CONDITIONAL), 0)
        if not at or tokens[at - 1].kind != "word" or tokens[at].text in ("else", "otherwise"):
            return tokens
        is_aim = self.question.role == "equation" or base(tokens[at - 1].text) in _AIMS
        if not is_aim or any(token.kind == "relation" for token in tokens[:at]):
            return tokens
        return [*tokens[:at], replace(tokens[at], text="at"), *tokens[at + 1 :]]

    def _among_words(self, pieces: list[_Piece], is_any: bool) -> list[Token]:
        if len(pieces) > _MOST_WORDS:
            raise Misread(pieces[_MOST_WORDS].tokens[0], "makes the sentence too long")
        said = [piece.word for piece in pieces]
        self._check_words(pieces)
        runs = [at for at, word in enumerate(said) if not word and not _is_placed(pieces, at)]
        if is_any:
            stated = [at for at in runs if self._is_introduced(pieces, at)]
        else:
            stated = [at for at in runs if not self._is_mention(pieces, at)]
        if not stated:
            self._check_beside(pieces, is_after=self.has_value)
            self._check_numbers(pieces)
            return []
        first, last = stated[0], stated[-1]
        # Two formulas with "is" between them are a chain.
        is_chain = len(stated) == 2 and words.COPULAS.issuperset(said[first + 1 : last])
        if last > first and (is_any or not is_chain):
            raise Misread(pieces[stated[1]].tokens[0], _NO_FIT)
        if not self._is_introduced(pieces, first):
            raise Misread(pieces[first - 1].tokens[0], "does not say that the answer follows")
        self._check_opening(pieces[:first], is_labelled=pieces[first].has_sign)
        # "The loss is least at w = 0" gives no loss, and nor does "the loss takes 3 steps".
        is_place = said[first - 1] == "at" and pieces[first].has_sign
        is_place |= said[first - 1] in ("costs", "takes", "needs", "requires")
        self._check_beside(pieces[:first] * (not is_place), is_after=False)
        self._check_unit(pieces[last + 1 :])
        self._check_beside(pieces[last + 1 :], is_after=True)
        self._check_numbers(pieces[last + 1 :])
        run = pieces[first].tokens + [EQUALS, *pieces[last].tokens] * (last > first)
        limit = _LIMITS.get(run[0].text)
        run = run[1:] if limit and run[1:] and limit.search(self.prompt.asking.text) else run
        label = self._label(pieces[:first])
        if label and (run[0].kind == "relation" or not pieces[first].has_sign):
            return [*label, EQUALS, *run[run[0].kind == "relation" :]]
        return run

    def _check_opening(self, opening: list[_Piece], is_labelled: bool) -> None:
        """The words before the value must state it, and state it of what the question asks."""
        said, prompt = [piece.word for piece in opening], self.prompt
        is_supposed = said[:1] in (["if"], ["when"]) and (not said[1:] or said[1])
        if is_supposed or (said[1:2] == ["it"] and said[0] in _VERBS | {"would"}):
            raise Misread(opening[0].tokens[0], "makes the answer a supposition")
        content = [word for word in said if word.isalpha() and not is_plain(word)]
        if is_labelled or not prompt.text or any(map(self._is_asked, content)):
            return
        # Talk of other people or of the past has everyday words, and names nothing that is asked.
        odd = [word for word in prompt.new_in(content) if words.class_of(word) == "everyday"]
        if said[-1:] in (["is"], ["are"]) and _NOUNS.isdisjoint({*said} - {"the", "number"}):
            odd += [word for word in content if prompt.has_count(word)]
        if odd:
            raise Misread(opening[said.index(odd[0])].tokens[0], "may not be what is asked for")

    def _check_words(self, pieces: list[_Piece]) -> None:
        said = [part for piece in pieces for part in self._parts(piece.word)]
        other_aim = words.sides(self.question.role)[1] & {"minimise", "maximise"}
        odd = self.prompt.odd_word(said, self.own)
        if odd := odd or next((word for word in said if base(word) in other_aim), ""):
            piece = next(piece for piece in pieces if odd.split()[0] in piece.word)
            raise Misread(replace(piece.tokens[0], text=odd), "is not part of a plain answer")
        said = [word for word in said if word.isalpha() and base(word) != "bit"]
        self.is_loose |= bool(self.prompt.new_in(said, self.own))

    def _parts(self, word: str) -> list[str]:
        return [word] if word in self.own else word.split("-")

    def _is_mention(self, pieces: list[_Piece], at: int) -> bool:
        """The w of "the gradient in w is", a formula of the question, or the 3 of "3 decimals"."""
        run, said = pieces[at].tokens, ["", *(piece.word for piece in pieces), ""]
        before, after = said[at], said[at + 2]
        if after and run[1:] and run[-1].text == "-":  # As in "k-means".
            run = run[:-1] if len(run) > 2 or not run[-1].spaced else run
        is_number = len(run) == 1 and run[0].kind == "number"
        is_number &= not (after and self.prompt.has_phrase(run[0].text, after))
        is_linked = before in words.LINKS - words.CONSEQUENCES or before == ":"
        if (is_linked and not (after and pieces[at].has_sign)) or (is_number and not at):
            return False
        is_first = not at or before in words.LINKS
        if before in _PRONOUNS or (
            after in _PRONOUNS | words.CONSEQUENCES and is_first and not run[2:]
        ):
            return False
        # It is in a subject, as in "F1 score is", if a verb and another formula follow.
        is_subject = after in _VERBS or any(
            not later.word and (link in _VERBS | words.LINKS or later.tokens[0].kind == "relation")
            for link, later in zip(said[at + 2 :], pieces[at + 2 :], strict=False)
        )
        if is_first and not is_subject:
            return False
        is_named = is_name(run) or re.fullmatch(r"R\^\{?\w\}?", spelt(run))
        return bool(is_named or (is_subject and is_label(run, self.question)) or self.is_given(run))

    def _is_introduced(self, pieces: list[_Piece], at: int) -> bool:
        """Whether the words before a formula leave it as it is, which "the mean of" does not."""
        *earlier, before, last = ["", "", *(piece.word for piece in pieces[:at])]
        if len(last) == 2 and last not in words.LINKS and self.question.symbols.stems >= set(last):
            return False  # The "an" of "is an + b" may be a product.
        if pieces[at].tokens[0].kind == "relation" or words.leads_to_value(before, last):
            is_aim = base(before) in _AIMS or self.question.role == "equation"
            self.is_loose |= last == "at" and not is_aim
            return True
        if self.question.role == "bound" and (last == "in" or before == "order"):
            return True
        if last not in words.PREPOSITIONS:
            return pieces[at].has_sign or self._is_noun_for(pieces, at)
        if pieces[at].has_sign:  # As in "the rank of A = 2", and "it holds for x < 2".
            is_equation = self.question.role == "equation" and last in ("for", "in", "on", "by")
            return is_equation or (last == "of" and words.LINKS.isdisjoint(earlier))
        # "A margin of 2" is 2, but "the margin of 2" and "a function of 2" need not be.
        article = next((word for word in earlier[:-4:-1] if word in words.ARTICLES), "")
        return last == "of" and article in ("a", "an") and self._is_asked(before)

    def _is_noun_for(self, pieces: list[_Piece], at: int) -> bool:
        """Any verb may act on a value, so the word beside it must say what it is or counts."""
        last, after = pieces[at - 1].word, "".join(piece.word for piece in pieces[at + 1 : at + 2])
        is_counted = base(after) in self.prompt.counted | self.question.unit - {""}
        is_verb = is_plain(last) or base(last) in self.prompt.asking.words
        return (
            self._is_asked(last)
            or last in _NOUNS
            or base(last) in _AIMS & self.own
            or (is_counted and is_verb)
        )

    def _is_asked(self, noun: str) -> bool:
        asked = self.prompt.quantities | self.prompt.asking.words | self.question.words
        is_quantity = bool(words.names_for(noun)) and not self.prompt.quantities
        return not is_plain(noun) and (base(noun) in asked or is_quantity or noun in self.own)

    def _check_unit(self, rest: list[_Piece]) -> None:
        """What directly follows the value must not scale it, as in "2 of the mean"."""
        first, counted = "".join(piece.word for piece in rest[:1]), self.prompt.counted
        noun = next((piece for piece in rest if not is_plain(piece.word)), None)
        if not noun:
            is_scaled = first == "of"
        elif noun.word and f"{first} the {noun.word}" in self.prompt.asking.text:
            is_scaled = False
        else:
            is_measure = words.names_for(noun.word) or (not noun.word and is_name(noun.tokens))
            is_scaled = first in words.COMPARING or (first in _SCALING and bool(is_measure))
        # The layers are not what is counted, if there are "2 layers" of some neurons.
        if counted and base(first) not in counted and first.endswith("s"):
            is_scaled |= self.prompt.has_count(first)
        if is_scaled or first in _POSTFIX:
            raise Misread(rest[0].tokens[0], "may make the answer a measure of something else")

    def _check_beside(self, pieces: list[_Piece], is_after: bool) -> None:
        """No other quantity may be named, and no condition but the question's own."""
        said = [piece.word for piece in pieces]
        skipped = ("expected", "that", "which") if is_after else ("expected",)
        rival = self.prompt.rival_in([word for word in said if word not in skipped])
        if rival and rival not in self.own:
            raise Misread(pieces[said.index(rival)].tokens[0], "may not be what is asked for")
        start = next((at for at, word in enumerate(said) if word in _CONDITIONS), len(said))
        limits = [*takewhile(lambda word: is_after or word not in words.LINKS, said[start:])]
        if limits[:1] == ["for"] and ((start and not is_after) or set(limits[1:2]) & _ANY):
            limits = []  # As in "the update for the centre".
        limits += [word for word in said if is_after and words.is_direction(word)]
        if new := self.prompt.new_in([word for word in limits if word.isalpha()], self.own):
            raise Misread(pieces[said.index(new[0])].tokens[0], "may limit the answer to one case")
        self.mentions += [piece.tokens for piece in pieces if not piece.word]

    def _check_numbers(self, pieces: list[_Piece]) -> None:
        """Outside a subject, a number of the question must stand in the question's own phrase."""
        said = ["", *(piece.word for piece in pieces), ""]
        for at, piece in enumerate(pieces):
            if piece.tokens[0].kind != "number" or piece.has_sign or _is_placed(pieces, at):
                continue
            before, number, after = said[at], spelt(piece.tokens), said[at + 2]
            if not (
                self.prompt.has_phrase(number, after) or self.prompt.has_phrase(before, number)
            ):
                self.strays.append(piece.tokens[0])

    def _label(self, opening: list[_Piece]) -> list[Token]:
        """A name that is the whole subject. Of several parts, the subject must say which it is."""
        subject = [piece for piece in opening if not is_plain(piece.word) and piece.word != ":"]
        named = [piece.tokens for piece in subject if not piece.word and is_name(piece.tokens)]
        if not self.question.parts:
            is_whole = all(p in subject or p.word in words.LINKS or p.word == ":" for p in opening)
            return named[0] if named and len(subject) == 1 and is_whole else []
        nouns = [piece.word for piece in subject if piece.word]
        texts = [*map(spelt, named[-1:]), *nouns]
        texts += [f"{noun}({spelt(name)})" for noun in nouns for name in named]
        parts = {names.spelling(text) for text in texts} & set(self.question.parts)
        label = parts.pop() if len(parts) == 1 else "".join(texts)
        return [Token("name", label, subject[0].tokens[0].position)] if label else []


def _is_placed(pieces: list[_Piece], at: int) -> bool:
    """Whether this is the 3 of "to 3 decimals" or "by equation (3)"."""
    said = ["", *(piece.word for piece in pieces), ""]
    is_number = re.fullmatch(r"\(?[\d.]+\)?|\([a-z]\)", spelt(pieces[at].tokens))
    return bool(is_number) and (said[at] in _PLACES or said[at + 2] in words.ROUNDING)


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
    return pieces


def _spaced(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)


def is_numpy_where(tokens: list[Token], at: int) -> bool:
    is_bracket = spelt(tokens[at + 1 : at + 2]) == "("
    return tokens[at].text == "where" and is_bracket and not tokens[at + 1].spaced
