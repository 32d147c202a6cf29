"""Starts the sandbox. It imports little, so the server warms up while the graders do."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

from autograder.assignment.folder import ENGINE, Assignment
from autograder.errors import StaffError
from autograder.sandbox.preloading import template_imports
from autograder.sandbox.processes import ForkServer, Sandbox, Spawner
from autograder.sandbox.protocol import Confinement, Plan

WAYS_ON = (
    "Grade in Docker (`autograder build gradescope` writes the Dockerfile; see "
    "docs/platforms.md), or pass --allow-unconfined if you trust every submission."
)


def can_fork() -> bool:
    return sys.platform == "linux" and hasattr(os, "fork")


def can_mount() -> bool:
    if not can_fork():
        return False
    from autograder.sandbox.confinement import mounts

    return mounts.are_allowed()


def available_confinement() -> Confinement:
    if can_fork():
        from autograder.sandbox.confinement import landlock, seccomp

        if os.uname().machine in seccomp.ARCHITECTURES:
            if landlock.version():
                return "landlock"
            if os.geteuid() == 0:
                return "chroot" if can_mount() else "modes"
            return "shared"
    return "none"


def class_confinement(allow_unconfined: bool) -> Confinement:
    """For other people's code, on a machine whose files matter."""
    available = available_confinement()
    # Our own image holds nothing but the libraries and what file modes keep secret.
    is_image = available == "modes" and os.environ.get("AUTOGRADER_IMAGE") == "1"
    if available == "landlock" or ((available == "chroot" or is_image) and not allow_unconfined):
        return available
    if allow_unconfined:
        return "none"
    raise StaffError(
        "Student code cannot be confined here: that takes Linux with Landlock, or root with the "
        f"right to mount. {WAYS_ON}"
    )


def job_confinement() -> Confinement:
    """For one submission, on a machine that is thrown away afterwards."""
    available = available_confinement()
    return class_confinement(allow_unconfined=False) if available == "none" else available


def own_code_confinement() -> Confinement:
    """None is needed; but where it comes free, code then behaves as it will in grading."""
    return "landlock" if available_confinement() == "landlock" else "none"


@contextmanager
def open_sandbox(
    assignment: Assignment,
    confinement: Confinement,
    secrets: Sequence[Path] = (),
    *,
    is_for_class: bool = False,
) -> Iterator[Sandbox]:
    """`secrets` are paths beside the assignment's that student code must not read."""
    settings = assignment.settings
    for package in settings.packages:
        if "." in package or not find_spec(package):
            raise StaffError(
                f"`packages` lists {package}, which is not installed here. It takes the names that "
                "`import` does, such as sklearn."
            )
    modules = [name for name in assignment.expected_files if name.endswith((".py", ".ipynb"))]
    plan = Plan(
        confinement,
        # Where the child shares our user, it would share the namespace's rights too.
        confinement != "shared" and can_mount(),
        tuple(str(path.resolve()) for path in (assignment.root, ENGINE / "bundled", *secrets)),
        settings.packages,
        template_imports([assignment.template / name for name in modules], settings.packages),
        assignment.provided_sources,
        tuple(map(len, assignment.provided_data.values())),
        assignment.prepare_source,
        settings.limits,
        settings.salvage,
        is_for_class,
    )
    # A failure is confirmed in a fresh child, which takes one more.
    spares = len(modules) + 1 if modules else 0
    sandbox: Sandbox = ForkServer(plan) if can_fork() else Spawner(plan, spares)
    with closing(sandbox):
        yield sandbox
