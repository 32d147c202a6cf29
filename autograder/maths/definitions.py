"""Names that stand for a formula: the question's abbreviations, and the student's own."""

import re
from functools import lru_cache

from autograder.maths import words
from autograder.maths.cursor import Misread
from autograder.maths.parser import Definition
from autograder.maths.prose import Statement
from autograder.maths.symbols import INDEX_LETTERS, Symbols
from autograder.maths.tokens import FUNCTIONS, REDUCERS, Token, to_phrases, tokenise
from autograder.maths.typography import normalise

_ASSIGNED_WORD = re.compile(r"(?<![\w\\])([A-Za-z]{2,12})(?:_\{?[ijk]\}?|\[[ijk]\])? ?=")
_ASSIGNED_CAPITAL = re.compile(r"(?<![\w\\])([A-Z]) ?=")
_NEW_MEANINGS = words.MODIFIERS | {"predicted", "prediction", "smallest", "average", "typical"}
_LEFT_SIDE = re.compile(
    r"\|? ?(?P<name>[^\s|]+) (?:_ )?(?:\{ )?(?P<digit>\d )?(?:[_^{(\[] )*(?P<index>[ijklt] )?"
    r"(?:[})\]] )*(?P<arguments>\( [xX] .*\) )?(?:\| )?"
)


@lru_cache(maxsize=64)
def abbreviations(symbols: Symbols) -> dict[str, Definition]:
    extremes = {
        f"{name}_{end}": f"{end}_k {name}_k" for name in symbols.counts for end in ("max", "min")
    }
    return {
        name: Definition(tokenise(to_phrases(normalise(body)), symbols.stems))
        for name, body in (extremes | symbols.abbreviations).items()
    }


def defined_words(text: str) -> frozenset[str]:
    """Assigned names that the tokeniser must know: `resid` if it is used, and the M of `qM`."""
    return frozenset(_ASSIGNED_CAPITAL.findall(text)) | frozenset(
        name
        for name in _ASSIGNED_WORD.findall(text)
        if name not in FUNCTIONS and name not in REDUCERS and name.lower() not in words.KNOWN
        if len(re.findall(rf"(?<![A-Za-z]){name}(?![A-Za-z])", text)) > 1
    )


def find_definitions(
    statements: list[Statement], symbols: Symbols, by_inequality: bool
) -> tuple[dict[str, Definition], list[Statement]]:
    """The names that one statement sets and another uses, and the statements that set them."""
    definitions: dict[str, Definition] = {}
    defining = []
    signs = "=≈≤<" if by_inequality else "="
    for statement in statements if len(statements) > 1 else ():
        left = statement.members[0]
        head = next((token for token in left if token.text != "|"), None)
        if not head or head.kind != "name" or head.text in INDEX_LETTERS - symbols.stems:
            continue
        if not statement.relations:
            _refuse_wordy_definition(statement, head, symbols)
            continue
        match = _LEFT_SIDE.fullmatch("".join(f"{token.text} " for token in left))
        if not match or statement.relations[0] not in signs or not statement.value:
            continue
        others = [s for s in statements if s is not statement]
        if not any(t.text == head.text for s in others for t in s.value):
            continue
        name = head.text + (match["digit"] or "").strip()
        index = (match["index"] or "").strip()
        index = index or next((t.text for t in left[1:] if t.text in INDEX_LETTERS), "")
        if name in symbols.domains and (index or name not in symbols.counts):
            _refuse_changed_symbol(statement, head)
            continue
        definitions[name] = Definition(statement.value, index, bool(match["arguments"]))
        defining.append(statement)
    return definitions, defining


def _refuse_wordy_definition(statement: Statement, head: Token, symbols: Symbols) -> None:
    """`where r is the prediction less the label` gives a known name another meaning."""
    is_defined = statement.after[:1] in (["is"], ["are"], ["denotes"])
    if head.text in symbols.stems and is_defined and _NEW_MEANINGS.intersection(statement.after):
        raise Misread(head, "is defined in words: define it by a formula")


def _refuse_changed_symbol(statement: Statement, head: Token) -> None:
    """`where d = 2^k` changes the answer; `unless g = 0` and `where g = ∇L` do not."""
    value = [token.text for token in statement.value]
    is_assigned = statement.in_reason and statement.relations[0] == "=" and not statement.before
    if is_assigned and value != ["0"] and not {"∇", "∂", head.text}.intersection(value):
        raise Misread(head, "is a symbol of the question, and cannot be given a value")
