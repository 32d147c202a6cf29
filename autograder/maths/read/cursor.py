"""The state of one reading of some tokens, on which each part of the grammar builds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn

from autograder.maths.read.arrays import rank
from autograder.maths.read.tokens import INDEX_LETTERS, OPENERS, Misread, Token, group_at
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node

_MAX_STEPS = 12_000
_MAX_DEPTH = 30
MAX_FACTORS = 30
MAX_SCRIPTS = 4
END = Token("end", "the end", -1, True)
_NOT_PLAIN = frozenset({"word", "pause", "relation"})
COMPARISONS = frozenset("=≠<>≤≥")
CONDITIONAL = ("if", "when", "for", "else", "otherwise")


class TooComplex(Exception):
    """Reading would take more steps than any honest answer needs."""


@dataclass(frozen=True)
class Definition:
    """A name given to a formula, as in `u_i = a_i - b_i` or `f(x) = 2x`."""

    body: list[Token]
    letters: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True)
class Meanings:
    """The trees that some tokens may mean, the usual one first.

    The student gets the best of the `fair` ones. An `unlikely` one earns nothing, but sends the
    answer to staff if it would.
    """

    fair: tuple[Node, ...]
    unlikely: tuple[Node, ...] = ()


@dataclass
class Scope:
    """What the names of one answer mean, and how many steps its reading has taken."""

    symbols: Symbols
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    # Whether the answer calls NumPy or its like, where * and ** act on each entry.
    is_code: bool = False
    steps: int = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > _MAX_STEPS:
            raise TooComplex


class Cursor(ABC):
    """Where people disagree on what a notation means, `script` decides."""

    def __init__(self, scope: Scope, script: list[bool], is_code: bool) -> None:
        self.scope, self.symbols = scope, scope.symbols
        self.definitions = dict(scope.definitions)
        self.script, self.choices = script, 0
        self.is_code = is_code
        # With no words, commas or relations, a bracket can only group.
        self.is_plain = True
        self.is_unlikely = self.has_dots = False
        self.has_arrays = bool(scope.symbols.shapes)
        self.tokens: list[Token] = []
        self.position = self.depth = 0
        self.token = END
        self.open_bar = ""
        # What the indices of sums and the parameters of functions stand for here.
        self.locals: dict[str, Node] = {}
        self.allows_indices = False
        # Whether a minus sign stands just before the sum that is being read.
        self.is_subtracted = False
        self.habits: dict[str, bool] = {}

    def seek(self, position: int) -> None:
        self.position = position
        self.token = self.tokens[position] if position < len(self.tokens) else END

    def peek(self, offset: int = 1) -> Token:
        position = self.position + offset
        return self.tokens[position] if 0 <= position < len(self.tokens) else END

    def take(self) -> Token:
        token = self.token
        self.seek(self.position + 1)
        return token

    def accept(self, *texts: str) -> bool:
        if self.token.text not in texts:
            return False
        self.seek(self.position + 1)
        return True

    def group(self, offset: int = 0) -> list[Token]:
        return group_at(self.tokens, self.position + offset)

    def take_group(self) -> list[Token]:
        """What the bracket here holds, or the one token here."""
        group = self.group()
        if not group or (len(group) > 1 and group[-1].text != OPENERS[group[0].text]):
            self.fail("is not closed by its own kind of bracket" if group else "comes too soon")
        self.seek(self.position + len(group))
        return group[1:-1] if len(group) > 1 else group

    def fail(self, problem: str = "") -> NoReturn:
        usual = "comes too soon" if self.token is END else "was not expected"
        raise Misread(self.token, problem or usual)

    def choose(self, usual: bool) -> bool:
        self.choices += 1
        return usual != (self.choices <= len(self.script) and self.script[self.choices - 1])

    def suppose(self, habit: str = "") -> bool:
        """Whether to take a reading that is possible but unlikely. A habit holds throughout."""
        is_taken = self.habits[habit] if habit and habit in self.habits else self.choose(False)
        self.habits[habit] = is_taken
        self.is_unlikely |= is_taken
        return is_taken

    def whole(self, tokens: list[Token], rule: Callable[[], Node] | None = None) -> Node:
        """Read all of `tokens`, and go on from where we were."""
        self.scope.spend(len(tokens) // 2 + 1)
        outer, position, bar, at = self.tokens, self.position, self.open_bar, self.token
        if not tokens:
            raise Misread(self.peek(-1), "has nothing where a formula belongs")
        self.tokens, self.open_bar, was_plain = tokens, "", self.is_plain
        self.is_plain = _NOT_PLAIN.isdisjoint([token.kind for token in tokens])
        self.seek(0)
        value = (rule or self.formula)()
        if self.token is not END:
            self.fail()
        self.tokens, self.position, self.open_bar, self.token = outer, position, bar, at
        self.is_plain = was_plain
        return value

    def nested(self, rule: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            self.fail("is nested too deeply")
        value = rule()
        self.depth -= 1
        return value

    @contextmanager
    def binding(self, values: dict[str, Node], is_fresh: bool = False) -> Iterator[None]:
        outer = self.locals
        self.locals = values if is_fresh else outer | values
        yield
        self.locals = outer

    def is_known(self, name: str) -> bool:
        return name in self.symbols.by_spelling or name in self.locals or name in self.definitions

    def is_index(self, text: str, letters: str | frozenset[str] = INDEX_LETTERS) -> bool:
        if text in self.locals:
            return self.locals[text].op in ("index", "number")
        is_usual = text in letters or (text.islower() and text.upper() in self.symbols.dimensions)
        is_usual |= text in self.symbols.indices
        return len(text) == 1 and is_usual and not self.is_known(text)

    def is_array(self, node: Node) -> bool:
        return self.has_arrays and rank(node, self.symbols) > 0

    # The layers are arithmetic, conditions, brackets, reductions, calls, references and the parser.
    # Each uses those below it, and these of the ones above.

    @abstractmethod
    def formula(self) -> Node: ...

    @abstractmethod
    def atom(self) -> Node: ...

    @abstractmethod
    def postfix(self, value: Node) -> Node: ...
