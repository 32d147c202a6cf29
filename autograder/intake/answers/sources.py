"""Reads every file of a submission that holds written answers, and puts the answers together."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from autograder import notebooks
from autograder.assignment.folder import Assignment
from autograder.assignment.settings import ANSWERS_FILE, COLLABORATORS
from autograder.errors import NotText
from autograder.intake.answers.macros import UNREAD
from autograder.intake.answers.markdown import Answers, split_answers
from autograder.intake.answers.template import ANSWER_LABEL, template_of
from autograder.intake.answers.tex_reader import tex_as_markdown
from autograder.intake.answers.tex_writer import tex_template
from autograder.intake.answers.traces import traces_in
from autograder.model import Submission

MAX_SOURCES = 10
_MAX_LINE_LENGTH = 500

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
    if not (paths or if_blank):
        return Answers({}, {})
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
    return Answers(answers, doubts)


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
    if has_headings(markdown, ids):
        found = split_answers(markdown, ids, _blank_tex(tex_template(assignment)), path, text)
        around = _around_the_document(text, tex_template(assignment))
        why = f"The answer may be in {path}, outside its document."
        return _with_doubt(found, ids, why) if traces_in(assignment).is_tied(around) else found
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
        if has_headings(text := notebooks.markdown_of(originals), ids):
            blank = text
    found = Answers({}, {})
    unread = [cell for cell in cells if cell.source not in given or not cell.source.strip()]
    if has_headings(text := notebooks.markdown_of(cells), ids):
        found = split_answers(text, ids, blank, path)
        unread = [cell for cell in unread if cell.kind != "markdown"]
    unread = [cell for cell in unread if cell.source.strip() or cell.texts()]
    modules = {each.file for each in assignment.settings.questions.values() if each.is_code}
    if any(PurePosixPath(each).stem == PurePosixPath(path).stem for each in modules):
        unread = unread if _may_answer(cells, unread, ids, assignment) else []
    why = f"The answer may be in {path}, where only Markdown under a question's heading is read."
    return _with_doubt(found, ids, why) if unread else found


def _with_doubt(found: Answers, ids: list[str], why: str) -> Answers:
    """Puts the blank questions in doubt."""
    blanks = [id_ for id_ in ids if id_ not in found.answers]
    return Answers(found.answers, dict.fromkeys(blanks, why) | found.doubts)


def _around_the_document(text: str, template: str) -> str:
    """What the student typed before and after it, other than commands, as comments in Python."""
    before, begin, body = text.partition(r"\begin{document}")
    around = before + body.partition(r"\end{document}")[2] if begin else ""
    own = (line[:_MAX_LINE_LENGTH] for line in around.splitlines() if line not in template)
    return "".join(f"\n# {words}" for line in own for words in _TYPED.findall(line))


def _may_answer(
    cells: list[notebooks.Cell], own: list[notebooks.Cell], ids: list[str], assignment: Assignment
) -> bool:
    """Whether the student's `own` cells of a graded notebook are more than work on its code."""
    settings, traces = assignment.settings, traces_in(assignment)
    code = (id_ for id_, each in settings.questions.items() if each.is_code)
    names = "|".join(re.escape(settings.function_of(id_).partition(".")[0]) for id_ in code)
    graded = re.compile(rf"(?m)^(?:def|class) +(?:{names})\b|^(?:\w+, *)*(?:{names})\b.*=")
    numbers, is_under_question = {cell.number for cell in own}, False
    for cell in cells:
        if cell.kind != "code":
            is_under_question |= has_headings(cell.source, ids)
            if cell.number in numbers and not traces.is_mere_note(cell.source):
                return True
        elif graded.search(cell.source):
            is_under_question = False
        elif cell.number in numbers and (is_under_question or traces.in_output(cell)):
            return True
    typed = "\n\n".join(cell.source for cell in own if cell.kind == "code")
    return traces.in_code(typed.encode(errors="replace"))


def has_headings(markdown: str, ids: list[str]) -> bool:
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
