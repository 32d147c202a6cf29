"""Put the values of an answer that has several in the order that the question gives them."""

import re
import unicodedata

from autograder.maths.read import names
from autograder.maths.read.labels import variable_of
from autograder.maths.read.quantities import name_of, quantity_of
from autograder.maths.read.words import names_for, nouns_for, sides

_DECORATION = re.compile(r"(?i)[\u0300-\u036f*]|_\{?(?:star|mle?|map|new|opt)\}?")
_SCRIPTED = re.compile(
    r"(?P<head>[^\W\d_])(?:\^\{?\w\}?)?(?:_\{?(?P<script>\w+)\}?|\((?P<inside>\w+)\))|(?P<bare>\w+)"
)
_COUNTING = "0123456789", "123456789", "xyz"
# These letters mean a quantity only where it is one of the parts.
_LETTERS = {"P": "precision", "R": "recall", "V": "variance", "Σ": "covariance", "Σ̂": "covariance"}


def places(labels: list[str], parts: tuple[str, ...], prompt: str) -> list[int] | None:
    """Where each part stands among the labels, if that is beyond doubt."""
    if len(labels) != len(parts):
        return None
    matches = [part_named(label, parts) for label in labels]
    heads, _, steps = zip(*(label.partition("_") for label in labels), strict=True)
    if not any(matches) and len({*steps}) == 1:  # x_3 and v_3 are x and v after three steps.
        matches = [part_named(head, parts) for head in heads]
    is_own = [not x and _is_new(label, prompt) for x, label in zip(matches, labels, strict=True)]
    if is_own.count(True) == 1 and len(left := set(parts) - set(matches)) == 1:
        matches[is_own.index(True)] = left.pop()  # One name of the student's own is the last part.
    if sorted(matches) == sorted(parts):
        return [matches.index(part) for part in parts]
    # Labels that are all alike say nothing, so the order must. Numbers tell only numbered parts.
    is_counted = is_numbered(labels) and is_numbered([*parts])
    is_in_order = len(set(labels)) == 1 or (is_counted and ("0" in labels[0]) <= ("0" in parts[0]))
    return list(range(len(parts))) if is_in_order and not any(matches) else None


def _is_new(label: str, prompt: str) -> bool:
    """Whether it is words that the question asks with, of which none is a quantity's name."""
    word = label.removesuffix("value").lower()
    is_known = names_for(word) or sides(word)[1]
    return word.isalpha() and word[:5] in prompt.lower() and word[4:] != "" and not is_known


def is_numbered(labels: list[str]) -> bool:
    """Whether they are like x_1, x_2, x_3, like x, y, or like the norms l_1, l_2, l_∞."""
    spelt = [names.unscripted(_plain(label)) for label in labels]
    spelt[-1] = re.sub("(?:∞|inf)$", str(len(spelt)), spelt[-1])
    differing = {"".join(each) for each in zip(*spelt, strict=False) if len({*each}) > 1}
    is_counting = len(differing) == 1 and any(x.startswith(min(differing)) for x in _COUNTING)
    return is_counting and len({*map(len, spelt)}) == 1


def is_as_listed(labels: list[str], asking: str) -> bool:
    """Whether they are like P(sun), P(rain), for a question that has "(sun, rain)"."""
    listed = ", ".join(re.sub(r"^\w[_(]\{?(.*?)[)}]?$", r"\1", label) for label in labels)
    named = ",? (?:and )?".join(" ?".join(map(re.escape, _letters(each))) for each in labels)
    is_named = all(labels) and re.search(rf"(?<!\w){named}(?!\w)", _letters(asking))
    return f"({listed})" in asking or bool(is_named)


def _letters(text: str) -> str:
    return re.sub(r"\\frac|[_{}()]|(?<=∂) ", "", text.replace("}{", "/"))


def part_named(label: str, parts: tuple[str, ...]) -> str:
    """The part b may be given as b(y), b^* or b̂."""
    plain = _plain(label)
    for text in (label, plain, re.sub("[()]", "", plain), re.split(r"[(\[]", plain)[0]):
        found = [p for p in parts if names.spelling(text) == p]
        found = found or [p for p in parts if _is_alike(names.spelling(text), _plain(p))]
        if len(found) == 1:
            return found[0]
    if variable := variable_of(label):
        found = [p for p in parts if variable in (p, p.removeprefix("d"), variable_of(p))]
        tops = {re.sub(r"\\frac|[_{}∂]", "", each)[:1] for each in (label, *found) if "∂" in each}
        return found[0] if len(found) == 1 and len(tops) < 2 else ""
    if (
        word := quantity_of(plain)
        or quantity_of(label)
        or _LETTERS.get(re.split(r"[_(\[]", label)[0], "")
    ) in parts:
        return word * ("square" not in name_of(plain).steps)
    # The part π may be given as π_m, and "sensitivity" as sens.
    stems = [part for part in parts if re.fullmatch(rf"{re.escape(part)}_\{{?[a-z,]+\}}?", plain)]
    stems += [part for part in parts if plain[2:] and part.startswith(plain.lower())]
    stems += [part for part in parts if part in nouns_for(plain.partition("_")[0]) and part[3:]]
    return stems[0] if len(stems) == 1 else _part_scripted(plain, parts)


def _part_scripted(label: str, parts: tuple[str, ...]) -> str:
    """The parts V(A) and V(B), or A and B, may be given as V_A, V^π(A) or just A."""
    heads = {part.rpartition("(")[0] for part in parts}
    found = _SCRIPTED.fullmatch(label)
    if (
        not found
        or len(heads) > 1
        or (found["head"] and not heads <= {"", names.HEADS.get(found["head"], found["head"])})
    ):
        return ""
    own = found["script"] or found["inside"] or found["bare"]
    return next((part for part in parts if part == own or part.endswith(f"({own})")), "")


def _is_alike(first: str, second: str) -> bool:
    return first == second or (len(first) > 2 and first.lower() == second.lower())


def _plain(name: str) -> str:
    return _DECORATION.sub("", unicodedata.normalize("NFD", name))
