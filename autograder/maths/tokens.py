"""Cut normalised text into tokens, telling mathematics from English."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from autograder.maths import words
from autograder.maths.symbols import INDEX_LETTERS
from autograder.maths.typography import GREEK, rewrite, rewrites

FUNCTIONS = {
    "log": "log", "ln": "log", "lg": "log", "exp": "exp", "sqrt": "√", "abs": "abs", "len": "len",
    "norm": "norm", "dot": "dot", "inner": "dot", "ceil": "ceil", "floor": "floor", "pow": "pow",
    "power": "pow", "square": "square", "factorial": "factorial", "binom": "binom", "comb": "binom",
    "binomial": "binom", "Normal": "N", "normal": "N", "Gaussian": "N", "normpdf": "normpdf",
    "dnorm": "normpdf", "mean": "mean", "Log": "log", "Ln": "log", "Exp": "exp", "Sqrt": "√",
}  # fmt: skip
REDUCERS = {
    "Σ": "sum", "sum": "sum", "Sum": "sum", "SUM": "sum", "⋃": "sum", "union": "sum", "Π": "prod",
    "prod": "prod", "product": "prod", "max": "largest", "Max": "largest", "min": "smallest",
}  # fmt: skip
# English too: they are mathematics only when a bracket or a subscript follows.
_NEEDS_BRACKET = frozenset(
    {"mean", "normal", "Normal", "Gaussian", "square", "power", "inner", "dot", "product", "union"}
    | {"norm", "floor", "factorial", "binomial", "len"}
)
OPENERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌈": "⌉", "⌊": "⌋"}
CLOSERS = frozenset(OPENERS.values())

_SUBSCRIPT = r"_(?:\{[^{}]{1,30}\}|\([^()]{1,30}\)|\w+)"
_PHRASES = rewrites([
    (r"(?m)^\s*def \w+\(.*:\s*$|\\\\|&(?:nbsp;)?", " \n"),
    (r"\b(?:scipy\.)?(?:stats\.)?norm\.pdf", "normpdf"),
    (r"\b(?:np|numpy|[mM]ath|sp|sympy|torch|scipy)\.(?:(?:linalg|special|math)\.)?(sum\b)?",
     r" \1§"),
    (r"(?<!sum)§", ""),
    (r"\.dot\(", " @ ("), (r"\.T\b", "^T"), (r"\.(sum|mean)\(\)", r" .\1 "),
    (r"(?<=\d)\.(?= *[*/+)\]])|\.(?=[*^/])", ""),
    (r"λ_(?![\w{(])", "λ"),
    (r"\b(log)_?(2|10)(?=\()", r"\1_\2"),
    (r"\|\|([^|]+)\|\||(\|[^|=]+\|)", r"‖\1‖\2"), ("‖‖", ""),
    (rf"\barg\s*(min|max)(?:{_SUBSCRIPT})?", r" \1imise "),
    (rf"\b(min|max)(?=_[{{(]?\s*[wβθ]){_SUBSCRIPT}", r" \1imise "),
    (r"→ ?(min|max)(?:_\S+)?\W*$", r". We \1imise this"),
    (r"(?i)\bwith respect to\b|\bw\.r\.t\.?", " wrt "),
    (r"(?i)\b(i)\.(e)\b\.?,?|\b(e)\.(g)\b\.?,?", r", \1\2\3\4 "),
    (r"\bw\.p\.", "with probability"),
    (r"\bis proportional to\b|\bproportional to\b|\bpropto\b", "∝"),
    (r"\b(?:is )?at least\b", "≥"), (r"\b(?:is )?at most\b", "≤"),
    (r"\b[bB]ig[- ]?O(?: of)? ?(?=\()", "O"),
    (r"\b[sS]um(?:mation)? (?:over|from|for) (?:all )?(?=[ijk]\b)", "Σ_"),
    (r"(?<=[\w)\]}|‖]) squared\b(?! [a-z]{4})", "^2"),
    (r"\b[sS]um\(([ijk] ?= ?1 ?(?:\.\.|…|to|:) ?[a-zA-Z]),", r"Σ_{\1} ("),
    (r", ?\(([ijk]), ?1, ?([a-zA-Z])\)\)", r" for \1 in range(\2))"),
    (r", ?\{([ijk]), ?(?:1, ?)?([a-zA-Z])\}\]", r" for \1 in range(\2)]"),
    (r"(?:,| for) ?([ijk]) ?[=,] ?1 ?(?:\.\.|…|to|[:,]) ?([a-zA-Z])\)", r" for \1 in range(\2))"),
    (r"([|({=] ?|log )∪", r"\1⋃"),
    (r"\bfor (?:all |each )?[ijk] ?= ?1[, ]*(?:2[, ]*)?(?:…|\.\.|to)[, ]*[a-zA-Z]\b", ""),
    (r"\bI meant?\b", "actually"),
    (r"\bdivided by\b", "/"), (r"\bplus\b", "+"), (r"\b[mM]inus\b", "-"), (r"\btimes\b", "*"),
])  # fmt: skip

# A Python loop over the members themselves, which is rewritten as one over their index.
_LOOP = re.compile(
    r"for \(?(\w+(?:, ?\w+){0,5})\)? in (?:zip\((\w[\w, ]{0,30})\)|(\w{1,2})(?=[)\]]))"
)
_MAX_LOOPS = 3

_END = r"(?:[a-zA-Z](?:\s?-\s?1)?|\d+)"
_RANGE = (
    rf"(?P<index>[ijklt])(?:\s*=\s*(?P<low>\d)(?:[\s,]*(?:…|\.\.|to|:)[\s,]*(?P<high>{_END}))?"
    rf"|\s*(?:∈|in)\s*(?:\[|\{{?1[\s,]*(?:…|\.\.)[\s,]*)(?P<last>{_END})(?:\]|\}}(?=\}}))?"
    rf"|\s*≤\s*(?P<most>{_END}))?"
)
_LIMITS = re.compile(
    rf"\s?(?:_?\s*(?P<open>[{{(\[])\s*(?:1\s*≤\s*)?|_|(?=[ijk]\s*=|[ijk] ))"
    rf"{_RANGE}(?(open)\s*[}})\]])"
    rf"(?:\s*\^\s*(?:[{{(]\s*(?P<top>{_END})\s*[}})]|(?P<bare>[a-zA-Z]|\d)))?(?: of\b)?"
)
_GENERATOR = (
    r"for\s+(?P<letter>[ijklt])\s+in\s+range\("
    r"(?:(?:0,\s*)?(?P<count>[a-zA-Z])|1,\s*(?P<through>[a-zA-Z])\s*\+\s*1|len\(\w+\))\)"
)
_TOKEN = re.compile(
    rf"(?P<space>[^\S\n]*)(?:(?P<generator>{_GENERATOR})"
    r"|(?P<number>(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|∞)"
    r"|(?P<named>[^\W\d_]_(?:\{ ?[a-z]{3,}\}|(?:max|min|star|pred|all|total|true|best)(?![a-z])))"
    r"|(?P<letters>[A-Za-z]+(?:'[a-z]{1,2}\b|(?:-[A-Za-z]{4,})+)?§?)"
    r"|(?P<relation>[=≥≤<>≈∝∼∈→≠])"
    r"|(?P<operator>\*\*|\.sum|\.mean|\\frac|\\binom|\\boxed|[-+*/^_!·×@|‖()\[\]{}⟨⟩⌈⌉⌊⌋…∪])"
    r"|(?P<pause>\n\s*\n|[\n.,;:?⇒—•⁃#])"
    r"|(?P<name>\\[a-zA-Z]+|\S[\u0300-\u036f]?))",
)


@dataclass(slots=True)
class Token:
    """A number, name, function, reducer, generator, operator, relation, pause or word."""

    kind: str
    text: str
    position: int
    spaced: bool = False
    # A reducer's or generator's index letter, and its first and last values, where given.
    limits: tuple[str, str, str] = ("", "", "")


def to_phrases(text: str) -> str:
    """Rewrite Python's and English's ways of saying things as the usual signs."""
    for _ in range(_MAX_LOOPS):
        if not (loop := _LOOP.search(text)):
            break
        names, vectors = re.findall(r"\w+", loop[1]), re.findall(r"\w+", loop[2] or loop[3])
        body = text[: loop.start()]
        if len(names) == len(vectors):
            members = {name: f"{vector}[i]" for name, vector in zip(names, vectors, strict=True)}
            body = "".join(members.get(piece, piece) for piece in re.split(r"(\w+)", body))
        text = f"{body}for i in range(len(v)){text[loop.end() :]}"
    return rewrite(text, _PHRASES)


def tokenise(text: str, stems: frozenset[str], own_words: Collection[str] = ()) -> list[Token]:
    """`stems` are the names that may be run together, as in `nlogn` or `w1x1`."""
    tokens: list[Token] = []
    position = 0
    while match := _TOKEN.match(text, position):
        kind = match.lastgroup or ""
        token = Token(kind, match[kind], match.start(kind), bool(match["space"]))
        position = match.end()
        if kind == "letters":
            tokens += _letters(token, text, stems, own_words)
        else:
            tokens.append(_sign(token, match))
        last = tokens[-1]
        if last.kind == "reducer" and (limits := _LIMITS.match(text, position)):
            high = next(filter(None, limits.group("high", "last", "most", "top", "bare")), "")
            last.limits = (limits["index"], limits["low"] or "", high.replace(" ", ""))
            position = limits.end()
    return tokens


def _sign(token: Token, match: re.Match[str]) -> Token:
    following = match.string[match.end() : match.end() + 1]
    if token.kind == "generator":
        token.limits = (match["letter"], "", match["count"] or match["through"] or "")
    elif token.kind == "named":
        token.kind, token.text = "name", re.sub("[{ }]", "", token.text)
    elif token.text in REDUCERS:
        token.kind = "reducer"
    elif token.text == "∪" and following == "_":
        token.kind, token.text = "reducer", "⋃"
    elif token.text in ("√", "Θ"):
        token.kind = "function"
    return token


def _letters(token: Token, text: str, stems: frozenset[str], own: Collection[str]) -> list[Token]:
    """A run of letters is a symbol, a function, a word, or several of the first two together."""
    run, end = token.text, token.position + len(token.text)
    before, after = text[token.position - 1 : token.position], text[end : end + 12]
    bracketed = after.lstrip(" ").startswith(("(", "[", "{"))
    if run in stems or len(run) == 1:
        is_article = run in ("a", "A", "I") and before != "_" and _is_english(after, run in stems)
        is_function = run in "ON" and bracketed and run not in stems
        token.kind = "word" if is_article else "function" if is_function else "name"
    elif run.removesuffix("§") in REDUCERS or run in FUNCTIONS:
        called = after.startswith(("(", "_")) or (bracketed and run[0].isupper())
        english = run in _NEEDS_BRACKET and not called
        token.kind = "word" if english else "function" if run in FUNCTIONS else "reducer"
    elif before != "_" and (run.lower() in words.KNOWN or run.lower() in own):
        token.kind = "name" if after.startswith("_") else "word"
    elif pieces := _pieces(run, stems):
        return [
            Token(kind, piece, token.position, token.spaced and not number)
            for number, (kind, piece) in enumerate(pieces)
        ]
    else:
        glued = (
            before in ("_", "^") or after.startswith(("_", "(", "[", "^")) or after[:1].isdigit()
        )
        token.kind = "name" if glued else "word"
    if token.kind == "word":
        token.text = run.lower()
    return [token]


def _is_english(after: str, is_symbol: bool) -> bool:
    """Whether what follows "a" or "I" makes it a word."""
    if not (word := re.match(" ([a-zA-Z]{2,})", after)):
        return False
    return word[1] in words.KNOWN or not (is_symbol or word[1] in FUNCTIONS.keys() - _NEEDS_BRACKET)


@lru_cache(maxsize=4096)
def _pieces(run: str, stems: frozenset[str]) -> tuple[tuple[str, str], ...]:
    """The kinds and texts of the known names that make up `run`, or nothing."""
    known = (
        {name: ("name", name) for name in [*INDEX_LETTERS, "e", "T", *stems]}
        | {name: ("name", letter) for name, letter in GREEK.items() if letter in {*stems, "π"}}
        | {name: ("function", name) for name in ("log", "ln", "exp", "sqrt")}
        | {name: ("reducer", name) for name in ("sum", "max")}
        | {"-": ("operator", "-")}
    )
    pieces = []
    while run:
        head = next((run[:size] for size in range(8, 0, -1) if run[:size] in known), "")
        if not head:
            return ()
        pieces.append(known[head])
        run = run[len(head) :]
    # Words such as "keen" and "little" are not products, though each letter can be read.
    is_index = [piece in INDEX_LETTERS - stems for _, piece in pieces]
    is_word = ("name", "e") in pieces[:-1] or any(map(all, pairwise(is_index)))
    return () if is_word else tuple(pieces)
