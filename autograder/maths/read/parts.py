"""Put the values of an answer that has several in the order that the question gives them."""

import re
import unicodedata

from autograder.maths.read import names
from autograder.maths.read.labels import variable_of

_DECORATION = re.compile(r"(?i)[\u0300-\u036f*]|_\{?(?:star|mle?|map|new|opt)\}?")
# The usual symbols for a part that the question calls by a word.
_SYMBOLS = {
    "mean": r"E[(\[].*|μ.*|.\u0304",
    "variance": r"(?i:var|v)[(\[].*|[σs].*\^\{?2\}?.*",
    "covariance": r"(?i:cov)[(\[].*|Σ[^^]*",
    "precision": r"P|(?i:prec)",
    "recall": r"R|(?i:rec)",
    "accuracy": r"(?i:acc)",
}


def places(labels: list[str], parts: tuple[str, ...]) -> list[int] | None:
    """Where each part stands among the labels, if that is beyond doubt."""
    if len(labels) != len(parts):
        return None
    matches = [part_named(label, parts) for label in labels]
    if sorted(matches) == sorted(parts):
        return [matches.index(part) for part in parts]
    # Labels that are all alike say nothing, so the order must.
    is_in_order = len(set(labels)) == 1 or is_numbered(labels)
    return list(range(len(parts))) if is_in_order and not any(matches) else None


def is_numbered(labels: list[str]) -> bool:
    """Whether they are like x_1, x_2, x_3."""
    spelt = [names.spelling(_plain(label)) for label in labels]
    return any(
        spelt == [f"{spelt[0][:-1]}{first + k}" for k in range(len(spelt))] for first in (0, 1)
    )


def part_named(label: str, parts: tuple[str, ...]) -> str:
    """The part b may be given as b(y), b^* or b̂."""
    plain = _plain(label)
    for text in (label, plain, re.split(r"[(\[]", plain)[0]):
        found = [p for p in parts if names.spelling(text) == p]
        found = found or [p for p in parts if _is_alike(names.spelling(text), _plain(p))]
        if len(found) == 1:
            return found[0]
    if variable := variable_of(label):
        found = [p for p in parts if variable in (p, p.removeprefix("d"), variable_of(p))]
        tops = {re.sub(r"\\frac|[_{}∂]", "", each)[:1] for each in (label, *found) if "∂" in each}
        return found[0] if len(found) == 1 and len(tops) < 2 else ""
    label = unicodedata.normalize("NFD", label)
    return next((p for p in parts if p in _SYMBOLS and re.fullmatch(_SYMBOLS[p], label)), "")


def _is_alike(first: str, second: str) -> bool:
    return first == second or (len(first) > 2 and first.lower() == second.lower())


def _plain(name: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFD", name))
