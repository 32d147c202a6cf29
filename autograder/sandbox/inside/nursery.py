"""Keeps one confined child waiting for one grader, and clears up after each."""

import gc
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import msgpack

from autograder.sandbox.confinement.cell import Cell, Layout
from autograder.sandbox.inside.child import Child
from autograder.sandbox.messages import Ready
from autograder.sandbox.plan import Offer, Plan
from autograder.sandbox.preparation import Preparation


def fork(work: Callable[..., None], *args: object) -> int:
    if pid := os.fork():
        return pid
    try:
        work(*args)
    finally:
        os._exit(0)


def move_into(folder: str) -> None:
    os.chdir(folder)
    os.environ.update(HOME=folder, TMPDIR=folder)
    tempfile.tempdir = folder
    for name in ("LD_LIBRARY_PATH", "PYTHONHOME"):  # Needed only to start.
        os.environ.pop(name, None)


def run_nursery(
    grader: socket.socket,
    plan: Plan,
    layout: Layout,
    preparation: Preparation,
    packages: Sequence[str],
) -> None:
    scratch = Path(tempfile.mkdtemp())
    try:
        for package in packages:
            preparation.warm_up(package)
        cell = Cell(plan, layout, scratch)
    except Exception as error:
        grader.send(msgpack.encode(Offer(problem=str(error))))
        return
    move_into(str(scratch))
    loaded = tuple(package for package in plan.packages if package in sys.modules)
    _discard_output()
    gc.freeze()  # A collection would touch, and so copy, every page that the children share.
    exit_code = 0
    wanted = True
    while wanted:
        ours, theirs = socket.socketpair()
        pid = fork(_run_child, theirs.fileno(), cell, preparation)
        try:
            with ours, theirs:
                offer = msgpack.encode(Offer(pid, exit_code, str(scratch), loaded))
                socket.send_fds(grader, [offer], [ours.fileno()])
            wanted = bool(grader.recv(1))
        finally:
            os.kill(pid, signal.SIGKILL)
            exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            _empty(scratch)


def _run_child(channel: int, cell: Cell, preparation: Preparation) -> None:
    problem = ""
    try:
        cell.enter(keep=channel)
    except OSError as error:
        problem = str(error)
    with open(channel, "rb") as requests, open(channel, "wb", closefd=False) as replies:
        child = Child(cell.plan, preparation, requests, replies)
        gc.enable()
        if problem:
            child.send(Ready(problem))
        else:
            child.serve()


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
            # Unlike shutil.rmtree, these cope with any depth and any mode.
            subprocess.run(["chmod", "-R", "u+rwx", path], check=False)
            subprocess.run(["rm", "-rf", path], check=True)
