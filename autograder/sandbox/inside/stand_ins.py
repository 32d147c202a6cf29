"""Puts the reference in the place of a student's functions, for the length of one call."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FunctionType
from typing import Any

from numpy import asarray, ndarray

from autograder.sandbox.messages import Ask, Call
from autograder.sandbox.preparation import Namespace

_PLAIN = (ndarray, list, tuple, dict, str, int, float)


@contextmanager
def replacing(
    call: Call, main: Namespace, namespaces: list[Namespace], ask: Callable[[Ask], Any]
) -> Iterator[None]:
    with ExitStack() as undo:

        def bind(namespace: Namespace, name: str, value: Any) -> None:
            undo.callback(namespace.__setitem__, name, namespace.get(name))
            namespace[name] = value

        for name in call.replaced:
            own = main.get(name)
            stand_in = _stand_in(name, own, call, ask)
            for namespace in namespaces:
                aliases = [key for key, value in namespace.items() if value is own]
                for alias in aliases if callable(own) else [name]:
                    bind(namespace, alias, stand_in)
            # This reaches it also where a class, a table or a default argument holds it.
            if isinstance(own, FunctionType) and not own.__closure__:
                bind(own.__globals__, f"_correct_{name}", stand_in)
                undo.callback(setattr, own, "__code__", own.__code__)
                own.__code__ = eval(f"lambda *a, **k: _correct_{name}(*a, **k)").__code__
        yield


def _stand_in(name: str, own: Any, call: Call, ask: Callable[[Ask], Any]) -> Callable[..., Any]:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    contract = inspect.Signature([inspect.Parameter(each, kind) for each in call.replaced[name]])
    count = len(contract.parameters)
    # The student's own version may have renamed its parameters, or added optional ones.
    signature = contract
    with suppress(TypeError, ValueError):
        signature = max(inspect.signature(own), contract, key=lambda each: len(each.parameters))
    given = {id(arg): at for at, arg in enumerate(call.args) if not isinstance(arg, _PLAIN)}

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        is_partial = False
        if kwargs or len(args) != count:
            try:
                bound = signature.bind(*args, **kwargs)
            except TypeError as error:
                raise TypeError(f"{name}{signature}: {error}") from None
            is_partial = not bound.arguments.keys() <= set(list(signature.parameters)[:count])
            bound.apply_defaults()
            args = bound.args[:count]
        passed_on = {at: given[id(arg)] for at, arg in enumerate(args) if id(arg) in given}
        return ask(Ask(name, list(args), passed_on, is_partial))

    return stand_in


def recast(value: Any, like: Any) -> Any:
    """The reference's value, in the containers that the student's own version returns."""
    if isinstance(value, ndarray) and isinstance(like, (list, tuple)):
        return list(value)
    if isinstance(value, list) and isinstance(like, ndarray):
        return asarray(value)
    if isinstance(value, tuple) and isinstance(like, (list, tuple)) and len(value) == len(like):
        make = getattr(like, "_make", list if isinstance(like, list) else tuple)
        return make(map(recast, value, like))
    return value
