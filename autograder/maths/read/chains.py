"""Read one run of mathematics: its label, and the formulas that it says are equal."""

import re
from dataclasses import dataclass, field
from itertools import product
from math import prod

from autograder.maths.read import names, words
from autograder.maths.read.cursor import CONDITIONAL, Meanings, Scope, TooComplex
from autograder.maths.read.parser import parse
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import (
    INDEX_LETTERS,
    OPENERS,
    Misread,
    Token,
    group_at,
    outermost,
    spelt,
    split_at,
    tokenise,
)
from autograder.maths.read.typography import normalise
from autograder.maths.tree import apply

_MOST_PARTS = 16
_CHANGES = "starts a left side that may change what the answer is"
EQUALS = Token("relation", "=")
_MIXED_NUMBER = re.compile(r"(?:(-) )?(\d+) (?:\\frac \{ (\d+) \} \{ (\d+) \}|(\d+) / (\d+))")
_DERIVATIVE = re.compile(r"(?:\\frac\{|\()?(?:[∂∇]|d.*(?:/|\}\{)d)|lim|arg(?:min|max)")
_HAS_DERIVATIVE = re.compile(r"[∂∇]")
# These act on all that follows them.
_OPERATOR = re.compile(r"lim|arg|\\frac\{[∂d]\}")
# Quantities that are known by a formula: a variance, a log likelihood, a norm or an inverse.
_USUAL_LABEL = re.compile(
    r"[σsR]\u0302?(?:_\S+)?\^\{?2\}?(?:\(.*\))?|-?(?:log|ln)\(?(?:[Ll]|[A-Za-z]\w*[(\[].*)\)?"
    r"|\w+'+\(.*\)|‖[^‖]+‖(?:_\S+)?|[A-ZΣ]\^(?:\{-1\}|-1|T)|(?:det|tr|Tr)\(?[A-ZΣ]\)?|\|[A-ZΣ]\|"
)


@dataclass
class Chain:
    """The members of `label = a = b ≈ c` that could be read, each with the sign before it."""

    members: list[Meanings] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    label: str = ""
    is_proportional: bool = False


class Chains:
    def __init__(self, question: Question, scope: Scope) -> None:
        self.question, self.scope, self.symbols = question, scope, question.symbols

    def chain(self, tokens: list[Token]) -> Chain:
        question = self.question
        outer = outermost(tokens)
        cuts = [at for at in outer if tokens[at].kind == "relation"]
        if len(cuts) > _MOST_PARTS:
            raise Misread(tokens[cuts[_MOST_PARTS]], "makes the chain too long")
        if conditional := [at for at in outer if tokens[at].text in CONDITIONAL]:
            cuts = [at for at in cuts if at < conditional[0]]
        members = [
            tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)
        ]
        signs = [EQUALS, *(tokens[at] for at in cuts)]
        if len(members) > 1 and self.is_note(signs[-1], members[-1]):
            del members[-1], signs[-1]
        allowed = "=≈∼∝←" + "≥>≤∈" * (question.role == "bound")
        if odd := next((sign for sign in signs if sign.text not in allowed), None):
            raise Misread(odd, "makes this a claim about the answer, and not its value")
        chain = Chain(is_proportional=any(sign.text == "∝" for sign in signs))
        for place, (sign, member) in enumerate(zip(signs, members, strict=True)):
            is_last = place == len(members) - 1
            if not place and not is_last and (not member or self.is_label(member)):
                chain.label = spelt(member) or "="
                continue
            if not member:
                raise Misread(sign, "has nothing after it")
            try:
                chain.members.append(self.member(member))
                chain.signs.append(sign.text)
            except Misread as failure:
                if is_last and chain.members and sign.text == "=" and is_name(member):
                    chain.label = chain.label or spelt(member)  # The name may come last.
                elif is_last or not self.is_working(member, place, members[-1]):
                    raise failure if is_last else Misread(member[0], _CHANGES) from None
        return chain

    def is_note(self, sign: Token, member: list[Token]) -> bool:
        """`∈ R^d` after a formula, or `→ min` after an objective."""
        if sign.text == "→":
            return spelt(member[:1]) == self.question.role[:3]
        return sign.text == "∈" and bool(re.fullmatch(r"R(?:\^(?:\w|\{[\w×]+\}))?", spelt(member)))

    def member(self, tokens: list[Token]) -> Meanings:
        aim = self.question.role[:3]
        if aim in ("min", "max") and tokens[0].text in (aim, f"arg{aim}"):
            has_script = spelt(tokens[1:2]) == "_"
            script = group_at(tokens, 2) if has_script else []
            if tokens[0].text != aim or (script and spelt(script).strip("{}") not in INDEX_LETTERS):
                tokens = tokens[1 + has_script + len(script) :] or tokens
        if len(tokens) < 10 and (
            mixed := _MIXED_NUMBER.fullmatch(" ".join(t.text for t in tokens))
        ):
            sign, whole, top, bottom = (
                mixed[1] or "",
                mixed[2],
                mixed[3] or mixed[5],
                mixed[4] or mixed[6],
            )
            sum_, times = (
                parse(
                    tokenise(f"{sign}({whole} {op} {top}/{bottom})", frozenset()), self.scope
                ).fair
                for op in "+*"
            )
            return Meanings(sum_, times) if int(top) < int(bottom) else Meanings(times, sum_)
        return parse(tokens, self.scope)

    def is_label(self, tokens: list[Token]) -> bool:
        """Whether the tokens name a quantity, and do no arithmetic on it as `2c` and `log m` do."""
        text, heads, label = spelt(tokens), _heads(tokens), self.question.label
        if any(token.kind == "word" and token.text in words.DOUBTS for token in tokens):
            return False
        is_sum = any(token.text in "+-" for token in heads)
        is_derivative = _DERIVATIVE.match(text) and (not is_sum or _OPERATOR.match(text))
        if is_name(tokens):
            name = heads[0].text
            if len(name) == 1 or name in self.symbols.stems or name.lower() in words.BEFORE:
                return True
        if not label:
            # Two small letters, of which one is a symbol, are a product: cd, but not dw.
            is_product = (
                len(text) == 2
                and text.isascii()
                and text.islower()
                and text[text[0] == "d" :] not in self.symbols.stems
            )
            is_product &= not self.symbols.stems.isdisjoint(text)
            is_word = is_name(tokens) and not is_product
            return bool(is_word or is_derivative or _USUAL_LABEL.fullmatch(text))
        if names.spelling(text) == names.spelling("".join(normalise(label).split())):
            return True
        if is_derivative and not re.match(r"\W*(?:frac\{)?[∂∇d]\^", text):
            return True
        has_arithmetic = any(token.kind == "number" or token.text in "+-*/^·×" for token in heads)
        try:
            is_match = re.fullmatch(label, text)
        except re.error:  # The label is plain text.
            return False
        return bool(is_match) and not has_arithmetic and not _HAS_DERIVATIVE.search(text)

    def is_working(self, member: list[Token], place: int, last: list[Token]) -> bool:
        """Whether an unread member is a step on the way, which only claims to equal the answer."""
        if any(member[at].kind in ("word", "pause") for at in outermost(member)):
            return False
        if any(token.text in words.DOUBTS for token in member):
            return False
        if place:  # In "a = 3 b = 4" a second equation has begun.
            return not (len(member) > 1 and member[-1].spaced and member[-2].kind == "number")
        unknown = [
            token
            for token in _heads(member, is_deep=True)
            if token.kind == "name" and token.text not in self.symbols.stems
        ]
        if spelt(last) == "0" or _HAS_DERIVATIVE.search(spelt(member)):
            return False
        return len(unknown) > 1 or member[0].kind == "reducer"

    def gathered(self, chains: list[Chain], first: Token) -> list[Chain]:
        """An answer in named parts, such as `a = 1, b = 2`, is a tuple in the question's order."""
        parts = self.question.parts
        if not parts:
            labels = {chain.label for chain in chains} - {"", "="}
            if len(labels) > 1:
                raise Misread(first, "starts several statements, where one answer belongs")
            return chains
        labels_given = [names.spelling(chain.label) if chain.label else "" for chain in chains]
        # The part b may be given as b(y).
        labels_given = [
            each if each in parts else names.spelling(re.split(r"[(\[]", chain.label)[0])
            for each, chain in zip(labels_given, chains, strict=True)
        ]
        if len(chains) == 1 and labels_given[0] not in parts:
            listed = chains[0].members[-1].fair[0]
            is_list = listed.op == "list" and len(chains[0].members) == 1
            values = [Chain([Meanings((arg,))], ["="]) for arg in listed.args] * is_list
        elif not any(labels_given):
            values = chains
        else:
            by_label = dict(zip(labels_given, chains, strict=True))
            is_whole = sorted(labels_given) == sorted(parts)
            values = [by_label[part] for part in parts] if is_whole else []
        if len(values) != len(parts):
            raise Misread(first, f"does not start one value for each of {', '.join(parts)}")
        if any(chain.is_proportional for chain in values):
            raise Misread(first, "starts a list of parts, each of which must have one plain value")
        return [_side_by_side(values)]


def _side_by_side(chains: list[Chain]) -> Chain:
    """One chain of tuples. A shorter chain stays at its last member."""
    whole = Chain(label="=")
    for step in range(max(len(chain.members) for chain in chains)):
        members = [chain.members[min(step, len(chain.members) - 1)] for chain in chains]
        if prod(len(each.fair + each.unlikely) for each in members) > _MOST_PARTS:
            raise TooComplex
        fair = [apply("tuple", *row) for row in product(*(each.fair for each in members))]
        rows = product(*(each.fair + each.unlikely for each in members))
        unlikely = [tree for row in rows if (tree := apply("tuple", *row)) not in fair]
        whole.members.append(Meanings(tuple(fair), tuple(unlikely)))
        whole.signs.append("≈" if any("≈" in c.signs[step : step + 1] for c in chains) else "=")
    return whole


def bracketed_list(tokens: list[Token]) -> list[Token]:
    """`a, b, … and c` as `(a, b, …, c)`, with the label and the words around it left outside."""
    outer = outermost(tokens)
    commas = [at for at in outer if tokens[at].text == ","]
    stops = [
        at
        for at in outer
        if tokens[at].kind in ("word", "pause", "relation") and tokens[at].text not in (",", "and")
    ]
    if not commas:
        return tokens
    start = max((at + 1 for at in stops if at < commas[-1]), default=0)
    end = min((at for at in stops if at > commas[-1]), default=len(tokens))
    items: list[Token] = []
    for token in tokens[start:end]:
        is_gap = token.text in (",", "and")
        if spelt(items[-2:]) == ",…" or (is_gap and items and items[-1].text != ","):
            items.append(Token("pause", ",", token.position))
        items += [token] * (not is_gap)
    if not items or items[-1].text == "," or len(split_at(items, ",")) < 2:
        return tokens
    return [*tokens[:start], Token("sign", "["), *items, Token("sign", "]"), *tokens[end:]]


def is_name(tokens: list[Token]) -> bool:
    heads = _heads(tokens)
    if len(heads) != 1 or heads[0].kind != "name":
        return False
    return heads[0].text.lstrip("\\")[:1].isalpha() and heads[0].text not in ("\\pm", "\\mp")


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
        elif follows_name and token.text in ("(", "[", "{"):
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
