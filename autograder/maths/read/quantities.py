"""Recognise the quantity that a name such as Var(X) or P(A|B) stands for, declared or not."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from autograder.maths.read.names import HEADS
from autograder.maths.read.typography import rewrite, rewrites

# The usual symbols for each quantity of the vocabulary that has any.
SYMBOLS = {
    "mean": r"E[(\[].*|μ.*|.\u0304",
    "variance": r"(?i:var)(?:[(\[].*)?|V[\[(][A-Z][\])]|[σs]\u0302?(?:_\S+)?\^\{?2\}?(?:_\S+)?",
    "deviation": r"σ\u0302?(?:_[^^]+)?|(?i:sd|std)(?:[(\[].*)?",
    "covariance": r"(?i:cov)[(\[].*",
    "correlation": r"(?i:corr)[(\[].*",
    "entropy": r"H\([A-Z].*",
    "gain": r"IG.*",
    "determinant": r"det.*",
    "trace": r"[tT]r[(\[].*",
    "precision": r"(?i:prec)",
    "recall": r"(?i:rec)",
    "accuracy": r"(?i:acc)",
}
_NAME = re.compile(
    r"(?<![\w\\^{'])(?P<head>[^\W\d_]{1,4}(?=[(\[_])|[A-Z]{2,4}\b|[^\W\d_](?![^\W\d_]))"
    r"[\u0300-\u036f]?(?:(?<!R)\d|_\{[^{}]*\}|_\w+)?(?:\^?\{?(?P<square>2)\}?|\^\w|\^\{[^{}]*\})?"
    r"'*(?:[(\[](?P<inside>(?:[^()\[\]]|\([^()]*\))*)[)\]])?"
)
# Subscripts and parameters tell no two quantities apart, and a value's sign is no operator.
_INSIDE = rewrites([
    (r"_\w|_\{[^{}]*\}|;.*", ""), (r"∨|\bor\b", "∪"), ("≤", "<"), ("≥", ">"), ("ś", "s'"),
    ("á", "a'"), ("= *-", "=¬"),
])  # fmt: skip


class Name(NamedTuple):
    """P(A = 1|B) has the head P, the sides A and B, and the value 1."""

    head: str
    is_squared: bool
    sides: tuple[frozenset[str], ...]
    values: tuple[str, ...]

    @property
    def letters(self) -> set[str]:
        return {word for side in self.sides for word in side if word[0].isalpha()}

    def is_like(self, other: "Name") -> bool:
        """Either may leave out its arguments or its values, and this one may be given more."""
        if (self.head, self.is_squared) != (other.head, other.is_squared):
            return False
        (ours, *given), (theirs, *needed) = self.sides, other.sides
        is_given = frozenset().union(*given) >= frozenset().union(*needed)
        agrees = self.values == other.values or len(self.values) != len(other.values)
        return not (self.letters and other.letters) or (ours == theirs and is_given and agrees)


def _name(match: re.Match[str]) -> Name:
    head, inside = match["head"], rewrite((match["inside"] or "").lower(), _INSIDE)
    if inside and HEADS.get(head) == "P":
        head = "P"
    sides = (re.findall(r"[^\W\d_]+'*|[-+^∪<>]", side) for side in re.split("[|‖]+", inside))
    return Name(
        head.upper() if head[1:] else normalize("NFD", head)[0],
        bool(match["square"]),
        tuple(map(frozenset, sides)),
        tuple(sorted(re.findall(r"= *(¬?\d+)", inside))),
    )


def name_of(label: str) -> Name | None:
    return _name(match) if (match := _NAME.fullmatch(label)) else None


def names_in(text: str) -> list[Name]:
    return [_name(each) for each in _NAME.finditer(text) if each[0] not in ("a", "A", "I")]


def quantities_in(text: str) -> set[str]:
    return {quantity_of("".join(each[0].split())) for each in _NAME.finditer(text)} - {""}


@lru_cache(maxsize=1024)
def quantity_of(label: str) -> str:
    label = normalize("NFD", label)
    return next((word for word, sign in SYMBOLS.items() if re.fullmatch(sign, label)), "")
