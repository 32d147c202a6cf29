"""Whether another file is a second version of the one to be graded, and may be the one meant."""

import ast
import re
from collections import defaultdict

from autograder.intake.answers import split_answers
from autograder.intake.contents import Item
from autograder.intake.downloads import letters
from autograder.intake.expected import ExpectedFile, is_document
from autograder.notebooks import InvalidNotebook, as_module
from autograder.sandbox.salvage import is_main_guard, names_set_by, parsed

_MAX_COMPARED_BYTES = 200_000
# Words that say that a file is not the one to grade. The last three are folders of a reference.
_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:old(?:er)?|earlier|prev(?:ious)?|backups?|bak|orig(?:inal)?|drafts?|scratch"
    r"|unused|tests?|experiments?|cases|mistakes|variants)(?![a-z])"
    # What an editor calls a file that was never given a name, and its own backup.
    r"|(?<![a-z])(?:te?mp(?:coderunnerfile)?|untitled)[ _(\d)-]*(?:\.|$)|~$"
)
# Words that say that it may be.
_LATER = re.compile(
    r"final|latest|fixed|updated|revised|correct|submi[ts]|solution|(?<![a-z])(?:new|v\d)"
)


def is_set_aside(item: Item, than: Item) -> bool:
    """Such as cv_old.py or backup/cv.py, beside cv.py."""
    return _marks(item) > _marks(than)


def is_rival(item: Item, chosen: Item, wanted: ExpectedFile) -> bool:
    """For a file of another name, such as cv_final.py: whether it does the same work otherwise."""
    if not wanted.is_code:
        return wanted.may_be(item.file) and _answers_differ(item, chosen, wanted)
    if not _may_be_meant(item, chosen, wanted):
        return False
    is_text = item.file.suffix == ".txt" or ".py." in item.file.name  # Such as cv.py.new.
    code = item.code or (item.content if is_text and not is_document(item.file.name) else b"")
    return not _is_imported(item, chosen) and _code_differs(code, chosen.code, wanted)


def done_in(code: bytes, wanted: ExpectedFile) -> list[str]:
    """The names that were asked for, and that `code` sets otherwise than the template does."""
    try:
        module = as_module(code, wanted.name) if wanted.is_notebook and code else code
        return list(filter(_work_in(module, wanted).get, wanted.asked))
    except (ValueError, RecursionError, InvalidNotebook):
        return list(wanted.asked)


def _may_be_meant(item: Item, chosen: Item, wanted: ExpectedFile) -> bool:
    """Next week's notebook, or part_b/extension.py, may define the same names for its own ends."""
    own_parts = (part.lower() for part in item.parts if part not in chosen.parts)
    if any(map(_LATER.search, own_parts)):
        return True
    is_module = wanted.may_be(item.file) and not wanted.is_notebook
    is_namesake = letters(wanted.stem) in letters(item.file.stem)
    return item.folder == chosen.folder and (is_module or is_namesake)


def _is_imported(item: Item, by: Item) -> bool:
    """In any way, such as `from .base import Tree` or `import models.base`."""
    if item.file.suffix != ".py":
        return False
    lines = re.findall(rb"(?m)^[ \t]{0,99}(?:from|import) [^#\n]*", by.code)
    return item.file.stem.encode() in re.findall(rb"\w+", b" ".join(lines))


def _marks(item: Item) -> set[str]:
    return {part for part in item.parts if _SET_ASIDE.search(part.lower())}


def _answers_differ(item: Item, chosen: Item, wanted: ExpectedFile) -> bool:
    if not wanted.content_pattern.search(item.content):
        return False
    if item.file.size > _MAX_COMPARED_BYTES:
        return True
    texts = (each.content.decode("utf-8-sig", "replace") for each in (item, chosen))
    template = wanted.template.decode(errors="replace")
    other, own = (split_answers(text, wanted.asked, template).answers for text in texts)
    return any(other[id_].split() != own[id_].split() for id_ in other.keys() & own.keys())


def _code_differs(code: bytes, chosen: bytes, wanted: ExpectedFile) -> bool:
    """Both do something that was asked, and they differ in a name that the chosen one has."""
    if not any(name.encode() in code for name in wanted.asked):
        return False
    try:
        other, own = (_work_in(each, wanted) for each in (code, chosen))
    except (ValueError, RecursionError):
        return wanted.is_notebook or bool(wanted.content_pattern.search(code))
    if not any(_ways(other[name]) & _ways(own[name]) for name in wanted.asked):
        return False
    used = set(re.findall(r"\w+", chosen.decode(errors="replace")))
    return any(_dumps(other[name]) != _dumps(own[name]) for name in used if other[name])


def _work_in(code: bytes, wanted: ExpectedFile) -> dict[str, list[ast.stmt]]:
    """By name, the student's own statements that set it."""
    given = set(map(ast.dump, _statements(wanted.given_code)))
    work = defaultdict(list)
    for statement in _statements(code):
        for name in names_set_by(statement) if ast.dump(statement) not in given else ():
            work[name].append(statement)
    return work


def _ways(statements: list[ast.stmt]) -> set[type[ast.stmt]]:
    """How they define a name. To import it, or to call it, is no way."""
    return set(map(type, statements)) & {ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign}


def _dumps(statements: list[ast.stmt]) -> list[str]:
    return list(map(ast.dump, statements))


def _statements(source: bytes) -> list[ast.stmt]:
    """Without comments, layout or the part that runs only as a script."""
    if (tree := parsed(source)) is None:
        raise ValueError("faulty, or too long to compare")
    return [each for each in tree.body if not is_main_guard(each)]
