"""What an answer may repeat from its question, and how it may lead up to what it has to say."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise, takewhile

from autograder.maths.read import words
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.typography import normalise

# A word, as against a run of mathematics.
WORD = re.compile(
    r"(?<![\w\\{])[A-Za-z]{2,}(?:-[A-Za-z]+)*(?:'[a-z]{1,2}\b)?(?![\w(])|(?<!\S)a(?= +[a-z]{2})"
)
_TERM = re.compile(r"\\?[A-Za-z]+|\d+|[^\s\w(){}_,.?-]|\w")
_SUBJECT = re.compile(r"(?s).{1,300}(?= (?:is|are|equals)\b)|[^=]{1,300}(?==)")
_QUOTABLE = words.OPERATIVE.union(words.NUMBERS, ("least", "most")) - words.DOUBTS - {"for", "and"}
_UNSPECIFIC = _QUOTABLE | words.ARTICLES | words.PREPOSITIONS | words.COPULAS
_AVERAGED = "expected", "average", "mean"
_PART = re.compile(r"(?:[pP]art )?\(?([a-z]|[ivx]{2,4})\)[.:]?\s+(?=[\w\\])")
_NUMBERED = re.compile(r"\d{1,2}[.)] +(?=[A-Za-z]{2})")
_ASKING = "compute|calculate|evaluate|find|expand|give|derive|determine|express|write|what is"
_ASKS = re.compile(rf"(?i)\?|\b(?:{_ASKING}|whether|which of|true or false)\b")
_ASKED = re.compile(rf"(?i)\b(?:{_ASKING})(?: the(?: [a-z]{{2,}}){{1,3}})? ")
_COUNTED = re.compile(r"(?:how many|number of) ((?:[a-z-]+ )??[a-z-]+s)\b")
_GIVEN_COUNT = re.compile(r"\d (?:[a-z-]+ )??([a-z-]+s)\b")
_SHARED = re.compile(
    r"\b(?:fraction|share|proportion|percent|percentage|much) of((?: [a-z]+){1,3})"
)
_TRANSITION = re.compile(
    r"(?i)(?:so,? |and )?(?:above all|in (?:conclusion|summary|short|the end|other words)|to sum up"
    r"|all in all|as a result|on (?:an )?average)\b[,:]?\s*"
)
_CLAUSE = r"((?:[^,:()]|\([^()]*\)){1,200})[,:]\s+"
_REASON = re.compile(
    r"(?i)(?:since|because|as(?= .{1,20} (?:is|are) )) "
    r"((?:[^:()]|\([^()]*\)){1,200}?)[,:]\s+(?!and|or)"
)
_NO_REASON = re.compile(rf"(?i)\b(?:answer|but|if|unless|{words.any_of(words.DOUBTS)})\b|[?;]|\.\s")
_CONDITION = re.compile(rf"(?i)(?:when|for|if|given|with|assuming) {_CLAUSE}")


class Prompt:
    """The words and the formulas of a question's text. Each is worked out when first needed."""

    def __init__(self, text: str = "") -> None:
        self._typed = text

    @cached_property
    def text(self) -> str:
        return normalise(self._typed)

    @cached_property
    def said(self) -> list[str]:
        return words_in(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those that are harmless in an answer, with any ending."""
        plain = {part for word in self.said for part in (word, *word.split("-"))} - words.OPERATIVE
        stems = {stem(word) + end for word in plain if len(stem(word)) > 2 for end in ("", "e")}
        forms = {form for each in plain | stems if len(each) > 2 for form in words.spellings(each)}
        return frozenset(plain | forms) - words.OPERATIVE

    @cached_property
    def counted(self) -> frozenset[str]:
        """The words for what the question asks to count."""
        found = " ".join(_COUNTED.findall(self.asking.text.lower())).split()
        return frozenset({*found, *(word[:-1] for word in found)}) - words.OPERATIVE

    @cached_property
    def units(self) -> frozenset[str]:
        """What an answer may count: not the layers, if there are "2 layers" of some neurons."""
        given = _GIVEN_COUNT.findall(self.text.lower()) if self.counted else []
        return (words.UNITS - {form for word in given for form in (word, word[:-1])}) | self.counted

    @cached_property
    def measures(self) -> frozenset[str]:
        """The "factor" of "by what factor"."""
        named = frozenset(re.findall(r"\bwhat ([a-z]+)", self.asking.text.lower()))
        return named - words.PLAIN - {"fraction"}

    @cached_property
    def whole(self) -> frozenset[str]:
        """The words for what the question asks a share of."""
        return frozenset(" ".join(_SHARED.findall(self.asking.text.lower())).split())

    @cached_property
    def asking(self) -> "Prompt":
        """The part that asks. The sentences before it may name other things."""
        sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", self.text)
        asks = [at for at, each in enumerate(sentences) if _ASKS.search(each)]
        return Prompt(" ".join(sentences[asks[0] if asks else -1 :]))

    @cached_property
    def _formulas(self) -> set[str]:
        whole = _formulas(self.text)
        sides = {side for each in whole for side in re.split("[=∼]", each)}
        spelt = {str(at) for at, word in enumerate(words.NUMBERS) if word in self.said}
        return whole | sides | set(re.findall(r"\d+(?:\.\d+)?", self.text)) | spelt

    @cached_property
    def _terms(self) -> list[str]:
        return [stem(term) for term in _TERM.findall(self.text.lower())] + ["of"]

    def has_formula(self, text: str) -> bool:
        return _formulas(text) <= self._formulas

    def place_of(self, formula: str) -> int:
        """Where a run of mathematics first comes among the question's, or -1."""
        wanted = _formulas(formula)
        runs = (_formulas(run) for run in WORD.split(self.text))
        return next((at for at, run in enumerate(runs) if run & wanted), -1)

    def asks_for(self, formula: str) -> bool:
        """Whether the question is like "Compute u^T v", with this formula."""
        text = self.asking.text
        asked = (WORD.split(text[verb.end() :])[0] for verb in _ASKED.finditer(text))
        return any(_formulas(each) == _formulas(formula) for each in asked if "=" not in each)

    def is_repeated_by(self, text: str, plain: frozenset[str] = frozenset()) -> bool:
        """Whether the text has only the question's words and formulas, and `plain` words."""
        said = {word.lower() for word in WORD.findall(text)}
        return said - plain <= self.words and self.has_formula(text)

    def is_named_in(self, statement: str) -> bool:
        """Whether the statement says that it gives what is asked for."""
        label, sign, _ = statement.partition("=")
        said = set(words_in(statement))
        return bool(said & (self.asking.words - words.PLAIN | {"answer"})) or bool(
            sign and self.asks_for(label)
        )

    def rival_in(self, subject: Iterable[str]) -> str:
        """The word by which a subject names something else: "variance", where the mean is asked."""
        said = [part for word in subject for part in (word, *word.split("-"))]
        # "The expected loss" is a loss.
        said = [a for a, b in pairwise([*said, ""]) if not (a in _AVERAGED and b in words.AMOUNTS)]
        for group in words.RIVALS if self._typed else ():
            named = next(((w, kind) for w in said for kind in group if w in kind), None)
            asked = [kind for kind in group if not kind.isdisjoint(self.asking.words)]
            if named and asked and named[1] not in asked:
                return named[0]
        return ""

    def given_in(self, subject: Iterable[str]) -> str:
        """The word by which a subject names what the question gives, and not what it asks."""
        head = list(takewhile(lambda word: word not in words.PREPOSITIONS, subject))
        given = [word for word in head if word in self.words and word not in words.BEFORE]
        is_asked = any(
            word in self.asking.words - words.PLAIN or word in words.GENERIC for word in head
        )
        return "" if is_asked else "".join(given[-1:])

    def without_quoted(self, text: str) -> str:
        """A subject may quote the question: "the log likelihood is", "P(at least one head) =".

        Such words would change an answer anywhere else, so they are taken out here.
        """
        if not self._typed or not (subject := _SUBJECT.match(text)) or "of the answer" in text:
            return text
        start = text.rfind(", ", 0, subject.end()) + 1
        terms = list(_TERM.finditer(text, start, subject.end()))
        said = [term[0].lower() for term in terms] + ["of"]
        matcher = SequenceMatcher(None, list(map(stem, said)), self.asking._terms, autojunk=False)
        for first, _, size in reversed(matcher.get_matching_blocks()):
            for at in reversed(range(first, first + size)):
                if _is_quoted(said[at - 1] if at else "an", said[at : first + size], at > first):
                    text = text[: terms[at].start()] + text[terms[at].end() :].removeprefix("-")
        return text

    def without_lead_in(self, text: str, taken: frozenset[str]) -> str:
        """Without a part's letter, a transition, a reason, or the question's own condition.

        A letter that is `taken` has a meaning in the answer, so it numbers no part. Nor does a
        number, unless the answer is in words and nothing is taken.
        """
        if (part := _PART.match(text)) and part[1] not in taken:
            text = text[part.end() :]
        elif not taken and (numbered := _NUMBERED.match(text)):
            text = text[numbered.end() :]
        if transition := _TRANSITION.match(text):
            text = text[transition.end() :]
        # A reason with an equation may define a name that the answer goes on to use.
        if (
            (reason := _REASON.match(text))
            and "=" not in reason[1]
            and not _NO_REASON.search(reason[1])
        ):
            return text[reason.end() :]
        if (condition := _CONDITION.match(text)) and self.is_repeated_by(condition[1], words.PLAIN):
            return text[condition.end() :]
        return text


def _is_quoted(before: str, phrase: list[str], is_inside: bool) -> bool:
    """Whether the phrase starts with a word such as "log", and is prose and not "log p"."""
    if phrase[0] not in _QUOTABLE or not before.isalpha() or len(before) < 2:
        return False
    noun = next((word for word in phrase if word not in _UNSPECIFIC), "")
    is_word = len(noun) > 3 and re.search("[aeiou]", noun) and noun not in FUNCTIONS
    return bool(is_word) or (is_inside and before == "the" and phrase[1:2] == ["of"])


def words_in(text: str) -> list[str]:
    return re.findall(r"[a-z]{2,}(?:-[a-z]{2,})*|\ba\b", text.lower())


def stem(word: str) -> str:
    """Enough of the word to tell it from others, whatever its ending."""
    return re.sub(r"(?<=...)(?:(?<!s)s|es|e|ed|ing)$", "", re.sub(r"ie[sd]$", "y", word))


def _formulas(text: str) -> set[str]:
    """The runs of mathematics, without layout or plain arguments, so that K(x, z) is K."""
    text = WORD.sub(";", re.sub(r"(?:\bsum|Σ)(?= ?_)", "∑", text))
    bare = re.sub(r"(?<=[\w}])\s*\(\s*\w\s*(?:,\s*\w\s*)*\)|[\s_{}]", "", text)
    bare = re.sub(r"(?<=∑\w)=1\^\w", "", bare.replace("||", "‖"))
    return set(re.split(r"[,;:?]|\.(?!\d)", bare)) - {""}
