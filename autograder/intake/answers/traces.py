"""Accounts for the text that is never read for answers: in code, in data and in output.

Its shape has to show a purpose: a remark on code, a trial, what code reads or prints, or a note.
What has none may answer any blank. The rest become passages, which are tried on each blank in turn.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import Assignment, contents
from autograder.intake.answers.markdown import split_answers
from autograder.intake.answers.notes import ELSEWHERE, FOR_A_QUESTION, is_note, without_citations
from autograder.intake.answers.passages import Passage
from autograder.intake.answers.strays import POINTER
from autograder.intake.answers.template import template_of, words_of
from autograder.intake.outline import (
    PROSE,
    Outline,
    defined,
    handout,
    needed_by,
    not_tied_to,
    operations,
)
from autograder.sandbox.salvage import MAX_PARSED_BYTES, parsed

_NO_CODE_FOLLOWS = re.compile(r"\s*(?:\Z|(?<=\n)(?:import |from |if __))")
_BLANK_LINE = re.compile(r"[ \t\r]*\n[ \t\r]*\n")
# The next two are for text in lower case. This one is "answer" in several languages, a link to a
# document, or LaTeX.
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
# A line of Python that has been commented out.
_STATEMENT = re.compile(
    r"(?m)^[# \t]*(?:(?:import|def|return|print|raise)\b(?! [a-z]+ [a-z]+ [a-z])|from \S+ import"
    r"|(?:for|if|while|else)\b.*:\s*$|[^#\n]{0,80}?[a-z][._][a-z_]{2,40}[(\[]).*"
)
_ASSIGNMENT = re.compile(r"(?m)^[# \t]*[\w, ]{1,40}[-+*/]?= .*")
# A value that stands alone, is printed, or has a name that nothing uses, is there for a reader.
_LITERAL = re.compile(
    r"\n[ \t]{0,99}(?:#[# ]{0,99}(?:return )?)?(?:(?:\w+\.)?(\w+) ?=|print\()?"
    r"""(?! {2})((?:[-+*/.,:\d ()\[\]{}]|True|False|"[^"\n]*"|'[^'\n]*'){1,600})(?=#|\n|$)"""
)
_MODULES = ".py", ".py.txt", ".py~"
# Nobody types more than this into a file of data.
_MAX_TYPED_BYTES = 4096
# A cell's output that is longer is a table or a log.
_MAX_SHOWN_LINES = 5


class Stray(Exception):
    """Some text has no purpose that can be shown."""


class Traces:
    def __init__(
        self,
        template: str,
        model: str,
        rubrics: dict[str, str],
        folder: Path,
        graded: Sequence[str],
    ) -> None:
        """`rubrics` has every written question, and `graded` the names that code must define."""
        self._template, self._model, self._rubrics = template, model, rubrics
        self.blank = template_of(template, tuple(rubrics))
        self._handout = handout(folder)
        self._files = {
            path: _lines(_decoded(e)) for path, e in contents(folder).items() if _is_small(e)
        }
        given = "\n".join([*graded, *(each.text for each in self._handout.values())])
        self._given = _lines("\n".join([given, *PROSE.findall(given)]))
        self._given_words = words_of(given)
        self._graded = {part for name in graded for part in name.split(".")}
        names = [each.lower() for each in rubrics]
        forms = {each.replace(".", between) for each in names for between in "._- "}
        forms |= {found[1] for each in names if (found := re.fullmatch(r"[a-z]+(\d+[a-h])", each))}
        self._ids = {each for each in forms if not each.isalpha() and each not in given.lower()}
        # Most code has none of these, which saves the slower search.
        self._starts = {re.split("[ ._-]", each)[0] for each in self._ids}

    @cached_property
    def words_of_answers(self) -> dict[str, set[str]]:
        """Each question's words, with those of its model answer and rubric. They are secret."""
        models = split_answers(self._model, list(self._rubrics), self._template).answers
        return {
            id_: self.blank.words_by[id_] | words_of(f"{rubric} {models.get(id_, '')}")
            for id_, rubric in self._rubrics.items()
        }

    def in_data(self, content: bytes, is_used: bool) -> bool:
        """Whether data or a log has no purpose. `is_used` says that the code names its file."""
        text = self._own(_decoded(content[:_MAX_TYPED_BYTES] + content[_MAX_TYPED_BYTES:][-999:]))
        if text.count("\ufffd") > len(text) // 9:
            return self._names_a_question(text.lower())
        if len(content) > _MAX_TYPED_BYTES or is_used:
            on_topic = Passage("", text, self._given_words).speaks_of(self.blank.words)
            return self.is_labelled(text) or bool(on_topic)
        return self.is_labelled(text) or not self._stands_alone(text, self._given_words)

    def in_text(self, content: bytes) -> bool:
        """Whether a file of text, such as a README, is more than a note."""
        text = without_citations(_decoded(content))
        return (
            "\ufffd" in text
            or bool(POINTER.search(text.lower().replace(".py", "")))
            or not self.is_mere_note(text)
        )

    def is_mere_note(self, text: str) -> bool:
        is_on_topic = len(words_of(text) & self.blank.words) > 1
        return is_note(text) and not (is_on_topic or self.is_labelled(f"\n{text}"))

    def is_labelled(self, text: str, is_prose: bool = True) -> bool:
        """Whether it names a question or, in prose, calls itself an answer."""
        if self._names_a_question(text := text.lower()) or _NUMBERED.search(text):
            return True
        return is_prose and bool(_LABEL.search(text))

    def in_code(self, content: bytes) -> bool:
        """Whether some of it has no purpose."""
        try:
            list(self.of_code("", Outline.of("", content)))
        except Stray:
            return True
        return False

    def of_file(self, path: str, content: bytes) -> Iterator[Passage]:
        """The passages of a module, or of a file so small that it may have been typed."""
        if path.lower().endswith(_MODULES):
            yield from self.of_code(path, Outline.of(path, content))
        elif _is_small(content) and "\ufffd" not in (text := without_citations(_decoded(content))):
            name = path.rpartition("/")[2]
            given = [
                lines for each, lines in self._files.items() if f"/{each}".endswith(f"/{name}")
            ]
            own = (e for e in text.splitlines() if not any(e.strip() in lines for lines in given))
            yield Passage(f"in {path}", "\n".join(own), self._given_words)

    def of_output(self, path: str, cell: notebooks.Cell) -> Iterator[Passage]:
        shown = "".join(each.shown for each in cell.texts())
        if self._names_a_question(shown.lower()):
            raise Stray
        if shown.strip().count("\n") < _MAX_SHOWN_LINES:
            yield Passage(f"in {path}", shown, self._given_words)

    def of_code(self, path: str, code: Outline) -> Iterator[Passage]:
        """The comments, strings and spare statements that the student added."""
        if len(code.text) > MAX_PARSED_BYTES:
            raise Stray
        place, pieces = f"in {path}", PROSE.split(code.text)
        prose, own = self._own("\n".join(pieces[1::2])), self._own(code.text)
        if self.is_labelled(own, is_prose=False) or (prose and self.is_labelled(prose)):
            raise Stray
        if "://" in prose or ELSEWHERE.search(prose):
            raise Stray
        try:
            yield from (
                Passage(place, ast.unparse(e), self._given_words) for e in self._spare(code)
            )
        except (RecursionError, ValueError):  # Code that is too deep, or a number too long.
            raise Stray from None
        if literals := _LITERAL.findall(own):
            uses = Counter(re.findall(r"\w+", code.text))
            yield from (
                Passage(place, e.replace('"', "")) for name, e in literals if uses[name] < 2
            )
        if not prose and code.is_sound:
            return
        home = self._given_words | words_of(" ".join(pieces[::2]))
        if not code.is_sound:  # The fault may be an answer, typed as it is.
            yield Passage(place, _ASSIGNMENT.sub("", _STATEMENT.sub("", own)), home)
        for passage, is_apart in _prose_in(pieces):
            said, statements = _STATEMENT.subn("", typed := self._own(passage))
            said = _ASSIGNMENT.sub("", said) if statements else said
            if (is_apart or FOR_A_QUESTION.search(said)) and not self._stands_alone(said, home):
                raise Stray
            yield Passage(place, said, home)
            yield Passage(place, "\n".join(map(_beside_code, _STATEMENT.findall(typed))), home)

    def _spare(self, code: Outline) -> list[ast.stmt]:
        """The statements that neither help nor try out the handout's code. None may calculate."""

        def untied(needed: set[str]) -> list[ast.stmt]:
            steps = not_tied_to(needed | self._given_names, code.loose_steps(needed))
            return [each for each in steps if ast.dump(each) not in self._given_steps]

        # Most files need no more than this quick look.
        if not untied(self._graded):
            return []
        # What another module may call is a helper, and a step on an argument has no value yet.
        spare = untied(needed_by(self._graded, [code]))
        nodes = (node for each in code.script for node in ast.walk(each))
        arguments = {each.arg for each in nodes if isinstance(each, ast.arg)}
        if any(any(operations(each, ())) for each in not_tied_to(arguments, spare)):
            raise Stray
        return spare

    @cached_property
    def _given_names(self) -> set[str]:
        steps = (each for code in self._handout.values() for each in code.script)
        return self._graded | {name for each in steps for name in defined(each)}

    @cached_property
    def _given_steps(self) -> set[str]:
        return {each for code in self._handout.values() for each in code.dumps}

    def _stands_alone(self, text: str, home: set[str]) -> bool:
        """Whether text with no code beside it is about the code all the same, or is a note."""
        words = words_of(text)
        asked = words & self.blank.words
        on_code, on_questions = len((words - asked) & home), len(asked - home)
        is_on_code = on_code > max(on_questions, len(words) // 8, 1)
        return is_on_code or (on_questions < 2 and is_note(text))

    def _names_a_question(self, text: str) -> bool:
        starts = tuple(filter(text.__contains__, self._starts))
        return any(
            re.search(rf"(?<![a-z\d]){re.escape(each)}(?![a-z\d])", text)
            for each in (self._ids if starts else ())
            if each.startswith(starts) and each in text
        )

    def _own(self, text: str) -> str:
        text = without_citations(text)
        own = [line for line in text.splitlines() if line.strip() not in self._given]
        return "\n".join(["", *own])


def traces_in(assignment: Assignment) -> Traces:
    settings = assignment.settings
    questions = settings.questions.items()
    rubrics = tuple((id_, each.rubric) for id_, each in questions if not each.is_code)
    graded = tuple(settings.function_of(id_) for id_, each in questions if each.is_code)
    texts = assignment.answers_template, assignment.model_answers
    return _traces(*texts, rubrics, assignment.template, graded)


@lru_cache(maxsize=4)
def _traces(
    template: str,
    model: str,
    rubrics: tuple[tuple[str, str], ...],
    folder: Path,
    graded: tuple[str, ...],
) -> Traces:
    return Traces(template, model, dict(rubrics), folder, graded)


def _prose_in(pieces: list[str]) -> Iterator[tuple[str, bool]]:
    """Each comment or string, and whether it stands apart from any code."""
    for before, prose, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        start = before.rpartition("\n")[2]
        has_own_lines = not start.strip() if prose[0] == "#" else prose[:3] == 3 * prose[0]
        is_loose = _NO_CODE_FOLLOWS.match(after) or (not start and _BLANK_LINE.match(after))
        is_apart = has_own_lines and is_loose and not before.rstrip().endswith(":")
        yield prose, bool(is_apart)


def _beside_code(line: str) -> str:
    """The remark on a line that is commented out; or all of it, if it only starts like Python."""
    code, _, remark = line.lstrip("# \t").partition("#")
    is_python = code.rstrip().endswith(tuple(":,([")) or parsed(code.encode())
    return remark if is_python else line


def _is_small(content: bytes) -> bool:
    return len(content) <= _MAX_TYPED_BYTES


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.splitlines()))


def _decoded(content: bytes) -> str:
    """Without its zero bytes, UTF-16 can be searched too."""
    return content.replace(b"\0", b"").decode(errors="replace")
