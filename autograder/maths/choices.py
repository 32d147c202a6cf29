"""The form of an answer that picks an option for each of a few items."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from autograder.maths import words as english
from autograder.maths.afterthoughts import refuse_afterthoughts
from autograder.maths.typography import normalise
from autograder.reading import Reading, Unreadable
from autograder.verdict import Verdict

YES_OR_NO = {
    "yes": r"yes|y|yeah|yep|true|correct|correctly|right|succeeds|works|✓|✅",
    "no": r"no(?! (?:errors?|mistakes?)\b)|n|nope"
    r"|false|incorrect|incorrectly|wrong|wrongly|mis-?classifie[sd]|mislabell?ed|fails?|✗|✘|❌",
}

_REASON = re.compile(
    r"(?i)(?:\b(?:because|since|unlike)\b|,? with (?![Ii]))"
    r"(?:(?!,? (?:and|but|while) [Ii]_?\{?\d\}? (?:is|→))[^.;\n]|\.\d)*"
)
_REMARK = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_HEDGES = "|".join(sorted(english.HEDGES - {"rather", "instead", "actually"}))
_HEDGE = re.compile(rf"(?i)\b(?:{_HEDGES}|not sure|reversed?|swapped)\b")
_SENTENCE_END = re.compile(r"\.(?!\d)|\n| - |—")
_SIGNS = (
    r"(?P<both>both|each|all)|(?P<neither>neither|none)|(?P<only>only)"
    r"|(?P<negation>not|\w+n't|cannot|never|than|instead of|fails? to)"
)

# What was named, in order: an item, an option, or a word such as "both".
_Event = tuple[str, str]


class Choices:
    """One of `options` for each of `items`. Both map a name to a pattern for its spellings.

    With the options `YES_OR_NO`, "not" and "neither" turn one into the other. `relation`
    holds the words for what ties an item to its option: a sentence that says something else of an
    option is only a remark.
    """

    def __init__(
        self,
        items: Mapping[str, str],
        options: Mapping[str, str],
        *,
        words: str = "",
        relation: str = "",
    ) -> None:
        self.items = list(items)
        self.is_yes_or_no = options == YES_OR_NO
        self.names = [("item", name) for name in items] + [("option", name) for name in options]
        named = "|".join(
            f"(?P<n{k}>{p})" for k, p in enumerate([*items.values(), *options.values()])
        )
        self.pattern = re.compile(
            rf"(?i)(?<![^\W_])(?:{_SIGNS}|{named})(?![^\W_]|\.\d)|(?P<word>[\w'.]*\w|≠)|(?P<stop>[,;./\n])"
        )
        self.words = english.HARMLESS | english.WEAK_REASONS | english.CONCLUSIONS
        self.words |= {
            "but",
            "while",
            "whereas",
            "too",
            "either",
            "nor",
            "rather",
            "no",
            "errors",
            "mistakes",
            *words.split(),
        }
        self.relation = frozenset(relation.split())
        self.words |= self.relation

    def read(self, text: str) -> Reading[tuple[str, ...]]:
        text = re.sub(r"(?<=[\d}])'s\b|\\boxed|k_\{?\s*\w+\}?", " ", normalise(text))
        if hedge := _HEDGE.search(_REASON.sub("", text)):
            raise Unreadable(f"“{hedge[0]}” hedges the answer: give one choice for each.")
        failure = None
        # Remarks and reasons are left out first, as they often name the other option.
        bare = _REMARK.sub(" ", text)
        for version in dict.fromkeys([_REASON.sub("", bare), bare, _REASON.sub("", text)]):
            try:
                chosen = self._choose(self._events(version))
                break
            except Unreadable as error:
                failure = failure or error
        else:
            raise failure or Unreadable()
        shown = ", ".join(map(": ".join, zip(self.items, chosen, strict=True)))
        return Reading(chosen, shown, rf"\text{{{shown}}}")

    def _events(self, text: str) -> list[_Event]:
        """What the plain sentences say. Others may follow a complete answer, to explain it."""
        events: list[_Event] = []
        for sentence in _SENTENCE_END.split(text):
            found = [self._event(match) for match in self.pattern.finditer(sentence + ".")]
            odd = [word for kind, word in found if kind == "word" and word not in self.words]
            named = [event for event in found if event[0] != "word"]
            kinds = {kind for kind, _ in named}
            if self._is_complete(events):
                refuse_afterthoughts(f". {sentence}", self.words)
            if not odd:
                events += [] if self._is_remark(found) else self._negated(named)
            elif english.RETRACTIONS & set(odd) or not self._is_complete(events):
                raise Unreadable(f"“{odd[0][:25]}” cannot be read. {self._advice()}")
            elif "option" in kinds and kinds & {"item", "both", "neither"}:
                self._check_agreement(events, named)
        return events

    def _is_remark(self, found: list[_Event]) -> bool:
        """Whether the sentence is like "A and B are the candidates", which chooses nothing."""
        said = {word for kind, word in found if kind == "word"}
        describes = any(
            verb in ("is", "are") and kind == "word" and subject[0] == "option"
            for subject, (_, verb), (kind, _) in zip(found, found[1:], found[2:], strict=False)
        )
        is_listing = bool(said & {"set", "training", "candidates", "options", "choices"})
        return bool(self.relation) and (describes or is_listing) and not said & self.relation

    def _check_agreement(self, events: list[_Event], later: list[_Event]) -> None:
        """An explanation that is not fully understood must still not name other choices."""
        chosen = dict(zip(self.items, self._choose(events), strict=True))
        later = self._negated(later)
        items = [name for kind, name in later if kind == "item"] or self.items
        if not {name for kind, name in later if kind == "option"} & {chosen[i] for i in items}:
            raise Unreadable(f"A later sentence seems to give another answer. {self._advice()}")

    def _event(self, match: re.Match[str]) -> _Event:
        group = match.lastgroup or ""
        return self.names[int(group[1:])] if group[1:].isdecimal() else (group, match[0].lower())

    def _negated(self, events: list[_Event]) -> list[_Event]:
        """Apply each "not" or "neither" to the next option in its clause."""
        result: list[_Event] = []
        pending = ""
        for kind, name in events:
            if kind in ("negation", "neither"):
                if pending or (kind == "neither" and not self.is_yes_or_no):
                    raise Unreadable(f"“{name}” cannot be read here. {self._advice()}")
                pending = kind
                result += [("both", "")] * (kind == "neither")
            elif pending and kind in ("option", "stop"):
                if self.is_yes_or_no:
                    result.append(("option", "yes" if name == "no" else "no"))
                elif kind == "stop":
                    raise Unreadable(f"A negation cannot be read here. {self._advice()}")
                pending = ""
            elif kind == "both" and pending:
                raise Unreadable(f"“not {name}” does not say which. {self._advice()}")
            elif kind != "stop":
                result.append((kind, name))
        return result

    def _is_complete(self, events: list[_Event]) -> bool:
        try:
            return bool(self._choose(events))
        except Unreadable:
            return False

    def _choose(self, events: list[_Event]) -> tuple[str, ...]:
        is_for_all = any(kind == "both" for kind, _ in events)
        named = [event for event in events if event[0] in ("item", "option")]
        runs = [[name for _, name in run] for _, run in groupby(named, key=lambda event: event[0])]
        options = {name for kind, name in named if kind == "option"}
        items = {name for kind, name in named if kind == "item"}
        # "A is wrong, B" lacks an answer, but "A and B are wrong" does not.
        is_shared = len(items) == len(self.items) and (len(runs) != 3 or named[0][0] == "option")
        if self.is_yes_or_no and events == [("both", "both")]:
            return ("yes",) * len(self.items)
        if self.is_yes_or_no and ("only", "only") in events and len(options) == len(items) == 1:
            return tuple(
                "yes" if (item in items) == ("yes" in options) else "no" for item in self.items
            )
        if len(options) == 1 and (is_for_all or is_shared):
            return (*options,) * len(self.items)
        if not items:
            answers = [self._assign([(self.items, run)]) for run in runs if not is_for_all]
        elif named[0][0] == "item":
            answers = [self._assign(list(zip(runs[::2], runs[1::2], strict=False)))]
        elif named[-1][0] == "item":
            answers = [self._assign(list(zip(runs[1::2], runs[::2], strict=True)))]
        else:
            # A summary first, such as "No: ..." or "yes, no", and then the items one by one.
            pairs = list(zip(runs[1::2], runs[2::2], strict=True))
            answers = [self._assign([(self.items, runs[0])] * (len(runs[0]) > 1) + pairs)]
        if not answers or not answers[0]:
            raise Unreadable(f"The choices cannot be told apart. {self._advice()}")
        return answers[0]

    def _assign(self, pairs: list[tuple[list[str], list[str]]]) -> tuple[str, ...]:
        """Each item's option, or nothing unless every item gets exactly one."""
        chosen: dict[str, set[str]] = {item: set() for item in self.items}
        for items, options in pairs:
            items = list(dict.fromkeys(items))
            if len(set(options)) == 1 and (len(pairs) > 1 or len(options) > 1):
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


def same_choices(chosen: Sequence[str], key: Mapping[str, str]) -> Verdict:
    """An equal share for each item. `key` maps the items, in order, to their right options."""
    wrong = [item for item, option in zip(key, chosen, strict=True) if option != key[item]]
    feedback = f"The answer for {' and '.join(wrong)} is not right." if wrong else ""
    return Verdict(1 - Fraction(len(wrong), len(key)), feedback)
