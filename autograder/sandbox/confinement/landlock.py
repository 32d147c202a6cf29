"""Landlock: an unprivileged process limits which files it can ever open."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.confinement import kernel

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR = 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_REFER, _TRUNCATE = 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_DIR
_WRITE = _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE


def version() -> int:
    """The kernel's Landlock version; 0 if it has none."""
    try:
        return kernel.call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def ruleset(readable: Iterable[Path], listable: Iterable[Path], scratch: Path) -> int:
    handled = (1 << {1: 13, 2: 14}.get(version(), 15)) - 1
    rules = kernel.call("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)

    def allow(path: Path, rights: int) -> None:
        if not path.is_dir():
            rights &= _READ_FILE | _WRITE_FILE | _TRUNCATE
        if rights:
            handle = os.open(path, os.O_PATH)
            beneath = struct.pack("=Qi", rights & handled, handle)
            kernel.call("syscall", _ADD_RULE, rules, 1, beneath, 0)
            os.close(handle)

    for path in readable:
        allow(path, _READ)
    for path in listable:
        allow(path, _READ_DIR)
    for path in (scratch, Path(os.devnull)):
        allow(path, _READ | _WRITE)
    return rules


def restrict(rules: int) -> None:
    kernel.call("syscall", _RESTRICT_SELF, rules, 0)
