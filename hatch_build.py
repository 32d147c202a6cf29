"""Puts a copy of the repository's assignment into the wheel."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleAssignment(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # An editable install uses the checkout itself.
            return
        root = Path(self.root)
        for pattern in ("grading.yaml", "reference/**/*.*", "student_template/**/*.*"):
            for path in root.glob(pattern):
                if "__pycache__" not in path.parts:
                    name = path.relative_to(root).as_posix()
                    build_data["force_include"][str(path)] = f"autograder/bundled/{name}"
