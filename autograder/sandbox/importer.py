"""Imports a submission's modules, so that one bad line costs little, and says what went wrong."""

import __future__

import ast
import builtins
import errno
import importlib
import io
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout, suppress
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from autograder.sandbox import figures, other_years, salvage, versions
from autograder.sandbox.hooks import NOTEBOOK_NAMES, Namespace, keeping_builtins
from autograder.sandbox.protocol import (
    CELL,
    MAX_SHOWN,
    MAX_TEXT,
    RAN,
    Load,
    Loaded,
    Place,
    Plan,
    Raised,
    Running,
    Shown,
)

MAX_PROBLEMS = 100

_FLAGS = "__compiler_flags__"  # Those that a module's statements so far have asked for.
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_PARTS_OF = {"pylab": "matplotlib", "mpl_toolkits": "matplotlib"}
# The built-in names that `from package import *` commonly replaces.
_OFTEN_REPLACED = "abs", "all", "any", "max", "min", "pow", "round", "sum"
_NEEDS_A_KERNEL = re.compile(r"name '(_+|_\d+|Out|get_ipython)' is not defined")
_NEEDS_A_GPU = re.compile(
    r"not compiled with \w+ enabled|not linked with support for|no NVIDIA driver|No CUDA GPUs"
    r"|on a CUDA device"
)
_NOT_OF_VERSIONS = NameError, ImportError, OSError, SyntaxError, NotImplementedError


class NotUnicode(BaseException):
    """Not an Exception, so that the student's own `except` lets it through."""


class _Lacking(ImportError):
    """Raised by the use of a name that an earlier problem lost."""


class Importer:
    def __init__(
        self, plan: Plan, request: Load, announce: Callable[[Running | Shown], None]
    ) -> None:
        self.plan, self.request, self.announce = plan, request, announce
        self.namespaces: list[Namespace] = []
        self.loaded = Loaded([], {})
        self.drawn: list[Any] = []
        self.is_loading = True
        # Why a failure may not be the student's: in this request, and in every request.
        self.doubt = self.lasting_doubt = ""
        self.did_without = ""  # The doubt about an import whose failure the code caught.
        self.left_undone = ""  # The doubt about a statement, other than an import, that failed.
        self.is_notebook = False
        self.real_import = builtins.__import__
        self.given = {*plan.packages, *plan.provided, "autograder"}
        self.given.update(part for part, whole in _PARTS_OF.items() if whole in plan.packages)
        modules = [name.removesuffix(".py") for name in request.files if name.endswith(".py")]
        self.own_names = {part for name in modules for part in name.split("/")}

        self.libraries = set(plan.packages) - self.own_names

    def write_files(self) -> None:
        """Some may lie above the module's own folder."""
        self.top = os.getcwd() + os.sep
        depth = max((name.count("../") for name in self.request.files), default=0)
        self.folder = self.top + f"work{os.sep}" * depth
        if depth:
            os.makedirs(self.folder)
            os.chdir(self.folder)
        for name, content in self.request.files.items():
            if "/" in name:
                os.makedirs(os.path.dirname(name), exist_ok=True)
            if not name.endswith("/"):
                with open(name, "wb") as file:
                    file.write(content)

    def load(self, after: Callable[[Namespace, list[str]], None]) -> ModuleType:
        """In a careful import, `after` is told the names that each statement sets."""
        self.after = after
        sys.dont_write_bytecode = True
        sys.argv = [f"{self.request.module}.py"]
        sys.path.insert(0, self.folder[:-1])
        sys.path_hooks.insert(0, self.finder_for)
        vars(builtins)["__import__"] = self.import_if_allowed
        self.unshadow(self.request.module.partition(".")[0])
        versions.on_silent_change(self.doubt_versions)
        if self.request.year:
            changes = other_years.changes_met_by(self.request.files, self.plan.packages)
            other_years.behave_as_in(self.request.year, changes)
        try:
            return importlib.import_module(self.request.module)
        finally:
            self.is_loading = False

    def doubt_versions(self) -> None:
        """At import, what did not happen may matter to any question."""
        self.doubt = versions.DOUBT
        self.lasting_doubt = self.doubt if self.is_loading else self.lasting_doubt

    def finder_for(self, path: str) -> FileFinder:
        if not (os.path.abspath(path) + os.sep).startswith(self.top):
            raise ImportError("not a folder of the submission")
        run = self.run

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(vars(module), self.path, self.get_data(self.path))

        return FileFinder(path, (Loader, [".py"]))

    def import_if_allowed(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """No guard: it keeps self-check from passing on a package that grading lacks."""
        package = name.partition(".")[0]
        if not (package in self.given or level) and self.is_own(sys._getframe(1).f_code):
            if f"{package}.py" in self.request.files:
                self.unshadow(package)
            elif package not in self.own_names and package not in sys.stdlib_module_names:
                self.doubt = f"It needs {package}, which is not among the assignment's packages."
                raise ModuleNotFoundError(
                    f"No module named {package!r}. You may import the standard "
                    f"library, your own files and {', '.join(self.plan.packages)}.",
                    name=package,
                )
        module = self.real_import(name, globals, locals, fromlist, level)
        # `breakpoint()` imports it too. The code then goes on, as after `continue`.
        if name == "pdb" and hasattr(module, "Pdb"):
            vars(module)["set_trace"] = module.Pdb.set_trace = lambda *_, **__: None
        return module

    def is_own(self, code: CodeType) -> bool:
        return code.co_filename.startswith(self.top)

    def unshadow(self, name: str) -> None:
        """The server may have loaded a module of the same name as one of the student's."""
        if not str(getattr(sys.modules.get(name), "__file__", "")).startswith(self.top):
            sys.modules.pop(name, None)

    def run(self, namespace: Namespace, path: str, content: bytes) -> None:
        self.namespaces.append(namespace)
        source = self.decode(path, content)
        if is_notebook := bool(CELL.match(source)):
            namespace.update(NOTEBOOK_NAMES)
            self.is_notebook = True
        if not (self.request.is_careful and self.is_loading):
            keeping_builtins(exec, compile(source, path, "exec", dont_inherit=True), namespace)
            self.did_without = self.did_without or self.doubt
            return
        # With the cell's heading, the error, and the names that the statement would have made.
        too_early: dict[ast.stmt, tuple[str, Any, set[str]]] = {}

        def run_cell(heading: str, cell: Iterable[ast.stmt | salvage.Broken]) -> list[Any]:
            errors: list[BaseException] = []
            for statement in cell:
                if isinstance(statement, salvage.Broken):
                    self.doubt = statement.doubt
                    self.leave_out(statement.error, statement.names, namespace, heading)
                    errors.append(statement.error)
                elif error := self.execute(statement, namespace, path):
                    errors.append(error)
                    if is_notebook and type(error) is NameError and error.name not in namespace:
                        new = set(salvage.names_set_by(statement)) - namespace.keys()
                        too_early[statement] = heading, error, new
                    else:
                        self.give_up(statement, heading, error, namespace)
            return errors

        headings = [each[0] for each in CELL.finditer(source)] if is_notebook else [""]
        for heading, cell in zip(headings, salvage.cells(source, path), strict=True):
            if heading in self.request.watched:
                self.watch(heading, list(cell), run_cell)
            else:
                run_cell(heading, cell)
            self.drawn += figures.take() if is_notebook else []
        # Cells may have been run in another order than they stand in. A later one has the last say.
        for statement, (_, _, new) in list(too_early.items()):
            if new and new <= namespace.keys():
                del too_early[statement]
        while too_early:
            ready = (each for each, (_, error, _) in too_early.items() if error.name in namespace)
            heading, error, _ = too_early.pop(statement := next(ready, next(iter(too_early))))
            if error.name in namespace:
                run_cell(heading, [statement])
            else:
                self.doubt = ""
                self.give_up(statement, heading, error, namespace)

    def watch(self, heading: str, cell: list[Any], run: Callable[[str, Any], list[Any]]) -> None:
        """Runs a cell, and reports what Jupyter would show under it."""
        if pandas := sys.modules.get("pandas"):
            pandas.options.display.max_columns = 20
        if self.request.watched[heading] and cell and isinstance(last := cell[-1], ast.Expr):
            shown: Any = ast.parse("__import__('sys').displayhook()", mode="eval").body
            shown.args, last.value = [last.value], shown
        with redirect_stdout(io.StringIO()) as printed:
            errors = run(heading, cell)
        is_lacking = any(isinstance(each, _NOT_OF_VERSIONS) for each in errors)
        text = printed.getvalue()[: 2 * MAX_SHOWN].encode(errors="replace").decode()
        self.announce(Shown(heading, None if is_lacking else text))

    def execute(self, statement: ast.stmt, namespace: Namespace, path: str) -> Any:
        """The exception, if it raises one."""
        request, place = self.request, (self.relative(path), statement.lineno)
        if place in request.skip:
            return None
        if request.definitions_only and not salvage.defines(statement):
            self.lasting_doubt = (
                "Its file was too slow to import, so only its definitions were run."
            )
            return None
        self.announce(Running(place))
        self.doubt = ""
        try:
            flags = namespace.get(_FLAGS, 0)
            code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
            namespace[_FLAGS] = flags | code.co_flags & _LAZY_ANNOTATIONS
            keeping_builtins(exec, code, namespace)
        except (MemoryError, NotUnicode):
            raise
        except BaseException as error:
            return error
        self.did_without = self.did_without or self.doubt
        self.after(namespace, salvage.names_set_by(statement))
        return None

    def give_up(
        self, statement: ast.stmt, heading: str, error: BaseException, namespace: Namespace
    ) -> None:
        self.leave_out(error, salvage.names_set_by(statement), namespace, heading)
        if not isinstance(statement, (ast.Import, ast.ImportFrom)):
            # A call to a package that is not here, such as another grader, seldom drew anything.
            is_telling = self.doubt and not isinstance(error, _Lacking)
            self.left_undone = self.doubt if is_telling else self.left_undone or self.doubt

    def leave_out(
        self, error: BaseException, lost: list[str], namespace: Namespace, heading: str
    ) -> None:
        if not self.plan.salvage:
            raise error
        raised = self.describe(error)
        if heading.endswith(RAN):  # Its student may have had other libraries, files or names.
            self.doubt = self.doubt or "The notebook shows that this cell once ran."
        raised.doubt = printable(self.doubt)
        raised.is_news = not (
            isinstance(error, (_Lacking, NotImplementedError))
            or (isinstance(error, NameError) and self.lost_by(error.name))
        )
        if self.doubt:
            namespace[_FLAGS] = _LAZY_ANNOTATIONS  # A type hint is no use of a package.
            # A call that was left out may have been meant to set anything.
            self.did_without = self.did_without or ("" if set(lost) - {"*"} else self.doubt)
            if "*" in lost:
                namespace["__builtins__"] = _Builtins(self)
            for name in lost:
                had = namespace.get(name)
                if not (issubclass(type(had), ModuleType) or had is NOTEBOOK_NAMES.get(name, ...)):
                    namespace[name] = _Unavailable(self, raised)
        if len(self.loaded.problems) < MAX_PROBLEMS or raised.is_disk_full:
            self.loaded.lost.update(dict.fromkeys(lost[:100], len(self.loaded.problems)))
            self.loaded.problems.append(raised)
        self.after(namespace, lost)

    def lost_by(self, name: str | None) -> Raised | None:
        """The problem that left a name of the module, or a method of that name, undefined."""
        indexes = (at for each, at in self.loaded.lost.items() if each.rpartition(".")[2] == name)
        return next((self.loaded.problems[at] for at in indexes), None)

    def doubt_about(self, name: str) -> str:
        """For a name that is not defined."""
        index = self.loaded.lost.get(name, self.loaded.lost.get("*"))
        otherwise = "" if "." in name else self.did_without
        cause = otherwise if index is None else self.loaded.problems[index].doubt
        return printable(self.doubt or cause)

    def decode(self, path: str, content: bytes) -> str:
        with suppress(UnicodeError, SyntaxError, LookupError):
            if "\0" not in (source := decode_source(content)):
                return source
        raise NotUnicode(self.relative(path))

    def describe(self, error: BaseException) -> Raised:
        """Also sets `doubt`, if the cause may be what this machine lacks."""
        message = ""
        with suppress(BaseException):  # Its __str__ is the student's too.
            message = printable(str(error.msg if isinstance(error, SyntaxError) else error))
        text = f"{type(error).__name__}: {message}".removesuffix(": ")
        if isinstance(error, _Lacking):
            text = message
        elif isinstance(error, (AttributeError, NameError)) and (cause := self.lost_by(error.name)):
            text += f"\n{cause.error}" + (f", in line {cause.place[1]}" if cause.place else "")
        elif isinstance(error, SystemExit):
            text = "SystemExit: the code called exit()"
        elif isinstance(error, EOFError):
            text += " (input() has nothing to read during grading)"
        elif isinstance(error, PermissionError):
            text += " (graded code cannot use other files, the network or other processes)"
        self.doubt = self.doubt or self.lack_behind(error, message)
        kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
        is_disk_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        return Raised(printable(text), self.place_of(error), kind.__name__, message, is_disk_full)

    def lack_behind(self, error: BaseException, message: str) -> str:
        """What the code may well have had on its author's machine."""
        if isinstance(error, ImportError):
            innermost = _innermost(error)
            is_absent = isinstance(error, ModuleNotFoundError) and "." not in (error.name or ".")
            is_ours = innermost.f_globals is globals()
            if is_absent or not (is_ours or self.is_own(innermost.f_code)):
                return "It needs a library that cannot be loaded here."
        if isinstance(error, (FileNotFoundError, ModuleNotFoundError)):
            names = {name.rstrip("/").rpartition("/")[2].casefold() for name in self.request.files}
            words = set(re.split(r"""[/\\'"]| not found""", message.casefold()))
            if self.request.left_out or (names & words and isinstance(error, OSError)):
                return "It cannot find a file that was handed in with it."
        if isinstance(error, OSError) and _lacks_folder(error, message):
            return "It needs a folder that is not there. An upload drops one that is empty."
        if isinstance(error, FileNotFoundError) and self.is_notebook:
            return "It needs a file that is not there. Grading runs no magics or shell commands."
        if self.is_notebook and _NEEDS_A_KERNEL.match(message):
            return "It uses the output of a cell or a magic, which only a kernel keeps."
        if isinstance(error, EOFError) and not self.is_loading:
            return "It waits for someone to type, which may be only a pause."
        if _NEEDS_A_GPU.search(message):
            return "It needs a GPU, which grading does not have."
        if versions.is_outdated(error, message, self.libraries):
            return versions.DOUBT
        return self.did_without if isinstance(error, NameError) or "NoneType" in message else ""

    def place_of(self, error: BaseException) -> Place | None:
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno or 1))
        own = [(path, line or 1) for path, line in places if path.startswith(self.top)]
        return (self.relative(own[-1][0]), own[-1][1]) if own else None

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.folder).replace(os.sep, "/")


class _Unavailable:
    """Takes a name that was lost through no sure fault of the student's, and notes any use."""

    _importer: Importer
    _cause: Raised

    def __init__(self, importer: Importer, cause: Raised) -> None:
        vars(self).update(_importer=importer, _cause=cause)

    def _used(self, *_: object, **__: object) -> NoReturn:
        self._importer.doubt = self._cause.doubt
        raise _Lacking(self._cause.error)

    __call__ = __getitem__ = __setitem__ = __iter__ = __len__ = __bool__ = __array__ = _used
    __add__ = __sub__ = __mul__ = __truediv__ = __matmul__ = __pow__ = __neg__ = _used
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rmatmul__ = __rpow__ = _used
    __lt__ = __le__ = __gt__ = __ge__ = __float__ = __index__ = __mro_entries__ = _used

    __getattr__ = _used
    __class__ = property(_used)  # Any `isinstance` asks for it.


class _Builtins(dict[str, Any]):
    """After a failed `from package import *`, it notes the use of a name that may be from there."""

    def __init__(self, importer: Importer) -> None:
        super().__init__(vars(builtins))
        self._importer, self._doubt = importer, importer.doubt

    def __getitem__(self, name: str) -> Any:
        if name in _OFTEN_REPLACED or name not in self:
            self._importer.doubt = self._doubt
        if name in _OFTEN_REPLACED and self._importer.is_loading:
            self._importer.lasting_doubt = self._doubt
        return super().__getitem__(name)


def _innermost(error: BaseException) -> FrameType:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame


def _lacks_folder(error: OSError, message: str) -> bool:
    folder = os.path.dirname(error.filename) if type(error.filename) is str else ""
    is_absent = folder and not (os.path.isabs(folder) or os.path.exists(folder))
    return bool(is_absent) or "non-existent directory" in message  # As pandas puts it.


def printable(text: str) -> str:
    return text[: MAX_TEXT + 1].encode(errors="replace").decode()
