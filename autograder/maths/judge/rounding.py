"""Numbers that are only close: when that is rounding, and when it hides a difference."""

from contextlib import suppress
from decimal import Decimal

from autograder.maths.judge.algebra import Likely, Undecided, Undefined
from autograder.maths.judge.comparison import EXACT, Sampled, agree, agree_at, common_turns
from autograder.maths.judge.evaluation import DIGITS
from autograder.maths.judge.matching import is_like
from autograder.maths.judge.sampling import MODERATE, POINTS
from autograder.maths.tree import Node, apply, has, last_digit, number, substitute, walk

IS_ROUNDED = "The answer is close, but it or the key has rounded numbers."
# Arithmetic on rounded numbers, such as ln(2.3)/2, strays further than they do.
ROUNDED, _WORKED = Decimal("0.01"), Decimal("0.03")
# A number with this many digits was printed by a program, and is as exact as a float can be.
_FLOAT_DIGITS, _FLOAT_ERROR = 12, Decimal("1e-11")
_INFINITY = number("∞")
_FINE_DIGITS, _FAR_OFF = 400, 3
_LENGTHENING = ("pow", "factorial", "binom")
_ARITHMETIC = frozenset({"number", "add", "neg", "mul", "star", "div", *_LENGTHENING})


def is_float_of(answer: Sampled, keys: list[Sampled]) -> bool:
    decimals = (node.name for node in walk(answer.tree) if node.op == "number" and "." in node.name)
    is_printed = any(len(digits.lstrip("0.")) > _FLOAT_DIGITS for digits in decimals)
    return is_printed and any(agree(answer, key.under(rtol=_FLOAT_ERROR)) for key in keys)


def rounded(answer: Sampled, key: Sampled, is_exact: bool = True) -> Sampled:
    """The key with the tolerance that the answer's decimals need, or an exact key's own."""
    trees = [answer.tree, key.tree]
    if not (digits := [digit for tree in trees[: 1 + is_exact] if (digit := last_digit(tree))]):
        return key
    wanted, unit = max(map(abs, key.first.values)), max(digits)
    if any(has(tree, "symbol") for tree in trees):
        # A rounded term matters most where the formula is near 0.
        return key.under(rtol=_WORKED, atol=wanted * ROUNDED / 10) if is_exact else key
    # Between two decimals of one length, the last digit is meant. Of several, it may be cut off.
    reach = "0" if digits[1:] == digits[:1] else "0.999" if wanted > 10 * unit else "0.5001"
    atol = max(unit * Decimal(reach) * any(answer.first.values), wanted * _FLOAT_ERROR)
    if key.shape and 0 in key.first.values:  # A share of 0 would allow for no rounding.
        atol = max(atol, wanted * key.rule.rtol)
    rtol = _WORKED if 0 < last_digit(answer.tree) < EXACT else ROUNDED if is_exact else EXACT
    return key.under(rtol=rtol, atol=atol)


def doubt_rounding(answer: Sampled, keys: list[Sampled], is_exact: bool) -> None:
    """Staff say whether a rounded number will do, if it is right to the digits that it shows."""
    for key in keys:
        if (loose := rounded(answer, key, is_exact)) is not key and is_like(answer, loose):
            raise Likely(IS_ROUNDED)
        if answer.tree.args and _is_within_digits(answer, key):
            raise Likely(IS_ROUNDED)


def _is_within_digits(answer: Sampled, key: Sampled) -> bool:
    """Whether rounding the formula's decimals accounts for its distance from the key."""
    decimals = {node for node in walk(answer.tree) if node.op == "number" and "." in node.name}
    if not has(answer.tree, "symbol"):  # In arithmetic, 0.9 and 0.02 are given, and not rounded.
        decimals = {node for node in decimals if len(node.name.lstrip("0.")) > 1}
    if not decimals or answer.shape != key.shape or answer.is_piecewise:
        return False
    ends = ({node: number(Decimal(node.name) + last_digit(node) / 2)} for node in decimals)
    moved = [answer.like(substitute(answer.tree, end)) for end in ends]
    with suppress(Undefined, Undecided, ArithmeticError):
        for turn in (turns := [*common_turns(answer, key)]):
            samples = (each.at(turn).values for each in (answer, key, *moved))
            for ours, theirs, *others in zip(*samples, strict=False):
                reach = sum(abs(other - ours) for other in others) * (1 + _WORKED)
                if abs(ours - theirs) > reach + key.rule.atol + key.rule.rtol * abs(theirs):
                    return False
        return bool(turns)
    return False


def doubt_last_digits(answer: Sampled, keys: list[Sampled]) -> None:
    """2^100 and 2^100 - 1 share more digits than are compared."""
    together = apply("add", *(each.tree for each in (answer, *keys)))
    if not _is_arithmetic(together) or not has(together, *_LENGTHENING):
        return
    ours, *theirs = (x.measure(x.points(0), _FINE_DIGITS).values[0] for x in (answer, *keys))
    noise = (abs(ours) + 1).scaleb(DIGITS - _FINE_DIGITS)
    if not any(ours == value or abs(ours - value) <= noise for value in theirs):
        raise Undecided("The answer differs from the key, but only in its last digits.")


def doubt_lost_terms(answer: Sampled, keys: list[Sampled]) -> None:
    """At every point, 1 - e^(-100n) is 1 to more digits than are compared."""
    ours = _lost_terms(answer)
    is_cut_off = has(answer.tree, "sum", "integral") and all(
        _INFINITY in walk(key.tree) and _INFINITY not in walk(answer.tree) for key in keys
    )
    if is_cut_off or all(key.is_typed and _lost_terms(key) != ours for key in keys):
        raise Undecided("The answer may differ from the key in a term that is very small.")


def _lost_terms(formula: Sampled) -> set[str]:
    """The share that each term has of its sum, if that is always too small to show."""
    sums = (node for node in walk(formula.tree) if node.op == "add" and _is_exponential(node))
    lost = set()
    for total in sums:
        with suppress(Undefined, Undecided, ArithmeticError):
            for term in total.args:
                share = formula.like(apply("div", term, total))
                first = share.at(0).values[0]
                shares = (share.at(turn).values[0] for turn in formula.first_turns)
                if 0 < abs(first) < EXACT and all(abs(each) < EXACT for each in shares):
                    lost.add(f"{first:.6e}")
    return lost


def _is_exponential(tree: Node) -> bool:
    powers = (node.args[-1] for node in walk(tree) if node.op in ("exp", "pow"))
    numbers = (node.name for power in powers for node in walk(power) if node.op == "number")
    return has(tree, "symbol") and any(len(digits) > 1 for digits in numbers)


def doubt_tolerance(answer: Sampled, keys: list[Sampled]) -> None:
    """A tolerance is for rounding, but lets other differences through as well."""
    is_rounded = any(last_digit(each.tree) or not each.is_typed for each in (answer, *keys))
    exact = (key.under(rtol=EXACT, atol=Decimal(0)) for key in keys)
    is_fraction = has(answer.tree, "div", "symbol") and not is_rounded
    if is_fraction and not any(is_like(answer, key) for key in exact):  # 1/101 for 1/102.
        raise Likely("The answer is within the tolerance, but it is exact and not the key.")
    is_relative = has(answer.tree, "symbol") and answer.rule.rtol > EXACT
    if is_relative and all(_strays(answer, key) for key in keys):  # The slope of 0.4 x + 100.
        raise Undecided("The answer is within the tolerance only where its symbols are small.")


def _is_arithmetic(tree: Node) -> bool:
    return tree.op in _ARITHMETIC and "." not in tree.name and all(map(_is_arithmetic, tree.args))


def _strays(answer: Sampled, key: Sampled) -> bool:
    turns = answer.defined(key.defined(range(MODERATE, POINTS)))
    loose = key.under(rtol=_FAR_OFF * key.rule.rtol)
    return sum(not agree_at(answer, loose, turn) for turn in turns) > _FAR_OFF
