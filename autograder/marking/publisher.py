"""The process that keeps grades.csv, marks.csv and the pages up to date while staff mark.

It is apart from the server so that no marker waits for it, and so that it can write once more when
the server ends, even by a kill.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from autograder.assignment.folder import ENGINE
from autograder.course.folder import ResultsFolder, times_of
from autograder.course.grades import assignment_of, open_gradebook
from autograder.course.marks_csv.writing import refresh_sheet
from autograder.course.opening import open_store
from autograder.course.outputs import refuse_typed_scores, write_grades, write_pages
from autograder.course.store import Store
from autograder.errors import StaffError

_SECONDS_BETWEEN_LOOKS = 1
# After writing, it rests for so many times as long.
_REST = 10


class Publisher:
    def __init__(self, folder: ResultsFolder, on_problem: Callable[[str], None]) -> None:
        # Why the files are out of date, if they are.
        self.problem = ""
        self._on_problem = on_problem
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, str(folder.root.resolve())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=ENGINE.parent,
            start_new_session=True,  # Ctrl-C is for the server alone.
        )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def finish(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        self._listener.join()

    def _listen(self) -> None:
        for line in self._process.stdout or ():
            self._report(json.loads(line))
        if self._process.wait():
            self._report("The process that writes them has stopped. Run `autograder grade`.")

    def _report(self, cause: str) -> None:
        problem = cause and f"Marks are saved, but grades.csv and the pages lack them. {cause}"
        if problem and problem != self.problem:
            self._on_problem(problem)
        self.problem = problem


def _keep_up(folder: ResultsFolder) -> None:
    has_ended = threading.Event()

    def await_end() -> None:
        os.read(0, 1)
        has_ended.set()

    threading.Thread(target=await_end, daemon=True).start()
    written, cause, is_last = None, "", False
    with closing(Store(folder.store)) as store:
        while not is_last:
            is_last, start = has_ended.is_set(), time.process_time()
            marks = store.last_entry(), store.rubric_revision(), store.revision()
            sheets = folder.marks, folder.grades
            if cause or written != (marks, times_of(sheets)):
                cause = publish(folder)
                written = marks, times_of(sheets)
                with suppress(OSError):  # The server has gone.
                    os.write(1, f"{json.dumps(cause)}\n".encode())
            has_ended.wait(max(_SECONDS_BETWEEN_LOOKS, _REST * (time.process_time() - start)))


def publish(folder: ResultsFolder) -> str:
    """It waits for any run of `grade`, and reads marks.csv in first. Gives why it could not."""
    try:
        with open_store(folder, on_wait=lambda: None) as (store, _):
            if store.is_unfinished():
                return "The last run of `grade` has not finished. Run it again."
            book = open_gradebook(folder, store, lambda _: None)
            refuse_typed_scores(folder, store, book.students)
            cards, _ = refresh_sheet(folder, book)
            write_grades(folder, book, cards, is_run=False)
            if assignment := assignment_of(book):
                write_pages(folder, store, cards, assignment)
    except StaffError as error:
        return str(error)
    return ""


if __name__ == "__main__":
    _keep_up(ResultsFolder(Path(sys.argv[1])))
