"""What a source of children offers, and how its interpreter is started."""

import os
import socket
import subprocess
import sys
from collections.abc import Collection
from typing import Any, Protocol

from msgspec import msgpack

from autograder.assignment.folder import ENGINE
from autograder.sandbox.plan import Plan

_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # Each arena would take 64 MB of the memory limit.
    "JOBLIB_MULTIPROCESSING": "0",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}


class SandboxError(Exception):
    """The sandbox itself failed; no student code is to blame."""


class Process(Protocol):
    channel: socket.socket
    scratch: str

    def cpu_seconds(self) -> float: ...
    def thread_states(self) -> list[str]: ...
    def end(self) -> None: ...
    def exit_code(self) -> int: ...


class Sandbox(Protocol):
    plan: Plan

    def start(self, packages: Collection[str]) -> Process:
        """A fresh child, which is likely to import `packages`."""

    def close(self) -> None: ...


def start_server(
    plan: Plan, inherited: dict[str, str], entry: str, *args: str, **options: Any
) -> "subprocess.Popen[bytes]":
    """A new interpreter rather than a fork, so that it holds nothing of ours."""
    path = [*filter(os.path.isabs, sys.path), str(ENGINE.parent)]
    code = (
        f"import sys; sys.path[:] = {path!r}; import gc; gc.disable(); "
        f"from autograder.sandbox.inside.server import {entry}; {entry}(*sys.argv[1:])"
    )
    server = subprocess.Popen(
        [sys.executable, "-c", code, *args],
        stdin=subprocess.PIPE,
        env=inherited | _ENVIRONMENT,
        bufsize=0,
        **options,
    )
    assert server.stdin
    encoded = msgpack.encode(plan)
    server.stdin.write(b"%d\n%b" % (len(encoded), encoded))
    return server
