"""Has pytest collect the graders once, and then run them for any number of submissions."""

import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any, Generic, TypeVar

import pytest

from autograder.assignment.folder import Assignment
from autograder.errors import GraderError, StaffError
from autograder.grading.graders import Graders, Test, match_questions
from autograder.grading.handles import is_instance
from autograder.sandbox.libraries import Builder

T = TypeVar("T")

FIXTURES = frozenset({"student", "reference", "case", "answer", "keys"})

_UNUSED_PLUGINS = """
    terminal cacheprovider capture debugging doctest faulthandler junitxml logging pastebin stepwise
    unittest unraisableexception threadexception warnings setuponly setupplan legacypath subtests
    terminalprogress
""".split()


def with_graders(assignment: Assignment, work: Callable[[Graders], T]) -> T:
    """pytest owns the thread of control while its tests exist, hence the callback."""
    plugin = _Plugin(assignment, work)
    folder = assignment.package / "graders"
    # With these, no pytest.ini or conftest.py is read from wherever the command was run.
    args = ["-c", os.devnull, f"--rootdir={assignment.root}", f"--confcutdir={folder}"]
    args += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    _register_package(assignment)
    with _no_outside_plugins(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            os.chdir(folder)  # pytest would take a `[` or `::` in its path for a test's name.
            pytest.main([*args, "--import-mode=importlib", "--assert=plain", "."], [plugin])
        finally:
            os.chdir(plugin.home)
    if plugin.failure:
        raise plugin.failure
    if not plugin.results:
        raise StaffError(f"pytest could not load the graders in {folder}.")
    return plugin.results[0]


def _register_package(assignment: Assignment) -> None:
    """Makes the staff's package importable, and nothing else of the folder that holds it."""
    name = assignment.package.name
    for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
        del sys.modules[loaded]
    spec = ModuleSpec(name, None, is_package=True)
    spec.submodule_search_locations = [str(assignment.package)]
    sys.modules[name] = module_from_spec(spec)


@contextmanager
def _no_outside_plugins() -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.delenv("PYTEST_ADDOPTS", raising=False)
        patch.delenv("PYTEST_PLUGINS", raising=False)
        yield


class _Plugin(Generic[T]):
    def __init__(self, assignment: Assignment, work: Callable[[Graders], T]) -> None:
        self.assignment, self.work = assignment, work
        self.home = os.getcwd()
        self.results: list[T] = []
        self.needs_setup: set[pytest.Item] = set()
        self.failure: BaseException | None = None

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        for name in FIXTURES.intersection(metafunc.fixturenames):
            metafunc.parametrize(name, [None], scope="session")  # Filled in at each call.

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.failure = StaffError(f"Cannot load {report.nodeid}:\n{report.longreprtext}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        os.chdir(self.home)
        try:
            if not self.failure:
                self.needs_setup = set(filter(_needs_setup, session.items))
                _adapt({each.module for each in session.items})  # type: ignore[attr-defined]
                graders = match_questions(self.assignment, session.items, self.run)
                self.results.append(self.work(graders))
        except BaseException as error:  # pytest would only print it.
            self.failure = error
        return True

    def run(self, item: pytest.Function, body: Callable[[Test], Any]) -> Any:
        self.body = body
        self.returned: list[Any] = []
        self.raised: BaseException | None = None
        if item in self.needs_setup:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        else:  # With nothing to set up, pytest's protocol would take longer than the grader.
            self.report(pytest.CallInfo.from_call(item.runtest, "call", KeyboardInterrupt))
        if self.raised or not self.returned:
            raise GraderError(f"{item.originalname} failed or was skipped.") from self.raised
        return self.returned[0]

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        function = pyfuncitem.obj
        given = {name: pyfuncitem.funcargs.get(name) for name in _parameters(function)}

        def test(**ours: Any) -> Any:
            return function(**{name: ours.get(name, given[name]) for name in given})

        self.returned.append(self.body(test))
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[None]") -> None:
        self.report(call)

    def report(self, call: "pytest.CallInfo[None]") -> None:
        if call.excinfo and not self.raised:
            self.raised = call.excinfo.value


def _adapt(modules: set[ModuleType]) -> None:
    """Lets graders ask of a student's value what they would ask of one in their own process."""
    for each in modules:
        vars(each).setdefault("isinstance", is_instance)
    sources = "".join(map(inspect.getsource, modules))
    Builder.tracks_gradients = bool(re.search(r"requires_grad\b(?! ?=[^=])", sources))


def _needs_setup(item: Any) -> bool:
    return bool(set(item.fixturenames) - FIXTURES) or any(item.iter_markers())


@cache
def _parameters(function: Test) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.default is each.empty]
