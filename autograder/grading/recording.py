"""What the reference gave, kept in a file.

A bundle ships a recording so that it starts without the solutions' libraries. The handout ships one
in place of the solutions.
"""

import io
import pickle
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.assignment.folder import Assignment
from autograder.sandbox import libraries, values
from autograder.sandbox.protocol import Packed, Raised, Returned

RECORDING_FILE = "recording.pickle"


@dataclass(frozen=True)
class Mistake:
    """One wrong version of a function, method or variable."""

    function: str
    hint: str
    variant: int


@dataclass
class Recording:
    # By grader, and whether they are the hidden ones.
    cases: dict[tuple[str, bool], list[Any]] = field(default_factory=dict)
    mistakes: dict[str, list[Mistake]] = field(default_factory=dict)
    names: dict[str, dict[str, bool]] = field(default_factory=dict)
    # By a digest of the module, any mistake in it, and the case's requests so far.
    replies: dict[bytes, Returned | Raised] = field(default_factory=dict)
    assignment_digest: str = ""

    def dumps(self) -> bytes:
        class Pickler(libraries.TensorPickler):
            def reducer_override(self, value: Any) -> Any:
                """These libraries' own pickles may not open in an older version."""
                if libraries.kind_of(value) in ("frame", "series"):
                    return _unpacked, values.pack(value, pickle.dumps, keeps_scalars=True)
                return super().reducer_override(value)

        file = io.BytesIO()
        Pickler(file, protocol=4).dump(self)
        return file.getvalue()

    @staticmethod
    def loads(content: bytes) -> "Recording":
        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                if np.__version__.startswith("1."):  # NumPy 2 renamed it.
                    module = module.replace("numpy._core", "numpy.core")
                return super().find_class(module, name)

        recording: Recording = Unpickler(io.BytesIO(content)).load()
        return recording

    @staticmethod
    def stored_with(assignment: Assignment) -> "Recording | None":
        """One made before the assignment last changed is passed over."""
        path = (assignment.package if assignment.is_handout else assignment.root) / RECORDING_FILE
        if not path.exists():
            return None
        stored = Recording.loads(path.read_bytes())
        is_current = assignment.is_handout or stored.assignment_digest == assignment.digest
        return stored if is_current else None


def _unpacked(tree: bytes, arrays: bytes) -> Any:
    return values.unpack(Packed(tree, arrays), pickle.loads)
