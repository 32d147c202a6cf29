"""What lies where in a results folder, and how it is written without tearing."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from autograder.course.ledger import FORMAT, Ledger, decode_text, encode
from autograder.errors import StaffError
from autograder.intake.tree import STATE_FOLDER


class _Versioned(msgspec.Struct):
    format: int


class ResultsFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.grades = root / "grades.csv"
        self.marks = root / "marks.csv"
        self.roster = root / "roster.csv"
        self.extensions = root / "extensions.csv"
        self.report = root / "report.html"
        self.students = root / "students"
        self.state = root / STATE_FOLDER
        self.marks_history = self.state / "marks"
        # Exists while the journal has results that grades.csv does not show yet.
        self.unfinished = self.state / "unfinished"
        self._ledger = self.state / "ledger.json"
        self._draft = self.state / "draft"

    def owns(self, path: Path) -> bool:
        ours = self.grades, self.marks, self.roster, self.extensions, self.report
        return path.resolve() in map(Path.resolve, ours)

    @contextmanager
    def held(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """One run at a time. The lock ends with the process, and forked workers do not have it."""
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
                self._draft.unlink(missing_ok=True)

    def write(self, path: Path, content: bytes) -> None:
        with suppress(FileNotFoundError):
            if path.stat().st_size == len(content) and path.read_bytes() == content:
                return
        self.stream(path, [content])

    def stream(self, path: Path, pieces: Iterable[bytes]) -> None:
        with self._draft.open("wb") as draft:
            draft.writelines(pieces)
        self._draft.replace(path)

    def swap(self, path: Path, old: bytes | None, pieces: Iterable[bytes]) -> bool:
        """For what cannot be computed again. False if the file's hash is no longer `old`."""
        with self._draft.open("wb") as draft:
            draft.writelines(pieces)
            draft.flush()
            if is_new := hash_of(self._draft) != old:
                os.fsync(draft.fileno())
        if hash_of(path) != old:
            return False
        if is_new:
            if old is not None:
                self._draft.chmod(path.stat().st_mode)
            self._draft.replace(path)
        return True

    def read_ledger(self) -> Ledger | None:
        if not self._ledger.exists():
            return None
        content = self._ledger.read_bytes()
        try:
            if (found := msgspec.json.decode(content, type=_Versioned).format) != FORMAT:
                raise StaffError(
                    f"{self.root} has results in format {found}, and this version of autograder "
                    f"reads format {FORMAT}. Grade into a new folder, with a copy of marks.csv."
                )
            return msgspec.json.decode(content, type=Ledger, dec_hook=decode_text)
        except msgspec.DecodeError:
            raise StaffError(
                f"{self._ledger} is damaged. Delete it and grade the whole class again; "
                "marks and finished results are kept."
            ) from None

    def write_ledger(self, ledger: Ledger) -> None:
        self.write(self._ledger, encode(ledger))


def hash_of(path: Path) -> bytes | None:
    digest = hashlib.sha256()
    with suppress(FileNotFoundError), path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
        return digest.digest()
    return None


def if_there(path: Path) -> Path | None:
    return path if path.exists() else None
