"""Puts the reference in the place of a student's functions, methods and variables.

The reference's code never enters the child: a stand-in sends its arguments out, with the plain
attributes of a method's object, and gets back the value and the attributes that changed. An
attribute that is itself an object, such as a `Param` or a config, goes as a record of its own.
"""

import builtins
import copy
import dis
import inspect
import pickle
import sys
from argparse import Namespace as Config
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from types import CodeType, FunctionType, SimpleNamespace
from typing import Any

from numpy import asarray, ndarray

from autograder.sandbox import networks, values
from autograder.sandbox.hooks import Namespace, swap_generators
from autograder.sandbox.importer import Importer, printable
from autograder.sandbox.libraries import kind_of
from autograder.sandbox.protocol import Ask, Request, Returned, StandIn, Told
from autograder.sandbox.workspace import Arguments, update_in_place

_ABSENT = object()
_VARIADIC = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD


class Record:
    """An object's plain attributes, without its class."""

    def __init__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)


class StandIns:
    def __init__(
        self,
        importer: Importer,
        ask: Callable[[Ask], Told],
        limits: tuple[int, int],
        from_the_start: tuple[StandIn, ...],
    ) -> None:
        self.importer, self.ask, self.limits = importer, ask, limits
        self.current = from_the_start
        # The arguments of each request of this case, which the trusted side has too.
        self.given: list[list[Any]] = []
        self._undo = ExitStack()
        self._made: list[Callable[..., Any]] = []
        self._has_asked = self._mimics = False

    def after_statement(self, namespace: Namespace, names: list[str]) -> None:
        """So that what a module computes at import comes from the stand-ins too."""
        for index, stand_in in enumerate(self.current):
            if not stand_in.value:
                self._install(index)
            elif stand_in.module == namespace["__name__"] and (
                stand_in.name in names or stand_in.name not in namespace
            ):
                namespace[stand_in.name] = pickle.loads(stand_in.value)

    def during(self, request: Request, perform: Callable[[Request], Returned]) -> Returned:
        if is_new := request.stand_ins != self.current:
            self._undo.close()
            self.current = request.stand_ins
        if is_new or request.opens_case:
            for index in range(len(self.current)):
                self._install(index)
        self._has_asked = self._mimics = False
        try:
            return perform(request)
        except (AttributeError, TypeError):
            if not self._has_asked:
                raise
        # It may count on a list or a named tuple, where the reference gives an array or a tuple.
        self._mimics = True
        self.given.pop()
        return perform(request)

    def _install(self, index: int) -> None:
        stand_in = self.current[index]
        if stand_in.value or (module := sys.modules.get(stand_in.module)) is None:
            return
        owner_name, _, name = stand_in.name.rpartition(".")
        owner = vars(module).get(owner_name) if owner_name else module
        if owner_name and not issubclass(type(owner), type):
            return
        own: Any = inspect.getattr_static(owner, name, _ABSENT)
        inner: Any = own.fget if type(own) is property else own
        inner = inner.__func__ if type(own) in (staticmethod, classmethod) else inner
        if any(inner is each for each in self._made):
            return
        self._made.append(made := self._function(index, inner, owner if owner_name else None))
        if owner_name:
            is_wrapped = type(own) in (property, staticmethod, classmethod)
            for alias in {name, *(k for k, v in vars(owner).items() if v is own and callable(v))}:
                if alias in vars(owner):
                    self._undo.callback(setattr, owner, alias, own)
                else:
                    self._undo.callback(delattr, owner, alias)
                setattr(owner, alias, type(own)(made) if is_wrapped else made)
            return
        for namespace in self.importer.namespaces:
            aliases = [key for key, value in namespace.items() if value is own]
            for alias in aliases if callable(own) else [name]:
                self._bind(namespace, alias, made)
        # This reaches it also where a class, a table or a default argument holds it.
        if type(own) is FunctionType and not own.__closure__:
            self._bind(own.__globals__, f"_correct_{name}", made)
            self._undo.callback(setattr, own, "__code__", own.__code__)
            own.__code__ = _FORWARD.replace(co_names=(f"_correct_{name}",))

    def _bind(self, namespace: Namespace, name: str, value: Any) -> None:
        if name in namespace:
            self._undo.callback(namespace.__setitem__, name, namespace[name])
        else:
            self._undo.callback(namespace.pop, name, None)
        namespace[name] = value

    def _function(self, index: int, own: Any, owner: Any) -> Callable[..., Any]:
        stand_in = self.current[index]
        contract = inspect.Signature(
            [
                inspect.Parameter(name, kind, default=None if optional else inspect.Parameter.empty)  # type: ignore[arg-type]
                for name, kind, optional in stand_in.parameters
            ]
        )
        if type(own) is FunctionType:
            original, own = (
                own,
                FunctionType(own.__code__, own.__globals__, closure=own.__closure__),
            )
            own.__defaults__, own.__kwdefaults__ = original.__defaults__, original.__kwdefaults__

        def correct(*args: Any, **kwargs: Any) -> Any:
            sent, named = self._as_the_reference_takes(stand_in.name, contract, own, args, kwargs)
            if owner and sent and isinstance(sent[0], owner):
                return self._method(index, own, sent[0], sent[1:], named)
            is_bound = bool(owner and sent and sent[0] is owner)
            value, _ = self._send(index, sent[is_bound:], named, None)
            self._has_asked = True
            if self._mimics and not stand_in.overran:
                with suppress(Exception):
                    return _recast(value, own(*copy.deepcopy(args), **copy.deepcopy(kwargs)))
            return value

        return correct

    def _as_the_reference_takes(
        self, name: str, contract: inspect.Signature, own: Any, args: Any, kwargs: Any
    ) -> Arguments:
        """The student's own version may have renamed its parameters, or added optional ones."""
        try:
            contract.bind(*args, **kwargs)
            return args, kwargs
        except TypeError as error:
            refusal = TypeError(f"{name}{contract}: {error}")
        try:
            bound = inspect.signature(own).bind(*args, **kwargs)
        except (TypeError, ValueError):
            raise refusal from None
        passed = set(bound.arguments)
        bound.apply_defaults()
        theirs = [name for name in bound.arguments if name not in contract.parameters]
        ours = [name for name in contract.parameters if name not in bound.arguments]
        renamed = {name: name for name in contract.parameters} | dict(
            zip(ours, theirs, strict=False)
        )
        if passed & set(theirs[len(ours) :]):
            self.importer.doubt = f"It gives {name} an argument that only its own version takes."
        translated = contract.bind_partial()
        for parameter in contract.parameters.values():
            if renamed[parameter.name] in bound.arguments and parameter.kind not in _VARIADIC:
                translated.arguments[parameter.name] = bound.arguments[renamed[parameter.name]]
        return translated.args, translated.kwargs

    def _method(self, index: int, own: Any, instance: Any, args: Any, kwargs: Any) -> Any:
        name = self.current[index].name
        if not hasattr(instance, "__dict__"):
            self.importer.doubt = f"A correct {name} cannot be given attributes that lie in slots."
        state = vars(instance)
        plain = self._plain_attributes(instance)
        if networks.is_module(instance) and state.get(networks.LAYERS):
            plain[networks.LAYERS] = networks.take_layers_apart(instance, self._plain_attributes)
            self._doubt_gradients(name)
        classes = [each.__name__ for each in type(instance).__mro__]
        value, changed = self._send(index, args, kwargs, [classes, plain])
        if networks.LAYERS in plain and changed.pop(networks.LAYERS, None):
            self.importer.doubt = f"A correct {name} changes its layers, which cannot come back."
        for path, (now, is_in_place) in changed.items():
            record, _, key = path.rpartition(".")
            home = vars(state[record]) if record else state
            home[key] = _refilled(home[key], now) if is_in_place else now
        names = {name for path in changed for name in path.split(".")}
        read = _attributes(_other_methods(type(instance), name.rpartition(".")[2]), "LOAD_")
        is_lacking = (_attributes([own], "STORE_ATTR") - names) & read
        if is_lacking or (names and read.isdisjoint(names)):
            self.importer.doubt = f"It keeps other attributes than a correct {name} sets."
        return instance if value is Ellipsis else value

    def _doubt_gradients(self, name: str) -> None:
        def tell() -> None:
            if self.current:
                self.importer.doubt = f"No gradient can flow through the reference's {name}."

        networks.on_backward(tell)

    def _plain_attributes(self, instance: Any) -> dict[str, Any]:
        def plain(owner: Any) -> dict[str, Any]:
            return {key: value for key, value in vars(owner).items() if self._can_cross(value)}

        found = plain(instance)
        own = [each.get("__name__") for each in self.importer.namespaces]
        for key, value in vars(instance).items():
            is_own = key not in found and type(value).__module__ in own
            if type(value) in (Config, SimpleNamespace) or (is_own and hasattr(value, "__dict__")):
                found[key] = Record(plain(value))
        return found

    def _can_cross(self, value: Any) -> bool:
        known = []
        with suppress(values.Unsendable):
            values.pack(value, lambda each: known.append(self._place(each)), self.limits)
            return all(isinstance(each, list) for each in known)
        return False

    def _send(self, index: int, args: Any, kwargs: Any, state: Any) -> tuple[Any, dict[str, Any]]:
        name = self.current[index].name

        def keep(value: Any) -> Any:
            if type(value) is Record:
                return vars(value)
            place = self._place(value)
            # The reference has the grader's objects only as they were given.
            if type(value) is not object and not (isinstance(place, list) and callable(value)):
                kind = type(value).__name__
                self.importer.doubt = f"It gives {name} a {kind}, which cannot go to the reference."
            return place

        def ask(generators: list[Any] | None) -> Told:
            sent = [list(args), kwargs, state, generators]
            try:
                return self.ask(Ask(*values.pack(sent, keep, self.limits, True), index))
            except values.Unsendable as error:
                raise ValueError(f"{name} was passed {error}") from None

        given = [*args, *kwargs.values()]
        if any(kind_of(each) == "tensor" and each.requires_grad for each in given):
            self._doubt_gradients(name)
        if (told := ask(None)).needs_generators:
            told = ask(swap_generators())
        if told.error:
            raise vars(builtins)[told.kind](printable(told.error))
        value, attributes, arguments, generators = pickle.loads(told.value)
        for at, now in arguments.items():
            if not update_in_place(given[at], now):
                self.importer.doubt = f"A correct {name} changes what it is given."
        if generators:
            swap_generators(generators)
        return value, attributes

    def _place(self, value: Any) -> list[int] | str:
        """Where the grader gave it, or else the name of its type."""
        for request, given in enumerate(self.given):
            for position, each in enumerate(given):
                if each is value:
                    return [request, position]
        return type(value).__name__[:100]


_FORWARD = (lambda *args, **kwargs: print(*args, **kwargs)).__code__


def _other_methods(kind: type, but: str) -> Iterator[Any]:
    for base in kind.__mro__:
        for name, member in vars(base).items():
            if name not in (but, "__init__"):
                yield member.fget if type(member) is property else member


def _attributes(functions: Any, operation: str) -> set[str]:
    """The names that instructions of this kind use, in the functions and those inside them."""
    codes = (each.__code__ for each in functions if type(each) is FunctionType)
    return set().union(*(_attributes_in(code, operation) for code in codes))


@cache  # A training loop asks at each step, about every method of torch's Module too.
def _attributes_in(code: CodeType, operation: str) -> set[str]:
    names = {
        step.argval
        for step in dis.get_instructions(code)
        if step.opname.startswith(operation) and step.opname.endswith(("ATTR", "METHOD"))
    }
    inner = (each for each in code.co_consts if type(each) is CodeType)
    return names.union(*(_attributes_in(each, operation) for each in inner))


def _refilled(old: Any, new: Any) -> Any:
    """The same container with its new contents, since other code may hold it too."""
    if type(old) is type(new) is list:
        old[:] = new
    elif type(old) is type(new) is dict:
        old.clear()
        old.update(new)
    elif not (type(old) is ndarray and old.flags.writeable and update_in_place(old, new)):
        return new
    return old


def _recast(value: Any, like: Any) -> Any:
    """The reference's value, in the containers that the student's own version returns."""
    if isinstance(value, ndarray) and isinstance(like, (list, tuple)):
        return list(value)
    if isinstance(value, list) and isinstance(like, ndarray):
        return asarray(value)
    if isinstance(value, tuple) and isinstance(like, (list, tuple)) and len(value) == len(like):
        make = getattr(like, "_make", list if isinstance(like, list) else tuple)
        return make(map(_recast, value, like))
    return value
