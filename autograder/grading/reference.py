"""The reference as graders use it: its cases, known mistakes and replies, each made once."""

import hashlib
import inspect
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import wraps
from typing import Any

import numpy as np
import pytest

from autograder.assignment.folder import REFERENCE, Assignment
from autograder.errors import GraderError, StaffError, also
from autograder.grading.graders import Grader
from autograder.grading.handles import Session, digest
from autograder.grading.recording import Mistake, Recording
from autograder.grading.staff_modules import StaffModules
from autograder.sandbox.hooks import swap_generators
from autograder.sandbox.protocol import MB, Raised, Request, Returned, pickled
from autograder.sandbox.workspace import NotDefined, Workspace

PUBLIC, HIDDEN = False, True
MAX_REMEMBERED_BYTES = 128 * MB


class Reference:
    def __init__(
        self, assignment: Assignment, modules: StaffModules, is_recording: bool = False
    ) -> None:
        self.assignment, self.modules, self.is_recording = assignment, modules, is_recording
        stored = None if is_recording else Recording.stored_with(assignment)
        # A build has verified the graders that it recorded.
        self.is_verified = stored is not None
        self.recording = stored or Recording()
        self._cases: dict[tuple[str, bool], list[bytes]] = {}
        self._yielded: dict[tuple[Grader, bool], list[Any]] = {}
        self._replies = self.recording.replies if is_recording else {}
        self._causes: dict[bytes, BaseException] = {}
        self._digests: dict[Request, bytes] = {}
        self._size = 0

    def cases(self, grader: Grader, hidden: bool) -> list[bytes]:
        """Pickled, so that each use gets its own copy, which a grader is free to change."""
        key = f"{grader.question} {grader.name}", hidden
        if key not in self._cases:
            if key not in self.recording.cases:
                self.recording.cases[key] = self._draw(grader, hidden)
            self._cases[key] = list(map(pickled, self.recording.cases[key]))
        return self._cases[key]

    def _draw(self, grader: Grader, hidden: bool) -> list[Any]:
        if not grader.takes("case"):
            return [()] * (hidden == self._tells_an_answer(grader))
        cases = self._yielded_for(grader, hidden)
        withheld = set() if hidden else self._withheld(grader)
        return [each for each in cases if not withheld or digest(each) not in withheld]

    def _withheld(self, grader: Grader) -> set[bytes]:
        """If every hidden case were public too, a student could type in the right results."""
        public, hidden = (self._yielded_for(grader, each) for each in (PUBLIC, HIDDEN))
        shown = set(map(digest, public))
        if grader.item.obj.public or any(digest(each) not in shown for each in hidden):
            return set()
        return set(map(digest, hidden[len(hidden) // 2 :]))

    def withholds_cases(self, grader: Grader) -> bool:
        with suppress(Exception):  # It recurs in grading, where it is reported.
            return grader.takes("case") and bool(self._withheld(grader))
        return False

    def _yielded_for(self, grader: Grader, hidden: bool) -> list[Any]:
        if (grader, hidden) not in self._yielded:
            self._yielded[grader, hidden] = self._run_maker(grader, hidden)
        return self._yielded[grader, hidden]

    def _run_maker(self, grader: Grader, hidden: bool) -> list[Any]:
        module = self.assignment.settings.questions[grader.question].module
        self.modules.solution(module)  # Its import may draw from the generator seeded below.
        stem, name = module.rpartition(".")[2], grader.name.removeprefix("test_")
        make = getattr(self.modules.module(f"cases.{stem}"), name, None)
        if make is None:
            raise StaffError(
                f"{grader.name} takes `case`, so {REFERENCE}/cases/{stem}.py needs a function "
                f"{name}(rng, hidden) that yields its cases."
            )
        # Public cases must not depend on the seed, or they would help to guess it.
        seed = [1, self.assignment.settings.seed or 0] if hidden else [0]
        entropy = np.random.SeedSequence([zlib.crc32(grader.name.encode()), *seed])
        # For cases that ignore their generator.
        np.random.seed(state := entropy.generate_state(4))
        random.seed(int(state[0]))
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(int(state[0]))
        with self.modules.running():
            return list(make(np.random.default_rng(entropy), hidden))

    def _tells_an_answer(self, grader: Grader) -> bool:
        """What takes no input has one right value, which a student who saw it could simply type."""
        if grader.item.obj.public or not grader.takes("reference"):
            return False
        settings, id_ = self.assignment.settings, grader.question
        solution = self.modules.solution(settings.questions[id_].module)[0]
        asked = getattr(solution, settings.function_of(id_).partition(".")[0], None)
        if inspect.isfunction(asked):
            parameters = inspect.signature(asked).parameters.values()
            return all(each.default is not each.empty for each in parameters)
        return not (inspect.isclass(asked) or inspect.isroutine(asked))

    def names(self, module: str) -> dict[str, bool]:
        """The graded names that the solution defines, and whether each is code, not a variable."""
        if module not in self.recording.names:
            settings, solution = self.assignment.settings, vars(self.modules.solution(module)[0])
            own = [id_ for id_, each in settings.questions.items() if each.module == module]
            self.recording.names[module] = {
                name: inspect.isroutine(solution[name]) or inspect.isclass(solution[name])
                for name in (settings.function_of(id_).partition(".")[0] for id_ in own)
                if name in solution
            }
        return self.recording.names[module]

    def functions(self, module: str) -> list[str]:
        return [name for name, is_code in self.names(module).items() if is_code]

    def mistakes(self, function: str) -> list[Mistake]:
        if function not in self.recording.mistakes:
            self.recording.mistakes[function] = [
                Mistake(function, hint, variant)
                for hint, variants in self._mistakes_by_hint(function).items()
                for variant in range(len(variants))
            ]
        return self.recording.mistakes[function]

    def _mistakes_by_hint(self, function: str) -> dict[str, list[Any]]:
        module = self.modules.mistakes(function)
        by_hint = dict(module.MISTAKES) if module else {}
        if not all(isinstance(each, (list, tuple)) for each in by_hint.values()):
            raise StaffError(f"mistakes/{function}.py: MISTAKES maps each hint to a list.")
        return by_hint

    def session(self, module: str, mistake: Mistake | None = None) -> Session:
        """For one run of a grader on the solution, or on the solution with one mistake in it."""
        key = f"{module} {mistake and tuple(vars(mistake).values())}".encode()
        live: _Live | None = None

        def send(requests: list[Request], operands: Any) -> Returned:
            nonlocal key, live
            last = requests[-1]
            key = hashlib.sha256(key + self._digest(last, operands)).digest()
            if (reply := self._replies.get(key) or self.recording.replies.get(key)) is None:
                live = live or _Live(self, module, mistake)
                reply = self._remember(key, live.catch_up(requests))
            if isinstance(reply, Raised):
                error = also(GraderError(), reply.kind, reply.message)
                raise error from self._causes.get(key)
            return reply

        return Session(send, self.functions(module), is_reference=True)

    def _digest(self, request: Request, operands: Any) -> bytes:
        """Looking the pickle up is several times quicker than working the digest out."""
        if (known := self._digests.get(request)) is None:
            known = digest([request.action, request.number, request.path, operands])
            self._digests[request] = known
            self._size += len(request.arguments)
        return known

    def _remember(self, key: bytes, reply: Returned | Exception) -> Returned | Raised:
        if self._size > MAX_REMEMBERED_BYTES and not self.is_recording:
            self._replies, self._causes, self._digests, self._size = {}, {}, {}, 0
        kept: Returned | Raised
        if isinstance(reply, Exception):
            self._causes[key] = reply
            kind = "AttributeError" if isinstance(reply, NotDefined) else builtin_kind(reply)
            kept = Raised("", kind=kind, message=str(reply))
        else:
            kept = reply
            self._size += len(reply.tree) + len(reply.arrays)
        self._size += 300  # Its key, and its place in the dict.
        self._replies[key] = kept
        return kept

    def workspace(self, module: str, mistake: Mistake | None = None) -> Workspace:
        solution, drawn = self.modules.solution(module)
        namespaces = [vars(solution)]
        if mistake:
            namespaces.append(vars(self.modules.mistakes(mistake.function)))
        return Workspace(solution, self.modules.hooks, namespaces, drawn, keeps_scalars=True)

    def wrong_version(self, mistake: Mistake) -> Any:
        return self._mistakes_by_hint(mistake.function)[mistake.hint][mistake.variant]


def builtin_kind(error: BaseException) -> str:
    return next(each for each in type(error).__mro__ if each.__module__ == "builtins").__name__


class _Live:
    """The reference's objects in one case, made only once a reply is not remembered."""

    def __init__(self, reference: Reference, module: str, mistake: Mistake | None) -> None:
        self.reference, self.workspace = reference, reference.workspace(module, mistake)
        self.done = 0
        self.generators: list[Any] | None = None
        self.with_mistake: Callable[[], Any] = nullcontext
        if mistake:
            wrong = reference.wrong_version(mistake)
            owner, _, name = mistake.function.rpartition(".")
            if owner:
                self.with_mistake = lambda: _replaced(self.workspace.find(0, (owner,)), name, wrong)
            else:  # For the grader's calls alone, since it may be built on the right version.
                self.workspace.overrides[name] = wrong

    def catch_up(self, requests: list[Request]) -> Returned | Exception:
        reply: Returned | Exception
        # The grader's own draws must not disturb the reference's, nor the reverse.
        outer = swap_generators(self.generators)
        try:
            with self.reference.modules.running(), self.with_mistake():
                for request in requests[self.done :]:
                    try:
                        reply = self.workspace.perform(request)
                    except Exception as error:
                        reply = error
        finally:
            self.generators, self.done = swap_generators(outer), len(requests)
        return reply


@contextmanager
def _replaced(owner: type, name: str, wrong: Callable[..., Any]) -> Iterator[None]:
    """While a wrong method runs, the right one is in place, for it to build on."""
    right = inspect.getattr_static(owner, name)

    @wraps(wrong)
    def method(*args: Any, **kwargs: Any) -> Any:
        with pytest.MonkeyPatch.context() as inner:
            inner.setattr(owner, name, right)
            return wrong(*args, **kwargs)

    is_wrapped = type(right) in (property, staticmethod, classmethod)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, type(right)(method) if is_wrapped else method)
        yield
