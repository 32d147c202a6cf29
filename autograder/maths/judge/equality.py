"""The checks that a formula equals a key: exactly, within a tolerance, or up to constants."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal, localcontext
from functools import lru_cache

from autograder.maths.forms.keys import read_keys
from autograder.maths.judge.algebra import Likely, Misfit, Undecided, Undefined
from autograder.maths.judge.comparison import EXACT, Factor, Rule, Sampled
from autograder.maths.judge.conventions import doubt_conventions
from autograder.maths.judge.doubts import (
    doubt_constants,
    doubt_kind,
    doubt_open_form,
    doubt_overlap,
    doubt_shape,
    doubt_sign,
)
from autograder.maths.judge.equations import require_solutions, same_solutions
from autograder.maths.judge.evaluation import context
from autograder.maths.judge.formula import Asked, Formula
from autograder.maths.judge.matching import in_form_of, is_any, is_like
from autograder.maths.judge.objectives import same_problem, to_minimise
from autograder.maths.judge.reasons import Mistakes, difference, slip, why_undefined
from autograder.maths.judge.relations import doubt_relations
from autograder.maths.judge.rounding import (
    doubt_last_digits,
    doubt_lost_terms,
    doubt_rounding,
    doubt_tolerance,
    is_float_of,
)
from autograder.maths.judge.sampling import Point
from autograder.maths.judge.units import is_sure
from autograder.maths.tree import Node, has
from autograder.reading import Doubt
from autograder.verdict import Verdict

# A formula, or a function that computes the value at a point.
Key = str | Callable[[Point], Decimal]


def equal(
    formula: Formula,
    *keys: Key,
    mistakes: Mapping[str, str] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
) -> Verdict:
    """Right if equal to any key, or within `atol` + `rtol` times its size.

    `mistakes` maps a wrong formula to the hint that it earns.
    """
    if min(rtol or 0, atol or 0) < 0:
        raise ValueError("a tolerance cannot be negative")
    rule = Rule(formula.symbols, max(Decimal(str(rtol or 0)), EXACT), Decimal(str(atol or 0)))
    if formula.asked.unknowns:
        return _judge_claim(formula, keys, _pairs(mistakes), rule)
    return _judge(formula, keys, _pairs(mistakes), rule, is_exact=rtol is None and atol is None)


def equal_up_to_constants(
    formula: Formula,
    *keys: Key,
    variables: str,
    factor: Factor = "none",
    mistakes: Mapping[str, str] | None = None,
) -> Verdict:
    """As `equal`, but for terms free of `variables`, and perhaps a positive factor.

    The factor may be a plain "number", or "any" formula that is free of the variables.
    """
    varied = frozenset(formula.symbols.variables(variables))
    rule = Rule(formula.symbols, variables=varied, allows_term=True, factor=factor)
    return _judge(formula, keys, _pairs(mistakes), rule)


def proportional(
    formula: Formula, *keys: Key, variables: str, mistakes: Mapping[str, str] | None = None
) -> Verdict:
    """As `equal`, but for a positive factor that is free of `variables`."""
    varied = frozenset(formula.symbols.variables(variables))
    rule = Rule(formula.symbols, variables=varied, factor="any")
    return _judge(formula, keys, _pairs(mistakes), rule)


def _pairs(mistakes: Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    return tuple((mistakes or {}).items())


# Much of a class gives the same formula.
@lru_cache(maxsize=2048)
def _judge(
    formula: Formula,
    keys: tuple[Key | Node, ...],
    mistakes: tuple[tuple[str | Node, str], ...],
    rule: Rule,
    is_exact: bool = True,
) -> Verdict:
    if not keys:
        raise ValueError("a check needs at least one key")
    if formula.asked.unknowns:
        raise ValueError("an Equation or an Objective is checked by equal")
    asked = formula.asked

    def decide(reading: Node) -> Verdict:
        doubt_open_form(reading, rights)
        answer = Sampled(in_form_of(rights[0], reading, formula), rule)
        try:
            if _is_right(answer, rights, is_exact):
                return Verdict.right()
        except Undefined as failure:
            doubt_conventions(answer, rights, asked)
            doubt_shape(answer, rights[0])
            doubt_constants(answer, rights)
            return Verdict.wrong(why_undefined(failure, rights[0], answer))
        hint = next((hint for wrong, hint in known if is_like(answer, wrong)), "")
        if is_exact or not hint:
            doubt_rounding(answer, rights, is_exact)
        return Verdict.wrong(hint or _why_wrong(answer, rights, known, asked))

    def decide_in_proportion(reading: Node) -> Verdict:
        problem = "The answer is given only up to a factor."
        raise Likely(problem) if decide(reading).credit else Undecided(problem)

    with localcontext(context()):
        rights = [sampled for key in keys for sampled in _keys(key, rule, asked)]
        known = _mistakes(mistakes, rule, asked)
        is_loose = formula.is_proportional and rule.factor == "none"
        verdict = formula.judge(decide_in_proportion if is_loose else decide)
    return _in_its_unit(verdict, formula, [key.tree for key in rights if key.is_typed])


def _is_right(answer: Sampled, keys: list[Sampled], is_exact: bool) -> bool:
    if is_any(answer, keys):
        (doubt_last_digits if is_exact else doubt_tolerance)(answer, keys)
        if is_exact:
            doubt_lost_terms(answer, keys)
        if has(answer.tree, "cases"):
            doubt_overlap(answer)
        return True
    return is_exact and is_float_of(answer, keys)


def _why_wrong(answer: Sampled, keys: list[Sampled], known: Mistakes, asked: Asked) -> str:
    """Raises Undecided if the answer may be right after all."""
    doubt_conventions(answer, keys, asked)
    doubt_shape(answer, keys[0])
    doubt_kind(answer, keys)
    doubt_sign(answer, keys[0])
    doubt_constants(answer, keys)
    if asked.is_shape and all(answer.shape != key.shape for key in keys):
        return f"The answer has too {'few' if answer.shape < keys[0].shape else 'many'} sizes."
    found = slip(answer, keys, known)
    for key in keys:
        doubt_relations(answer, key, asked.prompt, is_slip=found is not None)
    return found or difference(answer, keys, known, asked.parts)


def _in_its_unit(verdict: Verdict, formula: Formula, keys: Sequence[Node] = ()) -> Verdict:
    if verdict.credit and formula.unit and not is_sure(formula.unit, formula.asked.units, keys):
        problem = f"The answer is in {formula.unit}s, and the key may not be."
        return Doubt(None, problem, likely=verdict)
    return verdict


@lru_cache(maxsize=512)
def _judge_claim(
    formula: Formula, keys: tuple[Key, ...], mistakes: tuple[tuple[str, str], ...], rule: Rule
) -> Verdict:
    symbols, asked = formula.symbols, formula.asked
    texts = [key for key in keys if isinstance(key, str)]
    if not keys or len(texts) < len(keys):
        raise ValueError("an Equation or an Objective needs at least one key, and each as text")
    rights = [read_keys(text, symbols, asked)[0] for text in texts]
    known = [(read_keys(wrong, symbols, asked)[0], hint) for wrong, hint in mistakes]

    def judge_equation(claim: Node) -> Verdict:
        verdict = same_solutions(claim, rights, known, rule, asked)
        if verdict.credit and claim.op == "or":
            alone = (replace(formula, readings=(each,), unlikely=()) for each in claim.args)
            if any(each.judge(judge_equation).credit for each in alone):
                raise Undecided("The answer offers more than one claim.")
        return verdict

    if asked.role == "equation":
        with localcontext(context()):
            for key, text in zip(rights, texts, strict=True):
                require_solutions(key, text, symbols, asked.unknowns)
            if (unsure := _in_its_unit(Verdict.right(), formula)).credit is None:
                return Verdict.undecided(unsure.feedback)
            return formula.judge(judge_equation)
    if not all(key.name for key in rights):
        raise ValueError("the key of an Objective must start with argmin or argmax")
    rule = Rule(symbols, variables=frozenset(asked.unknowns), allows_term=True, factor="any")

    def judge_objective(objective: Node) -> Verdict:
        plain = Formula(symbols, (objective,), asked=Asked(prompt=asked.prompt))
        wrongs = tuple((to_minimise(tree, rights[0].name), hint) for tree, hint in known)
        return _judge(plain, tuple(map(to_minimise, rights)), wrongs, rule)

    with localcontext(context()):
        for key in rights:
            _keys(to_minimise(key), rule, asked)
        return formula.judge(lambda tree: same_problem(tree, rights, rule, judge_objective))


@lru_cache(maxsize=256)
def _mistakes(mistakes: tuple[tuple[str | Node, str], ...], rule: Rule, asked: Asked) -> Mistakes:
    return [
        (Sampled(tree, rule), hint)
        for wrong, hint in mistakes
        for tree in (read_keys(wrong, rule.symbols, asked) if isinstance(wrong, str) else [wrong])
    ]


@lru_cache(maxsize=2048)
def _keys(key: Key | Node, rule: Rule, asked: Asked) -> list[Sampled]:
    """A key with ± is two keys. One that fails is the author's fault, never the student's."""
    sources = read_keys(key, rule.symbols, asked) if isinstance(key, str) else (key,)
    keys = [Sampled(source, rule) for source in sources]
    for sampled in keys:
        try:
            if not sampled.first_turns:
                sampled.at(0)
        except Misfit:
            raise ValueError(f"the shapes in the key {key!r} do not fit") from None
        except (Undefined, Undecided) as error:
            raise ValueError(f"the key {key!r} has no value on its domain. {error}") from None
    return keys
