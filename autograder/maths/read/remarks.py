"""Tell a reason or further working from words that take an answer back or change it.

Such words cannot be listed, but they can be placed. They stand in a clause that has no subject
matter, that points at the answer, or that passes judgment with "is". Only known words may be there.
"""

import re
from collections.abc import Container

from autograder.maths.read import words
from autograder.reading import Unreadable

_KNOWN = (
    words.BEFORE | words.AFTER | words.DERIVING - words.ARITHMETIC | words.WORKING | words.TERMS
)
_MATTER = (words.TERMS - words.PLAIN) | {"log", "logs", "logarithm", "square", "root"}
_SECOND_THOUGHT = re.compile(
    rf"(?i)\b(?:{words.any_of(words.DOUBTS)}|(?:a|my) mistake|not (?:sure|certain|right|correct)"
    r"|never mind|i meant?|should (?:be |have|read)|(?:take|took) (?:\w+ ){1,2}back|forgot|times as"
    r"|made? (?:\w+ )?up|(?:real|true|correct|right|actual) answer)\b(?! of\b)"
    r"|(?:^|[.\n] *)(?:or|no),? (?=[\d$\\]|it|that)|\?"
    r"|\b(?:could|may|might)(?: \w+)? be(?= +[\d(-])|\b(?:next|other) (?:question|problem)\b"
    # Other scripts, and pictures.
    r"|[\u0400-\u1cff\u2600-\u2704\u2706-\u2712\u2715-\u27bf\u2e80-\U0010ffff]+"
)
_REASON = re.compile(r"(?i)(?<=\S)[\s,;.:—]*(\()?\b(?:because|since|as(?= (?:it|they) ))\b")
_FURTHER_CLAUSE = re.compile(
    r"(?i)[.;,:—] +[a-z]{2}|[.;] +\S|\n\s*\w|[?⇒]| - [a-z]{2}"
    r"|\b(?:or|but|so|thus|hence|therefore|then|though|although|however|unless|except|if|where"
    r"|answer|times|plus|minus|twice)\b"
)
_SENTENCE_END = re.compile(r"[.!](?=\s|$)|\n")
_CLAUSE_END = re.compile(r"[,;:](?=\s|$)|—| - (?=[a-z]{2})|\((?=[a-z]{2,} )")
_WORD = re.compile(
    r"(?<![\w\\])(?:(?:non-|trade-)?[a-z]{2,}|i(?='| [a-z]{2}))(?:'[a-z]+)?(?![\w(])"
)
_MATHEMATICS = re.compile(
    r"\d\D+\d|\d [a-z]{3,}s\b|[=+^_\\<>≤≥α-ω∑∇∂]|\w\(|(?<![\w'/])[b-hj-z](?![\w'/])"
)
_POINTING = re.compile(
    r"\b(?:i(?= [a-z]{2}|')|me|my|above|previous|preceding|foregoing|earlier|answer|result|formula"
    r"|expression|box|boxed|sign|argument|should|ought)\b|^(?:but|however|though|although|yet)\b"
    r"|\b(?:that|this|it)(?: one)? ?$|\b(?:that|this|it) (?:by|out|off|still|needs|must|has to)\b"
)
_COMMAND = re.compile(r"\W*([a-z]+)(?<!ing) (?:that|this|it)\b")
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+(?:'s?)?")
_HARMLESS_DENIAL = re.compile(
    r"(?:\b(?:not|never|cannot)|n't) (?:depend|involve|change|affect|matter|appear|contribute)\w*"
    r"|\bno (?:difference|effect)\b|\b(?:minus|negative)(?= sign)"
)
_JUDGMENT = re.compile(
    r"\W*((?:\S+ ){0,4}?\S*?) ?(?:\b(?:is|are|was|were|be|seems?|looks?)|'s|n't)"
    r"(?: (?:not|an?|all|so|too|very|just|\w+ly))* ([a-z]{3,})(?: here| now| too)?\W*$"
)
_POINTED = re.compile(r"(?:^|\b(?!such)\w+ (?=this))(?:this|that) ([a-z]{3,})")
_MEASURED = re.compile(
    r"(.{0,40}?)\b(?:is|was|as)(?: \w+){0,2}? "
    r"(too(?= \w)|lower|upper|less|more|larger|smaller|higher)\b(?! than (?!this|that))"
)
_ADJUSTING = re.compile(r"(add|subtract|multiply|divide|and) (?:by|one|two|another|it|this|\d)")
_LEADING_TO_IT = words.CONSEQUENCES.union("get gives giving yields obtain have find".split())
_RESULT = re.compile(rf".*(?:[=≈:]|\b(?:{words.any_of(words.VERBS | words.CONSEQUENCES)})\b)(.+)")
_LONGEST_CLAIM = 600
_VAGUE = words.NEGATIONS | {*"it it's this that that's could may might".split()}
_PARTS = frozenset("this that it which factor term exponent power numerator denominator".split())


def is_one_reason(clause: str) -> bool:
    return not (_FURTHER_CLAUSE.search(clause) or _SECOND_THOUGHT.search(clause))


def reason_at(text: str) -> re.Match[str] | None:
    has_reason = "ecause" in text or "ince" in text or " as " in text
    return _REASON.search(text) if has_reason else None


def without_reason(text: str) -> str:
    """The text without a closing reason, which must be one clause that offers nothing else."""
    if not (start := reason_at(text)):
        return text
    reason = text[start.end() :].rstrip(". \n")
    if (start[1] and not reason.endswith(")")) or not is_one_reason(reason):
        raise Unreadable("More follows the answer than one short reason.")
    return text[: start.start()]


def clauses_of(text: str) -> list[str]:
    """The last comes first."""
    return [part for each in _SENTENCE_END.split(text) for part in re.split(r"[,;]\s", each)][::-1]


def claims_in(working: str, asked: frozenset[str]) -> list[str]:
    """The sentences that may give an answer: the last, and any that is only about the question."""
    *earlier, last = _SENTENCE_END.split(working.strip(" \n."))
    known = words.PLAIN | asked
    claims = [
        last,
        *(each for each in earlier[::-1] if _said(each) and known.issuperset(_said(each))),
    ]
    said = _said(last)
    if said and set(said) <= (words.PLAIN | {"let", "with"}) - words.REFERENCES:
        claims.insert(0, last[last.lower().rindex(said[-1]) + len(said[-1]) :])  # "Make it 4".
    return [claim for claim in claims if len(claim) < _LONGEST_CLAIM]


def result_of(working: str, runs_on: bool) -> list[str]:
    """What a derivation ends in, if it runs on from the mark or draws a conclusion from it."""
    last = _SENTENCE_END.split(working.strip(" \n."))[-1][-_LONGEST_CLAIM:]
    said = _said(last)
    runs_on |= not words.CONSEQUENCES.isdisjoint(_said(working)[:1])
    is_derived = not _LEADING_TO_IT.isdisjoint(said) or "".join(said[:1]).endswith("ing")
    result = _RESULT.match(last) if runs_on and is_derived else None
    return [result[1]] if result and "check" not in working.lower() else []


def _said(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def objection_in(working: str, subject_words: Container[str]) -> str:
    """The first words of a normalised text that may be more than working, or nothing."""
    if thought := _SECOND_THOUGHT.search(working):
        return thought[0].strip(" .\n")
    sentences = _SENTENCE_END.split(_NAME.sub("theorem", working).lower())
    objections = (
        _objection(clause if place else clause.lstrip(" ("), subject_words, is_first=not place)
        for sentence in sentences
        for place, clause in enumerate(_CLAUSE_END.split(_HARMLESS_DENIAL.sub(" ", sentence)))
    )
    return next(filter(None, objections), "")


def _objection(clause: str, subject_words: Container[str], is_first: bool) -> str:
    """The word by which a clause may adjust, limit, disown or judge the answer."""
    said = _said(clause)
    unknown = [word for word in said if word not in _KNOWN and word not in subject_words]
    asked = {word for word in said if word in subject_words and word not in words.PLAIN}

    def is_answer(subject: str) -> bool:
        named = set(_WORD.findall(subject))
        return (len(named) < 3 and named <= words.PLAIN) or not named.isdisjoint(asked | _PARTS)

    if adjusted := _ADJUSTING.match(clause):
        return adjusted[1]
    if (measured := _MEASURED.match(clause)) and is_answer(measured[1]):
        return measured[2]
    command = _COMMAND.match(clause)
    if command and (command[1] in unknown or (command[1] in _MATTER and len(said) < 4)):
        return command[1]
    if not unknown:
        return ""
    if _POINTING.search(clause) or not (asked | words.GENERIC).isdisjoint(_POINTED.findall(clause)):
        return unknown[0]
    judged = _JUDGMENT.match(clause)
    if judged and judged[2] in set(unknown) - words.ARITHMETIC and is_answer(judged[1]):
        return judged[2]
    if asked or not _MATTER.isdisjoint(said) or _MATHEMATICS.search(clause):
        return ""
    # With no subject matter, it may be an exclamation, or be about "it".
    share = 2 / 3 if len(said) > 4 or not is_first else 2 / 5
    is_strange = len(unknown) > share * len(said) and (is_first or len(said) < 3)
    return unknown[0] if is_strange or (is_first and not _VAGUE.isdisjoint(said)) else ""
