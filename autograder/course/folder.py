"""What lies where in a results folder, and how it is written without tearing."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.errors import StaffError
from autograder.intake.tree import STATE_FOLDER

ROSTER, EXTENSIONS = "roster", "extensions"
# A kept sheet has its original's suffix if that is a workbook's, and else the first of these.
_SHEET_SUFFIXES = (".csv", ".xlsx", ".xlsm", ".xls", ".ods")


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.grades = root / "grades.csv"
        self.marks = root / "marks.csv"
        self.report = root / "report.html"
        self.students = root / "students"
        self.state = root / STATE_FOLDER
        self.store = self.state / "store.sqlite"
        # What format 1 has in place of a store.
        self.ledger = self.state / "ledger.json"

    @property
    def _draft(self) -> Path:
        return self.state / f"draft-{os.getpid()}"

    @property
    def is_writable(self) -> bool:
        paths = self.root, self.state, self.store
        return all(os.access(each, os.W_OK) for each in paths if each.exists())

    def refuse_as_out(self, path: Path) -> None:
        ours = [self.grades, self.marks, self.report, self.store]
        ours += [*self._places_for(ROSTER), *self._places_for(EXTENSIONS)]
        if path.resolve() in map(Path.resolve, ours):
            raise StaffError(f"{path} belongs to the results. Choose another --out.")

    def kept(self, sheet: str) -> Path | None:
        """The copy of the roster, or of the extensions."""
        found = [path for path in self._places_for(sheet) if path.exists()]
        if len(found) > 1:
            raise StaffError(f"Only one of {found[0]} and {found[1]} can count. Delete the other.")
        return found[0] if found else None

    def kept_sheets(self) -> tuple[Path | None, Path | None]:
        return self.kept(ROSTER), self.kept(EXTENSIONS)

    def keep(self, sheet: str, original: Path) -> None:
        places = self._places_for(sheet)
        place = next((each for each in places if each.suffix == original.suffix.lower()), places[0])
        self.write(place, original.read_bytes())
        for other in places:
            if other != place:
                other.unlink(missing_ok=True)

    @contextmanager
    def held(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """One writer of files at a time. The lock ends with the process, and no worker has it."""
        self.state.mkdir(parents=True, exist_ok=True)
        with (self.state / "lock").open("ab") as lock:
            if sys.platform != "win32":
                import fcntl

                try:
                    fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except (BlockingIOError, PermissionError):
                    on_wait()
                    fcntl.lockf(lock, fcntl.LOCK_EX)
            try:
                yield
            finally:
                for draft in self.state.glob("draft*"):
                    draft.unlink()

    def write(self, path: Path, content: bytes) -> None:
        with suppress(FileNotFoundError):
            if path.stat().st_size == len(content) and path.read_bytes() == content:
                return
        self.stream(path, [content])

    def stream(self, path: Path, pieces: Iterable[bytes]) -> None:
        with self._draft.open("wb") as draft:
            draft.writelines(pieces)
        os.replace(draft.name, path)

    def swap(self, path: Path, old: str | None, pieces: Iterable[bytes]) -> str | None:
        """For a file that staff edit. Gives its new hash, or None if it is no longer `old`."""
        with self._draft.open("wb") as draft:
            draft.writelines(pieces)
            draft.flush()
            if (new := hash_of_file(self._draft)) != old:
                os.fsync(draft.fileno())
        if hash_of_file(path) != old:
            return None
        if new != old:
            if old is not None:
                self._draft.chmod(path.stat().st_mode)
            self._draft.replace(path)
        return new

    def _places_for(self, sheet: str) -> list[Path]:
        return [self.root / (sheet + suffix) for suffix in _SHEET_SUFFIXES]


def times_of(paths: Iterable[Path]) -> dict[Path, int]:
    """When each of the files that are there was last changed."""
    times = {}
    for path in paths:
        with suppress(FileNotFoundError):
            times[path] = path.stat().st_mtime_ns
    return times


def hash_of_file(path: Path) -> str | None:
    digest = hashlib.sha256()
    with suppress(FileNotFoundError), path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
        return digest.hexdigest()
    return None
