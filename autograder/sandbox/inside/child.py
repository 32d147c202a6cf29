"""The process that runs a student's code. Nothing that it says is trusted."""

import builtins
import inspect
import io
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO

from autograder.sandbox.inside.importer import Importer, NotText, printable
from autograder.sandbox.messages import (
    MAX_TEXT,
    Ask,
    Call,
    Load,
    OutOfMemory,
    Raised,
    Ready,
    Reply,
    Returned,
    Told,
    Undecodable,
    Undefined,
)
from autograder.sandbox.plan import Plan
from autograder.sandbox.preparation import Preparation
from autograder.sandbox.wire import Unsendable, encode


class _Printed(io.RawIOBase):
    """Keeps the start of what is printed, and drops the rest."""

    name = "<stdout>"

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.kept += bytes(data[: max(0, MAX_TEXT + 1 - len(self.kept))])
        return len(data)

    def take(self) -> str:
        text, self.kept = self.kept.decode(errors="replace"), b""
        return text


class Child:
    def __init__(
        self, plan: Plan, preparation: Preparation, requests: BinaryIO, replies: BinaryIO
    ) -> None:
        self.plan, self.preparation = plan, preparation
        self.receive: Callable[[], Any] = partial(pickle.load, requests)
        self.replies = replies
        self.printed = _Printed()
        self.stream = io.TextIOWrapper(self.printed, "utf-8", "replace", write_through=True)
        self.asking = threading.Lock()

    def send(self, reply: Reply) -> None:
        self.replies.write(encode(reply))
        self.replies.flush()

    def serve(self) -> None:
        random.seed(0)  # So that a regrade goes the same way.
        self.send(Ready())
        request: Load = self.receive()
        self.importer = Importer(self.plan, request, self.send)
        self.module: object = None
        self.respond(self.load)
        while True:
            call: Call = self.receive()
            self.respond(self.call, call)

    def respond(self, action: Callable[..., Reply], *args: Any) -> None:
        sys.stdout = sys.stderr = self.stream
        sys.stdin = io.StringIO()
        self.printed.take()
        live = vars(builtins)
        # The student may rebind a builtin that the rest of this process needs.
        saved = live.copy()
        del saved["__import__"]
        try:
            try:
                reply = action(*args)
            finally:
                live.update(saved)
            self.send(reply)
        except NotText as error:
            self.send(Undecodable(printable(str(error))))
        except Unsendable as error:
            self.send(Raised(f"It returned {error}."))
        except MemoryError as error:
            self.send(OutOfMemory(self.importer.place_of(error)))
        except BaseException as error:
            raised = self.importer.describe(error)
            self.send(Raised(raised.error, raised.place, self.printed.take()))

    def load(self) -> Reply:
        self.module = self.importer.load()
        return self.importer.loaded

    def call(self, call: Call) -> Reply:
        function = getattr(self.module, call.function, None)
        if not callable(function):
            return Undefined()
        with self.stand_ins(call.replaced):
            value, facts = self.preparation.call(
                call.function, function, call.args, call.kwargs, self.importer.namespaces
            )
        return Returned(value, facts, self.printed.take())

    @contextmanager
    def stand_ins(self, replaced: dict[str, tuple[str, ...]]) -> Iterator[None]:
        """Rebinds every global name of each replaced function, so aliases and helpers follow."""
        before = []
        main = vars(self.module)
        for name, parameters in replaced.items():
            own = main.get(name)
            stand_in = self.stand_in(name, parameters, own)
            for namespace in self.importer.namespaces:
                aliases = [key for key, value in namespace.items() if value is own]
                for alias in aliases if callable(own) else [name]:
                    before.append((namespace, alias, namespace.get(alias)))
                    namespace[alias] = stand_in
        try:
            yield
        finally:
            for namespace, alias, value in reversed(before):
                namespace[alias] = value

    def stand_in(self, name: str, parameters: tuple[str, ...], own: Any) -> Callable[..., Any]:
        def ask(*args: Any, **kwargs: Any) -> Any:
            if kwargs or len(args) != len(parameters):
                args = _positional(name, parameters, own, args, kwargs)
            with self.asking:
                try:
                    self.send(Ask(name, list(args)))
                except Unsendable as error:
                    raise ValueError(f"{name} was passed {error}") from None
                told: Told = self.receive()
            if told.error:
                raise ValueError(printable(told.error))
            return told.value

        return ask


def _positional(
    name: str, parameters: tuple[str, ...], own: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """The student's own version may have renamed its parameters, or added optional ones."""
    with suppress(TypeError, ValueError):
        bound = inspect.signature(own).bind(*args, **kwargs)
        bound.apply_defaults()
        if len(bound.args) >= len(parameters):
            return bound.args[: len(parameters)]
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    contract = inspect.Signature([inspect.Parameter(each, kind) for each in parameters])
    try:
        return contract.bind(*args, **kwargs).args
    except TypeError as error:
        raise TypeError(f"{name}{contract}: {error}") from None
