"""Whether code, or other text that is never read for answers, seems to hold some."""

import re
from collections.abc import Sequence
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
# For text in lower case: "answer" in several languages, or LaTeX.
_LABEL = re.compile(
    r"answers?(?: ?[:=]| to\b| \d|$)|written (?:ans|part|ques|prob|work)|ans ?:|proof\b|q\.?e\.?d\b"
    r"|antwort|réponse|respuesta|resposta|risposta|ответ|答|답|\\(?:frac|sum|boxed|partial|begin)\b",
    re.MULTILINE,
)
# A question's number with a value or more comment after it. Alone, it only heads some code.
_NUMBERED = re.compile(
    r"(?m)^[ \t#\"'*(]{0,9}(?:(?:q|question|prob(?:lem)?|exercise) ?\d\d?(?:\.\d)?[a-h]?\b(?!\.\d)"
    r"|\d\d? ?\(?[a-h][.):]\s)(?:.*[\d=]|.*\n[ \t]*[#(\d])"
)
_ITEM = re.compile(r"\W{0,9}(?:\d\d?|[a-h])[.):]\s")
_SENTENCE = re.compile(r"[^\W\d]{2,30} [^\W\d]{1,30} [^\W\d]{1,30} [^\W\d]{2}")


class Traces:
    """`given` is the handout's code, whose words are ordinary in a student's code too."""

    def __init__(self, template: str, ids: Sequence[str], given: str) -> None:
        self._given = set(map(str.strip, given.lower().splitlines()))
        self._topics = template_of(template, tuple(ids)).topics - topics_of(given)
        names = [each.lower() for each in ids]
        forms = {each.replace(".", between) for each in names for between in "._"}
        self._compounds = {each for each in forms if not each.isalpha() and each not in given}
        # Most code has none of these, which saves the slower searches.
        self._starts = {each[:3] for each in self._compounds}
        self._words = {max(pair, key=len) for pair in self._topics}
        # An id such as `mean` is an ordinary word, unless it stands as a label.
        words = "|".join(re.escape(each) for each in names) or "(?!)"
        self._heading = re.compile(
            rf"""(?m)^[\s#*"']{{0,12}}(?:{words})[*"']{{0,3}}:|^\W{{0,9}}## ?(?:{words})\b"""
        )

    def names_a_question(self, text: str) -> bool:
        """`text` is in lower case."""
        return any(map(text.__contains__, self._starts)) and any(
            re.search(rf"(?<![a-z\d]){re.escape(each)}(?![a-z\d])", text)
            for each in filter(text.__contains__, self._compounds)
        )

    def in_code(self, code: str) -> bool:
        own = self._own(code := code.lower())
        if self.names_a_question(own) or _NUMBERED.search(own) or _has_essay(own):
            return True
        if any(map(own.__contains__, self._words)) and self._topics & topics_of(own):
            return True
        prose = self._own("\n".join(_PROSE.findall(code)))
        return bool(self._heading.search(prose) or _LABEL.search(prose))

    def _own(self, text: str) -> str:
        return "\n".join([line for line in text.splitlines() if line.strip() not in self._given])


def traces_in(assignment: Assignment) -> Traces:
    questions = assignment.settings.questions
    ids = tuple(id_ for id_ in questions if not questions[id_].is_code)
    return _traces(assignment.answers_template, ids, assignment.template)


@lru_cache(maxsize=4)
def _traces(template: str, ids: tuple[str, ...], folder: Path) -> Traces:
    given = []
    for name, content in contents(folder).items():
        if name.endswith(notebooks.SUFFIX):
            given.append(notebooks.as_module(content, name))
        elif name.endswith(".py"):
            given.append(content)
    return Traces(template, ids, b"\n".join(given).decode(errors="replace"))


def _has_essay(code: str) -> bool:
    """Whether there is a long passage, or a list of bare values, outside the functions."""
    words = values = 0
    for line in code.splitlines():
        if line[:1].isspace() or not line:
            continue
        if item := _ITEM.match(line):
            values += not re.search("[a-z]{4}", line[item.end() :])
        if _SENTENCE.search(line):
            words += line.count(" ") + 1
        elif line.startswith(("def ", "class ", "import ", "from ")):
            words = values = 0
        if words > _MAX_REMARK_WORDS or values > 1:
            return True
    return False
