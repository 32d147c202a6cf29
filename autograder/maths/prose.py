"""Find the statements of mathematics in running text, and note the words around each."""

from dataclasses import dataclass, field

from autograder.maths import words
from autograder.maths.tokens import CLOSERS, OPENERS, Token

_ARITHMETIC = frozenset({"+", "*", "/", "^", "**", "·", "×", "_"})
_JOINING = _ARITHMETIC | {"-"}
_FULL_STOPS = frozenset({".", "?", ";", "•", "⁃"})


@dataclass(eq=False)
class Statement:
    """A chain such as `a = b ≥ c`, in the clause and the sentence that hold it."""

    members: list[list[Token]] = field(default_factory=lambda: [[]])
    relations: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    sentence: list[str] = field(default_factory=list)
    # The last word before it that is more than a filler, as in "minimise the following:".
    verb: str = ""
    in_reason: bool = False
    # Whether a word such as "or" comes before it in its sentence, and whether one comes after.
    is_hedged: bool = False
    is_doubted: bool = False
    is_boxed: bool = False
    # A Markdown bullet and a minus sign look the same.
    is_dashed: bool = False

    @property
    def label(self) -> str:
        return "".join(token.text for token in self.members[0]) if self.relations else ""

    @property
    def value(self) -> list[Token]:
        return self.members[-1]

    @property
    def is_alone(self) -> bool:
        return not (self.relations or self.before or self.after)

    @property
    def is_mention(self) -> bool:
        """Whether this is a symbol that a sentence talks about, as in "the radius r"."""
        is_symbol = [token.kind for token in self.value] in (["name"], ["name", "number"])
        if self.relations:
            return is_symbol and self.relations[-1] in "≤<"
        is_last = set(self.after) <= words.TOTALS and not self.in_reason
        is_said = is_last and (not self.before or self.before[-1] in words.VERBS)
        return is_symbol and not is_said

    def follows(self, other: "Statement") -> bool:
        return self.value[0].position > other.value[0].position


def statements(tokens: list[Token]) -> list[Statement]:
    boxed = _unbox(tokens)
    _settle_words(tokens)
    _settle_brackets(tokens)
    return _Segmenter(boxed).run(tokens)


def _is_maths(token: Token) -> bool:
    return token.kind not in ("word", "pause", "aside")


def _pairs(tokens: list[Token]) -> list[tuple[int, int]]:
    """The positions of matching brackets, innermost first."""
    pairs, stack = [], []
    for position, token in enumerate(tokens):
        if token.text in OPENERS:
            stack.append(position)
        elif token.text in CLOSERS and stack:
            pairs.append((stack.pop(), position))
    return pairs


def _unbox(tokens: list[Token]) -> set[int]:
    """Take the boxes away, and give the places in the text that they covered."""
    if all(token.text != "\\boxed" for token in tokens):
        return set()
    boxed: set[int] = set()
    dropped: set[int] = set()
    for start, end in _pairs(tokens):
        if start and tokens[start - 1].text == "\\boxed":
            boxed.update(token.position for token in tokens[start:end])
            neighbours = tokens[max(start - 2, 0) : start - 1] + tokens[end + 1 : end + 2]
            is_part = any(token.text in _JOINING for token in neighbours)
            dropped.update([start - 1] if is_part else [start - 1, start, end])
    tokens[:] = [token for position, token in enumerate(tokens) if position not in dropped]
    return boxed


def _settle_words(tokens: list[Token]) -> None:
    """Decide by their neighbours the tokens that can be either English or mathematics."""
    edge = Token("pause", "", -1)
    for before, token, after in zip([edge, *tokens], tokens, [*tokens[1:], edge], strict=False):
        if token.kind in ("function", "reducer") and after.kind == "word" and len(token.text) > 1:
            token.kind = "word"
        if token.text in ("-", "!") and after.kind == "word" and token.spaced == after.spaced:
            is_dash = token.spaced or before.kind == "word"
            token.kind, token.text = ("pause", "—") if is_dash else (token.kind, token.text)
        if token.kind != "word":
            continue
        between_maths = _is_maths(before) and _is_maths(after)
        is_operand = before.text in _ARITHMETIC or after.text in _ARITHMETIC
        is_label = after.text == "=" and before.kind == "pause" and token.text not in words.KNOWN
        if (is_operand and token.text not in words.CONNECTIVES) or is_label:
            token.kind = "name"
        elif between_maths and token.text in ("is", "equals", "be", "denotes"):
            token.kind, token.text = "relation", "="
        elif between_maths and token.text == "over":
            token.kind, token.text = "operator", "/"


def _settle_brackets(tokens: list[Token]) -> None:
    """A bracket with words in it is a remark, unless it is plainly part of a formula."""
    for start, end in _pairs(tokens):
        inside = tokens[start + 1 : end]
        first_word = next((k for k, token in enumerate(inside) if token.kind == "word"), None)
        is_relation = bool(inside) and inside[0].kind == "relation" and tokens[start].spaced
        before = tokens[start - 1] if start else Token("pause", "", -1)
        attached = _is_maths(before) and (
            not tokens[start].spaced
            or before.text in _JOINING
            or before.kind in ("function", "reducer", "relation")
            or any(token.text in _JOINING for token in inside[: first_word or 0])
        )
        if (first_word is not None or is_relation) and not attached:
            tokens[start].kind = tokens[end].kind = "aside"
            continue
        for token in inside:
            if token.kind == "word":
                token.kind = "name"
            elif token.kind == "relation" or (token.kind == "pause" and "\n" not in token.text):
                token.kind = "operator"
            elif token.kind == "pause":
                token.kind = "blank"
    tokens[:] = [token for token in tokens if token.kind != "blank"]


class _Segmenter:
    def __init__(self, boxed: set[int]) -> None:
        self.boxed = boxed
        self.found: list[Statement] = []
        self.current: Statement | None = None
        self.clause: list[str] = []
        self.sentence: list[str] = []
        self.reason = ""
        self.reason_leads = self.hedged = self.dashed = False
        self.started = False
        self.outer_reasons: list[str] = []

    def run(self, tokens: list[Token]) -> list[Statement]:
        for position, token in enumerate(tokens):
            if token.kind == "word":
                self.word(token.text)
            elif token.kind == "aside":
                self.aside(token.text in OPENERS)
            elif token.kind != "pause":
                self.maths(token)
            elif token.text == "⁃" and self.current and not self.current.is_dashed:
                self.maths(Token("operator", "-", token.position))
            elif "\n" not in token.text or not self.runs_on(token, tokens[position + 1 :][:3]):
                self.pause(token.text)
        return self.found

    def runs_on(self, newline: Token, following: list[Token]) -> bool:
        """Whether a formula continues over a line break."""
        ahead = next((token for token in following if "\n" not in token.text), None)
        if not self.current or not ahead:
            return False
        last = self.current.members[-1]
        if ahead.text == "⁃":
            return not self.current.is_dashed
        unfinished = not last or last[-1].text in _JOINING
        return unfinished or ahead.kind == "relation" or ahead.text in _JOINING

    def maths(self, token: Token) -> None:
        if not self.current:
            self.current = Statement(
                before=self.clause,
                sentence=self.sentence,
                verb=next((w for w in self.sentence[:-5:-1] if w not in words.FILLERS), ""),
                in_reason=bool(self.reason or self.outer_reasons),
                is_hedged=self.hedged,
                is_dashed=self.dashed,
            )
            self.found.append(self.current)
            self.clause = self.current.after
            self.dashed = False
            self.started = True
        self.current.is_boxed |= token.position in self.boxed
        if token.kind == "relation":
            self.current.relations.append(token.text)
            self.current.members.append([])
        else:
            self.current.members[-1].append(token)

    def word(self, word: str) -> None:
        self.current = None
        self.dashed = False
        if word in words.HEDGES:
            self.hedged, self.clause = True, []
            for statement in self.found if not self.reason else ():
                statement.is_doubted |= statement.sentence is self.sentence
        elif word in words.CONCLUSIONS:
            self.reason, self.clause = "", []
        elif word in words.STRONG_REASONS or word in words.WEAK_REASONS:
            if self.reason != "strong":
                self.reason = "strong" if word in words.STRONG_REASONS else "weak"
                self.reason_leads = not self.started
            negation = [word] * (word in words.NEGATIONS)
            self.clause += negation
            self.clause = negation
        else:
            if (word in words.VERBS or word == "and") and self.reason == "weak":
                self.reason, self.clause = "", []
            self.clause.append(word)
        if self.reason != "strong":
            self.sentence.append(word)
        self.started = True

    def aside(self, opens: bool) -> None:
        if opens:
            self.outer_reasons.append(self.reason)
        else:
            self.reason = self.outer_reasons.pop()
        self.current, self.clause = None, []

    def pause(self, text: str) -> None:
        # "Negative of this:" still governs the formula on the next line.
        introduces = "\n" in text and not self.current and not self.reason
        is_short = len(self.clause) < 3
        self.current, self.clause = None, []
        if text == "#":
            self.reason = "strong"
        elif text == "⇒" or (text in (",", ":") and (self.reason_leads or self.reason == "weak")):
            self.reason = ""
        elif text in _FULL_STOPS or "\n" in text:
            # A lone "or" between two lines, or an "Actually." before one, hedges what follows.
            self.hedged &= (
                not (self.found and self.found[-1].is_hedged) and not self.reason and is_short
            )
            self.reason, self.started, self.dashed = "", False, text == "⁃"
            self.sentence = self.sentence if introduces else []
