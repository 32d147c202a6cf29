"""Runs a command as on another kind of machine: `conditions.py ordinary-user,no-landlock CMD...`"""

import ctypes
import errno
import os
import struct
import sys
from pathlib import Path

from autograder.sandbox.confinement import file_modes, kernel

ORDINARY_USER = 12345


def hide_landlock():
    """The kernel then answers as one that was built without it."""
    create_ruleset = 444
    program = [
        (0x20, 0, 0, 0),
        (0x15, 0, 1, create_ruleset),
        (0x06, 0, 0, 0x50000 | errno.ENOSYS),
        (0x06, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
    kernel.prctl(kernel.PR_SET_SECCOMP, 2, struct.pack("HP", 4, ctypes.addressof(code)))


def become_ordinary():
    checkout = Path(__file__).resolve().parents[1]
    file_modes.reveal([checkout, Path(sys.prefix), Path(sys.base_prefix)])
    os.setgroups([])
    os.setresgid(*[ORDINARY_USER] * 3)
    os.setresuid(*[ORDINARY_USER] * 3)


if __name__ == "__main__":
    conditions, *command = sys.argv[1:]
    if "no-landlock" in conditions:
        hide_landlock()
    if "ordinary-user" in conditions and os.geteuid() == 0:
        become_ordinary()
    os.execvp(command[0], command)
