"""Accounts for the text that is never read for answers: in code, in data and in output.

Such text is accounted for if it is a remark on code, what the code reads or prints, or a note.
Anything else may be the answer to a question that seems blank.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import Assignment, contents
from autograder.intake.answers.notes import (
    ELSEWHERE,
    FOR_A_QUESTION,
    is_note,
    states_a_result,
    without_citations,
)
from autograder.intake.answers.strays import POINTER
from autograder.intake.answers.template import template_of, topics_of, words_of

# Runs of comments, and strings.
PROSE = re.compile(
    r'(#.*(?:\n[ \t]*#.*)*|"""[^"]*(?:"(?!"")[^"]*)*"{0,3}|"[^"\n]*"'
    r"|'''[^']*(?:'(?!'')[^']*)*'{0,3}|'[^'\n]*')"
)
_NO_CODE_FOLLOWS = re.compile(r"\s*(?:\Z|(?<=\n)(?:import |from |if __))")
_BLANK_LINE = re.compile(r"[ \t\r]*\n[ \t\r]*\n")
# In code without its strings: a number that is only shown, and a named function or value.
_VALUE = r"(?:[-+*/.,\d ()\[\]\r]|True|False|\"\")+$"
_SHOWN = re.compile(r'(?:print\((?:"", )?|\n)\(*\d[-+*/.\d ()]*\r?$', re.MULTILINE)
_KEPT = re.compile(rf"\n(?:def (?!test)(\w+)|([a-zA-Z]\w*) = {_VALUE})", re.MULTILINE)
_LIST = re.compile(r"\n([a-zA-Z]\w*) = [\[({]")
# The next three are for text in lower case. This one is "answer" in several languages, a link to
# a document, or LaTeX.
_LABEL = re.compile(
    r"answers?(?: ?[:=]| to\b| \d|$)|written (?:ans|part|ques|prob|work)|ans(?<!\wans) ?:|proof\b"
    r"|q\.?e\.?d\b"
    r"|overleaf\.com|(?:docs|drive)\.google|dropbox\.com"
    r"|antwort|réponse|respuesta|resposta|risposta|ответ|答|답|\\(?:frac|sum|boxed|partial|begin)\b",
    re.MULTILINE,
)
# A question's number with a value or more comment after it, since alone it only heads some code.
# It starts at a line's end, which is far quicker to find than `^`.
_NUMBERED = re.compile(
    r"\n[ \t#\"'*({]{0,12}(?=[qpe\d])"
    r"(?:(?:q|question|prob(?:lem)?|exercise) ?\d\d?(?:\.\d)?[a-h]?\b(?!\.\d| ?[=,] ?[a-z_])"
    r"|\d\d? ?\(?[a-h](?:[.):,\"]| (?=\d)))(?:.*[\d=]|.*\n[ \t]*[#(\d])"
)
_LISTED_VALUE = re.compile(
    r"\n[ \t#*(]{0,12}(?:\d\d?(?:\.\d)?[.):]|[a-h][.)]) {1,9}(?=[\w$(])(?!.*[a-z]{4})"
)
# A line of Python that has been commented out.
_STATEMENT = re.compile(
    r"(?m)^[# \t]*(?:(?:import|def|return|print|raise)\b|from \S+ import"
    r"|(?:for|if|while|else)\b.*:\s*$|[^#\n]{0,80}?[a-z][._][a-z_]{2,40}[(\[]).*"
)
_ASSIGNMENT = re.compile(r"(?m)^[# \t]*[\w, ]{1,40}[-+*/]?= .*")
_NAME_SET = re.compile(r"(?m)^(?:def |class |\s*(?=\w+(?:, \w+)* = ))(\w+)")
# Nobody types more than this into a file of data.
_MAX_TYPED_BYTES = 4096
_MAX_VALUES = 200
_ESSAY_WORDS = 10


class Traces:
    """`given` is the handout's code, whose words are ordinary in a student's code too."""

    def __init__(self, template: str, ids: Sequence[str], given: str) -> None:
        blank = template_of(template, tuple(ids))
        self._given = set(map(str.strip, given.splitlines()))
        self._topics = blank.topics - topics_of(given)
        self._given_words = words_of(given)
        self._given_names = set(_NAME_SET.findall(given))
        given = given.lower()
        self._asked_words = blank.words | words_of(" ".join(re.findall(r"\\[a-z]+", template)))
        names = [each.lower() for each in ids]
        forms = {each.replace(".", between) for each in names for between in "._- "}
        forms |= {found[1] for each in names if (found := re.fullmatch(r"[a-z]+(\d+[a-h])", each))}
        self._compounds = {each for each in forms if not each.isalpha() and each not in given}
        # Most code has none of these, which saves the slower searches.
        self._starts = {re.split("[ ._-]", each)[0] for each in self._compounds}
        self._words = {max(pair, key=len) for pair in self._topics}
        # A part of an id, such as `mean`, is an ordinary word unless it stands as a label.
        parts = _either({*names, *(part for each in names for part in each.split("."))})
        self._set_part = re.compile(rf"""[\s"']({parts})["']? ?[:=] ?\d""")
        # But one such as `vc` in vc.line is no word at all.
        starts = {each.partition(".")[0] for each in names if "." in each[:4]}
        short = _either(starts - set(re.findall(r"[a-z]+", given)))
        self._heading = re.compile(
            rf"""(?m)^(?:[ \t]*#[#* ]*|[*"']{{0,3}})(?:{parts})[*"']{{0,3}}:"""
            rf"|## ?(?:{parts})\b|\b(?:{short})\b"
        )

    def in_data(self, content: bytes, is_used: bool) -> bool:
        """Whether data or a log may hold answers. `is_used` says that the code names its file."""
        text = self._own(_decoded(content[:_MAX_TYPED_BYTES] + content[_MAX_TYPED_BYTES:][-999:]))
        if text.count("\ufffd") > len(text) // 9:
            return self._names_a_question(text.lower())
        if len(content) > _MAX_TYPED_BYTES or is_used:
            return self.is_tied(text) or self._is_on_the_questions(text, set())
        return self.is_tied(text) or not self._stands_alone(text, set())

    def in_text(self, content: bytes) -> bool:
        """Whether a file of text, such as a README, is more than a note."""
        text = without_citations(_decoded(content))
        return (
            "\ufffd" in text
            or bool(POINTER.search(text.lower().replace(".py", "")))
            or not self.is_mere_note(text)
        )

    def in_output(self, cell: notebooks.Cell) -> bool:
        """Whether a cell works out an answer, and does not just try the handout's code or data."""
        if b'"text' not in bytes(cell.outputs):
            return False
        shown = "".join(each.shown for each in cell.texts())
        if self.is_tied(f"\n{shown}", is_typed=False):
            return True
        is_trial = not self._given_names.isdisjoint(re.findall(r"\w+", cell.source))
        is_magic = cell.source.lstrip().startswith(("!", "%"))
        return not (is_trial or is_magic or (shown and self.is_mere_note(shown)))

    def is_mere_note(self, text: str) -> bool:
        is_on_topic = len(words_of(text) & self._asked_words) > 1
        return is_note(text) and not (is_on_topic or self.is_tied(f"\n{text}"))

    def in_code(self, source: bytes) -> bool:
        """Whether any comment or string that the student added is more than a remark on code."""
        pieces = PROSE.split(text := _decoded(source))
        prose = self._own("\n".join(pieces[1::2]))
        if self.is_tied(self._own(text), is_typed=False) or (prose and self.is_tied(prose)):
            return True
        if "://" in prose or ELSEWHERE.search(prose):
            return True
        if self._has_idle_value('""'.join(pieces[::2]), text):
            return True
        if not prose:
            return False
        of_code = words_of(" ".join(pieces[::2]))
        for passage, is_apart in _passages(pieces):
            own, statements = _STATEMENT.subn("", self._own(passage))
            own = _ASSIGNMENT.sub("", own) if statements else own
            if (is_apart or FOR_A_QUESTION.search(own)) and not self._stands_alone(own, of_code):
                return True
            if self._is_on_the_questions(own, of_code) or self._is_an_essay(own, of_code):
                return True
        return False

    def is_tied(self, text: str, is_typed: bool = True) -> bool:
        """Whether a name, a label or a topic ties the text to the written questions.

        A label counts only in what a person has typed as prose, since code has an `answer =` too.
        """
        if self._names_a_question(text := text.lower()) or _NUMBERED.search(text):
            return True
        if len(_LISTED_VALUE.findall(text)) > 1 or len(set(self._set_part.findall(text))) > 1:
            return True
        if any(map(text.__contains__, self._words)) and self._topics & topics_of(text):
            return True
        return is_typed and bool(self._heading.search(text) or _LABEL.search(text))

    def _has_idle_value(self, code: str, whole: str) -> bool:
        """Whether it holds a value that no other code uses, and so is there for a reader."""
        lists = set(_LIST.findall(code)[:_MAX_VALUES]) - self._given_names
        if any(whole.count(name) == 1 for name in lists):
            return True
        names = {"".join(each) for each in _KEPT.findall(f"\n{code}")[:_MAX_VALUES]}
        idle = " ".join(name for name in names - self._given_names if whole.count(name) == 1)
        is_telling = (
            re.search(r"\d|(?<![a-z])ans", idle)
            or (words_of(idle) - self._given_words) & self._asked_words
        )
        return bool(is_telling or _SHOWN.search(code))

    def _stands_alone(self, text: str, of_code: set[str]) -> bool:
        """Whether text with no code beside it is about the code all the same, or is a note."""
        words = words_of(text)
        on_code, on_questions = self._sides(words, of_code)
        is_on_code = on_code > max(on_questions, len(words) // 8, 1)
        return is_on_code or (on_questions < 2 and is_note(text))

    def _is_on_the_questions(self, text: str, of_code: set[str]) -> bool:
        on_code, on_questions = self._sides(words_of(text), of_code)
        return on_questions - on_code > (1 if states_a_result(text) else 2)

    def _is_an_essay(self, text: str, of_code: set[str]) -> bool:
        """Whether it is too long for a remark that has so few of the code's words."""
        words = words_of(text)
        return len(words) >= _ESSAY_WORDS and self._sides(words, of_code)[0] <= len(words) // 3

    def _sides(self, words: set[str], of_code: set[str]) -> tuple[int, int]:
        """How many of the words only the code has, and how many only the written questions."""
        asked = words & self._asked_words
        return len((words - asked) & (of_code | self._given_words)), len(asked - of_code)

    def _names_a_question(self, text: str) -> bool:
        starts = tuple(filter(text.__contains__, self._starts))
        return any(
            re.search(rf"(?<![a-z\d]){re.escape(each)}(?![a-z\d])", text)
            for each in (self._compounds if starts else ())
            if each.startswith(starts) and each in text
        )

    def _own(self, text: str) -> str:
        text = without_citations(text)
        own = [line for line in text.splitlines() if line.strip() not in self._given]
        return "\n".join(["", *own])


def traces_in(assignment: Assignment) -> Traces:
    questions = assignment.settings.questions
    ids = tuple(id_ for id_ in questions if not questions[id_].is_code)
    graded = "".join(
        f"def {assignment.settings.function_of(id_)}\n" for id_ in questions if id_ not in ids
    )
    return _traces(assignment.answers_template, ids, assignment.template, graded)


@lru_cache(maxsize=4)
def _traces(template: str, ids: tuple[str, ...], folder: Path, graded: str) -> Traces:
    given = [graded.encode()]  # The template need not define all that is asked for.
    for name, content in contents(folder).items():
        if name.endswith(notebooks.SUFFIX):
            with suppress(notebooks.InvalidNotebook):
                given.append(notebooks.as_module(content, name))
        elif name.endswith(".py"):
            given.append(content)
    return Traces(template, ids, _decoded(b"\n".join(given)))


def _passages(pieces: list[str]) -> Iterator[tuple[str, bool]]:
    """Each comment or string, and whether it stands apart from any code."""
    for before, prose, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        start = before.rpartition("\n")[2]
        has_own_lines = not start.strip() if prose[0] == "#" else prose[:3] == 3 * prose[0]
        is_loose = _NO_CODE_FOLLOWS.match(after) or (not start and _BLANK_LINE.match(after))
        is_apart = has_own_lines and is_loose and not before.rstrip().endswith(":")
        if is_apart or " " in prose:
            yield prose, bool(is_apart)


def _either(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words))) or "(?!)"


def _decoded(content: bytes) -> str:
    """Without its zero bytes, UTF-16 can be searched too."""
    return content.replace(b"\0", b"").decode(errors="replace")
