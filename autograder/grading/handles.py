"""`student` and `reference`: modules whose code runs elsewhere, and the objects that they make."""

import hashlib
import io
import pickle
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from autograder.errors import GraderError, Overrun
from autograder.grading.plots import Figure, figures_in, pictures_in
from autograder.sandbox import libraries, values
from autograder.sandbox.protocol import Ref, Request, Returned, pickled

MAX_REQUESTS = 100_000
MAX_ITEMS = 10_000
MAX_LENGTH = 10**7
# Beside Python's own, the modules whose values cross as data.
_DATA = re.compile(r"numpy(?!\.random)|pandas(?!.*groupby)|scipy\.sparse|torch(\.nn\.parameter)?$")

# Gives the reply to the last of a case's requests so far. It is also given that one's arguments.
Send = Callable[[list[Request], Any], Returned]


class Session:
    """One side's part in one run of a grader on one case."""

    def __init__(self, send: Send, functions: Collection[str], is_reference: bool) -> None:
        """`functions` are known to be functions or classes, so calling one takes one request."""
        self.send, self.functions, self.is_reference = send, functions, is_reference
        self.requests: list[Request] = []
        self.last_call = LastCall(self)
        # In words, the last thing that a grader asked for; and what came back.
        self.last_asked: Callable[[Callable[[Any], str]], str] = lambda _: ""
        self.last_value: Any = None
        self.kinds_returned: set[str] = set()
        self.nudge: Callable[[Any], Any] = lambda operands: operands  # See rounding.py.
        self.replies: list[Returned] | None = None  # Kept only if this is set to a list.
        self.is_timed = self.is_described = False
        self._copies: dict[tuple[int, tuple[str, ...]], tuple[Any, bytes]] = {}
        self._arguments: dict[bytes, bytes] = {}
        self._items = self._item_bytes = 0

    def ask(self, action: str, on: "Handle | None", *args: Any, **kwargs: Any) -> Any:
        """For what needs no more than its value."""
        return self.request(action, on._place if on is not None else (0, ()), args, kwargs)[0]

    def request(
        self, action: str, place: tuple[int, tuple[str, ...]], args: Any = (), kwargs: Any = None
    ) -> tuple[Any, dict[str, Any], float]:
        """The value, the facts and the CPU time."""
        if action != "update":
            self._send_changes()
        operands = self.nudge((args, kwargs or {}))
        arguments = self._pickled(operands) if args or kwargs else b""
        if len(self.requests) > 20:  # A loop sends the same data again and again.
            arguments = self._arguments.setdefault(arguments, arguments)
        if len(self.requests) >= MAX_REQUESTS:
            raise self._too_much(f"It kept the grader going for over {MAX_REQUESTS:,} steps.")
        self.requests.append(Request(action, *place, arguments, not self.requests))
        reply = self.send(self.requests, operands)
        if self.replies is not None:
            self.replies.append(reply)
        if action == "next":
            self._count_item(len(reply.tree) + len(reply.arrays))
        try:
            value, facts = values.unpack(reply, self._handle)
            if type(facts) is not dict:
                raise ValueError("the facts are no dict")
        except (ValueError, TypeError) as error:
            raise self._too_much("What it returned cannot be read.", str(error)[:200]) from None
        self.kinds_returned.add(type(value).__name__)
        return value, facts, reply.seconds

    def get(self, on: "Handle", name: str) -> Any:
        number, path = place = on._place[0], (*on._place[1], name)
        if not number and ".".join(path) in self.functions:
            return Handle(self, place, on._name_of(name))
        self.last_asked = lambda _: f"The grader last read {on._name_of(name)}." * bool(number)
        value, facts, _ = self.request("get", place)
        if facts.get("code"):
            return Handle(self, place, on._name_of(name))
        is_changeable = (
            isinstance(value, (np.ndarray, dict, list)) or libraries.kind_of(value) == "tensor"
        )
        if number and is_changeable:
            earlier, content = self._copies.get(place), digest(value)
            value = earlier[0] if earlier and earlier[1] == content else value
            self._copies[place] = value, content
        self.last_value = value
        return value

    def call(self, on: "Handle", args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        def asked(brief: Callable[[Any], str]) -> str:
            named = (f"{name}={brief(value)}" for name, value in kwargs.items())
            which = "last call" if sum(e.action == "call" for e in self.requests) > 1 else "call"
            return f"The {which} was {on._name}({', '.join([*map(brief, args), *named])})."

        self.last_asked, self.last_call = asked, LastCall(self)
        reply = self.request("call", on._place, args, kwargs)
        self.last_call = LastCall(self, *reply, (len(args), [*kwargs]))
        self.last_value = self.last_call.value
        return self.last_value

    def _send_changes(self) -> None:
        """A grader may change an attribute in place, as a gradient check does to the weights."""
        for place, (value, content) in self._copies.items():
            if (now := digest(value)) != content:
                self._copies[place] = value, now
                self.request("update", place, (value,))

    def _pickled(self, operands: Any) -> bytes:
        global _receiver
        outer, _receiver = _receiver, self
        try:
            return pickled(operands)
        finally:
            _receiver = outer

    def _handle(self, kept: Any) -> "Handle":
        number, type_name = kept
        if not (type(number) is int and number > 0):
            raise ValueError("no such object")
        name = str(type_name)[:100]
        return _handle_class(name)(self, (number, ()), name)

    def _count_item(self, size: int) -> None:
        self._items, self._item_bytes = self._items + 1, self._item_bytes + size
        if self._items > MAX_ITEMS or self._item_bytes > 2**26:
            raise self._too_much(f"It yields more than {MAX_ITEMS:,} items or 64 MB.")

    def _too_much(self, reason: str, detail: str = "") -> Exception:
        return (
            GraderError(f"The reference: {reason}")
            if self.is_reference
            else Overrun(reason, detail)
        )


# The session for which arguments are being pickled.
_receiver: Session | None = None


@dataclass
class LastCall:
    _session: Session
    value: Any = None
    # What the assignment's `call` hook saw.
    facts: dict[str, Any] = field(default_factory=dict)
    _seconds: float = 0.0
    # The number of its plain arguments, and the names of the others.
    _signature: tuple[int, list[str]] = (0, [])

    @property
    def seconds(self) -> float:
        """The call's CPU time."""
        self._session.is_timed = True
        return self._seconds

    @property
    def args(self) -> Sequence[Any]:
        """The call's arguments, as it left them."""
        return self._arguments[0]

    @property
    def kwargs(self) -> dict[str, Any]:
        return self._arguments[1]

    @cached_property
    def _arguments(self) -> tuple[Sequence[Any], dict[str, Any]]:
        match self._fetch("arguments"):
            case [tuple(args), dict(kwargs)] if (len(args), [*kwargs]) == self._signature:
                return args, kwargs
        raise self._session._too_much("Its arguments cannot be read.")

    @cached_property
    def figures(self) -> list[Figure]:
        """What the call drew. Before any call, what the module or notebook drew as it ran."""
        return figures_in(self._fetch("figures"))

    @property
    def figures_seen(self) -> list[Figure]:
        """The same, but only if the grader has looked at them."""
        return self.figures if "figures" in vars(self) else []

    @cached_property
    def pictures(self) -> tuple[bytes, ...]:
        return pictures_in(self._fetch("pictures"))

    def _fetch(self, action: str) -> Any:
        if self._session.last_call is not self:
            raise GraderError(f"Read the {action} of `last_call` before the next call.")
        return self._session.ask(action, None)


def _operator(action: str, is_reflected: bool = False) -> Callable[..., Any]:
    def forward(self: "Handle", *others: Any) -> Any:
        operands = (*others, self) if is_reflected else (self, *others)
        self._session.last_value = value = self._session.ask(action, None, *operands)
        return value

    return forward


class Handle:
    """An object that stays in its own process. Whatever is done to the handle is done to it.

    It equals nothing but another handle on the same object, as the object could claim anything.
    """

    _session: Session
    _place: tuple[int, tuple[str, ...]]
    _name: str
    __array_ufunc__ = None  # NumPy must not take it for a sequence of numbers.

    def __init__(self, session: Session, place: tuple[int, tuple[str, ...]], name: str) -> None:
        vars(self).update(_session=session, _place=place, _name=name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__name__", "__dict__", "__doc__"):
            raise AttributeError(name)
        return self._session.get(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        number, path = self._place
        self._session._copies.pop((number, (*path, name)), None)
        self._session.request("set", (number, (*path, name)), (value,))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._session.call(self, args, kwargs)

    def __iter__(self) -> Iterator[Any]:
        items = self._session.ask("iter", None, self)
        while (item := self._next_of(items)) is not None:
            yield item[0]

    def __next__(self) -> Any:
        if (item := self._next_of(self)) is None:
            raise StopIteration
        return item[0]

    def __len__(self) -> int:
        length = self._session.ask("len", None, self)
        if not (type(length) is int and 0 <= length <= MAX_LENGTH):
            raise self._session._too_much(f"Its length is more than {MAX_LENGTH:,}.")
        return length

    def __bool__(self) -> bool:
        return self._session.ask("bool", None, self) is True

    def __enter__(self) -> Any:
        return self._session.ask("enter", None, self)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """It is not told of an error, which it could then hide from the grader."""
        if kind is None:
            self._session.ask("exit", None, self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and (self._session, self._place) == (
            other._session,
            other._place,
        )

    def __hash__(self) -> int:
        return hash(self._place)

    def __repr__(self) -> str:
        self._session.is_described = True
        return f"the function {self._name}" if self._place[1] else f"an object of type {self._name}"

    def __reduce__(self) -> tuple[Any, ...]:
        if _receiver is None or _receiver is self._session:
            return Ref, self._place
        if not self._session.is_reference:
            raise GraderError("The reference cannot be given an object of the student's.")
        return pickle.loads, (self._session.ask("pickle", None, self),)

    __getitem__, __setitem__ = _operator("getitem"), _operator("setitem")
    __contains__, __neg__, __pow__ = _operator("contains"), _operator("neg"), _operator("pow")
    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("truediv"), _operator("truediv", True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", True)

    def _name_of(self, attribute: str) -> str:
        return f"{self._name}.{attribute}".lstrip(".")

    def _next_of(self, items: Any) -> list[Any] | None:
        item = self._session.ask("next", None, items)
        return item if isinstance(item, list) and item else None


class Code(Handle):
    """A whole module, as in `student.evaluate(...)`, `student.Tree(depth=3)` or `student.X`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, (0, ()), "")

    @property
    def last_call(self) -> LastCall:
        return self._session.last_call


@lru_cache(maxsize=1024)
def _handle_class(name: str) -> type[Handle]:
    """So that `type(layer).__name__` is the object's own."""
    return type(name, (Handle,), {})


def is_instance(value: Any, kinds: Any) -> bool:
    """A grader's `isinstance`. It asks a handle's object, which cannot claim to be plain data."""
    if not isinstance(value, Handle):
        return isinstance(value, kinds)
    if isinstance(kinds, Handle):
        return value._session.ask("isinstance", None, value, kinds) is True
    if parts := kinds if isinstance(kinds, tuple) else getattr(kinds, "__args__", ()):
        return any(is_instance(value, each) for each in parts)
    home = kinds.__module__
    if home.partition(".")[0] in sys.stdlib_module_names or _DATA.match(home):
        return isinstance(value, kinds)
    return value._session.ask("isinstance", None, value, kinds) is True


def type_name(value: Any) -> Any:
    """If it is a handle on a class or a dtype, which can be compared only by their names."""
    return isinstance(value, Handle) and value._session.ask("type_name", None, value)


def digest(value: Any) -> bytes:
    """The same on every machine and library version, as a pickle would not be."""
    tree, arrays = values.pack(value, _identity)
    hashed = hashlib.sha256(tree)
    hashed.update(arrays)
    return hashed.digest()


def _identity(value: Any) -> Any:
    if isinstance(value, Handle):
        return list(value._place)
    _SteadyPickler(file := io.BytesIO(), protocol=4).dump(value)
    return file.getvalue()


class _SteadyPickler(pickle.Pickler):
    def persistent_id(self, part: Any) -> bytes | None:
        """These parts pickle in another way in each process, or with each version."""
        is_unsteady = isinstance(part, (np.ndarray, set, frozenset)) or libraries.kind_of(part)
        return digest(part) if is_unsteady else None
