"""A student's module, as the trusted process uses it. A child that is lost is replaced."""

import re
import shutil
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from autograder.errors import NotText, Overrun, StudentError, also
from autograder.sandbox.connection import WROTE_TOO_MUCH, Connection
from autograder.sandbox.preloading import likely_imports
from autograder.sandbox.processes import Sandbox, SandboxError
from autograder.sandbox.protocol import (
    CELL,
    MAX_TEXT,
    MB,
    Ask,
    Load,
    Loaded,
    Missing,
    OutOfMemory,
    Place,
    Raised,
    Reply,
    Request,
    Returned,
    Running,
    Shown,
    StandIn,
    Told,
    Undecodable,
)

STOPPED = "It stopped with an error."
MAX_ASKS = 10_000
MAX_NOTES = 8
# After this many top-level statements have overrun, only definitions are run.
MAX_SKIPPED = 2
# A first try gets this share of a time limit, where a second try would follow its failure.
FIRST_TRY = 0.1
_ONLY_READ = "get", "figures", "pictures", "type_name"
_OWN_GENERATOR = re.compile(rb"\b(default_rng|RandomState|Generator|Random)\(|random_state")

Answerer = Callable[[Ask, StandIn, Connection], Told]


class StudentModule:
    def __init__(
        self,
        sandbox: Sandbox,
        files: dict[str, bytes],
        left_out: tuple[str, ...],
        name: str,
        deadline: float,
        find_demos: Callable[[], set[int]],
        year: int = 0,
    ) -> None:
        """`find_demos` gives the lines that no grader needs, for a module that may be slow."""
        self._sandbox, self.files = sandbox, files
        self._load = Load(files, name, left_out, year=year)
        self._deadline, self._limits = deadline, sandbox.plan.limits
        self.name, self.path = name, f"{name.replace('.', '/')}.py"
        self.source = files[self.path]
        self._imports = likely_imports(files, sandbox.plan.packages)
        self._child: Connection | None = None
        self._loaded_with: tuple[StandIn, ...] = ()
        self._needs_care = self.source.startswith(b"# %% ")
        self._skipped: set[Place] = set()
        self._doubt = ""  # About every failure of this module.
        self._find_demos = find_demos
        self._demos = find_demos() if self._needs_care else set()
        self._lost: dict[str, Raised] = {}
        self.notes: list[str] = []
        self.printed = ""
        # Whose code has run in this child since its import.
        self._users: set[object] = set()
        # Once a hidden case has gone out, this child could repeat it at any time.
        self.knows_secrets = False

    def load(self, stand_ins: tuple[StandIn, ...] = (), answer: Answerer | None = None) -> None:
        """Raises StudentError if the module cannot be imported."""
        if stand_ins != self._loaded_with:
            self.close()
        self._loaded_with = stand_ins
        while self._child is None or self._child.is_over:
            self._users.clear()
            self.knows_secrets = False
            if self._needs_care or stand_ins:
                self._import_carefully(answer)
            else:
                self._import_plainly()

    @property
    def has_own_generator(self) -> bool:
        """Whether its text shows random numbers that the global generators do not give."""
        return bool(_OWN_GENERATOR.search(self.source))

    def is_shared(self, user: object) -> bool:
        """Whether the code that another user ran may have changed this child."""
        return bool(self._users - {user})

    def run(self, request: Request, user: object, answer: Answerer | None) -> Returned:
        child = self._child
        if child is None or child.is_over:
            raise Overrun("Its process had already ended.")
        if request.number or request.action not in _ONLY_READ:
            self._users.add(user)
        self.printed = ""
        child.allow(self._limits.call_seconds * (FIRST_TRY if self.is_shared(user) else 1))
        child.send(request)
        reply = self._reply(child, request.stand_ins, answer)
        seconds = child.spent()
        child.check_time()
        if isinstance(reply, (Returned, Raised)):
            self.printed = _cut(reply.printed)
        if isinstance(reply, (Returned, Raised, Missing)):
            reply.doubt = reply.doubt or self._doubt
        match reply:
            case Returned():
                # Where we cannot read the child's clock, nothing confines it either.
                reply.seconds = seconds or reply.seconds
                return reply
            case Raised():
                self._check_disk(reply)
                error = StudentError(STOPPED, self._describe(reply), reply.doubt)
                raise also(error, reply.kind, _cut(reply.message))
            case Missing():
                owner = "The object" if request.number else self._file_name()
                # The child's own word for the name could hold anything.
                name = ".".join(request.path) or "a call"
                reason, cause = f"{owner} does not define {name}.", self._lost.get(reply.name)
                if cause and cause.kind in ("SyntaxError", "IndentationError", "TabError"):
                    reason = f"{name} has a syntax error."
                error = StudentError(reason, self._describe(cause) if cause else "", reply.doubt)
                raise also(error, "AttributeError", reply.name[:MAX_TEXT])
        raise self._unexpected(child, reply)

    def shown_by(
        self, watched: dict[str, bool], stand_ins: tuple[StandIn, ...], answer: Answerer
    ) -> dict[str, str | None]:
        """Runs a notebook afresh, as far as time allows, for what these cells show. See `Load`."""
        self.close()
        skip, shown = frozenset(self._skipped), dict[str, str | None]()
        load = replace(self._load, is_careful=True, skip=skip, stand_ins=stand_ins, watched=watched)
        share = 2 * FIRST_TRY if self._demos else 1
        child = self._start(load, self._limits.import_seconds * share)
        with suppress(Overrun):
            while len(shown) < len(watched):
                if isinstance(reply := self._reply(child, stand_ins, answer), Shown):
                    shown[reply.heading] = reply.text
                elif not isinstance(reply, Running):
                    break
        child.end()
        return shown

    def check_machine(self) -> None:
        """Before a failure is blamed on the student, who may have caught the machine's error."""
        if self._child and not self._sandbox.plan.can_mount:
            with suppress(FileNotFoundError):
                if shutil.disk_usage(self._child.scratch).free < MB:
                    raise SandboxError("the disk that holds temporary files is full")

    def close(self) -> None:
        if self._child:
            self._child.end()

    def _start(self, load: Load, seconds: float) -> Connection:
        process = self._sandbox.start(self._imports)
        self._child = Connection(process, self._sandbox.plan, load, self._deadline)
        self._child.allow(seconds)
        return self._child

    def _import_plainly(self) -> None:
        """Most files import at once. For the rest, the careful import finds out what is wrong."""
        child = self._start(self._load, self._limits.import_seconds * FIRST_TRY)
        try:
            if isinstance(child.receive(), Loaded):
                return
        except Overrun:
            self._demos = self._find_demos()
            if self._demos:
                place = f"{self.path}, from line {min(self._demos)}"
                self._note(f"{place}: slow code that only tries out the functions.")
        child.end()
        self._needs_care = True

    def _import_carefully(self, answer: Answerer | None) -> None:
        skip = frozenset(self._skipped | {(self.path, line) for line in self._demos})
        stand_ins, has_had_enough = self._loaded_with, len(self._skipped) >= MAX_SKIPPED
        load = replace(
            self._load,
            is_careful=True,
            skip=skip,
            definitions_only=has_had_enough,
            stand_ins=stand_ins,
        )
        child = self._start(load, self._limits.import_seconds)
        place, spent_before = None, 0.0
        try:
            while isinstance(reply := self._reply(child, stand_ins, answer), Running):
                place, spent_before = reply.place, child.spent()
            if not isinstance(reply, (Loaded, Raised)):
                raise self._unexpected(child, reply)
        except Overrun as overrun:
            reply = Raised(overrun.reason, place, doubt=overrun.doubt)
            if place and self._may_skip(place) and not overrun.doubt:
                self._skipped.add(place)
                if spent_before > self._limits.import_seconds / 2:
                    self._doubt = "A statement was left out, after others had used up the time."
                self._note(self._describe(reply))
                return
        if isinstance(reply, Raised):
            self._check_disk(reply)
            child.end()
            reason = f"{self._file_name()} could not be imported."
            raise StudentError(reason, self._describe(reply), reply.doubt)
        for problem in reply.problems:
            self._check_disk(problem)
        problems = dict(enumerate(reply.problems))
        self._lost = {name: problems[at] for name, at in reply.lost.items() if at in problems}
        for problem in [each for each in reply.problems if each.is_news][:MAX_NOTES]:
            self._note(self._describe(problem))

    def _reply(
        self, child: Connection, stand_ins: tuple[StandIn, ...], answer: Answerer | None
    ) -> Reply:
        """The first that is no question for a stand-in."""
        for _ in range(MAX_ASKS + 1):
            if not isinstance(reply := child.receive(), Ask):
                return reply
            if not (answer and 0 <= reply.index < len(stand_ins)):
                child.reject()
            child.send(answer(reply, stand_ins[reply.index], child))
        child.end()
        raise Overrun(
            f"It called a function that it needs over {MAX_ASKS:,} times.",
            doubt="That may be right, but it is more than the reference can stand in for.",
        )

    def _may_skip(self, place: Place) -> bool:
        is_new = place not in self._skipped and len(self._skipped) <= MAX_SKIPPED
        return is_new and self._sandbox.plan.salvage

    def _note(self, problem: str) -> None:
        note = f"Left out when importing: {problem}"
        # With stand-ins, it may quote what the reference said.
        if note not in self.notes and not self._loaded_with:
            self.notes.append(note)

    def _check_disk(self, raised: Raised) -> None:
        if raised.is_disk_full and not self._sandbox.plan.can_mount:
            raise SandboxError("the disk that holds temporary files was full")
        if raised.is_disk_full:
            raised.error = WROTE_TOO_MUCH

    def _unexpected(self, child: Connection, reply: Reply) -> StudentError:
        if isinstance(reply, Undecodable) and reply.file in self.files:
            child.end()
            return NotText(reply.file, self.files[reply.file])
        if not isinstance(reply, OutOfMemory):
            child.reject()
        child.end()  # It may still hold what it took.
        reason = f"It needed more than {self._limits.memory_mb} MB of memory."
        return Overrun(reason, self._describe(Raised("", reply.place)))

    def _file_name(self) -> str:
        cell = CELL.match(self.source[:300].decode(errors="replace"))
        return cell[1].rpartition(",")[0] if cell else self.path

    def _describe(self, raised: Raised) -> str:
        """The line is quoted from our own copy of the file."""
        error = _cut(raised.error)
        if raised.place is None or raised.place[0] not in self.files:
            return error
        name, number = raised.place
        lines = [line.decode(errors="replace") for line in self.files[name].splitlines()[:number]]
        line = lines[-1] if 0 < number == len(lines) else ""
        if lines and CELL.match(lines[0]):
            start, cell = [(at, m[1]) for at, text in enumerate(lines) if (m := CELL.match(text))][
                -1
            ]
            name, number = cell[:200], number - start - 1
        return f"{name}, line {number}: {error}\n    {line.strip()[:200]}"


def _cut(text: str) -> str:
    if len(text) <= MAX_TEXT:
        return text.rstrip()
    return f"{text[:MAX_TEXT]}\n[cut to {MAX_TEXT:,} characters]"
