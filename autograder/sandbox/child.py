"""The process that runs a student's code. Nothing that it says is trusted."""

import io
import os
import pickle
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

from autograder.sandbox import figures
from autograder.sandbox.hooks import (
    SORTED_LISTINGS,
    Hooks,
    keep_loaders_in_process,
    seed_generators,
)
from autograder.sandbox.importer import Importer, NotUnicode, printable
from autograder.sandbox.protocol import (
    MAX_TEXT,
    Ask,
    Load,
    Missing,
    OutOfMemory,
    Plan,
    Raised,
    Ready,
    Reply,
    Request,
    Returned,
    Told,
    Undecodable,
    frame,
    max_reply_bytes,
)
from autograder.sandbox.stand_ins import StandIns
from autograder.sandbox.values import Unsendable
from autograder.sandbox.workspace import NotDefined, Workspace

T = TypeVar("T")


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
    def __init__(self, plan: Plan, hooks: Hooks, requests: BinaryIO, replies: BinaryIO) -> None:
        self.plan, self.hooks, self.requests, self.replies = plan, hooks, requests, replies
        self.limits = max_reply_bytes(plan.limits)
        self.printed = _Printed()
        self.asking = threading.Lock()

    def serve(self, problem: str = "") -> None:
        """`problem` says why this process could not be confined."""
        request = self.receive(Load)
        self.importer = Importer(self.plan, request, self.send)
        try:
            self.importer.write_files()
        except OSError as error:
            problem = problem or f"the submission cannot be unpacked: {error}"
        self.send(Ready(problem))
        if request.module and not problem:
            self.respond(self.load, request)
            while True:
                self.respond(self.perform, self.receive(Request))

    def receive(self, kind: Callable[..., T], load: Callable[[BinaryIO], Any] = pickle.load) -> T:
        return kind(*load(self.requests))

    def send(self, reply: Reply) -> None:
        self.replies.write(frame(reply))
        self.replies.flush()

    def respond(self, action: Callable[[Any], Reply], request: Load | Request) -> None:
        stream = io.TextIOWrapper(self.printed, "utf-8", "replace", write_through=True)
        sys.stdout = sys.stderr = stream
        sys.stdin = io.StringIO()
        self.printed.take()
        importer = self.importer
        importer.doubt = importer.lasting_doubt
        try:
            reply = action(request)
        except NotUnicode as error:
            reply = Undecodable(printable(str(error)))
        except NotDefined as error:
            reply = Missing(printable(str(error)), importer.doubt_about(str(error)))
        except Unsendable as error:
            reply = Raised(printable(f"It returned {error}."))
        except MemoryError as error:
            reply = OutOfMemory(importer.place_of(error))
        except BaseException as error:
            reply = importer.describe(error)
        if isinstance(reply, (Raised, Returned)):
            reply.printed, reply.doubt = self.printed.take(), printable(importer.doubt)
        self.send(reply)

    def load(self, request: Load) -> Reply:
        self.stand_ins = StandIns(self.importer, self.ask, self.limits, request.stand_ins)
        vars(os).update(SORTED_LISTINGS)
        figures.take()
        keep_loaders_in_process()
        seed_generators()
        module = self.importer.load(self.stand_ins.after_statement)
        drawn = list(dict.fromkeys(self.importer.drawn + figures.take()))[: figures.MAX_FIGURES]
        namespaces = self.importer.namespaces
        self.workspace = Workspace(module, self.hooks, namespaces, drawn, limits=self.limits)
        self.stand_ins.given = self.workspace.given
        return self.importer.loaded

    def perform(self, request: Request) -> Reply:
        importer, workspace = self.importer, self.workspace
        reply = self.stand_ins.during(request, workspace.perform)
        if request.action == "figures":
            if len(workspace.drawn) == figures.MAX_FIGURES:
                importer.doubt = f"Only its first {figures.MAX_FIGURES} figures are kept."
            elif workspace.drawn is workspace.drawn_at_import:
                importer.doubt = importer.doubt or importer.left_undone
        return reply

    def ask(self, ask: Ask) -> Told:
        with self.asking:
            self.send(ask)
            return self.receive(Told)
