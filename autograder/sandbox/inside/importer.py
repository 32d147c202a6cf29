"""Imports a submission's modules statement by statement, so that one bad line costs little."""

import __future__

import ast
import builtins
import importlib
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source
from types import ModuleType
from typing import Any, TypeVar

from autograder.sandbox.inside import statements
from autograder.sandbox.messages import MAX_TEXT, Load, Loaded, Place, Raised, Running
from autograder.sandbox.plan import Plan
from autograder.sandbox.preparation import Namespace

T = TypeVar("T")

MAX_PROBLEMS = 20


class NotText(BaseException):
    """Not an Exception, so that the student's own `except` lets it through."""


class Importer:
    def __init__(self, plan: Plan, request: Load, announce: Callable[[Running], None]) -> None:
        self.plan, self.request, self.announce = plan, request, announce
        self.folder = os.getcwd() + os.sep
        self.namespaces: list[Namespace] = []
        self.loaded = Loaded([], {})
        self.is_loading = True
        self.real_import = builtins.__import__
        self.own_names = {part.split(".")[0] for name in request.files for part in name.split("/")}

    def load(self) -> ModuleType:
        for name, content in self.request.files.items():
            if "/" in name:
                os.makedirs(os.path.dirname(name), exist_ok=True)
            with open(name, "wb") as file:
                file.write(content)
        sys.dont_write_bytecode = True
        sys.path.insert(0, self.folder[:-1])
        sys.path_hooks.insert(0, self.finder_for)
        builtins.__import__ = self.import_if_allowed
        self.unshadow(self.request.module)
        try:
            return importlib.import_module(self.request.module)
        finally:
            self.is_loading = False

    def finder_for(self, path: str) -> FileFinder:
        if not (os.path.abspath(path) + os.sep).startswith(self.folder):
            raise ImportError("not a folder of the submission")
        run = self.run

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(vars(module), self.path, self.get_data(self.path))

        return FileFinder(path, (Loader, [".py"]))

    def import_if_allowed(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        """No guard: it keeps self-check from passing on a package that grading lacks."""
        package = name.partition(".")[0]
        is_students = package and sys._getframe(1).f_code.co_filename.startswith(self.folder)
        if is_students and package not in (*self.plan.packages, *self.plan.provided):
            if f"{package}.py" in self.request.files:
                self.unshadow(package)
            elif package not in self.own_names and package not in sys.stdlib_module_names:
                raise ModuleNotFoundError(
                    f"No module named {package!r} is available. You may import the standard "
                    f"library, your own files and {', '.join(self.plan.packages)}.",
                    name=package,
                )
        return self.real_import(name, *args, **kwargs)

    def unshadow(self, name: str) -> None:
        """The server may have loaded a module of the same name as one of the student's."""
        if not str(getattr(sys.modules.get(name), "__file__", "")).startswith(self.folder):
            sys.modules.pop(name, None)

    def run(self, namespace: Namespace, path: str, content: bytes) -> None:
        self.namespaces.append(namespace)
        source = self.decode(path, content)
        if not (self.request.is_careful and self.is_loading):
            keeping_builtins(exec, compile(source, path, "exec", dont_inherit=True), namespace)
            return
        flags = 0
        for statement in statements.split(source, path):
            if isinstance(statement, statements.Broken):
                self.record(statement.error, statement.names)
                continue
            place = path.removeprefix(self.folder), statement.lineno
            if place in self.request.skip or (
                self.request.definitions_only and not statements.is_definition(statement)
            ):
                continue
            self.announce(Running(place))
            try:
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                keeping_builtins(exec, code, namespace)
            except (MemoryError, NotText):
                raise
            except BaseException as error:
                self.record(error, [statement.name] if hasattr(statement, "name") else [])

    def decode(self, path: str, content: bytes) -> str:
        with suppress(UnicodeError, SyntaxError, LookupError):
            if "\0" not in (source := decode_source(content)):
                return source
        raise NotText(path.removeprefix(self.folder))

    def record(self, error: BaseException, lost: list[str]) -> None:
        if not self.plan.salvage:
            raise error
        if len(self.loaded.problems) < MAX_PROBLEMS:
            self.loaded.lost.update(dict.fromkeys(lost, len(self.loaded.problems)))
            self.loaded.problems.append(self.describe(error))

    def describe(self, error: BaseException) -> Raised:
        if isinstance(error, SystemExit):
            text = "SystemExit: the code called exit()"
        elif isinstance(error, SyntaxError):
            text = f"{type(error).__name__}: {error.msg}"
        elif isinstance(error, EOFError):
            text = f"EOFError: {error} (input() has nothing to read during grading)"
        else:
            text = type(error).__name__
            with suppress(BaseException):  # Its __str__ is the student's too.
                text += f": {error}" if str(error) else ""
        if isinstance(error, PermissionError):
            text += " (graded code cannot use other files, the network or other processes)"
        return Raised(printable(text), self.place_of(error))

    def place_of(self, error: BaseException) -> Place | None:
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 1))
        own = [(path, line or 1) for path, line in places if path.startswith(self.folder)]
        return (own[-1][0].removeprefix(self.folder), own[-1][1]) if own else None


def keeping_builtins(action: Callable[..., T], *args: Any) -> T:
    """The student may rebind a builtin that the rest of this process needs."""
    live = vars(builtins)
    saved = live.copy()
    try:
        return action(*args)
    finally:
        live.update(saved)


def printable(text: str) -> str:
    return text[: MAX_TEXT + 1].encode(errors="replace").decode()
