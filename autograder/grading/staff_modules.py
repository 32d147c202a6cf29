"""Imports the staff's modules from reference/: solutions, notebooks, cases, mistakes and keys."""

import ast
import contextlib
import io
import signal
import sys
import threading
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import pytest

from autograder.assignment.folder import REFERENCE, Assignment, write_contents
from autograder.errors import GraderError, StaffError
from autograder.grading.demos import Demos
from autograder.grading.outcomes import explained
from autograder.notebooks import as_module, read_cells
from autograder.sandbox import figures, salvage
from autograder.sandbox.hooks import (
    NOTEBOOK_NAMES,
    SORTED_LISTINGS,
    Hooks,
    keep_loaders_in_process,
    seed_generators,
)
from autograder.sandbox.protocol import CELL


class StaffModules:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        questions = assignment.settings.questions.values()
        self._notebooks = {q.module: q.file for q in questions if q.file.endswith(".ipynb")}
        self._solutions: dict[str, tuple[ModuleType, list[Any]]] = {}
        self._mistakes: dict[str, ModuleType | None] = {}
        self._templates: dict[str, tuple[bytes, bytes]] = {}  # As a file, and as a module.
        self.demos = Demos(assignment)
        # The staff's code opens the provided files by name, and what it saves must not ship.
        self._scratch = None
        self.data_folder: Path | None = None
        if (assignment.provided_data or self._notebooks) and not assignment.is_handout:
            self._scratch = TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
            self.data_folder = Path(self._scratch.name)
            write_contents(assignment.provided_data, self.data_folder)
        sys.meta_path.append(self)

    def close(self) -> None:
        sys.meta_path[:] = [e for e in sys.meta_path if e not in (self, vars(self).get("hooks"))]
        if self._scratch:
            self._scratch.cleanup()

    @cached_property
    def hooks(self) -> Hooks:
        return Hooks(self.assignment.provided_sources, self.assignment.prepare_source)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """For any of the staff's code. What it prints could give a hidden case away."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MPLBACKEND", "Agg")
            patch.setattr(sys, "argv", sys.argv[:1])
            for stream in ("stdout", "stderr"):
                patch.setattr(sys, stream, io.StringIO())
            if self.data_folder:
                patch.chdir(self.data_folder)
                for name, lister in SORTED_LISTINGS.items():
                    patch.setattr(f"os.{name}", lister)
            yield

    def module(self, name: str) -> ModuleType:
        if self.assignment.is_handout:
            raise GraderError(f"The handout has no recording of this use of {name}.")
        with self.running():
            _ = self.hooks  # The staff's code imports the provided modules too.
            try:
                return import_module(f"{REFERENCE}.{name}")
            except (Exception, SystemExit) as error:
                if getattr(error, "name", None) == f"{REFERENCE}.{name}":
                    raise StaffError(
                        f"There is no {REFERENCE}/{name.replace('.', '/')}.py."
                    ) from None
                why = f"{REFERENCE}.{name} cannot be imported:\n{explained(error)}"
                raise StaffError(why) from None

    def solution(self, name: str) -> tuple[ModuleType, list[Any]]:
        """The module, and the figures that it drew as it ran."""
        if name not in self._solutions:
            if not self.assignment.is_handout:
                self._seed_for(name)
            module = self.module(name)
            self._solutions[name] = module, vars(module).get("__figures__") or figures.take()
        return self._solutions[name]

    def _seed_for(self, name: str) -> None:
        """As in a child, where the libraries are loaded before the generators are seeded."""
        path = self.assignment.package / self._notebooks.get(name, f"{name.replace('.', '/')}.py")
        source = path.read_bytes() if path.is_file() else b""
        with self.running():
            for package, module in (("torch", "torch"), ("matplotlib", "matplotlib.pyplot")):
                if package in self.assignment.settings.packages and package.encode() in source:
                    import_module(module)
        figures.take()
        keep_loaders_in_process()
        seed_generators()

    def mistakes(self, function: str) -> ModuleType | None:
        """For Tree.fit, mistakes/Tree.fit.py or mistakes/fit.py."""
        if function not in self._mistakes:
            path = mistakes_file(self.assignment, function)
            # A dot in a module's name would make a package of its first half.
            name = path and f"mistakes.{path.stem.replace('.', ':')}"
            self._mistakes[function] = self.module(name) if name else None
        return self._mistakes[function]

    def template_of(self, file: str) -> bytes:
        """What students start from, as a module's source."""
        if file not in self._templates:
            path = self.assignment.template / file
            content = path.read_bytes() if path.is_file() else b""
            is_notebook = content and file.endswith(".ipynb")
            self._templates[file] = content, as_module(content, file) if is_notebook else content
        return self._templates[file][1]

    def is_template(self, file: str, content: bytes) -> bool:
        """A notebook's Markdown counts, and its output does not."""
        if self.template_of(file) and file.endswith(".ipynb"):
            return read_cells(file, content) == read_cells(file, self._templates[file][0])
        return content.split() == self.template_of(file).split()

    def find_spec(self, fullname: str, *_: object) -> ModuleSpec | None:
        """The last resort of `import`. A solution imports its neighbours as a student's would."""
        if fullname in self.assignment.provided_sources:
            return self.hooks.find_spec(fullname)
        name = fullname.removeprefix(f"{REFERENCE}.")
        if name in self._notebooks:
            return ModuleSpec(fullname, self) if name != fullname else None  # type: ignore[arg-type]
        begun = getattr(sys.modules.get(f"{REFERENCE}.{fullname}"), "__spec__", None)
        if getattr(begun, "_initializing", False):
            return ModuleSpec(fullname, _Begun())
        relative = name.replace(".", "/").replace(":", ".")
        roots = self.assignment.package, self.assignment.template
        top = roots[1] / relative.partition("/")[0]
        if name == fullname and not (top.is_dir() or top.with_suffix(".py").is_file()):
            return None
        paths = (root / f"{relative}{end}" for end in (".py", "/__init__.py") for root in roots)
        path = next(filter(Path.is_file, paths), None)
        if not (path or any((root / relative).is_dir() for root in roots)):
            return None
        spec = spec_from_file_location(fullname, path) if path else ModuleSpec(fullname, None)
        if spec and (path is None or path.name == "__init__.py"):
            # With no folder to search, each of its modules is found here too, the solution first.
            spec.submodule_search_locations = []
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """With `exec_module`, this makes it the loader of notebooks."""

    def exec_module(self, module: ModuleType) -> None:
        own_name = module.__name__.partition(".")[2]
        path = self.assignment.package / self._notebooks[own_name]
        source, namespace = as_module(path.read_bytes(), path.name).decode(), vars(module)
        namespace.update(NOTEBOOK_NAMES, __figures__=[])
        lost: set[str] = set()
        demos = self.demos.lines_in(own_name, source.encode())
        seconds = self.assignment.settings.limits.import_seconds
        with pytest.MonkeyPatch.context() as patch, _patience(seconds):
            patch.setitem(vars(sys.modules["autograder"]), "check", lambda *_: None)
            for label, cell in zip(
                CELL.findall(source), salvage.cells(source, str(path)), strict=True
            ):
                for statement in cell:
                    try:
                        if isinstance(statement, salvage.Broken):
                            raise statement.error
                        if statement.lineno not in demos:
                            exec(compile(ast.Module([statement], []), str(path), "exec"), namespace)
                    except Exception as error:
                        # As for a student, a cell that needs a widget or the like is left out.
                        name = str(getattr(error, "name", "")).partition(".")[0]
                        is_absent = (
                            isinstance(error, ModuleNotFoundError)
                            and name not in self.assignment.settings.packages
                        )
                        if not (is_absent or (isinstance(error, NameError) and {name, "*"} & lost)):
                            raise StaffError(f"{label}: {type(error).__name__}: {error}") from None
                        lost.update(salvage.names_set_by(statement))  # type: ignore[arg-type]
                namespace["__figures__"] += figures.take()


class _Begun(Loader):
    """For a circular import, which must find the solution that is being run, and not a copy."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules[f"{REFERENCE}.{module.__name__}"]


@contextlib.contextmanager
def _patience(seconds: float) -> Iterator[None]:
    """A cell that trains a model for an hour would otherwise hold every command up in silence."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise TimeoutError(f"the notebook runs far past limits.import_seconds, of {seconds:g} s.")

    before = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 10 * seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def mistakes_file(assignment: Assignment, function: str) -> Path | None:
    names = function, function.rpartition(".")[2]
    paths = (assignment.package / "mistakes" / f"{name}.py" for name in names)
    return next(filter(Path.is_file, paths), None)


class Keys:
    """The `keys` fixture: reference/keys, imported when a grader first uses it."""

    def __getattr__(self, name: str) -> Any:
        keys = import_module(f"{REFERENCE}.keys")
        if not (hasattr(keys, name) or hasattr(keys, "__path__")):
            raise StaffError(f"{REFERENCE}/keys.py has no function {name}.")
        return getattr(keys, name, None) or import_module(f"{keys.__name__}.{name}")
