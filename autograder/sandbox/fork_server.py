"""Children forked from a warm server, on Linux."""

import os
import socket
import subprocess
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec import msgpack

from autograder.sandbox.plan import Offer, Plan
from autograder.sandbox.processes import Process, SandboxError, start_server

_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "TMPDIR")


class ForkServer:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            # In a session of its own, it outlives a Ctrl-C or a kill long enough to clear up.
            self._server = start_server(
                plan,
                {name: os.environ[name] for name in _INHERITED if name in os.environ},
                "serve_forks",
                str(theirs.fileno()),
                pass_fds=[theirs.fileno()],
                stdout=subprocess.DEVNULL,
                start_new_session=True,
                cwd="/",
            )
        self._nurseries: dict[tuple[int, frozenset[str]], _Nursery] = {}

    def start(self, packages: Collection[str]) -> Process:
        # A heavy package gets a nursery of its own, so that it slows no one else's fork.
        lacking = frozenset(packages).difference(self._nursery(frozenset()).offer().loaded)
        return _Forked(self._nursery(lacking))

    def _nursery(self, packages: frozenset[str]) -> "_Nursery":
        key = os.getpid(), packages  # Each forked worker needs its own.
        if key not in self._nurseries or self._nurseries[key].has_failed:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                request = msgpack.encode((sorted(packages), os.sched_getaffinity(0)))
                socket.send_fds(self._control, [request], [theirs.fileno()])
            self._nurseries[key] = _Nursery(ours)
        return self._nurseries[key]

    def close(self) -> None:
        self._server.terminate()  # Heeded only while it is still importing.
        for nursery in self._nurseries.values():
            nursery.close()
        self._control.close()
        self._server.communicate()


class _Nursery:
    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._offer: Offer | None = None
        self.has_failed = False
        self.channel: socket.socket | None = None

    def offer(self) -> Offer:
        if self._offer is None:
            message, handles = b"", list[int]()
            with suppress(ConnectionError):
                message, handles, *_ = socket.recv_fds(self._control, 65536, 1)
            stopped = Offer(problem="the fork server has stopped")
            self._offer = msgpack.decode(message, type=Offer) if message else stopped
            self.channel = socket.socket(fileno=handles[0]) if handles else None
        if self._offer.problem:
            self.has_failed = True
            raise SandboxError(self._offer.problem)
        return self._offer

    def replace_child(self) -> None:
        assert self.channel
        self.channel.close()
        self._offer = None
        with suppress(ConnectionError):  # The next offer reports it.
            self._control.send(b"\n")

    def close(self) -> None:
        if self.channel:
            self.channel.close()
        self._control.close()


class _Forked:
    def __init__(self, nursery: _Nursery) -> None:
        offer = nursery.offer()
        assert nursery.channel
        self.channel, self.scratch = nursery.channel, offer.scratch
        self._nursery, self._pid = nursery, offer.pid

    def cpu_seconds(self) -> float:
        return time.clock_gettime(~self._pid << 3 | 2)  # As clock_getcpuclockid(3) makes it.

    def thread_states(self) -> list[str]:
        states = []
        with suppress(OSError):
            for thread in Path(f"/proc/{self._pid}/task").iterdir():
                with suppress(OSError):
                    states.append(chr((thread / "stat").read_bytes().rpartition(b") ")[2][0]))
        return states

    def end(self) -> None:
        self._nursery.replace_child()

    def exit_code(self) -> int:
        return self._nursery.offer().last_exit_code
