"""Tell whether the event in a label such as P(A|B) is the one that a question is about."""

import re
from unicodedata import normalize

from autograder.maths.read import words
from autograder.maths.read.prompt import Prompt
from autograder.maths.read.typography import rewrite, rewrites

_SIGNS = rewrites([
    (r"at ?least|or more|no (?:fewer|less) than", " ≥ "), (r"at most|or (?:fewer|less)", " ≤ "),
    (r"(?:more|greater|larger) than|exceeds?|above", " > "),
    (r"(?:fewer|less|smaller) than|below", " < "),
    (r"\b(?:not?|never|none|neither|without|non)\b|n't|∼|\^\{?c\b|\u0304", " ¬ "),
    (r"(?<![\w)] )(?<![\w)])\+(?! ?[\w(])|\bpos\b", " positive "),
    (r"(?<![\w)] )(?<![\w)])-(?! ?[\w(])|\bneg\b", " negative "),
    (r"= ?\+", "="), (r"→", " "), (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
    (r"\bonce\b", "1"), (r"\bfirst\b", "1"), (r"\bsecond\b", "2"), (r"_\{[^{}]*\}|_\w", ""),
])  # fmt: skip
# Subscripts and parameters tell no two events apart, and a value's sign is no operator.
_SPELLINGS = rewrites([
    (r"_\w|_\{[^{}]*\}|;.*", ""), (r"∨|\bor\b", "∪"), ("≤", "<"), ("≥", ">"), ("ś", "s'"),
    ("á", "a'"), ("= *-", "=¬"), (r"= *\+", "="),
])  # fmt: skip
_TERM = re.compile(r"[^\W\d_]+|(?<![\w)])-?\d+(?:\.\d+)?|[<>≤≥¬]")
_CONDITION = re.compile(r" (?:given|if|when|conditioned|assuming) .*| (?:who|whose|which) \w+ \w+")
_PROBABILITY = re.compile(r"(probability|likelihood|chance|density)")
_LETTER = re.compile(r"([^\W\d_])(?:_\w|_\{\w+\})?(?:\|(\w)[^¬|]*)?")
_SAME_START = 3
_OUTCOMES = frozenset({"correct", "right", "true"})


def is_same_event(ours: str, theirs: str) -> bool:
    """P(A = 1|B, C) is P(A|B): it may give a value, and be given more."""
    texts = [rewrite(normalize("NFC", each.lower()), _SPELLINGS) for each in (ours, theirs)]
    (event, *given), (asked, *needed) = (
        [set(re.findall(r"[^\W\d_]+'*|[-+^∪<>]|¬(?!\d)", side)) for side in re.split("[|‖]+", text)]
        for text in texts
    )
    first, second = (sorted(re.findall(r"(?<![\w^{])¬?\d+", text)) for text in texts)
    agrees = first == second or len(first) != len(second)
    return event == asked and set().union(*given) >= set().union(*needed) and agrees


def is_asked_event(inside: str, prompt: Prompt) -> bool:
    """Each term of the event must be the question's, in its order, and none may be left out."""
    text = prompt.asking.text.lower()
    event, *conditions = re.split("[|;]", inside.lower())
    if any(map(prompt.is_contrary, _terms(" ".join(conditions)))):
        return False
    # The letter before a relation is a random variable, which the student may name freely.
    ours = _terms(re.sub(r"(?<![^\W_])[^\W\d_](?:_\S+)? ?(?=[=<>≤≥])", "", event))
    before, asked = (
        _PROBABILITY.split(text, maxsplit=1)[::2] if _PROBABILITY.search(text) else ("", text)
    )
    asked = _CONDITION.sub("", re.split(r"\?|\. ", asked)[0])
    if (own := _LETTER.fullmatch(inside)) and (own[1] == "x" or not prompt.has_name(own[1])):
        # The student's own letters will do, unless their initials show them to be turned round.
        initials = {word[0] for word in _terms(asked) if not words.is_plain(word)}
        return own[1].lower() in initials or initials.isdisjoint((own[2] or "").lower())
    # "It" and "this data" point to what was said before.
    if re.search(r"\b(?:it|this|these)\b", asked) and not re.search(r"\d", event):
        asked += " ".join(
            re.findall(r" [a-z]+", before if " it " in asked else prompt.text.lower())
        )
    theirs = _terms(" error " * before.endswith("error ") + asked)
    signs = [{term for term in each if term in "<>≤≥¬"} for each in (ours, theirs)]
    # That there is a collision is that there is at least one.
    is_any = len(ours) == 1 and ours[0].isalpha() and "≥ 1" in " ".join(theirs)
    if signs[0] != signs[1] - ({"≥"} if is_any else set()):
        return False
    numbers, given = ([term for term in each if term[-1].isdigit()] for each in (ours, theirs))
    numbers = [each for each in numbers if not re.fullmatch("[01]{4,}", each)]  # Some outcomes.
    if not given and re.search(r"\d(?:st|nd|rd|th)", event):  # "This ball" may be the second.
        given = [term for term in _terms(prompt.text.lower()) if term.isdecimal()]
    rest = iter(given or ["1"])  # An event that has no number is the class 1.
    said = [
        term for term in ours if term.isalpha() and (term in _OUTCOMES or not words.is_plain(term))
    ]
    last = re.findall(r" is (?:an? )?([a-z]{3,})\W*$", asked)
    if last and last[0] in _terms(inside.lower().partition("|")[2]) and last[0] not in ours:
        return False  # What is asked about is among the givens.
    return all(number in rest for number in numbers) and all(
        any(_is_short_for(term, word) for word in theirs) for term in said
    )


def _terms(text: str) -> list[str]:
    found = _TERM.findall(rewrite(text, _SIGNS))
    return [str(words.NUMBERS.index(term)) if term in words.NUMBERS else term for term in found]


def _is_short_for(term: str, word: str) -> bool:
    is_telling = term == word or not words.is_plain(word)
    is_start = term[:_SAME_START] == word[: min(len(term), _SAME_START)]
    return is_telling and (is_start or word.startswith(f"sub{term}"))
