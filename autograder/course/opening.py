"""Opens a results folder: its lock and its store, which is made or migrated if need be."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from autograder.course.folder import ResultsFolder
from autograder.course.migration import migrate
from autograder.course.store import Store
from autograder.errors import StaffError


@contextmanager
def open_store(
    folder: ResultsFolder, on_wait: Callable[[], None], *, as_copy: bool = False
) -> Iterator[tuple[Store, list[str]]]:
    """Also gives warnings. With `as_copy`, nothing in the folder is changed."""
    try:
        with ExitStack() as stack:
            if not as_copy:
                stack.enter_context(folder.held(on_wait))
            store = stack.enter_context(closing(Store(folder.store, in_memory=as_copy)))
            warnings = []
            if store.is_new:
                with store.transaction():
                    store.create_tables()
                    warnings = migrate(folder, store)
            yield store, warnings
    except (OSError, sqlite3.OperationalError) as error:
        raise StaffError(
            f"The run stopped: {error}. Finished results and marks are safe in {folder.root}; "
            "mend the cause and run the same command again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise StaffError(
            f"{folder.store} is damaged: {error}. Restore it from a copy, or move it away and "
            "grade the whole class again, which reads the marks from marks.csv."
        ) from error


def require_results(folder: ResultsFolder) -> None:
    if not (folder.store.exists() or folder.ledger.exists()):
        raise no_results(folder)


def no_results(folder: ResultsFolder) -> StaffError:
    return StaffError(f"{folder.root} holds no results. Name the --out of `autograder grade`.")
