"""The one plain sentence around a formula: harmless words, and a link that leads to the answer."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from autograder.maths.read import names, words
from autograder.maths.read.chains import EQUALS
from autograder.maths.read.labels import is_label, is_name
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import Misread, Token, outermost, spelt, split_at

CONDITIONAL = frozenset({"if", "when", "for", "else", "otherwise"})
_AIMS = {role: words.spellings(role) for role in ("minimise", "maximise")}
_NOT_PLAIN = "is not part of a plain answer"

# Before the answer.
_JOINING = frozenset({",", ":", "\n", "and", "with", "when"})
_NOT_BEFORE_A_MENTION = words.LINKS | {"we", "i", "it", "they", "you"}
_AFTER_A_SUBJECT = words.COPULAS | {":", "has", "can", "will", "must", "should", "satisfies"}
_BEFORE_DERIVING = words.CONSEQUENCES | {",", "and", "now", "after"}
_AFTER_DERIVING = {",", "we", "i", "gives", "yields", "leads", "leaves"}
_NOT_IN_DERIVING = words.DOUBTS | words.NEGATIONS | {*". ; ? or but if answer mistake".split()}
_RELATIVE = frozenset("above below under within between from after".split())
_NAMING_IT = words.ARTICLES | words.GENERIC | {"following"}
_NO_VERBS = words.PREPOSITIONS.union(words.ARTICLES, words.SETTING, words.GENERIC, _RELATIVE)

# After the answer, and what it counts.
_UNFINISHED = frozenset("now still need compute calculate find determine obtain get".split())
_IN_AN_ENDING = words.PLAIN.union(
    words.AFTER, words.UNITS, words.SETTING, "average when some :".split()
)
_BEFORE_A_NAME = words.UNITS.union("for fixed given wrt all of in input".split())
_CONTINUING = words.COPULAS | frozenset(
    """in for on at to as of under after when which wrt given by using from minimises minimizes
    maximises maximizes solves satisfies""".split()
)
_OPENING_AN_ASIDE = _CONTINUING.union(
    words.LINKS - words.VERBS, words.ARTICLES, words.AFTER, ("it", "we", "i", "see")
)


@dataclass(slots=True)
class _Piece:
    """A word, or else a run of mathematics. It starts at the position `start`."""

    word: str
    tokens: list[Token]
    start: int

    @property
    def has_sign(self) -> bool:
        return any(self.tokens[at].kind == "relation" for at in outermost(self.tokens))


class Sentence:
    """Takes the words off each clause, and keeps note of what they say of its formula."""

    def __init__(self, question: Question) -> None:
        self.question, self.prompt = question, question.prompt
        self.own, self.aims = question.words, _AIMS.get(question.role, set())
        # An objective that is said to be maximised is not one to minimise.
        self.other_aims = set().union(*_AIMS.values()) - self.aims if self.aims else set()
        # Formulas that the sentence names in passing. If one is the key, it may have been meant.
        self.mentions: list[list[Token]] = []

    def without_opening(self, tokens: list[Token]) -> list[Token]:
        """From the first formula on, if all before it is plain, however many commas it has."""
        if not tokens or tokens[0].kind != "word":
            return tokens
        if self.question.role == "equation":  # Here "if" brings in the answer, and no cases.
            tokens = [replace(t, text="when") if t.text == "if" else t for t in tokens]
        pieces = _pieces(tokens)
        try:
            label, at = self._opening(pieces)
        except Misread:
            return tokens
        return _labelled(label, tokens[pieces[at].start :])

    def formula(self, clause: list[Token]) -> list[Token]:
        """The clause's one run of mathematics, with its label."""
        if any(token.kind in ("word", "pause") for token in clause):
            pieces = _pieces(clause)
            label, at = self._opening(pieces)
            self._check_ending(pieces[at + 1 :], is_share=pieces[at].tokens[-1].text == "%")
            clause = _labelled(label, pieces[at].tokens)
        left, *members = split_at(clause, "=", "≈")
        is_asked = members and not is_name(left) and self.prompt.asks_for(_spaced(left))
        return clause[len(left) :] if is_asked and self.question.role != "equation" else clause

    def is_aside(self, clause: list[Token]) -> bool:
        """Whether a clause only goes on with the sentence, as "which is the minimum" does."""
        pieces = _pieces(clause)
        is_command = pieces[0].word not in _OPENING_AN_ASIDE | self.own and len(pieces) > 1
        if is_command or any(self._is_introduced(pieces, at) for at in range(len(pieces))):
            return False
        try:
            self._check_rest(pieces)
        except Misread:
            return False
        return True

    def is_given(self, run: list[Token]) -> bool:
        return self.prompt.is_repeated_by(_spaced(run))

    def _opening(self, pieces: list[_Piece]) -> tuple[list[Token], int]:
        """The label that the words give, and the place of the formula that they lead up to."""
        told = _derivation(pieces)
        for at, piece in enumerate(pieces):
            if at in told:
                continue
            if piece.word:
                if piece.word not in _JOINING and not self._is_harmless(pieces, at, words.BEFORE):
                    raise Misread(piece.tokens[0], _NOT_PLAIN)
            elif not self._is_mention(pieces, at):
                break
        else:
            raise Misread(pieces[-1].tokens[0], "is followed by no formula")
        if not self._is_introduced(pieces, at):
            raise Misread(pieces[at - 1].tokens[0], "does not say that what follows is the answer")
        subject = _subject(pieces[told.stop : at])
        self._check_subject(subject, pieces[at - 1].word in words.COPULAS)
        self.mentions += [piece.tokens for piece in pieces[:at] if not piece.word]
        has_label = pieces[at].has_sign and pieces[at].tokens[0].kind != "relation"
        return [] if has_label else self._label(subject), at

    def _is_harmless(self, pieces: list[_Piece], at: int, known: frozenset[str]) -> bool:
        if pieces[at].word in self.other_aims:
            return False
        word = pieces[at].word.removesuffix("'s") if pieces[at].word not in known else ""
        parts = word.split("-")
        if not word or word in self.own or word in self.prompt.words:
            return True
        if all(part in known or part in self.prompt.words for part in parts):
            return True
        return word in words.REFERENCES and [each.word for each in pieces[at + 1 : at + 2]] == [""]

    def _is_mention(self, pieces: list[_Piece], at: int) -> bool:
        """The w of "the gradient in w is", or a formula that is the question's own."""
        run, said = pieces[at].tokens, [piece.word for piece in pieces]
        before, after = said[at - 1] if at else ".", "".join(said[at + 1 : at + 2])
        if not any(self._is_introduced(pieces, k) for k in range(at + 1, len(pieces))):
            return False
        is_subject = after in _AFTER_A_SUBJECT and before not in words.COPULAS | {":"}
        if after in words.SUBJECTS and before not in words.COPULAS:  # As in "F1 score", "k-means".
            is_subject, run = True, run[:-1] if run[1:] and run[-1].text == "-" else run
        is_subject &= run[0].kind != "number" or len(run) > 1
        if not is_subject and (before in _NOT_BEFORE_A_MENTION or before in ".,:\n"):
            return False
        if is_name(run) or re.fullmatch(r"R\^\{?\w\}?", spelt(run)):
            return True
        if is_subject and is_label(run, self.question):
            return True
        is_counting = before in words.REFERENCES or after in words.ROUNDING
        is_counting |= before == "the" and after in words.UNITS
        if is_counting and re.fullmatch(r"\(?[\d.]+\)?|\([a-z]\)", spelt(run)):
            return True
        inside = _pieces(run[1:-1]) if spelt([run[0], run[-1]]) == "()" else []
        if inside and all(piece.word for piece in inside):
            return all(self._is_harmless(inside, k, words.BEFORE) for k in range(len(inside)))
        return self.is_given(run)

    def _is_introduced(self, pieces: list[_Piece], at: int) -> bool:
        """Whether this is a formula, and the words before it say that it is the answer."""
        if pieces[at].word:
            return False
        said, has_sign = [piece.word for piece in pieces[:at]], pieces[at].has_sign
        last = "".join(said[-1:])
        if len(last) == 2 and last not in words.LINKS and self.question.symbols.stems >= set(last):
            return False  # The "an" of "is an + b" may be a product.
        is_set_off = said[-1:] in ([":"], ["\n"], [","])
        while said and said[-1] in (":", "\n", "us"):
            said.pop()
        if not said or self._ends_in_link(said, pieces[at : at + 2]):
            return True
        if said[-1] in _RELATIVE and not is_set_off:
            return False
        if self.question.role == "equation" and has_sign:
            return True  # It says all by itself: "the line x = 2", "it converges when η < 1".
        verb = max((k for k, word in enumerate(said) if word in words.VERBS), default=-1)
        if verb < 0 or not words.CONSEQUENCES.isdisjoint(said[verb:]):
            is_condition = said[-1] in words.PREPOSITIONS - {"to", "by", "of"} | {"when", "and"}
            return is_set_off or said[-1] in words.LINKS or (has_sign and not is_condition)
        # Only a name for the answer may stand between the verb and the formula.
        between = set(said[verb + 1 :]) - words.LINKS
        if is_set_off or has_sign:
            return between.isdisjoint(words.PREPOSITIONS - {"by"} | {"when", "and"})
        return between <= _NAMING_IT

    def _ends_in_link(self, said: list[str], rest: list[_Piece]) -> bool:
        """Whether the last words lead straight to a value, as "is" and "comes to" do."""
        before, last = ["", *said][-2:]
        symbols = self.question.symbols
        if before in words.PHRASAL_LINKS.get(last, ()):
            return True
        amounts = words.AMOUNTS | self.prompt.measures
        if last == "of":  # "A total of 3" is 3, but "the gradient of f = x" is not x.
            article = next((word for word in said[:-5:-1] if word in words.ARTICLES), "")
            return before in (amounts if article in ("a", "an") else ("total", "value"))
        if last in amounts and before in ("with", "has", "have", "gets"):
            return True
        # Any verb may lead to a count, as in "we train 5 models".
        is_count = not symbols.domains and rest[-1].word in self.prompt.units | {"of", "times"}
        is_verb = last in words.GRAMMAR or last in self.prompt.asking.words
        if is_count and is_verb and last not in _NO_VERBS:
            return True
        return last in words.VERBS or last in self.aims

    def _check_subject(self, subject: list[_Piece], is_equated: bool = False) -> None:
        said = [piece.word for piece in subject]
        if rival := self.prompt.rival_in(said) or (is_equated and self.prompt.given_in(said)):
            token = next(piece.tokens[0] for piece in subject if rival in piece.word)
            raise Misread(token, "may not be what the question asks for")

    def _label(self, subject: list[_Piece]) -> list[Token]:
        """A name that is the whole subject. Of several parts, the subject must say which it is."""
        named = [piece.tokens for piece in subject if not piece.word and is_name(piece.tokens)]
        if not self.question.parts:
            return named[0] if named and len(subject) == 1 else []
        nouns = [piece.word for piece in subject if piece.word and piece.word not in words.PLAIN]
        texts = [*map(spelt, named[-1:]), *nouns]
        texts += [f"{noun}({spelt(name)})" for noun in nouns for name in named]
        parts = {names.spelling(text) for text in texts} & set(self.question.parts)
        label = parts.pop() if len(parts) == 1 else "".join(texts)
        return [Token("name", label, subject[0].tokens[0].position)] if label else []

    def _check_ending(self, pieces: list[_Piece], is_share: bool) -> None:
        """What the answer counts may follow it, and then a phrase that cannot scale it."""
        counts = (self.question.unit or self.prompt.units) | self.own
        if is_share and pieces and pieces[0].word in ("chance", "probability", "accuracy"):
            self._check_subject(pieces[:1])
            counts |= {pieces[0].word}
        at = 0
        while at < len(pieces) and (pieces[at].word in words.AFTER or pieces[at].word in counts):
            at += 1
        rest = pieces[at:]
        if rest and rest[0].word not in _CONTINUING:
            problem = _NOT_PLAIN if rest[0].word else "does not fit in one formula"
            raise Misread(rest[0].tokens[0], problem)
        if rest and rest[0].word == "of" and not at:  # 10% of the points, but not of the variance.
            whole = next((p.word for p in rest if p.word not in words.PLAIN | {"available"}), "")
            if whole not in (counts - {"error", "weight"}) | self.prompt.whole:
                raise Misread(rest[0].tokens[0], "may make the answer a share of something else")
        self._check_rest(rest)

    def _check_rest(self, pieces: list[_Piece]) -> None:
        """Other quantities may be named only to say that the answer is one."""
        known = _IN_AN_ENDING
        self._check_subject([piece for piece in pieces if piece.word != "expected"])
        for at, piece in enumerate(pieces):
            before = pieces[at - 1].word if at else ""
            if piece.word in words.COPULAS:
                known = known | words.SUBJECTS
            elif (piece.word == "which" and at) or piece.word in _UNFINISHED:
                raise Misread(piece.tokens[0], _NOT_PLAIN)
            elif piece.word:
                if not self._is_harmless(pieces, at, known):
                    raise Misread(piece.tokens[0], _NOT_PLAIN)
            elif self._is_passing(piece, before, pieces[at + 1 : at + 2]):
                self.mentions.append(piece.tokens)
            else:
                raise Misread(piece.tokens[0], "does not fit in one formula")

    def _is_passing(self, run: _Piece, before: str, after: list[_Piece]) -> bool:
        """The 3 of "to 3 decimals", the j of "for fixed j", or a condition of the question."""
        if after and after[0].word in words.ROUNDING:
            return spelt(run.tokens).isdecimal()
        if before in _BEFORE_A_NAME and is_name(run.tokens):
            return True
        is_placed = before in ("for", "when", "at", "after", "given") or before in words.SUBJECTS
        if spelt(run.tokens).isdecimal() and after:  # "For 1 toss" is no part of "1 head".
            is_placed &= f"{spelt(run.tokens)} {after[0].word}" in self.prompt.text
        return is_placed and self.is_given(run.tokens)


def _pieces(tokens: list[Token]) -> list[_Piece]:
    """The words of cases belong to their formula. A function with nothing to act on is a word."""
    outer = outermost(tokens)
    has_cases = sum(tokens[at].text in ("if", "when", "else", "otherwise") for at in outer) > 1
    has_cases |= any(tokens[at].text in ("if", "else", "otherwise") for at in outer)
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
            pieces += [_Piece(token.text.lower(), [token], before + 1) for token in bare]
        elif run:
            pieces.append(_Piece("", run, before + 1))
        if at < len(tokens):
            pieces.append(_Piece(tokens[at].text, [tokens[at]], at))
    return pieces


def _derivation(pieces: list[_Piece]) -> range:
    """The places of "using the product rule" or "setting ∇L = 0", which may have any nouns.

    How a result was reached does not change it, unless the clause speaks of the answer itself.
    """
    said = [piece.word for piece in pieces]
    start = next((at for at, word in enumerate(said) if word not in _BEFORE_DERIVING), 0)
    ends = (at for at in range(start + 1, len(said) - 1) if said[at] in _AFTER_DERIVING)
    end = next(ends, 0)
    if said[start] not in words.DERIVING or not _NOT_IN_DERIVING.isdisjoint(said[:end]):
        return range(0)
    if said[end - 1 : end + 2] == ["", ",", ""] and not pieces[end - 1].has_sign:
        return range(0)  # "From 1, 2" is a list.
    # An equation may define a name that the answer goes on to use.
    equations = [split_at(piece.tokens, "=")[0] for piece in pieces[:end] if piece.has_sign]
    defined = {left[0].text for left in equations if is_name(left)}
    used = {token.text for piece in pieces[end:] for token in split_at(piece.tokens, "=")[-1]}
    return range(0 if defined & used else end)


def _subject(opening: list[_Piece]) -> list[_Piece]:
    """What the formula is said to be: all from the last break, unless that tells how it came."""
    end = len(opening)
    while end and opening[end - 1].word in words.LINKS | {":", "\n", ","}:
        end -= 1
    breaks = words.CONSEQUENCES | words.VERBS - words.COPULAS | {",", ":", "\n"}
    start = max((at + 1 for at in range(end) if opening[at].word in breaks), default=0)
    link = {piece.word for piece in opening[end:]}
    is_said_to_be = link.isdisjoint(words.VERBS) or not link.isdisjoint(words.COPULAS)
    is_said_to_be |= start < end and opening[start].word in words.ARTICLES
    return opening[start:end] if is_said_to_be and "," not in link else []


def _labelled(label: list[Token], run: list[Token]) -> list[Token]:
    return [*label, EQUALS, *run[run[0].kind == "relation" :]] if label else run


def _spaced(tokens: list[Token]) -> str:
    return " ".join(token.text for token in tokens)


def is_numpy_where(tokens: list[Token], at: int) -> bool:
    is_bracket = spelt(tokens[at + 1 : at + 2]) == "("
    return tokens[at].text == "where" and is_bracket and not tokens[at + 1].spaced
