"""Whether code, or other text that is never read for answers, seems to hold some."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import Assignment, contents
from autograder.intake.answers.template import template_of, topics_of

# More words than this in a row, outside any function, are more than a note on the code.
_MAX_REMARK_WORDS = 80
# Comments, docstrings and strings.
_PROSE = re.compile(
    r'#.*|"""[^"]*(?:"(?!"")[^"]*)*"{0,3}|"[^"\n]*"'
    r"|'''[^']*(?:'(?!'')[^']*)*'{0,3}|'[^'\n]*'"
)
# For text in lower case: "answer" in several languages, a link to a document, or LaTeX.
_LABEL = re.compile(
    r"answers?(?: ?[:=]| to\b| \d|$)|written (?:ans|part|ques|prob|work)|ans ?:|proof\b|q\.?e\.?d\b"
    r"|overleaf\.com|(?:docs|drive)\.google|dropbox\.com"
    r"|antwort|réponse|respuesta|resposta|risposta|ответ|答|답|\\(?:frac|sum|boxed|partial|begin)\b",
    re.MULTILINE,
)
# These start at a line's end, which is far quicker to find than `^`. The first is a question's
# number with a value or more comment after it, since alone it only heads some code.
_NUMBERED = re.compile(
    r"\n[ \t#\"'*(]{0,12}(?=[qpe\d])(?:(?:q|question|prob(?:lem)?|exercise) ?\d\d?(?:\.\d)?[a-h]?\b"
    r"(?!\.\d)|\d\d? ?\(?[a-h][.):]\s)(?:.*[\d=]|.*\n[ \t]*[#(\d])"
)
_LISTED_VALUE = re.compile(
    r"\n[ \t#*(]{0,12}(?:\d\d?(?:\.\d)?[.):]|[a-h][.)]) {1,9}(?=[\w$(])(?!.*[a-z]{4})"
)
_DEFINITION = re.compile(r"\n(?:def|class|import|from) ")
_UNINDENTED = re.compile(r"\n(\S.*)")
_SENTENCE = re.compile(r"[^\W\d]{2,30} [^\W\d]{1,30} [^\W\d]{1,30} [^\W\d]{2}")


class Traces:
    """`given` is the handout's code, whose words are ordinary in a student's code too."""

    def __init__(self, template: str, ids: Sequence[str], given: str) -> None:
        self._given = set(map(str.strip, given.splitlines()))
        self._topics = template_of(template, tuple(ids)).topics - topics_of(given)
        names = [each.lower() for each in ids]
        forms = {each.replace(".", between) for each in names for between in "._- "}
        self._compounds = {each for each in forms if not each.isalpha() and each not in given}
        # Most code has none of these, which saves the slower searches.
        self._starts = {re.split("[ ._-]", each)[0] for each in self._compounds}
        self._words = {max(pair, key=len) for pair in self._topics}
        # A part of an id, such as `mean`, is an ordinary word unless it stands as a label.
        parts = _either({*names, *(part for each in names for part in each.split("."))})
        # But one such as `vc` in vc.line is no word at all.
        starts = {each.partition(".")[0] for each in names if "." in each[:4]}
        short = _either(starts - set(re.findall(r"[a-z]+", given)))
        self._heading = re.compile(
            rf"""(?m)^(?:[ \t]*#[#* ]*|[*"']{{0,3}})(?:{parts})[*"']{{0,3}}:"""
            rf"|## ?(?:{parts})\b|\b(?:{short})\b"
        )

    def in_data(self, start: bytes) -> bool:
        text = _lowered(start)
        return self._names_a_question(text) or bool(start.isascii() and self._heading.search(text))

    def in_code(self, source: bytes) -> bool:
        own = self._own(code := _lowered(source))
        if self._names_a_question(own) or _NUMBERED.search(own):
            return True
        if len(_LISTED_VALUE.findall(own)) > 1 or _has_essay(own):
            return True
        if any(map(own.__contains__, self._words)) and self._topics & topics_of(own):
            return True
        prose = self._own("\n".join(_PROSE.findall(code)))
        return bool(prose) and bool(self._heading.search(prose) or _LABEL.search(prose))

    def _names_a_question(self, text: str) -> bool:
        starts = tuple(filter(text.__contains__, self._starts))
        return any(
            re.search(rf"(?<![a-z\d]){re.escape(each)}(?![a-z\d])", text)
            for each in (self._compounds if starts else ())
            if each.startswith(starts) and each in text
        )

    def _own(self, text: str) -> str:
        own = [line for line in text.splitlines() if line.strip() not in self._given]
        return "\n".join(["", *own])


def traces_in(assignment: Assignment) -> Traces:
    questions = assignment.settings.questions
    ids = tuple(id_ for id_ in questions if not questions[id_].is_code)
    return _traces(assignment.answers_template, ids, assignment.template)


@lru_cache(maxsize=4)
def _traces(template: str, ids: tuple[str, ...], folder: Path) -> Traces:
    given = []
    for name, content in contents(folder).items():
        if name.endswith(notebooks.SUFFIX):
            with suppress(notebooks.InvalidNotebook):
                given.append(notebooks.as_module(content, name))
        elif name.endswith(".py"):
            given.append(content)
    return Traces(template, ids, _lowered(b"\n".join(given)))


def _either(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words))) or "(?!)"


def _lowered(content: bytes) -> str:
    """Without its zero bytes, UTF-16 can be searched too."""
    return content.replace(b"\0", b"").decode(errors="replace").lower()


def _has_essay(code: str) -> bool:
    """Whether there is a long passage outside the functions."""
    passages = _DEFINITION.split(code) if code.count(" ") > _MAX_REMARK_WORDS else ()
    return any(
        sum(line.count(" ") + 1 for line in _UNINDENTED.findall(each) if _SENTENCE.search(line))
        > _MAX_REMARK_WORDS
        for each in passages
    )
