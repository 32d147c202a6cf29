"""Tell whether the label of an answer stands for what its question seeks.

A label may be any name but that of something else: another quantity, another event, or a symbol
that the question has a use for. So the key's value earns nothing as P(B|A) where P(A|B) is sought,
nor as E[θ̂] where the bias is.
"""

import re
from functools import lru_cache
from unicodedata import normalize

from autograder.maths.read import words
from autograder.maths.read.events import is_asked_event, is_same_event
from autograder.maths.read.nouns import other_noun, other_word
from autograder.maths.read.prompt import Prompt, flat, formulas_in, words_in
from autograder.maths.read.quantities import Name, Symbol, name_of, symbol_of, variable_in
from autograder.maths.read.sought import sought_by, telling
from autograder.maths.read.words import base, is_plain

_MOMENTS = frozenset({"mean", "variance", "deviation", "covariance"})
_CHANGES = frozenset({"inverse", "square", "transpose"})
_KINDS = ("variance", "covariance"), ("probability", "marginal")
_WORDY = re.compile(r"(?:\w_\{?)?([A-Za-z]{3,})\}?(?:\([^()|]*\))?")
_GIVENS = re.compile(r"(?i)\b(?:given|with|where|if|let|using|terms of|after|from)\b[^,]*")
# If the question has such a word, it may seek another value of a letter that it has set.
_ANEW = re.compile(r"\b(?:new|next|updated?|after\w*|if|become|should|must|optimal|best)\b")
_COMMA = r", ?(?![^(\[]*[)\]])"
_FREE = "respect to|(?:function|terms) of|rate|size"
_DENIED = re.compile(r" *(?:\bnot?\b|¬)")
# Of a line's two numbers, the names of the other one.
_LINE = {"slope": r"b|\w\W?_?\{?0\}?", "intercept": r"w|\w\W?_?\{?1\}?"}
_BY = re.compile(r"(?i)\bby how much\b")
_OPTIMISES = re.compile(r"(?i)m\w\wimi[sz]|estimat|optim|solution|solve")


# Much of a class uses the same label.
@lru_cache(maxsize=2048)
def is_other_label(label: str, prompt: Prompt) -> bool:
    """`label` is all that stands before the first `=` or `is`."""
    if not prompt.is_question or flat(label) in map(flat, prompt.sought.split("; ")):
        return False
    is_last = _plain(prompt.asking.text).rstrip(".?").endswith(f",{_plain(label)}")
    if is_last and label[-1] in ")]":
        return False  # The question ends by giving its symbol.
    if label[3:] and re.match(rf"(?i){re.escape(label)}(?![\w(]|-\D)", prompt.sought):
        return False
    if _is_half(label, prompt) or _is_another(label, prompt) or _has_other_word(label, prompt):
        return True
    name, sought = name_of(label), sought_by(prompt).names
    if _MOMENTS.intersection(name.steps) and "posterior" in prompt.sought:  # It is given the data.
        name = name._replace(operand=re.sub(r" ?\|[^()]*$", "", name.operand))
        sought = tuple(
            x._replace(steps=tuple(s for s in x.steps if s != "posterior")) for x in sought
        )
    if _is_made(label, prompt) or (
        name.steps[:1] == ("change",) and _BY.search(prompt.asking.text)
    ):
        return False
    if label[0] == "Δ" and "gradient" in prompt.quantities and "update" not in prompt.asking.words:
        name = name_of(f"∇{label[1:]}")  # Some draw its triangle the other way up.
    if _is_turned(name, prompt):
        return True
    if alike := [each for each in sought if _has_same_operand(name, each)]:
        return not any(_starts_like(name, x) and len(x.steps) == len(name.steps) for x in alike)
    if _is_abridged(label, prompt) or _is_definition(name, sought):
        return False
    if said := _words_of(label, prompt):
        return bool(other_noun(said, prompt) or other_word(said, prompt))
    if _is_quoted(label, prompt):
        return False
    is_moment = any(_MOMENTS.intersection(each.steps[:1]) for each in sought)
    # A plain μ or σ has other uses too.
    is_letter = re.fullmatch("(?:[μσ]|.\u0304)[^^]*", label) and not is_moment
    is_error = re.fullmatch(r"E\([wθ]\)", label) and "error function" in prompt.asking.text
    if is_error:
        return bool({"gradient", "hessian"} & prompt.quantities)
    if not name.steps or is_letter:
        return not _is_free(label, prompt)
    is_square = "squared" in prompt.sought
    if name.steps[:1] == ("square",) and is_square and not sought_by(prompt).symbols:
        return name.operand in (each.operand for each in sought)
    if name.steps == ("determinant",) and prompt.counted:  # Its bars count the members of a set.
        return False
    fitting = [each for each in sought if _starts_like(name, each)]
    # "The function that gives the density" seeks a density.
    is_vague = not any(x.operand or words.names_for("".join(x.steps[:1])) for x in sought)
    if not fitting and is_vague and name.steps[0] in prompt.quantities:
        fitting = [Name(name.steps[:1], "")] * (len(name.steps) == 1)
    return not (fitting and _is_free_operand(name, fitting, prompt))


def is_other_variable(text: str, prompt: Prompt) -> bool:
    """Whether a derivative in this is another than the one that is asked for."""
    name = Name((), "", variable_in(text))
    return not all(_starts_like(name, each) for each in sought_by(prompt).names)


def is_other_variate(label: str, prompt: Prompt) -> bool:
    """Whether `label ∼ …` gives the distribution of another of the question's variables."""
    ours, asked = symbol_of(label), "".join(each.operand for each in sought_by(prompt).names)
    return bool(
        ours and asked and not ours.inside and prompt.has_name(ours.head) and ours.head not in asked
    )


def _plain(formula: str) -> str:
    return re.sub(r"[][()]|(?<=P)r", "", flat(formula))


def _is_abridged(label: str, prompt: Prompt) -> bool:
    """Whether it is short for a word of what is sought, as cos(u, v) and x_rec may be."""
    word = found[1].lower() if (found := _WORDY.fullmatch(label)) else "-"
    nouns = [each for each in words_in(prompt.sought) if each.startswith(word)]
    is_named = any(map(words.names_for, sought_by(prompt).nouns))
    return not is_named and any(not is_plain(x) and x not in _CHANGES | {"log"} for x in nouns)


def _is_definition(name: Name, sought: tuple[Name, ...]) -> bool:
    """A variance is the mean of a square about the mean."""
    is_spread = any(each.steps[:1] in (("variance",), ("covariance",)) for each in sought)
    return is_spread and name.steps == ("mean",) and bool(re.search(r"-.*\)\^", name.operand))


def _has_other_word(label: str, prompt: Prompt) -> bool:
    """Whether it is like E_train where the test error is sought, or IG(Wind) for Outlook's gain."""
    [asked, *others] = [noun for noun in _LINE if noun in prompt.sought] or [""]
    if asked and not others and re.fullmatch(_LINE[asked], label):
        return True
    label = re.sub(
        r"(?<=_)\{?(in|out)\}?$", lambda end: {"in": "train", "out": "test"}[end[1]], label
    )
    inner = re.findall(r"[_{(] ?([A-Za-z][a-z]{2,})[})]?$", label) if label[0] not in "Pp" else []
    has_name = re.search(r" (?:on|of) [A-Z][a-z]{2}", prompt.sought)
    said = [word.lower() for word in inner]
    return any(map(prompt.is_contrary, said)) or bool(has_name and prompt.asking.new_in(said))


def _is_half(label: str, prompt: Prompt) -> bool:
    """Of "tf-idf", tf is a quantity of its own, and so is idf if the question has it alone."""
    word = re.escape(label)
    is_joined = label[1:] and label in prompt.sought and "-" in prompt.sought
    if not (is_joined and (half := re.search(rf"(\w-){word}\b|\b{word}-[^\W\d]", prompt.sought))):
        return False
    return not half[1] or bool(re.search(rf"(?<![\w-]){word}(?![\w-])", prompt.text))


def _is_another(label: str, prompt: Prompt) -> bool:
    """Of "state 1", π_2 is not; nor is the Var(z) of "so that Var(z) = 1" what is sought."""
    asked = re.search(r"\b[a-z]{4,} (\d)\b(?![.,]?\d|[^(]*\))", prompt.sought)
    given = re.fullmatch(r"[^\W\d]_?\{?(\d)\}?(?:\(\w\))?", label)
    if asked and given and given[1] not in prompt.sought and label not in prompt.text:
        return True
    aim = re.search(r"(?:so|such) that (\S+) ?=", prompt.asking.text)
    return bool(aim and flat(aim[1]) == flat(label) and aim[1] not in prompt.sought.split())


def _is_turned(name: Name, prompt: Prompt) -> bool:
    """The likelihood of θ is not p(θ|D), nor is P(D) the P(no disease)."""
    asked = [each for each in sought_by(prompt).names if each.operand]
    if name.steps[-1:] != ("probability",) or not asked:
        return False
    event, bar, _ = name.operand.partition("|")
    is_posterior = "likelihood" in asked[0].steps and bar and event == asked[0].operand
    is_denied = _DENIED.match(event) and not _DENIED.search(prompt.asking.text)
    return bool(is_posterior or is_denied)


def _is_made(label: str, prompt: Prompt) -> bool:
    """A new x̂ or x* may be "the reconstruction of x", though not its variance or its minimiser."""
    symbol, sought = symbol_of(label), sought_by(prompt)
    is_new = symbol and (
        symbol.is_found or re.fullmatch(r"_\{?(?![ijknt]\b)[a-z]+\}?", symbol.scripts)
    )
    if not (symbol and is_new) or sought.symbols or label in prompt.text:
        return False
    steps = [step for name in sought.names if name.operand == symbol.head for step in name.steps]
    return bool(steps) and not any(words.names_for(x) or _OPTIMISES.match(x) for x in steps)


def _starts_like(name: Name, sought: Name) -> bool:
    """A name may stop short of the sought steps, as ∇L does of "the gradient of the log loss"."""
    variables = zip(name.variable.lower(), sought.variable.lower(), strict=False)
    if any(ours != theirs for ours, theirs in variables) or len(name.steps) > len(sought.steps):
        return False
    return all(
        ours in (theirs, *words.names_for(theirs)) or (ours, theirs) in _KINDS
        for ours, theirs in zip(name.steps, sought.steps, strict=False)
    )


def _has_same_operand(name: Name, sought: Name) -> bool:
    """Either may leave out its arguments, or its number."""
    if not (name.operand and sought.operand):
        return False
    if name.steps[-1:] == ("divergence",):
        sides = (re.sub(r"\w{4,}\((\w)\)|\([^()]*\)", r"\1", x.operand) for x in (name, sought))
        return is_same_event(*sides)
    if name.steps[-1:] == ("probability",):
        return is_same_event(name.operand, sought.operand)
    ours, theirs = symbol_of(name.operand), symbol_of(sought.operand)
    if not (ours and theirs):
        return _bare(name.operand) == _bare(sought.operand)
    first, second = (re.findall(r"(?<![-+\d])\d+", each.scripts) for each in (ours, theirs))
    is_alike = ours.head == theirs.head and (first == second or not (first and second))
    is_bare = not (ours.inside and theirs.inside)
    return is_alike and (is_bare or is_same_event(ours.inside, theirs.inside))


def _bare(formula: str) -> list[str]:
    formula = re.sub(r"(?<=\b[a-z]) ?· ?(?=[a-z]\b)", "^T", formula)
    return re.findall(r"[^\W_]|[-+/^]", formula.replace("^t", "^T"))


def _words_of(label: str, prompt: Prompt) -> list[str]:
    """Those of a label such as `learning_rate` or `GainRatio`, if it has nothing else."""
    parts = re.findall(r"[A-Z]?[a-z]{3,}|[^-_ ]", re.sub(r"\(.*\)$", "", label))
    said = [part.lower() for part in parts]
    is_known = all(words.class_of(word) or base(word) in prompt.words for word in said)
    return said if is_known and min(map(len, said), default=0) > 2 else []


def _is_quoted(label: str, prompt: Prompt) -> bool:
    """Whether the question has this function, such as p(D|θ), where it says what it seeks."""
    is_anywhere = sought_by(prompt).is_vague and "value" in prompt.sought
    text = flat(_GIVENS.sub("", prompt.text if is_anywhere else prompt.asking.text)).lower()
    whole = rf"(?<![-+∂∇/]){re.escape(flat(label).lower())}(?![-+/=^])"
    return label[-1] in ")]" and bool(re.search(whole, text))


def _is_free_operand(name: Name, sought: list[Name], prompt: Prompt) -> bool:
    """Whether what a label such as Var(Z) acts on may be what the question means."""
    symbol, asked = symbol_of(name.operand), [each.operand for each in sought if each.operand]
    if name.variable and not symbol:  # The function is written out.
        return True
    letters = re.findall(r"[^\W\d_]+", re.sub(r"_\w|_\{[^{}]*\}", "", name.operand))
    if any(prompt.is_contrary(run) for run in letters if run[2:]):
        return False
    is_event = name.steps == ("probability",)
    is_function = symbol and len(symbol.head) == 1 and not is_event
    is_new = not any(map(prompt.has_name, letters[:1] if is_function else letters))
    if "likelihood" in sought[0].steps and name.steps[-1:] == ("probability",):
        given = re.split("[|;]", name.operand)[1:]  # That of θ is p(D|θ).
        if given and asked and all(each in given[0] for each in asked):
            return True
    if asked:
        ours, *theirs = (re.split(r" *[|‖]+ *", each) for each in (name.operand, *asked))
        is_defined = any(flat(f"{each}={name.operand}") in flat(prompt.text) for each in asked)
        return is_defined or (is_new and ours[::-1] not in theirs)
    if is_event:
        return is_asked_event(name.operand, prompt)
    # Of "the trace of its inverse", tr(A) leaves out a step.
    left_out = (each.steps[len(name.steps) :] for each in sought)
    return is_new or any(_CHANGES.isdisjoint(steps) or "loss" in steps for steps in left_out)


def _is_free(label: str, prompt: Prompt) -> bool:
    """Whether a label that names no quantity may stand for what is sought."""
    # Σ^{-1/2} is a formula for the answer, and no letter for it.
    listed = (x for each in sought_by(prompt).symbols for x in re.split(_COMMA, each))
    named = [x for x in map(symbol_of, listed) if x and not re.search(r"\^\{?-", x.scripts)]
    if not (symbol := symbol_of(label)):
        return _is_step(label, prompt)
    if namesakes := [each.head for each in named if each.head.lower() == symbol.head.lower()]:
        if namesakes[1:] and label in namesakes:  # π is all of π_1, π_2 and π_3.
            return True
        # With letters of the student's own, it cannot be compared.
        own = re.findall(r"[^\W\d_]+", symbol.inside if symbol.head in namesakes else symbol.head)
        return bool(own) and not any(map(prompt.has_name, own))
    if symbol.head[1:]:
        return _is_acronym(symbol, prompt)
    if label in ("P", "p") and "probability" in prompt.quantities and not named:
        return not re.search(rf"\b{label} ?=", prompt.text)
    if prompt.has_name(symbol.head):
        return not _is_taken(symbol, prompt)
    # A new letter is free, unless it is known for another thing than the question's own letter.
    usual = words.nouns_for(symbol.head)
    is_rival = usual and any(usual.isdisjoint(words.nouns_for(x.head) or usual) for x in named)
    is_function = any(each.head in symbol.scripts for each in named if "^" in symbol.scripts)
    return not (is_rival or is_function or prompt.is_contrary(flat(label).lower()))


def _is_step(formula: str, prompt: Prompt) -> bool:
    """A formula is a step of the working, unless the question has it for something else."""
    if hyphenated := re.match(r"(\w+-)([a-z]{3,})", formula.lower()):
        start = hyphenated[0] if len(hyphenated[1]) < 3 else hyphenated[0].replace("-", "[- ]")
        return bool(re.search(start, prompt.sought.lower()))
    if formulas_in(formula) <= formulas_in(prompt.asking.text):
        return True
    letters = {*filter(str.isalpha, formula)}
    is_part = "," not in formula and any(letters <= {*each} for each in sought_by(prompt).symbols)
    return not is_part and flat(formula) not in flat(prompt.text)


def _is_acronym(symbol: Symbol, prompt: Prompt) -> bool:
    head, sought = symbol.head, sought_by(prompt)
    is_product = len(head) == 2 and head[0].isupper() and head[1] in sought.symbols  # As Xw is.
    is_defined = re.search(rf"\b{head} ?=", prompt.text) and head not in prompt.sought.split()
    if is_product or (is_defined and not sought.is_vague) or prompt.is_contrary(head.lower()):
        return False
    if re.search(rf"(?<![\w-]){head}", prompt.sought) or (
        head.isupper() and prompt.has_initials(head)
    ):
        return True
    if re.search(rf"\b{head}\d?\b", prompt.text):
        return head.isupper() and sought.is_vague
    is_short = any(re.match(".*".join(head.lower()), noun.lower()) for noun in sought.nouns)
    is_alike = any(map(prompt.has_initials, words.sides(head.lower())[0]))
    return is_short or is_alike or not head[2:].isupper() or bool(symbol.inside)


def _is_taken(symbol: Symbol, prompt: Prompt) -> bool:
    """Whether the question has another use for this letter: a setting, a function or a variable."""
    letter = rf"{symbol.head}[\u0300-\u036f]?(?:_\w|_\{{[^{{}}]*\}})?(?![\w^])"
    sought, text = sought_by(prompt), normalize("NFD", prompt.text)
    pairs = re.findall(rf"\b([a-z]{{3,}}),? {letter}|{letter} ?(?:=|is the) ([a-z]{{3,}})\b", text)
    nouns = [
        noun for noun in map("".join, pairs) if words.class_of(noun) not in ("", "plain", "link")
    ]
    if any(not other_noun([noun], prompt) for noun in telling(nouns)):
        return False
    if re.search(rf"Which (?:[a-z]+ ){{0,3}}{letter}", prompt.asking.text):
        return False
    if _OPTIMISES.search(prompt.sought) and re.search(rf"over (?:the \w+ )?{letter}", text):
        return False
    is_free = re.search(
        rf"(?:{_FREE}{'' if 'update' in prompt.sought else '|over'}) {letter}", text
    )
    is_next = re.fullmatch(r"'|_\{?new\}?", symbol.scripts) and symbol.head not in prompt.sought
    if is_next and not is_free:
        return False
    if sought.symbols or is_free:
        return True
    usual = words.nouns_for(symbol.head)
    is_measure = any(words.names_for(x) or x == "bound" for x in sought.nouns)
    is_measure &= not any(x in usual or x[0] == symbol.head.lower() for x in sought.nouns)
    if symbol.is_found and "\u0303" not in symbol.scripts:
        return is_measure and not _OPTIMISES.search(text)
    is_marked = re.fullmatch(r"\u0303|_\{?(?![ijknt]\b)[A-Za-z]+\}?", symbol.scripts)
    if is_marked and flat(symbol.head + symbol.scripts) not in flat(text):
        return False  # K_c is a new name.
    if re.search(rf"\b{letter}\([^()]*\) ?= ?(?![\d.]+\W*(?:[ ,]|$))", text):
        is_value = {"value", "loss", "objective", "output", *usual} & prompt.asking.words
        return not is_value or "update" in sought.nouns
    if _ANEW.search(prompt.asking.text) and not is_measure:
        return False
    is_set = re.search(rf"(?<![\w-]){letter} ?= ?(?:-?[\d.]+\W*?(?:[ ,]|$)|log)", text)
    is_variable = is_measure and not re.search(rf"{letter} ?=", text)
    return bool(
        is_set or is_variable or any(words.class_of(x) in words.MATTER for x in telling(nouns))
    )
