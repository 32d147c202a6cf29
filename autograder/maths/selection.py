"""Pick the final answer out of the statements in a text, or refuse to guess which it is."""

import re
from collections.abc import Callable, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from autograder.maths import words as english
from autograder.maths.afterthoughts import refuse_afterthoughts, repeats
from autograder.maths.cursor import Budget, Misread
from autograder.maths.definitions import abbreviations, defined_words, find_definitions
from autograder.maths.evaluation import cost
from autograder.maths.formula import Formula, Readings
from autograder.maths.labels import changes_meaning, is_name
from autograder.maths.parser import parse
from autograder.maths.prose import Statement, statements
from autograder.maths.symbols import Symbols
from autograder.maths.tokens import Token, tokenise
from autograder.maths.tree import Node, symbols_in, walk
from autograder.reading import Unreadable

Role = Literal["value", "bound", "minimise", "maximise"]

_READING_STEPS = 5000
_EVALUATION_STEPS = 12_000
_INEQUALITIES = frozenset("≥≤<>")
_GOAL = re.compile(r"(?i)\b(m(?:in|ax)imi)[sz]e (?:this|it)\W*$")
_DERIVATIVE = re.compile(r"∂|∇|d.*/d|grad")


@dataclass(frozen=True)
class Context:
    """What a question says about its answer; `Expression` explains each field."""

    symbols: Symbols
    label: str
    about: frozenset[str]
    words: frozenset[str]
    role: Role


def final_answer(text: str, context: Context) -> Formula:
    return _Selection(text, context).formula()


class _Selection:
    def __init__(self, text: str, context: Context) -> None:
        self.text = text
        self.context = context
        self.budget = Budget(_READING_STEPS)
        self.parsed: dict[tuple[int, int], Readings | Misread] = {}
        symbols = context.symbols
        self.tokens = tokenise(text, symbols.stems | defined_words(text), context.words)
        self.refuse(english.RETRACTIONS - context.words, "seems to take the answer back")
        self.statements = [s for s in statements(self.tokens) if any(s.members)]
        own, self.defining = find_definitions(self.statements, symbols, context.role == "bound")
        self.definitions = abbreviations(symbols) | own
        self.about = context.about and context.about | {name.rstrip("0123456789") for name in own}

    def formula(self) -> Formula:
        for statement in self.statements:
            self.trim(statement)
        attempts = [s for s in self.statements if s.value and self.is_attempt(s)]
        claims = self.claims(attempts or [s for s in self.statements if s.value])
        if not claims:
            raise Unreadable("No formula or number was found in the answer.")
        final = next((claim for claim in reversed(claims) if not self.odd_words(claim)), claims[-1])
        readings = self.required(final.value)
        self.check_statement(final)
        rivals, asides = self.others(final, claims, attempts)
        self.check_surroundings(final, bool(rivals))
        asides += self.rejoined(final)
        if final.is_dashed:
            asides.append(readings)
            negated = [Token("operator", "-", 0), *final.value]
            readings = self.required(negated)
        trees = [tree for group in (readings, *rivals, *asides) for tree in group]
        Budget(_EVALUATION_STEPS).spend(sum(map(cost, trees)))
        caveat = self.caveat(final)
        return Formula(self.context.symbols, readings, tuple(rivals), tuple(asides), caveat)

    def caveat(self, final: Statement) -> str:
        is_loose = "∝" in final.relations or {"up", "to"} <= {*final.sentence}
        is_exact = self.context.role == "value"
        return "The answer is given only up to a constant." * (is_loose and is_exact)

    def trim(self, statement: Statement) -> None:
        """Drop the ends of `a² ≥ 0`, of `∂F/∂w = … = 0` and of `… ≤ m`."""
        members, relations = statement.members, statement.relations
        if len(members) < 2 or len(statement.value) != 1:
            return
        last, sign = statement.value[0].text, relations[-1]
        is_stationary = sign == "=" and len(members) > 2 and _DERIVATIVE.search(statement.label)
        is_remark = last == "0" and self.context.symbols.domains and (sign in "≥>" or is_stationary)
        if is_remark or (sign in "=≤<" and re.fullmatch(self.context.label, last)):
            del members[-1], relations[-1]

    def is_attempt(self, statement: Statement) -> bool:
        """Whether the statement could be meant as the answer, even if it cannot be read."""
        is_named = bool(statement.label) and self.is_named(statement)
        if statement in self.defining and not is_named:
            return False
        is_alternative = statement.is_hedged and not (statement.before or statement.after)
        if statement.is_boxed or is_alternative or (is_named and not statement.in_reason):
            return True
        if self.about:
            return any(token.text in self.about for token in statement.value)
        return bool(self.optional(statement.value))

    def claims(self, found: list[Statement]) -> list[Statement]:
        """The attempts that most present themselves as the answer."""
        preferences: list[Callable[[Statement], bool]] = [
            lambda s: s.is_boxed,
            lambda s: not s.in_reason,
            lambda s: self.context.role == "bound" or not _INEQUALITIES & set(s.relations),
            lambda s: not s.is_mention,
            lambda s: not self.is_count(s),
        ]
        for preferred in preferences:
            found = [statement for statement in found if preferred(statement)] or found
        if named := [statement for statement in found if self.is_named(statement)]:
            unlabelled = [
                s for s in found if not s.label and (not s.before or s.follows(named[-1]))
            ]
            return [s for s in found if s in named or s in unlabelled]
        last = found[-1].label if found else ""
        return [s for s in found if s.label in ("", last)]

    def others(
        self, final: Statement, claims: list[Statement], attempts: list[Statement]
    ) -> tuple[list[Readings], list[Readings]]:
        """The formulas that must agree with the final one, and those that merely might be it."""
        rivals: list[Readings] = []
        asides: list[Readings] = []
        used = symbols_in(self.required(final.value)[0])
        for statement in self.statements:
            is_claim = statement in claims
            is_near = statement.sentence is final.sentence and not statement.in_reason
            if statement in attempts and statement.is_hedged:
                is_rival = not statement.after or is_near or not self.is_count(statement)
            elif statement.is_doubted and final.is_hedged and is_near:
                is_rival = not statement.before or statement in attempts
            elif statement in attempts and (is_claim or not self.is_count(statement)):
                is_rival = is_claim and statement.follows(final)
            elif self.is_overlooked(statement, final):
                is_rival = True
            else:
                continue
            for member in self.steps(statement):
                if member is final.value:
                    continue
                if is_rival and member is statement.value:
                    rivals.append(self.required(member))
                elif step := self.optional(member):
                    competes = is_claim and not self.is_working(statement, step[0], used)
                    (rivals if competes else asides).append(step)
        return rivals, asides

    def is_overlooked(self, statement: Statement, final: Statement) -> bool:
        """Whether a statement with none of the usual symbols may still be the real answer."""
        if statement.in_reason or statement.is_mention or statement in self.defining:
            return False
        is_weak = final.in_reason or self.is_count(final)
        is_plain = statement.is_alone or (is_weak and not (statement.after or statement.label))
        return (
            is_plain and bool(statement.value) and (is_weak or bool(self.optional(statement.value)))
        )

    def rejoined(self, final: Statement) -> list[Readings]:
        """The answer as one formula, in case a line break or a comma has cut it in pieces."""
        pieces = final.value
        for earlier, later in reversed(list(pairwise(self.statements))):
            if later.value[:1] == pieces[:1] and not (later.relations or later.before):
                pieces = earlier.value + pieces
        for earlier, later in pairwise(self.statements):
            if earlier.value[-1:] == pieces[-1:] and not (later.relations or later.before):
                pieces = pieces + later.value
        whole = self.optional(pieces) if self.about and pieces is not final.value else ()
        return [whole] if whole else []

    def is_named(self, statement: Statement) -> bool:
        if statement.label:
            return is_name(statement.members[0], self.context.label)
        return bool(re.fullmatch(self.context.label, " ".join(statement.before)))

    def is_count(self, statement: Statement) -> bool:
        """Whether a number counts something in a sentence, as in "no 7 points"."""
        return bool(statement.after) and not self.about and not self.is_named(statement)

    def is_working(self, statement: Statement, step: Node, used: set[str]) -> bool:
        """Whether `step` is only on its way to the answer, with a symbol or an O(…) still to go."""
        if self.context.role == "bound":
            return not symbols_in(step) <= used and not statement.is_alone
        return any(node.op == "order" for node in walk(step))

    def steps(self, statement: Statement) -> list[list[Token]]:
        """The members of a chain that state its value: not its label, nor what tends to it."""
        first = statement.members[0]
        is_symbol = 0 < len(first) <= 3 and first[0].kind == "name" and "/" not in statement.label
        start = int(bool(statement.relations and (is_symbol or self.is_named(statement))))
        limits = [k + 1 for k, sign in enumerate(statement.relations) if sign in "→∼"]
        return [member for member in statement.members[max([start, *limits]) :] if member]

    def odd_words(self, statement: Statement) -> set[str]:
        """Words by the statement that might change its meaning."""
        near = statement.before + statement.after
        around = {w for w in near if set(w.split("-")) - english.HARMLESS - self.context.words}
        return (around | (english.MODIFIERS & set(statement.sentence))) - self.context.words

    def check_statement(self, final: Statement) -> None:
        role = self.context.role
        later = _GOAL.search(self.text, final.value[-1].position)
        goal = later[1].lower() if later else final.verb[:6]
        if goal in ("minimi", "maximi") and not role.startswith(goal):
            raise Misread(final.value[0], f"is said to be {goal}sed, which was not asked for")
        if set(final.relations) & ({"≠"} if role == "bound" else {"≠", *_INEQUALITIES}):
            raise Misread(final.value[0], "is given by an inequality, and not as a value")
        # An objective may be labelled as a logarithm, and one to minimise as its negative.
        signs = {"minimise": (), "maximise": ("-",)}.get(role, ("-", "log", "ln"))
        if final.label.startswith(signs) or changes_meaning(
            final, self.context.label, self.context.symbols.stems
        ):
            raise Misread(final.members[0][0], "changes what the formula stands for")

    def check_surroundings(self, final: Statement, has_rivals: bool) -> None:
        self.refuse(self.odd_words(final), "might change the meaning")
        if not final.label and final.before[-1:] in (["of"], ["over"]):
            operations = {"over", *english.OPERATIONS} & {*final.before[-2:]}
            self.refuse(operations, "does arithmetic in words: write it in the formula")
        is_concluded = bool(english.CONCLUSIONS & {*final.sentence})
        if (
            final.sentence[:1] == ["for"]
            and repeats(final.sentence[1:], self.context.words)
            and not is_concluded
        ):
            self.refuse({final.sentence[1]}, "might change the meaning")
        last = final.value[-1]
        refuse_afterthoughts(self.text[last.position + len(last.text) :], self.context.words)
        if final.is_doubted and not has_rivals:
            self.refuse(english.HEDGES, "hedges the answer")
        for statement in self.statements[self.statements.index(final) + 1 :]:
            lead = statement.members[0][:1]
            dangles = (
                lead and lead[0].text in ("+", "*", "/", "·", "×", "^") and not statement.before
            )
            if dangles and statement.sentence is final.sentence and not statement.in_reason:
                raise Misread(lead[0], "is cut off from the rest of the formula")

    def refuse(self, unwanted: Set[str], problem: str) -> None:
        for token in self.tokens if unwanted else ():
            if token.text in unwanted:
                raise Misread(token, problem)

    def attempt(self, member: list[Token]) -> Readings | Misread:
        span = (id(member[0]), len(member))
        if span not in self.parsed:
            try:
                found = parse(member, self.context.symbols, self.definitions, self.budget)
                self.parsed[span] = found
            except Misread as failure:
                self.parsed[span] = failure
        return self.parsed[span]

    def optional(self, member: list[Token]) -> Readings:
        found = self.attempt(member)
        return () if isinstance(found, Misread) else found

    def required(self, member: list[Token]) -> Readings:
        if isinstance(found := self.attempt(member), Misread):
            raise found
        return found
