"""Whether an answer is one of several formulas, apart from what is only a way of writing."""

import re

from autograder.maths.judge.algebra import Likely, Undecided, Undefined
from autograder.maths.judge.comparison import Sampled, agree
from autograder.maths.judge.formula import Asked, Formula
from autograder.maths.read.arrays import as_array
from autograder.maths.tree import Node, apply, free_indices, has, swapped

_IN_PERCENT = re.compile(r"(?i)\b(?:in|as an?|what) (?:%|per ?cent)|\(%\)")


def is_any(answer: Sampled, keys: list[Sampled]) -> bool:
    doubt = None
    for key in keys:
        try:
            # A plain list is neither a row nor a column.
            is_list = key.tree.op == "list" and has(answer.tree, "matrix")
            if is_list and agree(answer.like(apply("transpose", answer.tree)), key):
                return True
            if agree(_with_index_of(key, answer) if key.rule.symbols.counts else answer, key):
                return True
        except Undecided as error:
            doubt = error
    if doubt:
        raise doubt
    return False


def is_like(answer: Sampled, other: Sampled) -> bool:
    """Whether the two surely agree."""
    try:
        return bool(other.first_turns) and is_any(answer, [other])
    except (Undefined, Undecided):
        return False


def _with_index_of(key: Sampled, answer: Sampled) -> Sampled:
    """In a list of numbers, one free index is as good as another: g_i for g_j."""
    if len(key.indices) == 1 == len(answer.indices) and answer.indices != key.indices:
        return answer.like(swapped(answer.tree, *answer.indices, *key.indices))
    return answer


def _in_percent(key: Sampled, reading: Node, asked: Asked) -> Node:
    """Where the key is the 87.5 of 87.5%, the sign is only the answer's unit."""
    cue = _IN_PERCENT.search(asked.prompt)
    if not (cue or "%" in asked.units) or has(key.tree, "percent") or key.shape:
        return reading
    is_large, is_quotient = key.first.values[0] > 1, has(key.tree, "div")
    if is_quotient and not is_large and "%" not in asked.units:
        return reading
    if not is_quotient and (is_large or "%" in asked.units):
        return reading.args[0] if reading.op == "percent" else reading
    if is_like(key.like(reading), key):
        raise Likely("The answer is right if the key is a fraction, and not a percentage.")
    return reading


def in_form_of(key: Sampled, reading: Node, formula: Formula) -> Node:
    """The reading with the key's index; or as a whole, if the key has none."""
    if any(
        each.op == "percent" and not has(each, "div") for each in (reading, *formula.unlikely[-1:])
    ):
        return _in_percent(key, reading, formula.asked)
    is_density = reading.op == "normal" and reading.args[0].op == "symbol"
    if is_density and key.tree.name == "N":  # N(y | m, v) says whose distribution it is.
        return key.tree._replace(args=reading.args[1:])
    if not key.is_typed or not formula.symbols.shapes or formula.symbols.counts:
        return reading
    given, wanted = free_indices(reading), key.indices
    if given and not wanted and given == set(formula.indices):
        # ∂L/∂w_j = … gives every entry of the gradient.
        axes = sum(size > 1 for size in key.shape)
        return (
            axes == len(given) and as_array(reading, formula.indices, formula.symbols)
        ) or reading
    given, wanted = given - wanted, wanted - given
    if (
        len(given) != 1
        or len(wanted) != 1
        or not (given | wanted).isdisjoint(formula.symbols.indices)
    ):
        return reading
    # The x_i of a question about ∂z_i/∂W_ij is not its x_j.
    prompt, [letter] = formula.asked.prompt, given
    is_unused = prompt and not re.search(rf"[_{{(,ijk ]{letter}(?![a-hl-z])", prompt)
    is_named = letter in formula.indices and wanted.isdisjoint(formula.indices)
    return swapped(reading, letter, *wanted) if is_unused or is_named else reading
