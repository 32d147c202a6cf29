"""Reads every file of a submission that holds written answers, and puts the answers together."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

from autograder import notebooks
from autograder.assignment.folder import Assignment
from autograder.assignment.settings import ANSWERS_FILE, COLLABORATORS
from autograder.errors import NotText
from autograder.intake.answers.macros import UNREAD
from autograder.intake.answers.markdown import Answers, split_answers
from autograder.intake.answers.passages import Passage
from autograder.intake.answers.template import ANSWER_LABEL, template_of
from autograder.intake.answers.tex_reader import tex_as_markdown
from autograder.intake.answers.tex_writer import tex_template
from autograder.intake.answers.traces import Stray, traces_in
from autograder.intake.outline import Outline
from autograder.model import Submission

MAX_SOURCES = 10
_MAX_LINE_LENGTH = 500
_MAX_SEARCHED_LENGTH = 200_000

# A comment or a line with no command in it, or whoever is named as the author.
_TYPED = re.compile(r"(?:^[%\s]*|%+ *|\\author\{)([^\\%]+)$")
# Colab adds this to a notebook that it saves on GitHub.
_BADGE = re.compile(r'<a href="https://colab[^<]+<img [^<]+"Open In Colab"/></a>')


def is_source(path: str) -> bool:
    """Whether `read_answers` reads this file of a submission."""
    is_hidden = any(part[:1] == "." and part != ".." for part in path.split("/"))
    is_readable = path.lower().endswith((".tex", notebooks.SUFFIX))
    return path == ANSWERS_FILE or (is_readable and not is_hidden)


def read_answers(submission: Submission, assignment: Assignment) -> Answers:
    """A question that is neither answered nor in doubt was left blank."""
    questions = assignment.settings.questions
    ids = [*(id_ for id_ in questions if not questions[id_].is_code), COLLABORATORS]
    if doubt := submission.doubts.get(ANSWERS_FILE):
        return Answers({}, dict.fromkeys(ids, doubt))
    paths = sorted(
        filter(is_source, submission.files), key=lambda p: (p != ANSWERS_FILE, len(p), p)
    )
    read = {
        path: _read(path, submission.files[path], ids, assignment) for path in paths[:MAX_SOURCES]
    }
    if_blank = submission.doubts_if_blank.get(ANSWERS_FILE, "")
    if unread := paths[MAX_SOURCES:]:
        if_blank = f"Only {MAX_SOURCES} files were searched for answers, and not {unread[0]}."

    answers: dict[str, str] = {}
    doubts: dict[str, str] = {}
    for id_ in ids:
        texts = {path: each.answers[id_] for path, each in read.items() if id_ in each.answers}
        # Where one file has the answer, it is no matter that another may lack it.
        reasons = [read[path].doubts.get(id_) for path in texts or read]
        if len(texts) > 1 and len(set(map(_gist, texts.values()))) > 1:
            answers[id_] = "\n\n".join(f"In {path}:\n\n{text}" for path, text in texts.items())
            reasons.insert(0, f"{' and '.join(texts)} answer this differently. Keep only one.")
        elif texts:
            answers[id_] = next(iter(texts.values()))
        else:
            reasons.append(if_blank)
        if id_ != COLLABORATORS and (reason := next(filter(None, reasons), None)):
            doubts[id_] = reason
    blanks = [id_ for id_ in ids if id_ not in {*answers, *doubts, COLLABORATORS}]
    passages = [passage for each in read.values() for passage in each.passages]
    found = Answers(answers, doubts, passages)
    return _with_other_files(found, blanks, submission, assignment) if blanks else found


def _with_other_files(
    found: Answers, blanks: list[str], submission: Submission, assignment: Assignment
) -> Answers:
    """Adds their passages or, if some text in them has no purpose, puts the blanks in doubt."""
    traces, passages = traces_in(assignment), list(found.passages)
    read = {content for path, content in submission.files.items() if is_source(path)}
    room = _MAX_SEARCHED_LENGTH - sum(len(each.text) for each in passages)
    if unseen := [path for path in submission.left_out if path.endswith(".py")]:
        return _with_doubt(found, blanks, f"This is blank, but the work may be in {unseen[0]}.")
    for path, content in submission.files.items():
        try:
            new = [] if content in read else list(traces.of_file(path, content))
            passages += new
            if (room := room - sum(len(each.text) for each in new)) < 0:
                raise Stray
        except Stray:
            return _with_doubt(found, blanks, f"This is blank, but the work may be in {path}.")
    return replace(found, passages=[each for each in passages if each.text.strip()])


def _read(path: str, content: bytes, ids: list[str], assignment: Assignment) -> Answers:
    try:
        if path == ANSWERS_FILE:
            return split_answers(_decoded(path, content), ids, assignment.answers_template)
        if path.lower().endswith(notebooks.SUFFIX):
            return _read_notebook(path, content, ids, assignment)
        return _read_tex(path, _decoded(path, content), ids, assignment)
    except (NotText, notebooks.InvalidNotebook) as error:
        return Answers({}, dict.fromkeys(ids, error.reason))


def _read_tex(path: str, text: str, ids: list[str], assignment: Assignment) -> Answers:
    # A part of another document may rely on its macros, or be a draft that it leaves out.
    is_whole = PurePosixPath(path).stem.lower().startswith("answers") or r"\documentclass" in text
    markdown = tex_as_markdown(text) if is_whole else ""
    if _has_headings(markdown, ids):
        found = split_answers(markdown, ids, _blank_tex(tex_template(assignment)), path, text)
        around = _around_the_document(text, tex_template(assignment))
        why = f"The answer may be in {path}, outside its document."
        if traces_in(assignment).is_labelled(around):
            return _with_doubt(found, ids, why)
        return replace(found, passages=[*found.passages, Passage(f"in {path}", around)])
    cause = UNREAD.search(markdown)
    why = f"has {cause[1]}" if cause else "is not a whole document with the questions' headings"
    return Answers({}, dict.fromkeys(ids, f"The answer may be in {path}, which {why}."))


def _read_notebook(path: str, content: bytes, ids: list[str], assignment: Assignment) -> Answers:
    cells = [c for c in notebooks.read_cells(path, content) if not _BADGE.fullmatch(c.source)]
    blank = assignment.answers_template
    given: set[str] = set()
    for original in sorted(assignment.template.glob(f"*{notebooks.SUFFIX}")):
        originals = notebooks.read_cells(original.name, original.read_bytes())
        given |= {cell.source for cell in originals}
        if _has_headings(text := notebooks.markdown_of(originals), ids):
            blank = text
    found = Answers({}, {})
    unread = [cell for cell in cells if cell.source not in given or not cell.source.strip()]
    if _has_headings(text := notebooks.markdown_of(cells), ids):
        found = split_answers(text, ids, blank, path)
        unread = [cell for cell in unread if cell.kind != "markdown"]
    unread = [cell for cell in unread if cell.source.strip() or cell.texts()]
    modules = {each.file for each in assignment.settings.questions.values() if each.is_code}
    if any(PurePosixPath(each).stem == PurePosixPath(path).stem for each in modules):
        with suppress(Stray):
            passages = _of_graded_notebook(path, cells, unread, ids, assignment)
            return replace(found, passages=[*found.passages, *passages])
    why = f"The answer may be in {path}, where only Markdown under a question's heading is read."
    return _with_doubt(found, ids, why) if unread else found


def _with_doubt(found: Answers, ids: list[str], why: str) -> Answers:
    """Puts the blank questions in doubt."""
    blanks = [id_ for id_ in ids if id_ not in found.answers]
    return replace(found, doubts=dict.fromkeys(blanks, why) | found.doubts)


def _around_the_document(text: str, template: str) -> str:
    """What the student typed before and after it, other than commands, as comments in Python."""
    before, begin, body = text.partition(r"\begin{document}")
    around = before + body.partition(r"\end{document}")[2] if begin else ""
    given = set(map(str.strip, template.splitlines()))
    own = (line[:_MAX_LINE_LENGTH] for line in around.splitlines() if line.strip() not in given)
    return "".join(f"\n# {words}" for line in own for words in _TYPED.findall(line))


def _of_graded_notebook(
    path: str,
    cells: list[notebooks.Cell],
    own: list[notebooks.Cell],
    ids: list[str],
    assignment: Assignment,
) -> Iterator[Passage]:
    """The student's `own` cells must be notes, or work on its code."""
    settings, traces = assignment.settings, traces_in(assignment)
    code = (id_ for id_, each in settings.questions.items() if each.is_code)
    names = "|".join(re.escape(settings.function_of(id_).partition(".")[0]) for id_ in code)
    graded = re.compile(rf"(?m)^(?:def|class) +(?:{names})\b|^(?:\w+, *)*(?:{names})\b.*=")
    numbers, is_under_question = {cell.number for cell in own}, False
    for cell in cells:
        if cell.kind != "code":
            is_under_question |= _has_headings(cell.source, ids)
            if cell.number in numbers:
                if not traces.is_mere_note(cell.source):
                    raise Stray
                yield Passage(f"in {path}", cell.source)
        elif graded.search(cell.source):
            is_under_question = False
        elif cell.number in numbers:
            if is_under_question:
                raise Stray
            yield from traces.of_output(path, cell)
    yield from traces.of_code(path, Outline.of_cells(e for e in cells if e.kind == "code"))


def _has_headings(markdown: str, ids: list[str]) -> bool:
    return any(map(template_of("", tuple(ids)).is_heading, markdown.splitlines()[:20_000]))


@lru_cache(maxsize=4)
def _blank_tex(template: str) -> str:
    return tex_as_markdown(template)


def _decoded(path: str, content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NotText(path, content) from None
    if "\0" in text:
        raise NotText(path, content)
    return text


def _gist(answer: str) -> tuple[str, ...]:
    """What stays the same when an answer is copied from one kind of file to another."""
    label = ANSWER_LABEL.match(answer)
    return tuple(re.sub(r"\$|\\[()\[\]]", " ", answer[label.end() if label else 0 :]).split())
