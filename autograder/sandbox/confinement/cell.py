"""Puts the kernel's means together: built once, then entered by each child."""

import os
import resource
import signal
from pathlib import Path

from autograder.sandbox.confinement import file_modes, kernel, landlock, paths, seccomp
from autograder.sandbox.plan import MAX_FILE_BYTES, MAX_THREADS, Plan

_ABOVE_ALL_HANDLES = 256


class Layout:
    """The libraries that a child needs and the secrets that it must not see, kept apart."""

    def __init__(self, plan: Plan) -> None:
        self.libraries = paths.python_libraries(plan.packages)
        self.roots = self.libraries | paths.existing(paths.SYSTEM)
        # A checkout is secret, but may hold the virtual environment.
        secrets = paths.existing(plan.secrets) | paths.installed_assignments(self.roots)
        self.secrets = set(paths.carve(secrets, self.libraries))


class Cell:
    def __init__(self, plan: Plan, layout: Layout, scratch: Path) -> None:
        self.plan, self.layout, self.scratch = plan, layout, scratch
        if plan.confinement == "landlock":
            readable = paths.carve(layout.roots, layout.secrets)
            self.rules = landlock.ruleset(readable, layout.libraries, scratch)
        if plan.confinement == "user":
            file_modes.reveal([*layout.libraries, scratch])
        if plan.confinement != "none":
            self.filter = seccomp.Filter(shares_user=plan.confinement == "shared")
        self.address_space = kernel.address_space_plus(plan.limits.memory_mb)

    def enter(self, keep: int) -> None:
        """Confines this process, and closes every file handle of its parent but `keep`."""
        confinement = self.plan.confinement
        _limit(resource.RLIMIT_AS, self.address_space)
        _limit(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
        _limit(resource.RLIMIT_NOFILE, 32)
        _limit(resource.RLIMIT_CORE, 0)
        if confinement == "user":
            _limit(resource.RLIMIT_NPROC, MAX_THREADS)
            file_modes.become_stranger(self.scratch)
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
        kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        if confinement == "landlock":
            landlock.restrict(self.rules)
        os.closerange(3, keep)
        os.closerange(keep + 1, _ABOVE_ALL_HANDLES)
        if confinement == "none":
            return
        if confinement != "landlock":
            for secret in self.layout.secrets:
                if os.access(secret, os.R_OK):
                    raise OSError(f"student code would be able to read {secret}")
            for library in self.layout.libraries:
                if os.access(library, os.W_OK):
                    raise OSError(f"student code would be able to change {library}")
        # Under sudo, Python may lie in another user's home. Landlock still limits the reading.
        kernel.drop_capabilities(but=kernel.CAP_DAC_READ_SEARCH if confinement == "landlock" else 0)
        self.filter.install()


def _limit(kind: int, value: int) -> None:
    _, hard = resource.getrlimit(kind)
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(kind, (value, value))
