"""Gathers each question's answer from one Markdown text, with any doubt about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.assignment.settings import ANSWERS_FILE, COLLABORATORS
from autograder.intake.answers.headings import Splitter
from autograder.intake.answers.macros import UNREAD, Macros
from autograder.intake.answers.notes import without_citations
from autograder.intake.answers.passages import Passage
from autograder.intake.answers.strays import POINTER, also_answered
from autograder.intake.answers.template import (
    ANSWER_LINE,
    FINAL_ANSWER,
    Block,
    Template,
    template_of,
)

MAX_ANSWER_LENGTH = 20_000

_NOBODY = re.compile(r"(?i)^no(?:ne)?\b(?=[.,!]|$)")
# What people leave where an answer is still to come.
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*(?:(?:final )?answer\W*:[\W_]*)?(?:\\(?:boxed|text\w*)\{[\W_]*)*"
    r"(?:to[- ]?do|tbd|tba|fixme|wip|(?:(?:type|put|write|enter) )?(?:your )?"
    r"(?:answer|solution) here|\.{3}|…|\?+|_{3,})[\s*_$`.!:>)}\]]*"
)


@dataclass(frozen=True)
class Answers:
    """The student's own text by question id, and why staff must look at some questions."""

    answers: dict[str, str]
    doubts: dict[str, str]
    # All that the student typed, if some question is blank.
    passages: Sequence[Passage] = field(default=(), compare=False)


def split_answers(
    text: str, ids: Sequence[str], template: str, file: str = ANSWERS_FILE, source: str = ""
) -> Answers:
    """Finds each answer in `text`. Nothing that a student wrote is lost without a doubt raised.

    `source` is what the student typed, where `text` was made from it.
    """
    blank = template_of(template, tuple(ids))
    splitter = Splitter(blank)
    blocks = splitter.split(text)
    macros = Macros()
    macros.in_markdown(template)
    texts: dict[str, list[str]] = {}
    doubts: dict[str, str] = {}
    seen: set[str] = set()
    written: list[tuple[Block, str]] = []
    unplaced: dict[str, str] = {}

    for block in blocks:
        own = typed = blank.own_text(block)
        if len(own) <= MAX_ANSWER_LENGTH:
            own = blank.without_unfilled(macros.in_markdown(own))
        if len(own) < 80 and _PLACEHOLDER.fullmatch(own):
            own = ""
        if doubt := _doubt_about_prompt(block, typed, own, blank):
            marked = [block.question] if block.question else blank.sections.get(block.section, [])
            (doubts if own else unplaced).update(dict.fromkeys(marked, f"{doubt}, in {file}."))
        if block.suspects and not own:  # The heading itself may hold the answer.
            unplaced |= dict.fromkeys(block.suspects, block.doubt)
        if block.question in seen:
            block.suspects = [block.question, *block.suspects]
            block.doubt = f"The heading {block.question} appears more than once in {file}."
            if own or block.question in texts:
                doubts[block.question] = block.doubt
        if block.question:
            seen.add(block.question)
        if own:
            written.append((block, own))
            doubts.update(dict.fromkeys(block.suspects, block.doubt))
            for question in {block.question, *block.suspects} - {""}:
                texts.setdefault(question, []).append(own)

    passages = []
    if (blanks := set(ids) - set(texts)) - {COLLABORATORS}:
        for block, own in written:
            place = f"under {block.question}" if block.question else f"in {file}"
            own = without_citations(own[:MAX_ANSWER_LENGTH])
            own = _NOBODY.sub("", own) if block.question == COLLABORATORS else own
            home = blank.words_by.get(block.question, set())
            passages.append(Passage(place, own, home, block.question))
            questions, why = also_answered(block, own, blank, seen, blanks)
            for question in blanks.intersection(questions):
                unplaced.setdefault(question, f"{file} {why}.")
        typed = (source or text).replace("\\_", "_").lower()
        for question in blanks:
            if question in unplaced:
                doubts.setdefault(question, unplaced[question])
            elif _is_named_astray(question, typed, template, has_heading=question in seen):
                doubts.setdefault(question, f"{file} names this question, but not in a heading.")

    if splitter.gave_up:
        cut_short = [splitter.cut.question, *splitter.cut.suspects] if splitter.cut else []
        for question in ids:
            if question in cut_short or question not in texts:
                doubts.setdefault(question, f"{file} has too many lines or headings to be read.")

    answers: dict[str, str] = {}
    for question, parts in texts.items():
        whole = "\n\n".join(parts)
        visible = blank.without_unfilled(_without_comments(whole)) if "<!--" in whole else whole
        if doubt := _doubt_about(visible):
            doubts.setdefault(question, doubt)
        answers[question] = UNREAD.sub(r"[\1]", visible or whole)[:MAX_ANSWER_LENGTH]
    return Answers(answers, doubts, passages)


def _doubt_about_prompt(block: Block, typed: str, own: str, template: Template) -> str:
    """`own` is what was `typed`, without placeholders. A filled `Answer:` line settles it."""
    if own[:2] in ("- ", "– ") and own == block.lines[0]:
        return "The dash after the heading may be a minus sign"
    if (own and not block.question) or not template.is_marked_up(block, typed, is_blank=not own):
        return ""
    label = ANSWER_LINE.search(own)
    is_settled = label and not _PLACEHOLDER.fullmatch(own[label.start() :][:80])
    return "" if is_settled else "The answer may be marked in the prompt"


def _is_named_astray(question: str, typed: str, template: str, has_heading: bool) -> bool:
    name = question.lower()
    # An id such as `mean` is an ordinary word in other answers.
    if typed.count(name) <= has_heading or (has_heading and name.isalpha()):
        return False
    mention = re.compile(r"{0}(?<![\w\\.]{0})(?!\.?\w)".format(re.escape(name)))
    expected = max(len(mention.findall(template.lower())), 1) if has_heading else 0
    return len(mention.findall(typed)) - typed.count(f"label{{{name}}}") > expected


def _doubt_about(answer: str) -> str:
    if not answer:
        return "The whole answer is inside a comment."
    if len(answer) > MAX_ANSWER_LENGTH:
        return f"The answer is longer than {MAX_ANSWER_LENGTH:,} characters."
    if found := UNREAD.search(answer):
        return f"The answer has {found[1]}."
    # Working may point anywhere, so long as the final answer is typed here.
    if POINTER.search(answer := answer.lower()):
        final = FINAL_ANSWER.search(answer)
        if not final or POINTER.search(final[0]):
            return "The answer points elsewhere, to a file, a page or a picture, so staff read it."
    return ""


def _without_comments(text: str) -> str:
    kept = []
    position = 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + len("-->")
    return "".join([*kept, text[position:]]).strip()
