"""The process that runs a student's code. Nothing that it says is trusted."""

import io
import pickle
import random
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

from autograder.sandbox.inside.importer import Importer, NotText, keeping_builtins, printable
from autograder.sandbox.inside.stand_ins import recast, replacing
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

    def close(self) -> None:
        """Stays open, whichever wrapper around it the student closes or drops."""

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
        self.last_values: dict[str, Any] = {}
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
            try:
                call: Call = self.receive()
            except (ImportError, AttributeError) as error:
                return self.send(Raised(f"The grader's arguments cannot be rebuilt here: {error}"))
            self.respond(self.call, call)

    def respond(self, action: Callable[..., Reply], *args: Any) -> None:
        stream = io.TextIOWrapper(self.printed, "utf-8", "replace", write_through=True)
        sys.stdout = sys.stderr = stream
        sys.stdin = io.StringIO()
        self.printed.take()
        try:
            self.send(action(*args))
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
        run = partial(self.run, call, function)
        if not call.replaced:
            return run()
        replaced = partial(replacing, call, vars(self.module), self.importer.namespaces)
        self.has_asked = False
        try:
            with replaced(self.ask):
                return run()
        except (AttributeError, TypeError):
            if not self.has_asked:
                raise
        # It may count on a list or a named tuple, where the reference gives an array or a tuple.
        with replaced(lambda ask: recast(self.ask(ask), self.last_values.get(ask.function))):
            return run()

    def run(self, call: Call, function: Callable[..., Any]) -> Returned:
        details = call.function, function, call.args, call.kwargs, self.importer.namespaces
        value, facts = keeping_builtins(self.preparation.call, *details)
        self.last_values[call.function] = value
        return Returned(value, facts, self.printed.take())

    def ask(self, ask: Ask) -> Any:
        with self.asking:
            self.has_asked = True
            try:
                self.send(ask)
            except Unsendable as error:
                raise ValueError(f"{ask.function} was passed {error}") from None
            told: Told = self.receive()
        if told.error:
            raise ValueError(printable(told.error))
        return told.value
