"""Children as fresh interpreters, where there is no safe fork."""

import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

from autograder.sandbox.plan import Plan
from autograder.sandbox.processes import Process, start_server


class Spawner:
    """Confines nothing. Children are started ahead of need, so that a recheck finds them warm."""

    def __init__(self, plan: Plan, spares: int) -> None:
        self.plan = plan
        self._waiting = [_Spawned(plan) for _ in range(spares)]

    def start(self, packages: Collection[str]) -> Process:
        self._waiting.append(_Spawned(self.plan))
        return self._waiting.pop(0)

    def close(self) -> None:
        for process in self._waiting:
            process.end()


class _Spawned:
    def __init__(self, plan: Plan) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        self.scratch = self._folder.name
        self._child = start_server(
            plan, dict(os.environ), "serve_once", stdout=subprocess.PIPE, cwd=self.scratch
        )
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
