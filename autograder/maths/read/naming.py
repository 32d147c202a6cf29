"""Tell whether an answer calls itself something else than its question asks for.

The key's value earns nothing as P(B|A), where P(A|B) is asked for. Nor does it as "the depth of the
left subtree", where the question has no subtree.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import takewhile

from autograder.maths.read import words
from autograder.maths.read.prompt import WORD, Prompt, flat, words_in
from autograder.maths.read.quantities import SYMBOLS, Name, name_of, names_in, quantity_of
from autograder.maths.read.words import base

_SECOND = re.compile(r"' ?'|[∂∇d] ?\^ ?\{? ?2|(?i:second|hessian|twice)")
_FIRST = re.compile(r"\w'\(|∇|(?:\\frac\{)?∂")
_OF_DERIVATIVES = re.compile(r"(?i)[∂∇']|deriv|differen|grad|jacob|hess|slope|score|backprop|/d")
_VARIABLE = re.compile(r"(?:wrt|respect to|(?:/|\} ?\{) ?∂|∇ ?_ ?\{?) *([^\W\d_])(?![a-z])")
_ACRONYM = re.compile(r"F1|[A-Z]{3,4}")
# A label may do one of these to a name only if the question speaks of it.
_OPERATIONS = {
    r"-?(?:log|ln)\(?[^\W\d].*": r"log|\bln\b|entropy|likelihood|NLL|objective|minimi",
    r"[A-ZΣ]\u0302?\^-1": r"invers|\^\{?-1|precision",
    r"[A-Z]\^T": r"transpos|[A-Z]\^\{?T\}?(?! ?\w)",
    r"[^\W\d]\u0302?\w{0,3}\^2\w{0,3}": r"squar|[vV]ar|determina|MSE|\w\^\{?2\}?(?!\S* [-+])",
    r"Pr?[(\[](?:no|¬).*": r"\b(?:no|not|never|none|neither|without)\b|¬",
}
# And each of these labels leaves out an operation, if the question seeks it.
_OMISSIONS = {
    r"(?:log|ln).*": r"negative log",
    r"\w+[(\[][A-Z][)\]]": r"of (?:its|the) inverse",
    r"σ'\(.*|[∂∇]σ.*": r"of (?:log|ln) ?\(?σ",
}
# "The weights w" gives the answer a symbol. After "of" comes one for something else.
_CALLED = re.compile(
    r"(?:(?:the|its|their|an?) (?:(?!of|between|and|in|on|to)[\w-]+ ){0,4})?(\S+\(.*\)|\S+)"
    r"(?:(?<= \w) of\b.*)?"
)
_ANEW = re.compile(r"\b(?:new|next|updated?|if|become|should|must)\b")
_LAST_CHANCE = re.compile(r"\b(?:on|for|of) (Pr?[(\[].*[)\]])\W*$")
_USUAL_FUNCTIONS = frozenset("efghjlnop")
_NAMING_NOTHING = words.HARMLESS | words.AIMS
_AFTER_A_SUBJECT = words.PREPOSITIONS | words.LINKS
_NEGATED = re.compile(r"\b(not?|never|negative) (?:(?:in|on|be|an?|the|log)[ -])*([a-z]{3,})")


# Much of a class uses the same label.
@lru_cache(maxsize=2048)
def is_other_label(label: str, prompt: Prompt) -> bool:
    """`label` is all that stands before the first `=` or `is`, with no spaces."""
    bare, asking = flat(label), prompt.asking.text
    acronym = _ACRONYM.match(bare.removeprefix("the"))
    if _is_other_derivative(label, prompt) or (acronym and prompt.is_contrary(acronym[0].lower())):
        return True
    asked = _symbols(prompt)
    if not (prompt.sought or asked) or _is_equated(bare, flat(asking)):
        return False
    if _is_other_operation(bare, prompt) or (_is_part(bare, prompt) and not prompt.asks_for(label)):
        return True
    name = name_of(label)
    if name and any(map(name.is_like, asked)):
        return False
    if _is_given(bare, prompt):
        return True
    kind = quantity_of(label)
    if kind and prompt.symbolic and not any(name and x.head == name.head for x in asked):
        return kind not in prompt.symbolic
    if acronym and acronym[0] == bare:
        return bare not in prompt.text
    return name is not None and _is_other_name(name, asked, prompt)


def _is_equated(label: str, asking: str) -> bool:
    """Whether the question sets a function such as P(x, z) equal to what it asks for."""
    spelt = re.escape(label)
    return label[-1:] in ")]" and bool(re.search(rf"{spelt}=\D|={spelt}", asking))


def _is_given(label: str, prompt: Prompt) -> bool:
    """Whether the question has another use for this: a setting, a function or a variable."""
    stem, bracket, _ = label.partition("(")
    if stem in prompt.sought.split() or _ANEW.search(prompt.asking.text):
        return False
    name = rf"(?<![\w-]){re.escape(stem)}"
    if bracket:
        is_value = {"value", "loss", "objective", "output"} & prompt.asking.words
        is_defined = re.search(rf"{name}\([^()]*\) ?= ?(?![\d.]+\W*(?:[ ,]|$))", prompt.text)
        return bool(is_defined and not (is_value or f"{stem}(" in prompt.asking.text))
    if re.search(rf"{name} ?= ?(?:-?[\d.]+\W*?(?:[ ,]|$)|log)", prompt.text):
        return True
    kinds = {kind for word in words_in(prompt.sought) for kind in words.names_for(word)}
    is_introduced = re.search(rf"(?:{words.any_of(kinds)})s? {name}\b|{name} ?=", prompt.text)
    is_variable = len(stem) == 1 and stem not in "aAI" and re.search(rf"{name}\b", prompt.text)
    return bool(kinds and is_variable and not (is_introduced or quantity_of(stem)))


def _is_other_operation(label: str, prompt: Prompt) -> bool:
    added = (cue for each, cue in _OPERATIONS.items() if re.fullmatch(each, label))
    lacked = (cue for each, cue in _OMISSIONS.items() if re.fullmatch(each, label))
    is_added = not all(re.search(cue, prompt.asking.text) for cue in added)
    return is_added or any(re.search(cue, prompt.sought) for cue in lacked)


def _is_part(label: str, prompt: Prompt) -> bool:
    """Whether the label only has letters of the formula that is sought: A or A + D, for D - A."""
    sought = re.split(r"(?<!distribution) of ", prompt.sought)[0]
    runs = [] if re.search("[∂∇(;]", sought) else WORD.split(sought)
    formulas = [flat(run) for run in runs if names_in(run.replace("A", "B"))[1:]]
    letters = {*filter(str.isalpha, label)}
    return bool(letters) and label not in formulas and any(letters <= {*x} for x in formulas)


def _symbols(prompt: Prompt) -> list[Name]:
    """Those that are sought. Of "the KL divergence KL(p‖q)", only the second."""
    found = names_in(prompt.sought) or names_in("".join(_LAST_CHANCE.findall(prompt.asking.text)))
    applied = {name.head for name in found if name.letters}
    return [name for name in found if name.letters or name.head not in applied]


def _is_named(prompt: Prompt) -> bool:
    found = _CALLED.fullmatch(prompt.sought.rpartition("; ")[2])
    return bool(found and name_of(found[1].replace(" ", "")))


def _is_other_name(name: Name, asked: list[Name], prompt: Prompt) -> bool:
    if any(each.head == name.head for each in asked):
        # With letters of the student's own, it cannot be compared.
        given = set(re.findall(r"[^\W\d_]+'*", prompt.text.lower()))
        return name.letters <= given or any(name.letters & each.letters for each in asked)
    if any(name.sides[1:] and name.sides == each.sides[::-1] for each in asked):
        return True
    if name.head[1:] or any(each.head[1:] for each in asked):
        return False
    # A function of the student's own naming must have the initial of something that is asked.
    usual = _USUAL_FUNCTIONS.union(
        (each.head.lower() for each in names_in(prompt.asking.text)),
        (word[0] for word in prompt.asking.said if not words.is_plain(word)),
    )
    is_odd = name.letters and name.head.isascii() and name.head.lower() not in usual
    return _is_named(prompt) or bool(is_odd and not prompt.symbolic)


def _is_other_derivative(label: str, prompt: Prompt) -> bool:
    """Whether it is not asked for, or is of another order or in another variable than that."""
    if _SECOND.search(label) and prompt.words & {"gradient", "derivative", "differentiate"}:
        return not _SECOND.search(prompt.text)
    if _FIRST.match(label) and prompt.sought and not _OF_DERIVATIVES.search(prompt.text):
        return True
    used, sought, asked = (
        set(_VARIABLE.findall(each)) for each in (label, prompt.sought, prompt.asking.text)
    )
    asked = sought or asked
    return bool(asked) and any(re.search(rf"\b{name}\b", prompt.text) for name in used - asked)


def unasked_in(before: list[str], after: list[str], prompt: Prompt, own: Collection[str]) -> str:
    """Of the words around a value, one by which it may be another quantity than the question's.

    Those before it may be any of the question's, and those after it only of the part that asks.
    """
    if not prompt.is_question:
        return ""
    first = "".join(before[:1])
    if first in ("by", "from") or first.endswith("ing") or (first != "the" and ":" in before):
        before = []  # They say how the value was found.
    subject = [*takewhile(lambda word: word not in _AFTER_A_SUBJECT, before)]
    # Where a symbol is sought, "the minimum value" is another of the question's things.
    if subject[-1:] == ["value"] and _is_named(prompt):
        return "".join(Prompt(prompt.sought).new_in(subject[:-1], own)[:1])
    named = words.names_for("".join(subject[-1:])) & SYMBOLS.keys()
    if named and prompt.symbolic and named.isdisjoint(prompt.symbolic):
        return subject[-1]
    kinds = subject[:-1] if first == "the" and words.names_for(subject[-1]) else []
    new = prompt.new_in(before, own) + prompt.asking.new_in(kinds + after, own)
    return next((word for word in new if base(word) not in _NAMING_NOTHING), "")


def unnegated_in(statement: str, prompt: Prompt) -> str:
    """A word that the question has after "not" or "negative", and the statement has without."""
    for negation, noun in _negated(prompt):
        said = words_in(statement.replace("n't", " not"))
        if base(noun) in map(base, said) and words.NEGATIONS.union([negation]).isdisjoint(said):
            return noun
    return ""


@lru_cache(maxsize=256)
def _negated(prompt: Prompt) -> list[tuple[str, str]]:
    return _NEGATED.findall(prompt.asking.text.lower())
