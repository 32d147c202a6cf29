"""The assignment's own modules, which the reference and the student's code both run on."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

Namespace = dict[str, Any]


class Preparation:
    def __init__(self, provided: dict[str, str], prepare: str) -> None:
        self._hooks = vars(_run_module("prepare", prepare))
        for name, source in provided.items():
            sys.modules[name] = _run_module(name, source)

    def warm_up(self, package: str) -> None:
        __import__(package)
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


def _run_module(name: str, source: str) -> ModuleType:
    module = ModuleType(name)
    exec(compile(source, f"<{name}.py>", "exec", dont_inherit=True), vars(module))
    return module
