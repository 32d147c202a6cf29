"""A student's module, as the trusted process calls it. A child that is lost is replaced."""

from collections.abc import Callable
from contextlib import suppress

from autograder.errors import NotText, Overrun, StudentError
from autograder.sandbox.conversation import Conversation
from autograder.sandbox.messages import (
    MAX_TEXT,
    Ask,
    Call,
    Load,
    Loaded,
    OutOfMemory,
    Place,
    Raised,
    Reply,
    Response,
    Returned,
    Running,
    Undecodable,
    Undefined,
)
from autograder.sandbox.processes import Sandbox

MAX_ASKS = 10_000
MAX_NOTES = 20
# After this many top-level statements have overrun, only definitions are run.
MAX_SKIPPED = 2

StandIn = Callable[[Ask, Call, Conversation], bytes]  # A pickled Told.


class Program:
    def __init__(
        self, sandbox: Sandbox, files: dict[str, bytes], module: str, deadline: float
    ) -> None:
        self._sandbox, self._files, self._module = sandbox, files, module
        self._deadline = deadline
        self._limits = sandbox.plan.limits
        self._child: Conversation | None = None
        self._needs_care = False
        self._skipped: set[Place] = set()
        self._lost: dict[str, str] = {}
        self._fatal: StudentError | None = None
        self.notes: list[str] = []
        self.printed = ""

    def load(self) -> Conversation:
        """The child that holds the module; raises StudentError if it cannot be imported."""
        while self._child is None or self._child.is_over:
            if self._fatal:
                raise self._fatal
            if self._needs_care:
                self._import_carefully()
            else:
                self._import_plainly()
        return self._child

    def call(self, call: Call, stand_in: StandIn) -> Response:
        self.printed = ""
        child = self.load()
        child.allow(self._limits.call_seconds)
        child.send(call)
        reply = child.receive()
        for _ in range(MAX_ASKS):
            if not isinstance(reply, Ask):
                break
            if reply.function not in call.replaced:
                child.reject()
            child.send(stand_in(reply, call, child))
            reply = child.receive()
        seconds = child.spent()
        child.check_time()
        match reply:
            case Returned():
                self.printed = _cut(reply.printed)
                return Response(reply.value, reply.facts, seconds)
            case Raised():
                self.printed = _cut(reply.printed)
                raise StudentError("It stopped with an error.", self._describe(reply))
            case Undefined():
                reason = f"{self._module}.py does not define {call.function}."
                raise StudentError(reason, self._lost.get(call.function, ""))
            case Ask():
                child.stop(f"It called a function that it needs over {MAX_ASKS:,} times.")
        raise self._unexpected(child, reply)

    def close(self) -> None:
        if self._child:
            self._child.end()

    def _new_child(self) -> Conversation:
        sources = [content for name, content in self._files.items() if name.endswith(".py")]
        packages = self._sandbox.plan.packages
        named = [each for each in packages if any(each.encode() in text for text in sources)]
        self._child = Conversation(self._sandbox.start(named), self._deadline)
        return self._child

    def _import_plainly(self) -> None:
        """Most files import at once. For the rest, the careful import finds out what is wrong."""
        child = self._new_child()
        with suppress(Overrun):
            child.allow(self._limits.import_seconds / 10)
            child.send(Load(self._files, self._module))
            if isinstance(child.receive(), Loaded):
                return
        child.end()
        self._needs_care = True

    def _import_carefully(self) -> None:
        child = self._new_child()
        skip, definitions_only = frozenset(self._skipped), len(self._skipped) >= MAX_SKIPPED
        place = None
        try:
            child.allow(self._limits.import_seconds)
            child.send(Load(self._files, self._module, True, skip, definitions_only))
            while isinstance(reply := child.receive(), Running):
                place = reply.place
            if not isinstance(reply, (Loaded, Raised)):
                raise self._unexpected(child, reply)
        except Overrun as overrun:
            reply = Raised(overrun.reason, place)
            if place and self._may_skip(place):
                self._skipped.add(place)
                self._note(self._describe(reply))
                return
        if isinstance(reply, Raised):
            child.end()
            reason = f"{self._module}.py could not be imported."
            self._fatal = StudentError(reason, self._describe(reply))
            return
        problems = dict(enumerate(map(self._describe, reply.problems[:MAX_NOTES])))
        self._lost = {name: problems.get(index, "") for name, index in reply.lost.items()}
        for problem in problems.values():
            self._note(problem)

    def _may_skip(self, place: Place) -> bool:
        is_new = place not in self._skipped and len(self._skipped) <= MAX_SKIPPED
        return is_new and self._sandbox.plan.salvage

    def _note(self, problem: str) -> None:
        note = f"Left out when importing: {problem}"
        if note not in self.notes:
            self.notes.append(note)

    def _unexpected(self, child: Conversation, reply: Reply) -> StudentError:
        if isinstance(reply, Undecodable) and reply.file in self._files:
            child.end()
            return NotText(reply.file, self._files[reply.file])
        if not isinstance(reply, OutOfMemory):
            child.reject()
        child.end()  # It may still hold what it took.
        reason = f"It needed more than {self._limits.memory_mb} MB of memory."
        return Overrun(reason, self._describe(Raised("", reply.place)))

    def _describe(self, raised: Raised) -> str:
        """The line is quoted from our own copy of the file."""
        error = _cut(raised.error)
        if raised.place is None or raised.place[0] not in self._files:
            return error
        name, number = raised.place
        lines = self._files[name].splitlines()
        line = lines[number - 1].decode(errors="replace") if 0 < number <= len(lines) else ""
        return f"{name}, line {number}: {error}\n    {line.strip()[:200]}"


def _cut(text: str) -> str:
    if len(text) <= MAX_TEXT:
        return text.rstrip()
    return f"{text[:MAX_TEXT]}\n[cut to {MAX_TEXT:,} characters]"
