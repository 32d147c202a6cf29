"""One spelling for each name, however it is typed: `w_{0}` is `w0`, and `Pr[B, A]` is `P(A,B)`."""

import re
from unicodedata import normalize

from autograder.maths.read.typography import normalise

HEADS = {"Pr": "P", "Prob": "P", "p": "P", "var": "Var", "V": "Var", "cov": "Cov", "corr": "Corr"}

# The next state and the next action are letters of their own, which a sum may run over.
PRIMED = {"s'": "ś", "a'": "á"}

_STEM = re.compile(r"∇?[A-Za-z]+(?![\u0300-\u036f])|.[\u0300-\u036f]?")
_QUANTITY = re.compile(r"((?:[^(\[^]|\^\{[^{}]*\})+)[(\[](.*)[)\]]")
_RAISED = re.compile(r"\^\{?[(\[]?([^{}()\[\]]+)[)\]]?\}?")
_LAYOUT = re.compile(r"[\s_{}*·]")
_NEGATED = re.compile(r"(?:¬|∼|!|not)(.+)|(.+)(?:\^[cC]|')|bar\((.+)\)")


def split(names: str) -> list[str]:
    """The names in a list such as `"lambda E[X] P(A, B)"`, as they are shown."""
    listed = re.findall(
        r"(?:[^\s,(\[{]|[(\[{](?:[^()\[\]{}]|[(\[{][^()\[\]{}]*[)\]}])*[)\]}])+", names
    )
    return ["".join(normalise(name).split()) for name in listed]


def stem(name: str) -> str:
    match = _STEM.match(name)
    return match[0] if match else ""


def unscripted(text: str) -> str:
    """Without underscores and braces, which people put in or leave out at will."""
    return re.sub("[_{}]", "", text)


def is_quantity(name: str) -> bool:
    return bool(_QUANTITY.fullmatch(name))


def spelling(name: str) -> str:
    """A raised label comes first, so that `x_j^{(i)}` is spelt as `x_{ij}` is."""
    if quantity := _QUANTITY.fullmatch(name):
        head = spelling(quantity[1])
        head = HEADS.get(head, head)
        inside = _LAYOUT.sub("", _unprimed(quantity[2])).replace("[", "(").replace("]", ")")
        if head != "P":  # A run such as XY may come as a word, in small letters.
            inside = re.sub("[A-Z]{2,}", lambda run: run[0].lower(), inside)
        if head in ("P", "Cov", "Corr", "H", "K", "k"):
            sides = [re.split(r"[,∩∧]|and", side) for side in inside.split("|")]
            inside = "|".join(",".join(sorted(map(_event, side))) for side in sides)
        return f"{head}({inside})"
    rest = name.removeprefix(stem(name))
    labels = "".join(_RAISED.findall(rest)) + _RAISED.sub("", rest)
    return stem(name) + _LAYOUT.sub("", labels).replace(",", "")


def letters_in(name: str) -> list[str]:
    """Those that a sum may run over: the j and y of P(x_j|y), and the k of π_k."""
    if quantity := _QUANTITY.fullmatch(name):
        return re.findall(
            r"(?<![^\W\d_])[^\W\d_](?![^\W\d_]|[_^(\[])|(?<=[_{ijk])[ijk]", _unprimed(quantity[2])
        )
    return re.findall(r"(?<=[_{(,ijk])[ijklmnt](?![a-hl-z])", name[1:])


def derivative_spellings(name: str) -> list[str]:
    """The ways to write ∂L/∂y, without braces or underscores; or none for another name."""
    flat = unscripted(name)
    if not (match := re.fullmatch(r"([∂d])(.+)/\1(.+)", flat)):
        return []
    top, bottom = match[2], match[3]
    quotients = [f"{d}{top}{{}}{d}{bottom}" for d in "∂d"]
    return [
        *(each.format("/") for each in quotients),
        *(f"\\frac{d}{d}{bottom}{top}" for d in "∂d"),
        *("\\frac" + each.format("") for each in quotients),
        *(f"{d}{bottom}{top}" for d in "∂∇"),
    ]


def complement(spelt: str) -> str:
    """For P(¬A|B), the spelling of P(A|B), and the reverse. For P(y=0), that of P(y=1)."""
    if match := re.fullmatch(r"P\(([^,|=]+)=(?:0|-1)(\|.*)?\)", spelt):
        return f"P({match[1]}=1{match[2] or ''})"
    if not (match := re.fullmatch(r"P\((¬?)([^,|=]+)(\|.*)?\)", spelt)):
        return ""
    return f"P({'' if match[1] else '¬'}{match[2]}{match[3] or ''})"


def _unprimed(text: str) -> str:
    return re.sub(r"\b[sa]'", lambda match: PRIMED[match[0]], text) if "'" in text else text


def _event(event: str) -> str:
    event = re.sub(
        "[A-Za-z]{3,}", lambda word: word[0] if word[0][:3] == "not" else word[0].lower(), event
    )
    letters = normalize("NFD", event)
    if letters.endswith("\u0304"):
        return f"¬{letters[:-1]}"
    negated = _NEGATED.fullmatch(event)
    return f"¬{negated[negated.lastindex or 0]}" if negated else event
