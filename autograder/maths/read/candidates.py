"""Find the formulas in a text of several sentences that may be its answer, for a suggestion."""

from autograder.maths.read import words
from autograder.maths.read.question import Question
from autograder.maths.read.tokens import Token, group_at, outermost

_ASIDE = frozenset("because since where with let not no if when for unless note check".split())
_RESUMING = words.CONSEQUENCES | {".", "we", "gives", "⇒"}
# Beside any other changing word, a formula is only part of what is said.
_APART = frozenset("if when else otherwise each every but without first second".split())


def candidates(tokens: list[Token], text: str, question: Question) -> list[str]:
    """Each run of mathematics and the end of each chain: the last that is stated comes first."""
    found: list[tuple[int, str]] = []
    run: list[Token] = []
    said, is_aside = [".", "."], False
    for at in [*outermost(tokens), len(tokens)]:
        token = tokens[at] if at < len(tokens) else Token("pause", ".", len(text))
        inside = group_at(tokens, at) if token.text == "(" and token.spaced else []
        is_remark = any(each.kind == "word" and each.text != "for" for each in inside)
        if token.kind not in ("word", "pause") and not is_remark:
            run.append(token)
            continue
        signs = [each for each in run if each.kind == "relation"]
        if run and not _is_bound(said, token) and (signs or said[-1] != "and"):
            end = token.position
            is_zero = signs and run[-1].text == "0" and run[-2] is signs[-1]
            if is_zero and (signs[1:] or question.symbols.domains):
                end = signs.pop().position  # It says that the answer is positive, or sets it to 0.
            is_alone = said[-1] in ".\n" and token.kind != "word"
            is_stated = bool(signs) or is_alone or words.leads_to_value(*said[-2:])
            rank = (
                is_stated
                + (is_alone and not signs)
                - 3 * (is_aside or token.text in ("when", "if"))
            )
            if signs and (signs[-1].text in "=≈∼∝←" or question.role == "bound"):
                found.append((rank, text[signs[-1].position + 1 : end]))
            found.append((rank, text[run[0].position : end]))
        said += [""] * bool(run) + [token.text]
        run, is_aside = [], token.text in _ASIDE or (is_aside and token.text not in _RESUMING)
    found.sort(key=lambda each: each[0])
    return [part for _, part in reversed(found)]


def _is_bound(said: list[str], following: Token) -> bool:
    before = said[-2:] if said[-1] in ("of", "the", "as", "to", "be") else said[-1:]
    beside = {*before, *{following.text} - {"not", "no"}} - _APART
    is_taken = said[-1] in words.PREPOSITIONS - {"of"} and not words.leads_to_value(*said[-2:])
    return is_taken or any(words.class_of(word) in words.CHANGING for word in beside)
