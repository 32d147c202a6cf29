"""Accounts for the text of an answers file, where some questions seem blank.

Text under a question's heading is accounted for if it is one answer, and to that question. Text
under no such heading is accounted for if it is a note. Anything else may answer a blank question.
This goes by shape alone; `blanks` then looks inside what is accounted for.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from autograder.assignment.settings import COLLABORATORS
from autograder.intake.answers.macros import UNREAD
from autograder.intake.answers.notes import is_note
from autograder.intake.answers.template import (
    ANSWER_LINE,
    Block,
    Template,
    topics_of,
    words_of,
)

# For text in lower case. Each branch starts with a plain character, which keeps the search fast.
POINTER = re.compile(
    r"!\[[^\]\n]{0,200}\][(\[]|!\[\[|<img\b|\\includegraphics|https?://"
    r"|\.(?:pdf|docx?|odt|tex|ipynb|md|txt|py|html?|png|jpe?g|heic|xlsx|csv)\b"
    r"|attach(?:ed|ment)|handwritten|see (?:above|below|question|problem|part)\b"
    r"| (?:(?<=\bsee )|(?<=\b[io]n )|(?<=\bto ))(?:the |my |our )?"
    r"(?:pdf|scan|photo|picture|notebook|write-?up|appendix|(?:page|pg?\.|figure|fig\.) ?\d+)\b"
)
# A page that no file of the submission shows, and that may answer anything.
_LINK = re.compile(r"https?://|data:image/|attachment:")
_FENCED = re.compile(r"(?s)```.*?```")
# A rule, a heading that is no subheading, or a question's number.
_NEW_START = re.compile(
    r"(?im)^(?:#{1,2} (?!\W*(?:proof|step|case|solution|answer|claim|lemma|conclusion|final))"
    r"|(?<=\n\n)[-*_]{3,}$|#+ *\d\d?[a-h]?\W*$"
    r"|(?:for|back to) the (?:earlier|previous|next|other|last) (?:one|question|problem)"
    r"|.{0,99}\bfor (?:part \(?[a-h]\b|\(?[a-h]\))"
    r"|[#*(<!% -]{0,9}(?:(?:q|question|problem|exercise) ?\d|\d\d?\(?[a-h][.):][ *]))"
)
_ITEM = re.compile(r"(?m)^[#*( ]{0,6}(?:[Pp]art ([a-h\d])\b|(\d\d?|[a-h])[.):][ *])")
_MATRIX = re.compile(
    r"(?s)(?:\$\$\s*)?\\begin.{0,999}?\\end\{\w+\}(?:\s?\$\$)?|[\[|](?:(?!\n\n).){0,999}[\]|]"
)
# A second line or clause, or a sentence.
_SAYS_MORE = re.compile(r"\S[^\S\n]*\n\s*\S|; |[a-z]{2},? [a-z]{2,20} [a-z]{2}")


def also_answered(
    block: Block, own: str, template: Template, seen: set[str], blanks: set[str]
) -> tuple[Sequence[str], str]:
    """The questions whose answers may be in or behind this text, though not under their heading."""
    every = list(template.ids.values())
    is_stray = not (block.question or block.suspects)
    is_aside = block.question in ("", COLLABORATORS)
    if found := UNREAD.search(own):
        return every, f"has {found[1]}, so the answer may be behind that"
    if POINTER.search(own.lower()) if is_aside else _LINK.search(own):
        return every, "points to work that is elsewhere"
    if is_stray and block.section in template.sections and seen and is_note(own):
        return template.sections[block.section], "has text that is under no question's heading"
    if is_aside and not block.suspects:
        is_on_topic = topics_of(own) & template.topics or len(words_of(own) & template.words) > 1
        if is_on_topic or not is_note(own) or (is_stray and not seen):
            return every, "has text that is under no question's heading"
    questions = [template.ids.get(each.casefold(), "") for each in template.mention.findall(own)]
    if block.suspects and not block.question:
        questions += blanks - seen
    if not is_aside:
        questions += _past_one_answer(block.question, own, template, seen, blanks)
    return questions, f"may answer this under {block.question or 'another heading'}"


def _past_one_answer(
    question: str, own: str, template: Template, seen: set[str], blanks: set[str]
) -> Iterator[str]:
    """The questions that the text may go on to, by its shape."""
    every = list(template.ids.values())
    wants_a_value = template.wants_a_value(question)
    if _starts_anew(_FENCED.sub("", own)):
        yield from every
    following = list(takewhile(blanks.__contains__, every[every.index(question) + 1 :]))
    finals = max(len(ANSWER_LINE.findall(own)), own.count(r"\boxed"))
    plain = _MATRIX.sub("M", own)
    if finals > 1 or (wants_a_value and _goes_on(plain)):
        section = template.section_of.get(question)
        yield from (each for each in blanks if template.section_of.get(each) == section)
        yield from following[: max(finals - 1, 1)]
    if finals < 2 and not _SAYS_MORE.search(ANSWER_LINE.sub("", plain)):
        return
    yield from _kin(question, every)
    headless = list(takewhile(lambda each: each not in seen, following))
    yield from headless if finals > 1 or len(_ITEM.findall(own)) > 1 else headless[:finals]


def _starts_anew(text: str) -> bool:
    """Whether it has a label that no single answer needs. A list of steps starts at 1 or a."""
    items = _ITEM.findall(text)
    is_first_line = len(items) == 1 and _ITEM.match(text)
    if items and "".join(items[0]) not in ("0", "1", "a") and not is_first_line:
        return True
    return bool(_NEW_START.search(text))


def _goes_on(text: str) -> bool:
    """Whether there is another paragraph or clause after the final answer."""
    final = ANSWER_LINE.split(text)
    return len(final) > 1 and bool(re.search(r"\n\n|; +[a-z]{2}", final[-1].strip("*_ \n")))


def _kin(question: str, every: list[str]) -> list[str]:
    """As vc.line, vc.line.points and vc.line.why are, or grad_w0 and grad_w1."""
    stem = min((each for each in every if f"{question}.".startswith(f"{each}.")), key=len)
    kin = [each for each in every if f"{each}.".startswith(f"{stem}.")]
    if "_" in question[-3:]:
        kin += [each for each in every if each[:-1] == question[:-1]]
    return kin
