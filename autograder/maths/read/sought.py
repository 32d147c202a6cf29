"""What a question asks for, in the terms that the name of an answer can be held against."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from autograder.maths.read import words
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.prompt import Prompt, words_in
from autograder.maths.read.quantities import Name, name_of, variable_in
from autograder.maths.read.typography import rewrite, rewrites
from autograder.maths.read.words import base, is_plain

_PLAINER = rewrites([
    # These say how a thing is found, or say it again, and not what it is.
    (r"(?i:maximum.(?:likelihood|a.posterior\w*)|least.squares|gradient.(?:de|a)scent|big.[OΘ])"
     r"|\b(?:MAP|MLE?|OLS|tightest|(?:in |a )?closed.form)\b"
     r"| \((?:[A-Z][A-Z\d]{1,4}|[^()]*[a-z]{4}[^()]*)\)", " "),
    (r" in (?:\S{1,3},? )+and \S{1,3}(?=;|$)", ""),
    (r"((?:correlation|covariance) of \w) and (\w)\b", r"\1,\2"),
    (r"second (?:partial )?derivative", "hessian"),
    (r" (?=∇)\S+ log ", " gradient of log "),
    (r"precision matrix", "inverse"),
])  # fmt: skip
_OUTSIDE = r"(?![^(\[{]*[)\]}])"
_AND = re.compile(rf"(?: between [^;]*|; | and ){_OUTSIDE}")
_OF = re.compile(rf" (?:of|on|for) {_OUTSIDE}")
_BEYOND = re.compile(
    rf" (?:{words.any_of(words.AFTER_A_NOUN)}|w\.r\.t|per|afterwards|m\w\wimi[sz]ing)\b{_OUTSIDE}.*"
    rf"| ?∈{_OUTSIDE}.*"
)
_SPACE = re.compile(rf" +{_OUTSIDE}")
_WORD = re.compile(r"(?:\S+-)?[A-Z]?[a-z]{2,}(?:'s|-\w+)*|[A-Z]{2,}[s\d]?")
_VARIABLE = re.compile(
    r"(?:(?:wrt|w\.r\.t\.?|respect to) (?:[a-z]{3,} )*|(?:gradient|derivative) (?:[^,.]*? )?in )"
    r"([^\W\d_](?![a-z]|(?<=a) [a-z]).*)"
)
# An estimate or an update of something is called by that thing's name.
_STANDS_FOR = words.AIMS.union(
    "estimate estimation estimator value update limit component element entry factorisation".split()
)
# The minimiser of f is not called f, though "minimiser" says little else.
_ELSEWHERE = frozenset({"minimiser", "maximiser", "point"})
_MODIFIERS = {"squared": "square", "expected": "mean", "average": "mean", "mean": "mean"}
_MODIFIERS |= {word: word for word in ("log", "negative", "inverse", "transpose")}


class Sought(NamedTuple):
    """Of "the squared norm s of w", the noun is norm, and the names are s and ‖w‖²."""

    nouns: frozenset[str]
    names: tuple[Name, ...]

    @property
    def symbols(self) -> list[str]:
        """Those that stand for the answer itself."""
        return [name.operand for name in self.names if name.operand and not name.steps]

    @property
    def is_vague(self) -> bool:
        """As "the solution" is."""
        return not any(name.steps or name.operand for name in self.names)


@lru_cache(maxsize=256)
def sought_by(prompt: Prompt) -> Sought:
    nouns, names = set(prompt.counted), []
    variable = variable_in("".join(_VARIABLE.findall(prompt.asking.text)))
    for phrase in _AND.split(rewrite(prompt.sought, _PLAINER)):
        steps: list[str] = []
        # The shape of an array is called by the array's name.
        for part in _OF.split(
            f" {re.sub('^the (?:output )?(?:shape|size|dimensions?) of', '', phrase)} "
        ):
            said, formula = _said_and_formula(_BEYOND.sub("", part))
            *adjectives, noun = ["", *telling(said)]
            inner = name_of(formula)
            if not steps:
                # "The Gini impurity" may be called the Gini, but a "mean rank" is no mean.
                nouns |= {base(w) for w in adjectives if w == "error" or not words.names_for(w)}
                nouns |= {base(noun), *inner.steps[:1]}
            if formula:
                # In "the likelihood of the data p(X|θ)", the formula says the same again.
                steps = [] if words.names_for("".join(steps)) & {*inner.steps[:1]} else steps
                names.append(
                    Name((*steps, *inner.steps), inner.operand, inner.variable or variable)
                )
            is_mean = said[-2:] == ["expected", "value"]
            steps += [_MODIFIERS[w] for w in said if w in _MODIFIERS and (w != noun or is_mean)]
            is_head = noun in said[-1:] or words.names_for(noun)
            if is_head and not is_mean and _STANDS_FOR.isdisjoint([base(said[-1]), base(noun)]):
                steps.append(base(noun))
            steps += [word for word in said[-1:] if base(word) in _ELSEWHERE]
            if formula:
                break
        names.append(Name(tuple(steps), "", variable))
    return Sought(frozenset(nouns) - {""}, tuple(names))


def _said_and_formula(part: str) -> tuple[list[str], str]:
    """The formula is the one after the noun, and so not the L2 of "the L2 norm"."""
    chunks = _SPACE.split(re.sub(r"^\s*an? (?=\w\w)", "", part).strip())
    runs = [(is_prose, " ".join(run)) for is_prose, run in groupby(chunks, _is_word)]
    if runs[2:] and runs[0][0] and words.names_for(runs[0][1].split()[-1]):  # "Its rank E sup f".
        runs = [runs[0], (False, " ".join(text for _, text in runs[1:]))]
    said = " ".join(text for is_prose, text in runs if is_prose).replace("-", " ")
    formula = "" if runs[-1][0] or runs[-1][1].isdecimal() else runs[-1][1]
    formula = re.sub(r"^[A-Za-z]{4,} (?=\w\(\w\)$)", "", formula)  # "The sigmoid σ(z)".
    if formula and said.endswith("log"):
        return words_in(said)[:-1], f"log {formula}"
    return words_in(said), formula


def _is_word(chunk: str) -> bool:
    is_product = len(chunk) == 2 and chunk.istitle()
    is_function = chunk in FUNCTIONS and chunk not in words.KNOWN and chunk != "log"
    return bool(_WORD.fullmatch(chunk)) and not (
        is_product or is_function or chunk in ("max", "min")
    )


def telling(phrase: list[str], own: Collection[str] = ()) -> list[str]:
    """Without the words that any answer may be called by, such as "value" and "matrix"."""
    idle = words.GENERIC.union(own)
    return [w for w in phrase if w and not is_plain(w) and idle.isdisjoint([w, base(w)])]
