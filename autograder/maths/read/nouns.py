"""Tell whether the words that an answer is called by are those for what its question seeks."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import pairwise, takewhile

from autograder.maths.read import words
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.prompt import Prompt, words_in
from autograder.maths.read.sought import sought_by, telling
from autograder.maths.read.words import base

_ACTED_ON = re.compile(
    r"\b(not?|never|negative|squared|reciprocal|absolute|log(?! loss))"
    r"[ -](?:(?:in|on|be|an?|the|log|l\S*\d\S*|euclidean)[ -])*([a-z]{3,})"
)
_OWNED_BY = r"(?:\w the|(?:of|for|in) (?:the|an?|this|)(?: \w*){0,6})"
_SAME_STEM = 6
_SIZES = frozenset("width height length side depth".split())


def other_noun(said: list[str], prompt: Prompt, own: Collection[str] = ()) -> str:
    """The noun of a name such as "the expected reward", if it is not the one that is sought."""
    start = next((at for at, word in enumerate(said) if word not in words.AFTER_A_NOUN), 0)
    phrase = [*takewhile(lambda word: word not in words.AFTER_A_NOUN, said[start:])]
    is_new = "new" in phrase and "by how much" in prompt.asking.text.lower()
    if is_new or _is_given(phrase, prompt):
        return phrase[-1]
    if not (nouns := telling(phrase, own)):
        rest = said[start + len(phrase) :]
        is_open = phrase and rest[:1] == ["of"] and set(own).isdisjoint(phrase)
        return other_noun(rest, prompt, own) if is_open else ""
    noun, sought = nouns[-1], sought_by(prompt)
    is_alike = not sought.nouns.isdisjoint(words.sides(noun)[0] | words.names_for(noun))
    is_method = re.search(rf"\({noun.upper()}\)|\b{noun.upper()} estimat", prompt.sought)
    if not prompt.is_question or is_alike or is_method:
        return ""
    # The width of the output may be called the output, but the gradient of the loss is no loss.
    is_owner = re.search(rf"(?i)\bof (?:the|an?) (?:[\w-]+ ){{0,2}}{noun}\b", prompt.asking.text)
    if is_owner and not (words.names_for(noun) or sought.symbols) and sought.nouns & _SIZES:
        return ""
    if prompt.has_initials(noun.upper()) and noun.upper() not in prompt.text and noun[3:]:
        return noun * bool(words.sides(noun)[1] & prompt.asking.words)
    if sought.nouns == {"bound"} and not sought.symbols and _is_bounded(noun, prompt):
        return ""
    if sought.symbols:
        return noun * (not _is_noun_for(sought.symbols[-1], noun, prompt))
    if base(noun) in words.AIMS:  # "The minimum is at 2".
        return noun * prompt.is_contrary(noun)
    # Where nothing is named, as in "What does it predict?", the question's other words must do.
    is_echo = any(word[:_SAME_STEM] == noun[:_SAME_STEM] for word in prompt.asking.said)
    return noun * bool(sought.nouns or not (is_echo or base(noun) in words.HARMLESS))


def _is_bounded(noun: str, prompt: Prompt) -> bool:
    """A bound goes by the name of what it limits."""
    noun = noun.removesuffix("s")
    return bool(
        re.search(rf"(?i){noun}s? (?:is )?(?:at most|bound|≤)|at most.*{noun}", prompt.text)
    )


def _is_given(phrase: list[str], prompt: Prompt) -> bool:
    """Whether the question sets this to a number, as it does with "step size 0.1"."""
    name = " ".join(word for word in phrase if word not in words.ARTICLES)
    is_new = " " in name and name in prompt.text and name not in prompt.sought
    return is_new and bool(re.search(rf"{name} (?:of |is |\S+ ?= ?)?-?\d", prompt.text))


def _is_noun_for(symbol: str, noun: str, prompt: Prompt) -> bool:
    """The question may say so, as in "the slack ξ". If it has no use for the noun, custom does."""
    said_of = rf"(?i:{noun.removesuffix('s')})s? {re.escape(symbol)}(?!\w)"
    is_usual = base(noun) in words.nouns_for(symbol[0]) and base(noun) not in prompt.words
    return is_usual or noun == symbol or bool(re.search(said_of, prompt.text))


def other_word(said: list[str], prompt: Prompt, own: Collection[str] = ()) -> str:
    """A word that the question does not ask with, by which a value may be something else."""
    leading = {
        verb for verb, word in pairwise(said) if word == "to" and words.leads_to_value(verb, word)
    }
    for word in prompt.asking.new_in(said, {*own, *leading}) if prompt.is_question else ():
        # "Its impurity" is "the impurity of the node", which an earlier sentence names.
        owner = rf"{_OWNED_BY} {word}\b|{word}(?: has|(?<='s))"
        is_owner = not prompt.new_in([word]) and bool(re.search(owner, " ".join(said)))
        is_owner |= ("", word) in pairwise(said) and prompt.has_count(word)
        is_extreme = base(word) in words.AIMS and word not in telling(said, own)[-1:]
        if is_extreme and prompt.counted and base(word) in words.sides("minimise")[0]:
            continue  # How many are needed is the smallest number that will do.
        is_other = is_extreme or other_noun([word], prompt)
        if is_other and not is_owner and base(word) not in words.HARMLESS:
            return word
    return ""


def unchanged_in(statement: str, prompt: Prompt) -> str:
    """A word that the question has after "not" or "squared", and the statement has without."""
    for change, noun in _acted_on(prompt):
        said = words_in(re.sub(r"_\{[^{}]*\}", "", statement.replace("n't", " not")))
        changes = words.NEGATIONS if change in words.NEGATIONS else {change}
        if base(noun) in map(base, said) and noun not in FUNCTIONS and changes.isdisjoint(said):
            return noun
    return ""


@lru_cache(maxsize=256)
def _acted_on(prompt: Prompt) -> list[tuple[str, str]]:
    return _ACTED_ON.findall(words.IDIOM.sub("", prompt.asking.text.lower()))
