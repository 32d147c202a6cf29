"""Carries out a grader's requests on a module, and holds the objects that come of them.

A child has one for the student's module, and a worker one for the reference.
"""

import builtins
import inspect
import io
import operator
import pickle
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial, reduce
from itertools import islice
from time import process_time
from types import ModuleType
from typing import Any

import numpy as np

from autograder.sandbox import draws, figures, libraries, values
from autograder.sandbox.hooks import (
    Hooks,
    Namespace,
    keep_loaders_in_process,
    keeping_builtins,
    seed_generators,
)
from autograder.sandbox.pictures import picture
from autograder.sandbox.protocol import Ref, Request, Returned

Arguments = tuple[tuple[Any, ...], dict[str, Any]]

MAX_OBJECTS = 10_000

_PLAIN = frozenset([np.ndarray, list, tuple, dict, str, int, float])
_CONTAINERS = dict, list, tuple, deque, np.ndarray
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: vars(builtins)[name] for name in ("len", "iter", "bool", "float", "int")},
    "isinstance": isinstance,
    **{name: vars(operator)[name] for name in ("getitem", "setitem", "contains", "neg")},
    **{name: vars(operator)[name] for name in ("add", "sub", "mul", "truediv", "pow", "matmul")},
    "enter": lambda manager: manager.__enter__(),
    "exit": lambda manager: manager.__exit__(None, None, None),
    "pickle": pickle.dumps,
    "type_name": libraries.type_name,
}


class NotDefined(Exception):
    """Its message is the name, such as `Tree.fit`."""


class _Kept:
    """Wraps what must stay an object, though it would pass for data."""

    def __init__(self, value: Any) -> None:
        self.value = value


class Workspace:
    def __init__(
        self,
        module: ModuleType,
        hooks: Hooks,
        namespaces: list[Namespace],
        drawn: list[Any],
        **packing: Any,
    ) -> None:
        """`drawn` are the figures of the module's import. `packing` is for `values.pack`."""
        self.hooks, self.namespaces, self.packing = hooks, namespaces, packing
        self.drawn_at_import = self.drawn = drawn
        self.objects: list[Any] = [module]
        self.numbers: dict[int, int] = {}
        # The objects among the arguments of each request of this case.
        self.given: list[list[Any]] = []
        # Those of its last call, as the call left them.
        self.arguments: Arguments = (), {}
        # How this case made its first few objects of the module's own classes.
        self.makers: list[Callable[[], Any]] = []
        # The last results of this case that crossed without their class, as a Counter does.
        self.originals: deque[Any] = deque(maxlen=10)
        # What to give in place of a name of the module, when a grader asks for it.
        self.overrides: Namespace = {}

    def perform(self, request: Request, arguments: Arguments | None = None) -> Returned:
        """`arguments` take the place of the request's own."""
        start = process_time()
        if request.opens_case:
            del self.objects[1:], self.given[:], self.makers[:]
            self.numbers.clear()
            self.originals.clear()
            self.drawn, self.arguments = self.drawn_at_import, ((), {})
            keep_loaders_in_process()
            seed_generators()
        self.given.append([])
        args, kwargs = arguments or load_arguments(request, self.find)
        self.given[-1] += [None if _is_data(each) else each for each in (*args, *kwargs.values())]
        done = self.act(request, args, kwargs)
        return Returned(*values.pack(list(done), self.keep, **self.packing), process_time() - start)

    def act(
        self, request: Request, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, Any]:
        number, path = request.number, request.path
        match request.action:
            case "call":
                return self.call(number, path, args, kwargs)
            case "get":
                value = self.find(number, path)
                # Found again when it is called, since by then a stand-in may have its place.
                is_code = inspect.isroutine(value) or inspect.isclass(value)
                return (None, {"code": True}) if is_code else (value, {})
            case "set":
                setattr(self.find(number, path[:-1]), path[-1], args[0])
            case "update":
                update_in_place(self.find(number, path), args[0])
            case "figures":
                return [figures.described(each) for each in self.drawn], {}
            case "pictures":
                return [np.frombuffer(picture(each), "u1") for each in self.drawn], {}
            case "arguments":
                return self.arguments, {}
            case "draws":
                return draws.summary(self.makers), {}
            case "next":
                return list(islice(args[0], 1)), {}
            case action:
                return _FUNCTIONS[action](*args), {}
        return None, {}

    def call(
        self, number: int, path: tuple[str, ...], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        function = self.find(number, path)
        name = self.name_of(number, path)
        if not callable(function):
            raise NotDefined(name)
        if self.originals:
            args = tuple(map(self.original_of, args))
            kwargs = {name: self.original_of(each) for name, each in kwargs.items()}
        self.arguments = args, kwargs
        figures.take()
        try:
            value, facts = keeping_builtins(
                self.hooks.call, name, function, args, kwargs, self.namespaces
            )
        finally:
            self.drawn = figures.take()
        # A class of the module's own may well be built on dict or list.
        is_own = inspect.isclass(function) and any(
            each.get("__name__") == function.__module__ for each in self.namespaces
        )
        if is_own and len(self.makers) < 10:
            self.makers.append(partial(function, *args, **kwargs))
        for each in () if is_own else value[:10] if type(value) is tuple else [value]:
            if type(each) not in _PLAIN and issubclass(type(each), _CONTAINERS):
                self.originals.append(each)
        return _Kept(value) if is_own else value, facts

    def original_of(self, argument: Any) -> Any:
        """A result that a grader passes back has its class again."""
        with suppress(Exception):  # Not everything can be copied.
            if isinstance(argument, _CONTAINERS):
                packed = values.pack(argument, id)
                return deepcopy(next(e for e in self.originals if values.pack(e, id) == packed))
        return argument

    def find(self, number: int, path: tuple[str, ...]) -> Any:
        found = self.objects[number]
        if number == 0 and path and path[0] in self.overrides:
            return reduce(getattr, path[1:], self.overrides[path[0]])
        for depth, name in enumerate(path):
            try:
                found = getattr(found, name)
            except AttributeError:
                if hasattr(type(found), name):  # A property, which failed on something else.
                    raise
                raise NotDefined(self.name_of(number, path[: depth + 1])) from None
        return found

    def name_of(self, number: int, path: tuple[str, ...]) -> str:
        return ".".join([type(self.objects[number]).__name__, *path] if number else path)

    def keep(self, value: Any) -> tuple[int, str]:
        if isinstance(value, _Kept):
            value = value.value
        if id(value) not in self.numbers:
            if len(self.objects) > MAX_OBJECTS:
                raise values.Unsendable(f"more than {MAX_OBJECTS:,} objects")
            self.numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return self.numbers[id(value)], type(value).__name__[:100]


def _is_data(value: Any) -> bool:
    return type(value) in _PLAIN or bool(libraries.kind_of(value))


def load_arguments(request: Request, find: Callable[[int, tuple[str, ...]], Any]) -> Arguments:
    if not request.arguments:
        return (), {}
    if Ref.__module__.encode() not in request.arguments:
        return pickle.loads(request.arguments)  # type: ignore[no-any-return]

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            found = super().find_class(module, name)
            return find if found is Ref else found

    return Unpickler(io.BytesIO(request.arguments)).load()  # type: ignore[no-any-return]


def update_in_place(old: Any, new: Any) -> bool:
    """Makes in place the change that was made to a copy. False if it cannot."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - new.keys():
            del old[key]
        old.update({key: new[key] for key in new if not update_in_place(old.get(key), new[key])})
    elif isinstance(old, list) and isinstance(new, list):
        padded = old + [None] * len(new)
        old[:] = [
            was if update_in_place(was, now) else now for was, now in zip(padded, new, strict=False)
        ]
    elif type(old) is type(new) is np.ndarray and (old.shape, old.dtype) == (new.shape, new.dtype):
        old[...] = new
    elif libraries.kind_of(old) == libraries.kind_of(new) == "tensor":
        old.data, old.grad = new, new.grad
    else:
        return False
    return True
