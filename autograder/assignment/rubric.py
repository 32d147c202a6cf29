"""Reads a question's `rubric` text as items that a marker can tick."""

import re
from dataclasses import dataclass
from fractions import Fraction

_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+")
_POINTS = r"(?P<points>[-−–+]?(?:\d+/[1-9]\d*|\d*[.,]?\d+))"
_UNIT = r"\s*(?:points?|pts?\.?|marks?)"
_CAP = re.compile(rf"(?:at most|no more than) {_POINTS}(?:{_UNIT})?:? (?=for|if|when|with)", re.I)
_WORTH = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{_POINTS}(?:(?:{_UNIT})?(?::\s|\s+(?=for |if ))|{_UNIT}\s+[-–—]\s)\s*(?P<text>.+)",
        rf"[(\[]{_POINTS}(?:{_UNIT}[)\]]|\]):?\s+(?P<text>.+)",
        rf"(?P<text>.+?)\s*[(\[]{_POINTS}{_UNIT}[)\]]\.?",
    )
]


@dataclass(frozen=True)
class Criterion:
    text: str
    # Below 0 for a deduction.
    points: Fraction
    # It earns nothing, and holds the mark down to `points`. Its text says so itself.
    is_cap: bool = False


@dataclass(frozen=True)
class Rubric:
    criteria: tuple[Criterion, ...]
    # The lines that name no points.
    guidance: str = ""

    @property
    def earnable(self) -> Fraction:
        """What ticking every item that earns points gives."""
        earning = (each.points for each in self.criteria if each.points > 0 and not each.is_cap)
        return sum(earning, Fraction(0))


def read_rubric(text: str, maximum: Fraction) -> Rubric:
    """A rubric that names no points is one criterion, worth the whole question."""
    criteria, guidance = [], []
    for line in _lines(text):
        if criterion := _criterion(line):
            criteria.append(criterion)
        else:
            guidance.append(line)
    if guidance and all(each.is_cap for each in criteria):
        return Rubric((Criterion("\n".join(guidance), maximum), *criteria))
    return Rubric(tuple(criteria), "\n".join(guidance))


def _lines(text: str) -> list[str]:
    """An indented line goes on with the one above it."""
    lines: list[str] = []
    for line in filter(str.strip, text.splitlines()):
        if lines and line[0].isspace() and not _criterion(line.strip()):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line.strip())
    return lines


def _criterion(line: str) -> Criterion | None:
    bullet = _BULLET.match(line)
    line = line[bullet.end() if bullet else 0 :]
    if cap := _CAP.match(line):
        return Criterion(line, abs(_number(cap["points"])), is_cap=True)
    found = next(filter(None, (pattern.fullmatch(line) for pattern in _WORTH)), None)
    return Criterion(found["text"], _number(found["points"])) if found else None


def _number(text: str) -> Fraction:
    return Fraction(re.sub("[−–]", "-", text).replace(",", "."))
