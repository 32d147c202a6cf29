"""The form of an answer that selects one option, or all that apply."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from autograder.maths.forms.choices import any_ending, listed_names
from autograder.maths.forms.form import TypedForm, without_remarks
from autograder.maths.read import words as english
from autograder.maths.read.prompt import WORD, Prompt, words_in
from autograder.maths.read.remarks import without_reason
from autograder.maths.read.typography import normalise
from autograder.reading import Reading, Unreadable

_CHECKBOX = re.compile(r"(?m)^[•⁃ ]*(?:\[([ xX✓]?)\]|([☑☒✅✓])|[☐□]) *(.*)$")
_LISTED_OPTION = re.compile(r"(?:^|(?<=\s))[(\[]?(\w{1,3})[)\]]\s+")
_LEFT_OUT = re.compile(r"(?i)(?:,? (?:but|and)|,) not\b|,? \(?(?:rather )?than\b")
_ARTICLE = re.compile(r"(?:(?<=[a-z]{2} )(a)|^[aA]) (?!only)(?=([a-z]{4,}))")
_LABEL = re.compile(r"(?<!\S)[^\W\d] +(?=(?:is|are)\b)|(?:^\w(?:_\S+)? *)?[=:][\s(\[]*$|[()\[\]]")
_SCOPES = frozenset({"all", "none", "except", "but", "∅"})
_SCOPE = re.compile(r"(?i)\b(?:all|none|except|but)\b|∅")
_LISTING = english.CONSEQUENCES | frozenset(
    """the is are and only both answer answers final option options choice choices statement
    statements select choose pick of above them these""".split()
)
# These are for the option, unless the question asks for what is false or is to be left out.
_FAVOURING = english.GENERIC.union(
    english.ARTICLES,
    english.COPULAS,
    """true correct hold holds apply applies we i it should ought would will go use used chosen
    selected expect predict predicts predicted prediction think has have gives yields gets to for in
    on as by with that closest one model method algorithm approach""".split(),
)
_UNFAVOURING = english.NEGATIONS | frozenset(
    """false incorrect wrong untrue invalid fail fails except drop dropped remove removed discard
    discarded avoid avoided exclude excluded worst worse""".split()
)
# A last alternative, as in "…, or is there not enough information?", turns no question around.
_LAST_RESORT = re.compile(r"(?i), or [^.?]*")


class Selected(frozenset[str]):
    """The options that an answer selects, out of `options`."""

    options: tuple[str, ...] = ()


class Selection(TypedForm[Selected]):
    """All of `options` that apply, or the one that does. A dict gives each option's wordings too.

    So does a `prompt` that lists them as "(a) … (b) …". The words with which it asks may stand
    around the selection: "Lasso gives the sparser weights".
    """

    is_verbal = True

    def __init__(
        self, options: str | Sequence[str] | Mapping[str, str | Sequence[str]], *, prompt: str = ""
    ) -> None:
        self.options = tuple(listed_names(options))
        self.by_name = {name.lower(): name for name in self.options}
        if len(self.by_name) < max(len(self.options), 2):
            raise ValueError("a selection needs two or more options that differ by more than case")
        self.wordings = dict(options) if isinstance(options, Mapping) else {}
        question, *listed = _LISTED_OPTION.split(prompt)
        if [name.lower() for name in listed[::2]] == list(self.by_name):
            listed[-1], *after = re.split(r"\n|(?<=\S\.) (?=[A-Z])", listed[-1], maxsplit=1)
            texts = [re.sub(r"[,;.?]?\s*(?:\b(?:or|and)\s*)?$", "", text) for text in listed[1::2]]
            self.wordings = dict(zip(self.options, texts, strict=True)) | self.wordings
            prompt = " ".join([question, *after])
        self.prompt = Prompt(prompt)
        # Among lettered options, "(e)" is meant as one, and numbers no part.
        if all(len(name) > 1 and name.strip("ivx") for name in self.by_name):
            self.letters = frozenset()

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        """Each way to name an option, the longest first. One that is a name means that name."""
        found = {
            normalise(text).lower().rstrip("."): name
            for name, texts in self.wordings.items()
            for text in ([texts] if isinstance(texts, str) else texts)
        }
        found.pop("", None)
        return sorted((found | self.by_name).items(), key=lambda each: -len(each[0]))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """An exact spelling comes before one with another ending."""
        texts = [text for text, _ in self._spellings]
        named = "|".join(f"({each})" for each in [*map(re.escape, texts), *map(any_ending, texts)])
        return re.compile(rf"(?<![^\W_])(?<!\w-)(?<!\d\.)(?:{named})(?![^\W_]|-\w|\.\d)")

    def understand(self, text: str, working: str) -> Reading[Selected]:
        text = _CHECKBOX.sub(self._if_ticked, without_reason(text))
        # An option's own words may have a "not" or a "than".
        masked = self._pattern.sub(lambda option: "_" * len(option[0]), _lower(text))
        cut = _LEFT_OUT.search(masked)
        text, left_out = (text[: cut.start()], [text[cut.end() :]]) if cut else (text, [])
        chosen, gaps = self._cut(text)
        for rest in left_out:
            others, around = self._cut(rest)
            if not others or set(others) & set(chosen) or not self._is_plain(" ".join(around)):
                raise Unreadable(f"It is not clear what is left out. {self._advice()}")
        said = re.findall(r"\w+|∅", " ".join(gaps).lower())
        scope = [word for word in said if word in _SCOPES]
        self._check_gaps([_SCOPE.sub("", gap) for gap in gaps], chosen)
        if len(self.options) == 2 and not chosen and "both" in said:
            scope.append("all")
        is_list = set(said) <= _LISTING | _SCOPES
        if scope in (["all", "except"], ["all", "but"]) and chosen and is_list and "all" in said[0]:
            chosen = [name for name in self.options if name not in chosen]
        elif scope == ["all"] and set(chosen) in (set(), set(self.options)) and not left_out:
            chosen = list(self.options)
        elif not (scope in (["none"], ["∅"]) and not chosen) and (scope or not chosen):
            raise Unreadable(f"It is not clear what is selected. {self._advice()}")
        return self._reading(chosen)

    def _reading(self, chosen: list[str]) -> Reading[Selected]:
        selected = Selected(chosen)
        selected.options = self.options
        shown = ", ".join(name for name in self.options if name in selected) or "none"
        return Reading(selected, shown, rf"\text{{{shown}}}")

    def _cut(self, text: str) -> tuple[list[str], list[str]]:
        """The options that are named, and the text before, between and after them."""
        text = re.sub(r"(?i)\bi (?=select|choose|pick|think|would)| {1,3}(?=→)|(?<=→) +", "", text)
        text = _ARTICLE.sub(lambda a: "the " if a[1] or a[2] in english.TERMS else a[0], text)
        text = re.sub(r"\b[A-Za-z]{2,}\b", lambda word: self._spelt_out(word[0]), text)
        chosen: list[str] = []
        gaps, end, was_name = [], 0, False
        for match in self._pattern.finditer(_lower(text)):
            spelling, name = self._spellings[((match.lastindex or 1) - 1) % len(self._spellings)]
            gaps.append(text[end : match.start()])
            is_caption = was_name and spelling not in self.by_name and not gaps[-1].strip(" ).:]")
            if is_caption and name != chosen[-1]:
                raise Unreadable(f"{chosen[-1]} is given with the words of another option.")
            chosen.append(name)
            end, was_name = match.end(), spelling in self.by_name
        return chosen, [*gaps, text[end:]]

    def _spelt_out(self, word: str) -> str:
        """Letters may run together in their order, as in ACD; "bad" and "be" are words."""
        letters = word.lower()
        is_run = set(letters) <= set(self.by_name) and list(letters) == sorted(set(letters))
        is_lettered = all(len(name) == 1 for name in self.by_name)  # Not so i, ii, iii, iv and v.
        is_word = word in english.PLAIN or self._pattern.fullmatch(letters)
        return ", ".join(word) if is_run and is_lettered and not is_word else word

    def _check_gaps(self, gaps: list[str], chosen: list[str]) -> None:
        """Only a list's words may part two options. Around them all may be a plain sentence."""
        for at, gap in enumerate(gaps):
            said = re.findall(r"\w+|[^\s,;.:&()\[\]{}'•⁃]", gap.lower())
            is_parting = 0 < at < len(chosen) and chosen[at - 1] != chosen[at]
            if set(said) <= _LISTING - ({"is", "are", "then"} if is_parting else set()):
                continue
            if is_parting or not self._is_plain(gap, is_before=not at):
                odd = next((w for w in said if w not in _LISTING | self._asking_words), said[0])
                raise Unreadable(f"“{odd[:25]}” cannot be read. {self._advice()}")

    @cached_property
    def _asked(self) -> list[str]:
        question = self.prompt.asking.text
        return words_in(_LAST_RESORT.sub(" ", question[: question.rfind("?") + 1] or question))

    @cached_property
    def _asking_words(self) -> frozenset[str]:
        """The question's words and their synonyms, but for those that it sets against another."""
        question = self.prompt.asking
        asked = {part for word in self._asked for part in (word, *word.split("-"))}
        known = set(question.words) | (asked - english.KEYWORDS - english.DOUBTS - {"than"})
        known |= {other for word in asked for other in english.synonyms(word)}
        known |= _FAVOURING if _UNFAVOURING.isdisjoint(asked) else english.ARTICLES
        if not any(map(english.synonyms, asked)) and _UNFAVOURING.isdisjoint(asked):
            known |= {"best", "better"}
        for group in english.RIVALS:
            kinds = [kind for kind in group if kind & asked]
            known.difference_update(*kinds * (len(kinds) > 1))
        opposed = {word for word in known if english.opposites(word) & asked}
        return frozenset(known - opposed - english.NEGATIONS)

    def _is_plain(self, gap: str, is_before: bool = False) -> bool:
        """The noun beside an option may be any: "the parameter b", "the test error"."""
        said = [word.lower() for word in WORD.findall(gap)]
        beside = said[-1:] if is_before else said[:1]
        is_noun = beside and beside[0] in english.TERMS | english.REFERENCES and ":" not in gap
        odd = set(said[:-1] if is_before else said[1:]) if is_noun else set(said)
        if not english.NEGATIONS.isdisjoint(self._asked):
            return odd <= _LISTING and not re.search(r"\w", WORD.sub("", gap))
        # Any one letter may name what the question is about.
        formulas = _LABEL.sub(" ", gap)
        is_asked = "?" not in gap and self.prompt.has_formula(formulas)
        if re.search(r"[^\W\d]", WORD.sub("", formulas)) and set(said) <= _FAVOURING - {
            "is",
            "are",
        }:
            return False  # "k will increase" is no answer about the bias.
        return is_asked and odd <= _LISTING | self._asking_words

    def _if_ticked(self, line: re.Match[str]) -> str:
        if (line[1] or "").strip() or line[2]:
            return line[3]
        return f"{line[0]}?" if re.search(r"\w", " ".join(self._cut(line[3])[1])) else ""

    def best_part(self, text: str, working: str) -> Reading[Selected] | None:
        """A sentence that can be read; or the one option that a text with no denial names."""
        text = without_remarks(text)
        sentences = re.split(r"(?<=\w\w)\.\s+|(?<=\b\w)\. (?=[A-Z][a-z])|\n\s*\n", text)
        if reading := next(self.readable([text, *sentences[::-1]], ""), None):
            return reading
        named = {name for name in self._pattern.findall(text.lower()) for name in name if name}
        said = set(re.findall(r"[a-z]+", text.lower().replace("n't", " not")))
        if len(named) != 1 or said & (_UNFAVOURING | english.DOUBTS | {"or", "but"}):
            return None
        is_word = len(min(named)) > 1
        return next(self.readable(named, ""), None) if is_word else None

    def _advice(self) -> str:
        return f"List those of {', '.join(self.options)} that you select, or write “none”."


def _lower(text: str) -> str:
    """With each letter in its place, though İ is two in lower case."""
    return "".join(letter.lower()[0] for letter in text)
