"""Whether an answer is one of several formulas, apart from what is only a way of writing."""

from functools import lru_cache

from autograder.maths.judge.comparison import Sampled, agree
from autograder.maths.judge.evaluation import Undecided, Undefined
from autograder.maths.tree import (
    apply,
    free_indices,
    has,
    swapped,
)


def is_any(answer: Sampled, keys: list[Sampled]) -> bool:
    doubt = None
    for key in keys:
        try:
            # A plain list is neither a row nor a column.
            if key.tree and key.tree.op == "list" and answer.tree and has(answer.tree, "matrix"):
                row = Sampled(apply("transpose", answer.tree), answer.rule)
                if agree(row, key):
                    return True
            if agree(with_index_of(key, answer), key):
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


def with_index_of(key: Sampled, answer: Sampled) -> Sampled:
    """One free index is as good as another: g_i for g_j."""
    if not (key.tree and answer.tree and len(wanted := _free_indices(key.tree)) == 1):
        return answer
    if len(given := free_indices(answer.tree)) != 1 or given == wanted:
        return answer
    return Sampled(swapped(answer.tree, *given, *wanted), answer.rule)


_free_indices = lru_cache(maxsize=512)(free_indices)
