"""The reference answers for a student's failed code, on arguments that the student chose."""

import hashlib
import inspect
import io
import pickle
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NoReturn

from autograder.assignment.folder import REFERENCE
from autograder.grading.handles import digest
from autograder.grading.reference import Reference, builtin_kind
from autograder.sandbox import figures, networks, values
from autograder.sandbox.connection import Connection
from autograder.sandbox.hooks import swap_generators
from autograder.sandbox.networks import LAYERS
from autograder.sandbox.protocol import MB, Ask, Request, StandIn, Told
from autograder.sandbox.stand_ins import Record
from autograder.sandbox.workspace import load_arguments

MAX_REMEMBERED_BYTES = 32 * MB


class _TooSlow(BaseException):
    pass


class _StaysHere(Exception):
    """The reference's value holds one of its own objects, whose code no child may have."""


class Responder:
    """Most of a class asks the same things. Each pays the time that the first answer took."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._remembered: dict[bytes, tuple[Told, float]] = {}
        self._size = 0
        self.stand_in = cache(self._stand_in)

    def _stand_in(self, module: str, name: str, overran: bool) -> StandIn:
        solution = self._reference.modules.solution(module)[0]
        if inspect.isclass(getattr(solution, name, None)):
            name = f"{name}.__init__"
        if name.partition(".")[0] not in self._reference.functions(module):
            try:
                return StandIn(module, name, value=_for_child(getattr(solution, name)))
            except _StaysHere:
                return StandIn(module, "")
        parameters = inspect.signature(self._function(module, name)).parameters.values()
        described = tuple((p.name, int(p.kind), p.default is not p.empty) for p in parameters)
        return StandIn(module, name, described, overran=overran)

    def _function(self, module: str, name: str) -> Any:
        """A method as a plain function, with its first parameter."""
        owner: Any = self._reference.modules.solution(module)[0]
        if "." not in name:
            return getattr(owner, name)
        owner_name, method = name.split(".")
        found = inspect.getattr_static(getattr(owner, owner_name), method)
        return found.fget if isinstance(found, property) else getattr(found, "__func__", found)

    def answer(self, ask: Ask, stand_in: StandIn, child: Connection, case: list[Request]) -> Told:
        child.check_time()
        key = hashlib.sha256(repr((stand_in.module, stand_in.name)).encode() + ask.tree)
        key.update(ask.arrays)
        if (known := self._remembered.get(key.digest())) is None:
            start, given = time.process_time(), _Given(case)
            known = self._compute(ask, stand_in, child, given), time.process_time() - start
            if not given.is_used:
                self._remember(key.digest(), known)
        child.charge(known[1])
        return known[0]

    def _compute(self, ask: Ask, stand_in: StandIn, child: Connection, given: "_Given") -> Told:
        reference, name = self._reference, stand_in.name
        try:
            with _limits(child, reference.assignment.settings.limits.memory_mb // 2):
                return self._tell(stand_in, *values.unpack(ask, given.find))
        except _TooSlow:
            child.time_out()
        except _StaysHere as error:
            return Told(error=f"A correct {name} gives a {error}, which cannot stand in for yours.")
        except Exception as error:
            problem = f"{type(error).__name__}: {str(error)[:300]}"
            kind = builtin_kind(error)
            # Callers may count on what a correct version raises, but not on our own limits.
            is_plain = not kind.startswith(("Memory", "Unicode", "ExceptionGroup"))
            refusal = f"A correct {name} cannot use these arguments ({problem})"
            return Told(error=refusal, kind=kind if is_plain else "ValueError")

    def _tell(self, stand_in: StandIn, args: Any, kwargs: Any, state: Any, generators: Any) -> Told:
        """The child is to be left as if the call had run there."""
        modules, given = self._reference.modules, [*args, *kwargs.values()]
        before, ours = list(map(digest, given)), swap_generators(generators)
        figures.take()
        try:
            with modules.running():
                value, attributes = self._call(stand_in, args, kwargs, state)
        finally:
            left = swap_generators(ours)
        # An assignment's own hook sees to the seeding.
        if not (generators or modules.hooks.wraps_calls) and digest(left) != digest(ours):
            return Told(needs_generators=True)
        arguments = {at: each for at, each in enumerate(given) if digest(each) != before[at]}
        told = _for_child((value, attributes, arguments, generators and left))
        return Told(told, has_drawn=bool(figures.take()))

    def _call(self, stand_in: StandIn, args: Any, kwargs: Any, state: Any) -> tuple[Any, Any]:
        """The value, and the attributes that changed. `...` stands for the object itself."""
        solution = self._reference.modules.solution(stand_in.module)[0]
        hooks, name = self._reference.modules.hooks, stand_in.name
        owner_name, _, method = name.rpartition(".")
        if state is None:
            function = getattr(getattr(solution, owner_name) if owner_name else solution, method)
            return hooks.call(name, function, args, kwargs, [vars(solution)])[0], {}
        # Its own class may override what this method calls.
        names, state = state
        owner = getattr(solution, owner_name)
        kinds = (getattr(solution, str(each), None) for each in names)
        kind = next((k for k in kinds if inspect.isclass(k) and issubclass(k, owner)), owner)
        instance = object.__new__(kind)
        vars(instance).update(state)
        if layers := networks.is_module(instance) and state.get(LAYERS):
            vars(instance)[LAYERS] = networks.build_layers(layers, solution)

        def attributes() -> dict[str, Any]:
            """Layers that have changed cannot go back, so the child learns only that they have."""
            found = dict(vars(instance))
            for key, record in state.items():
                if type(record) is Record and found.get(key) is record:
                    found |= {f"{key}.{name}": each for name, each in vars(found.pop(key)).items()}
            return found | ({LAYERS: digest(networks.state_of(instance))} if layers else {})

        given = attributes()
        before = {key: digest(value) for key, value in given.items()}
        function = self._function(stand_in.module, name).__get__(instance)
        value = hooks.call(name, function, args, kwargs, [vars(solution)])[0]
        changed = {
            key: (now, key in given and now is given[key])  # Whether it was changed in place.
            for key, now in attributes().items()
            if digest(now) != before.get(key)
        }
        return ... if value is instance else value, changed

    def _remember(self, key: bytes, known: tuple[Told, float]) -> None:
        size = len(known[0].value) + 250  # With its key and its place in the dict.
        if self._size + size > MAX_REMEMBERED_BYTES:
            self._remembered.clear()
            self._size = 0
        self._size += size
        self._remembered[key] = known


class _Given:
    """The grader's own objects, which a student's code may pass on, from our copy of them."""

    def __init__(self, case: list[Request]) -> None:
        self._case, self.is_used = case, False

    def find(self, place: Any) -> Any:
        if isinstance(place, str):
            return object()
        if isinstance(place, dict):
            return Record(place)
        self.is_used = True
        request, position = place
        args, kwargs = load_arguments(self._case[request], lambda *_: object())
        return [*args, *kwargs.values()][position]


def _is_staffs(code: Any) -> bool:
    return bool(code.__module__.partition(".")[0] == REFERENCE)


def _for_child(value: Any) -> bytes:
    class Pickler(pickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, tuple) and _is_staffs(type(part)) and hasattr(part, "_fields"):
                return values.named_tuple, (part._fields, list(part))
            is_code = inspect.isclass(part) or inspect.isfunction(part)
            if is_code and _is_staffs(part):
                raise _StaysHere(part.__name__)
            if type(part) is Record:  # It would be a copy, where the student's object is meant.
                raise _StaysHere("value")
            return NotImplemented

    file = io.BytesIO()
    try:
        Pickler(file, protocol=4).dump(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        raise _StaysHere("value") from None
    return file.getvalue()


@contextmanager
def _limits(child: Connection, memory_mb: int) -> Iterator[None]:
    if sys.platform != "linux":  # Only unconfined, and so trusted, code runs elsewhere.
        yield
        return
    import resource

    from autograder.sandbox.confinement import kernel

    def interrupt(*_: object) -> NoReturn:
        raise _TooSlow

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    allowed = kernel.address_space_plus(memory_mb)
    signal.signal(signal.SIGPROF, interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (allowed if soft < 0 else min(allowed, soft), hard))
    try:
        signal.setitimer(signal.ITIMER_PROF, max(child.remaining(), 1e-3))
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
        signal.setitimer(signal.ITIMER_PROF, 0)
