"""Part a statement from the reasons that lead up to it, and from those that follow it."""

import re
from collections.abc import Iterator

from autograder.maths.read import words
from autograder.maths.read.prompt import words_in

_SO = "so|thus|hence|therefore|then|consequently|meaning|making|giving|which means|which gives"
_CONCLUDES = re.compile(
    rf"(?i)[,;.\n]\s*(?:and )?(?:{_SO}|it follows)\b(?:[,:]| that\b)?|⇒"
    r"|\bwe (?:can |may )?conclude(?: that)?[,:]?"
    r"|(?<=[\d…)}]) +(?-i:so)\b| and (?:so|thus|hence|therefore)\b"
)
_NEW_SENTENCE = re.compile(r"[.!]\s+(?=[A-Z])|(?:\n|\\\\)\s*(?=[^\s&={(][^\n=]{0,20}=)")
# An opening clause that tells how the answer was reached, and the places where it may end.
_OPENING = re.compile(
    rf"(?i)(?:(?:and|now|after|finally|{_SO}),? )*(?:once|since|because|by|from|based|to|if"
    r"|according|as(?= we| shown|.{1,20} (?:is|are) )|(?!suppos|ignor|neglect|train)[a-z]{2,}ing)\b"
)
_OPENING_END = re.compile(
    r"(?<!\d), (?!and|or)|, (?![-\d]|and|or)|: |\s(?=we |(?:gives|yields|leads to|leaves)\b)"
)
_EXPLAINS = (
    rf"\(?(?:and )?(?!then)(?:{_SO}|because|since|as(?! an? | long| many| much)|which|it|its|this"
    r"|that's|they|we|there|the|their|both|by|using|from|see|due|corresponding|while|whereas"
    r"|unlike|same|versus|vs|compared|in fact|you|of which|dominated|attained|achieved|reached"
    r"|\w (?:has|does)"
    r"|(?:no |far |much )?(?:better|worse|fewer|cheaper) than(?! (?:this|that|it)\b)"
    r"|with(?=(?: [a-z]{3,})* [-\d.]+\W*$)|i\.e|(?<=[oO], )e\.g"
    r"|an?(?= [^,.]{0,20}[a-z]{3})|where(?= (?:the|each|all) ))\b"
)
_STOP = (
    r"[.!;]\s+|(?<! is):\s+|\s*\n\s*"
    r"|,? ?(?:--+|—|(?<=[A-Za-z)]) -(?= [A-Z][a-z]| (?:the|it|it's|this) )) +"
)
_COMMA = (
    r", +|(?<![a-z]{2}) +(?=which|so (?:we|it|the|that) )"
    r"| +(?=\(|as (?:it|they|we|the) |(?:due|corresponding) to)"
    r"| +(?=by [\w-]+(?:try|ity|acy|tion|ence|sion)\W*$"
    r"|by (?:the )?(?:\S+ ){0,2}(?:law|rule|theorem)(?: of [a-z ]+)?\W*$)"
)
# A bracket with no word in it may be a factor, with a symbol that is not known.
_REMARK = (
    r"\((?![^()]*\b(?:or|if|unless|when)\b)(?:[A-Z][a-z]{3,}|(?=[^()]* )"
    r"(?=[^()]*(?:%|(?<!\w)(?!log|exp|sqrt|sum|sin|cos)[A-Za-z]{3,}[ ,)']))"
    r"(?:[^()]|\([^()]*\))*|\w ?= ?[-\d.]+(?:, \w ?= ?[-\d.]+)+)\)\W*$"
)
# After a statement may come a new sentence, a clause that explains, or a bracket of words.
_TAIL = re.compile(
    rf"(?<=\S)(?:{_STOP})(?=\(?[A-Z][\w']*[ ,:-]|{_EXPLAINS}|{_REMARK})|\.\s*\n\s*(?=\S)"
    rf"|(?:{_COMMA})(?={_EXPLAINS})| +(?={_REMARK}|# [A-Za-z])"
)
_QUALIFIES = re.compile(
    r"(?i)\(?(?:where(?! the | each | all )|here(?! we | I )|or|else|otherwise|unless|except|not"
    r"|(?<=\()(?:with|at|out of|as(?= an? )))\b"
)
_BRACKET = r"\((?:[^()]|\([^()]*\))*\)"
_VALUE = r"(?:[-+]?\.?\d|\(?[A-Ha-h]\)|[A-H]\b|[^\W\d]\w? ?[=<>≤≥])"
# The answer goes on after a remark in brackets or code; or a clause of its reason starts with
# arithmetic, offers another value, or is a value with no verb.
_RESUMES = re.compile(
    rf"^[\s,]*{_BRACKET}(?![\s.]*$|[.!]\s|[\s,;:—]*{_EXPLAINS}|[ ,]*\n\s*[A-Z][a-z]+ )"
    r"|^ *#.*\n\s*\S"
    r"|[,\n]\s*(?![^(]*\))(?:(?<=\s)[+×*/] |(?:plus|minus|times|all over|divided|multiplied)\b)"
    rf"|\bor (?:else\b|{_VALUE})"
    r"|, and -?[\d.]+(?: [a-z]+s)?[\s.]*$"
)
_GOES_ON = re.compile(rf"(?:[,;]|\b(?:and|with)) +{_VALUE}")
_MOST_CUTS = 3


def cuts(text: str) -> Iterator[tuple[str, str, str]]:
    """Each way to take the text as a lead, a statement and a tail. The longest lead comes last."""
    starts = [0]
    if opening := _OPENING.match(text):
        starts += [end.end() for end in _found(_OPENING_END, text, opening.end())[:_MOST_CUTS]]
    starts += [link.end() for link in _found(_CONCLUDES, text, 0)[::-1][:_MOST_CUTS]]
    starts += [stop.end() for stop in _found(_NEW_SENTENCE, text, 1)[-1:]]
    for start in dict.fromkeys(starts):
        if start:
            yield text[:start], text[start:].strip(), ""
        for tail in _found(_TAIL, text, start)[:_MOST_CUTS]:
            if not _qualifies(text[tail.end() : tail.end() + 40]):
                yield text[:start], text[start : tail.start()].strip(), text[tail.start() :]


def resumes(tail: str) -> bool:
    """Whether the answer plainly goes on after what was cut off as a reason or a comment."""
    return bool(_RESUMES.search(re.split(r"(?<!\.[a-z])\.\s+(?=[A-Z])", tail)[0]))


def may_resume(tail: str) -> bool:
    """Whether a later clause starts with a value, which may be a part of the answer."""
    return bool(_GOES_ON.search(tail))


def _qualifies(tail: str) -> bool:
    """Whether this goes on with the statement, as "(per layer)" and "Or else" do."""
    if _QUALIFIES.match(tail):
        return True
    first = "".join(words_in(re.sub(r"^\(only(?= the \w+ \w+ \w+)", "", tail))[:1])
    is_bound = words.class_of(first) in ("changing", "relative", "link")
    is_bound &= first not in words.NUMBERS
    is_bracket = (
        tail[0] == "(" and not tail[1].isupper() and not re.match(rf"{_EXPLAINS}|\(\d", tail)
    )
    return is_bracket and (is_bound or first in words.PREPOSITIONS)


def _found(pattern: re.Pattern[str], text: str, start: int) -> list[re.Match[str]]:
    """The matches that no bracket holds."""

    def is_outside(end: int) -> bool:
        opened = sum(text.count(sign, 0, end) for sign in ("(", "[", "{", "\\begin"))
        return opened <= sum(text.count(sign, 0, end) for sign in (")", "]", "}", "\\end"))

    return [match for match in pattern.finditer(text, start) if is_outside(match.start())]
