"""What the question makes of an answer's words: those that it may repeat, and its rivals."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from unicodedata import normalize

from autograder.maths.read import words
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.quantities import quantity_of
from autograder.maths.read.typography import normalise
from autograder.maths.read.words import base, class_of, is_plain

# A word, as against a run of mathematics.
WORD = re.compile(
    r"(?<![\w\\])(?<![_^]\{)(?:[A-Za-z]{2,}(?:'[a-z]{1,2}\b)?|I(?:'[a-z]+|(?= [a-z]{2})))(?![\w(])"
    r"|(?<!\S)a(?= +[a-z]{2})"
)
_TERM = re.compile(rf"{WORD.pattern}|\d+(?:\.\d+)?|[^\s-]")
_NOT_A_LETTER = re.compile(
    r"_\w|_\{[^{}]*\}|\w-(?=;)|\bA (?=;(?!has|is))|;[\w']+;|[A-Za-z]{3,}|(?:\w\.){2,}"
)
_ASKING = (
    "compute|calculate|evaluate|find|expand|give|derive|determine|express|write|report|list"
    r"|state(?! \w\b(?<! a))|identify|obtain|provide|get|work out|what is|what are"
    r"|show us|predict(?= the)|what can you say about"
)
# In "the state s" and "they give an A", nothing is asked.
_VERB = (
    r"(?<!-)(?:(?<![a-z] )|(?<=and )|(?<=then )|(?<=to )|(?<=ow )|(?<=ease )|(?<=lso )|(?=wh))"
    rf"(?:{_ASKING})"
)
_WHAT = r"what(?: (?:would|will|should|must)(?: be)?)?(?! (?:is|are|do|does|happens) )"
_ASKS = re.compile(rf"(?i)\?|\b(?:{_VERB}|differentiate|whether|which of|true or false)\b")
_GIVEN = (
    "with|given|for|at|from|if|when|where|by|using|after|as|does|do|in terms"
    r"|(?:such |so )?that(?! \w+'s)"
)
_SOUGHT = re.compile(
    rf"(?i)\b(?:{_VERB}|^estimate|solve for|{_WHAT}) (?:down |out )?"
    r"(?:(?:the|an?) [\w ()-]*"
    r"(?:equation|formula?|form|expression|solution|rule|update(?! for [fJL])) for )?"
    r"((?:[^(\[{]|[(\[{](?:[^()\[\]{}]|[(\[{][^()\[\]{}]*[)\]}])*[)\]}]|[(\[{])*?)"
    rf"(?=[,:?]|;$|\.(?= [A-Z(]|$)| ?=|$| (?:{_GIVEN})\b)"
)
# In "we get w = 2" nothing is sought, and in "give three decimals" nothing new is.
_SET = re.compile(r" ?= ?-?[\d.]+(?:[, ]|$)")
_MANNER = re.compile(r"it\b|your|an exact|\w+ (?:decimal|significant)")
_IMPLIED = [
    ("how likely", "the probability"), ("differentiate", "the derivative"),
    ("how long", "the length; the time"), ("how far", "the distance"),
]  # fmt: skip
# After "Calculate the following." comes what is sought.
_LAST_ITEM = re.compile(
    r"[a-zA-Z)][.:](?:\\\\)? (?![-\d])(the (?:(?! is )[^.?]){1,60}|(?:(?![a-z]{4})[^.?=]){1,40}"
    r"|\w+[(\[][^.? ]{1,30})"
    r"(?<![.?])$"
)
_SUBJECT = re.compile(r"(?:.*[.,] )??([^.,]{1,60}?) (?:is|=) ")
_ACRONYM = re.compile(r"(?<![^\s(])([A-Z]{3,4}|[A-Z]{2}(?=s))s?(?= *[=≈≤≥:]| [a-z]{2}|\W*$)")
_ACTING = frozenset({"root", "negative", "inverse"})
_COUNTED = re.compile(r"(?:how many|number of) ((?:[a-z-]+ )??[a-z-]+s)\b")
_PER = re.compile(r"\b(?:per|(?:for|in|on) each|for one) ([a-z]+)\b")
_WHEN = re.compile(r"(.{1,200}?) (?:when|if) ")
_TRANSITION = re.compile(r"^(?:But|However,|First,|Second,) (?=[a-z]{2})")
_PART = re.compile(r"(?:[pP]art )?\(?([a-z]|[ivx]{2,4})\)[.:]?\s+(?=[\w\\])")
_NUMBERED = re.compile(r"\d{1,2}[.)] +(?=[A-Za-z]{2})")
_CONDITION = re.compile(
    r"(?i)(?:when|for|if|given|with|assuming) ((?:[^,:()]|\([^()]*\)){1,200})[,:]\s+"
)


class Prompt:
    """The words and the formulas of a question's text. Each is worked out when first needed."""

    def __init__(self, text: str = "") -> None:
        self._typed = text

    @cached_property
    def text(self) -> str:
        text = re.sub(r"∂ (?=[a-z]{5})", "", " ".join(normalise(self._typed).split()))
        return re.sub(r" (?=[.,;:?](?: |$))|(?<=[α-ω]) (?=-[a-z]{3})", "", text)

    @cached_property
    def said(self) -> list[str]:
        return words_in(self.text)

    @cached_property
    def words(self) -> frozenset[str]:
        """Each without its ending."""
        called = re.findall(r"\b[A-Z][a-z]{4,}(?=\()", self.text)  # As in Bernoulli(p).
        return frozenset(map(base, [*self.said, *map(str.lower, called)]))

    @cached_property
    def asking(self) -> "Prompt":
        """The part that asks. The sentences before it may name other things."""
        sentences = re.split(r"(?<=[.?])\s+(?=[A-Z])", self.text)
        asks = [at for at, each in enumerate(sentences) if _ASKS.search(each)]
        asking = " ".join(sentences[asks[0] if asks else -1 :])
        return Prompt(re.sub(r" \W{0,2}Hint\b[^?]*$", "", asking))

    @cached_property
    def is_question(self) -> bool:
        """Whether it asks anything, and does not only say where the question is."""
        return bool(_ASKS.search(self.text))

    @cached_property
    def counted(self) -> frozenset[str]:
        """The words for what the question asks to count."""
        return frozenset(map(base, words_in(" ".join(_COUNTED.findall(self.asking.text.lower())))))

    @cached_property
    def quantities(self) -> frozenset[str]:
        """All the names of the quantities in the part that asks."""
        symbols = (run.strip() for run in re.split(r"[a-z]{2,} (?![^(\[]*[)\]])|;", self.sought))
        named = self.asking.words | {*map(quantity_of, symbols)}
        return frozenset().union(*map(words.names_for, named))

    @cached_property
    def sought(self) -> str:
        """What follows "find" or "what is", up to the first of the givens."""
        text = self.asking.text
        if "following" in text and (item := _LAST_ITEM.search(text)) and not _ASKS.search(item[1]):
            return item[1]
        asked = [each[1] for each in _SOUGHT.finditer(text) if not _SET.match(text, each.end())]
        found = "; ".join(asked[:1] + [each for each in asked[1:] if not _MANNER.match(each)])
        found = found or next((what for cue, what in _IMPLIED if cue in text.lower()), "")
        subject = _SUBJECT.match(self.text) if found == "it" else None
        return subject[1] if subject else found

    @cached_property
    def _terms(self) -> str:
        return f" {' '.join(term for term, _ in _terms(self.text))} "

    @cached_property
    def _formulas(self) -> set[str]:
        whole = formulas_in(self.text)
        sides = {side for each in whole for side in re.split("[=∼]", each)}
        spelt = {str(at) for at, word in enumerate(words.NUMBERS) if word in self.said}
        return whole | sides | set(re.findall(r"\d+(?:\.\d+)?", self.text)) | spelt

    def has_phrase(self, *terms: str) -> bool:
        """Whether these words or numbers follow one another, but for plain words."""
        return f" {' '.join(map(base, terms))} " in self._terms

    def has_name(self, name: str) -> bool:
        """Whether its mathematics has this letter, or this run of letters."""
        return bool(re.search(rf"\b{name}\b", self.text)) if name[1:] else name in self._letters

    @cached_property
    def _letters(self) -> str:
        return _NOT_A_LETTER.sub(
            "", WORD.sub(lambda word: f";{word[0]};", normalize("NFD", self.text))
        )

    def has_count(self, noun: str) -> bool:
        """Whether the question says how many of these there are."""
        return bool(re.search(rf"\d (?:\S+ )?{re.escape(noun)}\b", self.text))

    def has_formula(self, text: str) -> bool:
        return formulas_in(text) <= self._formulas

    def place_of(self, formula: str) -> int:
        """Where a run of mathematics first comes among the question's, or -1."""
        wanted = formulas_in(formula)
        runs = (formulas_in(run.strip("-")) for run in WORD.split(self.text))
        return next((at for at, run in enumerate(runs) if run & wanted), -1)

    def asks_for(self, formula: str) -> bool:
        """Whether the question is like "Compute u^T v", with this formula."""
        phrases = (re.split(" of | on ", each)[0] for each in self.sought.split("; "))
        runs = (next(filter(str.strip, WORD.split(each)), "") for each in phrases)
        wanted = formulas_in(formula)
        return bool(wanted) and any(formulas_in(run) == wanted for run in runs)

    def has_initials(self, letters: str) -> bool:
        """Whether the part that asks has these letters, or words that start with them."""
        said = (word for word in WORD.findall(self.asking.text) if word not in words.ARTICLES)
        # The initials of "root mean squared error" may not leave out its root.
        initials = "".join(
            word.lower() if word.isupper() else word[0].lower() + "!" * (word in _ACTING)
            for word in said
        )
        gap = ".{0,3}" if letters[2:] else "!?"
        return bool(re.search("(?<!!)" + gap.join(letters.lower()), initials))

    def is_named_in(self, statement: str) -> bool:
        """Whether the statement says that it gives what is asked for."""
        label, sign, _ = statement.partition("=")
        said = {base(word) for word in words_in(statement) if not is_plain(word)}
        subject = self.quantities | self.counted or self.asking.words
        return bool(said & subject or "answer" in statement or (sign and self.asks_for(label)))

    def new_in(self, said: list[str], own: Collection[str] = ()) -> list[str]:
        """The words that have a meaning, and are neither the question's nor the form's `own`."""
        new = [word for word in said if word and not is_plain(word) and word not in own]
        known = self.words | self.quantities
        return [word for word in new if known.isdisjoint(words.sides(word)[0])]

    def odd_word(self, said: list[str], own: Collection[str] = ()) -> str:
        """The first word or phrase that may change what the others say."""
        phrase = words.phrase_in(said, *words.CHANGING)
        is_quantity = any(map(words.names_for, phrase.split()))  # As "joint probability" is.
        if phrase and not (is_quantity and phrase in self.asking.text.lower()):
            return phrase
        for word in said:
            kind = class_of(word)
            is_asked = word.endswith(("ed", "ing")) and word in self.asking.said
            if word in ("right", "correct") and any(map(self.is_contrary, (word, "correct"))):
                return word
            if word[1:] == "'s" or not word or is_plain(word) or word in own or is_asked:
                continue
            if kind in words.CHANGING or self.is_contrary(word):
                return word
            if not kind and base(word) not in self.words:
                return word
            if kind == "relative" and base(word) not in self.asking.words:
                return word
        return ""

    def is_contrary(self, word: str) -> bool:
        """Whether the word takes another side than the question: "test" for its "training"."""
        (same, opposed), asked = words.sides(word), self.asking.words | self._abridged
        return bool(opposed and opposed & asked and not same & asked)

    @cached_property
    def _abridged(self) -> frozenset[str]:
        """The known words that are the initials of what is sought, as "rmse" may be."""
        initials = "".join(word[0] for word in words_in(self.sought) if not is_plain(word))
        return frozenset([initials] if initials[2:] and words.sides(initials)[1] else [])

    def has_other_kind(self, word: str) -> bool:
        """Whether the word is like "single-linkage", where "average-linkage" is asked for."""
        kind = re.fullmatch(r"[a-z]+(-[a-z]{4,})", word)
        return bool(kind and kind[1] in self.sought and word not in self.sought.lower())

    def is_asked(self, word: str) -> bool:
        """Whether the word has a meaning, and is in the part that asks or names its quantity."""
        asked = self.asking.words.union(self.quantities, words_in(self.sought))
        return not is_plain(word) and base(word) in asked

    def rival_in(self, said: list[str]) -> str:
        """A quantity that the words name, if the question asks for another."""
        named = (word for word in said if words.names_for(word) and word != "expected")
        rivals = (word for word in named if self.quantities or base(word) in self.words)
        return next((word for word in rivals if not self.is_asked(word)), "")

    def without_quoted(self, text: str, kept: Collection[str] = ()) -> str:
        """Without the changing words that the question has in the same phrase, as in "log loss"."""
        if not (said := words_in(text)):
            return text
        if event := re.match(r"Pr?[(\[][^()\[\]]*[)\]]", text):  # All its words tell which it is.
            return event[0] + self.without_quoted(text[event.end() :], kept)
        text = _PER.sub(self._unless_single, words.IDIOM.sub(self._for_idiom, text))
        if (lead := _WHEN.match(text)) and "when" in self.asking.said and self._is_echo(lead[1]):
            text = text[lead.end() :]
        if not any(_is_changing(word) and base(word) in self.asking.words for word in said):
            return text
        terms = [("", None), *_terms(text), (".", None)]
        end = len(terms) - 2
        while end > 0:
            start = end
            while _is_changing(terms[start][0]) or terms[start][0][:1].isdecimal():
                start -= 1
            before, *group, after = (term for term, _ in terms[start : end + 2])
            if group and _is_changing(group[0]) and self._is_quoted(before, group, after):
                for term, match in terms[end:start:-1]:
                    if match and term not in kept:
                        text = text[: match.start()] + text[match.end() :].removeprefix("-")
            end = start - 1
        return text

    def without_acronyms(self, text: str, taken: frozenset[str]) -> str:
        """With a plain word for "NLL" or "PCs", if they are the initials of what is asked."""

        def plain(found: re.Match[str]) -> str:
            is_ours = found[1] not in self.text and self.has_initials(found[1])
            is_other = taken.issuperset(found[1]) or self.is_contrary(found[1].lower())
            return "quantity" if is_ours and not is_other else found[0]

        # Two of them tell two values apart.
        has_two = len({each[1] for each in _ACRONYM.finditer(text) if plain(each) != each[0]}) > 1
        return text if has_two else _ACRONYM.sub(plain, text)

    def _is_echo(self, lead: str) -> bool:
        """Whether this repeats the question, with each of its changing words and no other."""
        ours, theirs = ({*map(base, each)} for each in (words_in(lead), self.asking.said))
        is_alike = all(map(is_plain, ours - theirs)) and not any(map(_is_changing, theirs - ours))
        return is_alike and self.has_formula(lead) and not all(map(is_plain, ours))

    def _for_idiom(self, idiom: re.Match[str]) -> str:
        """A harmless noun for one such as "squared error", and nothing for "on average"."""
        phrase = idiom[0].lower()
        is_method = phrase.startswith("least") and self.has_phrase("least", "squares")
        if is_method or phrase.startswith(("on ", "above ", "per ", "as ", "once ", "read ")):
            return ""
        return "quantity" if phrase in self.asking.text else "measure"

    def _unless_single(self, rate: re.Match[str]) -> str:
        """Nothing for "per iteration", if the question is about one iteration."""
        asked = re.sub(r", with .*", "", self.asking.text)
        is_single = re.search(rf"\b(?:one|single|(?:of|for|in|at|on) each|per) {rate[1]}\b", asked)
        return "" if is_single else rate[0]

    def _is_quoted(self, before: str, group: list[str], after: str) -> bool:
        """A noun must anchor the phrase, and what follows must be no formula for it to act on."""
        if "per" in group:  # A given may be a rate where the answer is none.
            return False
        if _is_anchor(after) and self.asking.has_phrase(*group, after):
            return True
        if _is_anchor(after) and re.search(rf"the {' '.join(group)} (?:\w+ )?{after}", self.sought):
            return True
        is_closed = after in ".,:=)" or len(after) > 1
        return is_closed and _is_anchor(before) and self.asking.has_phrase(before, *group)

    def without_lead_in(self, text: str, taken: frozenset[str]) -> str:
        """Without a part's letter, a transition, or the question's own condition.

        A letter that is `taken` has a meaning in the answer, so it numbers no part. Nor does a
        number, unless the answer is in words and nothing is taken.
        """
        if (part := _PART.match(text)) and part[1] not in taken:
            text = text[part.end() :]
        elif not taken and (numbered := _NUMBERED.match(text)):
            text = text[numbered.end() :]
        text = _TRANSITION.sub("", text)
        if condition := _CONDITION.match(text):
            said = words_in(self.without_quoted(condition[1]))
            if not (self.new_in(said) or self.odd_word(said)) and self.has_formula(condition[1]):
                return text[condition.end() :]
        return text


def words_in(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def flat(text: str) -> str:
    return re.sub(r"[\s_{}]", "", text)


def _is_changing(word: str) -> bool:
    return class_of(word) in words.CHANGING


def _is_anchor(term: str) -> bool:
    return (
        len(term) > 2
        and term.isalpha()
        and term not in words.COPULAS
        and term.lower() not in FUNCTIONS
    )


def _terms(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """All but the plain words, without their endings. A copula stays, as it parts two phrases."""
    for match in _TERM.finditer(text):
        term = match[0].lower()
        if term in words.COPULAS or not (is_plain(term) and WORD.match(text, match.start())):
            yield base(term), match


def formulas_in(text: str) -> set[str]:
    """The runs of mathematics, without layout or plain arguments, so that K(x, z) is K."""
    text = re.sub(r"(?<=\w)-(?=[a-z]{3,}(?![\w(]))|(?<=[a-z]{3})-(?=[a-z]{2}\b)", " ", text)
    text = WORD.sub(";", re.sub(r"(?:\bsum|Σ)(?= ?_)", "∑", text))
    bare = re.sub(r"(?<=[\w}])\s*\(\s*\w\s*(?:,\s*\w\s*)*\)|[\s_{}]", "", text)
    bare = re.sub(r"(?<=∑\w)=1\^\w", "", bare.replace("||", "‖").replace("^t", "^T"))
    return set(re.split(r"[,;:?]|\.(?!\d)", bare)) - {""}
