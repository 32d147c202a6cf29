"""Read an author's key, by the kind of form that read the answer."""

from functools import lru_cache

from autograder.maths.forms.equation import Equation, Objective
from autograder.maths.forms.expression import Expression, Shape
from autograder.maths.judge.formula import Asked
from autograder.maths.printing import to_text
from autograder.maths.read.question import Role
from autograder.maths.read.remarks import without_reason
from autograder.maths.read.typography import normalise
from autograder.maths.symbols import Symbols
from autograder.maths.tree import Node
from autograder.reading import Unreadable

_CLAIMS = {"equation": Equation, "objective": Objective}


@lru_cache(maxsize=2048)
def read_keys(text: str, symbols: Symbols, asked: Asked) -> tuple[Node, ...]:
    """One formula with exactly one reading; or, if it has ±, two."""
    try:
        if asked.role in _CLAIMS:
            form: Expression = _CLAIMS[asked.role](symbols, " ".join(asked.unknowns))
            formula = form.formula(normalise(text))
            keys, is_bare = [formula.readings], not (formula.rivals or formula.alternatives)
        else:
            role: Role = (
                "set" if asked.role == "set" else "list" if asked.role == "list" else "value"
            )
            form = Expression(symbols, parts=" ".join(asked.parts), role=role)
            form = Shape(" ".join(symbols.domains)) if asked.is_shape else form
            statement = form.statement(normalise(text))
            chain, *others = statement.chains
            is_bare = not (chain.members[1:] or others or statement.conditions)
            is_bare &= not chain.is_proportional
            keys = [form.fitting(each.members[0].fair) for each in (chain, chain.other) if each]
    except Unreadable as error:
        raise ValueError(f"the key {text!r} cannot be read: {error}") from None
    if not is_bare or without_reason(text) != text:
        raise ValueError(
            f"the key {text!r} must be one formula. For an equation use the form Equation, and "
            "for a list use brackets"
        )
    for first, *rest in keys:
        if rest and (asked.role in _CLAIMS or not all(form.are_equal(first, x) for x in rest)):
            both = " or as ".join(dict.fromkeys(map(to_text, (first, rest[0]))))
            raise ValueError(
                f"the key {text!r} has more than one reading, as {both}: add brackets, or give "
                "the limits of a sum or the size of I"
            )
    return tuple(readings[0] for readings in keys)
