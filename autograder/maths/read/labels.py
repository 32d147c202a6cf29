"""What may stand before the answer in a chain: a name for it, or a step of the working."""

import re
from functools import lru_cache

from autograder.maths.read import names, words
from autograder.maths.read.quantities import quantity_of
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import (
    OPENERS,
    Token,
    group_at,
    held,
    outermost,
    spelt,
    split_at,
    typed,
)
from autograder.maths.read.typography import normalise
from autograder.maths.symbols import Symbols
from autograder.maths.tree import MINUS_ONE, TWO, Node, apply, symbol

_DERIVATIVE = re.compile(r"[(\[]?(?:\\frac\{)?(?:[∂∇]|d.*(?:/|\}\{)d)|lim|arg(?:min|max)")
_HAS_DERIVATIVE = re.compile(r"[∂∇]")
# These act on all that follows them.
_OPERATOR = re.compile(r"lim|arg|\\frac\{[∂d]\}")
_SQUARED = r"[σsR]\u0302?(?:_\S+)?\^\{?2\}?(?:_\S+|\(.*\))?|‖[^‖]+‖(?:_\S+)?\^\{?2\}?"
_LOGARITHM = r"(?:log|ln)[(\[{]?(?:[Ll]|[A-Za-z]\w*[(\[].*)[)\]}]?"
_INVERSE = r"[A-ZΣ]\u0302?\^(?:\{-1\}|-1)"
# Quantities that are known by a formula: a variance, a log likelihood, a norm or an inverse.
_USUAL = re.compile(
    rf"{_SQUARED}|-?{_LOGARITHM}|{_INVERSE}|\w+'+\(.*\)|‖[^‖]+‖(?:_\S+)?|Δ\w(?:[_^]\S+)?"
    r"|\(.*\)'+|[ΣΠ]|[BCNUΦ]\([^()]*\)|\w\^T|(?:det|tr|Tr)(?:\(?[A-ZΣ]\)?)?|\|[A-ZΣ]\|"
)
# Each group is named for what undoes it.
_RELATIVES = re.compile(
    rf"(?P<sqrt>{_SQUARED}|(?i:var|variance)(?:[(\[].*)?)"
    r"|(?P<square>σ\u0302?(?:_\S+)?|(?i:sd|std)(?:[(\[].*)?)"
    rf"|(?P<inverse>{_INVERSE})|(?P<transpose>\w\^T)|(?P<neg>-{_LOGARITHM}|NLL.*)"
)
_JOINS = re.compile("[∧∨\u2190-\u21ff\u2500-\u2bff](?<![⟨⟩⟦⟧⦃⦄])")
_POWERS = {"square": TWO, "inverse": MINUS_ONE}


def is_name(tokens: list[Token]) -> bool:
    heads = _heads(tokens)
    if len(heads) != 1 or heads[0].kind != "name":
        return False
    return heads[0].text.lstrip("\\")[:1].isalpha()


def names_in(tokens: list[Token]) -> list[list[Token]]:
    """The names of a label such as `(a, b)`, or none."""
    listed = split_at(held(tokens, "([⟦"), ",", "\\\\", "&")
    return listed if listed[1:] and all(map(is_name, listed)) else []


def is_label(tokens: list[Token], question: Question) -> bool:
    """Whether the tokens name a quantity, and do no arithmetic on it as `2c` and `log m` do."""
    text, heads, label, stems = (
        spelt(tokens),
        _heads(tokens),
        question.label,
        question.symbols.stems,
    )
    if len(text) == 1 and tokens[0].kind in ("name", "function") and text.isalpha():
        return True
    text = re.sub(r"^\{([^{}]*)\}", r"\1", text)
    doubts = words.DOUBTS.difference(question.prompt.said)
    if any(token.kind == "word" and token.text in doubts for token in tokens):
        return False
    is_sum = re.search("[-+]", re.sub(r"([‖|]).*?\1", "", spelt(heads)))
    is_derivative = _DERIVATIVE.match(text) and (not is_sum or _OPERATOR.match(text))
    if quantity_of(text) in question.prompt.quantities and len(heads) < 3 and not is_sum:
        return True
    if is_name(tokens):
        name = heads[0].text
        if len(name) == 1 or name in stems or name.lower() in words.KNOWN:
            return True
    # A formula in what the question gives, such as 2/‖w‖, is a step towards a number.
    given = {token.text for token in tokens if token.kind == "name"}
    prompt = question.prompt
    if (
        given
        and not question.symbols.domains
        and all(f"{x} =" in prompt.text and not prompt.asking.has_formula(x) for x in given)
    ):
        return True
    # The question may name it in words, as it does the cos θ of "the cosine similarity".
    named = re.fullmatch(
        r"([A-Za-z]{3,}?)(?:\^\{?2\}?|\([^-+]*\)|[^\W\d]\u0302?(?:_\w)?(?:\(\w\))?)", text
    )
    head = tokens[0].text.lower()
    if named and len(head) > 2 and head not in ("log", "exp", "sqrt", "abs") and not label:
        asked = question.prompt.asking
        is_squared = "^" not in text or "squared" in asked.said
        if is_squared and any(word.startswith(head) for word in asked.said):
            return True
    if not label:
        # Two small letters, of which one is a symbol, are a product: cd, but not dw.
        is_product = len(text) == 2 and text.isascii() and text.islower()
        is_product &= text.removeprefix("d") not in stems and not stems.isdisjoint(text)
        is_word = is_name(tokens) and not is_product
        return bool(is_word or is_derivative or names_in(tokens) or _USUAL.fullmatch(text))
    is_first_order = is_derivative and not re.match(r"\W*(?:frac\{)?[∂∇d]\^", text)
    return bool(is_first_order) or is_authors(tokens, question)


def is_authors(tokens: list[Token], question: Question) -> bool:
    """Whether this is what the author has said that the answer may be called."""
    if not (label := question.label):
        return False
    text = re.sub(r"^\{([^{}]*)\}", r"\1", spelt(tokens))
    if names.spelling(text) == names.spelling("".join(normalise(label).split())):
        return True
    has_arithmetic = any(t.kind == "number" or t.text in "+-*/^·×" for t in _heads(tokens))
    try:
        is_match = re.fullmatch(label, text)
    except re.error:  # The label is plain text.
        return False
    return bool(is_match) and not has_arithmetic and not _HAS_DERIVATIVE.search(text)


def occurs_in(tokens: list[Token], prompt: str) -> bool:
    """Whether the prompt has this formula, and not just as a part of a longer one."""
    letters = names.unscripted(spelt(tokens).replace("Pr", "P"))
    formula = " ?".join(map(re.escape, letters))
    around = rf"(?<![^\s(,:=])(?<![-+*/^] ){formula}(?![^\s),:?.;=]|\.\d| [-+*/^])"
    return bool(re.search(around, " ".join(names.unscripted(prompt.replace("Pr", "P")).split())))


def is_step(member: list[Token]) -> bool:
    """Whether an unread member in the middle of a chain only claims to equal the answer."""
    if any(member[at].kind in ("word", "pause") for at in outermost(member)):
        return False
    # In "a = 3 b = 4" a second equation has begun.
    has_begun = len(member) > 1 and member[-1].spaced and member[-2].kind == "number"
    has_begun &= member[-1].kind != "sign"
    # So has one in "a = 3 / b = 4", and an unknown sign may part any two.
    outer = [member[at] for at in outermost(member)]
    has_begun |= bool(re.fullmatch(r"[\d.]+ [/|] \w", typed(member)))
    has_begun |= outer[0].text in "/*^" or any(_JOINS.fullmatch(token.text) for token in outer)
    return not has_begun and not any(token.text in words.DOUBTS for token in member)


def is_first_step(member: list[Token], last: list[Token], symbols: Symbols) -> bool:
    """Whether an unread left side is a formula for the answer, and no arithmetic on its name."""
    is_conditional = [member[at].text for at in outermost(member)].count("|") == 1
    if not is_step(member) or is_conditional or _HAS_DERIVATIVE.search(spelt(member)):
        return False
    # Set to 0, it is more likely an equation that is still to be solved.
    if spelt(last) == "0" and (symbols.domains or len(split_at(member, "+", "-")) > 1):
        return False
    heads = _heads(member, is_deep=True)
    unknown = [token for token in heads if token.kind == "name" and token.text not in symbols.stems]
    return len(unknown) > 1 or any(token.kind == "reducer" for token in heads)


def variable_of(label: str) -> str:
    """The x of ∂f/∂x or ∇_x f, as it is spelt; or nothing."""
    flat = names.unscripted(label)
    if match := re.fullmatch(r"(?:\\frac)?([∂d])[^∂^]+?/?\1([^∂/]+)", flat):
        return match[2]
    match = re.fullmatch(r"∇_(?:\{(.+)\}|(.))[^{}]*", label)
    return names.spelling(match[1] or match[2]) if match else ""


@lru_cache(maxsize=256)
def indices_of(label: str) -> tuple[str, ...]:
    """The j and k of H_{jk}, or of ∂²f/∂x_j∂x_k."""
    scripts = re.findall(r"_\{?([ijkl](?:,?[ijkl])?)(?![a-z+-])", label)
    return tuple(dict.fromkeys("".join(scripts).replace(",", "")))


def undone(label: str, value: Node, symbols: Symbols) -> list[Node]:
    """What the answer would be, if its label names a relative of the quantity that is asked for."""
    if label[:1] == "Δ" and (name := symbols.by_spelling.get(names.spelling(label[1:]))):
        return [apply("add", symbol(name), step) for step in (value, apply("neg", value))]
    if not (match := _RELATIVES.fullmatch(label)):
        return []
    if match.lastgroup in _POWERS:
        return [apply("pow", value, _POWERS[match.lastgroup])]
    return [apply(match.lastgroup or "", value)]


def without_step(member: list[Token], label: list[Token]) -> list[Token]:
    """In `w^{(k+1)} = w^{(k)} - …`, the member with a plain w for the value before the step."""
    steps = [_script(label, at) for at in range(len(label))]
    earlier = {
        step.removesuffix("+1") if step.endswith("+1") else f"{step}-1"
        for step in steps
        if re.fullmatch(r"[iklmnrstτ](?:\+1)?", step)
    } | {"old", "prev"}
    kept: list[Token] = []
    at, is_scripted = 0, False
    while at < len(member):
        size = 1 + len(group_at(member, at + 1)) * (member[at].text in "_^")
        is_scripted = member[at].text == label[0].text or (is_scripted and size > 1)
        if not (is_scripted and _script(member, at) in earlier):
            kept += member[at : at + size]
        at += size
    return kept


def is_out_of_step(member: list[Token], label: list[Token]) -> bool:
    """Whether this is like `w_t = w_t - …` or `w_{t-1} = w_t - …`."""
    is_used = any(
        token.text == label[0].text and _script(member, at + 1) == "t"
        for at, token in enumerate(member[:-1])
    )
    return is_used and _script(label, 1) in ("t", "t-1")


def _script(tokens: list[Token], at: int) -> str:
    return spelt(group_at(tokens, at + 1)).strip("{([])}") if tokens[at].text in "_^" else ""


def _heads(tokens: list[Token], is_deep: bool = False) -> list[Token]:
    """The tokens without the scripts and arguments of names. A numeric power is no script."""
    heads: list[Token] = []
    at = 0
    while at < len(tokens):
        token, skip = tokens[at], 1
        follows_name = bool(heads) and heads[-1].kind == "name"
        script = group_at(tokens, at + 1) if token.text in "_^" else []
        if script and (token.text == "_" or not re.fullmatch(r"\{?-?[\d/.]*\}?", spelt(script))):
            skip += len(script)
        elif follows_name and token.text in "([{" and spelt(tokens[at - 1 : at + 1]) != "}{":
            skip = len(group_at(tokens, at))
        elif (
            follows_name and (token.text == "'" or (token.text == "*" and at == len(tokens) - 1))
        ) or (
            follows_name and not token.spaced and (token.kind == "number" or token.text in "ijk")
        ):
            pass
        elif token.text not in ("{", "}"):
            heads.append(token)
            skip = len(group_at(tokens, at)) if token.text in OPENERS and not is_deep else 1
        at += skip
    return heads
