"""The names that a question or an answer defines by a formula."""

import re
from collections.abc import Iterator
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

_INTRODUCING = "let", "define", "denote", "write", "writing", "defining"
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
) -> tuple[dict[str, Definition], dict[str, Definition]]:
    """What the working defines that the answer needs; and what it may only seem to define anew.

    A name that has a meaning already gets another only from a word such as "let".
    """
    sure: dict[str, list[Definition]] = {}
    seeming: dict[str, Definition] = {}
    symbols, given = question.symbols, given_definitions(question.symbols)
    for opener, clause in _clauses(working):
        if opener in ("if", "when", "at", "for", "of", "wrt") or not clause:
            continue
        if re.match(r"[-+*/]=.|[←→]", spelt(clause[1:4])) and clause[0].text in sure:
            sure[clause[0].text].append(_SEVERAL)
        if not (defined := definition_in(clause)) or defined[0] in symbols.by_spelling:
            continue
        name, definition = defined
        is_function = clause[0].kind == "function" or spelt(clause[:2]) == "σ("
        is_euler = name == "e" and all(token.kind != "name" for token in definition.body)
        if opener in _INTRODUCING or not (name in (*given, "I") or is_function or is_euler):
            sure.setdefault(name, []).append(definition)
        elif name in given and opener in ("", "\n", "be", "set", "where", "with", "and"):
            seeming[name] = definition
    found = {
        name: each[0] if len({spelt(x.body) for x in each}) == 1 else _SEVERAL
        for name, each in sure.items()
    }
    if "e" in found and "e^" in spelt(answer):
        found["e"] = _SEVERAL
    used = {token.text for token in answer}
    for _ in found:  # One definition may use another.
        used |= {t.text for name in _among(found, used) for t in found[name].body}
    return _among(found, used), _among(seeming, used)


def _among(definitions: dict[str, Definition], used: set[str]) -> dict[str, Definition]:
    return {name: each for name, each in definitions.items() if {name, names.stem(name)} & used}


def _clauses(tokens: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    """Each run of mathematics, with the word or sign before it."""
    cuts = [at for at in outermost(tokens) if tokens[at].kind in ("word", "pause")]
    for start, end in pairwise([-1, *cuts, len(tokens)]):
        yield spelt(tokens[max(start, 0) : start + 1]), tokens[start + 1 : end]


def reassigned_in(tokens: list[Token]) -> set[str]:
    """The names that get a new value from their old one, as v does in `v ← βv - g`."""
    sides = (split_at(clause, "=", "←") for _, clause in _clauses(tokens))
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
