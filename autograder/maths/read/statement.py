"""Read one statement: a formula or chain, with its label, its definitions and a plain sentence.

Every token gets one of those parts, or the statement is refused.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from autograder.maths.read import words
from autograder.maths.read.chains import EQUALS, Chain, Chains, bracketed_list
from autograder.maths.read.cursor import Definition, Meanings, Scope
from autograder.maths.read.definitions import (
    defined_in,
    definition_in,
    given_definitions,
    reassigned_in,
    usual_vectors,
)
from autograder.maths.read.functions import FUNCTIONS
from autograder.maths.read.labels import is_name
from autograder.maths.read.parser import parse
from autograder.maths.read.question import Question
from autograder.maths.read.sentence import CONDITIONAL, Sentence, is_numpy_where
from autograder.maths.read.tokens import (
    INDEX_LETTERS,
    REDUCERS,
    Misread,
    Token,
    group_at,
    outermost,
    spelt,
    split_at,
    tokenise,
)
from autograder.maths.tree import Node

# A clause comes with the sign or word that opens it.
_Clause = tuple[Token, list[Token]]

_MOST_PARTS = 16
_SEPARATORS = frozenset(
    {",", ";", ".", "\n", "•", "⇒", "where", "with", "let", "here", "and", "or"}
)
_DEFINING = frozenset({"where", "with", "let", "here"})
_LOOSE = "The answer differs from the key, but its words may mean more than was read."
_FROM_WORKING = "The answer uses a name that an earlier step defines or changes."
_GROUPED = "A comma or a space between two digits may part two values."
_ASSIGNED = re.compile(r"(?<![\w\\])([A-Za-z]{1,12})(?:_\{?\w+\}?|\[\w\]|\([\w, ]*\))? ?=")
_LOOPED = re.compile(r"\bfor \(?([\w, ]+?)\)? in\b")
# What may be said in words of a sign that the reader knows already.
_GLOSSES = {
    "I": "identity of size dimension by",
    "σ": "sigmoid logistic function applied elementwise element-wise",
    "⊙": "elementwise element-wise entrywise hadamard product multiplication",
    "\\ones": "indicator function vector of ones all all-ones 1",
    "δ": "kronecker delta",
    "C": "constant",
} | dict.fromkeys(("x̄", "X̄", "ȳ", "Ȳ"), "sample empirical mean average of data")


@dataclass
class Statement:
    """Each chain claims to be the answer. The conditions are said to be needed for it."""

    chains: list[Chain]
    conditions: list[Node]
    has_or: bool
    text: str = ""


def tokens_of(text: str, question: Question, working: str = "") -> list[Token]:
    stems = question.symbols.stems.union(x for x in question.parts if x[3:] and f"{x} =" in text)
    if "=" in text or working or " in " in text:
        stems |= _own_names(f"{working}\n{text}", stems)
    return tokenise(text, stems)


def _own_names(text: str, stems: frozenset[str]) -> set[str]:
    """Names that the student sets and then uses, which the tokeniser must keep whole."""
    assigned = [name for name in _ASSIGNED.findall(text) if name not in stems]
    looped = [name for listed in _LOOPED.findall(text) for name in re.findall(r"\w+", listed)]
    return {
        name
        for name in assigned
        if len(name) > 1 or name not in INDEX_LETTERS | {"e"}
        if name not in REDUCERS and name not in words.KEYWORDS and name.lower() not in words.KNOWN
        if len(name) == 1 or not (name in FUNCTIONS or stems.union(assigned).issuperset(name))
        if text.count(name) > 1
    } | {name for name in looped if len(name) > 1}


def read_statement(text: str, question: Question, working: str, is_code: bool) -> Statement:
    """`working` is searched only for the definition of a name that the statement uses."""
    tokens = tokens_of(text, question, working)
    definitions = given_definitions(question.symbols)
    if question.vectors:
        definitions = usual_vectors(text, question) | definitions
    steps = tokens_of(working, question) if working else []
    values = [t for each in split_at(tokens, ",") for t in _beyond_label(each)] if steps else []
    own, seeming = defined_in(steps, values, question) if steps else ({}, {})

    def read(definitions: dict[str, Definition]) -> Statement:
        return _Reader(question, Scope(question.symbols, definitions, is_code)).statement(tokens)

    statement = read(definitions | own)
    chain = statement.chains[-1]
    if seeming:  # Both meanings must earn the same.
        with suppress(Misread):
            chain.members.insert(0, read(definitions | own | seeming).chains[-1].members[-1])
            chain.signs.insert(0, "=")
    is_changed = (steps or question.parts) and _uses_changed(tokens, steps, definitions)
    chain.caveat = chain.caveat or _FROM_WORKING * bool(own or is_changed)
    return statement


def _uses_changed(tokens: list[Token], steps: list[Token], given: Collection[str]) -> bool:
    """Whether another step has given a new value to a name of the last one."""
    *earlier, last = split_at(tokens, ",", "\n")
    changed = set().union(*map(reassigned_in, [steps, *earlier]))
    changed |= {name.text for name, sign in pairwise(steps) if sign.text == "="} & {*given}
    return any(token.text in changed - {spelt(last[:1])} for token in last)


class _Reader:
    def __init__(self, question: Question, scope: Scope) -> None:
        self.question, self.scope, self.symbols = question, scope, question.symbols
        self.chains = Chains(question, scope)
        self.sentence = Sentence(question)
        is_several = question.parts or question.role in ("set", "equation", "objective")
        self.is_single = not is_several
        # A bracket that was taken to repeat the value, with the member that it may multiply.
        self.product: list[Token] = []

    def statement(self, tokens: list[Token]) -> Statement:
        if tokens and tokens[0].text == "⁃" and any(token.text == "\n" for token in tokens):
            tokens = [token for token in tokens if token.text != "⁃"]
        if self.question.role == "list":
            tokens = bracketed_list(tokens)
        if tokens and not any(token.kind in ("word", "pause") for token in tokens):
            chain = self.chain(self.sentence.value(self.without_restatement(tokens)))
            return Statement(self.chains.gathered([chain], tokens[0]), [], False)
        tokens = _unbracketed(tokens)
        unknowns = self.question.unknowns if self.question.role == "equation" else ()
        is_solved = len(unknowns) == 1 and unknowns[0] not in self.symbols.shapes
        if is_solved or (self.is_single and self.question.role != "list"):
            _check_lines(tokens)
        clauses = list(self.clauses(self.sentence.without_aim(tokens)))
        if len(clauses) > _MOST_PARTS:
            raise Misread(clauses[_MOST_PARTS][1][0], "is in one clause too many")
        if len(clauses) > 1:
            clauses = self.without_premises(self.without_definitions(clauses))
        lefts = (spelt(split_at(clause, "=")[0]) for _, clause in clauses[1:])
        is_list = self.question.role == "list" and bool(clauses[1:])
        self.sentence.is_among_several = is_list or any(map(self.question.prompt.asks_for, lefts))
        chains: list[Chain] = []
        conditions = []
        for opener, clause in clauses:
            if opener.text != "or" and self.is_gloss(opener, clause):
                continue
            if chains and not self.is_single and clause[0].text in words.CONSEQUENCES:
                raise Misread(clause[0], "makes the values before it only steps")
            if chains and (condition := self.condition(opener, clause)):
                conditions.append(condition)
                continue
            clause, *tests = self.cut_condition(clause)
            tests = [test for test in tests if not self.sentence.is_given(test)]
            conditions += [parse(test, self.scope, is_condition=True).fair[0] for test in tests]
            value = self.sentence.value(self.without_restatement(clause))
            _check_link(opener, clause, value, is_later=bool(chains))
            self.sentence.is_loose |= bool(chains and not value)  # It may act on the value.
            chains += [self.chain(value)] if value else []
        has_or = any(opener.text == "or" for opener, _ in clauses) and bool(chains)
        if not chains:  # The answer may be a symbol or a number that the question has too.
            values = [self.sentence.value(clause, is_any=True) for _, clause in clauses]
            if len(values := list(filter(None, values))) != 1:
                raise Misread(tokens[0] if tokens else Token("end", "nothing"), "is no formula")
            chains, self.sentence.is_loose = [self.chain(values[0])], True
        if self.is_single:
            self.doubt(chains[-1], self.sentence.mentions)
        elif self.question.role == "set":  # One of them may be a member.
            self.sentence.is_loose |= bool(self.sentence.mentions)
        chains[-1].caveat = chains[-1].caveat or _LOOSE * self.sentence.is_loose
        return Statement(self.chains.gathered(chains, tokens[0]), conditions, has_or)

    def chain(self, value: list[Token]) -> Chain:
        chain = self.chains.chain(value)
        is_grouped = any(t.kind == "number" and re.search(r"\d[, ]\d", t.text) for t in value)
        if is_grouped and self.question.role in ("list", "set", "equation"):
            chain.caveat = _GROUPED
        self.doubt(chain, [self.product] * bool(self.product))
        self.product = []
        return chain

    def doubt(self, chain: Chain, runs: list[list[Token]]) -> None:
        """If one of these formulas is the key, it may have been meant."""
        for run in runs:
            with suppress(Misread):
                fair, unlikely = chain.members[-1].fair, chain.members[-1].unlikely
                others = parse(split_at(run, "=")[-1], self.scope).fair
                chain.members[-1] = Meanings(fair, (*unlikely, *others))

    def clauses(self, tokens: list[Token]) -> Iterator[_Clause]:
        """The commas of cases part nothing."""
        outer = outermost(tokens)
        has_cases = any(tokens[at].text in ("else", "otherwise") for at in outer) or (
            sum(tokens[at].text in ("if", "when") for at in outer) > 1
        )
        opener, start, is_in_cases = Token("pause", ""), 0, False
        for at in [*outer, len(tokens)]:
            token = tokens[at] if at < len(tokens) else Token("pause", ".")
            is_in_cases |= has_cases and token.text in CONDITIONAL
            separators = ("where", "with", ".") if is_in_cases else _SEPARATORS
            if token.text in separators and (at == len(tokens) or not is_numpy_where(tokens, at)):
                clause = tokens[start:at]
                if clause:
                    yield opener, clause
                elif opener.text == "or" or (at == len(tokens) and opener.kind == "word"):
                    raise Misread(opener, "has nothing after it")
                if clause or token.kind == "word" or token.text == "⇒":
                    opener = token
                start, is_in_cases = at + 1, False

    def without_definitions(self, clauses: list[_Clause]) -> list[_Clause]:
        """Take out each clause that gives a meaning to a name which another clause uses."""
        kept = []
        definitions = dict(self.scope.definitions)
        for opener, clause in clauses:
            bare = clause
            is_own = clause[0].kind == "name" and clause[0].text not in self.symbols.domains
            if is_own and _is_said_to_be(clause, {"diagonal"}):
                continue  # The entries that follow say so.
            while bare and bare[0].kind == "word" and _is_naming(bare[0].text):
                bare = bare[1:]
            bare = _without_description(bare)
            name, *said = split_at(bare, "is", "be", "denotes")
            if opener.text in ("where", "let", "and") and len(said) == 1 and is_name(name):
                bare = [*name, EQUALS, *said[0]]
            defined = definition_in(bare)
            head = next((token.text for token in bare if token.text != "|"), "")
            others = [each for _, each in clauses if each is not clause]
            is_used = any(t.text == head for each in others for t in _beyond_label(each))
            is_used &= all(t.kind != "word" or t.text in words.KEYWORDS for t in bare[1:])
            if defined and is_used and opener.text != "or" and self.can_define(*defined):
                definitions[defined[0]] = defined[1]
                self.sentence.is_loose |= len(split_at(bare, "=")) > 2  # It may be two of them.
                self.sentence.mentions.append(bare)  # It may be the answer, after a step.
            else:
                kept.append((opener, clause))
        self.scope.definitions = definitions
        return kept

    def without_premises(self, clauses: list[_Clause]) -> list[_Clause]:
        """Take out the equation in "a = 1 ⇒ …" and "with a = 1", or one that was given."""
        kept, is_aside = [], False
        for (opener, clause), (link, _) in pairwise([*clauses, *clauses[:1]]):
            is_aside = opener.text in _DEFINING or (is_aside and opener.text == "and")
            is_own = is_aside and clause[0].text not in self.symbols.stems
            is_own &= not self.sentence.is_given(clause[:1])
            is_spare = self.is_single and (is_own or self.sentence.is_given(clause))
            is_equation = split_at(clause, *"=≈<>≤≥")[1:] and all(t.kind != "word" for t in clause)
            if is_equation and (is_spare or (link.text == "⇒" and clause is not clauses[-1][1])):
                self.sentence.mentions.append(clause)
            else:
                kept.append((opener, clause))
        return kept if any(t.kind != "word" for _, each in kept for t in each) else clauses

    def can_define(self, name: str, definition: Definition) -> bool:
        """A symbol of the question keeps its meaning, though a family's bare name is free."""
        if name in self.symbols.counts:
            return not definition.letters
        parts = {part.partition("(")[0] for part in self.question.parts}
        is_own = bool(definition.letters) and name in self.symbols.dimensions  # As N_k is.
        return is_own or (name not in self.symbols.by_spelling and name not in parts)

    def is_gloss(self, opener: Token, clause: list[Token]) -> bool:
        """Whether the clause is like "I is the d × d identity matrix", or "X ∈ R^{n×d}"."""
        head, sizes = clause[0].text, map(str.lower, self.symbols.dimensions)
        is_aside = opener.kind == "word" and (self.is_single or opener.text != "and")
        if head in _GLOSSES and head not in self.symbols.domains and is_aside:
            if _is_said_to_be(clause, {*_GLOSSES[head].split(), *sizes}):
                return True
            raise Misread(clause[0], "is given a meaning that the answer cannot use")
        declared = re.fullmatch(r"(?:∀|forall|forany)?(\w+)∈R(?:\^\{?([\w×]+)\}?)?", spelt(clause))
        if not (declared and opener.text and declared[1] in self.symbols.domains):
            return False
        shape = "×".join(self.symbols.shapes.get(declared[1], ()))
        return (declared[2] or "").removesuffix("×1") == shape and self.question.role != "equation"

    def condition(self, opener: Token, clause: list[Token]) -> Node | None:
        is_stated = clause[0].text in ("for", "if", "when", "assuming", "provided")
        test = clause[is_stated:]
        if not any(token.text in "<>≤≥≠" for token in test):
            return None
        if not is_stated and opener.text not in ("where", "with", ",", "\n", "and"):
            return None
        return parse(test, self.scope, is_condition=True).fair[0]

    def cut_condition(self, clause: list[Token]) -> list[list[Token]]:
        keywords = [at for at in outermost(clause) if clause[at].text in CONDITIONAL]
        if len(keywords) != 1 or clause[keywords[0]].text in ("else", "otherwise"):
            return [clause]
        head, test = clause[: keywords[0]], clause[keywords[0] + 1 :]
        return [head, test] if head and any(t.text in "<>≤≥≠" for t in test) else [clause]

    def without_restatement(self, clause: list[Token]) -> list[Token]:
        """`1/8 (≈ 0.13)` and `0.75 (75%)` are chains."""
        last = outermost(clause)[-1] if clause[-1].text == ")" else 0
        head, inside = clause[:last], clause[last + 1 : -1]
        if all(token.kind == "word" for token in head) or clause[last].text != "(":
            return clause
        is_operand = head[-1].kind in ("function", "reducer", "relation")
        if is_operand or head[-1].text in "+-*/·×^" or not clause[last].spaced:
            return clause
        size = len(inside)
        while inside and inside[0].text in (",", ".", "or", *words.LINKS):
            inside = inside[1:]
        if inside and inside[0].text in ("≈", "="):
            return self.before_unit(head, inside)
        value = split_at(head, "=", "≈")[-1]
        is_numeric = all(token.kind in ("number", "sign", "function") for token in value)
        is_value = re.fullmatch(r"-?[\d.]+(?:%|/\d+)?|\\frac\{\d+\}\{\d+\}", spelt(inside))
        if inside and len(inside) < size:
            return self.before_unit(head, [Token("relation", "≈" if is_value else "="), *inside])
        if is_value and (is_numeric or head[-1].kind == "word"):
            # A whole number in brackets is more likely a factor, as in √2 (3).
            is_whole = (spelt(value) + spelt(inside)).replace("/", "").isdecimal()
            is_whole |= is_numeric and spelt(inside).isdecimal()
            if not is_whole or spelt(value) == spelt(inside):
                self.product = (value + clause[last:]) * is_numeric
                return self.before_unit(head, [Token("relation", "≈"), *inside])
        return clause

    def before_unit(self, head: list[Token], more: list[Token]) -> list[Token]:
        end = len(head) - (head[-1].kind == "word")
        return head[:end] + more + head[end:] * (more[-1].kind != "word")


def _check_lines(tokens: list[Token]) -> None:
    """A second line of mathematics starts another statement, unless words tie it to the first."""
    has_formula = is_tied = False
    lines = [*filter(None, split_at(tokens, "\n"))]
    for at, line in enumerate(lines):
        later = {token.text for each in lines[at + 1 :] for token in _beyond_label(each)}
        if not has_formula and line[0].text in later and definition_in(line):
            continue
        is_formula = any(token.kind not in ("word", "pause") for token in line)
        is_tied |= any(token.text in _DEFINING | CONDITIONAL | {"or"} for token in line[:2])
        if has_formula and is_formula and not is_tied:
            raise Misread(line[0], "starts a second statement")
        has_formula |= is_formula and line[-1].text not in (",", ":")
        is_tied |= any(token.text in _DEFINING | CONDITIONAL for token in line) and is_formula


def _check_link(opener: Token, clause: list[Token], value: list[Token], is_later: bool) -> None:
    """The word that opens a clause must fit what it holds, and whether a value came before."""
    link, is_bare = opener.text, value == clause and len(split_at(value, "=")) < 2
    if value and (link in ("where", "let") or (link == "with" and is_later)):
        raise Misread(clause[0], "is given a meaning that the answer cannot use")
    is_added = link == "and" or (link in (".", "\n") and len(clause) > 1)
    if is_later and is_added and not value and any(t.text not in words.LINKS for t in clause):
        raise Misread(clause[0], "adds something to the answer")
    is_between = link == "or" or (link == "and" and is_bare and opener.position)
    if is_between and not (value and is_later):
        raise Misread(opener, "does not stand between two formulas")


def _unbracketed(tokens: list[Token]) -> list[Token]:
    """A remark in brackets, as in "(where r = y - x)", is a clause like any other."""
    for start in reversed(outermost(tokens)):
        group = group_at(tokens, start) if tokens[start].text == "(" else []
        if not (start and group and tokens[start].spaced):
            continue
        inside, end = group[1:-1], start + len(group)
        said = [token.text for token in inside if token.kind == "word"]
        is_remark = said[:1] == [group[1].text] and said[0] not in ("or", *words.LINKS)
        is_remark |= not words.ROUNDING.isdisjoint(said) or said == [t.text for t in inside]
        is_last = all(token.kind == "pause" for token in tokens[end : end + 1])
        is_defining = is_last and spelt(tokens[start - 1 : start]) == "\n" and definition_in(inside)
        if is_defining and any(token.text == inside[0].text for token in tokens[:start]):
            where = Token("word", "where", tokens[start].position)
            tokens = [*tokens[: start - 1], where, *inside, *tokens[end:]]
        elif said and is_remark:
            comma = [Token("pause", ",", tokens[start].position)]
            tokens = [*tokens[:start], *comma * is_last, *inside, *tokens[end:]]
    return tokens


def _is_naming(word: str) -> bool:
    return word != "of" and words.class_of(word) in ("plain", "subject", "quantities")


def _is_said_to_be(clause: list[Token], allowed: set[str]) -> bool:
    verb = next((at for at, t in enumerate(clause[:6]) if t.text in ("is", "denotes")), 0)
    said = {token.text.lower() for token in clause[verb + 1 :]}
    rest = said - set("the a an some matrix quantity × x -".split())
    return bool(verb) and rest <= allowed and bool(rest or "quantity" in said)


def _without_description(clause: list[Token]) -> list[Token]:
    """The formula of `p = σ(z) is the prediction` says all that the words do."""
    head, *rest = split_at(clause, "is", "are", "denotes")
    said = rest[0] if len(rest) == 1 else []
    if not rest and len(pair := split_at(clause, "the")) == 2 and split_at(pair[0], "=")[1:]:
        head, said = pair[0], clause[len(pair[0]) :]
    is_plain = all(t.kind == "word" and t.text not in words.DOUBTS | words.KEYWORDS for t in said)
    return head if is_plain and spelt(said[:1]) == "the" and len(said) < 8 else clause


def _beyond_label(clause: list[Token]) -> list[Token]:
    signs = [at for at in outermost(clause) if clause[at].kind == "relation"]
    return clause[signs[0] + 1 :] if signs else clause
