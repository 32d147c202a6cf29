"""An autograder for code and typed mathematics. These names are all that a grader needs."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.grading.compare import as_array, assert_close, unpack
    from autograder.grading.fixtures import Answer, Code, grades
    from autograder.verdict import Verdict

__all__ = ["Answer", "Code", "Verdict", "as_array", "assert_close", "grades", "unpack"]


def __getattr__(name: str) -> object:
    """Imports on demand, since every command and the sandbox start by importing this package."""
    if name in __all__:
        for home in ("verdict", "grading.fixtures", "grading.compare"):
            if found := getattr(import_module(f"autograder.{home}"), name, None):
                return found
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
