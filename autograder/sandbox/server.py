"""The server imports the assignment's libraries once, so that no child has to.

It forks a supervisor for each worker. The supervisor keeps one confined child waiting, and clears
up after each.
"""

import concurrent.futures
import gc
import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing.context import BaseContext
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

import autograder
from autograder.sandbox.child import Child
from autograder.sandbox.hooks import Hooks, keep_loaders_in_process
from autograder.sandbox.preloading import lazy_parts, load_parts
from autograder.sandbox.protocol import MAX_MESSAGE, Offer, Plan
from autograder.sandbox.rehearsal import rehearse

if TYPE_CHECKING:
    from autograder.sandbox.confinement.jail import Jail, View
    from autograder.sandbox.heap import Heap

_POOL_THREADS = 2


def serve_forks(control_handle: str) -> None:
    """Starts a supervisor for each socket sent, and clears up when the last worker has gone."""
    from autograder.sandbox import heap
    from autograder.sandbox.confinement import jail, kernel

    def start_supervisor(handle: int, packages: list[str], cores: list[int]) -> None:
        control.close()
        kernel.take_turns_on(cores)
        _supervise(socket.socket(fileno=handle), plan, view, hooks, packages)

    kernel.prctl(kernel.PR_SET_DUMPABLE, 0)
    control = socket.socket(fileno=int(control_handle))
    plan, hooks = _prepare()
    view = jail.View(plan)
    signal.signal(signal.SIGTERM, lambda *_: None)  # From here on there is something to clear up.
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="autograder-"))
        os.chmod(home, 0o711)
        _move_into(home)
        if plan.confinement == "modes":
            stack.enter_context(jail.closed_to_others(view.secrets))
        _warm_up(plan, hooks, {name.partition(".")[0] for name in plan.imports})
        heap.release()
        gc.freeze()
        while (request := socket.recv_fds(control, 4096, 1))[1]:
            wishes, (handle,), *_ = request
            _fork(start_supervisor, handle, *msgpack.decode(wishes))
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
        plan, hooks = _prepare()
        _warm_up(plan, hooks, {name.partition(".")[0] for name in plan.imports})
        os.dup2(nowhere.fileno(), 2)
    gc.enable()
    Child(plan, hooks, sys.stdin.buffer, replies).serve()


def _prepare() -> tuple[Plan, Hooks]:
    size = int(sys.stdin.buffer.readline())
    plan = msgpack.decode(sys.stdin.buffer.read(size), type=Plan)
    # BLAS takes its buffers now, rather than out of a child's memory limit.
    np.linalg.solve(np.ones((99, 99)) @ np.eye(99) + np.eye(99), np.ones(99))
    hooks = Hooks(plan.provided, plan.prepare)
    for name in plan.provided:
        # One that needs the student's modules or the data is imported by each child instead.
        with suppress(Exception):
            import_module(name)
    _use_threads_for_pools()
    vars(autograder)["check"] = lambda *_: None  # A notebook may call it from a cell.
    return plan, hooks


def _warm_up(plan: Plan, hooks: Hooks, packages: Iterable[str]) -> None:
    for package in sorted(packages):
        hooks.warm_up(package)
        for name in plan.imports:
            if name.startswith(f"{package}."):
                with suppress(ImportError):  # `from a import b` may name no module.
                    import_module(name)
    rehearse(plan, hooks)
    keep_loaders_in_process()


def _use_threads_for_pools() -> None:
    """A child cannot start processes, so the standard process pools give it threads instead."""

    def pool(processes: object = None, *args: Any, **kwargs: Any) -> ThreadPool:
        return ThreadPool(_POOL_THREADS, *args[:2], **kwargs)

    class Executor(concurrent.futures.ThreadPoolExecutor):  # Libraries build on it.
        def __init__(self, *_: object, **__: object) -> None:
            super().__init__(_POOL_THREADS)

    threading.stack_size(2**21)  # Stacks count against the memory limit.
    for owner, name, replacement in (
        (multiprocessing, "Pool", pool),
        (BaseContext, "Pool", staticmethod(pool)),
        (BaseContext, "Lock", staticmethod(threading.Lock)),  # Its own is a file in /dev/shm.
        (concurrent.futures, "ProcessPoolExecutor", Executor),
    ):
        setattr(owner, name, replacement)


def _supervise(
    worker: socket.socket, plan: Plan, view: "View", hooks: Hooks, packages: list[str]
) -> None:
    from autograder.sandbox.confinement.jail import Jail
    from autograder.sandbox.heap import Heap

    try:
        scratch = Path(tempfile.mkdtemp())
        jail = Jail(plan, view, scratch)  # First, since only a lone thread can get a namespace.
        if packages:
            _warm_up(plan, hooks, packages)
    except Exception as error:
        worker.send(msgpack.encode(Offer(problem=str(error))))
        return
    _move_into(str(scratch))
    for name in ("LD_LIBRARY_PATH", "PYTHONHOME", "XDG_CACHE_HOME"):  # Needed only to start.
        os.environ.pop(name, None)
    _discard_output()
    offer = Offer(scratch=str(scratch))
    parts: list[tuple[str, str]] = []
    while True:
        if parts or not offer.pid:
            load_parts(parts)
            offer = replace(offer, loaded=lazy_parts(plan.packages))
            jail.measure_memory()
            gc.freeze()  # A collection would touch, and so copy, every page that children share.
            heap = Heap()
        ours, theirs = socket.socketpair()
        offer = replace(offer, pid=_fork(_run_child, theirs.fileno(), jail, heap, hooks))
        try:
            with ours, theirs:
                socket.send_fds(worker, [msgpack.encode(offer)], [ours.fileno()])
            wish = worker.recv(MAX_MESSAGE)
        finally:
            os.kill(offer.pid, signal.SIGKILL)
            _, status, usage = os.wait4(offer.pid, 0)
            _empty(scratch)
        if not wish:
            return
        if plan.may_copy_heap:
            heap.note_child(usage.ru_minflt)
        offer = replace(offer, last_exit_code=os.waitstatus_to_exitcode(status))
        parts = msgpack.decode(wish)


def _run_child(channel: int, jail: "Jail", heap: "Heap", hooks: Hooks) -> None:
    heap.copy_if_quicker()
    problem = ""
    try:
        jail.enter(keep=channel)
    except OSError as error:
        problem = str(error)
    with open(channel, "rb") as requests, open(channel, "wb", closefd=False) as replies:
        child = Child(jail.plan, hooks, requests, replies)
        gc.enable()
        child.serve(problem)


def _fork(work: Callable[..., None], *args: object) -> int:
    if pid := os.fork():
        return pid
    try:
        work(*args)
    finally:
        os._exit(0)


def _move_into(folder: str) -> None:
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder)
    tempfile.tempdir = folder


def _discard_output() -> None:
    with open(os.devnull, "r+b") as nowhere:
        for handle in range(3):
            os.dup2(nowhere.fileno(), handle)


def _empty(scratch: Path) -> None:
    for name in os.listdir(scratch):
        path = f"{scratch}/{name}"
        try:
            os.unlink(path)
        except IsADirectoryError:
            try:
                shutil.rmtree(path)
            except (OSError, RecursionError):  # These cope with any depth and any mode.
                subprocess.run(["chmod", "-R", "u+rwx", path], check=False)
                subprocess.run(["rm", "-rf", path], check=True)
