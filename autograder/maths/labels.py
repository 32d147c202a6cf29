"""Tell what an answer is called, as in `c = …`, from a formula in its name, as in `2c = …`."""

import re
from collections.abc import Iterator, Set

from autograder.maths.prose import Statement
from autograder.maths.tokens import CLOSERS, OPENERS, Token

# A label with more than this on either side of the name is a line of working.
_MOST_AROUND = 5
_ARITHMETIC = re.compile(r"^[-\d](?!D)|(?<![_^])[-+*·×](?!$)|\^[-\d]")
_SCRIPTED = re.compile(r"[^\W\d_]+(?:_\w*|\d)?['*]?")


def is_name(label: list[Token], pattern: str) -> bool:
    is_match = re.fullmatch(pattern, "".join(token.text for token in label))
    return bool(is_match) and not _ARITHMETIC.search(_outline(label))


def changes_meaning(statement: Statement, pattern: str, symbols: Set[str]) -> bool:
    """Whether the label makes the statement's value something other than the answer."""
    if not (text := statement.label):
        return False
    label = statement.members[0]
    is_scaled = [token.kind for token in label] == ["number", "name"] and not text.endswith("D")
    is_shifted = "∼" in statement.relations and "-" in text
    # In "dim(H) - 1 = 7" the name is a word, and the label is only what follows it.
    is_continued = re.match(r"\(.*\)[-+*/]", text) and re.fullmatch(
        pattern, " ".join(statement.before)
    )
    return bool(is_scaled or is_shifted or is_continued or _wraps_name(label, pattern, symbols))


def _wraps_name(label: list[Token], pattern: str, symbols: Set[str]) -> bool:
    """Whether the label does something to the answer's name: `log m`, `c^2`, `1/P(y)` or `dc`."""
    if is_name(label, pattern):
        return False
    if len(label) == 1:
        letters = label[0].text
        rest = "".join(letter for letter in letters if letter not in symbols)
        return rest != letters and bool(rest) and bool(re.fullmatch(pattern, rest))
    if label[0].kind == "name" and _SCRIPTED.fullmatch(_outline(label, gap="")):
        return label[1].text not in "_(['*" and any(is_name([t], pattern) for t in label)
    return any(is_name(part, pattern) for part in _parts(label))


def _parts(label: list[Token]) -> Iterator[list[Token]]:
    for start in range(min(_MOST_AROUND + 1, len(label))):
        for end in range(max(start + 1, len(label) - _MOST_AROUND), len(label) + 1):
            yield label[start:end]


def _outline(label: list[Token], gap: str = "□") -> str:
    """The label without what its brackets hold, though a numeric power keeps its first sign."""
    outline, depth = "", 0
    for position, token in enumerate(label):
        if token.text in OPENERS and not depth:
            inside = "".join(t.text for t in label[position + 1 : position + 2])
            outline += inside if outline.endswith("^") else gap
        depth += token.text in OPENERS
        outline += token.text * (not depth)
        depth -= token.text in CLOSERS and depth > 0
    return outline
