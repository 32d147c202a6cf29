"""Cuts code and prose into small overlapping pieces, each known by a hash.

Code is split into statements by its tokens and never parsed, so a syntax error costs nothing.
"""

import builtins
import keyword
import re
from collections.abc import Iterable, Iterator, Set
from typing import Literal, NamedTuple

Kind = Literal["code", "comments", "text", "wrong answer"]

_TOKENS_IN_RUN = 3
_WORDS_IN_RUN = 4
# A copied part of a long script or proof should fill whole passages.
_STATEMENTS_IN_PASSAGE = 30
_RUNS_IN_PASSAGE = 20
_MAX_ANSWER_PIECES = 8
_TOKEN = re.compile(
    r"(?P<remark>#[^\n]*|[a-zA-Z]{0,2}(?:\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)))"
    r"|(?P<string>[a-zA-Z]{0,2}(?:\"(?:[^\"\\\n]|\\.)*\"?|'(?:[^'\\\n]|\\.)*'?))"
    r"|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<name>\.?\w+)"
    r"|(?P<layout>\\\n|[\n;,:()])"
    r"|(?P<sign>[-+*/<>=!@%&|]+=|\*\*|//|\S)",
    re.DOTALL,
)
# Chinese and Japanese have no spaces, so two characters stand for a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+")
_PYTHON = frozenset([*keyword.kwlist, *vars(builtins)])
_OPENS_STATEMENT = frozenset("def class return import while elif try with raise assert".split())
_VARIABLE = "v"


class Piece(NamedTuple):
    hash: int
    kind: Kind
    # The same for the pieces of one function, one comment or one stretch of an answer.
    passage: tuple[str, int]
    start: int
    end: int


class _Token(NamedTuple):
    text: str
    # The same, unless it is a name that the student could have chosen otherwise.
    shape: str
    start: int
    end: int


def given_names(source: str) -> set[str]:
    """The functions, classes and modules of a template, which a student cannot rename."""
    lines = re.findall(r"(?m)^\s*(?:(?:def|class) +\w+|(?:from|import) .*)", source)
    return set(re.findall(r"\w+", " ".join(lines)))


def pieces_of_code(source: str, given: Set[str]) -> Iterator[Piece]:
    """No piece spans two statements, so none changes with reordering or with dead code.

    The names that the student chose are passages apart, so that renaming spoils only those.
    """
    statements, remarks = _split(source, given)
    # By variable: the statement that it first stood in.
    origins: dict[str, int] = {}
    opening, length, was_indented = 0, 0, False
    for tokens in statements:
        texts, shapes, starts, ends = zip(*tokens, strict=True)
        is_indented = source[starts[0] - 1 : starts[0]] not in ("", "\n")
        if texts[0] == "def":
            origins = {}
        if texts[0] == "def" or was_indented > is_indented or length == _STATEMENTS_IN_PASSAGE:
            opening, length = starts[0], 0
        length, was_indented = length + 1, is_indented
        structure, names, shape = ("structure", opening), ("names", opening), hash(shapes)

        yield Piece(shape, "code", structure, starts[0], ends[-1])
        yield Piece(hash(("as typed", texts)), "code", names, starts[0], ends[-1])
        for first in range(len(tokens) - _TOKENS_IN_RUN + 1):
            last = first + _TOKENS_IN_RUN
            yield Piece(hash(shapes[first:last]), "code", structure, starts[first], ends[last - 1])
        for n, name in enumerate(texts):
            if shapes[n] == _VARIABLE and name in origins:
                use = shapes[max(n - 1, 0) : n + 2], origins[name]
                yield Piece(hash(use), "code", structure, starts[n], ends[n])
            elif shapes[n] == _VARIABLE:
                origins[name] = hash((shape, n))
                yield Piece(hash(name), "code", names, starts[n], ends[n])
    for start, end in remarks:
        yield from pieces_of_prose(source[start:end], "comments", start)


def pieces_of_whole(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Shared only by files whose statements are all the same, as typed and in order.

    Each of a file's functions may be a usual one, and yet nobody else has just these together.
    """
    typed = [each for each in pieces if each.passage[0] == "names"]
    whole = hash(tuple(each.hash for each in typed))
    for each in typed:
        yield Piece(hash((whole, each.hash)), "code", ("whole", 0), each.start, each.end)


def pieces_of_prose(text: str, kind: Kind, offset: int = 0) -> Iterator[Piece]:
    found = list(_WORD.finditer(text))
    words = tuple(each[0].casefold() for each in found)
    for first in range(len(words) - _WORDS_IN_RUN + 1):
        last = first + _WORDS_IN_RUN
        passage = kind, offset + found[first - first % _RUNS_IN_PASSAGE].start()
        span = offset + found[first].start(), offset + found[last - 1].end()
        yield Piece(hash(words[first:last]), kind, passage, *span)


def pieces_of_wrong_answer(question: str, reading: str, length: int) -> Iterator[Piece]:
    """The longer it is, the more pieces: two students may well both write 3, but not 0.3712."""
    value = "".join(reading.split())
    for n in range(min(len(value), _MAX_ANSWER_PIECES)):
        yield Piece(hash((question, value, n)), "wrong answer", ("value", 0), 0, length)


def _split(source: str, given: Set[str]) -> tuple[list[list[_Token]], list[tuple[int, int]]]:
    """The statements, without what a formatter may change, and where the comments are."""
    statements: list[list[_Token]] = [[]]
    remarks = []
    depth = 0
    for found in _TOKEN.finditer(source):
        kind, text = found.lastgroup, found[0]
        if kind == "remark":
            if not text.startswith("# %%"):  # It opens a notebook's cell.
                remarks.append(found.span())
            continue
        depth = max(depth + (text in "([{") - (text in ")]}"), 0)
        if text in _OPENS_STATEMENT:  # Ends a bracket that was left open.
            depth = 0
        if (text in "\n;" and not depth) or text in _OPENS_STATEMENT:
            statements.append([])
        if kind == "layout":
            continue
        if kind == "string":
            remarks.append(found.span())
            text = text.replace('"', "'")
        elif kind == "number":
            text = repr(float(text))
        is_free = kind == "name" and not (text[0] == "." or text in _PYTHON or text in given)
        shape = _VARIABLE if is_free else "''" if kind == "string" else text
        statements[-1].append(_Token(text, shape, *found.span()))
    return [each for tokens in statements for each in _spelled_out(tokens) if each], remarks


def _spelled_out(tokens: list[_Token]) -> list[list[_Token]]:
    """One form for `a = a + b` and `a += b`, and one for a comprehension and its loop."""
    texts = [each.text for each in tokens]
    match texts:
        case [name, "=", same, "+" | "-" | "*" | "/" as sign, *_] if name == same:
            return [[tokens[0], _Token(f"{sign}=", f"{sign}=", *tokens[3][2:]), *tokens[4:]]]
        case [_, "=" | "+=" as sign, "[", *inside, "]"] if "for" in inside:
            loop = texts.index("for")
            test = texts.index("if", loop) if "if" in texts[loop:] else -1
            empty = [*tokens[:3], tokens[-1]] if sign == "=" else []
            append = _Token(".append", ".append", *tokens[2][2:])
            return [empty, tokens[loop:test], tokens[test:-1], [tokens[0], append, *tokens[3:loop]]]
    return [tokens]
