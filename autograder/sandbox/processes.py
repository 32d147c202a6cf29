"""The two sources of children: forks of a warm server on Linux, and new interpreters elsewhere."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from msgspec import msgpack

from autograder.assignment.folder import ENGINE
from autograder.sandbox.protocol import MAX_MESSAGE, Offer, Plan

_INHERITED = (
    *("LD_LIBRARY_PATH", "PYTHONHOME", "TMPDIR"),
    # These choose the libraries' kernels. With others, the same code rounds unlike the reference.
    *("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "MKL_CBWR", "MKL_ENABLE_INSTRUCTIONS"),
    *("NPY_DISABLE_CPU_FEATURES", "NPY_ENABLE_CPU_FEATURES"),
    *("ATEN_CPU_CAPABILITY", "ONEDNN_MAX_CPU_ISA"),
)
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MALLOC_ARENA_MAX": "1",  # Each arena would take 64 MB of the memory limit.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # Large pages make each fork and exit cheaper.
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "Agg",
    "TORCHDYNAMO_DISABLE": "1",  # `torch.compile` would start a compiler.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}
_RESERVE_HEAP = "from autograder.sandbox import heap; heap.reserve(); "


class SandboxError(Exception):
    """The sandbox or the machine failed; no student code is to blame."""


class Process(Protocol):
    channel: socket.socket
    scratch: str
    pid: int

    def cpu_seconds(self) -> float: ...
    def thread_states(self) -> list[str]: ...
    def end(self) -> None: ...
    def exit_code(self) -> int: ...


class Sandbox(Protocol):
    plan: Plan

    def start(self, imports: Set[str]) -> Process:
        """A fresh child, which is likely to import the packages and parts named in `imports`."""

    def close(self) -> None: ...


def _start_server(
    plan: Plan, inherited: dict[str, str], entry: str, *args: str, first: str = "", **options: Any
) -> "subprocess.Popen[bytes]":
    """A new interpreter rather than a fork, so that it holds nothing of ours.

    It runs the statements in `first` before it imports any library.
    """
    path = [*filter(os.path.isabs, sys.path), str(ENGINE.parent)]
    code = (
        f"import sys; sys.path[:] = {path!r}; import gc; gc.disable(); {first}"
        "from autograder.stack import with_room; "
        f"from autograder.sandbox.server import {entry}; with_room({entry}, *sys.argv[1:])"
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


def _cache() -> dict[str, str]:
    """matplotlib keeps its list of fonts there, which takes up to seconds to make."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return {"XDG_CACHE_HOME": f"{home}/autograder"} if os.access(home, os.W_OK) else {}


class ForkServer:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            # In a session of its own, it outlives a Ctrl-C or a kill long enough to clear up.
            self._server = _start_server(
                plan,
                {name: os.environ[name] for name in _INHERITED if name in os.environ} | _cache(),
                "serve_forks",
                str(theirs.fileno()),
                first=_RESERVE_HEAP * plan.may_copy_heap,
                pass_fds=[theirs.fileno()],
                stdout=subprocess.DEVNULL,
                start_new_session=True,
                cwd="/",
            )
        self._supervisors: dict[tuple[int, frozenset[str]], _Supervisor] = {}

    def start(self, imports: Set[str]) -> Process:
        packages = frozenset(self.plan.packages).intersection(imports)
        # A heavy package gets a supervisor of its own, so that it slows no one else's fork.
        lacking = packages.difference(self._supervisor(frozenset()).offer().loaded)
        supervisor = self._supervisor(lacking)
        lazy = supervisor.offer().loaded
        if parts := [(each, part) for each in packages for part in lazy[each] if part in imports]:
            supervisor.replace_child(parts)
        return _Forked(supervisor)

    def _supervisor(self, packages: frozenset[str]) -> "_Supervisor":
        key = os.getpid(), packages  # Each forked worker needs its own.
        if key not in self._supervisors or self._supervisors[key].has_failed:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                request = msgpack.encode((sorted(packages), os.sched_getaffinity(0)))
                socket.send_fds(self._control, [request], [theirs.fileno()])
            self._supervisors[key] = _Supervisor(ours)
        return self._supervisors[key]

    def close(self) -> None:
        self._server.terminate()  # Heeded only while it is still importing.
        for supervisor in self._supervisors.values():
            supervisor.close()
        self._control.close()
        self._server.communicate()


class _Supervisor:
    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._offer: Offer | None = None
        self.has_failed = False
        self.channel: socket.socket | None = None

    def offer(self) -> Offer:
        if self._offer is None:
            message, handles = b"", list[int]()
            with suppress(ConnectionError):
                message, handles, *_ = socket.recv_fds(self._control, MAX_MESSAGE, 1)
            stopped = Offer(problem="the fork server has stopped")
            self._offer = msgpack.decode(message, type=Offer) if message else stopped
            self.channel = socket.socket(fileno=handles[0]) if handles else None
        if self._offer.problem:
            self.has_failed = True
            raise SandboxError(self._offer.problem)
        return self._offer

    def replace_child(self, parts: Sequence[tuple[str, str]] = ()) -> None:
        """The supervisor first loads these parts of its packages."""
        assert self.channel
        self.channel.close()
        self._offer = None
        with suppress(ConnectionError):  # The next offer reports it.
            self._control.send(msgpack.encode(parts))

    def close(self) -> None:
        if self.channel:
            self.channel.close()
        self._control.close()


class _Forked:
    def __init__(self, supervisor: _Supervisor) -> None:
        offer = supervisor.offer()
        assert supervisor.channel
        self.channel, self.scratch = supervisor.channel, offer.scratch
        self._supervisor, self.pid = supervisor, offer.pid

    def cpu_seconds(self) -> float:
        return time.clock_gettime(~self.pid << 3 | 2)  # As clock_getcpuclockid(3) makes it.

    def thread_states(self) -> list[str]:
        states = []
        with suppress(OSError):
            for thread in Path(f"/proc/{self.pid}/task").iterdir():
                with suppress(OSError):
                    states.append(chr((thread / "stat").read_bytes().rpartition(b") ")[2][0]))
        return states

    def end(self) -> None:
        self._supervisor.replace_child()

    def exit_code(self) -> int:
        return self._supervisor.offer().last_exit_code


class Spawner:
    """Confines nothing. Children are started ahead of need, so that a recheck finds them warm."""

    def __init__(self, plan: Plan, spares: int) -> None:
        self.plan = plan
        self._waiting = [_Spawned(plan) for _ in range(spares)]

    def start(self, imports: Set[str]) -> Process:
        self._waiting.append(_Spawned(self.plan))
        return self._waiting.pop(0)

    def close(self) -> None:
        for process in self._waiting:
            process.end()


class _Spawned:
    def __init__(self, plan: Plan) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self.scratch = self._folder.name
        self._child = _start_server(
            plan, dict(os.environ), "serve_once", stdout=subprocess.PIPE, cwd=self.scratch
        )
        self.pid = self._child.pid
        assert self._child.stdin and self._child.stdout
        # Windows has timeouts on sockets but not on pipes, and can inherit only pipes.
        self.channel, far = socket.socketpair()
        _pump(far.recv, self._child.stdin.write, self._child.stdin.close)
        _pump(self._child.stdout.read, far.sendall, far.close)

    def cpu_seconds(self) -> float:
        return 0.0  # Unknown, so the child counts as asleep and the limit is on the wall clock.

    def thread_states(self) -> list[str]:
        return []

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        self.channel.close()
        self._folder.cleanup()

    def exit_code(self) -> int:
        return self._child.returncode


def _pump(
    read: Callable[[int], bytes], write: Callable[[bytes], object], close: Callable[[], None]
) -> None:
    def run() -> None:
        with suppress(OSError, ValueError):
            while data := read(2**16):
                write(data)
        close()

    threading.Thread(target=run, daemon=True).start()
