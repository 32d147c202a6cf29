"""Grades on a Dask cluster. Dask runs a batch again if its worker dies.

    grade --scheduler  ->  a Dask worker's thread  ->  a warm process, with its own fork server
    cluster_engine         grade_batch                 run

Grading needs a process's main thread and its working folder, so it cannot be done in Dask's own.
Warming up takes as long as grading fifty submissions, so the threads and workers of one machine
share a warm process, which forks for each of them.
"""

import errno
import hashlib
import os
import pickle
import queue
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from autograder.assignment.folder import Assignment, engine_digest, write_contents
from autograder.errors import StaffError
from autograder.grading.engine import with_runner
from autograder.model import Engine, Job, Result
from autograder.sandbox.client import can_fork, class_confinement, open_sandbox

if TYPE_CHECKING:
    from distributed import Client

# Long enough to hide Dask's cost for a task, and short enough that the workers finish together.
BATCH_SECONDS = 0.4
MAX_BATCH = 16
# A run that is killed cannot stop its warm processes, so they also stop after this long unused.
IDLE_SECONDS = 20
# A job whose process dies this often is reported as our error.
TRIES = 2


@dataclass(frozen=True)
class Setup:
    """What a worker needs beside the jobs. It shares no disk with us."""

    run_id: str
    files: dict[str, bytes]
    engine: str
    allow_unconfined: bool


@dataclass(frozen=True)
class Reply:
    result: Result | Exception
    seconds: float = 0


# On the instructor's machine.


def cluster_engine(
    assignment: Assignment,
    address: str,
    allow_unconfined: bool,
    say: Callable[[str], None],
) -> Engine:
    try:
        from distributed import Client
    except ImportError:
        raise StaffError(
            '--scheduler needs Dask. In the checkout: pip install ".[cluster]"'
        ) from None

    def engine(jobs: Iterable[Job], on_result: Callable[[Job, Result], None]) -> None:
        setup = Setup(uuid.uuid4().hex, assignment.files(), engine_digest(), allow_unconfined)
        with Client(address, timeout=10, set_as_default=False) as client:
            try:
                for job, result in _graded(client, setup, iter(jobs), say):
                    if isinstance(result, StaffError):
                        raise result
                    if isinstance(result, Exception):
                        from autograder.grading.outcomes import lost_job

                        result = lost_job(assignment, job, result)
                    on_result(job, result)
            finally:
                with suppress(OSError):  # The scheduler may be what has failed.
                    client.run(close_channels, setup.run_id, on_error="ignore")

    return engine


def _graded(
    client: "Client", setup: Setup, jobs: Iterator[Job], say: Callable[[str], None]
) -> Iterator[tuple[Job, Result | Exception]]:
    """Keeps two batches out for each thread of the cluster, sized by how long the last one took."""
    running: dict[Any, list[Job]] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    size, had_threads = 1, True
    while True:
        threads = sum(client.nthreads().values())
        # Even with no workers a batch goes out, as that is what makes an adaptive cluster grow.
        while len(running) < 2 * max(threads, 1) and (batch := list(islice(jobs, size))):
            future = client.submit(grade_batch, setup, batch, pure=False)
            running[future] = batch
            future.add_done_callback(finished.put)
        if not running:
            return
        if had_threads and not threads:
            say(
                "The scheduler has no workers. Waiting for one: run `dask worker "
                f"{client.scheduler.address}`, or press Ctrl-C."  # type: ignore[union-attr]
            )
        had_threads = bool(threads)
        try:
            future = finished.get(timeout=1)
        except queue.Empty:
            continue
        batch = running.pop(future)
        try:
            replies: list[Reply] = future.result()
        except Exception as error:
            replies = [Reply(error)] * len(batch)
        if seconds := sum(reply.seconds for reply in replies):
            fitting = int(BATCH_SECONDS * len(batch) / seconds)
            # It grows by steps, as one quick job says little about the rest.
            size = max(1, min(fitting, 2 * size, MAX_BATCH))
        yield from zip(batch, (reply.result for reply in replies), strict=True)


# In a Dask worker.


class _Channel:
    """One thread's way to a warm process, which it starts unless another thread has."""

    def __init__(self, setup: Setup) -> None:
        self.idle_timer: threading.Timer
        self.reaper: threading.Thread | None = None
        self.jobs: IO[bytes]
        self.replies: IO[bytes]
        if not can_fork():
            process = self._start(setup)
            assert process.stdin and process.stdout
            self.jobs, self.replies = process.stdin, process.stdout
            return
        address = _address(setup)
        with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as ours:
            while ours.connect_ex(address):
                try:
                    listener.bind(address)
                    listener.listen(socket.SOMAXCONN)
                except OSError as error:  # Of those that try together, one succeeds.
                    if error.errno != errno.EADDRINUSE:
                        raise
            if not _is_our_user(ours):
                raise StaffError("Another user of a worker's machine has taken the run's socket.")
            if listener.getsockname():
                self._start(setup, listener.fileno())
            self.jobs, self.replies = ours.makefile("wb"), ours.makefile("rb")

    def _start(self, setup: Setup, *listener: int) -> "subprocess.Popen[bytes]":
        folder = tempfile.mkdtemp(prefix="autograder-")
        # In a session of its own, it outlives a killed worker, to serve the others and clear up.
        process = subprocess.Popen(
            [sys.executable, "-m", "autograder", "run", "cluster", folder, *map(str, listener)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=listener,
            cwd=Path(folder).anchor,
            start_new_session=True,
        )

        def reap() -> None:
            process.wait()
            shutil.rmtree(folder, ignore_errors=True)  # If it was killed, it could not.

        self.reaper = threading.Thread(target=reap, daemon=True)
        self.reaper.start()
        assert process.stdin
        _send(process.stdin, setup)
        return process

    def grade(self, job: Job) -> Reply | None:
        """None if the process has gone."""
        try:
            _send(self.jobs, job)
            reply: Reply = pickle.load(self.replies)
        except (EOFError, ConnectionError, pickle.UnpicklingError):
            return None
        return reply

    def close(self) -> None:
        for stream in (self.jobs, self.replies):
            with suppress(ConnectionError):
                stream.close()


def _address(setup: Setup) -> bytes:
    """The same for workers that share a machine, a user, and a batch system's allowance of it."""
    allowance = os.sched_getaffinity(0), Path("/proc/self/cgroup").read_text()
    place = os.geteuid(), os.readlink("/proc/self/ns/mnt"), sys.executable, allowance
    return b"\0autograder-" + hashlib.sha256(repr((setup.run_id, place)).encode()).digest()


def _is_our_user(connection: socket.socket) -> bool:
    """Anyone on the machine can reach such a socket, and pickles go over it."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return bool(struct.unpack("iII", credentials)[1] == os.geteuid())


# The channels that wait for a batch, with their runs. Whoever pops one has it to themselves.
_idle: dict[_Channel, str] = {}


def grade_batch(setup: Setup, jobs: list[Job]) -> list[Reply]:
    replies = []
    channel = next(_take_idle(setup.run_id), None) or _Channel(setup)
    for job in jobs:
        for _ in range(TRIES):
            if reply := channel.grade(job):
                break
            channel.close()
            channel = _Channel(setup)
        replies.append(reply or Reply(RuntimeError("The grading process died. See Dask's log.")))
    channel.idle_timer = threading.Timer(IDLE_SECONDS, _close_if_idle, [channel])
    channel.idle_timer.daemon = True
    channel.idle_timer.start()
    _idle[channel] = setup.run_id
    return replies


def close_channels(run_id: str) -> None:
    channels = list(_take_idle(run_id))
    for channel in channels:
        channel.close()
    for reaper in filter(None, (channel.reaper for channel in channels)):
        reaper.join(timeout=2)  # After a Ctrl-C, it may still be serving a batch.


def _take_idle(run_id: str) -> Iterator[_Channel]:
    for channel, its_run in _idle.copy().items():
        if its_run == run_id and _idle.pop(channel, ""):
            channel.idle_timer.cancel()
            yield channel


def _close_if_idle(channel: _Channel) -> None:
    if _idle.pop(channel, ""):
        channel.close()


# In a warm process.

Grade = Callable[[Job], Result | Exception]


def run(folder: str, listener: str = "") -> str:
    """Reads a Setup, and then answers jobs for as long as any channel is open."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What the staff's code prints goes to Dask's log.

    def serve(grade: Grade) -> None:
        if listener:
            _serve_forks(socket.socket(fileno=int(listener)), grade)
        else:
            _answer(sys.stdin.buffer, replies, grade)

    try:
        setup: Setup = pickle.load(sys.stdin.buffer)
        if setup.engine != engine_digest():
            raise StaffError("A worker has another version of autograder. Install the same on all.")
        write_contents(setup.files, Path(folder))
        assignment = Assignment.load(Path(folder))
        confinement = class_confinement(setup.allow_unconfined)
        with open_sandbox(assignment, confinement, is_for_class=True) as sandbox:
            with_runner(assignment, sandbox, lambda runner: serve(runner.grade))
    except StaffError as error:
        refusal = error
        serve(lambda _: refusal)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return ""


def _serve_forks(listener: socket.socket, grade: Grade) -> None:
    import multiprocessing.connection

    from autograder.sandbox.confinement import kernel

    def work(connection: socket.socket) -> None:
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
        listener.close()
        _answer(connection.makefile("rb"), connection.makefile("wb"), grade)

    forks: dict[Any, Any] = {}
    with listener:
        while ready := multiprocessing.connection.wait([listener, *forks], None if forks else 0):
            for each in ready:
                if each is not listener:
                    forks.pop(each).join()
                    continue
                with listener.accept()[0] as connection:
                    if _is_our_user(connection):
                        context = multiprocessing.get_context("fork")
                        fork = context.Process(target=work, args=[connection])
                        fork.start()
                        forks[fork.sentinel] = fork


def _answer(jobs: IO[bytes], replies: IO[bytes], grade: Grade) -> None:
    with suppress(EOFError, ConnectionError):  # The worker has finished with us, or has died.
        while True:
            job, start = pickle.load(jobs), time.monotonic()
            _send(replies, Reply(grade(job), time.monotonic() - start))


def _send(stream: IO[bytes], value: object) -> None:
    pickle.dump(value, stream)
    stream.flush()
