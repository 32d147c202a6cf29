"""Units that change a number's size, and which of them a question means."""

import re
from collections.abc import Sequence

from autograder.maths.tree import LN2, ONE, PI, TWO, Node, apply, last_digit, number

# The size of each unit, beside the others that measure the same thing.
_FAMILIES: list[dict[str, Node]] = [
    {"nat": ONE, "bit": LN2, "hartley": Node("log", (number(10),), "ln")},
    {"radian": number(180), "degree": PI},
    *(
        {unit: number(size) for unit, size in family.items()}
        for family in (
            {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600, "day": 86400},
            {"byte": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9},
            {"byte": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30},
            {"mm": 0.001, "cm": 0.01, "meter": 1, "metre": 1, "km": 1000},
            {"cent": 1, "dollar": 100},
        )
    ),
]
_NAMES = "|".join(dict.fromkeys(unit for family in _FAMILIES for unit in family))
_AFTER_A_VALUE = re.compile(
    rf"(?i)(?:[\d)}}]|\bin|\b[A-Za-z] ) *({_NAMES})(?:s|(?<!second))\b(?! of freedom)"
)
_ANYWHERE = re.compile(rf"(?i)\b({_NAMES})s?\b")
BASES = {"bit": r"base.(?:2|two)|\blog ?_?\{?2|\blg\b", "nat": r"base.e\b|natural log|\bln\b"}


def unit_of(answer: str) -> str:
    match = _AFTER_A_VALUE.search(answer)
    return match[1].lower() if match else ""


def units_asked(declared: str, prompt: str) -> frozenset[str]:
    """Those that the author declared, or else those that the prompt speaks of."""
    text = re.sub(r"(?i)\b([kmg])(?:ilo|ega|iga)byte", r"\1b", declared or prompt)
    named = {unit.lower() for unit in _ANYWHERE.findall(text)}
    named |= {"%"} if re.match(r"%|per ?cent", declared) else set()
    if not declared and named.isdisjoint(BASES):
        named = named | {unit for unit, cue in BASES.items() if re.search(cue, prompt)}
    return frozenset(named)


def is_sure(unit: str, asked: frozenset[str], keys: Sequence[Node] = ()) -> bool:
    """Whether the key can be in no other unit. If nothing else says so, its logarithms may."""
    if unit == "bit" and not asked.isdisjoint(("byte", "kb", "mb", "gb")):
        return False
    if keys and unit in BASES and asked.isdisjoint(BASES):
        bases = {base for key in keys for base in _bases(key)}
        # An entropy that is a plain fraction is in bits.
        return bases == {unit} if bases else unit == "bit" and not any(map(last_digit, keys))
    return all(asked.intersection(family) == {unit} for family in _FAMILIES if unit in family)


def _bases(tree: Node) -> set[str]:
    if (tree.op, tree.name) == ("div", "log"):
        return {"bit" if tree.args[1].args == (TWO,) else ""}
    return {"nat"} if tree.op == "log" else set().union(*map(_bases, tree.args))


def conversions(value: Node, unit: str) -> list[Node]:
    """The value in each other unit that measures the same thing."""
    return [
        apply("div", apply("mul", value, family[unit]), size)
        for family in _FAMILIES
        if unit in family
        for other, size in family.items()
        if other != unit
    ]
