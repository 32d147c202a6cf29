"""The form of an answer that says whether something is so."""

import re
from functools import cached_property

from autograder.maths.forms.form import TypedForm
from autograder.maths.forms.selection import Selected
from autograder.maths.read import words as english
from autograder.maths.read.prompt import WORD, Prompt, stem
from autograder.maths.read.remarks import is_one_reason, reason_at, without_reason
from autograder.maths.read.typography import normalise
from autograder.reading import Reading, Unreadable

_SAID = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_LETTERS = {"y": "yes", "t": "yes", "n": "no", "f": "no", "✓": "yes", "✗": "no"}
_OPENING = re.compile(
    r"(?i)(?:(?:so|thus|hence|therefore),? )?(?:(?:the|my) answer is:? )?"
    r"(?:always (?=true)|(not )(?:always |necessarily )?(?=true))?(yes|no|true|false)"
    r"(?: in general)?(?:$|\s*[,.:;!/—\n-]\s*| (?=it\b|they\b)| \((?=.*\)$))"
)
# What is said of "it" or "the statement", and not of the claim.
_VERDICTS = {stem(word): "yes" for word in ("true", "correct", "holds")} | {
    stem(word): "no" for word in ("false", "incorrect", "fails")
}
_FILLER = english.CONSEQUENCES | frozenset(
    """the a an it its it's this that they they're these we statement claim answer is are be was
    does do will would must has have there necessarily always indeed also still clearly in general
    generally matrix function vector conclude show shows shown proved proven""".split()
)
_DENIAL = re.compile(
    r"(?i)(?<=can)(?:not|'t)\b|(?<=\bwo)n't\b|n't\b|\bnon-?(?=[a-z]{4})(?!neg|zero)"
)
_SECOND_ANSWER = re.compile(r"(?i)\b(?:yes|true|false|i|my)\b")
# These limit a "yes" to some cases. After a "no" they only say where the claim fails.
_QUALIFIES = re.compile(r"(?i)\b(?:when|for|assuming|as long|some)\b|^(?:in|on|at|as|with|under) ")
_AGAINST = english.NEGATIONS | frozenset(
    "negative indefinite counterexample violate violates violated fail fails".split()
)
_IN_A_REMARK = english.BEFORE | english.WORKING | english.TERMS | _AGAINST


class YesOrNo(TypedForm[Selected]):
    """Yes or no, true or false, or a sentence that repeats the `prompt` with or without a "not".

    The `claim` is the part that such a sentence needs, as "valid kernel". Commas part its wordings.
    """

    is_verbal = True

    def __init__(self, claim: str = "", *, prompt: str = "") -> None:
        self.claims = list(filter(None, map(_content, normalise(claim).split(","))))
        self.prompt, self.letters = Prompt(prompt), frozenset()
        self.subject_words = frozenset(claim.lower().replace(",", " ").split())

    @cached_property
    def asked(self) -> list[str]:
        """The question's words that have a meaning, without its "true or false"."""
        frame = r"(?i)\(?\b(?:true|yes|t)(?: or |/)(?:false|no|f)\b\)?|(?<=\?).*"
        return _content(re.sub(frame, "", self.prompt.asking.text))

    @cached_property
    def _is_negated(self) -> bool:
        """With a `claim`, a later sentence such as "If it is not, say why" does not count."""
        first = re.split(r"(?<=[.?])\s", self.prompt.asking.text)[0].replace(" or not", "")
        is_about_it = any(_is_in_order(claim, _content(first)) for claim in self.claims)
        return not english.NEGATIONS.isdisjoint(_content(first) if is_about_it else self.asked)

    def understand(self, text: str, working: str) -> Reading[Selected]:
        start = reason_at(text)
        reason = text[start.end() :] if start else ""
        text = without_reason(text).strip(" .!\n•")
        said = set()
        if text.lower() in _LETTERS:
            said, text = {_LETTERS[text.lower()]}, ""
        while opening := _OPENING.match(text):
            said.add("no" if opening[1] else _SAID[opening[2].lower()])
            text = text[opening.end() :]
        if said and "=" in text and not re.search(r"\b[A-Za-z][a-z]+\b(?!\()", text):
            # A calculation is a reason, unless it is the question's own claim.
            text = "?" * self.prompt.has_formula(text)
        if text:
            said.add(self._stated(text, is_echo=bool(said)) or (self._leaning(text) * bool(said)))
        if stated := reason and self._stated(reason, is_echo=True):
            said.add(stated)
        if len(said) != 1 or "" in said:
            raise Unreadable("It is not clear whether this says yes or no. Write only one of them.")
        selected = Selected(said)
        selected.options = "yes", "no"
        return Reading(selected, min(said), rf"\text{{{min(said)}}}")

    def _stated(self, text: str, is_echo: bool) -> str:
        """What a sentence says in the question's own words and order; or else nothing."""
        said = _content(text)
        denials = [word for word in said if word in ("not", "no", "never")]
        rest = [word for word in said if word not in denials]
        if len(denials) > 1 or "?" in text or not self._has_its_formulas(text):
            return ""
        if len(rest) == 1 and rest[0] in _VERDICTS and not WORD.sub("", text).strip(" .)"):
            return "yes" if (_VERDICTS[rest[0]] == "yes") != bool(denials) else "no"
        if self._is_negated or "or" in rest:
            return ""
        if "given" in self.asked and "conditionally" in rest:
            rest.remove("conditionally")
        # "It can be" says less than "it is", unless the question is whether it can.
        if "can" in rest and (denials or "can" in self.asked):
            rest.remove("can")
        claim = next((claim for claim in self.claims if _is_in_order(claim, rest)), [])
        others = [word for word in rest if word not in claim]
        is_whole = bool(claim) or self._ends_the_question(rest) or (is_echo and not rest)
        in_question = [word for word in rest if word in self.asked]
        first = (
            self.asked.index(rest[0]) if rest and rest[0] in others and rest[0] in self.asked else 0
        )
        if (
            "of" in self.asked[max(first - 2, 0) : first]
        ):  # Of "the sum of f and g", f is no subject.
            return ""
        if not (is_whole and set(others) <= set(self.asked)):
            return ""
        return ("no" if denials else "yes") * _is_in_order(in_question, self.asked)

    def _has_its_formulas(self, text: str) -> bool:
        """In the question's order. A letter that the prompt does not use may name its subject."""
        question = self.prompt.asking
        subject = re.match(r"(?:\w+,? +){0,3}?([^\W\da]) +(?=is\b)", text)
        if subject and not self.prompt.has_formula(subject[1]):
            text = text[subject.end() :]
        places = [question.place_of(run) for run in WORD.split(text) if re.search(r"\w", run)]
        return question.has_formula(text.strip(" .)")) and places == sorted(places)

    def _ends_the_question(self, said: list[str]) -> bool:
        """Whether this is all that the question asks of its subject."""
        dropped = self.asked[: -len(said)] if said else []
        is_cut_off = dropped and dropped[-1] in english.OPERATIVE | english.PREPOSITIONS
        return bool(said) and self.asked[-len(said) :] == said and not is_cut_off

    def _leaning(self, remark: str) -> str:
        """A remark of known words goes with "no" if it denies one thing, and "yes" if none."""
        said = [word.lower() for word in WORD.findall(_DENIAL.sub(" not ", remark))]
        is_known = all(word in _IN_A_REMARK or word in self.prompt.words for word in said)
        is_on_claim = any(claim[-1] == stem(word) for claim in self.claims for word in said)
        if (
            not is_known
            or is_on_claim
            or not is_one_reason(remark)
            or _SECOND_ANSWER.search(remark)
        ):
            return ""
        if not english.NEGATIONS.isdisjoint(self.asked) or len(_content(remark)) < 2:
            return ""
        asked = {*self.asked, *(word for claim in self.claims for word in claim)}
        is_opposed = any(w == "only" or asked & set(map(stem, english.opposites(w))) for w in said)
        denials = is_opposed + sum(word in _AGAINST for word in said)
        return "no" if denials == 1 else "" if denials or _QUALIFIES.search(remark) else "yes"

    def best_part(self, text: str, working: str) -> Reading[Selected] | None:
        """What the sentences that can be read say, if they all agree."""
        if re.search(r"(?i)\b(?:but|unless|only|if|or)\b", re.split(r"\.\s", text)[0]):
            return None
        readings = list(self.readable(re.split(r"[.,;:!]\s|\n| (?=because|since)", text), ""))
        return readings[0] if len({reading.text for reading in readings}) == 1 else None


def _content(text: str) -> list[str]:
    text = re.sub(r"(?i)\bsemi[- ]", "semi", _DENIAL.sub(" not ", text))
    said = " ".join(WORD.findall(text)).lower().replace("-", " ").split()
    return [stem(word) for word in said if word not in _FILLER and word != "wo"]


def _is_in_order(part: list[str], whole: list[str]) -> bool:
    remaining = iter(whole)
    return all(word in remaining for word in part)
