"""The form of an answer that picks an option for each of a few items."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby

from autograder.maths.forms.form import Contested, TypedForm, without_remarks
from autograder.maths.read import words as english
from autograder.maths.read.prompt import Prompt, words_in
from autograder.maths.read.remarks import without_reason
from autograder.reading import Reading, Unreadable

YES_OR_NO = {
    "yes": r"yes|y|yeah|yep|true|correct|correctly|right|✓|✅",
    "no": r"no|n|nope|false|incorrect|incorrectly|wrong|wrongly|✗|✘|❌"
    r"|mis-?classifie[sd]|mislabell?ed",
}

_SIGNS = (
    r"(?P<both>both|each|all)|(?P<neither>neither|none)|(?P<only>only)"
    r"|(?P<negation>not|\w+n't|than)"
)
_PUNCTUATION = r"\s:=→⇒∼/()\[\]{}'&|\\•⁃—-"
_JOINING = frozenset("nor but while whereas tend tends".split())
# These are plain around a value, but here they may set one item against another.
_TURNING = frozenset("when over between after from where same similar likewise best better".split())
_FILLING, _LONGEST_ITEM = ("subject", "contrasts"), 8
_UP, _DOWN = (
    english.sides(a)[0] | english.sides(b)[0] for a, b in [("rise", "more"), ("fall", "less")]
)
_CONDITION = re.compile(
    r"(?i)\b(?:as|when|if) ((?:[\w-]+ ){1,6}?)((?:in|de)creases|grows|rises|falls|shrinks)\b"
)

# A grid of ticks, an empty box, an exception, and an item with a sign or nothing for its option.
_UNTOLD = re.compile(
    r"(?im)\| *•? *\| *$|\[ \]|\b(?:all|both)\b(?: \w+)? but\b|[:=→∼—-][ —-]*(?:[,;]|\n(?=.*:))"
)

# What was named, in order: an item, an option, or a word such as "both".
_Event = tuple[str, str]


def listed_names(names: str | Iterable[str]) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)


def any_ending(wording: str) -> str:
    """A pattern for "train set" that also fits "training sets", however it is spaced."""

    def part(match: re.Match[str]) -> str:
        if match["word"]:
            stem = re.sub(r"(?<=...)(?:es|(?:(?<=t)t|(?<=p)p)?(?:ed|ing)|e|(?<!s)s)$", "", match[0])
            return re.sub(r"(?<=i)[sz]", "[sz]", stem) + f"(?:e|e?s|{stem[-1]}?(?:ed|ing))?"
        return r"[\s-]*" if match[0] in " -" else re.escape(match[0])

    pattern = re.sub(r"(?P<word>\b[a-z]{4,}\b)|(?<=[a-z])-(?=[a-z])|[^-]", part, wording)
    # I1 is also typed as I_1 and I_{1}.
    return re.sub(r"(?<=[A-Za-z])(\d+)$", r"_?(?:\1|\\{\1\\})", pattern)


def verbs_for(name: str) -> list[str]:
    """To increase is also to rise, or to go up."""
    way = {"increase": "up", "decrease": "down"}.get(english.base(name))
    if way:
        arrows = [f"\\{way}arrow", "↑" if way == "up" else "↓"]
        return [*sorted(english.sides(name)[0]), f"go {way}", f"goes {way}", *arrows]
    if name in ("unchanged", "same", "constant"):
        kept = (f"{verb} {word}" for verb in ("stays", "remains") for word in ("the same", name))
        return [*kept, "same", "no change", "does not change", "unaffected"]
    return ["poorer"] * (name == "worse")


def _wordings(name: str) -> list[str]:
    """Beside an item, "higher" says that it increases."""
    side = {"increase": _UP, "decrease": _DOWN}.get(english.base(name), frozenset())
    side |= {"up"} if side == _UP else {"down"} if side else set()
    return [name, *verbs_for(name), *sorted(w for w in side if not w.startswith(("max", "min")))]


def without_condition(text: str, prompt: Prompt) -> str:
    """Without "as the depth increases" or "greater depth", if the question has "as depth grows"."""
    asked = _CONDITION.search(prompt.asking.text)
    side = asked and next((each for each in (_UP, _DOWN) if english.base(asked[2]) in each), None)
    if not asked or not side:
        return text
    nouns = [word for word in asked[1].split() if not english.is_plain(word)] or ["it"]
    ways = [*side, *verbs_for(asked[2])]
    way, noun = ("|".join(map(any_ending, each)) for each in (ways, nouns))
    subject = rf"(?:the )?(?:(?:{noun})(?: of the \w+)? ?)+"
    if side is _UP:  # "It falls with depth" is said of a growing depth.
        text = re.sub(rf"(?i)\bwith {subject}\b", " ", text)
    return re.sub(
        rf"(?i)(?:(?:^|\b(?:as|when|if) ){subject} *(?:{way})|\b(?:{way}) {subject})(?!\w)",
        " ",
        text,
    )


def _patterns(names: str | Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(names, Mapping):
        return {n: "|".join([each, *map(re.escape, verbs_for(n))]) for n, each in names.items()}
    return {name: "|".join(map(any_ending, _wordings(name))) for name in listed_names(names)}


class Chosen(tuple[str, ...]):
    """The option that an answer picks for each of `items`."""

    items: tuple[str, ...] = ()
    # Whether it has words that were not read.
    is_loose = False


class Choices(TypedForm[tuple[str, ...]]):
    """One of `options` for each of `items`: names, or a dict from each to its spellings' pattern.

    With the options `YES_OR_NO`, "not" and "neither" turn one into the other. `words` and
    `relation` are harmless words, such as those that tie an item to its option. An answer may also
    repeat the `prompt`'s condition, as in "as the depth grows".
    """

    is_verbal = is_plural = True

    def __init__(
        self,
        items: str | Sequence[str] | Mapping[str, str],
        options: str | Sequence[str] | Mapping[str, str],
        *,
        words: str = "",
        relation: str = "",
        prompt: str = "",
    ) -> None:
        items, options = _patterns(items), _patterns(options)
        self.items = list(items)
        self.is_yes_or_no = options == YES_OR_NO
        self.names = [("item", name) for name in items] + [("option", name) for name in options]
        patterns = [*items.values(), *options.values()]
        named = "|".join(f"(?P<n{k}>{pattern})" for k, pattern in enumerate(patterns))
        self.pattern = re.compile(
            rf"(?i)(?<![^\W_])(?:{named}|{_SIGNS})(?![^\W_]|\.\d)|(?P<stop>[,;.\n])"
            rf"|(?P<word>\w(?:[\w'{{}}-]*\w)?|[^{_PUNCTUATION}])"
        )
        self.subject_words = frozenset(f"{words} {relation}".lower().split())
        self.words, self.prompt = (
            _JOINING.union(self.subject_words, english.NUMBERS[len(items) : len(items) + 1]),
            Prompt(prompt),
        )

    def without_lead_in(self, text: str) -> str:
        """In "For A: yes", the question's words are no lead-in, but say which item is meant."""
        rest = super().without_lead_in(text)
        found = {each.lastgroup for each in self.pattern.finditer(text.removesuffix(rest))}
        names_an_item = any(f"n{at}" in found for at in range(len(self.items)))
        return Prompt().without_lead_in(text, self.letters) if names_an_item else rest

    def understand(self, text: str, working: str) -> Reading[tuple[str, ...]]:
        if _UNTOLD.search(text):
            raise Unreadable(f"The choices cannot be told apart. {self._advice()}")
        events = []
        for match in self.pattern.finditer(
            without_condition(without_reason(text), self.prompt) + "."
        ):
            group, word = match.lastgroup or "", re.sub("[{}]", "", match[0].lower())
            if group != "word":
                events.append(
                    self.names[int(group[1:])] if group[1:].isdecimal() else (group, match[0])
                )
            elif word not in self.words and not self._is_idle(word):
                raise Unreadable(f"“{match[0][:25]}” cannot be read. {self._advice()}")
        chosen = Chosen(self._choose(self._negated(events)))
        shown = ", ".join(map(": ".join, zip(self.items, chosen, strict=True)))
        chosen.items = tuple(self.items)
        return Reading(chosen, shown, rf"\text{{{shown}}}")

    def _is_idle(self, word: str) -> bool:
        return word in self._item_words or (english.is_plain(word) and word not in _TURNING)

    @cached_property
    def _item_words(self) -> set[str]:
        """The question's words may fill out an item: "the norm of the weights", "training time"."""
        asking, found = self.prompt.asking.text, set()
        owners = re.findall(r"(?i)\bof (?:the )?(\w+ )?(\w+)", asking)
        for phrase in re.split(r"[,:;.?]| and | or ", asking):
            kinds = [each.lastgroup or "" for each in self.pattern.finditer(phrase)]
            named = [self.names[int(kind[1:])][0] for kind in kinds if kind[1:].isdecimal()]
            if named == ["item"] and len(kinds) < _LONGEST_ITEM:
                found |= {*words_in(phrase)}
        said = found.union(word.strip().lower() for pair in owners for word in pair)
        return {word for word in said if english.class_of(word) in _FILLING} | found & {"between"}

    def continued(self, reading: Reading[tuple[str, ...]], after: str) -> Reading[tuple[str, ...]]:
        if re.match(r"\W*as (?:we|you|the)\b", without_condition(after, self.prompt)):
            raise Contested("The answer has a condition of its own.")
        return reading

    def unsure(self, reading: Reading[tuple[str, ...]]) -> Reading[tuple[str, ...]]:
        chosen = Chosen(reading.value)
        chosen.items, chosen.is_loose = tuple(self.items), True
        return Reading(chosen, reading.text, reading.latex)

    def best_part(self, text: str, working: str) -> Reading[tuple[str, ...]] | None:
        """The choices, with the remarks and the unknown words left out."""
        bare = self.pattern.sub(
            lambda match: "" if match["word"] else match[0], without_remarks(text)
        )
        sentences = re.split(r"\.\s", bare)
        return next(self.readable(iter([bare, sentences[0], *sentences[::-1]]), ""), None)

    def _negated(self, events: list[_Event]) -> list[_Event]:
        """Apply each "not" or "neither" to the next option in its clause."""
        result: list[_Event] = []
        is_pending = False
        for kind, name in events:
            if kind in ("negation", "neither"):
                if is_pending or (kind == "neither" and not self.is_yes_or_no):
                    raise Unreadable(f"“{name}” cannot be read here. {self._advice()}")
                is_pending = True
                result += [("both", "")] * (kind == "neither")
            elif is_pending and kind in ("option", "stop"):
                if self.is_yes_or_no:
                    result.append(("option", "yes" if name == "no" else "no"))
                elif kind == "stop" or [each for each, _ in result[-1:]] != ["option"]:
                    raise Unreadable(f"A negation cannot be read here. {self._advice()}")
                is_pending = False
            elif is_pending and kind in ("both", "item") and result[-1:] != [("both", "")]:
                raise Unreadable(f"“not {name}” does not say which. {self._advice()}")
            elif kind != "stop":
                result.append((kind, name.lower() if kind in ("both", "only") else name))
        return result

    def _choose(self, events: list[_Event]) -> tuple[str, ...]:
        is_for_all = any(kind == "both" for kind, _ in events)
        named = [event for event in events if event[0] in ("item", "option")]
        runs = [[name for _, name in run] for _, run in groupby(named, key=lambda event: event[0])]
        options = {name for kind, name in named if kind == "option"}
        items = {name for kind, name in named if kind == "item"}
        if self.is_yes_or_no and events in ([("both", "both")], [("both", "all")]):
            return ("yes",) * len(self.items)
        if self.is_yes_or_no and ("only", "only") in events and len(options) == len(items) == 1:
            return tuple("yes" if (i in items) == ("yes" in options) else "no" for i in self.items)
        # "A is wrong, B" lacks an answer, but "A and B are wrong" does not.
        is_shared = len(items) == len(self.items) and (len(runs) != 3 or named[0][0] == "option")
        if len(options) == 1 and (is_for_all or is_shared):
            return (*options,) * len(self.items)
        pairs: list[tuple[list[str], list[str]]] = []
        if not items:
            pairs = [(self.items, run) for run in runs if not is_for_all]
        elif len(runs) % 2 == 0:
            first = named[0][0] == "option"
            pairs = list(zip(runs[first::2], runs[not first :: 2], strict=True))
        elif named[0][0] == "option" and len(runs[0]) > 1:
            # A summary first, such as "yes, no", and then the items one by one.
            pairs = [(self.items, runs[0]), *zip(runs[1::2], runs[2::2], strict=True)]
        if not (chosen := self._assign(pairs)):
            raise Unreadable(f"The choices cannot be told apart. {self._advice()}")
        return chosen

    def _assign(self, pairs: list[tuple[list[str], list[str]]]) -> tuple[str, ...]:
        """Each item's option, or nothing unless every item gets exactly one."""
        chosen: dict[str, set[str]] = {item: set() for item in self.items}
        for items, options in pairs:
            items = list(dict.fromkeys(items))
            if len(set(options)) == 1 and len(pairs) > 1:
                options = options[:1] * len(items)
            if len(items) != len(options):
                return ()
            for item, option in zip(items, options, strict=True):
                chosen[item].add(option)
        if any(len(options) != 1 for options in chosen.values()):
            return ()
        return tuple(options.pop() for options in chosen.values())

    def _advice(self) -> str:
        options = " or ".join(name for kind, name in self.names if kind == "option")
        return f"Give {options} for each of {', '.join(self.items)}, separated by commas."
