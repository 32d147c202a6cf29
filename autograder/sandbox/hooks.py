"""Makes a process ready for an assignment's code, be it a student's or the reference."""

import builtins
import os
import random
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial, wraps
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from autograder.sandbox import figures

Namespace = dict[str, Any]

T = TypeVar("T")

# What a kernel defines for every notebook.
NOTEBOOK_NAMES = {"display": lambda *values, **_: print(*values), figures.NOTEBOOK: True}

_IMPORTS_SKLEARN = re.compile(r"(?m)^(import|from) sklearn\b")
_seeders = random.seed, np.random.seed  # Taken now, as code may rebind them.


class Hooks:
    """Runs the `prepare` module and calls its hooks, and supplies the `provided` modules."""

    def __init__(self, provided: dict[str, str], prepare: str) -> None:
        self._provided = provided
        self._hooks: Namespace = {"__name__": "prepare"}
        for name in provided:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        exec(compile(prepare, "<prepare.py>", "exec", dont_inherit=True), self._hooks)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """With the next two, this makes `import` find the staff's copy of a provided module."""
        return ModuleSpec(name, self) if name in self._provided else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = f"{module.__name__}.py"
        source = self._provided[module.__name__]
        if _IMPORTS_SKLEARN.search(source):
            import_package("sklearn")
        exec(compile(source, f"<{module.__file__}>", "exec", dont_inherit=True), vars(module))

    @property
    def wraps_calls(self) -> bool:
        return "call" in self._hooks

    def warm_up(self, package: str) -> None:
        """Loads what a package would otherwise load anew in each child, on first use."""
        import_package(package)
        if package == "matplotlib":
            import_module("matplotlib.pyplot")
            figures.watch()
        if hook := self._hooks.get("warm_up"):
            hook(package)

    def call(
        self,
        name: str,
        function: Callable[..., Any],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        namespaces: Sequence[Namespace],
    ) -> tuple[Any, dict[str, Any]]:
        """The function's value, and the facts that the assignment's hook saw."""
        if hook := self._hooks.get("call"):
            value, facts = hook(name, partial(function, **kwargs), args, namespaces)
            return value, facts
        return function(*args, **kwargs), {}


def import_package(name: str) -> Any:
    """scikit-learn imports pandas just to see if it is there, which would slow every fork."""
    if name != "sklearn" or "pandas" in sys.modules:
        return import_module(name)
    sys.modules["pandas"] = None  # type: ignore[assignment]
    try:
        return import_module(name)
    finally:
        del sys.modules["pandas"]


def keeping_builtins(action: Callable[..., T], *args: Any) -> T:
    """Code may rebind a builtin that the rest of this process needs."""
    live = vars(builtins)
    saved = live.copy()
    try:
        return action(*args)
    finally:
        live.update(saved)


def seed_generators() -> None:
    """So that a regrade goes the same way, and so does the reference."""
    for seed in _seeders:
        seed(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def swap_generators(states: Sequence[Any] | None = None) -> list[Any]:
    """The states of the global random generators, which are then given `states`, if any."""
    generators: list[tuple[Any, Any]] = [
        (random.getstate, random.setstate),
        (np.random.get_state, np.random.set_state),
    ]
    if torch := sys.modules.get("torch"):
        generators.append((torch.get_rng_state, torch.set_rng_state))
    before = [get() for get, _ in generators]
    if states and not 0 <= int(states[1][2]) <= 624:  # NumPy would read past its array.
        raise ValueError("not a generator's state")
    for (_, put), state in zip(generators, states or [], strict=False):
        put(state)
    return before


class _Entries(AbstractContextManager["_Entries"]):
    def __init__(self, path: Any = None, scan: Any = os.scandir) -> None:
        self._left = iter(sorted(scan(path), key=lambda each: each.name))

    def __iter__(self) -> "_Entries":
        return self

    def __next__(self) -> Any:
        return next(self._left)

    def close(self, *_: object) -> None:
        """The folder was closed once it had been read."""

    __exit__ = close


# For `os`. Each file system lists a folder in an order of its own, and the two sides have two.
SORTED_LISTINGS = {
    "listdir": lambda path=None, read=os.listdir: sorted(read(path)),
    "scandir": _Entries,
}


def keep_loaders_in_process() -> None:
    """A child cannot start a DataLoader's workers. Without them it gives the same batches."""
    with suppress(KeyError):
        loader = sys.modules["torch.utils.data"].DataLoader
        if not hasattr(start := loader.__iter__, "__wrapped__"):

            @wraps(start)
            def without_workers(self: Any) -> Any:
                vars(self).update(num_workers=0, timeout=0, persistent_workers=False)
                return start(self)

            loader.__iter__ = without_workers
