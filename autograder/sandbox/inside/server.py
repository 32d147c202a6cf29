"""Imports the assignment's libraries once, so that no child has to."""

import gc
import os
import signal
import socket
import sys
import tempfile
from contextlib import ExitStack, suppress

import numpy as np
from msgspec import msgpack

from autograder.sandbox.inside.child import Child
from autograder.sandbox.inside.pools import use_threads
from autograder.sandbox.plan import Plan
from autograder.sandbox.preparation import Preparation


def _prepare() -> tuple[Plan, Preparation]:
    size = int(sys.stdin.buffer.readline())
    plan = msgpack.decode(sys.stdin.buffer.read(size), type=Plan)
    # BLAS takes its buffers now, rather than out of a child's memory limit.
    np.linalg.solve(np.ones((99, 99)) @ np.eye(99) + np.eye(99), np.ones(99))
    preparation = Preparation(plan.provided, plan.prepare)
    use_threads()
    return plan, preparation


def serve_forks(control_handle: str) -> None:
    """Starts a nursery for each socket sent, and clears up when the last grader has gone."""
    from autograder.sandbox.confinement import file_modes, kernel
    from autograder.sandbox.confinement.cell import Layout
    from autograder.sandbox.inside.nursery import fork, move_into, run_nursery

    def start_nursery(handle: int, packages: list[str], cores: list[int]) -> None:
        control.close()
        os.sched_setaffinity(0, cores)
        run_nursery(socket.socket(fileno=handle), plan, layout, preparation, packages)

    kernel.prctl(kernel.PR_SET_DUMPABLE, 0)
    plan, preparation = _prepare()
    layout = Layout(plan)
    control = socket.socket(fileno=int(control_handle))
    signal.signal(signal.SIGTERM, lambda *_: None)  # From here on there is something to clear up.
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="autograder-"))
        os.chmod(home, 0o711)
        move_into(home)
        if plan.confinement == "user":
            stack.enter_context(file_modes.closed_to_others(layout.secrets))
        gc.freeze()
        while (request := socket.recv_fds(control, 4096, 1))[1]:
            wishes, (handle,), *_ = request
            fork(start_nursery, handle, *msgpack.decode(wishes))
            os.close(handle)
        with suppress(ChildProcessError):
            while True:
                os.wait()
    os._exit(0)


def serve_once() -> None:
    """Where there is no fork, the server is itself the one child."""
    replies = open(os.dup(1), "wb")  # noqa: SIM115 (open for life)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        plan, preparation = _prepare()
        os.dup2(nowhere.fileno(), 2)
    gc.enable()
    Child(plan, preparation, sys.stdin.buffer, replies).serve()
