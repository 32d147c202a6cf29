"""The names that a question or an answer defines by a formula."""

import re
from functools import lru_cache
from itertools import pairwise

from autograder.maths.read import names
from autograder.maths.read.cursor import Definition
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.labels import is_name
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import Token, outermost, spelt, split_at, to_phrases, tokenise
from autograder.maths.read.typography import normalise
from autograder.maths.symbols import Symbols

_SEVERAL = Definition([Token("word", "a name with several definitions")])


def _body(text: str, stems: frozenset[str]) -> list[Token]:
    return tokenise(to_phrases(normalise(text)), stems)


@lru_cache(maxsize=64)
def given_definitions(symbols: Symbols) -> dict[str, Definition]:
    formulas: dict[str, str] = {}
    for name, (size, *width) in symbols.shapes.items():
        cased = {name, name.swapcase()} - (symbols.domains.keys() - {name})
        ends = {"max": "max", "min": "min", f"({size})": "max", "(1)": "min"} if not width else {}
        for letter in cased:
            bar = normalise(f"bar({letter})") if len(name) == 1 else ""
            mean = f"(∑_i {name}_i)/{size}" if width else f"mean({name})"
            usual = {letter + script: f"{end}_k {name}_k" for script, end in ends.items()}
            usual |= dict.fromkeys((bar, bar + size) * bool(bar), mean)
            formulas |= {key: body for key, body in usual.items() if key not in symbols.by_spelling}
    table = {}
    for name, body in (formulas | symbols.abbreviations).items():
        indexed = re.fullmatch(r"(.+)_\{?([ijk])\}?", name)
        letters = (indexed[2],) if indexed else ()
        spelling = names.spelling(indexed[1] if indexed else name)
        table[spelling] = Definition(_body(body, symbols.stems), letters)
    for name, body in symbols.functions.items():
        head, _, inside = name.rpartition("(")
        parameters = tuple(inside.rstrip(")").split(","))
        stems = symbols.stems | set(parameters)
        table[names.spelling(head)] = Definition(_body(body, stems), parameters=parameters)
    return table


def usual_vectors(text: str, question: Question) -> dict[str, Definition]:
    usual = next((each for sign, each in question.vectors.items() if re.search(sign, text)), {})
    if any(re.search(rf"\b{name}\S{{0,6}} ?= ?[(\[⟦]", text) for name in usual):
        # The student's own list may or may not agree with what the others are taken to hold.
        usual = {}
    return {
        name: Definition(tokenise(f"({', '.join(parts.split())})", question.symbols.stems))
        for name, parts in usual.items()
    }


def defined_in(
    working: list[Token], answer: list[Token], question: Question
) -> dict[str, Definition]:
    """Definitions in the working of names that the answer uses. They must not differ."""
    found: dict[str, list[Definition]] = {}
    symbols = question.symbols
    used = {token.text for token in answer if token.kind == "name"}
    cuts = [at for at in outermost(working) if working[at].kind in ("word", "pause")]
    for start, end in zip([-1, *cuts], [*cuts, len(working)], strict=True):
        clause = working[start + 1 : end]
        is_supposed = start >= 0 and working[start].text in ("if", "when", "at", "for")
        if not clause or clause[0].text not in used or is_supposed:
            continue
        if re.match(r"[-+*/]=.|←", spelt(clause[1:4])) and clause[0].text in found:
            found[clause[0].text].append(_SEVERAL)
        if not (defined := definition_in(clause)):
            continue
        name, definition = defined
        is_introduced = start >= 0 and working[start].text in (
            "let", "where", "with", "define", "denote", "write", "writing", "and", "defining",
        )  # fmt: skip
        is_new = name not in given_definitions(symbols) and name not in ("e", "I")
        # The student's own residual comes before Euler's number, and before the question's r.
        is_free = name in ("e", *map(names.spelling, symbols.abbreviations))
        is_new |= is_free and any(token.kind == "name" for token in definition.body)
        if name not in symbols.by_spelling and (is_introduced or is_new):
            found.setdefault(name, []).append(definition)
    for each in found.values():
        if len({spelt(definition.body) for definition in each}) > 1:
            each[:] = [_SEVERAL]
    if "e" in found and "e^" in spelt(answer):
        found["e"] = [_SEVERAL]
    return {name: each[0] for name, each in found.items()}


def reassigned_in(tokens: list[Token]) -> set[str]:
    """The names that get a new value from their old one, as v does in `v ← βv - g`."""
    cuts = [at for at in outermost(tokens) if tokens[at].kind in ("word", "pause")]
    clauses = (tokens[a + 1 : b] for a, b in pairwise([-1, *cuts, len(tokens)]))
    sides = (split_at(clause, "=", "←") for clause in clauses)
    return {
        left[0].text
        for left, *members in sides
        if members and is_name(left) and left[0].text in (token.text for token in members[-1])
    }


def definition_in(clause: list[Token]) -> tuple[str, Definition] | None:
    """The name and meaning, if the clause is like `r_i = …`, `|H| = …` or `f(x) = …`."""
    left, *members = split_at(clause, "=")
    left = [token for token in left if token.text != "|"] if left and left[0].text == "|" else left
    if not members or not members[-1] or not left or left[0].kind not in ("name", "function"):
        return None
    members = members[:-1] if members[1:] and spelt(members[-1]) == "0" else members
    match = re.fullmatch(
        r"((?:[_^]\{[^{}]*\}|_\w|\^\(\w\)|\[\w\]|\d|')*)(?:\((.*)\))?", spelt(left[1:])
    )
    if not match or re.search(r"\^\{-?\d", match[1]):
        return None
    script = names.spelling(f"x{match[1].replace('[', '_').replace(']', '')}")[1:]
    label, letters = re.fullmatch(r"(.*?)([ijk]{0,2})", script).groups()  # type: ignore[union-attr]
    if label[-1:].isalpha():
        label, letters = script, ""
    name = FUNCTIONS[left[0].text] if left[0].kind == "function" else left[0].text
    arguments = match[2].split(",") if match[2] else []
    if not all(len(argument) == 1 and argument.isalpha() for argument in arguments):
        return names.spelling(spelt(left)), Definition(members[-1])
    return name + label, Definition(members[-1], tuple(letters), tuple(arguments))
