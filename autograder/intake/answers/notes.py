"""Tells a note, such as a name, a date or a reminder, from text that may be an answer."""

import re

_MAX_NOTE_LENGTH = 300
_MAX_CLAUSE_WORDS = 9
_MONTH = "(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
# A line of a form or of an editor's header, and the numbers of a student, a course, a date, a task
# or a step in a list.
NO_RESULT = re.compile(
    r"(?im)^[\W_]{0,12}(?:\w+ )?(?:name|id|e-?mail|date|author|title|geometry|pylint):.{0,40}$"
    r"|located at\s+https://colab\S+|utf-8|\bn/a\b|\d{6,}(?<!\.\d{6})|\b(?-i:[A-Z]{2,8})[ -]\d{3,}"
    r"|\d\d?[-/. ]\d\d?[-/. ]\d{4}|\d{1,4}[-/:]\d\d?[-/:]\d+|\d\d[-:]\d{2,}|\b20[0-3]\d\b"
    r"|^[\W_]{0,12}\d\d?[.)] (?=[a-z]+ [a-z])|\d\d? (?:[a-z]{1,9} )?(?:hours?|days?|lines?)\b"
    r"|\b(?:homework|hw|assignment|problem set|pset|lab|project|section|group|team|week|version"
    rf"|python|step|part|task|problem|question|exercise|in\[|{_MONTH})"
    r"[a-z]{0,6}[ #.\[_-]{0,3}\d[\d.]*(?:(?:,| and| &) \d\d?\b(?=,| and|\.| [a-z]|$))*"
    rf"|\d\d? {_MONTH}"
)
_RESULT = re.compile(
    r"(?i)(?<!\w)\d+(?!\w)|\$|[\w)] ?[=^≤≥] ?[\w(\\-]|\w\(\w\)|\bO\(|\w\*\w|\\boxed|https?://"
    r"|/ ?(?:[a-z]\b|\()|\b(?:is|are|get) (?:zero|one|two|three|four|five|infinite)\b"
)
SPELT_NUMBER = re.compile(
    r"(?i)\b(?:(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|hundred|thousand|[a-z]{3,5}[ -](?:third|quarter|(?:four|fif|six|seven|eigh|nin|ten)th)s)\b"
)
_BARE_VALUE = re.compile(r"(?i)[a-z]\d?|yes|no|true|false|one|two|three|four|five|and|or")
# The number or letter of a question, with something said after it.
FOR_A_QUESTION = re.compile(
    r"(?i)\b(?:(?:q|question|problem|exercise) ?\d\d?|part(?= \(?[a-h]\b)|\d\d?(?=\(?[abce-h]\b))"
    r" ?(?:\(?[a-h]\b|(?=[-:)]))[-:). ]+\w"
)
# A claim, four words in a row that are no name, or five letters of a script that has no spaces.
_SENTENCE = re.compile(
    r" (?:is|are|so|because) |(?:\b[^\W\dA-Z]+ (?:[A-Z]\w* )?){3}[^\W\dA-Z]|[\u0e00-\ud7a3]{5}"
)
_ABOUT_THE_HAND_IN = re.compile(
    r"(?i)\b(?:worked|work with|collab|discuss|help|thank|sorry|late(?![a-z])|hours|fixme"
    r"|^todo|(?-i:TODO)"
    r"|pledge|hono|chatgpt|author|licen|copyright|run\b|usage|install|submi|homework|assignment"
    r"|file|code|script|debug|implement|out of time|skip|readme|partner|tested (?:with|on python)"
    r"|(?-i:I) .{0,30}(?:finish|complete|myself|talk|lecture|slides|read\b|consult))"
)
# These say that some of the work was handed in by other means, or by someone else.
SENT_APART = re.compile(
    r"(?i)e-?mailed|(?:partner|teammate|\bs?he)\W.{0,30}(?:submi|upload|hand(?:s|ed|ing) in)"
)
ELSEWHERE = re.compile(
    rf"{SENT_APART.pattern}|\bwritten (?:half|portion|section)|write-?up|on paper"
    r"|(?:submi|upload|hand)\w* .{0,30}separately|\w\.(?:com|ly|gl|io|org|edu|me)/\w"
    r"|\b(?:answers?|solutions?|proofs?|rest) (?:is|are|can be found) (?:in|on|at|attached)\b"
)
# A page of reference, on which no student keeps their work.
_CITATION = re.compile(
    r"https?://(?:[\w-]+\.){0,3}(?:stack(?:overflow|exchange)|wikipedia|geeksforgeeks|arxiv|python"
    r"|numpy|scipy|pydata|matplotlib|scikit-learn|pytorch|readthedocs)\.(?:com|org|io)/\S*"
)
_CLAUSE_END = re.compile(r"(?<![A-Z]{4})[.:;!]\s|\n\n")


def without_citations(text: str) -> str:
    return _CITATION.sub("Reference", text) if "://" in text else text


def states_a_result(text: str) -> bool:
    return bool(_RESULT.search(NO_RESULT.sub("", text)))


def is_note(text: str) -> bool:
    """Whether it is short, has no value in it, and has no sentence but on the hand-in itself."""
    if len(text) > 10 * _MAX_NOTE_LENGTH or FOR_A_QUESTION.search(text) or ELSEWHERE.search(text):
        return False
    words = re.findall(r"\w+", rest := NO_RESULT.sub("", text))
    if _RESULT.search(rest) or (words and all(map(_BARE_VALUE.fullmatch, words))):
        return False
    is_plain = all(map(_is_plain, _CLAUSE_END.split(text)))
    return is_plain and len(" ".join(words)) < _MAX_NOTE_LENGTH


def _is_plain(clause: str) -> bool:
    """A long sentence may have a word such as "run" by chance, unless it speaks of its writer."""
    is_short = clause.strip().count(" ") < _MAX_CLAUSE_WORDS
    is_personal = re.search(r"\b(?:I|[Mm]y|me)\b", clause)
    is_on_the_hand_in = (is_short or is_personal) and _ABOUT_THE_HAND_IN.search(clause)
    return bool(is_on_the_hand_in) or not _SENTENCE.search(NO_RESULT.sub("", clause))
