"""Read one run of mathematics: its label, and the formulas that it says are equal."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby, product, repeat
from math import prod

from autograder.maths.read import labels, names
from autograder.maths.read.conditions import is_set
from autograder.maths.read.cursor import CONDITIONAL, Definition, Meanings, Scope, TooComplex
from autograder.maths.read.labels import is_label, is_name
from autograder.maths.read.parser import parse
from autograder.maths.read.parts import is_as_listed, is_numbered, part_named, places
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import (
    INDEX_LETTERS,
    Misread,
    Token,
    group_at,
    held,
    outermost,
    spelt,
    split_at,
    tokenise,
)
from autograder.maths.tree import Node, apply, symbols_in

EQUALS = Token("relation", "=")
_MOST_PARTS = 16
_CHANGES = "starts a left side that may change what the answer is"
_UNREAD = "The left side was not read, so this may be an equation that is still to be solved."
_SEVERAL = "The answer gives several values."
_SETS = ("(", "[", "{", "∅", "span", "R")
_SPACE = re.compile(r"R(?:\^(?:\w|\{[\w×+]+\}))?")
_PARAMETERS = {("N", "mean", "variance"), ("Beta", "a", "b"), ("Beta", "α", "β")}
_BOTH = frozenset("±∓")
_PLUS_OR_MINUS = ({"±": "+", "∓": "-"}, {"±": "-", "∓": "+"})
# If the question has such words, `n ≥ 600` or `p ≤ 0.1` gives the value that it asks for.
_AIM = r"\b.*\b(?:need|suffic|requir|guarantee|ensure|(?:so|such) that|for which)"
_LIMITS = {
    "≥>": re.compile(
        rf"(?i)(?:smallest|minimum|how (?:many|large|big)){_AIM}|lower bound|at least\W*$"
        r"|\b(?:minimum|smallest|least) (?:possible )?(?:number|value)|fewest"
    ),
    "≤<": re.compile(
        rf"(?i)(?:largest|maximum|how small){_AIM}|(?<!lower )\bbound\b|at most(?:\W*$| how)"
        r"|\b(?:maximum|largest) (?:possible |total )?(?:number|value|VC)"
    ),
}


@dataclass
class Chain:
    """The members of `label = a = b ≈ c` that could be read, each with the sign before it."""

    members: list[Meanings] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)
    label: str = ""
    is_proportional: bool = False
    # With ±, this chain has the upper signs, and the `other` the lower ones.
    other: "Chain | None" = None
    # Why the answer may be right even if its last member is not.
    caveat: str = ""
    # Whether the question says so already.
    is_given: bool = False


class Chains:
    def __init__(self, question: Question, scope: Scope) -> None:
        self.question, self.scope, self.symbols = question, scope, question.symbols

    def chain(self, tokens: list[Token]) -> Chain:
        role = self.question.role
        if role != "set" and len(signed := _signed(tokens)) > 1:
            return replace(self.chain(signed[0]), other=self.chain(signed[1]))
        signs, members = _members(tokens)
        if role == "equation":
            return Chain([self.relation(signs, members)], ["="], "=" * bool(members[1:]))
        if role == "objective" and members[1:] and all(members):
            aim, name = self.aim(members[0])
            if aim and is_name(name):  # As in max_w J(w) = …
                members = [members[0][: -len(name)] + member for member in members[1:]]
                del signs[1]
        if len(members) > 1 and self.is_note(signs[-1], members[-1]):
            del members[-1], signs[-1]
        chain = Chain(is_proportional=any(sign.text == "∝" for sign in signs))
        label: list[Token] = []
        for place, (sign, member) in enumerate(zip(signs, members, strict=True)):
            is_last = place == len(members) - 1
            if not self.is_link(sign, member, is_labelled=bool(chain.label)):
                raise Misread(sign, "makes this a claim about the answer, and not its value")
            if not place and not is_last and (not member or is_label(member, self.question)):
                chain.label, label = spelt(member) or "=", member
                self.check_order(member)
                continue
            if not member:
                raise Misread(sign, "has nothing after it")
            if is_last and role in ("value", "list") and split_at(held(member, "{"), ",")[1:]:
                member = _as_list(member[1:-1])
                chain.caveat = "The answer is in braces, so its order may not be meant."
            elif is_last and _is_spaced_out(held(member, "[(")):
                chain.caveat = "The answer may be a list whose entries are parted by spaces."
            try:
                chain.members.append(self.after_step(member, label))
                chain.signs.append(sign.text)
            except Misread:
                if is_last and chain.members and sign.text == "=" and is_name(member):
                    chain.label = chain.label or spelt(member)  # The name may come last.
                elif not is_last and labels.names_in(member):
                    chain.label = spelt(member)
                elif is_last:
                    raise
                elif not (labels.is_step(member) if place else self.is_start(member, members[-1])):
                    raise Misread(member[0], _CHANGES) from None
                elif not place and not self.is_given(member):
                    chain.caveat = _UNREAD
                elif place and self.may_be_two(member):
                    chain.caveat = _SEVERAL
        chain.is_given = len(members) == 2 and self.is_given(tokens)
        chain.is_proportional &= chain.members[-1].fair[0].op != "distribution"
        if self.question.parts and is_name(label) and len(label) == 1:
            self.define(label[0].text, members[-1])
        return chain

    def check_order(self, label: list[Token]) -> None:
        """With no parts to go by, the entries of (x_2, x_1) = (3, 4) would be read in turn."""
        given = [*map(spelt, labels.names_in(label))]
        variables = [labels.variable_of(spelt(each)) for each in split_at(held(label, "(["), ",")]
        given = variables if variables[1:] and all(variables) else given
        if not given or self.question.parts or self.question.role == "set" or is_numbered(given):
            return
        is_turned = given != sorted(given) and is_numbered(sorted(given))
        asked = [self.question.prompt.asking.place_of(name) for name in given]
        if is_turned or (min(asked) >= 0 and asked != sorted(asked)):
            raise Misread(label[0], "lists its names in another order than is asked for")

    def define(self, name: str, body: list[Token]) -> None:
        """A later part may use an earlier one."""
        if name not in self.symbols.by_spelling:
            self.scope.definitions = {name: Definition(body), **self.scope.definitions}

    def is_link(self, sign: Token, member: list[Token], is_labelled: bool) -> bool:
        role = self.question.role
        if sign.text in "=≈∼∝←" or (role == "bound" and sign.text in "≥>≤∈"):
            return True
        if sign.text == "∈":
            return role == "set" or spelt(member[:1]).startswith("arg")
        if sign.text in "<>" and spelt(member).isdecimal():  # More than 2 is at least 3.
            return False
        asks = (cue for signs, cue in _LIMITS.items() if sign.text in signs)
        return (is_labelled or sign.position == 0) and any(
            cue.search(self.question.prompt.asking.text) for cue in asks
        )

    def is_given(self, member: list[Token]) -> bool:
        prompt = self.question.prompt.text
        # The search compiles a pattern, and most formulas are plainly not in the prompt.
        is_possible = _bare(spelt(member)) in _bare(prompt)
        return is_possible and labels.occurs_in(member, prompt)

    def is_start(self, member: list[Token], last: list[Token]) -> bool:
        is_formula = len(member) > 2 and labels.is_step(member) and self.is_given(member)
        return is_formula or labels.is_first_step(member, last, self.symbols)

    def may_be_two(self, step: list[Token]) -> bool:
        """Whether an unread step is a value and then the next label, as in `a = 3 / b = 4`."""
        starts = (at for at in outermost(step)[-_MOST_PARTS:] if at and is_name(step[at:]))
        return any(self.is_read(step[:at]) or self.is_read(step[: at - 1]) for at in starts)

    def is_note(self, sign: Token, member: list[Token]) -> bool:
        """`∈ R^d` after a formula, or `→ min` after an objective."""
        if sign.text == "→":
            return spelt(member[:1]) == self.question.role[:3]
        return sign.text == "∈" and bool(_SPACE.fullmatch(spelt(member)))

    def after_step(self, member: list[Token], label: list[Token]) -> Meanings:
        """In an update rule, the w^{(k)} before w^{(k+1)} may be the question's w."""
        is_update = len(label) > 2 and label[0].text in self.symbols.stems
        if is_update and labels.is_out_of_step(member, label):
            raise Misread(label[0], "does not come after the step that it is worked out from")
        if is_update and (plain := labels.without_step(member, label)) != member:
            with suppress(Misread):
                meanings = self.member(plain)
                with suppress(Misread):
                    typed = self.member(member)
                    return Meanings(meanings.fair + typed.fair, meanings.unlikely + typed.unlikely)
                return meanings
        return self.member(member)

    def member(self, tokens: list[Token]) -> Meanings:
        role = self.question.role
        if role == "set":
            return self.members_of_set(tokens)
        if role in ("minimise", "maximise", "objective"):
            aim, rest = self.aim(tokens)
            if role == "objective":
                return combined(lambda tree: Node("problem", (tree,), aim), [self.value(rest)])
            tokens = rest if aim == role[:3] else tokens
        return self.value(tokens)

    def aim(self, tokens: list[Token]) -> tuple[str, list[Token]]:
        """The min or max that starts an objective, and the objective."""
        head = tokens[0].text.lower()
        script = group_at(tokens, 2) if spelt(tokens[1:2]) == "_" else []
        listed = split_at(script[1:-1] if script[1:] else script, ",") if script else []
        over = [split_at(each, "∈") for each in listed]
        is_over_variables = script and spelt(over[0][0]) not in INDEX_LETTERS
        # min(a, b) is a function, but min (a - b)^2 is an aim.
        is_bare = not script and not split_at(group_at(tokens, 1)[1:-1], ",")[1:]
        if head not in ("argmin", "argmax") and not (
            head in ("min", "max") and (is_over_variables or is_bare)
        ):
            return "", tokens
        others = set(self.symbols.domains).difference(
            self.question.unknowns or self.symbols.domains
        )
        for name, *spaces in over:
            name = name[:-2] if spelt(name[-2:]) == ">0" and self.is_positive(name[:-2]) else name
            is_free = is_name(name) and all(_SPACE.fullmatch(spelt(space)) for space in spaces)
            if not is_free or self.symbols.by_spelling.get(names.spelling(spelt(name))) in others:
                raise Misread(tokens[0], "runs over something else than the question's unknowns")
        rest = tokens[1 + bool(script) + len(script) :]
        used = {token.text for token in rest}.intersection(self.question.unknowns)
        if used and over and used.isdisjoint(token.text for token in script):
            raise Misread(tokens[0], "does not run over the unknowns of its objective")
        return head[-3:], rest or tokens

    def is_positive(self, name: list[Token]) -> bool:
        return self.symbols.domains.get(spelt(name)) == "positive"

    def value(self, tokens: list[Token]) -> Meanings:
        return parse(tokens, self.scope)

    def members_of_set(self, tokens: list[Token]) -> Meanings:
        """What braces list, or the two values of a ±. Anything else is left for `gathered`."""
        listed = held(tokens, "{")
        if any(token.text == "…" for token in listed):
            return self.value(_as_list(listed))
        cells = split_at(listed, ",", ";") if listed else [tokens]
        if not all(cells):
            raise Misread(tokens[0], "starts a set with a member missing")
        members = [self.value(each) for cell in cells for each in _signed(cell)]
        return combined(_set, members) if listed or members[1:] else members[0]

    def relation(self, signs: list[Token], members: list[list[Token]]) -> Meanings:
        """What the run says of the unknowns. A set or a value by itself is what they are."""
        unknowns = self.question.unknowns
        listed = f"({', '.join(unknowns)})" if unknowns[1:] else unknowns[0]
        subject = tokenise(listed, self.symbols.stems)
        links = [(sign, each) for sign, each in zip(signs, members, strict=True) if each]
        if not members[-1] or not all(members[1:]):
            raise Misread(signs[-1], "has nothing after it")
        if links[1:] and links[0][0].text not in "=≈":
            raise Misread(links[0][0], "has nothing before it")
        if re.search("[<>≤≥]=[<>≤≥]", spelt(signs)):  # As in a < b ≡ c < d.
            raise Misread(signs[2], "may join two claims")
        for place in reversed(range(len(links) - 1)):
            (sign, member), (following, rest) = links[place : place + 2]
            if self.is_read(member):
                continue
            if not place and self.is_unknown(member):
                links[0] = sign, subject
            elif len(links) == 2 and len(spelt(member)) == 1 and rest[0].text not in _SETS:
                break  # y = 2 says nothing of x.
            elif following.text in "=≈" and (
                labels.is_step(member) if place or links[2:] else is_label(member, self.question)
            ):
                links[place : place + 2] = [(sign, rest)]
        sign, last = links[-1]
        is_scalar = not unknowns[1:] and unknowns[0] not in self.symbols.shapes
        is_pair = len(split_at(held(last, "([{"), ",")) == 2
        is_listed = is_set(last) and (
            last[0].text != "{" or not self.is_read(last) or not links[1:]
        )
        if sign.text == "=" and (is_listed or (is_scalar and is_pair)):
            links[-1] = Token("relation", "∈"), last
        if len(links) == 1:
            if links[0][0].text == "=" and (
                symbols_in(tree := self.value(last).fair[0]).intersection(unknowns)
                or (unknowns[1:] and tree.op not in ("list", "matrix"))
            ):
                raise Misread(last[0], "starts a formula that is no equation or inequality")
            links.insert(0, (EQUALS, subject))
        tokens = [t for sign, each in links for t in (EQUALS if sign.text == "≈" else sign, *each)]
        return parse(tokens[1:], self.scope, is_condition=True)

    def is_read(self, member: list[Token]) -> bool:
        with suppress(Misread):
            return bool(self.value(member))
        return False

    def is_unknown(self, member: list[Token]) -> bool:
        """Whether a name that was not declared is the one unknown: ŵ for w, or m for n."""
        [unknown, *others] = self.question.unknowns
        is_count = {spelt(member), unknown} <= set("mnN")
        is_named = is_name(member) and part_named(spelt(member), (names.spelling(unknown),))
        return not others and bool(is_count or is_named)

    def asked_among(self, chains: list[Chain]) -> list[Chain]:
        """Without what the question has given, and the other quantities beside the one it names."""
        question = self.question
        chains = [chain for chain in chains if not chain.is_given] or chains
        if question.parts:
            named = [chain for chain in chains if part_named(chain.label, question.parts)]
            return named if all(chain.label for chain in chains) and named else chains
        asked = [chain for chain in chains if chain.label and question.prompt.asks_for(chain.label)]
        is_plain = all(chain.label for chain in chains) and len({c.label for c in asked}) == 1
        if not is_plain:
            return chains
        # The key may be that of another thing that the question seeks as well.
        sought = question.prompt.sought.split()
        others = (tree for c in chains if c.label in sought for tree in c.members[-1].fair)
        last = asked[-1].members[-1]
        asked[-1].members[-1] = Meanings(last.fair, (*last.unlikely, *others))
        return asked

    def gathered(self, chains: list[Chain], first: Token) -> list[Chain]:
        """Several values become a set, a vector, or a tuple of the question's named parts."""
        role, parts = self.question.role, self.question.parts
        if role == "equation" or not (chains[1:] or parts or role == "set"):
            return chains
        if len(chains) > len(parts) > 0:
            chains = _with_vectors(chains, parts, first)
        if len(chains) > max(len(parts), 1) and role not in ("set", "list"):
            chains = self.asked_among(chains)
        given = [chain.label.strip("=") for chain in chains]
        if role == "set":
            if len({label[0] for label in given if label}) > 1 and not is_numbered(given):
                raise Misread(first, "starts values of several things, where one set belongs")
            return [_side_by_side(_set if chains[1:] else _spread, chains, first)]
        if not parts:
            variables = [*map(labels.variable_of, given)]
            is_gradient = variables == [n for n in self.symbols.by_spelling if n in variables]
            is_listed = is_numbered(given) or is_as_listed(given, self.question.prompt.asking.text)
            if chains[1:] and (is_listed or is_gradient):
                vector = _side_by_side(lambda *cells: apply("list", *cells), chains, first)
                return [vector if role == "list" else replace(vector, caveat=_SEVERAL)]
            if len(set(given) - {""}) > 1:
                raise Misread(first, "starts several statements, where one answer belongs")
            return chains
        if len(chains) < len(parts):
            chains = [part for chain in chains for part in _taken_apart(chain, parts)]
            given = [chain.label.strip("=") for chain in chains]
        if (order := places(given, parts, self.question.prompt.asking.text)) is None:
            raise Misread(first, f"does not start one value for each of {', '.join(parts)}")
        ordered = [chains[place] for place in order]
        return [_side_by_side(lambda *cells: apply("tuple", *cells), ordered, first)]


def combined(join: Callable[..., Node], members: Sequence[Meanings]) -> Meanings:
    """Each way to join one meaning of every member."""
    if prod(len(each.fair + each.unlikely) for each in members) > _MOST_PARTS:
        raise TooComplex
    fair = [join(*row) for row in product(*(each.fair for each in members))]
    trees = (join(*row) for row in product(*(each.fair + each.unlikely for each in members)))
    return Meanings(tuple(fair), tuple(tree for tree in trees if tree not in fair))


def _members(tokens: list[Token]) -> tuple[list[Token], list[list[Token]]]:
    """The signs of a chain, with one before its first member, and the members."""
    if all(token.kind != "relation" for token in tokens):
        return [EQUALS], [tokens]
    outer = outermost(tokens)
    end = next((at for at in outer if tokens[at].text in CONDITIONAL), len(tokens))
    cuts = [at for at in outer if tokens[at].kind == "relation" and at < end]
    if len(cuts) > _MOST_PARTS:
        raise Misread(tokens[cuts[_MOST_PARTS]], "makes the chain too long")
    members = [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return [EQUALS, *(tokens[at] for at in cuts)], members


def _is_spaced_out(tokens: list[Token]) -> bool:
    outer = [tokens[at] for at in outermost(tokens)]
    gaps = (
        b.spaced
        and a.text not in "+-*/·"
        and b.text not in "+*/·"
        and not (b.text == "-" and c.spaced)
        for a, b, c in zip(outer, outer[1:], [*outer[2:], EQUALS], strict=False)
    )
    return any(gaps) and not any(token.kind in ("pause", "relation", "reducer") for token in outer)


@lru_cache(maxsize=256)
def _bare(text: str) -> str:
    return re.sub(r"[\s_{}r]", "", text)


def _as_list(items: list[Token]) -> list[Token]:
    return [Token("sign", "["), *items, Token("sign", "]")]


def _signed(tokens: list[Token]) -> list[list[Token]]:
    """The tokens with the upper sign of each ±, and then with the lower."""
    if _BOTH.isdisjoint([token.text for token in tokens]):
        return [tokens]
    return [
        [replace(token, text=signs.get(token.text, token.text)) for token in tokens]
        for signs in _PLUS_OR_MINUS
    ]


def _set(*members: Node) -> Node:
    return apply(
        "set", *(x for each in members for x in (each.args if each.op == "set" else [each]))
    )


def _spread(tree: Node) -> Node:
    """One list or column stands for the set of its entries."""
    tree = (
        tree.args[0]
        if tree.op == "transpose" and tree.args[0].op == "matrix" and not tree.args[0].args[1:]
        else tree
    )
    if tree.op == "matrix" and 1 in (len(tree.args), len(tree.args[0].args)):
        return _set(*(cell for row in tree.args for cell in row.args))
    if tree.op == "matrix":
        return _set(*(apply("list", *row.args) for row in tree.args))
    return _set(*tree.args) if tree.op == "list" else _set(tree)


def _taken_apart(chain: Chain, parts: tuple[str, ...]) -> list[Chain]:
    """`(a, b) = (1, 2)` as `a = 1` and `b = 2`, and likewise the `w` of the parts w1 and w2."""
    trees = [member.fair[0] for member in chain.members]
    if trees[0].op == "distribution" and (trees[0].name, *parts) in _PARAMETERS:
        trees, chain = [apply("list", *tree.args) for tree in trees], replace(chain, label="")
    if (
        chain.other
        or chain.caveat == _UNREAD
        or part_named(chain.label, parts)
        or any(tree.op != "list" or len(tree.args) != len(trees[0].args) for tree in trees)
    ):
        return [chain]
    given = [*map(spelt, labels.names_in(tokenise(chain.label, frozenset())))]
    given = given or [part for part in parts if part.rstrip("0123456789") == chain.label]
    if given and len(given) != len(trees[0].args):
        return [chain]
    is_open = any(member.fair[1:] or member.unlikely for member in chain.members)
    caveat = "The answer can be read in more than one way." if is_open else chain.caveat
    return [
        replace(chain, members=[Meanings((cell,)) for cell in cells], label=label, caveat=caveat)
        for label, *cells in zip(given or repeat(""), *(tree.args for tree in trees), strict=False)
    ]


def _with_vectors(chains: list[Chain], parts: tuple[str, ...], first: Token) -> list[Chain]:
    """`w1 = 1, w2 = 2` as the part w."""
    joined: list[Chain] = []
    for name, run in groupby(chains, lambda chain: re.sub(r"_?\{?\d\}?$", "", chain.label)):
        entries = [*run]
        given = [entry.label for entry in entries]
        is_whole = len(given) == sum(chain.label.startswith(name) for chain in chains)
        if name in parts and is_whole and given[1:] and is_numbered(given) and "1" in given[0]:
            vector = _side_by_side(lambda *cells: apply("list", *cells), entries, first)
            entries = [replace(vector, label=name)]
        joined += entries
    return joined


def _side_by_side(join: Callable[..., Node], chains: list[Chain], first: Token) -> Chain:
    """One chain of joined values. A shorter chain stays at its last member."""
    if any(chain.is_proportional for chain in chains):
        raise Misread(first, "starts a list of parts, each of which must have one plain value")
    whole = Chain(label="=", caveat=max(chain.caveat for chain in chains))
    for step in range(max(len(chain.members) for chain in chains)):
        members = [chain.members[min(step, len(chain.members) - 1)] for chain in chains]
        whole.members.append(combined(join, members))
        whole.signs.append("≈" if any("≈" in c.signs[step : step + 1] for c in chains) else "=")
    if any(chain.other for chain in chains):
        whole.other = _side_by_side(join, [chain.other or chain for chain in chains], first)
    return whole


def bracketed_list(tokens: list[Token]) -> list[Token]:
    """`a, b, … and c` as `(a, b, …, c)`, with the label and the words around it left outside."""
    outer = outermost(tokens)
    commas = [at for at in outer if tokens[at].text in (",", "and")]
    stops = [
        at
        for at in outer
        if tokens[at].kind in ("word", "pause", "relation") and tokens[at].text not in (",", "and")
    ]
    if not commas:
        return tokens
    start = max((at + 1 for at in stops if at < commas[-1]), default=0)
    end = min((at for at in stops if at > commas[-1]), default=len(tokens))
    if spelt(tokens[end : end + 1]) in ("=", "≈", ":"):  # Each value has a label.
        return tokens
    items: list[Token] = []
    for token in tokens[start:end]:
        is_gap = token.text in (",", "and")
        if spelt(items[-2:]) == ",…" or (is_gap and items and items[-1].text != ","):
            items.append(Token("pause", ",", token.position))
        items += [token] * (not is_gap)
    if not items or items[-1].text == "," or len(split_at(items, ",")) < 2:
        return tokens
    return [*tokens[:start], *_as_list(items), *tokens[end:]]
