"""Notice when the text after an answer changes it or takes it back, rather than explains it."""

import re
from collections.abc import Set
from typing import NoReturn

from autograder.maths import words as english
from autograder.reading import Unreadable

_SENTENCE_END = re.compile(r"\.(?!\d)|[\n;?—•⁃]| - (?=[a-z]{2,} [a-z]{2})|\((?=[a-z]{2,} )")
_REASON = re.compile(r"\b(?:because|since)\b.*")
_LEAD = r"(?:^\W*|, |\b(?:then|and|but) )"
_HELPERS = r"(?:(?:then|now|next|finally|also|still|we|you|i|must|should|need|have|to|just),? )*"
_DENIAL = r"(?:\bnot?\b|cannot|n't|impossible|fail)"
_COUNT = r"(?:\d|\bpoints\b)"
_IT = r"(?:this|that|these|it|the above)\b"
_CUES = (
    # A contrast, unless it only rules a number out, as in "but not 7".
    rf"^\W*(?:but|however|yet)\b(?!(?=.*{_DENIAL}).*{_COUNT})",
    # A change of mind.
    r"^\W*(?:actually|wait|no,|hmm+|oops|sorry|except|correction|edit|update|really)(?!\w)",
    r"\b(?:on second thought|on reflection|in reality|never mind|changed my mind|vice versa)",
    r"\b(?:other way a?round|not sure|not certain|i no longer|i doubt|i don't|i do not)\b",
    rf"\btake {_IT} back|\bno such (?:bound|answer)|\banswer (?:does not|doesn't)",
    r"\b(?:true|real|actual|correct) (?:answer|bound|value|result) (?:is|has|needs|would|should)\b",
    # More arithmetic, in words.
    rf"{_LEAD}{_HELPERS}(?:{'|'.join(sorted(english.COMMANDS))})"
    rf" (?:{_IT}|(?:them|the|an?|one|every|each|all|by|over|up|\d)\b)",
    r"\b(?:multiply|divide|negate|subtract|off by)\b",
    r"\bbe (?:repeated|doubled|halved|squared|multiplied|divided|negated|added|summed|flipped)",
    rf"\b(?:negative|opposite|reverse|reciprocal|inverse|square|root|twice|half) (?:of )?{_IT}",
    r"\bits (?:negative|opposite|reciprocal|inverse)|\bneed \w+ (?:such|of these)",
    rf"\b(?:more|less|larger|smaller|bigger) than {_IT}\W*$",
    rf"\b(?:do|run|need) {_IT} \w+ (?:times|\*)",
)
_CHANGES = re.compile("|".join(_CUES))
# A sentence about the answer itself, up to its first reason or formula.
_VERDICT = re.compile(
    r"(?:^\W*|, )(?:(?:but|and|so|however|though|although),? )?"
    r"(?:this|that|it|which|these|the above"
    r"|(?:the|this|my) (?:final )?(?:answer|bound|result|formula))"
    r"(?:'s| is| was| are| must| should| needs| has to|(?= cannot| can't| isn't| only))"
    r"\b([a-z' -]*)"
)
_SCOPE = re.compile(
    r"(?:[ ,(]+(?!as |like |unlike )[a-z]+){0,3}?"
    r"[ ,(]+(?:for|in(?= each| every)|(?=per ))([a-z\d' -]*)"
)
_CLAUSE_END = english.WEAK_REASONS | english.CONCLUSIONS | {"where", "when", "if", "unless", "and"}
_PLAIN = (english.HARMLESS | english.DESCRIPTIONS | set(english.NUMBERS)) - {"only"}


def refuse_afterthoughts(after: str, words: Set[str]) -> None:
    """`after` is all that follows the answer, and `words` are harmless words of the subject."""
    after = after.lower()
    found = _SCOPE.match(_REASON.sub("", after))
    if found and (repeats(found[1].split(), words) or _is_odd(found[1], words)):
        _refuse(found[0])
    for whole in _SENTENCE_END.split(after) if after[3:] else ():
        sentence = _REASON.sub("", whole)
        if found := _CHANGES.search(sentence):
            _refuse(found[0])
        if (found := _VERDICT.search(sentence)) and _is_odd(found[1], words):
            _refuse(found[0])


def repeats(scope: list[str], words: Set[str]) -> bool:
    """Whether this follows the "for" of "for each rule". A subject may declare "each" harmless."""
    is_each = scope[:1] in (["each"], ["every"], ["per"]) and "each" not in words
    return is_each and scope[1:2] not in ([], ["distribution"])


def _refuse(phrase: str) -> NoReturn:
    raise Unreadable(
        f"“{phrase.strip(' ,(')[:40]}” might change the answer: give one final answer."
    )


def _is_odd(clause: str, words: Set[str]) -> bool:
    for word in re.findall(r"[a-z][a-z'-]+", re.sub("(?:never|not) negative", "", clause)):
        if word in _CLAUSE_END:
            break
        if word not in words and word not in _PLAIN:
            return True
    return False
