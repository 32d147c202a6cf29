"""The form of an answer that selects one option, or all that apply."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import cached_property

from autograder.maths.forms.choices import any_ending, listed_names, verbs_for, without_condition
from autograder.maths.forms.form import FURTHER, Contested, TypedForm, without_remarks
from autograder.maths.read import words as english
from autograder.maths.read.marks import without_blank_marks
from autograder.maths.read.prompt import WORD, Prompt, flat, words_in
from autograder.maths.read.remarks import objection_in, qualifier_in, without_reason
from autograder.maths.read.typography import normalise
from autograder.reading import Reading, Unreadable

_CHECKBOX = re.compile(r"(?m)^[•⁃ ]*(?:\[([ xX✓]?)\]|([☑☒✅✓])|[☐□]) *(.*)$")
# The ways to set off an option's name. All the options of a question have the same one.
_LISTINGS = r"\({}\)", r"\[{}\]", r"{}\)", r"{}\."
_LEFT_OUT = re.compile(r"(?i)(?:,? (?:but|and)|,) not\b|,? \(?(?:rather )?than\b")
_NAME = re.compile(r"(?:([A-Z]{2,4}) ?\(\w\)|([^\W\d])) *= *(?=\{)")
_THAN = re.compile(r" than .*[^\s.]")
_OPTION = r"(?:\((?:\w|[ivx]{2,4})\)|\b(?:\w|[ivx]{2,4})\b\)?)"
_VERDICT = re.compile(
    rf"(?i)(?P<names>(?:{_OPTION}[, ]+)*(?:and )?{_OPTION}\.?)[\s:=→⁃-]*(?:(?:is|are) )?"
    r"(?:true|yes|correct|valid|holds?"
    r"|(?P<no>false|no|incorrect|invalid|(?:do(?:es)? )?not(?: true| valid| hold)?))\b"
)
_ARTICLE = re.compile(r"(?:(?<=[a-z'][a-z] )(a)|^[aA]) (?!only)(?=([a-z-]{4,}))")
_LABEL = re.compile(
    r"(?<!\S)[^\W\d] +(?=(?:is|are|has)\b)|(?:^\w(?:_\S+)? *)?[=:][\s(\[]*$|[()\[\]]"
)
_GLOSS = re.compile(r"(?<=[\w)]) \((?=.{0,9}[A-Za-z]\w)[\w ,'-]{2,60}\)")
_CONDITIONAL = english.NEGATIONS.union(english.DOUBTS, "or if unless when only for".split())
# An option that says so is put in many ways, and may go on to say what cannot be told.
_CANNOT_TELL = (
    r"(?:can ?not|can't|(?:hard|impossible|not possible) to) (?:tell|say|know|determine)"
    r"|(?:not enough|insufficient) information|(?:not |un)clear"
)
_FRAME = re.compile(r"^(?:[\s$*]|\\boxed\{|\\text\w*\{)+|[\s$*}.]+$")
_MARKUP = re.compile(r"[*_=\\<✓✔☑☒Ⓐ-ⓩ]")
_ALIAS = re.compile(r"^(.{4,}) \(([a-z]{4,})\)$")
_JUDGED = re.compile(r"(?:(true|false) *[|:-])? *(.+?)(?:[|:-] *(true|false)\.?)?")
_OF_THE_ABOVE = re.compile(
    r"(?i)\b(?:all|none) of th|\b(?:both|neither)\b|\b[a-e]\)? and \(?[a-e]\b"
)
_EVERY = re.compile(r"(?i)\b(?:all|both|true)\b|\\\{|\\lbrace")
# A range of options, a count of them, or one that stands just outside the box.
_UNCLEAR = re.compile(r"(?<!\S)\w[~:]\w(?![^\s,.])|\(\d [a-z]{2}|(?<!\S)[A-H](?:,| and) \$?\\boxed")
# A comment that names further options must set them apart from the ones that are selected.
_SETS_APART = re.compile(r"\b(?:while|whereas|unlike|not|false|wrong|incorrect)\b|n't\b")
# An article, or the letter of a part.
_MAY_NOT_SELECT = re.compile(r"\ba (?!and|only|are)[A-Za-z]{3}|^A: [A-Z]\b|^\(?[a1]\) \w\b|\(\d+,")
_SCOPES = frozenset({"all", "none", "except", "but", "∅"})
_SCOPE = re.compile(r"(?i)\b(?:all|none|except|but)\b|∅")
_LISTING = english.CONSEQUENCES | frozenset(
    """the is are and only both answer answers final option options choice choices statement
    statements point item select choose pick of above them these""".split()
)
_BESIDE = re.compile(r"(?i)\b(between|above|below|under|over|after|from|within)\W+_")
_NOUNS = "subject", "contrasts"
_VERBS = frozenset({"is", "are", "then"})
_CHOOSING = frozenset(
    "use choose pick prefer recommend select predict respond assign classify".split()
)
# A last alternative, as in "…, or is there not enough information?", turns no question around.
_LAST_RESORT = re.compile(r"(?i), or [^.?]*")


class Selected(frozenset[str]):
    """The options that an answer selects, out of `options`."""

    options: tuple[str, ...] = ()
    # Whether it was read from a sentence in the student's own words.
    is_loose = False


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
        question, *listed = _split_at_options(prompt, self.options)
        if listed:
            listed[-1], *after = re.split(r"\n|(?<=\S\.) (?=[A-Z])", listed[-1], maxsplit=1)
            texts = [re.sub(r"[,;.?]?\s*(?:\b(?:or|and)\s*)?$", "", text) for text in listed]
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
        # Either half of "the L1 penalty (lasso)" names it.
        halves = [(x, b) for a, b in found.items() for pair in _ALIAS.findall(a) for x in pair]
        found = {a: b for a, b in halves if [x for x, _ in halves].count(a) == 1} | found
        # The words that the question has too may be left off: "L1" for "the L1 penalty".
        common = "|".join(sorted({"the", "an?", *self.prompt.said, *self.prompt.words}))
        short = [re.sub(rf"^(?:the|an?) | (?:{common})$", "", text) for text in found]
        found = {
            a: b for a, b in zip(short, found.values(), strict=True) if short.count(a) == 1
        } | found
        found.pop("", None)
        found = {verb: name for name in self.options for verb in verbs_for(name)} | found
        return sorted((found | self.by_name).items(), key=lambda each: -len(each[0]))

    @cached_property
    def _count(self) -> str:
        """A pattern for how many options there are."""
        size = len(self.options)
        return "|".join([str(size), *english.NUMBERS[size : size + 1]])

    @cached_property
    def _by_wording(self) -> dict[str, str]:
        """What names an option if it is all that a line has: its words, their end or initials."""
        found = {
            (_squeezed(part), name)
            for text, name in self._spellings
            if text.count(" ") > 0
            for part in _shorter(text)
        }
        uses = Counter(text for text, _ in found)
        return {text: name for text, name in found if uses[text] == 1 and text not in self.by_name}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """An exact spelling comes before one with another ending."""
        texts = [text for text, _ in self._spellings]
        unsure = rf"(?:{_CANNOT_TELL})(?: to tell)?(?: which [a-z ]+)?"
        exact = [unsure if re.search(_CANNOT_TELL, text) else re.escape(text) for text in texts]
        named = "|".join(f"({each})" for each in [*exact, *map(any_ending, texts)])
        return re.compile(rf"(?<![^\W_])(?<!\w-)(?<!\d\.)(?:{named})(?![^\W_]|-\w|\.\d)")

    def read_afresh(self, text: str) -> Reading[Selected]:
        """Some copy out the options and mark their own, in a way that normalising drops."""
        reading, bare = super().read_afresh(text), _FRAME.sub("", without_blank_marks(text))
        letters = re.findall(r"(\(?)\b[A-Za-z]\b", bare)
        is_marked = _MARKUP.search(bare) or (len({*letters}) > 1 and not words_in(bare))
        is_copy = len(reading.value) == len(self.options) and not _EVERY.search(text)
        if (is_copy and is_marked) or _UNCLEAR.search(bare):
            raise Unreadable(f"It is not clear what is selected. {self._advice()}")
        return reading

    def understand(self, text: str, working: str) -> Reading[Selected]:
        if (name := _NAME.match(text)) and self._is_asked(name):
            text = text[name.end() :]
        text = re.sub(rf"(?i)^(?:everything|all (?:{self._count}))\b(?![,.] ?\w)", "all", text)
        if "neither" in self.by_name:  # The options that follow are then the ones denied.
            other = rf"(?:an? )?(?:{'|'.join(map(re.escape, self.by_name))})"
            text = re.sub(rf"(?i)(?<=\bneither) {other} nor {other}\b", "", text)
        if (copied := self._copied(text)) is not None:
            return self._reading(copied, is_loose=False)
        text = _CHECKBOX.sub(self._if_ticked, without_condition(without_reason(text), self.prompt))
        text, glosses = _GLOSS.subn(self._unless_telling, self._verdicts_as_list(text))
        text = _THAN.sub(lambda than: than[0] * (flat(than[0]) not in flat(self.prompt.text)), text)
        # An option's own words may have a "not" or a "than".
        masked = self._pattern.sub(lambda option: "_" * len(option[0]), _lower(text))
        cut = _LEFT_OUT.search(masked)
        chosen, gaps = self._cut(text[: cut.start()] if cut else text)
        others, around = self._cut(text[cut.end() :] if cut else "")
        is_new = self.prompt.new_in(words_in(" ".join(around)), ("or", "nor"))
        if cut and (is_new or not others or set(others) & set(chosen)):
            raise Unreadable(f"It is not clear what is left out. {self._advice()}")
        is_loose = self._check_gaps([_SCOPE.sub("", gap) for gap in gaps], chosen)
        selected = self._scoped(set(chosen), " ".join(gaps), bool(cut))
        return self._reading(selected, is_loose or bool(glosses or _MAY_NOT_SELECT.search(text)))

    def _copied(self, text: str) -> set[str] | None:
        """The options whose own words are given, a line each; or, of them all, the true ones."""
        lines = [
            _JUDGED.fullmatch(line.lower().strip()) for line in text.splitlines() if line.strip()
        ]
        rows = [(self._by_wording.get(_squeezed(x[2]), ""), x[1] or x[3]) for x in lines if x]
        names, verdicts = [name for name, _ in rows], {verdict for _, verdict in rows}
        if not names or len(rows) < len(lines) or not all(names):
            return None
        is_judged = None not in verdicts and sorted(names) == sorted(self.options)
        if verdicts != {None} and not (is_judged and self._asked.isdisjoint(english.UNFAVOURING)):
            return None
        return {name for name, verdict in rows if verdict != "false"}

    def _is_asked(self, name: re.Match[str]) -> bool:
        """Whether this is like the MB(X) of "the Markov blanket", or the Ω of "the space Ω"."""
        return (
            self.prompt.has_initials(name[1]) if name[1] else name[2] in self.prompt.sought.split()
        )

    def _verdicts_as_list(self, typed: str) -> str:
        """The options that are called true, if each one is called true or false."""
        text = typed
        if {"t", "f"}.isdisjoint(self.by_name):
            text = re.sub(r"\b[TF]\b(?![(_^])", lambda x: str(x[0] == "T"), text)
        said = re.findall(r"\w+", text.lower())
        if len(said) == len(self.options) and {*said} <= {"true", "false"} - {*self.by_name}:
            text = ", ".join(f"({a}) {b}" for a, b in zip(self.options, said, strict=True))
        if self.letters and _VERDICT.search(text) and not re.search(r"\w", _VERDICT.sub("", text)):
            verdicts = [
                (self._cut(each["names"])[0], each["no"]) for each in _VERDICT.finditer(text)
            ]
            is_whole = sorted(name for names, _ in verdicts for name in names) == sorted(
                self.options
            )
            if is_whole and self._asked.isdisjoint(english.UNFAVOURING):
                return (
                    ", ".join(name for names, no in verdicts if not no for name in names) or "none"
                )
        return typed

    def _scoped(self, chosen: set[str], around: str, has_exception: bool) -> set[str]:
        """What "all", "none" and "all except" make of the options that are named."""
        said, every = re.findall(r"\w+|∅", around.lower()), set(self.options)
        scope = [word for word in said if word in _SCOPES]
        scope += ["all"] * (len(every) == 2 and not chosen and "both" in said)
        is_list = set(said) <= _LISTING | _SCOPES
        if scope in (["all", "except"], ["all", "but"]) and chosen and is_list and said[0] == "all":
            return every - chosen
        is_whole = (is_list and "above all" not in around) or said[0] in ("all", "both", "they")
        if scope == ["all"] and chosen in (set(), every) and is_whole and not has_exception:
            return every
        if (scope in (["none"], ["∅"]) and not chosen) or (chosen and not scope):
            return chosen
        raise Unreadable(f"It is not clear what is selected. {self._advice()}")

    def continued(self, reading: Reading[Selected], after: str) -> Reading[Selected]:
        reason = re.match(
            r"\W*(?:(?:because|since|as) it|which) (?:has|is) (?:the |an? )?(\w+) (\w+)", after
        )
        if reason and self.prompt.is_contrary(reason[1]) and self.prompt.is_asked(reason[2]):
            raise Contested("The reason speaks against the option that is selected.")
        named = set(self._cut(after)[0])
        is_unknown = re.search(r"\b[A-Z]{3}\b", after)
        if FURTHER.search(after) and (named - reading.value or is_unknown):
            raise Contested("The text goes on to other options.")
        return self.unsure(reading) if named - reading.value else reading

    def commented(self, reading: Reading[Selected], comment: str) -> Reading[Selected]:
        others = set(self._cut(comment)[0]) - reading.value
        if (others and not _SETS_APART.search(comment)) or FURTHER.search(comment):
            raise Contested("The text goes on to other options.")
        return super().commented(reading, comment)

    def unsure(self, reading: Reading[Selected]) -> Reading[Selected]:
        return self._reading(reading.value, is_loose=True)

    def _reading(self, chosen: Set[str], is_loose: bool) -> Reading[Selected]:
        selected = Selected(chosen)
        # With an option such as "all of the above", to list the others may be to select it.
        is_summed_up = len(chosen) != 1 and _OF_THE_ABOVE.search(str(self.wordings))
        selected.options, selected.is_loose = self.options, is_loose or bool(is_summed_up)
        shown = ", ".join(name for name in self.options if name in selected) or "none"
        return Reading(selected, shown, rf"\text{{{shown}}}")

    def _unless_telling(self, gloss: re.Match[str]) -> str:
        """Nothing for the bracket in "A (more data)", which only describes its option."""
        said = words_in(gloss[0])
        if re.match(r" \(\w (?:is|are|does|would|has)\b", gloss[0]):
            raise Unreadable(f"A remark is not told apart from the selection. {self._advice()}")
        is_telling = self._pattern.search(_lower(gloss[0])) or _CONDITIONAL.intersection(said)
        own = words_in(str(self.wordings))
        is_odd = objection_in(gloss[0], self.prompt) or qualifier_in(gloss[0], self.prompt, own)
        is_added = FURTHER.search(gloss[0]) or said[:1] == ["and"]
        return gloss[0] if is_telling or is_added or is_odd else ""

    def _cut(self, text: str) -> tuple[list[str], list[str]]:
        """The options that are named, and the text before, between and after them."""
        text = re.sub(r"(?i)\bi (?=select|choose|pick|think|would)| {1,3}(?=→)|(?<=→) +", "", text)
        text = _ARTICLE.sub(
            lambda a: "the " if a[1] or english.class_of(a[2]) in _NOUNS else a[0], text
        )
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
        is_word = (
            word.islower() and english.class_of(word) in ("link", "plain")
        ) or self._pattern.fullmatch(letters)
        return ", ".join(word) if is_run and is_lettered and not is_word else word

    def _check_gaps(self, gaps: list[str], chosen: list[str]) -> bool:
        """Only a list's words may part two options. Gives whether those around them are loose."""
        said = [re.findall(r"\w+|\.\.|[^\s,;.:&()\[\]{}'•⁃]", gap.lower()) for gap in gaps]
        parting = [each for each, a, b in zip(said[1:], chosen, chosen[1:], strict=False) if a != b]
        said = [
            [] if each == ["/"] and a == b else each
            for each, a, b in zip(said, ["", *chosen], [*chosen, ""], strict=True)
        ]
        odd = [word for each in parting for word in each if word not in _LISTING - _VERBS]
        # In "B. A is linear", the verb starts a sentence about another option.
        stops = (at for at, gap in enumerate(gaps[1:-1], 1) if chosen[at - 1] != chosen[at])
        stop = next((at for at in stops if re.search(r"[.;(]", gaps[at])), 0)
        is_bracket = stop and gaps[stop].endswith("(") and gaps[stop + 1].startswith(")")
        odd += [w for each in said[stop:] for w in each if w in _VERBS and stop and not is_bracket]
        if not odd and all(map(_LISTING.issuperset, said)):
            return False
        sentence = " _ ".join(gaps)
        if word := "".join(odd[:1]) or self._odd_in(sentence):
            raise Unreadable(f"“{word[:25]}” cannot be read. {self._advice()}")
        return bool(self._own_words(sentence))

    @cached_property
    def _asked(self) -> set[str]:
        """The words of the question, but for those of its options."""
        question = self.prompt.asking.text
        question = _LAST_RESORT.sub(" ", question[: question.rfind("?") + 1] or question)
        return set(map(english.base, words_in(self._pattern.sub(" ", _lower(question)))))

    def _own_words(self, sentence: str) -> list[str]:
        """Those that the question lacks, but for a noun beside an option: "lasso penalty"."""
        beside = re.findall(
            r"(?:^|the )(\w+)(?= +_)|_ +(\w+)(?=\W*$| (?:is|has|will)\b)", sentence.lower()
        )
        nouns = {word for pair in beside for word in pair if english.class_of(word) in _NOUNS}
        new = self.prompt.new_in(words_in(sentence), nouns)
        return [word for word in new if not english.sides(word)[0] & self._asked]

    def _odd_in(self, sentence: str) -> str:
        """The word by which a sentence may say something else of its options than was asked."""
        said, asked = words_in(sentence), self._asked
        bases = set(map(english.base, said))
        formulas = _LABEL.sub(" ", re.sub(r"(?<!\S)_(?!\S)", ";", sentence))
        # "k will increase" is no answer about the bias.
        is_about_symbol = re.search(r"^\W*[^\W\d_] +(?:will +)?_|_ +[^\W\d_]\W*$", sentence)
        if further := re.search(r"\b(?:also|too|as well)\b(?!.*_)", sentence):
            return further[0]
        beside = _BESIDE.search(sentence)
        if beside and beside[1].lower() not in self.prompt.asking.said:
            return beside[1]
        if "?" in sentence or is_about_symbol or not self.prompt.has_formula(formulas):
            return WORD.sub("", sentence).strip(" _.,") or "?"
        is_choosing = all(map(english.is_plain, said)) and not re.search(r"_ .*[a-z]", sentence)
        if (turned := (bases ^ asked) & english.UNFAVOURING) and (
            turned & bases or not is_choosing
        ):
            return min(turned) if turned & bases else "".join(said[:1]) or "?"
        directions = {word for word in asked if english.is_direction(word)}
        # A sentence on what the options do to a thing must still say that they reduce it.
        lessening = english.sides("reduce")[0] | english.sides("less")[0]
        is_causing = re.search(r"_ +(?:\w+ )?(?:caus|lead|result)", sentence)
        is_on_topic = is_causing or (bases & directions and not re.search(r"[a-z]{4}.*_", sentence))
        if lessening & directions and is_on_topic and not lessening & bases:
            return said[-1]
        alike = frozenset().union(*(english.sides(word)[0] for word in directions))
        # The best has the least error, and is what a question with no comparison asks for.
        if not directions or ("less" in alike and "error" in self.prompt.quantities):
            alike |= english.sides("best")[0] | ({"most", "highest"} if not directions else set())
        for word in said:
            opposed = english.sides(word)[1]
            is_other_way = english.is_direction(word) and english.base(word) not in alike
            if is_other_way or (opposed & asked and not opposed & bases):
                return word
        rest = words_in(self.prompt.without_quoted(sentence))
        known = {word for word in rest if english.base(word) in alike | asked & english.UNFAVOURING}
        # In words of its own, a sentence must still say what was asked, or say that it chooses.
        topic = {word for word in asked if not directions and not english.is_plain(word)}
        topic |= alike | (_CHOOSING if "best" in alike or asked & _CHOOSING else set())
        own = self._own_words(sentence)
        is_limited = re.search(
            rf"_ +(?:in|for|on|at) |\b(?:more|less) (?:{'|'.join(own)})", sentence
        )
        is_naming = not directions and re.search(r"\b(?:is|of|with) (?:the |an? )?\W*_", sentence)
        own = [] if (bases & topic or is_naming) and not is_limited else own
        return self.prompt.odd_word(rest, known) or self.prompt.rival_in(said) or "".join(own[:1])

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
        said = set(map(english.base, words_in(text.replace("n't", " not"))))
        if len(named) != 1 or said & (english.UNFAVOURING | english.DOUBTS | {"or", "but"}):
            return None
        is_word = len(min(named)) > 1
        return next(self.readable(named, ""), None) if is_word else None

    def _advice(self) -> str:
        return f"List those of {', '.join(self.options)} that you select, or write “none”."


def _split_at_options(prompt: str, names: Sequence[str]) -> list[str]:
    """The question and then each option's text, or the whole prompt if it lists none."""
    for listing in _LISTINGS:
        marks = [rf"(?<!\S){listing.format(re.escape(name))}\s+" for name in names]
        if found := re.fullmatch("(.*)" + "(.+?)".join([*marks, ""]), prompt, re.I | re.S):
            return [*found.groups()]
    return [prompt]


def _squeezed(text: str) -> str:
    return re.sub(
        r"^[•⁃ ]*(?:(?:the|an?) )?|[\s.,;]*$|\s|[{}](?=.?[{}]|(?<=\{.\}))", "", text.lower()
    )


def _shorter(wording: str) -> list[str]:
    """A wording; and if it only names a thing, its last two words and its three initials."""
    said = [word for word in wording.split() if word not in english.ARTICLES]
    if not 2 < len(said) < 5 or any(map(english.is_plain, said[:-1])):
        return [wording]
    return [wording, " ".join(said[-2:]), *["".join(word[0] for word in said)] * (len(said) == 3)]


def _lower(text: str) -> str:
    """With each letter in its place, though İ is two in lower case."""
    return "".join(letter.lower()[0] for letter in text)
