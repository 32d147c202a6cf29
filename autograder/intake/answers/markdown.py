"""Gathers each question's answer from one Markdown text, with any doubt about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.assignment.settings import ANSWERS_FILE, COLLABORATORS
from autograder.intake.answers.headings import Splitter
from autograder.intake.answers.macros import UNREAD, Macros
from autograder.intake.answers.template import ANSWER_LABEL, Block, Template, template_of

MAX_ANSWER_LENGTH = 20_000

# A name, a date or a list of people is usual outside the questions. This is more than that.
_LOOKS_LIKE_WORK = re.compile(
    r"(?m)[$=^]|\\boxed|^\W{0,4}(?:Q?\d{1,2}[.):]|[a-h]\))\s|\A[\s\S]{300}"
)
_FINAL_ANSWER = re.compile(rf"(?im)^{ANSWER_LABEL.pattern}[*\s]*.*|\\boxed.*")
# For text in lower case. Each branch starts with a plain character, which keeps the search fast.
_POINTER = re.compile(
    r"!\[[^\]\n]{0,200}\][(\[]|!\[\[|<img\b|\\includegraphics|https?://"
    r"|\.(?:pdf|docx?|odt|tex|ipynb|md|txt|py|html?|png|jpe?g|heic|xlsx|csv)\b"
    r"|attach(?:ed|ment)|handwritten|see (?:above|below|question|problem|part)\b"
    r"| (?:(?<=\bsee )|(?<=\b[io]n )|(?<=\bto ))(?:the |my |our )?"
    r"(?:pdf|scan|photo|picture|notebook|write-?up|appendix|(?:page|pg?\.|figure|fig\.) ?\d+)\b"
)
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

    for block in blocks:
        own = blank.own_text(block)
        if len(own) <= MAX_ANSWER_LENGTH:
            own = blank.without_unfilled(macros.in_markdown(own))
        if not own and blank.is_marked_up(block):
            doubts[block.question] = f"The answer may be marked in the prompt, in {file}."
        if len(own) < 80 and _PLACEHOLDER.fullmatch(own):
            own = ""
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

    for block, own in written if set(ids) - set(texts) else []:
        questions, why = _also_answered(block, own, blank, has_headings=bool(seen))
        for question in set(questions) - set(texts):
            doubts.setdefault(question, f"{file} {why}.")

    typed = (source or text).replace("\\_", "_").lower()
    for question in set(ids) - seen - set(texts):
        name = question.lower()
        if name in typed and re.search(rf"(?<![\w\\.]){re.escape(name)}(?!\.?\w)", typed):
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
    return Answers(answers, doubts)


def _also_answered(
    block: Block, own: str, template: Template, has_headings: bool
) -> tuple[Sequence[str], str]:
    """The questions whose answers may be in or behind this text, though not under their heading."""
    every = list(template.ids.values())
    own = own[:MAX_ANSWER_LENGTH]
    is_stray = not (block.question or block.suspects)
    if found := UNREAD.search(own):
        return every, f"has {found[1]}, so the answer may be behind that"
    if block.question in ("", COLLABORATORS):
        if _POINTER.search(own.lower()):
            return every, "points to work that is elsewhere"
        is_work = _LOOKS_LIKE_WORK.search(_without_comments(own))
        if is_stray and block.section in template.sections and has_headings:
            return template.sections[block.section], "has text that is under no question's heading"
        if (is_work and not block.suspects) or (is_stray and not has_headings):
            return every, "has text that is under no question's heading"
    named = [template.ids.get(each.casefold(), "") for each in template.mention.findall(own)]
    return [*filter(None, named)], "names this question under another heading"


def _doubt_about(answer: str) -> str:
    if not answer:
        return "The whole answer is inside a comment."
    if len(answer) > MAX_ANSWER_LENGTH:
        return f"The answer is longer than {MAX_ANSWER_LENGTH:,} characters."
    if found := UNREAD.search(answer):
        return f"The answer has {found[1]}."
    # Working may point anywhere, so long as the final answer is typed here.
    if _POINTER.search(answer := answer.lower()):
        final = _FINAL_ANSWER.search(answer)
        if not final or _POINTER.search(final[0]):
            return "The answer points elsewhere, to a file, a page or a picture, so staff read it."
    return ""


def _without_comments(text: str) -> str:
    kept = []
    position = 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + len("-->")
    return "".join([*kept, text[position:]]).strip()
