"""Tell a reason or further working from words that take an answer back or change it.

Such words cannot be listed, but they can be placed. They stand in a clause that has no subject
matter, that points at the answer, or that passes judgment with "is". Only known words may be there.
"""

import re
from collections.abc import Container

from autograder.maths.read import words
from autograder.reading import Unreadable

_KNOWN = words.BEFORE | words.WORKING | words.TERMS
_SECOND_THOUGHT = re.compile(
    rf"(?i)\b(?:{'|'.join(words.DOUBTS)}|(?:a|my) mistake|not (?:sure|certain|right|correct)"
    r"|never mind|i meant?|should (?:be|have|read)|(?:take|took) (?:\w+ ){1,2}back|forgot|times as"
    r"|made? (?:\w+ )?up|(?:real|true|correct|right|actual) answer)\b(?! of\b)"
    r"|(?:^|[.\n] *)(?:or|no),? (?=[\d$\\]|it|that)|\?"
    # Other scripts, and pictures.
    r"|[\u0400-\u1cff\u2600-\u2704\u2706-\u2712\u2715-\u27bf\u2e80-\U0010ffff]+"
)
_REASON = re.compile(r"(?i)(?<=\S)[\s,;.:—]*(\()?\b(?:because|since|as(?= (?:it|they) ))\b")
_FURTHER_CLAUSE = re.compile(
    r"(?i)[.;,:—] +[a-z]{2}|[.;] +\S|\n\s*\w|[?⇒]| - [a-z]{2}"
    r"|\b(?:or|but|so|thus|hence|therefore|then|though|although|however|unless|except|if|where"
    r"|answer|times|plus|minus|twice)\b"
)
_CLAUSE_END = re.compile(r"[.,;:!](?=\s|$)|[\n—]| - (?=[a-z]{2})|\((?=[a-z]{2,} )")
_WORD = re.compile(r"(?<![\w\\])(?:[a-z]{2,}(?:'[a-z]+)?|i(?:'[a-z]+|(?= [a-z]{2})))(?![\w(])")
_MATHEMATICS = re.compile(r"[\d=+^_\\<>≤≥α-ω∑∇∂]|\w\(|(?<![\w'/])[b-hj-z](?![\w'/])")
_POINTING = re.compile(
    r"\b(?:i(?= [a-z]{2}|')|me|my|above|previous|preceding|foregoing|earlier|answer|result|formula"
    r"|expression|box|boxed|sign|argument|should|ought|but|however|though|although|yet)\b"
    r"|\b(?:that|this|it)(?:'s|(?: one)? ?$| (?:by|with|to|out|off)\b)|^\W*\w+ (?:that|this|it)\b"
)
_HARMLESS_DENIAL = re.compile(
    r"(?:\b(?:not|never|cannot)|n't) (?:depend|involve|change|affect|matter|appear|contribute)\w*"
)
_PREDICATE = re.compile(
    r"(?:\b(?:is|are|was|were|be|seems?|looks?)|'s|n't)"
    r"(?: (?:not|an?|the|all|so|too|very|just|\w+ly))* ([a-z]{3,})\b"
)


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


def objection_in(working: str, subject_words: Container[str]) -> str:
    """The first words of a normalised text that may be more than working, or nothing."""
    if thought := _SECOND_THOUGHT.search(working):
        return thought[0].strip(" .\n")
    clauses = _CLAUSE_END.split(working.lower())
    return next(filter(None, (_objection(clause, subject_words) for clause in clauses)), "")


def _objection(clause: str, subject_words: Container[str]) -> str:
    clause = _HARMLESS_DENIAL.sub(" ", clause)
    said = _WORD.findall(clause)
    matter = [w for w in said if w not in words.PLAIN and (w in words.TERMS or w in subject_words)]
    is_pointing = _POINTING.search(clause)
    is_bare = not matter and not _MATHEMATICS.search(clause)
    judged = _PREDICATE.findall(clause)
    for word in map(str, said if is_pointing or is_bare else judged):
        is_known = word in _KNOWN or word in subject_words
        if not is_known and (is_pointing or is_bare or word not in words.ARITHMETIC):
            return word
    return ""
