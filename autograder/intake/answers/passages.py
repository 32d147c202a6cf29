"""Text that seems to belong where it stands, and what in it could answer a blank as well."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from autograder.assignment.settings import COLLABORATORS
from autograder.intake.answers.notes import NO_RESULT, is_note
from autograder.intake.answers.template import words_of

# The words that may be a part of a value. Any other word ends one.
_MATHS_WORDS = frozenset(
    """alpha beta gamma delta eps epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi
    chi psi omega log ln lg exp sqrt sin cos tanh sum prod max min abs det tr inf infinity infinite
    times over squared mod and yes no true false zero one two three four five six seven eight nine
    ten eleven twelve half third quarter""".split()
)
# Letters that no sign, bracket or digit ties to a formula; or a script that has no spaces.
_WORD = re.compile(
    r"(?<![\w\\^*/+{])(?<![\w)][-(.])(?<![\w)] [-+*/] )"
    r"(?:[^\W\d_]{2,30}(?:['’-][^\W\d_]{2,30}){0,4}|[aAI](?= [a-z]{4}))"
    r"(?![\w(^*/+}]|\.\w| [-+*/] )|[\u0e00-\ud7a3]+"
)
_NUMBERING = re.compile(
    r"(?im)\b(?:step|part|task|problem|question|exercise|case|cell|homework|hw|lab) ?\d+\b"
    r"(?![./]\d)|In\[\d+\]|^[# \t]{0,99}\d\d?[.)](?= +\S)"
)
# Ever finer places at which to cut a run of mathematics.
_CUTS = [
    re.compile(each)
    for each in (
        r"\n|[:;\"`#。，：]|[.?!](?:\s|$)|<!--|-->|\$+|\*\*(?!\s?[\d(])",
        r"[=≈≤≥<>]+|\\(?:approx|leq?|geq?)\b",
        r"\s(?=\()|(?<=\))\s|['|]",
        r",|\band\b",
        r"(?<=[\w)\]])\s+(?=[\w(\[])",
    )
]
_OPTIONS = re.compile(r"(?i)\b[a-h](?:\W{1,3}(?:and\W{1,3})?[a-h]){1,7}\b")
_CLAUSE_END = re.compile(r"[.,:;!?()]\s|\s\(|\n| (?:because|since|so|is|are) ")
_SENTENCE_END = re.compile(r"[.?!]\s")
_MATHS = re.compile(r"\$\$[^$]*\$\$|\$[^$]*\$|\\[a-z]+")
_SPACED = re.compile(r"(?<!\S)[^\W\d_]{1,30}(?:['’-][^\W\d_]{1,30})?[,;:.]?(?!\S)")
_UNSPACED = re.compile("[\u0e00-\ud7a3]{2}")
_ARGUES = re.compile(
    r"(?i)\b(?:because|since|hence|thus|therefore|otherwise|so(?! that)|implies)\b"
)
_MAX_VALUE_LENGTH = 600
_CLAUSE_WORDS = 6
# Fewer words than these explain nothing; and fewer of a question's may be there by chance.
_EXPLANATION_WORDS = 10
_TOPIC_WORDS = 3


@dataclass(frozen=True)
class Passage:
    """A comment, a note, some data, or the text under a heading."""

    # Such as "in cv.py" or "under vc.line".
    place: str
    text: str
    # The words of the code or the question that it stands with.
    home: Set[str] = frozenset()
    question: str = ""

    def values(self) -> Iterator[str]:
        """Whatever a form might read: a paragraph, a short clause, or a run of mathematics."""
        text = (NO_RESULT if is_note(self.text) else _NUMBERING).sub(" ", self.text)
        clauses = (each for each in _CLAUSE_END.split(text) if each.count(" ") < _CLAUSE_WORDS)
        yield from _trimmed([*text.replace("#", " ").split("\n\n"), *clauses])
        runs = _WORD.sub(lambda word: word[0] if word[0].lower() in _MATHS_WORDS else "\0", text)
        parts = list(filter(str.strip, runs.split("\0")))
        for cut in _CUTS:
            yield from _trimmed(parts)
            parts = list(dict.fromkeys(part for each in parts for part in cut.split(each)))
        yield from _trimmed(parts)
        # Options may be parted by any sign.
        yield from (re.sub(r"(?:\W|and)+", ", ", each) for each in _OPTIONS.findall(text))

    @property
    def is_one_explanation(self) -> bool:
        """Whether it is a single paragraph, with enough words to tell what it is about."""
        return "\n\n" not in self.text and len(self._pieces[-1][1]) >= _TOPIC_WORDS

    def speaks_of(self, asked: Set[str], least: int = _TOPIC_WORDS) -> str:
        """A piece that has several of these words, and more of them than of its home's."""
        for piece, words in self._pieces:
            theirs = len((words & asked) - self.home)
            if theirs >= least and theirs > len((words & self.home) - asked):
                return piece
        return ""

    def may_explain(self, asked: Set[str]) -> str:
        """A piece that is long enough to be an explanation, and is not shown to be at home."""
        for piece, words in self._pieces:
            length = len(_SPACED.findall(piece)) + len(_UNSPACED.findall(piece))
            if length < _EXPLANATION_WORDS:
                continue
            # An answer may argue. A note does not, and a remark only says what the code does.
            if self.question in ("", COLLABORATORS) and _ARGUES.search(piece):
                return piece
            theirs = len((words & asked) - self.home)
            is_at_home = len(words & self.home) > max(
                theirs, 0 if self.question else len(words) // 4
            )
            if not (is_at_home or is_note(piece)):
                return piece
        return ""

    @cached_property
    def _pieces(self) -> list[tuple[str, set[str]]]:
        """Its sentences and its paragraphs, with their words."""
        paragraphs = _MATHS.sub(" ", self.text).split("\n\n")
        sentences = (sentence for each in paragraphs for sentence in _SENTENCE_END.split(each))
        return [(each, words_of(each)) for each in dict.fromkeys([*sentences, *paragraphs])]


def _trimmed(parts: list[str]) -> Iterator[str]:
    for part in parts:
        part = part.strip(" \t\n#\"'`*,:;").rstrip(".").removeprefix(". ")
        for opening, closing in "()", "[]", "{}":  # A cut may have parted them.
            if part.count(opening) > part.count(closing):
                part = part.strip(opening)
            elif part.count(opening) < part.count(closing):
                part = part.removeprefix(closing).removesuffix(closing)
        if len(part) <= _MAX_VALUE_LENGTH and re.search(r"[\w∞]", part):
            yield part
