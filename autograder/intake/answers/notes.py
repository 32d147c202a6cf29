"""Tells a note, such as a name, a date or a reminder, from text that states a result."""

import re

_MAX_NOTE_LENGTH = 300
# These are for text in lower case. The first finds addresses, and the numbers of a date, a course,
# a task or a step in a list.
_NO_RESULT = re.compile(
    r"(?m)https?://\S+|\d\d?[-/. ]\d\d?[-/. ]\d{4}|\d{1,4}[-/:]\d\d?[-/:]\d+"
    r"|\d\d[-:.]\d{2,}|utf-8"
    r"|^[\W_]{0,12}\d\d?[.)] (?=[a-z]+ [a-z])|\d\d? (?:[a-z]{1,9} )?(?:hours?|days?|lines?)\b"
    r"|\b(?:homework|hw|assignment|problem set|pset|lab|project|section|group|team|week|version"
    r"|python|step|part|task|problem|question|exercise|in\[|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct"
    r"|nov|dec)[a-z]{0,6}[ #.\[_-]{0,3}\d[\d.]*(?:(?:,| and| &) \d\d?\b(?=,| and|\.| [a-z]|$))*"
    r"|\d\d? (?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)|\bn/a\b"
)
_RESULT = re.compile(
    r"(?<![a-z\d_])\d\d?(?![a-z\d])|\$|[\w)] ?[=^≤≥] ?[\w(\\-]|\w\(\w\)|\w\*\w|\\boxed"
    r"|/ ?(?:[a-z]\b|\()|\b(?:is|are|get) (?:zero|one|two|three|four|five|infinite)\b"
)
_BARE_VALUE = re.compile(r"[a-z]\d?|yes|no|true|false|one|two|three|four|five")


def states_a_result(text: str) -> bool:
    return bool(_RESULT.search(_NO_RESULT.sub("", text.lower())))


def is_note(text: str) -> bool:
    if len(text) > 10 * _MAX_NOTE_LENGTH:
        return False
    words = re.findall(r"\w+", text.lower())
    is_bare = bool(words) and all(map(_BARE_VALUE.fullmatch, words))
    return len(" ".join(words)) < _MAX_NOTE_LENGTH and not (is_bare or states_a_result(text))
