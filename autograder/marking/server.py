"""Opens a results folder and serves the app on it."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from autograder.course.folder import ResultsFolder
from autograder.course.opening import open_store, require_results
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.marking.access import Access, is_loopback, write_certificate
from autograder.marking.marking import Marking
from autograder.marking.publisher import Publisher
from autograder.marking.routes import create_app

_USUAL_PORTS = range(8547, 8600)
_THREADS = 24


@dataclass(frozen=True)
class Serving:
    link: str
    # For the browser on this machine.
    link_for_once: str
    # Of the certificate, if the link is to https.
    fingerprint: str
    # Returns only by an exception, such as Ctrl-C.
    run: Callable[[], None]


class _Listener(wsgi.Server):
    def error_log(self, msg: str = "", level: int = 0, traceback: bool = False) -> None:
        """A browser that hangs up is no news. The app logs its own failures."""


@contextmanager
def serving(
    root: Path, host: str, port: int | None, allow_unconfined: bool, warn: Callable[[str], None]
) -> Iterator[Serving]:
    """On leaving, the sheets and pages have every mark."""
    folder = _opened(root, warn)
    marking = Marking(folder)
    for warning in marking.warnings:
        warn(warning)
    # It is left only by a server that was killed, whose markers still have the link open.
    last_link = folder.state / "link"
    access, ports = Access(host), list(_USUAL_PORTS)
    with suppress(OSError, ValueError):
        last_port, access.secret = last_link.read_text().split()
        ports.insert(0, int(last_port))
    with ExitStack() as stack:
        stack.callback(marking.store.close)
        publisher = Publisher(folder, warn)
        stack.callback(publisher.finish)
        app = create_app(marking, access, lambda: publisher.problem, allow_unconfined)
        server = _Listener((host, 0), app, numthreads=_THREADS, request_queue_size=128)
        fingerprint = "" if is_loopback(host) else _encrypt(server, access.public_name)
        port = _listen(server, host, ports if port is None else [port])
        stack.callback(server.stop)
        with open(last_link, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(f"{port} {access.secret}\n")
        stack.callback(last_link.unlink, missing_ok=True)
        origin = f"{'https' if fingerprint else 'http'}://{access.public_name}:{port}"
        links = f"{origin}/{access.secret}/", f"{origin}/open/{access.ticket}"
        yield Serving(*links, fingerprint, server.serve)


def _opened(root: Path, warn: Callable[[str], None]) -> ResultsFolder:
    """The folder's lock is taken only to migrate it, so that a run of `grade` is no hindrance."""
    folder = ResultsFolder(root)
    require_results(folder)
    if not folder.is_writable:
        raise StaffError(f"{root} cannot be written to, so no mark could be saved.")
    with suppress(sqlite3.DatabaseError), closing(Store(folder.store)) as store:
        if not store.is_new:
            return folder
    with open_store(folder, lambda: warn("Waiting for `grade` to finish.")) as (_, warnings):
        for warning in warnings:
            warn(warning)
    return folder


def _encrypt(server: wsgi.Server, name: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "certificate.pem")
        fingerprint = write_certificate(path, name)
        server.ssl_adapter = BuiltinSSLAdapter(str(path), str(path))
    return fingerprint


def _listen(server: wsgi.Server, host: str, ports: list[int]) -> int:
    """On the first of the ports that is free."""
    for port in ports:
        server.bind_addr = host, port
        with suppress(OSError):
            server.prepare()
            return int(server.bind_addr[1])
    raise StaffError(
        f"Cannot listen on {host}, port {ports[0]}. The port is taken, or the address is not this "
        "machine's. Change --port or --host."
    )
