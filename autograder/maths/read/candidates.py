"""Find the formulas in a text of several sentences that may be its answer, for a suggestion."""

from collections.abc import Iterator

from autograder.maths.read import words
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import Token, group_at, outermost, spelt, split_at

_ASIDE = frozenset("because since where with let not no if when for unless note check".split())
_RESUMING = words.CONSEQUENCES | {".", "we", "gives", "⇒"}
# Beside any other changing word, a formula is only part of what is said.
_APART = frozenset("if when else otherwise each every but without first second".split())


def candidates(tokens: list[Token], text: str, question: Question) -> list[str]:
    """The text of each run of mathematics that is said to be a result, the likeliest first."""
    return [part for _, part in sorted(_runs(tokens, text, question), key=lambda run: -run[0])]


def _runs(tokens: list[Token], text: str, question: Question) -> Iterator[tuple[int, str]]:
    """Each run and the end of each chain, with how likely it is to be the answer."""
    outer = outermost(tokens)
    start, is_aside = None, False
    said = ["."]
    for count, at in enumerate([*outer, len(tokens)]):
        token = tokens[at] if at < len(tokens) else Token("pause", ".", len(text))
        inside = group_at(tokens, at) if token.text == "(" and token.spaced else []
        is_remark = any(each.kind == "word" and each.text != "for" for each in inside)
        if token.kind not in ("word", "pause") and not is_remark:
            start = at if start is None else start
            continue
        if start is not None:
            signs = [k for k in outer if start <= k < at and tokens[k].kind == "relation"]
            is_alone = (not start or token.text == "\n") and said[-1] in ".\n"
            is_said = bool(signs) or is_alone or said[-1] in words.LINKS or said[-1] in (":", "\n")
            weight = 4000 * is_said - 8000 * (is_aside or token.text in ("when", "if")) + count
            weight += 3000 * (is_alone and token.kind != "word" and not signs)
            end = token.position
            if (
                signs
                and spelt(tokens[signs[-1] + 1 : at]) == "0"
                and (signs[1:] or question.symbols.domains)
            ):
                # It says that the answer is positive, or sets it to 0.
                end = tokens[signs.pop()].position
            is_said |= tokens[at - 1].text == "%"
            if (is_said or _stands_out(said, token)) and not _is_bound(said, token):
                yield weight, text[tokens[start].position : end]
                if signs and signs[-1] + 1 < at and _has_result(tokens[start:at], question):
                    yield weight, text[tokens[signs[-1] + 1].position : end]
            said.append("")
        start = None
        said.append(token.text)
        is_aside = token.text in _ASIDE or (is_aside and token.text not in _RESUMING)


def _has_result(chain: list[Token], question: Question) -> bool:
    """The right side of an inequality, or of an equation in the question's symbols, is none."""
    signs = [chain[at].text for at in outermost(chain) if chain[at].kind == "relation"]
    if signs[-1] not in "=≈∼∝←":
        return question.role == "bound"
    named = [token.text for token in split_at(chain, "=")[0] if token.kind == "name"]
    is_formula = len(named) > 2 and question.symbols.stems.issuperset(set(named) - {"T", "I"})
    return len(signs) > 1 or not is_formula


def _stands_out(said: list[str], following: Token) -> bool:
    """Whether a run that no verb leads to is still a result: alone, or beside its noun."""
    if said[-1] in ".,;•⇒" or words.class_of(following.text) in words.MATTER:
        return True
    if said[-1] in words.PREPOSITIONS:
        is_amount = said[-1] == "of" and "a" in said[-4:]
        return is_amount or words.leads_to_value(said[-2], said[-1])
    return said[-1] in ("as", "at") or words.class_of(said[-1]) in words.MATTER


def _is_bound(said: list[str], following: Token) -> bool:
    before = said[-2:] if said[-1] in ("of", "the", "as", "to", "be") else said[-1:]
    beside = {*before, *{following.text} - {"not", "no"}} - _APART
    return any(words.class_of(word) in words.CHANGING for word in beside)
