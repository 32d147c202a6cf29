"""The form of an answer that says whether something is so."""

import re
from dataclasses import replace
from functools import cached_property

from autograder.maths.forms.form import Contested, TypedForm
from autograder.maths.forms.selection import Selected
from autograder.maths.read import remarks, words
from autograder.maths.read.prompt import WORD, Prompt, words_in
from autograder.maths.read.typography import normalise
from autograder.reading import Reading, Unreadable

_LETTERS = {"y": True, "t": True, "✓": True, "n": False, "f": False, "✗": False}
_CROSSES = frozenset("✗✘❌")
_OPENING = re.compile(
    r"(?i)(?:(?:so|thus|hence|therefore),? )?(?:(?:the|my) answer is:? )?"
    r"(?:always (?=true)|(not )(?:always |necessarily )?(?=true))?"
    r"(yes|yep|yeah|no|nope|never(?=\W*$|[,.])|true|false)"
    r"(?: in general)?(?:$|\s*[,.:;!/—→⇒\n-]+\s*| (?=(?:it|they|there|this|the|we|by)\b)"
    r"|(?<=yes) | (?=\())"
)
_LATER = re.compile(r"(?i)(?<=[,.;:!] )(yes\b|no(?=[,.!]|$| if\b))")
# What is said of "it" or "the statement", and not of the claim.
_VERDICTS = dict.fromkeys(("true", "correct", "hold"), True) | dict.fromkeys(
    ("false", "incorrect", "fail", "counterexample", "wrong"), False
)
_DENIAL = re.compile(
    r"(?i)(?<=can)(?:not|'t)\b|(?<!\bca)n't\b|\b(?:no longer|rarely|seldom|hardly)\b|\\not\b"
    r"|\bnon-?(?=[a-z]{4})(?!neg|zero|e\b)"
)
_ELLIPSIS = re.compile(
    r"(?i)\b(?:it|they|there|this)(?:'s|'re| (?:is|are|does|do|can|will))(?: +not)?"
    r"(?: guaranteed)?\W*$|^\W*not (?:always|necessarily|in general|at all|really)\W*$"
)
# These limit a "yes" to some cases. After a "no" they only say where the claim fails.
_LIMITS = re.compile(
    r"(?i)(?:^\W*|\b(?:only|but) )(?:in|on|at|for|under|up to|as an?|approximately|roughly)\b"
    r"(?! (?:any|all|every|each|example|instance|general|fact|both|this|that))"
    r"|^\W*only\b|\b(?:if|when|unless|except|provided|assum\w+|sometimes|locally"
    r"|as long as|opposite|apart)\b"
)
# What is conceded may be the very claim in other words, unless it is denied or only partial.
_CONCESSION = re.compile(
    r"(?i)\?|\b(?:just|only) \w+ (?:a little|a bit|slightly)\b"
    r"|\b(?:but|although|though|yet|however)\b(?![^,;]*\b(?:not|only)\b)"
)
_EXCEPTION = re.compile(r"\bbut (?:not|only)\b(.*)")
_LESSER = re.compile(r"(?i)\b(?:only|just|merely)\b")
_PREFIX = re.compile(r"(?i)\b(un|in(?=-)|under|over)(?:-| (?=fit|estimat))(?=[a-z]{3})")
_WAY = re.compile(
    r"(?i)\b(?:concave|convex)[ -](?:up|down)|^no [a-z]+, (?:it|they) (?:is|are)\b(?! not)"
)
_BOTH = re.compile(r"(?i)\b(true|yes|false|no)\W+(?:x\W+)?(?!\1)(?:true|yes|false|no) ?[(\[:)]")
_JOINED = re.compile(r",(?! *$)|\b(?:and|as well as)\b")
_ECHO = re.compile(r"\b(?:it|they) (?:does|do|is|are|can|will)( not|n't)? (\w+)")
_CANNOT = re.compile(r"\bnot +(?:do (?:this|that|so)|happen|possible)\W*$")
_CONDITION = re.compile(r"(?i)^\W*(?:if|when|unless|except|or)\b")
# These are plain around a value, but may be all that a claim says.
_TELLING = frozenset("both exist same possible unique optimal sufficient consistent".split())
_DEFINITE = frozenset("convex kernel definite semidefinite psd".split())
_EVIDENCE = re.compile(
    r"(negative eigenvalue|indefinite|counterexample)|is (?:positive (?:semi.?)?definite|PSD)"
)
_IMPLIED = frozenset({"conditional", "guarantee"})
_UNTELLING = "plain", "everyday"
_UN = "un", "in", "im"
_LONGEST_CLAIM, _ENDING, _STEM = 5, 2, 6
_FRAME = re.compile(
    r"(?i)\(?\b(?:true|yes|t)(?: or |/)(?:false|no|f)\b\)?\W*|\bor not\b|, or [^.?]*|.*whether"
    r"|\bwith no \w+(?:[\w -]+ and no\b)?"
)


class YesOrNo(TypedForm[Selected]):
    """Yes or no, true or false, or a sentence that repeats the `prompt` with or without a "not".

    The `claim` is the part that such a sentence needs, as "valid kernel". Commas part its wordings.
    """

    is_verbal = True

    def __init__(self, claim: str = "", *, prompt: str = "") -> None:
        self.subject_words = frozenset(words_in(claim))
        claims = normalise(claim).split(",")
        self.claims = sorted(filter(None, map(_content, claims)), key=len, reverse=True)
        wordings = (words_in(each.replace("-", " ")) for each in claims)
        self.wordings = [{*map(words.base, each)} - words.ARTICLES for each in wordings if each]
        self.prompt, self.letters = Prompt(prompt), frozenset()

    @cached_property
    def asked(self) -> list[str]:
        """The words that have a meaning in the sentence that asks, up to the end of the claim."""
        sentences = map(_content, re.split(r"(?<=[.?])\s", _FRAME.sub("", self.prompt.asking.text)))
        asked = next(filter(None, sentences), [])
        lasts = {claim[-1] for claim in self.claims}
        ends = [at + 1 for at, word in enumerate(asked) if word in lasts]
        return asked[: max(ends, default=len(asked))]

    def understand(self, text: str, working: str) -> Reading[Selected]:
        return self._read(text, is_sure=True)

    def gist(self, text: str, working: str) -> Reading[Selected]:
        return self._read(text, is_sure=False)

    def _read(self, text: str, is_sure: bool) -> Reading[Selected]:
        if _BOTH.search(text):
            raise Contested("The text has both choices. Write only one of them.")
        text = re.sub(r"\b\w-(?=[a-z]{3})", "", text)  # As in "d-separated".
        text = _PREFIX.sub(r"\1", text)
        if way := _WAY.search(text):
            raise Contested(f"“{way[0]}” may turn the claim round. Write only yes or no.")
        evidence = self._evidence(text) | {said.lower() == "yes" for said in _LATER.findall(text)}
        start = remarks.reason_at(text)
        reason = remarks.clauses_of(text[start.end() :])[:1] if start else []
        text = remarks.without_reason(text).strip(" .\n•").rstrip(" .!\n")
        if "⊥" in text and "⊥" not in self.prompt.text:
            text = text.replace("⊥", " independent ").replace("|", " given ")
        said: set[bool | None] = set()
        if text[:1].lower() in _LETTERS and re.fullmatch(r".|[TF] \(.{9,}\)", text):
            said, text = {_LETTERS[text[0].lower()]}, text[2:]
        while opening := _OPENING.match(text):
            said.add(not opening[1] and opening[2].lower()[0] in "yt")
            text = text[opening.end() :]
        if said and reason:  # It need not keep to the question's words to speak against the answer.
            evidence |= {self._stance(each, is_strict=False) for each in reason} - {None}
        if said == {True} and not _CROSSES.isdisjoint(text):
            raise Contested("The yes has a cross beside it.")
        first, *others = remarks.sentences_of(text) or [""]
        kind = Contested if said else Unreadable
        claim, _, remark = ("", "", first) if said else first.partition(" but ")
        said = said or {self._stance(claim)}
        if is_sure and claim and not self._is_restated(claim, is_yes=True in said):
            said.add(None)
        # After a yes, an exception may be the very case that is asked about.
        said |= {None} if True in said and self._has_exception(first) else set()
        said |= self._remarked(remark, is_yes=True in said)
        said |= {None} if False in said and not claim and self._may_affirm(remark) else set()
        if len(said | evidence) != 1 or None in said:
            raise kind("It is not clear whether this says yes or no. Write only one of them.")
        if others or not re.fullmatch(rf"\W*{re.escape(first.strip())}", text):
            raise Unreadable("More is written than one statement and its reason.")
        [choice] = selected = Selected(["yes" if said.pop() else "no"])
        selected.options = "yes", "no"
        return Reading(selected, choice, rf"\text{{{choice}}}")

    def _has_exception(self, sentence: str) -> bool:
        """A "but not" is harmless only before a property of its own: "convex but not smooth"."""
        if not (found := _EXCEPTION.search(sentence)):
            return False
        first, *_ = [*words_in(found[1]), ""]
        is_strict = first == "strictly" and first not in self.prompt.said
        is_property = words.class_of(first) == "subject" and not first.endswith("ly")
        return not (is_strict or (is_property and words.base(first) not in self.prompt.words))

    def _evidence(self, text: str) -> set[bool | None]:
        """A reason about definiteness shows by itself which answer it is a reason for."""
        if _DEFINITE.isdisjoint(self.asked) or not words.NEGATIONS.isdisjoint(self.asked):
            return set()
        _, *reasons = re.split(r"[,:(—]|because|since", _DENIAL.sub(" not ", text), maxsplit=1)
        found = {not each[1] for reason in reasons for each in _EVIDENCE.finditer(reason)}
        is_denied = not words.NEGATIONS.isdisjoint(words_in("".join(reasons)))
        return set() if is_denied or len(found) > 1 or "but" in text else set(found)

    def _remarked(self, remark: str, is_yes: bool) -> set[bool | None]:
        """What a remark says of the claim. None is for one that limits or undoes the answer."""
        remark = re.sub(r"\b(?:looks|seems|may be|might be)\b", "is", remark)
        stances = {clause: self._stance(clause) for clause in remarks.clauses_of(remark)}
        rest = ", ".join(clause for clause, stance in stances.items() if stance is None)
        is_limited = (_LIMITS if is_yes else _CONDITION).search(rest)
        objection = remarks.objection_in(rest, self.prompt, self.subject_words)
        echo = _ECHO.search(rest)
        is_opposed = echo and words.base(echo[2]) in self.asked and bool(echo[1]) == is_yes
        is_opposed = is_opposed or (is_yes and bool(_CANNOT.search(_DENIAL.sub(" not ", rest))))
        is_opposed = is_opposed or self._leaning(rest.partition(" but ")[0]) == (not is_yes)
        if is_limited or objection or is_opposed or _CONCESSION.search(remark):
            return {None}
        return set(stances.values()) - {None}

    def _leaning(self, remark: str) -> bool | None:
        """Whether a remark affirms the claim's words that have an opposite, if it has any."""
        said, claim = _content(remark), self.asked[-_LONGEST_CLAIM:]
        if "strict" in said and "strict" not in claim:
            return None
        poles = [
            w for w in claim if words.is_direction(w) or any(words.class_of(x + w) for x in _UN)
        ]
        turns = [turn for word in said for pole in poles if (turn := _turn(word, pole)) is not None]
        is_denied = not words.NEGATIONS.isdisjoint(said)
        if not turns or not words.NEGATIONS.isdisjoint(self.asked) or (is_denied and any(turns)):
            return None
        return not (is_denied or any(turns))

    def _stance(self, clause: str, is_strict: bool = True) -> bool | None:
        """Whether a clause affirms or denies the question's claim, if it plainly does either."""
        clause = _DENIAL.sub(" not ", clause)
        said = _content(self.prompt.without_quoted(clause, kept=words.NEGATIONS))
        denials = [word for word in said if word in ("not", "no", "never")]
        said = [word for word in said if word not in denials]
        is_changed = words.phrase_in(words_in(clause), *words.CHANGING)
        if len(denials) > 1 or is_changed or "?" in clause or not self._has_its_formulas(clause):
            return None
        verdicts = [words.base(word) for word in words_in(clause) if words.base(word) in _VERDICTS]
        if said == ["impossible"] and re.search(r"(?:^C|, c)an ", self.prompt.asking.text):
            return bool(denials)
        if len(verdicts) == 1 and set(said) <= set(verdicts):
            return _VERDICTS[verdicts[0]] != bool(denials)
        # "It can be" says less than "it is", unless the question is whether it can.
        is_weaker = re.search(r"\bcan\b", clause) and not denials
        is_weaker = is_weaker and {"can", "ever"}.isdisjoint(self.prompt.said)
        # A sentence that has conditions of its own may be about other cases than the question's.
        is_limited = is_strict and re.search(
            r"\bonly (?:on|when|if|for|with)\b|\bwith no\b", clause
        )
        if is_weaker or is_limited or not words.NEGATIONS.isdisjoint(self.asked):
            return None
        if not said:
            return not denials if _ELLIPSIS.search(clause) else None
        if not is_strict:
            said = [
                word
                for word in said
                if words.class_of(word) not in _UNTELLING or word in self.asked
            ]
        turns = self._turns(said)
        return None if turns is None or (turns and denials) else not (turns % 2 or denials)

    def _is_restated(self, clause: str, is_yes: bool) -> bool:
        """Whether it says nothing beside the claim, of which a denial could be meant instead."""
        said = _content(clause)
        if set(said) <= {*_VERDICTS, *words.NEGATIONS, "impossible"}:  # As in "it is not".
            return True
        claimed = {word for claim in self.claims or [self._predicate] for word in claim}
        turns = [[_turn(word, each) for each in claimed] for word in said]
        places = [at for at, each in enumerate(turns) if {0, 1} & {*each}]
        if not places:
            return False
        denial = next((at for at, word in enumerate(said) if word in words.NEGATIONS), None)
        # With no prompt to go by, any words may name the subject.
        start = 0 if self.prompt.text else min(places if denial is None else [denial, *places])
        others = [w for at, w in enumerate(said) if at >= start and at not in (denial, *places)]
        is_late = denial is not None and denial > places[0] and _JOINED.search(clause)
        is_twofold = len({*map(said.__getitem__, places)}) > len(claimed)
        if is_late or is_twofold or self.prompt.new_in(others, self.subject_words | _IMPLIED):
            return False
        return not is_yes or self._is_whole(clause)

    def _is_whole(self, clause: str) -> bool:
        """To deny a part of the claim is to deny it, but to affirm it takes every part."""
        said = {*map(words.base, words_in(clause.replace("-", " "))), *_content(clause)}
        has_all = not self.wordings or any(each <= said for each in self.wordings)
        # Such as the "strictly" and the "off" of a question, where the claim is only what follows.
        asking = self.prompt.asking
        needed = {w for w in asking.said if w.endswith("ly") and not words.is_plain(w)} - {"only"}
        joined = re.findall(r"\b([a-z]+)-([a-z]+)", asking.text)
        needed |= {first for first, last in joined if words.base(last) in said}
        return has_all and {*map(words.base, needed)} <= said and not _LESSER.search(clause)

    def _turns(self, said: list[str]) -> int | None:
        """How often the words turn the claim round, as "less" does "more", if they state it."""
        for claim in self.claims or [self._predicate]:
            likes = [[each for each in said if _turn(each, word) is not None] for word in claim]
            if not (claim and likes[-1] and (self.claims or all(likes))):
                continue
            own = [like[0] for like in likes if like]
            others = [word for word in said if word not in own]
            at = min(map(said.index, own))
            swaps = self._swaps([word for word in said[:at] if word not in own], claim[0])
            is_odd = self.prompt.odd_word(others, {"than"} & set(self.asked))
            # With no claim to go by, the sentence must keep to the question's words and order.
            is_turned = self.asked[:1] in ([word] for word in said[at + 1 :]) and own != ["exist"]
            is_open = not self.claims or own == ["exist"]
            is_new = is_open and (self.prompt.new_in(others) or (is_turned and not swaps))
            if swaps is None or is_odd or is_new or self.prompt.rival_in(others):
                return None
            return swaps + sum(_turn(x[0], w) or 0 for x, w in zip(likes, claim, strict=True) if x)
        return None

    @cached_property
    def _predicate(self) -> list[str]:
        """With no claim, a sentence needs the question's comparisons, or else its last word."""
        return [word for word in self.asked if words.is_direction(word)] or self.asked[-1:]

    def _swaps(self, subject: list[str], pivot: str) -> int | None:
        """0 if the subject is the question's, and 1 if it is the other side of its comparison."""
        at = self.asked.index(pivot) if pivot in self.asked else len(self.asked)
        ours, theirs = self.asked[:at], self.asked[at + 1 :]
        named = [word for word in subject if word not in _IMPLIED]
        is_ours = set(named) & set(ours) and not set(named) & set(theirs) - set(ours)
        if not set(named) <= (self.prompt.words if is_ours or pivot == "exist" else set(ours)):
            # What is said to "decrease the loss" makes the loss decrease.
            is_object = f"{pivot} the" in self.prompt.asking.text and set(named) <= set(theirs[:2])
            return 1 if "than" in theirs and set(named) <= set(theirs) else 0 if is_object else None
        # Of "the sum of two functions", the functions are no subject.
        whole = ours and ours[0] not in named and f"{ours[0]} of" in self.prompt.asking.text
        return None if whole and set(named) - {"function"} and len(named) > 1 else 0

    def _has_its_formulas(self, text: str) -> bool:
        """In the question's order. A letter that the prompt does not use may name its subject."""
        question = self.prompt.asking
        text = re.sub(r"\ba(?= [A-Z][a-z])", "", text)
        subject = re.match(r" *(?:\w+,? +){0,3}?([^\W\da]) +(?=is\b)", text)
        if subject and not self.prompt.has_formula(subject[1]):
            text = text[subject.end() :]
        runs = (run.strip("-") for run in WORD.split(text) if re.search(r"\w", run))
        places = [*map(question.place_of, runs)]
        return question.has_formula(text.strip(" .)")) and places == sorted(places)

    def continued(self, reading: Reading[Selected], after: str) -> Reading[Selected]:
        if {said.lower() for said in _LATER.findall(f". {after}")} - reading.value:
            raise Contested("The text says both yes and no.")
        if "no" in reading.value and self._may_affirm(after):
            raise Contested("What follows the no may say the same as the question.")
        return reading

    def _may_affirm(self, remark: str) -> bool:
        """Whether a remark takes up the end of the claim, and has nothing to set against it."""
        said = _content(remark)
        ending = [word for word in self.asked if words.class_of(word) != "changing"][-_ENDING:]
        stems, is_denied = {word[:_STEM] for word in ending}, not words.NEGATIONS.isdisjoint(said)
        if any(f"un{word}"[:_STEM] in stems for word in said):  # To have no bias is to be unbiased.
            return is_denied
        if is_denied or re.search(r"≠|\b(?:only|rather|instead)\b", remark):
            return False
        is_opposed = any(_is_opposed(word, ending) for word in said)
        return not is_opposed and any(word[:_STEM] in stems for word in said)

    def unsure(self, reading: Reading[Selected]) -> Reading[Selected]:
        selected = Selected(reading.value)
        selected.options, selected.is_loose = reading.value.options, True
        return replace(reading, value=selected)

    def best_part(self, text: str, working: str) -> Reading[Selected] | None:
        """What the sentences that can be read say, if they all agree."""
        if re.search(r"(?i)\b(?:but|unless|only|if|or)\b", re.split(r"\.\s", text)[0]):
            return None
        readings = list(self.readable(re.split(r"[.,;:!]\s|\n| (?=because|since)", text), ""))
        return readings[0] if len({reading.text for reading in readings}) == 1 else None


def _content(text: str) -> list[str]:
    text = re.sub(
        r"\bgo(?:es)? (up|down)\b", lambda way: "rise" if way[1] == "up" else "fall", text
    )
    text = re.sub(r"\b(?:stay|remain)s?\b(?= the same)", "is", text)
    text = re.sub(r"\bPSD\b", "positive semidefinite", text)
    said = words_in(re.sub(r"(?i)\bsemi[- ]", "semi", _DENIAL.sub(" not ", text)))
    return [words.base(w) for w in said if not words.is_plain(w) or words.base(w) in _TELLING]


def _is_opposed(word: str, asked: list[str]) -> bool:
    return any(_turn(word, each) or each in words.sides(word)[1] for each in asked)


def _turn(word: str, claimed: str) -> int | None:
    """0 if the word says the same as the claim's, and 1 if it says the opposite."""
    same, opposed = words.sides(claimed) if words.is_direction(claimed) else ({claimed}, set())
    is_prefixed = any(f"{x}{a}" == b for a, b in [(word, claimed), (claimed, word)] for x in _UN)
    return 0 if word in same else 1 if word in opposed or is_prefixed else None
