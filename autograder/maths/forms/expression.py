"""The forms of an answer that is a formula or a number."""

import re
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import cached_property
from itertools import permutations, product

from autograder.maths.forms.form import TypedForm
from autograder.maths.judge.algebra import Misfit, Undecided, Undefined
from autograder.maths.judge.comparison import Rule, Sampled, agree
from autograder.maths.judge.evaluation import context, evaluate
from autograder.maths.judge.formula import Asked, Formula, Readings
from autograder.maths.judge.sampling import POINTS, sample_point
from autograder.maths.judge.units import conversions, is_sure, unit_of, units_asked
from autograder.maths.printing import to_latex, to_text
from autograder.maths.read import names
from autograder.maths.read.arrays import range_of
from autograder.maths.read.candidates import candidates
from autograder.maths.read.chains import Chain
from autograder.maths.read.cursor import TooComplex
from autograder.maths.read.labels import indices_of, undone
from autograder.maths.read.lookalikes import caveat_on
from autograder.maths.read.phrases import phrases_of
from autograder.maths.read.prompt import Prompt
from autograder.maths.read.question import Conventions, Question, Role
from autograder.maths.read.remarks import without_reason
from autograder.maths.read.statement import Statement, read_statement, tokens_of
from autograder.maths.read.tokens import Misread, to_phrases
from autograder.maths.read.typography import Rewrites, normalise, rewrite
from autograder.maths.read.words import NUMBERS
from autograder.maths.symbols import Symbols
from autograder.maths.tree import (
    ONE,
    SOME_CONSTANT,
    TWO,
    Node,
    apply,
    free_indices,
    has,
    is_endless,
    last_digit,
    number,
    symbols_in,
    walk,
)
from autograder.reading import Reading, Unreadable

_SHOWN_READINGS = 3
_SHOWN_CONTEXT = 25
_MOST_AXES = 4
_AXES = re.compile(r"in the order|\baxes \(|height ?[×,] ?width")
_NUMBER_WORDS = {word: str(value) for value, word in enumerate(NUMBERS)}
_NUMBER_WORDS |= {"infinite": "∞", "infinity": "∞"}
_NUMBER_WORD = re.compile(rf"(?i)(?<![\w-])(?:{'|'.join(_NUMBER_WORDS)})(?![\w-])")

_SPACE = re.compile(r"(?:∈|\bin )? *R *\^ *(?:\{((?:[^{}]|\{[^{}]*\})*)\}|(\w))")
_CODE = re.compile(r"\b(?:np|numpy|jnp|torch)\.|\.dot\(")
_RANGE = re.compile(r"\b([ijk]) ?[=∈] ?\{?1[\s,2]*(?:…|\.\.)[\s,]*([A-Za-z])\b")
_TIMES = re.compile(r"(?<=[\w)}])(?: x |(?<=\d)x|x(?=\d))(?= ?[\w(\\])")


class Expression(TypedForm[Formula]):
    """A formula in `symbols`, perhaps with a label, a chain, definitions and a plain sentence.

    `label` is a further name for the answer. `words`, and those of the `prompt`, are harmless. Any
    `unit` must be this one. `parts` names the values of an answer that has several. `role` admits a
    "list" with no brackets, inequalities before a "bound", or the verb before an objective to
    "minimise". `vectors` says what unlisted vectors hold. `about` names symbols that help to guess
    an unmarked answer.
    """

    def __init__(
        self,
        symbols: Symbols,
        *,
        label: str = "",
        about: str = "",
        words: str = "",
        prompt: str = "",
        unit: str = "",
        parts: str = "",
        role: Role = "value",
        vectors: Conventions | None = None,
    ) -> None:
        self.symbols = symbols
        self.prompt, self.letters = Prompt(prompt), symbols.stems | {"e"}
        self.subject_words = frozenset(words.lower().split())
        is_counted = set(symbols.domains.values()) == {"whole"}
        self.asks_for_size = is_counted and bool(re.search("(?i)dimension|shape|size", prompt))
        self.has_parts, self.is_plural = bool(parts), bool(parts) or role in ("list", "set")
        self.about = set(names.split(about))
        units = {form for name in unit.lower().split() for form in (name, name.removesuffix("s"))}
        named = tuple(map(names.spelling, names.split(parts)))
        scales = units_asked(unit, self.prompt.text)
        self.asked = Asked(role, named, (), self.prompt.text, scales)
        self.question = Question(
            symbols,
            label,
            self.subject_words | {f"{scale}s" for scale in scales},
            frozenset(units),
            role,
            named,
            vectors or {},
            self.prompt,
        )

    def solve_for(self, unknowns: str) -> None:
        declared = self.symbols.variables(unknowns)
        self.asked = self.asked._replace(unknowns=declared)
        self.question = replace(self.question, unknowns=declared)

    def understand(self, text: str, working: str) -> Reading[Formula]:
        formula, is_claim = self.formula(text, working), self.asked.role == "equation"
        shown = {to_text(tree, is_claim): tree for tree in formula.readings[: _SHOWN_READINGS + 1]}
        plain = " or ".join(shown)
        latex = r" \text{ or } ".join(to_latex(tree, is_claim) for tree in shown.values())
        others = {to_text(other[0]) for other in (*formula.rivals, *formula.alternatives)}
        if others := others - set(shown):
            plain += f" (also given: {'; '.join(sorted(others))})"
        return Reading(formula, plain + " (up to a factor)" * formula.is_proportional, latex)

    def formula(self, text: str, working: str = "") -> Formula:
        statement = self.statement(text, working)
        with localcontext(context()):
            formula = self.interpreted(statement)
        if "…" in text or ".." in text:
            self.check_ranges(text, formula.readings[0])
        if not (unit := unit_of(statement.text)):
            return formula
        # The key may be in another unit.
        is_value = not (is_sure(unit, self.asked.units) or self.asked.unknowns)
        others = conversions(formula.readings[0], unit) if is_value else []
        return replace(formula, unit=unit, unlikely=(*formula.unlikely, *others))

    def check_ranges(self, text: str, tree: Node) -> None:
        """A remark such as "for i = 1, …, n" says nothing new, unless i runs along another side."""
        for letter, end in _RANGE.findall(text):
            size = letter in free_indices(tree) and range_of(letter, tree, self.symbols)
            if size and end in self.symbols.dimensions and end != size:
                raise Unreadable(
                    f"{letter} is said to run up to {end}, which does not fit its use."
                )

    def statement(self, typed: str, working: str = "") -> Statement:
        text = self.prepare(typed := without_reason(typed))
        working = working and self.prepare(normalise(working))
        try:
            statement = read_statement(text, self.question, working, bool(_CODE.search(typed)))
        except TooComplex:
            raise Unreadable("The answer is too long or too ambiguous: add brackets.") from None
        except Misread as failure:
            raise Unreadable(self._explained(failure, text)) from None
        last, statement.text = statement.chains[-1], text
        last.caveat = last.caveat or caveat_on(typed, text, working=working)
        return statement

    def prepare(self, text: str) -> str:
        """The text that tokens point into."""
        if not self.symbols.domains:
            text = _NUMBER_WORD.sub(lambda match: _NUMBER_WORDS[match[0].lower()], text)
        # Between numbers and counts, an x can only be a multiplication sign.
        if "x" not in self.letters and set(self.symbols.domains.values()) <= {"whole"}:
            text = _TIMES.sub(" × ", text)
        if self.asks_for_size:
            text = _SPACE.sub(r" = (\1\2)", re.sub(r"-dim(?:ensional)?\b", "", text))
        return to_phrases(rewrite(text, self._phrases))

    @cached_property
    def _phrases(self) -> Rewrites:
        return phrases_of(self.question) + self.symbols.spellings

    def _explained(self, failure: Misread, text: str) -> str:
        spot = failure.token.position if failure.token.position >= 0 else len(text)
        place = " ".join(f"{text[:spot][-_SHOWN_CONTEXT:]}▸{text[spot:][:_SHOWN_CONTEXT]}".split())
        message = f"“{failure.token.text[:_SHOWN_CONTEXT].strip()}” {failure.problem}, at: {place}."
        if "symbol" not in failure.problem:
            return message
        allowed = self.symbols.listed()
        return f"{message} " + (
            f"The symbols allowed are {allowed}." if allowed else "Use numbers only."
        )

    def _check_conditions(self, statement: Statement) -> None:
        """A condition is harmless if it only repeats the symbols' domains."""
        for condition in statement.conditions:
            try:
                points = (sample_point(self.symbols, turn) for turn in range(POINTS))
                is_always = all(evaluate(condition, point) == Decimal(1) for point in points)
            except (Undefined, Undecided, ValueError):
                is_always = False
            if not is_always:
                raise Unreadable(f"The answer is given only where {to_text(condition)[1:-1]}.")

    def interpreted(self, statement: Statement) -> Formula:
        self._check_conditions(statement)
        if statement.has_or and not statement.chains[1:] and self.asked.role != "set":
            raise Unreadable("The answer joins its values by “or”, where all are needed.")
        # Equations that lead up to a named value are its working.
        while statement.chains[1:] and statement.chains[-1].label and not statement.has_or:
            if not self._is_equation(statement.chains[0]):
                break
            statement = replace(statement, chains=statement.chains[1:])
        first = statement.chains[0]
        claims = [self._claims(chain) for chain in statement.chains]
        unlikely = [tree for _, doubts in claims for tree in doubts]
        (readings, *rivals), _ = claims[0]
        alternatives = []
        for (other, *more), _ in claims[1:]:
            rivals += more
            if self._repeats(readings[0], other[0]):
                if last_digit(readings[0]) > last_digit(other[0]):
                    readings, other = other, readings
                unlikely += other
            elif self.are_equal(readings[0], other[0]):
                rivals.append(other)
            elif statement.has_or and has(other[0], "symbol") and has(readings[0], "symbol"):
                alternatives.append(other)
            else:
                raise Unreadable("The text gives more than one value, where one answer belongs.")
        for chain in statement.chains:
            if chain.other and has(readings[0], "cases"):
                raise Unreadable("The answer does not say which sign holds where.")
            if chain.other:  # With ±, both values are offered. But 5 ± 1 may mean 5.
                alternatives.append(lower := self._claims(chain.other)[0][0])
                unlikely.append(apply("div", apply("add", readings[0], lower[0]), TWO))
        return Formula(
            self.symbols,
            readings,
            tuple(rivals),
            tuple(alternatives),
            (*unlikely, *undone(first.label, readings[0], self.symbols)),
            any(chain.is_proportional for chain in statement.chains),
            self.asked,
            indices=indices_of(first.label),
            caveat=max(chain.caveat for chain in statement.chains),
            label=first.label,
        )

    def _is_equation(self, chain: Chain) -> bool:
        if chain.label or chain.is_proportional or self.question.role not in ("value", "list"):
            return False
        left, *others = (member.fair for member in chain.members)
        is_open = has(left[0], "symbol") or SOME_CONSTANT in walk(left[0])
        if not others or not is_open or is_endless(left[0]):
            return False
        return not any(self.are_equal(a, b, rtol="0.01") for a, b in product(left, others[0]))

    def _claims(self, chain: Chain) -> tuple[list[Readings], list[Node]]:
        """The chain's answer and then its rivals; and what else it might mean."""
        members = [self.fitting(member.fair) for member in chain.members]
        unlikely = list(chain.members[-1].unlikely)
        if self._is_equation(chain):
            raise Unreadable("The two sides differ, so this is an equation: give only the value.")
        if members[1:] and members[-1][0].op == "percent":  # As in 0.25 × 100 = 25%.
            members[:-1] = [self._in_percent(each, members[-1][0]) for each in members[:-1]]
        # In 1/3 ≈ 0.33 the answer is the exact member, and the other only repeats it.
        signs = list(chain.signs)
        while len(members) > 1:
            exact, rounded = members[-2:]
            if self.is_rounding(exact[0], rounded[0], is_approximate=signs.pop() in "≈∼"):
                unlikely += members.pop()
            elif self.is_rounding(rounded[0], exact[0]):
                unlikely += members.pop(-2)
            else:
                break
        return members[::-1], unlikely

    def _in_percent(self, step: Readings, last: Node) -> Readings:
        scaled = apply("div", step[0], number(100))
        is_scaled = number(100) in walk(step[0]) and not has(step[0], "percent")
        return (scaled,) if is_scaled and self.are_equal(scaled, last, rtol="0.05") else step

    def fitting(self, readings: Readings) -> Readings:
        """Without the readings whose shapes do not fit, as when I was given the wrong size."""
        if len(readings) == 1 or not self.symbols.shapes or self.question.role == "bound":
            return readings
        faults = {tree: self._misfit(tree) for tree in readings}
        fit = tuple(tree for tree in readings if not faults[tree])
        return fit or (min(readings, key=lambda tree: faults[tree] == "add"),)

    def _misfit(self, tree: Node) -> str:
        try:
            evaluate(tree, sample_point(self.symbols, 0))
        except (Undefined, Undecided) as failure:
            return failure.action if isinstance(failure, Misfit) else ""
        return ""

    def _repeats(self, first: Node, second: Node) -> bool:
        """Whether a second value only rounds the first. "0.75 or 0.8" is two answers."""
        if first.op == second.op == "number":
            return False
        return self.is_rounding(first, second) or self.is_rounding(second, first)

    def is_rounding(self, exact: Node, rounded: Node, is_approximate: bool = False) -> bool:
        unit = last_digit(rounded) or Decimal(is_approximate and not has(rounded, "div"))
        if not unit or self.question.role == "bound":
            return False
        # Steps are rounded on the way to most values, but not to a whole number.
        is_whole = not has(exact, "symbol") and self.are_equal(exact, apply("floor", exact))
        if self.are_equal(rounded, exact, rtol="0.01") and (not is_whole or _is_short(rounded)):
            return True
        if has(rounded, "symbol") or not self.are_equal(rounded, exact, atol=unit * 99 / 100):
            return False
        # It may be cut off or rounded up, but 0.01 is no rounding of 0.001.
        is_nearest = self.are_equal(rounded, exact, atol=unit / 2)
        return is_nearest or self.are_equal(rounded, exact, rtol="0.5")

    def are_equal(
        self, first: Node, second: Node, rtol: str = "1e-24", atol: Decimal | str = "0"
    ) -> bool:
        rule = Rule(self.symbols, Decimal(rtol), Decimal(atol))
        try:
            other = Sampled(second, rule)
            return first == second or (
                bool(other.first_turns) and agree(Sampled(first, rule), other)
            )
        except (Undefined, Undecided):
            return False

    def are_same(self, first: Reading[Formula], second: Reading[Formula]) -> bool:
        ours, theirs = first.value, second.value
        if first.text == second.text:
            return True
        if theirs.rivals or theirs.alternatives or theirs.is_proportional:
            return False
        with localcontext(context()):
            a, b = ours.readings[0], theirs.readings[0]
            return self.are_equal(a, b) or self._repeats(a, b)

    def is_rival(self, marked: Reading[Formula], later: Reading[Formula]) -> bool:
        is_named_alike = later.value.label in ("", marked.value.label)
        is_check = not later.value.label and bool(later.value.rivals)
        return is_named_alike and not is_check and not self.are_same(marked, later)

    def best_part(self, text: str, working: str) -> Reading[Formula] | None:
        """The last formula that is about the question, preferring those outside reasons."""
        if self.question.role in ("set", "list"):  # One member would be no guess at the whole.
            return super().best_part(text, working)
        text = self.prepare(text)
        try:
            parts = candidates(tokens_of(text, self.question), text, self.question)
        except Misread:
            return None
        if not self.symbols.domains:
            return next(self.readable(parts, working), None)
        best: tuple[int, Reading[Formula]] | None = None
        for reading in self.readable(parts, working):
            used = symbols_in(reading.value.readings[0])
            weight = len(used) + 3 * bool(used & self.about)
            if not best or weight > best[0] + 3:
                best = weight, reading
        return best[1] if best else None


class Number(Expression):
    """One number: in digits, in words, as a percentage or as arithmetic.

    `at_least` and `below` are patterns for remarks that set a limit on the answer, which is their
    last group. An answer that breaks its own limit goes to staff.
    """

    def __init__(
        self,
        *,
        label: str = "",
        words: str = "",
        prompt: str = "",
        unit: str = "",
        at_least: str = "(?!)",
        below: str = "(?!)",
    ) -> None:
        self.limits = [(re.compile(at_least), False), (re.compile(below), True)]
        super().__init__(_NO_SYMBOLS, label=label, words=words, prompt=prompt, unit=unit)

    def formula(self, text: str, working: str = "") -> Formula:
        formula = super().formula(text, working)
        tree = formula.readings[0]
        if has(tree, "distribution", "compare") or (
            has(tree, "list", "matrix") and _is_array(tree)
        ):
            raise Unreadable("One number is asked for.")
        given = formula.readings[0].name
        for pattern, is_below in self.limits if given.isdecimal() and len(text) > 9 else ():
            for match in pattern.finditer(self.prepare(text).lower()):
                if (int(given) < int(match[match.lastindex or 0])) != is_below:
                    raise Unreadable(f"“{match[0].strip(' .,;')[-60:]}” contradicts the answer.")
        return formula


class Shape(Expression):
    """The size of an array, as `n × d`, `n by d` or `(n, d)`. Its key is a list, as the last is."""

    def __init__(self, dimensions: str = "", *, prompt: str = "") -> None:
        words = "dimensions tensor array matrix vector"
        super().__init__(Symbols(whole=dimensions), words=words, prompt=prompt, role="list")
        self.asks_for_size, self.asked = True, self.asked._replace(is_shape=True)

    def prepare(self, text: str) -> str:
        text = re.sub(
            r"\b(?:has|have|is of) (?:the |an? )?(?:output )?(?:shape|size|dimensions?)(?: of)?\b",
            "is",
            text,
        )
        text = re.sub(r"(?:^|(?<=\bis ))an? (?=\S+ ?(?:×|x\b|-?by\b))", "", text)
        text = re.sub(r",? with (\w+) (?:channels|feature maps)\W*$", r" × \1", text)
        text = re.sub(r" rows(?:,| and| by) (\S+) columns\b", r" × \1", text)
        if " x " not in text and re.fullmatch(
            r"[^*×,+]*(?:\w+ ?\* ?)+\w+\W*|[^\W\dx](?:x[^\W\dx])+", text
        ):
            text = re.sub(r"\*|(?<=^\w)x|(?<=x\w)x", " × ", text)
        text = super().prepare(text)
        # In a tuple, × multiplies.
        is_tuple = re.search(r"[(\[][^()]*,", text)
        return text if is_tuple else re.sub(r"×|-by-|\bby\b", ", ", text)

    def formula(self, text: str, working: str = "") -> Formula:
        """A size of 1 may be there or not, and libraries differ on the order of three or more."""
        formula = super().formula(text, working)
        tree = formula.readings[0]
        if any(has(each, "transpose") for each in formula.readings):
            raise Unreadable("A shape cannot be transposed: give its sizes in order.")
        sizes = [size for size in (tree.args if tree.op == "list" else [tree]) if size != ONE]
        orders = [sizes or [ONE], [*sizes, ONE], [ONE, *sizes]]
        is_open = 2 < len(sizes) <= _MOST_AXES and not _AXES.search(self.prompt.text)
        orders += map(list, permutations(sizes) if is_open else ())
        others = [apply("list", *each) for each in orders]
        caveat = formula.caveat if tree.op == "list" else "The answer gives only one size."
        return replace(formula, unlikely=(*formula.unlikely, *others), caveat=caveat)


_NO_SYMBOLS = Symbols()


def _is_short(tree: Node) -> bool:
    """Whether a number has been cut to a few digits, as 102000 and 1.02e5 have."""
    return tree.op != "number" or not re.fullmatch(r"\d*[1-9]|\d{4,}\.\d*", tree.name)


def _is_array(tree: Node) -> bool:
    try:
        return not isinstance(evaluate(tree), Decimal)
    except (Undefined, Undecided):
        return True
