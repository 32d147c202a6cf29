"""The class of each English word, from vocabulary.txt, which says what the classes mean."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from autograder.maths.read.functions import FUNCTIONS


def _sections() -> dict[str, str]:
    text = Path(__file__).with_name("vocabulary.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"\n\[(\w+)\]\n", re.sub(r"(?m)^#.*", "", text))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SECTIONS = _sections()
_LETTERS = [_set(line) for line in _SECTIONS.pop("letters").splitlines()]
_LISTED = {name: _set(text.replace(",", " ")) for name, text in _SECTIONS.items()}
_CLASSES = {word: name for name, listed in reversed(_LISTED.items()) for word in listed}
_QUANTITIES = [_set(line) for line in _SECTIONS["quantities"].splitlines()]
_CONTRASTS = [
    [*map(_set, line.split(","))]
    for line in (_SECTIONS["directions"] + _SECTIONS["contrasts"]).splitlines()
]
_STARTS = {word.partition("_")[0] for word in _CLASSES if "_" in word}
_ENDINGS = [
    *(("ies", "y"), ("ied", "y"), ("ily", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", "")),
    *(("ing", "e"), ("ing", ""), ("ly", ""), ("ly", "le"), ("ally", "")),
]

CHANGING = frozenset({"negation", "doubt", "fault", "changing"})
MATTER = frozenset({"subject", "quantities", "directions", "contrasts"})
PLAIN = _LISTED["link"] | _LISTED["plain"]
LINKS, NEGATIONS = _LISTED["link"], _LISTED["negation"]
DOUBTS = frozenset(word for word in _LISTED["doubt"] | _LISTED["fault"] if len(word) > 3)
# These have a meaning in a formula or between its clauses.
KEYWORDS = _set("if when else otherwise and or not for where with let here")
ARTICLES = _set("the a an our my its their this that these those")
COPULAS = _set("is are be was were equals equal it's that's becomes become")
CONSEQUENCES = _set("so thus hence therefore then finally consequently")
# What follows one of these is only something that the answer is taken from.
PREPOSITIONS = _set("""
    of in on to for wrt by from into through across after via given if when above below under over
    within between
""")
VERBS = COPULAS | _set(": has can will would must should satisfies")
AFTER_A_NOUN = PREPOSITIONS | LINKS | VERBS | _set("that which at with as along")
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
GENERIC, PLACES, ROUNDING = _LISTED["generic"], _LISTED["places"], _LISTED["rounding"]
FORMULAS = _LISTED["formulas"]
HARMLESS = GENERIC | ROUNDING | _LISTED["harmless"]
POSTFIX, UNFAVOURING = _LISTED["postfix"], _LISTED["unfavouring"] | NEGATIONS
# What the tokeniser takes for a word. A short one, or a function, is more likely mathematics.
KNOWN = PLAIN | {word for word in _CLASSES if len(word) > 3 and word not in FUNCTIONS}
KNOWN |= _set("mean norm trace inverse transpose identity logistic maximum minimum normal matrix")


@lru_cache(maxsize=8192)
def base(word: str) -> str:
    """The word without its ending, in British spelling."""
    for spelling in (
        word.removesuffix("'s"),
        word,
        re.sub("(?<=[iy])z", "s", word),
        word.replace("eling", "elling"),
    ):
        bare = [spelling[: -len(end)] + put for end, put in _ENDINGS if spelling.endswith(end)]
        undoubled = [each[:-1] for each in bare if each[-2:-1] == each[-1:]]
        for each in (spelling, *(each for each in bare + undoubled if len(each) > 1)):
            if each in _CLASSES:
                return each
    # In capitals, the stem of an unknown word cannot pass for a known one, as "grade" for "grad".
    return re.sub(r"(?<=...)(?:'?s|es?|ed|ing)$", "", word).upper()


@lru_cache(maxsize=8192)
def class_of(word: str) -> str:
    return "negation" if word.endswith("n't") else _CLASSES.get(base(word), "")


def is_plain(word: str) -> bool:
    return class_of(word) in ("link", "plain")


def is_direction(word: str) -> bool:
    return base(word) in _LISTED["directions"]


def phrase_in(said: list[str], *classes: str) -> str:
    """The first phrase of these classes that the words hold."""
    for at, word in enumerate(said):
        for size in range(2, 5) if word in _STARTS else ():
            if _CLASSES.get("_".join(said[at : at + size])) in classes and said[at + size - 1 :]:
                return " ".join(said[at : at + size])
    return ""


def any_of(words: Iterable[str]) -> str:
    """A pattern for the words, to go inside a group."""
    return "|".join(sorted(words, reverse=True)).replace("_", " ")


def leads_to_value(before: str, word: str) -> bool:
    """Whether a value may be the answer after these two words: "comes to", but not "off by"."""
    phrases = word, f"{before}_{word}", f"{base(before)}_{word}"
    return word in ("", ":", "\n", "as", "at", "with", "that", "eg") or not LINKS.isdisjoint(
        phrases
    )


def names_for(word: str) -> frozenset[str]:
    """All the names of the quantity that the word names, if it names one."""
    if base(word) not in _LISTED["quantities"]:
        return frozenset()
    return frozenset().union(*(line for line in _QUANTITIES if base(word) in line))


def nouns_for(letter: str) -> frozenset[str]:
    """What the letter usually stands for."""
    return frozenset().union(*(line for line in _LETTERS if letter in line))


@lru_cache(maxsize=4096)
def sides(word: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words that say the same as this one, and those that are set against it."""
    for line in _CONTRASTS:
        for side in line:
            if base(word) in side:
                return side, frozenset().union(*line) - side
    return frozenset({base(word)}), frozenset()


AIMS = sides("maximise")[0] | sides("minimise")[0]
IDIOM = re.compile(rf"(?i)\b(?:{any_of(_LISTED['idioms'])})\b")
