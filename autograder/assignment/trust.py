"""Which assignment a command takes when none is named.

An assignment's graders run unconfined, so one that a student may have handed in is never taken.
"""

import glob
import hashlib
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.assignment.folder import CHECKS, ENGINE, REFERENCE, SETTINGS_FILE, bundled_root
from autograder.errors import StaffError

_MARK = ".autograder-own"
_MAX_WRAPPINGS = 2
# The folder's own grading.yaml has no say in what counts as work, as its author could be a student.
_WORK = re.compile(r"(?!(conftest|setup)\.py)\w.*\.(py|ipynb)|answers\W.*", re.IGNORECASE)


def default_root(submissions: Sequence[Path]) -> Path:
    here = Path.cwd()
    if _is_students_copy() and (handout := handout_around(here)):
        return handout
    if not (here / SETTINGS_FILE).is_file():
        return bundled_root()
    if here == ENGINE.parent or (not submissions and (here / CHECKS).is_dir()):
        return here  # The checkout that is running, or a handout in which `check` is run.
    graded = [path.resolve() for path in submissions]
    is_graded = any(here.is_relative_to(path) or _is_file_in(path, here) for path in graded)
    if is_graded and not (here / REFERENCE).is_dir():
        return bundled_root()
    if not is_graded and (_is_marked(here) or not _looks_handed_in(here, graded)):
        return here
    raise StaffError(
        "This folder holds or lies among students' work, so its grading.yaml may be a student's. "
        "Say which to use, with --assignment DIR; for your own, --assignment . is needed only once."
    )


def handout_around(work: Path) -> Path | None:
    """For a student's copy of autograder only: staff's must not load what a student handed in."""
    folders = work.resolve(), *work.resolve().parents
    handouts = (each for each in folders if (each / SETTINGS_FILE).is_file())
    found = next((each for each in handouts if (each / CHECKS).is_dir()), None)
    if _is_students_copy():
        return found
    if found and not (Path.cwd() / SETTINGS_FILE).is_file():
        raise StaffError(f"This is part of the handout in {found}. Run the command there.")
    return None


def mark_as_own(folder: Path) -> None:
    """Notes that the user made or named the assignment here. A copy of the note is void."""
    if folder.resolve() != ENGINE.parent and not _is_marked(folder):
        with suppress(OSError):
            (folder / _MARK).unlink(missing_ok=True)
            (folder / _MARK).write_bytes(_identity_of(folder))


def _is_students_copy() -> bool:
    return not (ENGINE / "blank").is_dir()


def _is_marked(folder: Path) -> bool:
    mark, identity = folder / _MARK, _identity_of(folder)
    return mark.is_file() and mark.stat().st_size == len(identity) and mark.read_bytes() == identity


def _identity_of(folder: Path) -> bytes:
    place = b"%d %b" % (folder.stat().st_ino, bytes(folder.resolve()))
    return hashlib.sha256(place).hexdigest().encode()


def _is_file_in(path: Path, folder: Path) -> bool:
    return path.parent == folder and path.is_file() and path.suffix.lower() != ".zip"


def _looks_handed_in(here: Path, graded: Sequence[Path]) -> bool:
    """It has work of its own, or lies in a download, or beside a lone submission that is graded."""
    around = here.parents[: _MAX_WRAPPINGS + 1]
    if _has_work(here, 0) or any((each / "submission_metadata.yml").exists() for each in around):
        return True
    # Students' folders are named alike: s001 and s002, or submission_17 and submission_23.
    for folder in (here, *around[:_MAX_WRAPPINGS]):
        if re.search(r"\d{3}", folder.name):
            alike = folder.parent.glob(re.sub(r"\d", "[0-9]", glob.escape(folder.name)))
            if any(each.is_dir() and each != folder and _has_work(each, 0) for each in alike):
                return True
    outside = [path for path in graded if not path.is_relative_to(here)]
    nearby = [
        path for path in outside if not set(path.parents[: _MAX_WRAPPINGS + 1]).isdisjoint(around)
    ]
    return any(_has_work(path, _MAX_WRAPPINGS) for path in nearby)


def _has_work(path: Path | zipfile.Path, wrappings: int) -> bool:
    """Whether it is one student's file, folder or zip, as a class's folder is not."""
    if isinstance(path, Path) and path.is_file() and zipfile.is_zipfile(path):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return _has_work(zipfile.Path(archive), wrappings)
    if not path.is_dir():
        return True
    entries = [each for each in path.iterdir() if not each.name.startswith((".", "__"))]
    if len(entries) == 1 and entries[0].is_dir() and wrappings:
        return _has_work(entries[0], wrappings - 1)
    # A platform's flat download has a number in every file's name.
    return any(
        _WORK.fullmatch(each.name) and not re.search(r"\d{3}|@", each.name) for each in entries
    )
